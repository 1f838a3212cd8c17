/* Device memory. It comes from a pool, in stream order, unless it is *lasting*: memory that a graph
 * works on, which the pool would make a part of the graph. Without pools all memory is lasting. */
#ifndef TGBLAS_BACKEND_CUDA_POOL_H
#define TGBLAS_BACKEND_CUDA_POOL_H

#include "streams.h"

enum { TGBLAS_POOL_UNIT = 32 << 20 }; /* in which the pool takes memory from the driver */

#if CUDART_VERSION >= 12020
/* Unless it has a maxSize, a pool reserves addresses for twice the device's memory. They run out on
 * a Jetson, and on Windows with many contexts. A resize holds up to twice the limit, and the rest
 * allows for fragmentation. */
static inline size_t tgblas_pool_size_for(tgblas_device *device, size_t memory_limit) {
    size_t unused = 0, total = 0;
    if (!memory_limit || tgblas_from_cuda(device, cudaMemGetInfo(&unused, &total)) ||
        memory_limit >= total / 2)
        return 0;
    return (4 * memory_limit / TGBLAS_POOL_UNIT + 8) * TGBLAS_POOL_UNIT;
}
#endif

static inline void tgblas_close_pool(tgblas_device *device) {
    if (device->pool) (void)tgblas_from_cuda(device, cudaMemPoolDestroy(device->pool));
    device->pool = NULL;
}

/* A pool of our own, because the default one returns its memory at every synchronisation. If it
 * cannot be made, the device does without. */
static inline void tgblas_open_pool(tgblas_device *device, size_t memory_limit) {
    struct cudaMemPoolProps properties;
    memset(&properties, 0, sizeof properties);
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    properties.location.id = device->id;
#if CUDART_VERSION >= 12020
    properties.maxSize = tgblas_pool_size_for(device, memory_limit);
#endif
    (void)memory_limit;
    cudaMemPool_t pool = NULL;
    if (tgblas_from_cuda(device, cudaMemPoolCreate(&pool, &properties))) return;
    device->pool = pool;
    uint64_t keep = UINT64_MAX;
    if (tgblas_from_cuda(device,
                         cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep)))
        tgblas_close_pool(device);
}

/* Waits, because the pool cannot part with memory whose release is still in the stream. */
TGBLAS_COLD cublasStatus_t tgblas_empty_pool(tgblas_device *device) {
    const cublasStatus_t status =
        tgblas_device_is_captured(device) ? CUBLAS_STATUS_SUCCESS : tgblas_device_wait(device);
    return status || !device->pool ? status
                                   : tgblas_from_cuda(device, cudaMemPoolTrimTo(device->pool, 0));
}

/* Empties the pool if what it keeps for later takes it past `limit` bytes. */
static inline cublasStatus_t tgblas_device_keep_within(tgblas_device *device, size_t limit) {
    uint64_t held = 0, used = 0;
    if (!device->pool) return CUBLAS_STATUS_SUCCESS;
    cudaError_t error =
        cudaMemPoolGetAttribute(device->pool, cudaMemPoolAttrReservedMemCurrent, &held);
    if (!error) error = cudaMemPoolGetAttribute(device->pool, cudaMemPoolAttrUsedMemCurrent, &used);
    if (!error && held > limit && held > used + TGBLAS_POOL_UNIT) return tgblas_empty_pool(device);
    return tgblas_from_cuda(device, error);
}

static inline cublasStatus_t tgblas_device_zero(tgblas_device *device, void *data, size_t bytes) {
    return tgblas_from_cuda(device, cudaMemsetAsync(data, 0, bytes, tgblas_device_stream(device)));
}

/* cudaFreeAsync would take lasting memory too, but holds on to it. */
TGBLAS_NOINLINE cublasStatus_t tgblas_device_free(tgblas_device *device, void *data, bool lasting) {
    const bool pooled = device->pool && !lasting;
    const cublasStatus_t ordered =
        pooled ? tgblas_device_fence(device) : tgblas_device_wait(device);
    const cudaError_t error =
        pooled ? cudaFreeAsync(data, tgblas_device_stream(device)) : cudaFree(data);
    return error ? tgblas_from_cuda(device, error) : ordered;
}

/* A pool has one range of addresses to itself. Should it ever have a second one far away, what lies
 * between them is not the pool's. */
static inline void tgblas_note_pool_addresses(tgblas_device *device, uintptr_t begin,
                                              uintptr_t end) {
    if (device->pool_end && device->pool_begin < begin) begin = device->pool_begin;
    if (device->pool_end > end) end = device->pool_end;
    if (device->pool_end && (end - begin) >> 40) return;
    device->pool_begin = begin;
    device->pool_end = end;
}

/* A pool may reserve its addresses only at its first allocation. If that fails where cudaMalloc
 * works, the device does without the pool. */
TGBLAS_NOINLINE cublasStatus_t tgblas_take_memory(tgblas_device *device, void **data, size_t bytes,
                                                  bool lasting) {
    cublasStatus_t status =
        lasting ? tgblas_device_fence(device) : tgblas_device_order_new_memory(device);
    if (status) return status;
    if (device->pool && !lasting) {
        status = tgblas_from_cuda(device, cudaMallocFromPoolAsync(data, bytes, device->pool,
                                                                  tgblas_device_stream(device)));
        if (!status) tgblas_note_pool_addresses(device, (uintptr_t)*data, (uintptr_t)*data + bytes);
        if (device->pool_end) return status;
    }
    status = tgblas_from_cuda(device, cudaMalloc(data, bytes));
    if (!status && !lasting) tgblas_close_pool(device);
    return status;
}

/* The pool may have enough, but in pieces. Then it gives them back first. */
static inline cublasStatus_t tgblas_device_alloc(tgblas_device *device, void **data, size_t bytes,
                                                 bool lasting, bool zeroed) {
    enum cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    if (lasting) mode = tgblas_swap_capture_mode(mode);
    cublasStatus_t status = tgblas_take_memory(device, data, bytes, lasting);
    if (status == CUBLAS_STATUS_ALLOC_FAILED && !tgblas_empty_pool(device))
        status = tgblas_take_memory(device, data, bytes, lasting);
    if (lasting) (void)tgblas_swap_capture_mode(mode);
    if (status || !zeroed) return status;
    status = tgblas_device_zero(device, *data, bytes);
    if (status) (void)tgblas_device_free(device, *data, lasting);
    return status;
}

enum { TGBLAS_CUBLAS_WORKSPACE_BYTES = 32 << 20 }; /* what cuBLAS asks for on Hopper */

static inline cublasStatus_t tgblas_need_cublas_workspace(tgblas_device *device) {
    return device->cublas_workspace
               ? tgblas_device_fence(device)
               : tgblas_device_alloc(device, &device->cublas_workspace,
                                     TGBLAS_CUBLAS_WORKSPACE_BYTES, true, false);
}

#endif
