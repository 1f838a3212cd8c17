/* The allocation table. A context lists all the memory that it hands out, so that it can free
 * everything on destruction, enforce its memory limit, and tell a live array from a stale copy or
 * from another context's array. */
#ifndef TGBLAS_CONTEXT_ALLOCATIONS_H
#define TGBLAS_CONTEXT_ALLOCATIONS_H

#include "entry.h"

static inline tgblas_allocation_handle tgblas_null_handle(void) {
    const tgblas_allocation_handle none = {NULL, 0, 0};
    return none;
}

static inline tgblas_allocation tgblas_unused_slot(uint32_t generation, uint32_t next_free) {
    tgblas_allocation unused = TGBLAS_ZEROED;
    unused.purpose = TGBLAS_UNUSED;
    unused.generation = generation;
    unused.next_free = next_free;
    return unused;
}

/* A copy of the allocation that a live handle names. A null handle gives an empty allocation. */
static inline tgblas_allocation tgblas_allocation_of(tgblas_allocation_handle handle) {
    return handle.owner ? handle.owner->allocations[handle.slot] : tgblas_unused_slot(0, 0);
}

static inline tgblas_allocation_handle tgblas_handle_of(const blas_ctx *ctx,
                                                        const tgblas_allocation *allocation) {
    const tgblas_allocation_handle handle = {ctx, (uint32_t)(allocation - ctx->allocations),
                                             allocation->generation};
    return handle;
}

static inline tgblas_allocation_handle *tgblas_handles_in(const tgblas_list *list) {
    return (tgblas_allocation_handle *)list->items;
}

/* Appends a handle to a list. Returns the new item, or NULL if the call has failed. */
static inline tgblas_allocation_handle *tgblas_push_handle(tgblas_call *call, tgblas_list *list,
                                                           tgblas_allocation_handle handle) {
    tgblas_allocation_handle *listed =
        (tgblas_allocation_handle *)tgblas_push(call, list, sizeof handle);
    if (listed) *listed = handle;
    return listed;
}

/* Whether the handle is this context's, and its allocation has not been resized or freed since. */
static inline bool tgblas_is_live(const blas_ctx *ctx, tgblas_allocation_handle handle) {
    return ctx && handle.owner == ctx && handle.slot < ctx->slot_count &&
           ctx->allocations[handle.slot].generation == handle.generation;
}

/* Call this before writing an array, which then no longer holds a Cholesky factor. */
static inline void tgblas_forget_factor(blas_ctx *ctx, tgblas_allocation_handle handle) {
    if (handle.owner) ctx->allocations[handle.slot].factor = NULL;
}

/* Fails the call if the handle is another context's, or is stale. `operand` is for the message. */
static inline void tgblas_check_allocation_handle(tgblas_call *call, const char *operand,
                                                  tgblas_allocation_handle handle) {
    const blas_ctx *ctx = call->ctx;
    if (call->status || !handle.owner) return;
    if (handle.owner != ctx || handle.slot >= ctx->slot_count)
        TGBLAS_REFUSE(call, "%s belongs to another context", operand);
    else if (ctx->allocations[handle.slot].generation != handle.generation)
        TGBLAS_REFUSE(call, "%s is stale: its memory has since been resized or freed", operand);
    else
        tgblas_using_allocation(call, &ctx->allocations[handle.slot]);
}

TGBLAS_COLD bool tgblas_grow_table(blas_ctx *ctx) {
    if (ctx->slot_count > UINT32_MAX / 2) return false;
    const uint32_t count = ctx->slot_count ? 2 * ctx->slot_count : 16;
    tgblas_allocation *table =
        (tgblas_allocation *)realloc(ctx->allocations, count * sizeof *table);
    if (!table) return false;
    for (uint32_t slot = ctx->slot_count; slot < count; slot++)
        table[slot] = tgblas_unused_slot(ctx->first_generation, slot + 1);
    ctx->allocations = table;
    ctx->slot_count = count;
    return true;
}

static inline bool tgblas_counts_against_limit(tgblas_purpose purpose) {
    return purpose == TGBLAS_FOR_ARRAY || purpose == TGBLAS_FOR_WORKSPACE ||
           purpose == TGBLAS_FOR_GRAPH_WORKSPACE;
}

/* Returns memory to the back end, in stream order. */
static inline cublasStatus_t tgblas_free_to_backend(blas_ctx *ctx, void *data, size_t capacity,
                                                    tgblas_purpose purpose) {
    if (!capacity) return CUBLAS_STATUS_SUCCESS;
    return purpose == TGBLAS_FOR_PINNED
               ? tgblas_device_unpin(&ctx->device, data)
               : tgblas_device_free(&ctx->device, data, purpose == TGBLAS_FOR_GRAPH_WORKSPACE);
}

/* Enters new memory in the table, with `bytes` of its `capacity` in use. On failure the memory is
 * freed, and the handle is null. */
TGBLAS_NOINLINE tgblas_allocation_handle tgblas_register_allocation(tgblas_call *call,
                                                                    tgblas_purpose purpose,
                                                                    void *data, size_t bytes,
                                                                    size_t capacity) {
    if (call->status) return tgblas_null_handle();
    blas_ctx *ctx = call->ctx;
    const bool has_slot = ctx->first_free_slot < ctx->slot_count || tgblas_grow_table(ctx);
    tgblas_address_range *range =
        has_slot && capacity ? tgblas_index_range(ctx, data, capacity, ctx->first_free_slot) : NULL;
    if (!has_slot || (capacity && !range)) {
        (void)tgblas_free_to_backend(ctx, data, capacity, purpose);
        TGBLAS_FAIL(call, CUBLAS_STATUS_ALLOC_FAILED, "out of host memory");
        return tgblas_null_handle();
    }
    tgblas_allocation *allocation = &ctx->allocations[ctx->first_free_slot];
    ctx->first_free_slot = allocation->next_free;
    if (tgblas_counts_against_limit(purpose)) ctx->bytes_in_use += capacity;
    allocation->data = data;
    allocation->bytes = bytes;
    allocation->capacity = capacity;
    allocation->range = range;
    allocation->purpose = purpose;
    return tgblas_handle_of(ctx, allocation);
}

/* Removes an allocation from the table and frees its memory, bypassing the cache. */
TGBLAS_NOINLINE cublasStatus_t tgblas_free_allocation(blas_ctx *ctx, uint32_t slot) {
    const tgblas_allocation allocation = ctx->allocations[slot];
    ctx->allocations[slot] = tgblas_unused_slot(allocation.generation + 1, ctx->first_free_slot);
    ctx->first_free_slot = slot;
    if (tgblas_counts_against_limit(allocation.purpose)) ctx->bytes_in_use -= allocation.capacity;
    tgblas_unindex_range(ctx, allocation.range);
    return tgblas_free_to_backend(ctx, allocation.data, allocation.capacity, allocation.purpose);
}

#endif
