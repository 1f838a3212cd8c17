/* Error checks, memory and threads. See device.h. */
#include "device.h"

#include <pthread.h>
#include <stdatomic.h>

_Thread_local cublasStatus_t cublas_failure;

bool succeeded(blas_ctx *gpu) {
    const cublasStatus_t ours = blas_check(gpu), direct = cublas_failure;
    if (ours) fprintf(stderr, "%s\n", blas_message(gpu));
    if (direct) fprintf(stderr, "cuBLAS: %s\n", cublasGetStatusName(direct));
    cublas_failure = CUBLAS_STATUS_SUCCESS;
    return !ours && !direct;
}

void require_success(blas_ctx *gpu) { require(succeeded(gpu), "the call above"); }

void *host_memory(size_t bytes) {
    void *data = malloc(bytes);
    require(data, "allocating host memory");
    return data;
}

#ifdef TGBLAS_HOST
void wait_for_device(void) {}
void *device_memory(size_t bytes) { return host_memory(bytes); }
void free_device_memory(void *data) { free(data); }

void copy_async(blas_ctx *gpu, void *to, const void *from, int64_t bytes) {
    (void)gpu;
    memcpy(to, from, (size_t)bytes);
}
#else
void wait_for_device(void) { require_cuda(cudaDeviceSynchronize()); }
void free_device_memory(void *data) { require_cuda(cudaFree(data)); }

void *device_memory(size_t bytes) {
    void *data = NULL;
    require_cuda(cudaMalloc(&data, bytes));
    return data;
}

void copy_async(blas_ctx *gpu, void *to, const void *from, int64_t bytes) {
    require_cuda(cudaMemcpyAsync(to, from, (size_t)bytes, cudaMemcpyDefault, blas_stream(gpu)));
}
#endif

void copy_and_wait(blas_ctx *gpu, void *to, const void *from, int64_t bytes) {
    copy_async(gpu, to, from, bytes);
#ifndef TGBLAS_HOST
    require_cuda(cudaStreamSynchronize(blas_stream(gpu)));
#endif
}

typedef struct {
    void (*body)(void *user, int32_t i, int32_t thread);
    void *user;
    int32_t count;
    _Atomic int32_t next_index, next_thread;
} parallel_loop;

static void *run_iterations(void *user) {
    parallel_loop *loop = user;
    const int32_t thread = atomic_fetch_add(&loop->next_thread, 1);
    for (int32_t i; (i = atomic_fetch_add(&loop->next_index, 1)) < loop->count;)
        loop->body(loop->user, i, thread);
    return NULL;
}

void parallel_for(int32_t count, int32_t threads,
                  void (*body)(void *user, int32_t i, int32_t thread), void *user) {
    parallel_loop loop = {.body = body, .user = user, .count = count};
    pthread_t ids[MAX_THREADS];
    require(threads <= MAX_THREADS, "at most MAX_THREADS threads");
    for (int32_t i = 0; i < threads; i++)
        require(!pthread_create(&ids[i], NULL, run_iterations, &loop), "starting a thread");
    for (int32_t i = 0; i < threads; i++) pthread_join(ids[i], NULL);
}
