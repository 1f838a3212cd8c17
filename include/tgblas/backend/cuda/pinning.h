/* Pinned host memory, and copies that are queued as they are. */
#ifndef TGBLAS_BACKEND_CUDA_PINNING_H
#define TGBLAS_BACKEND_CUDA_PINNING_H

#include "streams.h"

TGBLAS_NOINLINE cublasStatus_t tgblas_device_pin(tgblas_device *device, void **data, size_t bytes) {
    const enum cudaStreamCaptureMode mode = tgblas_swap_capture_mode(cudaStreamCaptureModeRelaxed);
    const cudaError_t error = cudaHostAlloc(data, bytes, cudaHostAllocPortable);
    (void)tgblas_swap_capture_mode(mode);
    return tgblas_from_cuda(device, error);
}

static inline cublasStatus_t tgblas_device_unpin(tgblas_device *device, void *data) {
    return tgblas_from_cuda(device, cudaFreeHost(data));
}

/* What CUDA knows of an address. */
TGBLAS_NOINLINE struct cudaPointerAttributes tgblas_memory_at(tgblas_device *device,
                                                              const void *address) {
    struct cudaPointerAttributes attributes;
    if (tgblas_from_cuda(device, cudaPointerGetAttributes(&attributes, address)))
        memset(&attributes, 0, sizeof attributes);
    return attributes;
}

typedef struct {
    bool is_mapped; /* a kernel can use this very address */
    size_t rest;    /* the bytes from here to the end of the allocation; 0 if CUDA knows of none */
} tgblas_address_info;

static inline tgblas_address_info tgblas_query_address(const tgblas_device *device,
                                                       uintptr_t address) {
    /* CU_POINTER_ATTRIBUTE_DEVICE_POINTER, _RANGE_START_ADDR and _RANGE_SIZE */
    const int attributes[] = {3, 11, 12};
    uintptr_t on_device = 0, start = 0;
    size_t bytes = 0;
    tgblas_address_info info = {false, 0};
    void *values[] = {&on_device, &start, &bytes};
    if (device->driver.ask_address(TGBLAS_COUNT_OF(attributes), attributes, values, address))
        return info;
    info.is_mapped = on_device == address;
    info.rest = address - start < bytes ? bytes - (address - start) : 0;
    return info;
}

/* Whether the device can use all of [begin, end) at these very addresses, with no staging. */
static inline bool tgblas_device_maps(tgblas_device *device, uintptr_t begin, uintptr_t end) {
    while (begin < end) {
        const tgblas_address_info info = tgblas_query_address(device, begin);
        if (!info.rest || !info.is_mapped) return false;
        begin += info.rest;
    }
    return true;
}

/* Whether the capture that is under way has allocated this address, by cudaMallocAsync. Such memory
 * exists only once the graph runs, so CUDA does not know the pointer yet. */
TGBLAS_COLD bool tgblas_is_allocated_by_capture(tgblas_device *device, uintptr_t address) {
    if (!tgblas_device_is_captured(device)) return false;
    enum cudaStreamCaptureStatus state = cudaStreamCaptureStatusNone;
    cudaGraph_t graph = NULL;
#if CUDART_VERSION >= 13000
    cudaError_t error =
        cudaStreamGetCaptureInfo(device->stream, &state, NULL, &graph, NULL, NULL, NULL);
#else
    cudaError_t error = cudaStreamGetCaptureInfo(device->stream, &state, NULL, &graph, NULL, NULL);
#endif
    size_t count = 0;
    if (!error) error = cudaGraphGetNodes(graph, NULL, &count);
    cudaGraphNode_t *nodes =
        error || !count ? NULL : (cudaGraphNode_t *)calloc(count, sizeof(cudaGraphNode_t));
    if (nodes) error = cudaGraphGetNodes(graph, nodes, &count);
    bool found = false;
    for (size_t i = 0; nodes && i < count && !error && !found; i++) {
        enum cudaGraphNodeType type = cudaGraphNodeTypeEmpty;
        struct cudaMemAllocNodeParams made;
        error = cudaGraphNodeGetType(nodes[i], &type);
        if (error || type != cudaGraphNodeTypeMemAlloc) continue;
        error = cudaGraphMemAllocNodeGetParams(nodes[i], &made);
        found = !error && address - (uintptr_t)made.dptr < made.bytesize;
    }
    free((void *)nodes);
    return !tgblas_from_cuda(device, error) && found;
}

/* For an address that CUDA does not map, and that is in none of the context's blocks. If it is the
 * pool's, it has been freed. */
TGBLAS_COLD bool tgblas_reaches_unmapped(tgblas_device *device, uintptr_t address) {
    if (address >= device->pool_begin && address < device->pool_end) return false;
    return device->reads_pageable || tgblas_is_allocated_by_capture(device, address);
}

/* Whether a kernel may use the first and the last byte of [begin, end). */
static inline bool tgblas_device_reaches(tgblas_device *device, uintptr_t begin, uintptr_t end) {
    for (uintptr_t address = begin;; address = end - 1) {
        const tgblas_address_info info = tgblas_query_address(device, address);
        if (!info.is_mapped && !tgblas_reaches_unmapped(device, address)) return false;
        if (address == end - 1 || end - address <= info.rest) return true;
    }
}

/* Either side may be host or device memory. CUDA refuses a copy that starts in a registered piece
 * of host memory and runs past its end, so that goes piece by piece. */
static inline cublasStatus_t tgblas_device_copy(tgblas_device *device, void *to, const void *from,
                                                size_t bytes) {
    cudaStream_t stream = tgblas_device_stream(device);
    for (size_t done = 0;;) {
        char *target = (char *)to + done;
        const char *source = (const char *)from + done;
        cublasStatus_t status = tgblas_from_cuda(
            device, cudaMemcpyAsync(target, source, bytes - done, cudaMemcpyDefault, stream));
        if (status != CUBLAS_STATUS_INVALID_VALUE) return status;
        const char *host =
            tgblas_memory_at(device, target).type == cudaMemoryTypeHost ? target : source;
        const size_t piece = tgblas_memory_at(device, host).type == cudaMemoryTypeHost
                                 ? tgblas_query_address(device, (uintptr_t)host).rest
                                 : 0;
        if (!piece || piece >= bytes - done) return status;
        status = tgblas_from_cuda(
            device, cudaMemcpyAsync(target, source, piece, cudaMemcpyDefault, stream));
        if (status) return status;
        done += piece;
    }
}

#endif
