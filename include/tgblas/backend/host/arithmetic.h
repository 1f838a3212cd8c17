/* Arithmetic for the loops that OpenBLAS lacks, done in double and rounded when stored. */
#ifndef TGBLAS_BACKEND_HOST_ARITHMETIC_H
#define TGBLAS_BACKEND_HOST_ARITHMETIC_H

#include <math.h>

#include "../number.h"

static inline tgblas_number tgblas_plus(tgblas_number a, tgblas_number b) {
    return tgblas_number_of(a.re + b.re, a.im + b.im);
}

static inline tgblas_number tgblas_times(tgblas_number a, tgblas_number b) {
    return tgblas_number_of(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

/* Smith's division, which does not overflow in |b|^2. */
static inline tgblas_number tgblas_over(tgblas_number a, tgblas_number b) {
    if (b.im == 0) return tgblas_number_of(a.re / b.re, a.im / b.re);
    if (fabs(b.re) < fabs(b.im)) {
        a = tgblas_number_of(a.im, -a.re);
        b = tgblas_number_of(b.im, -b.re);
    }
    const double ratio = b.im / b.re, scale = b.re + b.im * ratio;
    return tgblas_number_of((a.re + a.im * ratio) / scale, (a.im - a.re * ratio) / scale);
}

/* Where BLAS keeps element i of a vector: with a negative increment, the last comes first. */
static inline int64_t tgblas_place_of(int64_t i, int64_t n, int64_t inc) {
    return (inc < 0 ? i - (n - 1) : i) * inc;
}

#endif
