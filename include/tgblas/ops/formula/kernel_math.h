/* x */
#ifndef TGBLAS_OPS_FORMULA_KERNEL_MATH_H
#define TGBLAS_OPS_FORMULA_KERNEL_MATH_H

#include "../../types/source.h"

TGBLAS_SOURCE(tgblas_numbers_source, {
    constexpr int64_t MOST_INT64 = 0x7fffffffffffffff;

    /* a / b for a b that a whole line shares, and so its reciprocal. One correction gives IEEE's
     * quotient, or at the very ends of the range its neighbour. Zeros and infinities need none. */
    __forceinline__ float divided(float a, float b) {
        const float scale = fabs(b) > 0x1p100f ? 0x1p-30f : fabs(b) < 0x1p-100f ? 0x1p60f : 1;
        const float divisor = b * scale, dividend = a * scale, inverse = 1 / divisor,
                    rough = dividend * inverse;
        const float exact = fmaf(fmaf(-divisor, rough, dividend), inverse, rough);
        return fabs(exact) > 0 ? exact : rough;
    }

    /* sum / count for a sum of floats, which is far from the ends of a double's range. One
     * correction gives IEEE's quotient, without the subroutine call of a division, which spills
     * registers. */
    __forceinline__ double averaged(double sum, double count, double inverse) {
        const double rough = sum * inverse, exact = fma(fma(-count, rough, sum), inverse, rough);
        return exact == exact ? exact : rough;
    }

    /* So that an integer on its way to 16 bits is rounded once. */
    template <class T, class V> __forceinline__ T rounded(V a) {
        if constexpr (is_16<T> && is_same<V, int64_t>)
            return convert<T>(double(a));
        else
            return convert<T>(a);
    }

    template <class T, class V, class W> __forceinline__ T rounded(V a, W b) {
        return {Real<T>(a), Real<T>(b)};
    }

    template <class R> __forceinline__ int64_t truncated(R a) {
        return a != a            ? 0
               : a >= R(0x1p63)  ? MOST_INT64
               : a <= R(-0x1p63) ? -MOST_INT64 - 1
                                 : int64_t(a);
    }

    /* CUDA's pow is a few ulps off even where the result is representable. Square roots, a
     * reciprocal and products then give that result with no rounding at any step, which fma
     * detects. For most bases the first step is inexact. A cube by two products is within pow's own
     * error. */
    template <class R> __forceinline__ R exact_pow(R x, R y) {
        if (y == 2 || y == 3) return y == 2 ? x * x : x * x * x;
        R base = x, n = fabs(y), result = 1;
        bool exact = x != 0 && n < 2048 && n * 1024 == floor(n * 1024);
        const auto is_product = [](R a, R b, R c) { return fma(a, b, -c) == 0; };
        for (; exact && n != floor(n); n *= 2) {
            const R root = sqrt(base);
            exact = is_product(root, root, base);
            base = root;
        }
        if (exact && y < 0) {
            const R inverse = 1 / base;
            exact = is_product(inverse, base, 1);
            base = inverse;
        }
        for (int bits = exact ? int(n) : 0; exact && bits; bits /= 2) {
            if (bits % 2) exact = is_product(result, base, result * base), result *= base;
            if (bits > 1) exact &= is_product(base, base, base * base), base *= base;
        }
        return exact ? result : pow(x, y);
    }
})

#endif
