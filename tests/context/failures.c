/* What blas_check and blas_message remember, and what a failure leaves behind. */
#include "support/arrays.h"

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

TEST(destroy_returns_what_a_last_check_would) {
    expect_success(blas_destroy(blas_create(NULL)));
    expect_status(blas_destroy(NULL), blas_check(NULL));
    expect_invalid(blas_destroy(blas_create_on(-1, NULL)));
    for (int32_t on_device = 0; on_device < 2; on_device++) {
        blas_ctx *const ctx = blas_create(NULL);
        blas_array_float x = counting_array(ctx), y = counting_array(ctx);
        if (on_device)
            expect_success(blas_eval(ctx, "y = x[row() + 1]", x, y));
        else
            expect_invalid(blas_resize(ctx, &x, -1));
        expect_invalid(blas_destroy(ctx));
    }
}

TEST(every_call_with_a_result_on_the_host_does_its_work_and_reports_a_failure_on_the_device) {
    blas_array_float x = counting_array(gpu), y = counting_array(gpu), none = {0};
    float got[3] = {0}, sum = 0;
    int64_t index = 0;
    FILE *const file = tmpfile();
    expect_success(blas_resize(gpu, &none, 0));
    expect_success(blas_eval(gpu, "y = x[row() + 1]", x, y));
    expect_invalid(blas_download(gpu, &y, got));
    assert_memory_equal(got, ((const float[]){2, 3, 0}), sizeof got);
    expect_invalid(blas_download(gpu, &none, got));
    expect_invalid(blas_get(gpu, x, blas_vector(got, 3, 1)));
    expect_invalid(blas_print(gpu, file, x));
    expect_invalid(blas_vec_dot(gpu, x, x, &sum));
    expect_invalid(blas_vec_iamax(gpu, x, &index));
    expect_substring(blas_message(gpu), "an index is out of range");
    expect_integer(got[0] == 1 && ftell(file) > 0 && sum == 14 && index == 2, true);

    expect_success(blas_vec_scal(gpu, 2, x) | blas_upload(gpu, &y, got));
    expect_invalid(blas_check(gpu));
    expect_floats(gpu, &x, 2, 4, 6);
    expect_success(blas_free(gpu, &x) | blas_free(gpu, &y) | blas_free(gpu, &none));
    expect_integer(fclose(file), 0);
}
