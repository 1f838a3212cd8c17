/* QR by cuSOLVER's geqrf, and Q^H B by its ormqr or unmqr; see ops/solver/cusolver.h. */
#ifndef TGBLAS_OPS_QR_CUSOLVER_H
#define TGBLAS_OPS_QR_CUSOLVER_H

#include "../solver/cusolver.h"
#include "../solver/kernel_column_guard.h"

#if TGBLAS_HAS_CUSOLVER
#define TGBLAS_GEQRF_QUERY(letter, T, ...)                                                         \
    cusolverDn##letter##geqrf_bufferSize(x->handle, x->m, x->n, (T *)x->a, x->lda, &for_geqrf)
#define TGBLAS_GEQRF(letter, T, ...)                                                               \
    cusolverDn##letter##geqrf(x->handle, x->m, x->n, (T *)x->a, x->lda, (T *)x->tau,               \
                              (T *)x->workspace, x->lwork, x->info)
/* The query reads no tau, which does not exist yet, so it gets A's address instead. */
#define TGBLAS_ORMQR_QUERY(letter, T, ormqr, adjoint)                                              \
    cusolverDn##letter##ormqr##_bufferSize(x->handle, CUBLAS_SIDE_LEFT, adjoint, x->m, x->nrhs,    \
                                           x->n, (T *)x->a, x->lda, (T *)x->a, (T *)x->b, x->ldb,  \
                                           &for_ormqr)
#define TGBLAS_ORMQR(letter, T, ormqr, adjoint)                                                    \
    cusolverDn##letter##ormqr(x->handle, CUBLAS_SIDE_LEFT, adjoint, x->m, x->nrhs, x->n,           \
                              (T *)x->a, x->lda, (T *)x->tau, (T *)x->b, x->ldb,                   \
                              (T *)x->workspace, x->lwork, x->info)

/* A negative size means that cuSOLVER's int has overflowed, and is passed on. */
static inline cusolverStatus_t tgblas_cusolver_qr_query(tgblas_cusolver_args *x) {
    int for_geqrf = 0, for_ormqr = 0;
    cusolverStatus_t status = TGBLAS_CUSOLVER_SWITCH(x->type, TGBLAS_GEQRF_QUERY);
    if (!status) status = TGBLAS_CUSOLVER_SWITCH(x->type, TGBLAS_ORMQR_QUERY);
    x->lwork = for_geqrf < 0 || for_ormqr < 0 ? -1 : (int)tgblas_max(for_geqrf, for_ormqr);
    return status;
}

static inline cusolverStatus_t tgblas_cusolver_qr(const tgblas_cusolver_args *x) {
    const cusolverStatus_t status = TGBLAS_CUSOLVER_SWITCH(x->type, TGBLAS_GEQRF);
    return status ? status : TGBLAS_CUSOLVER_SWITCH(x->type, TGBLAS_ORMQR);
}

static inline cublasStatus_t tgblas_cusolver_qr_guard(tgblas_device *device,
                                                      const tgblas_solver_desc *one, int *info,
                                                      bool after) {
    return tgblas_launch_column_guard(device, one, /*tests_below=*/false, /*classes=*/info + 1,
                                      after);
}

static inline bool tgblas_qr_by_cusolver(tgblas_call *call, const tgblas_solver_desc *desc) {
    const tgblas_cusolver_method method = {tgblas_cusolver_qr_query, tgblas_cusolver_qr,
                                           tgblas_cusolver_qr_guard};
    return tgblas_factor_by_cusolver(call, desc, &method);
}
#endif

#endif
