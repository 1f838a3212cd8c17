/* Level 2 on OpenBLAS. */
#ifndef TGBLAS_BACKEND_HOST_BLAS_LEVEL2_H
#define TGBLAS_BACKEND_HOST_BLAS_LEVEL2_H

#include "level1.h"
#include "split_k.h"

/* The rows of column j that lie in a triangle of an n x n matrix. */
typedef struct {
    int64_t first, count;
} tgblas_rows;

static inline tgblas_rows tgblas_rows_in(cublasFillMode_t uplo, int64_t n, int64_t j) {
    const tgblas_rows lower = {j, n - j}, upper = {0, j + 1};
    return uplo == CUBLAS_FILL_MODE_LOWER ? lower : upper;
}

/* The arguments that end every y = alpha A x + beta y: x, incx, beta, y, incy, a flag's length. */
#define TGBLAS_F_PRODUCT tgblas_f_in, tgblas_f_int, tgblas_f_in, tgblas_f_out, tgblas_f_int, size_t

static inline tgblas_arg_errors tgblas_check_product(tgblas_type t, int64_t longer,
                                                     const void *alpha, int64_t incx,
                                                     const void *beta, int64_t incy) {
    return tgblas_check_span(t, longer, tgblas_min(incx, incy)) | tgblas_check_not_null(alpha) |
           tgblas_check_inc(incx) | tgblas_check_not_null(beta) | tgblas_check_inc(incy);
}

TGBLAS_FORTRAN_SDCZ(gemv, tgblas_f_flag, tgblas_f_int, tgblas_f_int, tgblas_f_in, tgblas_f_in,
                    tgblas_f_int, TGBLAS_F_PRODUCT)

/* cuBLAS's gemv accepts incx 0 and CUBLAS_OP_CONJG, though its manual promises neither. */
static inline cublasStatus_t tgblas_host_gemv_64(tgblas_type t, cublasHandle_t h,
                                                 cublasOperation_t trans, int64_t m, int64_t n,
                                                 const void *alpha, const void *A, int64_t lda,
                                                 const void *x, int64_t incx, const void *beta,
                                                 void *y, int64_t incy) {
    const tgblas_arg_errors errors =
        tgblas_check_flag((int32_t)trans, tgblas_is_complex(t) ? CUBLAS_OP_CONJG : CUBLAS_OP_C) |
        tgblas_check_matrix(m, n, lda) |
        tgblas_check_product(t, tgblas_max(m, n), alpha, incx ? incx : 1, beta, incy);
    if (!tgblas_may_run(h, errors) || m == 0 || n == 0) return tgblas_status_from_errors(h, errors);
    void *repeated = NULL;
    if (incx == 0) {
        const int64_t length = tgblas_max(m, n);
        repeated = malloc((size_t)(length * tgblas_size_of(t)));
        if (!repeated) return tgblas_status_from_errors(h, TGBLAS_NO_MEMORY);
        (void)tgblas_host_copy_64(t, h, length, x, 0, repeated, 1);
        x = repeated;
        incx = 1;
    }
    const bool plain = trans == CUBLAS_OP_N || trans == CUBLAS_OP_CONJG;
    tgblas_split_k_output output = tgblas_split_k_matrix(y, plain ? m : n, 1, 0);
    output.inc = tgblas_abs(incy);
    tgblas_split_k s = tgblas_split_k_of(
        t, plain ? n : m, plain ? TGBLAS_SERIAL_BLOCK : TGBLAS_SIMD_BLOCK, beta, output);
    while (tgblas_next_block(&s))
        tgblas_f_gemv(t)(tgblas_f_op(trans), TGBLAS_F(plain ? m : s.terms),
                         TGBLAS_F(plain ? s.terms : n), alpha,
                         tgblas_at(t, A, plain ? s.first * lda : s.first), TGBLAS_F(lda),
                         tgblas_subvector(t, x, s.k, incx, s.first, s.terms), TGBLAS_F(incx),
                         s.beta, y, TGBLAS_F(incy), 1);
    free(repeated);
    return tgblas_status_from_errors(h, s.errors);
}

TGBLAS_FORTRAN_SDCZ(gbmv, tgblas_f_flag, tgblas_f_int, tgblas_f_int, tgblas_f_int, tgblas_f_int,
                    tgblas_f_in, tgblas_f_in, tgblas_f_int, TGBLAS_F_PRODUCT)

