/* The arguments of the products that cuBLAS does through its Ex and Lt entry points. */
#ifndef TGBLAS_BACKEND_GEMM_ARGS_H
#define TGBLAS_BACKEND_GEMM_ARGS_H

#include "../types/element.h"

#ifdef TGBLAS_HOST
#include "host/types.h"
#else
#include <cublas_v2.h>
#endif

typedef struct {
    const void *data;
    int64_t ld, stride;
} tgblas_matrices;

/* A batch of products. C has the operands' type, or is float. */
typedef struct {
    cublasOperation_t transa, transb;
    int64_t m, n, k;
    tgblas_matrices a, b, c;
    int64_t count;
    tgblas_type c_type;
    bool listed; /* each .data is an array of pointers */
} tgblas_gemm_args;

#endif
