/* Top-k on the host. One pass over a row keeps its best k elements so far in a binary heap, whose
 * root is the worst of them. Most elements cost one comparison with the root. */
#ifndef TGBLAS_OPS_TOPK_HOST_H
#define TGBLAS_OPS_TOPK_HOST_H

#include "../../backend/host/elements.h"
#include "desc.h"

typedef struct {
    int64_t key, column;
} tgblas_heap_entry;

/* An integer that is larger for a better element. All NaNs share one key, as do both zeros. */
static inline int64_t tgblas_topk_key(double value, bool smallest) {
    int64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    const int64_t magnitude = bits & INT64_MAX, infinity = INT64_C(0x7ff) << 52,
                  negative =
                      -(int64_t)(bits < 0), /* a mask: a branch on the sign would mispredict */
        key = magnitude > infinity ? INT64_MAX : (magnitude ^ negative) - negative;
    return smallest ? -key : key;
}

static inline bool tgblas_is_worse(tgblas_heap_entry a, tgblas_heap_entry b) {
    return a.key < b.key || (a.key == b.key && a.column > b.column);
}

/* Overwrites heap[at] with `entry`, and restores the heap order from there down. */
static inline void tgblas_sift_down(tgblas_heap_entry *heap, int32_t size, int32_t at,
                                    tgblas_heap_entry entry) {
    for (int32_t child = 2 * at + 1; child < size; child = 2 * at + 1) {
        child += child + 1 < size && tgblas_is_worse(heap[child + 1], heap[child]);
        if (!tgblas_is_worse(heap[child], entry)) break;
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = entry;
}

TGBLAS_HOT void tgblas_host_topk_row(const tgblas_topk_desc *desc, int64_t i, int64_t item,
                                     tgblas_heap_entry *heap) {
    const tgblas_type type = desc->a.type;
    const int32_t k = desc->k;
    const bool smallest = desc->smallest;
    const char *row = (const char *)tgblas_element(&desc->a, i, 0, item);
    const int64_t n = desc->n, bytes = tgblas_size_of(type), stride = desc->a.stride[1] * bytes;
    for (int32_t j = k - 1; j >= 0; j--) {
        const tgblas_heap_entry entry = {
            tgblas_topk_key(tgblas_load_real(type, row + j * stride), smallest), j};
        tgblas_sift_down(heap, k, j, entry);
    }
    for (int64_t j = k; j < n; j++) {
        const tgblas_heap_entry entry = {
            tgblas_topk_key(tgblas_load_real(type, row + j * stride), smallest), j};
        if (entry.key > heap[0].key) tgblas_sift_down(heap, k, 0, entry);
    }
    for (int32_t j = k - 1; j >= 0; j--) {
        const int64_t column = heap[0].column;
        tgblas_sift_down(heap, j, 0, heap[j]);
        if (desc->values.data)
            memcpy(tgblas_element(&desc->values, i, j, item), row + column * stride, (size_t)bytes);
        if (!desc->indices.data) continue;
        void *index = tgblas_element(&desc->indices, i, j, item);
        if (desc->indices.type == TGBLAS_INT)
            *(int *)index = (int)column;
        else
            *(int64_t *)index = column;
    }
}

static inline void tgblas_run_topk(tgblas_call *call, const tgblas_topk_desc *desc) {
    tgblas_heap_entry *heap =
        (tgblas_heap_entry *)tgblas_workspace(call, (size_t)desc->k * sizeof *heap);
    if (!heap || call->handle->recording) return;
    for (int64_t item = 0; item < desc->count; item++)
        for (int64_t i = 0; i < desc->rows; i++) tgblas_host_topk_row(desc, i, item, heap);
}

#endif
