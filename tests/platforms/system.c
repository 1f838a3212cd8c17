/* What depends on the system: the context's lock, the floating-point environment, and 64-bit sizes
 * in messages. It needs no cmocka. */
#include <fenv.h>
#include <float.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <tgblas.h>

enum { THREADS = 4, CALLS = 2000 };

typedef struct {
    blas_ctx *ctx;
    blas_array_double total;
} shared_work;

static void *add_ones(void *argument) {
    shared_work *const work = argument;
    for (int32_t i = 0; i < CALLS; i++)
        blas_eval(work->ctx, "x = x + 1", blas_as("x", work->total));
    return NULL;
}

static bool threads_take_turns(blas_ctx *ctx) {
    shared_work work = {ctx, blas_new(ctx, double, BLAS_COL_MAJOR, 1)};
    pthread_t threads[THREADS];
    double total = 0;
    int32_t started = 0;
    while (started < THREADS && !pthread_create(&threads[started], NULL, add_ones, &work))
        started++;
    while (started) (void)pthread_join(threads[--started], NULL);
    return !blas_download(ctx, &work.total, &total) && total == THREADS * CALLS;
}

/* A call rounds to nearest, and leaves the caller's rounding mode and flags as they were. */
static bool keeps_the_floating_point_environment(blas_ctx *ctx) {
    const float given[] = {1, FLT_MAX};
    float got[2] = {0};
    blas_array(float) x = {0};
    blas_upload(ctx, &x, given, 2);
    (void)fesetround(FE_UPWARD);
    (void)feclearexcept(FE_ALL_EXCEPT);
    blas_eval(ctx, "x = x * x + 1e-10", x);
    const bool is_kept = fegetround() == FE_UPWARD && !fetestexcept(FE_ALL_EXCEPT);
    (void)fesetround(FE_TONEAREST);
    return is_kept && !blas_download(ctx, &x, got) && got[0] == 1 && got[1] > FLT_MAX;
}

static bool prints_sizes_past_32_bits(void) {
    blas_ctx *const ctx = blas_create(&(blas_options){.memory_limit = 1000});
    blas_array(double) x = {0};
    const bool is_right = blas_resize(ctx, &x, INT64_C(1) << 33) == CUBLAS_STATUS_ALLOC_FAILED &&
                          strstr(blas_message(ctx), "68719476736 bytes");
    blas_destroy(ctx);
    return is_right;
}

int main(void) {
    blas_ctx *const ctx = blas_create(NULL);
    const bool threads = threads_take_turns(ctx),
               environment = keeps_the_floating_point_environment(ctx),
               sizes = prints_sizes_past_32_bits();
    printf("threads %d, environment %d, sizes %d\n", threads, environment, sizes);
    return blas_destroy(ctx) || !threads || !environment || !sizes;
}
