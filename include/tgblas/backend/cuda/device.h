/* A GPU with its handle, stream and memory pool. */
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

typedef struct {
    int id, arch, processors;
    int shares_page_tables; /* it can read ordinary host memory, so a copy need not be staged */
    cublasHandle_t handle;
    cudaStream_t stream; /* unused with a borrowed handle, which brings its own */
    cudaMemPool_t pool;
    bool owns_handle, owns_stream;
    /* Makes a device current and returns the one that was; NULL on a machine with one GPU.
     * Called through this pointer so that the pointer layer links without the runtime. */
    int (*exchange)(int id);
    const char *reason;

    /* Each of these is made at first use. */
    tgblas_driver driver;
    tgblas_recorder recorder;
    struct tgblas_plan *plans; /* see linear.h */
    uint64_t plan_uses;
    void *workspace; /* for cuBLASLt, and for the recorder */
    void *mailbox;   /* device memory for a result on its way to the host */
    void *staging;   /* pinned chunks; see staging.h */
} tgblas_device;

static inline cublasStatus_t tgblas_device_refuse(tgblas_device *device, cublasStatus_t status,
                                                  const char *reason) {
    device->reason = reason;
    return status;
}

static inline cublasStatus_t tgblas_from_cublas(tgblas_device *device, cublasStatus_t status) {
    return status ? tgblas_device_refuse(device, status, cublasGetStatusString(status)) : status;
}

static inline cublasStatus_t tgblas_from_cuda(tgblas_device *device, cudaError_t error) {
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

static inline int tgblas_exchange_device(int id) {
    int was = id;
    if (cudaGetDevice(&was) == cudaSuccess && was != id) (void)cudaSetDevice(id);
    return was;
}

/* Makes the device current. The result is for tgblas_device_leave. */
static inline int tgblas_device_enter(const tgblas_device *device) {
    return device->exchange ? device->exchange(device->id) : device->id;
}

static inline void tgblas_device_leave(const tgblas_device *device, int was) {
    if (was != device->id) (void)device->exchange(was);
}

static inline cudaStream_t tgblas_device_stream(const tgblas_device *device) {
    cudaStream_t stream = device->stream;
    if (device->handle && (!device->owns_handle || device->recorder.resting))
        (void)cublasGetStream(device->handle, &stream);
    return stream;
}

static inline bool tgblas_is_default_stream(cudaStream_t stream) {
    return !stream || stream == cudaStreamLegacy;
}

static inline int tgblas_device_count(void) {
    int count = 0;
    if (cudaGetDeviceCount(&count) == cudaSuccess) return count;
    (void)cudaGetLastError();
    return 0;
}

/* Picks device *id, or the current one for NULL. */
static inline cublasStatus_t tgblas_device_choose(tgblas_device *device, const int *id) {
    int count = 0, current = 0;
    cudaError_t error = cudaGetDeviceCount(&count);
    if (!error) error = cudaGetDevice(&current);
    if (!error && id && (*id < 0 || *id >= count)) error = cudaErrorInvalidDevice;
    if (error) return tgblas_from_cuda(device, error);
    device->id = id ? *id : current;
    device->exchange = count > 1 ? tgblas_exchange_device : NULL;
    int major = 0, minor = 0;
    error = cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device->id);
    if (!error)
        error = cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device->id);
    if (!error)
        error =
            cudaDeviceGetAttribute(&device->processors, cudaDevAttrMultiProcessorCount, device->id);
    if (!error)
        error =
            cudaDeviceGetAttribute(&device->shares_page_tables,
                                   cudaDevAttrPageableMemoryAccessUsesHostPageTables, device->id);
    device->arch = 10 * major + minor;
    return tgblas_from_cuda(device, error);
}

/* A pool of our own, because the default one returns its memory at every synchronisation. */
static inline cudaError_t tgblas_open_pool(tgblas_device *device) {
    struct cudaMemPoolProps properties;
    memset(&properties, 0, sizeof properties);
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    properties.location.id = device->id;
    const cudaError_t error = cudaMemPoolCreate(&device->pool, &properties);
    if (error) return error;
    uint64_t keep = UINT64_MAX;
    return cudaMemPoolSetAttribute(device->pool, cudaMemPoolAttrReleaseThreshold, &keep);
}

