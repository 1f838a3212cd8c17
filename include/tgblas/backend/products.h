/* The arguments of the products that both back ends offer beyond S, D, C and Z. */
#ifndef TGBLAS_BACKEND_PRODUCTS_H
#define TGBLAS_BACKEND_PRODUCTS_H

#include "element.h"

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

/* C = activation(op(A) op(B) + bias + C), without the bias if it is NULL and without C unless
 * `adds_c`. The bias is tight, has C's type, and is added to every column. A back end offers
 * tgblas_device_linear(device, &work), and may decline as in work.h. */
typedef struct {
    tgblas_gemm_args product;
    tgblas_type type; /* of A and B; float too */
    const void *bias;
    int32_t activation; /* TGBLAS_MAP_COPY, _RELU or _GELU */
    bool adds_c, tf32;
} tgblas_linear_work;

#endif
