/* info as a host pointer and as NULL. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "support/launches.h"
#include "support/views.h"

typedef enum { LU, CHOLESKY, SOLVE, INVERSE, LSTSQ, SOLVERS } solver;
static const char *const names[] = {"blas_mat_lu", "blas_mat_cholesky", "blas_mat_solve",
                                    "blas_mat_inverse", "blas_mat_lstsq"};

/* On a GPU, these sizes reach the one-block kernel, and cuSOLVER or the recursive algorithm. */
static const int64_t sizes[] = {3, 66};

typedef struct {
    solver solver;
    blas_view_float A, B;
    blas_view_int pivots;
} systems;

/* Each A is 4 I, and each B is all ones. From matrix `bad` on, A has a zero in column 2, or in
 * column 1 after the first such matrix. */
static systems systems_of(solver s, int64_t n, int64_t count, int64_t bad) {
    describe_case("%s, %" PRId64 " of size %" PRId64, names[s], count, n);
    const int64_t nrhs = s == INVERSE ? n : 1;
    float *const a = test_memory((size_t)(n * n * count + 1) * sizeof *a),
                 *const b = test_memory((size_t)(n * nrhs * count + 1) * sizeof *b);
    for (int64_t k = 0; k < count; k++)
        for (int64_t j = 0; j < n; j++)
            a[(k * n + j) * n + j] = k >= bad && j == (k == bad) ? 0 : 4;
    for (int64_t e = 0; e < n * nrhs * count; e++) b[e] = 1;
    float *const A = place_bytes(a, (size_t)(n * n * count + 1) * sizeof *a),
                 *const B = place_bytes(b, (size_t)(n * nrhs * count + 1) * sizeof *b);
    return (systems){s, blas_batch(blas_col_major(A, n, n, 0), count, n * n),
                     blas_batch(blas_col_major(B, n, nrhs, 0), count, n * nrhs),
                     blas_slice(unset_integers(n * count + 1), 0, n * count, 1)};
}

static cublasStatus_t run(blas_ctx *ctx, const systems *s, int *info) {
    switch (s->solver) {
    case LU: return blas_mat_lu(ctx, s->A, s->pivots, info);
    case CHOLESKY: return blas_mat_cholesky(ctx, s->A, info);
    case SOLVE: return blas_mat_solve(ctx, s->A, s->B, info);
    case INVERSE: return blas_mat_inverse(ctx, s->A, s->B, info);
    default: return blas_mat_lstsq(ctx, s->A, s->B, info);
    }
}

/* The last element of each result. */
static void expect_results(const systems *s, int64_t bad) {
    const blas_view_float result = s->solver < SOLVE ? s->A : s->B;
    const float *const values = fetch_bytes(result.data);
    const float right = s->solver == LU ? 4 : s->solver == CHOLESKY ? 2 : 0.25f;
    for (int64_t k = 0; k < result.count; k++) {
        const float last = values[(k + 1) * result.rows * result.cols - 1];
        assert_true(k >= bad && s->solver != LU ? isnan(last) : last == right);
    }
}

static void expect_reported(blas_ctx *ctx, cublasStatus_t status, solver s, int64_t matrix) {
    char start[80];
    (void)snprintf(start, sizeof start, "%s: matrix %" PRId64 " fails at column 2: ", names[s],
                   matrix);
    expect_status(status, CUBLAS_STATUS_INVALID_VALUE);
    expect_substring(blas_message(ctx), start);
}

#define FOR_EACH_CASE(s, n) for (int64_t i = 0, s, n; s = i / 2, n = sizes[i % 2], s < SOLVERS; i++)

TEST(a_host_info_is_set_and_leaves_the_status_alone) {
    FOR_EACH_CASE(s, n)
    for (int64_t bad = 0; bad < 2; bad++) {
        const systems one = systems_of((solver)s, n, 1, bad);
        int info = -1;
        expect_success(run(gpu, &one, &info));
        expect_integer(info, bad ? 0 : 2);
        expect_success(blas_check(gpu));
        expect_results(&one, bad);
    }
}

