/* Copying and converting strided vectors on the host. Strides are in elements. */
#ifndef TGBLAS_BACKEND_HOST_CONVERT_H
#define TGBLAS_BACKEND_HOST_CONVERT_H

#include "../../types/arithmetic.h"
#include "simd.h"

/* Element 0 of a BLAS vector, from which `inc` is an ordinary stride. */
static inline void *tgblas_first_element(tgblas_type t, const void *x, int64_t n, int64_t inc) {
    return tgblas_at(t, x, tgblas_vector_offset(0, n, inc));
}

/* With a constant size, each memcpy is one load and one store. */
TGBLAS_ALWAYS_INLINE void tgblas_copy_fixed_size(int64_t size, char *to, int64_t to_stride,
                                                 const char *from, int64_t from_stride, int64_t n) {
    TGBLAS_UNROLL_LANES
    for (int64_t i = 0; i < n; i++)
        memcpy(to + i * to_stride * size, from + i * from_stride * size, (size_t)size);
}

/* Repeats the first `period` bytes up to `bytes`. The part that is copied doubles, but only while
 * it fits the first-level cache. */
static inline void tgblas_repeat_bytes(char *to, int64_t period, int64_t bytes) {
    for (int64_t done = period; done < bytes; done += period) {
        if (done <= 16384) period = done;
        memcpy(to + done, to, (size_t)tgblas_min(period, bytes - done));
    }
}

/* Copies n elements of any type, bit for bit. A from_stride of 0 fills `to` with one element. */
TGBLAS_HOT void tgblas_copy_strided(tgblas_type type, void *to, int64_t to_stride, const void *from,
                                    int64_t from_stride, int64_t n) {
    const int64_t size = tgblas_size_of(type), few = 16;
    const bool is_long = n >= few && to_stride == 1, fills = is_long && from_stride == 0;
    if (is_long && from_stride == 1) {
        memcpy(to, from, (size_t)(n * size));
        return;
    }
    char *const target = (char *)to;
    const char *const source = (const char *)from;
    const int64_t count = fills ? few : n;
    if (size == 4)
        tgblas_copy_fixed_size(4, target, to_stride, source, from_stride, count);
    else if (size == 8)
        tgblas_copy_fixed_size(8, target, to_stride, source, from_stride, count);
    else if (size == 16)
        tgblas_copy_fixed_size(16, target, to_stride, source, from_stride, count);
    else if (size == 2)
        tgblas_copy_fixed_size(2, target, to_stride, source, from_stride, count);
    else
        tgblas_copy_fixed_size(1, target, to_stride, source, from_stride, count);
    if (fills) tgblas_repeat_bytes(target, few * size, n * size);
}

/* The same, for a caller that often has only a few floats or doubles, which are not worth a call.
 */
static inline void tgblas_copy_strided_inline(tgblas_type type, void *to, int64_t to_stride,
                                              const void *from, int64_t from_stride, int64_t n) {
    if (n >= TGBLAS_SIMD_WIDTH || !(type & TGBLAS_SD)) {
        tgblas_copy_strided(type, to, to_stride, from, from_stride, n);
        return;
    }
    TGBLAS_IN_PRECISION_OF(type, {
        for (int64_t i = 0; i < n; i++)
            memcpy((char *)to + i * to_stride * (int64_t)sizeof(tgblas_real),
                   (const char *)from + i * from_stride * (int64_t)sizeof(tgblas_real),
                   sizeof(tgblas_real));
    });
}

/* The conversions of one number below give the same results as those of types/low_precision.h. They
 * choose between cases by masks, so that loops over them vectorise. Unlike the public functions,
 * they may assume the default rounding mode. */

