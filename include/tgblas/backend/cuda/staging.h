/* Transfers to and from pageable host memory.
 *
 * CUDA stages pageable memory through its own pinned buffer with one thread, at a fraction of the
 * bus's bandwidth. For a large transfer, several threads here each double-buffer through two pinned
 * chunks. The threads live for one transfer. The chunks are pinned on first use, and kept. Small
 * uploads go through a ring buffer instead, so that they need not wait. */
#ifndef TGBLAS_BACKEND_CUDA_STAGING_H
#define TGBLAS_BACKEND_CUDA_STAGING_H

#include "pinning.h"
#include "tuning.h"

/* CUDA does not promise to have read pageable memory when cudaMemcpyAsync returns. So that a small
 * upload need not wait, it is first copied into a pinned ring buffer. The ring has two halves, and
 * the host waits only when it wraps round to a half that the device has not finished reading. */
static inline cublasStatus_t tgblas_upload_by_ring(tgblas_device *device, void *to,
                                                   const void *from, size_t bytes) {
    tgblas_ring *ring = &device->ring;
    const size_t second = ring->used > TGBLAS_HALF_RING, padded = (bytes + 255) / 256 * 256;
    cublasStatus_t status = tgblas_device_fence(device);
    if (!status && ring->used + padded > (second + 1) * TGBLAS_HALF_RING) {
        cudaError_t error = cudaEventRecord(ring->emptied[second], tgblas_device_stream(device));
        if (!error) error = cudaEventSynchronize(ring->emptied[!second]);
        if (!error) ring->used = second ? 0 : (size_t)TGBLAS_HALF_RING;
        status = tgblas_from_cuda(device, error);
    }
    if (status) return status;
    const void *copy = memcpy(ring->memory + ring->used, from, bytes);
    ring->used += padded;
    return tgblas_device_copy(device, to, copy, bytes);
}

TGBLAS_COLD bool tgblas_make_ring(tgblas_device *device) {
    tgblas_ring *ring = &device->ring;
    for (int32_t i = 0; i < 2; i++)
        if (!ring->emptied[i] &&
            tgblas_from_cuda(device,
                             cudaEventCreateWithFlags(&ring->emptied[i], cudaEventDisableTiming)))
            return false;
    void *memory = NULL;
    if (tgblas_device_pin(device, &memory, (size_t)2 * TGBLAS_HALF_RING)) return false;
    ring->memory = (char *)memory;
    return true;
}

/* The stream must be idle. */
static inline void tgblas_drop_staging(tgblas_device *device) {
    if (device->staging) (void)tgblas_device_unpin(device, device->staging);
    if (device->ring.memory) (void)tgblas_device_unpin(device, device->ring.memory);
    for (int32_t i = 0; i < 2; i++)
        if (device->ring.emptied[i])
            (void)tgblas_from_cuda(device, cudaEventDestroy(device->ring.emptied[i]));
    device->staging = NULL;
    memset(&device->ring, 0, sizeof device->ring);
}

/* The state of one staging thread. Each thread claims the next chunk from the shared counter
 * *claimed when it is ready, so a descheduled thread delays at most two chunks. */
typedef struct {
    const tgblas_device *device;
    char *to, *pinned;
    const char *from;
    size_t bytes, *claimed;
    bool upload;
    cudaError_t error;
} tgblas_stager;

static inline size_t tgblas_chunk_bytes_at(const tgblas_stager *s, size_t at) {
    return s->bytes - at < TGBLAS_CHUNK ? s->bytes - at : (size_t)TGBLAS_CHUNK;
}

/* Each iteration starts the copy of a chunk through one buffer, and then completes the previous
 * chunk in the other buffer. moved[i] marks the end of buffer i's copy. */
