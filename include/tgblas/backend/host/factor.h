/* Factorisations by LAPACK; see ../solver_work.h. */
#ifndef TGBLAS_BACKEND_HOST_FACTOR_H
#define TGBLAS_BACKEND_HOST_FACTOR_H

#include "../solver_work.h"
#include "blas/lapack.h"
#include "device.h"
#include "magnitudes.h"

/* At this many rows, the rounding errors of OpenBLAS 0.3.21's geqrf reach a quarter of the rank
 * test's tolerance on constant columns. They grow in proportion. */
enum { TGBLAS_LIBRARY_QR_ROWS = 1024 };

TGBLAS_FORTRAN_SDCZ(potrf, tgblas_f_flag, tgblas_f_int, tgblas_f_out, tgblas_f_int, int32_t *,
                    size_t)

/* Whether the elements are finite, and would need no TGBLAS_HEADROOM after growing by 2^growth. */
static inline bool tgblas_has_headroom(tgblas_type t, const void *x, int64_t n, int64_t growth) {
    const double largest = tgblas_is_double(t) ? DBL_MAX : (double)FLT_MAX;
    return growth < 58 && tgblas_is_at_most(tgblas_asum_filter(t, x, n),
                                            largest / (double)((int64_t)TGBLAS_HEADROOM << growth));
}

static inline void tgblas_scale_column(tgblas_type t, void *x, int64_t n, double by) {
    for (int64_t i = 0; i < n; i++) tgblas_store(t, x, i, tgblas_scaled(tgblas_load(t, x, i), by));
}

/* Returns the first of the columns of matrix k that is not finite, or else `cols`. With `scaled`,
 * it divides each column that lacks headroom, and notes there which ones it did. */
static inline int64_t tgblas_scan_columns(const tgblas_operand *l, int64_t k, int64_t rows,
                                          int64_t cols, bool *scaled) {
    int64_t first = cols;
    if (scaled) memset(scaled, 0, (size_t)cols);
    if (l->stride[1] == rows &&
        tgblas_has_headroom(l->type, tgblas_element(l, 0, 0, k), rows * cols, 0))
        return first;
    for (int64_t j = 0; j < first; j++) {
        void *column = tgblas_element(l, 0, j, k);
        if (tgblas_has_headroom(l->type, column, rows, 0)) continue;
        for (int64_t i = 0; i < rows && j < first; i++)
            if (!tgblas_has_finite_parts(tgblas_load(l->type, column, i))) first = j;
        if (!scaled || j == first) continue;
        tgblas_scale_column(l->type, column, rows, 1 / (double)TGBLAS_HEADROOM);
        scaled[j] = true;
    }
    return first;
}

/* The room has QR's n scalars, `length` elements of workspace, and a bool for each column of a and
 * b. Returns the first column that is known to fail, from 0, or else n. */
static inline int64_t tgblas_host_factor(const tgblas_solver_desc *w, int64_t k, void *room,
                                         int64_t length) {
    const tgblas_type t = w->a.type;
    const int64_t m = w->m, n = w->n, lda = n > 1 ? w->a.stride[1] : m,
                  ldb = w->sides > 1 ? w->b.stride[1] : m;
    void *a = tgblas_element(&w->a, 0, 0, k), *rest = tgblas_at(t, room, n);
    int32_t info = 0;
    if (w->method == TGBLAS_BY_CHOLESKY) {
        tgblas_f_potrf(t)("L", TGBLAS_F(n), a, TGBLAS_F(lda), &info, 1);
        return info ? info - 1 : n;
    }
    bool *scaled = (bool *)tgblas_at(t, rest, length);
    /* One sum usually shows that nothing can overflow: a step of LU at most triples an element. */
    const bool is_safe =
        lda == m && tgblas_has_headroom(t, a, m * n, w->method == TGBLAS_BY_LU ? 2 * n : 0);
    const int64_t finite = is_safe ? n : tgblas_scan_columns(&w->a, k, m, n, scaled);
    if (w->method == TGBLAS_BY_LU) {
        tgblas_host_getrf(t, m, n, a, lda, (int32_t *)tgblas_element(&w->pivots, 0, 0, k));
    } else {
        /* The columns from a NaN on cannot change the outcome, and x87 code is slow on NaNs. */
        void *b = tgblas_element(&w->b, 0, 0, k);
        for (int64_t j = 0; j < w->sides; j++) {
            scaled[n + j] = !tgblas_has_headroom(t, tgblas_at(t, b, j * ldb), m, 0);
            if (scaled[n + j])
                tgblas_scale_column(t, tgblas_at(t, b, j * ldb), m, 1 / (double)TGBLAS_HEADROOM);
        }
        tgblas_f_geqrf(t)(TGBLAS_F(m), TGBLAS_F(finite), a, TGBLAS_F(lda), room, rest,
                          TGBLAS_F(length), &info);
        tgblas_f_unmqr(t)("L", tgblas_is_complex(t) ? "C" : "T", TGBLAS_F(m), TGBLAS_F(w->sides),
                          TGBLAS_F(finite), a, TGBLAS_F(lda), room, b, TGBLAS_F(ldb), rest,
                          TGBLAS_F(length), &info, 1, 1);
        for (int64_t j = 0; j < w->sides; j++)
            if (scaled[n + j]) tgblas_scale_column(t, tgblas_at(t, b, j * ldb), m, TGBLAS_HEADROOM);
    }
    if (is_safe) return n;
    for (int64_t j = 0; j < finite; j++)
        if (scaled[j]) tgblas_scale_column(t, tgblas_at(t, a, j * lda), j + 1, TGBLAS_HEADROOM);
    return tgblas_scan_columns(&w->a, k, n, finite, NULL);
}

TGBLAS_COLD cublasStatus_t tgblas_device_factor(tgblas_device *device,
                                                const tgblas_solver_desc *work, void *room,
                                                size_t *bytes) {
    if ((work->m | work->sides | (work->n > 1 ? work->a.stride[1] : 0) |
         (work->sides > 1 ? work->b.stride[1] : 0)) > INT32_MAX)
        return tgblas_device_error(device, CUBLAS_STATUS_NOT_SUPPORTED, "a size is past INT_MAX");
    const int64_t length =
        work->method == TGBLAS_BY_QR ? tgblas_qr_workspace(tgblas_max(work->n, work->sides)) : 0;
    const tgblas_type t = work->a.type;
    *bytes = (size_t)((work->n + length) * tgblas_size_of(t) + work->n + work->sides);
    for (int64_t k = 0; room && k < work->count && !device->handle->recording; k++) {
        const int64_t j = tgblas_host_factor(work, k, room, length);
        if (j == work->n) continue;
        void *pivot = tgblas_element(&work->a, j, j, k);
        if (tgblas_has_finite_parts(tgblas_load(t, pivot, 0))) tgblas_store_nan(t, pivot);
    }
    return CUBLAS_STATUS_SUCCESS;
}

#endif
