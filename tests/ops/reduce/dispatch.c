/* Which kernels the reductions launch. */
#include "ops/common/dispatch.h"
#include "ops/common/launch_counts.h"

TEST(reductions_take_the_kernel_except_one_dot) {
    const blas_view_float x = zeros(4096, 1, 1);
    const blas_view_int64 on_device = blas_vector((int64_t *)place_bytes(&(int64_t){0}, 8), 1, 1);
    float result = 0;
    int64_t index = 0;
    EXPECT_KERNEL("reduce", blas_vec_sum(gpu, FIRST(x, 3), &result));
    EXPECT_KERNEL("reduce", blas_vec_asum(gpu, FIRST(x, 3), &result));
    EXPECT_KERNEL("reduce", blas_vec_nrm2(gpu, FIRST(x, 3), &result));
    EXPECT_CUBLAS(blas_vec_dot(gpu, x, x, &result));
    EXPECT_KERNEL("reduce", blas_vec_iamax(gpu, FIRST(x, 3), &index));
    EXPECT_KERNEL("reduce", blas_vec_iamin(gpu, FIRST(x, 3), on_device));
}

NO_LOOP(vec_dot, o->x, o->y, o->results)
NO_LOOP(vec_dotc, o->x, o->y, o->results)
