/* A second source file, with its own copy of every function in the library. */
#ifndef TESTS_CONTEXT_ELSEWHERE_H
#define TESTS_CONTEXT_ELSEWHERE_H

#include <tgblas.h>

/* A new context, on which x holds 1, 2, 3. */
blas_ctx *create_elsewhere(blas_array_float *x);

cublasStatus_t check_and_destroy_elsewhere(blas_ctx *ctx);

#endif
