/* Expectations shared by the context and array tests. */
#ifndef TESTS_CONTEXT_EXPECT_H
#define TESTS_CONTEXT_EXPECT_H

#include "support/harness.h"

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

#endif
