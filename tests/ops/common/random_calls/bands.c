/* Models of the calls that take a band matrix. The operand A is its storage. */
#include "models.h"

#include <complex.h>
#include <math.h>

#include "chance.h"

static int64_t diagonals_for(int64_t size) {
    return between(0, one_in(2) ? 3 : smaller(size, 40) + 1);
}

/* Whether the call may read that entry of the band, before it is transposed. */
static bool is_read(const band *b, int64_t row, int64_t col) {
    if (row < 0 || row >= b->rows || (b->unit && row == col)) return false;
    return !(b->lower && row < col) && !(b->upper && row > col);
}

/* All that is not read becomes NaN, the imaginary part of a Hermitian diagonal too.
 * A solve needs a heavy diagonal. */
static void prepare_storage(const band *b, const operand *S, int32_t traits) {
    FOR_EACH_ENTRY(S, place, col, item) {
        const int64_t row = place - b->ku + col;
        const exact any = random_number(S->type);
        exact spoilt = get_entry(S, S->before, place, col, item);
        ((long double *)&spoilt)[1] = NAN;
        if (!is_read(b, row, col))
            set_entry(S, place, col, item, NAN);
        else if (traits & IS_DOMINANT)
            set_entry(S, place, col, item,
                      row == col ? any + (creall(any) < 0 ? -1 : 1) : any / (2.0L * S->rows));
        else if (traits & IS_HERMITIAN && row == col && is_complex(S->type))
            set_entry(S, place, col, item, spoilt);
    }
}

static table whole_band(const band *b, const operand *S, int32_t traits) {
    table a = zeros(b->rows, S->cols, S->count);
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

/* A matrix that the call sees as m x k. */
static table add_band(trial *t, int64_t k, int32_t traits) {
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
    const table stored = whole_band(b, S, traits);
    if (b->flip == STEP_ADJOINT) FOR_EACH_ENTRY(&stored, row, col, item)
    *cell(&stored, row, col, item) = conjl(*cell(&stored, row, col, item));
    return flips ? transpose_of(stored) : stored;
}

static void expect_band_product(trial *t, int64_t k, int32_t traits) {
    const table alpha = add_scalar(t, "alpha", 0), beta = add_scalar(t, "beta", 0);
    const table a = add_band(t, k, traits);
    const operand *x = add_vector(t, "B", k, 0);
    const operand *y = add_vector(t, "C", t->m, VIEW_OUTPUT | (is_zero(beta) ? IS_UNREAD : 0));
    run_call(t);
    EXPECT_SUM(t, "C", EACH_ENTRY, result(y), times(scaled_by(alpha, a), given(x)),
               alone(scaled_by(beta, given(y))));
}

void model_gbmv(trial *t) {
    draw_sizes(t, "mk");
    expect_band_product(t, t->k, 0);
}

void model_sbmv(trial *t) {
    draw_sizes(t, "mm");
    expect_band_product(t, t->m, VIEW_SYMMETRIC | (t->routine->variant ? IS_HERMITIAN : 0));
}

void model_tbmv(trial *t) {
    draw_sizes(t, "mm");
    const table a = add_band(t, t->m, VIEW_TRIANGULAR | (t->routine->variant ? IS_DOMINANT : 0));
    const operand *x = add_vector(t, "B", t->m, VIEW_OUTPUT);
    run_call(t);
    expect_triangular_result(t, true, a, given(x), result(x));
}
