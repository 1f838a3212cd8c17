/* Timing for the benchmarks. Contenders take turns within each round, so that drift in clocks and
 * temperature falls on all alike, and a figure is the median over the rounds. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <threads.h>

#include <tgblas.h>

#include "clock.h"

enum { MAX_ROUNDS = 101, MAX_CONTENDERS = 8 };

typedef void contender(void *work);

static inline void require(bool ok, const char *what) {
    if (ok) return;
    fprintf(stderr, "failed: %s\n", what);
    exit(1);
}

static inline void require_success(blas_ctx *gpu) {
    const cublasStatus_t status = blas_check(gpu);
    require(!status, blas_message(gpu));
}

/* Waits for the context's work, and prints why if any of it failed. */
static inline bool went_well(blas_ctx *gpu) {
    if (blas_check(gpu) == CUBLAS_STATUS_SUCCESS) return true;
    fprintf(stderr, "%s\n", blas_message(gpu));
    return false;
}

static inline void *host_memory(size_t bytes) {
    void *data = malloc(bytes);
    require(data, "host memory");
    return data;
}

#ifdef TGBLAS_HOST
static inline void wait_for_device(void) {}
#else
static inline void require_cuda(cudaError_t error) {
    if (error != cudaSuccess) require(false, cudaGetErrorString(error));
}

static inline void wait_for_device(void) { require_cuda(cudaDeviceSynchronize()); }

static inline void *device_memory(size_t bytes) {
    void *data = NULL;
    require_cuda(cudaMalloc(&data, bytes));
    return data;
}

static inline void free_on_device(void *const *blocks, int32_t count) {
    for (int32_t i = 0; i < count; i++) require_cuda(cudaFree(blocks[i]));
}
#endif

static inline int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }

static inline int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static inline double median(double *values, int32_t count) {
    qsort(values, (size_t)count, sizeof *values, ascending);
    return values[count / 2];
}

/* Wall-clock seconds for one of `calls` calls in a row, with the GPU's work finished. */
static inline double time_calls(contender *run, void *work, int64_t calls) {
    const double start = now();
    for (int64_t i = 0; i < calls; i++) run(work);
    wait_for_device();
    return (now() - start) / (double)calls;
}

/* seconds[i] for runs[i]. Each turn lasts about `turn` seconds, after a warm-up. */
static inline void race(contender *const *runs, int32_t count, void *work, int32_t rounds,
                        double turn, double *seconds) {
    double samples[MAX_CONTENDERS][MAX_ROUNDS];
    int64_t calls[MAX_CONTENDERS];
    for (int32_t i = 0; i < count; i++) {
        (void)time_calls(runs[i], work, 1);
        const double once = time_calls(runs[i], work, 1);
        calls[i] = 1 + (int64_t)(turn / time_calls(runs[i], work, once < turn / 20 ? 20 : 1));
    }
    for (int32_t round = 0; round < rounds; round++) {
        for (int32_t place = 0; place < count; place++) {
            const int32_t i = round % 2 ? place : count - 1 - place;
            samples[i][round] = time_calls(runs[i], work, calls[i]);
        }
    }
    for (int32_t i = 0; i < count; i++) seconds[i] = median(samples[i], rounds);
}

/* Queues a copy on the context's stream. Either end may be on the host. */
static inline void copy_bytes(blas_ctx *gpu, void *to, const void *from, size_t bytes) {
#ifdef TGBLAS_HOST
    (void)gpu;
    memcpy(to, from, bytes);
#else
    require_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, blas_stream(gpu)));
#endif
}

typedef struct {
    blas_ctx *gpu;
    void *to;
    const void *from;
    size_t bytes;
} copying;

static inline void run_copy(void *user) {
    const copying *c = user;
    copy_bytes(c->gpu, c->to, c->from, c->bytes);
}

/* Bytes a second, read plus written. */
static inline double copy_speed(copying c) {
    double seconds;
    race((contender *[]){run_copy}, 1, &c, 3, 4e-3, &seconds);
    return 2 * (double)c.bytes / seconds;
}

/* For a contender whose rival is in another process. Clocks sag under load, so both sides rest as
 * long, then run as long, in turns of as many calls. */
typedef struct {
    double rest, duration; /* seconds; the rest is under 1 */
    int64_t calls;
} solo;

static inline double time_alone(contender *run, void *work, solo how) {
    enum { MAX_TURNS = 4096 };
    double samples[MAX_TURNS];
    int32_t turns = 0;
    wait_for_device();
    (void)thrd_sleep(&(struct timespec){.tv_nsec = (long)(how.rest * 1e9)}, NULL);
    const double end = now() + how.duration;
    do samples[turns++] = time_calls(run, work, how.calls);
    while (now() < end && turns < MAX_TURNS);
    return median(samples, turns);
}

/* Uniform in [-1, 1), the same on every run. */
static inline double next_random(uint64_t *state) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (double)(*state >> 11) * 0x1p-52 - 1;
}

#endif
