/* cuBLASXt. Its operands are in host memory already, so it is level 3 under another handle. */
#ifndef TGBLAS_BACKEND_HOST_BLAS_XT_H
#define TGBLAS_BACKEND_HOST_BLAS_XT_H

#include "extensions.h"

typedef struct tgblas_host_xt {
    struct tgblas_host_handle plain;
    int tile;
} * cublasXtHandle_t;

#define TGBLAS_XT_ENTRY(prefix, name, xt, ...)                                                     \
    tgblas_host_##name##_64(TGBLAS_HOST_##prefix, &(xt)->plain, __VA_ARGS__)
#define TGBLAS_XT_SIZE(n) (n)
#define TGBLAS_HOST_cublasXtS TGBLAS_S
#define TGBLAS_HOST_cublasXtD TGBLAS_D
#define TGBLAS_HOST_cublasXtC TGBLAS_C
#define TGBLAS_HOST_cublasXtZ TGBLAS_Z

static inline cublasStatus_t cublasXtCreate(cublasXtHandle_t *xt) {
    *xt = (cublasXtHandle_t)calloc(1, sizeof **xt);
    return *xt ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_ALLOC_FAILED;
}

static inline cublasStatus_t cublasXtDestroy(cublasXtHandle_t xt) {
    return cublasDestroy(xt ? &xt->plain : NULL);
}

static inline cublasStatus_t cublasXtDeviceSelect(cublasXtHandle_t xt, int count,
                                                  const int devices[]) {
    return !xt                             ? CUBLAS_STATUS_NOT_INITIALIZED
           : count == 1 && devices[0] == 0 ? CUBLAS_STATUS_SUCCESS
                                           : CUBLAS_STATUS_INVALID_VALUE;
}

static inline cublasStatus_t cublasXtSetBlockDim(cublasXtHandle_t xt, int tile) {
    if (xt && tile > 0) xt->tile = tile;
    return !xt        ? CUBLAS_STATUS_NOT_INITIALIZED
           : tile > 0 ? CUBLAS_STATUS_SUCCESS
                      : CUBLAS_STATUS_INVALID_VALUE;
}

static inline cublasStatus_t cublasXtGetBlockDim(cublasXtHandle_t xt, int *tile) {
    if (xt) *tile = xt->tile;
    return xt ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_INITIALIZED;
}

/* symm with a packed A. */
static inline cublasStatus_t tgblas_host_spmm_64(tgblas_type t, cublasHandle_t h,
                                                 cublasSideMode_t side, cublasFillMode_t uplo,
                                                 int64_t m, int64_t n, const void *alpha,
                                                 const void *AP, const void *B, int64_t ldb,
                                                 const void *beta, void *C, int64_t ldc) {
    const int64_t order = side == CUBLAS_SIDE_LEFT ? m : n, ld = tgblas_max(order, 1);
    if (tgblas_check_size(order)) return tgblas_status_from_errors(h, tgblas_check_size(order));
    void *A = calloc((size_t)(ld * ld), (size_t)tgblas_size_of(t));
    if (!A) return tgblas_status_from_errors(h, TGBLAS_NO_MEMORY);
    cublasStatus_t status = tgblas_host_tpttr(t, h, uplo, order, AP, A, ld);
    if (!status)
        status = tgblas_host_symm_64(t, h, side, uplo, m, n, alpha, A, ld, B, ldb, beta, C, ldc);
    free(A);
    return status;
}

#endif
