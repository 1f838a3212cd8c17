/* Small cases worked out on paper, each of a kind that other BLAS wrappers have got wrong. */
#include <complex.h>
#include <math.h>

#include "support/views.h"

static matrix paper_m(void) { return MATRIX(TYPE_D, 2, 3, 1, 2, 3, 4, 5, 6); }
static matrix paper_z(void) { return MATRIX(TYPE_Z, 2, 3, 1 + I, 2, 3 * I, 4, 5 - I, 6); }

/* An output that beta 0 must overwrite. */
static matrix nans(number_type type, int64_t rows, int64_t cols) {
    const matrix a = zero_matrix(type, rows, cols);
    for (int64_t j = 0; j < cols; j++)
        for (int64_t i = 0; i < rows; i++) set_at(a, i, j, NAN);
    return a;
}

TEST(a_complex_scalar_and_result_may_be_at_8_mod_16) {
    struct {
        _Alignas(16) double padding;
        double _Complex alpha, result;
    } host = {0, 2 * I, 0};
    expect_integer((int64_t)((uintptr_t)&host.result % 16), 8);
    const blas_view_cdouble x = complex_vector(VECTOR(TYPE_Z, 1, 2));
    expect_success(blas_vec_scal(gpu, host.alpha, x));
    expect_success(blas_vec_dot(gpu, x, x, &host.result));
    expect_close(VECTOR(TYPE_Z, host.result), VECTOR(TYPE_Z, -20));
}

TEST(a_host_view_may_be_at_8_mod_16) {
    struct {
        _Alignas(16) double padding;
        double _Complex from[2], to[2];
    } host = {0, {1 + I, 2}, {0, 0}};
    const blas_view_cdouble x = complex_vector(nans(TYPE_Z, 2, 1));
    expect_success(blas_put(gpu, x, blas_vector(host.from, 2, 1)));
    expect_success(blas_get(gpu, blas_adjoint(x), blas_vector(host.to, 2, 1)));
    expect_close(VECTOR(TYPE_Z, host.to[0], host.to[1]), VECTOR(TYPE_Z, 1 - I, 2));
}

TEST(dotc_conjugates_x_and_dot_does_not) {
    const blas_view_cdouble x = complex_vector(VECTOR(TYPE_Z, 1 + 2 * I, 3 - I)),
                            y = complex_vector(VECTOR(TYPE_Z, 2 - I, 1 + 4 * I));
    double _Complex dotc = 0, dot = 0, by_view = 0;
    expect_success(blas_vec_dotc(gpu, x, y, &dotc));
    expect_success(blas_vec_dot(gpu, x, y, &dot));
    expect_success(blas_vec_dot(gpu, blas_adjoint(x), y, &by_view));
    expect_close(VECTOR(TYPE_Z, dotc, dot, by_view),
                 VECTOR(TYPE_Z, -1 + 8 * I, 11 + 14 * I, -1 + 8 * I));
}

TEST(complex_asum_adds_the_parts_not_the_moduli) {
    const blas_view_cdouble x = complex_vector(VECTOR(TYPE_Z, 3 + 4 * I, 6));
    double sum = 0;
    expect_success(blas_vec_asum(gpu, x, &sum));
    expect_close(VECTOR(TYPE_D, sum), VECTOR(TYPE_D, 13));
}

TEST(iamax_counts_from_zero_and_gives_minus_one_when_empty) {
    const blas_view_double x = real_vector(VECTOR(TYPE_D, 1, -7, 3));
    int64_t index = 99;
    expect_success(blas_vec_iamax(gpu, x, &index));
    expect_integer(index, 1);
    expect_success(blas_vec_iamin(gpu, x, &index));
    expect_integer(index, 0);
    expect_success(blas_vec_iamax(gpu, blas_slice(x, 0, 0, 1), &index));
    expect_integer(index, -1);
}

TEST(a_reversed_vector_is_not_taken_for_an_empty_one) {
    const blas_view_double x = real_vector(VECTOR(TYPE_D, 3, 4)), back = blas_reversed(x);
    double norm = 0, sum = 0;
    int64_t index = 99;
    expect_success(blas_vec_nrm2(gpu, back, &norm));
    expect_success(blas_vec_asum(gpu, back, &sum));
    expect_success(blas_vec_iamax(gpu, back, &index));
    expect_success(blas_vec_scal(gpu, 2, back));
    expect_close(VECTOR(TYPE_D, norm, sum), normwise(VECTOR(TYPE_D, 5, 7), 2));
    expect_integer(index, 0);
    expect_contents(x.data, VECTOR(TYPE_D, 6, 8));
}

TEST(gemv_takes_a_transpose_in_either_order) {
    FOR_EACH_MIX(mix, 1) {
        const blas_view_double M = real_matrix(order_in(mix, 0), paper_m()),
                               x = real_vector(VECTOR(TYPE_D, 1, 2)),
                               y = real_vector(nans(TYPE_D, 3, 1));
        expect_success(blas_mat_gemv(gpu, 1, blas_transposed(M), x, 0, y));
        expect_contents(y.data, VECTOR(TYPE_D, 9, 12, 15));
        expect_rest_unchanged();
    }
}

