/* Allocating and releasing device memory, under the context's limit and through its cache. */
#ifndef TGBLAS_CONTEXT_MEMORY_H
#define TGBLAS_CONTEXT_MEMORY_H

#include "allocations.h"

/* Takes entry i out of the cache, and returns its slot. */
static inline uint32_t tgblas_uncache(blas_ctx *ctx, int32_t i) {
    tgblas_block_cache *cache = &ctx->cache;
    const uint32_t slot = cache->slots[i];
    cache->bytes -= ctx->allocations[slot].capacity;
    for (cache->count--; i < cache->count; i++) cache->slots[i] = cache->slots[i + 1];
    return slot;
}

/* Frees the oldest blocks until at most `bytes` are left. Returns whether it freed any. */
TGBLAS_NOINLINE bool tgblas_shrink_cache(blas_ctx *ctx, size_t bytes) {
    if (ctx->cache.bytes <= bytes || tgblas_is_recording(ctx)) return false;
    while (ctx->cache.bytes > bytes) (void)tgblas_free_block(ctx, tgblas_uncache(ctx, 0));
    return true;
}

/* Gives the memory up, in stream order, and clears the ticket. */
TGBLAS_NOINLINE cublasStatus_t tgblas_release(blas_ctx *ctx, tgblas_allocation_handle *ticket) {
    if (!ticket->owner) return CUBLAS_STATUS_SUCCESS;
    const uint32_t slot = ticket->slot;
    tgblas_allocation *block = &ctx->allocations[slot];
    tgblas_block_cache *cache = &ctx->cache;
    *ticket = tgblas_no_ticket();
    if ((block->purpose != TGBLAS_FOR_ARRAY && block->purpose != TGBLAS_FOR_WORKSPACE) ||
        !block->capacity || block->capacity > TGBLAS_CACHED_BYTES)
        return tgblas_free_block(ctx, slot);
    if (cache->count == TGBLAS_CACHED_BLOCKS) (void)tgblas_free_block(ctx, tgblas_uncache(ctx, 0));
    (void)tgblas_shrink_cache(ctx, TGBLAS_CACHED_BYTES - block->capacity);
    cache->slots[cache->count++] = slot;
    cache->bytes += block->capacity;
    ctx->bytes_held -= block->capacity;
    block->purpose = TGBLAS_FOR_REUSE;
    block->generation++;
    return tgblas_device_fence(&ctx->device);
}

/* Frees the scratch that the call is not using, and the cache. Returns whether there was any. */
TGBLAS_COLD bool tgblas_free_idle_memory(blas_ctx *ctx) {
    const size_t before = ctx->bytes_held;
    if (tgblas_is_recording(ctx)) return false;
    for (size_t i = ctx->workspace.in_use; i < ctx->workspace.tickets.count; i++)
        (void)tgblas_release(ctx, &tgblas_tickets_in(&ctx->workspace.tickets)[i]);
    return tgblas_shrink_cache(ctx, 0) || ctx->bytes_held < before;
}

typedef struct {
    tgblas_purpose purpose;
    size_t bytes;
    size_t spare;    /* more bytes, for later growth, which are taken only if there is room */
    size_t replaced; /* bytes that are about to be released, and do not count against the limit */
    bool zeroed;
} tgblas_memory_request;

static inline tgblas_memory_request tgblas_request_for(tgblas_purpose purpose, size_t bytes) {
    const tgblas_memory_request request = {purpose, bytes, 0, 0, false};
    return request;
}

/* How many more bytes the memory limit allows. */
static inline size_t tgblas_room_under_limit(const blas_ctx *ctx, size_t replaced) {
    return ctx->memory_limit ? ctx->memory_limit - (ctx->bytes_held - replaced) : SIZE_MAX;
}

/* The block of exactly that size which was freed last, if the cache has one. */
static inline tgblas_allocation_handle tgblas_reuse(tgblas_call *call,
                                                    tgblas_memory_request request) {
    blas_ctx *ctx = call->ctx;
    int32_t i = ctx->cache.count - 1;
    while (i >= 0 && ctx->allocations[ctx->cache.slots[i]].capacity != request.bytes) i--;
    if (i < 0) return tgblas_no_ticket();
    tgblas_allocation *block = &ctx->allocations[ctx->cache.slots[i]];
    tgblas_propagate(call, tgblas_device_order_new_memory(&ctx->device));
    if (request.zeroed) tgblas_zero_bytes(call, block->data, request.bytes);
    if (call->status) return tgblas_no_ticket();
    (void)tgblas_uncache(ctx, i);
    ctx->bytes_held += request.bytes;
    block->bytes = request.bytes;
    block->purpose = request.purpose;
    return tgblas_ticket_for(ctx, block);
}

/* Device memory. Where that is short, the spare bytes give way, then idle scratch and the cache. A
 * request for no bytes gets a ticket too. */
TGBLAS_NOINLINE tgblas_allocation_handle tgblas_allocate(tgblas_call *call,
                                                         tgblas_memory_request request) {
    const size_t bytes = request.bytes;
    if (call->status || !bytes) return tgblas_issue(call, request.purpose, NULL, 0, 0);
    blas_ctx *ctx = call->ctx;
    if (bytes > tgblas_room_under_limit(ctx, request.replaced)) (void)tgblas_free_idle_memory(ctx);
    const size_t room = tgblas_room_under_limit(ctx, request.replaced);
    if (bytes > room) {
        TGBLAS_FAIL(call, CUBLAS_STATUS_ALLOC_FAILED,
                    "%zu bytes on top of %zu would pass the memory limit of %zu", bytes,
                    ctx->memory_limit - room, ctx->memory_limit);
        return tgblas_no_ticket();
    }
    const bool lasting = request.purpose == TGBLAS_FOR_GRAPH_WORKSPACE;
    const size_t half_the_rest = (room - bytes) / 2;
    size_t spare = request.spare < half_the_rest ? request.spare : half_the_rest;
    const tgblas_allocation_handle reused =
        lasting || spare ? tgblas_no_ticket() : tgblas_reuse(call, request);
    if (reused.owner || call->status) return reused;
    (void)tgblas_shrink_cache(ctx, room - bytes - spare);
    void *data = NULL;
    cublasStatus_t status = ctx->memory_limit && !lasting
                                ? tgblas_device_keep_within(&ctx->device, ctx->memory_limit)
                                : CUBLAS_STATUS_SUCCESS;
    if (!status)
        status = tgblas_device_alloc(&ctx->device, &data, bytes + spare, lasting, request.zeroed);
    if (status == CUBLAS_STATUS_ALLOC_FAILED && (tgblas_free_idle_memory(ctx) || spare)) {
        spare = 0;
        status = tgblas_device_alloc(&ctx->device, &data, bytes, lasting, request.zeroed);
    }
    if (status)
        TGBLAS_FAIL(call, status, "cannot allocate %zu bytes: %s", bytes, ctx->device.reason);
    return tgblas_issue(call, request.purpose, data, bytes, bytes + spare);
}

/* Host memory for the caller to free, or NULL. */
static inline void *tgblas_host_buffer(tgblas_call *call, size_t bytes) {
    void *buffer = call->status ? NULL : malloc(bytes);
    if (!buffer)
        TGBLAS_FAIL(call, CUBLAS_STATUS_ALLOC_FAILED, "cannot allocate %zu bytes on the host",
                    bytes);
    return buffer;
}

#endif
