/* Reductions on CUDA: when the kernel is faster than cuBLAS. */
#ifndef TGBLAS_OPS_REDUCE_CUDA_H
#define TGBLAS_OPS_REDUCE_CUDA_H

#include "desc.h"
#include "kernel.h"

/* For nrm2 and asum the kernel is one launch to cuBLAS's two, and 1.05 to 4 times faster on short
 * vectors. cuBLAS keeps the single dot product, but needs a call for each one of a batch. */
static inline tgblas_path tgblas_select_reduce(tgblas_reduce_op op, int64_t count) {
    return tgblas_prefer_kernel_if(op != TGBLAS_DOT || count > 1);
}

#endif
