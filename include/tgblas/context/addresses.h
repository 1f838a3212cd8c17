/* The address index, which finds the allocation that contains an address in logarithmic time. It is
 * a POSIX search tree with a small cache of recent lookups in front. */
#ifndef TGBLAS_CONTEXT_ADDRESSES_H
#define TGBLAS_CONTEXT_ADDRESSES_H

#include <stdlib.h>

#include "context.h"

/* POSIX's tree functions, under prefixed names: <search.h> would define names that programs use,
 * such as leaf and FIND. */
typedef int tgblas_comparison(const void *, const void *);
TGBLAS_C_LINKAGE void *tgblas_tsearch(const void *key, void **root, tgblas_comparison *)
    TGBLAS_SYMBOL("tsearch");
TGBLAS_C_LINKAGE void *tgblas_tfind(const void *key, void *const *root, tgblas_comparison *)
    TGBLAS_SYMBOL("tfind");
TGBLAS_C_LINKAGE void *tgblas_tdelete(const void *key, void **root, tgblas_comparison *)
    TGBLAS_SYMBOL("tdelete");

/* Ranges that overlap compare equal. No two ranges in the tree overlap. */
static inline int tgblas_compare_ranges(const void *a, const void *b) {
    const tgblas_address_range *x = (const tgblas_address_range *)a,
                               *y = (const tgblas_address_range *)b;
    return (x->begin >= y->end) - (x->end <= y->begin);
}

#define TGBLAS_NO_SLOT UINT32_MAX

/* Looks [begin, end) up in the tree, and stores the answer in the cache entry `lookup`. */
TGBLAS_NOINLINE void tgblas_search_index(const blas_ctx *ctx, tgblas_cached_lookup *lookup,
                                         uintptr_t begin, uintptr_t end) {
    lookup->range.begin = begin;
    lookup->range.end = end;
    const void *node = tgblas_tfind(&lookup->range, &ctx->address_index, tgblas_compare_ranges);
    lookup->range.slot = node ? (*(const tgblas_address_range *const *)node)->slot : TGBLAS_NO_SLOT;
    lookup->index_version = ctx->index_version;
}

/* Any allocation that has a byte in [begin, end), or NULL. Programs pass the same few pointers
 * again and again, so answers are cached until the index changes. */
static inline tgblas_allocation *tgblas_allocation_in_range(blas_ctx *ctx, uintptr_t begin,
                                                            uintptr_t end) {
    tgblas_cached_lookup *lookup = &ctx->lookup_cache[begin * UINT64_C(0x9e3779b97f4a7c15) >> 60];
    if (lookup->range.begin != begin || lookup->range.end != end ||
        lookup->index_version != ctx->index_version)
        tgblas_search_index(ctx, lookup, begin, end);
    return lookup->range.slot == TGBLAS_NO_SLOT ? NULL : &ctx->allocations[lookup->range.slot];
}

static inline tgblas_allocation *tgblas_allocation_at(blas_ctx *ctx, uintptr_t address) {
    return tgblas_allocation_in_range(ctx, address, address + 1);
}

/* Whether the user may hold a pointer into this allocation. */
static inline bool tgblas_is_user_allocation(const tgblas_allocation *allocation) {
    return allocation->purpose == TGBLAS_FOR_ARRAY || allocation->purpose == TGBLAS_FOR_PINNED;
}

/* Adds an allocation's range to the index. Returns the entry, or NULL if the host is out of
 * memory. */
static inline tgblas_address_range *tgblas_index_range(blas_ctx *ctx, const void *data,
                                                       size_t bytes, uint32_t slot) {
    tgblas_address_range *range = (tgblas_address_range *)malloc(sizeof *range);
    if (!range) return NULL;
    range->begin = (uintptr_t)data;
    range->end = range->begin + bytes;
    range->slot = slot;
    ctx->index_version++;
    if (tgblas_tsearch(range, &ctx->address_index, tgblas_compare_ranges)) return range;
    free(range);
    return NULL;
}

static inline void tgblas_unindex_range(blas_ctx *ctx, tgblas_address_range *range) {
    if (range) (void)tgblas_tdelete(range, &ctx->address_index, tgblas_compare_ranges);
    ctx->index_version++;
    free(range);
}

#endif