static inline cudaError_t tgblas_stage_chunks(const tgblas_stager *s, const cudaEvent_t *moved) {
    cudaStream_t stream = s->device->stream; /* already cached by the calling thread */
    cudaError_t error = cudaSuccess;
    for (size_t iteration = 0, previous = 0; !error && previous < s->bytes; iteration++) {
        const size_t at = TGBLAS_ATOMIC_FETCH_ADD(s->claimed, TGBLAS_CHUNK);
        char *buffer = s->pinned + iteration % 2 * TGBLAS_CHUNK,
             *other = s->pinned + (iteration + 1) % 2 * TGBLAS_CHUNK;
        if (at < s->bytes) {
            if (s->upload) memcpy(buffer, s->from + at, tgblas_chunk_bytes_at(s, at));
            error =
                cudaMemcpyAsync(s->upload ? s->to + at : buffer, s->upload ? buffer : s->from + at,
                                tgblas_chunk_bytes_at(s, at), cudaMemcpyDefault, stream);
            if (!error) error = cudaEventRecord(moved[iteration % 2], stream);
        }
        if (!error && iteration > 0) error = cudaEventSynchronize(moved[(iteration + 1) % 2]);
        if (!error && iteration > 0 && !s->upload)
            memcpy(s->to + previous, other, tgblas_chunk_bytes_at(s, previous));
        previous = at;
    }
    if (error) (void)cudaStreamSynchronize(stream); /* no copy may use the buffers after this */
    return error;
}

/* The body of a staging thread. */
static inline void *tgblas_stage(void *stager) {
    tgblas_stager *s = (tgblas_stager *)stager;
    cudaEvent_t moved[2] = {NULL, NULL};
    s->error = s->device->driver.set_context(s->device->context);
    for (int32_t i = 0; i < 2 && !s->error; i++)
        s->error = cudaEventCreateWithFlags(&moved[i], cudaEventDisableTiming);
    if (!s->error) s->error = tgblas_stage_chunks(s, moved);
    for (int32_t i = 0; i < 2; i++)
        if (moved[i]) (void)cudaEventDestroy(moved[i]);
    return NULL;
}

/* The calling thread is stager 0, and also does the work of any thread that fails to start. The
 * stream must be idle. */
TGBLAS_COLD cublasStatus_t tgblas_stage_on_threads(tgblas_device *device, bool upload, void *to,
                                                   const void *from, size_t bytes) {
    cublasStatus_t status = CUBLAS_STATUS_SUCCESS;
    const size_t count = (size_t)tgblas_min(tgblas_min(TGBLAS_MAX_STAGERS, tgblas_allowed_cpus()),
                                            4 + (int64_t)(bytes / TGBLAS_MIN_STAGED_UPLOAD));
    size_t claimed = 0;
    tgblas_stager stagers[TGBLAS_MAX_STAGERS];
    tgblas_thread threads[TGBLAS_MAX_STAGERS];
    bool started[TGBLAS_MAX_STAGERS];
    for (size_t i = 0; i < count; i++) {
        tgblas_stager stager = TGBLAS_ZEROED;
        stager.device = device;
        stager.to = (char *)to;
        stager.pinned = (char *)device->staging + 2 * i * TGBLAS_CHUNK;
        stager.from = (const char *)from;
        stager.bytes = bytes;
        stager.claimed = &claimed;
        stager.upload = upload;
        stagers[i] = stager;
        started[i] = i > 0 && tgblas_start_thread(&threads[i], tgblas_stage, &stagers[i], 0);
    }
    for (size_t i = 0; i < count; i++) {
        if (started[i])
            tgblas_join_thread(threads[i]);
        else
            (void)tgblas_stage(&stagers[i]);
        if (!status) status = tgblas_from_cuda(device, stagers[i].error);
    }
    return status;
}

static inline cublasStatus_t tgblas_device_transfer(tgblas_device *device, bool upload, void *to,
                                                    const void *from, size_t bytes) {
    const bool large =
        bytes >= (size_t)(upload ? TGBLAS_MIN_STAGED_UPLOAD : TGBLAS_MIN_STAGED_DOWNLOAD);
    const bool pageable = (upload || large) && tgblas_memory_at(device, upload ? from : to).type ==
                                                   cudaMemoryTypeUnregistered;
    if (pageable && bytes <= TGBLAS_HALF_RING / 2 &&
        (device->ring.memory || tgblas_make_ring(device)))
        return tgblas_upload_by_ring(device, to, from, bytes);
    /* Plain cudaMemcpy is as fast if there is only one CPU, or two for a download. */
    const bool staged =
        pageable && large && tgblas_allowed_cpus() >= (upload ? 2 : 3) &&
        (device->staging || !tgblas_device_pin(device, &device->staging,
                                               (size_t)2 * TGBLAS_MAX_STAGERS * TGBLAS_CHUNK));
    cublasStatus_t status =
        staged ? CUBLAS_STATUS_SUCCESS : tgblas_device_copy(device, to, from, bytes);

    if (!status) status = tgblas_device_wait(device);
    return status || !staged ? status : tgblas_stage_on_threads(device, upload, to, from, bytes);
}

#endif
