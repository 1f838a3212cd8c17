/* Choosing, opening and closing a device. */
#ifndef TGBLAS_BACKEND_CUDA_LIFETIME_H
#define TGBLAS_BACKEND_CUDA_LIFETIME_H

#include "pool.h"
#include "staging.h"

static inline int tgblas_device_count(void) {
    int count = 0;
    if (cudaGetDeviceCount(&count) == cudaSuccess) return count;
    (void)cudaGetLastError();
    return 0;
}

/* The thread's own CUDA context if that is on the device, which it may have made with the driver
 * API; or else the runtime's. cudaSetDevice would replace the former, so only this calls it. */
static inline cudaError_t tgblas_find_context(tgblas_device *device, int current) {
    const tgblas_driver *driver = &device->driver;
    void *was = NULL;
    cudaError_t error = tgblas_open_driver(&device->driver);
    if (!error) error = driver->get_context(&was);
    if (!error && (!was || current != device->id)) error = cudaSetDevice(device->id);
    if (!error) error = driver->get_context(&device->context);
    if (!error && current != device->id)
        error = was ? driver->set_context(was) : cudaSetDevice(current);
    device->is_implicit = !was && current == device->id;
    return error;
}

/* Picks device *id, or the current one for NULL. */
TGBLAS_COLD cublasStatus_t tgblas_device_choose(tgblas_device *device, const int *id) {
    int count = 0, current = 0, major = 0, minor = 0;
    cudaError_t error = cudaGetDeviceCount(&count);
    if (!error) error = cudaGetDevice(&current);
    if (!error && id && (*id < 0 || *id >= count)) error = cudaErrorInvalidDevice;
    if (error) return tgblas_from_cuda(device, error);
    device->id = id ? *id : current;
    const struct {
        int *to;
        enum cudaDeviceAttr attribute;
    } facts[] = {{&major, cudaDevAttrComputeCapabilityMajor},
                 {&minor, cudaDevAttrComputeCapabilityMinor},
                 {&device->processors, cudaDevAttrMultiProcessorCount},
                 {&device->resident_threads, cudaDevAttrMaxThreadsPerMultiProcessor},
                 {&device->has_pools, cudaDevAttrMemoryPoolsSupported},
                 {&device->reads_pageable, cudaDevAttrPageableMemoryAccess}};
    for (int32_t i = 0; i < TGBLAS_COUNT_OF(facts) && !error; i++)
        error = cudaDeviceGetAttribute(facts[i].to, facts[i].attribute, device->id);
    device->arch = 10 * major + minor;
    return tgblas_from_cuda(device, error ? error : tgblas_find_context(device, current));
}

/* Borrows the stream or the handle where it is not NULL. Close the device even if this fails. */
TGBLAS_COLD cublasStatus_t tgblas_device_open(tgblas_device *device, cudaStream_t stream,
                                              cublasHandle_t handle, size_t memory_limit) {
    device->handle = handle;
    /* A borrowed handle's stream need not last, nor is a thread's own stream the next one's. */
    device->home = stream && !handle && stream != cudaStreamPerThread ? stream : cudaStreamLegacy;
    cudaError_t error = cudaEventCreateWithFlags(&device->handover, cudaEventDisableTiming);
    if (!error && device->has_pools) tgblas_open_pool(device, memory_limit);
    if (!error && !handle && !stream) {
        error = cudaStreamCreate(&stream);
        device->owns_stream = !error;
        if (!error) device->home = stream;
    }
    device->is_away = device->home == cudaStreamLegacy; /* nothing of ours is queued there */
    if (error || handle) return tgblas_from_cuda(device, error);
    const cublasStatus_t status = tgblas_from_cublas(device, cublasCreate(&handle));
    if (status) return status;
    device->handle = handle;
    device->owns_handle = true;
    return tgblas_from_cublas(device, cublasSetStream(handle, stream));
}

/* Waits, and gives back all that is only kept for later. */
static inline cublasStatus_t tgblas_device_trim(tgblas_device *device) {
    const cublasStatus_t status = tgblas_empty_pool(device);
    if (!status) tgblas_drop_staging(device);
    return status;
}

/* Frees a generator's kernels, once they have run. */
static inline void tgblas_device_unload(tgblas_device *device, tgblas_compiled **list) {
    if (*list)
        tgblas_drop_kernels(&device->driver, list,
                            tgblas_device_wait(device) != CUBLAS_STATUS_NOT_INITIALIZED);
}

TGBLAS_COLD void tgblas_device_close(tgblas_device *device) {
    /* In an atexit handler the runtime may be gone already, and all of this with it. */
    const bool alive =
        device->handover && tgblas_device_wait(device) != CUBLAS_STATUS_NOT_INITIALIZED;
    cublasHandle_t handle = device->handle;
    device->handle = NULL;
    device->hands_over = false;
    tgblas_drop_kernels(&device->driver, &device->driver.kernels, alive);
    free(device->plans);
    if (!alive) return;
    if (device->cusolver) (void)device->close_cusolver(device->cusolver);
    const tgblas_recorder *recorder = &device->recorder;
    if (recorder->handle) (void)cublasDestroy(recorder->handle);
    if (recorder->stream) (void)tgblas_from_cuda(device, cudaStreamDestroy(recorder->stream));
    if (device->cublas_workspace)
        (void)tgblas_from_cuda(device, cudaFree(device->cublas_workspace));
    if (device->result_buffer) (void)tgblas_from_cuda(device, cudaFree(device->result_buffer));
    if (device->error_flag) (void)tgblas_device_unpin(device, device->error_flag);
    tgblas_drop_staging(device);
    if (device->owns_handle) (void)cublasDestroy(handle);
    if (device->owns_stream) (void)tgblas_from_cuda(device, cudaStreamDestroy(device->home));
    tgblas_close_pool(device);
    (void)tgblas_from_cuda(device, cudaEventDestroy(device->handover));
}

#endif
