/* The first argument: a raw handle, or a context, which also remembers what failed. */
#include "support/device.h"

static cublasStatus_t scale_with_bad_ld(blas_ctx *context, double *a) {
    return blas_dgmm(context, CUBLAS_SIDE_LEFT, 2, 1, a, 1, a, 1, a, 1);
}

TEST(a_handle_that_no_context_owns_is_enough) {
    double *const x = place(VECTOR(TYPE_D, 3, 4), as_vector(1));
    expect_success(blas_check(gpu)); /* The new handle is on another stream. */

    cublasHandle_t handle = NULL;
    double dot = 0;
    expect_success(cublasCreate(&handle));
    expect_success(blas_scal(handle, 2, 2, x, 1));
    expect_success(blas_dot(handle, 2, x, 1, x, 1, &dot));
    expect_success(cublasDestroy(handle));
    expect_close(VECTOR(TYPE_D, dot), VECTOR(TYPE_D, 100));
}

TEST(a_context_remembers_a_failure_and_later_calls_still_run) {
    double *const x = place(VECTOR(TYPE_D, 3, 4), as_vector(1));
    expect_status(scale_with_bad_ld(gpu, x), CUBLAS_STATUS_INVALID_VALUE);
    expect_success(blas_scal(gpu, 2, 2, x, 1));
    expect_status(blas_check(gpu), CUBLAS_STATUS_INVALID_VALUE);
    expect_substring(blas_message(gpu), "blas_dgmm");
    expect_success(blas_check(gpu));
    expect_contents(x, VECTOR(TYPE_D, 6, 8));
}

TEST(a_failure_on_the_raw_handle_bypasses_the_context) {
    double *const a = place(VECTOR(TYPE_D, 3, 4), as_vector(1));
    expect_status(blas_trttp(blas_cublas(gpu), CUBLAS_FILL_MODE_LOWER, -1, a, 1, a),
                  CUBLAS_STATUS_INVALID_VALUE);
    expect_success(blas_check(gpu));
}

TEST(a_null_context_is_refused) {
    blas_ctx *const none = NULL;
    double *const x = place(VECTOR(TYPE_D, 3, 4), as_vector(1)), norm = 0;
    assert_int_not_equal(blas_scal(none, 2, 2, x, 1), CUBLAS_STATUS_SUCCESS);
    assert_int_not_equal(blas_nrm2(none, 2, x, 1, &norm), CUBLAS_STATUS_SUCCESS);
    expect_rest_unchanged();
}

TEST(a_null_handle_is_not_initialized) {
    cublasHandle_t none = NULL;
    double *const x = place(VECTOR(TYPE_D, 3, 4), as_vector(1));
    expect_status(blas_scal(none, 2, 2, x, 1), CUBLAS_STATUS_NOT_INITIALIZED);
    expect_rest_unchanged();
}
