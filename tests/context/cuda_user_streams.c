/* Streams, captures and CUDA contexts that are the user's. */
#include <cuda.h>

#include "support/arrays.h"

enum { N = 4096, TURNS = 16, LONG = 1 << 24 };

/* x_i = i + 1 times its first value, and sum = LONG times that, on each of two streams in turn. */
static void take_turns(blas_ctx *ctx) {
    blas_array_float ones = array_of(ctx, N, N, 1), sums = array_of(ctx, TURNS, 1, 0);
    blas_array_float both[] = {array_of(ctx, LONG, 1, 1), array_of(ctx, LONG, 1, 2)};
    blas_array_float x[TURNS];
    for (int32_t i = 0; i < TURNS; i++) x[i] = array_of(ctx, N, 1, (float)(1 + i));
    expect_success_on(ctx, blas_mat_trmv(ctx, blas_lower(ones), array_of(ctx, N, 1, 1)));
    expect_success_on(ctx, blas_vec_asum(ctx, both[0], blas_row(sums, 0)));
    expect_success_on(ctx, blas_check(ctx));

    cudaStream_t home = blas_stream(ctx), streams[2];
    for (int32_t i = 0; i < 2; i++)
        expect_cuda(cudaStreamCreateWithFlags(&streams[i], cudaStreamNonBlocking));
    for (int32_t i = 0; i < 2 * TURNS; i++) {
        expect_success(cublasSetStream(blas_cublas(ctx), streams[i % 2]));
        assert_ptr_equal(blas_stream(ctx), streams[i % 2]);
        expect_success_on(ctx, i < TURNS
                                   ? blas_mat_trmv(ctx, blas_lower(ones), x[i])
                                   : blas_vec_asum(ctx, both[i % 2], blas_row(sums, i - TURNS)));
    }
    expect_success(cublasSetStream(blas_cublas(ctx), home));
    for (int32_t i = 0; i < 2; i++) expect_cuda(cudaStreamDestroy(streams[i]));
    expect_success_on(ctx, blas_trim(ctx));
    expect_cuda(cudaDeviceSynchronize());

    float got[TURNS];
    expect_success_on(ctx, blas_download(ctx, &sums, got));
    for (int32_t i = 0; i < TURNS; i++) {
        expect_ramp(ctx, x[i], (float)(1 + i), (float)(1 + i));
        expect_integer((int64_t)got[i], (int64_t)LONG << i % 2);
    }
    blas_destroy(ctx);
}

TEST(a_borrowed_handle_may_move_between_streams) {
    cublasHandle_t handle = NULL;
    expect_success(cublasCreate(&handle));
    take_turns(blas_create(&(blas_options){.handle = handle}));
    expect_success(cublasDestroy(handle));
}

TEST(the_contexts_own_handle_may_move_between_streams) { take_turns(blas_create(NULL)); }

TEST(a_new_array_is_not_written_while_another_stream_reads_its_memory) {
    blas_ctx *const ctx = blas_create(NULL);
    cudaStream_t home = blas_stream(ctx), other = NULL;
    expect_cuda(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking));
    blas_array_float x = array_of(ctx, N, N, 1), y = {0}, C = array_of(ctx, N, N, 0);
    expect_success_on(ctx, blas_vec_fill(ctx, 0, blas_flat(C)));
    for (int32_t i = 0; i < 4; i++) expect_success_on(ctx, blas_mat_gemm(ctx, 1, x, x, 0, C));
    const float *const was = x.data;
    expect_success_on(ctx, blas_free(ctx, &x));
    expect_success_on(ctx, blas_resize(ctx, &y, N, N));
    print_message("the pool %s the memory\n", y.data == was ? "reused" : "did not reuse");
    expect_success(cublasSetStream(blas_cublas(ctx), other));
    expect_success_on(ctx, blas_vec_fill(ctx, 2, blas_flat(y)));
    expect_success(cublasSetStream(blas_cublas(ctx), home));
    expect_ramp(ctx, C, N, 0);
    blas_destroy(ctx);
    expect_cuda(cudaStreamDestroy(other));
}

static cudaGraphExec_t end_capture(blas_ctx *ctx) {
    cudaGraph_t graph = NULL;
    cudaGraphExec_t launchable = NULL;
    expect_cuda(cudaStreamEndCapture(blas_stream(ctx), &graph));
    expect_cuda(cudaGraphInstantiateWithFlags(&launchable, graph, 0));
    expect_cuda(cudaGraphDestroy(graph));
    return launchable;
}

