/* Vectors of more than 2^31 elements, checked on the device and by samples. */
#include <float.h>
#include <math.h>

#include "support/pattern.h"

static const int64_t n = (INT64_C(1) << 31) + 1027, peak = (INT64_C(1) << 31) + 5;

static float element_at(blas_view_float x, int64_t i) {
    float value = NAN;
    expect_success(blas_get(gpu, blas_slice(x, i, 1, 1), blas_vector(&value, 1, 1)));
    return value;
}

static void expect_sample(blas_view_float x, int64_t i, float wanted) {
    const float got = element_at(x, i);
    if (got != wanted) fail_at(HERE, "element %" PRId64 " is %g, wanted %g", i, got, wanted);
}

/* Every step makes elements larger, so iamin finds any that was left out. */
static void expect_level(const char *after, blas_view_float x, float level) {
    describe_case("after %s", after);
    int64_t least = -1;
    expect_success(blas_vec_iamin(gpu, x, &least));
    const int64_t samples[] = {least, 0, INT32_MAX, INT64_C(1) << 31, n - 1};
    for (int64_t k = 0; k < COUNT_OF(samples); k++) expect_sample(x, samples[k], level);
}

static void expect_near(const char *what, float got, double wanted) {
    if (!(fabs(got - wanted) <= log2((double)n) * FLT_EPSILON * wanted))
        fail_at(HERE, "%s is %.9g, wanted %.9g", what, got, wanted);
}

static void check_elementwise(blas_view_float x, blas_view_float y) {
    expect_success(blas_vec_fill(gpu, 1, x));
    expect_level("fill", x, 1);
    expect_success(blas_vec_scal(gpu, 2, x));
    expect_level("scal", x, 2);
    expect_success(blas_vec_copy(gpu, x, y));
    expect_level("copy", y, 2);
    expect_success(blas_vec_mul(gpu, x, y, y));
    expect_level("mul", y, 4);
    expect_success(blas_vec_copy(gpu, blas_reversed(y), x));
    expect_level("a reversed copy", x, 4);
}

/* x holds 4 throughout. The peak is large enough to show in a float sum. */
static void check_reductions(blas_view_float x) {
    const double height = 0x1p18, rest = (double)(n - 1);
    float sum = 0, norm = 0;
    int64_t forward = -1, backward = -1;
    describe_case("with a peak at %" PRId64, peak);
    set_element(TYPE_S, x.data, peak, height);
    expect_success(blas_vec_sum(gpu, x, &sum));
    expect_success(blas_vec_nrm2(gpu, x, &norm));
    expect_success(blas_vec_iamax(gpu, x, &forward));
    expect_success(blas_vec_iamax(gpu, blas_reversed(x), &backward));
    expect_near("sum", sum, 4 * rest + height);
    expect_near("nrm2", norm, sqrt(16 * rest + height * height));
    expect_integer(forward, peak);
    expect_integer(backward, n - 1 - peak);
}

TEST(vector_calls_reach_elements_past_two_to_the_31st) {
    blas_array(float) both = {0};
    const cublasStatus_t status = blas_resize(gpu, &both, n + 1, 2); /* both columns are aligned */
    if (status == CUBLAS_STATUS_ALLOC_FAILED) skip();
    expect_success(status);
    expect_success(blas_zero(gpu, &both));
    const blas_view_float x = blas_block(both, 0, 0, n, 1), y = blas_block(both, 0, 1, n, 1);
    check_elementwise(x, y);
    check_reductions(x);
    describe_case("just past the end");
    expect_sample(blas_row(both, n), 0, 0);
    expect_sample(blas_row(both, n), 1, 0);
    expect_success(blas_free(gpu, &both));
}
