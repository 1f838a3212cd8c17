/* Every kernel, each with its plan: the function that launches it for some work of work.h. */
#ifndef TGBLAS_BACKEND_CUDA_KERNELS_ALL_H
#define TGBLAS_BACKEND_CUDA_KERNELS_ALL_H

#include "../../../ops/elementwise/kernel.h"
#include "../../../ops/formula/cuda.h"
#include "../../../ops/gemm/kernel_band.h"
#include "../../../ops/gemm/kernel_bf16_epilogue.h"
#include "../../../ops/gemm/kernel_bf16_split.h"
#include "../../../ops/gemm/kernel_generic.h"
#include "../../../ops/gemm/kernel_small.h"
#include "../../../ops/gemm/kernel_split_k.h"
#include "../../../ops/reduce/kernel.h"
#include "../../../ops/triangular/kernel_trmm_trsm.h"
#include "../../../ops/triangular/kernel_trmv.h"
#include "check_factors.h"
#include "nans.h"
#include "pivots.h"
#include "solver.h"

/* Whether work that BLAS could do should be offered too, where routes.h says that it pays. */
static inline bool tgblas_device_prefers_kernels(const tgblas_device *device) {
    (void)device;
    return true;
}

#endif
