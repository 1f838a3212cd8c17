/* Every kind of mistake is refused with the call, the operand and the numbers, and changes no byte.
 * Each mat, vec and batch is new guarded memory, which expect_rest_unchanged compares. */
#include "support/views.h"

#define LEFT CUBLAS_SIDE_LEFT
#define RIGHT CUBLAS_SIDE_RIGHT

static blas_view_double mat(int64_t rows, int64_t cols) {
    return real_matrix(BLAS_COL_MAJOR, random_matrix(TYPE_D, rows, cols));
}

static blas_view_double vec(int64_t n) { return real_vector(random_matrix(TYPE_D, n, 1)); }

static blas_view_double batch(int64_t rows, int64_t cols, int64_t count) {
    double *const p = place(random_matrix(TYPE_D, rows, cols * count), as_matrix(rows));
    return blas_batch(blas_col_major(p, rows, cols, 0), count, rows * cols);
}

static blas_view_double lower(int64_t rows, int64_t cols) { return blas_lower(mat(rows, cols)); }
static blas_view_int ints(int64_t n) { return unset_integers(n); }

TEST(a_refusal_reads_as_a_sentence_and_waits_for_the_check) {
    const char *const sentence = "blas_mat_gemm: A is 2x3, so B needs 3 rows, but it is 2x2";
    expect_refused(blas_mat_gemm(gpu, 1, mat(2, 3), mat(2, 2), 0, mat(2, 2)), sentence);
    expect_rest_unchanged();

    const blas_view_double x = real_vector(VECTOR(TYPE_D, 1, 2));
    expect_success(blas_vec_scal(gpu, 2, x));
    expect_status(blas_check(gpu), CUBLAS_STATUS_INVALID_VALUE);
    assert_string_equal(blas_message(gpu), sentence);
    expect_contents(x.data, VECTOR(TYPE_D, 2, 4));
}

TEST(vectors_of_different_lengths_are_refused) {
    const char *const x3 = "x has length 3", *const y4 = "y has length 4";
    double result = 7;
    expect_refused(blas_vec_axpy(gpu, 1, vec(3), vec(4)), x3, y4);
    expect_refused(blas_vec_copy(gpu, vec(3), vec(4)), x3, y4);
    expect_refused(blas_vec_swap(gpu, vec(3), vec(4)), x3, y4);
    expect_refused(blas_vec_rot(gpu, vec(3), vec(4), 0, 1), x3, y4);
    expect_refused(blas_vec_dot(gpu, vec(3), vec(4), &result), x3, y4);
    expect_refused(blas_vec_dotc(gpu, vec(3), vec(4), vec(1)), x3, y4);
    expect_refused(blas_vec_mul(gpu, vec(3), vec(4), vec(3)), x3, y4);
    expect_refused(blas_vec_mul(gpu, vec(3), vec(3), vec(4)), x3, "out has length 4");
    assert_true(result == 7);
    expect_rest_unchanged();
}

TEST(a_matrix_is_refused_as_a_vector_or_a_scalar) {
    const char *const no_vector = "x must be a vector, but it is 2x3";
    int64_t index = 7;
    expect_refused(blas_vec_scal(gpu, 2, mat(2, 3)), no_vector);
    expect_refused(blas_vec_nrm2(gpu, mat(2, 3), vec(1)), no_vector);
    expect_refused(blas_vec_iamin(gpu, mat(2, 3), &index), no_vector);
    expect_refused(blas_mat_gemv(gpu, 1, mat(2, 6), mat(2, 3), 0, vec(2)), no_vector);
    expect_refused(blas_vec_scal(gpu, vec(2), vec(3)), "alpha must have one element", "has 2");
    expect_refused(blas_mat_gemv(gpu, 1, mat(2, 2), vec(2), vec(0), vec(2)), "beta must", "has 0");
    expect_refused(blas_vec_asum(gpu, vec(3), mat(2, 2)), "result needs one element", "2x2");
    expect_refused(blas_vec_asum(gpu, vec(3), vec(0)), "result", "has 0");
    expect_refused(blas_vec_asum(gpu, vec(3), (double *)NULL), "result is NULL");
    expect_integer(index, 7);
    expect_rest_unchanged();
}

TEST(a_vector_that_does_not_fit_its_matrix_is_refused) {
    const char *const x_short = "A is 3x3, so x needs 3 elements, but it has 2",
                      *const y_short = "A is 3x3, so y needs 3 elements, but it has 2";
    expect_refused(blas_mat_gemv(gpu, 1, mat(2, 3), vec(2), 0, vec(2)), "2x3, so x needs 3",
                   "has 2");
    expect_refused(blas_mat_gemv(gpu, 1, mat(2, 3), vec(3), 0, vec(3)), "2x3, so y needs 2",
                   "has 3");
    expect_refused(blas_mat_symv(gpu, 1, mat(3, 3), vec(2), 0, vec(3)), x_short);
    expect_refused(blas_mat_hemv(gpu, 1, mat(3, 3), vec(3), 0, vec(2)), y_short);
    expect_refused(blas_mat_trmv(gpu, lower(3, 3), vec(2)), x_short);
    expect_refused(blas_mat_trsv(gpu, lower(3, 3), vec(2)), x_short);
    expect_refused(blas_mat_ger(gpu, 1, vec(2), vec(3), mat(3, 3)), x_short);
    expect_refused(blas_mat_gerc(gpu, 1, vec(3), vec(2), mat(3, 3)), y_short);
    expect_refused(blas_mat_syr(gpu, 1, vec(2), mat(3, 3)), x_short);
    expect_refused(blas_mat_her(gpu, 1, vec(2), mat(3, 3)), x_short);
    expect_refused(blas_mat_syr2(gpu, 1, vec(2), vec(3), mat(3, 3)), x_short);
    expect_refused(blas_mat_her2(gpu, 1, vec(3), vec(2), mat(3, 3)), y_short);
    expect_refused(blas_mat_dgmm(gpu, LEFT, mat(2, 3), vec(3), mat(2, 3)), "2x3, so x needs 2");
    expect_refused(blas_mat_dgmm(gpu, RIGHT, mat(2, 3), vec(2), mat(2, 3)), "2x3, so x needs 3");
    expect_rest_unchanged();
}

