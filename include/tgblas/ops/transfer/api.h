/* Copying views between the host and the device, with any strides on either side. */
#ifndef TGBLAS_OPS_TRANSFER_API_H
#define TGBLAS_OPS_TRANSFER_API_H

#include "../../context/pinned.h"
#include "../../view/arguments.h"

/* device = host, and host = device. Both wait for the copy.
 *
 *     device   array or view in device memory, of any element type
 *     host     view of host memory, of the same type and shape; of two vectors, only the lengths
 *              must match */
#define blas_put(ctx, device, host) TGBLAS_PUT("blas_put", true, ctx, device, host)
#define blas_get(ctx, device, host) TGBLAS_GET("blas_get", true, ctx, device, host)

/* The same without waiting. `host` must lie in pinned memory, and is in use until blas_check. */
#define blas_put_async(ctx, device, host) TGBLAS_PUT("blas_put_async", false, ctx, device, host)
#define blas_get_async(ctx, device, host) TGBLAS_GET("blas_get_async", false, ctx, device, host)

#define TGBLAS_PUT(name, waits, ctx, device, host)                                                 \
    tgblas_transfer(TGBLAS_CTX(name, ctx), name, true, waits,                                      \
                    TGBLAS_PRIMARY_OUT(name, device, TYPES), TGBLAS_VIEW_IN(name, device, host))
#define TGBLAS_GET(name, waits, ctx, device, host)                                                 \
    tgblas_transfer(TGBLAS_CTX(name, ctx), name, false, waits,                                     \
                    TGBLAS_PRIMARY_IN(name, device, TYPES), TGBLAS_VIEW_OUT(name, device, host))
TGBLAS_API cublasStatus_t tgblas_transfer(tgblas_caller caller, const char *name, bool put,
                                          bool waits, tgblas_ref device_ref, tgblas_ref host_ref)
    TGBLAS_EXPORT(tgblas_transfer);

#if TGBLAS_DEFINES_API
#include "impl.h"
#endif

#endif
