/* Contexts are independent, and threads that share one take turns. cmocka is not thread-safe, so
 * the threads only report. */
#include <pthread.h>

#include "support/arrays.h"

enum { THREADS = 8, LENGTH = 256, ROUNDS = 50 };

typedef struct {
    double step, sum;
    cublasStatus_t status;
} job;

/* Adds step to each of LENGTH zeros ROUNDS times, from a new array each time, and sums them. */
static void *accumulate(void *argument) {
    job *const mine = argument;
    blas_ctx *const ctx = blas_create(NULL);
    blas_array(double) total = {0}, step = {0};
    blas_resize(ctx, &total, LENGTH);
    blas_zero(ctx, &total);
    for (int32_t round = 0; round < ROUNDS; round++) {
        blas_upload(ctx, &step, &mine->step, 1);
        blas_axpy(ctx, LENGTH, 1, step.data, 0, total.data, 1);
        blas_free(ctx, &step);
    }
    blas_asum(ctx, LENGTH, total.data, 1, &mine->sum);
    mine->status = blas_check(ctx);
    blas_destroy(ctx);
    return NULL;
}

TEST(eight_threads_with_a_context_each_get_their_own_results) {
    pthread_t threads[THREADS];
    job jobs[THREADS];
    for (int32_t i = 0; i < THREADS; i++) {
        jobs[i] = (job){.step = i + 1};
        expect_integer(pthread_create(&threads[i], NULL, accumulate, &jobs[i]), 0);
    }
    for (int32_t i = 0; i < THREADS; i++) expect_integer(pthread_join(threads[i], NULL), 0);
    for (int64_t i = 0; i < THREADS; i++) {
        expect_success(jobs[i].status);
        expect_integer((int64_t)jobs[i].sum, (i + 1) * LENGTH * ROUNDS);
    }
}

enum { SIDE = 8, TURNS = 20 };

typedef struct {
    double seed;
    int64_t wrong;
    char failure[320];
} checked_job;

/* B = 2 (A times A, entry by entry), transposed; and its sum. It takes kernels, workspace and
 * a host view with gaps. */
static void *compute(void *argument) {
    checked_job *const mine = argument;
    blas_ctx *const ctx = blas_create(NULL);
    blas_array(double) A = {0}, B = {.order = BLAS_ROW_MAJOR}, identity = {0};
    blas_resize(ctx, &A, SIDE, SIDE);
    blas_resize(ctx, &B, SIDE, SIDE);
    blas_resize(ctx, &identity, SIDE, SIDE);
    blas_zero(ctx, &identity);
    blas_vec_fill(ctx, 1, blas_diag(identity));
    for (int32_t turn = 0; turn < TURNS; turn++) {
        double a[SIDE][SIDE + 1] = {{0}}, b[SIDE][SIDE] = {{0}}, sum = 0;
        for (int32_t i = 0; i < SIDE; i++)
            for (int32_t j = 0; j < SIDE; j++) a[i][j] = mine->seed + turn + i - 2 * j;
        blas_put(ctx, A, blas_row_major(&a[0][0], SIDE, SIDE, SIDE + 1));
        blas_vec_mul(ctx, blas_flat(A), blas_flat(A), blas_flat(A));
        blas_mat_gemm(ctx, 2, blas_transposed(A), identity, 0, B);
        blas_vec_sum(ctx, blas_flat(B), &sum);
        blas_download(ctx, &B, &b[0][0]);
        for (int32_t i = 0; i < SIDE; i++)
            for (int32_t j = 0; j < SIDE; j++) {
                mine->wrong += b[j][i] != 2 * a[i][j] * a[i][j];
                sum -= b[j][i];
            }
        mine->wrong += sum != 0;
    }
    if (blas_check(ctx))
        (void)snprintf(mine->failure, sizeof mine->failure, "%s", blas_message(ctx));
    blas_destroy(ctx);
    return NULL;
}

TEST(eight_threads_run_checked_calls_kernels_and_transfers_side_by_side) {
    pthread_t threads[THREADS];
    checked_job jobs[THREADS];
    for (int32_t i = 0; i < THREADS; i++) {
        jobs[i] = (checked_job){.seed = 100.0 * i};
        expect_integer(pthread_create(&threads[i], NULL, compute, &jobs[i]), 0);
    }
    for (int32_t i = 0; i < THREADS; i++) expect_integer(pthread_join(threads[i], NULL), 0);
    for (int32_t i = 0; i < THREADS; i++) {
        describe_case("thread %d", i);
        assert_string_equal(jobs[i].failure, "");
        expect_integer(jobs[i].wrong, 0);
    }
}

static void *create_context(void *options) { return blas_create(options); }

TEST(a_context_may_pass_from_thread_to_thread) {
    pthread_t thread;
    void *ctx = NULL;
    expect_integer(pthread_create(&thread, NULL, create_context, NULL), 0);
    expect_integer(pthread_join(thread, &ctx), 0);
    expect_working(ctx);
    blas_destroy(ctx);
}

enum { SOLVES = 2000 };

typedef struct {
    blas_ctx *ctx;
    double scale;
    int64_t wrong;
} sharing_job;

static cublasStatus_t halve(blas_ctx *ctx, void *x) {
    return blas_scal(ctx, SIDE, 0.5, ((blas_array_double *)x)->data, 1);
}

/* Solves scale x = 2 scale, which takes workspace on the host, and halves x in a graph of its own.
 */
static void *solve_on_shared_context(void *argument) {
    sharing_job *const mine = argument;
    blas_ctx *const ctx = mine->ctx;
    double a[SIDE * SIDE] = {0}, b[SIDE], x[SIDE] = {0};
    for (int64_t i = 0; i < SIDE; i++) a[i * (SIDE + 1)] = mine->scale, b[i] = 2 * mine->scale;
    blas_array_double A = {0}, B = {0};
    blas_array_int info = {0};
    blas_upload(ctx, &A, a, SIDE, SIDE);
    blas_resize(ctx, &info, 1);
    for (int32_t turn = 0; turn < SOLVES; turn++) {
        blas_graph *graph = NULL;
        blas_upload(ctx, &B, b, SIDE);
        blas_mat_solve(ctx, A, B, info);
        if (turn % 16) {
            (void)halve(ctx, &B);
        } else {
            blas_record(ctx, &graph, halve, &B);
            blas_replay(ctx, graph);
        }
        blas_download(ctx, &B, x);
        blas_graph_free(ctx, graph);
        blas_free(ctx, &B);
        for (int32_t i = 0; i < SIDE; i++) mine->wrong += x[i] != 1;
        mine->wrong += !blas_cublas(ctx) || blas_check(ctx);
    }
    return NULL;
}

TEST(threads_that_share_a_context_take_turns) {
    enum { SHARERS = 4 };
    blas_ctx *const ctx = blas_create(NULL);
    pthread_t threads[SHARERS];
    sharing_job jobs[SHARERS];
    for (int32_t i = 0; i < SHARERS; i++) {
        jobs[i] = (sharing_job){ctx, 1 << i, 0};
        expect_integer(pthread_create(&threads[i], NULL, solve_on_shared_context, &jobs[i]), 0);
    }
    for (int32_t i = 0; i < SHARERS; i++) expect_integer(pthread_join(threads[i], NULL), 0);
    for (int32_t i = 0; i < SHARERS; i++) expect_integer(jobs[i].wrong, 0);
    blas_destroy(ctx);
}
