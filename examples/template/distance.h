#ifndef DISTANCE_H
#define DISTANCE_H

#include <tgblas.h>

/* Sets *distance to the Euclidean length of A x - b. */
cublasStatus_t distance_from(blas_ctx *ctx, blas_array_double A, blas_array_double x,
                             blas_array_double b, double *distance);

#endif
