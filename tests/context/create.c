/* Making contexts, and using one that could not be made. */
#include "elsewhere.h"
#include "support/arrays.h"

/* `reason` is part of each call's message. */
static void expect_every_call_fails(blas_ctx *ctx, cublasStatus_t status, const char *reason) {
    blas_array(float) x = {0};
    float host[1] = {0};
#define EXPECT_FAILS(call)                                                                         \
    (expect_status(call, status), expect_substring(blas_message(ctx), reason))
    EXPECT_FAILS(blas_resize(ctx, &x, 1));
    EXPECT_FAILS(blas_upload(ctx, &x, host));
    EXPECT_FAILS(blas_upload(ctx, &x, host, 1));
    EXPECT_FAILS(blas_download(ctx, &x, host));
    EXPECT_FAILS(blas_zero(ctx, &x));
    EXPECT_FAILS(blas_free(ctx, &x));
    EXPECT_FAILS(blas_trim(ctx));
    EXPECT_FAILS(blas_scal(ctx, 0, 2, x.data, 1));
    EXPECT_FAILS(blas_nrm2(ctx, 0, x.data, 1, host));
    EXPECT_FAILS(blas_check(ctx));
    EXPECT_FAILS(blas_check(ctx));
#undef EXPECT_FAILS
    expect_empty(x);
    assert_null(blas_cublas(ctx));
    assert_null(blas_stream(ctx));
}

static void expect_new_context_works(blas_ctx *ctx) {
    expect_working(ctx);
    expect_success(blas_check(ctx));
    assert_string_equal(blas_message(ctx), "");
    blas_destroy(ctx);
}

TEST(null_and_zeroed_options_give_a_working_context) {
    expect_new_context_works(blas_create(NULL));
    expect_new_context_works(blas_create(&(blas_options){0}));
    expect_new_context_works(blas_create_on(0, NULL));
}

TEST(the_handle_works_on_the_contexts_stream) {
    cudaStream_t stream = NULL;
    expect_success(cublasGetStream(blas_cublas(gpu), &stream));
    assert_ptr_equal(stream, blas_stream(gpu));

    const blas_array(float) x = counting_array(gpu);
    expect_success(blas_scal(blas_cublas(gpu), 3, 3, x.data, 1));
    expect_floats(gpu, &x, 3, 6, 9);
}

static void expect_no_device(int device, const char *number) {
    blas_ctx *const ctx = blas_create_on(device, NULL);
    assert_non_null(ctx);
    expect_substring(blas_message(ctx), number);
    const cublasStatus_t status = blas_check(ctx);
    assert_int_not_equal(status, CUBLAS_STATUS_SUCCESS);
    expect_every_call_fails(ctx, status, number);
    blas_destroy(ctx);
}

TEST(a_missing_device_gives_a_context_that_fails_with_the_reason) {
    expect_no_device(4242, "4242");
    expect_no_device(-7, "-7");
    expect_working(gpu);
}

TEST(a_null_context_is_refused_by_every_call) {
    blas_ctx *const nothing = NULL;
    const cublasStatus_t status = blas_check(nothing);
    assert_int_not_equal(status, CUBLAS_STATUS_SUCCESS);
    expect_every_call_fails(nothing, status, "NULL");
    blas_destroy(nothing);
}

TEST(a_context_and_its_arrays_work_in_another_source_file) {
    blas_array(float) x = {0};
    blas_ctx *const ctx = create_elsewhere(&x);
    expect_success(blas_scal(ctx, 3, 2, x.data, 1));
    expect_floats(ctx, &x, 2, 4, 6);
    expect_success(blas_free(ctx, &x));

    expect_invalid(blas_resize(ctx, &x, -1));
    expect_invalid(check_and_destroy_elsewhere(ctx));
}

TEST(the_back_end_says_its_name) {
#ifdef TGBLAS_HOST
    assert_string_equal(TGBLAS_BACKEND, "host");
#else
    assert_string_equal(TGBLAS_BACKEND, "cuda");
#endif
}

#ifdef TGBLAS_HOST
TEST(the_host_has_only_device_zero) { expect_no_device(1, "1"); }
#endif
