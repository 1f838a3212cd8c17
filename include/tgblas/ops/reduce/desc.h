/* The descriptor of a reduction. Each back end defines:
 *
 *     tgblas_select_reduce(op, count)   the path for dot, nrm2 or asum in a type that BLAS has
 *     tgblas_run_reduce(device, desc)   runs a descriptor */
#ifndef TGBLAS_OPS_REDUCE_DESC_H
#define TGBLAS_OPS_REDUCE_DESC_H

#include "../common/dispatch.h"

TGBLAS_HOST_DEVICE_TYPE(enum, tgblas_reduce_op,
                        {TGBLAS_SUM, TGBLAS_ASUM, TGBLAS_NRM2, TGBLAS_IAMAX, TGBLAS_IAMIN,
                         TGBLAS_DOT})

/* to(0, 0, k) = the reduction of x(i, 0, k) over i < n, for each k < count. y is the other vector
 * of a dot product, and otherwise the same as x. An index counts from 0. */
typedef struct {
    tgblas_operand to, x, y;
    int64_t n, count;
    tgblas_reduce_op op;
    bool to_host; /* `to` is one number in host memory, so the run waits */
} tgblas_reduce_desc;

/* x and y are columns, and `result` is a batch of 1x1 matrices. */
static inline tgblas_reduce_desc tgblas_reduce_desc_of(tgblas_reduce_op op, const tgblas_view *x,
                                                       const tgblas_view *y,
                                                       const tgblas_view *result) {
    tgblas_reduce_desc desc;
    desc.to = tgblas_inlined_operand_of(result);
    desc.x = tgblas_inlined_operand_of(x);
    desc.y = tgblas_inlined_operand_of(y);
    desc.n = x->rows;
    desc.count = result->count;
    desc.op = op;
    desc.to_host = tgblas_is_on_host(result);
    return desc;
}

#endif
