/* Solving with a batch of triangles: in the solver kernel if they fit a block, or else in halves
 * with a gemm between them. */
#ifndef TGBLAS_CHECKED_STEPS_SUBSTITUTION_H
#define TGBLAS_CHECKED_STEPS_SUBSTITUTION_H

#include "math_mode.h"
#include "multiply.h"

/* A block of a triangle is one too, if it lies on the diagonal. */
static inline tgblas_view tgblas_block_in(const tgblas_view *v, int64_t row, int64_t col,
                                          int64_t rows, int64_t cols) {
    tgblas_view block = *v;
    block.flags &= TGBLAS_CONJUGATED;
    block = tgblas_submatrix(block, row, col, rows, cols);
    if (row == col) block.flags = v->flags;
    return block;
}

/* About half of n, in whole leaves. */
static inline int64_t tgblas_half_of(int64_t n, int64_t leaf) {
    return tgblas_ceil_div(n, 2 * leaf) * leaf;
}

/* C = beta C - A B */
TGBLAS_COLD void tgblas_subtract_product(tgblas_call *call, tgblas_view A, tgblas_view B,
                                         tgblas_coefficient beta, tgblas_view C) {
    tgblas_coefficient alpha = tgblas_by_value(-1);
    tgblas_forgo_tf32(call);
    tgblas_multiply(call, &alpha, &A, &B, &beta, &C);
}

/* B = alpha A^-1 B in the kernel, perhaps as a leaf of something larger. */
TGBLAS_NOINLINE bool tgblas_try_substitution(tgblas_call *call, const tgblas_coefficient *alpha,
                                             const tgblas_view *A, const tgblas_view *B,
                                             bool is_leaf) {
    const tgblas_triangle_desc t =
        tgblas_triangle_work_of(call, true, CUBLAS_SIDE_LEFT, alpha, A, B, B);
    const tgblas_operand none = {NULL, {0, 0, 0}, {0, 0}, TGBLAS_INT, false, 0};
    const int64_t leaf = is_leaf ? (int64_t)TGBLAS_SMALL_SIZE : 0;
    const tgblas_solver_desc work = {t.a,           t.to,
                                     none,          none,
                                     t.alpha,       t.n,
                                     t.n,           t.columns,
                                     t.count,       TGBLAS_BY_SUBSTITUTION,
                                     TGBLAS_SOLVES, t.unit,
                                     {NULL, 0},     leaf,
                                     leaf,          0};
    return TGBLAS_TRY(call, tgblas_run_solver, &work);
}

/* The same for any size. It takes no scratch if gemm can take A and B as they lie. If the kernel
 * cannot be had, nothing has changed. */
TGBLAS_COLD bool tgblas_try_in_halves(tgblas_call *call, const tgblas_coefficient *alpha,
                                      const tgblas_view *A, const tgblas_view *B) {
    if (!tgblas_ok(call) || A->rows <= TGBLAS_SMALL_SIZE)
        return tgblas_try_substitution(call, alpha, A, B, true);
    const int64_t early = tgblas_half_of(A->rows, TGBLAS_SMALL_SIZE), late = A->rows - early;
    const int64_t first = A->flags & TGBLAS_LOWER ? 0 : late, second = first ? 0 : early;
    const tgblas_view a_early = tgblas_block_in(A, first, first, early, early),
                      a_late = tgblas_block_in(A, second, second, late, late),
                      b_early = tgblas_submatrix(*B, first, 0, early, B->cols),
                      b_late = tgblas_submatrix(*B, second, 0, late, B->cols);
    const tgblas_coefficient one = tgblas_by_value(1);
    if (!tgblas_try_in_halves(call, alpha, &a_early, &b_early)) return false;
    tgblas_subtract_product(call, tgblas_block_in(A, second, first, late, early), b_early, *alpha,
                            b_late);
    tgblas_insist(call, tgblas_try_in_halves(call, &one, &a_late, &b_late));
    return true;
}

TGBLAS_NOINLINE bool tgblas_try_batch_of_solves(tgblas_call *call, cublasSideMode_t side,
                                                const tgblas_coefficient *alpha,
                                                const tgblas_view *A, const tgblas_view *B) {
    if (call->count == 1 || !tgblas_prefers_kernels(call)) return false;
    const bool left = side == CUBLAS_SIDE_LEFT;
    const tgblas_view a = left ? *A : tgblas_transposed(*A), b = left ? *B : tgblas_transposed(*B);
    if (a.rows <= TGBLAS_SMALL_SIZE)
        return tgblas_is_large_batch(call->count) &&
               tgblas_try_substitution(call, alpha, &a, &b, false);
    return tgblas_pays_to_solve_in_blocks(b.cols, call->count) && tgblas_is_on_host(&alpha->view) &&
           tgblas_ops_for(A) && tgblas_ops_for(B) & TGBLAS_OP_N &&
           tgblas_try_in_halves(call, alpha, &a, &b);
}

#endif
