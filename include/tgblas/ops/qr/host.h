/* QR on the host, by LAPACK. impl.h says what a back end defines. */
#ifndef TGBLAS_OPS_QR_HOST_H
#define TGBLAS_OPS_QR_HOST_H

#include "../solver/host.h"

static inline tgblas_solver_path tgblas_select_unfused_qr(const tgblas_system *s) {
    (void)s;
    return TGBLAS_SOLVER_LIBRARY;
}

static inline tgblas_solver_path tgblas_select_qr(const tgblas_system *s) {
    return tgblas_select_unfused_qr(s);
}

static inline int64_t tgblas_lapack_qr_lwork(const tgblas_solver_desc *desc) {
    return tgblas_qr_workspace(tgblas_max(desc->n, desc->nrhs));
}

/* The workspace has tau, then LAPACK's own workspace, and then a bool for each column of a and b,
 * which says whether the column was scaled. */
static inline int64_t tgblas_lapack_qr(const tgblas_solver_desc *desc, int64_t k, void *workspace) {
    const tgblas_type type = desc->a.type;
    const int64_t m = desc->m, n = desc->n, nrhs = desc->nrhs, lda = tgblas_lapack_lda(desc),
                  ldb = nrhs > 1 ? desc->b.stride[1] : m, lwork = tgblas_lapack_qr_lwork(desc);
    void *a = tgblas_element(&desc->a, 0, 0, k), *b = tgblas_element(&desc->b, 0, 0, k),
         *tau = workspace, *work = tgblas_at(type, tau, n);
    bool *a_scaled = (bool *)tgblas_at(type, work, lwork), *b_scaled = a_scaled + n;

    const bool is_safe = lda == m && tgblas_has_headroom(type, a, m * n, 0);
    const int64_t finite = is_safe ? n : tgblas_scan_columns(&desc->a, k, m, n, a_scaled);
    for (int64_t j = 0; j < nrhs; j++) {
        b_scaled[j] = !tgblas_has_headroom(type, tgblas_at(type, b, j * ldb), m, 0);
        if (b_scaled[j])
            tgblas_scale_column(type, tgblas_at(type, b, j * ldb), m, 1 / (double)TGBLAS_HEADROOM);
    }

    /* Only the finite columns are factored. The rest cannot change info, and OpenBLAS's x87 code is
     * slow on NaNs. */
    int32_t info = 0;
    tgblas_f_geqrf(type)(TGBLAS_F(m), TGBLAS_F(finite), a, TGBLAS_F(lda), tau, work,
                         TGBLAS_F(lwork), &info);
    tgblas_f_unmqr(type)("L", tgblas_is_complex(type) ? "C" : "T", TGBLAS_F(m), TGBLAS_F(nrhs),
                         TGBLAS_F(finite), a, TGBLAS_F(lda), tau, b, TGBLAS_F(ldb), work,
                         TGBLAS_F(lwork), &info, 1, 1);

    for (int64_t j = 0; j < nrhs; j++)
        if (b_scaled[j]) tgblas_scale_column(type, tgblas_at(type, b, j * ldb), m, TGBLAS_HEADROOM);
    return is_safe ? n : tgblas_unscale_factors(desc, k, finite, a_scaled);
}

static inline void tgblas_run_qr(tgblas_call *call, const tgblas_system *s,
                                 tgblas_solver_path path) {
    (void)path;
    const tgblas_solver_desc desc = tgblas_solver_desc_of(s);
    const int64_t bytes =
        (desc.n + tgblas_lapack_qr_lwork(&desc)) * tgblas_size_of(desc.a.type) + desc.n + desc.nrhs;
    tgblas_factor_by_lapack(call, &desc, tgblas_lapack_qr, (size_t)bytes);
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
