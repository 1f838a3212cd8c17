/* Which kernels eigh launches. */
#include "ops/common/dispatch.h"

TEST(eigh_up_to_64_takes_one_kernel_and_no_workspace) {
    blas_ctx *const ctx = context_with_limit(1);
    const blas_view_float A = zeros(64, 64, 2), w = zeros(64, 1, 2), V = zeros(64, 64, 2);
    EXPECT_LAUNCHES(ctx, blas_mat_eigh(ctx, A, w, V, NULL), {"eigh", 1});
    blas_destroy(ctx);
}

#ifdef TGBLAS_CUSOLVER
TEST(a_larger_eigh_has_the_same_passes_around_cusolver_for_any_count) {
    for (int64_t count = 1; count <= 3; count += 2)
        EXPECT_LAUNCHES(gpu,
                        blas_mat_eigh(gpu, zeros(65, 65, count), zeros(65, 1, count), NULL, NULL),
                        {"find largest", 1}, {"syevd guard", 2});
}
#endif
