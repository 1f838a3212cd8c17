/* Transfers of host memory that is not pinned.
 *
 * CUDA moves ordinary memory through a pinned buffer of its own, with one thread, at a fraction of
 * what the bus can carry. Here several threads each fill one pinned chunk while the bus empties
 * another. They last for one transfer; the chunks are pinned by the first one, and kept. */
#ifndef TGBLAS_BACKEND_CUDA_STAGING_H
#define TGBLAS_BACKEND_CUDA_STAGING_H

#include <pthread.h>

#include "pinning.h"

/* Beside an H100, 12 threads with 2 MiB chunks come close to the bus's rate, and smaller chunks do
 * not. Starting threads costs more than it gains below 16 MiB up and 32 MiB down, and
 * CUDA is as fast alone on one processor, or on two for a download. */
enum {
    TGBLAS_STAGERS = 12,
    TGBLAS_CHUNK = 2 << 20,
    TGBLAS_STAGE_UP = 16 << 20,
    TGBLAS_STAGE_DOWN = 32 << 20,
    TGBLAS_HALF_RING = 512 << 10
};

/* CUDA does not promise to have read ordinary memory when cudaMemcpyAsync returns. So that a small
 * upload need not wait, it is copied into a ring first. That has two halves, and the host waits
 * only if it comes round to one that the device has not emptied yet. */
