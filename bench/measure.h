/* Timing for the benchmarks. Contenders take turns within each round, so that drift in clocks and
 * temperature falls on all alike, and a figure is the median over the rounds. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <tgblas.h>

enum { MAX_ROUNDS = 101, MAX_CONTENDERS = 5 };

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

static inline void require_cuda(cudaError_t error) {
    if (error != cudaSuccess) require(false, cudaGetErrorString(error));
}

static inline int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }

static inline double now(void) {
    struct timespec t;
    (void)timespec_get(&t, TIME_UTC);
    static time_t start; /* a double cannot hold nanoseconds since 1970 */
    if (!start) start = t.tv_sec;
    return (double)(t.tv_sec - start) + 1e-9 * (double)t.tv_nsec;
}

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
    require_cuda(cudaDeviceSynchronize());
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

/* Uniform in [-1, 1), the same on every run. */
static inline double next_random(uint64_t *state) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (double)(*state >> 11) * 0x1p-52 - 1;
}

#endif
