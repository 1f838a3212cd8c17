/* Operands as kernels and the host's loops take them: a pointer and three strides. */
#ifndef TGBLAS_BACKEND_OPERAND_H
#define TGBLAS_BACKEND_OPERAND_H

#include "../types/element.h"

/* Element (i, j) of matrix k is data[i * stride[0] + j * stride[1] + k * stride[2]]. If data is
 * NULL, every element is `value`; formulas also keep constants in such an operand's strides (see
 * ops/formula/execute.h). A launcher may put flags in `layout`, which its kernel sees as a
 * compile-time constant. */
TGBLAS_HOST_DEVICE_TYPE(struct, tgblas_operand, {
    void *data;
    int64_t stride[3];
    tgblas_number value;
    int32_t type, conjugated, layout;
})

static inline tgblas_operand tgblas_strided_operand(tgblas_type type, void *data,
                                                    int64_t row_stride, int64_t col_stride,
                                                    int64_t batch_stride) {
    const tgblas_operand operand = {
        data, {row_stride, col_stride, batch_stride}, {0, 0}, type, false, 0};
    return operand;
}

/* The address of element (i, j) of matrix k. */
static inline void *tgblas_element(const tgblas_operand *x, int64_t i, int64_t j, int64_t k) {
    return tgblas_at(x->type, x->data, i * x->stride[0] + j * x->stride[1] + k * x->stride[2]);
}

/* Three nested loops, with size[0] the innermost, over operands of one shape. of[TGBLAS_DST] is the
 * output, and the inputs start at of[TGBLAS_SRC]. */
typedef struct {
    int64_t size[3];
    tgblas_operand *of;
    int32_t operands; /* the length of `of` */
} tgblas_iteration_space;
enum { TGBLAS_DST, TGBLAS_SRC };

/* Whether x has the same value throughout the iteration space. */
static inline bool tgblas_is_uniform(const tgblas_iteration_space *s, const tgblas_operand *x) {
    return !x->data || !((s->size[0] > 1 && x->stride[0]) || (s->size[1] > 1 && x->stride[1]) ||
                         (s->size[2] > 1 && x->stride[2]));
}

/* A whole matrix, or one triangle with the diagonal. */
TGBLAS_HOST_DEVICE_TYPE(enum, tgblas_region,
                        {TGBLAS_EVERYWHERE, TGBLAS_ON_AND_BELOW, TGBLAS_ON_AND_ABOVE})

#endif
