/* Scratch: device memory that a context keeps for its calls' temporaries. */
#ifndef TGBLAS_CONTEXT_WORKSPACE_H
#define TGBLAS_CONTEXT_WORKSPACE_H

#include "memory.h"

/* Gives a graph a larger block of scratch. On a GPU, the launches that are already recorded keep
 * the address of the smaller one, so the old block is kept, and sizes double to bound the total by
 * four times the largest request. The host's recording holds no address. */
TGBLAS_COLD void tgblas_grow_graph_workspace(tgblas_call *call, tgblas_allocation_handle *ticket,
                                             size_t bytes) {
    blas_ctx *ctx = call->ctx;
    const size_t doubled = 2 * tgblas_allocation_of(*ticket).capacity;
    tgblas_memory_request request = tgblas_request_for(TGBLAS_FOR_GRAPH_WORKSPACE, bytes);
    if (TGBLAS_REPLAY_CALLS_STEPS)
        tgblas_propagate(call, tgblas_release(ctx, ticket));
    else if (doubled > bytes)
        request.spare = doubled - bytes;
    tgblas_allocation_handle larger = tgblas_allocate(call, request);
    if (ticket->owner && ctx->recording &&
        !tgblas_push_ticket(call, &ctx->recording->outgrown, *ticket))
        (void)tgblas_release(ctx, &larger);
    if (larger.owner) *ticket = larger;
}

/* Device memory until the call ends, or NULL. A block grows to the largest request it has had,
 * except under a memory limit, where what it holds in excess might be needed by the next one. The
 * user's own graphs share one set, until the context ends, because it cannot know when they do. */
TGBLAS_COLD void *tgblas_workspace(tgblas_call *call, size_t bytes) {
    if (call->status || !bytes) return NULL;
    blas_ctx *ctx = call->ctx;
    const bool captured = tgblas_is_recording(ctx);
    tgblas_list *tickets = captured && !ctx->recording ? &ctx->lent : &ctx->workspace.tickets;
    tgblas_propagate(call, tgblas_device_fence(&ctx->device));
    if (ctx->workspace.in_use == tickets->count)
        (void)tgblas_push_ticket(call, tickets, tgblas_no_ticket());
    if (call->status) return NULL;
    tgblas_allocation_handle *ticket = &tgblas_tickets_in(tickets)[ctx->workspace.in_use];
    const size_t has = tgblas_allocation_of(*ticket).capacity;
    if (captured && has < bytes) {
        tgblas_grow_graph_workspace(call, ticket, bytes);
    } else if (!captured && (has < bytes || (has > bytes && ctx->memory_limit))) {
        tgblas_propagate(call, tgblas_release(ctx, ticket));
        *ticket = tgblas_allocate(call, tgblas_request_for(TGBLAS_FOR_WORKSPACE, bytes));
    }
    ctx->workspace.in_use++;
    return call->status ? NULL : tgblas_allocation_of(*ticket).data;
}

/* Whether the call's next requests for scratch will be met. A no is not a failure. */
static inline bool tgblas_reserve_workspace(blas_ctx *ctx, const size_t *bytes, int32_t requests) {
    tgblas_call attempt;
    (void)tgblas_on_context(&attempt, ctx, NULL, 0);
    const size_t in_use = ctx->workspace.in_use;
    for (int32_t i = 0; i < requests; i++) (void)tgblas_workspace(&attempt, bytes[i]);
    ctx->workspace.in_use = in_use;
    return !attempt.status;
}

static inline void tgblas_drop_lists(blas_ctx *ctx) {
    tgblas_drop_list(&ctx->workspace.tickets);
    tgblas_drop_list(&ctx->outputs);
    tgblas_drop_list(&ctx->staged_outputs);
}

TGBLAS_API cublasStatus_t tgblas_trim(const char *site, blas_ctx *ctx) TGBLAS_EXPORT(tgblas_trim);
#if TGBLAS_DEFINES_API
TGBLAS_API cublasStatus_t tgblas_trim(const char *site, blas_ctx *ctx) {
    tgblas_call call;
    tgblas_start(&call, tgblas_from(ctx, site), "blas_trim", 0);
    tgblas_refuse_if_recording(&call, "frees memory");
    if (!call.status) {
        (void)tgblas_free_idle_memory(ctx);
        tgblas_drop_lists(ctx);
        tgblas_propagate(&call, tgblas_device_trim(&ctx->device));
    }
    return tgblas_end(&call);
}
#endif

/* Waits, then hands scratch and the pool's unused memory back to the device. */
static inline cublasStatus_t blas_trim(blas_ctx *ctx) { return tgblas_trim(NULL, ctx); }
#define blas_trim(...) tgblas_trim(TGBLAS_SITE, __VA_ARGS__)

#endif
