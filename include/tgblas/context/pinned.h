/* Pinned host memory, which the device reaches without staging and while the host goes on. */
#ifndef TGBLAS_CONTEXT_PINNED_H
#define TGBLAS_CONTEXT_PINNED_H

#include "memory.h"

/* NULL on failure. blas_destroy frees what is left. */
static inline void *blas_pinned_alloc(blas_ctx *ctx, size_t bytes) {
    tgblas_visit visit = tgblas_enter(ctx, "blas_pinned_alloc");
    tgblas_refuse_if_recording(&visit, "allocates memory");
    (void)tgblas_reserve_slot(&visit);
    tgblas_pinned *pinned = (tgblas_pinned *)tgblas_host_buffer(&visit, sizeof *pinned);
    void *data = NULL;
    const cublasStatus_t status =
        pinned ? tgblas_device_pin(&ctx->device, &data, bytes ? bytes : 1) : visit.status;
    if (status) {
        TGBLAS_FAIL(&visit, status, "cannot pin %zu bytes: %s", bytes, ctx->device.reason);
        free(pinned);
    } else if (pinned) {
        const tgblas_pinned listed = {ctx->pinned, data, bytes, tgblas_issue(ctx, NULL, 0)};
        *pinned = listed;
        ctx->pinned = pinned;
    }
    return tgblas_leave(&visit) ? NULL : data;
}

static inline cublasStatus_t tgblas_unpin(blas_ctx *ctx, tgblas_pinned **link) {
    tgblas_pinned *pinned = *link;
    const cublasStatus_t status = tgblas_device_unpin(&ctx->device, pinned->data);
    (void)tgblas_release(ctx, &pinned->ticket);
    *link = pinned->next;
    free(pinned);
    return status;
}

/* Waits first. NULL is harmless. */
static inline cublasStatus_t blas_pinned_free(blas_ctx *ctx, void *data) {
    tgblas_visit visit = tgblas_enter(ctx, "blas_pinned_free");
    if (visit.status || !data) return tgblas_leave(&visit);
    tgblas_pinned **link = &ctx->pinned;
    while (*link && (*link)->data != data) link = &(*link)->next;
    if (!*link)
        TGBLAS_INVALID(&visit, "%p is not from this context's blas_pinned_alloc, or was freed",
                       data);
    tgblas_wait(&visit);
    if (!visit.status) tgblas_note(&visit, tgblas_unpin(ctx, link));
    return tgblas_leave(&visit);
}

/* Whether [begin, end) was pinned, by this context or by the user's own CUDA calls. */
static inline bool tgblas_is_pinned(tgblas_visit *visit, uintptr_t begin, uintptr_t end) {
    blas_ctx *ctx = visit->ctx;
    for (const tgblas_pinned *p = ctx->pinned; p; p = p->next) {
        if (begin - (uintptr_t)p->data >= p->bytes) continue;
        if (ctx->recording) (void)tgblas_list_use(visit, p->ticket, false);
        return end - (uintptr_t)p->data <= p->bytes;
    }
    return tgblas_device_reaches(&ctx->device, (const void *)begin) &&
           tgblas_device_reaches(&ctx->device, (const void *)(end - 1));
}

#endif
