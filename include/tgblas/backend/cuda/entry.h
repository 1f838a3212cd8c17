/* The entry points of the back-end interface (backend/device.h), on cuBLAS itself. Nothing here
 * needs the CUDA runtime library. */
#ifndef TGBLAS_BACKEND_CUDA_ENTRY_H
#define TGBLAS_BACKEND_CUDA_ENTRY_H

#include <cublasXt.h>
#include <cublas_v2.h>

#if CUBLAS_VER_MAJOR < 12
#error "tgblas needs CUDA 12.0 or later: put its include folder first, or define TGBLAS_HOST"
#endif

#include "entry_ex.h"

#define TGBLAS_ENTRY(prefix, name, ...) prefix##name(__VA_ARGS__)

#define TGBLAS_XT_ENTRY TGBLAS_ENTRY
#define TGBLAS_XT_SIZE(n) ((size_t)(n))

/* Grouped gemm came with CUDA 12.4. */
#define TGBLAS_HAS_GROUPED_GEMM (CUBLAS_VERSION >= 120400)

static inline const char *tgblas_entry_reason(cublasHandle_t handle, cublasStatus_t status) {
    (void)handle;
    return cublasGetStatusString(status);
}

#endif
