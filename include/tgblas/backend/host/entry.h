/* The entry points of the back-end interface (backend/device.h), on OpenBLAS. One function serves
 * all types of a routine, and takes the prefix as an argument: cublasSgemv_64(...) becomes
 * tgblas_host_gemv_64(TGBLAS_S, ...). */
#ifndef TGBLAS_BACKEND_HOST_ENTRY_H
#define TGBLAS_BACKEND_HOST_ENTRY_H

#include "blas/batched.h"
#include "blas/extensions.h"
#include "blas/gemm_ex.h"
#include "blas/gemm_int8.h"
#include "blas/grouped.h"
#include "blas/lapack.h"
#include "blas/level1.h"
#include "blas/level1_16.h"
#include "blas/level2.h"
#include "blas/level3.h"
#include "blas/xt.h"

#define TGBLAS_ENTRY(prefix, name, ...) tgblas_host_##name(TGBLAS_HOST_##prefix, __VA_ARGS__)

#define TGBLAS_HOST_cublasS TGBLAS_S
#define TGBLAS_HOST_cublasD TGBLAS_D
#define TGBLAS_HOST_cublasC TGBLAS_C
#define TGBLAS_HOST_cublasZ TGBLAS_Z
#define TGBLAS_HOST_cublasSc TGBLAS_C
#define TGBLAS_HOST_cublasDz TGBLAS_Z
#define TGBLAS_HOST_cublasIs TGBLAS_S
#define TGBLAS_HOST_cublasId TGBLAS_D
#define TGBLAS_HOST_cublasIc TGBLAS_C
#define TGBLAS_HOST_cublasIz TGBLAS_Z

#define TGBLAS_HAS_GROUPED_GEMM 1

static inline const char *tgblas_entry_reason(cublasHandle_t handle, cublasStatus_t status) {
    return handle && handle->reason ? handle->reason : cublasGetStatusString(status);
}

#endif
