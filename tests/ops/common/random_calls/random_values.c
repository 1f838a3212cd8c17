/* What an operand holds, by the case's class of numbers. */
#include <complex.h>
#include <math.h>

#include "operand.h"
#include "support/random.h"

/* Each part is in ±[1/4, 1], like random_number's, but is quicker to make in bulk. */
static double random_part(bool whole) {
    const uint64_t bits = random_bits();
    const double size =
        whole ? (double)(1 + (bits >> 1U) % 3) : 0.25 + 0x1.8p-54 * (double)(int64_t)(bits >> 11U);
    return bits & 1U ? size : -size;
}

static exact random_entry(const operand *x, bool diagonal) {
    double re = random_part(x->traits & IS_INTEGRAL), im = 0;
    if (is_complex(x->type) && !(diagonal && x->traits & IS_HERMITIAN))
        im = random_part(x->traits & IS_INTEGRAL);
    if (!(x->traits & IS_DOMINANT)) return re + im * I;
    if (diagonal) return re + (re < 0 ? -1 : 1) + im * I;
    return (re + im * I) / (2 * (double)larger(x->rows, x->cols));
}

/* A power of two for the whole operand, so that no ordinary entry hides the others. */
static long double random_scale(number_class numbers, const operand *x) {
    if (numbers < NUMBERS_TINY || one_in(2)) return 1;
    if (numbers == NUMBERS_TINY) return smallest_of(x->type) / epsilon_of(x->type) / 16;
    const int below = (x->traits & IS_INTEGRAL ? 2 : 0) + (one_in(2) ? 0 : 12);
    return ldexpl(1, ilogbl(largest_of(x->type)) - below);
}

/* Only a few, so that most of an answer is still an ordinary number. */
static void insert_specials(const operand *x) {
    const long double specials[] = {NAN, INFINITY, -INFINITY, INFINITY, 0.0L, -0.0L};
    for (int64_t left = between(0, 3); left > 0 && x->rows && x->cols && x->count; left--) {
        const int64_t row = between(0, x->rows - 1), col = between(0, x->cols - 1);
        const int64_t item = between(0, x->count - 1);
        if (!is_stored(x, row, col)) continue;
        const long double special = specials[between(0, 5)];
        exact value = get_entry(x, x->before, row, col, item);
        const bool imaginary = is_complex(x->type) && !(x->traits & IS_HERMITIAN) && one_in(2);
        ((long double *)&value)[imaginary] = special;
        set_entry(x, row, col, item, value);
    }
}

void draw_entries(const test_case *t, const operand *x) {
    const number_class numbers =
        x->traits & (IS_DOMINANT | IS_SCALAR) ? NUMBERS_ORDINARY : t->numbers;
    const long double scale = random_scale(numbers, x);
    FOR_EACH_ENTRY(x, row, col, item)
    if (is_stored(x, row, col)) set_entry(x, row, col, item, scale * random_entry(x, row == col));
    if (numbers == NUMBERS_SPECIAL) insert_specials(x);
}
