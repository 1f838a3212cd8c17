/* Batches at cuBLAS's limits: more matrices than a grid's 65,535 rows, a larger one than matinv
 * takes, and a singular one. */
#include <float.h>
#include <math.h>

#include "support/views.h"

enum { MANY = 65537 };

typedef struct {
    double at[2][2];
} square;

/* Matrix k of a batch, from t = k / MANY, so that no two are alike. */
typedef square formula(double t);

static square times(square a, square b) {
    square c = {{{0}}};
    for (int32_t i = 0; i < 2; i++)
        for (int32_t j = 0; j < 2; j++)
            c.at[i][j] = a.at[i][0] * b.at[0][j] + a.at[i][1] * b.at[1][j];
    return c;
}

static square a_of(double t) { return (square){{{1, 3 + t}, {4 + t, 1}}}; }
static square x_of(double t) { return (square){{{1, t}, {2 - t, -1}}}; }
static square a_times_x(double t) { return times(a_of(t), x_of(t)); }
static square lower_times_x(double t) { return times((square){{{1, 0}, {4 + t, 1}}}, x_of(t)); }

/* The rows change places. */
static square factors_of_a(double t) {
    return (square){{{4 + t, 1}, {1 / (4 + t), 3 + t - 1 / (4 + t)}}};
}

static square inverse_of_a(double t) {
    const double det = 1 - (3 + t) * (4 + t);
    return (square){{{1 / det, -(3 + t) / det}, {-(4 + t) / det, 1 / det}}};
}

static double *in_memory(blas_order order, formula *f) {
    double *const host = test_memory(sizeof(square) * MANY);
    for (int64_t k = 0; k < MANY; k++) {
        const square a = f((double)k / MANY);
        for (int64_t e = 0; e < 4; e++)
            host[4 * k + e] = order == BLAS_ROW_MAJOR ? a.at[e / 2][e % 2] : a.at[e % 2][e / 2];
    }
    return host;
}

static blas_view_double many(blas_order order, formula *f) {
    double *const p = place_bytes(in_memory(order, f), sizeof(square) * MANY);
    const blas_view_double first =
        order == BLAS_ROW_MAJOR ? blas_row_major(p, 2, 2, 0) : blas_col_major(p, 2, 2, 0);
    return blas_batch(first, MANY, 4);
}

/* At most 16 roundings lie behind an element, on numbers under 8 and a condition number under 3. */
#define expect_many(batch, order, f) expect_many_at(HERE, batch, order, f)
static void expect_many_at(source_line where, blas_view_double batch, blas_order order,
                           formula *f) {
    const double *const got = fetch_bytes_at(where, batch.data), *const wanted =
                                                                     in_memory(order, f);
    for (int64_t i = 0; i < INT64_C(4) * MANY; i++)
        if (!(fabs(got[i] - wanted[i]) <= 16 * 8 * 3 * DBL_EPSILON))
            fail_at(where, "element %" PRId64 " of matrix %" PRId64 " is %.17g, wanted %.17g",
                    i % 4, i / 4, got[i], wanted[i]);
}

#define expect_all(integers, wanted) expect_all_at(HERE, #integers, integers, wanted)
static void expect_all_at(source_line where, const char *name, blas_view_int integers, int wanted) {
    const int *const got = fetch_integers(integers);
    for (int64_t i = 0; i < integers.rows; i++)
        if (got[i] != wanted)
            fail_at(where, "%s[%" PRId64 "] is %d, wanted %d", name, i, got[i], wanted);
}

TEST(gemm_computes_all_of_65537_matrices) {
    FOR_EACH_MIX(mix, 1) {
        const blas_order order = order_in(mix, 0);
        const blas_view_double A = many(order, a_of), X = many(order, x_of), C = many(order, a_of);
        expect_success(blas_mat_gemm(gpu, 1, A, X, 0, C));
        expect_many(C, order, a_times_x);
    }
}

TEST(trsm_solves_all_of_65537_matrices) {
    FOR_EACH_MIX(mix, 1) {
        const blas_order order = order_in(mix, 0);
        const blas_view_double A = many(order, a_of), B = many(order, lower_times_x);
        expect_success(blas_mat_trsm(gpu, CUBLAS_SIDE_LEFT, 1, blas_lower(A), B));
        expect_many(B, order, x_of);
    }
}

