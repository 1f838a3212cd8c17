/* The CUDA back end's tgblas_device: a GPU with its CUDA context, cuBLAS handle and stream. This
 * file also translates CUDA's errors, and finds the current stream. */
#ifndef TGBLAS_BACKEND_CUDA_DEVICE_H
#define TGBLAS_BACKEND_CUDA_DEVICE_H

#include <cuda_runtime_api.h>
#include <stdio.h>

#include "../../types/element.h"
#include "driver.h"
#include "entry.h"
#include "types.h"

/* What recording a graph needs; see capture.h. */
typedef struct {
    cublasHandle_t handle, saved_handle; /* the device's handle is saved during a capture */
    cudaStream_t stream;
} tgblas_recorder;

/* A ring buffer of pinned memory that small uploads pass through; see staging.h. */
typedef struct {
    char *memory;
    size_t used;
    cudaEvent_t emptied[2];
} tgblas_ring;

typedef struct tgblas_device {
    int id, arch;                     /* arch is 90 for compute capability 9.0 */
    int processors, resident_threads; /* multiprocessors, and the most threads on each */
    int max_shared_bytes;             /* for one thread block */
    int has_pools;
    int reads_pageable; /* kernels can access pageable host memory */
    void *context;      /* a CUcontext */
    bool is_implicit;   /* the runtime gives this context to a thread that has none */
    cublasHandle_t handle;
    cudaStream_t stream;            /* the handle's stream, cached for one call; or NULL */
    cudaMemPool_t pool;             /* NULL if there is none */
    uintptr_t pool_begin, pool_end; /* bounds of the pool's allocations so far, or 0 */
    bool owns_handle, owns_stream;
    const char *reason; /* why the last operation failed */
    char numbered_reason[24];
    tgblas_driver driver;

    /* See streams.h. */
    cudaStream_t main_stream;      /* lives as long as the context */
    cudaEvent_t fence_event;       /* follows the last fenced work, if fenced_off_main */
    bool fenced_off_main;          /* the last fence was not on the main stream */
    bool must_record_fence;        /* the current call must record fence_event when it ends */
    bool has_work, has_new_memory; /* queued since the last check, and since the last wait */
    uint64_t last_stream;          /* the ID of the last call's stream */
    /* Whether work may be unfinished on a stream that the handle has left. */
    bool pending_on_main_stream, pending_on_other_stream;

    /* Each of these is created on first use. */
    tgblas_recorder recorder;
    struct tgblas_plan *plans; /* cached cuBLASLt plans; see ops/linear/cuda.h */
    uint64_t plan_uses;
    void *cublas_workspace; /* for cuBLASLt, and for the recorder */
    void *result_buffer;    /* device memory for a result on its way to the host */
    void *staging;          /* pinned chunks; see staging.h */
    tgblas_ring ring;
    int64_t *error_flag; /* pinned; see context/error_flag.h */
    void *cusolver;
    int (*close_cusolver)(void *); /* cusolverDnDestroy, so that the core need not link it */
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
    (void)cudaGetLastError(); /* clear it, or the user's next error check would report it */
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

static inline cudaStream_t tgblas_user_stream(cublasHandle_t handle) {
    cudaStream_t stream = NULL;
    if (handle) (void)cublasGetStream(handle, &stream);
#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM) || defined(__CUDA_API_PER_THREAD_DEFAULT_STREAM)
    if (handle && !stream) stream = cudaStreamLegacy;
#endif
    return stream;
}

/* The stream to queue work on. The user may change the handle's stream between calls, so each call
 * reads it anew. cuBLAS always takes stream 0 to be the legacy stream, whereas a macro can make the
 * runtime take it to be the per-thread stream. So 0 is replaced with cudaStreamLegacy. */
TGBLAS_NOINLINE cudaStream_t tgblas_device_stream(tgblas_device *device) {
    if (!device->stream) device->stream = tgblas_user_stream(device->handle);
    if (!device->stream) device->stream = cudaStreamLegacy;
    return device->stream;
}

TGBLAS_NOINLINE bool tgblas_is_captured(const tgblas_device *device, cudaStream_t stream) {
    enum cudaStreamCaptureStatus state = cudaStreamCaptureStatusNone;
    if (stream != cudaStreamLegacy) (void)device->driver.is_capturing(stream, &state);
    return state != cudaStreamCaptureStatusNone;
}

static inline bool tgblas_device_is_captured(tgblas_device *device) {
    return tgblas_is_captured(device, tgblas_device_stream(device));
}

/* Sets the thread's capture mode, and returns the old one. During the user's capture, a thread may
 * allocate memory or load code only in the relaxed mode. */
static inline enum cudaStreamCaptureMode tgblas_swap_capture_mode(enum cudaStreamCaptureMode mode) {
    (void)cudaThreadExchangeStreamCaptureMode(&mode);
    return mode;
}

#endif
