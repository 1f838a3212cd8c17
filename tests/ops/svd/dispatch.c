/* Which kernels the SVD and the pseudo-inverse launch. */
#include "ops/common/dispatch.h"

TEST(an_svd_or_pseudo_inverse_up_to_64_takes_one_kernel_and_no_workspace) {
    blas_ctx *const ctx = context_with_limit(1);
    const blas_view_float A = zeros(64, 64, 1), U = zeros(64, 64, 1), s = zeros(64, 1, 1),
                          Vh = zeros(64, 64, 1);
    EXPECT_LAUNCHES(ctx, blas_mat_svd(ctx, A, U, s, Vh, NULL), {"svd", 1});
    EXPECT_LAUNCHES(ctx, blas_mat_pinv(ctx, A, 0, U, NULL), {"svd", 1});
    blas_destroy(ctx);
}

TEST(an_svd_with_more_than_512_rows_or_columns_starts_with_a_qr) {
    EXPECT_KERNEL("svd", blas_mat_svd(gpu, zeros(512, 4, 1), NULL, zeros(4, 1, 1), NULL, NULL));
    EXPECT_LAUNCHES(gpu, blas_mat_svd(gpu, zeros(4, 513, 1), NULL, zeros(4, 1, 1), NULL, NULL),
                    {"qr factor tile", 2}, {"find largest", 1}, {"extract r", 1}, {"svd", 1});
}
