/* For the tests that call CUDA themselves. */
#ifndef TESTS_EDGES_WITH_CUDA_H
#define TESTS_EDGES_WITH_CUDA_H

#include "support/views.h"

#define expect_cuda(call) expect_integer(call, cudaSuccess)
#define MIB ((int64_t)1 << 20)

static inline float *floats_of(int64_t n, float value) {
    float *const host = test_memory((size_t)n * sizeof *host);
    for (int64_t i = 0; i < n; i++) host[i] = value;
    return host;
}

static inline blas_array_float array_of(blas_ctx *ctx, int64_t rows, int64_t cols, float value) {
    blas_array_float x = {0};
    expect_success_on(ctx, blas_upload(ctx, &x, floats_of(rows * cols, value), rows, cols));
    return x;
}

/* Element i is first + i * step. */
#define expect_ramp(ctx, x, first, step) expect_ramp_at(HERE, ctx, &(x), first, step)
static inline void expect_ramp_at(source_line where, blas_ctx *ctx, const blas_array_float *x,
                                  float first, float step) {
    float *const got = floats_of(x->size, -1);
    expect_success_on_at(where, ctx, blas_download(ctx, x, got));
    for (int64_t i = 0; i < x->size; i++)
        if (got[i] != first + (float)i * step)
            fail_at(where, "element %" PRId64 " is %g", i, (double)got[i]);
}

static inline int64_t free_memory(void) {
    size_t unused = 0, total = 0;
    expect_cuda(cudaMemGetInfo(&unused, &total));
    return (int64_t)unused;
}

#endif
