/* Pinned host memory, which the device reaches without staging and while the host goes on. */
#ifndef TGBLAS_CONTEXT_PINNED_H
#define TGBLAS_CONTEXT_PINNED_H

#include "memory.h"

TGBLAS_API void *tgblas_pinned_alloc(const char *site, blas_ctx *ctx, size_t bytes)
    TGBLAS_EXPORT(tgblas_pinned_alloc);
#if TGBLAS_DEFINES_API
TGBLAS_API void *tgblas_pinned_alloc(const char *site, blas_ctx *ctx, size_t bytes) {
    tgblas_call call;
    tgblas_start(&call, tgblas_from(ctx, site), "blas_pinned_alloc", 0);
    tgblas_refuse_if_recording(&call, "allocates memory");
    void *data = NULL;
    const size_t capacity = bytes ? bytes : 1;
    const cublasStatus_t status =
        call.status ? call.status : tgblas_device_pin(&ctx->device, &data, capacity);
    if (status) TGBLAS_FAIL(&call, status, "cannot pin %zu bytes: %s", bytes, ctx->device.reason);
    (void)tgblas_issue(&call, TGBLAS_FOR_PINNED, data, bytes, capacity);
    return tgblas_end(&call) ? NULL : data;
}
#endif

/* NULL on failure. blas_destroy frees what is left. */
static inline void *blas_pinned_alloc(blas_ctx *ctx, size_t bytes) {
    return tgblas_pinned_alloc(NULL, ctx, bytes);
}
#define blas_pinned_alloc(...) tgblas_pinned_alloc(TGBLAS_SITE, __VA_ARGS__)

TGBLAS_API cublasStatus_t tgblas_pinned_free(const char *site, blas_ctx *ctx, void *data)
    TGBLAS_EXPORT(tgblas_pinned_free);
#if TGBLAS_DEFINES_API
TGBLAS_API cublasStatus_t tgblas_pinned_free(const char *site, blas_ctx *ctx, void *data) {
    tgblas_call call;
    tgblas_start(&call, tgblas_from(ctx, site), "blas_pinned_free", 0);
    if (call.status || !data) return tgblas_end(&call);
    const tgblas_allocation *block = tgblas_allocation_at(ctx, (uintptr_t)data);
    if (!block || block->purpose != TGBLAS_FOR_PINNED || block->data != data)
        TGBLAS_REFUSE(&call, "%p is not from this context's blas_pinned_alloc, or was freed", data);
    tgblas_wait(&call);
    if (call.status) return tgblas_end(&call);
    tgblas_allocation_handle ticket = tgblas_ticket_for(ctx, block);
    tgblas_propagate(&call, tgblas_release(ctx, &ticket));
    return tgblas_end(&call);
}
#endif

/* Waits first. NULL is harmless. */
static inline cublasStatus_t blas_pinned_free(blas_ctx *ctx, void *data) {
    return tgblas_pinned_free(NULL, ctx, data);
}
#define blas_pinned_free(...) tgblas_pinned_free(TGBLAS_SITE, __VA_ARGS__)

/* Whether [begin, end) was pinned, by this context or by the user's own CUDA calls. */
static inline bool tgblas_is_pinned(blas_ctx *ctx, uintptr_t begin, uintptr_t end) {
    const tgblas_allocation *block = tgblas_allocation_at(ctx, begin);
    if (block && block->purpose == TGBLAS_FOR_PINNED)
        return end - (uintptr_t)block->data <= block->bytes;
    return tgblas_device_maps(&ctx->device, begin, end);
}

#endif
