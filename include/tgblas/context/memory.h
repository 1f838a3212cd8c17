/* Device memory, by ticket. The context lists what it hands out, so it can free all of it, hold it
 * to a limit, and tell a live array from a stale copy or another context's. Every step is O(1). */
#ifndef TGBLAS_CONTEXT_MEMORY_H
#define TGBLAS_CONTEXT_MEMORY_H

#include <stdlib.h>

#include "context.h"

static inline tgblas_ticket tgblas_no_ticket(void) {
    const tgblas_ticket none = {NULL, 0, 0};
    return none;
}

/* The block of a ticket that is this context's and still good. */
static inline tgblas_block tgblas_block_of(tgblas_ticket ticket) {
    const tgblas_block none = {NULL, 0, 0, 0};
    return ticket.owner ? ticket.owner->blocks[ticket.slot] : none;
}

/* Lists memory with the graph that is being recorded. NULL if there is no room to. */
__attribute__((cold)) static inline tgblas_use *tgblas_list_use(tgblas_visit *visit,
                                                                tgblas_ticket ticket, bool owned) {
    blas_graph *graph = visit->ctx->recording;
    for (size_t i = 0; i < graph->use_count && !owned; i++)
        if (graph->uses[i].ticket.slot == ticket.slot) return &graph->uses[i];
    tgblas_use *uses = (tgblas_use *)realloc(graph->uses, (graph->use_count + 1) * sizeof *uses);
    if (!uses) {
        TGBLAS_FAIL(visit, CUBLAS_STATUS_ALLOC_FAILED, "out of host memory");
        return NULL;
    }
    const tgblas_use use = {ticket, owned};
    graph->uses = uses;
    uses[graph->use_count] = use;
    return &uses[graph->use_count++];
}

/* Refuses a ticket that is not this context's, or whose memory is gone. */
static inline void tgblas_check_ticket(tgblas_visit *visit, const char *operand,
                                       tgblas_ticket ticket) {
    const blas_ctx *ctx = visit->ctx;
    if (visit->status || !ticket.owner) return;
    if (ticket.owner != ctx || ticket.slot >= ctx->block_count)
        TGBLAS_INVALID(visit, "%s belongs to another context", operand);
    else if (ctx->blocks[ticket.slot].generation != ticket.generation)
        TGBLAS_INVALID(visit, "%s is stale: its memory has since been resized or freed", operand);
    else if (ctx->recording)
        (void)tgblas_list_use(visit, ticket, false);
}

static inline bool tgblas_grow_table(blas_ctx *ctx) {
    if (ctx->block_count > UINT32_MAX / 2) return false;
    const uint32_t count = ctx->block_count ? 2 * ctx->block_count : 16;
    tgblas_block *blocks = (tgblas_block *)realloc(ctx->blocks, count * sizeof *blocks);
    if (!blocks) return false;
    for (uint32_t slot = ctx->block_count; slot < count; slot++) {
        const tgblas_block unused = {NULL, 0, ctx->first_generation, slot + 1};
        blocks[slot] = unused;
    }
    ctx->blocks = blocks;
    ctx->block_count = count;
    return true;
}

/* Makes sure of a free slot, so that tgblas_issue cannot fail. */
static inline bool tgblas_reserve_slot(tgblas_visit *visit) {
    if (!visit->status && visit->ctx->free_block == visit->ctx->block_count &&
        !tgblas_grow_table(visit->ctx))
        TGBLAS_FAIL(visit, CUBLAS_STATUS_ALLOC_FAILED, "out of host memory");
    return !visit->status;
}

static inline tgblas_ticket tgblas_issue(blas_ctx *ctx, void *data, size_t bytes) {
    tgblas_block *block = &ctx->blocks[ctx->free_block];
    const tgblas_ticket ticket = {ctx, ctx->free_block, block->generation};
    ctx->free_block = block->next_free;
    ctx->bytes_held += bytes;
    block->data = data;
    block->bytes = bytes;
    return ticket;
}

/* Returns the memory to the pool, in stream order, and clears the ticket. */
static inline cublasStatus_t tgblas_release(blas_ctx *ctx, tgblas_ticket *ticket) {
    if (!ticket->owner) return CUBLAS_STATUS_SUCCESS;
    const tgblas_block block = ctx->blocks[ticket->slot];
    const tgblas_block unused = {NULL, 0, block.generation + 1, ctx->free_block};
    ctx->blocks[ticket->slot] = unused;
    ctx->free_block = ticket->slot;
    ctx->bytes_held -= block.bytes;
    *ticket = tgblas_no_ticket();
    return block.data ? tgblas_device_free(&ctx->device, block.data) : CUBLAS_STATUS_SUCCESS;
}

