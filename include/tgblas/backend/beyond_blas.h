#ifndef TGBLAS_BACKEND_BEYOND_BLAS_H
#define TGBLAS_BACKEND_BEYOND_BLAS_H

#ifdef TGBLAS_HOST
#include "host/loops.h"
#else
#include "cuda/kernels/map.h"
#include "cuda/kernels/reduce.h"
#include "cuda/kernels/small_product.h"
#include "cuda/kernels/split.h"
#include "cuda/kernels/trmv.h"
#include "cuda/linear.h"
#endif

#endif