TEST(matrices_whose_shapes_do_not_agree_are_refused) {
    const blas_view_double A = mat(2, 3), S = mat(2, 2), C = mat(2, 2), wide = mat(2, 4),
                           tall = mat(4, 2), L = blas_lower(S);
    const char *const b_rows = "A is 2x2, so B needs 2 rows, but it is 4x2",
                      *const b_cols = "A is 2x2, so B needs 2 columns, but it is 2x4";
    expect_refused(blas_mat_gemm(gpu, 1, S, S, 0, tall), "A is 2x2, so C needs 2 rows", "4x2");
    expect_refused(blas_mat_gemm(gpu, 1, S, A, 0, wide), "B is 2x3, so C needs 3 columns", "2x4");
    expect_refused(blas_mat_gemm(gpu, 1, mat(0, 3), S, 0, mat(0, 2)), "0x3, so B needs 3", "2x2");
    expect_refused(blas_mat_symm(gpu, LEFT, 1, S, tall, 0, mat(4, 2)), b_rows);
    expect_refused(blas_mat_hemm(gpu, RIGHT, 1, S, wide, 0, mat(2, 4)), b_cols);
    expect_refused(blas_mat_symm(gpu, LEFT, 1, S, A, 0, wide), "B is 2x3, so C needs 3", "2x4");
    expect_refused(blas_mat_trmm(gpu, LEFT, 1, L, tall), b_rows);
    expect_refused(blas_mat_trsm(gpu, RIGHT, 1, L, wide), b_cols);
    expect_refused(blas_mat_syrk(gpu, 1, tall, 0, C), "A is 4x2, so C needs 4 rows", "2x2");
    expect_refused(blas_mat_herk(gpu, 1, tall, 0, C), "A is 4x2, so C needs 4 rows", "2x2");
    expect_refused(blas_mat_syr2k(gpu, 1, S, tall, 0, C), b_rows);
    expect_refused(blas_mat_her2k(gpu, 1, S, wide, 0, C), b_cols);
    expect_refused(blas_mat_geam(gpu, 1, S, 1, tall, C), b_rows);
    expect_refused(blas_mat_geam(gpu, 1, A, 1, A, C), "A is 2x3, so C needs 3 columns", "2x2");
    expect_refused(blas_mat_dgmm(gpu, LEFT, A, vec(2), C), "A is 2x3, so C needs 3 columns", "2x2");
    expect_refused(blas_mat_copy(gpu, S, wide), b_cols);
    expect_refused(blas_mat_lu_solve(gpu, S, ints(2), tall), b_rows);
    expect_refused(blas_mat_solve(gpu, S, tall, ints(1)), b_rows);
    expect_refused(blas_mat_lu_solve_op(gpu, CUBLAS_OP_T, S, ints(2), tall), b_rows);
    expect_refused(blas_mat_cholesky_solve(gpu, S, tall), b_rows);
    expect_refused(blas_mat_inverse(gpu, S, wide, ints(1)), "2x2, so out needs 2 columns", "2x4");
    expect_refused(blas_mat_lstsq(gpu, S, tall, ints(1)), b_rows);
    expect_refused(blas_mat_lstsq(gpu, A, C, ints(1)), "A needs at least as many rows", "2x3");
    expect_rest_unchanged();
}

TEST(a_decomposition_into_outputs_of_the_wrong_shape_is_refused) {
    const blas_view_double A = mat(4, 2), S = mat(2, 2), U = mat(4, 2), Vh = mat(2, 2), s = vec(2);
    blas_array_double no_size = {0};
    expect_refused(blas_mat_qr(gpu, A, mat(4, 4), Vh), "A is 4x2, so Q must be 4x2", "4x4");
    expect_refused(blas_mat_qr(gpu, A, NULL, U), "A is 4x2, so R must be 2x2", "it is 4x2");
    expect_refused(blas_mat_qr(gpu, A, no_size, Vh), "Q", "blas_resize");
    expect_refused(blas_mat_qr(gpu, A, NULL, NULL), "Q and R are both NULL");
    expect_refused(blas_mat_eigh(gpu, S, vec(3), NULL, NULL), "w needs 2 elements", "has 3");
    expect_refused(blas_mat_eigh(gpu, S, Vh, NULL, NULL), "w must be a vector", "2x2");
    expect_refused(blas_mat_eigh(gpu, S, s, U, NULL), "A is 2x2, so V must be 2x2", "4x2");
    expect_refused(blas_mat_eigh(gpu, S, s, no_size, NULL), "V", "blas_resize");
    expect_refused(blas_mat_svd(gpu, A, U, vec(4), Vh, NULL), "s needs 2 elements", "has 4");
    expect_refused(blas_mat_svd(gpu, A, U, no_size, Vh, NULL), "blas_resize");
    expect_refused(blas_mat_svd(gpu, A, mat(4, 4), s, Vh, NULL), "so U must be 4x2", "4x4");
    expect_refused(blas_mat_svd(gpu, A, NULL, s, mat(2, 4), NULL), "so Vh must be 2x2", "2x4");
    expect_refused(blas_mat_pinv(gpu, A, 0, U, NULL), "A is 4x2, so out must be 2x4", "it is 4x2");
    expect_refused(blas_mat_det(gpu, S, s), "A is a batch of 1", "has 2");
    expect_refused(blas_mat_det(gpu, S, (double *)NULL), "det is NULL");
    expect_refused(blas_mat_slogdet(gpu, S, Vh, vec(1)), "sign must be a vector", "2x2");
    expect_rest_unchanged();
}

