/* Symmetric and Hermitian updates of rank 1, 2, k and 2k. Each checks its operands, and then takes
 * a kernel's path or calls BLAS. */
#ifndef TGBLAS_OPS_SYMMETRIC_IMPL_UPDATE_H
#define TGBLAS_OPS_SYMMETRIC_IMPL_UPDATE_H

#include "../gemm/checks.h"
#include "../gemm/product.h"
#include "api.h"
#if TGBLAS_HAS_KERNELS
#include "cuda.h"
#else
#include "host.h"
#endif

/* Call this before the checks, which flag an unmarked C as lower. */
static inline int32_t tgblas_structure_of_update(bool hermitian, const tgblas_view *C) {
    return (hermitian ? (int32_t)TGBLAS_HERMITIAN : 0) |
           (C->flags & TGBLAS_TRIANGLE ? 0 : (int32_t)TGBLAS_C_BOTH_TRIANGLES);
}

/* Copies the transpose or the adjoint of C's flagged triangle, less the diagonal, to the other. */
TGBLAS_NOINLINE void tgblas_fill_other_triangle(tgblas_call *call, bool hermitian,
                                                const tgblas_view *C) {
    if (!tgblas_has_elements(call)) return;
    if (call->ctx->staged_outputs.count) tgblas_flush_staged_outputs(call);
    tgblas_view whole = C->flags & TGBLAS_LOWER ? *C : tgblas_transposed(*C);
    whole.flags &= ~TGBLAS_TRIANGLE;
    const int64_t n = whole.rows - 1;
    const tgblas_view from = tgblas_transpose_or_adjoint(hermitian,
                                                         tgblas_submatrix(whole, 1, 0, n, n)),
                      to = tgblas_with_flags(tgblas_submatrix(whole, 0, 1, n, n), TGBLAS_UPPER);
    tgblas_copy_view(call, &from, &to);
}

/* Ends an update that has computed only the flagged triangle of C. */
static inline cublasStatus_t tgblas_end_update(tgblas_call *call, int32_t structure,
                                               const tgblas_view *C) {
    if (structure & TGBLAS_C_BOTH_TRIANGLES)
        tgblas_fill_other_triangle(call, structure & TGBLAS_HERMITIAN, C);
    return tgblas_end(call);
}

/* Replaces p->B by its transpose, or its adjoint if Hermitian, and then runs the update in a
 * kernel. Returns false to fall back to BLAS. */
TGBLAS_NOINLINE bool tgblas_dispatch_update(tgblas_call *call, tgblas_product *p, bool is_tiny) {
    const bool hermitian = p->structure & TGBLAS_HERMITIAN;
    p->B = tgblas_transpose_or_adjoint(hermitian, p->B);
    if (is_tiny) {
        tgblas_normalise(p);
        tgblas_normalise_zero_product(&p->alpha, &p->A.cols);
        return tgblas_is_handled(call, TGBLAS_PREFER_KERNEL, tgblas_generic_product(call, p));
    }
    const bool copies_triangle =
        p->structure & TGBLAS_C_BOTH_TRIANGLES && !tgblas_kernel_writes_both_triangles(p->C.rows);
    if (copies_triangle) p->structure &= ~TGBLAS_C_BOTH_TRIANGLES;
    if (!tgblas_general_product_by_kernel(call, *p)) return false;
    if (copies_triangle) tgblas_fill_other_triangle(call, hermitian, &p->C);
    return true;
}

/* C = alpha A B^T + beta C with that structure, or with B^H if it is Hermitian. A NULL beta is 1.
 * Returns true if C is complete or the call has failed, and false to have the caller use BLAS. */
static inline bool tgblas_update_by_kernel(tgblas_call *call, int32_t structure,
                                           const tgblas_coefficient *alpha, const tgblas_view *A,
                                           const tgblas_view *B, const tgblas_coefficient *beta,
                                           const tgblas_view *C) {
    const bool is_tiny = structure & TGBLAS_C_BOTH_TRIANGLES && C->count == 1 &&
                         tgblas_is_tiny_update(C->rows, A->cols);
    if (!is_tiny && !tgblas_may_take_kernel(A, C)) return false;
    tgblas_product p = {structure, *alpha, *A, *B, beta ? *beta : tgblas_by_value(1), *C};
    return tgblas_dispatch_update(call, &p, is_tiny);
}

/* If C is row-major, this transposes its update by x and y, so that BLAS can write it. y may be
 * NULL. A symmetric update is its own transpose. The transpose of a Hermitian one is its conjugate,
 * in which x and y also change places. */
