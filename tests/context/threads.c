/* Contexts are independent. cmocka is not thread-safe, so the threads only report. */
#include <pthread.h>

#include "expect.h"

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

static void *create_context(void *options) { return blas_create(options); }

TEST(a_context_may_pass_from_thread_to_thread) {
    pthread_t thread;
    void *ctx = NULL;
    expect_integer(pthread_create(&thread, NULL, create_context, NULL), 0);
    expect_integer(pthread_join(thread, &ctx), 0);
    expect_working(ctx);
    blas_destroy(ctx);
}
