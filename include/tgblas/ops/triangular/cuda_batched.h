/* A batch of triangular solves on CUDA: in the solver kernel if they fit shared memory, and
 * otherwise recursively. The recursive LU and Cholesky use this too. */
#ifndef TGBLAS_OPS_TRIANGULAR_CUDA_BATCHED_H
#define TGBLAS_OPS_TRIANGULAR_CUDA_BATCHED_H

#include "../common/math_mode.h"
#include "../gemm/blas.h"
#include "../solver/cuda.h"
#include "desc.h"
#include "kernel_batched_trsm.h"

/* A solve with a given triangle has no info, and so no failure tests. */
static inline tgblas_solver_method tgblas_trsm_method(void) {
    const tgblas_solver_method method = {"batched trsm", NULL, "", {tgblas_trsm_method_source()}};
    return method;
}

/* B = alpha A^-1 B, where A has up to TGBLAS_SMALL_SIZE rows. The leaves of a recursion share one
 * kernel. */
TGBLAS_NOINLINE cublasStatus_t tgblas_small_trsm(tgblas_call *call, const tgblas_coefficient *alpha,
                                                 const tgblas_view *A, const tgblas_view *B,
                                                 bool is_leaf) {
    if (!tgblas_ok(call)) return call->status;
    const tgblas_triangular t = {true, CUBLAS_SIDE_LEFT, *alpha, *A, *B};
    const tgblas_trmm_trsm_desc lower = tgblas_trmm_trsm_desc_of(&t, NULL);
    tgblas_solver_desc desc = TGBLAS_ZEROED;
    desc.a = lower.a;
    desc.b = lower.to;
    desc.info.type = TGBLAS_INT;
    desc.extra = lower.alpha;
    desc.m = desc.n = lower.n;
    desc.nrhs = lower.columns;
    desc.count = lower.count;
    desc.steps = TGBLAS_SOLVE;
    tgblas_solver_config config =
        is_leaf ? tgblas_solver_config_for(&desc, TGBLAS_SMALL_SIZE, TGBLAS_SMALL_SIZE, false)
                : tgblas_fused_config(&desc);
    config.unit = lower.unit;
    const tgblas_solver_method method = tgblas_trsm_method();
    return tgblas_launch_solver(&call->ctx->device, &desc, &method, &config);
}

/* C = beta C - A B, where beta is a value. */
TGBLAS_COLD void tgblas_subtract_product(tgblas_call *call, tgblas_view A, tgblas_view B,
                                         const tgblas_coefficient *beta, tgblas_view C) {
    tgblas_disable_tf32(call);
    const tgblas_gemm_operands x = tgblas_as_gemm_operands(call, &A, &B, &C, true);
    const tgblas_scalars scalars = {tgblas_double_value(-1),
                                    tgblas_value(beta->view.type, beta->value.re, beta->value.im)};
    tgblas_call_gemm(call, &x, A.cols, C.count, &scalars);
}

/* B = alpha A^-1 B at any size: solve for one half of the unknowns, subtract their terms with a
 * gemm, and solve for the other half. It needs no workspace if gemm can take A and B in place. */
TGBLAS_COLD void tgblas_recursive_trsm(tgblas_call *call, const tgblas_coefficient *alpha,
                                       const tgblas_view *A, const tgblas_view *B) {
    if (!tgblas_ok(call) || A->rows <= TGBLAS_SMALL_SIZE) {
        tgblas_require_kernel(call, tgblas_small_trsm(call, alpha, A, B, true));
        return;
    }
    /* The n1 unknowns from row1 come first: the top ones if A is lower, and otherwise the bottom
     * ones. */
    const int64_t n1 = tgblas_half_of(A->rows, TGBLAS_SMALL_SIZE), n2 = A->rows - n1;
    const int64_t row1 = A->flags & TGBLAS_LOWER ? 0 : n2, row2 = row1 ? 0 : n1;
    const tgblas_view a11 = tgblas_triangle_block(A, row1, row1, n1, n1),
                      a21 = tgblas_triangle_block(A, row2, row1, n2, n1),
                      a22 = tgblas_triangle_block(A, row2, row2, n2, n2),
                      b1 = tgblas_submatrix(*B, row1, 0, n1, B->cols),
                      b2 = tgblas_submatrix(*B, row2, 0, n2, B->cols);
    const tgblas_coefficient one = tgblas_by_value(1);
    tgblas_recursive_trsm(call, alpha, &a11, &b1);
    tgblas_subtract_product(call, a21, b1, alpha, b2);
    tgblas_recursive_trsm(call, &one, &a22, &b2);
}

#endif