static inline void tgblas_make_update_col_major(bool hermitian, tgblas_view *x, tgblas_view *y,
                                                tgblas_view *C) {
    if (!tgblas_should_transpose(C, C)) return;
    tgblas_transpose(C);
    if (!hermitian) return;
    tgblas_conjugate(x);
    if (!y) return;
    tgblas_conjugate(y);
    tgblas_swap_views(x, y);
}

TGBLAS_API cublasStatus_t tgblas_mat_syr(tgblas_caller caller, const char *name, bool hermitian,
                                         tgblas_coefficient_ref alpha_ref, tgblas_ref x_ref,
                                         tgblas_ref A_ref) {
    tgblas_view x = tgblas_view_of(x_ref), A = tgblas_view_of(A_ref);
    tgblas_coefficient alpha = tgblas_coefficient_of(alpha_ref);
    const int32_t structure = tgblas_structure_of_update(hermitian, &A);
    tgblas_call call;
    tgblas_start_ger(&call, caller, name, &alpha, &x, NULL, &A, TGBLAS_SYMMETRIC);
    if (!tgblas_has_elements(&call) || tgblas_is_known_zero(&alpha))
        return tgblas_end_update(&call, structure, &A);

    if (tgblas_update_by_kernel(&call, structure, &alpha, &x, &x, NULL, &A))
        return tgblas_end(&call);
    tgblas_make_update_col_major(hermitian, &x, NULL, &A);
    const tgblas_blas_operand u = tgblas_as_vector(&call, &x, TGBLAS_NONZERO_INC),
                              a = tgblas_as_output(&call, &A, true);
    const tgblas_scalar scalar = tgblas_as_scalar(&call, &alpha);
    for (int64_t k = 0; k < call.count; k++)
        tgblas_syr(&call, hermitian, a.uplo, a.rows, scalar, TGBLAS_ITEM(u, k), TGBLAS_ITEM(a, k));
    return tgblas_end_update(&call, structure, &A);
}

TGBLAS_API cublasStatus_t tgblas_mat_syr2(tgblas_caller caller, const char *name, bool hermitian,
                                          tgblas_coefficient_ref alpha_ref, tgblas_ref x_ref,
                                          tgblas_ref y_ref, tgblas_ref A_ref) {
    tgblas_view x = tgblas_view_of(x_ref), y = tgblas_view_of(y_ref), A = tgblas_view_of(A_ref);
    tgblas_coefficient alpha = tgblas_coefficient_of(alpha_ref);
    const int32_t structure = TGBLAS_RANK_2K | tgblas_structure_of_update(hermitian, &A);
    tgblas_call call;
    tgblas_start_ger(&call, caller, name, &alpha, &x, &y, &A, TGBLAS_SYMMETRIC);
    if (!tgblas_has_elements(&call) || tgblas_is_known_zero(&alpha))
        return tgblas_end_update(&call, structure, &A);

    if (tgblas_update_by_kernel(&call, structure, &alpha, &x, &y, NULL, &A))
        return tgblas_end(&call);
    tgblas_make_update_col_major(hermitian, &x, &y, &A);
    const tgblas_blas_operand u = tgblas_as_vector(&call, &x, TGBLAS_NONZERO_INC),
                              v = tgblas_as_vector(&call, &y, TGBLAS_NONZERO_INC),
                              a = tgblas_as_output(&call, &A, true);
    const tgblas_scalar scalar = tgblas_as_scalar(&call, &alpha);
    for (int64_t k = 0; k < call.count; k++)
        tgblas_syr2(&call, hermitian, a.uplo, a.rows, scalar, TGBLAS_ITEM(u, k), TGBLAS_ITEM(v, k),
                    TGBLAS_ITEM(a, k));
    return tgblas_end_update(&call, structure, &A);
}

/* syrk takes the trans flags N and T, and herk takes N and C. */
static inline int32_t tgblas_rank_k_ops(bool hermitian, tgblas_type type) {
    return TGBLAS_OP_N | (hermitian && tgblas_is_complex(type) ? TGBLAS_OP_C : TGBLAS_OP_T);
}

static inline void tgblas_start_rank_k(tgblas_call *call, tgblas_caller caller, const char *name,
                                       tgblas_coefficient *alpha, tgblas_view *A,
                                       tgblas_coefficient *beta, tgblas_view *C) {
    tgblas_start(call, caller, name, C->type);
    tgblas_set_math(call);
    tgblas_output(call, "C", C, TGBLAS_SYMMETRIC);
    tgblas_input(call, "A", A, TGBLAS_MATRIX);
    tgblas_scalar_inputs(call, alpha, beta);
    tgblas_need(call, "C", C, C->rows, A->rows, "row", "A", A);
}

