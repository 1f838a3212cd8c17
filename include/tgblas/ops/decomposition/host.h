/* What the decompositions share on the host. LAPACK works on one matrix of the batch at a time, in
 * contiguous column-major buffers. These functions fill them, and deliver the results. */
#ifndef TGBLAS_OPS_DECOMPOSITION_HOST_H
#define TGBLAS_OPS_DECOMPOSITION_HOST_H

#include "../../backend/host/blas/spectral.h"
#include "../elementwise/copy.h"
#include "../solver/host.h"
#include "desc.h"

TGBLAS_COLD void tgblas_allocate_lapack_work(tgblas_call *call, tgblas_type type,
                                             tgblas_lapack_work *work) {
    tgblas_need_lapack_size(call, tgblas_max(work->lwork, work->lrwork));
    tgblas_place_lapack_work(type, work,
                             tgblas_workspace(call, tgblas_lapack_work_bytes(type, work)));
}

/* Whether the loop over the batch goes on to matrix k. Recording a graph runs nothing. */
static inline bool tgblas_host_continues(const tgblas_call *call, int64_t k, int64_t count) {
    return k < count && tgblas_ok(call) && !call->handle->recording;
}

/* Matrix k of a batch, or the one matrix that the batch shares. */
static inline tgblas_view tgblas_host_item(const tgblas_view *v, int64_t k) {
    return tgblas_item(*v, v->count > 1 ? k : 0);
}

/* Up to this many elements, setting up a general copy takes longer than a loop. */
enum { TGBLAS_HOST_LOOP_MAX_ELEMENTS = 256 };

/* tgblas_copy_view for one matrix, where `to` is whole or a lower triangle. */
TGBLAS_NOINLINE void tgblas_host_copy_item(tgblas_call *call, const tgblas_view *from,
                                           const tgblas_view *to) {
    if (to->rows * to->cols > TGBLAS_HOST_LOOP_MAX_ELEMENTS) {
        tgblas_copy_view(call, from, to);
        return;
    }
    const double sign = (from->flags ^ to->flags) & TGBLAS_CONJUGATED ? -1 : 1;
    for (int64_t j = 0; j < to->cols; j++) {
        for (int64_t i = to->flags & TGBLAS_LOWER ? j : 0; i < to->rows; i++) {
            const tgblas_number x =
                tgblas_load(to->type, from->data, i * from->row_stride + j * from->col_stride);
            tgblas_store(to->type, to->data, i * to->row_stride + j * to->col_stride,
                         tgblas_number_of(x.re, sign * x.im));
        }
    }
}

static inline void tgblas_host_load_item(tgblas_call *call, const tgblas_view *batch, int64_t k,
                                         const tgblas_view *buffer) {
    const tgblas_view item = tgblas_host_item(batch, k);
    tgblas_host_copy_item(call, &item, buffer);
}

/* Copies a buffer to matrix k of an output, if that is wanted. A failed matrix gets NaN. */
static inline void tgblas_host_store_item(tgblas_call *call, const tgblas_view *buffer,
                                          const tgblas_view *batch, int64_t k, bool failed) {
    if (!tgblas_is_wanted(batch)) return;
    const tgblas_view item = tgblas_host_item(batch, k);
    if (!failed) {
        tgblas_host_copy_item(call, buffer, &item);
        return;
    }
    const tgblas_operand to = tgblas_operand_of(&item);
    tgblas_host_fill(&to, 0, item.rows, item.cols, TGBLAS_EVERYWHERE, true);
}

static inline bool tgblas_host_all_finite(const tgblas_view *buffer) {
    const tgblas_operand x = tgblas_operand_of(buffer);
    return tgblas_scan_columns(&x, 0, buffer->rows, buffer->cols, NULL) == buffer->cols;
}

static inline void tgblas_host_report(const tgblas_decomposition *d, int64_t k, bool failed) {
    if (d->info) d->info[k] = failed;
    if (failed) tgblas_raise_error_at(d->error_flag, k, 0);
}

/* Multiplies column j of a buffer, or of its transpose. */
static inline void tgblas_host_scale_column(const tgblas_view *v, int64_t j, tgblas_number factor) {
    if (factor.re == 1 && factor.im == 0) return;
    for (int64_t i = 0, at = j * v->col_stride; i < v->rows; i++, at += v->row_stride) {
        const tgblas_number x = tgblas_load(v->type, v->data, at);
        tgblas_store(v->type, v->data, at,
                     tgblas_number_of(x.re * factor.re - x.im * factor.im,
                                      x.re * factor.im + x.im * factor.re));
    }
}

static inline double tgblas_squared_modulus(tgblas_number a) { return a.re * a.re + a.im * a.im; }

/* Applies the sign rule of arguments.h to each column of `vectors`. The same column of `partners`,
 * unless that is NULL, is multiplied by the inverse. */
TGBLAS_COLD void tgblas_host_choose_signs(const tgblas_view *vectors, const tgblas_view *partners) {
    const tgblas_type type = vectors->type;
    const int64_t stride = vectors->row_stride;
    for (int64_t j = 0; j < vectors->cols; j++) {
        void *column = tgblas_at(type, vectors->data, j * vectors->col_stride);
        double largest = 0;
        for (int64_t i = 0; i < vectors->rows; i++) {
            const double square = tgblas_squared_modulus(tgblas_load(type, column, i * stride));
            if (square > largest) largest = square;
        }
        int64_t at = 0;
        while (tgblas_squared_modulus(tgblas_load(type, column, at)) < 0.99 * 0.99 * largest)
            at += stride;
        const tgblas_number chosen = tgblas_load(type, column, at);
        const double size = tgblas_modulus(chosen), re = chosen.re / size, im = chosen.im / size;
        tgblas_host_scale_column(vectors, j, tgblas_number_of(re, -im));
        tgblas_store(type, column, at, tgblas_number_of(size, 0));
        if (partners) tgblas_host_scale_column(partners, j, tgblas_number_of(re, im));
    }
}

#endif