TEST(the_users_own_graph_and_the_context_outlive_each_others_workspace) {
    for (int32_t warm = 0; warm < 2; warm++) {
        describe_case(warm ? "warm" : "cold");
        blas_ctx *const ctx = blas_create(NULL);
        blas_array_float ones = array_of(ctx, N, N, 1), x = array_of(ctx, 256, 1, 1),
                         y = array_of(ctx, 256, 1, 1), z = array_of(ctx, N, 1, 1);
        const blas_view_float L = blas_lower(blas_block(ones, 0, 0, 256, 256));
        if (warm) expect_success_on(ctx, blas_mat_trmv(ctx, L, array_of(ctx, 256, 1, 1)));

        expect_cuda(cudaStreamBeginCapture(blas_stream(ctx), cudaStreamCaptureModeGlobal));
        expect_success_on(ctx, blas_mat_trmv(ctx, L, x));
        cudaGraphExec_t graph = end_capture(ctx);
        expect_success_on(ctx, blas_mat_trmv(ctx, L, y));
        expect_success_on(ctx, blas_mat_trmv(ctx, blas_lower(ones), z));
        expect_success_on(ctx, blas_trim(ctx));
        blas_array_float later[4];
        for (int32_t i = 0; i < 4; i++) later[i] = array_of(ctx, 256, 1, 5);

        expect_cuda(cudaGraphLaunch(graph, blas_stream(ctx)));
        expect_ramp(ctx, x, 1, 1);
        expect_ramp(ctx, y, 1, 1);
        expect_ramp(ctx, z, 1, 1);
        for (int32_t i = 0; i < 4; i++) expect_ramp(ctx, later[i], 5, 0);
        expect_cuda(cudaGraphExecDestroy(graph));
        blas_destroy(ctx);
    }
}

static cublasStatus_t do_nothing(blas_ctx *ctx, void *user) {
    (void)ctx, (void)user;
    return CUBLAS_STATUS_SUCCESS;
}

TEST(what_cannot_be_captured_is_refused_and_leaves_the_capture_whole) {
    blas_ctx *const ctx = blas_create(NULL);
    blas_array_float x = array_of(ctx, 4, 1, 1), y = {0};
    blas_graph *inner = NULL;
    float host[4] = {0};
    const cublasStatus_t refused = CUBLAS_STATUS_INVALID_VALUE;
    expect_cuda(cudaStreamBeginCapture(blas_stream(ctx), cudaStreamCaptureModeGlobal));
    expect_failure(ctx, refused, blas_resize(ctx, &y, 4), "being captured");
    expect_failure(ctx, refused, blas_free(ctx, &x), "being captured");
    expect_failure(ctx, refused, blas_upload(ctx, &x, host), "being captured");
    expect_failure(ctx, refused, blas_vec_sum(ctx, x, host), "being captured");
    expect_failure(ctx, refused, blas_trim(ctx), "being captured");
    expect_failure(ctx, refused, blas_record(ctx, &inner, do_nothing, NULL), "being captured");
    blas_destroy(ctx);
    expect_substring(blas_message(ctx), "during a capture");
    expect_success_on(ctx, blas_vec_fill(ctx, 3, x));
    cudaGraphExec_t graph = end_capture(ctx);
    expect_cuda(cudaGraphLaunch(graph, blas_stream(ctx)));
    expect_ramp(ctx, x, 3, 0);
    expect_cuda(cudaGraphExecDestroy(graph));
    blas_destroy(ctx);
}

/* The function as it was in that version of CUDA. Nothing links libcuda. */
static void look_up(const char *name, unsigned version, void *function) {
    void *address = NULL;
#if CUDART_VERSION >= 12050
    expect_cuda(cudaGetDriverEntryPointByVersion(name, &address, version, cudaEnableDefault, NULL));
#else
    (void)name, (void)version;
    skip();
#endif
    memcpy(function, (const void *)&address, sizeof address);
}

