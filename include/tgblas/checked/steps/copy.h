/* Copying between any two layouts on the device. This is what is left when flags cannot describe
 * an operand. */
#ifndef TGBLAS_CHECKED_STEPS_COPY_H
#define TGBLAS_CHECKED_STEPS_COPY_H

#include "../../pointer/level1.h"
#include "../../view/workspace.h"
#include "kernels.h"

TGBLAS_NOINLINE void tgblas_copy_by_lines(tgblas_call *call, const tgblas_view *from,
                                          const tgblas_view *to) {
    /* cuBLAS's copy moves bits, so integers travel as floating numbers of their size. */
    const tgblas_type type = to->type == TGBLAS_INT     ? TGBLAS_S
                             : to->type == TGBLAS_INT64 ? TGBLAS_D
                                                        : to->type,
                      was = call->type;
    tgblas_operand pair[2];
    tgblas_iteration_space s;
    tgblas_iterate_over(&s, pair, to, from);
    const int64_t lines = tgblas_lines_in(&s);
    for (int64_t line = 0; line < lines && tgblas_ok(call); line++) {
        call->type = type;
        tgblas_copy(call, s.size[0], TGBLAS_LINE(s, TGBLAS_SRC, line),
                    TGBLAS_LINE(s, TGBLAS_DST, line));
        if (!((from->flags ^ to->flags) & TGBLAS_CONJUGATED)) continue;
        call->type = tgblas_real_of(type);
        void *imaginary = tgblas_at(call->type, tgblas_line_start(&s, TGBLAS_DST, line), 1);
        tgblas_scal(call, s.size[0], tgblas_double_value(-1), imaginary,
                    2 * s.of[TGBLAS_DST].stride[0]);
    }
    call->type = was;
}

/* The part of column j that lies in the triangle. */
static inline tgblas_view tgblas_triangle_column(tgblas_view v, int32_t triangle, int64_t j) {
    v.flags &= TGBLAS_CONJUGATED;
    const int64_t first = triangle == TGBLAS_LOWER ? tgblas_min(j, v.rows) : 0,
                  end = triangle == TGBLAS_LOWER ? v.rows : tgblas_min(j + 1, v.rows);
    return tgblas_submatrix(v, first, j, end - first, 1);
}

/* to = from, as they are seen. If `to` is marked as a triangle, only that is read and written. */
TGBLAS_NOINLINE void tgblas_copy_view(tgblas_call *call, const tgblas_view *from,
                                      const tgblas_view *to) {
    if (!tgblas_ok(call) || tgblas_is_empty(to)) return;
    const bool conjugates = (from->flags ^ to->flags) & TGBLAS_CONJUGATED;
    const bool is_beyond_blas = from->type != to->type || !(to->type & TGBLAS_COPIED_BY_BLAS);
    if ((is_beyond_blas || conjugates || tgblas_pays_to_map(to)) &&
        tgblas_try_unary(call, TGBLAS_MAP_COPY, from, to))
        return;
    if (is_beyond_blas) tgblas_insist(call, false);
    const int32_t triangle = to->flags & TGBLAS_TRIANGLE;
    if (!triangle) tgblas_copy_by_lines(call, from, to);
    for (int64_t j = 0; triangle && j < to->cols; j++) {
        const tgblas_view source = tgblas_triangle_column(*from, triangle, j),
                          target = tgblas_triangle_column(*to, triangle, j);
        if (target.rows) tgblas_copy_by_lines(call, &source, &target);
    }
}

/* Uploads a few bytes of ours where no kernel can write them. A graph would keep their address. */
TGBLAS_COLD void tgblas_send(tgblas_call *call, void *to, const void *from, size_t bytes) {
    if (tgblas_ok(call) && tgblas_is_recording(call->ctx)) tgblas_insist(call, false);
    tgblas_copy_bytes(call, to, from, bytes);
    tgblas_wait(call);
}

/* v as it is seen, tight and column-major, in scratch. One matrix may be repeated `count` times. */
TGBLAS_COLD tgblas_view tgblas_contiguous_copy(tgblas_call *call, const tgblas_view *v,
                                               int64_t count) {
    const tgblas_view room = tgblas_temporary_like(call, v, count);
    tgblas_copy_view(call, v, &room);
    return room;
}

/* An input that is conjugated, as one that is not. */
static inline void tgblas_resolve(tgblas_call *call, tgblas_view *v) {
    if (v->flags & TGBLAS_CONJUGATED) *v = tgblas_contiguous_copy(call, v, v->count);
}

#endif
