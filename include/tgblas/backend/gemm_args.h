/* The arguments of a gemm that goes through cuBLAS's Ex or Lt entry points. */
#ifndef TGBLAS_BACKEND_GEMM_ARGS_H
#define TGBLAS_BACKEND_GEMM_ARGS_H

#include "../types/element.h"

#ifdef TGBLAS_HOST
#include "host/types.h"
#else
#include <cublas_v2.h>
#endif

/* Column-major matrices with leading dimension ld, `stride` elements apart. */
typedef struct {
    const void *data;
    int64_t ld, stride;
    tgblas_type type;
} tgblas_strided_matrices;

/* A batch of C = alpha op(A) op(B) + beta C. The scalars have the type in which C is computed. */
typedef struct {
    cublasOperation_t transa, transb;
    int64_t m, n, k;
    tgblas_strided_matrices a, b, c;
    int64_t count;
    bool listed;  /* each .data is a device array of pointers */
    bool in_half; /* the scalars and the arithmetic are half, as in cublasHgemm */
} tgblas_gemm_args;

#endif
