/* A few matrices of one shape on the device, reachable both by stride and by pointer array. */
#ifndef TESTS_POINTER_BATCH_H
#define TESTS_POINTER_BATCH_H

#include "support/element.h"

enum { BATCH = 3 };

/* cuBLAS has no grouped gemm for complex types, nor any before 12.4. */
#if !ELEMENT_IS_COMPLEX && (defined(TGBLAS_HOST) || CUBLAS_VERSION >= 120400)
#define HAS_GROUPED_GEMM 1
#else
#define HAS_GROUPED_GEMM 0
#endif

typedef struct {
    matrix all; /* as placed, side by side */
    element *first;
    int64_t stride;
    element *const *pointers;
    const element *const *inputs;
} batch;

static inline matrix item_of(matrix all, int64_t k) {
    const int64_t cols = all.cols / BATCH;
    return block_of(all, 0, k * cols, all.rows, cols);
}

static inline batch place_batch(matrix all, layout item) {
    const int64_t cols = all.cols / BATCH;
    /* Leaves a gap, and keeps every matrix on the 16-byte boundary that cuBLAS recommends. */
    const int64_t stride = (cols * item.ld + all.rows * item.inc) / 4 * 4 + 8;
    element *const first = place(all, as_batch(item, cols, stride));
    void *const pointers = item_pointers(first);
    return (batch){all, first, stride, (element *const *)pointers,
                   (const element *const *)pointers};
}

/* `op` turns each matrix into one of rows×cols. */
static inline batch random_batch(cublasOperation_t op, int64_t rows, int64_t cols, layout item) {
    return place_batch(op == CUBLAS_OP_N ? random_matrix(ELEMENT, rows, cols * BATCH)
                                         : random_matrix(ELEMENT, cols, rows * BATCH),
                       item);
}

static inline matrix dominant_items(int64_t n) {
    matrix all = dominant_matrix(ELEMENT, n);
    for (int k = 1; k < BATCH; k++) all = beside(all, dominant_matrix(ELEMENT, n));
    return all;
}

#endif
