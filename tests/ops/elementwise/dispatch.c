/* Which kernels the elementwise calls launch. */
#include "ops/common/dispatch.h"
#include "ops/common/launch_counts.h"

TEST(scal_and_copy_take_the_kernel_from_4_mib_and_on_batches) {
    const int64_t n = 1 << 20;
    const blas_view_float x = zeros(n, 1, 1), y = zeros(n, 1, 1);
    EXPECT_CUBLAS(blas_vec_scal(gpu, 2, FIRST(x, n - 1)));
    EXPECT_CUBLAS(blas_vec_copy(gpu, FIRST(x, n - 1), FIRST(y, n - 1)));
    EXPECT_KERNEL("map", blas_vec_scal(gpu, 2, x));
    EXPECT_KERNEL("map", blas_vec_copy(gpu, x, y));
    EXPECT_KERNEL("map", blas_vec_scal(gpu, 2, zeros(3, 1, 2)));
    EXPECT_KERNEL("map", blas_mat_copy(gpu, zeros(2, 2, 1), zeros(2, 2, 1)));
}

TEST(mul_div_and_fill_always_take_the_kernel_and_one_axpy_never) {
    const blas_view_float x = zeros(3, 1, 1), y = zeros(3, 1, 1);
    EXPECT_KERNEL("map", blas_vec_fill(gpu, 2, x));
    EXPECT_KERNEL("map", blas_vec_mul(gpu, x, y, y));
    EXPECT_KERNEL("map", blas_vec_div(gpu, y, x, y));
    EXPECT_CUBLAS(blas_vec_axpy(gpu, 2, x, y));
}

NO_LOOP(mat_geam, o->alpha, o->A, 1, o->B, o->C)
NO_LOOP(mat_dgmm, CUBLAS_SIDE_LEFT, o->A, o->x, o->C)
NO_LOOP(vec_axpy, o->alpha, o->x, o->y)
NO_LOOP(vec_scal, o->alpha, o->y)
NO_LOOP(vec_swap, blas_col(o->A, 0), o->y)
NO_LOOP(vec_rot, blas_col(o->A, 0), o->y, o->real_alpha, o->alpha)
