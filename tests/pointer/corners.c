/* Edge cases in which cuBLAS has a behaviour of its own, which the host back end must share. */
#include <complex.h>
#include <math.h>

#include "support/element.h"

#define DEVICE_VECTOR(...) ((element *)place(VECTOR(ELEMENT, __VA_ARGS__), as_vector(1)))

TEST(scal_does_nothing_for_a_negative_size_or_an_increment_below_one) {
    element *const x = DEVICE_VECTOR(1, 2, 3);
    expect_success(blas_scal(gpu, 3, 2, x, 0));
    expect_success(blas_scal(gpu, 3, 2, x, -1));
    expect_success(blas_scal(gpu, -1, 2, x, 1));
    expect_rest_unchanged();
}

TEST(reductions_give_zero_for_a_negative_increment_or_no_elements) {
    const element *const x = DEVICE_VECTOR(3, 4);
    const int cases[][2] = {{2, -1}, {0, 1}};
    for (int64_t i = 0; i < COUNT_OF(cases); i++) {
        const int n = cases[i][0], inc = cases[i][1];
        describe_case("n=%d inc=%d", n, inc);
        real norm = -1, sum = -1;
        int64_t index = -1;
        expect_success(blas_nrm2(gpu, n, x, inc, &norm));
        expect_success(blas_asum(gpu, n, x, inc, &sum));
        expect_success(blas_iamax(gpu, n, x, inc, &index));
        expect_close(VECTOR(REAL, norm, sum), VECTOR(REAL, 0, 0));
        expect_integer(index, 0);
    }
}

TEST(copy_and_axpy_repeat_x_when_incx_is_zero) {
    const element *const x = DEVICE_VECTOR(5);
    element *const y = DEVICE_VECTOR(1, 2, 3);
    expect_success(blas_axpy(gpu, 3, 2, x, 0, y, 1));
    expect_contents(y, VECTOR(ELEMENT, 11, 12, 13));
    expect_success(blas_copy(gpu, 3, x, 0, y, 1));
    expect_contents(y, VECTOR(ELEMENT, 5, 5, 5));
}

TEST(a_negative_increment_starts_from_the_highest_address) {
    element *const y = DEVICE_VECTOR(0, 0, 0);
    expect_success(blas_copy(gpu, 3, DEVICE_VECTOR(1, 2, 3), -1, y, 1));
    expect_contents(y, VECTOR(ELEMENT, 3, 2, 1));
}

TEST(gemv_without_columns_does_not_scale_y) {
    const element *const unused = DEVICE_VECTOR(0, 0);
    expect_success(
        blas_gemv(gpu, CUBLAS_OP_N, 2, 0, 1, unused, 2, unused, 1, 2, DEVICE_VECTOR(1, 2), 1));
    expect_rest_unchanged();
}

TEST(gemm_with_an_empty_inner_size_scales_c) {
    const element *const unused = DEVICE_VECTOR(0, 0);
    element *const c = DEVICE_VECTOR(1, 2);
    expect_success(
        blas_gemm(gpu, CUBLAS_OP_N, CUBLAS_OP_N, 2, 1, 0, 1, unused, 2, unused, 1, 2, c, 2));
    expect_contents(c, VECTOR(ELEMENT, 2, 4));
}

TEST(a_leading_dimension_of_zero_is_refused_even_for_an_empty_matrix) {
    element *const unused = DEVICE_VECTOR(0);
    expect_status(
        blas_gemm(gpu, CUBLAS_OP_N, CUBLAS_OP_N, 0, 0, 0, 1, unused, 0, unused, 0, 0, unused, 0),
        CUBLAS_STATUS_INVALID_VALUE);
}

TEST(scal_by_zero_keeps_nan) {
    element *const x = DEVICE_VECTOR(NAN, 1);
    expect_success(blas_scal(gpu, 2, (element)0, x, 1));
    const matrix got = fetch(x);
    assert_true(isnan(creall(at(got, 0, 0))));
    assert_true(at(got, 1, 0) == 0);
}

TEST(a_beta_of_zero_overwrites_nan) {
    const element *const a = DEVICE_VECTOR(1, 2), *const x = DEVICE_VECTOR(3);
    element *const y = DEVICE_VECTOR(NAN, NAN), *const c = DEVICE_VECTOR(NAN, NAN),
                   *const b = DEVICE_VECTOR(NAN, NAN);
    expect_success(blas_gemv(gpu, CUBLAS_OP_N, 2, 1, 1, a, 2, x, 1, 0, y, 1));
    expect_success(blas_gemm(gpu, CUBLAS_OP_N, CUBLAS_OP_N, 2, 1, 1, 1, a, 2, x, 1, 0, c, 2));
    expect_success(blas_geam(gpu, CUBLAS_OP_N, CUBLAS_OP_N, 2, 1, 3, a, 2, 0, b, 2, b, 2));
    expect_contents(y, VECTOR(ELEMENT, 3, 6));
    expect_contents(c, VECTOR(ELEMENT, 3, 6));
    expect_contents(b, VECTOR(ELEMENT, 3, 6));
}

