/* kabsch [POSES] finds a million poses of a rigid body, or POSES of them, from where a camera saw
 * its markers. Each pose is the rotation R and the shift t that bring the model's markers p closest
 * to those that were seen, q = R p + t. Kabsch's method takes R from the SVD of a 3x3 matrix. */
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <tgblas.h>

enum { POSES = 1000000, MARKERS = 4 };

/* A row for each marker, measured from their centre. They lie on a flat plate, so a mirror image
 * fits them as well as the true rotation does. */
static const float model[MARKERS][3] = {{2, 0, 0}, {-1, 1, 0}, {-1, -2, 0}, {0, 1, 0}};

/* `seen` is a batch like `model`, and is left centred. R is a batch of 3x3 matrices, and t of rows.
 * A failed call is left for the caller's blas_check. */
static void align(blas_ctx *gpu, blas_array(float) P, blas_array(float) seen, blas_array(float) R,
                  blas_array(float) t, int64_t count) {
    blas_array(float) H = blas_new(gpu, float, BLAS_COL_MAJOR, 3, 3, count),
                      U = blas_new(gpu, float, BLAS_COL_MAJOR, 3, 3, count),
                      s = blas_new(gpu, float, BLAS_COL_MAJOR, 3, 1, count),
                      Vh = blas_new(gpu, float, BLAS_COL_MAJOR, 3, 3, count),
                      det = blas_new(gpu, float, BLAS_COL_MAJOR, 1, 1, count);

    /* H is the sum of q p' over the markers, and U Vh is the orthogonal matrix nearest to H. */
    blas_eval(gpu, "t = col_mean(seen); seen -= t", t, seen);
    blas_mat_gemm(gpu, 1, blas_transposed(seen), P, 0, H);
    blas_mat_svd(gpu, H, U, s, Vh, NULL); /* a NaN among the markers fails the next check */
    blas_mat_gemm(gpu, 1, U, Vh, 0, R);

    /* Where that is a reflection, reversing the last singular vector gives the best rotation. */
    blas_mat_det(gpu, R, det);
    blas_eval(gpu, "U = det < 0 && col() == 2 ? -U : U", U, det);
    blas_mat_gemm(gpu, 1, U, Vh, 0, R);

    blas_free(gpu, &H);
    blas_free(gpu, &U);
    blas_free(gpu, &s);
    blas_free(gpu, &Vh);
    blas_free(gpu, &det);
}

typedef struct {
    double R[3][3], t[3];
} pose;

/* Stands in for the body's motion: a turn about z, then one about x, and a shift of at most 1. */
static pose true_pose(int64_t k) {
    const double a = (double)k, b = 0.37 * (double)k;
    const double ca = cos(a), sa = sin(a), cb = cos(b), sb = sin(b);
    return (pose){{{ca, -sa, 0}, {cb * sa, cb * ca, -sb}, {sb * sa, sb * ca, cb}}, {sb, ca, cb}};
}

static void observe(int64_t k, float seen[MARKERS][3]) {
    const pose p = true_pose(k);
    for (int32_t m = 0; m < MARKERS; m++)
        for (int32_t i = 0; i < 3; i++) {
            double q = p.t[i];
            for (int32_t j = 0; j < 3; j++) q += p.R[i][j] * model[m][j];
            seen[m][i] = (float)q;
        }
}

/* The plate is about as wide as it is long, so rounding errors are not amplified. */
static bool is_right(int64_t k, const float *R, const float *t) {
    const pose p = true_pose(k);
    const double tolerance = 30 * FLT_EPSILON;
    bool right = true;
    for (int32_t i = 0; i < 3; i++) {
        right = right && fabs(t[i] - p.t[i]) <= tolerance;
        for (int32_t j = 0; j < 3; j++)
            right = right && fabs(R[3 * i + j] - p.R[i][j]) <= tolerance;
    }
    return right;
}

int main(int argc, char **argv) {
    const int64_t count = argc > 1 ? strtoll(argv[1], NULL, 10) : POSES;
    /* It holds the markers, and later the rotations and the shifts, which take as much room. */
    float(*host)[MARKERS][3] = count > 0 ? calloc((size_t)count, sizeof *host) : NULL;
    if (!host) {
        fprintf(stderr, "usage: kabsch [POSES], from 1 to as many as fit in memory\n");
        return 2;
    }
    for (int64_t k = 0; k < count; k++) observe(k, host[k]);
    float *rotations = (float *)host, *shifts = rotations + 9 * count;

    blas_ctx *gpu = blas_create(NULL);
    blas_array(float) P = {.order = BLAS_ROW_MAJOR}, seen = {.order = BLAS_ROW_MAJOR},
                      R = blas_new(gpu, float, BLAS_ROW_MAJOR, 3, 3, count),
                      t = blas_new(gpu, float, BLAS_ROW_MAJOR, 1, 3, count);
    blas_upload(gpu, &P, model[0], MARKERS, 3);
    blas_upload(gpu, &seen, (float *)host, MARKERS, 3, count);
    align(gpu, P, seen, R, t, count);
    blas_download(gpu, &R, rotations);
    blas_download(gpu, &t, shifts);

    const bool failed = blas_check(gpu) != CUBLAS_STATUS_SUCCESS;
    if (failed) fprintf(stderr, "%s\n", blas_message(gpu));
    blas_destroy(gpu);

    int64_t found = 0;
    for (int64_t k = 0; !failed && k < count; k++)
        found += is_right(k, &rotations[9 * k], &shifts[3 * k]);
    if (!failed) printf("%lld of %lld poses found\n", (long long)found, (long long)count);
    free(host);
    return found != count;
}