static inline cublasStatus_t
tgblas_host_gbmv_64(tgblas_type t, cublasHandle_t h, cublasOperation_t trans, int64_t m, int64_t n,
                    int64_t kl, int64_t ku, const void *alpha, const void *A, int64_t lda,
                    const void *x, int64_t incx, const void *beta, void *y, int64_t incy) {
    const tgblas_arg_errors errors =
        tgblas_check_op(trans) | tgblas_check_size(m) | tgblas_check_band(kl, ku, n, lda) |
        tgblas_check_product(t, tgblas_max(m, n), alpha, incx, beta, incy);
    if (tgblas_may_run(h, errors))
        tgblas_f_gbmv(t)(tgblas_f_op(trans), TGBLAS_F(m), TGBLAS_F(n), TGBLAS_F(kl), TGBLAS_F(ku),
                         alpha, A, TGBLAS_F(lda), x, TGBLAS_F(incx), beta, y, TGBLAS_F(incy), 1);
    return tgblas_status_from_errors(h, errors);
}

#define TGBLAS_F_SYMV                                                                              \
    tgblas_f_flag, tgblas_f_int, tgblas_f_in, tgblas_f_in, tgblas_f_int, TGBLAS_F_PRODUCT
TGBLAS_FORTRAN_SDCZ(symv, TGBLAS_F_SYMV)
TGBLAS_FORTRAN_HERMITIAN(hemv, symv, TGBLAS_F_SYMV)

static inline cublasStatus_t tgblas_host_symv(bool hermitian, tgblas_type t, cublasHandle_t h,
                                              cublasFillMode_t uplo, int64_t n, const void *alpha,
                                              const void *A, int64_t lda, const void *x,
                                              int64_t incx, const void *beta, void *y,
                                              int64_t incy) {
    const tgblas_arg_errors errors = tgblas_check_uplo(uplo) | tgblas_check_matrix(n, n, lda) |
                                     tgblas_check_product(t, n, alpha, incx, beta, incy);
    if (tgblas_may_run(h, errors))
        (hermitian ? tgblas_f_hemv(t) : tgblas_f_symv(t))(tgblas_f_uplo(uplo), TGBLAS_F(n), alpha,
                                                          A, TGBLAS_F(lda), x, TGBLAS_F(incx), beta,
                                                          y, TGBLAS_F(incy), 1);
    return tgblas_status_from_errors(h, errors);
}
#define tgblas_host_symv_64(...) tgblas_host_symv(false, __VA_ARGS__)
#define tgblas_host_hemv_64(...) tgblas_host_symv(true, __VA_ARGS__)

TGBLAS_FORTRAN_HERMITIAN(hbmv, sbmv, tgblas_f_flag, tgblas_f_int, tgblas_f_int, tgblas_f_in,
                         tgblas_f_in, tgblas_f_int, TGBLAS_F_PRODUCT)

static inline cublasStatus_t tgblas_host_hbmv_64(tgblas_type t, cublasHandle_t h,
                                                 cublasFillMode_t uplo, int64_t n, int64_t k,
                                                 const void *alpha, const void *A, int64_t lda,
                                                 const void *x, int64_t incx, const void *beta,
                                                 void *y, int64_t incy) {
    const tgblas_arg_errors errors = tgblas_check_uplo(uplo) | tgblas_check_band(k, 0, n, lda) |
                                     tgblas_check_product(t, n, alpha, incx, beta, incy);
    if (tgblas_may_run(h, errors))
        tgblas_f_hbmv(t)(tgblas_f_uplo(uplo), TGBLAS_F(n), TGBLAS_F(k), alpha, A, TGBLAS_F(lda), x,
                         TGBLAS_F(incx), beta, y, TGBLAS_F(incy), 1);
    return tgblas_status_from_errors(h, errors);
}
#define tgblas_host_sbmv_64 tgblas_host_hbmv_64

TGBLAS_FORTRAN_HERMITIAN(hpmv, spmv, tgblas_f_flag, tgblas_f_int, tgblas_f_in, tgblas_f_in,
                         TGBLAS_F_PRODUCT)

