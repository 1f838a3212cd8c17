/* cuBLAS's batched factorisations on LAPACK. A NULL pivot array means no pivoting. */
#ifndef TGBLAS_BACKEND_HOST_BLAS_LAPACK_H
#define TGBLAS_BACKEND_HOST_BLAS_LAPACK_H

#include "batched.h"

/* The 1-based index of the first zero on a diagonal, or 0: LAPACK's info. */
static inline int32_t tgblas_first_zero(tgblas_type t, int64_t n, const void *A, int64_t lda) {
    for (int32_t j = 0; j < n; j++)
        if (tgblas_is_zero(tgblas_load(t, A, j + j * lda))) return j + 1;
    return 0;
}

/* For a host-side info: 0, or minus the position of the first argument that is wrong. */
static inline tgblas_arg_errors
tgblas_blame_argument(int *info, const tgblas_arg_errors *by_position, int32_t count) {
    if (!info) return TGBLAS_BAD_POINTER;
    *info = 0;
    for (int32_t i = 0; i < count; i++) {
        if (!by_position[i]) continue;
        *info = -(i + 1);
        return by_position[i];
    }
    return 0;
}

static inline tgblas_arg_errors tgblas_check_pivots(const int *pivots, int64_t n, int64_t count) {
    for (int64_t i = 0; pivots && i < n * count; i++)
        if (pivots[i] < 1 || pivots[i] > n) return TGBLAS_BAD_PIVOT;
    return 0;
}

TGBLAS_FORTRAN_SDCZ(getrf, tgblas_f_int, tgblas_f_int, tgblas_f_out, tgblas_f_int, int32_t *,
                    int32_t *)

TGBLAS_FORTRAN_SDCZ(getf2, tgblas_f_int, tgblas_f_int, tgblas_f_out, tgblas_f_int, int32_t *,
                    int32_t *)
TGBLAS_FORTRAN_SDCZ(laswp, tgblas_f_int, tgblas_f_out, tgblas_f_int, tgblas_f_int, tgblas_f_int,
                    tgblas_f_int, tgblas_f_int)

/* getrf for m >= n, without its info. From 10,000 elements OpenBLAS's own getrf uses threads, and
 * then takes up to 4 MiB of the caller's stack. So larger matrices are factored recursively here,
 * and only trsm and gemm use threads. */
static inline void tgblas_host_getrf(tgblas_type t, int64_t m, int64_t n, void *A, int64_t lda,
                                     int32_t *pivots) {
    const bool is_small = m * n < 10000;
    if (is_small || n <= 16) {
        int32_t info = 0;
        (is_small ? tgblas_f_getrf(t) : tgblas_f_getf2(t))(TGBLAS_F(m), TGBLAS_F(n), A,
                                                           TGBLAS_F(lda), pivots, &info);
        return;
    }
    const int64_t left = tgblas_ceil_div(n, 16) * 8, right = n - left;
    void *beside = tgblas_at(t, A, left * lda), *rest = tgblas_at(t, beside, left);
    tgblas_host_getrf(t, m, left, A, lda, pivots);
    tgblas_f_laswp(t)(TGBLAS_F(right), beside, TGBLAS_F(lda), TGBLAS_F(1), TGBLAS_F(left), pivots,
                      TGBLAS_F(1));
    tgblas_f_trsm(t)("L", "L", "N", "U", TGBLAS_F(left), TGBLAS_F(right), TGBLAS_F_REAL(t, 1), A,
                     TGBLAS_F(lda), beside, TGBLAS_F(lda), 1, 1, 1, 1);
    tgblas_f_gemm(t)("N", "N", TGBLAS_F(m - left), TGBLAS_F(right), TGBLAS_F(left),
                     TGBLAS_F_REAL(t, -1), tgblas_at(t, A, left), TGBLAS_F(lda), beside,
                     TGBLAS_F(lda), TGBLAS_F_REAL(t, 1), rest, TGBLAS_F(lda), 1, 1);
    tgblas_host_getrf(t, m - left, right, rest, lda, pivots + left);
    for (int64_t i = left; i < n; i++) pivots[i] += (int32_t)left;
    tgblas_f_laswp(t)(TGBLAS_F(left), A, TGBLAS_F(lda), TGBLAS_F(left + 1), TGBLAS_F(n), pivots,
                      TGBLAS_F(1));
}

