/* Contexts on the user's stream or handle. */
#include "support/arrays.h"

/* The host back end makes no streams, and carries any that it is given without looking inside. */
static cudaStream_t users_stream(void) {
#ifdef TGBLAS_HOST
    return (cudaStream_t)(void *)gpu;
#else
    return blas_stream(gpu);
#endif
}

static cublasHandle_t handle_on(cudaStream_t stream) {
    cublasHandle_t handle = NULL;
    expect_success(cublasCreate(&handle));
    expect_success(cublasSetStream(handle, stream));
    return handle;
}

static cudaStream_t stream_of(cublasHandle_t handle) {
    cudaStream_t stream = NULL;
    expect_success(cublasGetStream(handle, &stream));
    return stream;
}

TEST(a_borrowed_stream_is_used_and_outlives_the_context) {
    blas_ctx *const ctx = blas_create(&(blas_options){.stream = users_stream()});
    assert_ptr_equal(blas_stream(ctx), users_stream());
    assert_ptr_equal(stream_of(blas_cublas(ctx)), users_stream());
    expect_working(ctx);
    blas_destroy(ctx);
    expect_working(gpu);
}

static void expect_handle_is_borrowed(cudaStream_t stream) {
    cublasHandle_t handle = handle_on(stream);
    blas_ctx *const ctx = blas_create(&(blas_options){.handle = handle});
    assert_ptr_equal(blas_cublas(ctx), handle);
    assert_ptr_equal(blas_stream(ctx), stream);
    expect_working(ctx);
    blas_destroy(ctx);
    assert_ptr_equal(stream_of(handle), stream);
    expect_success(cublasDestroy(handle));
}

TEST(a_borrowed_handle_brings_its_stream_and_outlives_the_context) {
    expect_handle_is_borrowed(users_stream());
}

TEST(a_borrowed_handle_stays_on_the_default_stream) { expect_handle_is_borrowed(NULL); }

TEST(the_context_follows_a_borrowed_handle_to_a_new_stream) {
    cublasHandle_t handle = handle_on(NULL);
    blas_ctx *const ctx = blas_create(&(blas_options){.handle = handle});
    expect_success(cublasSetStream(handle, users_stream()));
    assert_ptr_equal(blas_stream(ctx), users_stream());
    expect_working(ctx);
    blas_destroy(ctx);
    expect_success(cublasDestroy(handle));
}

TEST(a_borrowed_handle_keeps_its_modes) {
    cublasHandle_t handle = handle_on(users_stream());
    expect_success(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
    expect_success(cublasSetMathMode(handle, CUBLAS_TF32_TENSOR_OP_MATH));
    blas_ctx *const ctx = blas_create(&(blas_options){.handle = handle});
    expect_working(ctx);

    cublasPointerMode_t pointer_mode = CUBLAS_POINTER_MODE_HOST;
    cublasMath_t math_mode = CUBLAS_DEFAULT_MATH;
    expect_success(cublasGetPointerMode(handle, &pointer_mode));
    expect_success(cublasGetMathMode(handle, &math_mode));
    expect_integer(pointer_mode, CUBLAS_POINTER_MODE_DEVICE);
    expect_integer(math_mode, CUBLAS_TF32_TENSOR_OP_MATH);
    blas_destroy(ctx);
    expect_success(cublasDestroy(handle));
}

TEST(a_stream_and_a_handle_that_agree_are_accepted) {
    cublasHandle_t handle = handle_on(users_stream());
    blas_ctx *const ctx = blas_create(&(blas_options){.stream = users_stream(), .handle = handle});
    expect_working(ctx);
    blas_destroy(ctx);
    expect_success(cublasDestroy(handle));
}

TEST(a_stream_and_a_handle_that_disagree_are_refused) {
    cublasHandle_t handle = handle_on(NULL);
    blas_ctx *const ctx = blas_create(&(blas_options){.stream = users_stream(), .handle = handle});
    expect_invalid(blas_check(ctx));
    expect_substring(blas_message(ctx), "stream");
    blas_destroy(ctx);
    assert_null(stream_of(handle));
    expect_success(cublasDestroy(handle));
}
