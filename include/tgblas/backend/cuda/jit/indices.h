/* Cheap index arithmetic. A kernel on small matrices finds each element's place anew. With 64-bit
 * products and real divisions, that takes a GPU longer than moving a float does. */
#ifndef TGBLAS_BACKEND_CUDA_JIT_INDICES_H
#define TGBLAS_BACKEND_CUDA_JIT_INDICES_H

#include "launcher.h"

/* For numbers below 2^31, a quotient is a product and a shift (Granlund and Montgomery, 1994). */
TGBLAS_SHARED(struct, tgblas_divisor, { uint32_t value, inverse, shift; })

static inline tgblas_divisor tgblas_divisor_of(int64_t value) {
    const uint32_t shift =
        31 + (uint32_t)__builtin_ctzll((uint64_t)tgblas_next_power_of_two(value));
    const tgblas_divisor divisor = {(uint32_t)value,
                                    (uint32_t)tgblas_ceil_div(INT64_C(1) << shift, value), shift};
    return divisor;
}

TGBLAS_SOURCE(tgblas_indices_source, {
    using Index = Coded<INDEX>::Type;

    /* Returns the remainder, and leaves the quotient in n. */
    unsigned divide(unsigned &n, tgblas_divisor by) {
        const unsigned whole = n;
        n = unsigned(uint64_t(n) * by.inverse >> by.shift);
        return whole - n * by.value;
    }
})
#define TGBLAS_INDEX_FRAGMENTS tgblas_divisor_source(), tgblas_indices_source()

/* Whether every offset within these sizes, and every size, fits an int with room to spare. */
static inline bool tgblas_fits_int32(const tgblas_operand *l, int64_t rows, int64_t cols,
                                     int64_t count) {
    const int64_t size[] = {rows, cols, count};
    double span = 0;
    for (int32_t axis = 0; axis < 3; axis++)
        span += (double)size[axis] * (double)tgblas_max(tgblas_abs(l->stride[axis]), 1);
    return span < 0x1p30;
}

/* The constant INDEX, which is a type. */
static inline tgblas_constant tgblas_index_type(bool fits_int32) {
    const tgblas_constant index = {"INDEX", fits_int32 ? TGBLAS_INT : TGBLAS_INT64};
    return index;
}

#endif
