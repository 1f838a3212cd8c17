/* The host solvers' tests for NaNs, infinities and huge numbers. They compare bits, so they raise
 * no floating-point exception, and survive a user's -ffast-math. */
#ifndef TGBLAS_OPS_SOLVER_HOST_MAGNITUDES_H
#define TGBLAS_OPS_SOLVER_HOST_MAGNITUDES_H

#include <float.h>

#include "../../backend/host/blas/fortran.h"

extern float tgblas_c_sasum(int32_t, const void *, int32_t) TGBLAS_SYMBOL("cblas_sasum");
extern double tgblas_c_dasum(int32_t, const void *, int32_t) TGBLAS_SYMBOL("cblas_dasum");

/* Whether |a| <= limit, which is not negative. False for NaN. */
static inline bool tgblas_is_at_most(double a, double limit) {
    uint64_t bits[2];
    memcpy(&bits[0], &a, sizeof a);
    memcpy(&bits[1], &limit, sizeof limit);
    return (bits[0] & INT64_MAX) <= bits[1];
}

static inline bool tgblas_has_finite_parts(tgblas_number a) {
    return tgblas_is_at_most(a.re, DBL_MAX) && tgblas_is_at_most(a.im, DBL_MAX);
}

/* The sum of |re| + |im| over n contiguous elements, in their own precision. It is a filter at the
 * speed of BLAS: if it is small, they are all finite. */
static inline double tgblas_asum_filter(tgblas_type t, const void *x, int64_t n) {
    const int64_t parts = tgblas_is_complex(t) ? 2 : 1,
                  chunk = 1 << 16; /* OpenBLAS uses one thread up to here */
    double sum = 0;
    for (int64_t first = 0; first < n * parts; first += chunk) {
        const int32_t count = (int32_t)tgblas_min(n * parts - first, chunk);
        sum += tgblas_is_double(t) ? tgblas_c_dasum(count, (const double *)x + first, 1)
                                   : (double)tgblas_c_sasum(count, (const float *)x + first, 1);
    }
    return sum;
}

/* Stores NaN in each part of an element. */
static inline void tgblas_store_nan(tgblas_type t, void *to) {
    const uint64_t wide[] = {UINT64_C(0x7ff8) << 48, UINT64_C(0x7ff8) << 48};
    const uint32_t narrow[] = {0x7fc00000, 0x7fc00000};
    memcpy(to, tgblas_is_double(t) ? (const void *)wide : narrow, (size_t)tgblas_size_of(t));
}

#endif
