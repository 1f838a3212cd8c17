/* The 16-bit and 8-bit floating types. ISO C has no arithmetic for them: convert to float and back.
 */
#ifndef TGBLAS_TYPES_LOW_PRECISION_H
#define TGBLAS_TYPES_LOW_PRECISION_H

#include <stdint.h>
#include <string.h>

/* IEEE binary16: 5 bits of exponent and 10 of fraction. */
typedef struct {
    uint16_t bits;
} blas_half;

/* bfloat16, the upper half of a float: 8 bits of exponent and 7 of fraction. */
typedef struct {
    uint16_t bits;
} blas_bf16;

/* FP8 with 4 bits of exponent and 3 of fraction. It has no infinity, and reaches 448. */
typedef struct {
    uint8_t bits;
} blas_fp8_e4m3;

/* FP8 with 5 bits of exponent and 2 of fraction: the upper byte of a half. It reaches 57344. */
typedef struct {
    uint8_t bits;
} blas_fp8_e5m2;

/* The bits of fraction. The functions below tell the four formats apart by these. */
enum {
    TGBLAS_HALF_FRACTION = 10,
    TGBLAS_BF16_FRACTION = 7,
    TGBLAS_E4M3_FRACTION = 3,
    TGBLAS_E5M2_FRACTION = 2
};

/* The encodings of a NaN in either FP8 format, and of the largest finite number in each. */
enum { TGBLAS_FP8_NAN = 0x7f, TGBLAS_E4M3_LARGEST = 0x7e, TGBLAS_E5M2_LARGEST = 0x7b };

/* The encoding of the nearest number in a format; ties go to the even one. A 16-bit format
 * overflows to infinity, and FP8 saturates at its largest finite number. */
static inline uint16_t tgblas_round_to_format(double value, int32_t fraction) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    const int32_t sign_bit = fraction > TGBLAS_E4M3_FRACTION ? 15 : 7,
                  stored = (int32_t)(bits >> 52 & 0x7ff),
                  exponent = stored - 1023 + (1 << (sign_bit - 1 - fraction)) - 1;
    const uint64_t one = 1, sign = bits >> 63 << sign_bit,
                   digits = (bits & ((one << 52) - 1)) | one << 52,
                   limit = fraction == TGBLAS_E4M3_FRACTION   ? (uint64_t)TGBLAS_E4M3_LARGEST
                           : fraction == TGBLAS_E5M2_FRACTION ? (uint64_t)TGBLAS_E5M2_LARGEST
                                                              : 0x7fffu >> fraction << fraction;
    if (stored == 0x7ff && digits != one << 52)
        return (uint16_t)(sign_bit == 7 ? (uint64_t)TGBLAS_FP8_NAN
                                        : sign | limit | one << (fraction - 1));

    /* A subnormal keeps fewer digits. The leading one, and any carry, add to the exponent. */
    const int32_t dropped = 52 - fraction + (exponent < 1 ? 1 - exponent : 0);
    if (dropped > 53) return (uint16_t)sign;
    const uint64_t kept =
        (digits + (one << (dropped - 1)) - 1 + (digits >> dropped & 1)) >> dropped;
    const uint64_t size = kept + (exponent < 1 ? 0 : (uint64_t)(exponent - 1) << fraction);
    return (uint16_t)(sign | (size < limit ? size : limit));
}

static inline float tgblas_float_with_bits(uint32_t bits) {
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline blas_half blas_half_from_float(float value) {
    const blas_half half = {tgblas_round_to_format((double)value, TGBLAS_HALF_FRACTION)};
    return half;
}

static inline blas_bf16 blas_bf16_from_float(float value) {
    const blas_bf16 bf16 = {tgblas_round_to_format((double)value, TGBLAS_BF16_FRACTION)};
    return bf16;
}

static inline blas_fp8_e4m3 blas_fp8_e4m3_from_float(float value) {
    const blas_fp8_e4m3 fp8 = {
        (uint8_t)tgblas_round_to_format((double)value, TGBLAS_E4M3_FRACTION)};
    return fp8;
}

static inline blas_fp8_e5m2 blas_fp8_e5m2_from_float(float value) {
    const blas_fp8_e5m2 fp8 = {
        (uint8_t)tgblas_round_to_format((double)value, TGBLAS_E5M2_FRACTION)};
    return fp8;
}

static inline float blas_half_to_float(blas_half half) {
    const uint32_t size = half.bits & 0x7fffu, rebias = size < 0x7c00 ? 127 - 15 : 255 - 31;
    const float value = size < 0x400 ? (float)size / 16777216
                                     : tgblas_float_with_bits((size << 13) + (rebias << 23));
    return half.bits & 0x8000 ? -value : value;
}

static inline float blas_bf16_to_float(blas_bf16 bf16) {
    return tgblas_float_with_bits((uint32_t)bf16.bits << 16);
}

/* An FP8 number is a half, with its fraction shifted into place, times a scale. The scale makes up
 * for E4M3's smaller exponent bias. This has no branch, so that a loop over it vectorises. */
static inline int32_t tgblas_fp8_as_half(int32_t bits, int32_t fraction) {
    const int32_t size = bits & 0x7f;
    return (bits ^ size) << 8 | size << (TGBLAS_HALF_FRACTION - fraction) |
           (size == TGBLAS_FP8_NAN) << 14;
}
static inline float tgblas_fp8_scale(int32_t fraction) {
    return fraction == TGBLAS_E4M3_FRACTION ? 256.0F : 1.0F;
}

static inline float tgblas_fp8_to_float(uint8_t bits, int32_t fraction) {
    const blas_half half = {(uint16_t)tgblas_fp8_as_half(bits, fraction)};
    return blas_half_to_float(half) * tgblas_fp8_scale(fraction);
}

static inline float blas_fp8_e4m3_to_float(blas_fp8_e4m3 fp8) {
    return tgblas_fp8_to_float(fp8.bits, TGBLAS_E4M3_FRACTION);
}

static inline float blas_fp8_e5m2_to_float(blas_fp8_e5m2 fp8) {
    return tgblas_fp8_to_float(fp8.bits, TGBLAS_E5M2_FRACTION);
}

#endif
