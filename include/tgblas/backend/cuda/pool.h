/* Device memory. It comes from a stream-ordered pool, unless the caller asks for unpooled memory,
 * which comes from cudaMalloc. A graph's workspace must be unpooled, because a pool allocation
 * during a capture would become a node of the graph. On a GPU without pools, all memory is
 * unpooled. */
#ifndef TGBLAS_BACKEND_CUDA_POOL_H
#define TGBLAS_BACKEND_CUDA_POOL_H

#include "streams.h"

enum { TGBLAS_POOL_UNIT = 32 << 20 }; /* the granularity in which a pool grows */

#if CUDART_VERSION >= 12020
/* The pool's maxSize, or 0 for the default. By default a pool reserves virtual addresses for twice
 * the device's memory, which exhausts them on a Jetson, and on Windows with many contexts. A resize
 * briefly needs up to twice the limit; the rest allows for fragmentation. */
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

/* Creates a private pool, because the default pool releases its memory at every synchronisation. On
 * failure the device has no pool, which is not an error. */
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

/* Returns the pool's unused memory to the driver. It waits first, because the pool cannot release
 * memory whose cudaFreeAsync is still queued. */
TGBLAS_COLD cublasStatus_t tgblas_empty_pool(tgblas_device *device) {
    const cublasStatus_t status =
        tgblas_device_is_captured(device) ? CUBLAS_STATUS_SUCCESS : tgblas_device_wait(device);
    return status || !device->pool ? status
                                   : tgblas_from_cuda(device, cudaMemPoolTrimTo(device->pool, 0));
}

static inline cublasStatus_t tgblas_device_trim_to_limit(tgblas_device *device, size_t limit) {
    uint64_t reserved = 0, used = 0;
    if (!device->pool) return CUBLAS_STATUS_SUCCESS;
    cudaError_t error =
        cudaMemPoolGetAttribute(device->pool, cudaMemPoolAttrReservedMemCurrent, &reserved);
    if (!error) error = cudaMemPoolGetAttribute(device->pool, cudaMemPoolAttrUsedMemCurrent, &used);
    if (!error && reserved > limit && reserved > used + TGBLAS_POOL_UNIT)
        return tgblas_empty_pool(device);
    return tgblas_from_cuda(device, error);
}

static inline cublasStatus_t tgblas_device_zero(tgblas_device *device, void *data, size_t bytes) {
    return tgblas_from_cuda(device, cudaMemsetAsync(data, 0, bytes, tgblas_device_stream(device)));
}

/* cudaFreeAsync accepts memory from cudaMalloc too, but does not return it to the driver. */
TGBLAS_NOINLINE cublasStatus_t tgblas_device_free(tgblas_device *device, void *data,
                                                  bool unpooled) {
    const bool pooled = device->pool && !unpooled;
    const cublasStatus_t ordered =
        pooled ? tgblas_device_fence(device) : tgblas_device_wait(device);
    const cudaError_t error =
        pooled ? cudaFreeAsync(data, tgblas_device_stream(device)) : cudaFree(data);
    return error ? tgblas_from_cuda(device, error) : ordered;
}

/* Extends the known address range of the pool, which tgblas_can_access_unmapped uses to detect
 * freed pointers. An allocation 2^40 bytes away would be in a second reservation, with foreign
 * memory in between, so it is ignored. */
static inline void tgblas_extend_pool_range(tgblas_device *device, uintptr_t begin, uintptr_t end) {
    if (device->pool_end && device->pool_begin < begin) begin = device->pool_begin;
    if (device->pool_end > end) end = device->pool_end;
    if (device->pool_end && (end - begin) >> 40) return;
    device->pool_begin = begin;
    device->pool_end = end;
}

/* One attempt to allocate. A pool may reserve its addresses only at its first allocation; if that
 * fails and cudaMalloc succeeds, the pool is given up. */
TGBLAS_NOINLINE cublasStatus_t tgblas_try_alloc(tgblas_device *device, void **data, size_t bytes,
                                                bool unpooled) {
    cublasStatus_t status =
        unpooled ? tgblas_device_fence(device) : tgblas_device_fence_new_memory(device);
    if (status) return status;
    if (device->pool && !unpooled) {
        status = tgblas_from_cuda(device, cudaMallocFromPoolAsync(data, bytes, device->pool,
                                                                  tgblas_device_stream(device)));
        if (!status) tgblas_extend_pool_range(device, (uintptr_t)*data, (uintptr_t)*data + bytes);
        if (device->pool_end) return status;
    }
    status = tgblas_from_cuda(device, cudaMalloc(data, bytes));
    if (!status && !unpooled) tgblas_close_pool(device);
    return status;
}

/* The pool may have enough free memory, but fragmented. So on failure it is emptied, and the
 * allocation is tried once more. */
static inline cublasStatus_t tgblas_device_alloc(tgblas_device *device, void **data, size_t bytes,
                                                 bool unpooled, bool zeroed) {
    enum cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    if (unpooled) mode = tgblas_swap_capture_mode(mode);
    cublasStatus_t status = tgblas_try_alloc(device, data, bytes, unpooled);
    if (status == CUBLAS_STATUS_ALLOC_FAILED && !tgblas_empty_pool(device))
        status = tgblas_try_alloc(device, data, bytes, unpooled);
    if (unpooled) (void)tgblas_swap_capture_mode(mode);
    if (status || !zeroed) return status;
    status = tgblas_device_zero(device, *data, bytes);
    if (status) (void)tgblas_device_free(device, *data, unpooled);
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