/* Whether there was any to release. */
static inline bool tgblas_release_idle_scratch(blas_ctx *ctx) {
    const size_t before = ctx->bytes_held;
    for (int32_t i = ctx->scratch.in_use; i < TGBLAS_SCRATCH_BLOCKS && !ctx->recording; i++)
        (void)tgblas_release(ctx, &ctx->scratch.block[i]);
    return ctx->bytes_held < before;
}

static inline bool tgblas_passes_limit(const blas_ctx *ctx, size_t bytes, size_t replaced) {
    return ctx->memory_limit && ctx->bytes_held - replaced + bytes > ctx->memory_limit;
}

/* `replaced` bytes are about to be released, and do not count against the limit. Where memory is
 * short, idle scratch gives way. */
static inline tgblas_ticket tgblas_allocate(tgblas_visit *visit, size_t bytes, size_t replaced) {
    blas_ctx *ctx = visit->ctx;
    if (visit->status || !bytes) return tgblas_no_ticket();
    if (tgblas_passes_limit(ctx, bytes, replaced)) (void)tgblas_release_idle_scratch(ctx);
    void *data = NULL;
    if (tgblas_passes_limit(ctx, bytes, replaced)) {
        TGBLAS_FAIL(visit, CUBLAS_STATUS_ALLOC_FAILED,
                    "%zu bytes on top of %zu would pass the memory limit of %zu", bytes,
                    ctx->bytes_held - replaced, ctx->memory_limit);
    } else if (tgblas_reserve_slot(visit)) {
        cublasStatus_t status = tgblas_device_alloc(&ctx->device, &data, bytes);
        if (status && tgblas_release_idle_scratch(ctx))
            status = tgblas_device_alloc(&ctx->device, &data, bytes);
        if (status)
            TGBLAS_FAIL(visit, status, "cannot allocate %zu bytes: %s", bytes, ctx->device.reason);
    }
    return visit->status ? tgblas_no_ticket() : tgblas_issue(ctx, data, bytes);
}

/* Device memory until the call ends, or NULL. A block grows to the largest request it has had,
 * except under a memory limit, where what it holds in excess might be needed by the next one. */
static inline void *tgblas_scratch(tgblas_visit *visit, size_t bytes) {
    if (visit->status || !bytes) return NULL;
    blas_ctx *ctx = visit->ctx;
    tgblas_ticket *ticket = &ctx->scratch.block[ctx->scratch.in_use];
    const size_t has = tgblas_block_of(*ticket).bytes;
    if (ctx->recording && has < bytes) { /* the smaller block stays, for the calls before */
        tgblas_use *use = tgblas_list_use(visit, tgblas_no_ticket(), true);
        *ticket = tgblas_allocate(visit, bytes, 0);
        if (use) use->ticket = *ticket;
        if (use && !ticket->owner) ctx->recording->use_count--;
    } else if (!ctx->recording && (has < bytes || (has > bytes && ctx->memory_limit))) {
        tgblas_note(visit, tgblas_release(ctx, ticket));
        *ticket = tgblas_allocate(visit, bytes, 0);
    }
    ctx->scratch.in_use++;
    return tgblas_block_of(*ticket).data;
}

/* Whether the call's next requests for scratch will be met. A no is not a failure. */
static inline bool tgblas_reserve_scratch(blas_ctx *ctx, const size_t *bytes, int32_t requests) {
    tgblas_visit attempt = {ctx, NULL, CUBLAS_STATUS_SUCCESS, 0};
    const int32_t in_use = ctx->scratch.in_use;
    for (int32_t i = 0; i < requests; i++) (void)tgblas_scratch(&attempt, bytes[i]);
    ctx->scratch.in_use = in_use;
    return !attempt.status;
}

/* Host memory for the caller to free, or NULL. */
static inline void *tgblas_host_buffer(tgblas_visit *visit, size_t bytes) {
    void *buffer = visit->status ? NULL : malloc(bytes);
    if (!buffer)
        TGBLAS_FAIL(visit, CUBLAS_STATUS_ALLOC_FAILED, "cannot allocate %zu bytes on the host",
                    bytes);
    return buffer;
}

/* Waits, then hands scratch and the pool's unused memory back to the device. */
static inline cublasStatus_t blas_trim(blas_ctx *ctx) {
    tgblas_visit visit = tgblas_enter(ctx, "blas_trim");
    tgblas_refuse_if_recording(&visit, "frees memory");
    if (!visit.status) {
        (void)tgblas_release_idle_scratch(ctx);
        tgblas_note(&visit, tgblas_device_trim(&ctx->device));
    }
    return tgblas_leave(&visit);
}

#endif
