/* The cost of the library's bookkeeping for arrays. These calls take nanoseconds, so this file
 * compiles its own copy of them, as a program without TGBLAS_EXTERN does. */
#include <math.h>

#include "../common/groups.h"
#include "../common/random_matrix.h"
#include "../common/timing.h"

/* An operation among 10,000 live arrays, and among 100,000. Both cases work on 1000 arrays, spread
 * evenly among the rest, so that their ratio shows the bookkeeping and not the cache sizes. */

enum { FEW = 10000, MANY = 100000, IN_USE = 1000, PASSES = 10, OPERATIONS = 4, ROUNDS = 15 };

/* Seconds for one operation. Clears r->correct if a call fails. */
static double time_operations(blas_ctx *gpu, blas_array_float *arrays, result *r) {
    const double start = now();
    for (int64_t i = 0; i < (int64_t)PASSES * IN_USE; i++) {
        blas_array_float *const x = &arrays[i % IN_USE * (r->count / IN_USE)];
        blas_free(gpu, x);
        blas_resize_for_overwrite(gpu, x, 16);
        blas_zero(gpu, x);
        blas_vec_scal(gpu, 2, blas_slice(*x, 0, 8, 2));
    }
    r->correct &= succeeded(gpu);
    return (now() - start) / (OPERATIONS * PASSES * IN_USE);
}

/* Each time is the least over the rounds. */
void bench_live_arrays(void) {
    static blas_array_float few[FEW], many[MANY];
    blas_array_float *const arrays[] = {few, many};
    blas_ctx *contexts[2];
    result results[2];
    for (int32_t i = 0; i < 2; i++) {
        contexts[i] = blas_create(NULL);
        results[i] = (result){"array-operation", .count = i ? MANY : FEW, .correct = true,
                              .seconds = INFINITY};
        for (int64_t k = 0; k < results[i].count; k++) blas_resize(contexts[i], &arrays[i][k], 16);
    }
    for (int32_t round = 0; round < ROUNDS; round++)
        for (int32_t i = 0; i < 2; i++)
            results[i].seconds =
                fmin(results[i].seconds, time_operations(contexts[i], arrays[i], &results[i]));
    for (int32_t i = 0; i < 2; i++) {
        report(&results[i]);
        blas_destroy(contexts[i]);
    }
}

#ifndef TGBLAS_HOST

/* Allocating and freeing 64 MiB. */

enum { BYTES = 64 << 20, FLOATS = BYTES / sizeof(float) };

typedef struct {
    blas_ctx *gpu;
    cudaStream_t stream;
    blas_array_float x;
} allocation;

static void allocate_tgblas(void *user) {
    allocation *a = user;
    blas_resize_for_overwrite(a->gpu, &a->x, FLOATS);
    blas_free(a->gpu, &a->x);
}

static void allocate_from_pool(void *user) {
    const allocation *a = user;
    void *data = NULL;
    require_cuda(cudaMallocAsync(&data, BYTES, a->stream));
    require_cuda(cudaFreeAsync(data, a->stream));
}

static void allocate_naive(void *user) {
    (void)user;
    free_device_memory(device_memory(BYTES));
}

/* By default the pool would give its memory back at every synchronisation. */
static void raise_release_threshold(void) {
    int device = 0;
    cudaMemPool_t pool = NULL;
    uint64_t threshold = UINT64_MAX;
    require_cuda(cudaGetDevice(&device));
    require_cuda(cudaDeviceGetDefaultMemPool(&pool, device));
    require_cuda(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold));
}

/* Whether a new array holds every byte that is copied to it. */
static bool array_is_usable(allocation *a) {
    char *sent = (char *)random_floats(FLOATS), *received = host_memory(BYTES);
    memset(received, 0xff, BYTES);
    blas_resize(a->gpu, &a->x, FLOATS);
    require_success(a->gpu);
    copy_and_wait(a->gpu, a->x.data, sent, BYTES);
    copy_and_wait(a->gpu, received, a->x.data, BYTES);
    const bool same = !memcmp(sent, received, BYTES);
    blas_free(a->gpu, &a->x);
    free(sent);
    free(received);
    return same;
}

void bench_allocation(void) {
    allocation a = {.gpu = blas_create(NULL)};
    require_success(a.gpu);
    a.stream = blas_stream(a.gpu);
    raise_release_threshold();
    result r = {"allocate", .n = BYTES, .correct = array_is_usable(&a),
                .baseline = "cudaMallocAsync"};
    const comparison c = {
        {allocate_tgblas, &a}, {allocate_from_pool, &a}, .naive = {allocate_naive, NULL}};
    time_against_baseline(&r, c, (schedule){.rounds = 7, .sample_seconds = 3e-3});
    r.correct &= succeeded(a.gpu);
    report(&r);
    blas_destroy(a.gpu);
}
#endif
