/* Systems on each side of the test by which blas_mat_lstsq calls a matrix rank-deficient. */
#include <inttypes.h>
#include <math.h>

#include "support/views.h"

#ifdef TGBLAS_EMULATOR
enum { LONGEST = 50000 };
#else
enum { LONGEST = 10000000 };
#endif

/* Fits the last of three columns to the others. Row i of them is rows[i % period], or zeros from
 * row `filled` on. Returns info. */
static int fit(int64_t m, int64_t filled, int64_t period, const float (*rows)[3], float x[2]) {
    float *const host = malloc((size_t)m * sizeof(float[3]));
    assert_non_null(host);
    for (int64_t j = 0; j < 3; j++)
        for (int64_t i = 0; i < m; i++) host[i + j * m] = i < filled ? rows[i % period][j] : 0;
    blas_array(float) table = {0};
    const blas_view_int info = unset_integers(1);
    (void)blas_upload(gpu, &table, host, m, 3);
    free(host);
    expect_success(blas_mat_lstsq(gpu, blas_block(table, 0, 0, m, 2), blas_col(table, 2), info));
    expect_success(blas_get(gpu, blas_block(table, 0, 2, 2, 1), blas_vector(x, 2, 1)));
    expect_success(blas_free(gpu, &table));
    return fetch_integers(info)[0];
}

/* The second column is `units` ε away from the first. */
TEST(the_rank_test_grows_with_the_root_of_the_rows_up_to_1024) {
    const int32_t bounds[][2] = {{16, 32}, {1024, 256}, {5000, 256}};
    float x[2];
    for (int64_t i = 0; i < COUNT_OF(bounds); i++)
        for (int32_t units = bounds[i][1] - 1; units <= bounds[i][1] + 1; units += 2) {
            describe_case("%d rows, %d roundings", bounds[i][0], units);
            const float rows[2][3] = {{1, 1, 1}, {0, (float)units * 0x1p-24f, 0}};
            expect_integer(fit(bounds[i][0], 2, 2, rows, x), units < bounds[i][1] ? 2 : 0);
        }
}

/* The columns are 6800 ε apart. Rounding errors of half the rank test's bound would move the slope
 * by 2%. */
TEST(a_long_fit_to_three_years_is_not_rank_deficient) {
    const float rows[3][3] = {{1, 2020, 2}, {1, 2021, 5}, {1, 2022, 8}};
    const int64_t m = LONGEST < 900000 ? LONGEST : 900000;
    float x[2];
    expect_integer(fit(m, m, 3, rows, x), 0);
    assert_true(fabsf(x[1] - 3) <= 3 * 0.02f && fabsf(x[0] + 6058) <= 6058 * 0.02f);
}

/* Summed term by term, their rounding errors all lean one way. 65536 rows are the most that
 * cuSOLVER gets at once. */
TEST(constant_columns_are_dependent_at_any_length) {
    const int64_t lengths[] = {LONGEST / 7, LONGEST, LONGEST > 65536 ? 65536 : 1024};
    const float rows[][3] = {{1, 0.484919459f, 1}, {0.1f, 0.952229738f, 1}, {0.7f, 0.3f, 1}};
    float x[2];
    for (int64_t i = 0; i < COUNT_OF(lengths); i++)
        for (int64_t r = 0; r < COUNT_OF(rows); r++) {
            describe_case("%" PRId64 " rows of %g", lengths[i], (double)rows[r][1]);
            expect_integer(fit(lengths[i], lengths[i], 1, &rows[r], x), 2);
            assert_true(isnan(x[0]) && isnan(x[1]));
        }
}

/* A reflection of B would overflow on the way. */
TEST(a_right_hand_side_near_overflow_is_fitted) {
    const float rows[3][3] = {{1, 0, 1.5e38f}, {1, 0, 1.5e38f}, {0, 1, 0}};
    const int64_t lengths[] = {3, 5000, 20000};
    float x[2];
    for (int64_t i = 0; i < COUNT_OF(lengths); i++) {
        describe_case("%" PRId64 " rows", lengths[i]);
        expect_integer(fit(lengths[i], 3, 3, rows, x), 0);
        assert_true(fabsf(x[0] / 1.5e38f - 1) <= 0x1p-20f && fabsf(x[1] / 1.5e38f) <= 0x1p-20f);
    }
}

/* A block has many of these matrices, which together are too large for its shared memory. */
TEST(a_large_batch_of_single_rows_is_its_own_r) {
    const matrix a = constant_matrix(TYPE_Z, 256, 64, 2);
    const blas_view_cdouble R = complex_matrix(BLAS_ROW_MAJOR, nan_matrix(TYPE_Z, 256, 64));
    expect_success(
        blas_mat_qr(gpu, blas_rows(complex_matrix(BLAS_ROW_MAJOR, a)), NULL, blas_rows(R)));
    expect_matrix(R, BLAS_ROW_MAJOR, a);
}
