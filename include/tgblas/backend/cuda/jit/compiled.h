/* An entry of a kernel cache. It has a header of its own, because the device holds the list and
 * cache.h, which searches the list, comes later in the include order. */
#ifndef TGBLAS_BACKEND_CUDA_JIT_COMPILED_H
#define TGBLAS_BACKEND_CUDA_JIT_COMPILED_H

#include <stdint.h>

/* One allocation holds this struct, then the int32_t values of the key, then the name. An entry
 * with neither a function nor a log has not been compiled yet. */
typedef struct tgblas_compiled {
    struct tgblas_compiled *next; /* most recently used first */
    const char *name;
    int32_t key_length;
    uint32_t shared_bytes;    /* the most dynamic shared memory that it is allowed so far */
    void *library, *function; /* the driver's handles */
    char *log; /* why compiling or loading failed; such a kernel is not tried again */
    uint64_t launches;
} tgblas_compiled;

#endif
