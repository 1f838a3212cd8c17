/* Simplifying the iteration space of an elementwise operation. The order of the elements does not
 * matter, so the three axes (rows, columns, batch) can be reversed, sorted by stride and merged
 * until as few as possible are left. */
#ifndef TGBLAS_VIEW_ITERATION_H
#define TGBLAS_VIEW_ITERATION_H

#include "../backend/operand.h"
#include "slice.h"

/* A view as a kernel's operand. The initialiser is positional so that the struct is built in place;
 * see tgblas_view_of_array. Calls that take no longer than their launch inline it, and the others
 * call tgblas_operand_of, to stay small. */
static inline tgblas_operand tgblas_inlined_operand_of(const tgblas_view *v) {
    const tgblas_operand operand = {
        v->data,
        {v->row_stride, v->col_stride, v->count == 1 ? 0 : v->batch_stride},
        {0, 0},
        v->type,
        (v->flags & TGBLAS_CONJUGATED) != 0,
        0};
    return operand;
}
TGBLAS_NOINLINE tgblas_operand tgblas_operand_of(const tgblas_view *v) {
    return tgblas_inlined_operand_of(v);
}

/* Turns each complex n x 1 vector into a real n x 2 matrix: real parts, then imaginary parts. */
TGBLAS_NOINLINE void tgblas_view_as_real_pairs(tgblas_view *x) {
    x->type = tgblas_real_of(x->type);
    x->cols = 2;
    x->col_stride = 1;
    x->row_stride *= 2;
    x->batch_stride *= 2;
}

static inline void tgblas_swap_integers(int64_t *a, int64_t *b) {
    const int64_t was = *a;
    *a = *b;
    *b = was;
}

TGBLAS_NOINLINE void tgblas_swap_axes(tgblas_iteration_space *s, int32_t a, int32_t b) {
    tgblas_swap_integers(&s->size[a], &s->size[b]);
    for (int32_t i = 0; i < s->operands; i++)
        tgblas_swap_integers(&s->of[i].stride[a], &s->of[i].stride[b]);
}

TGBLAS_NOINLINE void tgblas_reverse_axis(tgblas_iteration_space *s, int32_t axis) {
    for (int32_t i = 0; i < s->operands; i++) {
        tgblas_operand *x = &s->of[i];
        x->data = tgblas_at(x->type, x->data, (s->size[axis] - 1) * x->stride[axis]);
        x->stride[axis] = -x->stride[axis];
    }
}

/* Sorts two axes: the smaller output stride goes first, and an axis of size 1 goes last. */
static inline void tgblas_order_axes(tgblas_iteration_space *s, int32_t a, int32_t b) {
    const int64_t *stride = s->of[TGBLAS_DST].stride;
    if (s->size[b] > 1 && (s->size[a] == 1 || stride[b] < stride[a])) tgblas_swap_axes(s, a, b);
}

/* Merges axis + 1 into `axis`, if the two form one evenly spaced sequence in every operand. */
TGBLAS_NOINLINE void tgblas_merge_axes(tgblas_iteration_space *s, int32_t axis) {
    for (int32_t i = 0; i < s->operands; i++)
        if (s->of[i].stride[axis + 1] != s->size[axis] * s->of[i].stride[axis]) return;
    s->size[axis] *= s->size[axis + 1];
    s->size[axis + 1] = 1;
}

TGBLAS_NOINLINE void tgblas_rearrange(tgblas_iteration_space *s) {
    for (int32_t axis = 0; axis < 3; axis++)
        if (s->of[TGBLAS_DST].stride[axis] < 0) tgblas_reverse_axis(s, axis);
    tgblas_order_axes(s, 0, 1);
    tgblas_order_axes(s, 1, 2);
    tgblas_order_axes(s, 0, 1);
    tgblas_merge_axes(s, 1);
    tgblas_merge_axes(s, 0);
    tgblas_order_axes(s, 1, 2);
    for (int32_t i = 0; i < s->operands && s->size[0] == 1; i++) s->of[i].stride[0] = 1;
}

/* Afterwards the output's strides are positive and ascending. A plain vector skips the work. */
static inline void tgblas_simplify(tgblas_iteration_space *s) {
    const bool is_simple =
        s->size[0] > 1 && s->size[1] == 1 && s->size[2] == 1 && s->of[TGBLAS_DST].stride[0] > 0;
    if (!is_simple) tgblas_rearrange(s);
}

/* Sets *s to the simplified iteration space of to = f(x), with its two operands stored in `pair`. x
 * has the shape of `to`, or is one matrix that is broadcast over the batch. */
static inline void tgblas_iterate_over(tgblas_iteration_space *s, tgblas_operand pair[2],
                                       const tgblas_view *to, const tgblas_view *x) {
    pair[TGBLAS_DST] = tgblas_inlined_operand_of(to);
    pair[TGBLAS_SRC] = tgblas_inlined_operand_of(x);
    s->size[0] = to->rows;
    s->size[1] = to->cols;
    s->size[2] = to->count;
    s->of = pair;
    s->operands = 2;
    tgblas_simplify(s);
}

/* Whether the space has one axis, along which every operand has stride 1. */
static inline bool tgblas_is_contiguous_space(const tgblas_iteration_space *s) {
    for (int32_t i = 0; i < s->operands; i++)
        if (s->of[i].stride[0] != 1) return false;
    return s->size[1] == 1 && s->size[2] == 1;
}

/* Prepares for a level 1 routine, which takes one strided vector at a time. Makes the longest axis
 * the first, and returns the number of vectors along that axis. */
static inline int64_t tgblas_split_into_vectors(tgblas_iteration_space *s) {
    if (s->size[1] > s->size[0]) tgblas_swap_axes(s, 0, 1);
    if (s->size[2] > s->size[0]) tgblas_swap_axes(s, 0, 2);
    return s->size[1] * s->size[2];
}

/* The address of element 0 in one of those vectors. */
static inline void *tgblas_vector_start(const tgblas_iteration_space *s, int32_t operand,
                                        int64_t vector) {
    const tgblas_operand *x = &s->of[operand];
    return vector
               ? tgblas_at(x->type, x->data,
                           vector % s->size[1] * x->stride[1] + vector / s->size[1] * x->stride[2])
               : x->data;
}

/* The lowest address in a vector, which is what BLAS takes even when the stride is negative. */
static inline void *tgblas_lowest_address(tgblas_type type, const void *first, int64_t n,
                                          int64_t stride) {
    return tgblas_at(type, first, tgblas_min((n - 1) * stride, 0));
}

/* Expands to two BLAS arguments for one of those vectors: its pointer and its increment. */
#define TGBLAS_BLAS_VECTOR(s, operand, vector)                                                     \
    tgblas_lowest_address((s).of[operand].type, tgblas_vector_start(&(s), operand, vector),        \
                          (s).size[0], (s).of[operand].stride[0]),                                 \
        (s).of[operand].stride[0]

#endif
