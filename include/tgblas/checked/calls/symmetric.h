/* Checked products with a symmetric or Hermitian matrix, of which one triangle is read. */
#ifndef TGBLAS_CHECKED_CALLS_SYMMETRIC_H
#define TGBLAS_CHECKED_CALLS_SYMMETRIC_H

#include "product.h"

/* y = alpha A x + beta y */
TGBLAS_API cublasStatus_t tgblas_mat_symv(tgblas_caller caller, const char *name, bool hermitian,
                                          tgblas_coefficient_ref alpha_ref, tgblas_ref A_ref,
                                          tgblas_ref x_ref, tgblas_coefficient_ref beta_ref,
                                          tgblas_ref y_ref) TGBLAS_EXPORT(tgblas_mat_symv);
#if TGBLAS_DEFINES_API
TGBLAS_API cublasStatus_t tgblas_mat_symv(tgblas_caller caller, const char *name, bool hermitian,
                                          tgblas_coefficient_ref alpha_ref, tgblas_ref A_ref,
                                          tgblas_ref x_ref, tgblas_coefficient_ref beta_ref,
                                          tgblas_ref y_ref) {
    tgblas_gemv_operands p = {tgblas_coefficient_of(alpha_ref), tgblas_view_of(A_ref),
                              tgblas_view_of(x_ref), tgblas_coefficient_of(beta_ref),
                              tgblas_view_of(y_ref)};
    tgblas_call call;
    tgblas_start_gemv(&call, caller, name, &p, TGBLAS_SYMMETRIC);
    const int32_t how = TGBLAS_A_SYMMETRIC | tgblas_hermitian_if(hermitian);
    if (!tgblas_has_elements(&call) ||
        tgblas_try_product(&call, how, &p.alpha, &p.A, &p.x, &p.beta, &p.y))
        return tgblas_end(&call);

    if (tgblas_is_known_zero(&p.alpha)) {
        tgblas_multiply(&call, &p.alpha, &p.A, &p.x, &p.beta, &p.y);
        return tgblas_end(&call);
    }
    tgblas_mirror_to_columns(&p.A, hermitian);
    if (tgblas_prefers_conjugate(&p.A, TGBLAS_OP_N)) tgblas_conjugate_gemv(&p);
    const tgblas_blas_operand a = tgblas_as_matrix(&call, &p.A, TGBLAS_OP_N),
                              u = tgblas_as_vector(&call, &p.x, TGBLAS_EITHER_WAY);
    const tgblas_blas_operand v =
        tgblas_as_output_vector(&call, &p.y, TGBLAS_EITHER_WAY, !tgblas_is_known_zero(&p.beta));
    const tgblas_scalars by = tgblas_as_scalars(&call, &p.alpha, &p.beta);
    for (int64_t k = 0; k < call.count; k++)
        tgblas_symv(&call, hermitian, a.uplo, a.rows, by.alpha, TGBLAS_ITEM(a, k),
                    TGBLAS_ITEM(u, k), by.beta, TGBLAS_ITEM(v, k));
    return tgblas_end(&call);
}
#endif
#define blas_mat_symv(ctx, alpha, A, x, beta, y)                                                   \
    tgblas_mat_symv(TGBLAS_CTX("blas_mat_symv", ctx), "blas_mat_symv", false,                      \
                    TGBLAS_ONTO("blas_mat_symv", TGBLAS_COEFFICIENT, alpha, A, x, beta, y))
#define blas_mat_hemv(ctx, alpha, A, x, beta, y)                                                   \
    tgblas_mat_symv(TGBLAS_CTX("blas_mat_hemv", ctx), "blas_mat_hemv", true,                       \
                    TGBLAS_ONTO("blas_mat_hemv", TGBLAS_COEFFICIENT, alpha, A, x, beta, y))

