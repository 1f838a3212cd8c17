/* Ordering, which only a real device can get wrong. Each test first makes the stream busy. */
#include "support/arrays.h"

/* Some tens of milliseconds of work on a fast GPU, against microseconds to start a copy. */
enum { N = 4096, PRODUCTS = 12 };
static const float finished = (float)N * PRODUCTS;

static blas_array_float square_of_ones(blas_ctx *ctx) {
    blas_array_float ones = {0};
    const blas_array_float source = counting_array(ctx);
    expect_success(blas_resize(ctx, &ones, N, N));
    expect_success(blas_copy(ctx, ones.size, source.data, 0, ones.data, 1));
    return ones;
}

/* Returns at once; every entry of the result will be `finished`. */
static blas_array_float start_long_gemm(blas_ctx *ctx) {
    const blas_array_float ones = square_of_ones(ctx);
    blas_array_float c = {0};
    expect_success(blas_resize(ctx, &c, N, N));
    expect_success(blas_zero(ctx, &c));
    for (int32_t i = 0; i < PRODUCTS; i++)
        expect_success(blas_gemm(ctx, CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, 1, ones.data, N, ones.data,
                                 N, 1, c.data, N));
    return c;
}

static blas_ctx *on_a_non_blocking_stream(void) {
    cudaStream_t stream = NULL;
    expect_integer(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
    return blas_create(&(blas_options){.stream = stream});
}

static void destroy_with_stream(blas_ctx *ctx) {
    cudaStream_t stream = blas_stream(ctx);
    blas_destroy(ctx);
    expect_integer(cudaStreamQuery(stream), cudaSuccess);
    expect_integer(cudaStreamDestroy(stream), cudaSuccess);
}

/* Copies to and from pinned memory are the ones that CUDA itself does not wait for. */
static float *pinned_floats(int64_t n) {
    void *memory = NULL;
    expect_integer(cudaMallocHost(&memory, (size_t)n * sizeof(float)), cudaSuccess);
    return memory;
}

TEST(download_waits_for_a_long_gemm_on_a_non_blocking_stream) {
    blas_ctx *const ctx = on_a_non_blocking_stream();
    float *const host = pinned_floats((int64_t)N * N);
    const blas_array(float) c = start_long_gemm(ctx);
    expect_success(blas_download(ctx, &c, host));
    for (int64_t i = c.size - 1; i >= 0; i--)
        if (host[i] != finished) fail_at(HERE, "got %g before it was done", (double)host[i]);
    destroy_with_stream(ctx);
    cudaFreeHost(host);
}

TEST(resize_keeps_a_result_that_is_still_being_computed) {
    blas_ctx *const ctx = on_a_non_blocking_stream();
    blas_array(float) c = start_long_gemm(ctx);
    expect_success(blas_resize(ctx, &c, 2));
    expect_floats(ctx, &c, finished, finished);
    destroy_with_stream(ctx);
}

TEST(check_waits_for_the_stream) {
    blas_ctx *const ctx = on_a_non_blocking_stream();
    start_long_gemm(ctx);
    expect_success(blas_check(ctx));
    expect_integer(cudaStreamQuery(blas_stream(ctx)), cudaSuccess);
    destroy_with_stream(ctx);
}

TEST(destroy_waits_for_a_borrowed_stream) {
    blas_ctx *const ctx = on_a_non_blocking_stream();
    start_long_gemm(ctx);
    destroy_with_stream(ctx);
}

TEST(the_users_memcpy_is_ordered_with_a_default_context) {
    const blas_array(float) c = start_long_gemm(gpu);
    float last = 0;
    expect_integer(cudaMemcpy(&last, c.data + c.size - 1, sizeof last, cudaMemcpyDeviceToHost),
                   cudaSuccess);
    assert_true(last == finished);
}

TEST(pinned_memory_may_be_reused_when_upload_returns) {
    float *const host = pinned_floats(1);
    blas_array(float) x = {0};
    expect_success(blas_resize(gpu, &x, 1));
    start_long_gemm(gpu);
    *host = 5;
    expect_success(blas_upload(gpu, &x, host));
    *host = -1;
    expect_floats(gpu, &x, 5);
    cudaFreeHost(host);
}
