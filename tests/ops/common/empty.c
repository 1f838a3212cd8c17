/* Operands that are empty because one size is 0, while another size or the batch count is huge. A
 * call that looped over the huge one would never return. */
#include "support/views.h"

static const int64_t huge = INT64_C(1) << 62;

static blas_array_double sized(int64_t rows, int64_t cols, int64_t count) {
    blas_array_double x = {0};
    expect_success(blas_resize(gpu, &x, rows, cols, count));
    return x;
}

TEST(a_checked_call_on_huge_empty_matrices_returns) {
    const cublasSideMode_t left = CUBLAS_SIDE_LEFT, right = CUBLAS_SIDE_RIGHT;
    blas_array_double tall = sized(huge, 0, 1), wide = sized(0, huge, 1), none = sized(0, 0, 1),
                      x = sized(0, 1, 1);
    expect_success(blas_mat_gemm(gpu, 1, tall, none, 2, tall));
    expect_success(blas_mat_gemm(gpu, 1, none, wide, 2, wide));
    expect_success(blas_mat_gemm(gpu, 1, wide, tall, 2, none));
    expect_success(blas_mat_symm(gpu, left, 1, none, wide, 2, wide));
    expect_success(blas_mat_syrk(gpu, 1, wide, 2, none));
    expect_success(blas_mat_syr2k(gpu, 1, wide, wide, 2, none));
    expect_success(blas_mat_trmm(gpu, right, 1, blas_lower(none), tall));
    expect_success(blas_mat_trsm(gpu, left, 1, blas_lower(none), wide));
    expect_success(blas_mat_geam(gpu, 1, tall, 2, blas_transposed(wide), tall));
    expect_success(blas_mat_dgmm(gpu, left, wide, x, wide));
    expect_success(blas_mat_copy(gpu, blas_transposed(tall), wide));
    expect_success(blas_mat_qr(gpu, tall, tall, none));
    expect_success(blas_mat_qr(gpu, wide, none, wide));
    expect_success(blas_mat_svd(gpu, tall, tall, x, none, NULL));
    expect_success(blas_mat_svd(gpu, wide, none, x, wide, NULL));
    expect_success(blas_mat_pinv(gpu, tall, 0, wide, NULL));
    expect_success(blas_mat_topk(gpu, BLAS_LARGEST, tall, tall, NULL));
    expect_success(blas_mat_topk(gpu, BLAS_LARGEST, wide, none, NULL));
    expect_success(blas_mat_index_add(gpu, 1, none, (blas_array_int){0}, tall));
    expect_success(blas_mat_index_add(gpu, 1, wide, (blas_array_int){0}, wide));
    expect_success(blas_mat_lu_solve_op(gpu, CUBLAS_OP_T, none, (blas_array_int){0}, wide));
}

TEST(a_checked_call_on_a_huge_batch_of_empty_operands_returns) {
    blas_array_double A = sized(0, 0, huge), x = sized(0, 1, huge);
    expect_success(blas_vec_fill(gpu, 1, x));
    expect_success(blas_vec_scal(gpu, 2, x));
    expect_success(blas_vec_axpy(gpu, 2, x, x));
    expect_success(blas_vec_copy(gpu, x, x));
    expect_success(blas_vec_swap(gpu, x, x));
    expect_success(blas_vec_rot(gpu, x, x, 1, 2));
    expect_success(blas_vec_div(gpu, x, x, x));
    expect_success(blas_mat_gemv(gpu, 1, A, x, 2, x));
    expect_success(blas_mat_symv(gpu, 1, A, x, 2, x));
    expect_success(blas_mat_trsv(gpu, blas_lower(A), x));
    expect_success(blas_mat_ger(gpu, 1, x, x, A));
    expect_success(blas_mat_syr(gpu, 0, x, A));
    expect_success(blas_mat_syr2(gpu, 1, x, x, A));
    expect_success(blas_mat_gemm(gpu, 1, A, A, 2, A));
    expect_success(blas_mat_syrk(gpu, 0, A, 1, A));
    expect_success(blas_mat_qr(gpu, A, A, A));
    expect_success(blas_mat_eigh(gpu, A, x, A, NULL));
    expect_success(blas_mat_svd(gpu, A, A, x, A, NULL));
    expect_success(blas_mat_pinv(gpu, A, 0, A, NULL));
    expect_success(blas_mat_topk(gpu, BLAS_LARGEST, A, x, NULL));
    expect_success(blas_mat_index_add(gpu, 1, A, (blas_array_int){0}, A));
}

TEST(a_batch_of_no_huge_matrices_has_no_determinants) {
    blas_array_double A = sized(1 << 26, 1 << 26, 0), results = sized(0, 1, 1);
    expect_success(blas_mat_det(gpu, A, results));
    expect_success(blas_mat_slogdet(gpu, A, results, results));
}

TEST(a_huge_inner_size_that_a_zero_alpha_hides_is_not_walked) {
    const blas_view_double one = real_vector(VECTOR(TYPE_D, 1)), y = real_vector(VECTOR(TYPE_D, 3));
    const blas_view_double x = blas_vector(one.data, INT64_C(1) << 50, 0), row = blas_transposed(x);
    expect_success(blas_mat_gemm(gpu, 0, row, x, 2, y));
    expect_success(blas_mat_gemv(gpu, 0, row, x, 2, y));
    expect_success(blas_mat_syrk(gpu, 0, row, 2, y));
    expect_success(blas_mat_syr2k(gpu, 0, row, row, 2, y));
    expect_contents(y.data, VECTOR(TYPE_D, 48));
}

#ifdef TGBLAS_HOST
TEST(the_hosts_pointer_layer_returns_on_a_huge_batch_of_empty_matrices) {
    const cublasOperation_t op = CUBLAS_OP_N;
    double a[1] = {0}, *const table[] = {a};
    expect_success(blas_gemm_strided_batched(gpu, op, op, 0, INT32_MAX, 0, 1, a, 1, 0, a, 1, 0, 2,
                                             a, 1, 0, huge));
    expect_success(blas_gemv_strided_batched(gpu, op, 1, 0, 1, a, 1, 0, a, 1, 0, 2, a, 1, 0, huge));
    expect_success(
        blas_gemm_batched(gpu, op, op, 1, 0, 1, 1, table, 1, table, 1, 2, table, 1, huge));
    expect_status(blas_gemm_batched(gpu, op, op, 2, 0, 1, 1, table, 1, table, 1, 2, table, 1, huge),
                  CUBLAS_STATUS_INVALID_VALUE);
}
#endif

TEST(an_array_with_no_size_is_an_empty_operand_but_cannot_be_filled) {
    blas_array_double x = {0}, y = {0};
    double dot = 1;
    expect_success(blas_vec_axpy(gpu, 2, x, y));
    expect_success(blas_vec_dot(gpu, x, y, &dot));
    assert_true(dot == 0);
    expect_refused(blas_vec_fill(gpu, 1, x), "x is an array with no size", "blas_resize");
    expect_refused(blas_vec_fill(gpu, 1, blas_flat(x)), "no size");
    expect_success(blas_resize(gpu, &x, 0));
    expect_success(blas_vec_fill(gpu, 1, x));
    expect_success(blas_free(gpu, &x));
    expect_refused(blas_vec_fill(gpu, 1, x), "no size");
}
