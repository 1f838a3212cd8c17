/* mvdr [BINS] is an MVDR beamformer for a line of 16 antennas. In each of 4096 frequency bins, or
 * as many as it is told, it finds the weights that pass one direction unchanged and as little else
 * as they can. It learns where a jammer is from 256 snapshots of 16-bit IQ samples. */
#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <tgblas.h>

enum { BINS = 4096, ANTENNAS = 16, SNAPSHOTS = 256, FULL_SCALE = 32768 };
static const double look_angle = 0.2, jammer_angle = -0.5; /* in radians */
static const float loading = 0.01f;                        /* of an antenna's mean power */

typedef int16_t recording[SNAPSHOTS][ANTENNAS][2]; /* the I and Q of one bin */
typedef float _Complex beam[ANTENNAS];

/* Batches, with a matrix for each bin. */
typedef struct {
    blas_array(float _Complex) X; /* a snapshot in each column */
    blas_array(float _Complex) a; /* the steering vector: what the antennas get from look_angle */
    blas_array(float _Complex) R, w;
} beamformer;

/* Uploads the samples as integers, which is half the traffic, and converts them on the device. A
 * failed call is left for the caller's blas_check. */
static beamformer start(blas_ctx *gpu, int64_t bins, recording *samples, beam *steering) {
    beamformer b = {0};
    blas_resize(gpu, &b.X, ANTENNAS, SNAPSHOTS, bins);
    blas_upload(gpu, &b.a, steering[0], ANTENNAS, 1, bins);
    blas_resize(gpu, &b.R, ANTENNAS, ANTENNAS, bins);
    blas_resize(gpu, &b.w, ANTENNAS, 1, bins);

    blas_array(int16_t) iq = {.order = BLAS_ROW_MAJOR};
    blas_upload(gpu, &iq, samples[0][0][0], (int64_t)ANTENNAS * SNAPSHOTS, 2, bins);
    blas_eval(gpu, "x = complex(i, q) / scale", blas_as("x", blas_flat(b.X)),
              blas_as("i", blas_col(iq, 0)), blas_as("q", blas_col(iq, 1)),
              blas_as("scale", FULL_SCALE));
    blas_free(gpu, &iq);
    return b;
}

/* w = R^-1 a / (a^H R^-1 a), where R is the snapshots' covariance with a little added to its
 * diagonal, which bounds its condition number. It does not wait. */
static void weights(blas_ctx *gpu, beamformer *b) {
    const blas_view(float _Complex) R = blas_lower(b->R); /* the other triangle is not needed */
    blas_mat_herk(gpu, 1.0f / SNAPSHOTS, b->X, 0, R);
    blas_eval(gpu, "d += loading * mean(d)", blas_as("d", blas_real(blas_diag(b->R))), loading);
    blas_mat_cholesky(gpu, R, NULL); /* an R that is not positive definite fails the next check */
    blas_vec_copy(gpu, b->a, b->w);
    blas_mat_cholesky_solve(gpu, R, b->w);
    blas_eval(gpu, "w /= sum(conj(a) * w)", b->w, b->a);
}

/* What each antenna gets from a wave. They are half a wavelength apart at the top of the band. */
static void steer(double angle, int64_t bin, int64_t bins, beam out) {
    const double frequency = 0.5 + 0.5 * (double)(bin + 1) / (double)bins;
    for (int32_t i = 0; i < ANTENNAS; i++)
        out[i] = (float _Complex)cexp(I * acos(-1) * frequency * i * sin(angle));
}

/* Uniform in the square from -1 - i to 1 + i. */
static double _Complex noise(void) {
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return ((double)(state >> 48) + (double)(state >> 32 & 0xffff) * I) / 32768 - (1 + I);
}

