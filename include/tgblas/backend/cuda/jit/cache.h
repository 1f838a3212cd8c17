/* The cache of compiled kernels: a linked list in most-recently-used order, so that a repeated call
 * finds its kernel at the front. An entry is identified by the kernel's name and key. */
#ifndef TGBLAS_BACKEND_CUDA_JIT_CACHE_H
#define TGBLAS_BACKEND_CUDA_JIT_CACHE_H

#include "kernel.h"

/* The key is all that specialises a kernel's source: the values of its constants, and then the type
 * and layout flags of each operand. */
static inline int32_t tgblas_key_length(const tgblas_kernel *kernel) {
    return kernel->constant_count + 2 * kernel->operand_count;
}

static inline int32_t tgblas_key_at(const tgblas_kernel *kernel, int32_t i) {
    if (i < kernel->constant_count) return kernel->constants[i].value;
    i -= kernel->constant_count;
    return i % 2 ? kernel->operands[i / 2].layout : kernel->operands[i / 2].type;
}

static inline bool tgblas_cache_matches(const tgblas_compiled *compiled,
                                        const tgblas_kernel *kernel) {
    if (compiled->key_length != tgblas_key_length(kernel)) return false;
    for (int32_t i = 0; i < compiled->key_length; i++)
        if (((const int32_t *)(compiled + 1))[i] != tgblas_key_at(kernel, i)) return false;
    return !strcmp(compiled->name, kernel->name);
}

TGBLAS_COLD tgblas_compiled *tgblas_new_cache_entry(const tgblas_kernel *kernel) {
    const int32_t length = tgblas_key_length(kernel);
    const size_t name_at = sizeof(tgblas_compiled) + (size_t)length * sizeof(int32_t),
                 name_bytes = strlen(kernel->name) + 1;
    tgblas_compiled *entry = (tgblas_compiled *)calloc(1, name_at + name_bytes);
    if (!entry) return NULL;
    entry->name = (const char *)memcpy((char *)entry + name_at, kernel->name, name_bytes);
    entry->key_length = length;
    for (int32_t i = 0; i < length; i++) ((int32_t *)(entry + 1))[i] = tgblas_key_at(kernel, i);
    return entry;
}

/* Finds the kernel's entry, or adds one that is not compiled yet, and moves it to the front. A
 * generated kernel uses its generator's list in place of `list`. Returns NULL if out of memory. */
static inline tgblas_compiled *tgblas_entry_for(tgblas_compiled **list,
                                                const tgblas_kernel *kernel) {
    if (kernel->generator) list = kernel->generator->compiled;
    tgblas_compiled **link = list;
    while (*link && !tgblas_cache_matches(*link, kernel)) link = &(*link)->next;
    tgblas_compiled *compiled = *link ? *link : tgblas_new_cache_entry(kernel);
    if (!compiled) return NULL;
    *link = compiled->next;
    compiled->next = *list;
    return *list = compiled;
}

#endif
