/* Reading a context's last message, cuBLAS handle and stream. */
#ifndef TGBLAS_CONTEXT_ACCESSORS_H
#define TGBLAS_CONTEXT_ACCESSORS_H

#include "version_check.h"

/* The message of the failure that a call or blas_check last returned, or "" if there has been none.
 * The string belongs to the context, and the next failure overwrites it. */
static inline const char *blas_message(const blas_ctx *ctx) {
    if (tgblas_is_usable(ctx)) return ctx->last.message;
    return ctx ? TGBLAS_OTHER_BUILD : "the context is NULL";
}

/* The context's cuBLAS handle, or NULL for an unusable context. blas_record replaces the handle
 * while it runs, so this waits for another thread's recording to end. */
static inline cublasHandle_t blas_cublas(const blas_ctx *ctx) {
    if (!tgblas_is_usable(ctx)) return NULL;
    tgblas_mutex *mutex = (tgblas_mutex *)(uintptr_t)&ctx->mutex;
    tgblas_lock(mutex);
    cublasHandle_t handle = ctx->device.handle;
    tgblas_unlock(mutex);
    return handle;
}

/* The stream on which the context queues its calls, which is that of blas_cublas(ctx). */
static inline cudaStream_t blas_stream(const blas_ctx *ctx) {
    return tgblas_user_stream(blas_cublas(ctx));
}

#endif