static blas_view_int int_mat(int64_t rows, int64_t cols) {
    return blas_col_major(ints(rows * cols).data, rows, cols, 0);
}

TEST(a_topk_whose_outputs_do_not_fit_its_rows_is_refused) {
    const blas_extreme which = BLAS_LARGEST;
    const blas_view_double A = mat(3, 4), values = mat(3, 2), x = vec(4);
    blas_array_int no_size = {0};
    expect_refused(blas_mat_topk(gpu, (blas_extreme)1, A, values, NULL), "which is 1",
                   "BLAS_LARGEST or BLAS_SMALLEST");
    expect_refused(blas_mat_topk(gpu, which, A, NULL, NULL), "values and indices are both NULL");
    expect_refused(blas_mat_topk(gpu, which, A, mat(2, 2), NULL), "3x4, so values needs 3 rows");
    expect_refused(blas_mat_topk(gpu, which, A, NULL, ints(2)), "3x4, so indices needs 3 rows");
    expect_refused(blas_mat_topk(gpu, which, A, values, int_mat(3, 3)), "indices needs 2 columns");
    expect_refused(blas_mat_topk(gpu, which, A, mat(3, 5), NULL), "values has 5 columns",
                   "at most 4, the length of A's rows");
    expect_refused(blas_mat_topk(gpu, which, x, NULL, ints(5)), "indices has 5 elements",
                   "at most 4, the length of A");
    expect_refused(blas_mat_topk(gpu, which, vec(1025), vec(1025), NULL), "at most 1024");
    expect_refused(blas_mat_topk(gpu, which, x, values, NULL), "values must be a vector", "3x2");
    expect_refused(blas_mat_topk(gpu, which, x, vec(2), ints(3)), "indices has length 3",
                   "values has length 2");
    expect_refused(blas_mat_topk(gpu, which, x, NULL, no_size), "blas_resize");
    expect_refused(
        blas_mat_topk(gpu, which, blas_vector(x.data, INT64_C(1) << 32, 0), NULL, ints(1)),
        "cannot hold 4294967295: use int64_t");
    expect_rest_unchanged();
}

TEST(an_index_add_whose_shapes_do_not_agree_is_refused) {
    const blas_view_double A = mat(3, 2), B = mat(4, 2);
    expect_refused(blas_mat_index_add(gpu, 1, A, ints(4), B), "3x2, so index needs 3", "has 4");
    expect_refused(blas_mat_index_add(gpu, 1, A, int_mat(3, 2), B), "index must be a vector");
    expect_refused(blas_mat_index_add(gpu, 1, A, ints(3), mat(4, 3)), "3x2, so B needs 2 columns");
    expect_refused(blas_mat_index_add(gpu, 1, A, ints(3), mat(0, 2)), "B has no rows");
    expect_rest_unchanged();
}

TEST(an_rtol_that_is_negative_or_nan_is_refused) {
    expect_refused(blas_mat_pinv(gpu, mat(2, 3), -0.5, mat(3, 2), NULL), "rtol is -0.5");
    expect_refused(blas_mat_pinv(gpu, mat(2, 3), NAN, mat(3, 2), NULL), "rtol is nan");
    expect_rest_unchanged();
}

TEST(an_oblong_matrix_is_refused_where_a_square_one_is_needed) {
    const char *const oblong = "A must be square, but it is 2x3";
    expect_refused(blas_mat_symv(gpu, 1, mat(2, 3), vec(3), 0, vec(2)), oblong);
    expect_refused(blas_mat_trmv(gpu, lower(2, 3), vec(3)), oblong);
    expect_refused(blas_mat_syr(gpu, 1, vec(2), mat(2, 3)), oblong);
    expect_refused(blas_mat_symm(gpu, LEFT, 1, mat(2, 3), mat(2, 2), 0, mat(2, 2)), oblong);
    expect_refused(blas_mat_trsm(gpu, LEFT, 1, lower(2, 3), mat(2, 2)), oblong);
    expect_refused(blas_mat_syrk(gpu, 1, mat(2, 2), 0, mat(2, 3)), "C must be square", "2x3");
    expect_refused(blas_mat_lu(gpu, mat(2, 3), ints(2), ints(1)), oblong);
    expect_refused(blas_mat_lu_solve(gpu, mat(2, 3), ints(2), mat(2, 2)), oblong);
    expect_refused(blas_mat_solve(gpu, mat(2, 3), mat(2, 2), ints(1)), oblong);
    expect_refused(blas_mat_cholesky(gpu, mat(2, 3), ints(1)), oblong);
    expect_refused(blas_mat_cholesky_solve(gpu, lower(2, 3), mat(2, 2)), oblong);
    expect_refused(blas_mat_inverse(gpu, mat(2, 3), mat(2, 3), ints(1)), oblong);
    expect_refused(blas_mat_lu_solve_op(gpu, CUBLAS_OP_T, mat(2, 3), ints(2), mat(2, 2)), oblong);
    expect_refused(blas_mat_eigh(gpu, mat(2, 3), vec(2), NULL, ints(1)), oblong);
    expect_refused(blas_mat_det(gpu, mat(2, 3), vec(1)), oblong);
    expect_refused(blas_mat_slogdet(gpu, mat(2, 3), NULL, vec(1)), oblong);
    expect_rest_unchanged();
}

TEST(a_side_that_is_neither_left_nor_right_is_refused) {
    const cublasSideMode_t side = (cublasSideMode_t)7;
    expect_refused(blas_mat_symm(gpu, side, 1, mat(2, 2), mat(2, 2), 0, mat(2, 2)), "side is 7");
    expect_refused(blas_mat_trsm(gpu, side, 1, lower(2, 2), mat(2, 2)), "side is 7");
    expect_refused(blas_mat_dgmm(gpu, side, mat(2, 2), vec(2), mat(2, 2)), "side is 7");
    expect_rest_unchanged();
}

