/* A GPU with its CUDA context, handle and stream. */
#ifndef TGBLAS_BACKEND_CUDA_DEVICE_H
#define TGBLAS_BACKEND_CUDA_DEVICE_H

#include <cuda_runtime_api.h>

#include "../element.h"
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
    int id, arch, processors, has_pools;
    int reads_pageable; /* kernels can use ordinary host memory */
    void *context;      /* a CUcontext */
    bool is_implicit;   /* it is the one that the runtime gives a thread that has none */
    cublasHandle_t handle;
    cudaStream_t stream; /* the handle's, once this call has asked; or NULL */
    cudaMemPool_t pool;
    bool owns_handle, owns_stream;
    const char *reason;
    tgblas_driver driver;

    /* See tgblas_device_hold. */
    cudaStream_t home;
    cudaEvent_t handover;
    bool is_away;
    cudaStream_t allocated_on;
    /* NULL, or what a call does first and last. Pointers, so that cuBLAS alone links a call. */
    void (*follow)(struct tgblas_device *), (*let_go)(struct tgblas_device *);

    /* Each of these is made at first use. */
    tgblas_recorder recorder;
    struct tgblas_plan *plans; /* see linear.h */
    uint64_t plan_uses;
    void *workspace; /* for cuBLASLt, and for the recorder */
    void *mailbox;   /* device memory for a result on its way to the host */
    void *staging;   /* pinned chunks; see staging.h */
    tgblas_ring ring;
    int64_t *alarm; /* pinned; see tgblas_alarm in work.h */
    void *cusolver;
    void (*close_cusolver)(void *); /* a pointer, so that only its users link it */
} tgblas_device;

static inline cublasStatus_t tgblas_device_refuse(tgblas_device *device, cublasStatus_t status,
                                                  const char *reason) {
    device->reason = reason;
    return status;
}

static inline cublasStatus_t tgblas_from_cublas(tgblas_device *device, cublasStatus_t status) {
    return status ? tgblas_device_refuse(device, status, cublasGetStatusString(status)) : status;
}

TGBLAS_OUTLINED cublasStatus_t tgblas_from_cuda(tgblas_device *device, cudaError_t error) {
    if (error == cudaSuccess) return CUBLAS_STATUS_SUCCESS;
    (void)cudaGetLastError(); /* or the user's next error check would report our failure */
    device->reason = cudaGetErrorString(error);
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

/* Makes the device's CUDA context current. The result is for tgblas_device_leave. */
static inline void *tgblas_device_enter(tgblas_device *device) {
    void *was = device->context;
    if (was && !device->driver.get_context(&was) && was != device->context) {
        (void)device->driver.set_context(device->context);
        if (!was && device->is_implicit) was = device->context;
    }
    device->stream = NULL;
    if (device->follow) device->follow(device);
    return was;
}

static inline void tgblas_device_leave(tgblas_device *device, void *was) {
    if (device->let_go) device->let_go(device);
    if (was != device->context) (void)device->driver.set_context(was);
}

/* The handle's stream, as the user's code names it. */
static inline cudaStream_t tgblas_device_users_stream(const tgblas_device *device) {
    cudaStream_t stream = NULL;
    if (device->handle) (void)cublasGetStream(device->handle, &stream);
#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM) || defined(__CUDA_API_PER_THREAD_DEFAULT_STREAM)
    if (device->handle && !stream) stream = cudaStreamLegacy;
#endif
    return stream;
}

/* The user may move the handle between calls, so each call asks. To cuBLAS stream 0 is always the
 * legacy stream; to the runtime, a macro can make it the thread's own. So it goes by its other
 * name. */
TGBLAS_OUTLINED cudaStream_t tgblas_device_stream(tgblas_device *device) {
    if (!device->stream) device->stream = tgblas_device_users_stream(device);
    if (!device->stream) device->stream = cudaStreamLegacy;
    return device->stream;
}

TGBLAS_OUTLINED bool tgblas_is_captured(const tgblas_device *device, cudaStream_t stream) {
    enum cudaStreamCaptureStatus state = cudaStreamCaptureStatusNone;
    if (stream != cudaStreamLegacy) (void)device->driver.is_capturing(stream, &state);
    return state != cudaStreamCaptureStatusNone;
}

/* By blas_record, or by the user's own cudaStreamBeginCapture. */
static inline bool tgblas_device_is_captured(tgblas_device *device) {
    return tgblas_is_captured(device, tgblas_device_stream(device));
}

static inline void tgblas_let_go(tgblas_device *device) {
    (void)tgblas_from_cuda(device, cudaEventRecord(device->handover, tgblas_device_stream(device)));
    device->let_go = NULL;
}

TGBLAS_COLD cudaError_t tgblas_hand_over(tgblas_device *device, cudaStream_t stream) {
    if (tgblas_is_captured(device, stream)) return cudaSuccess;
    cudaError_t error = cudaSuccess;
    if (!device->is_away && !tgblas_is_captured(device, device->home))
        error = cudaEventRecord(device->handover, device->home);
    if (!error) error = cudaStreamWaitEvent(stream, device->handover, 0);
    if (error) return error;
    device->is_away = stream != device->home;
    device->let_go = device->is_away ? tgblas_let_go : NULL;
    return error;
}

/* Comes before work on memory that all calls share, such as scratch and the pool, and puts it after
 * such work on other streams. The home stream outlives the device, so an event goes there only when
 * one is needed. Any other may be gone by then, and gets one as each such call ends. */
TGBLAS_OUTLINED cublasStatus_t tgblas_device_hold(tgblas_device *device) {
    cudaStream_t stream = tgblas_device_stream(device);
    if (device->let_go || (stream == device->home && !device->is_away))
        return CUBLAS_STATUS_SUCCESS;
    return tgblas_from_cuda(device, tgblas_hand_over(device, stream));
}

/* A new array may be memory that work on the stream which allocated it still reads. So until the
 * next wait, any call on another stream comes after that work. */
static inline void tgblas_follow_allocation(tgblas_device *device) {
    cudaStream_t stream = tgblas_device_stream(device);
    if (stream != device->allocated_on && !tgblas_is_captured(device, stream) &&
        !tgblas_device_hold(device))
        device->allocated_on = stream;
}

TGBLAS_OUTLINED cublasStatus_t tgblas_device_wait(tgblas_device *device) {
    cublasStatus_t status = tgblas_device_hold(device);
    if (!status)
        status = tgblas_from_cuda(device, cudaStreamSynchronize(tgblas_device_stream(device)));
    if (!status) device->follow = NULL;
    return status;
}

/* During the user's capture, a thread may allocate or load code only in the relaxed mode. */
static inline enum cudaStreamCaptureMode tgblas_swap_capture_mode(enum cudaStreamCaptureMode mode) {
    (void)cudaThreadExchangeStreamCaptureMode(&mode);
    return mode;
}

#endif
