/* Element types as run-time values, so that one plain function serves all of them. */
#ifndef TGBLAS_BACKEND_ELEMENT_H
#define TGBLAS_BACKEND_ELEMENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "half.h"

/* One bit a type: a set of types is their union. */
typedef int32_t tgblas_type;
enum {
    TGBLAS_S = 1,
    TGBLAS_D = 2,
    TGBLAS_C = 4,
    TGBLAS_Z = 8,
    TGBLAS_INT = 16,
    TGBLAS_INT64 = 32,
    TGBLAS_H = 64,  /* half */
    TGBLAS_B = 128, /* bfloat16 */

    TGBLAS_SD = TGBLAS_S | TGBLAS_D,
    TGBLAS_CZ = TGBLAS_C | TGBLAS_Z,
    TGBLAS_SDCZ = TGBLAS_SD | TGBLAS_CZ,
    TGBLAS_16 = TGBLAS_H | TGBLAS_B,
    TGBLAS_S_16 = TGBLAS_S | TGBLAS_16,

    TGBLAS_SDCZ_16 = TGBLAS_SDCZ | TGBLAS_16,
    TGBLAS_INDICES = TGBLAS_INT | TGBLAS_INT64,
    TGBLAS_TYPES = 0xff
};

/* The type of a real part. A macro, because static assertions use it. */
#define TGBLAS_REAL_OF(type) ((type)&TGBLAS_CZ ? (type) >> 2 : (type))

static inline bool tgblas_is_complex(tgblas_type type) { return (type & TGBLAS_CZ) != 0; }
static inline bool tgblas_is_double(tgblas_type type) { return type & (TGBLAS_D | TGBLAS_Z); }

static inline int64_t tgblas_size_of(tgblas_type type) {
    return type == TGBLAS_Z                              ? 16
           : type & (TGBLAS_D | TGBLAS_C | TGBLAS_INT64) ? 8
           : type & TGBLAS_16                            ? 2
                                                         : 4;
}

static inline bool tgblas_is_16(tgblas_type type) { return type & TGBLAS_16; }

/* The type in which arithmetic is done, and scalars are given. */
static inline tgblas_type tgblas_widened(tgblas_type type) {
    return tgblas_is_16(type) ? (tgblas_type)TGBLAS_S : type;
}

/* &base[index]. Like strchr, it leaves constness to the caller. */
static inline void *tgblas_at(tgblas_type type, const void *base, int64_t index) {
    return (void *)((uintptr_t)base + (uintptr_t)(index * tgblas_size_of(type)));
}

/* `bytes` is a power of two. */
static inline bool tgblas_is_aligned(const void *address, int64_t bytes) {
    return !((uintptr_t)address & (uintptr_t)(bytes - 1));
}

static inline int64_t tgblas_min(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t tgblas_max(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t tgblas_ceiling(int64_t a, int64_t b) { return (a + b - 1) / b; }
static inline int64_t tgblas_abs(int64_t a) { return a < 0 ? -a : a; }

/* A value of any floating element type, held exactly. */
typedef struct {
    double re, im;
} tgblas_number;

static inline tgblas_number tgblas_number_of(double re, double im) {
    const tgblas_number number = {re, im};
    return number;
}

static inline bool tgblas_is_zero(tgblas_number a) { return a.re == 0 && a.im == 0; }

/* base[index], from host memory of any alignment. */
static inline tgblas_number tgblas_load(tgblas_type type, const void *base, int64_t index) {
    const char *from = (const char *)tgblas_at(type, base, index);
    if (tgblas_is_double(type)) {
        tgblas_number wide = {0, 0};
        memcpy(&wide.re, from, sizeof wide.re);
        if (type == TGBLAS_Z) memcpy(&wide.im, from + sizeof wide.re, sizeof wide.im);
        return wide;
    }
    if (tgblas_is_16(type)) {
        blas_half half;
        memcpy(&half, from, sizeof half);
        const blas_bf16 bf16 = {half.bits};
        return tgblas_number_of(
            (double)(type == TGBLAS_H ? blas_half_to_float(half) : blas_bf16_to_float(bf16)), 0);
    }
    float re = 0, im = 0;
    memcpy(&re, from, sizeof re);
    if (type == TGBLAS_C) memcpy(&im, from + sizeof re, sizeof im);
    return tgblas_number_of((double)re, (double)im);
}

/* base[index] = value, rounded; a real type drops the imaginary part. */
static inline void tgblas_store(tgblas_type type, void *base, int64_t index, tgblas_number value) {
    char *to = (char *)tgblas_at(type, base, index);
    if (tgblas_is_double(type)) {
        memcpy(to, &value.re, sizeof value.re);
        if (type == TGBLAS_Z) memcpy(to + sizeof value.re, &value.im, sizeof value.im);
        return;
    }
    if (tgblas_is_16(type)) {
        const uint16_t bits = tgblas_round_to_16(value.re, type == TGBLAS_H ? TGBLAS_HALF_FRACTION
                                                                            : TGBLAS_BF16_FRACTION);
        memcpy(to, &bits, sizeof bits);
        return;
    }
    const float re = (float)value.re, im = (float)value.im;
    memcpy(to, &re, sizeof re);
    if (type == TGBLAS_C) memcpy(to + sizeof re, &im, sizeof im);
}

#endif