TEST(without_an_info_the_next_check_reports_the_first_matrix_that_fails) {
    FOR_EACH_CASE(s, n) {
        const int64_t count = n == 3 ? 300 : 4;
        for (int64_t bad = count / 2; bad <= count; bad += count / 2) {
            const systems batch = systems_of((solver)s, n, count, bad);
            expect_success(run(gpu, &batch, NULL));
            if (bad < count) expect_reported(gpu, blas_check(gpu), (solver)s, bad);
            expect_success(blas_check(gpu));
            expect_results(&batch, bad);
        }
    }
}

TEST(a_call_with_a_host_info_does_its_work_and_then_reports_an_earlier_failure) {
    const systems singular = systems_of(SOLVE, 3, 1, 0);
    for (int64_t n = 0; n <= 3; n += 3) {
        const systems regular = systems_of(INVERSE, n, 1, 1);
        int info = -1;
        expect_success(blas_mat_solve(gpu, singular.A, singular.B, NULL));
        expect_reported(gpu, run(gpu, &regular, &info), SOLVE, 0);
        expect_integer(info, 0);
        expect_reported(gpu, blas_check(gpu), SOLVE, 0);
        if (n) expect_results(&regular, 1);
    }
}

TEST(a_host_info_for_a_batch_is_refused) {
    for (int32_t s = 0; s < SOLVERS; s++) {
        const systems batch = systems_of((solver)s, 3, 2, 2);
        int info[] = {-1, -1};
        expect_status(run(gpu, &batch, info), CUBLAS_STATUS_INVALID_VALUE);
        expect_substring(blas_message(gpu), "the batch has 2; pass NULL, or an array of int");
        expect_integer(info[0], -1);
        expect_rest_unchanged();
    }
}

static cublasStatus_t without_info(blas_ctx *ctx, void *user) { return run(ctx, user, NULL); }
static cublasStatus_t with_host_info(blas_ctx *ctx, void *user) {
    return run(ctx, user, &(int){0});
}

/* The context is new, so its first failure flag is made while it records. */
TEST(a_graph_reports_a_failure_at_each_replay_but_takes_no_host_info) {
    blas_ctx *const ctx = context_with_limit(0);
    for (int64_t i = 0; i < COUNT_OF(sizes); i++) {
        systems batch = systems_of(SOLVE, sizes[i], 4, 3), one = systems_of(SOLVE, sizes[i], 1, 1);
        blas_graph *graph = NULL;
        expect_success_on(ctx, blas_record(ctx, &graph, without_info, &batch));
        expect_success_on(ctx, blas_check(ctx));
        for (int32_t replay = 0; replay < 2; replay++) {
            expect_success_on(ctx, blas_replay(ctx, graph));
            expect_reported(ctx, blas_check(ctx), SOLVE, 3);
        }
        expect_success_on(ctx, blas_graph_free(ctx, graph));
        expect_status(blas_record(ctx, &(blas_graph *){NULL}, with_host_info, &one),
                      CUBLAS_STATUS_INVALID_VALUE);
        expect_status(blas_check(ctx), CUBLAS_STATUS_INVALID_VALUE);
        expect_substring(blas_message(ctx), "waits");
    }
    blas_destroy(ctx);
}

#ifdef KERNELS_OF
TEST(without_an_info_a_small_batch_takes_one_launch_and_no_workspace) {
    blas_ctx *const ctx = context_with_limit(1);
    const systems batch = systems_of(SOLVE, 3, 300, 7);
    const int64_t before = launches_of(ctx, NULL);
    expect_success_on(ctx, run(ctx, &batch, NULL));
    expect_integer(launches_of(ctx, NULL), before + 1);
    expect_reported(ctx, blas_check(ctx), SOLVE, 7);
    blas_destroy(ctx);
}
#endif
