#include "ref_batch.h"

#include <complex.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "support/random.h"

ref_batch zeros(int64_t rows, int64_t cols, int64_t count) {
    exact *values = case_memory(rows * cols * count, sizeof(exact));
    return (ref_batch){.values = values,
                       .rows = rows,
                       .cols = cols,
                       .count = count,
                       .down = 1,
                       .across = rows,
                       .along = count == 1 ? 0 : rows * cols,
                       .scale = 1};
}

ref_batch row_of_ones(int64_t cols) {
    const ref_batch one = zeros(1, 1, 1);
    *one.values = 1;
    return repeated(one, cols);
}

ref_batch constant(exact value) {
    ref_batch a = zeros(1, 1, 1);
    *a.values = value;
    a.down = a.across = 0;
    return a;
}

static ref_batch batch_of(const operand *x, const unsigned char *memory) {
    ref_batch a = zeros(x->rows, x->cols, x->count);
    a.lower = x->traits & VIEW_TRIANGULAR && x->lower;
    a.upper = x->traits & VIEW_TRIANGULAR && x->upper;
    FOR_EACH_ENTRY(x, row, col, item) {
        exact *value = cell(&a, row, col, item);
        if (is_stored(x, row, col))
            *value = get_entry(x, memory, row, col, item);
        else if (!(x->traits & VIEW_SYMMETRIC))
            *value = row == col;
        else if (x->traits & IS_HERMITIAN)
            *value = conjl(get_entry(x, memory, col, row, item));
        else
            *value = get_entry(x, memory, col, row, item);
    }
    return a;
}

ref_batch identity_of(int64_t n) {
    const ref_batch identity = zeros(n, n, 1);
    for (int64_t i = 0; i < n; i++) *cell(&identity, i, i, 0) = 1;
    return identity;
}

ref_batch given(const operand *x) { return batch_of(x, x->before); }
ref_batch result(const operand *x) { return batch_of(x, x->after); }

ref_batch add_scalar(test_case *t, const char *name, int32_t traits) {
    if (one_in(2)) traits |= IS_ON_HOST | VIEW_TIGHT | (one_in(4) ? IS_REAL : 0);
    const int64_t count = !(traits & IS_ON_HOST) && t->count > 1 && one_in(2) ? t->count : 1;
    const operand *x = count > 1 && one_in(2)
                           ? add_operand(t, name, count, 1, 1, traits | IS_SCALAR | IS_VECTOR)
                           : add_operand(t, name, 1, 1, count, traits | IS_SCALAR);
    /* Whether a zero that only the device can see hides a NaN is left open. */
    const bool may_be_zero = traits & IS_ON_HOST || t->numbers == NUMBERS_ORDINARY;
    FOR_EACH_ENTRY(x, row, col, item) {
        const int64_t special = between(0, 5);
        if (special == 1 || (special == 0 && may_be_zero))
            set_entry(x, row, col, item, (long double)special);
    }
    return (ref_batch){.values = given(x).values, .count = count, .along = count > 1, .scale = 1};
}

exact scale_of(const ref_batch *a, int64_t item) {
    if (!a->scales) return a->scale;
    return a->scale * (a->conjugated ? conjl(a->scales[item]) : a->scales[item]);
}

ref_batch scaled_by(ref_batch scalar, ref_batch a) {
    if (scalar.count == 1) return multiple(*scalar.values, a);
    a.scales = scalar.values;
    return a;
}

ref_batch multiple(exact factor, ref_batch a) {
    a.scale *= factor;
    return a;
}

ref_batch transpose_of(ref_batch a) {
    return (ref_batch){a.values, a.cols,       a.rows,  a.count, a.across, a.down,  a.along,
                       a.scale,  a.conjugated, a.upper, a.lower, a.scales, a.above, a.below};
}

ref_batch adjoint_of(ref_batch a) {
    a.scale = conjl(a.scale);
    a.conjugated = !a.conjugated;
    return transpose_of(a);
}

ref_batch repeated(ref_batch column, int64_t cols) {
    column.cols = cols;
    column.across = 0;
    return column;
}

static exact unscaled(const ref_batch *a, int64_t row, int64_t col, int64_t item) {
    const exact value = *cell(a, row, col, item);
    return a->conjugated ? conjl(value) : value;
}

exact number_times(const test_case *t, exact a, exact b) {
    return is_complex(t->routine->type) ? a * b : creall(a) * creall(b);
}

exact number_over(const test_case *t, exact a, exact b) {
    return is_complex(t->routine->type) ? a / b : creall(a) / creall(b);
}

bool is_outside(const ref_batch *a, int64_t row, int64_t col) {
    return (a->lower && row < col) || (a->upper && row > col) ||
           (a->below && row - col >= a->below) || (a->above && col - row >= a->above);
}

