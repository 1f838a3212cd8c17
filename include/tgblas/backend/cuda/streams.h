/* Ordering a context's work when the user moves its cuBLAS handle from stream to stream.
 *
 * Calls on different streams may overlap, except where they use memory that all calls share, such
 * as workspace and the pool. A stream fence orders those, with one event.
 *
 * The main stream lives as long as the context. The user may destroy any other stream as soon as
 * the handle has left it, so no event can be recorded there later. Hence a fenced call on another
 * stream records the event as it ends, while the main stream records it only when another stream
 * needs it. */
#ifndef TGBLAS_BACKEND_CUDA_STREAMS_H
#define TGBLAS_BACKEND_CUDA_STREAMS_H

#include "device.h"

/* The slow path of tgblas_device_fence: makes `stream` wait for the last fenced work. */
TGBLAS_COLD cudaError_t tgblas_wait_for_fence(tgblas_device *device, cudaStream_t stream) {
    if (tgblas_is_captured(device, stream)) return cudaSuccess;
    cudaError_t error = cudaSuccess;
    if (!device->fenced_off_main && !tgblas_is_captured(device, device->main_stream))
        error = cudaEventRecord(device->fence_event, device->main_stream);
    if (!error) error = cudaStreamWaitEvent(stream, device->fence_event, 0);
    if (!error) device->must_record_fence = device->fenced_off_main = stream != device->main_stream;
    return error;
}

TGBLAS_NOINLINE cublasStatus_t tgblas_device_fence(tgblas_device *device) {
    cudaStream_t stream = tgblas_device_stream(device);
    if (device->must_record_fence || (stream == device->main_stream && !device->fenced_off_main))
        return CUBLAS_STATUS_SUCCESS;
    return tgblas_from_cuda(device, tgblas_wait_for_fence(device, stream));
}

static inline cublasStatus_t tgblas_device_fence_new_memory(tgblas_device *device) {
    device->has_new_memory = true;
    return tgblas_device_fence(device);
}

#define TGBLAS_MAIN_STREAM_ID UINT64_MAX

/* Detects that the handle has moved, and notes the work that it left pending. Streams are compared
 * by ID, because a new stream may have the address of a destroyed one, and cudaStreamPerThread is a
 * different stream in each thread. A capturing stream is skipped: it runs nothing, and asking for
 * its ID would invalidate the capture. */
TGBLAS_NOINLINE void tgblas_track_stream(tgblas_device *device) {
    cudaStream_t stream = tgblas_device_stream(device);
    unsigned long long id = TGBLAS_MAIN_STREAM_ID;
    if (stream != device->main_stream &&
        (tgblas_is_captured(device, stream) || device->driver.stream_id(stream, &id)))
        return;
    if (device->has_work && id != device->last_stream) {
        if (device->last_stream == TGBLAS_MAIN_STREAM_ID)
            device->pending_on_main_stream = true;
        else
            device->pending_on_other_stream = true;
        if (device->has_new_memory) (void)tgblas_device_fence(device);
    }
    device->last_stream = id;
    device->has_work = true;
}

/* The other stream may have been destroyed, so in that case this waits for the whole device. The
 * alternative, an event after every call, would slow down contexts that never change stream. */
static inline cublasStatus_t tgblas_device_wait_for_other_streams(tgblas_device *device) {
    cudaError_t error = cudaSuccess;
    if (device->pending_on_other_stream)
        error = cudaDeviceSynchronize();
    else if (!device->pending_on_main_stream || tgblas_is_captured(device, device->main_stream))
        return CUBLAS_STATUS_SUCCESS;
    else
        error = cudaStreamSynchronize(device->main_stream);
    if (!error) device->pending_on_main_stream = device->pending_on_other_stream = false;
    return tgblas_from_cuda(device, error);
}

TGBLAS_NOINLINE cublasStatus_t tgblas_device_wait(tgblas_device *device) {
    cublasStatus_t status = tgblas_device_wait_for_other_streams(device);
    if (!status) status = tgblas_device_fence(device);
    if (!status)
        status = tgblas_from_cuda(device, cudaStreamSynchronize(tgblas_device_stream(device)));
    if (!status) device->has_new_memory = false;
    return status;
}

static inline void tgblas_device_mark_idle(tgblas_device *device) { device->has_work = false; }

static inline void *tgblas_device_enter(tgblas_device *device) {
    void *previous = device->context;
    if (previous && !device->driver.get_context(&previous) && previous != device->context) {
        (void)device->driver.set_context(device->context);
        if (!previous && device->is_implicit) previous = device->context;
    }
    device->stream = tgblas_user_stream(device->handle);
    const bool stays_on_main =
        device->stream == device->main_stream && device->last_stream == TGBLAS_MAIN_STREAM_ID;
    if (!stays_on_main && device->handle)
        tgblas_track_stream(device);
    else
        device->has_work = true;
    return previous;
}

static inline void tgblas_device_leave(tgblas_device *device, void *previous) {
    if (device->must_record_fence)
        (void)tgblas_from_cuda(device,
                               cudaEventRecord(device->fence_event, tgblas_device_stream(device)));
    device->must_record_fence = false;
    if (previous != device->context) (void)device->driver.set_context(previous);
}

#endif
