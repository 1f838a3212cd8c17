/* Recording calls as a CUDA graph, by stream capture.
 *
 * During the capture, calls go to a second cuBLAS handle that has a workspace of its own. Without a
 * workspace cuBLAS would put allocations into the graph, and tgblas must not change the workspace
 * of a handle that it has borrowed. */
#ifndef TGBLAS_BACKEND_CUDA_CAPTURE_H
#define TGBLAS_BACKEND_CUDA_CAPTURE_H

#include "pool.h"

#define TGBLAS_COPY_SETTING(status, name, type, from, to)                                          \
    do {                                                                                           \
        type setting = (type)0;                                                                    \
        if (!(status)) (status) = cublasGet##name(from, &setting);                                 \
        if (!(status)) (status) = cublasSet##name(to, setting);                                    \
    } while (0)

static inline cublasStatus_t tgblas_copy_settings(cublasHandle_t from, cublasHandle_t to) {
    cublasStatus_t status = CUBLAS_STATUS_SUCCESS;
    TGBLAS_COPY_SETTING(status, PointerMode, cublasPointerMode_t, from, to);
    TGBLAS_COPY_SETTING(status, MathMode, cublasMath_t, from, to);
    TGBLAS_COPY_SETTING(status, AtomicsMode, cublasAtomicsMode_t, from, to);
    TGBLAS_COPY_SETTING(status, SmCountTarget, int, from, to);
#if CUBLAS_VERSION >= 120900
    TGBLAS_COPY_SETTING(status, EmulationStrategy, cublasEmulationStrategy_t, from, to);
#endif
#if CUBLAS_VERSION >= 130100
    TGBLAS_COPY_SETTING(status, EmulationSpecialValuesSupport, cudaEmulationSpecialValuesSupport,
                        from, to);
    TGBLAS_COPY_SETTING(status, FixedPointEmulationMantissaControl, cudaEmulationMantissaControl,
                        from, to);
    TGBLAS_COPY_SETTING(status, FixedPointEmulationMaxMantissaBitCount, int, from, to);
    TGBLAS_COPY_SETTING(status, FixedPointEmulationMantissaBitOffset, int, from, to);
    TGBLAS_COPY_SETTING(status, FixedPointEmulationMantissaBitCountPointer, int *, from, to);
#endif
    return status;
}

/* Prepares the second handle, and sets *stream to the stream to capture. That is the handle's own
 * stream, so that the user's launches on it are captured too. The legacy default stream cannot be
 * captured, so a private stream replaces it. */
static inline cublasStatus_t tgblas_prepare_recorder(tgblas_device *device, cudaStream_t *stream) {
    tgblas_recorder *r = &device->recorder;
    cublasStatus_t status = CUBLAS_STATUS_SUCCESS;
    if (*stream == cudaStreamLegacy) {
        if (!r->stream)
            status = tgblas_from_cuda(device,
                                      cudaStreamCreateWithFlags(&r->stream, cudaStreamNonBlocking));
        *stream = r->stream;
    }
    if (!status) status = tgblas_need_cublas_workspace(device);
    if (!status && !r->handle) status = tgblas_from_cublas(device, cublasCreate(&r->handle));
    if (status) return status;

    status = cublasSetStream(r->handle, *stream); /* discards the workspace, so it comes first */
    if (!status)
        status =
            cublasSetWorkspace(r->handle, device->cublas_workspace, TGBLAS_CUBLAS_WORKSPACE_BYTES);
    if (!status) status = tgblas_copy_settings(device->handle, r->handle);
    return tgblas_from_cublas(device, status);
}

/* The relaxed mode lets a routine's first use load its kernel and allocate. */
static inline cublasStatus_t tgblas_device_begin_recording(tgblas_device *device) {
    cudaStream_t stream = tgblas_device_stream(device);
    cublasStatus_t status = tgblas_prepare_recorder(device, &stream);
    if (!status)
        status =
            tgblas_from_cuda(device, cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
    if (status) return status;
    device->must_record_fence = false; /* nothing was queued, and an event would now be captured */
    device->recorder.saved_handle = device->handle;
    device->handle = device->recorder.handle;
    device->stream = NULL;
    return status;
}

static inline cublasStatus_t tgblas_device_end_recording(tgblas_device *device,
                                                         tgblas_recording *recording) {
    cudaGraph_t graph = NULL;
    device->stream = NULL; /* the callback may have changed the handle's stream */
    cudaError_t error = cudaStreamEndCapture(tgblas_device_stream(device), &graph);
    device->handle = device->recorder.saved_handle;
    device->stream = NULL;
    device->recorder.saved_handle = NULL;
    if (!error) error = cudaGraphInstantiateWithFlags(recording, graph, 0);
    if (graph) (void)cudaGraphDestroy(graph);
    return tgblas_from_cuda(device, error);
}

static inline cublasStatus_t tgblas_device_replay(tgblas_device *device, tgblas_recording recording,
                                                  void (*run_callback)(void *), void *argument) {
    (void)run_callback, (void)argument;
    const cublasStatus_t status = tgblas_device_fence(device);
    return status
               ? status
               : tgblas_from_cuda(device, cudaGraphLaunch(recording, tgblas_device_stream(device)));
}

static inline void tgblas_device_destroy_recording(tgblas_device *device,
                                                   tgblas_recording recording) {
    if (recording) (void)tgblas_from_cuda(device, cudaGraphExecDestroy(recording));
}

#endif
