/* With per-thread default streams, the CUDA runtime and cuBLAS take stream 0 for different streams.
 */
#define CUDA_API_PER_THREAD_DEFAULT_STREAM
#include "support/arrays.h"

TEST(a_handle_with_no_stream_is_waited_for_under_per_thread_default_streams) {
    enum { N = 4096 };
    cublasHandle_t handle = NULL;
    expect_success(cublasCreate(&handle));
    blas_ctx *const ctx = blas_create(&(blas_options){.handle = handle});
    blas_array_float A = array_of(ctx, N, N, 1), C = array_of(ctx, N, N, 0);
    float *const pinned = blas_pinned_alloc(ctx, 3 * sizeof(float));
    for (int32_t turn = 1; turn <= 4; turn++) {
        expect_success_on(ctx, blas_mat_gemm(ctx, turn, A, A, 0, C));
        /* The gaps take a kernel, which is on cuBLAS's stream. */
        expect_success_on(ctx, blas_get_async(ctx, blas_block(C, 0, 0, 2, 1),
                                              blas_vector(pinned, 2, 1 + turn % 2)));
        expect_success_on(ctx, blas_mat_gemm(ctx, 1, A, A, 0, C));
        expect_success_on(ctx, blas_check(ctx));
        expect_cuda(cudaStreamQuery(cudaStreamLegacy));
        expect_integer((int64_t)pinned[0], (int64_t)turn * N);
    }
    assert_ptr_equal(blas_stream(ctx), cudaStreamLegacy);
    blas_destroy(ctx);
    expect_success(cublasDestroy(handle));
}
