/* blas_banded, on cases worked out on paper. */
#include <math.h>

#include "support/views.h"

/* Of   2 3 . .
 *      1 5 6 .
 *      . 4 8 9
 *      . . 7 1  with NaN in the corners that are not read. */
static blas_view_double storage(blas_order order) {
    return real_matrix(order, MATRIX(TYPE_D, 3, 4, NAN, 3, 6, 9, 2, 5, 8, 1, 1, 4, 7, NAN));
}

static blas_view_double tridiagonal(blas_order order) {
    return blas_banded(storage(order), 4, 1, 1);
}
static blas_view_double counting(void) { return real_vector(VECTOR(TYPE_D, 1, 2, 3, 4)); }

TEST(a_band_multiplies_as_the_matrix_that_it_stands_for) {
    FOR_EACH_MIX(mix, 1) {
        const blas_view_double A = tridiagonal(order_in(mix, 0)), x = counting(), y = counting();
        expect_success(blas_mat_gemv(gpu, 1, A, x, 0, y));
        expect_contents(y.data, VECTOR(TYPE_D, 8, 29, 68, 25));
        expect_success(blas_mat_gemv(gpu, 1, blas_transposed(A), x, 0, y));
        expect_contents(y.data, VECTOR(TYPE_D, 4, 25, 64, 31));
        expect_success(blas_mat_symv(gpu, 1, A, x, 0, y));
        expect_contents(y.data, VECTOR(TYPE_D, 4, 23, 60, 25));
        expect_success(blas_mat_symv(gpu, 1, blas_upper(A), x, 0, y));
        expect_contents(y.data, VECTOR(TYPE_D, 8, 31, 72, 31));
        expect_success(blas_mat_trmv(gpu, blas_lower(A), x));
        expect_contents(x.data, VECTOR(TYPE_D, 2, 11, 32, 25));
        expect_success(blas_mat_trsv(gpu, blas_lower(A), x));
        expect_contents(x.data, VECTOR(TYPE_D, 1, 2, 3, 4));
    }
}

TEST(an_infinity_stays_within_reach_of_the_band) {
    const blas_view_double x = real_vector(VECTOR(TYPE_D, INFINITY, 2, 3, 4)), y = counting();
    expect_success(blas_mat_gemv(gpu, 1, tridiagonal(BLAS_COL_MAJOR), x, 0, y));
    const matrix got = fetch(y.data);
    assert_true(at(got, 1, 0) == INFINITY && at(got, 2, 0) == 68 && at(got, 3, 0) == 25);
}

TEST(a_banded_trmv_needs_no_room) {
    blas_ctx *const ctx = context_with_limit(1);
    const blas_view_double x = counting();
    expect_success_on(ctx, blas_mat_trmv(ctx, blas_upper(tridiagonal(BLAS_COL_MAJOR)), x));
    blas_destroy(ctx);
    expect_contents(x.data, VECTOR(TYPE_D, 8, 28, 60, 4));
}

TEST(a_band_must_fit_its_storage) {
    const blas_view_double S = storage(BLAS_COL_MAJOR), x = counting(), y = counting();
    expect_refused(blas_mat_gemv(gpu, 1, blas_banded(S, 4, 2, 1), x, 0, y), "A is a bad view",
                   "kl 2 and ku 1", "3 rows");
    expect_refused(blas_mat_gemv(gpu, 1, blas_banded(S, 4, -1, 3), x, 0, y), "kl -1 and ku 3");
    expect_refused(blas_mat_gemv(gpu, 1, blas_banded(S, 4, INT64_MAX, INT64_MAX), x, 0, y),
                   "3 rows");
    expect_refused(blas_mat_gemv(gpu, 1, blas_banded(S, -1, 1, 1), x, 0, y), "-1x4 is negative");
    expect_refused(blas_mat_gemv(gpu, 1, blas_banded(S, 5, 1, 1), x, 0, y), "A is 5x4",
                   "y needs 5");
    expect_refused(blas_mat_gemv(gpu, 1, blas_banded(blas_lower(S), 4, 1, 1), x, 0, y), "triangle");
    expect_refused(blas_mat_gemv(gpu, 1, blas_banded(S, 4, 1, 1), x, 0, blas_row(S, 2)),
                   "overlaps A");
    expect_refused(
        blas_mat_gemv(gpu, 1, blas_transposed(blas_banded(S, 4, 1, 1)), x, 0, blas_row(S, 0)),
        "overlaps A");
    expect_rest_unchanged();
}

TEST(other_calls_refuse_a_band) {
    const blas_view_double A = tridiagonal(BLAS_COL_MAJOR), x = counting(),
                           C = real_matrix(BLAS_COL_MAJOR, random_matrix(TYPE_D, 4, 4)),
                           tiny = blas_banded(blas_block(C, 0, 0, 3, 1), 1, 1, 1);
    const char *const band = "is a band matrix";
    double host[16];
    expect_refused(blas_mat_gemm(gpu, 1, A, x, 0, blas_col(C, 0)), band);
    expect_refused(blas_mat_trsm(gpu, CUBLAS_SIDE_LEFT, 1, blas_lower(A), C), band);
    expect_refused(blas_mat_copy(gpu, A, C), band);
    expect_refused(blas_mat_ger(gpu, 1, x, x, A), band);
    expect_refused(blas_mat_lu(gpu, A, unset_integers(4), unset_integers(1)), band);
    expect_refused(blas_mat_solve(gpu, A, C, unset_integers(1)), band);
    expect_refused(blas_mat_cholesky(gpu, blas_lower(A), unset_integers(1)), band);
    expect_refused(blas_mat_cholesky_solve(gpu, blas_lower(A), C), band);
    expect_refused(blas_get(gpu, A, blas_col_major(host, 4, 4, 0)), band);
    expect_refused(blas_vec_scal(gpu, tiny, x), band);
    expect_refused(blas_vec_asum(gpu, x, tiny), band);
    expect_refused(blas_eval(gpu, "C = 2 * A", A, C), band);
    expect_refused(blas_vec_scal(gpu, 2, blas_diag(A)), "part of a 4x4 band matrix");
    expect_rest_unchanged();
}
