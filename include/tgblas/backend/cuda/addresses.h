/* Asking CUDA what kind of memory an address is in, and whether a kernel can access it. */
#ifndef TGBLAS_BACKEND_CUDA_ADDRESSES_H
#define TGBLAS_BACKEND_CUDA_ADDRESSES_H

#include "device.h"

/* cudaPointerGetAttributes, with all zeros on failure. */
TGBLAS_NOINLINE struct cudaPointerAttributes tgblas_memory_at(tgblas_device *device,
                                                              const void *address) {
    struct cudaPointerAttributes attributes;
    if (tgblas_from_cuda(device, cudaPointerGetAttributes(&attributes, address)))
        memset(&attributes, 0, sizeof attributes);
    return attributes;
}

typedef struct {
    bool is_mapped; /* a kernel can dereference the address as it is */
    size_t rest;    /* bytes to the end of its allocation; 0 if CUDA knows of none */
} tgblas_address_info;

static inline tgblas_address_info tgblas_query_address(const tgblas_device *device,
                                                       uintptr_t address) {
    /* The values of <cuda.h>'s CU_POINTER_ATTRIBUTE_ constants; driver.h says why it is left out.
     */
    enum { TGBLAS_DEVICE_POINTER = 3, TGBLAS_RANGE_START_ADDR = 11, TGBLAS_RANGE_SIZE = 12 };
    const int attributes[] = {TGBLAS_DEVICE_POINTER, TGBLAS_RANGE_START_ADDR, TGBLAS_RANGE_SIZE};
    uintptr_t on_device = 0, start = 0;
    size_t bytes = 0;
    tgblas_address_info info = {false, 0};
    void *values[] = {&on_device, &start, &bytes};
    if (device->driver.pointer_attributes(TGBLAS_COUNT_OF(attributes), attributes, values, address))
        return info;
    info.is_mapped = on_device == address;
    info.rest = address - start < bytes ? bytes - (address - start) : 0;
    return info;
}

static inline bool tgblas_device_is_mapped(tgblas_device *device, uintptr_t begin, uintptr_t end) {
    while (begin < end) {
        const tgblas_address_info info = tgblas_query_address(device, begin);
        if (!info.rest || !info.is_mapped) return false;
        begin += info.rest;
    }
    return true;
}

/* Whether a cudaMallocAsync in the current capture returned this address. Such memory exists only
 * while the graph runs, so pointer queries do not know it yet. */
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
        struct cudaMemAllocNodeParams params;
        error = cudaGraphNodeGetType(nodes[i], &type);
        if (error || type != cudaGraphNodeTypeMemAlloc) continue;
        error = cudaGraphMemAllocNodeGetParams(nodes[i], &params);
        found = !error && address - (uintptr_t)params.dptr < params.bytesize;
    }
    free((void *)nodes);
    return !tgblas_from_cuda(device, error) && found;
}

/* Whether a kernel can access an address that CUDA does not map and that is in none of the
 * context's allocations. One inside the pool's range has been freed. */
TGBLAS_COLD bool tgblas_can_access_unmapped(tgblas_device *device, uintptr_t address) {
    if (address >= device->pool_begin && address < device->pool_end) return false;
    return device->reads_pageable || tgblas_is_allocated_by_capture(device, address);
}

static inline bool tgblas_device_can_access(tgblas_device *device, uintptr_t begin, uintptr_t end) {
    for (uintptr_t address = begin;; address = end - 1) {
        const tgblas_address_info info = tgblas_query_address(device, address);
        if (!info.is_mapped && !tgblas_can_access_unmapped(device, address)) return false;
        if (address == end - 1 || end - address <= info.rest) return true;
    }
}

#endif
