/* What each view maker gives. The memory is the host's, and element i of it holds i, so a view's
 * elements, read by copying it to the device and back, are their own offsets. */
#include "support/views.h"

static double *counting(void) {
    const int64_t n = 64;
    double *const p = test_memory((size_t)n * sizeof *p);
    for (int64_t i = 0; i < n; i++) p[i] = (double)i;
    return p;
}

/* The offsets are given row by row, one matrix after another. */
#define expect_view(view, rows, cols, count, ...)                                                  \
    expect_view_at(HERE, view, rows, cols, count, VECTOR(TYPE_D, __VA_ARGS__))
static void expect_view_at(source_line where, blas_view_double view, int64_t rows, int64_t cols,
                           int64_t count, matrix offsets) {
    expect_integer_at(where, view.rows, rows);
    expect_integer_at(where, view.cols, cols);
    expect_integer_at(where, view.count, count);
    expect_integer_at(where, (int64_t)*view.data, (int64_t)at(offsets, 0, 0));

    double *const p = place(zero_matrix(TYPE_D, rows * cols * count, 1), as_vector(1));
    const blas_view_double copy = blas_batch(blas_row_major(p, rows, cols, 0), count, rows * cols);
    expect_status_at(where, blas_put(gpu, copy, view), CUBLAS_STATUS_SUCCESS);
    expect_close_at(where, fetch(p), offsets);
}

TEST(a_vector_starts_at_its_pointer_whichever_way_it_runs) {
    double *const p = counting();
    expect_view(blas_vector(p + 1, 3, 2), 3, 1, 1, 1, 3, 5);
    expect_view(blas_vector(p + 5, 3, -2), 3, 1, 1, 5, 3, 1);
    expect_view(blas_vector(p + 5, 3, 0), 3, 1, 1, 5, 5, 5);
}

TEST(a_matrix_is_tight_when_ld_is_zero) {
    const double *const p = counting();
    expect_view(blas_col_major(p, 2, 3, 0), 2, 3, 1, 0, 2, 4, 1, 3, 5);
    expect_view(blas_col_major(p, 2, 3, 5), 2, 3, 1, 0, 5, 10, 1, 6, 11);
    expect_view(blas_row_major(p, 2, 3, 0), 2, 3, 1, 0, 1, 2, 3, 4, 5);
    expect_view(blas_row_major(p, 2, 3, 5), 2, 3, 1, 0, 1, 2, 5, 6, 7);
}

TEST(parts_of_a_matrix_count_from_zero) {
    const blas_view_double A = blas_row_major(counting(), 3, 4, 10);
    expect_view(blas_block(A, 1, 2, 2, 2), 2, 2, 1, 12, 13, 22, 23);
    expect_view(blas_row(A, 2), 1, 4, 1, 20, 21, 22, 23);
    expect_view(blas_col(A, 3), 3, 1, 1, 3, 13, 23);
    expect_view(blas_diag(A), 3, 1, 1, 0, 11, 22);
}

TEST(rows_and_columns_are_batches_of_vectors) {
    const blas_view_double A = blas_row_major(counting(), 2, 2, 10), two = blas_batch(A, 2, 20);
    expect_view(blas_rows(A), 1, 2, 2, 0, 1, 10, 11);
    expect_view(blas_cols(A), 2, 1, 2, 0, 10, 1, 11);
    expect_view(blas_rows(two), 1, 2, 4, 0, 1, 10, 11, 20, 21, 30, 31);
    expect_view(blas_cols(blas_col(two, 1)), 2, 1, 2, 1, 11, 21, 31);
    expect_refused(blas_vec_scal(gpu, 2, blas_cols(two)), "not evenly spaced");
}

TEST(every_starts_at_the_first_row_and_column) {
    const blas_view_double A = blas_row_major(counting(), 3, 4, 10);
    expect_view(blas_every(A, 2, 3), 2, 2, 1, 0, 3, 20, 23);
    expect_view(blas_every(A, INT64_MAX, 2), 1, 2, 1, 0, 2);
    expect_refused(blas_vec_scal(gpu, 2, blas_every(A, 0, 1)), "positive steps");
}

