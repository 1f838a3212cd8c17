/* Allocating and releasing device memory, under the context's memory limit and through its cache of
 * freed allocations. */
#ifndef TGBLAS_CONTEXT_MEMORY_H
#define TGBLAS_CONTEXT_MEMORY_H

#include "allocations.h"

/* Removes entry i from the cache, and returns its slot in the allocation table. */
static inline uint32_t tgblas_remove_from_cache(blas_ctx *ctx, int32_t i) {
    tgblas_allocation_cache *cache = &ctx->cache;
    const uint32_t slot = cache->slots[i];
    cache->bytes -= ctx->allocations[slot].capacity;
    for (cache->count--; i < cache->count; i++) cache->slots[i] = cache->slots[i + 1];
    return slot;
}

/* Frees the oldest cached allocations until at most `bytes` are left. Returns whether it freed
 * any. */
TGBLAS_NOINLINE bool tgblas_shrink_cache(blas_ctx *ctx, size_t bytes) {
    if (ctx->cache.bytes <= bytes || tgblas_is_recording(ctx)) return false;
    while (ctx->cache.bytes > bytes)
        (void)tgblas_free_allocation(ctx, tgblas_remove_from_cache(ctx, 0));
    return true;
}

/* Releases an allocation, in stream order, and nulls the handle. Arrays and workspace go to the
 * cache if they fit. */
TGBLAS_NOINLINE cublasStatus_t tgblas_release(blas_ctx *ctx, tgblas_allocation_handle *handle) {
    if (!handle->owner) return CUBLAS_STATUS_SUCCESS;
    const uint32_t slot = handle->slot;
    tgblas_allocation *allocation = &ctx->allocations[slot];
    tgblas_allocation_cache *cache = &ctx->cache;
    *handle = tgblas_null_handle();
    if ((allocation->purpose != TGBLAS_FOR_ARRAY && allocation->purpose != TGBLAS_FOR_WORKSPACE) ||
        !allocation->capacity || allocation->capacity > TGBLAS_CACHED_BYTES)
        return tgblas_free_allocation(ctx, slot);
    if (cache->count == TGBLAS_CACHED_ALLOCATIONS)
        (void)tgblas_free_allocation(ctx, tgblas_remove_from_cache(ctx, 0));
    (void)tgblas_shrink_cache(ctx, TGBLAS_CACHED_BYTES - allocation->capacity);
    cache->slots[cache->count++] = slot;
    cache->bytes += allocation->capacity;
    ctx->bytes_in_use -= allocation->capacity;
    allocation->purpose = TGBLAS_FOR_REUSE;
    allocation->generation++;
    return tgblas_device_fence(&ctx->device);
}

/* Frees the cache, and the workspace that the current call is not using. Returns whether it freed
 * anything. */
TGBLAS_COLD bool tgblas_free_idle_memory(blas_ctx *ctx) {
    const size_t before = ctx->bytes_in_use;
    if (tgblas_is_recording(ctx)) return false;
    for (size_t i = ctx->workspace.in_use; i < ctx->workspace.handles.count; i++)
        (void)tgblas_release(ctx, &tgblas_handles_in(&ctx->workspace.handles)[i]);
    return tgblas_shrink_cache(ctx, 0) || ctx->bytes_in_use < before;
}

typedef struct {
    tgblas_purpose purpose;
    size_t bytes;
    size_t spare;    /* extra capacity for later growth, allocated only if memory allows */
    size_t replaced; /* bytes that are about to be released, and do not count against the limit */
    bool zeroed;
} tgblas_memory_request;

static inline tgblas_memory_request tgblas_request_for(tgblas_purpose purpose, size_t bytes) {
    tgblas_memory_request request = TGBLAS_ZEROED;
    request.purpose = purpose;
    request.bytes = bytes;
    return request;
}

/* How many more bytes the memory limit allows. */
static inline size_t tgblas_bytes_under_limit(const blas_ctx *ctx, size_t replaced) {
    return ctx->memory_limit ? ctx->memory_limit - (ctx->bytes_in_use - replaced) : SIZE_MAX;
}

