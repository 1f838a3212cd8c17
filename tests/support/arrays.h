/* Float arrays on any context, and expectations about what they hold. */
#ifndef TESTS_SUPPORT_ARRAYS_H
#define TESTS_SUPPORT_ARRAYS_H

#include <inttypes.h>

#include "support/views.h"

#define expect_invalid(call) expect_status(call, CUBLAS_STATUS_INVALID_VALUE)
#define expect_no_memory(call) expect_status(call, CUBLAS_STATUS_ALLOC_FAILED)

#define expect_shape(x, wanted_rows, wanted_cols, wanted_count)                                    \
    (expect_integer((x).rows, wanted_rows), expect_integer((x).cols, wanted_cols),                 \
     expect_integer((x).count, wanted_count),                                                      \
     expect_integer((x).size, (int64_t)(wanted_rows) * (wanted_cols) * (wanted_count)))

#define expect_empty(x) (expect_shape(x, 0, 0, 0), expect_integer((x).data == NULL, 1))

/* x holds exactly these values. */
#define expect_floats(ctx, x, ...)                                                                 \
    expect_floats_at(HERE, ctx, x, (const float[]){__VA_ARGS__},                                   \
                     COUNT_OF(((const float[]){__VA_ARGS__})))

static inline void expect_floats_at(source_line where, blas_ctx *ctx, const blas_array_float *x,
                                    const float *wanted, int64_t n) {
    expect_integer_at(where, x->size, n);
    float *const got = test_memory((size_t)n * sizeof *got);
    expect_status_at(where, blas_download(ctx, x, got), CUBLAS_STATUS_SUCCESS);
    for (int64_t i = 0; i < n; i++)
        if (got[i] != wanted[i])
            fail_at(where, "got %g where %g was wanted", (double)got[i], (double)wanted[i]);
}

static const float one_two_three[] = {1, 2, 3};

/* A new array of 1, 2, 3. */
static inline blas_array_float counting_array(blas_ctx *ctx) {
    blas_array_float x = {0};
    expect_success(blas_upload(ctx, &x, one_two_three, 3));
    return x;
}

/* An upload, a BLAS call and a download all succeed. */
static inline void expect_working(blas_ctx *ctx) {
    blas_array_float x = counting_array(ctx);
    expect_success(blas_scal(ctx, 3, 2, x.data, 1));
    expect_floats(ctx, &x, 2, 4, 6);
    expect_success(blas_free(ctx, &x));
}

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

static inline float entry_of(blas_ctx *ctx, blas_view_float A, int64_t row, int64_t col) {
    float value = -1;
    expect_success_on(ctx, blas_get(ctx, blas_block(A, row, col, 1, 1), blas_vector(&value, 1, 1)));
    return value;
}

#define expect_entry(ctx, A, row, col, wanted)                                                     \
    expect_integer((int64_t)entry_of(ctx, blas_view_of(A), row, col), wanted)

#ifndef TGBLAS_HOST
#define expect_cuda(call) expect_integer(call, cudaSuccess)

static inline int64_t free_memory(void) {
    size_t unused = 0, total = 0;
    expect_cuda(cudaMemGetInfo(&unused, &total));
    return (int64_t)unused;
}
#endif

#endif
