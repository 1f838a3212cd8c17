/* Elementwise work. The order of the elements does not matter to it, so the axes of its operands
 * can be reversed, reordered and merged until as few as possible are left. */
#ifndef TGBLAS_VIEW_ITERATION_H
#define TGBLAS_VIEW_ITERATION_H

#include "../backend/work.h"
#include "slice.h"

static inline tgblas_operand tgblas_operand_of(const tgblas_view *v) {
    const tgblas_operand lattice = {
        v->data,
        {v->row_stride, v->col_stride, v->count == 1 ? 0 : v->batch_stride},
        {0, 0},
        v->type,
        (v->flags & TGBLAS_CONJUGATED) != 0,
        0};
    return lattice;
}

/* Complex vectors as real matrices, with a column for each part. */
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
        tgblas_operand *l = &s->of[i];
        l->data = tgblas_at(l->type, l->data, (s->size[axis] - 1) * l->stride[axis]);
        l->stride[axis] = -l->stride[axis];
    }
}

/* Puts the axis with the output's smaller step first, and one of size 1 last. */
static inline void tgblas_order_axes(tgblas_iteration_space *s, int32_t a, int32_t b) {
    const int64_t *step = s->of[TGBLAS_DST].stride;
    if (s->size[b] > 1 && (s->size[a] == 1 || step[b] < step[a])) tgblas_swap_axes(s, a, b);
}

/* Folds the next axis into this one, if it continues it in every operand. */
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

/* Afterwards the output's steps are positive and ascend. */
static inline void tgblas_simplify(tgblas_iteration_space *s) {
    const bool is_simple =
        s->size[0] > 1 && s->size[1] == 1 && s->size[2] == 1 && s->of[TGBLAS_DST].stride[0] > 0;
    if (!is_simple) tgblas_rearrange(s);
}

/* Makes a simplified sweep, whose operands go in `pair`. x has the shape of `to`, or is one matrix
 * for its whole batch. */
static inline void tgblas_iterate_over(tgblas_iteration_space *s, tgblas_operand pair[2],
                                       const tgblas_view *to, const tgblas_view *x) {
    pair[TGBLAS_DST] = tgblas_operand_of(to);
    pair[TGBLAS_SRC] = tgblas_operand_of(x);
    s->size[0] = to->rows;
    s->size[1] = to->cols;
    s->size[2] = to->count;
    s->of = pair;
    s->operands = 2;
    tgblas_simplify(s);
}

/* Whether every operand is one run of neighbours, in the same order. */
static inline bool tgblas_is_contiguous_space(const tgblas_iteration_space *s) {
    for (int32_t i = 0; i < s->operands; i++)
        if (s->of[i].stride[0] != 1) return false;
    return s->size[1] == 1 && s->size[2] == 1;
}

/* cuBLAS sweeps one line at a time. This makes the longest axis the line, and counts the lines. */
static inline int64_t tgblas_lines_in(tgblas_iteration_space *s) {
    if (s->size[1] > s->size[0]) tgblas_swap_axes(s, 0, 1);
    if (s->size[2] > s->size[0]) tgblas_swap_axes(s, 0, 2);
    return s->size[1] * s->size[2];
}

/* Element 0 of a line. */
static inline void *tgblas_line_start(const tgblas_iteration_space *s, int32_t operand,
                                      int64_t line) {
    const tgblas_operand *l = &s->of[operand];
    return line ? tgblas_at(l->type, l->data,
                            line % s->size[1] * l->stride[1] + line / s->size[1] * l->stride[2])
                : l->data;
}

/* BLAS names a vector by its lowest address, whichever way it runs. */
static inline void *tgblas_lowest(tgblas_type type, const void *first, int64_t n, int64_t step) {
    return tgblas_at(type, first, tgblas_min((n - 1) * step, 0));
}

/* A line as two BLAS arguments: pointer and increment. */
#define TGBLAS_LINE(s, operand, line)                                                              \
    tgblas_lowest((s).of[operand].type, tgblas_line_start(&(s), operand, line), (s).size[0],       \
                  (s).of[operand].stride[0]),                                                      \
        (s).of[operand].stride[0]

#endif