TEST(each_part_of_a_complex_matrix_is_a_real_view) {
    const blas_view_cdouble Z =
        blas_batch(blas_row_major((cuDoubleComplex *)counting(), 2, 2, 5), 2, 10);
    expect_view(blas_real(blas_adjoint(Z)), 2, 2, 2, 0, 10, 2, 12, 20, 30, 22, 32);
    expect_view(blas_row(blas_imag(Z), 1), 1, 2, 2, 11, 13, 31, 33);
    expect_refused(blas_vec_scal(gpu, 2, blas_imag(blas_adjoint(Z))), "imaginary part");

    cuComplex host[] = {{1, 2}, {3, 4}};
    blas_array(cuComplex) z = {0};
    expect_success(blas_upload(gpu, &z, host, 2));
    expect_success(blas_vec_axpy(gpu, 10, blas_real(z), blas_imag(z)));
    expect_success(blas_download(gpu, &z, host));
    assert_true(host[0].x == 1 && host[0].y == 12 && host[1].x == 3 && host[1].y == 34);
    const blas_array(cuComplex) fixed = z;
    expect_refused(blas_vec_scal(gpu, 2, blas_real(fixed)), "read-only");
    expect_success(blas_free(gpu, &z));
}

TEST(a_transpose_exchanges_rows_and_columns) {
    const blas_view_double A = blas_row_major(counting(), 2, 3, 10);
    expect_view(blas_transposed(A), 3, 2, 1, 0, 10, 1, 11, 2, 12);
    expect_view(blas_adjoint(A), 3, 2, 1, 0, 10, 1, 11, 2, 12);
    expect_view(blas_transposed(blas_transposed(A)), 2, 3, 1, 0, 1, 2, 10, 11, 12);
}

TEST(a_slice_counts_in_elements_of_its_vector) {
    const blas_view_double x = blas_vector(counting(), 5, 10);
    expect_view(blas_slice(x, 1, 2, 2), 2, 1, 1, 10, 30);
    expect_view(blas_slice(x, 4, 3, -2), 3, 1, 1, 40, 20, 0);
    expect_view(blas_slice(x, 2, 2, 0), 2, 1, 1, 20, 20);
    expect_view(blas_reversed(x), 5, 1, 1, 40, 30, 20, 10, 0);
    expect_view(blas_slice(blas_reversed(x), 1, 2, 2), 2, 1, 1, 30, 10);
}

TEST(flat_is_a_column_in_memory_order) {
    const blas_view_double A = blas_row_major(counting(), 2, 2, 0);
    expect_view(blas_flat(A), 4, 1, 1, 0, 1, 2, 3);
    expect_view(blas_flat(blas_transposed(A)), 4, 1, 1, 0, 1, 2, 3);
}

TEST(reshape_reads_the_same_memory_in_another_shape) {
    const blas_view_double A = blas_batch(blas_col_major(counting(), 1, 3, 0), 2, 3);
    expect_view(blas_reshape(A, BLAS_ROW_MAJOR, 6), 6, 1, 1, 0, 1, 2, 3, 4, 5);
    expect_view(blas_reshape(A, BLAS_ROW_MAJOR, 3, 2), 3, 2, 1, 0, 1, 2, 3, 4, 5);
    expect_view(blas_reshape(A, BLAS_COL_MAJOR, 3, 2), 3, 2, 1, 0, 3, 1, 4, 2, 5);
    expect_view(blas_reshape(blas_transposed(A), BLAS_COL_MAJOR, 2, 1, 3), 2, 1, 3, 0, 1, 2, 3, 4,
                5);
}

TEST(a_reshaped_view_keeps_the_checks_of_its_source) {
    blas_array(double) A = blas_new(gpu, double, BLAS_ROW_MAJOR, 2, 2);
    const blas_array(double) B = blas_new(gpu, double, BLAS_COL_MAJOR, 2, 2);
    const blas_view_double a = blas_reshape(A, BLAS_COL_MAJOR, 4),
                           b = blas_reshape(B, BLAS_COL_MAJOR, 4);
    expect_refused(blas_vec_scal(gpu, 2, b), "read-only");
    expect_refused(blas_vec_axpy(gpu, 1, b, a), "flattened by columns");
    expect_refused(blas_mat_copy(gpu, blas_reshape(B, BLAS_COL_MAJOR, 4, 1), blas_flat(A)),
                   "flattened");
    expect_success(blas_resize(gpu, &A, 3));
    expect_refused(blas_vec_scal(gpu, 2, a), "resized");
}

