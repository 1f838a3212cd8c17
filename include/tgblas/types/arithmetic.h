/* Complex arithmetic on tgblas_number, for the host back end's loops. It is done in double, and
 * rounded when the result is stored. */
#ifndef TGBLAS_TYPES_ARITHMETIC_H
#define TGBLAS_TYPES_ARITHMETIC_H

#include <math.h>

#include "number.h"

static inline tgblas_number tgblas_plus(tgblas_number a, tgblas_number b) {
    return tgblas_number_of(a.re + b.re, a.im + b.im);
}

/* The product of two real numbers is computed as real, so that an infinity gives no NaN. */
static inline tgblas_number tgblas_times(tgblas_number a, tgblas_number b) {
    if (a.im == 0 && b.im == 0) return tgblas_number_of(a.re * b.re, 0);
    return tgblas_number_of(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

/* A power of two that scales a number away from overflow and underflow. */
static inline double tgblas_scale_for(tgblas_number a) {
    const double size = fabs(a.re) < fabs(a.im) ? fabs(a.im) : fabs(a.re);
    return size > 0x1p960 ? 0.25 : size < 0x1p-960 ? 0x1p60 : 1;
}

static inline tgblas_number tgblas_scaled(tgblas_number a, double by) {
    return tgblas_number_of(a.re * by, a.im * by);
}

/* Smith's division, on numbers that are scaled so that its sums neither overflow nor lose bits. */
static inline tgblas_number tgblas_divide(tgblas_number a, tgblas_number b) {
    if (b.im == 0) return tgblas_number_of(a.re / b.re, a.im / b.re);
    if (isinf(b.re) || isinf(b.im)) return tgblas_scaled(a, 0);
    if (isnan(a.re) || isnan(a.im) || isnan(b.re) || isnan(b.im)) /* ordering raises FE_INVALID */
        return tgblas_number_of((double)NAN, (double)NAN);
    if (fabs(b.re) < fabs(b.im)) {
        a = tgblas_number_of(a.im, -a.re);
        b = tgblas_number_of(b.im, -b.re);
    }
    const double of_a = tgblas_scale_for(a), of_b = tgblas_scale_for(b);
    a = tgblas_scaled(a, of_a);
    b = tgblas_scaled(b, of_b);
    const double ratio = b.im / b.re, size = b.re + b.im * ratio;
    return tgblas_scaled(
        tgblas_number_of((a.re + a.im * ratio) / size, (a.im - a.re * ratio) / size), of_b / of_a);
}

/* The offset of element i in a BLAS vector. With a negative increment, the last element is at 0. */
static inline int64_t tgblas_vector_offset(int64_t i, int64_t n, int64_t inc) {
    return (inc < 0 ? i - (n - 1) : i) * inc;
}

#endif