TEST(gemv_takes_an_adjoint_in_either_order) {
    FOR_EACH_MIX(mix, 1) {
        const blas_view_cdouble Z = complex_matrix(order_in(mix, 0), paper_z()),
                                x = complex_vector(VECTOR(TYPE_Z, 1, I)),
                                y = complex_vector(nans(TYPE_Z, 3, 1));
        expect_success(blas_mat_gemv(gpu, 1, blas_adjoint(Z), x, 0, y));
        expect_contents(y.data, VECTOR(TYPE_Z, 1 + 3 * I, 1 + 5 * I, 3 * I));
        expect_rest_unchanged();
    }
}

TEST(gemm_takes_an_adjoint_in_all_eight_mixes_of_orders) {
    FOR_EACH_MIX(mix, 3) {
        const blas_view_cdouble A = complex_matrix(order_in(mix, 0), paper_z()),
                                B = complex_matrix(order_in(mix, 1), paper_z()),
                                C = complex_matrix(order_in(mix, 2), nans(TYPE_Z, 2, 2));
        expect_success(blas_mat_gemm(gpu, 1, A, blas_adjoint(B), 0, C));
        expect_matrix(C, order_in(mix, 2), MATRIX(TYPE_Z, 2, 2, 15, 14 + 24 * I, 14 - 24 * I, 78));
        expect_rest_unchanged();
    }
}

TEST(hemv_reads_one_triangle_in_either_order_and_the_lower_by_default) {
    FOR_EACH_MIX(mix, 1) {
        const blas_order order = order_in(mix, 0);
        const blas_view_cdouble L = complex_matrix(order, MATRIX(TYPE_Z, 2, 2, 2, NAN, 1 - I, 3)),
                                U = complex_matrix(order, MATRIX(TYPE_Z, 2, 2, 2, 1 + I, NAN, 3)),
                                x = complex_vector(VECTOR(TYPE_Z, 1, I));
        const blas_view_cdouble forms[] = {L, blas_lower(L), blas_upper(U)};
        for (int64_t i = 0; i < COUNT_OF(forms); i++) {
            const blas_view_cdouble y = complex_vector(nans(TYPE_Z, 2, 1));
            expect_success(blas_mat_hemv(gpu, 1, forms[i], x, 0, y));
            expect_contents(y.data, VECTOR(TYPE_Z, 1 + I, 1 + 2 * I));
        }
        expect_rest_unchanged();
    }
}

TEST(trmm_does_not_read_the_other_triangle) {
    FOR_EACH_MIX(mix, 2) {
        const blas_view_double A = real_matrix(order_in(mix, 0),
                                               MATRIX(TYPE_D, 2, 2, 2, NAN, 1, 4)),
                               M = real_matrix(order_in(mix, 1), paper_m());
        expect_success(blas_mat_trmm(gpu, CUBLAS_SIDE_LEFT, 1, blas_lower(A), M));
        expect_matrix(M, order_in(mix, 1), MATRIX(TYPE_D, 2, 3, 2, 4, 6, 17, 22, 27));
        expect_rest_unchanged();
    }
}

TEST(a_mark_names_the_triangle_as_seen_where_it_is_put) {
    const blas_view_double A = real_matrix(BLAS_ROW_MAJOR, MATRIX(TYPE_D, 2, 2, 2, 3, 5, 7));
    const struct {
        const char *name;
        blas_view_double triangle;
        matrix row_sums;
    } cases[] = {
        {"transposed(lower)", blas_transposed(blas_lower(A)), VECTOR(TYPE_D, 7, 7)},
        {"lower(transposed)", blas_lower(blas_transposed(A)), VECTOR(TYPE_D, 2, 10)},
        {"unit(upper)", blas_unit(blas_upper(A)), VECTOR(TYPE_D, 4, 1)},
        {"lower(unit)", blas_lower(blas_unit(A)), VECTOR(TYPE_D, 1, 6)},
    };
    for (int64_t i = 0; i < COUNT_OF(cases); i++) {
        describe_case("%s", cases[i].name);
        const blas_view_double x = real_vector(VECTOR(TYPE_D, 1, 1));
        expect_success(blas_mat_trmv(gpu, cases[i].triangle, x));
        expect_contents(x.data, cases[i].row_sums);
    }
}

/* With ld 0, the natural leading dimension of such a matrix can be one that cuBLAS refuses. */
static blas_view_double tight(blas_order order, matrix a) {
    const matrix stored = as_stored(order, a);
    double *const p = place(stored, as_matrix(stored.rows));
    return order == BLAS_ROW_MAJOR ? blas_row_major(p, a.rows, a.cols, 0)
                                   : blas_col_major(p, a.rows, a.cols, 0);
}

