/* Triangular calls on infinities and the ends of the range, where cuBLAS or OpenBLAS alone would
 * give a wrong answer. */
#include <complex.h>
#include <inttypes.h>
#include <math.h>

#include "support/typed_views.h"

#if ELEMENT_IS_COMPLEX
TEST(a_triangular_solve_divides_as_carefully) {
    const long double ends[] = {ldexpl(1, ilogbl(largest_of(REAL))), 4 * smallest_of(REAL)};
    for (int64_t n = 2; n < 200; n += 128)
        for (int32_t way = 0; way < 6; way++) {
            describe_case("n = %" PRId64 ", way %d", n, way);
            const long double size = ends[way % 2];
            element *const host = all_equal(n * n, 0);
            for (int64_t i = 0; i < n; i++)
                host[i * (n + 1)] = number_of(size, way < 4 ? size : -size);
            const blas_view(element) L = blas_lower(placed(host, n, n)),
                                     b = filled(n, 1, number_of(size / 2, 0));
            expect_success(
                way < 2 ? blas_mat_trsm(gpu, CUBLAS_SIDE_LEFT, 1, L, b)
                        : blas_mat_trsv(gpu, way < 4 ? L : blas_adjoint(blas_transposed(L)), b));
            expect_number(fetched(b)[n - 1], 0.25L - 0.25L * I);
        }
}

TEST(a_trsv_with_no_room_for_workspace_divides_as_carefully) {
    enum { N = 70 };
    const long double size = 4 * smallest_of(REAL);
    element *const host = all_equal((int64_t)N * N, 0);
    for (int64_t i = 0; i < N; i++) host[i * (N + 1)] = number_of(size, size);
    const blas_view(element) b = filled(N, 1, number_of(size / 2, 0));
    blas_ctx *const ctx = context_with_limit(1);
    expect_success_on(ctx, blas_mat_trsv(ctx, blas_lower(placed(host, N, N)), b));
    blas_destroy(ctx);
    expect_number(fetched(b)[N - 1], 0.25L - 0.25L * I);
}
#endif

/* A lower triangle of ones makes running sums, and its inverse differences. */
static void expect_only_the_last_is_infinite(const element *got, int64_t n, bool solve) {
    for (int64_t i = 0; i < n - 1; i++) expect_number(got[i], solve ? i == 0 : i + 1);
    if (ELEMENT_IS_COMPLEX)
        assert_false(isfinite(creall(got[n - 1])));
    else
        expect_number(got[n - 1], INFINITY);
}

TEST(an_infinity_is_not_multiplied_by_the_other_triangle) {
    const int64_t sizes[] = {2, 33, 128, 129, 191, 700};
    for (int64_t i = 0; i < 2 * COUNT_OF(sizes); i++) {
        const int64_t n = sizes[i / 2];
        const bool solve = i % 2;
        const blas_view(element) L = blas_lower(filled(n, n, 1));
        element *const host = all_equal(3 * n, 1);
        host[n - 1] = host[3 * n - 1] = INFINITY;

        describe_case("n = %" PRId64 ", %s", n, solve ? "trsv" : "trmv");
        const blas_view(element) x = placed(host, n, 1), B = placed(host, n, 3),
                                 rows = placed(host, n, 3);
        expect_success(solve ? blas_mat_trsv(gpu, L, x) : blas_mat_trmv(gpu, L, x));
        expect_only_the_last_is_infinite(fetched(x), n, solve);

        describe_case("n = %" PRId64 ", %s", n, solve ? "trsm" : "trmm");
        expect_success(solve ? blas_mat_trsm(gpu, CUBLAS_SIDE_LEFT, 1, L, B)
                             : blas_mat_trmm(gpu, CUBLAS_SIDE_LEFT, 1, L, B));
        expect_only_the_last_is_infinite(fetched(B) + 2 * n, n, solve);
        expect_number(fetched(B)[2 * n - 1], solve ? 0 : n);

        describe_case("n = %" PRId64 ", %s from the right", n, solve ? "trsm" : "trmm");
        const blas_view(element) U = blas_transposed(L), R = blas_transposed(rows);
        expect_success(solve ? blas_mat_trsm(gpu, CUBLAS_SIDE_RIGHT, 1, U, R)
                             : blas_mat_trmm(gpu, CUBLAS_SIDE_RIGHT, 1, U, R));
        expect_only_the_last_is_infinite(fetched(rows), n, solve);
    }
}

/* So many that each team of threads takes several, and the last team fewer. */
TEST(a_small_triangle_takes_many_columns) {
    enum { N = 17, COLUMNS = 4301 };
    const blas_view(element) B = filled(N, COLUMNS, 1);
    expect_success(blas_mat_trmm(gpu, CUBLAS_SIDE_LEFT, 2, blas_lower(filled(N, N, 1)), B));
    const element *const got = fetched(B);
    for (int64_t i = 0; i < (int64_t)N * COLUMNS; i++) expect_number(got[i], 2 * (1 + i % N));
}

TEST(a_triangle_with_no_room_for_workspace_gives_the_same_answers) {
    enum { N = 150 };
    blas_ctx *const ctx =
        blas_create(&(blas_options){.stream = blas_stream(gpu), .memory_limit = 1});
    const blas_view(element) L = blas_lower(filled(N, N, 1));
    element *const host = all_equal(N, 1);
    host[N - 1] = INFINITY;
    const blas_view(element) x = placed(host, N, 1), y = placed(host, N, 1), z = placed(host, N, 1);
    expect_success_on(ctx, blas_mat_trmv(ctx, L, x) |
                               blas_mat_trmm(ctx, CUBLAS_SIDE_LEFT, 1, L, y) |
                               blas_mat_trsm(ctx, CUBLAS_SIDE_LEFT, 1, L, z));
    blas_destroy(ctx);
    expect_only_the_last_is_infinite(fetched(x), N, false);
    expect_only_the_last_is_infinite(fetched(y), N, false);
    expect_only_the_last_is_infinite(fetched(z), N, true);
}
