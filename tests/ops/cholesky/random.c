/* Cholesky and its solve on random views, against plain loops. ops/common/random_calls/calls.h
 * explains the layout of this file. */
#include <complex.h>
#include <inttypes.h>

#include "ops/common/random_calls/calls.h"

/* A dominant matrix with a positive diagonal is positive definite, and is also a Cholesky factor.
 */
static operand *add_positive(test_case *t, int32_t traits) {
    operand *A =
        add_matrix(t, "A", t->m, t->m, traits | VIEW_SYMMETRIC | IS_HERMITIAN | IS_DOMINANT);
    FOR_EACH_ENTRY(A, row, col, item)
    if (row == col) set_entry(A, row, col, item, cabsl(get_entry(A, A->before, row, col, item)));
    return A;
}

/* L of L L^H, whichever triangle A keeps: the other is its adjoint. */
static ref_batch lower_factor(ref_batch mirrored) {
    FOR_EACH_ENTRY(&mirrored, row, col, item)
    if (row < col) *cell(&mirrored, row, col, item) = 0;
    return mirrored;
}

static void model_cholesky(test_case *t) {
    draw_sizes(t, "mmm");
    operand *A = add_positive(t, VIEW_OUTPUT);
    const operand *info = add_integers(t, "info", 1, t->count, VIEW_OUTPUT);
    if (t->m && t->count && one_in(6)) {
        t->singular = between(0, t->count - 1);
        const int64_t at = between(0, t->m - 1);
        set_entry(A, at, at, t->singular, -1);
    }
    const ref_batch a = given(A);
    const bool unmarked = !A->upper && !locate(&A->view, 0, 1, 0).outside;
    if (unmarked) A->lower = false; /* all of it is written */
    run_call(t);
    expect_info(t, info);
    const ref_batch lower = unmarked ? result(A) : lower_factor(result(A));
    FOR_EACH_ENTRY(&lower, row, col, item)
    if (row < col && item != t->singular && *cell(&lower, row, col, item) != 0)
        fail_case(t, "matrix %" PRId64 " is not 0 above its diagonal", item);
    EXPECT_SUM(t, "A against L L^H", IN_NORM, a, times(lower, adjoint_of(lower)));
}

static void model_cholesky_solve(test_case *t) {
    t->numbers = NUMBERS_ORDINARY;
    draw_sizes(t, "mmn");
    const operand *A = add_positive(t, 0), *B = add_matrix(t, "B", t->m, t->n, VIEW_OUTPUT);
    run_call(t);
    const ref_batch lower = lower_factor(given(A));
    EXPECT_SUM(t, "B against L L^H X", IN_NORM, given(B),
               times(lower, product_of(t, adjoint_of(lower), result(B))));
}

PROPERTY(mat_cholesky, model_cholesky, false,
         status = blas_mat_cholesky(gpu, VIEW(A), INTEGERS(info)))
PROPERTY(mat_cholesky_solve, model_cholesky_solve, false,
         status = blas_mat_cholesky_solve(gpu, VIEW(A), VIEW(B)))
