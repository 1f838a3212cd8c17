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

static inline void tgblas_host_load_item(tgblas_call *call, const tgblas_view *batch, int64_t k,
                                         const tgblas_view *buffer) {
    const tgblas_view item = tgblas_host_item(batch, k);
    tgblas_copy_view(call, &item, buffer);
}

/* Copies a buffer to matrix k of an output, if that is wanted. A failed matrix gets NaN. */
static inline void tgblas_host_store_item(tgblas_call *call, const tgblas_view *buffer,
                                          const tgblas_view *batch, int64_t k, bool failed) {
    if (!tgblas_is_wanted(batch)) return;
    const tgblas_view item = tgblas_host_item(batch, k);
    const tgblas_operand to = tgblas_operand_of(&item);
    if (failed)
        tgblas_host_fill(&to, 0, item.rows, item.cols, TGBLAS_EVERYWHERE, true);
    else
        tgblas_copy_view(call, buffer, &item);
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
static inline void tgblas_host_scale_column(tgblas_call *call, const tgblas_view *v, int64_t j,
                                            tgblas_number factor) {
    if (factor.re != 1 || factor.im != 0)
        tgblas_scal(call, v->rows, tgblas_value(v->type, factor.re, factor.im),
                    tgblas_at(v->type, v->data, j * v->col_stride), v->row_stride);
}

static inline double tgblas_squared_modulus(tgblas_number a) { return a.re * a.re + a.im * a.im; }

/* Applies the sign rule of arguments.h to each column of `vectors`. The same column of `partners`,
 * unless that is NULL, is multiplied by the inverse. */
TGBLAS_COLD void tgblas_host_choose_signs(tgblas_call *call, const tgblas_view *vectors,
                                          const tgblas_view *partners) {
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
        tgblas_host_scale_column(call, vectors, j, tgblas_number_of(re, -im));
        tgblas_store(type, column, at, tgblas_number_of(size, 0));
        if (partners) tgblas_host_scale_column(call, partners, j, tgblas_number_of(re, im));
    }
}

#endif
