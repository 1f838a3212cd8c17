/* Pinned (page-locked) host memory, which the device can copy asynchronously and without
 * staging. */
#ifndef TGBLAS_CONTEXT_PINNED_H
#define TGBLAS_CONTEXT_PINNED_H

#include "memory.h"

TGBLAS_API void *tgblas_pinned_alloc(const char *site, blas_ctx *ctx, size_t bytes)
    TGBLAS_EXPORT(tgblas_pinned_alloc);

TGBLAS_API cublasStatus_t tgblas_pinned_free(const char *site, blas_ctx *ctx, void *data)
    TGBLAS_EXPORT(tgblas_pinned_free);

/* Allocates pinned host memory, or returns NULL and records the failure. blas_destroy frees
 * whatever blas_pinned_free has not. */
static inline void *blas_pinned_alloc(blas_ctx *ctx, size_t bytes) {
    return tgblas_pinned_alloc(NULL, ctx, bytes);
}
#define blas_pinned_alloc(...) tgblas_pinned_alloc(TGBLAS_SITE, __VA_ARGS__)

/* Waits for the context's work, then frees memory from blas_pinned_alloc. NULL is ignored. */
static inline cublasStatus_t blas_pinned_free(blas_ctx *ctx, void *data) {
    return tgblas_pinned_free(NULL, ctx, data);
}
#define blas_pinned_free(...) tgblas_pinned_free(TGBLAS_SITE, __VA_ARGS__)

/* Whether [begin, end) was pinned, by this context or by the user's own CUDA calls. */
static inline bool tgblas_is_pinned(blas_ctx *ctx, uintptr_t begin, uintptr_t end) {
    const tgblas_allocation *allocation = tgblas_allocation_at(ctx, begin);
    if (allocation && allocation->purpose == TGBLAS_FOR_PINNED)
        return end - (uintptr_t)allocation->data <= allocation->bytes;
    return tgblas_device_is_mapped(&ctx->device, begin, end);
}

#if TGBLAS_DEFINES_API
TGBLAS_API void *tgblas_pinned_alloc(const char *site, blas_ctx *ctx, size_t bytes) {
    tgblas_call call;
    tgblas_start(&call, tgblas_make_caller(ctx, site), "blas_pinned_alloc", 0);
    tgblas_refuse_if_recording(&call, "allocates memory");
    void *data = NULL;
    const size_t capacity = bytes ? bytes : 1;
    const cublasStatus_t status =
        call.status ? call.status : tgblas_device_pin(&ctx->device, &data, capacity);
    if (status) TGBLAS_FAIL(&call, status, "cannot pin %zu bytes: %s", bytes, ctx->device.reason);
    (void)tgblas_register_allocation(&call, TGBLAS_FOR_PINNED, data, bytes, capacity);
    return tgblas_end(&call) ? NULL : data;
}

TGBLAS_API cublasStatus_t tgblas_pinned_free(const char *site, blas_ctx *ctx, void *data) {
    tgblas_call call;
    tgblas_start(&call, tgblas_make_caller(ctx, site), "blas_pinned_free", 0);
    if (call.status || !data) return tgblas_end(&call);
    const tgblas_allocation *allocation = tgblas_allocation_at(ctx, (uintptr_t)data);
    if (!allocation || allocation->purpose != TGBLAS_FOR_PINNED || allocation->data != data)
        TGBLAS_REFUSE(&call, "%p is not from this context's blas_pinned_alloc, or was freed", data);
    tgblas_wait(&call);
    if (call.status) return tgblas_end(&call);
    tgblas_allocation_handle handle = tgblas_handle_of(ctx, allocation);
    tgblas_propagate(&call, tgblas_release(ctx, &handle));
    return tgblas_end(&call);
}
#endif

#endif
