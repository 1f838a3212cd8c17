/* QR on the host, by LAPACK. impl.h says what a back end defines. */
#ifndef TGBLAS_OPS_QR_HOST_H
#define TGBLAS_OPS_QR_HOST_H

#include "../decomposition/host.h"
#include "host_tsqr.h"

/* Copies R out of geqrf's result, with zeros below the diagonal. It multiplies back the columns
 * that tgblas_scan_columns has `scaled`. */
static inline void tgblas_host_extract_r(const tgblas_view *factors, const bool *scaled,
                                         const tgblas_view *r) {
    memset(r->data, 0, tgblas_bytes_of(r));
    for (int64_t j = 0; j < r->cols; j++) {
        const int64_t rows = tgblas_min(j + 1, r->rows);
        void *column = tgblas_at(r->type, r->data, j * r->rows);
        memcpy(column, tgblas_at(r->type, factors->data, j * factors->rows),
               (size_t)(rows * tgblas_size_of(r->type)));
        if (scaled[j]) tgblas_scale_column(r->type, column, rows, TGBLAS_HEADROOM);
    }
}

/* Where R's diagonal is negative, negates that row of R, and that column of q unless it is NULL. */
static inline void tgblas_host_make_diagonal_positive(const tgblas_view *q, const tgblas_view *r) {
    for (int64_t i = 0; i < r->rows; i++) {
        void *diagonal = tgblas_at(r->type, r->data, i + i * r->rows);
        const double value = tgblas_load(r->type, diagonal, 0).re;
        const tgblas_view row = tgblas_transposed(tgblas_submatrix(*r, i, i, 1, r->cols - i));
        if (value < 0) tgblas_host_scale_column(&row, 0, tgblas_number_of(-1, 0));
        if (value < 0 && q) tgblas_host_scale_column(q, i, tgblas_number_of(-1, 0));
        tgblas_store(r->type, diagonal, 0, tgblas_number_of(fabs(value), 0));
    }
}

TGBLAS_COLD void tgblas_run_qr(tgblas_call *call, const tgblas_decomposition *d) {
    const tgblas_type type = d->A.type;
    const int64_t m = d->A.rows, n = d->A.cols, k = tgblas_min(m, n),
                  lwork = tgblas_qr_workspace(n);
    const bool wants_q = tgblas_is_wanted(&d->left);
    tgblas_need_lapack_size(call, tgblas_max(m, n));
    const tgblas_view a = tgblas_temporary(call, type, m, n, 1),
                      q = tgblas_submatrix(a, 0, 0, m, k),
                      r = tgblas_temporary(call, type, k, n, 1);
    const tgblas_operand columns = tgblas_operand_of(&a);
    void *tau = tgblas_temporary(call, type, k + lwork, 1, 1).data, *work = tgblas_at(type, tau, k);
    bool *scaled = (bool *)tgblas_workspace(call, (size_t)n * sizeof(bool));
    for (int64_t item = 0; tgblas_host_continues(call, item, d->count); item++) {
        int32_t info = 0;
        tgblas_host_load_item(call, &d->A, item, &a);
        bool failed = tgblas_scan_columns(&columns, 0, m, n, scaled) < n;
        if (!failed) {
            tgblas_f_geqrf(type)(TGBLAS_F(m), TGBLAS_F(n), a.data, TGBLAS_F(m), tau, work,
                                 TGBLAS_F(lwork), &info);
            tgblas_host_extract_r(&a, scaled, &r);
            failed = !tgblas_host_all_finite(&r);
        }
        if (!failed && wants_q)
            tgblas_f_ungqr(type)(TGBLAS_F(m), TGBLAS_F(k), TGBLAS_F(k), a.data, TGBLAS_F(m), tau,
                                 work, TGBLAS_F(lwork), &info);
        if (!failed) tgblas_host_make_diagonal_positive(wants_q ? &q : NULL, &r);
        tgblas_host_store_item(call, &q, &d->left, item, failed);
        tgblas_host_store_item(call, &r, &d->right, item, failed);
    }
}

static inline bool tgblas_lstsq_by_kernel(tgblas_call *call, const tgblas_system *s) {
    (void)call, (void)s;
    return false;
}

static inline void tgblas_run_triangularise(tgblas_call *call, const tgblas_view *A,
                                            const tgblas_system *s) {
    tgblas_copy_view(call, A, &s->A);
    if (tgblas_tsqr_blocks(A->rows, A->cols) > 1)
        tgblas_tsqr(call, s);
    else
        tgblas_lapack_triangularise(call, s);
}

/* The terms add up to the norm of R's column, which is that of A's. */
static inline double tgblas_add_qr_term(const tgblas_solver_desc *desc, int64_t k, int64_t i,
                                        int64_t j, double sum, double size) {
    (void)desc, (void)k, (void)i, (void)j;
    return hypot(sum, size);
}

static inline void tgblas_run_qr_info(tgblas_call *call, const tgblas_system *s) {
    const tgblas_solver_desc desc = tgblas_solver_desc_of(s);
    const tgblas_failure_criteria criteria = {false, sqrt((double)tgblas_min(desc.m, 1024)),
                                              tgblas_add_qr_term};
    tgblas_host_compute_info(call, &desc, &criteria);
}

#endif
