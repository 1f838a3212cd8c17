/* A complex number to a whole power, by binary exponentiation. The products are in double-word
 * arithmetic, so the result is exact whenever it is representable. */
#ifndef TGBLAS_OPS_FORMULA_COMPLEX_POWER_H
#define TGBLAS_OPS_FORMULA_COMPLEX_POWER_H

#include "shared_code.h"

/* clang-format off */
TGBLAS_HOST_DEVICE_TEMPLATE(tgblas_powers,
    /* The unevaluated sum hi + lo. */
    typedef struct { tgblas_part_type hi, lo; } tgblas_double_word;

    /* (re + i im) 2^exponent */
    typedef struct { tgblas_double_word re, im; int32_t exponent; } tgblas_scaled_complex;

    typedef struct { tgblas_part_type re, im; } tgblas_complex_parts;

    /* a b + c d, by Knuth's two-sum of the leading products, whose errors fma gives exactly. */
    static inline tgblas_double_word tgblas_sum_of_products(tgblas_double_word a, tgblas_double_word b,
                                                            tgblas_double_word c, tgblas_double_word d) {
        const tgblas_part_type p = a.hi * b.hi, q = c.hi * d.hi, sum = p + q, of_q = sum - p;
        const tgblas_part_type error = ((p - (sum - of_q)) + (q - of_q)) +
                                       (fma(a.hi, b.hi, -p) + fma(c.hi, d.hi, -q)) +
                                       ((a.hi * b.lo + a.lo * b.hi) + (c.hi * d.lo + c.lo * d.hi));
        const tgblas_double_word result = {sum + error, error - ((sum + error) - sum)};
        return result;
    }

    /* Moves a power of two into `exponent`, so that no product overflows or loses its low word. */
    static inline tgblas_scaled_complex tgblas_normalised(tgblas_scaled_complex z) {
        const tgblas_part_type size = fabs(z.re.hi) + fabs(z.im.hi);
        if (size < 0x100000 && size * 0x100000 > 1) return z;
        int shift = 0;
        (void)frexp(fabs(z.re.hi) < fabs(z.im.hi) ? z.im.hi : z.re.hi, &shift);
        const tgblas_scaled_complex scaled = {{ldexp(z.re.hi, -shift), ldexp(z.re.lo, -shift)},
                                              {ldexp(z.im.hi, -shift), ldexp(z.im.lo, -shift)},
                                              z.exponent + shift};
        return scaled;
    }

    /* An exponent that reaches the clamp is far out of range, and would only move further out. */
    static inline tgblas_scaled_complex tgblas_scaled_product(tgblas_scaled_complex a, tgblas_scaled_complex b) {
        const tgblas_double_word minus_im = {-a.im.hi, -a.im.lo};
        const int32_t exponent = a.exponent + b.exponent, limit = 1 << 20;
        const tgblas_scaled_complex product = {tgblas_sum_of_products(a.re, b.re, minus_im, b.im),
                                               tgblas_sum_of_products(a.re, b.im, a.im, b.re),
                                               exponent > limit ? limit : exponent < -limit ? -limit : exponent};
        return tgblas_normalised(product);
    }

    /* (x + iy)^n. It gives 1 at once if n is 0 or not whole. An n beyond 2^62 counts as 2^62: both
     * are multiples of 4, and only the powers of 1, i, -1 and -i stay in range. */
    static inline tgblas_complex_parts tgblas_complex_power(tgblas_part_type x, tgblas_part_type y,
                                                            tgblas_part_type n) {
        tgblas_complex_parts result = {n == 1 ? x : 1, n == 1 ? y : 0};
        if (n == 0 || n == 1 || n != floor(n)) return result;
        const int64_t limit = (int64_t)1 << 62,
                      count = fabs(n) < (tgblas_part_type)limit ? (int64_t)fabs(n) : limit;
        if ((x == 0 && y == 0) || x * 0 != y * 0) { /* zero, infinite or NaN */
            const tgblas_part_type size = n > 0 ? fabs(x) + fabs(y) : 1 / (fabs(x) + fabs(y));
            result.re = x < 0 && count % 2 ? -size : size;
            result.im = y == 0 && x == x ? 0 : size * 0;
            return result;
        }
        const tgblas_scaled_complex unscaled = {{x, 0}, {y, 0}, 0}, base = tgblas_normalised(unscaled);
        tgblas_scaled_complex z = base;
        int64_t bit = 1;
        while (bit <= count / 2) bit *= 2;
        while ((bit /= 2) > 0) {
            z = tgblas_scaled_product(z, z);
            if (count & bit) z = tgblas_scaled_product(z, base);
        }
        const tgblas_part_type norm = z.re.hi * z.re.hi + z.im.hi * z.im.hi;
        result.re = n > 0 ? ldexp(z.re.hi, z.exponent) : ldexp(z.re.hi / norm, -z.exponent);
        result.im = n > 0 ? ldexp(z.im.hi, z.exponent) : ldexp(-z.im.hi / norm, -z.exponent);
        return result;
    }
)
/* clang-format on */

#endif