static inline int32_t tgblas_bits_of_float(float value) {
    int32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline int32_t tgblas_select_bits(bool condition, int32_t if_true, int32_t if_false) {
    const int32_t mask = -(int32_t)condition;
    return (if_true & mask) | (if_false & ~mask);
}

enum { TGBLAS_FLOAT_INFINITY = 0x7f800000, TGBLAS_HALF_TO_FLOAT_BIAS = (127 - 15) << 23 };

TGBLAS_ALWAYS_INLINE float tgblas_widen_half(int32_t half) {
    const int32_t magnitude = half & 0x7fff,
                  subnormal = tgblas_bits_of_float((float)magnitude * 0x1p-24F),
                  normal = (magnitude << 13) + TGBLAS_HALF_TO_FLOAT_BIAS +
                           tgblas_select_bits(magnitude >= 0x7c00, TGBLAS_HALF_TO_FLOAT_BIAS, 0);
    return tgblas_float_with_bits(
        (uint32_t)tgblas_select_bits(magnitude < 0x400, subnormal, normal) |
        (uint32_t)(half ^ magnitude) << 16);
}

/* Adding 1/2 rounds a small number to a multiple of 2^-24, which is the spacing of subnormal
 * halves. A normal one is rounded by a carry out of the 13 bits that are dropped. */
TGBLAS_ALWAYS_INLINE int32_t tgblas_narrow_to_half(float value) {
    const int32_t bits = tgblas_bits_of_float(value), magnitude = bits & INT32_MAX,
                  least_normal = tgblas_bits_of_float(0x1p-14F);
    const int32_t subnormal =
                      tgblas_bits_of_float(tgblas_float_with_bits((uint32_t)magnitude) + 0.5F) -
                      tgblas_bits_of_float(0.5F),
                  normal =
                      (magnitude - TGBLAS_HALF_TO_FLOAT_BIAS + 0xfff + (magnitude >> 13 & 1)) >> 13,
                  finite = tgblas_select_bits(magnitude < least_normal, subnormal, normal),
                  not_finite =
                      tgblas_select_bits(magnitude > TGBLAS_FLOAT_INFINITY, 0x7e00, 0x7c00);
    return tgblas_select_bits(finite < 0x7c00, finite, not_finite) | (bits >> 16 & 0x8000);
}

TGBLAS_ALWAYS_INLINE int32_t tgblas_narrow_to_bf16(float value) {
    const int32_t bits = tgblas_bits_of_float(value), magnitude = bits & INT32_MAX,
                  rounded = (int32_t)(((uint32_t)magnitude + 0x7fff + (magnitude >> 16 & 1)) >> 16);
    return tgblas_select_bits(magnitude > TGBLAS_FLOAT_INFINITY, 0x7fc0, rounded) |
           (bits >> 16 & 0x8000);
}

/* Returns the FP8 number's bits. `largest` is the format's largest finite number, and `bias` its
 * exponent's bias. As for a half, an addition rounds a subnormal, and a carry a normal number. */
TGBLAS_ALWAYS_INLINE int32_t tgblas_narrow_to_fp8(float value, int32_t fraction, int32_t bias,
                                                  int32_t largest) {
    const int32_t bits = tgblas_bits_of_float(value), magnitude = bits & INT32_MAX,
                  dropped = 23 - fraction, least_normal = (128 - bias) << 23,
                  addend = least_normal + (dropped << 23);
    const int32_t subnormal = tgblas_bits_of_float(tgblas_float_with_bits((uint32_t)magnitude) +
                                                   tgblas_float_with_bits((uint32_t)addend)) -
                              addend,
                  normal = (magnitude - ((127 - bias) << 23) + (1 << (dropped - 1)) - 1 +
                            (magnitude >> dropped & 1)) >>
                           dropped,
                  finite = tgblas_select_bits(magnitude < least_normal, subnormal, normal);
    return tgblas_select_bits(magnitude > TGBLAS_FLOAT_INFINITY, TGBLAS_FP8_NAN,
                              tgblas_select_bits(finite < largest, finite, largest) |
                                  (bits >> 24 & 0x80));
}

/* Rounds to odd, with 12 bits of fraction: the last is set if any dropped bit was. That is two more
 * than a half has, so rounding the result to 16 or 8 bits equals rounding `value` once. */
TGBLAS_ALWAYS_INLINE float tgblas_round_to_odd(double value) {
    const uint64_t dropped = (UINT64_C(1) << 40) - 1;
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    bits = (bits | ((bits & dropped) + dropped)) & ~dropped;
    memcpy(&value, &bits, sizeof bits);
    return (float)value;
}

/* Every program with a checked call carries the next two functions, so they are kept small. One
 * loop serves both FP8 formats, on blocks of 32-bit integers, since a loop that mixes bytes and
 * floats is unrolled fourfold. The remainder goes to the functions for one number. */
enum { TGBLAS_FP8_BLOCK = 32 };

TGBLAS_HOT void tgblas_fp8_to_floats(float *__restrict to, tgblas_type type,
                                     const uint8_t *__restrict from, int64_t n) {
    const int32_t fraction = tgblas_fraction_bits(type);
    const float scale = tgblas_fp8_scale(fraction);
    for (; n >= TGBLAS_FP8_BLOCK;
         n -= TGBLAS_FP8_BLOCK, to += TGBLAS_FP8_BLOCK, from += TGBLAS_FP8_BLOCK) {
        int32_t bits[TGBLAS_FP8_BLOCK];
        for (int32_t i = 0; i < TGBLAS_FP8_BLOCK; i++) bits[i] = from[i];
        for (int32_t i = 0; i < TGBLAS_FP8_BLOCK; i++)
            to[i] = scale * tgblas_widen_half(tgblas_fp8_as_half(bits[i], fraction));
    }
    for (int64_t i = 0; i < n; i++) to[i] = tgblas_load_low_precision(type, from + i);
}

TGBLAS_HOT void tgblas_floats_to_fp8(tgblas_type type, uint8_t *__restrict to,
                                     const float *__restrict from, int64_t n) {
    const bool is_e4m3 = type == TGBLAS_E4M3;
    const int32_t fraction = tgblas_fraction_bits(type), bias = is_e4m3 ? 7 : 15,
                  largest = is_e4m3 ? TGBLAS_E4M3_LARGEST : TGBLAS_E5M2_LARGEST;
    for (; n >= TGBLAS_FP8_BLOCK;
         n -= TGBLAS_FP8_BLOCK, to += TGBLAS_FP8_BLOCK, from += TGBLAS_FP8_BLOCK) {
        int32_t bits[TGBLAS_FP8_BLOCK];
        for (int32_t i = 0; i < TGBLAS_FP8_BLOCK; i++)
            bits[i] = tgblas_narrow_to_fp8(from[i], fraction, bias, largest);
        for (int32_t i = 0; i < TGBLAS_FP8_BLOCK; i++) to[i] = (uint8_t)bits[i];
    }
    for (int64_t i = 0; i < n; i++) tgblas_store_low_precision(type, to + i, (double)from[i]);
}

/* Converts n contiguous numbers of the type D, H, B or FP8 to floats. Doubles that are on their way
 * to a 16-bit or 8-bit type, which is then `final_type`, are rounded to odd. */
TGBLAS_HOT void tgblas_convert_to_floats(float *__restrict to, tgblas_type type,
                                         const void *__restrict from, int64_t n,
                                         tgblas_type final_type) {
    const uint16_t *bits = (const uint16_t *)from;
    const double *doubles = (const double *)from;
    if (type == TGBLAS_H)
        TGBLAS_SIMD_FOR(n, to[j] = tgblas_widen_half(bits[j]));
    else if (type == TGBLAS_B)
        TGBLAS_SIMD_FOR(n, to[j] = tgblas_float_with_bits((uint32_t)bits[j] << 16));
    else if (tgblas_is_fp8(type))
        tgblas_fp8_to_floats(to, type, (const uint8_t *)from, n);
    else if (final_type & TGBLAS_LOW_PRECISION)
        TGBLAS_SIMD_FOR(n, to[j] = tgblas_round_to_odd(doubles[j]));
    else
        TGBLAS_SIMD_ASSIGN(float, to, n, doubles[j]);
}

/* Converts n contiguous floats to the type D, H, B or FP8. */
TGBLAS_HOT void tgblas_convert_from_floats(tgblas_type type, void *__restrict to,
                                           const float *__restrict from, int64_t n) {
    if (tgblas_is_fp8(type))
        tgblas_floats_to_fp8(type, (uint8_t *)to, from, n);
    else if (type == TGBLAS_H)
        TGBLAS_SIMD_FOR(n, ((uint16_t *)to)[j] = (uint16_t)tgblas_narrow_to_half(from[j]));
    else if (type == TGBLAS_B)
        TGBLAS_SIMD_FOR(n, ((uint16_t *)to)[j] = (uint16_t)tgblas_narrow_to_bf16(from[j]));
    else
        TGBLAS_SIMD_ASSIGN(double, to, n, from[j]);
}

/* The length of a buffer for converted numbers. A few such buffers fit the first-level cache. */
enum { TGBLAS_CONVERSION_CHUNK = 512 };

/* Converts n numbers between two different real floating types, with a single rounding. They
 * go in chunks through up to four steps: gather, convert to float, convert from float, scatter. */
TGBLAS_HOT void tgblas_convert_reals(tgblas_type to_type, void *to, int64_t to_stride,
                                     tgblas_type from_type, const void *from, int64_t from_stride,
                                     int64_t n) {
    union {
        double doubles[TGBLAS_CONVERSION_CHUNK];
        uint16_t bits[TGBLAS_CONVERSION_CHUNK];
    } packed;
    float floats[TGBLAS_CONVERSION_CHUNK];
    if (n == 1) {
        tgblas_store_real(to_type, to, tgblas_load_real(from_type, from));
        return;
    }
    for (int64_t first = 0; first < n; first += TGBLAS_CONVERSION_CHUNK) {
        const int64_t count = tgblas_min(n - first, TGBLAS_CONVERSION_CHUNK);
        void *const target = tgblas_at(to_type, to, first * to_stride);
        const void *now = tgblas_at(from_type, from, first * from_stride);
        if (from_stride != 1) {
            void *const next = from_type == TGBLAS_S ? (void *)floats : &packed;
            tgblas_copy_strided(from_type, next, 1, now, from_stride, count);
            now = next;
        }
        if (from_type != TGBLAS_S) {
            float *const next = to_type == TGBLAS_S && to_stride == 1 ? (float *)target : floats;
            tgblas_convert_to_floats(next, from_type, now, count, to_type);
            now = next;
        }
        if (to_type != TGBLAS_S) {
            void *const next = to_stride == 1 ? target : &packed;
            tgblas_convert_from_floats(to_type, next, (const float *)now, count);
            now = next;
        }
        if (to_stride != 1) tgblas_copy_strided(to_type, target, to_stride, now, 1, count);
    }
}

/* Copies n elements, between any floating types or within one integer type. A real number gets the
 * imaginary part 0, and a real type drops the imaginary part. */
TGBLAS_HOT void tgblas_convert_values(tgblas_type to_type, void *to, int64_t to_stride,
                                      tgblas_type from_type, const void *from, int64_t from_stride,
                                      int64_t n) {
    if (to_type == from_type) {
        tgblas_copy_strided(to_type, to, to_stride, from, from_stride, n);
        return;
    }
    const tgblas_type to_real = tgblas_real_of(to_type), from_real = tgblas_real_of(from_type);
    const int64_t to_parts = to_real == to_type ? 1 : 2,
                  from_parts = from_real == from_type ? 1 : 2;
    if (to_parts == from_parts && to_stride == 1 && from_stride == 1) {
        tgblas_convert_reals(to_real, to, 1, from_real, from, 1, n * to_parts);
        return;
    }
    for (int64_t part = 0; part < to_parts; part++) {
        const double zero = 0; /* its bits are also a float's 0 */
        void *const target = tgblas_at(to_real, to, part);
        const void *const source = tgblas_at(from_real, from, part);
        if (part == from_parts)
            tgblas_copy_strided(to_real, target, to_parts * to_stride, &zero, 0, n);
        else if (to_real == from_real)
            tgblas_copy_strided(to_real, target, to_parts * to_stride, source,
                                from_parts * from_stride, n);
        else
            tgblas_convert_reals(to_real, target, to_parts * to_stride, from_real, source,
                                 from_parts * from_stride, n);
    }
}

/* Conjugates n elements in place. Real ones stay as they are. */
static inline void tgblas_conjugate_values(tgblas_type type, void *x, int64_t stride, int64_t n) {
    if (!tgblas_is_complex(type)) return;
    TGBLAS_IN_PRECISION_OF(type, {
        tgblas_real *imaginary = (tgblas_real *)x + 1;
        TGBLAS_UNROLL_LANES
        for (int64_t i = 0; i < n; i++) imaginary[2 * i * stride] = -imaginary[2 * i * stride];
    });
}

#endif
