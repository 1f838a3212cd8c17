/* Whether two views share memory, or one view addresses an element twice.
 *
 * Two views overlap when sum(stride * index), over the axes of both, can equal the distance between
 * them. That is a bounded linear Diophantine equation, solved by depth-first search. The search
 * takes a few iterations when the axes nest, as in submatrices of one matrix. Otherwise it has a
 * budget, and answers "yes" when that runs out: it may report a false overlap, but never misses a
 * real one. */
#ifndef TGBLAS_VIEW_OVERLAP_H
#define TGBLAS_VIEW_OVERLAP_H

#include "view.h"

/* The addresses of a view's first byte and of the one after its last; 0 and 0 if it is empty. */
typedef struct {
    uintptr_t begin, end;
} tgblas_extent;

static inline tgblas_extent tgblas_extent_of(const tgblas_view *v) {
    const tgblas_extent none = {0, 0};
    if (tgblas_is_empty(v)) return none;
    const int64_t down = (v->rows - 1) * v->row_stride, across = (v->cols - 1) * v->col_stride,
                  along = (v->count - 1) * v->batch_stride;
    const int64_t lowest = tgblas_min(down, 0) + tgblas_min(across, 0) + tgblas_min(along, 0);
    const tgblas_extent extent = {
        (uintptr_t)tgblas_at(v->type, v->data, lowest),
        (uintptr_t)tgblas_at(v->type, v->data, down + across + along - lowest + 1)};
    return extent;
}

/* The equation sum(stride[t] * x[t]) == target, with each x[t] in 0..last[t]. The strides are
 * positive and descending, and `budget` is the number of search iterations left. */
typedef struct {
    int64_t stride[7], last[7], target, budget;
    int32_t terms;
} tgblas_equation;

/* Adds the term stride * x, for x in from..to. Terms with the same |stride| are merged. */
TGBLAS_COLD void tgblas_add_term(tgblas_equation *e, int64_t stride, int64_t from, int64_t to) {
    e->target -= stride * (stride < 0 ? to : from);
    stride = tgblas_abs(stride);
    if (stride == 0 || from == to) return;
    int32_t t = 0;
    while (t < e->terms && e->stride[t] > stride) t++;
    if (t == e->terms || e->stride[t] != stride) {
        for (int32_t later = e->terms++; later > t; later--) {
            e->stride[later] = e->stride[later - 1];
            e->last[later] = e->last[later - 1];
        }
        e->stride[t] = stride;
        e->last[t] = 0;
    }
    e->last[t] += to - from;
}

static inline int64_t tgblas_gcd(int64_t a, int64_t b) {
    while (b) {
        const int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* Whether the terms from t on can sum to `target`; also true when the budget runs out. */
/* NOLINTNEXTLINE(misc-no-recursion): one level for each term */
TGBLAS_COLD bool tgblas_may_solve(tgblas_equation *e, int32_t t, int64_t target) {
    if (t == e->terms || target < 0) return target == 0;
    int64_t rest = 0, divisor = e->stride[t];
    for (int32_t later = t + 1; later < e->terms; later++) {
        rest += e->stride[later] * e->last[later];
        divisor = tgblas_gcd(divisor, e->stride[later]);
    }
    if (target % divisor) return false;
    for (int64_t x = tgblas_min(e->last[t], target / e->stride[t]);
         x >= 0 && target - x * e->stride[t] <= rest; x--)
        if (--e->budget < 0 || tgblas_may_solve(e, t + 1, target - x * e->stride[t])) return true;
    return false;
}

static inline tgblas_equation tgblas_equation_for(int64_t target) {
    tgblas_equation e = TGBLAS_ZEROED;
    e.target = target;
    e.budget = 100000;
    return e;
}

TGBLAS_COLD void tgblas_add_axes(tgblas_equation *e, const tgblas_view *v, int64_t scale) {
    tgblas_add_term(e, scale * v->row_stride, 0, v->rows - 1);
    tgblas_add_term(e, scale * v->col_stride, 0, v->cols - 1);
    tgblas_add_term(e, scale * v->batch_stride, 0, v->count - 1);
}

static inline bool tgblas_extents_intersect(tgblas_extent a, tgblas_extent b) {
    return a.begin < b.end && b.begin < a.end;
}

/* Whether two views whose extents intersect may share a byte. Their types may differ, as for a
 * complex matrix and its blas_real. */
TGBLAS_COLD bool tgblas_may_overlap(const tgblas_view *a, const tgblas_view *b) {
    const int64_t distance = (int64_t)((uintptr_t)b->data - (uintptr_t)a->data);
    const int64_t size_a = tgblas_size_of(a->type), size_b = tgblas_size_of(b->type);
    const int64_t unit = tgblas_gcd(tgblas_min(size_a, size_b), tgblas_abs(distance));
    tgblas_equation e = tgblas_equation_for(distance);
    tgblas_add_axes(&e, a, size_a);
    tgblas_add_axes(&e, b, -size_b);
    tgblas_add_term(&e, unit, 1 - size_b / unit, size_a / unit - 1); /* offset inside an element */
    return tgblas_may_solve(&e, 0, e.target);
}

/* The general case of tgblas_may_repeat. Two index tuples with the same address first differ on
 * some axis, so each axis is tried as that one. */
TGBLAS_COLD bool tgblas_may_solve_for_repeat(const tgblas_view *v) {
    const int64_t size[] = {v->rows, v->cols, v->count},
                  stride[] = {v->row_stride, v->col_stride, v->batch_stride};
    for (int32_t first = 0; first < 3; first++) {
        if (size[first] == 1) continue;
        tgblas_equation e = tgblas_equation_for(0);
        tgblas_add_term(&e, stride[first], 1, size[first] - 1);
        for (int32_t axis = first + 1; axis < 3; axis++)
            tgblas_add_term(&e, stride[axis], 1 - size[axis], size[axis] - 1);
        if (tgblas_may_solve(&e, 0, e.target)) return true;
    }
    return false;
}

/* Whether two index tuples of the view may address one element. Nested axes need no search. */
static inline bool tgblas_may_repeat(const tgblas_view *v) {
    if (tgblas_is_empty(v)) return false;
    const int64_t down = tgblas_abs(v->row_stride), across = tgblas_abs(v->col_stride);
    const bool nested = (down > 0 && (v->cols == 1 || across >= down * v->rows)) ||
                        (across > 0 && down >= across * v->cols);
    const bool items_apart = v->count == 1 || tgblas_abs(v->batch_stride) >
                                                  down * (v->rows - 1) + across * (v->cols - 1);
    return !(nested && items_apart) && tgblas_may_solve_for_repeat(v);
}

/* Whether both views have the same element at every index, as an in-place operation requires. */
static inline bool tgblas_is_identical(const tgblas_view *a, const tgblas_view *b) {
    return a->data == b->data && a->type == b->type && a->rows == b->rows && a->cols == b->cols &&
           a->count == b->count && (a->rows <= 1 || a->row_stride == b->row_stride) &&
           (a->cols <= 1 || a->col_stride == b->col_stride) &&
           (a->count <= 1 || a->batch_stride == b->batch_stride) &&
           !((a->flags ^ b->flags) & TGBLAS_CONJUGATED);
}

#endif
