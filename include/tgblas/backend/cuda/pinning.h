/* Pinned host memory, and asynchronous copies that need no staging. */
#ifndef TGBLAS_BACKEND_CUDA_PINNING_H
#define TGBLAS_BACKEND_CUDA_PINNING_H

#include "addresses.h"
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

/* CUDA rejects a copy that starts in one cudaHostRegister range and runs past its end. Such a copy
 * is split at the ends of the ranges. */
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
        const size_t in_range = tgblas_memory_at(device, host).type == cudaMemoryTypeHost
                                    ? tgblas_query_address(device, (uintptr_t)host).rest
                                    : 0;
        if (!in_range || in_range >= bytes - done) return status;
        status = tgblas_from_cuda(
            device, cudaMemcpyAsync(target, source, in_range, cudaMemcpyDefault, stream));
        if (status) return status;
        done += in_range;
    }
}

#endif
