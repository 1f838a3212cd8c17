/* Pinned host memory, which the device reaches without staging and while the host goes on. */
#ifndef TGBLAS_CONTEXT_PINNED_H
#define TGBLAS_CONTEXT_PINNED_H

#include "memory.h"

TGBLAS_API(void *, tgblas_pinned_alloc, const char *site, blas_ctx *ctx, size_t bytes) {
    tgblas_call call;
    tgblas_start(&call, tgblas_from(ctx, site), "blas_pinned_alloc", 0);
    tgblas_refuse_if_recording(&call, "allocates memory");
    (void)tgblas_reserve_slot(&call);
    tgblas_pinned *pinned = (tgblas_pinned *)tgblas_host_buffer(&call, sizeof *pinned);
    void *data = NULL;
    const cublasStatus_t status =
        pinned ? tgblas_device_pin(&ctx->device, &data, bytes ? bytes : 1) : call.status;
    if (status) {
        TGBLAS_FAIL(&call, status, "cannot pin %zu bytes: %s", bytes, ctx->device.reason);
        free(pinned);
    } else if (pinned) {
        const tgblas_pinned listed = {ctx->pinned, data, bytes, tgblas_issue(ctx, NULL, 0, false)};
        *pinned = listed;
        ctx->pinned = pinned;
    }
    return tgblas_end(&call) ? NULL : data;
}

/* NULL on failure. blas_destroy frees what is left. */
static inline void *blas_pinned_alloc(blas_ctx *ctx, size_t bytes) {
    return tgblas_pinned_alloc(NULL, ctx, bytes);
}
#define blas_pinned_alloc(...) tgblas_pinned_alloc(TGBLAS_SITE, __VA_ARGS__)

static inline cublasStatus_t tgblas_unpin(blas_ctx *ctx, tgblas_pinned **link) {
    tgblas_pinned *pinned = *link;
    const cublasStatus_t status = tgblas_device_unpin(&ctx->device, pinned->data);
    (void)tgblas_release(ctx, &pinned->ticket);
    *link = pinned->next;
    free(pinned);
    return status;
}

TGBLAS_API(cublasStatus_t, tgblas_pinned_free, const char *site, blas_ctx *ctx, void *data) {
    tgblas_call call;
    tgblas_start(&call, tgblas_from(ctx, site), "blas_pinned_free", 0);
    if (call.status || !data) return tgblas_end(&call);
    tgblas_pinned **link = &ctx->pinned;
    while (*link && (*link)->data != data) link = &(*link)->next;
    if (!*link)
        TGBLAS_REFUSE(&call, "%p is not from this context's blas_pinned_alloc, or was freed", data);
    tgblas_wait(&call);
    if (!call.status) tgblas_note(&call, tgblas_unpin(ctx, link));
    return tgblas_end(&call);
}

/* Waits first. NULL is harmless. */
static inline cublasStatus_t blas_pinned_free(blas_ctx *ctx, void *data) {
    return tgblas_pinned_free(NULL, ctx, data);
}
#define blas_pinned_free(...) tgblas_pinned_free(TGBLAS_SITE, __VA_ARGS__)

/* Whether [begin, end) was pinned, by this context or by the user's own CUDA calls. */
static inline bool tgblas_is_pinned(blas_ctx *ctx, uintptr_t begin, uintptr_t end) {
    for (const tgblas_pinned *p = ctx->pinned; p; p = p->next)
        if (begin - (uintptr_t)p->data < p->bytes) return end - (uintptr_t)p->data <= p->bytes;
    return tgblas_device_maps(&ctx->device, begin, end);
}

#endif