TEST(iamax_and_iamin_pick_the_first_of_equals) {
    const element *const x = DEVICE_VECTOR(2, -7, 1, 7, -1);
    int largest = 0, smallest = 0;
    expect_success(blas_iamax(gpu, 5, x, 1, &largest));
    expect_success(blas_iamin(gpu, 5, x, 1, &smallest));
    expect_integer(largest, 2);
    expect_integer(smallest, 3);
}

TEST(nrm2_does_not_overflow_on_the_way) {
    real norm = 0;
    expect_success(blas_nrm2(gpu, 2, DEVICE_VECTOR(3e30L, 4e30L), 1, &norm));
    expect_close(VECTOR(REAL, norm), normwise(VECTOR(REAL, 5e30L), 2));
}

TEST(geam_refuses_to_transpose_in_place) {
    element *const a = DEVICE_VECTOR(1, 2, 3, 4);
    expect_status(blas_geam(gpu, CUBLAS_OP_T, CUBLAS_OP_N, 2, 2, 1, a, 2, 1,
                            DEVICE_VECTOR(0, 0, 0, 0), 2, a, 2),
                  CUBLAS_STATUS_INVALID_VALUE);
    expect_rest_unchanged();
}

TEST(trmm_does_not_read_nan_from_the_other_triangle) {
    const element *const a = place(MATRIX(ELEMENT, 2, 2, 2, NAN, 1, 4), as_matrix(2));
    element *const b = place(MATRIX(ELEMENT, 2, 3, 1, 2, 3, 4, 5, 6), as_matrix(2));
    expect_success(blas_trmm(gpu, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N,
                             CUBLAS_DIAG_NON_UNIT, 2, 3, 1, a, 2, b, 2, b, 2));
    expect_contents(b, MATRIX(ELEMENT, 2, 3, 2, 4, 6, 17, 22, 27));
}

#ifdef ELEMENT_S
TEST(iamax_passes_over_nan) {
    int index = 0;
    expect_success(blas_iamax(gpu, 3, DEVICE_VECTOR(1, NAN, 3), 1, &index));
    expect_integer(index, 3);
}

TEST(gemv_accepts_an_incx_of_zero) {
    element *const y = DEVICE_VECTOR(0, 0);
    expect_success(blas_gemv(gpu, CUBLAS_OP_N, 2, 2, 1, DEVICE_VECTOR(1, 2, 3, 4), 2,
                             DEVICE_VECTOR(2), 0, 0, y, 1));
    expect_contents(y, VECTOR(ELEMENT, 8, 12));
}

TEST(gemm_does_not_round_to_tf32_by_default) {
    const int64_t n = 256;
    const matrix A = zero_matrix(ELEMENT, n, n);
    for (int64_t i = 0; i < n; i++) set_at(A, i, i, 1 + 0x1p-20);
    const element *const a = place(A, as_batch(as_matrix(n), n, n * n));
    const element *const b = place(identity_matrix(ELEMENT, n), as_batch(as_matrix(n), n, n * n));
    element *const c = place(zero_matrix(ELEMENT, n, n), as_batch(as_matrix(n), n, n * n));
    /* They are batches of one to be aligned, as the tensor-core kernels prefer. */
    expect_success(blas_gemm(gpu, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, 1, a, n, b, n, 0, c, n));
    expect_contents(c, A);
}
#endif

#ifdef ELEMENT_C
TEST(gemv_takes_the_conjugating_op_that_gemm_refuses) {
    const element *const a = DEVICE_VECTOR(1 + 2 * I), *const x = DEVICE_VECTOR(1);
    element *const y = DEVICE_VECTOR(0);
    assert_int_not_equal(
        blas_gemm(gpu, CUBLAS_OP_CONJG, CUBLAS_OP_N, 1, 1, 1, 1, a, 1, x, 1, 0, y, 1),
        CUBLAS_STATUS_SUCCESS);
    expect_success(blas_gemv(gpu, CUBLAS_OP_CONJG, 1, 1, 1, a, 1, x, 1, 0, y, 1));
    expect_contents(y, VECTOR(ELEMENT, 1 - 2 * I));
}
#endif