TEST(pivots_and_info_must_be_tight_and_of_the_right_size) {
    const blas_view_double A = batch(3, 3, 2), B = batch(3, 3, 2);
    const blas_view_int gapped = blas_slice(ints(12), 0, 6, 2), shared = ints(7);
    expect_refused(blas_mat_lu(gpu, A, ints(3), ints(2)), "pivots needs 6", "has 3");
    expect_refused(blas_mat_lu(gpu, A, ints(6), ints(3)), "info needs 2", "has 3");
    expect_refused(blas_mat_lu(gpu, A, gapped, ints(2)), "pivots must be contiguous", "2 down");
    expect_refused(blas_mat_lu(gpu, A, ints(6), blas_reversed(ints(2))), "info must be contiguous",
                   "-1");
    expect_refused(blas_mat_lu(gpu, A, blas_slice(shared, 0, 6, 1), blas_slice(shared, 5, 2, 1)),
                   "pivots (6x1) overlaps info (2x1)");
    expect_refused(blas_mat_lu_solve(gpu, A, ints(7), B), "pivots needs 6", "has 7");
    expect_refused(blas_mat_inverse(gpu, A, B, ints(1)), "info needs 2", "has 1");
    expect_refused(blas_mat_lstsq(gpu, A, B, ints(1)), "info needs 2", "has 1");
    expect_refused(blas_mat_lu_solve_op(gpu, CUBLAS_OP_C, A, ints(7), B), "pivots needs 6",
                   "has 7");
    expect_refused(blas_mat_eigh(gpu, A, batch(3, 1, 2), B, ints(1)), "info needs 2", "has 1");
    expect_refused(blas_mat_svd(gpu, A, B, batch(3, 1, 2), NULL, &(int){0}), "the batch has 2");
    expect_refused(blas_mat_pinv(gpu, A, 0, B, blas_reversed(ints(2))), "info must be contiguous");
    expect_refused(blas_mat_solve(gpu, mat(3, 3), B, ints(1)), "info needs 2", "has 1");
    expect_refused(blas_mat_cholesky(gpu, A, ints(3)), "info needs 2", "has 3");
    expect_refused(blas_mat_cholesky(gpu, A, blas_slice(shared, 0, 2, 2)),
                   "info must be contiguous");
    expect_rest_unchanged();
}

TEST(batches_of_different_counts_are_refused) {
    const blas_view_double two = batch(2, 2, 2), three = batch(2, 2, 3), one = mat(2, 2);
    double result = 7;
    expect_refused(blas_mat_gemm(gpu, 1, two, one, 0, three), "A is a batch of 2",
                   "but C is a batch of 3");
    expect_refused(blas_mat_gemm(gpu, 1, two, three, 0, batch(2, 2, 2)), "B is a batch of 3");
    expect_refused(blas_mat_copy(gpu, three, one), "A is a batch of 3", "but B is a batch of 1");
    expect_refused(blas_vec_swap(gpu, batch(2, 1, 3), vec(2)), "x is a batch of 3",
                   "y is a batch of 1");
    expect_refused(blas_vec_scal(gpu, batch(1, 1, 2), batch(2, 1, 3)), "alpha must",
                   "each of the 3", "has 2");
    expect_refused(blas_vec_axpy(gpu, vec(4), vec(2), batch(2, 1, 3)), "alpha must", "has 4");
    expect_refused(blas_vec_scal(gpu, mat(2, 2), batch(2, 1, 4)), "alpha must be a vector", "2x2");
    expect_refused(blas_mat_gemm(gpu, 1, two, two, batch(2, 1, 2), batch(2, 2, 2)), "beta must");
    expect_refused(blas_vec_nrm2(gpu, batch(2, 1, 3), &result), "x is a batch of 3", "device view");
    expect_refused(blas_vec_nrm2(gpu, vec(2), vec(3)), "batch of 1", "has 3");
    expect_refused(blas_vec_nrm2(gpu, batch(2, 1, 3), vec(2)), "batch of 3", "has 2");
    expect_refused(blas_mat_qr(gpu, one, two, three), "batch of 2", "batch of 3");
    expect_refused(blas_mat_eigh(gpu, two, vec(2), NULL, NULL), "A is a batch of 2", "batch of 1");
    expect_refused(blas_mat_svd(gpu, two, one, batch(2, 1, 2), NULL, NULL), "U is a batch of 1");
    expect_refused(blas_mat_pinv(gpu, two, 0, three, NULL), "A is a batch of 2", "batch of 3");
    expect_refused(blas_mat_topk(gpu, BLAS_LARGEST, three, NULL, ints(2)), "A is a batch of 3");
    expect_refused(blas_mat_index_add(gpu, 1, three, ints(2), mat(2, 2)), "A is a batch of 3");
    expect_refused(blas_mat_det(gpu, three, &result), "A is a batch of 3", "device view");
    expect_refused(blas_mat_slogdet(gpu, three, vec(2), vec(3)), "sign", "batch of 3", "has 2");
    assert_true(result == 7);
    expect_rest_unchanged();
}

