/* Least squares and QR, on cases whose answers were worked out on paper. */
#include "ops/common/worked.h"

TEST(lstsq_solves_all_of_65537_matrices) {
    FOR_EACH_MIX(mix, 1) {
        const blas_order order = order_in(mix, 0);
        const blas_view_double A = many(order, a_of), B = many(order, a_times_x);
        const blas_view_int info = unset_integers(MANY);
        expect_success(blas_mat_lstsq(gpu, A, B, info));
        expect_many(B, order, x_of);
        expect_all(info, 0);
        expect_rest_unchanged();
    }
}

TEST(qr_gives_r_a_diagonal_that_is_not_negative) {
    const matrix a = MATRIX(TYPE_Z, 3, 2, -3, -3, 4 * I, 4 * I, 0, -2 * I),
                 q = MATRIX(TYPE_Z, 3, 2, -0.6L, 0, 0.8L * I, 0, 0, -I),
                 r = MATRIX(TYPE_Z, 2, 2, 5, 5, 0, 2);
    FOR_EACH_MIX(mix, 2) {
        const blas_view_cdouble Q = complex_matrix(order_in(mix, 1), nan_matrix(TYPE_Z, 3, 2)),
                                R = complex_matrix(order_in(mix, 1), nan_matrix(TYPE_Z, 2, 2));
        expect_success(blas_mat_qr(gpu, complex_matrix(order_in(mix, 0), a), Q, R));
        expect_matrix(Q, order_in(mix, 1), normwise(q, 8));
        expect_matrix(R, order_in(mix, 1), normwise(r, 8));
        expect_rest_unchanged();
    }
}

/* cuSOLVER's ormqr refuses so many rows. The columns are (1, 1, ...) and (0, 2, 0, 2, ...). A sum
 * of M terms may be off by sqrt(M) roundings. */
TEST(a_matrix_of_9_million_rows_is_factored) {
    enum { ROOT = 3000, M = ROOT * ROOT };
    float *const a = test_memory(sizeof(float[2][M])),
                 *const Q = place_bytes(a, sizeof(float[2][M])),
                 *const R = place(zero_matrix(TYPE_S, 2, 2), as_matrix(2));
    for (int64_t i = 0; i < M; i++) a[i] = 1, a[M + i] = (float)(i % 2 * 2);
    const float *const A = place_bytes(a, sizeof(float[2][M]));
    expect_success(blas_mat_qr(gpu, blas_col_major(A, M, 2, 0), blas_col_major(Q, M, 2, 0),
                               blas_col_major(R, 2, 2, 0)));
    expect_contents(R, normwise(MATRIX(TYPE_S, 2, 2, ROOT, ROOT, 0, ROOT), ROOT));

    const float *const q = fetch_bytes(Q);
    double squares = 0;
    for (int64_t e = 0; e < INT64_C(2) * M; e++) {
        const double error = q[e] - (e < M || e % 2 ? 1.0 : -1.0) / ROOT;
        squares += error * error;
    }
    if (!(sqrt(squares) < ROOT * FLT_EPSILON)) fail_at(HERE, "Q is off by %g", sqrt(squares));
}
