/* Triangular products and solves on the host. BLAS does them, and plain loops do the fix-up, banded
 * solves, and any call whose workspace cannot be reserved. */
#ifndef TGBLAS_OPS_TRIANGULAR_HOST_H
#define TGBLAS_OPS_TRIANGULAR_HOST_H

#include "../../backend/host/elements.h"
#include "blas.h"

static inline tgblas_triangular_path tgblas_select_trmm_trsm(const tgblas_triangular *t) {
    (void)t;
    return TGBLAS_TRIANGULAR_BLAS_FIX_UP;
}

static inline tgblas_triangular_path tgblas_select_trsv(const tgblas_triangular *t) {
    return tgblas_has_complex_division(t) ? TGBLAS_TRIANGULAR_BLAS_FIX_UP : TGBLAS_TRIANGULAR_BLAS;
}

/* Column j of matrix k. A solve goes down the rows and a product goes up, so either can work in
 * place. */
static inline void tgblas_host_triangle_column(const tgblas_trmm_trsm_desc *desc, int64_t j,
                                               int64_t k) {
    for (int64_t done = 0; done < desc->n; done++) {
        const int64_t i = desc->solves ? done : desc->n - 1 - done;
        tgblas_number x = tgblas_host_read(&desc->b, i, j, k);
        if (desc->solves) x = tgblas_host_term(&desc->alpha, 0, 0, k, desc->to.type, x);
        if (!desc->solves && !desc->unit) x = tgblas_times(tgblas_host_read(&desc->a, i, i, k), x);
        for (int64_t p = tgblas_max(i - desc->below, 0); p < i; p++) {
            const tgblas_number term =
                tgblas_times(tgblas_host_read(&desc->a, i, p, k),
                             tgblas_host_read(desc->solves ? &desc->to : &desc->b, p, j, k));
            x = tgblas_plus(x, tgblas_scaled(term, desc->solves ? -1 : 1));
        }

        if (desc->solves && !desc->unit)
            x = tgblas_host_divide(desc->to.type, x, tgblas_host_read(&desc->a, i, i, k));
        if (!desc->solves || tgblas_is_zero(tgblas_host_read(&desc->alpha, 0, 0, k)))
            x = tgblas_host_term(&desc->alpha, 0, 0, k, desc->to.type, x);
        tgblas_store(desc->to.type, tgblas_element(&desc->to, i, j, k), 0, x);
    }
}

/* Whether the first n elements of column j of matrix k are all finite. */
static inline bool tgblas_host_is_finite(const tgblas_operand *x, int64_t n, int64_t j, int64_t k) {
    const void *first = tgblas_element(x, 0, j, k);
    const int64_t parts = tgblas_is_complex(x->type) ? 2 : 1;
    bool finite = true;
    for (int64_t part = 0; part < parts; part++)
        for (int64_t i = 0, at = part; i < n; i++, at += parts * x->stride[0])
            finite &= tgblas_is_double(x->type) ? isfinite(((const double *)first)[at]) != 0
                                                : isfinite(((const float *)first)[at]) != 0;
    return finite;
}

/* False if BLAS divides by a complex diagonal element whose square overflows or underflows. */
static inline bool tgblas_host_divides_safely(const tgblas_trmm_trsm_desc *desc, int64_t k) {
    const double limit = tgblas_is_double(desc->a.type) ? 0x1p500 : 0x1p60;
    for (int64_t i = 0;
         i < desc->n && desc->solves && !desc->unit && tgblas_is_complex(desc->a.type); i++) {
        const tgblas_number a = tgblas_host_read(&desc->a, i, i, k);
        if (isnan(a.re) || isnan(a.im)) continue;
        const double size = fmax(fabs(a.re), fabs(a.im));
        if (size > limit || size < 1 / limit) return false;
    }
    return true;
}

/* If a column of b starts with NaN, as for a matrix that has failed, BLAS's solution is already all
 * NaN, and needs no fix-up. */
static inline bool tgblas_host_solves_to_nan(const tgblas_trmm_trsm_desc *desc, int64_t j,
                                             int64_t k) {
    const tgblas_number top = tgblas_host_read(&desc->b, 0, j, k);
    return desc->is_fix_up && desc->solves && desc->below >= desc->n - 1 && isnan(top.re) &&
           (!tgblas_is_complex(desc->b.type) || isnan(top.im)) &&
           !tgblas_is_zero(tgblas_host_read(&desc->alpha, 0, 0, k));
}

static inline cublasStatus_t tgblas_run_trmm_trsm_kernel(tgblas_device *device,
                                                         const tgblas_trmm_trsm_desc *desc) {
    for (int64_t k = 0; k < desc->count && !device->handle->recording; k++) {
        const bool trusts_finite = desc->is_fix_up && tgblas_host_divides_safely(desc, k);
        for (int64_t j = 0; j < desc->columns; j++)
            if (!tgblas_host_solves_to_nan(desc, j, k) &&
                (!trusts_finite || !tgblas_host_is_finite(&desc->to, desc->n, j, k)))
                tgblas_host_triangle_column(desc, j, k);
    }
    return CUBLAS_STATUS_SUCCESS;
}

static inline cublasStatus_t tgblas_run_triangular(tgblas_call *call, const tgblas_triangular *t,
                                                   tgblas_triangular_path path) {
    (void)path;
    const tgblas_trmm_trsm_desc desc = tgblas_trmm_trsm_desc_of(t, NULL);
    return TGBLAS_RUN(call, tgblas_run_trmm_trsm_kernel, &desc);
}

/* OpenBLAS's trmv reads only the triangle. */
static inline void tgblas_dispatch_trmv(tgblas_call *call, const tgblas_triangular *t) {
    tgblas_trmv_trsv_by_blas(call, false, t->A, t->B);
}

#endif