TEST(a_bad_view_brings_its_reason_to_the_call) {
    const blas_view_double A = mat(3, 4), x = vec(5), C = mat(2, 2), three = batch(2, 2, 3);
    double *const p = A.data;
    const blas_view_double tight = blas_col_major(p, 2, 2, 0);
    const struct {
        blas_view_double view;
        const char *reason;
    } cases[] = {
        {blas_vector(p, -1, 1), "-1x1 is negative"},
        {blas_vector(p, 3, INT64_MAX), "3x1 and its strides reach past"},
        {blas_vector((double *)NULL, 3, 1), "3x1, but its pointer is NULL"},
        {blas_col_major(p, 3, 4, 2), "ld 2 for 3 rows"},
        {blas_row_major(p, 3, 4, 3), "ld 3 for 4 columns"},
        {blas_row_major(p, 3, 4, -4), "ld -4 for 4 columns"},
        {blas_col_major(p, INT64_C(1) << 32, INT64_C(1) << 32, 0), "4294967296x4294967296"},
        {blas_block(A, 2, 0, 2, 1), "2 row(s) from row 2 of a matrix with 3"},
        {blas_block(A, 0, 1, 1, INT64_MAX), "9223372036854775807 column(s) from column 1"},
        {blas_row(A, -1), "from row -1 of a matrix with 3"},
        {blas_col(A, 4), "from column 4 of a matrix with 4"},
        {blas_slice(x, 5, 1, 1), "from element 5 of a vector of 5"},
        {blas_slice(x, 1, 3, 2), "3 elements in steps of 2 run out of a vector of 5"},
        {blas_slice(x, 1, 3, -1), "3 elements in steps of -1 run out of a vector of 5"},
        {blas_slice(x, 1, 3, INT64_MIN), "run out of a vector of 5"},
        {blas_reversed(A), "3x4 matrix, which is no vector"},
        {blas_flat(A), "needs a contiguous matrix, but this 3x4"},
        {blas_reshape(A, BLAS_COL_MAJOR, 12), "contiguous elements, but this 3x4x1"},
        {blas_reshape(blas_batch(tight, 2, 0), BLAS_COL_MAJOR, 8), "but this 2x2x2"},
        {blas_reshape(tight, BLAS_COL_MAJOR, 5), "shape of 5 elements for an operand of 4"},
        {blas_reshape(tight, BLAS_COL_MAJOR, -2, -2), "-2x-2x1 is negative"},
        {blas_reshape(tight, BLAS_COL_MAJOR, INT64_MAX, 0), "larger than any memory"},
        {blas_reshape(tight, (blas_order)2, 2), "got the order 2"},
        {blas_reshape(blas_lower(tight), BLAS_COL_MAJOR, 4), "marked as a triangle"},
        {blas_batch(A, -2, 0), "count -2 is negative"},
        {blas_batch(three, 2, 0), "needs one matrix, but got 3"},
        {blas_item(three, 3), "item 3 of a batch of 3"},
        {blas_row(blas_lower(A), 0), "3x4 matrix marked as a triangle"},
        {blas_diag(blas_unit(A)), "3x4 matrix marked as a triangle"},
        {blas_upper(blas_lower(A)), "both the lower and the upper"},
    };
    for (int64_t i = 0; i < COUNT_OF(cases); i++) {
        const blas_view_double bad = cases[i].view, part = blas_diag(blas_block(bad, 0, 0, 1, 1)),
                               marked = blas_lower(blas_transposed(bad)),
                               item = blas_item(blas_batch(bad, 2, 0), 1);
        const char *const reason = cases[i].reason;
        describe_case("%s", reason);
        expect_refused(blas_mat_gemm(gpu, 1, A, A, 0, bad), "C is a bad view", reason);
        expect_refused(blas_mat_copy(gpu, bad, C), "A is a bad view", reason);
        expect_refused(blas_vec_scal(gpu, item, x), "alpha is a bad view", reason);
        expect_refused(blas_vec_nrm2(gpu, x, bad), "result is a bad view", reason);
        expect_refused(blas_vec_scal(gpu, 2, blas_reversed(part)), "x is a bad view", reason);
        expect_refused(blas_mat_trsv(gpu, marked, x), "A is a bad view", reason);
    }
    expect_rest_unchanged();
}

TEST(a_mark_is_refused_where_it_would_be_ignored_and_required_on_a_triangle) {
    const blas_view_double A = mat(2, 2), L = lower(2, 2), C = mat(2, 2), x = vec(2), y = vec(2);
    const char *const a_marked = "A is marked as a triangle";
    expect_refused(blas_mat_gemm(gpu, 1, L, A, 0, C), a_marked);
    expect_refused(blas_mat_gemm(gpu, 1, A, A, 0, L), "C is marked as a triangle");
    expect_refused(blas_mat_gemv(gpu, 1, blas_unit(A), x, 0, y), "A is marked with blas_unit");
    expect_refused(blas_mat_symv(gpu, 1, blas_unit(L), x, 0, y), "A is marked with blas_unit");
    expect_refused(blas_mat_symm(gpu, LEFT, 1, A, L, 0, C), "B is marked as a triangle");
    expect_refused(blas_mat_syrk(gpu, 1, L, 0, C), a_marked);
    expect_refused(blas_mat_ger(gpu, 1, x, y, L), a_marked);
    expect_refused(blas_mat_copy(gpu, L, C), a_marked);
    expect_refused(blas_mat_inverse(gpu, L, C, ints(1)), a_marked);
    expect_refused(blas_mat_solve(gpu, L, C, ints(1)), a_marked);
    expect_refused(blas_mat_lu_solve_op(gpu, CUBLAS_OP_T, L, ints(2), C), a_marked);
    expect_refused(blas_mat_qr(gpu, L, C, NULL), a_marked);
    expect_refused(blas_mat_qr(gpu, A, NULL, blas_upper(C)), "R is marked as a triangle");
    expect_refused(blas_mat_eigh(gpu, blas_unit(L), x, C, NULL), "A is marked with blas_unit");
    expect_refused(blas_mat_eigh(gpu, A, x, L, NULL), "V is marked as a triangle");
    expect_refused(blas_mat_svd(gpu, L, NULL, x, NULL, NULL), a_marked);
    expect_refused(blas_mat_pinv(gpu, L, 0, C, NULL), a_marked);
    expect_refused(blas_mat_topk(gpu, BLAS_LARGEST, L, vec(2), NULL), a_marked);
    expect_refused(blas_mat_index_add(gpu, 1, L, ints(2), mat(2, 2)), a_marked);
    expect_refused(blas_mat_det(gpu, L, vec(1)), a_marked);
    expect_refused(blas_mat_slogdet(gpu, L, NULL, vec(1)), a_marked);
    expect_refused(blas_mat_cholesky(gpu, blas_unit(L), ints(1)), "A is marked with blas_unit");
    expect_refused(blas_mat_cholesky_solve(gpu, blas_unit(L), C), "A is marked with blas_unit");
    expect_refused(blas_mat_cholesky_solve(gpu, A, L), "B is marked as a triangle");
    expect_refused(blas_vec_scal(gpu, 2, blas_upper(x)), "x is marked as a triangle");
    expect_refused(blas_mat_trsv(gpu, A, x), "A must be marked");
    expect_refused(blas_mat_trmm(gpu, LEFT, 1, blas_unit(A), C), "A must be marked");
    expect_rest_unchanged();
}

