/* Appending to a tgblas_list, a growable array on the host. */
#ifndef TGBLAS_CONTEXT_LIST_H
#define TGBLAS_CONTEXT_LIST_H

#include "call.h"

TGBLAS_COLD void tgblas_grow_list(tgblas_call *call, tgblas_list *list, size_t size) {
    void *items = realloc(list->items, (2 * list->capacity + 4) * size);
    if (!items) {
        TGBLAS_FAIL(call, CUBLAS_STATUS_ALLOC_FAILED, "out of host memory");
        return;
    }
    list->items = items;
    list->capacity = 2 * list->capacity + 4;
}

/* Appends an uninitialised item of `size` bytes and returns it, or NULL if the call has failed. */
static inline void *tgblas_push(tgblas_call *call, tgblas_list *list, size_t size) {
    if (tgblas_ok(call) && list->count == list->capacity) tgblas_grow_list(call, list, size);
    return tgblas_ok(call) ? (char *)list->items + size * list->count++ : NULL;
}

static inline void tgblas_free_list(tgblas_list *list) {
    free(list->items);
    memset(list, 0, sizeof *list);
}

#endif