static inline cublasStatus_t tgblas_host_hpmv_64(tgblas_type t, cublasHandle_t h,
                                                 cublasFillMode_t uplo, int64_t n,
                                                 const void *alpha, const void *AP, const void *x,
                                                 int64_t incx, const void *beta, void *y,
                                                 int64_t incy) {
    const tgblas_arg_errors errors = tgblas_check_uplo(uplo) | tgblas_check_size(n) |
                                     tgblas_check_product(t, n, alpha, incx, beta, incy);
    if (tgblas_may_run(h, errors))
        tgblas_f_hpmv(t)(tgblas_f_uplo(uplo), TGBLAS_F(n), alpha, AP, x, TGBLAS_F(incx), beta, y,
                         TGBLAS_F(incy), 1);
    return tgblas_status_from_errors(h, errors);
}
#define tgblas_host_spmv_64 tgblas_host_hpmv_64

/* The Fortran signature of a triangular routine, given the arguments that describe A's storage. */
#define TGBLAS_F_TRIANGULAR(...)                                                                   \
    tgblas_f_flag, tgblas_f_flag, tgblas_f_flag, tgblas_f_int, __VA_ARGS__, tgblas_f_out,          \
        tgblas_f_int, size_t, size_t, size_t

TGBLAS_FORTRAN_SDCZ(trmv, TGBLAS_F_TRIANGULAR(tgblas_f_in, tgblas_f_int))
TGBLAS_FORTRAN_SDCZ(trsv, TGBLAS_F_TRIANGULAR(tgblas_f_in, tgblas_f_int))

static inline cublasStatus_t tgblas_host_trmv(bool solve, tgblas_type t, cublasHandle_t h,
                                              cublasFillMode_t uplo, cublasOperation_t trans,
                                              cublasDiagType_t diag, int64_t n, const void *A,
                                              int64_t lda, void *x, int64_t incx) {
    const tgblas_arg_errors errors = tgblas_check_triangle(uplo, trans, diag) |
                                     tgblas_check_matrix(n, n, lda) | tgblas_check_inc(incx) |
                                     tgblas_check_span(t, n, incx);
    if (tgblas_may_run(h, errors))
        (solve ? tgblas_f_trsv(t) : tgblas_f_trmv(t))(tgblas_f_uplo(uplo), tgblas_f_op(trans),
                                                      tgblas_f_diag(diag), TGBLAS_F(n), A,
                                                      TGBLAS_F(lda), x, TGBLAS_F(incx), 1, 1, 1);
    return tgblas_status_from_errors(h, errors);
}
#define tgblas_host_trmv_64(...) tgblas_host_trmv(false, __VA_ARGS__)
#define tgblas_host_trsv_64(...) tgblas_host_trmv(true, __VA_ARGS__)

TGBLAS_FORTRAN_SDCZ(tbmv, TGBLAS_F_TRIANGULAR(tgblas_f_int, tgblas_f_in, tgblas_f_int))
TGBLAS_FORTRAN_SDCZ(tbsv, TGBLAS_F_TRIANGULAR(tgblas_f_int, tgblas_f_in, tgblas_f_int))

static inline cublasStatus_t tgblas_host_tbmv(bool solve, tgblas_type t, cublasHandle_t h,
                                              cublasFillMode_t uplo, cublasOperation_t trans,
                                              cublasDiagType_t diag, int64_t n, int64_t k,
                                              const void *A, int64_t lda, void *x, int64_t incx) {
    const tgblas_arg_errors errors = tgblas_check_triangle(uplo, trans, diag) |
                                     tgblas_check_band(k, 0, n, lda) | tgblas_check_inc(incx) |
                                     tgblas_check_span(t, n, incx);
    if (tgblas_may_run(h, errors))
        (solve ? tgblas_f_tbsv(t) : tgblas_f_tbmv(t))(tgblas_f_uplo(uplo), tgblas_f_op(trans),
                                                      tgblas_f_diag(diag), TGBLAS_F(n), TGBLAS_F(k),
                                                      A, TGBLAS_F(lda), x, TGBLAS_F(incx), 1, 1, 1);
    return tgblas_status_from_errors(h, errors);
}
#define tgblas_host_tbmv_64(...) tgblas_host_tbmv(false, __VA_ARGS__)
#define tgblas_host_tbsv_64(...) tgblas_host_tbmv(true, __VA_ARGS__)

TGBLAS_FORTRAN_SDCZ(tpmv, TGBLAS_F_TRIANGULAR(tgblas_f_in))
TGBLAS_FORTRAN_SDCZ(tpsv, TGBLAS_F_TRIANGULAR(tgblas_f_in))