TEST(a_read_only_output_is_refused) {
    const blas_view_double A = mat(2, 2), R = blas_readonly(mat(2, 2)), x = vec(2);
    const double *const constant = vec(2).data;
    blas_array(double) array = {0};
    expect_success(blas_resize(gpu, &array, 2, 2));
    const blas_array(double) *const input = &array;

    expect_refused(blas_mat_gemm(gpu, 1, A, A, 0, R), "C is read-only");
    expect_refused(blas_mat_lu(gpu, blas_transposed(R), ints(2), ints(1)), "A is read-only");
    expect_refused(blas_mat_lu(gpu, A, ints(2), blas_readonly(ints(1))), "info is read-only");
    expect_refused(blas_mat_solve(gpu, A, R, ints(1)), "B is read-only");
    expect_refused(blas_mat_cholesky(gpu, R, ints(1)), "A is read-only");
    expect_refused(blas_mat_cholesky_solve(gpu, A, R), "B is read-only");
    expect_refused(blas_mat_lu_solve_op(gpu, CUBLAS_OP_T, A, ints(2), R), "B is read-only");
    expect_refused(blas_mat_qr(gpu, A, R, NULL), "Q is read-only");
    expect_refused(blas_mat_eigh(gpu, A, blas_readonly(x), NULL, NULL), "w is read-only");
    expect_refused(blas_mat_svd(gpu, A, NULL, x, R, NULL), "Vh is read-only");
    expect_refused(blas_mat_pinv(gpu, A, 0, R, NULL), "out is read-only");
    expect_refused(blas_mat_topk(gpu, BLAS_LARGEST, A, NULL, blas_readonly(ints(2))),
                   "indices is read-only");
    expect_refused(blas_mat_index_add(gpu, 1, A, ints(2), blas_readonly(mat(2, 2))),
                   "B is read-only");
    expect_refused(blas_mat_det(gpu, A, blas_readonly(vec(1))), "det is read-only");
    expect_refused(blas_mat_slogdet(gpu, A, blas_readonly(vec(1)), vec(1)), "sign is read-only");
    expect_refused(blas_vec_swap(gpu, x, blas_col(R, 0)), "y is read-only");
    expect_refused(blas_vec_scal(gpu, 2, blas_vector(constant, 2, 2)), "x is read-only");
    expect_refused(blas_vec_nrm2(gpu, x, blas_vector(constant, 1, 1)), "result is read-only");
    expect_refused(blas_vec_scal(gpu, 2, blas_row(*input, 0)), "x is read-only");
    expect_success(blas_free(gpu, &array));
    expect_rest_unchanged();
}

TEST(a_conjugated_output_is_refused) {
    const matrix a = random_matrix(TYPE_Z, 2, 2);
    const blas_view_cdouble A = complex_matrix(BLAS_COL_MAJOR, a),
                            H = blas_adjoint(complex_matrix(BLAS_ROW_MAJOR, a));
    expect_refused(blas_mat_gemm(gpu, 1, A, A, 0, H), "C is conjugated");
    expect_refused(blas_mat_herk(gpu, 1, A, 0, H), "C is conjugated");
    expect_refused(blas_mat_qr(gpu, A, NULL, H), "R is conjugated");
    expect_refused(blas_mat_eigh(gpu, A, vec(2), H, NULL), "V is conjugated");
    expect_refused(blas_mat_svd(gpu, A, NULL, vec(2), H, NULL), "Vh is conjugated");
    expect_refused(blas_mat_pinv(gpu, A, 0, H, NULL), "out is conjugated");
    expect_refused(blas_vec_scal(gpu, 2, blas_row(H, 0)), "x is conjugated");
    expect_rest_unchanged();
}

TEST(an_output_that_overlaps_itself_is_refused) {
    const blas_view_double A = mat(2, 2), x = vec(3), repeated = blas_slice(x, 0, 3, 0);
    expect_refused(blas_vec_scal(gpu, 2, repeated), "x overlaps itself", "3x1", "0 down");
    expect_refused(blas_vec_nrm2(gpu, batch(2, 1, 3), repeated), "result overlaps itself");
    expect_refused(blas_mat_copy(gpu, A, blas_batch(mat(2, 2), 3, 0)), "B overlaps itself",
                   "3 of 2x2");
    expect_refused(blas_mat_copy(gpu, A, blas_batch(mat(2, 2), 2, 1)), "B overlaps itself",
                   "2 of 2x2");
    expect_rest_unchanged();
}

