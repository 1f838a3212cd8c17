/* Workspace: device memory for a call's temporaries, which the context keeps from call to call. */
#ifndef TGBLAS_CONTEXT_WORKSPACE_H
#define TGBLAS_CONTEXT_WORKSPACE_H

#include "memory.h"

TGBLAS_API cublasStatus_t tgblas_trim(const char *site, blas_ctx *ctx) TGBLAS_EXPORT(tgblas_trim);

/* Waits, then frees the context's workspace, cached allocations and staging buffers, and returns
 * the memory pool's unused memory to the device. Arrays and graphs are not affected. */
static inline cublasStatus_t blas_trim(blas_ctx *ctx) { return tgblas_trim(NULL, ctx); }
#define blas_trim(...) tgblas_trim(TGBLAS_SITE, __VA_ARGS__)

/* Replaces a graph's workspace buffer with a larger one. On a GPU the launches recorded so far have
 * the old buffer's address, so it is kept too; sizes double, which bounds the total by four times
 * the largest request. The host's recording stores no address, so there the old buffer is freed. */
TGBLAS_COLD void tgblas_grow_graph_workspace(tgblas_call *call, tgblas_allocation_handle *handle,
                                             size_t bytes) {
    blas_ctx *ctx = call->ctx;
    const size_t doubled = 2 * tgblas_allocation_of(*handle).capacity;
    tgblas_memory_request request = tgblas_request_for(TGBLAS_FOR_GRAPH_WORKSPACE, bytes);
    if (TGBLAS_REPLAY_RERUNS_CALLBACK)
        tgblas_propagate(call, tgblas_release(ctx, handle));
    else if (doubled > bytes)
        request.spare = doubled - bytes;
    tgblas_allocation_handle larger = tgblas_allocate(call, request);
    if (handle->owner && ctx->recording &&
        !tgblas_push_handle(call, &ctx->recording->retired_workspace, *handle))
        (void)tgblas_release(ctx, &larger);
    if (larger.owner) *handle = larger;
}

/* Returns device memory that is valid until the call ends, or NULL if `bytes` is 0 or the call has
 * failed.
 *
 * Each buffer grows to the largest request that it has served. Under a memory limit it is resized
 * exactly, because the next buffer may need the excess. The user's own captures share one set of
 * buffers until the context is destroyed, as the lifetime of those graphs is unknown. */
TGBLAS_COLD void *tgblas_workspace(tgblas_call *call, size_t bytes) {
    if (call->status || !bytes) return NULL;
    blas_ctx *ctx = call->ctx;
    const bool captured = tgblas_is_recording(ctx);
    tgblas_list *handles =
        captured && !ctx->recording ? &ctx->capture_workspace : &ctx->workspace.handles;
    tgblas_propagate(call, tgblas_device_fence(&ctx->device));
    if (ctx->workspace.in_use == handles->count)
        (void)tgblas_push_handle(call, handles, tgblas_null_handle());
    if (call->status) return NULL;
    tgblas_allocation_handle *handle = &tgblas_handles_in(handles)[ctx->workspace.in_use];
    const size_t capacity = tgblas_allocation_of(*handle).capacity;
    if (captured && capacity < bytes) {
        tgblas_grow_graph_workspace(call, handle, bytes);
    } else if (!captured && (capacity < bytes || (capacity > bytes && ctx->memory_limit))) {
        tgblas_propagate(call, tgblas_release(ctx, handle));
        *handle = tgblas_allocate(call, tgblas_request_for(TGBLAS_FOR_WORKSPACE, bytes));
    }
    ctx->workspace.in_use++;
    return call->status ? NULL : tgblas_allocation_of(*handle).data;
}

/* Allocates ahead for the call's next tgblas_workspace requests, of these sizes. Returns false,
 * without failing the call, if there is not enough memory. */
static inline bool tgblas_reserve_workspace(blas_ctx *ctx, const size_t *bytes, int32_t requests) {
    tgblas_call attempt;
    (void)tgblas_on_context(&attempt, ctx, NULL, 0);
    const size_t in_use = ctx->workspace.in_use;
    for (int32_t i = 0; i < requests; i++) (void)tgblas_workspace(&attempt, bytes[i]);
    ctx->workspace.in_use = in_use;
    return !attempt.status;
}

static inline void tgblas_free_call_lists(blas_ctx *ctx) {
    tgblas_free_list(&ctx->workspace.handles);
    tgblas_free_list(&ctx->outputs);
    tgblas_free_list(&ctx->staged_outputs);
}

#if TGBLAS_DEFINES_API
TGBLAS_API cublasStatus_t tgblas_trim(const char *site, blas_ctx *ctx) {
    tgblas_call call;
    tgblas_start(&call, tgblas_make_caller(ctx, site), "blas_trim", 0);
    tgblas_refuse_if_recording(&call, "frees memory");
    if (!call.status) {
        (void)tgblas_free_idle_memory(ctx);
        tgblas_free_call_lists(ctx);
        tgblas_propagate(&call, tgblas_device_trim(&ctx->device));
    }
    return tgblas_end(&call);
}
#endif

#endif
