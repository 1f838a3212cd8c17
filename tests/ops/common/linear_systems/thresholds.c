/* Systems on each side of the tests by which a solver fails, worked out on paper. */
#include <complex.h>
#include <inttypes.h>
#include <math.h>

#include "support/views.h"

#ifdef TESTS_ON_CPU_H
enum { LONGEST = 50000, LARGEST = 128 };
#elif defined(TGBLAS_HOST)
enum { LONGEST = 10000000, LARGEST = 1024 };
#else
enum { LONGEST = 10000000, LARGEST = 4096 };
#endif

/* On a GPU these reach the one-block kernel, cuSOLVER and the recursive steps. */
static const struct { int64_t n, count; } paths[] = {{2, 1}, {66, 1}, {66, 4}};

#define PLACED(T, host, rows, cols, count)                                                         \
    blas_batch(                                                                                    \
        blas_col_major((T *)place_bytes(host, (size_t)((rows) * (cols) * (count)) * sizeof(T)),    \
                       rows, cols, 0),                                                             \
        count, (rows) * (cols))

static void expect_info(blas_view_int info, int wanted) {
    const int *const found = fetch_integers(info);
    for (int64_t k = 0; k < info.rows; k++) expect_integer(found[k], wanted);
}

/* Identities, whose last 2x2 corner is given by rows. */
static blas_view_cfloat with_corner(int64_t n, int64_t count, const float _Complex corner[4]) {
    float _Complex *const a = test_memory((size_t)(n * n * count) * sizeof *a);
    for (int64_t k = 0; k < count; k++) {
        for (int64_t j = 0; j < n; j++) a[(k * n + j) * n + j] = 1;
        for (int64_t e = 0; e < 4; e++) a[(k * n + n - 2 + e % 2) * n + n - 2 + e / 2] = corner[e];
    }
    return PLACED(cuComplex, a, n, n, count);
}

static blas_view_cfloat last_is(float _Complex value, int64_t n, int64_t count) {
    float _Complex *const b = test_memory((size_t)(n * count) * sizeof *b);
    for (int64_t k = 0; k < count; k++) b[k * n + n - 1] = value;
    return PLACED(cuComplex, b, n, 1, count);
}

/* |l| |u| is 1, and the last pivot is `units` ε i. Taking |re| + |im| for a modulus would double
 * the bound. */
TEST(solve_fails_at_a_pivot_within_8_roundings_and_lu_does_not) {
    for (int64_t p = 0; p < COUNT_OF(paths); p++)
        for (int32_t units = 6; units <= 10; units += 4) {
            const int64_t n = paths[p].n, count = paths[p].count;
            describe_case("%" PRId64 " of size %" PRId64 ", %d roundings", count, n, units);
            const float pivot = (float)units * 0x1p-24f;
            const blas_view_cfloat A = with_corner(n, count,
                                                   (float _Complex[]){1, 1 + I, 0.5f + 0.5f * I,
                                                                      (1 + pivot) * I}),
                                   b = last_is(pivot * I, n, count);
            const blas_view_int info = unset_integers(count), pivots = unset_integers(n * count);
            expect_success(blas_mat_solve(gpu, A, last_is(1, n, count), info));
            expect_info(info, units < 8 ? (int)n : 0);
            expect_success(blas_mat_lu(gpu, A, pivots, info));
            expect_info(info, 0);
            expect_success(blas_mat_lu_solve(gpu, A, pivots, b));
            const float _Complex *const x = fetch_bytes(b.data);
            assert_true(cabsf(x[n * count - 1] - 1) <= 0x1p-22f);
        }
}

/* Dividing by this pivot the plain way, or Smith's, overflows, and the multiplier comes out as 0.
 */
TEST(a_complex_pivot_near_overflow_gives_the_right_multiplier) {
    const float _Complex huge = 2e38f + 2e38f * I;
    for (int64_t p = 0; p < COUNT_OF(paths); p++) {
        const int64_t n = paths[p].n, count = paths[p].count;
        describe_case("%" PRId64 " of size %" PRId64, count, n);
        const blas_view_cfloat A = with_corner(n, count, (float _Complex[]){huge, 0, huge / 2, 1});
        const blas_view_int info = unset_integers(count);
        expect_success(blas_mat_lu(gpu, A, unset_integers(n * count), info));
        expect_info(info, 0);
        const float _Complex *const column =
            (const float _Complex *)fetch_bytes(A.data) + (n - 2) * n;
        assert_true(column[n - 2] == huge && cabsf(column[n - 1] - 0.5f) <= 0x1p-20f);
    }
}

/* The last row is `last`, but for its diagonal element. */
static void expect_cholesky_to_fail_last(int64_t n, float last, float diagonal) {
    describe_case("size %" PRId64 ", %g and %g", n, (double)last, (double)diagonal);
    blas_array(float) A = {0};
    const blas_view_int info = unset_integers(1);
    expect_success(blas_resize(gpu, &A, n, n));
    expect_success(blas_zero(gpu, &A));
    expect_success(blas_vec_fill(gpu, 4, blas_diag(A)));
    expect_success(blas_vec_fill(gpu, last, blas_block(A, n - 1, 1, 1, 1)));
    expect_success(blas_vec_fill(gpu, diagonal, blas_block(A, n - 1, n - 1, 1, 1)));
    expect_success(blas_mat_cholesky(gpu, blas_lower(A), info));
    expect_success(blas_free(gpu, &A));
    expect_info(info, (int)n);
}

TEST(the_library_does_not_hide_a_bad_last_pivot_of_cholesky) {
    const int64_t sizes[] = {128, 1024, 4096};
    for (int64_t i = 0; i < COUNT_OF(sizes) && sizes[i] <= LARGEST; i++) {
        expect_cholesky_to_fail_last(sizes[i], 0, -1);
        expect_cholesky_to_fail_last(sizes[i], 2, 1);
        expect_cholesky_to_fail_last(sizes[i], NAN, 4);
        expect_cholesky_to_fail_last(sizes[i], 0, INFINITY);
    }
}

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
