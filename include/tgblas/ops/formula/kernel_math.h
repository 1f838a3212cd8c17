/* The scalar functions that a formula's kernel calls: division, conversions and pow. */
#ifndef TGBLAS_OPS_FORMULA_KERNEL_MATH_H
#define TGBLAS_OPS_FORMULA_KERNEL_MATH_H

#include "../../types/source.h"

TGBLAS_SOURCE(tgblas_formula_math_source, {
    constexpr int64_t MAX_INT64 = 0x7fffffffffffffff;

    /* a / b where b is the same for a whole line, so that the compiler hoists its reciprocal. One
     * correction by fma gives the IEEE quotient, or at the very ends of the range its neighbour. A
     * zero or infinite quotient needs no correction. */
    __forceinline__ float divide_by_invariant(float a, float b) {
        const float scale = fabs(b) > 0x1p100f ? 0x1p-30f : fabs(b) < 0x1p-100f ? 0x1p60f : 1;
        const float divisor = b * scale, dividend = a * scale, inverse = 1 / divisor,
                    estimate = dividend * inverse;
        const float exact = fmaf(fmaf(-divisor, estimate, dividend), inverse, estimate);
        return fabs(exact) > 0 ? exact : estimate;
    }

    /* sum / count, given inverse = 1 / count. A sum of floats is far from the ends of a double's
     * range, so one correction gives the IEEE quotient. A double division would be a subroutine
     * call, which spills registers. */
    __forceinline__ double fast_mean(double sum, double count, double inverse) {
        const double estimate = sum * inverse,
                     exact = fma(fma(-count, estimate, sum), inverse, estimate);
        return exact == exact ? exact : estimate;
    }

    /* Converts to T. An integer goes to a 16-bit type through double, since going through float
     * would round twice. */
    template <class T, class V> __forceinline__ T round_to(V a) {
        if constexpr (is_low_precision<T> && is_same<V, int64_t>)
            return convert<T>(double(a));
        else
            return convert<T>(a);
    }

    template <class T, class V, class W> __forceinline__ T round_to(V a, W b) {
        return {Real<T>(a), Real<T>(b)};
    }

    /* Rounds towards 0 and saturates. NaN gives 0. */
    template <class R> __forceinline__ int64_t to_int64(R a) {
        return a != a            ? 0
               : a >= R(0x1p63)  ? MAX_INT64
               : a <= R(-0x1p63) ? -MAX_INT64 - 1
                                 : int64_t(a);
    }

    /* pow, but exact where the result is representable, which CUDA's misses by a few ulps. This
     * tries square roots, a reciprocal and products, and checks by fma that none of them rounds.
     * For most bases the first one does, and pow is used. A cube by two products is within pow's
     * own error. */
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