TEST(lu_factors_all_of_65537_matrices) {
    FOR_EACH_MIX(mix, 1) {
        const blas_order order = order_in(mix, 0);
        const blas_view_double A = many(order, a_of);
        const blas_view_int pivots = unset_integers(INT64_C(2) * MANY), info = unset_integers(MANY);
        expect_success(blas_mat_lu(gpu, A, pivots, info));
        expect_many(A, order, factors_of_a);
        expect_all(pivots, 2);
        expect_all(info, 0);
    }
}

TEST(lu_solve_solves_all_of_65537_matrices) {
    const size_t bytes = sizeof(int) * 2 * MANY;
    int *const twos = test_memory(bytes);
    for (size_t i = 0; i < bytes / sizeof *twos; i++) twos[i] = 2;
    const int *const pivots = place_bytes(twos, bytes);
    FOR_EACH_MIX(mix, 1) {
        const blas_order order = order_in(mix, 0);
        const blas_view_double A = many(order, factors_of_a), B = many(order, a_times_x);
        expect_success(blas_mat_lu_solve(gpu, A, blas_col_major(pivots, 2, MANY, 0), B));
        expect_many(B, order, x_of);
        expect_rest_unchanged();
    }
}

TEST(inverse_inverts_all_of_65537_matrices) {
    FOR_EACH_MIX(mix, 1) {
        const blas_order order = order_in(mix, 0);
        const blas_view_double A = many(order, a_of), out = many(order, x_of);
        const blas_view_int info = unset_integers(MANY);
        expect_success(blas_mat_inverse(gpu, A, out, info));
        expect_many(out, order, inverse_of_a);
        expect_all(info, 0);
        expect_rest_unchanged();
    }
}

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

TEST(inverse_takes_a_33_by_33_matrix) {
    const int64_t n = 33;
    const matrix a = dominant_matrix(TYPE_D, n);
    FOR_EACH_MIX(mix, 2) {
        const blas_view_double A = real_matrix(order_in(mix, 0), a),
                               out = real_matrix(order_in(mix, 1), zero_matrix(TYPE_D, n, n));
        const blas_view_int info = unset_integers(1);
        expect_success(blas_mat_inverse(gpu, A, out, info));
        const matrix inverse = as_stored(order_in(mix, 1), fetch(out.data));
        expect_close(normwise(product(a, inverse), 3 * n), identity_matrix(TYPE_D, n));
        expect_all(info, 0);
        expect_rest_unchanged();
    }
}

/* 2 I, and a matrix of rank one. Both are symmetric, so the memory serves either order. */
static blas_view_double regular_and_singular(blas_order order) {
    static const double host[] = {2, 0, 0, 2, 1, 2, 2, 4};
    double *const p = place_bytes(host, sizeof host);
    const blas_view_double first =
        order == BLAS_ROW_MAJOR ? blas_row_major(p, 2, 2, 0) : blas_col_major(p, 2, 2, 0);
    return blas_batch(first, 2, 4);
}

static void expect_second_is_singular(blas_view_int info, blas_view_double result, exact diagonal) {
    expect_success(blas_check(gpu));
    expect_integer(fetch_integers(info)[0], 0);
    expect_integer(fetch_integers(info)[1], 2);
    const double *const first = fetch_bytes(result.data);
    expect_close(VECTOR(TYPE_D, first[0], first[1], first[2], first[3]),
                 VECTOR(TYPE_D, diagonal, 0, 0, diagonal));
}

TEST(lu_reports_a_singular_member_in_info_and_factors_the_rest) {
    FOR_EACH_MIX(mix, 1) {
        const blas_view_double A = regular_and_singular(order_in(mix, 0));
        const blas_view_int pivots = unset_integers(4), info = unset_integers(2);
        expect_success(blas_mat_lu(gpu, A, pivots, info));
        expect_second_is_singular(info, A, 2);
    }
}

TEST(inverse_reports_a_singular_member_in_info_and_inverts_the_rest) {
    FOR_EACH_MIX(mix, 1) {
        const blas_view_double A = regular_and_singular(order_in(mix, 0)),
                               out = regular_and_singular(order_in(mix, 0));
        const blas_view_int info = unset_integers(2);
        expect_success(blas_mat_inverse(gpu, A, out, info));
        expect_second_is_singular(info, out, 0.5);
    }
}
