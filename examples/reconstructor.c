/* reconstructor [ACROSS] calibrates an adaptive-optics system, whose mirror has a grid of 8 x 8
 * actuators, or ACROSS x ACROSS. The interaction matrix D maps the actuators' heights to the slopes
 * that a Shack-Hartmann sensor sees between them. The reconstructor maps slopes back to heights.
 *
 * The sensor cannot see piston, where all actuators rise together, or waffle, where they alternate
 * like a chessboard. So D is rank-deficient, least squares would fail, and the reconstructor is D's
 * pseudo-inverse. control_loop.c shows how to apply one in real time.
 *
 * On a GPU, more than 64 actuators need cuSOLVER: build with -DTGBLAS_CUSOLVER -lcusolver. */
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <tgblas.h>

enum { ACROSS = 8, MAX_ACROSS = 64 };

/* Modes that the sensor sees this much more weakly than its best one are left uncorrected, since
 * they would only amplify noise. */
static const double weakest_mode = 1e-3;

/* Stands in for poking each actuator in turn. Each square of four actuators gives two rows of D,
 * for its slopes along x and y (Fried's geometry). `d` is row-major, and starts as zeros. */
static void measure_interaction(float *d, int64_t across) {
    const int64_t actuators = across * across, squares = (across - 1) * (across - 1);
    for (int64_t square = 0; square < squares; square++)
        for (int64_t down = 0; down < 2; down++)
            for (int64_t right = 0; right < 2; right++) {
                const int64_t row = square / (across - 1) + down,
                              col = square % (across - 1) + right, actuator = row * across + col;
                d[2 * square * actuators + actuator] = right ? 0.5f : -0.5f;
                d[(2 * square + 1) * actuators + actuator] = down ? 0.5f : -0.5f;
            }
}

static int64_t colour_of(int64_t actuator, int64_t across) {
    return (actuator / across + actuator % across) % 2;
}

/* The reconstructor should find the wavefront without its piston and waffle, which leaves each
 * colour of the chessboard with a mean of 0. Returns the root mean square of the difference. */
static double error_of(const float *found, const float *wavefront, int64_t across) {
    const int64_t actuators = across * across;
    double sum[2] = {0}, count[2] = {0}, error = 0;
    for (int64_t i = 0; i < actuators; i++) {
        sum[colour_of(i, across)] += wavefront[i];
        count[colour_of(i, across)]++;
    }
    for (int64_t i = 0; i < actuators; i++) {
        const int64_t colour = colour_of(i, across);
        error = hypot(error, found[i] - (wavefront[i] - sum[colour] / count[colour]));
    }
    return error / sqrt((double)actuators);
}

int main(int argc, char **argv) {
    const int64_t across = argc > 1 ? strtoll(argv[1], NULL, 10) : ACROSS;
    if (across < 2 || across > MAX_ACROSS) {
        fprintf(stderr, "usage: reconstructor [ACROSS], from 2 to %d\n", MAX_ACROSS);
        return 2;
    }
    const int64_t actuators = across * across, slope_count = 2 * (across - 1) * (across - 1);
    float *interaction = calloc((size_t)(slope_count * actuators), sizeof(float));
    if (!interaction) {
        fputs("there is no memory for the interaction matrix\n", stderr);
        return 1;
    }
    measure_interaction(interaction, across);
    static float wavefront[MAX_ACROSS * MAX_ACROSS], found[MAX_ACROSS * MAX_ACROSS];
    for (int64_t i = 0; i < actuators; i++) wavefront[i] = (float)(1 + sin((double)(i * i)));

    blas_ctx *gpu = blas_create(NULL);
    blas_array(float) D = {.order = BLAS_ROW_MAJOR}, heights = {0};

    /* Calibrate, once. */
    blas_upload(gpu, &D, interaction, slope_count, actuators);
    blas_array(float) reconstructor = blas_new(gpu, float, BLAS_ROW_MAJOR, actuators, slope_count);
    blas_mat_pinv(gpu, D, weakest_mode, reconstructor, NULL);

    /* Sense a wavefront, and reconstruct it from its slopes. */
    blas_upload(gpu, &heights, wavefront, actuators);
    blas_array(float) slopes = blas_new(gpu, float, BLAS_COL_MAJOR, slope_count);
    blas_mat_gemv(gpu, 1, D, heights, 0, slopes);
    blas_mat_gemv(gpu, 1, reconstructor, slopes, 0, heights);
    blas_download(gpu, &heights, found);

    /* Since info was NULL, a NaN in D would be reported here. */
    const bool failed = blas_check(gpu) != CUBLAS_STATUS_SUCCESS;
    if (failed) fprintf(stderr, "%s\n", blas_message(gpu));
    blas_destroy(gpu);
    free(interaction);
    if (failed) return 1;

    /* Without those two modes, D's condition number is below `across`. No height is above 2. */
    const double error = error_of(found, wavefront, across);
    printf("%lld actuators found from %lld slopes, with an RMS error of %.1e\n",
           (long long)actuators, (long long)slope_count, error);
    return !(error <= 30 * (double)across * FLT_EPSILON);
}
