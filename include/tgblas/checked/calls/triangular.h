/* Checked products and solves with a triangular matrix, in place. */
#ifndef TGBLAS_CHECKED_CALLS_TRIANGULAR_H
#define TGBLAS_CHECKED_CALLS_TRIANGULAR_H

#include "../../pointer/batched.h"
#include "../../pointer/level2.h"
#include "../../pointer/level3.h"
#include "../steps/steps.h"

/* x = A x, or A^-1 x */
TGBLAS_API(cublasStatus_t, tgblas_mat_trmv, blas_ctx *ctx, const char *name, bool solve,
           tgblas_ref A_ref, tgblas_ref x_ref) {
    tgblas_view A = tgblas_view_of(A_ref), x = tgblas_view_of(x_ref);
    tgblas_call call;
    tgblas_start(&call, ctx, name, x.type);
    tgblas_set_math(&call);
    tgblas_output(&call, "x", &x, TGBLAS_VECTOR);
    tgblas_input(&call, "A", &A, TGBLAS_TRIANGULAR);
    TGBLAS_NEED_LENGTH(&call, x, A, cols);
    if (!tgblas_has_work(&call)) return tgblas_end(&call);

    if (!solve && tgblas_pays_for_trmv(A.rows, call.count) && tgblas_has_room_for(&call, &x)) {
        const tgblas_view copy = tgblas_tight_copy(&call, &x, call.count);
        if (tgblas_try_trmv(&call, &A, &copy, &x)) return tgblas_end(&call);
        tgblas_back_out(&call);
    }
    if (tgblas_prefers_conjugate(&A, TGBLAS_ANY_OP)) {
        tgblas_conjugate(&A);
        tgblas_conjugate(&x);
    }
    const tgblas_stored a = tgblas_as_matrix(&call, &A, TGBLAS_ANY_OP),
                        v = tgblas_as_output_vector(&call, &x, TGBLAS_EITHER_WAY, true);
    for (int64_t k = 0; k < call.count; k++)
        tgblas_trmv(&call, solve, a.uplo, a.op, a.diag, a.rows, TGBLAS_ITEM(a, k),
                    TGBLAS_ITEM(v, k));
    return tgblas_end(&call);
}
#define TGBLAS_MAT_TRMV(name, solve, ctx, A, x)                                                    \
    tgblas_mat_trmv(TGBLAS_CTX(name, ctx), name, solve, TGBLAS_VIEW_IN(name, x, A),                \
                    TGBLAS_KEY_OUT(name, x, SDCZ))
#define blas_mat_trmv(ctx, A, x) TGBLAS_MAT_TRMV("blas_mat_trmv", false, ctx, A, x)
#define blas_mat_trsv(ctx, A, x) TGBLAS_MAT_TRMV("blas_mat_trsv", true, ctx, A, x)

/* B = alpha A B or alpha B A, or the same with A^-1 */
TGBLAS_API(cublasStatus_t, tgblas_mat_trmm, blas_ctx *ctx, const char *name, bool solve,
           cublasSideMode_t side, tgblas_coefficient_ref alpha_ref, tgblas_ref A_ref,
           tgblas_ref B_ref) {
    tgblas_view A = tgblas_view_of(A_ref), B = tgblas_view_of(B_ref);
    tgblas_coefficient alpha = tgblas_coefficient_of(alpha_ref);
    tgblas_call call;
    tgblas_start(&call, ctx, name, B.type);
    tgblas_set_math(&call);
    tgblas_output(&call, "B", &B, TGBLAS_MATRIX);
    tgblas_input(&call, "A", &A, TGBLAS_TRIANGULAR);
    tgblas_scalar_input(&call, "alpha", &alpha);
    tgblas_need_on_side(&call, side, &A, &B);
    if (!tgblas_has_work(&call)) return tgblas_end(&call);

    if (tgblas_prefers_rows(&B, &B)) {
        side = tgblas_other_side(side);
        tgblas_transpose(&A);
        tgblas_transpose(&B);
    }
    const tgblas_stored a = tgblas_as_matrix(&call, &A, TGBLAS_ANY_OP),
                        b = tgblas_as_output(&call, &B, true);
    const tgblas_scalar by = tgblas_as_scalar(&call, &alpha);
    if (!solve) {
        for (int64_t k = 0; k < call.count; k++)
            tgblas_trmm(&call, side, a.uplo, a.op, a.diag, b.rows, b.cols, by, TGBLAS_ITEM(a, k),
                        TGBLAS_ITEM(b, k), TGBLAS_ITEM(b, k));
    } else if (call.count == 1) {
        tgblas_trsm(&call, side, a.uplo, a.op, a.diag, b.rows, b.cols, by, a.data, a.ld, b.data,
                    b.ld);
    } else {
        const void *each_a = tgblas_as_table(&call, &a), *each_b = tgblas_as_table(&call, &b);
        tgblas_trsm_batched(&call, side, a.uplo, a.op, a.diag, b.rows, b.cols, by, each_a, a.ld,
                            each_b, b.ld, call.count);
    }
    return tgblas_end(&call);
}
#define TGBLAS_MAT_TRMM(name, solve, ctx, side, alpha, A, B)                                       \
    tgblas_mat_trmm(TGBLAS_CTX(name, ctx), name, solve, side, TGBLAS_COEFFICIENT(name, B, alpha),  \
                    TGBLAS_VIEW_IN(name, B, A), TGBLAS_KEY_OUT(name, B, SDCZ))
#define blas_mat_trmm(ctx, side, alpha, A, B)                                                      \
    TGBLAS_MAT_TRMM("blas_mat_trmm", false, ctx, side, alpha, A, B)
#define blas_mat_trsm(ctx, side, alpha, A, B)                                                      \
    TGBLAS_MAT_TRMM("blas_mat_trsm", true, ctx, side, alpha, A, B)

#endif
