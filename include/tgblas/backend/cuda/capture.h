/* Recording work as a CUDA graph.
 *
 * While recording, calls go to a second handle that has a workspace of its own. Without one cuBLAS
 * would put allocations into the graph, and a borrowed handle's workspace is not ours to set. */
#ifndef TGBLAS_BACKEND_CUDA_CAPTURE_H
#define TGBLAS_BACKEND_CUDA_CAPTURE_H

#include "device.h"

typedef cudaGraphExec_t tgblas_recording;

/* The default stream cannot be captured; any other is, so that the user's own
 * launches on it are. */
static inline cublasStatus_t tgblas_ready_recorder(tgblas_device *device, cudaStream_t *stream) {
    tgblas_recorder *r = &device->recorder;
    cublasStatus_t status = CUBLAS_STATUS_SUCCESS;
    if (tgblas_is_default_stream(*stream)) {
        if (!r->stream)
            status = tgblas_from_cuda(device,
                                      cudaStreamCreateWithFlags(&r->stream, cudaStreamNonBlocking));
        *stream = r->stream;
    }
    if (!status) status = tgblas_need_workspace(device);
    if (!status && !r->handle) status = tgblas_from_cublas(device, cublasCreate(&r->handle));
    if (status) return status;

    cublasPointerMode_t pointer_mode = CUBLAS_POINTER_MODE_HOST;
    cublasMath_t math_mode = CUBLAS_DEFAULT_MATH;
    cublasAtomicsMode_t atomics_mode = CUBLAS_ATOMICS_NOT_ALLOWED;
    int processors = 0;
    status = cublasSetStream(r->handle, *stream); /* discards the workspace, so it comes first */
    if (!status) status = cublasSetWorkspace(r->handle, device->workspace, TGBLAS_WORKSPACE);
    if (!status) status = cublasGetPointerMode(device->handle, &pointer_mode);
    if (!status) status = cublasSetPointerMode(r->handle, pointer_mode);
    if (!status) status = cublasGetMathMode(device->handle, &math_mode);
    if (!status) status = cublasSetMathMode(r->handle, math_mode);
    if (!status) status = cublasGetAtomicsMode(device->handle, &atomics_mode);
    if (!status) status = cublasSetAtomicsMode(r->handle, atomics_mode);
    if (!status) status = cublasGetSmCountTarget(device->handle, &processors);
    if (!status) status = cublasSetSmCountTarget(r->handle, processors);
    return tgblas_from_cublas(device, status);
}

/* The relaxed mode lets a routine's first use load its kernel and allocate. */
static inline cublasStatus_t tgblas_device_begin_recording(tgblas_device *device) {
    cudaStream_t stream = tgblas_device_stream(device);
    cublasStatus_t status = tgblas_ready_recorder(device, &stream);
    if (!status)
        status =
            tgblas_from_cuda(device, cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
    if (status) return status;
    device->recorder.resting = device->handle;
    device->handle = device->recorder.handle;
    return status;
}

static inline cublasStatus_t tgblas_device_end_recording(tgblas_device *device,
                                                         tgblas_recording *recording) {
    cudaGraph_t graph = NULL;
    cudaError_t error = cudaStreamEndCapture(tgblas_device_stream(device), &graph);
    device->handle = device->recorder.resting;
    device->recorder.resting = NULL;
    if (!error) error = cudaGraphInstantiateWithFlags(recording, graph, 0);
    if (graph) (void)cudaGraphDestroy(graph);
    return tgblas_from_cuda(device, error);
}

/* `again` makes the recorded calls anew, for a back end that keeps no recording. */
static inline cublasStatus_t tgblas_device_replay(tgblas_device *device, tgblas_recording recording,
                                                  void (*again)(void *), void *argument) {
    (void)again, (void)argument;
    return tgblas_from_cuda(device, cudaGraphLaunch(recording, tgblas_device_stream(device)));
}

/* A replay that is under way still finishes. */
static inline void tgblas_device_forget(tgblas_device *device, tgblas_recording recording) {
    if (recording) (void)tgblas_from_cuda(device, cudaGraphExecDestroy(recording));
}

#endif
