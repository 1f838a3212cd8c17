/* A kernel that has been compiled. A device lists them in order of last use. */
#ifndef TGBLAS_BACKEND_CUDA_JIT_COMPILED_H
#define TGBLAS_BACKEND_CUDA_JIT_COMPILED_H

#include <stdint.h>

/* Its key and its name follow it in memory; see kernel.h. */
typedef struct tgblas_compiled {
    struct tgblas_compiled *next;
    const char *name;
    int32_t key_length;
    void *library, *function; /* no function: it could not be had, and is not tried again */
    char *log;                /* then this says why */
    uint64_t launches;
} tgblas_compiled;

#endif
