/* cuBLAS's extensions to BLAS, as plain loops. */
#ifndef TGBLAS_BACKEND_HOST_BLAS_EXTENSIONS_H
#define TGBLAS_BACKEND_HOST_BLAS_EXTENSIONS_H

#include "level3.h"

/* factor op(A)[i, j]. A is not read when the factor is 0. */
static inline tgblas_number tgblas_geam_term(tgblas_type t, tgblas_number factor,
                                             cublasOperation_t op, const void *A, int64_t lda,
                                             int64_t i, int64_t j) {
    if (tgblas_is_zero(factor)) return tgblas_number_of(0, 0);
    tgblas_number a = tgblas_load(t, A, op == CUBLAS_OP_N ? i + j * lda : j + i * lda);
    if (op == CUBLAS_OP_C) a.im = -a.im;
    return tgblas_times(factor, a);
}

static inline tgblas_arg_errors tgblas_check_in_place(cublasOperation_t op, const void *A,
                                                      int64_t lda, const void *C, int64_t ldc) {
    return tgblas_error_if(A && A == C && (op != CUBLAS_OP_N || lda != ldc), TGBLAS_BAD_IN_PLACE);
}

static inline cublasStatus_t tgblas_host_geam_64(tgblas_type t, cublasHandle_t h,
                                                 cublasOperation_t transa, cublasOperation_t transb,
                                                 int64_t m, int64_t n, const void *alpha,
                                                 const void *A, int64_t lda, const void *beta,
                                                 const void *B, int64_t ldb, void *C, int64_t ldc) {
    const tgblas_arg_errors errors = tgblas_check_operand(transa, m, n, lda) |
                                     tgblas_check_operand(transb, m, n, ldb) |
                                     tgblas_check_output(m, n, alpha, beta, ldc) |
                                     tgblas_check_in_place(transa, A, lda, C, ldc) |
                                     tgblas_check_in_place(transb, B, ldb, C, ldc);
    if (!tgblas_may_run(h, errors) || m == 0) return tgblas_status_from_errors(h, errors);
    const tgblas_number a = tgblas_load(t, alpha, 0), b = tgblas_load(t, beta, 0);
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = 0; i < m; i++)
            tgblas_store(t, C, i + j * ldc,
                         tgblas_plus(tgblas_geam_term(t, a, transa, A, lda, i, j),
                                     tgblas_geam_term(t, b, transb, B, ldb, i, j)));
    return CUBLAS_STATUS_SUCCESS;
}

static inline cublasStatus_t tgblas_host_dgmm_64(tgblas_type t, cublasHandle_t h,
                                                 cublasSideMode_t side, int64_t m, int64_t n,
                                                 const void *A, int64_t lda, const void *x,
                                                 int64_t incx, void *C, int64_t ldc) {
    const tgblas_arg_errors errors =
        tgblas_check_side(side) | tgblas_check_matrix(m, n, lda) | tgblas_check_matrix(m, n, ldc);
    for (int64_t j = 0; tgblas_may_run(h, errors) && m > 0 && j < n; j++) {
        for (int64_t i = 0; i < m; i++) {
            const int64_t at = side == CUBLAS_SIDE_LEFT ? tgblas_vector_offset(i, m, incx)
                                                        : tgblas_vector_offset(j, n, incx);
            tgblas_store(t, C, i + j * ldc,
                         tgblas_times(tgblas_load(t, A, i + j * lda), tgblas_load(t, x, at)));
        }
    }
    return tgblas_status_from_errors(h, errors);
}

/* Copies a triangle between full and packed storage. */
static inline cublasStatus_t tgblas_host_repack(bool pack, tgblas_type t, cublasHandle_t h,
                                                cublasFillMode_t uplo, int64_t n, const void *A,
                                                int64_t lda, const void *AP) {
    const tgblas_arg_errors errors = tgblas_check_uplo(uplo) | tgblas_check_matrix(n, n, lda);
    for (int64_t j = 0, done = 0; tgblas_may_run(h, errors) && j < n; j++) {
        const tgblas_rows rows = tgblas_rows_in(uplo, n, j);
        void *full = tgblas_at(t, A, rows.first + j * lda), *packed = tgblas_at(t, AP, done);
        memcpy(pack ? packed : full, pack ? full : packed,
               (size_t)(rows.count * tgblas_size_of(t)));
        done += rows.count;
    }
    return tgblas_status_from_errors(h, errors);
}
#define tgblas_host_trttp(...) tgblas_host_repack(true, __VA_ARGS__)
#define tgblas_host_tpttr(t, h, uplo, n, AP, A, lda)                                               \
    tgblas_host_repack(false, t, h, uplo, n, A, lda, AP)

#endif
