/* Error checks, memory and threads, with the same interface on both back ends. */
#ifndef BENCH_DEVICE_H
#define BENCH_DEVICE_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <tgblas.h>

#define MIB (INT64_C(1) << 20)
#define COUNT_OF(array) ((int32_t)(sizeof(array) / sizeof *(array)))

static inline int64_t min64(int64_t a, int64_t b) { return a < b ? a : b; }

/* Ends the program unless `ok`. */
static inline void require(bool ok, const char *what) {
    if (ok) return;
    fprintf(stderr, "failed: %s\n", what);
    exit(1);
}

/* The latest failure of a direct cuBLAS call in this thread. A timed call stores its status here,
 * and succeeded() reports and clears it. */
extern _Thread_local cublasStatus_t cublas_failure;

static inline void note_cublas(cublasStatus_t status) {
    if (status) cublas_failure = status;
}

/* Waits for the context. Prints the reason if one of its calls, or a direct cuBLAS call, failed. */
bool succeeded(blas_ctx *gpu);
void require_success(blas_ctx *gpu);

#ifndef TGBLAS_HOST
static inline void require_cuda(cudaError_t error) {
    if (error != cudaSuccess) require(false, cudaGetErrorString(error));
}
#endif

void wait_for_device(void);

/* These end the program if there is no memory. device_memory is cudaMalloc, outside any context. */
void *host_memory(size_t bytes);
void *device_memory(size_t bytes);
void free_device_memory(void *data);

/* Copies on the context's stream. Either end may be on the host. */
void copy_async(blas_ctx *gpu, void *to, const void *from, int64_t bytes);
void copy_and_wait(blas_ctx *gpu, void *to, const void *from, int64_t bytes);

enum { MAX_THREADS = 32 };

/* Calls body(user, i, thread) for each i below `count`, on `threads` threads that are numbered from
 * 0. Each thread takes the next i as it becomes free. */
void parallel_for(int32_t count, int32_t threads,
                  void (*body)(void *user, int32_t i, int32_t thread), void *user);

#endif