TEST(a_batch_steps_by_its_stride_and_an_item_is_one_matrix) {
    const blas_view_double A = blas_row_major(counting() + 20, 1, 2, 0);
    expect_view(blas_batch(A, 3, 10), 1, 2, 3, 20, 21, 30, 31, 40, 41);
    expect_view(blas_batch(A, 2, -10), 1, 2, 2, 20, 21, 10, 11);
    expect_view(blas_batch(A, 2, 0), 1, 2, 2, 20, 21, 20, 21);
    expect_view(blas_item(blas_batch(A, 3, 10), 2), 1, 2, 1, 40, 41);
}

TEST(views_nest_and_apply_to_every_matrix_of_a_batch) {
    const blas_view_double A = blas_batch(blas_row_major(counting(), 2, 3, 10), 2, 30);
    expect_view(blas_col(blas_transposed(A), 1), 3, 1, 2, 10, 11, 12, 40, 41, 42);
    expect_view(blas_diag(blas_block(A, 0, 1, 2, 2)), 2, 1, 2, 1, 12, 31, 42);
    expect_view(blas_reversed(blas_col(A, 2)), 2, 1, 2, 12, 2, 42, 32);
}

TEST(an_array_and_its_marked_views_have_its_pointer_and_shape) {
    blas_array(double) A = {.order = BLAS_ROW_MAJOR};
    expect_success(blas_resize(gpu, &A, 2, 3, 4));
    const blas_view(double)
        views[] = {blas_view_of(A), blas_readonly(A), blas_lower(A), blas_upper(A), blas_unit(A)};
    for (int64_t i = 0; i < COUNT_OF(views); i++) {
        describe_case("view %" PRId64, i);
        assert_ptr_equal(views[i].data, A.data);
        expect_integer(views[i].rows, 2);
        expect_integer(views[i].cols, 3);
        expect_integer(views[i].count, 4);
    }
    expect_success(blas_free(gpu, &A));
}

TEST(parts_of_an_array_follow_its_order) {
    blas_array(double) A = {0};
    expect_success(blas_resize(gpu, &A, 2, 3, 4));
    expect_integer(blas_row(blas_item(A, 2), 1).data - A.data, 13);
    A.order = BLAS_ROW_MAJOR;
    expect_integer(blas_row(blas_item(A, 2), 1).data - A.data, 15);
    expect_success(blas_free(gpu, &A));
}

TEST(both_complex_spellings_give_the_same_view_type) {
    _Alignas(16) float _Complex narrow[4] = {0};
    _Alignas(16) double _Complex wide[4] = {0};
    const blas_view(cuComplex) c = blas_slice(blas_vector(narrow, 4, 1), 3, 1, 1);
    const blas_view(cuDoubleComplex) z = blas_slice(blas_vector(wide, 4, 1), 3, 1, 1);
    assert_ptr_equal(c.data, narrow + 3);
    assert_ptr_equal(z.data, wide + 3);
}

static int64_t evaluations;

static void note_evaluation(void) { evaluations++; }
#define ONCE(argument) (note_evaluation(), (argument))
#define expect_evaluations(expression, wanted)                                                     \
    (evaluations = 0, (void)(expression), expect_integer(evaluations, wanted))