/* `magnitude` is the same sum over the absolute values of the finite terms. `peak` is the larger of
 * the magnitudes before and after scaling, which tells whether the sum may overflow. */
typedef struct {
    exact value;
    long double magnitude, peak;
} total;

static void add_term(const test_case *t, total *sum, const term *p, int64_t row, int64_t col,
                     int64_t item) {
    const exact scale = scale_of(&p->a, item) * (p->kind == TERM_ALONE ? 1 : scale_of(&p->b, item));
    if (scale == 0) return;
    const bool inner = p->kind == TERM_PRODUCT;
    total part = {0};
    for (int64_t i = 0; i < (inner ? p->a.cols : 1); i++) {
        if (inner && (is_outside(&p->a, row, i) || is_outside(&p->b, i, col))) continue;
        const exact a = unscaled(&p->a, row, inner ? i : col, item);
        const exact b = p->kind == TERM_ALONE ? 1 : unscaled(&p->b, inner ? i : row, col, item);
        part.value += number_times(t, a, b);
        if (is_finite(a) && is_finite(b)) part.magnitude += abs1(a) * abs1(b);
    }
    sum->value += number_times(t, scale, part.value);
    sum->peak += fmaxl(abs1(scale), 1) * part.magnitude;
    sum->magnitude += abs1(scale) * part.magnitude;
}

ref_batch product_of(const test_case *t, ref_batch a, ref_batch b) {
    const ref_batch c = zeros(a.rows, b.cols, t->count);
    const term p = times(a, b);
    FOR_EACH_ENTRY(&c, row, col, item) {
        total sum = {0};
        add_term(t, &sum, &p, row, col, item);
        *cell(&c, row, col, item) = sum.value;
    }
    return c;
}

/* The bound, in units of the last place. */
static long double bound_in_places(const test_case *t, accuracy how, const term *terms,
                                   size_t count) {
    if (how == EXACTLY) return 0;
    /* TF32 drops 13 bits from both factors of a product, and may truncate them. */
    const bool in_tf32 = t->precision == IN_TF32 && epsilon_of(t->routine->type) == FLT_EPSILON &&
                         (terms->kind == TERM_PRODUCT || terms->roundings);
    int64_t roundings = 4 + (in_tf32 ? 2 << 13 : 0);
    for (size_t i = 0; i < count; i++)
        roundings += 2 + terms[i].roundings + (terms[i].kind == TERM_PRODUCT ? terms[i].a.cols : 0);
    return (how == IN_NORM ? 8 : 1) * (long double)roundings;
}

static bool agrees(const test_case *t, exact got, exact wanted, long double bound) {
    if (is_finite(wanted))
        return fabsl(creall(got - wanted)) <= bound && fabsl(cimagl(got - wanted)) <= bound;
    if (t->numbers != NUMBERS_SPECIAL) return false; /* the reference has read a guard */
    if (is_complex(t->routine->type)) return !is_finite(got);
    return isnan(creall(wanted)) ? isnan(creall(got)) : creall(got) == creall(wanted);
}

void expect_sum(const test_case *t, const char *what, accuracy how, ref_batch target,
                const term *terms, size_t count) {
    if (t->refused) return;
    const number_type type = t->routine->type;
    const long double places = bound_in_places(t, how, terms, count);
    const int64_t entries = target.rows * target.cols;
    total *sums = case_memory(entries, sizeof *sums);
    for (int64_t item = 0; item < t->count; item++) {
        if (item == t->singular) continue;
        long double largest = 0;
        for (int64_t col = 0, e = 0; col < target.cols; col++)
            for (int64_t row = 0; row < target.rows; row++, e++) {
                sums[e] = (total){0};
                for (size_t i = 0; i < count; i++) add_term(t, &sums[e], &terms[i], row, col, item);
                if (sums[e].magnitude > largest) largest = sums[e].magnitude;
            }
        for (int64_t col = 0, e = 0; col < target.cols; col++)
            for (int64_t row = 0; row < target.rows; row++, e++) {
                const exact got =
                    number_times(t, scale_of(&target, item), unscaled(&target, row, col, item));
                const long double magnitude = how == IN_NORM ? largest : sums[e].magnitude;
                const long double bound =
                    places * (epsilon_of(type) * magnitude + smallest_of(type));
                const bool order_decides = fmaxl(magnitude, sums[e].peak) > largest_of(type) / 8;
                if (agrees(t, got, sums[e].value, bound) ||
                    (order_decides && t->numbers != NUMBERS_ORDINARY))
                    continue;
                fail_case(t,
                          "%s, at (%" PRId64 ", %" PRId64 ") of matrix %" PRId64
                          ": %.17Lg%+.17Lgi is not within %.3Lg of %.17Lg%+.17Lgi",
                          what, row, col, item, creall(got), cimagl(got), bound,
                          creall(sums[e].value), cimagl(sums[e].value));
            }
    }
}