static inline int32_t tgblas_host_lu(tgblas_type t, cublasHandle_t h, int64_t n, void *A,
                                     int64_t lda, int32_t *pivots) {
    if (pivots) tgblas_host_getrf(t, n, n, A, lda, pivots);
    for (int64_t j = 0; j < n && !pivots; j++) {
        void *corner = tgblas_at(t, A, j + j * lda);
        const tgblas_number pivot = tgblas_load(t, corner, 0);
        if (tgblas_is_zero(pivot)) continue;
        for (int64_t i = 1; i < n - j; i++)
            tgblas_store(t, corner, i, tgblas_divide(tgblas_load(t, corner, i), pivot));
        (void)tgblas_host_ger(false, t, h, n - j - 1, n - j - 1, TGBLAS_F_REAL(t, -1),
                              tgblas_at(t, corner, 1), 1, tgblas_at(t, corner, lda), lda,
                              tgblas_at(t, corner, lda + 1), lda);
    }
    return tgblas_first_zero(t, n, A, lda);
}

/* B = op(A)^-1 B, from the factors of A. */
static inline void tgblas_host_lu_solve(tgblas_type t, cublasHandle_t h, cublasOperation_t trans,
                                        int64_t n, int64_t nrhs, const void *A, int64_t lda,
                                        const int32_t *pivots, void *B, int64_t ldb) {
    const bool plain = trans == CUBLAS_OP_N;
    for (int64_t i = 0; pivots && plain && i < n; i++)
        (void)tgblas_host_swap_64(t, h, nrhs, tgblas_at(t, B, i), ldb,
                                  tgblas_at(t, B, pivots[i] - 1), ldb);
    for (int32_t pass = 0; pass < 2; pass++) {
        const bool lower = plain == (pass == 0);
        (void)tgblas_host_trsm_64(t, h, CUBLAS_SIDE_LEFT,
                                  lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER, trans,
                                  lower ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT, n, nrhs,
                                  TGBLAS_F_REAL(t, 1), A, lda, B, ldb);
    }
    for (int64_t i = n - 1; pivots && !plain && i >= 0; i--)
        (void)tgblas_host_swap_64(t, h, nrhs, tgblas_at(t, B, i), ldb,
                                  tgblas_at(t, B, pivots[i] - 1), ldb);
}

static inline int32_t tgblas_host_lu_invert(tgblas_type t, cublasHandle_t h, int64_t n,
                                            const void *A, int64_t lda, const int32_t *pivots,
                                            void *C, int64_t ldc) {
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = 0; i < n; i++)
            tgblas_store(t, C, i + j * ldc, tgblas_number_of(i == j, 0));
    tgblas_host_lu_solve(t, h, CUBLAS_OP_N, n, n, A, lda, pivots, C, ldc);
    return tgblas_first_zero(t, n, A, lda);
}

static inline cublasStatus_t tgblas_host_getrfBatched(tgblas_type t, cublasHandle_t h, int64_t n,
                                                      const void *A, int64_t lda, int *pivots,
                                                      int *info, int64_t count) {
    const tgblas_arg_errors errors = tgblas_check_matrix(n, n, lda) | tgblas_check_size(count) |
                                     tgblas_error_if(pivots && !info, TGBLAS_BAD_POINTER);
    for (int64_t i = 0; tgblas_may_run(h, errors) && i < count; i++) {
        const int32_t found =
            tgblas_host_lu(t, h, n, tgblas_pointer_at(A, i), lda, pivots ? pivots + i * n : NULL);
        if (info) info[i] = found;
    }
    return tgblas_status_from_errors(h, errors);
}