TEST(a_view_maker_evaluates_each_argument_once) {
    double *const p = counting();
    const blas_view_double A = blas_col_major(p, 2, 2, 0), x = blas_vector(p, 2, 1);
    expect_evaluations(blas_vector(ONCE(p), ONCE(2), ONCE(1)), 3);
    expect_evaluations(blas_col_major(ONCE(p), ONCE(2), ONCE(2), ONCE(0)), 4);
    expect_evaluations(blas_row_major(ONCE(p), ONCE(2), ONCE(2), ONCE(0)), 4);
    expect_evaluations(blas_view_of(ONCE(A)), 1);
    expect_evaluations(blas_readonly(ONCE(A)), 1);
    expect_evaluations(blas_batch(ONCE(A), ONCE(2), ONCE(4)), 3);
    expect_evaluations(blas_item(ONCE(A), ONCE(0)), 2);
    expect_evaluations(blas_block(ONCE(A), ONCE(0), ONCE(0), ONCE(1), ONCE(1)), 5);
    expect_evaluations(blas_row(ONCE(A), ONCE(0)), 2);
    expect_evaluations(blas_col(ONCE(A), ONCE(0)), 2);
    expect_evaluations(blas_diag(ONCE(A)), 1);
    expect_evaluations(blas_slice(ONCE(x), ONCE(0), ONCE(1), ONCE(1)), 4);
    expect_evaluations(blas_reversed(ONCE(x)), 1);
    expect_evaluations(blas_flat(ONCE(A)), 1);
    expect_evaluations(blas_reshape(ONCE(A), ONCE(BLAS_ROW_MAJOR), ONCE(1), ONCE(1), ONCE(1)), 5);
    expect_evaluations(blas_transposed(ONCE(A)), 1);
    expect_evaluations(blas_adjoint(ONCE(A)), 1);
    expect_evaluations(blas_lower(ONCE(A)), 1);
    expect_evaluations(blas_upper(ONCE(A)), 1);
    expect_evaluations(blas_unit(ONCE(A)), 1);
}

TEST(a_checked_call_evaluates_each_kind_of_argument_once) {
    const matrix a = dominant_matrix(TYPE_D, 2);
    const blas_view_double A = real_matrix(BLAS_COL_MAJOR, a), C = real_matrix(BLAS_COL_MAJOR, a),
                           x = blas_col(A, 0), y = blas_col(C, 0),
                           scalar = real_vector(VECTOR(TYPE_D, 2));
    const blas_view_int pivots = unset_integers(2), info = unset_integers(1);
    double host[2] = {0};
    int64_t index = 0;
    expect_evaluations(blas_mat_gemm(ONCE(gpu), ONCE(1), ONCE(A), ONCE(A), ONCE(scalar), ONCE(C)),
                       6);
    expect_evaluations(
        blas_mat_trsm(ONCE(gpu), ONCE(CUBLAS_SIDE_LEFT), ONCE(1.0), blas_lower(ONCE(A)), ONCE(C)),
        5);
    expect_evaluations(blas_vec_rot(ONCE(gpu), ONCE(x), ONCE(y), ONCE(1), ONCE(0)), 5);
    expect_evaluations(blas_vec_mul(ONCE(gpu), ONCE(x), ONCE(x), ONCE(y)), 4);
    expect_evaluations(blas_vec_dot(ONCE(gpu), ONCE(x), ONCE(y), ONCE(&host[0])), 4);
    expect_evaluations(blas_vec_nrm2(ONCE(gpu), ONCE(x), ONCE(scalar)), 3);
    expect_evaluations(blas_vec_iamax(ONCE(gpu), ONCE(x), ONCE(&index)), 3);
    expect_evaluations(blas_mat_lu(ONCE(gpu), ONCE(A), ONCE(pivots), ONCE(info)), 4);
    expect_evaluations(blas_mat_lu_solve(ONCE(gpu), ONCE(A), ONCE(pivots), ONCE(C)), 4);
    expect_evaluations(blas_mat_solve(ONCE(gpu), ONCE(A), ONCE(C), ONCE(info)), 4);
    expect_evaluations(blas_mat_cholesky(ONCE(gpu), ONCE(A), ONCE(info)), 3);
    expect_evaluations(blas_mat_cholesky_solve(ONCE(gpu), ONCE(A), ONCE(C)), 3);
    expect_evaluations(blas_get(ONCE(gpu), ONCE(x), blas_vector(ONCE(&host[0]), 2, 1)), 3);
    expect_success(blas_check(gpu));
}
