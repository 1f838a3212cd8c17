/* Determinants of singular matrices, of NaNs and infinities, and at the ends of the range. */
#include <inttypes.h>

#include "support/typed_views.h"

/* On a GPU these take the fused path with a warp and with a few lanes for each matrix, cuSOLVER,
 * and the recursive LU. */
static const struct { int64_t n, count; } paths[] = {{4, 1}, {12, 256}, {66, 1}, {66, 2}};

typedef struct {
    exact det, sign;
    long double logabs;
} results;

/* The results for the last matrix of a batch of identities. The others must not be affected. */
static results results_for(const element *last, int64_t n, int64_t count) {
    element *const a = all_equal(n * n * count, 0);
    for (int64_t j = 0; j < n * count; j++) a[j * n + j % n] = 1;
    memcpy(a + n * n * (count - 1), last, (size_t)(n * n) * sizeof *a);
    const blas_view(element) A =
        blas_batch(blas_block(placed(a, n, n * count), 0, 0, n, n), count, n * n),
                             det = filled(count, 1, 7), sign = filled(count, 1, 7);
    real *const logabs = place_bytes(all_equal(count, 7), (size_t)count * sizeof(real));
    expect_success(blas_mat_det(gpu, A, det));
    expect_success(blas_mat_slogdet(gpu, A, sign, blas_vector(logabs, count, 1)));
    const element *const dets = fetched(det), *const signs = fetched(sign);
    const real *const logs = fetch_bytes(logabs);
    for (int64_t k = 0; k < count - 1; k++)
        assert_true(dets[k] == 1 && signs[k] == 1 && logs[k] == 0);
    return (results){dets[count - 1], signs[count - 1], logs[count - 1]};
}

/* On every path, an identity with this 4x4 corner, given by rows, has the determinant `det`. A
 * logarithm and a complex sign may have a few roundings; all else is exact. */
static void expect_det(const char *what, const element corner[4][4], exact det) {
    for (int64_t p = 0; p < COUNT_OF(paths); p++) {
        const int64_t n = paths[p].n;
        describe_case("%s, %" PRId64 " of size %" PRId64, what, paths[p].count, n);
        element *const a = all_equal(n * n, 0);
        for (int64_t j = 0; j < n; j++) a[j * n + j] = 1;
        for (int64_t e = 0; e < 16; e++) a[e % 4 * n + e / 4] = corner[e / 4][e % 4];
        const results got = results_for(a, n, paths[p].count);
        const long double logabs = logl(cabsl(det)), tolerance = 4 * epsilon_of(ELEMENT);
        expect_number(got.det, round_to(ELEMENT, det));
        if (isfinite(logabs)) {
            assert_true(cabsl(got.sign - det / cabsl(det)) <= tolerance);
            assert_true(fabsl(got.logabs - logabs) <= tolerance * fabsl(logabs));
        } else {
            expect_number(got.sign, det);
            expect_number(got.logabs, logabs);
        }
    }
}
#define EXPECT_DET(what, det, ...) expect_det(what, (const element[4][4]){__VA_ARGS__}, det)

/* 2^exponent, where the exponent is scaled from float's range to the element's. */
static real power(int exponent) {
    return (real)ldexpl(1, sizeof(real) == 4 ? exponent : 8 * exponent);
}

static real largest_power(void) { return (real)ldexpl(1, ilogbl(largest_of(ELEMENT))); }

TEST(a_product_that_leaves_the_range_and_comes_back_is_exact) {
    const real big = power(100), small = power(-100);
    EXPECT_DET("up first", -1, {big}, {0, big}, {0, 0, -small}, {0, 0, 0, small});
    EXPECT_DET("down first", 1, {small}, {0, small}, {0, 0, big}, {0, 0, 0, big});
}

TEST(a_determinant_out_of_range_keeps_its_sign_and_logarithm) {
    const real big = power(39), small = power(-39);
    EXPECT_DET("overflow", -powl(big, 4), {0, big}, {big}, {0, 0, big}, {0, 0, 0, big});
    EXPECT_DET("underflow", powl(small, 4), {small}, {0, small}, {0, 0, small}, {0, 0, 0, small});
}