static inline cublasStatus_t tgblas_host_getrsBatched(tgblas_type t, cublasHandle_t h,
                                                      cublasOperation_t trans, int64_t n,
                                                      int64_t nrhs, const void *A, int64_t lda,
                                                      const int *pivots, const void *B, int64_t ldb,
                                                      int *info, int64_t count) {
    const tgblas_arg_errors by_position[] = {tgblas_check_op(trans),
                                             tgblas_check_size(n),
                                             tgblas_check_size(nrhs),
                                             0,
                                             tgblas_check_matrix(n, n, lda),
                                             0,
                                             0,
                                             tgblas_check_matrix(n, nrhs, ldb),
                                             0,
                                             tgblas_check_size(count)};
    tgblas_arg_errors errors = tgblas_blame_argument(info, by_position, 10);
    if (tgblas_may_run(h, errors)) errors = tgblas_check_pivots(pivots, n, count);
    for (int64_t i = 0; tgblas_may_run(h, errors) && i < count; i++)
        tgblas_host_lu_solve(t, h, trans, n, nrhs, tgblas_pointer_at(A, i), lda,
                             pivots ? pivots + i * n : NULL, tgblas_pointer_at(B, i), ldb);
    return tgblas_status_from_errors(h, errors);
}

static inline cublasStatus_t tgblas_host_getriBatched(tgblas_type t, cublasHandle_t h, int64_t n,
                                                      const void *A, int64_t lda, const int *pivots,
                                                      const void *C, int64_t ldc, int *info,
                                                      int64_t count) {
    tgblas_arg_errors errors = tgblas_check_matrix(n, n, lda) | tgblas_check_matrix(n, n, ldc) |
                               tgblas_check_size(count) |
                               tgblas_error_if(count && !info, TGBLAS_BAD_POINTER);
    if (tgblas_may_run(h, errors)) errors = tgblas_check_pivots(pivots, n, count);
    for (int64_t i = 0; tgblas_may_run(h, errors) && i < count; i++)
        info[i] =
            tgblas_host_lu_invert(t, h, n, tgblas_pointer_at(A, i), lda,
                                  pivots ? pivots + i * n : NULL, tgblas_pointer_at(C, i), ldc);
    return tgblas_status_from_errors(h, errors);
}

static inline cublasStatus_t tgblas_host_matinvBatched(tgblas_type t, cublasHandle_t h, int64_t n,
                                                       const void *A, int64_t lda, const void *C,
                                                       int64_t ldc, int *info, int64_t count) {
    enum { TGBLAS_LARGEST = 32 }; /* cuBLAS's limit */
    const tgblas_arg_errors errors = tgblas_check_matrix(n, n, lda) |
                                     tgblas_check_matrix(n, n, ldc) | tgblas_check_size(count) |
                                     tgblas_error_if(n > TGBLAS_LARGEST, TGBLAS_BAD_MATINV) |
                                     tgblas_error_if(count && !info, TGBLAS_BAD_POINTER);
    for (int64_t i = 0; tgblas_may_run(h, errors) && i < count; i++) {
        tgblas_number factors[TGBLAS_LARGEST * TGBLAS_LARGEST];
        int32_t pivots[TGBLAS_LARGEST];
        for (int64_t j = 0; j < n; j++)
            (void)tgblas_host_copy_64(t, h, n, tgblas_at(t, tgblas_pointer_at(A, i), j * lda), 1,
                                      tgblas_at(t, factors, j * TGBLAS_LARGEST), 1);
        (void)tgblas_host_lu(t, h, n, factors, TGBLAS_LARGEST, pivots);
        info[i] = tgblas_host_lu_invert(t, h, n, factors, TGBLAS_LARGEST, pivots,
                                        tgblas_pointer_at(C, i), ldc);
    }
    return tgblas_status_from_errors(h, errors);
}

TGBLAS_FORTRAN_SDCZ(geqrf, tgblas_f_int, tgblas_f_int, tgblas_f_out, tgblas_f_int, tgblas_f_out,
                    tgblas_f_out, tgblas_f_int, int32_t *)
TGBLAS_FORTRAN_HERMITIAN(ungqr, orgqr, tgblas_f_int, tgblas_f_int, tgblas_f_int, tgblas_f_out,
                         tgblas_f_int, tgblas_f_in, tgblas_f_out, tgblas_f_int, int32_t *)
TGBLAS_FORTRAN_HERMITIAN(unmqr, ormqr, tgblas_f_flag, tgblas_f_flag, tgblas_f_int, tgblas_f_int,
                         tgblas_f_int, tgblas_f_out, tgblas_f_int, tgblas_f_in, tgblas_f_out,
                         tgblas_f_int, tgblas_f_out, tgblas_f_int, int32_t *, size_t, size_t)

