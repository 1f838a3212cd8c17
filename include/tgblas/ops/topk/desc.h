/* The descriptor of a top-k. BLAS has no such routine, so each back end defines only:
 *
 *     tgblas_run_topk(call, desc)   runs a descriptor, or fails the call */
#ifndef TGBLAS_OPS_TOPK_DESC_H
#define TGBLAS_OPS_TOPK_DESC_H

#include "../common/dispatch.h"

/* The most threads in a block, each of which holds one result. */
enum { TGBLAS_MAX_K = 1024 };

/* `a` is `count` matrices of rows x n, and the outputs are rows x k, where 1 <= k <= n. An output
 * that is not wanted has no data. */
typedef struct {
    tgblas_operand a, values, indices;
    int64_t rows, n, count;
    int32_t k;
    bool smallest;
} tgblas_topk_desc;

#endif