/* Without equilibration, the second pivot would overflow, or be subnormal. */
TEST(matrices_at_the_ends_of_the_range_are_factored) {
    const real top = largest_power(), least = (real)smallest_of(ELEMENT);
    EXPECT_DET("huge", 2 * powl(top, 2), {top, top}, {-top, top}, {0, 0, 1}, {0, 0, 0, 1});
    EXPECT_DET("subnormal", 2 * powl(least, 2), {least, least}, {-least, least}, {0, 0, 1},
               {0, 0, 0, 1});
#if ELEMENT_IS_COMPLEX
    const element z = number_of(top, top);
    EXPECT_DET("huge in both parts", (exact)z / top, {z}, {z, 1 / top}, {0, 0, 1}, {0, 0, 0, 1});
#endif
}

/* In the first, a plain LU's multiplier would underflow. In the second, scaling the rows and
 * columns to about 1 would lose the middle pivot. */
TEST(rows_and_columns_of_very_different_sizes_keep_their_determinant) {
    const real big = power(100), small = power(-100);
    EXPECT_DET("rows", 1, {big, big}, {small, 2 * small}, {0, 0, 1}, {0, 0, 0, 1});
    EXPECT_DET("triangle", small, {1, big}, {0, small, big}, {0, 0, 1}, {0, 0, 0, 1});
}

TEST(a_zero_pivot_gives_zero_whatever_the_other_pivots) {
    const real top = largest_power();
    EXPECT_DET("equal rows", 0, {1, 2}, {1, 2}, {0, 0, -1}, {0, 0, 0, 1});
    EXPECT_DET("zero row and column", 0, {0}, {0, top}, {0, 0, top}, {0, 0, 0, top});
}

TEST(a_nan_or_an_infinity_gives_nan_even_after_a_zero_pivot) {
    const element nan = number_of(NAN, NAN),
                  bad[] = {number_of(INFINITY, 0), ELEMENT_IS_COMPLEX ? number_of(0, NAN) : nan};
    for (int64_t i = 0; i < COUNT_OF(bad); i++) {
        EXPECT_DET("above the diagonal", nan, {1, 0, 0, bad[i]}, {0, 1}, {0, 0, 1}, {0, 0, 0, 1});
        EXPECT_DET("after a zero pivot", nan, {0}, {0, 1}, {0, 0, 1}, {0, 0, bad[i], 1});
    }
}

/* A bidiagonal corner that needs no equilibration. Each step exchanges rows, so that the fourth
 * pivot is the product of the four small elements. */
TEST(a_subnormal_pivot_counts_as_zero_on_every_path) {
    const real small = power(-35);
    for (int64_t p = 1; p < COUNT_OF(paths); p++) {
        const int64_t n = paths[p].n;
        describe_case("%" PRId64 " of size %" PRId64, paths[p].count, n);
        element *const a = all_equal(n * n, 0);
        for (int64_t j = 0; j < n; j++) a[j * n + j] = j < 4 ? small : 1;
        for (int64_t j = 0; j < 3; j++) a[j * n + j + 1] = 1;
        if (sizeof(real) == 8) a[0] = (real)0x1p-200;
        const results got = results_for(a, n, paths[p].count);
        assert_true(got.det == 0 && got.sign == 0 && got.logabs == -(long double)INFINITY);
    }
}

/* In Wilkinson's matrix, each step of the elimination doubles the last column. */
TEST(factors_that_overflow_give_nan) {
    for (int64_t count = 1; count <= 2; count++) {
        const int64_t n = 66;
        element *const a = all_equal(n * n, 0);
        for (int64_t j = 0; j < n; j++)
            for (int64_t i = 0; i < n; i++)
                a[j * n + i] = i == j || j == n - 1 ? power(50) : i > j ? -power(50) : 0;
        const results got = results_for(a, n, count);
        assert_true(isnan(creall(got.det)) && isnan(creall(got.sign)) && isnan(got.logabs));
    }
}
