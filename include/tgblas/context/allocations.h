/* The table of blocks. The context lists all that it hands out, so it can free all of it, hold it
 * to a limit, and tell a live array from a stale copy or another context's. */
#ifndef TGBLAS_CONTEXT_ALLOCATIONS_H
#define TGBLAS_CONTEXT_ALLOCATIONS_H

#include "entry.h"

static inline tgblas_allocation_handle tgblas_no_ticket(void) {
    const tgblas_allocation_handle none = {NULL, 0, 0};
    return none;
}

static inline tgblas_allocation tgblas_unused_block(uint32_t generation, uint32_t next_free) {
    const tgblas_allocation unused = {NULL, 0,    generation, next_free, 0, 0,
                                      0,    NULL, 0,          NULL,      0, TGBLAS_UNUSED};
    return unused;
}

/* The block of a ticket that is this context's and still good. */
static inline tgblas_allocation tgblas_allocation_of(tgblas_allocation_handle ticket) {
    return ticket.owner ? ticket.owner->allocations[ticket.slot] : tgblas_unused_block(0, 0);
}

static inline tgblas_allocation_handle tgblas_ticket_for(const blas_ctx *ctx,
                                                         const tgblas_allocation *block) {
    const tgblas_allocation_handle ticket = {ctx, (uint32_t)(block - ctx->allocations),
                                             block->generation};
    return ticket;
}

static inline tgblas_allocation_handle *tgblas_tickets_in(const tgblas_list *list) {
    return (tgblas_allocation_handle *)list->items;
}

/* NULL if the call has failed. */
static inline tgblas_allocation_handle *tgblas_push_ticket(tgblas_call *call, tgblas_list *list,
                                                           tgblas_allocation_handle ticket) {
    tgblas_allocation_handle *listed =
        (tgblas_allocation_handle *)tgblas_push(call, list, sizeof ticket);
    if (listed) *listed = ticket;
    return listed;
}

static inline bool tgblas_is_live(const blas_ctx *ctx, tgblas_allocation_handle ticket) {
    return ctx && ticket.owner == ctx && ticket.slot < ctx->block_count &&
           ctx->allocations[ticket.slot].generation == ticket.generation;
}

/* For an array that is about to be written. */
static inline void tgblas_forget_factor(blas_ctx *ctx, tgblas_allocation_handle ticket) {
    if (ticket.owner) ctx->allocations[ticket.slot].factor = NULL;
}

/* Refuses a ticket that is not this context's, or whose memory is gone. */
static inline void tgblas_check_allocation_handle(tgblas_call *call, const char *operand,
                                                  tgblas_allocation_handle ticket) {
    const blas_ctx *ctx = call->ctx;
    if (call->status || !ticket.owner) return;
    if (ticket.owner != ctx || ticket.slot >= ctx->block_count)
        TGBLAS_REFUSE(call, "%s belongs to another context", operand);
    else if (ctx->allocations[ticket.slot].generation != ticket.generation)
        TGBLAS_REFUSE(call, "%s is stale: its memory has since been resized or freed", operand);
    else
        tgblas_using_allocation(call, &ctx->allocations[ticket.slot]);
}

TGBLAS_COLD bool tgblas_grow_table(blas_ctx *ctx) {
    if (ctx->block_count > UINT32_MAX / 2) return false;
    const uint32_t count = ctx->block_count ? 2 * ctx->block_count : 16;
    tgblas_allocation *blocks =
        (tgblas_allocation *)realloc(ctx->allocations, count * sizeof *blocks);
    if (!blocks) return false;
    for (uint32_t slot = ctx->block_count; slot < count; slot++)
        blocks[slot] = tgblas_unused_block(ctx->first_generation, slot + 1);
    ctx->allocations = blocks;
    ctx->block_count = count;
    return true;
}

static inline bool tgblas_counts_against_limit(tgblas_purpose purpose) {
    return purpose == TGBLAS_FOR_ARRAY || purpose == TGBLAS_FOR_WORKSPACE ||
           purpose == TGBLAS_FOR_GRAPH_WORKSPACE;
}

/* Gives memory back, in stream order. */
static inline cublasStatus_t tgblas_give_back(blas_ctx *ctx, void *data, size_t capacity,
                                              tgblas_purpose purpose) {
    if (!capacity) return CUBLAS_STATUS_SUCCESS;
    return purpose == TGBLAS_FOR_PINNED
               ? tgblas_device_unpin(&ctx->device, data)
               : tgblas_device_free(&ctx->device, data, purpose == TGBLAS_FOR_GRAPH_WORKSPACE);
}

/* Lists new memory, of which `bytes` are in use. If that fails, it gives the memory back. */
TGBLAS_NOINLINE tgblas_allocation_handle tgblas_issue(tgblas_call *call, tgblas_purpose purpose,
                                                      void *data, size_t bytes, size_t capacity) {
    if (call->status) return tgblas_no_ticket();
    blas_ctx *ctx = call->ctx;
    const bool has_slot = ctx->free_block < ctx->block_count || tgblas_grow_table(ctx);
    tgblas_address_range *range =
        has_slot && capacity ? tgblas_index_range(ctx, data, capacity, ctx->free_block) : NULL;
    if (!has_slot || (capacity && !range)) {
        (void)tgblas_give_back(ctx, data, capacity, purpose);
        TGBLAS_FAIL(call, CUBLAS_STATUS_ALLOC_FAILED, "out of host memory");
        return tgblas_no_ticket();
    }
    tgblas_allocation *block = &ctx->allocations[ctx->free_block];
    ctx->free_block = block->next_free;
    if (tgblas_counts_against_limit(purpose)) ctx->bytes_held += capacity;
    block->data = data;
    block->bytes = bytes;
    block->capacity = capacity;
    block->range = range;
    block->purpose = purpose;
    return tgblas_ticket_for(ctx, block);
}

/* Undoes tgblas_issue. */
TGBLAS_NOINLINE cublasStatus_t tgblas_free_block(blas_ctx *ctx, uint32_t slot) {
    const tgblas_allocation block = ctx->allocations[slot];
    ctx->allocations[slot] = tgblas_unused_block(block.generation + 1, ctx->free_block);
    ctx->free_block = slot;
    if (tgblas_counts_against_limit(block.purpose)) ctx->bytes_held -= block.capacity;
    tgblas_unindex_range(ctx, block.range);
    return tgblas_give_back(ctx, block.data, block.capacity, block.purpose);
}

#endif