TEST(gemm_takes_tight_matrices_with_one_row_one_column_or_none) {
    const int64_t shapes[][3] = {{1, 3, 2}, {3, 1, 2}, {3, 2, 1}, {1, 1, 3}, {1, 1, 1},
                                 {0, 3, 2}, {3, 0, 2}, {3, 2, 0}, {0, 0, 0}};
    for (int64_t i = 0; i < COUNT_OF(shapes); i++) {
        const int64_t m = shapes[i][0], n = shapes[i][1], k = shapes[i][2];
        const matrix a = random_matrix(TYPE_D, m, k), b = random_matrix(TYPE_D, k, n),
                     c = random_matrix(TYPE_D, m, n);
        FOR_EACH_MIX(mix, 3) {
            describe_case("m %" PRId64 ", n %" PRId64 ", k %" PRId64 ", mix %" PRIu32, m, n, k,
                          mix);
            const blas_view_double A = tight(order_in(mix, 0), a), B = tight(order_in(mix, 1), b),
                                   C = tight(order_in(mix, 2), c);
            expect_success(blas_mat_gemm(gpu, 1, A, B, 2, C));
            expect_matrix(C, order_in(mix, 2), combination(1, product(a, b), 2, c));
        }
    }
}

TEST(gemv_with_no_columns_still_applies_beta) {
    FOR_EACH_MIX(mix, 1) {
        const blas_view_double A = tight(order_in(mix, 0), zero_matrix(TYPE_D, 2, 0)),
                               y = real_vector(VECTOR(TYPE_D, 1, 2)),
                               unset = real_vector(nans(TYPE_D, 2, 1));
        const blas_array(double) x = {0};
        expect_success(blas_mat_gemv(gpu, 1, A, x, 2, y));
        expect_success(blas_mat_gemv(gpu, 1, A, x, 0, unset));
        expect_contents(y.data, VECTOR(TYPE_D, 2, 4));
        expect_contents(unset.data, VECTOR(TYPE_D, 0, 0));
    }
}

/* On M, out of place in each mix of orders and in place in each order. */
static void check_dgmm(cublasSideMode_t side, blas_view_double x, matrix wanted) {
    FOR_EACH_MIX(mix, 2) {
        const blas_view_double A = real_matrix(order_in(mix, 0), paper_m()),
                               C = real_matrix(order_in(mix, 1), nans(TYPE_D, 2, 3));
        expect_success(blas_mat_dgmm(gpu, side, A, x, C));
        expect_matrix(C, order_in(mix, 1), wanted);
        expect_matrix(A, order_in(mix, 0), paper_m());
        expect_success(blas_mat_dgmm(gpu, side, A, x, A));
        expect_matrix(A, order_in(mix, 0), wanted);
    }
    expect_rest_unchanged();
}

TEST(dgmm_scales_rows_from_the_left_and_columns_from_the_right) {
    check_dgmm(CUBLAS_SIDE_LEFT, real_vector(VECTOR(TYPE_D, 2, 3)),
               MATRIX(TYPE_D, 2, 3, 2, 4, 6, 12, 15, 18));
    check_dgmm(CUBLAS_SIDE_RIGHT, real_vector(VECTOR(TYPE_D, 2, 3, 4)),
               MATRIX(TYPE_D, 2, 3, 2, 6, 12, 8, 15, 24));
}

TEST(dgmm_takes_a_reversed_vector) {
    const blas_view_double x = real_vector(VECTOR(TYPE_D, 2, 3, 4));
    check_dgmm(CUBLAS_SIDE_LEFT, blas_slice(x, 1, 2, -1), MATRIX(TYPE_D, 2, 3, 3, 6, 9, 8, 10, 12));
    check_dgmm(CUBLAS_SIDE_RIGHT, blas_reversed(x), MATRIX(TYPE_D, 2, 3, 4, 6, 6, 16, 15, 12));
}

TEST(dgmm_takes_one_element_repeated) {
    const double *const two = place(VECTOR(TYPE_D, 2), as_vector(1));
    const matrix doubled = MATRIX(TYPE_D, 2, 3, 2, 4, 6, 8, 10, 12);
    check_dgmm(CUBLAS_SIDE_LEFT, blas_vector(two, 2, 0), doubled);
    check_dgmm(CUBLAS_SIDE_RIGHT, blas_vector(two, 3, 0), doubled);
}

TEST(dgmm_takes_the_diagonal_of_a_matrix) {
    const blas_view_double D =
        real_matrix(BLAS_ROW_MAJOR, MATRIX(TYPE_D, 3, 3, 2, NAN, NAN, NAN, 3, NAN, NAN, NAN, 4));
    check_dgmm(CUBLAS_SIDE_LEFT, blas_diag(blas_block(D, 0, 0, 2, 3)),
               MATRIX(TYPE_D, 2, 3, 2, 4, 6, 12, 15, 18));
    check_dgmm(CUBLAS_SIDE_RIGHT, blas_diag(D), MATRIX(TYPE_D, 2, 3, 2, 6, 12, 8, 15, 24));
}
