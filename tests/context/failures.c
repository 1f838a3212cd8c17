/* What blas_check and blas_message remember, and what a failure leaves behind. */
#include "expect.h"

/* A pebibyte of floats: a valid size, but more than any machine has. */
static const int64_t too_many = INT64_C(1) << 48;

/* Without these, the sanitizers abort where malloc would return NULL. */
const char *__asan_default_options(void) { return "allocator_may_return_null=1"; }
const char *__tsan_default_options(void) { return "allocator_may_return_null=1"; }

TEST(check_returns_the_first_failure_and_the_message_follows_the_last_returned) {
    blas_array(float) x = {0};
    float *const nothing = NULL;
    expect_no_memory(blas_resize(gpu, &x, too_many));
    expect_substring(blas_message(gpu), "blas_resize");
    expect_invalid(blas_upload(gpu, &x, nothing, 1));
    expect_substring(blas_message(gpu), "blas_upload");

    expect_no_memory(blas_check(gpu));
    expect_substring(blas_message(gpu), "blas_resize");
}

TEST(check_reports_a_failure_once) {
    blas_array(float) x = {0};
    expect_invalid(blas_resize(gpu, &x, -1));
    expect_invalid(blas_check(gpu));
    expect_success(blas_check(gpu));

    expect_no_memory(blas_resize(gpu, &x, too_many));
    expect_no_memory(blas_check(gpu));
}

TEST(later_calls_run_without_erasing_a_failure) {
    blas_array(float) x = {0};
    expect_invalid(blas_resize(gpu, &x, -1));
    expect_working(gpu);
    expect_substring(blas_message(gpu), "blas_resize");
    expect_invalid(blas_check(gpu));
}

TEST(a_failure_in_the_pointer_layer_is_remembered_by_name) {
    const blas_array(float) x = counting_array(gpu);
    expect_invalid(blas_gemm(gpu, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, 1, x.data, 0, x.data + 1, 1, 0,
                             x.data + 2, 1));
    expect_invalid(blas_check(gpu));
    expect_substring(blas_message(gpu), "blas_gemm");
}

TEST(a_failure_stays_in_its_own_context) {
    blas_ctx *const other = blas_create(NULL);
    blas_array(float) x = {0};
    expect_invalid(blas_resize(gpu, &x, -1));
    expect_success(blas_check(other));
    assert_string_equal(blas_message(other), "");
    blas_destroy(other);
}

TEST(a_failed_allocation_leaves_no_stale_error) {
    blas_array(float) x = counting_array(gpu);
    expect_no_memory(blas_resize(gpu, &x, too_many));
#ifndef TGBLAS_HOST
    expect_integer(cudaGetLastError(), cudaSuccess);
#endif
    expect_floats(gpu, &x, 1, 2, 3);
    expect_working(gpu);
}
