/* The host back end's tgblas_device: the CPU. Memory comes from malloc, and all work is finished
 * when a call returns. backend/device.h has the contracts. */
#ifndef TGBLAS_BACKEND_HOST_DEVICE_H
#define TGBLAS_BACKEND_HOST_DEVICE_H

#include "../cuda/jit/compiled.h"
#include "../error_flag.h"
#include "../operand.h"
#include "handle.h"

typedef struct tgblas_device {
    int id;
    cublasHandle_t handle;
    bool owns_handle;
    const char *reason;
    int64_t *error_flag;
    void *workspace; /* for a formula's intermediate values */
    size_t workspace_bytes;
} tgblas_device;

static inline cublasStatus_t tgblas_device_error(tgblas_device *device, cublasStatus_t status,
                                                 const char *reason) {
    device->reason = reason;
    return status;
}

/* The host's versions of the functions with which a kernel sets the device error flag. */
static inline bool tgblas_raise_error(tgblas_error_flag error_flag) {
    if (error_flag.word && !error_flag.word[0]) error_flag.word[0] = error_flag.source;
    return error_flag.word && error_flag.word[0] == error_flag.source;
}

static inline void tgblas_raise_error_at(tgblas_error_flag error_flag, int64_t matrix,
                                         int64_t column) {
    if (tgblas_raise_error(error_flag))
        error_flag.word[1] = tgblas_min(error_flag.word[1], matrix << TGBLAS_COLUMN_BITS | column);
}

static inline void *tgblas_device_enter(tgblas_device *device) {
    (void)device;
    return NULL;
}
static inline void tgblas_device_leave(tgblas_device *device, void *previous) {
    (void)device, (void)previous;
}

static inline cudaStream_t tgblas_user_stream(cublasHandle_t handle) {
    return handle ? handle->stream : NULL;
}

static inline bool tgblas_device_is_captured(tgblas_device *device) {
    return device->handle && device->handle->recording;
}

static inline int tgblas_device_count(void) { return 1; }

static inline cublasStatus_t tgblas_device_select(tgblas_device *device, const int *id) {
    if (!id || *id == 0) return CUBLAS_STATUS_SUCCESS;
    return tgblas_device_error(device, CUBLAS_STATUS_INVALID_VALUE,
                               "the host back end has device 0 only");
}

static inline cublasStatus_t tgblas_device_open(tgblas_device *device, cudaStream_t stream,
                                                cublasHandle_t handle, size_t memory_limit) {
    (void)memory_limit;
    if (tgblas_f_is_ilp64())
        return tgblas_device_error(device, CUBLAS_STATUS_NOT_SUPPORTED, TGBLAS_F_ILP64_MESSAGE);
    device->handle = handle;
    if (handle) return CUBLAS_STATUS_SUCCESS;
    if (cublasCreate(&device->handle))
        return tgblas_device_error(device, CUBLAS_STATUS_ALLOC_FAILED, "out of memory");
    device->owns_handle = true;
    return cublasSetStream(device->handle, stream);
}

static inline cublasStatus_t tgblas_device_wait(tgblas_device *device) {
    (void)device;
    return CUBLAS_STATUS_SUCCESS;
}

/* There is one stream, and it is always idle. */
static inline cublasStatus_t tgblas_device_fence(tgblas_device *device) {
    return tgblas_device_wait(device);
}
static inline cublasStatus_t tgblas_device_wait_for_other_streams(tgblas_device *device) {
    return tgblas_device_wait(device);
}
static inline cublasStatus_t tgblas_device_fence_new_memory(tgblas_device *device) {
    return tgblas_device_wait(device);
}
static inline void tgblas_device_mark_idle(tgblas_device *device) { (void)device; }

static inline cublasStatus_t tgblas_device_trim_to_limit(tgblas_device *device, size_t limit) {
    (void)limit;
    return tgblas_device_wait(device);
}

