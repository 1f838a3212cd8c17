/* Selecting, opening and closing a GPU. */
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

/* Sets device->context. That is the thread's current CUDA context if it is on this device, since
 * the user may have created it with the driver API, and otherwise the primary context.
 * cudaSetDevice would replace the user's context, so no other function calls it. */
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

TGBLAS_COLD cublasStatus_t tgblas_device_select(tgblas_device *device, const int *id) {
    int count = 0, current = 0, major = 0, minor = 0;
    cudaError_t error = cudaGetDeviceCount(&count);
    if (!error) error = cudaGetDevice(&current);
    if (!error && id && (*id < 0 || *id >= count)) error = cudaErrorInvalidDevice;
    if (error) return tgblas_from_cuda(device, error);
    device->id = id ? *id : current;
    const struct {
        int *to;
        enum cudaDeviceAttr attribute;
    } queries[] = {{&major, cudaDevAttrComputeCapabilityMajor},
                   {&minor, cudaDevAttrComputeCapabilityMinor},
                   {&device->processors, cudaDevAttrMultiProcessorCount},
                   {&device->resident_threads, cudaDevAttrMaxThreadsPerMultiProcessor},
                   {&device->max_shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin},
                   {&device->has_pools, cudaDevAttrMemoryPoolsSupported},
                   {&device->reads_pageable, cudaDevAttrPageableMemoryAccess}};
    for (int32_t i = 0; i < TGBLAS_COUNT_OF(queries) && !error; i++)
        error = cudaDeviceGetAttribute(queries[i].to, queries[i].attribute, device->id);
    device->arch = 10 * major + minor;
    return tgblas_from_cuda(device, error ? error : tgblas_find_context(device, current));
}

TGBLAS_COLD cublasStatus_t tgblas_device_open(tgblas_device *device, cudaStream_t stream,
                                              cublasHandle_t handle, size_t memory_limit) {
    device->handle = handle;
    /* The main stream must outlive the context, and be the same in every thread. That rules out a
     * borrowed handle's stream and cudaStreamPerThread. */
    device->main_stream =
        stream && !handle && stream != cudaStreamPerThread ? stream : cudaStreamLegacy;
    cudaError_t error = cudaEventCreateWithFlags(&device->fence_event, cudaEventDisableTiming);
    if (!error && device->has_pools) tgblas_open_pool(device, memory_limit);
    if (!error && !handle && !stream) {
        error = cudaStreamCreate(&stream);
        device->owns_stream = !error;
        if (!error) device->main_stream = stream;
    }
    device->fenced_off_main =
        device->main_stream == cudaStreamLegacy; /* no work of the context's is there */
    if (error || handle) return tgblas_from_cuda(device, error);
    const cublasStatus_t status = tgblas_from_cublas(device, cublasCreate(&handle));
    if (status) return status;
    device->handle = handle;
    device->owns_handle = true;
    return tgblas_from_cublas(device, cublasSetStream(handle, stream));
}

static inline cublasStatus_t tgblas_device_trim(tgblas_device *device) {
    const cublasStatus_t status = tgblas_empty_pool(device);
    if (!status) tgblas_drop_staging(device);
    return status;
}

static inline void tgblas_device_unload(tgblas_device *device, tgblas_compiled **list) {
    if (*list)
        tgblas_drop_kernels(&device->driver, list,
                            tgblas_device_wait(device) != CUBLAS_STATUS_NOT_INITIALIZED);
}

TGBLAS_COLD void tgblas_device_close(tgblas_device *device) {
    /* In an atexit handler the runtime may have shut down already, and freed all of this. */
    const bool alive =
        device->fence_event && tgblas_device_wait(device) != CUBLAS_STATUS_NOT_INITIALIZED;
    cublasHandle_t handle = device->handle;
    device->handle = NULL;
    device->must_record_fence = false;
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
    if (device->owns_stream) (void)tgblas_from_cuda(device, cudaStreamDestroy(device->main_stream));
    tgblas_close_pool(device);
    (void)tgblas_from_cuda(device, cudaEventDestroy(device->fence_event));
}

#endif
