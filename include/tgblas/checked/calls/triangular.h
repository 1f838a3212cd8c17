/* Checked products and solves with a triangular matrix, in place. */
#ifndef TGBLAS_CHECKED_CALLS_TRIANGULAR_H
#define TGBLAS_CHECKED_CALLS_TRIANGULAR_H

#include "../steps/steps.h"
#include "../steps/triangles.h"

/* x = A x as one of the general products, which need a copy of x unless they are small. */
TGBLAS_COLD bool tgblas_try_trmv_as_product(tgblas_call *call, const tgblas_view *A,
                                            const tgblas_view *x) {
    const tgblas_coefficient one = tgblas_by_value(1), zero = tgblas_by_value(0);
    if (A->rows <= TGBLAS_SMALL_SIZE && !(A->flags & TGBLAS_BANDED))
        return tgblas_try_product(call, TGBLAS_OVER_B, &one, A, x, &zero, x);
    if (!tgblas_can_hold_copy_of(call, x)) return false;
    const tgblas_view copy = tgblas_contiguous_copy(call, x, call->count);
    return tgblas_try_product(call, 0, &one, A, &copy, &zero, x);
}

/* x = A x, or A^-1 x */
TGBLAS_API cublasStatus_t tgblas_mat_trmv(tgblas_caller caller, const char *name, bool solve,
                                          tgblas_ref A_ref, tgblas_ref x_ref)
    TGBLAS_EXPORT(tgblas_mat_trmv);
#if TGBLAS_DEFINES_API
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

    const bool banded = A.flags & TGBLAS_BANDED;
    if (!solve &&
        (banded ||
         (tgblas_pays_for_trmv_as_product(A.rows, call.count) && tgblas_prefers_kernels(&call))) &&
        tgblas_try_trmv_as_product(&call, &A, &x))
        return tgblas_end(&call);
    if (banded) {
        const tgblas_coefficient one = tgblas_by_value(1);
        tgblas_insist(&call, tgblas_try_triangle(&call, solve, CUBLAS_SIDE_LEFT, &one, &A, &x, &x));
        return tgblas_end(&call);
    }
    if (solve) {
        tgblas_solve_vector(&call, &A, &x);
        return tgblas_end(&call);
    }
    const tgblas_view copy =
        tgblas_pays_to_copy_for_trmv(A.rows) && tgblas_can_hold_copy_of(&call, &x)
            ? tgblas_contiguous_copy(&call, &x, call.count)
            : x;
    /* cuBLAS's trmv multiplies by the other triangle, and OpenBLAS's does not. */
    if (tgblas_settled(&call, tgblas_prefers_kernels(&call), tgblas_try_trmv(&call, &A, &copy, &x)))
        return tgblas_end(&call);
    tgblas_back_out(&call);
    tgblas_trmv_by_blas(&call, false, A, x);
    return tgblas_end(&call);
}
#endif
#define TGBLAS_MAT_TRMV(name, solve, ctx, A, x)                                                    \
    tgblas_mat_trmv(TGBLAS_CTX(name, ctx), name, solve, TGBLAS_VIEW_IN(name, x, A),                \
                    TGBLAS_PRIMARY_OUT(name, x, SDCZ))
#define blas_mat_trmv(ctx, A, x) TGBLAS_MAT_TRMV("blas_mat_trmv", false, ctx, A, x)
#define blas_mat_trsv(ctx, A, x) TGBLAS_MAT_TRMV("blas_mat_trsv", true, ctx, A, x)

/* B = alpha A B or alpha B A, or the same with A^-1. */
TGBLAS_API cublasStatus_t tgblas_mat_trmm(tgblas_caller caller, const char *name, bool solve,
                                          cublasSideMode_t side, tgblas_coefficient_ref alpha_ref,
                                          tgblas_ref A_ref, tgblas_ref B_ref)
    TGBLAS_EXPORT(tgblas_mat_trmm);
#if TGBLAS_DEFINES_API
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

    if (tgblas_is_known_zero(&alpha) && tgblas_try_fill(&call, &alpha, &B))
        return tgblas_end(&call);
    const tgblas_coefficient zero = tgblas_by_value(0);
    if (!solve && tgblas_try_product(&call, TGBLAS_OVER_B | tgblas_from_side(side), &alpha, &A, &B,
                                     &zero, &B))
        return tgblas_end(&call);
    tgblas_apply_triangle(&call, solve, side, alpha, A, B);
    return tgblas_end(&call);
}
#endif
#define TGBLAS_MAT_TRMM(name, solve, ctx, side, alpha, A, B)                                       \
    tgblas_mat_trmm(TGBLAS_CTX(name, ctx), name, solve, side, TGBLAS_COEFFICIENT(name, B, alpha),  \
                    TGBLAS_VIEW_IN(name, B, A), TGBLAS_PRIMARY_OUT(name, B, SDCZ))
#define blas_mat_trmm(ctx, side, alpha, A, B)                                                      \
    TGBLAS_MAT_TRMM("blas_mat_trmm", false, ctx, side, alpha, A, B)
#define blas_mat_trsm(ctx, side, alpha, A, B)                                                      \
    TGBLAS_MAT_TRMM("blas_mat_trsm", true, ctx, side, alpha, A, B)

#endif
