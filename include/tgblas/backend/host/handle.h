/* The host's cublasHandle_t, and cuBLAS's functions on it. The handle stores its modes and stream,
 * but they have no effect: all memory is the host's. */
#ifndef TGBLAS_BACKEND_HOST_HANDLE_H
#define TGBLAS_BACKEND_HOST_HANDLE_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "blas/fortran.h"
#include "types.h"

typedef struct tgblas_host_handle {
    cublasPointerMode_t pointer_mode;
    cublasMath_t math_mode;
    cudaStream_t stream;
    bool recording;     /* dry run: calls are checked, but do not run */
    const char *reason; /* why an entry point last failed */
} * cublasHandle_t;

/* Weak, so that another BLAS links too. */
extern char *tgblas_f_config(void) TGBLAS_SYMBOL("openblas_get_config") TGBLAS_WEAK;

/* An ILP64 build of OpenBLAS has the same symbols, and would misread every size. */
static inline bool tgblas_f_is_ilp64(void) {
    return TGBLAS_IS_LINKED(tgblas_f_config) && strstr(tgblas_f_config(), "USE64BITINT");
}
#define TGBLAS_F_ILP64_MESSAGE                                                                     \
    "this OpenBLAS has 64-bit integers; link -lopenblas, not -lopenblas64"

static inline cublasStatus_t cublasCreate(cublasHandle_t *handle) {
    *handle = NULL;
    if (tgblas_f_is_ilp64()) return CUBLAS_STATUS_NOT_SUPPORTED;
    *handle = (cublasHandle_t)calloc(1, sizeof **handle);
    return *handle ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_ALLOC_FAILED;
}

static inline cublasStatus_t tgblas_host_check_handle(cublasHandle_t handle) {
    return handle ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_INITIALIZED;
}

static inline cublasStatus_t cublasDestroy(cublasHandle_t handle) {
    const cublasStatus_t status = tgblas_host_check_handle(handle);
    free(handle);
    return status;
}

static inline cublasStatus_t cublasSetPointerMode(cublasHandle_t handle,
                                                  cublasPointerMode_t value) {
    if (handle) handle->pointer_mode = value;
    return tgblas_host_check_handle(handle);
}

static inline cublasStatus_t cublasGetPointerMode(cublasHandle_t handle,
                                                  cublasPointerMode_t *value) {
    if (handle) *value = handle->pointer_mode;
    return tgblas_host_check_handle(handle);
}

static inline cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t value) {
    if (handle) handle->math_mode = value;
    return tgblas_host_check_handle(handle);
}

static inline cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t *value) {
    if (handle) *value = handle->math_mode;
    return tgblas_host_check_handle(handle);
}

static inline cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t value) {
    if (handle) handle->stream = value;
    return tgblas_host_check_handle(handle);
}

static inline cublasStatus_t cublasGetStream(cublasHandle_t handle, cudaStream_t *value) {
    if (handle) *value = handle->stream;
    return tgblas_host_check_handle(handle);
}

static inline const char *cublasGetStatusName(cublasStatus_t status) {
    switch (status) {
    case CUBLAS_STATUS_SUCCESS: return "CUBLAS_STATUS_SUCCESS";
    case CUBLAS_STATUS_NOT_INITIALIZED: return "CUBLAS_STATUS_NOT_INITIALIZED";
    case CUBLAS_STATUS_ALLOC_FAILED: return "CUBLAS_STATUS_ALLOC_FAILED";
    case CUBLAS_STATUS_INVALID_VALUE: return "CUBLAS_STATUS_INVALID_VALUE";
    case CUBLAS_STATUS_ARCH_MISMATCH: return "CUBLAS_STATUS_ARCH_MISMATCH";
    case CUBLAS_STATUS_MAPPING_ERROR: return "CUBLAS_STATUS_MAPPING_ERROR";
    case CUBLAS_STATUS_EXECUTION_FAILED: return "CUBLAS_STATUS_EXECUTION_FAILED";
    case CUBLAS_STATUS_INTERNAL_ERROR: return "CUBLAS_STATUS_INTERNAL_ERROR";
    case CUBLAS_STATUS_NOT_SUPPORTED: return "CUBLAS_STATUS_NOT_SUPPORTED";
    case CUBLAS_STATUS_LICENSE_ERROR: return "CUBLAS_STATUS_LICENSE_ERROR";
    }
    return "an unknown status";
}

static inline const char *cublasGetStatusString(cublasStatus_t status) {
    return cublasGetStatusName(status);
}

#endif
