/* symv, hemv, symm and hemm. Each checks its operands, and then takes a kernel's path or calls
 * BLAS. With alpha 0, gemm scales the output, because it is sure to read neither input. */
#ifndef TGBLAS_OPS_SYMMETRIC_IMPL_H
#define TGBLAS_OPS_SYMMETRIC_IMPL_H

#include "../gemm/checks.h"
#include "../gemm/product.h"
#include "api.h"

static inline int32_t tgblas_structure_of_symm(bool hermitian, cublasSideMode_t side) {
    return TGBLAS_A_SYMMETRIC | (hermitian ? (int32_t)TGBLAS_HERMITIAN : 0) |
           (side == CUBLAS_SIDE_RIGHT ? (int32_t)TGBLAS_A_ON_RIGHT : 0);
}

TGBLAS_API cublasStatus_t tgblas_mat_symv(tgblas_caller caller, const char *name, bool hermitian,
                                          tgblas_coefficient_ref alpha_ref, tgblas_ref A_ref,
                                          tgblas_ref x_ref, tgblas_coefficient_ref beta_ref,
                                          tgblas_ref y_ref) {
    tgblas_product p = {tgblas_structure_of_symm(hermitian, CUBLAS_SIDE_LEFT),
                        tgblas_coefficient_of(alpha_ref),
                        tgblas_view_of(A_ref),
                        tgblas_view_of(x_ref),
                        tgblas_coefficient_of(beta_ref),
                        tgblas_view_of(y_ref)};
    tgblas_call call;
    tgblas_start_gemv(&call, caller, name, &p, TGBLAS_SYMMETRIC);
    if (!tgblas_has_elements(&call)) return tgblas_end(&call);

    if (tgblas_may_take_kernel(&p.A, &p.C) && tgblas_product_by_kernel(&call, p))
        return tgblas_end(&call);

    if (tgblas_is_known_zero(&p.alpha)) {
        tgblas_gemm_by_blas(&call, &p.alpha, &p.A, &p.B, &p.beta, &p.C);
        return tgblas_end(&call);
    }
    tgblas_symmetric_as_col_major(&p.A, hermitian);
    if (tgblas_should_conjugate(&p.A, TGBLAS_OP_N)) tgblas_conjugate_gemv(&p);
    const tgblas_blas_operand a = tgblas_as_matrix(&call, &p.A, TGBLAS_OP_N),
                              u = tgblas_as_vector(&call, &p.B, TGBLAS_NONZERO_INC);
    const tgblas_blas_operand v =
        tgblas_as_output_vector(&call, &p.C, TGBLAS_NONZERO_INC, !tgblas_is_known_zero(&p.beta));
    const tgblas_scalars scalars = tgblas_as_scalars(&call, &p.alpha, &p.beta);
    for (int64_t k = 0; k < call.count; k++)
        tgblas_symv(&call, hermitian, a.uplo, a.rows, scalars.alpha, TGBLAS_ITEM(a, k),
                    TGBLAS_ITEM(u, k), scalars.beta, TGBLAS_ITEM(v, k));
    return tgblas_end(&call);
}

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
    if (!tgblas_has_elements(&call)) return tgblas_end(&call);

    if (tgblas_may_take_kernel(&A, &C)) {
        const tgblas_product p = {tgblas_structure_of_symm(hermitian, side), alpha, A, B, beta, C};
        if (tgblas_product_by_kernel(&call, p)) return tgblas_end(&call);
    }

    if (tgblas_is_known_zero(&alpha)) {
        tgblas_gemm_by_blas(&call, &alpha, &A, &B, &beta, &C);
        return tgblas_end(&call);
    }
    if (tgblas_should_transpose(&C, &B)) {
        side = tgblas_other_side(side);
        tgblas_transpose(&A);
        tgblas_transpose(&B);
        tgblas_transpose(&C);
    }
    tgblas_symmetric_as_col_major(&A, hermitian);
    const tgblas_blas_operand a = tgblas_as_matrix(&call, &A, TGBLAS_OP_N),
                              b = tgblas_as_matrix(&call, &B, TGBLAS_OP_N);
    const tgblas_blas_operand c = tgblas_as_output(&call, &C, !tgblas_is_known_zero(&beta));
    const tgblas_scalars scalars = tgblas_as_scalars(&call, &alpha, &beta);
    for (int64_t k = 0; k < call.count; k++)
        tgblas_symm(&call, hermitian, side, a.uplo, c.rows, c.cols, scalars.alpha,
                    TGBLAS_ITEM(a, k), TGBLAS_ITEM(b, k), scalars.beta, TGBLAS_ITEM(c, k));
    return tgblas_end(&call);
}

#endif
