/* Small helpers for sizes and arrays, and tgblas_number, in which the host holds a scalar of any
 * floating type. */
#ifndef TGBLAS_TYPES_NUMBER_H
#define TGBLAS_TYPES_NUMBER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "platform.h"
#include "source.h"

#define TGBLAS_COUNT_OF(array) ((int32_t)(sizeof(array) / sizeof *(array)))

/* Initialises a struct to zeros. Descriptors are then filled in by assignment, because C++17 has no
 * designated initialisers. */
#ifdef __cplusplus
#define TGBLAS_ZEROED                                                                              \
    {}
#else
#define TGBLAS_ZEROED                                                                              \
    { 0 }
#endif

/* An array as two arguments: its address and its length. */
#define TGBLAS_LIST(array) array, TGBLAS_COUNT_OF(array)

static inline int64_t tgblas_min(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t tgblas_max(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t tgblas_ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }
static inline int64_t tgblas_round_up(int64_t n, int64_t unit) {
    return tgblas_ceil_div(n, unit) * unit;
}
static inline int64_t tgblas_abs(int64_t a) { return a < 0 ? -a : a; }

static inline int64_t tgblas_next_power_of_two(int64_t n) {
    return n <= 1 ? 1 : INT64_C(2) << (63 - TGBLAS_LEADING_ZEROS((uint64_t)n - 1));
}

/* `bytes` is a power of two. */
static inline bool tgblas_is_aligned(const void *address, int64_t bytes) {
    return !((uintptr_t)address & (uintptr_t)(bytes - 1));
}

/* A value of any floating element type, held exactly. */
TGBLAS_HOST_DEVICE_TYPE(struct, tgblas_number, { double re, im; })

static inline tgblas_number tgblas_number_of(double re, double im) {
    const tgblas_number number = {re, im};
    return number;
}

static inline bool tgblas_is_zero(tgblas_number a) { return a.re == 0 && a.im == 0; }

#endif
