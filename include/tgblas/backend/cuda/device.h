/* A GPU with its CUDA context, handle and stream. */
#ifndef TGBLAS_BACKEND_CUDA_DEVICE_H
#define TGBLAS_BACKEND_CUDA_DEVICE_H

#include <cuda_runtime_api.h>
#include <stdio.h>

#include "../../types/element.h"
#include "driver.h"
#include "entry.h"

/* What recording a graph needs; see capture.h. */
typedef struct {
    cublasHandle_t handle, resting; /* resting: the device's own handle, while this one stands in */
    cudaStream_t stream;
} tgblas_recorder;

/* Pinned memory that small uploads pass through; see staging.h. */
typedef struct {
    char *memory;
    size_t used;
    cudaEvent_t emptied[2];
} tgblas_ring;

typedef struct tgblas_device {
    int id, arch, processors, resident_threads, has_pools;
    int reads_pageable; /* kernels can use ordinary host memory */
    void *context;      /* a CUcontext */
    bool is_implicit;   /* it is the one that the runtime gives a thread that has none */
    cublasHandle_t handle;
    cudaStream_t stream;            /* the handle's, once this call has asked; or NULL */
    cudaMemPool_t pool;             /* NULL if there is none */
    uintptr_t pool_begin, pool_end; /* around all that it has handed out; 0 until it has */
    bool owns_handle, owns_stream;
    const char *reason;
    char numbered_reason[24];
    tgblas_driver driver;

    /* See streams.h. */
    cudaStream_t home;
    cudaEvent_t handover;
    bool is_away, hands_over;
    bool has_work, has_new_memory; /* queued since the last check, and since the last wait */
    uint64_t last_stream;          /* where the last call was queued */
    bool pending_on_home_stream, pending_on_other_stream; /* work that the handle has left behind */

    /* Each of these is made at first use. */
    tgblas_recorder recorder;
    struct tgblas_plan *plans; /* see linear.h */
    uint64_t plan_uses;
    void *cublas_workspace; /* for cuBLASLt, and for the recorder */
    void *result_buffer;    /* device memory for a result on its way to the host */
    void *staging;          /* pinned chunks; see staging.h */
    tgblas_ring ring;
    int64_t *error_flag; /* pinned; see tgblas_error_flag in work.h */
    void *cusolver;
    int (*close_cusolver)(void *); /* cusolverDnDestroy, which only its users link */
} tgblas_device;

static inline cublasStatus_t tgblas_device_error(tgblas_device *device, cublasStatus_t status,
                                                 const char *reason) {
    device->reason = reason;
    return status;
}

static inline cublasStatus_t tgblas_from_cublas(tgblas_device *device, cublasStatus_t status) {
    return status ? tgblas_device_error(device, status, cublasGetStatusString(status)) : status;
}

TGBLAS_NOINLINE cublasStatus_t tgblas_from_cuda(tgblas_device *device, cudaError_t error) {
    if (error == cudaSuccess) return CUBLAS_STATUS_SUCCESS;
    (void)cudaGetLastError(); /* or the user's next error check would report our failure */
    device->reason = cudaGetErrorString(error);
    if (!device->reason) { /* as on Windows without a driver */
        (void)snprintf(device->numbered_reason, sizeof device->numbered_reason, "CUDA error %d",
                       (int)error);
        device->reason = device->numbered_reason;
    }
    switch (error) {
    case cudaErrorMemoryAllocation: return CUBLAS_STATUS_ALLOC_FAILED;
    case cudaErrorInvalidValue:
    case cudaErrorInvalidDevice: return CUBLAS_STATUS_INVALID_VALUE;
    case cudaErrorNotSupported: return CUBLAS_STATUS_NOT_SUPPORTED;
    case cudaErrorNoDevice:
    case cudaErrorStubLibrary:
    case cudaErrorInsufficientDriver:
    case cudaErrorCudartUnloading: return CUBLAS_STATUS_NOT_INITIALIZED;
    default: return CUBLAS_STATUS_EXECUTION_FAILED;
    }
}

/* The handle's stream, as the user's code names it. */
static inline cudaStream_t tgblas_users_stream(cublasHandle_t handle) {
    cudaStream_t stream = NULL;
    if (handle) (void)cublasGetStream(handle, &stream);
#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM) || defined(__CUDA_API_PER_THREAD_DEFAULT_STREAM)
    if (handle && !stream) stream = cudaStreamLegacy;
#endif
    return stream;
}

/* The user may move the handle between calls, so each call asks. To cuBLAS stream 0 is always the
 * legacy stream; to the runtime, a macro can make it the thread's own. So it goes by its other
 * name. */
TGBLAS_NOINLINE cudaStream_t tgblas_device_stream(tgblas_device *device) {
    if (!device->stream) device->stream = tgblas_users_stream(device->handle);
    if (!device->stream) device->stream = cudaStreamLegacy;
    return device->stream;
}

TGBLAS_NOINLINE bool tgblas_is_captured(const tgblas_device *device, cudaStream_t stream) {
    enum cudaStreamCaptureStatus state = cudaStreamCaptureStatusNone;
    if (stream != cudaStreamLegacy) (void)device->driver.is_capturing(stream, &state);
    return state != cudaStreamCaptureStatusNone;
}

/* By blas_record, or by the user's own cudaStreamBeginCapture. */
static inline bool tgblas_device_is_captured(tgblas_device *device) {
    return tgblas_is_captured(device, tgblas_device_stream(device));
}

/* During the user's capture, a thread may allocate or load code only in the relaxed mode. */
static inline enum cudaStreamCaptureMode tgblas_swap_capture_mode(enum cudaStreamCaptureMode mode) {
    (void)cudaThreadExchangeStreamCaptureMode(&mode);
    return mode;
}

#endif
