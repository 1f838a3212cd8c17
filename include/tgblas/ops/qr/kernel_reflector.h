/* One Householder reflector, as LAPACK's larfg defines it, and the scaling that keeps its sum of
 * squares in range. Every QR, eigh and SVD kernel uses these. */
#ifndef TGBLAS_OPS_QR_KERNEL_REFLECTOR_H
#define TGBLAS_OPS_QR_KERNEL_REFLECTOR_H

#include "../../types/source.h"

TGBLAS_SOURCE(tgblas_reflector_source, {
    /* A power of two to multiply a matrix or a column by, and its inverse. */
    struct Scaling {
        R apply, undo;
    };

    /* Brings `largest`, the largest magnitude in the data, to just below 2^target, as far as a
     * normal number can. */
    __noinline__ Scaling scale_to_exponent(R largest, int target) {
        constexpr int LIMIT = SINGLE ? 126 : 1022;
        int exponent = 0;
        (void)frexp(largest, &exponent);
        const int shift = -min(-min(target - exponent, LIMIT), LIMIT);
        return {ldexp(R(1), shift), ldexp(R(1), -shift)};
    }

    /* Brings it to between 2^-23 and 2^30. Only negligible squares then underflow, and none
     * overflows, even after the SVD's shift has divided by a value as small as eps times the
     * largest. Most data needs no scaling. */
    Scaling safe_scaling(R largest) {
        const bool is_large = largest > R(0x1p30), is_small = largest < R(0x1p-20) && largest > 0;
        return is_large || is_small ? scale_to_exponent(largest, is_large ? 30 : 0) : Scaling{1, 1};
    }

    /* The largest of `largest` and the magnitudes of a's parts. It ignores a NaN, which later steps
     * spread, because none of them skips a product with zero. */
    R max_abs(R largest, T a) {
        largest = fmax(largest, fabs(re(a)));
        return is_complex<T> ? fmax(largest, fabs(im(a))) : largest;
    }

    /* In scaled data, a vector with a smaller sum of squares is far below rounding error. */
    constexpr R NEGLIGIBLE_SQUARE = R(SINGLE ? 0x1p-110 : 0x1p-960);

    /* H = I - tau v v^H takes the vector (alpha, x) to H^H (alpha, x) = (beta, 0), where
     * v = (1, scale x). If there is nothing to eliminate, tau and scale are 0. */
    struct Reflector {
        R beta;
        T tau, scale;
    };

    /* `squares` is the sum of squares of x. */
    Reflector make_reflector(T alpha, R squares) {
        if (is_complex<T>) squares += im(alpha) * im(alpha);
        if (squares < NEGLIGIBLE_SQUARE) return {re(alpha), T(), T()};
        const R norm = sqrt(squares + re(alpha) * re(alpha)), beta = re(alpha) < 0 ? norm : -norm;
        const T difference = alpha + convert<T>(-beta);
        const T scale = is_complex<T> ? conj_if(true, difference) * (1 / abs_squared(difference))
                                      : convert<T>(1 / re(difference));
        return {beta, difference * (-1 / beta), scale};
    }
})

#endif