TEST(a_context_made_with_the_driver_api_is_used_and_left_current) {
    CUresult (*create)(CUcontext *, unsigned, CUdevice), (*current)(CUcontext *),
        (*destroy)(CUcontext);
    look_up("cuCtxCreate", 11000, (void *)&create);
    look_up("cuCtxGetCurrent", 11000, (void *)&current);
    look_up("cuCtxDestroy", 11000, (void *)&destroy);
    blas_array_float in_primary = array_of(gpu, 4, 1, 1);
    CUcontext own = NULL, now = NULL;
    cublasHandle_t handle = NULL;
    expect_integer(create(&own, 0, 0), CUDA_SUCCESS);
    expect_success(cublasCreate(&handle));
    for (int32_t borrows = 0; borrows < 2; borrows++) {
        blas_ctx *const ctx = blas_create(&(blas_options){.handle = borrows ? handle : NULL});
        blas_array_float x = array_of(ctx, 8 * MIB, 1, 1);
        expect_success_on(ctx, blas_vec_scal(ctx, 2, x));
        expect_ramp(ctx, x, 2, 0);
        blas_destroy(ctx);
        expect_success(blas_vec_fill(gpu, 3, in_primary) |
                       blas_scal(gpu, 4, 2, in_primary.data, 1));
        expect_ramp(gpu, in_primary, 6, 0);
        expect_integer(current(&now), CUDA_SUCCESS);
        assert_ptr_equal(now, own);
    }
    expect_success(cublasDestroy(handle) | blas_free(gpu, &in_primary));
    expect_integer(destroy(own), CUDA_SUCCESS);
}

#if CUBLAS_VER_MAJOR >= 13
static cublasStatus_t read_strategy(blas_ctx *ctx, void *strategy) {
    return cublasGetEmulationStrategy(blas_cublas(ctx), strategy);
}

TEST(a_recording_has_the_emulation_settings_of_the_handle) {
    blas_ctx *const ctx = blas_create(NULL);
    blas_graph *graph = NULL;
    cublasEmulationStrategy_t seen = CUBLAS_EMULATION_STRATEGY_DEFAULT;
    expect_success(cublasSetEmulationStrategy(blas_cublas(ctx), CUBLAS_EMULATION_STRATEGY_EAGER));
    expect_success_on(ctx, blas_record(ctx, &graph, read_strategy, &seen));
    expect_integer(seen, CUBLAS_EMULATION_STRATEGY_EAGER);
    blas_destroy(ctx);
}
#endif

TEST(destroying_a_context_asks_about_the_stream_that_it_has_now) {
    blas_ctx *const ctx = blas_create(NULL);
    cudaStream_t home = blas_stream(ctx), other = NULL;
    expect_cuda(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking));
    expect_success_on(ctx, blas_check(ctx));
    expect_success(cublasSetStream(blas_cublas(ctx), other));
    expect_cuda(cudaStreamBeginCapture(other, cudaStreamCaptureModeRelaxed));
    blas_destroy(ctx);
    expect_substring(blas_message(ctx), "during a capture");
    cudaGraph_t graph = NULL;
    expect_cuda(cudaStreamEndCapture(other, &graph));
    expect_cuda(cudaGraphDestroy(graph));
    expect_success(cublasSetStream(blas_cublas(ctx), home));
    expect_cuda(cudaStreamDestroy(other));
    blas_destroy(ctx);
}

static cublasStatus_t zero_on_a_side_stream(blas_ctx *ctx, void *array) {
    cudaStream_t own = blas_stream(ctx), side = NULL;
    cudaEvent_t event = NULL;
    expect_cuda(cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking));
    expect_cuda(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    expect_cuda(cudaEventRecord(event, own));
    expect_cuda(cudaStreamWaitEvent(side, event, 0));
    expect_success(cublasSetStream(blas_cublas(ctx), side));
    const cublasStatus_t status = blas_zero(ctx, (blas_array_float *)array);
    expect_success(cublasSetStream(blas_cublas(ctx), own));
    expect_cuda(cudaEventRecord(event, side));
    expect_cuda(cudaStreamWaitEvent(own, event, 0));
    return status;
}

TEST(a_graphs_steps_may_fork_and_join) {
    blas_ctx *const ctx = blas_create(NULL);
    blas_array_float x = array_of(ctx, N, 1, 1);
    blas_graph *graph = NULL;
    expect_success_on(ctx, blas_record(ctx, &graph, zero_on_a_side_stream, &x));
    expect_success_on(ctx, blas_replay(ctx, graph));
    expect_ramp(ctx, x, 0, 0);
    blas_destroy(ctx);
}
