/* Every kernel, each with its plan: the function that launches it for some work of work.h. */
#ifndef TGBLAS_BACKEND_CUDA_KERNELS_ALL_H
#define TGBLAS_BACKEND_CUDA_KERNELS_ALL_H

#include "any_product.h"
#include "band_product.h"
#include "check_factors.h"
#include "deep_product.h"
#include "formula.h"
#include "map.h"
#include "nans.h"
#include "pivots.h"
#include "reduce.h"
#include "small_product.h"
#include "solver.h"
#include "split.h"
#include "triangle.h"
#include "trmv.h"

/* Whether work that BLAS could do should be offered too, where routes.h says that it pays. */
static inline bool tgblas_device_prefers_kernels(const tgblas_device *device) {
    (void)device;
    return true;
}

#endif
