/* The linker's --wrap sends the program's calls here, and tgblas is part of the program. */
#include "pinned.h"

#include <cuda_runtime_api.h>
#include <stdatomic.h>

static _Atomic int64_t total;

int64_t pinned_bytes(void) { return atomic_load(&total); }

#define COUNTED(name, parameters, arguments)                                                       \
    cudaError_t __real_##name parameters;                                                          \
    cudaError_t __wrap_##name parameters {                                                         \
        atomic_fetch_add(&total, (int64_t)bytes);                                                  \
        return __real_##name arguments;                                                            \
    }

COUNTED(cudaMallocHost, (void **p, size_t bytes), (p, bytes))
COUNTED(cudaHostAlloc, (void **p, size_t bytes, unsigned flags), (p, bytes, flags))
COUNTED(cudaHostRegister, (void *p, size_t bytes, unsigned flags), (p, bytes, flags))