static inline cublasStatus_t tgblas_host_tpmv(bool solve, tgblas_type t, cublasHandle_t h,
                                              cublasFillMode_t uplo, cublasOperation_t trans,
                                              cublasDiagType_t diag, int64_t n, const void *AP,
                                              void *x, int64_t incx) {
    const tgblas_arg_errors errors = tgblas_check_triangle(uplo, trans, diag) |
                                     tgblas_check_size(n) | tgblas_check_inc(incx) |
                                     tgblas_check_span(t, n, incx);
    if (tgblas_may_run(h, errors))
        (solve ? tgblas_f_tpsv(t) : tgblas_f_tpmv(t))(tgblas_f_uplo(uplo), tgblas_f_op(trans),
                                                      tgblas_f_diag(diag), TGBLAS_F(n), AP, x,
                                                      TGBLAS_F(incx), 1, 1, 1);
    return tgblas_status_from_errors(h, errors);
}
#define tgblas_host_tpmv_64(...) tgblas_host_tpmv(false, __VA_ARGS__)
#define tgblas_host_tpsv_64(...) tgblas_host_tpmv(true, __VA_ARGS__)

/* The start of a rank-one and of a rank-two update: n, alpha, x, incx and then y, incy. */
#define TGBLAS_F_RANK1 tgblas_f_int, tgblas_f_in, tgblas_f_in, tgblas_f_int
#define TGBLAS_F_RANK2 TGBLAS_F_RANK1, tgblas_f_in, tgblas_f_int

static inline tgblas_arg_errors tgblas_check_update(tgblas_type t, const void *alpha, int64_t m,
                                                    int64_t incx, int64_t n, int64_t incy) {
    return tgblas_check_span(t, m, incx) | tgblas_check_span(t, n, incy) |
           tgblas_check_product(t, n, alpha, incx, alpha, incy);
}

TGBLAS_FORTRAN_HERMITIAN(geru, ger, tgblas_f_int, TGBLAS_F_RANK2, tgblas_f_out, tgblas_f_int)
TGBLAS_FORTRAN_HERMITIAN(gerc, ger, tgblas_f_int, TGBLAS_F_RANK2, tgblas_f_out, tgblas_f_int)

static inline cublasStatus_t tgblas_host_ger(bool conjugate, tgblas_type t, cublasHandle_t h,
                                             int64_t m, int64_t n, const void *alpha, const void *x,
                                             int64_t incx, const void *y, int64_t incy, void *A,
                                             int64_t lda) {
    const tgblas_arg_errors errors =
        tgblas_check_matrix(m, n, lda) | tgblas_check_update(t, alpha, m, incx, n, incy);
    if (tgblas_may_run(h, errors))
        (conjugate ? tgblas_f_gerc(t) : tgblas_f_geru(t))(TGBLAS_F(m), TGBLAS_F(n), alpha, x,
                                                          TGBLAS_F(incx), y, TGBLAS_F(incy), A,
                                                          TGBLAS_F(lda));
    return tgblas_status_from_errors(h, errors);
}
#define tgblas_host_ger_64(...) tgblas_host_ger(false, __VA_ARGS__)
#define tgblas_host_geru_64(...) tgblas_host_ger(false, __VA_ARGS__)
#define tgblas_host_gerc_64(...) tgblas_host_ger(true, __VA_ARGS__)

/* A += alpha x y^T or alpha x y^H, on one triangle. OpenBLAS's syr, her and their rank-2 versions
 * skip a column whose factor is 0, and so lose its NaNs. Its ger does not. */
static inline void tgblas_host_ger_triangle(bool hermitian, tgblas_type t, cublasHandle_t h,
                                            cublasFillMode_t uplo, int64_t n, tgblas_number alpha,
                                            const void *x, int64_t incx, const void *y,
                                            int64_t incy, void *A, int64_t lda) {
    hermitian &= tgblas_is_complex(t);
    for (int64_t j = 0; j < n && !tgblas_is_zero(alpha); j++) {
        const tgblas_rows rows = tgblas_rows_in(uplo, n, j);
        (void)tgblas_host_ger(hermitian, t, h, rows.count, 1, tgblas_f_constant(t, alpha).at,
                              tgblas_subvector(t, x, n, incx, rows.first, rows.count), incx,
                              tgblas_at(t, y, tgblas_vector_offset(j, n, incy)), 1,
                              tgblas_at(t, A, rows.first + j * lda), lda);
        if (hermitian)
            tgblas_store(tgblas_real_of(t), tgblas_at(t, A, j + j * lda), 1,
                         tgblas_number_of(0, 0));
    }
}

