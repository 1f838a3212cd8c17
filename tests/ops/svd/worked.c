/* The SVD and the pseudo-inverse, on cases whose answers were worked out on paper. */
#include "support/views.h"

static blas_view_double by_columns(matrix a) { return real_matrix(BLAS_COL_MAJOR, a); }

typedef struct {
    matrix u, s, vh;
    int info;
} factors;

static factors svd_of(matrix a) {
    const int64_t k = a.rows < a.cols ? a.rows : a.cols;
    const blas_view_double U = by_columns(constant_matrix(TYPE_D, a.rows, k, 7)),
                           s = real_vector(constant_matrix(TYPE_D, k, 1, 7)),
                           Vh = by_columns(constant_matrix(TYPE_D, k, a.cols, 7));
    int info = -1;
    expect_success(blas_mat_svd(gpu, by_columns(a), U, s, Vh, &info));
    return (factors){fetch(U.data), fetch(s.data), fetch(Vh.data), info};
}

TEST(the_largest_element_of_each_row_of_vh_is_positive_and_u_follows) {
    const factors f = svd_of(MATRIX(TYPE_D, 3, 2, 0, 0, -4, -3, 6, -8));
    expect_close(f.u, normwise(MATRIX(TYPE_D, 3, 2, 0, 0, 0, -1, -1, 0), 8));
    expect_close(f.s, normwise(VECTOR(TYPE_D, 10, 5), 8));
    expect_close(f.vh, normwise(MATRIX(TYPE_D, 2, 2, -0.6L, 0.8L, 0.8L, 0.6L), 8));
}

TEST(zeros_and_ones_have_orthonormal_factors) {
    const matrix identity = normwise(identity_matrix(TYPE_D, 4), 16);
    for (int32_t value = 0; value <= 1; value++) {
        const factors f = svd_of(constant_matrix(TYPE_D, 64, 4, value));
        expect_integer(f.info, 0);
        expect_close(f.s, normwise(VECTOR(TYPE_D, 16 * value, 0, 0, 0), 16));
        expect_close(product(transposed(f.u), f.u), identity);
        expect_close(product(f.vh, transposed(f.vh)), identity);
    }
}

/* The shift of the first sweep is the larger value squared over the smaller, and is squared again.
 * The columns meet at 60 degrees. */
TEST(a_short_column_before_a_long_one_does_not_overflow_a_float) {
    const matrix a = constant_matrix(TYPE_S, 64, 2, 2e5L);
    for (int64_t i = 0; i < 64; i++) set_at(a, i, 1, i < 48 ? 0x1p40L : -0x1p40L);
    const float *const A = place(a, as_matrix(64));
    float *const s = place(zero_matrix(TYPE_S, 2, 1), as_vector(1));
    expect_success(
        blas_mat_svd(gpu, blas_col_major(A, 64, 2, 0), NULL, blas_vector(s, 2, 1), NULL, NULL));
    expect_contents(s, normwise(VECTOR(TYPE_S, 0x1p43L, 8e5L * sqrtl(3)), 16));
}

static bool is_nan_throughout(matrix a) {
    for (int64_t e = 0; e < a.rows * a.cols; e++)
        if (!isnan(creall(at(a, e % a.rows, e / a.rows)))) return false;
    return true;
}

TEST(a_nan_or_an_infinity_is_a_prompt_failure) {
    const matrix twos = constant_matrix(TYPE_D, 4, 4, 2),
                 cases[] = {MATRIX(TYPE_D, 1, 2, 3, NAN), VECTOR(TYPE_D, 3, NAN), twos};
    set_at(twos, 1, 2, INFINITY);
    for (int64_t i = 0; i < COUNT_OF(cases); i++) {
        const factors f = svd_of(cases[i]);
        expect_integer(f.info, 1);
        assert_true(is_nan_throughout(f.u) && is_nan_throughout(f.s) && is_nan_throughout(f.vh));
    }
}

static matrix pinv_of(matrix a, double rtol) {
    const blas_view_double out = by_columns(constant_matrix(TYPE_D, a.cols, a.rows, 7));
    expect_success(blas_mat_pinv(gpu, by_columns(a), rtol, out, NULL));
    return fetch(out.data);
}

TEST(the_pseudo_inverse_of_a_rank_one_matrix_is_its_transpose_over_its_squared_norm) {
    const matrix a = MATRIX(TYPE_D, 2, 3, 1, 2, 2, 2, 4, 4),
                 ones = constant_matrix(TYPE_D, 64, 4, 1);
    expect_close(pinv_of(a, 0), normwise(scaled(1 / 45.0L, transposed(a)), 16));
    expect_close(pinv_of(ones, 0), normwise(scaled(1 / 256.0L, transposed(ones)), 64));

    /* Its second singular value comes out above 2 eps times the first. */
    const matrix rounded = MATRIX(TYPE_D, 2, 2, 8, 10, 36, 45);
    expect_close(pinv_of(rounded, 0), normwise(scaled(1 / 3485.0L, transposed(rounded)), 16));
}

/* A is m×2, with 4 and 4 `ratio` on its diagonal. */
static void expect_kept(int64_t m, long double ratio, double rtol, bool kept) {
    describe_case("%" PRId64 " rows, a ratio of %Lg and an rtol of %g", m, ratio, rtol);
    const matrix a = zero_matrix(TYPE_D, m, 2), wanted = zero_matrix(TYPE_D, 2, m);
    set_at(a, 0, 0, 4);
    set_at(a, 1, 1, 4 * ratio);
    set_at(wanted, 0, 0, rtol < 1 ? 0.25L : 0);
    set_at(wanted, 1, 1, kept ? 0.25L / ratio : 0);
    expect_close(pinv_of(a, rtol), normwise(wanted, 16));
    expect_close(pinv_of(transposed(a), rtol), normwise(transposed(wanted), 16));
}

TEST(pinv_drops_the_values_up_to_rtol_times_the_largest) {
    expect_kept(2, 0.25, 0.24, true);
    expect_kept(2, 0.25, 0.25, false);
    expect_kept(2, 0.25, 1, false);
    expect_kept(2, 0x1p-70L, 0x1p-71, true);
}

TEST(an_rtol_of_0_is_epsilon_times_the_longer_side_from_16_to_1024) {
    const long double epsilon = 0x1p-53L;
    expect_kept(2, 17 * epsilon, 0, true);
    expect_kept(2, 15 * epsilon, 0, false);
    expect_kept(24, 25 * epsilon, 0, true);
    expect_kept(24, 23 * epsilon, 0, false);
    expect_kept(1500, 1100 * epsilon, 0, true);
    expect_kept(1500, 1000 * epsilon, 0, false);
}

/* The sizes reach the kernel for small matrices, and the product of the SVD's factors. */
TEST(a_pseudo_inverse_that_overflows_is_a_failure) {
    for (int64_t m = 3; m <= 70; m += 67) {
        describe_case("%" PRId64 " rows", m);
        const blas_view_double out = by_columns(zero_matrix(TYPE_D, 2, m));
        const matrix a = zero_matrix(TYPE_D, m, 2);
        set_at(a, 0, 0, 0x1p-1040L);
        set_at(a, 1, 1, 0x1p-1040L);
        int info = -1;
        expect_success(blas_mat_pinv(gpu, by_columns(a), 0, out, &info));
        expect_integer(info, 1);
        assert_true(is_nan_throughout(fetch(out.data)));
    }
}
