/* Reductions on the host: plain loops, in double, for those that BLAS lacks. */
#ifndef TGBLAS_OPS_REDUCE_HOST_H
#define TGBLAS_OPS_REDUCE_HOST_H

#include "../../backend/host/blas/level1.h"
#include "../../backend/host/elements.h"
#include "desc.h"

static inline tgblas_path tgblas_select_reduce(tgblas_reduce_op op, int64_t count) {
    (void)op, (void)count;
    return TGBLAS_USE_BLAS;
}

/* SUM, or the DOT or NRM2 of 16-bit vector k. Squares of those cannot overflow a double. */
static inline tgblas_number tgblas_host_sum(const tgblas_reduce_desc *desc, int64_t k) {
    tgblas_number sum = {0, 0};
    for (int64_t i = 0; i < desc->n; i++) {
        const tgblas_number x = tgblas_host_read(&desc->x, i, 0, k);
        sum = tgblas_plus(sum, desc->op == TGBLAS_SUM
                                   ? x
                                   : tgblas_times(x, desc->op == TGBLAS_DOT
                                                         ? tgblas_host_read(&desc->y, i, 0, k)
                                                         : x));
    }
    if (desc->op == TGBLAS_NRM2) sum.re = sqrt(sum.re);
    return sum;
}

static inline cublasStatus_t tgblas_run_reduce(tgblas_device *device,
                                               const tgblas_reduce_desc *desc) {
    for (int64_t k = 0; k < desc->count && !device->handle->recording; k++) {
        void *to = tgblas_element(&desc->to, 0, 0, k);
        if (desc->op == TGBLAS_IAMAX || desc->op == TGBLAS_IAMIN)
            *(int64_t *)to =
                tgblas_host_search(desc->op == TGBLAS_IAMAX, desc->x.type, desc->n,
                                   tgblas_element(&desc->x, 0, 0, k), desc->x.stride[0]);
        else
            tgblas_store(desc->to.type, to, 0, tgblas_host_sum(desc, k));
    }
    return CUBLAS_STATUS_SUCCESS;
}

#endif
