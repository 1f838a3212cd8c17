/* LU by cuSOLVER's getrf; see ops/solver/cusolver.h. */
#ifndef TGBLAS_OPS_LU_CUSOLVER_H
#define TGBLAS_OPS_LU_CUSOLVER_H

#include "../solver/cusolver.h"
#include "kernel_column_guard.h"

#if TGBLAS_HAS_CUSOLVER
#define TGBLAS_GETRF_QUERY(letter, T, ...)                                                         \
    cusolverDn##letter##getrf_bufferSize(x->handle, x->m, x->n, (T *)x->a, x->lda, &x->lwork)
#define TGBLAS_GETRF(letter, T, ...)                                                               \
    cusolverDn##letter##getrf(x->handle, x->m, x->n, (T *)x->a, x->lda, (T *)x->workspace,         \
                              (int *)x->extra, x->info)

static inline cusolverStatus_t tgblas_cusolver_lu_query(tgblas_cusolver_args *x) {
    return TGBLAS_CUSOLVER_SWITCH(x->type, TGBLAS_GETRF_QUERY);
}

static inline cusolverStatus_t tgblas_cusolver_lu(const tgblas_cusolver_args *x) {
    return TGBLAS_CUSOLVER_SWITCH(x->type, TGBLAS_GETRF);
}

static inline cublasStatus_t tgblas_cusolver_lu_guard(tgblas_device *device,
                                                      const tgblas_solver_desc *one, int *info,
                                                      bool after) {
    return tgblas_launch_column_guard(device, one, /*classes=*/info + 1, after);
}

static inline bool tgblas_lu_by_cusolver(tgblas_call *call, const tgblas_solver_desc *desc) {
    const tgblas_cusolver_method method = {tgblas_cusolver_lu_query, tgblas_cusolver_lu,
                                           tgblas_cusolver_lu_guard};
    return tgblas_factor_by_cusolver(call, desc, &method);
}
#endif

#endif