static inline cublasStatus_t tgblas_host_syr(bool hermitian, tgblas_type t, cublasHandle_t h,
                                             cublasFillMode_t uplo, int64_t n, const void *alpha,
                                             const void *x, int64_t incx, void *A, int64_t lda) {
    const tgblas_arg_errors errors = tgblas_check_uplo(uplo) | tgblas_check_matrix(n, n, lda) |
                                     tgblas_check_update(t, alpha, n, incx, n, 1);
    if (tgblas_may_run(h, errors))
        tgblas_host_ger_triangle(hermitian, t, h, uplo, n,
                                 tgblas_load(hermitian ? tgblas_real_of(t) : t, alpha, 0), x, incx,
                                 x, incx, A, lda);
    return tgblas_status_from_errors(h, errors);
}
#define tgblas_host_syr_64(...) tgblas_host_syr(false, __VA_ARGS__)
#define tgblas_host_her_64(...) tgblas_host_syr(true, __VA_ARGS__)

static inline cublasStatus_t tgblas_host_syr2(bool hermitian, tgblas_type t, cublasHandle_t h,
                                              cublasFillMode_t uplo, int64_t n, const void *alpha,
                                              const void *x, int64_t incx, const void *y,
                                              int64_t incy, void *A, int64_t lda) {
    const tgblas_arg_errors errors = tgblas_check_uplo(uplo) | tgblas_check_matrix(n, n, lda) |
                                     tgblas_check_update(t, alpha, n, incx, n, incy);
    if (!tgblas_may_run(h, errors)) return tgblas_status_from_errors(h, errors);
    const tgblas_number by = tgblas_load(t, alpha, 0);
    tgblas_host_ger_triangle(hermitian, t, h, uplo, n, by, x, incx, y, incy, A, lda);
    tgblas_host_ger_triangle(hermitian, t, h, uplo, n,
                             tgblas_number_of(by.re, hermitian ? -by.im : by.im), y, incy, x, incx,
                             A, lda);
    return CUBLAS_STATUS_SUCCESS;
}
#define tgblas_host_syr2_64(...) tgblas_host_syr2(false, __VA_ARGS__)
#define tgblas_host_her2_64(...) tgblas_host_syr2(true, __VA_ARGS__)

TGBLAS_FORTRAN_HERMITIAN(hpr, spr, tgblas_f_flag, TGBLAS_F_RANK1, tgblas_f_out, size_t)

static inline cublasStatus_t tgblas_host_hpr_64(tgblas_type t, cublasHandle_t h,
                                                cublasFillMode_t uplo, int64_t n, const void *alpha,
                                                const void *x, int64_t incx, void *AP) {
    const tgblas_arg_errors errors = tgblas_check_uplo(uplo) | tgblas_check_size(n) |
                                     tgblas_check_update(t, alpha, n, incx, n, 1);
    if (tgblas_may_run(h, errors))
        tgblas_f_hpr(t)(tgblas_f_uplo(uplo), TGBLAS_F(n), alpha, x, TGBLAS_F(incx), AP, 1);
    return tgblas_status_from_errors(h, errors);
}
#define tgblas_host_spr_64 tgblas_host_hpr_64

TGBLAS_FORTRAN_HERMITIAN(hpr2, spr2, tgblas_f_flag, TGBLAS_F_RANK2, tgblas_f_out, size_t)

static inline cublasStatus_t tgblas_host_hpr2_64(tgblas_type t, cublasHandle_t h,
                                                 cublasFillMode_t uplo, int64_t n,
                                                 const void *alpha, const void *x, int64_t incx,
                                                 const void *y, int64_t incy, void *AP) {
    const tgblas_arg_errors errors = tgblas_check_uplo(uplo) | tgblas_check_size(n) |
                                     tgblas_check_update(t, alpha, n, incx, n, incy);
    if (tgblas_may_run(h, errors))
        tgblas_f_hpr2(t)(tgblas_f_uplo(uplo), TGBLAS_F(n), alpha, x, TGBLAS_F(incx), y,
                         TGBLAS_F(incy), AP, 1);
    return tgblas_status_from_errors(h, errors);
}
#define tgblas_host_spr2_64 tgblas_host_hpr2_64

#endif
