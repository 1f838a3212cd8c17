/* OpenBLAS has no product with a bias and an activation, so blas_mat_linear takes its steps. */
#ifndef TGBLAS_BACKEND_HOST_LINEAR_H
#define TGBLAS_BACKEND_HOST_LINEAR_H

#include "../work.h"
#include "device.h"

TGBLAS_HOST_DECLINES(linear, tgblas_linear_desc)

#endif
