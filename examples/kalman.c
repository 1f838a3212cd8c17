/* kalman [FILTERS] tracks 100,000 targets, or FILTERS of them, with a Kalman filter each. A
 * state x is a position and a velocity in space, and a measurement z is the position along three
 * skew axes. Each call does one line of the textbook's filter for all targets. */
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <tgblas.h>

enum { FILTERS = 100000, N = 6, M = 3, STEPS = 10, MOST_CHECKED = 100 };

/* x becomes F x plus noise of covariance Q, and z is H x plus noise of covariance R. F is bordered
 * with a 1, and Q with zeros, so that they fit the matrix [P x] below. */
static const float motion[N + 1][N + 1] = {
    {1, 0, 0, 0.5f}, {0, 1, 0, 0, 0.5f}, {0, 0, 1, 0, 0, 0.5f}, {0, 0, 0, 1},
    {0, 0, 0, 0, 1}, {0, 0, 0, 0, 0, 1}, {0, 0, 0, 0, 0, 0, 1}};
static const float motion_noise[N][N + 1] = {
    {0.01f}, {0, 0.01f}, {0, 0, 0.01f}, {0, 0, 0, 0.1f}, {0, 0, 0, 0, 0.1f}, {0, 0, 0, 0, 0, 0.1f}};
static const float sensor[M][N] = {{1, 0, 0}, {0.6f, 0.8f, 0}, {0, 0.6f, 0.8f}};
static const float sensor_noise[M][M] = {{0.25f}, {0, 0.25f}, {0, 0, 0.25f}};

typedef struct {
    blas_array(float) F, Q, H, R; /* shared by all filters */
    blas_array(float) Px; /* [P x]: each state beside its covariance, so one call does both */
    blas_array(float) z;
    blas_array(float) FPx, PHt, S, G; /* a step's intermediate results */
} filters;

/* Each filter starts with x = 0 and P = I. A failed call is left for the caller's blas_check. */
static filters start(blas_ctx *gpu, int64_t count) {
    const blas_array(float) by_rows = {.order = BLAS_ROW_MAJOR};
    filters f = {.F = by_rows, .Q = by_rows, .H = by_rows, .R = by_rows};
    blas_upload(gpu, &f.F, motion[0], N + 1, N + 1);
    blas_upload(gpu, &f.Q, motion_noise[0], N, N + 1);
    blas_upload(gpu, &f.H, sensor[0], M, N);
    blas_upload(gpu, &f.R, sensor_noise[0], M, M);
    blas_resize(gpu, &f.Px, N, N + 1, count);
    blas_resize(gpu, &f.z, M, 1, count);
    blas_resize(gpu, &f.FPx, N, N + 1, count);
    blas_resize(gpu, &f.PHt, N, M, count);
    blas_resize(gpu, &f.S, M, M, count);
    blas_resize(gpu, &f.G, M, N + 1, count);
    blas_eval(gpu, "Px = row() == col()", f.Px);
    return f;
}

/* Moves every filter on by one step, and corrects it with its z. It does not wait. */
static void step(blas_ctx *gpu, filters *f) {
    /* Predict: [P x] = [F P F' + Q, F x]. */
    blas_mat_gemm(gpu, 1, blas_block(f->F, 0, 0, N, N), f->Px, 0, f->FPx);
    blas_mat_copy(gpu, f->Q, f->Px);
    blas_mat_gemm(gpu, 1, f->FPx, blas_transposed(f->F), 1, f->Px);

    /* S = H P H' + R */
    blas_mat_gemm(gpu, 1, blas_block(f->Px, 0, 0, N, N), blas_transposed(f->H), 0, f->PHt);
    blas_mat_copy(gpu, f->R, f->S);
    blas_mat_gemm(gpu, 1, f->H, f->PHt, 1, f->S);

    /* Update: [P x] -= P H' S^-1 [H P, H x - z]. Taking H P for the transpose of P H' would save a
     * product, but let the rounding errors that make P unsymmetric grow. */
    blas_mat_gemm(gpu, 1, f->H, f->Px, 0, f->G);
    blas_vec_axpy(gpu, -1, f->z, blas_col(f->G, N));
    blas_mat_solve(gpu, f->S, f->G, NULL); /* a singular S fails the next check */
    blas_mat_gemm(gpu, -1, f->PHt, f->G, 1, f->Px);
}

