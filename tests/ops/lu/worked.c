/* LU, its solves and the inverse, on cases whose answers were worked out on paper. */
#include <complex.h>

#include "ops/common/worked.h"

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

/* A = [0 0 2; i 0 0; 0 4 0]. Its two row exchanges do not commute, so their order shows. */
TEST(lu_solve_op_solves_with_a_its_transpose_and_its_adjoint) {
    const cublasOperation_t ops[] = {CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C};
    const double _Complex a[] = {0, I, 0, 0, 0, 4, 2, 0, 0},
                          op_a_times_x[][3] = {{6, I, 8}, {2 * I, 12, 2}, {-2 * I, 12, 2}};
    const blas_view_cdouble A =
        blas_col_major((cuDoubleComplex *)place_bytes(a, sizeof a), 3, 3, 0);
    const blas_view_int pivots = unset_integers(3);
    expect_success(blas_mat_lu(gpu, A, pivots, NULL));
    for (int64_t i = 0; i < COUNT_OF(ops); i++) {
        cuDoubleComplex *const b = place_bytes(op_a_times_x[i], sizeof *op_a_times_x);
        expect_success(blas_mat_lu_solve_op(gpu, ops[i], A, pivots, blas_vector(b, 3, 1)));
        const double _Complex *const x = fetch_bytes(b);
        assert_true(x[0] == 1 && x[1] == 2 && x[2] == 3);
    }
}

typedef struct {
    cublasOperation_t trans;
    blas_view_double A, B;
    blas_view_int pivots;
} given_factors;

static given_factors two_by_two(cublasOperation_t trans) {
    const int pivots[] = {1, 2};
    return (given_factors){trans, real_matrix(BLAS_COL_MAJOR, dominant_matrix(TYPE_D, 2)),
                           real_vector(VECTOR(TYPE_D, 1, 2)),
                           blas_vector((int *)place_bytes(pivots, sizeof pivots), 2, 1)};
}

TEST(lu_solve_op_refuses_a_trans_that_is_no_operation) {
    const given_factors s = two_by_two((cublasOperation_t)3);
    expect_refused(blas_mat_lu_solve_op(gpu, s.trans, s.A, s.pivots, s.B),
                   "trans is 3, but it must be CUBLAS_OP_N, CUBLAS_OP_T or CUBLAS_OP_C");
    expect_rest_unchanged();
}

#ifdef TGBLAS_HOST
static cublasStatus_t solve_with(blas_ctx *ctx, void *user) {
    const given_factors *s = user;
    return blas_mat_lu_solve_op(ctx, s->trans, s->A, s->pivots, s->B);
}

TEST(a_host_replay_refuses_another_trans) {
    given_factors s = two_by_two(CUBLAS_OP_T);
    blas_graph *graph = NULL;
    expect_success(blas_record(gpu, &graph, solve_with, &s));
    s.trans = CUBLAS_OP_N;
    expect_status(blas_replay(gpu, graph), CUBLAS_STATUS_INVALID_VALUE);
    expect_status(blas_check(gpu), CUBLAS_STATUS_INVALID_VALUE);
    expect_substring(blas_message(gpu), "trans differs from the recording");
    expect_success(blas_graph_free(gpu, graph));
    expect_rest_unchanged();
}
#endif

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
