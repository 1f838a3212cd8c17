/* The back end's share of ../work.h: plain loops for what BLAS cannot do. It declines the rest, so
 * that the cuBLAS route runs. */
#ifndef TGBLAS_BACKEND_HOST_WORK_H
#define TGBLAS_BACKEND_HOST_WORK_H

#include "../work.h"
#include "device.h"
#include "level1.h"

static inline cublasStatus_t tgblas_host_decline(tgblas_device *device) {
    return tgblas_device_refuse(device, CUBLAS_STATUS_NOT_SUPPORTED, "BLAS does this on the host");
}

static inline tgblas_number tgblas_host_read(const tgblas_lattice *l, int64_t i, int64_t j,
                                             int64_t k) {
    tgblas_number number = tgblas_load(l->type, tgblas_element(l, i, j, k), 0);
    if (l->conjugated) number.im = -number.im;
    return number;
}

static inline void tgblas_host_map_one(const tgblas_map_work *work, int64_t i, int64_t j,
                                       int64_t k) {
    const tgblas_lattice *of = work->sweep.of;
    void *to = tgblas_element(&of[TGBLAS_TO], i, j, k);
    if (work->op == TGBLAS_MAP_ADDRESS) {
        *(void **)to = tgblas_element(&of[TGBLAS_X], i, j, k);
        return;
    }
    tgblas_number x = of[TGBLAS_X].data ? tgblas_host_read(&of[TGBLAS_X], i, j, k) : work->value;
    if (work->op == TGBLAS_MAP_DIV) x = tgblas_over(x, tgblas_host_read(&of[TGBLAS_Y], i, j, k));
    tgblas_store(of[TGBLAS_TO].type, to, 0, x);
}

static inline cublasStatus_t tgblas_device_map(tgblas_device *device, const tgblas_map_work *work) {
    const tgblas_sweep *s = &work->sweep;
    const tgblas_lattice *x = &s->of[TGBLAS_X];
    const bool is_blas_copy = work->op == TGBLAS_MAP_COPY && x->type == s->of[TGBLAS_TO].type &&
                              (x->step[0] || x->step[1] || x->step[2]);
    if (work->op == TGBLAS_MAP_MUL || is_blas_copy || x->type & TGBLAS_INDICES)
        return tgblas_host_decline(device);
    for (int64_t k = 0; k < s->size[2] && !device->handle->recording; k++)
        for (int64_t j = 0; j < s->size[1]; j++)
            for (int64_t i = 0; i < s->size[0]; i++) tgblas_host_map_one(work, i, j, k);
    return CUBLAS_STATUS_SUCCESS;
}

static inline cublasStatus_t tgblas_device_reduce(tgblas_device *device,
                                                  const tgblas_reduce_work *work) {
    if (work->op == TGBLAS_ASUM || work->op == TGBLAS_NRM2) return tgblas_host_decline(device);
    for (int64_t k = 0; k < work->count && !device->handle->recording; k++) {
        void *to = tgblas_element(&work->to, 0, 0, k);
        if (work->op == TGBLAS_SUM) {
            tgblas_number sum = {0, 0};
            for (int64_t i = 0; i < work->n; i++)
                sum = tgblas_plus(sum, tgblas_host_read(&work->x, i, 0, k));
            tgblas_store(work->to.type, to, 0, sum);
        } else {
            *(int64_t *)to = tgblas_host_search(work->op == TGBLAS_IAMAX, work->x.type, work->n,
                                                tgblas_element(&work->x, 0, 0, k), work->x.step[0]);
        }
    }
    return CUBLAS_STATUS_SUCCESS;
}

static inline cublasStatus_t tgblas_device_trmv(tgblas_device *device,
                                                const tgblas_trmv_work *work) {
    (void)work;
    return tgblas_host_decline(device);
}

static inline cublasStatus_t tgblas_device_small_product(tgblas_device *device,
                                                         const tgblas_product_work *work) {
    (void)work;
    return tgblas_host_decline(device);
}

#endif