TEST(an_output_over_an_input_is_refused) {
    const blas_view_double A = mat(2, 2), B = mat(2, 2), L = blas_lower(A), x = vec(2),
                           row = blas_row(A, 1), corner = blas_block(A, 1, 1, 1, 1);
    expect_refused(blas_mat_gemm(gpu, 1, A, B, 0, A), "C (2x2) overlaps A (2x2)");
    expect_refused(blas_mat_gemm(gpu, 1, B, blas_transposed(A), 0, A), "C (2x2) overlaps B (2x2)");
    expect_refused(blas_mat_gemm(gpu, 1, B, B, corner, A), "C (2x2) overlaps beta (1x1)");
    expect_refused(blas_mat_gemv(gpu, 1, A, x, 0, x), "y (2x1) overlaps x (2x1)");
    expect_refused(blas_mat_trsv(gpu, L, row), "x (2x1) overlaps A (2x2)");
    expect_refused(blas_mat_ger(gpu, 1, x, row, A), "A (2x2) overlaps y");
    expect_refused(blas_mat_syr2k(gpu, 1, B, A, 0, A), "C (2x2) overlaps B");
    expect_refused(blas_mat_trmm(gpu, LEFT, 1, L, A), "B (2x2) overlaps A");
    expect_refused(blas_mat_dgmm(gpu, LEFT, A, row, A), "C (2x2) overlaps x");
    expect_refused(blas_mat_inverse(gpu, A, A, ints(1)), "out (2x2) overlaps A");
    expect_refused(blas_mat_lstsq(gpu, A, blas_col(A, 0), ints(1)), "B (2x1) overlaps A");
    expect_refused(blas_mat_solve(gpu, A, blas_col(A, 0), ints(1)), "B (2x1) overlaps A");
    expect_refused(blas_mat_cholesky_solve(gpu, L, blas_col(A, 0)), "B (2x1) overlaps A");
    expect_refused(blas_mat_lu_solve_op(gpu, CUBLAS_OP_T, A, ints(2), A), "B (2x2) overlaps A");
    expect_refused(blas_mat_qr(gpu, A, A, B), "Q (2x2) overlaps A");
    expect_refused(blas_mat_qr(gpu, A, NULL, A), "R (2x2) overlaps A");
    expect_refused(blas_mat_eigh(gpu, A, x, A, NULL), "V (2x2) overlaps A");
    expect_refused(blas_mat_eigh(gpu, A, blas_diag(A), NULL, NULL), "w (2x1) overlaps A");
    expect_refused(blas_mat_svd(gpu, A, B, x, A, NULL), "Vh (2x2) overlaps A");
    expect_refused(blas_mat_pinv(gpu, A, 0, A, NULL), "out (2x2) overlaps A");
    expect_refused(blas_mat_topk(gpu, BLAS_LARGEST, A, A, NULL), "values (2x2) overlaps A");
    expect_refused(blas_mat_index_add(gpu, 1, A, ints(2), A), "B (2x2) overlaps A");
    expect_refused(blas_mat_det(gpu, A, corner), "det (1x1) overlaps A");
    expect_refused(blas_mat_slogdet(gpu, A, corner, vec(1)), "sign (1x1) overlaps A");
    expect_refused(blas_vec_axpy(gpu, 1, x, x), "y (2x1) overlaps x");
    expect_refused(blas_vec_swap(gpu, row, blas_col(A, 0)), "x (2x1) overlaps y");
    expect_refused(blas_vec_scal(gpu, corner, row), "x (2x1) overlaps alpha");
    expect_refused(blas_vec_nrm2(gpu, row, corner), "result (1x1) overlaps x");
    expect_rest_unchanged();
}

TEST(outputs_that_overlap_each_other_are_refused) {
    const blas_view_double A = mat(2, 2), B = mat(2, 2), one = vec(1);
    expect_refused(blas_mat_qr(gpu, A, B, B), "Q (2x2)", "overlaps", "R (2x2)");
    expect_refused(blas_mat_eigh(gpu, A, blas_diag(B), B, NULL), "w (2x1)", "overlaps", "V (2x2)");
    expect_refused(blas_mat_svd(gpu, A, B, vec(2), B, NULL), "U (2x2)", "overlaps", "Vh (2x2)");
    expect_refused(blas_mat_slogdet(gpu, A, one, one), "sign (1x1)", "overlaps", "logabs (1x1)");
    expect_rest_unchanged();
}

TEST(in_place_needs_the_identical_view) {
    const blas_view_double A = mat(2, 2), T = blas_transposed(A), x = vec(2);
    const char *const why = "without being the identical view";
    expect_refused(blas_mat_geam(gpu, 1, A, 1, T, A), "C (2x2) overlaps B", why);
    expect_refused(blas_mat_dgmm(gpu, LEFT, T, x, A), "C (2x2) overlaps A", why);
    expect_refused(blas_vec_mul(gpu, x, blas_reversed(x), x), "out (2x1) overlaps y", why);
    expect_rest_unchanged();
}

TEST(a_transfer_between_views_that_do_not_match_is_refused) {
    const double before[6] = {1, 2, 3, 4, 5, 6};
    double host[6] = {1, 2, 3, 4, 5, 6};
    const blas_view_double H = blas_row_major(host, 3, 2, 0);
    expect_refused(blas_put(gpu, mat(2, 3), H), "device view is 2x3", "host view is 3x2");
    expect_refused(blas_get(gpu, mat(2, 3), H), "device view is 2x3", "host view is 3x2");
    expect_refused(blas_get(gpu, batch(3, 2, 2), H), "device view is a batch of 2");
    expect_refused(blas_get(gpu, mat(3, 2), blas_readonly(H)), "host view is read-only");
    expect_refused(blas_get(gpu, vec(3), blas_vector(host, 3, 0)), "host view overlaps itself");
    assert_memory_equal(host, before, sizeof host);
    expect_rest_unchanged();
}

TEST(a_copy_or_a_view_of_a_resized_or_freed_array_is_refused) {
    blas_array(double) x = {0};
    expect_success(blas_resize(gpu, &x, 2));
    const blas_array(double) copy = x;
    const blas_view_double part = blas_slice(x, 0, 1, 1);
    expect_success(blas_resize(gpu, &x, 3));
    expect_refused(blas_vec_copy(gpu, copy, vec(2)), "x is stale");
    expect_refused(blas_vec_scal(gpu, part, vec(2)), "alpha is stale");

    const blas_view_double whole = blas_view_of(x);
    expect_success(blas_free(gpu, &x));
    expect_refused(blas_vec_copy(gpu, vec(3), whole), "y is stale");
    expect_rest_unchanged();
}

