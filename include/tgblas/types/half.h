/* The 16-bit element types. ISO C has no arithmetic for them: convert to float and back. */
#ifndef TGBLAS_TYPES_HALF_H
#define TGBLAS_TYPES_HALF_H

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

enum { TGBLAS_HALF_FRACTION = 10, TGBLAS_BF16_FRACTION = 7 };

/* The nearest 16-bit number with that many bits of fraction; ties go to the even one. */
static inline uint16_t tgblas_round_to_16(double value, int32_t fraction) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    const uint64_t one = 1, sign = bits >> 63 << 15, infinity = 0x7fffu >> fraction << fraction;
    const int32_t stored = (int32_t)(bits >> 52 & 0x7ff),
                  exponent = stored - 1023 + (1 << (14 - fraction)) - 1;
    const uint64_t digits = (bits & ((one << 52) - 1)) | one << 52;
    if (stored == 0x7ff && digits != one << 52)
        return (uint16_t)(sign | infinity | one << (fraction - 1));

    /* A subnormal keeps fewer digits. The leading one, and any carry, add to the exponent. */
    const int32_t dropped = 52 - fraction + (exponent < 1 ? 1 - exponent : 0);
    if (dropped > 53) return (uint16_t)sign;
    const uint64_t kept =
        (digits + (one << (dropped - 1)) - 1 + (digits >> dropped & 1)) >> dropped;
    const uint64_t size = kept + (exponent < 1 ? 0 : (uint64_t)(exponent - 1) << fraction);
    return (uint16_t)(sign | (size < infinity ? size : infinity));
}

static inline float tgblas_float_with_bits(uint32_t bits) {
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline blas_half blas_half_from_float(float value) {
    const blas_half half = {tgblas_round_to_16((double)value, TGBLAS_HALF_FRACTION)};
    return half;
}

static inline blas_bf16 blas_bf16_from_float(float value) {
    const blas_bf16 bf16 = {tgblas_round_to_16((double)value, TGBLAS_BF16_FRACTION)};
    return bf16;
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

#endif
