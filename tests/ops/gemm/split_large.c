/* BLAS_PRECISION_SPLIT against sgemm, at a size that takes it by default. */
#include <float.h>
#include <inttypes.h>
#include <math.h>

#include <tgblas/ops/gemm/kernel_bf16_split.h>

#include "problem.h"

enum { N = 2048, K = 4096, INPUT = N * K, OUTPUT = N * N, SAMPLE_STEP = 31 };

static double uniform(void) { return (double)((random_bits() >> 40) + 1) * 0x1p-24; }
static double normal(void) {
    const double radius = sqrt(-2 * log(uniform()));
    const double value = radius * cos(2 * acos(-1) * uniform());
    return fabs(value) < 0x1p-40 ? 0 : value; /* smaller ones would turn the split off */
}

static float *drawn_from(double (*draw)(void)) {
    float *const values = test_memory(INPUT * sizeof *values);
    for (int64_t e = 0; e < INPUT; e++) values[e] = (float)draw();
    return values;
}

static const float *product_in(blas_precision precision, const float *a, const float *b) {
    float *const c = test_memory(OUTPUT * sizeof *c);
    blas_ctx *const ctx = context_with_precision(precision);
    blas_array_float A = {0}, B = {0}, C = {0};
    blas_upload(ctx, &A, a, N, K);
    blas_upload(ctx, &B, b, K, N);
    blas_resize(ctx, &C, N, N);
    blas_mat_gemm(ctx, 1, A, B, 0, C);
    blas_download(ctx, &C, c);
    expect_success_on(ctx, blas_check(ctx));
    blas_destroy(ctx);
    return c;
}

/* In the Frobenius norm, over a sample of the entries. */
static double relative_error(const float *a, const float *b, const float *c) {
    double error = 0, norm = 0, row[K];
    for (int64_t i = 0; i < N; i += SAMPLE_STEP) {
        for (int64_t l = 0; l < K; l++) row[l] = a[i + l * N];
        for (int64_t j = 0; j < N; j += SAMPLE_STEP) {
            double wanted = 0;
            for (int64_t l = 0; l < K; l++) wanted += row[l] * b[l + j * K];
            error += pow(c[i + j * N] - wanted, 2);
            norm += wanted * wanted;
        }
    }
    return sqrt(error / norm);
}

static int64_t differences(const float *x, const float *y) {
    int64_t count = 0;
    for (int64_t e = 0; e < OUTPUT; e++) count += x[e] != y[e];
    return count;
}

static void expect_as_accurate_as_sgemm(double (*draw)(void)) {
    if (!tgblas_has_fast_bf16(&gpu->device)) skip();
    const float *const a = drawn_from(draw), *const b = drawn_from(draw);
    const float *const plain = product_in(BLAS_PRECISION_DEFAULT, a, b);
    const float *const split = product_in(BLAS_PRECISION_SPLIT, a, b);
    const double plain_error = relative_error(a, b, plain);
    const double split_error = relative_error(a, b, split);
    print_message("relative error: split %.3g, sgemm %.3g\n", split_error, plain_error);
    if (!differences(plain, split)) fail_at(HERE, "sgemm's very bits: the split was not taken");
    if (!(split_error <= plain_error)) fail_at(HERE, "the split is less accurate than sgemm");
}

TEST(split_is_as_accurate_as_sgemm_on_normal_data) { expect_as_accurate_as_sgemm(normal); }
TEST(split_is_as_accurate_as_sgemm_on_uniform_data) { expect_as_accurate_as_sgemm(uniform); }

/* All terms are positive, so an entry is its own magnitude. */
TEST(a_split_that_falls_back_gives_the_default_precisions_answer) {
    float *const a = drawn_from(uniform), *const b = drawn_from(uniform);
    a[INPUT - 1] = 0x1p-70F;
    b[0] = INFINITY;
    const float *const plain = product_in(BLAS_PRECISION_DEFAULT, a, b);
    const float *const split = product_in(BLAS_PRECISION_SPLIT, a, b);
    print_message("%" PRId64 " of %d entries differ from sgemm's\n", differences(plain, split),
                  OUTPUT);
    for (int64_t e = 0; e < OUTPUT; e++) {
        const float bound = isfinite(plain[e]) ? K * FLT_EPSILON * plain[e] : 0;
        if (split[e] != plain[e] && !(fabsf(split[e] - plain[e]) <= bound))
            fail_at(HERE, "entry (%" PRId64 ", %" PRId64 ") is %.9g, but sgemm gives %.9g", e % N,
                    e / N, split[e], plain[e]);
    }
}
