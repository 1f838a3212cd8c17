/* LU, its solves and the inverse on random views, against plain loops.
 * ops/common/random_calls/calls.h explains the layout of this file. */
#include <complex.h>
#include <inttypes.h>

#include "ops/common/random_calls/calls.h"

/* A column of zeros stays exactly that under elimination. */
static void perhaps_make_singular(test_case *t, const operand *A) {
    if (!t->m || !t->count || (t->count > 1 && (A->count == 1 || !A->along)) || !one_in(6)) return;
    t->singular = between(0, t->count - 1);
    const int64_t col = between(0, t->m - 1);
    for (int64_t row = 0; row < t->m; row++) set_entry(A, row, col, t->singular, 0);
}

/* P a. The pivots of one matrix are `stride` after those of the last. */
static ref_batch permuted(const test_case *t, ref_batch a, const int *pivots, int64_t stride) {
    for (int64_t item = 0; item < a.count; item++)
        for (int64_t row = 0; row < a.rows && item != t->singular; row++) {
            const int64_t other = (int64_t)pivots[item * stride + row] - 1;
            if (other < row || other >= a.rows)
                fail_case(t, "pivot %" PRId64 " of matrix %" PRId64 " is %" PRId64, row, item,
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
static ref_batch take_lower(const ref_batch *factors) {
    const ref_batch lower = zeros(factors->rows, factors->cols, factors->count);
    FOR_EACH_ENTRY(factors, row, col, item) {
        *cell(&lower, row, col, item) = row > col ? *cell(factors, row, col, item) : row == col;
        if (row > col) *cell(factors, row, col, item) = 0;
    }
    return lower;
}

static void model_lu(test_case *t) {
    draw_sizes(t, "mmm");
    const operand *A = add_matrix(t, "A", t->m, t->m, VIEW_OUTPUT | IS_DOMINANT);
    const operand *pivots = add_integers(t, "pivots", t->m, t->count, VIEW_OUTPUT);
    const operand *info = add_integers(t, "info", 1, t->count, VIEW_OUTPUT);
    shuffle_rows(A);
    perhaps_make_singular(t, A);
    run_call(t);
    expect_info(t, info);
    const ref_batch upper = result(A), lower = take_lower(&upper);
    const ref_batch pa = permuted(t, given(A), integers_in(pivots, pivots->after), t->m);
    EXPECT_SUM(t, "P A against L U", IN_NORM, pa, times(lower, upper));
    /* Pivots are ranked by |re| + |im|, so a multiplier's modulus can reach the root of 2. */
    FOR_EACH_ENTRY(&lower, row, col, item)
    if (item != t->singular && cabsl(*cell(&lower, row, col, item)) > 1.5L)
        fail_case(t, "column %" PRId64 " of matrix %" PRId64 " was not pivoted", col, item);
}

/* The case has no flag for the operation, so the seed chooses. */
static cublasOperation_t trans_of(const test_case *t) {
    const cublasOperation_t all[] = {CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C, CUBLAS_OP_C};
    return t->routine->variant ? all[t->seed % 4] : CUBLAS_OP_N;
}

static void model_lu_solve(test_case *t) {
    t->numbers = NUMBERS_ORDINARY;
    draw_sizes(t, "mmn");
    const operand *A = add_matrix(t, "A", t->m, t->m, IS_DOMINANT);
    const operand *pivots = add_integers(t, "pivots", t->m, A->count, 0);
    const operand *B = add_matrix(t, "B", t->m, t->n, VIEW_OUTPUT);
    int *exchanges = integers_in(pivots, pivots->before);
    for (int64_t i = 0; i < t->m * A->count; i++) exchanges[i] = (int)between(i % t->m + 1, t->m);
    run_call(t);
    const ref_batch upper = given(A), lower = take_lower(&upper);
    const int64_t stride = A->count == 1 ? 0 : t->m;
    if (trans_of(t) == CUBLAS_OP_N) {
        const ref_batch ux = product_of(t, upper, result(B)),
                        pb = permuted(t, given(B), exchanges, stride);
        EXPECT_SUM(t, "P B against L U X", IN_NORM, pb, times(lower, ux));
        return;
    }
    ref_batch (*const op)(ref_batch) = trans_of(t) == CUBLAS_OP_T ? transpose_of : adjoint_of;
    const ref_batch lpx = product_of(t, op(lower), permuted(t, result(B), exchanges, stride));
    EXPECT_SUM(t, "B against op(U) op(L) P X", IN_NORM, given(B), times(op(upper), lpx));
}

static void model_solve(test_case *t) {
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

static void model_inverse(test_case *t) {
    draw_sizes(t, "mmm");
    const operand *A = add_matrix(t, "A", t->m, t->m, IS_DOMINANT);
    const operand *out = add_matrix(t, "out", t->m, t->m, VIEW_OUTPUT | IS_UNREAD);
    const operand *info = add_integers(t, "info", 1, t->count, VIEW_OUTPUT);
    shuffle_rows(A);
    perhaps_make_singular(t, A);
    run_call(t);
    expect_info(t, info);
    EXPECT_SUM(t, "I against A out", IN_NORM, identity_of(t->m), times(given(A), result(out)));
}

PROPERTY(mat_lu, model_lu, false,
         status = blas_mat_lu(gpu, VIEW(A), INTEGERS(pivots), INTEGERS(info)))
PROPERTY(mat_lu_solve, model_lu_solve, false,
         status = blas_mat_lu_solve(gpu, VIEW(A), INTEGERS(pivots), VIEW(B)))
PROPERTY(mat_lu_solve_op, model_lu_solve, true,
         status = blas_mat_lu_solve_op(gpu, trans_of(t), VIEW(A), INTEGERS(pivots), VIEW(B)))
PROPERTY(mat_solve, model_solve, false,
         status = blas_mat_solve(gpu, VIEW(A), VIEW(B), INTEGERS(info)))
PROPERTY(mat_inverse, model_inverse, false,
         status = blas_mat_inverse(gpu, VIEW(A), VIEW(out), INTEGERS(info)))
