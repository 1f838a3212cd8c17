/* How an unmarked symmetric output gets its second triangle on CUDA. A product kernel can write
 * both triangles, but its stores to the second are not coalesced. Otherwise a transposing copy
 * follows. */
#ifndef TGBLAS_OPS_SYMMETRIC_CUDA_H
#define TGBLAS_OPS_SYMMETRIC_CUDA_H

#include "../../backend/cuda/tuning.h"

static inline bool tgblas_kernel_writes_both_triangles(int64_t n) {
    return n <= TGBLAS_BOTH_TRIANGLES_MAX_N;
}

/* Whether one launch of the generic kernel is faster than cuBLAS and that copy, for one matrix. */
static inline bool tgblas_is_tiny_update(int64_t n, int64_t k) {
    return tgblas_max(n, k) <= TGBLAS_GENERIC_GEMM_MAX_SIZE;
}

#endif
