/* Cheap index arithmetic: division by a run-time constant, and 32-bit offsets where they suffice.
 * A kernel on small matrices computes an address for nearly every element. With 64-bit multiplies
 * and true divisions, that takes a GPU longer than loading a float does. */
#ifndef TGBLAS_BACKEND_CUDA_JIT_INDICES_H
#define TGBLAS_BACKEND_CUDA_JIT_INDICES_H

#include "launcher.h"

/* A divisor that the host has prepared, so that a kernel can divide any n < 2^31 by it as n *
 * inverse >> shift (Granlund and Montgomery, 1994). */
TGBLAS_HOST_DEVICE_TYPE(struct, tgblas_divisor, { uint32_t value, inverse, shift; })

static inline tgblas_divisor tgblas_divisor_of(int64_t value) {
    const uint32_t shift =
        31 + (uint32_t)TGBLAS_TRAILING_ZEROS((uint64_t)tgblas_next_power_of_two(value));
    const tgblas_divisor divisor = {(uint32_t)value,
                                    (uint32_t)tgblas_ceil_div(INT64_C(1) << shift, value), shift};
    return divisor;
}

TGBLAS_SOURCE(tgblas_indices_source, {
    /* int32_t or int64_t, as the launcher chose with tgblas_index_type. */
    using Index = Coded<INDEX>::Type;

    /* Replaces n by the quotient, and returns the remainder. Repeated calls take a flattened index
     * apart, fastest axis first. */
    unsigned divide(unsigned &n, tgblas_divisor by) {
        const unsigned old = n;
        n = unsigned(uint64_t(n) * by.inverse >> by.shift);
        return old - n * by.value;
    }
})
#define TGBLAS_INDEX_FRAGMENTS tgblas_divisor_source(), tgblas_indices_source()

/* Whether the sizes, and all element offsets of an operand of these sizes, are below 2^30. The
 * spare bit lets a kernel compute an index somewhat past the end. */
TGBLAS_NOINLINE bool tgblas_fits_int32(const tgblas_operand *operand, int64_t rows, int64_t cols,
                                       int64_t count) {
    const int64_t size[] = {rows, cols, count};
    double span = 0;
    for (int32_t axis = 0; axis < 3; axis++)
        span += (double)size[axis] * (double)tgblas_max(tgblas_abs(operand->stride[axis]), 1);
    return span < 0x1p30;
}

/* The constant INDEX, which every kernel with TGBLAS_INDEX_FRAGMENTS needs: the type code of Index.
 */
static inline tgblas_constant tgblas_index_type(bool fits_int32) {
    const tgblas_constant index = {"INDEX", fits_int32 ? TGBLAS_INT : TGBLAS_INT64};
    return index;
}

#endif
