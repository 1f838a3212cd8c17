/* Copying between any two layouts on the device. This is what is left when flags cannot describe
 * an operand. */
#ifndef TGBLAS_CHECKED_STEPS_COPY_H
#define TGBLAS_CHECKED_STEPS_COPY_H

#include "../../pointer/level1.h"
#include "kernels.h"

TGBLAS_COLD void tgblas_copy_by_lines(tgblas_job *job, const tgblas_view *from,
                                      const tgblas_view *to) {
    /* cuBLAS's copy moves bits, so integers travel as floating numbers of their size. */
    const tgblas_type type = to->type == TGBLAS_INT     ? TGBLAS_S
                             : to->type == TGBLAS_INT64 ? TGBLAS_D
                                                        : to->type;
    tgblas_sweep s = tgblas_sweep_over(to, from, from);
    const int64_t lines = tgblas_lines_in(&s);
    for (int64_t line = 0; line < lines && tgblas_ok(job); line++) {
        TGBLAS_RUN_AS(job, type, tgblas_copy, s.size[0], TGBLAS_LINE(s, TGBLAS_X, line),
                      TGBLAS_LINE(s, TGBLAS_TO, line));
        if (!((from->marks ^ to->marks) & TGBLAS_CONJUGATED)) continue;
        void *imaginary =
            tgblas_at(TGBLAS_REAL_OF(type), tgblas_line_start(&s, TGBLAS_TO, line), 1);
        TGBLAS_RUN_AS(job, TGBLAS_REAL_OF(type), tgblas_scal, s.size[0], tgblas_double_value(-1),
                      imaginary, 2 * s.of[TGBLAS_TO].step[0]);
    }
}

/* The part of column j that lies in the triangle. */
static inline tgblas_view tgblas_triangle_column(tgblas_view v, int32_t triangle, int64_t j) {
    v.marks &= TGBLAS_CONJUGATED;
    return triangle == TGBLAS_LOWER ? tgblas_part(v, j, j, v.rows - j, 1)
                                    : tgblas_part(v, 0, j, j + 1, 1);
}

TGBLAS_COLD bool tgblas_copy_by_kernel(tgblas_job *job, const tgblas_view *from,
                                       const tgblas_view *to) {
    const int32_t part = tgblas_part_of(to);
    tgblas_sweep s = {{to->rows, to->cols, to->count},
                      {tgblas_lattice_of(to), tgblas_lattice_of(from), tgblas_lattice_of(from)}};
    const bool turn = part && tgblas_abs(to->col_step) < tgblas_abs(to->row_step);
    if (turn) tgblas_swap_axes(&s, 0, 1); /* a triangle's axes can trade places, and no more */
    if (!part) s = tgblas_sweep_over(to, from, from);
    s.of[TGBLAS_X].conjugated ^= s.of[TGBLAS_TO].conjugated;
    return tgblas_try_unary(job, TGBLAS_MAP_COPY, s, tgblas_number_of(0, 0),
                            turn ? TGBLAS_ON_AND_BELOW + TGBLAS_ON_AND_ABOVE - part : part);
}

/* to = from, as they are seen. If `to` is marked as a triangle, only that is read and written. */
TGBLAS_OUTLINED void tgblas_copy_view(tgblas_job *job, const tgblas_view *from,
                                      const tgblas_view *to) {
    if (!tgblas_ok(job) || tgblas_is_empty(to)) return;
    const bool conjugates = (from->marks ^ to->marks) & TGBLAS_CONJUGATED;
    const bool is_beyond_blas = from->type != to->type || tgblas_is_16(to->type);
    if ((is_beyond_blas || conjugates || tgblas_pays_to_map(to)) &&
        tgblas_copy_by_kernel(job, from, to))
        return;
    if (is_beyond_blas) tgblas_insist(job, false);
    const int32_t triangle = to->marks & TGBLAS_TRIANGLE;
    if (!triangle) tgblas_copy_by_lines(job, from, to);
    for (int64_t j = 0; triangle && j < to->cols; j++) {
        const tgblas_view source = tgblas_triangle_column(*from, triangle, j),
                          target = tgblas_triangle_column(*to, triangle, j);
        tgblas_copy_by_lines(job, &source, &target);
    }
}

/* Uploads a few bytes of ours where no kernel can write them. A graph would keep their address. */
TGBLAS_COLD void tgblas_send(tgblas_job *job, void *to, const void *from, size_t bytes) {
    if (tgblas_ok(job) && job->visit.ctx->recording) tgblas_insist(job, false);
    tgblas_copy_bytes(&job->visit, to, from, bytes);
    tgblas_wait(&job->visit);
}

/* Room in scratch for `count` matrices like v's, with its triangle. */
static inline tgblas_view tgblas_temporary_like(tgblas_job *job, const tgblas_view *v,
                                                int64_t count) {
    tgblas_view room = tgblas_temporary(job, v->type, v->rows, v->cols, count);
    room.marks = v->marks & (TGBLAS_TRIANGLE | TGBLAS_UNIT);
    return room;
}

/* v as it is seen, tight and column-major, in scratch. One matrix may be repeated `count` times. */
TGBLAS_COLD tgblas_view tgblas_packed(tgblas_job *job, const tgblas_view *v, int64_t count) {
    const tgblas_view room = tgblas_temporary_like(job, v, count);
    tgblas_copy_view(job, v, &room);
    return room;
}

#endif
