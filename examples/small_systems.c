/* Ten thousand 3x3 systems, factored in one call and solved in another. Each finds the flight of a
 * thrown ball, height(t) = h + v t - g t^2 / 2, from its height at three moments. */
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <tgblas.h>

enum { BALLS = 10000, N = 3 };

static double terms[BALLS * N * N], heights[BALLS * N];
static double expected[BALLS][N], found[BALLS * N]; /* h, v and g of each ball */

static void observe(void) {
    for (int64_t k = 0; k < BALLS; k++) {
        const double share = (double)k / BALLS, h = 1 + share, v = 20 - 5 * share, g = 9.81;
        expected[k][0] = h;
        expected[k][1] = v;
        expected[k][2] = g;
        for (int64_t i = 0; i < N; i++) {
            const double t = (double)i + share;
            double *row = &terms[(k * N + i) * N];
            row[0] = 1;
            row[1] = t;
            row[2] = -t * t / 2;
            heights[k * N + i] = h + v * t - g * t * t / 2;
        }
    }
}

int main(void) {
    observe();
    blas_ctx *gpu = blas_create(NULL);
    blas_array(double) A = {.order = BLAS_ROW_MAJOR}, b = {0};
    blas_array(int) pivots = blas_new(gpu, int, BLAS_COL_MAJOR, N, 1, BALLS);

    blas_upload(gpu, &A, terms, N, N, BALLS);
    blas_upload(gpu, &b, heights, N, 1, BALLS);
    blas_mat_lu(gpu, A, pivots, NULL);
    blas_mat_lu_solve(gpu, A, pivots, b);
    blas_download(gpu, &b, found);

    /* Since info was NULL, a singular matrix would be reported here, with its batch index. */
    const bool failed = blas_check(gpu) != CUBLAS_STATUS_SUCCESS;
    if (failed) fprintf(stderr, "%s\n", blas_message(gpu));
    blas_destroy(gpu);
    if (failed) return 1;

    /* No matrix has a condition number above 70, and no unknown is above 20. */
    const double tolerance = N * 70 * 20 * DBL_EPSILON;
    int32_t solved = 0;
    for (int64_t k = 0; k < BALLS; k++) {
        bool right = true;
        for (int64_t i = 0; i < N; i++)
            right = right && fabs(found[k * N + i] - expected[k][i]) <= tolerance;
        solved += right;
    }
    printf("%d of %d flights found; the first has h = %g, v = %g, g = %g\n", (int)solved, BALLS,
           found[0], found[1], found[2]);
    return solved != BALLS;
}
