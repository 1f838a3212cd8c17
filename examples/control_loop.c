/* The real-time loop of an adaptive-optics system. For each frame of a wavefront sensor it uploads
 * the slopes, multiplies them by the reconstructor matrix, integrates the result into the mirror's
 * commands and downloads those. It prints the latency of a frame, plain and as a graph. */
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <tgblas.h>
#include <time.h>

enum { SLOPES = 14400, ACTUATORS = 2000, MAX_FRAMES = 2000, CHECK_EVERY = 37 };
static const float gain = 0.5f;
static const double seconds_a_run = 0.4;

typedef struct {
    blas_array(float) reconstructor, slopes, error, commands;
    float *sensor, *mirror; /* pinned, so that transfers need not wait */
} loop;

static cublasStatus_t frame(blas_ctx *gpu, void *user) {
    loop *l = user;
    blas_put_async(gpu, l->slopes, blas_vector(l->sensor, SLOPES, 1));
    blas_mat_gemv(gpu, 1, l->reconstructor, l->slopes, 0, l->error);
    blas_vec_axpy(gpu, -gain, l->error, l->commands);
    return blas_get_async(gpu, l->commands, blas_vector(l->mirror, ACTUATORS, 1));
}

/* Stands in for the sensor: uniform in [-1, 1). */
static void fill_with_noise(float *x, int64_t n, uint64_t *state) {
    for (int64_t i = 0; i < n; i++) {
        *state = *state * 6364136223846793005u + 1442695040888963407u;
        x[i] = (float)(*state >> 40) * 0x1p-23f - 1;
    }
}

static double now(void) {
    struct timespec t;
#ifdef _WIN32
    (void)clock_gettime(CLOCK_MONOTONIC, &t); /* MinGW lacks timespec_get */
#else
    (void)timespec_get(&t, TIME_UTC);
#endif
    static time_t start; /* a double cannot hold nanoseconds since 1970 */
    if (!start) start = t.tv_sec;
    return (double)(t.tv_sec - start) + 1e-9 * (double)t.tv_nsec;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The loop is linear, so the commands must be -gain times the matrix times the sum of the slopes.
 * Rounding errors grow as the square root of the number of terms. */
static bool is_right(const float *commands, const float *matrix, const double *sum,
                     int32_t frames) {
    double error = 0, norm = 0;
    for (int64_t i = 0; i < ACTUATORS; i += CHECK_EVERY) {
        double expected = 0;
        for (int64_t j = 0; j < SLOPES; j++) expected -= gain * matrix[i * SLOPES + j] * sum[j];
        error = hypot(error, commands[i] - expected);
        norm = hypot(norm, expected);
    }
    return error <= FLT_EPSILON * sqrt(SLOPES + frames) * norm;
}

/* Runs the loop from a flat mirror, as a graph if there is one. Prints any failure. */
static bool run(blas_ctx *gpu, loop *l, blas_graph *graph, const float *matrix) {
    double latency[MAX_FRAMES], sum[SLOPES] = {0}, elapsed = 0;
    uint64_t state = graph ? 2 : 3;
    int32_t frames = 0;
    blas_zero(gpu, &l->commands);
    for (bool warm = false; frames < MAX_FRAMES && elapsed < seconds_a_run; warm = true) {
        fill_with_noise(l->sensor, SLOPES, &state);
        for (int32_t j = 0; j < SLOPES; j++) sum[j] += l->sensor[j];

        const double start = now();
        if (graph)
            blas_replay(gpu, graph);
        else
            frame(gpu, l);
        if (blas_check(gpu) != CUBLAS_STATUS_SUCCESS) {
            fprintf(stderr, "%s\n", blas_message(gpu));
            return false;
        }
        if (!warm) continue; /* the first frame loads the kernels */
        latency[frames] = now() - start;
        elapsed += latency[frames++];
    }

    qsort(latency, (size_t)frames, sizeof *latency, ascending);
    printf("%-10s %4d frames: median %.1f us, 99th percentile %.1f us\n",
           graph ? "as a graph" : "plain", (int)frames, 1e6 * latency[frames / 2],
           1e6 * latency[frames * 99 / 100]);
    const bool right = is_right(l->mirror, matrix, sum, frames);
    if (!right) fputs("the commands are wrong\n", stderr);
    return right;
}

int main(void) {
    static float matrix[ACTUATORS * SLOPES];
    blas_ctx *gpu = blas_create(NULL);
    loop l = {.reconstructor = blas_new(gpu, float, BLAS_ROW_MAJOR, ACTUATORS, SLOPES),
              .slopes = blas_new(gpu, float, BLAS_COL_MAJOR, SLOPES),
              .error = blas_new(gpu, float, BLAS_COL_MAJOR, ACTUATORS),
              .commands = blas_new(gpu, float, BLAS_COL_MAJOR, ACTUATORS)};
    blas_eval(gpu, "reconstructor = 2 * uniform(1) - 1", l.reconstructor); /* for a calibration */
    blas_download(gpu, &l.reconstructor, matrix);
    l.sensor = blas_pinned_alloc(gpu, SLOPES * sizeof(float));
    l.mirror = blas_pinned_alloc(gpu, ACTUATORS * sizeof(float));
    blas_graph *graph = NULL;
    blas_record(gpu, &graph, frame, &l);

    bool ok = blas_check(gpu) == CUBLAS_STATUS_SUCCESS;
    if (!ok) fprintf(stderr, "%s\n", blas_message(gpu));
    ok = ok && run(gpu, &l, NULL, matrix) && run(gpu, &l, graph, matrix);
    blas_destroy(gpu); /* frees the arrays, the pinned memory and the graph */
    return !ok;
}
