/* The parts of models that several operations share. */
#include <complex.h>
#include <inttypes.h>
#include <math.h>

#include "models.h"
#include "support/random.h"

const operand *add_input_for(test_case *t, const char *name, const operand *out, bool in_place,
                             int32_t traits) {
    if (in_place) return add_alias(t, name, out);
    return add_matrix(t, name, out->rows, out->cols, traits | (out->traits & IS_VECTOR));
}

void expect_copy(test_case *t, bool vectors, int32_t source_traits, int32_t target_traits) {
    draw_sizes(t, vectors ? "m" : "mn");
    const operand *to =
        add_matrix(t, "to", t->m, vectors ? 1 : t->n,
                   VIEW_OUTPUT | IS_UNREAD | target_traits | (vectors ? IS_VECTOR : 0));
    const operand *from = add_input_for(t, "from", to, false, source_traits);
    run_call(t);
    EXPECT_SUM(t, "to", EXACTLY, result(to), alone(given(from)));
}

int32_t symmetric(const test_case *t) {
    return VIEW_SYMMETRIC | (t->routine->variant ? IS_HERMITIAN : 0);
}
ref_batch mirrored(const test_case *t, ref_batch a) {
    return t->routine->variant ? adjoint_of(a) : transpose_of(a);
}

int32_t output_for(ref_batch beta) { return VIEW_OUTPUT | (is_zero(beta) ? IS_UNREAD : 0); }

void expect_product(test_case *t, bool left, int64_t inner, int32_t traits, int32_t shape) {
    const ref_batch alpha = add_scalar(t, "alpha", 0), beta = add_scalar(t, "beta", 0);
    const operand *A = add_matrix(t, "A", t->m, inner, traits);
    const operand *B = add_matrix(t, "B", left ? inner : t->n, left ? t->n : t->m, shape);
    const operand *C =
        add_matrix(t, "C", left ? t->m : t->n, left ? t->n : inner, shape | output_for(beta));
    run_call(t);
    const ref_batch a = scaled_by(alpha, given(A)), b = given(B);
    EXPECT_SUM(t, "C", EACH_ENTRY, result(C), left ? times(a, b) : times(b, a),
               alone(scaled_by(beta, given(C))));
}

static int64_t diagonals_for(int64_t size) {
    return between(0, one_in(2) ? 3 : smaller(size, 40) + 1);
}

/* Whether the call may read that entry of the band, before it is transposed. */
static bool is_read(const band *b, int64_t row, int64_t col) {
    if (row < 0 || row >= b->rows || (b->unit && row == col)) return false;
    return !(b->lower && row < col) && !(b->upper && row > col);
}

/* Whatever the call must not read becomes NaN, including the imaginary part of a Hermitian
 * diagonal. For a solve, the matrix is made diagonally dominant. */
static void prepare_storage(const band *b, const operand *S, int32_t traits) {
    FOR_EACH_ENTRY(S, place, col, item) {
        const int64_t row = place - b->ku + col;
        const exact any = random_number(S->type);
        exact poisoned = get_entry(S, S->before, place, col, item);
        ((long double *)&poisoned)[1] = NAN;
        if (!is_read(b, row, col))
            set_entry(S, place, col, item, NAN);
        else if (traits & IS_DOMINANT)
            set_entry(S, place, col, item,
                      row == col ? any + (creall(any) < 0 ? -1 : 1) : any / (2.0L * S->rows));
        else if (traits & IS_HERMITIAN && row == col && is_complex(S->type))
            set_entry(S, place, col, item, poisoned);
    }
}

static ref_batch whole_band(const band *b, const operand *S, int32_t traits) {
    ref_batch a = zeros(b->rows, S->cols, S->count);
    const bool mirrored = traits & VIEW_SYMMETRIC;
    FOR_EACH_ENTRY(S, place, col, item) {
        const int64_t row = place - b->ku + col;
        if (b->unit && row == col) *cell(&a, row, col, item) = 1;
        if (!is_read(b, row, col)) continue;
        exact value = get_entry(S, S->before, place, col, item);
        if (traits & IS_HERMITIAN && row == col) value = creall(value);
        *cell(&a, row, col, item) = value;
        if (mirrored) *cell(&a, col, row, item) = traits & IS_HERMITIAN ? conjl(value) : value;
    }
    a.below = 1 + (mirrored && b->upper ? b->ku : b->kl);
    a.above = 1 + (mirrored && b->lower ? b->kl : b->ku);
    a.lower = b->lower && !mirrored;
    a.upper = b->upper && !mirrored;
    return a;
}

