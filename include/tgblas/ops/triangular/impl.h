/* trmv, trsv, trmm and trsm: their checks, and the cases that need no choice of path. */
#ifndef TGBLAS_OPS_TRIANGULAR_IMPL_H
#define TGBLAS_OPS_TRIANGULAR_IMPL_H

#include "../common/impl.h"
#include "api.h"
#include "dispatch.h"

TGBLAS_API cublasStatus_t tgblas_mat_trmv(tgblas_caller caller, const char *name, bool solve,
                                          tgblas_ref A_ref, tgblas_ref x_ref) {
    tgblas_view A = tgblas_view_of(A_ref), x = tgblas_view_of(x_ref);
    tgblas_call call;
    tgblas_start(&call, caller, name, x.type);
    tgblas_set_math(&call);
    tgblas_output(&call, "x", &x, TGBLAS_VECTOR);
    tgblas_input(&call, "A", &A, TGBLAS_TRIANGULAR | TGBLAS_MAY_BE_BANDED);
    TGBLAS_NEED_LENGTH(&call, x, A, cols);
    if (!tgblas_has_elements(&call)) return tgblas_end(&call);

    const tgblas_triangular t = tgblas_triangular_vector(solve, &A, &x);
    if (A.flags & TGBLAS_BANDED) {
        if (solve || !tgblas_trmv_as_product(&call, &t))
            tgblas_require_kernel(&call,
                                  tgblas_run_triangular(&call, &t, TGBLAS_TRIANGULAR_KERNEL));
    } else if (solve) {
        tgblas_dispatch_trsv(&call, &t);
    } else {
        tgblas_dispatch_trmv(&call, &t);
    }
    return tgblas_end(&call);
}

TGBLAS_API cublasStatus_t tgblas_mat_trmm(tgblas_caller caller, const char *name, bool solve,
                                          cublasSideMode_t side, tgblas_coefficient_ref alpha_ref,
                                          tgblas_ref A_ref, tgblas_ref B_ref) {
    tgblas_view A = tgblas_view_of(A_ref), B = tgblas_view_of(B_ref);
    tgblas_coefficient alpha = tgblas_coefficient_of(alpha_ref);
    tgblas_call call;
    tgblas_start(&call, caller, name, B.type);
    tgblas_set_math(&call);
    tgblas_output(&call, "B", &B, TGBLAS_MATRIX);
    tgblas_input(&call, "A", &A, TGBLAS_TRIANGULAR);
    tgblas_scalar_input(&call, "alpha", &alpha);
    tgblas_need_on_side(&call, side, &A, &B);
    if (!tgblas_has_elements(&call)) return tgblas_end(&call);

    if (tgblas_is_known_zero(&alpha)) {
        tgblas_require_kernel(&call, tgblas_map_fill(&call, &alpha, &B));
        return tgblas_end(&call);
    }
    /* A large batch of small products is done in place, by the product kernel. */
    if (!solve && tgblas_may_take_kernel(&A, &B)) {
        const tgblas_product p = {TGBLAS_C_IS_B |
                                      (side == CUBLAS_SIDE_RIGHT ? (int32_t)TGBLAS_A_ON_RIGHT : 0),
                                  alpha,
                                  A,
                                  B,
                                  tgblas_by_value(0),
                                  B};
        if (tgblas_product_by_kernel(&call, p)) return tgblas_end(&call);
    }
    tgblas_triangular t = {solve, side, alpha, A, B};
    tgblas_dispatch_trmm_trsm(&call, &t);
    return tgblas_end(&call);
}

#endif
