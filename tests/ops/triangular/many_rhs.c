/* More right-hand sides than cuBLAS's batched trsm takes at once. */
#include <complex.h>

#include "support/arrays.h"

/* More than one call of cuBLAS is given. A is 2 I, in each of two problems. */
TEST(a_batched_solve_takes_any_number_of_right_hand_sides) {
    enum { N = 33, NRHS = 524288 };
    blas_ctx *const ctx = blas_create(NULL);
    blas_array_float A = array_of(ctx, N, N, 0), B = {0};
    expect_success_on(ctx, blas_vec_fill(ctx, 2, blas_diag(A)));
    for (int32_t left = 0; left < 2; left++) {
        expect_success_on(ctx, blas_resize(ctx, &B, left ? N : NRHS, left ? NRHS : N, 2));
        expect_success_on(ctx, blas_vec_fill(ctx, 6, blas_flat(B)));
        expect_success_on(ctx, blas_mat_trsm(ctx, left ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT, 1,
                                             blas_lower(A), B));
        expect_ramp(ctx, B, 3, 0);
    }
    blas_destroy(ctx);
}
