/* What the host back end has in place of <cuComplex.h>: CUDA's complex types, with the same
 * alignments, and its functions on them. */
#ifndef TGBLAS_TYPES_HOST_COMPLEX_H
#define TGBLAS_TYPES_HOST_COMPLEX_H

#include "arithmetic.h"

typedef struct TGBLAS_ALIGNED(2 * sizeof(float)) {
    float x, y;
} cuFloatComplex;

static inline cuFloatComplex make_cuFloatComplex(float x, float y) {
    const cuFloatComplex z = {x, y};
    return z;
}
static inline cuFloatComplex tgblas_to_cuFloatComplex(tgblas_number z) {
    return make_cuFloatComplex((float)z.re, (float)z.im);
}
static inline tgblas_number tgblas_from_cuFloatComplex(cuFloatComplex z) {
    return tgblas_number_of((double)z.x, (double)z.y);
}

static inline float cuCrealf(cuFloatComplex z) { return z.x; }
static inline float cuCimagf(cuFloatComplex z) { return z.y; }
static inline float cuCabsf(cuFloatComplex z) { return hypotf(z.x, z.y); }
static inline cuFloatComplex cuConjf(cuFloatComplex z) { return make_cuFloatComplex(z.x, -z.y); }
static inline cuFloatComplex cuCsubf(cuFloatComplex a, cuFloatComplex b) {
    return make_cuFloatComplex(a.x - b.x, a.y - b.y);
}
static inline cuFloatComplex cuCaddf(cuFloatComplex a, cuFloatComplex b) {
    return tgblas_to_cuFloatComplex(
        tgblas_plus(tgblas_from_cuFloatComplex(a), tgblas_from_cuFloatComplex(b)));
}
static inline cuFloatComplex cuCmulf(cuFloatComplex a, cuFloatComplex b) {
    return tgblas_to_cuFloatComplex(
        tgblas_times(tgblas_from_cuFloatComplex(a), tgblas_from_cuFloatComplex(b)));
}
static inline cuFloatComplex cuCdivf(cuFloatComplex a, cuFloatComplex b) {
    return tgblas_to_cuFloatComplex(
        tgblas_divide(tgblas_from_cuFloatComplex(a), tgblas_from_cuFloatComplex(b)));
}

typedef struct TGBLAS_ALIGNED(2 * sizeof(double)) {
    double x, y;
} cuDoubleComplex;

static inline cuDoubleComplex make_cuDoubleComplex(double x, double y) {
    const cuDoubleComplex z = {x, y};
    return z;
}
static inline cuDoubleComplex tgblas_to_cuDoubleComplex(tgblas_number z) {
    return make_cuDoubleComplex(z.re, z.im);
}
static inline tgblas_number tgblas_from_cuDoubleComplex(cuDoubleComplex z) {
    return tgblas_number_of(z.x, z.y);
}

static inline double cuCreal(cuDoubleComplex z) { return z.x; }
static inline double cuCimag(cuDoubleComplex z) { return z.y; }
static inline double cuCabs(cuDoubleComplex z) { return hypot(z.x, z.y); }
static inline cuDoubleComplex cuConj(cuDoubleComplex z) { return make_cuDoubleComplex(z.x, -z.y); }
static inline cuDoubleComplex cuCsub(cuDoubleComplex a, cuDoubleComplex b) {
    return make_cuDoubleComplex(a.x - b.x, a.y - b.y);
}
static inline cuDoubleComplex cuCadd(cuDoubleComplex a, cuDoubleComplex b) {
    return tgblas_to_cuDoubleComplex(
        tgblas_plus(tgblas_from_cuDoubleComplex(a), tgblas_from_cuDoubleComplex(b)));
}
static inline cuDoubleComplex cuCmul(cuDoubleComplex a, cuDoubleComplex b) {
    return tgblas_to_cuDoubleComplex(
        tgblas_times(tgblas_from_cuDoubleComplex(a), tgblas_from_cuDoubleComplex(b)));
}
static inline cuDoubleComplex cuCdiv(cuDoubleComplex a, cuDoubleComplex b) {
    return tgblas_to_cuDoubleComplex(
        tgblas_divide(tgblas_from_cuDoubleComplex(a), tgblas_from_cuDoubleComplex(b)));
}

typedef cuFloatComplex cuComplex;
static inline cuComplex make_cuComplex(float x, float y) { return make_cuFloatComplex(x, y); }

#endif
