/* A call that waits comes after the context's work on every stream that its handle has had. */
#include <pthread.h>

#include "support/arrays.h"

enum { N = 4096 };

typedef struct {
    blas_ctx *ctx;
    blas_array_float A, C, x;
} job;

static job new_job(const blas_options *options) {
    blas_ctx *const ctx = blas_create(options);
    const job made = {ctx, array_of(ctx, N, N, 1), array_of(ctx, N, N, 0), array_of(ctx, 1, 1, 1)};
    expect_success_on(ctx, blas_check(ctx));
    return made;
}

/* Some milliseconds of work, and then x *= 2. */
static void *double_x_slowly(void *user) {
    job *const j = user;
    for (int32_t i = 0; i < 4; i++) blas_mat_gemm(j->ctx, 1, j->A, j->A, 0, j->C);
    blas_vec_scal(j->ctx, 2, j->x);
    return NULL;
}

enum { WAYS_TO_READ = 6 };

static int64_t read_x(job *j, int32_t way) {
    float got = 0;
    blas_ctx *const ctx = j->ctx;
    const blas_array_float x = j->x;
    switch (way) {
    case 0: expect_success_on(ctx, blas_get(ctx, x, blas_vector(&got, 1, 1))); break;
    case 1: expect_success_on(ctx, blas_download(ctx, &x, &got)); break;
    case 2: expect_success_on(ctx, blas_vec_sum(ctx, x, &got)); break;
    case 3: expect_success_on(ctx, blas_eval(ctx, "got = sum(x)", x, &got)); break;
    case 4: expect_success_on(ctx, blas_asum(ctx, 1, x.data, 1, &got)); break;
    default:
        expect_success_on(ctx, blas_check(ctx));
        expect_cuda(cudaMemcpyAsync(&got, x.data, sizeof got, cudaMemcpyDefault, blas_stream(ctx)));
        expect_cuda(cudaStreamSynchronize(blas_stream(ctx)));
    }
    return (int64_t)got;
}

static cudaStream_t move_to_new_stream(blas_ctx *ctx) {
    cudaStream_t stream = NULL;
    expect_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    expect_success(cublasSetStream(blas_cublas(ctx), stream));
    return stream;
}

TEST(a_read_waits_for_the_contexts_own_stream_after_the_handle_has_moved) {
    job j = new_job(NULL);
    cudaStream_t home = blas_stream(j.ctx);
    for (int32_t turn = 0; turn < 2 * WAYS_TO_READ;
         turn++) { /* the second time, nothing compiles */
        describe_case("turn %d", turn);
        (void)double_x_slowly(&j);
        cudaStream_t other = move_to_new_stream(j.ctx);
        expect_integer(read_x(&j, turn % WAYS_TO_READ), 2 << turn);
        expect_success(cublasSetStream(blas_cublas(j.ctx), home));
        expect_cuda(cudaStreamDestroy(other));
    }
    blas_destroy(j.ctx);
}

TEST(a_read_waits_for_a_stream_that_has_been_destroyed) {
    job j = new_job(NULL);
    cudaStream_t home = blas_stream(j.ctx), stream = move_to_new_stream(j.ctx);
    for (int32_t turn = 0; turn < 2 * WAYS_TO_READ; turn++) {
        describe_case("turn %d", turn);
        (void)double_x_slowly(&j);
        expect_success(cublasSetStream(blas_cublas(j.ctx), home));
        expect_cuda(cudaStreamDestroy(stream));
        stream = move_to_new_stream(j.ctx); /* perhaps at the same address */
        expect_integer(read_x(&j, turn % WAYS_TO_READ), 2 << turn);
    }
    blas_destroy(j.ctx);
    expect_cuda(cudaStreamDestroy(stream));
}

TEST(a_read_waits_for_another_threads_default_stream) {
    job j = new_job(&(blas_options){.stream = cudaStreamPerThread});
    for (int32_t turn = 0; turn < 2 * WAYS_TO_READ; turn++) {
        describe_case("turn %d", turn);
        pthread_t thread;
        expect_integer(pthread_create(&thread, NULL, double_x_slowly, &j), 0);
        expect_integer(pthread_join(thread, NULL), 0);
        expect_integer(read_x(&j, turn % WAYS_TO_READ), 2 << turn);
    }
    blas_destroy(j.ctx);
}

/* Holds up its stream until the flag is set. */
static void wait_for_flag(void *flag) {
    while (!__atomic_load_n((int32_t *)flag, __ATOMIC_ACQUIRE)) continue;
}

TEST(a_context_that_stays_on_one_stream_waits_for_no_other) {
    job j = new_job(NULL);
    cudaStream_t own = move_to_new_stream(j.ctx), unrelated = NULL;
    expect_cuda(cudaStreamCreateWithFlags(&unrelated, cudaStreamNonBlocking));
    (void)double_x_slowly(&j);
    expect_integer(read_x(&j, 1), 2);
    int32_t flag = 0;
    expect_cuda(cudaLaunchHostFunc(unrelated, wait_for_flag, &flag));
    (void)double_x_slowly(&j);
    const int64_t x = read_x(&j, 1);
    __atomic_store_n(&flag, 1, __ATOMIC_RELEASE);
    expect_integer(x, 4);
    expect_cuda(cudaStreamSynchronize(unrelated));
    blas_destroy(j.ctx);
    expect_cuda(cudaStreamDestroy(own));
    expect_cuda(cudaStreamDestroy(unrelated));
}

/* Synchronising the whole device would invalidate the capture. */
TEST(a_new_contexts_first_wait_leaves_other_streams_alone) {
    blas_ctx *const ctx = blas_create(NULL);
    cudaStream_t other = NULL;
    cudaGraph_t graph = NULL;
    expect_cuda(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking));
    expect_cuda(cudaStreamBeginCapture(other, cudaStreamCaptureModeRelaxed));
    const cublasStatus_t status = blas_check(ctx);
    expect_cuda(cudaStreamEndCapture(other, &graph));
    expect_success(status);
    expect_cuda(cudaGraphDestroy(graph));
    expect_cuda(cudaStreamDestroy(other));
    blas_destroy(ctx);
}