/* The lwork with which LAPACK's QR routines use a block size of 32. ormqr also keeps a 65x64 matrix
 * in its workspace. */
static inline int64_t tgblas_qr_workspace(int64_t cols) {
    return tgblas_min(32 * tgblas_max(cols, 1) + 4160, INT32_MAX);
}

static inline cublasStatus_t tgblas_host_geqrfBatched(tgblas_type t, cublasHandle_t h, int64_t m,
                                                      int64_t n, const void *A, int64_t lda,
                                                      const void *tau, int *info, int64_t count) {
    const tgblas_arg_errors by_position[] = {
        tgblas_check_size(m),    tgblas_check_size(n), 0, tgblas_check_matrix(m, n, lda), 0, 0,
        tgblas_check_size(count)};
    const tgblas_arg_errors errors = tgblas_blame_argument(info, by_position, 7);
    if (!tgblas_may_run(h, errors)) return tgblas_status_from_errors(h, errors);
    const int64_t lwork = tgblas_qr_workspace(n);
    void *work = malloc((size_t)(lwork * tgblas_size_of(t)));
    if (!work) return tgblas_status_from_errors(h, TGBLAS_NO_MEMORY);
    for (int64_t i = 0; i < count; i++)
        tgblas_f_geqrf(t)(TGBLAS_F(m), TGBLAS_F(n), tgblas_pointer_at(A, i), TGBLAS_F(lda),
                          tgblas_pointer_at(tau, i), work, TGBLAS_F(lwork), info);
    free(work);
    return CUBLAS_STATUS_SUCCESS;
}

/* Built from QR and a triangular solve, because LAPACK's gels reports a zero matrix as solved. */
static inline cublasStatus_t tgblas_host_gelsBatched(tgblas_type t, cublasHandle_t h,
                                                     cublasOperation_t trans, int64_t m, int64_t n,
                                                     int64_t nrhs, const void *A, int64_t lda,
                                                     const void *C, int64_t ldc, int *info,
                                                     int *each_info, int64_t count) {
    const tgblas_arg_errors by_position[] = {tgblas_check_op(trans),
                                             tgblas_check_size(m),
                                             tgblas_check_size(n),
                                             tgblas_check_size(nrhs),
                                             0,
                                             tgblas_check_matrix(m, n, lda),
                                             0,
                                             tgblas_check_matrix(m, nrhs, ldc),
                                             0,
                                             0,
                                             tgblas_check_size(count)};
    const tgblas_arg_errors errors =
        tgblas_blame_argument(info, by_position, 11) |
        tgblas_error_if(m < n || trans != CUBLAS_OP_N, TGBLAS_NO_SUCH_CASE);
    if (!tgblas_may_run(h, errors)) return tgblas_status_from_errors(h, errors);
    const int64_t lwork = tgblas_qr_workspace(tgblas_max(n, nrhs));
    void *tau = malloc((size_t)((n + lwork) * tgblas_size_of(t))), *work = tgblas_at(t, tau, n);
    if (!tau) return tgblas_status_from_errors(h, TGBLAS_NO_MEMORY);
    for (int64_t i = 0; i < count; i++) {
        void *a = tgblas_pointer_at(A, i), *c = tgblas_pointer_at(C, i);
        tgblas_f_geqrf(t)(TGBLAS_F(m), TGBLAS_F(n), a, TGBLAS_F(lda), tau, work, TGBLAS_F(lwork),
                          info);
        tgblas_f_unmqr(t)("L", tgblas_is_complex(t) ? "C" : "T", TGBLAS_F(m), TGBLAS_F(nrhs),
                          TGBLAS_F(n), a, TGBLAS_F(lda), tau, c, TGBLAS_F(ldc), work,
                          TGBLAS_F(lwork), info, 1, 1);
        (void)tgblas_host_trsm_64(t, h, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_N,
                                  CUBLAS_DIAG_NON_UNIT, n, nrhs, TGBLAS_F_REAL(t, 1), a, lda, c,
                                  ldc);
        if (each_info) each_info[i] = tgblas_first_zero(t, n, a, lda);
    }
    free(tau);
    return CUBLAS_STATUS_SUCCESS;
}

#endif
