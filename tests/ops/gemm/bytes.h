/* Batches of 8-bit matrices on the device, in any layout and at any address. */
#ifndef TESTS_OPS_GEMM_BYTES_H
#define TESTS_OPS_GEMM_BYTES_H

#include "support/random.h"
#include "support/tensor.h"

typedef struct {
    shape shape;
    blas_order order;
    int64_t ld, stride;
    void *data;
} byte_matrices;

/* `bytes` is tight and column-major. The padding is 0x7f, which is NaN in FP8. */
static inline byte_matrices place_byte_matrices(shape s, arrangement how, const uint8_t *bytes) {
    const bool by_rows = how.order == BLAS_ROW_MAJOR;
    byte_matrices m = {
        .shape = s, .order = how.order, .ld = (by_rows ? s.cols : s.rows) + how.padding};
    m.stride = m.ld * (by_rows ? s.rows : s.cols) + how.padding;
    const size_t size = (size_t)(how.offset + m.stride * s.count) / 4 * 4 + 4;
    uint8_t *const image = memset(test_memory(size), 0x7f, size);
    for (int64_t e = 0; e < entries_in(s); e++) {
        const int64_t i = e % s.rows, j = e / s.rows % s.cols, item = e / s.rows / s.cols;
        image[how.offset + item * m.stride + (by_rows ? i * m.ld + j : i + j * m.ld)] = bytes[e];
    }
    m.data = (uint8_t *)place_bytes(image, size) + how.offset;
    return m;
}

#define DEFINE_BYTE_VIEW(suffix, T)                                                                \
    static inline blas_view(T) suffix##_view(const byte_matrices *m) {                             \
        T *const p = m->data;                                                                      \
        const blas_view(T) first = m->order == BLAS_ROW_MAJOR                                      \
                                       ? blas_row_major(p, m->shape.rows, m->shape.cols, m->ld)    \
                                       : blas_col_major(p, m->shape.rows, m->shape.cols, m->ld);   \
        return m->shape.count == 1 ? first : blas_batch(first, m->shape.count, m->stride);         \
    }
DEFINE_BYTE_VIEW(int8, int8_t)
DEFINE_BYTE_VIEW(e4m3, blas_fp8_e4m3)
DEFINE_BYTE_VIEW(e5m2, blas_fp8_e5m2)

#endif