/* Stands in for the receiver. The jammer is 40 dB above the signal. */
static void receive(int64_t bins, recording *samples, beam *steering) {
    for (int64_t k = 0; k < bins; k++) {
        beam jammer;
        steer(look_angle, k, bins, steering[k]);
        steer(jammer_angle, k, bins, jammer);
        for (int32_t t = 0; t < SNAPSHOTS; t++) {
            const double _Complex signal = 200 * noise(), jamming = 20000 * noise();
            for (int32_t i = 0; i < ANTENNAS; i++) {
                const double _Complex x =
                    signal * steering[k][i] + jamming * jammer[i] + 100 * noise();
                samples[k][t][i][0] = (int16_t)creal(x);
                samples[k][t][i][1] = (int16_t)cimag(x);
            }
        }
    }
}

/* w^H x */
static double _Complex output(const beam w, const beam x) {
    double _Complex sum = 0;
    for (int32_t i = 0; i < ANTENNAS; i++) sum += conj(w[i]) * x[i];
    return sum;
}

/* Whether w passes a unchanged, and R w is a multiple of a, which makes w the best that does. */
static bool is_right(recording samples, const beam a, const beam w) {
    double _Complex Rw[ANTENNAS] = {0}, power = 0;
    double trace = 0;
    for (int32_t t = 0; t < SNAPSHOTS; t++) {
        beam x;
        for (int32_t i = 0; i < ANTENNAS; i++)
            x[i] = ((float)samples[t][i][0] + (float)samples[t][i][1] * I) / FULL_SCALE;
        const double _Complex y = output(w, x);
        for (int32_t i = 0; i < ANTENNAS; i++) Rw[i] += x[i] * conj(y) / SNAPSHOTS;
        trace += creal(output(x, x)) / SNAPSHOTS;
    }
    for (int32_t i = 0; i < ANTENNAS; i++) {
        Rw[i] += loading * trace / ANTENNAS * w[i];
        power += conj(w[i]) * Rw[i];
    }
    /* The errors of a sum over the snapshots grow as the square root of their number. */
    const double error = (sqrt(SNAPSHOTS) + ANTENNAS) * FLT_EPSILON;
    for (int32_t i = 0; i < ANTENNAS; i++)
        if (!(cabs(Rw[i] - power * a[i]) <= error * trace * sqrt(creal(output(w, w)))))
            return false;
    return cabs(output(w, a) - 1) <= error;
}

/* Prints what is left of the jammer, or what went wrong. */
static bool run(int64_t bins, recording *samples, beam *steering, beam *found) {
    receive(bins, samples, steering);
    blas_ctx *gpu = blas_create(NULL);
    beamformer b = start(gpu, bins, samples, steering);
    weights(gpu, &b);
    blas_download(gpu, &b.w, found[0]);

    const bool failed = blas_check(gpu) != CUBLAS_STATUS_SUCCESS;
    if (failed) fprintf(stderr, "%s\n", blas_message(gpu));
    blas_destroy(gpu);
    if (failed) return false;

    double leak = 0;
    bool wrong = false;
    for (int64_t k = 0; k < bins && !wrong; k++) {
        beam jammer;
        steer(jammer_angle, k, bins, jammer);
        leak = fmax(leak, cabs(output(found[k], jammer)));
        wrong = !is_right(samples[k], steering[k], found[k]);
    }
    if (wrong)
        fprintf(stderr, "a bin has the wrong weights\n");
    else
        printf("the jammer is down %.0f dB or more in %lld bins\n", -20 * log10(leak),
               (long long)bins);
    return !wrong;
}

int main(int argc, char **argv) {
    const int64_t bins = argc > 1 ? strtoll(argv[1], NULL, 10) : BINS;
    recording *samples = bins > 0 ? calloc((size_t)bins, sizeof *samples) : NULL;
    beam *beams = samples ? calloc((size_t)bins, 2 * sizeof *beams) : NULL;
    if (!beams) fprintf(stderr, "usage: mvdr [BINS], from 1 to as many as fit in memory\n");
    const int status = beams ? !run(bins, samples, beams, beams + bins) : 2;
    free(samples);
    free(beams);
    return status;
}
