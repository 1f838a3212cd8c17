/* A checked call neither inherits nor changes the modes of its handle. */
#include "support/views.h"

static cublasHandle_t handle_in_tf32_and_device_mode(void) {
    cublasHandle_t handle = NULL;
    expect_success(cublasCreate(&handle));
    expect_success(cublasSetStream(handle, blas_stream(gpu)));
    expect_success(cublasSetMathMode(handle, CUBLAS_TF32_TENSOR_OP_MATH));
    expect_success(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
    return handle;
}

#define expect_modes_as_found(ctx) expect_modes_as_found_at(HERE, ctx)
static void expect_modes_as_found_at(source_line where, const blas_ctx *ctx) {
    cublasMath_t math = CUBLAS_DEFAULT_MATH;
    cublasPointerMode_t pointer = CUBLAS_POINTER_MODE_HOST;
    expect_success(cublasGetMathMode(blas_cublas(ctx), &math));
    expect_success(cublasGetPointerMode(blas_cublas(ctx), &pointer));
    if (math != CUBLAS_TF32_TENSOR_OP_MATH || pointer != CUBLAS_POINTER_MODE_DEVICE)
        fail_at(where, "the handle was left in math mode %d and pointer mode %d", (int)math,
                (int)pointer);
}

static void destroy_with_handle(blas_ctx *ctx) {
    cublasHandle_t handle = blas_cublas(ctx);
    blas_destroy(ctx);
    expect_success(cublasDestroy(handle));
}

/* The matrices are large, tight and aligned, which is where cuBLAS would use tensor cores. */
static void check_float_gemm_keeps_twenty_bits(blas_ctx *ctx, int64_t count) {
    const int64_t n = 256, size = n * n * count;
    const float fine = 1 + 0x1p-20F;
    float *const host = test_memory((size_t)size * sizeof *host);
    blas_array(float) A = {0}, B = {0}, C = {0};
    for (int64_t i = 0; i < n; i++) host[i * (n + 1)] = 1;
    expect_success_on(ctx, blas_upload(ctx, &B, host, n, n));
    for (int64_t i = 0; i < size; i++) host[i] = fine;
    expect_success_on(ctx, blas_upload(ctx, &A, host, n, n, count));
    expect_success_on(ctx, blas_resize(ctx, &C, n, n, count));
    expect_success_on(ctx, blas_zero(ctx, &C));

    expect_success_on(ctx, blas_mat_gemm(ctx, 1, A, B, 0, C));
    expect_success_on(ctx, blas_download(ctx, &C, host));
    for (int64_t i = 0; i < size; i++)
        if (host[i] != fine)
            fail_at(HERE, "element %" PRId64 " of a batch of %" PRId64 " is %a, wanted %a", i,
                    count, (double)host[i], (double)fine);
}

TEST(a_default_context_does_not_round_floats_to_tf32) {
    blas_ctx *const ctx = blas_create(NULL);
    check_float_gemm_keeps_twenty_bits(ctx, 1);
    check_float_gemm_keeps_twenty_bits(ctx, 2);
    blas_destroy(ctx);
}

TEST(a_borrowed_tf32_handle_does_not_round_floats_and_keeps_its_modes) {
    blas_ctx *const ctx = blas_create(&(blas_options){.handle = handle_in_tf32_and_device_mode()});
    check_float_gemm_keeps_twenty_bits(ctx, 1);
    check_float_gemm_keeps_twenty_bits(ctx, 2);
    expect_modes_as_found(ctx);
    destroy_with_handle(ctx);
}

TEST(host_and_device_scalars_mix_on_a_handle_in_device_mode) {
    blas_ctx *const ctx = blas_create(&(blas_options){.handle = handle_in_tf32_and_device_mode()});
    const blas_view_double A = real_matrix(BLAS_ROW_MAJOR, MATRIX(TYPE_D, 2, 2, 1, 2, 3, 4)),
                           x = real_vector(VECTOR(TYPE_D, 1, 1)),
                           y = real_vector(VECTOR(TYPE_D, 1, 2)),
                           dot = real_vector(VECTOR(TYPE_D, 0));
    double sum = 0;
    expect_success_on(ctx, blas_vec_dot(ctx, x, y, dot));
    expect_modes_as_found(ctx);
    expect_success_on(ctx, blas_mat_gemv(ctx, 2, A, x, dot, y));
    expect_modes_as_found(ctx);
    expect_success_on(ctx, blas_vec_asum(ctx, y, &sum));
    expect_modes_as_found(ctx);
    expect_contents(y.data, VECTOR(TYPE_D, 9, 20));
    expect_close(VECTOR(TYPE_D, sum), VECTOR(TYPE_D, 29));
    destroy_with_handle(ctx);
}

TEST(a_call_that_fails_leaves_the_modes_as_found) {
    blas_ctx *const ctx =
        blas_create(&(blas_options){.handle = handle_in_tf32_and_device_mode(), .memory_limit = 1});
    const blas_view_double A = real_matrix(BLAS_COL_MAJOR, dominant_matrix(TYPE_D, 100)),
                           C = real_matrix(BLAS_COL_MAJOR, zero_matrix(TYPE_D, 100, 100));
    expect_failure(ctx, CUBLAS_STATUS_INVALID_VALUE, blas_mat_gemm(ctx, 1, A, A, 0, A), "overlaps");
    expect_modes_as_found(ctx);
    expect_failure(ctx, CUBLAS_STATUS_ALLOC_FAILED, blas_mat_inverse(ctx, A, C, unset_integers(1)),
                   "memory limit");
    expect_modes_as_found(ctx);
    destroy_with_handle(ctx);
}