/* Borrows the stream or the handle where it is not NULL. Close the device even if this fails. */
static inline cublasStatus_t tgblas_device_open(tgblas_device *device, cudaStream_t stream,
                                                cublasHandle_t handle) {
    device->stream = stream;
    device->handle = handle;
    cublasStatus_t status = tgblas_from_cuda(device, tgblas_open_pool(device));
    if (status || handle) return status;
    if (!stream) {
        status = tgblas_from_cuda(device, cudaStreamCreate(&stream));
        if (status) return status;
        device->stream = stream;
        device->owns_stream = true;
    }
    status = tgblas_from_cublas(device, cublasCreate(&handle));
    if (status) return status;
    device->handle = handle;
    device->owns_handle = true;
    return tgblas_from_cublas(device, cublasSetStream(handle, stream));
}

enum { TGBLAS_WORKSPACE = 32 << 20 }; /* what cuBLAS asks for on Hopper */

static inline cublasStatus_t tgblas_need_workspace(tgblas_device *device) {
    return device->workspace
               ? CUBLAS_STATUS_SUCCESS
               : tgblas_from_cuda(device, cudaMalloc(&device->workspace, TGBLAS_WORKSPACE));
}

static inline cublasStatus_t tgblas_device_wait(tgblas_device *device) {
    return tgblas_from_cuda(device, cudaStreamSynchronize(tgblas_device_stream(device)));
}

static inline void tgblas_device_close(tgblas_device *device) {
    /* In an atexit handler the runtime may be gone already, and all of this with it. */
    const bool alive = device->pool && tgblas_device_wait(device) != CUBLAS_STATUS_NOT_INITIALIZED;
    tgblas_close_driver(&device->driver, alive);
    free(device->plans);
    if (!alive) return;
    const tgblas_recorder *recorder = &device->recorder;
    if (recorder->handle) (void)cublasDestroy(recorder->handle);
    if (recorder->stream) (void)tgblas_from_cuda(device, cudaStreamDestroy(recorder->stream));
    if (device->workspace) (void)tgblas_from_cuda(device, cudaFree(device->workspace));
    if (device->mailbox) (void)tgblas_from_cuda(device, cudaFree(device->mailbox));
    if (device->staging) (void)tgblas_from_cuda(device, cudaFreeHost(device->staging));
    if (device->owns_handle) (void)cublasDestroy(device->handle);
    if (device->owns_stream) (void)tgblas_from_cuda(device, cudaStreamDestroy(device->stream));
    (void)tgblas_from_cuda(device, cudaMemPoolDestroy(device->pool));
}

static inline cublasStatus_t tgblas_device_alloc(tgblas_device *device, void **data, size_t bytes) {
    /* From the pool, the allocation would become a part of the graph. */
    if (device->recorder.resting) return tgblas_from_cuda(device, cudaMalloc(data, bytes));
    return tgblas_from_cuda(
        device, cudaMallocFromPoolAsync(data, bytes, device->pool, tgblas_device_stream(device)));
}

static inline cublasStatus_t tgblas_device_free(tgblas_device *device, void *data) {
    return tgblas_from_cuda(device, cudaFreeAsync(data, tgblas_device_stream(device)));
}

/* Waits, because the pool cannot part with memory whose release is still in the stream. */
static inline cublasStatus_t tgblas_device_trim(tgblas_device *device) {
    cublasStatus_t status = tgblas_device_wait(device);
    if (!status && device->staging) {
        status = tgblas_from_cuda(device, cudaFreeHost(device->staging));
        device->staging = NULL;
    }
    return status ? status : tgblas_from_cuda(device, cudaMemPoolTrimTo(device->pool, 0));
}

/* Either side may be host or device memory. */
static inline cublasStatus_t tgblas_device_copy(tgblas_device *device, void *to, const void *from,
                                                size_t bytes) {
    return tgblas_from_cuda(
        device, cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, tgblas_device_stream(device)));
}

static inline cublasStatus_t tgblas_device_zero(tgblas_device *device, void *data, size_t bytes) {
    return tgblas_from_cuda(device, cudaMemsetAsync(data, 0, bytes, tgblas_device_stream(device)));
}

#endif