/* Stands in for the sensor: reading i of a target at step t. It is below 8 in size. */
static float measure(int64_t target, int32_t t, int32_t i) {
    const double phase = (double)(target * M + i);
    return (float)(2 * sin(phase) + 0.5 * t * cos(3 * phase) + 0.5 * sin(phase * (t + 5)));
}

/* Runs one filter in double, a reading at a time, which needs no solver as R is diagonal. */
static bool is_right(int64_t target, const float *state) {
    double x[N] = {0}, P[N][N] = {{0}};
    for (int32_t i = 0; i < N; i++) P[i][i] = 1;
    for (int32_t t = 0; t < STEPS; t++) {
        /* F is unit upper triangular, so it can act in place. */
        for (int32_t i = 0; i < N; i++)
            for (int32_t k = i + 1; k < N; k++) {
                x[i] += motion[i][k] * x[k];
                for (int32_t j = 0; j < N; j++) P[i][j] += motion[i][k] * P[k][j];
                for (int32_t j = 0; j < N; j++) P[j][i] += motion[i][k] * P[j][k];
            }
        for (int32_t i = 0; i < N; i++) P[i][i] += motion_noise[i][i];
        for (int32_t m = 0; m < M; m++) {
            double Ph[N] = {0}, s = sensor_noise[m][m], surprise = measure(target, t, m);
            for (int32_t i = 0; i < N; i++) {
                for (int32_t j = 0; j < N; j++) Ph[i] += P[i][j] * sensor[m][j];
                s += sensor[m][i] * Ph[i];
                surprise -= sensor[m][i] * x[i];
            }
            for (int32_t i = 0; i < N; i++) {
                x[i] += Ph[i] * surprise / s;
                for (int32_t j = 0; j < N; j++) P[i][j] -= Ph[i] * Ph[j] / s;
            }
        }
    }
    /* Each step rounds sums of N terms below 32, and a filter does not amplify old errors. */
    for (int32_t i = 0; i < N; i++)
        if (!(fabs(state[i] - x[i]) <= STEPS * N * 32 * FLT_EPSILON)) return false;
    return true;
}

int main(int argc, char **argv) {
    const int64_t count = argc > 1 ? strtoll(argv[1], NULL, 10) : FILTERS;
    float *host = count > 0 ? calloc((size_t)count, sizeof(float[N])) : NULL;
    if (!host) {
        fprintf(stderr, "usage: kalman [FILTERS], from 1 to as many as fit in memory\n");
        return 2;
    }

    blas_ctx *gpu = blas_create(NULL);
    filters f = start(gpu, count);
    for (int32_t t = 0; t < STEPS; t++) {
        for (int64_t k = 0; k < count; k++)
            for (int32_t i = 0; i < M; i++) host[k * M + i] = measure(k, t, i);
        blas_upload(gpu, &f.z, host, M, 1, count);
        step(gpu, &f);
    }
    blas_get(gpu, blas_col(f.Px, N), blas_batch(blas_vector(host, N, 1), count, N));

    const bool failed = blas_check(gpu) != CUBLAS_STATUS_SUCCESS;
    if (failed) fprintf(stderr, "%s\n", blas_message(gpu));
    blas_destroy(gpu);

    bool right = !failed;
    for (int64_t k = count - 1; right && k >= 0; k -= count / MOST_CHECKED + 1)
        right = is_right(k, &host[k * N]);
    if (right)
        printf("%lld targets tracked for %d steps; the first is at (%g, %g, %g)\n",
               (long long)count, STEPS, host[0], host[1], host[2]);
    else if (!failed)
        fprintf(stderr, "a filter lost its target\n");
    free(host);
    return !right;
}