/* C = alpha A B + beta C, or alpha B A + beta C */
TGBLAS_API cublasStatus_t tgblas_mat_symm(tgblas_caller caller, const char *name, bool hermitian,
                                          cublasSideMode_t side, tgblas_coefficient_ref alpha_ref,
                                          tgblas_ref A_ref, tgblas_ref B_ref,
                                          tgblas_coefficient_ref beta_ref, tgblas_ref C_ref)
    TGBLAS_EXPORT(tgblas_mat_symm);
#if TGBLAS_DEFINES_API
TGBLAS_API cublasStatus_t tgblas_mat_symm(tgblas_caller caller, const char *name, bool hermitian,
                                          cublasSideMode_t side, tgblas_coefficient_ref alpha_ref,
                                          tgblas_ref A_ref, tgblas_ref B_ref,
                                          tgblas_coefficient_ref beta_ref, tgblas_ref C_ref) {
    tgblas_view A = tgblas_view_of(A_ref), B = tgblas_view_of(B_ref), C = tgblas_view_of(C_ref);
    tgblas_coefficient alpha = tgblas_coefficient_of(alpha_ref),
                       beta = tgblas_coefficient_of(beta_ref);
    tgblas_call call;
    tgblas_start(&call, caller, name, C.type);
    tgblas_set_math(&call);
    tgblas_output(&call, "C", &C, TGBLAS_MATRIX);
    tgblas_input(&call, "A", &A, TGBLAS_SYMMETRIC);
    tgblas_input(&call, "B", &B, TGBLAS_MATRIX);
    tgblas_scalar_inputs(&call, &alpha, &beta);
    tgblas_need_on_side(&call, side, &A, &B);
    TGBLAS_NEED_SHAPE(&call, C, B);
    const int32_t how =
        TGBLAS_A_SYMMETRIC | tgblas_hermitian_if(hermitian) | tgblas_from_side(side);
    if (!tgblas_has_elements(&call) || tgblas_try_product(&call, how, &alpha, &A, &B, &beta, &C))
        return tgblas_end(&call);

    if (tgblas_is_known_zero(&alpha)) {
        tgblas_multiply(&call, &alpha, &A, &B, &beta, &C);
        return tgblas_end(&call);
    }
    if (tgblas_prefers_rows(&C, &B)) {
        side = tgblas_other_side(side);
        tgblas_transpose(&A);
        tgblas_transpose(&B);
        tgblas_transpose(&C);
    }
    tgblas_mirror_to_columns(&A, hermitian);
    const tgblas_blas_operand a = tgblas_as_matrix(&call, &A, TGBLAS_OP_N),
                              b = tgblas_as_matrix(&call, &B, TGBLAS_OP_N);
    const tgblas_blas_operand c = tgblas_as_output(&call, &C, !tgblas_is_known_zero(&beta));
    const tgblas_scalars by = tgblas_as_scalars(&call, &alpha, &beta);
    for (int64_t k = 0; k < call.count; k++)
        tgblas_symm(&call, hermitian, side, a.uplo, c.rows, c.cols, by.alpha, TGBLAS_ITEM(a, k),
                    TGBLAS_ITEM(b, k), by.beta, TGBLAS_ITEM(c, k));
    return tgblas_end(&call);
}
#endif
#define blas_mat_symm(ctx, side, alpha, A, B, beta, C)                                             \
    tgblas_mat_symm(TGBLAS_CTX("blas_mat_symm", ctx), "blas_mat_symm", false, side,                \
                    TGBLAS_ONTO("blas_mat_symm", TGBLAS_COEFFICIENT, alpha, A, B, beta, C))
#define blas_mat_hemm(ctx, side, alpha, A, B, beta, C)                                             \
    tgblas_mat_symm(TGBLAS_CTX("blas_mat_hemm", ctx), "blas_mat_hemm", true, side,                 \
                    TGBLAS_ONTO("blas_mat_hemm", TGBLAS_COEFFICIENT, alpha, A, B, beta, C))

#endif
