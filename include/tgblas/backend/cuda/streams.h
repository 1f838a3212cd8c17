/* Keeping a device's work in order when the user moves its handle from stream to stream.
 *
 * The home stream lives as long as the context. The user may destroy any other as soon as the
 * handle has left it, so nothing can be recorded there afterwards. */
#ifndef TGBLAS_BACKEND_CUDA_STREAMS_H
#define TGBLAS_BACKEND_CUDA_STREAMS_H

#include "device.h"

TGBLAS_COLD cudaError_t tgblas_hand_over(tgblas_device *device, cudaStream_t stream) {
    if (tgblas_is_captured(device, stream)) return cudaSuccess;
    cudaError_t error = cudaSuccess;
    if (!device->is_away && !tgblas_is_captured(device, device->home))
        error = cudaEventRecord(device->handover, device->home);
    if (!error) error = cudaStreamWaitEvent(stream, device->handover, 0);
    if (!error) device->hands_over = device->is_away = stream != device->home;
    return error;
}

/* Comes before work on memory that all calls share, such as scratch and the pool, and puts it after
 * such work on other streams. An event goes on the home stream only when one is needed. Any other
 * stream gets one as each such call ends. */
TGBLAS_NOINLINE cublasStatus_t tgblas_device_fence(tgblas_device *device) {
    cudaStream_t stream = tgblas_device_stream(device);
    if (device->hands_over || (stream == device->home && !device->is_away))
        return CUBLAS_STATUS_SUCCESS;
    return tgblas_from_cuda(device, tgblas_hand_over(device, stream));
}

/* Comes before an array gets new elements. The current stream may still be clearing them, or
 * reading that memory for a freed array, so until the next wait other streams come after it. */
static inline cublasStatus_t tgblas_device_order_new_memory(tgblas_device *device) {
    device->has_new_memory = true;
    return tgblas_device_fence(device);
}

#define TGBLAS_HOME_STREAM UINT64_MAX

/* Notes a change of stream. It goes by CUDA's stream IDs, because a new stream may have the address
 * of a destroyed one, and cudaStreamPerThread is another stream in each thread. A captured stream
 * runs nothing, and asking for its ID would spoil the capture. */
TGBLAS_NOINLINE void tgblas_track_stream(tgblas_device *device) {
    cudaStream_t stream = tgblas_device_stream(device);
    unsigned long long id = TGBLAS_HOME_STREAM;
    if (stream != device->home &&
        (tgblas_is_captured(device, stream) || device->driver.stream_id(stream, &id)))
        return;
    if (device->has_work && id != device->last_stream) {
        if (device->last_stream == TGBLAS_HOME_STREAM)
            device->pending_on_home_stream = true;
        else
            device->pending_on_other_stream = true;
        if (device->has_new_memory) (void)tgblas_device_fence(device);
    }
    device->last_stream = id;
    device->has_work = true;
}

/* Waits for work that the handle has left behind. An event after every call would slow down the
 * contexts that never move, so for a stream that may be gone, this waits for the whole device. */
static inline cublasStatus_t tgblas_device_wait_for_other_streams(tgblas_device *device) {
    cudaError_t error = cudaSuccess;
    if (device->pending_on_other_stream)
        error = cudaDeviceSynchronize();
    else if (!device->pending_on_home_stream || tgblas_is_captured(device, device->home))
        return CUBLAS_STATUS_SUCCESS;
    else
        error = cudaStreamSynchronize(device->home);
    if (!error) device->pending_on_home_stream = device->pending_on_other_stream = false;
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

/* After a call's last wait: moving the handle now leaves nothing behind. */
static inline void tgblas_device_mark_idle(tgblas_device *device) { device->has_work = false; }

/* Makes the device's CUDA context current. The result is for tgblas_device_leave. */
static inline void *tgblas_device_enter(tgblas_device *device) {
    void *was = device->context;
    if (was && !device->driver.get_context(&was) && was != device->context) {
        (void)device->driver.set_context(device->context);
        if (!was && device->is_implicit) was = device->context;
    }
    device->stream = tgblas_users_stream(device->handle);
    const bool stays_home =
        device->stream == device->home && device->last_stream == TGBLAS_HOME_STREAM;
    if (!stays_home && device->handle)
        tgblas_track_stream(device);
    else
        device->has_work = true;
    return was;
}

static inline void tgblas_device_leave(tgblas_device *device, void *was) {
    if (device->hands_over)
        (void)tgblas_from_cuda(device,
                               cudaEventRecord(device->handover, tgblas_device_stream(device)));
    device->hands_over = false;
    if (was != device->context) (void)device->driver.set_context(was);
}

#endif