ref_batch add_band(test_case *t, int64_t k, int32_t traits) {
    band *b = &t->band;
    b->flip = one_in(2) ? STEP_READONLY : one_in(2) ? STEP_TRANSPOSED : STEP_ADJOINT;
    const bool flips = b->flip != STEP_READONLY;
    b->rows = flips ? k : t->m;
    b->kl = diagonals_for(b->rows);
    b->ku = diagonals_for(b->rows);
    b->lower = traits & (VIEW_SYMMETRIC | VIEW_TRIANGULAR) && one_in(2);
    b->upper = traits & (VIEW_SYMMETRIC | VIEW_TRIANGULAR) && !b->lower;
    b->unit = traits & VIEW_TRIANGULAR && one_in(2);
    const operand *S = add_matrix(t, "A", b->kl + b->ku + 1, flips ? t->m : k, VIEW_DISTINCT);
    prepare_storage(b, S, traits);
    const ref_batch stored = whole_band(b, S, traits);
    if (b->flip == STEP_ADJOINT) FOR_EACH_ENTRY(&stored, row, col, item)
    *cell(&stored, row, col, item) = conjl(*cell(&stored, row, col, item));
    return flips ? transpose_of(stored) : stored;
}

void expect_band_product(test_case *t, int64_t k, int32_t traits) {
    const ref_batch alpha = add_scalar(t, "alpha", 0), beta = add_scalar(t, "beta", 0);
    const ref_batch a = add_band(t, k, traits);
    const operand *x = add_vector(t, "B", k, 0);
    const operand *y = add_vector(t, "C", t->m, VIEW_OUTPUT | (is_zero(beta) ? IS_UNREAD : 0));
    run_call(t);
    EXPECT_SUM(t, "C", EACH_ENTRY, result(y), times(scaled_by(alpha, a), given(x)),
               alone(scaled_by(beta, given(y))));
}

const operand *add_integers(test_case *t, const char *name, int64_t each, int64_t matrices,
                            int32_t traits) {
    traits |= IS_INT | VIEW_TIGHT;
    switch (between(0, 2)) {
    case 0: return add_operand(t, name, each * matrices, 1, 1, traits);
    case 1: return add_operand(t, name, each, matrices, 1, traits);
    default: return add_operand(t, name, each, 1, matrices, traits);
    }
}

int *integers_in(const operand *x, void *memory) { return (int *)memory + x->origin; }

void expect_info(const test_case *t, const operand *info) {
    for (int64_t item = 0; item < t->count && !t->refused; item++) {
        const int got = integers_in(info, info->after)[item];
        if (item == t->singular ? got < 1 || got > t->m : got != 0)
            fail_case(t, "info[%" PRId64 "] is %d, but that matrix is %s", item, got,
                      item == t->singular ? "singular" : "regular");
    }
}

void expect_orthonormal(const test_case *t, const char *what, ref_batch q) {
    EXPECT_SUM(t, what, IN_NORM, identity_of(q.cols), times(adjoint_of(q), q));
}

ref_batch with_scaled_columns(const test_case *t, ref_batch a, ref_batch x) {
    const ref_batch diagonal = zeros(x.rows, x.rows, x.count);
    FOR_EACH_ENTRY(&x, row, col, item) * cell(&diagonal, row, row, item) =
        *cell(&x, row, col, item);
    return product_of(t, a, diagonal);
}

void shuffle_rows(const operand *A) {
    for (int64_t item = 0; item < A->count; item++)
        for (int64_t row = 1; row < A->rows; row++) {
            const int64_t other = between(0, row);
            for (int64_t col = 0; col < A->cols; col++) {
                const exact kept = get_entry(A, A->before, row, col, item);
                set_entry(A, row, col, item, get_entry(A, A->before, other, col, item));
                set_entry(A, other, col, item, kept);
            }
        }
}