TGBLAS_API cublasStatus_t tgblas_mat_syrk(tgblas_caller caller, const char *name, bool hermitian,
                                          tgblas_coefficient_ref alpha_ref, tgblas_ref A_ref,
                                          tgblas_coefficient_ref beta_ref, tgblas_ref C_ref) {
    tgblas_view A = tgblas_view_of(A_ref), C = tgblas_view_of(C_ref);
    tgblas_coefficient alpha = tgblas_coefficient_of(alpha_ref),
                       beta = tgblas_coefficient_of(beta_ref);
    const int32_t structure = tgblas_structure_of_update(hermitian, &C);
    tgblas_call call;
    tgblas_start_rank_k(&call, caller, name, &alpha, &A, &beta, &C);
    if (!tgblas_has_elements(&call) || tgblas_is_quick_return(&alpha, A.cols, &beta))
        return tgblas_end_update(&call, structure, &C);

    if (tgblas_update_by_kernel(&call, structure, &alpha, &A, &A, &beta, &C))
        return tgblas_end(&call);
    tgblas_normalise_zero_product(&alpha, &A.cols);
    tgblas_make_update_col_major(hermitian, &A, NULL, &C);
    const tgblas_blas_operand a = tgblas_as_matrix(&call, &A,
                                                   tgblas_rank_k_ops(hermitian, call.type)),
                              c = tgblas_as_output(&call, &C, !tgblas_is_known_zero(&beta));
    const tgblas_scalars scalars = tgblas_as_scalars(&call, &alpha, &beta);
    for (int64_t k = 0; k < call.count; k++)
        tgblas_syrk(&call, hermitian, c.uplo, a.op, c.rows, A.cols, scalars.alpha,
                    TGBLAS_ITEM(a, k), scalars.beta, TGBLAS_ITEM(c, k));
    return tgblas_end_update(&call, structure, &C);
}

TGBLAS_API cublasStatus_t tgblas_mat_syr2k(tgblas_caller caller, const char *name, bool hermitian,
                                           tgblas_coefficient_ref alpha_ref, tgblas_ref A_ref,
                                           tgblas_ref B_ref, tgblas_coefficient_ref beta_ref,
                                           tgblas_ref C_ref) {
    tgblas_view A = tgblas_view_of(A_ref), B = tgblas_view_of(B_ref), C = tgblas_view_of(C_ref);
    tgblas_coefficient alpha = tgblas_coefficient_of(alpha_ref),
                       beta = tgblas_coefficient_of(beta_ref);
    const int32_t structure = TGBLAS_RANK_2K | tgblas_structure_of_update(hermitian, &C);
    tgblas_call call;
    tgblas_start_rank_k(&call, caller, name, &alpha, &A, &beta, &C);
    tgblas_input(&call, "B", &B, TGBLAS_MATRIX);
    TGBLAS_NEED_SHAPE(&call, B, A);
    if (!tgblas_has_elements(&call) || tgblas_is_quick_return(&alpha, A.cols, &beta))
        return tgblas_end_update(&call, structure, &C);

    if (tgblas_update_by_kernel(&call, structure, &alpha, &A, &B, &beta, &C))
        return tgblas_end(&call);
    tgblas_normalise_zero_product(&alpha, &A.cols);
    B.cols = A.cols;
    tgblas_make_update_col_major(hermitian, &A, &B, &C);
    const int32_t shared =
        tgblas_rank_k_ops(hermitian, call.type) & tgblas_blas_ops_for(&A) & tgblas_blas_ops_for(&B);
    const int32_t ops =
        shared ? shared : (int32_t)TGBLAS_OP_N; /* syr2k has one trans flag for A and B */
    const tgblas_blas_operand a = tgblas_as_matrix(&call, &A, ops),
                              b = tgblas_as_matrix(&call, &B, ops),
                              c = tgblas_as_output(&call, &C, !tgblas_is_known_zero(&beta));
    const tgblas_scalars scalars = tgblas_as_scalars(&call, &alpha, &beta);
    for (int64_t k = 0; k < call.count; k++)
        tgblas_syr2k(&call, hermitian, c.uplo, a.op, c.rows, A.cols, scalars.alpha,
                     TGBLAS_ITEM(a, k), TGBLAS_ITEM(b, k), scalars.beta, TGBLAS_ITEM(c, k));
    return tgblas_end_update(&call, structure, &C);
}

#endif