TEST(another_contexts_array_is_refused) {
    blas_ctx *const other = blas_create(NULL);
    blas_array(double) A = {0};
    expect_success_on(other, blas_resize(other, &A, 2, 2));
    expect_refused(blas_mat_copy(gpu, A, mat(2, 2)), "A belongs to another context");
    expect_refused(blas_vec_copy(gpu, vec(2), blas_row(A, 0)), "y belongs to another context");
    blas_destroy(other);
    expect_refused(blas_mat_copy(gpu, A, mat(2, 2)), "A belongs to another context");
    expect_rest_unchanged();
}

TEST(a_batch_that_runs_out_of_its_array_is_refused) {
    blas_array(double) x = {0};
    expect_success(blas_resize(gpu, &x, 4));
    const blas_view_double half = blas_slice(x, 0, 2, 1), y = batch(2, 1, 2);
    expect_refused(blas_vec_copy(gpu, blas_batch(half, 2, 3), y), "x (2x1", "2 times",
                   "array of 4");
    expect_refused(blas_vec_copy(gpu, blas_batch(half, 2, -2), y), "x (2x1", "2 times",
                   "array of 4");
    expect_success(blas_free(gpu, &x));
    expect_rest_unchanged();
}

/* One call for each function behind the macros. */
static void expect_every_call_fails(blas_ctx *ctx, const char *reason) {
    const cublasStatus_t status = blas_check(ctx);
    assert_int_not_equal(status, CUBLAS_STATUS_SUCCESS);
    const blas_view_double A = mat(2, 2), L = blas_lower(A), C = mat(2, 2), x = vec(2), y = vec(2);
    const blas_view_int pivots = ints(2), info = ints(1);
    double host[2] = {7, 7};
    int64_t index = 7;
#define EXPECT_FAILS(call) EXPECT_FAILURE(ctx, status, call, #call, reason)
    EXPECT_FAILS(blas_vec_scal(ctx, 2, x));
    EXPECT_FAILS(blas_vec_axpy(ctx, 2, x, y));
    EXPECT_FAILS(blas_vec_copy(ctx, x, y));
    EXPECT_FAILS(blas_vec_swap(ctx, x, y));
    EXPECT_FAILS(blas_vec_rot(ctx, x, y, 0, 1));
    EXPECT_FAILS(blas_vec_mul(ctx, x, y, y));
    EXPECT_FAILS(blas_vec_div(ctx, x, y, y));
    EXPECT_FAILS(blas_vec_fill(ctx, 2, x));
    EXPECT_FAILS(blas_vec_sum(ctx, x, host));
    EXPECT_FAILS(blas_vec_dot(ctx, x, y, host));
    EXPECT_FAILS(blas_vec_nrm2(ctx, x, host));
    EXPECT_FAILS(blas_vec_iamax(ctx, x, &index));
    EXPECT_FAILS(blas_mat_gemv(ctx, 1, A, x, 0, y));
    EXPECT_FAILS(blas_mat_symv(ctx, 1, A, x, 0, y));
    EXPECT_FAILS(blas_mat_trmv(ctx, L, x));
    EXPECT_FAILS(blas_mat_ger(ctx, 1, x, y, C));
    EXPECT_FAILS(blas_mat_syr(ctx, 1, x, C));
    EXPECT_FAILS(blas_mat_syr2(ctx, 1, x, y, C));
    EXPECT_FAILS(blas_mat_gemm(ctx, 1, A, A, 0, C));
    EXPECT_FAILS(blas_mat_symm(ctx, LEFT, 1, A, A, 0, C));
    EXPECT_FAILS(blas_mat_syrk(ctx, 1, A, 0, C));
    EXPECT_FAILS(blas_mat_syr2k(ctx, 1, A, A, 0, C));
    EXPECT_FAILS(blas_mat_trsm(ctx, LEFT, 1, L, C));
    EXPECT_FAILS(blas_mat_geam(ctx, 1, A, 1, A, C));
    EXPECT_FAILS(blas_mat_dgmm(ctx, LEFT, A, x, C));
    EXPECT_FAILS(blas_mat_copy(ctx, A, C));
    EXPECT_FAILS(blas_mat_lu(ctx, A, pivots, info));
    EXPECT_FAILS(blas_mat_lu_solve(ctx, A, pivots, C));
    EXPECT_FAILS(blas_mat_solve(ctx, A, C, info));
    EXPECT_FAILS(blas_mat_cholesky(ctx, A, info));
    EXPECT_FAILS(blas_mat_cholesky_solve(ctx, A, C));
    EXPECT_FAILS(blas_mat_inverse(ctx, A, C, info));
    EXPECT_FAILS(blas_mat_lstsq(ctx, A, C, info));
    EXPECT_FAILS(blas_mat_topk(ctx, BLAS_LARGEST, A, x, pivots));
    EXPECT_FAILS(blas_mat_index_add(ctx, 1, A, pivots, C));
    EXPECT_FAILS(blas_put(ctx, x, blas_vector(host, 2, 1)));
    EXPECT_FAILS(blas_get(ctx, x, blas_vector(host, 2, 1)));
#undef EXPECT_FAILS
    assert_true(host[0] == 7 && host[1] == 7 && index == 7);
    expect_rest_unchanged();
}

TEST(a_null_context_is_refused_by_every_checked_call) { expect_every_call_fails(NULL, "NULL"); }

TEST(a_failed_context_gives_its_reason_to_every_checked_call) {
    blas_ctx *const ctx = blas_create_on(4242, NULL);
    expect_every_call_fails(ctx, "4242");
    blas_destroy(ctx);
}