/* Reuses the most recently freed allocation of exactly the requested size. Returns a null handle if
 * the cache has none. */
static inline tgblas_allocation_handle tgblas_take_from_cache(tgblas_call *call,
                                                              tgblas_memory_request request) {
    blas_ctx *ctx = call->ctx;
    int32_t i = ctx->cache.count - 1;
    while (i >= 0 && ctx->allocations[ctx->cache.slots[i]].capacity != request.bytes) i--;
    if (i < 0) return tgblas_null_handle();
    tgblas_allocation *allocation = &ctx->allocations[ctx->cache.slots[i]];
    tgblas_propagate(call, tgblas_device_fence_new_memory(&ctx->device));
    if (request.zeroed) tgblas_zero_bytes(call, allocation->data, request.bytes);
    if (call->status) return tgblas_null_handle();
    (void)tgblas_remove_from_cache(ctx, i);
    ctx->bytes_in_use += request.bytes;
    allocation->bytes = request.bytes;
    allocation->purpose = request.purpose;
    return tgblas_handle_of(ctx, allocation);
}

/* Allocates device memory. When memory is short it gives up the spare capacity, and frees idle
 * workspace and the cache, before it fails. A request for 0 bytes gets a handle too. */
TGBLAS_NOINLINE tgblas_allocation_handle tgblas_allocate(tgblas_call *call,
                                                         tgblas_memory_request request) {
    const size_t bytes = request.bytes;
    if (call->status || !bytes)
        return tgblas_register_allocation(call, request.purpose, NULL, 0, 0);
    blas_ctx *ctx = call->ctx;
    if (bytes > tgblas_bytes_under_limit(ctx, request.replaced)) (void)tgblas_free_idle_memory(ctx);
    const size_t available = tgblas_bytes_under_limit(ctx, request.replaced);
    if (bytes > available) {
        TGBLAS_FAIL(call, CUBLAS_STATUS_ALLOC_FAILED,
                    "%zu bytes on top of %zu would pass the memory limit of %zu", bytes,
                    ctx->memory_limit - available, ctx->memory_limit);
        return tgblas_null_handle();
    }
    const bool unpooled = request.purpose == TGBLAS_FOR_GRAPH_WORKSPACE;
    const size_t half_the_rest = (available - bytes) / 2;
    size_t spare = request.spare < half_the_rest ? request.spare : half_the_rest;
    const tgblas_allocation_handle reused =
        unpooled || spare ? tgblas_null_handle() : tgblas_take_from_cache(call, request);
    if (reused.owner || call->status) return reused;
    (void)tgblas_shrink_cache(ctx, available - bytes - spare);
    void *data = NULL;
    cublasStatus_t status = ctx->memory_limit && !unpooled
                                ? tgblas_device_trim_to_limit(&ctx->device, ctx->memory_limit)
                                : CUBLAS_STATUS_SUCCESS;
    if (!status)
        status = tgblas_device_alloc(&ctx->device, &data, bytes + spare, unpooled, request.zeroed);
    if (status == CUBLAS_STATUS_ALLOC_FAILED && (tgblas_free_idle_memory(ctx) || spare)) {
        spare = 0;
        status = tgblas_device_alloc(&ctx->device, &data, bytes, unpooled, request.zeroed);
    }
    if (status)
        TGBLAS_FAIL(call, status, "cannot allocate %zu bytes: %s", bytes, ctx->device.reason);
    return tgblas_register_allocation(call, request.purpose, data, bytes, bytes + spare);
}

/* malloc that fails the call. Returns NULL if the call has failed; otherwise the caller frees. */
static inline void *tgblas_host_buffer(tgblas_call *call, size_t bytes) {
    void *buffer = call->status ? NULL : malloc(bytes);
    if (!buffer)
        TGBLAS_FAIL(call, CUBLAS_STATUS_ALLOC_FAILED, "cannot allocate %zu bytes on the host",
                    bytes);
    return buffer;
}

#endif