/* calloc leaves the pages of a large allocation untouched. */
static inline cublasStatus_t tgblas_device_alloc(tgblas_device *device, void **data, size_t bytes,
                                                 bool unpooled, bool zeroed) {
    (void)unpooled;
    *data = zeroed ? calloc(1, bytes) : malloc(bytes);
    return *data ? CUBLAS_STATUS_SUCCESS
                 : tgblas_device_error(device, CUBLAS_STATUS_ALLOC_FAILED, "out of memory");
}

static inline cublasStatus_t tgblas_device_free(tgblas_device *device, void *data, bool unpooled) {
    (void)device, (void)unpooled;
    free(data);
    return CUBLAS_STATUS_SUCCESS;
}

static inline cublasStatus_t tgblas_device_trim(tgblas_device *device) {
    free(device->workspace);
    device->workspace = NULL;
    device->workspace_bytes = 0;
    return CUBLAS_STATUS_SUCCESS;
}

static inline void tgblas_device_close(tgblas_device *device) {
    (void)tgblas_device_trim(device);
    free(device->error_flag);
    if (device->owns_handle) (void)cublasDestroy(device->handle);
    device->handle = NULL;
}

static inline cublasStatus_t tgblas_device_copy(tgblas_device *device, void *to, const void *from,
                                                size_t bytes) {
    if (!device->handle->recording) memmove(to, from, bytes);
    return CUBLAS_STATUS_SUCCESS;
}

static inline cublasStatus_t tgblas_device_zero(tgblas_device *device, void *data, size_t bytes) {
    if (!device->handle->recording) memset(data, 0, bytes);
    return CUBLAS_STATUS_SUCCESS;
}

static inline cublasStatus_t tgblas_device_transfer(tgblas_device *device, bool upload, void *to,
                                                    const void *from, size_t bytes) {
    (void)upload;
    return tgblas_device_copy(device, to, from, bytes);
}

static inline cublasStatus_t tgblas_device_pin(tgblas_device *device, void **data, size_t bytes) {
    return tgblas_device_alloc(device, data, bytes, true, false);
}
static inline cublasStatus_t tgblas_device_unpin(tgblas_device *device, void *data) {
    return tgblas_device_free(device, data, true);
}

/* Only memory that the context pinned counts, so that a program which works here works on a GPU. */
static inline bool tgblas_device_is_mapped(tgblas_device *device, uintptr_t begin, uintptr_t end) {
    (void)device, (void)begin, (void)end;
    return false;
}

static inline bool tgblas_device_can_access(tgblas_device *device, uintptr_t begin, uintptr_t end) {
    (void)device, (void)begin, (void)end;
    return true;
}

/* The list is empty unless the tests' emulator has compiled kernels. */
static inline void tgblas_device_unload(tgblas_device *device, tgblas_compiled **list) {
    (void)device;
    while (*list) {
        tgblas_compiled *compiled = *list;
        *list = compiled->next;
        free(compiled);
    }
}

/* A recording is a dry run that stores nothing, and a replay runs the callback again. */
static inline cublasStatus_t tgblas_device_begin_recording(tgblas_device *device) {
    device->handle->recording = true;
    return CUBLAS_STATUS_SUCCESS;
}

static inline cublasStatus_t tgblas_device_end_recording(tgblas_device *device,
                                                         tgblas_recording *recording) {
    device->handle->recording = false;
    *recording = true;
    return CUBLAS_STATUS_SUCCESS;
}

static inline cublasStatus_t tgblas_device_replay(tgblas_device *device, tgblas_recording recording,
                                                  void (*run_callback)(void *), void *argument) {
    (void)device, (void)recording;
    run_callback(argument);
    return CUBLAS_STATUS_SUCCESS;
}

static inline void tgblas_device_destroy_recording(tgblas_device *device,
                                                   tgblas_recording recording) {
    (void)device, (void)recording;
}

#endif
