/* Models of the triangular routines and the factorisations. A solution is judged by its residual,
 * which on these well-conditioned matrices bounds its error. */
#include "models.h"

#include <complex.h>
#include <inttypes.h>

#include "chance.h"
#include "table.h"

/* a^-1 b, by substitution. It keeps Inf and NaN to the entries that depend on them. */
static table solved(const trial *t, table a, table b) {
    const table x = zeros(b.rows, b.cols, t->count);

    FOR_EACH_ENTRY(&x, turn, col, item) {
        if (scale_of(&b, item) == 0) continue;
        const int64_t row = a.lower ? turn : a.rows - 1 - turn;
        exact rest = number_times(t, scale_of(&b, item), *cell(&b, row, col, item));
        for (int64_t i = a.lower ? 0 : row + 1; i < (a.lower ? row : a.rows); i++)
            if (!is_outside(&a, row, i))
                rest -= number_times(t, *cell(&a, row, i, item), *cell(&x, i, col, item));
        *cell(&x, row, col, item) = number_over(t, rest, *cell(&a, row, row, item));
    }
    return x;
}

void expect_triangular_result(const trial *t, bool left, table a, table b, table x) {
    const bool solve = t->routine->variant;
    if (solve && t->numbers != NUMBERS_ORDINARY)
        EXPECT_SUM(t, "B", IN_NORM, x,
                   rounded(left ? solved(t, a, b)
                                : transpose_of(solved(t, transpose_of(a), transpose_of(b))),
                           t->m));
    else if (solve)
        EXPECT_SUM(t, "alpha B against the product of A and the solution", IN_NORM, b,
                   left ? times(a, x) : times(x, a));
    else
        EXPECT_SUM(t, "B", EACH_ENTRY, x, left ? times(a, b) : times(b, a));
}

static void expect_triangular(trial *t, bool left, table alpha, int32_t shape) {
    const operand *A =
        add_matrix(t, "A", t->m, t->m, VIEW_TRIANGULAR | (t->routine->variant ? IS_DOMINANT : 0));
    const operand *B =
        add_matrix(t, "B", left ? t->m : t->n, left ? t->n : t->m, VIEW_OUTPUT | shape);
    run_call(t);
    expect_triangular_result(t, left, given(A), scaled_by(alpha, given(B)), result(B));
}

void model_trmv(trial *t) {
    draw_sizes(t, "mm");
    t->n = 1;
    expect_triangular(t, true, constant(1), IS_VECTOR);
}

void model_trmm(trial *t) {
    draw_sizes(t, "mmn");
    expect_triangular(t, t->left, add_scalar(t, "alpha", 0), 0);
}

/* `each` integers for each matrix: one vector, a column for each, or a batch. */
static const operand *add_integers(trial *t, const char *name, int64_t each, int64_t matrices,
                                   int32_t traits) {
    traits |= IS_INT | VIEW_TIGHT;
    switch (between(0, 2)) {
    case 0: return add_operand(t, name, each * matrices, 1, 1, traits);
    case 1: return add_operand(t, name, each, matrices, 1, traits);
    default: return add_operand(t, name, each, 1, matrices, traits);
    }
}

static int *integers_in(const operand *x, void *memory) { return (int *)memory + x->origin; }

static void expect_info(const trial *t, const operand *info) {
    for (int64_t item = 0; item < t->count && !t->refused; item++) {
        const int got = integers_in(info, info->after)[item];
        if (item == t->singular ? got < 1 || got > t->m : got != 0)
            fail_trial(t, "info[%" PRId64 "] is %d, but that matrix is %s", item, got,
                       item == t->singular ? "singular" : "regular");
    }
}

/* A column of zeros stays exactly that under elimination. */
static void perhaps_make_singular(trial *t, const operand *A) {
    if (!t->m || !t->count || (t->count > 1 && (A->count == 1 || !A->along)) || !one_in(6)) return;
    t->singular = between(0, t->count - 1);
    const int64_t col = between(0, t->m - 1);
    for (int64_t row = 0; row < t->m; row++) set_entry(A, row, col, t->singular, 0);
}

