/* gemv and gemm, on cases whose answers were worked out on paper. */
#include <complex.h>
#include <inttypes.h>

#include "ops/common/worked.h"

TEST(gemv_takes_a_transpose_in_either_order) {
    FOR_EACH_MIX(mix, 1) {
        const blas_view_double M = real_matrix(order_in(mix, 0), real_2x3()),
                               x = real_vector(VECTOR(TYPE_D, 1, 2)),
                               y = real_vector(nan_matrix(TYPE_D, 3, 1));
        expect_success(blas_mat_gemv(gpu, 1, blas_transposed(M), x, 0, y));
        expect_contents(y.data, VECTOR(TYPE_D, 9, 12, 15));
        expect_rest_unchanged();
    }
}

TEST(gemv_takes_an_adjoint_in_either_order) {
    FOR_EACH_MIX(mix, 1) {
        const blas_view_cdouble Z = complex_matrix(order_in(mix, 0), complex_2x3()),
                                x = complex_vector(VECTOR(TYPE_Z, 1, I)),
                                y = complex_vector(nan_matrix(TYPE_Z, 3, 1));
        expect_success(blas_mat_gemv(gpu, 1, blas_adjoint(Z), x, 0, y));
        expect_contents(y.data, VECTOR(TYPE_Z, 1 + 3 * I, 1 + 5 * I, 3 * I));
        expect_rest_unchanged();
    }
}

TEST(gemm_takes_an_adjoint_in_all_eight_mixes_of_orders) {
    FOR_EACH_MIX(mix, 3) {
        const blas_view_cdouble A = complex_matrix(order_in(mix, 0), complex_2x3()),
                                B = complex_matrix(order_in(mix, 1), complex_2x3()),
                                C = complex_matrix(order_in(mix, 2), nan_matrix(TYPE_Z, 2, 2));
        expect_success(blas_mat_gemm(gpu, 1, A, blas_adjoint(B), 0, C));
        expect_matrix(C, order_in(mix, 2), MATRIX(TYPE_Z, 2, 2, 15, 14 + 24 * I, 14 - 24 * I, 78));
        expect_rest_unchanged();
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
                               unset = real_vector(nan_matrix(TYPE_D, 2, 1));
        const blas_array(double) x = {0};
        expect_success(blas_mat_gemv(gpu, 1, A, x, 2, y));
        expect_success(blas_mat_gemv(gpu, 1, A, x, 0, unset));
        expect_contents(y.data, VECTOR(TYPE_D, 2, 4));
        expect_contents(unset.data, VECTOR(TYPE_D, 0, 0));
    }
}

TEST(gemm_computes_all_of_65537_matrices) {
    FOR_EACH_MIX(mix, 1) {
        const blas_order order = order_in(mix, 0);
        const blas_view_double A = many(order, a_of), X = many(order, x_of), C = many(order, a_of);
        expect_success(blas_mat_gemm(gpu, 1, A, X, 0, C));
        expect_many(C, order, a_times_x);
    }
}
