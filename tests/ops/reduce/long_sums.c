/* A reduction of millions of floats keeps its accuracy. */
#include <inttypes.h>
#include <math.h>

#include "ops/common/long_sums.h"

void before_all_tests(void) { upload_tenths(); }

TEST(a_long_dot_product_does_not_stall_at_any_stride) {
    const int64_t strides[] = {1, 2, -1};
    for (int64_t i = 0; i < COUNT_OF(strides); i++) {
        const int64_t inc = strides[i], first = inc < 0 ? LONG - 1 : 0;
        describe_case("stride %" PRId64, inc);
        const blas_view_float x = blas_vector(tenths.data + first, LONG, inc);
        const blas_view_cfloat z = blas_vector(as_complex(tenths) + first, LONG, inc);
        float dot = 0;
        cuComplex complex_dot = {0, 0};
        expect_success(blas_vec_dot(gpu, x, x, &dot));
        expect_near(dot, LONG * (double)tenth * tenth);
        expect_success(blas_dot(gpu, LONG, tenths.data, inc, tenths.data, 1, &dot));
        expect_near(dot, LONG * (double)tenth * tenth);
        expect_success(blas_vec_dotc(gpu, z, z, &complex_dot));
        expect_near(complex_dot.x, 2.0 * LONG * tenth * tenth);
        expect_success(blas_vec_dot(gpu, z, z, &complex_dot));
        expect_near(complex_dot.y, 2.0 * LONG * tenth * tenth);
    }
}

TEST(a_long_norm_or_sum_does_not_stall) {
    const blas_view_float x = blas_vector(tenths.data, LONG, 2);
    float result = 0;
    expect_success(blas_vec_nrm2(gpu, x, &result));
    expect_near(result, sqrt(LONG) * tenth);
    expect_success(blas_vec_nrm2(gpu, blas_vector(as_complex(tenths), LONG, 2), &result));
    expect_near(result, sqrt(2.0 * LONG) * tenth);
    expect_success(blas_vec_asum(gpu, x, &result));
    expect_near(result, LONG * (double)tenth);
    expect_success(blas_vec_sum(gpu, x, &result));
    expect_near(result, LONG * (double)tenth);
}
