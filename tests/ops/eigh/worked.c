/* eigh, on cases whose answers were worked out on paper. */
#include "ops/solver/norms.h"
#include "support/views.h"

TEST(eigh_reads_only_the_marked_triangle) {
    const matrix lower = MATRIX(TYPE_D, 3, 3, 2, 99, NAN, 1, 2, -7, 0, 1, 2);
    FOR_EACH_MIX(mix, 1) {
        const blas_view_double A = real_matrix(order_in(mix, 0), lower);
        const blas_view_double views[] = {A, blas_lower(A), blas_upper(blas_transposed(A))};
        for (int64_t i = 0; i < COUNT_OF(views); i++) {
            const blas_view_double w = real_vector(zero_matrix(TYPE_D, 3, 1));
            expect_success(blas_mat_eigh(gpu, views[i], w, NULL, NULL));
            expect_contents(w.data, normwise(VECTOR(TYPE_D, 2 - sqrtl(2), 2, 2 + sqrtl(2)), 8));
        }
        expect_rest_unchanged();
    }
}

static void expect_eigenpairs(matrix a, matrix values, matrix vectors) {
    FOR_EACH_MIX(mix, 1) {
        const blas_order order = order_in(mix, 0);
        const blas_view_cdouble V = complex_matrix(order, zero_matrix(TYPE_Z, 2, 2));
        const blas_view_double w = real_vector(zero_matrix(TYPE_D, 2, 1));
        expect_success(blas_mat_eigh(gpu, complex_matrix(order, a), w, V, NULL));
        expect_contents(w.data, normwise(values, 8));
        expect_matrix(V, order, normwise(vectors, 8));
    }
}

TEST(the_largest_element_of_each_eigenvector_is_positive) {
    const long double r = 1 / sqrtl(5);
    const matrix values = VECTOR(TYPE_D, 1, 6), vectors = MATRIX(TYPE_D, 2, 2, -r, 2 * r, 2 * r, r);
    const blas_view_double A = real_matrix(BLAS_COL_MAJOR, MATRIX(TYPE_D, 2, 2, 5, 2, 2, 2)),
                           V = real_matrix(BLAS_COL_MAJOR, zero_matrix(TYPE_D, 2, 2)),
                           w = real_vector(zero_matrix(TYPE_D, 2, 1));
    expect_success(blas_mat_eigh(gpu, A, w, V, NULL));
    expect_contents(w.data, normwise(values, 8));
    expect_contents(V.data, normwise(vectors, 8));
    expect_eigenpairs(MATRIX(TYPE_Z, 2, 2, 5, 2 * I, -2 * I, 2), values,
                      MATRIX(TYPE_Z, 2, 2, -r * I, 2 * r, 2 * r, -r * I));
}

/* u uᵀ, with u = (x, -1), has the eigenvectors (1, x) and u. */
TEST(an_earlier_element_within_1_percent_of_the_largest_sets_the_sign) {
    for (int32_t within = 0; within < 2; within++) {
        const long double x = within ? 127.0L / 128 : 126.0L / 128, r = 1 / sqrtl(1 + x * x),
                          sign = within ? 1 : -1;
        expect_eigenpairs(MATRIX(TYPE_Z, 2, 2, x * x, -x, -x, 1), VECTOR(TYPE_D, 0, 1 + x * x),
                          MATRIX(TYPE_Z, 2, 2, r, sign * x * r, x * r, -sign * r));
    }
}