static inline cublasStatus_t tgblas_upload_by_ring(tgblas_device *device, void *to,
                                                   const void *from, size_t bytes) {
    tgblas_ring *ring = &device->ring;
    const size_t second = ring->used > TGBLAS_HALF_RING, room = (bytes + 255) / 256 * 256;
    cublasStatus_t status = tgblas_device_fence(device);
    if (!status && ring->used + room > (second + 1) * TGBLAS_HALF_RING) {
        cudaError_t error = cudaEventRecord(ring->emptied[second], tgblas_device_stream(device));
        if (!error) error = cudaEventSynchronize(ring->emptied[!second]);
        if (!error) ring->used = second ? 0 : (size_t)TGBLAS_HALF_RING;
        status = tgblas_from_cuda(device, error);
    }
    if (status) return status;
    const void *held = memcpy(ring->memory + ring->used, from, bytes);
    ring->used += room;
    return tgblas_device_copy(device, to, held, bytes);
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

/* One of a transfer's threads. Each claims the next chunk when it is ready for one, so a thread
 * that loses its processor holds up no more than two. */
typedef struct {
    const tgblas_device *device;
    char *to, *pinned;
    const char *from;
    size_t bytes, *claimed;
    bool upload;
    cudaError_t error;
} tgblas_stager;

static inline size_t tgblas_chunk_at(const tgblas_stager *s, size_t at) {
    return s->bytes - at < TGBLAS_CHUNK ? s->bytes - at : (size_t)TGBLAS_CHUNK;
}

/* Each turn starts a chunk on its way through one buffer, then finishes the one in the other. */
static inline cudaError_t tgblas_stage_chunks(const tgblas_stager *s, const cudaEvent_t *moved) {
    cudaStream_t stream = s->device->stream; /* the transfer has asked */
    cudaError_t error = cudaSuccess;
    for (size_t turn = 0, before = 0; !error && before < s->bytes; turn++) {
        const size_t at = __atomic_fetch_add(s->claimed, TGBLAS_CHUNK, __ATOMIC_RELAXED);
        char *buffer = s->pinned + turn % 2 * TGBLAS_CHUNK,
             *other = s->pinned + (turn + 1) % 2 * TGBLAS_CHUNK;
        if (at < s->bytes) {
            if (s->upload) memcpy(buffer, s->from + at, tgblas_chunk_at(s, at));
            error =
                cudaMemcpyAsync(s->upload ? s->to + at : buffer, s->upload ? buffer : s->from + at,
                                tgblas_chunk_at(s, at), cudaMemcpyDefault, stream);
            if (!error) error = cudaEventRecord(moved[turn % 2], stream);
        }
        if (!error && turn > 0) error = cudaEventSynchronize(moved[(turn + 1) % 2]);
        if (!error && turn > 0 && !s->upload)
            memcpy(s->to + before, other, tgblas_chunk_at(s, before));
        before = at;
    }
    if (error) (void)cudaStreamSynchronize(stream); /* the buffers must be idle when we leave */
    return error;
}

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

/* <sched.h> declares this only with _GNU_SOURCE, which a header cannot ask for. */
TGBLAS_C_LINKAGE int tgblas_get_affinity(int thread, size_t bytes, void *mask)
    TGBLAS_SYMBOL("sched_getaffinity");

/* How many processors the calling thread may run on; mpirun and taskset allow fewer than all. */
TGBLAS_COLD int64_t tgblas_allowed_processors(void) {
    uint64_t mask[128] = {0};
    int64_t count = 0;
    if (tgblas_get_affinity(0, sizeof mask, mask)) return 1;
    for (int32_t i = 0; i < TGBLAS_COUNT_OF(mask); i++) count += __builtin_popcountll(mask[i]);
    return count;
}

/* The stream must be idle. */
TGBLAS_COLD cublasStatus_t tgblas_stage_on_threads(tgblas_device *device, bool upload, void *to,
                                                   const void *from, size_t bytes) {
    cublasStatus_t status = CUBLAS_STATUS_SUCCESS;
    const size_t count = (size_t)tgblas_min(tgblas_min(TGBLAS_STAGERS, tgblas_allowed_processors()),
                                            4 + (int64_t)(bytes / TGBLAS_STAGE_UP));
    size_t claimed = 0;
    tgblas_stager stagers[TGBLAS_STAGERS];
    pthread_t threads[TGBLAS_STAGERS];
    bool started[TGBLAS_STAGERS];
    for (size_t i = 0; i < count; i++) {
        const tgblas_stager stager = {device,
                                      (char *)to,
                                      (char *)device->staging + 2 * i * TGBLAS_CHUNK,
                                      (const char *)from,
                                      bytes,
                                      &claimed,
                                      upload,
                                      cudaSuccess};
        stagers[i] = stager;
        started[i] = i > 0 && pthread_create(&threads[i], NULL, tgblas_stage, &stagers[i]) == 0;
    }
    for (size_t i = 0; i < count; i++) {
        if (started[i])
            (void)pthread_join(threads[i], NULL);
        else
            (void)tgblas_stage(&stagers[i]);
        if (!status) status = tgblas_from_cuda(device, stagers[i].error);
    }
    return status;
}

/* Copies between the host and the device. On return the host memory is done with. */
static inline cublasStatus_t tgblas_device_transfer(tgblas_device *device, bool upload, void *to,
                                                    const void *from, size_t bytes) {
    const bool large = bytes >= (size_t)(upload ? TGBLAS_STAGE_UP : TGBLAS_STAGE_DOWN);
    const bool ordinary = (upload || large) && tgblas_memory_at(device, upload ? from : to).type ==
                                                   cudaMemoryTypeUnregistered;
    if (ordinary && bytes <= TGBLAS_HALF_RING / 2 &&
        (device->ring.memory || tgblas_make_ring(device)))
        return tgblas_upload_by_ring(device, to, from, bytes);
    const bool staged =
        ordinary && large && tgblas_allowed_processors() >= (upload ? 2 : 3) &&
        (device->staging ||
         !tgblas_device_pin(device, &device->staging, (size_t)2 * TGBLAS_STAGERS * TGBLAS_CHUNK));
    cublasStatus_t status =
        staged ? CUBLAS_STATUS_SUCCESS : tgblas_device_copy(device, to, from, bytes);

    if (!status) status = tgblas_device_wait(device);
    return status || !staged ? status : tgblas_stage_on_threads(device, upload, to, from, bytes);
}

#endif
