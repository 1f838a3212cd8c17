/* A linear layer on the host. OpenBLAS has no product with a bias and an activation. */
#ifndef TGBLAS_OPS_LINEAR_HOST_H
#define TGBLAS_OPS_LINEAR_HOST_H

#include "unfused.h"

static inline void tgblas_run_linear(tgblas_call *call, tgblas_linear_desc *layer) {
    tgblas_linear_unfused(call, layer);
}

#endif
