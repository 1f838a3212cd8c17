/* gemm, gemv and ger. Each checks its operands, and then takes a kernel's path or calls BLAS. */
#ifndef TGBLAS_OPS_GEMM_IMPL_H
#define TGBLAS_OPS_GEMM_IMPL_H

#include "api.h"
#include "checks.h"
#include "eight_bit.h"
#include "product.h"

TGBLAS_API cublasStatus_t tgblas_mat_gemm(tgblas_caller caller, tgblas_coefficient_ref alpha_ref,
                                          tgblas_ref A_ref, tgblas_ref B_ref,
                                          tgblas_coefficient_ref beta_ref, tgblas_ref C_ref) {
    tgblas_product p = {0,
                        tgblas_coefficient_of(alpha_ref),
                        tgblas_view_of(A_ref),
                        tgblas_view_of(B_ref),
                        tgblas_coefficient_of(beta_ref),
                        tgblas_view_of(C_ref)};
    tgblas_call call;
    tgblas_start_gemm(&call, caller, "blas_mat_gemm", &p.A, &p.B, &p.C);
    tgblas_scalar_inputs(&call, &p.alpha, &p.beta);
    if (!tgblas_has_elements(&call)) return tgblas_end(&call);

    if (tgblas_may_take_kernel(&p.A, &p.C) && tgblas_general_product_by_kernel(&call, p))
        return tgblas_end(&call);
    const bool may_use_bf16_split = call.ctx->precision == BLAS_PRECISION_SPLIT &&
                                    p.A.type == TGBLAS_S && !tgblas_is_known_zero(&p.alpha);
    if (may_use_bf16_split && tgblas_gemm_by_bf16_split(&call, &p)) return tgblas_end(&call);
    tgblas_gemm_by_blas(&call, &p.alpha, &p.A, &p.B, &p.beta, &p.C);
    return tgblas_end(&call);
}

static inline void tgblas_check_int_coefficient(tgblas_call *call, const char *name,
                                                const tgblas_coefficient *c) {
    if (tgblas_is_on_host(&c->view) && !tgblas_is_int(c->value.re))
        TGBLAS_REFUSE(
            call, "%s is %.10g, but for int8_t inputs it must be a whole number that fits an int",
            name, c->value.re);
}

TGBLAS_API cublasStatus_t tgblas_mat_gemm_8bit(tgblas_caller caller,
                                               tgblas_coefficient_ref alpha_ref, tgblas_ref A_ref,
                                               tgblas_ref B_ref, tgblas_coefficient_ref beta_ref,
                                               tgblas_ref C_ref) {
    tgblas_product p = {0,
                        tgblas_coefficient_of(alpha_ref),
                        tgblas_view_of(A_ref),
                        tgblas_view_of(B_ref),
                        tgblas_coefficient_of(beta_ref),
                        tgblas_view_of(C_ref)};
    tgblas_call call;
    tgblas_start_gemm(&call, caller, "blas_mat_gemm", &p.A, &p.B, &p.C);
    tgblas_scalar_inputs(&call, &p.alpha, &p.beta);
    if (p.C.type == TGBLAS_INT) {
        tgblas_check_int_coefficient(&call, "alpha", &p.alpha);
        tgblas_check_int_coefficient(&call, "beta", &p.beta);
    }
    if (tgblas_has_elements(&call)) tgblas_8bit_product(&call, p);
    return tgblas_end(&call);
}

TGBLAS_API cublasStatus_t tgblas_mat_gemv(tgblas_caller caller, tgblas_coefficient_ref alpha_ref,
                                          tgblas_ref A_ref, tgblas_ref x_ref,
                                          tgblas_coefficient_ref beta_ref, tgblas_ref y_ref) {
    tgblas_product p = {0,
                        tgblas_coefficient_of(alpha_ref),
                        tgblas_view_of(A_ref),
                        tgblas_view_of(x_ref),
                        tgblas_coefficient_of(beta_ref),
                        tgblas_view_of(y_ref)};
    tgblas_call call;
    tgblas_start_gemv(&call, caller, "blas_mat_gemv", &p, TGBLAS_MATRIX);
    if (!tgblas_has_elements(&call)) return tgblas_end(&call);

    if (tgblas_may_take_kernel(&p.A, &p.C) && tgblas_product_by_kernel(&call, p))
        return tgblas_end(&call);
    /* If A has no columns, cuBLAS's gemv skips the scaling by beta, and its gemm does not. */
    if (p.A.cols == 0 || tgblas_is_known_zero(&p.alpha) || tgblas_is_16(p.A.type))
        tgblas_gemm_by_blas(&call, &p.alpha, &p.A, &p.B, &p.beta, &p.C);
    else
        tgblas_gemv_by_blas(&call, &p);
    return tgblas_end(&call);
}

TGBLAS_API cublasStatus_t tgblas_mat_ger(tgblas_caller caller, const char *name, bool conjugate,
                                         tgblas_coefficient_ref alpha_ref, tgblas_ref x_ref,
                                         tgblas_ref y_ref, tgblas_ref A_ref) {
    tgblas_view x = tgblas_view_of(x_ref), y = tgblas_view_of(y_ref), A = tgblas_view_of(A_ref);
    tgblas_coefficient alpha = tgblas_coefficient_of(alpha_ref);
    tgblas_call call;
    tgblas_start_ger(&call, caller, name, &alpha, &x, &y, &A, TGBLAS_MATRIX);
    if (!tgblas_has_elements(&call) || tgblas_is_known_zero(&alpha)) return tgblas_end(&call);

    if (conjugate) tgblas_conjugate(&y);
    if (tgblas_may_take_kernel(&x, &A)) {
        const tgblas_product p = {0, alpha, x, tgblas_transposed(y), tgblas_by_value(1), A};
        if (tgblas_general_product_by_kernel(&call, p)) return tgblas_end(&call);
    }

    if (tgblas_should_transpose(&A, &A)) {
        tgblas_swap_views(&x, &y);
        tgblas_transpose(&A);
    }
    const bool gerc = y.flags & TGBLAS_CONJUGATED;
    if (gerc) tgblas_conjugate(&y);
    const tgblas_blas_operand u = tgblas_as_vector(&call, &x, TGBLAS_NONZERO_INC),
                              v = tgblas_as_vector(&call, &y, TGBLAS_NONZERO_INC),
                              a = tgblas_as_output(&call, &A, true);
    const tgblas_scalar scalar = tgblas_as_scalar(&call, &alpha);
    for (int64_t k = 0; k < call.count; k++)
        tgblas_ger(&call, gerc, a.rows, a.cols, scalar, TGBLAS_ITEM(u, k), TGBLAS_ITEM(v, k),
                   TGBLAS_ITEM(a, k));
    return tgblas_end(&call);
}

#endif