/* Decomposes `count` copies of the Hermitian matrix `a`, several times. */
static void expect_spectrum(const cuComplex *a, const long double *wanted, int64_t n, int64_t count,
                            int32_t calls) {
    blas_array(cuComplex) A = {0}, V = {0};
    blas_array(float) w = {0};
    cuComplex *const vectors = test_memory((size_t)(n * n * count) * sizeof *vectors);
    float *const values = test_memory((size_t)(n * count) * sizeof *values);
    for (int64_t item = 0; item < count; item++)
        memcpy(vectors + item * n * n, a, (size_t)(n * n) * sizeof *a);
    expect_success(blas_upload(gpu, &A, vectors, n, n, count));
    expect_success(blas_resize(gpu, &V, n, n, count));
    expect_success(blas_resize(gpu, &w, n, 1, count));

    for (int32_t call = 0; call < calls; call++) {
        describe_case("%" PRId64 " of size %" PRId64 ", call %d", count, n, call);
        expect_success(blas_zero(gpu, &V));
        expect_success(blas_zero(gpu, &w));
        expect_success(blas_mat_eigh(gpu, A, w, V, NULL));
        expect_success(blas_download(gpu, &w, values));
        expect_success(blas_download(gpu, &V, vectors));
        for (int64_t item = 0; item < count; item++) {
            const factor v = {{vectors + item * n * n, TYPE_C, n, n, 1, n}, WHOLE, false};
            const bool seen = item && !memcmp(vectors, v.entries.data, (size_t)(n * n) * sizeof *a);
            const long double error =
                seen ? 0 : distance(CHAIN(adjoint_of(v), v), (chain){0}, n, n);
            if (!(test_ratio(TYPE_C, error, n) < MOST_RATIO))
                fail_at(HERE, "in matrix %" PRId64 ", V^H V - I is %Lg", item, error);
            for (int64_t i = 0; i < n; i++) {
                const float got = values[item * n + i];
                if (!(test_ratio(TYPE_C, fabsl(got - wanted[i]), wanted[n - 1]) < MOST_RATIO))
                    fail_at(HERE, "value %" PRId64 " of matrix %" PRId64 " is %.9g, wanted %.9Lg",
                            i, item, (double)got, wanted[i]);
            }
        }
    }
    expect_success(blas_free(gpu, &A));
    expect_success(blas_free(gpu, &V));
    expect_success(blas_free(gpu, &w));
}

/* tridiag(-i, 2, i) */
TEST(the_eigenvectors_of_a_batch_stay_orthonormal_on_later_calls) {
    const int64_t count = strcmp(TGBLAS_BACKEND, "host") == 0 ? 2 : 512;
    for (int64_t n = 40; n <= 80; n += 40) {
        cuComplex *const a = test_memory((size_t)(n * n) * sizeof *a);
        long double *const wanted = test_memory((size_t)n * sizeof *wanted);
        for (int64_t i = 0; i < n; i++) {
            a[i * n + i].x = 2;
            if (i > 0) a[(i - 1) * n + i].y = -1, a[i * n + i - 1].y = 1;
            wanted[i] = 2 - 2 * cosl((i + 1) * acosl(-1) / (n + 1));
        }
        expect_spectrum(a, wanted, n, count, 4);
    }
}

#ifndef TGBLAS_HOST
TEST(a_batch_of_2_200_000_does_not_overflow_a_workspace_size) {
    const cuComplex a[] = {{2, 0}, {1, 0}, {1, 0}, {2, 0}};
    expect_spectrum(a, (const long double[]){1, 3}, 2, 2200000, 1);
}
#endif

#ifndef TGBLAS_EMULATOR
/* v vᵀ, with v[i] = 2^-(i mod 32). Its one value that is not 0 is |v|² = 32 × 4/3. */
TEST(a_large_matrix_of_rank_one_converges) {
    enum { N = 1024 };
    float *const a = test_memory(sizeof(float[N][N])), *const V =
                                                           place_bytes(a, sizeof(float[N][N]));
    for (int32_t e = 0; e < N * N; e++) a[e] = ldexpf(1, -(e / N % 32 + e % 32));
    float *const A = place_bytes(a, sizeof(float[N][N])), *const w =
                                                              place(zero_matrix(TYPE_S, N, 1),
                                                                    as_vector(1));
    expect_success(blas_mat_eigh(gpu, blas_col_major(A, N, N, 0), blas_vector(w, N, 1),
                                 blas_col_major(V, N, N, 0), NULL));
    const matrix wanted = zero_matrix(TYPE_S, N, 1);
    set_at(wanted, N - 1, 0, 128.0L / 3);
    expect_contents(w, normwise(wanted, 32));
    const float *const last = (const float *)fetch_bytes(V) + (ptrdiff_t)N * (N - 1);
    for (int32_t i = 0; i < N; i++)
        assert_true(test_ratio(TYPE_S, fabsl(last[i] - a[i] / sqrtl(128.0L / 3)), 1) < MOST_RATIO);
}
#endif
