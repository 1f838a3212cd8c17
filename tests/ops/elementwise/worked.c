/* dgmm, on cases whose answers were worked out on paper. */
#include <math.h>

#include "ops/common/worked.h"

/* On M, out of place in each mix of orders and in place in each order. */
static void check_dgmm(cublasSideMode_t side, blas_view_double x, matrix wanted) {
    FOR_EACH_MIX(mix, 2) {
        const blas_view_double A = real_matrix(order_in(mix, 0), real_2x3()),
                               C = real_matrix(order_in(mix, 1), nan_matrix(TYPE_D, 2, 3));
        expect_success(blas_mat_dgmm(gpu, side, A, x, C));
        expect_matrix(C, order_in(mix, 1), wanted);
        expect_matrix(A, order_in(mix, 0), real_2x3());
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