/* Keeps the condition number, and makes pivoting necessary. */
static void shuffle_rows(const operand *A) {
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

/* P a. The pivots of one matrix are `stride` after those of the last. */
static table permuted(const trial *t, table a, const int *pivots, int64_t stride) {
    for (int64_t item = 0; item < a.count; item++)
        for (int64_t row = 0; row < a.rows && item != t->singular; row++) {
            const int64_t other = (int64_t)pivots[item * stride + row] - 1;
            if (other < row || other >= a.rows)
                fail_trial(t, "pivot %" PRId64 " of matrix %" PRId64 " is %" PRId64, row, item,
                           other + 1);
            for (int64_t col = 0; col < a.cols; col++) {
                const exact kept = *cell(&a, row, col, item);
                *cell(&a, row, col, item) = *cell(&a, other, col, item);
                *cell(&a, other, col, item) = kept;
            }
        }
    return a;
}

/* Moves L out of the packed factors, which leaves U. */
static table take_lower(const table *factors) {
    const table lower = zeros(factors->rows, factors->cols, factors->count);
    FOR_EACH_ENTRY(factors, row, col, item) {
        *cell(&lower, row, col, item) = row > col ? *cell(factors, row, col, item) : row == col;
        if (row > col) *cell(factors, row, col, item) = 0;
    }
    return lower;
}

void model_lu(trial *t) {
    draw_sizes(t, "mmm");
    const operand *A = add_matrix(t, "A", t->m, t->m, VIEW_OUTPUT | IS_DOMINANT);
    const operand *pivots = add_integers(t, "pivots", t->m, t->count, VIEW_OUTPUT);
    const operand *info = add_integers(t, "info", 1, t->count, VIEW_OUTPUT);
    shuffle_rows(A);
    perhaps_make_singular(t, A);
    run_call(t);
    expect_info(t, info);
    const table upper = result(A), lower = take_lower(&upper);
    const table pa = permuted(t, given(A), integers_in(pivots, pivots->after), t->m);
    EXPECT_SUM(t, "P A against L U", IN_NORM, pa, times(lower, upper));
    /* Pivots are ranked by |re| + |im|, so a multiplier's modulus can reach the root of 2. */
    FOR_EACH_ENTRY(&lower, row, col, item)
    if (item != t->singular && cabsl(*cell(&lower, row, col, item)) > 1.5L)
        fail_trial(t, "column %" PRId64 " of matrix %" PRId64 " was not pivoted", col, item);
}

void model_lu_solve(trial *t) {
    t->numbers = NUMBERS_ORDINARY;
    draw_sizes(t, "mmn");
    const operand *A = add_matrix(t, "A", t->m, t->m, IS_DOMINANT);
    const operand *pivots = add_integers(t, "pivots", t->m, A->count, 0);
    const operand *B = add_matrix(t, "B", t->m, t->n, VIEW_OUTPUT);
    int *exchanges = integers_in(pivots, pivots->before);
    for (int64_t i = 0; i < t->m * A->count; i++) exchanges[i] = (int)between(i % t->m + 1, t->m);
    run_call(t);
    const table upper = given(A), lower = take_lower(&upper), ux = product_of(t, upper, result(B));
    const table pb = permuted(t, given(B), exchanges, A->count == 1 ? 0 : t->m);
    EXPECT_SUM(t, "P B against L U X", IN_NORM, pb, times(lower, ux));
}

void model_solve(trial *t) {
    t->numbers = NUMBERS_ORDINARY;
    draw_sizes(t, "mmm");
    const operand *A = add_matrix(t, "A", t->m, t->m, IS_DOMINANT),
                  *B = add_matrix(t, "B", t->m, t->n, VIEW_OUTPUT);
    const operand *info = add_integers(t, "info", 1, t->count, VIEW_OUTPUT);
    shuffle_rows(A);
    if (t->n) perhaps_make_singular(t, A);
    run_call(t);
    expect_info(t, info);
    EXPECT_SUM(t, "B against A X", IN_NORM, given(B), times(given(A), result(B)));
}

/* A dominant matrix with a positive diagonal is positive definite, and is also a Cholesky factor.
 */
static operand *add_positive(trial *t, int32_t traits) {
    operand *A =
        add_matrix(t, "A", t->m, t->m, traits | VIEW_SYMMETRIC | IS_HERMITIAN | IS_DOMINANT);
    FOR_EACH_ENTRY(A, row, col, item)
    if (row == col) set_entry(A, row, col, item, cabsl(get_entry(A, A->before, row, col, item)));
    return A;
}

/* L of L L^H, whichever triangle A keeps: the other is its adjoint. */
static table lower_factor(table mirrored) {
    FOR_EACH_ENTRY(&mirrored, row, col, item)
    if (row < col) *cell(&mirrored, row, col, item) = 0;
    return mirrored;
}

void model_cholesky(trial *t) {
    draw_sizes(t, "mmm");
    operand *A = add_positive(t, VIEW_OUTPUT);
    const operand *info = add_integers(t, "info", 1, t->count, VIEW_OUTPUT);
    if (t->m && t->count && one_in(6)) {
        t->singular = between(0, t->count - 1);
        const int64_t at = between(0, t->m - 1);
        set_entry(A, at, at, t->singular, -1);
    }
    const table a = given(A);
    const bool unmarked = !A->upper && !locate(&A->view, 0, 1, 0).outside;
    if (unmarked) A->lower = false; /* all of it is written */
    run_call(t);
    expect_info(t, info);
    const table lower = unmarked ? result(A) : lower_factor(result(A));
    FOR_EACH_ENTRY(&lower, row, col, item)
    if (row < col && item != t->singular && *cell(&lower, row, col, item) != 0)
        fail_trial(t, "matrix %" PRId64 " is not 0 above its diagonal", item);
    EXPECT_SUM(t, "A against L L^H", IN_NORM, a, times(lower, adjoint_of(lower)));
}

void model_cholesky_solve(trial *t) {
    t->numbers = NUMBERS_ORDINARY;
    draw_sizes(t, "mmn");
    const operand *A = add_positive(t, 0), *B = add_matrix(t, "B", t->m, t->n, VIEW_OUTPUT);
    run_call(t);
    const table lower = lower_factor(given(A));
    EXPECT_SUM(t, "B against L L^H X", IN_NORM, given(B),
               times(lower, product_of(t, adjoint_of(lower), result(B))));
}

void model_inverse(trial *t) {
    draw_sizes(t, "mmm");
    const operand *A = add_matrix(t, "A", t->m, t->m, IS_DOMINANT);
    const operand *out = add_matrix(t, "out", t->m, t->m, VIEW_OUTPUT | IS_UNREAD);
    const operand *info = add_integers(t, "info", 1, t->count, VIEW_OUTPUT);
    shuffle_rows(A);
    perhaps_make_singular(t, A);
    run_call(t);
    expect_info(t, info);
    const table identity = zeros(t->m, t->m, 1);
    for (int64_t i = 0; i < t->m; i++) *cell(&identity, i, i, 0) = 1;
    EXPECT_SUM(t, "I against A out", IN_NORM, identity, times(given(A), result(out)));
}

void model_lstsq(trial *t) {
    t->numbers = NUMBERS_ORDINARY;
    draw_sizes(t, "mnk");
    const int64_t rows = larger(t->m, t->k), cols = smaller(t->m, t->k);
    const operand *A = add_matrix(t, "A", rows, cols, IS_DOMINANT),
                  *B = add_matrix(t, "B", rows, t->n, VIEW_OUTPUT);
    const operand *info = add_integers(t, "info", 1, t->count, VIEW_OUTPUT);
    shuffle_rows(A);
    run_call(t);
    expect_info(t, info);
    const table a = given(A), ax = product_of(t, a, result(B)); /* reads the first rows only */
    EXPECT_SUM(t, "0 against A^H (A X - B)", IN_NORM, zeros(cols, t->n, 1),
               times(adjoint_of(a), ax), times(adjoint_of(a), multiple(-1, given(B))));
}
