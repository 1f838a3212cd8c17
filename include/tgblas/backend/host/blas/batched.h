/* Batched BLAS on OpenBLAS: a loop over the plain routine. */
#ifndef TGBLAS_BACKEND_HOST_BLAS_BATCHED_H
#define TGBLAS_BACKEND_HOST_BLAS_BATCHED_H

#include "level2.h"
#include "level3.h"

/* table[i], for a table of pointers to any element type. */
static inline void *tgblas_pointer_at(const void *table, int64_t i) {
    void *item = NULL;
    memcpy(&item, (const char *)table + (size_t)i * sizeof item, sizeof item);
    return item;
}

static inline cublasStatus_t tgblas_host_batch(cublasHandle_t h, int64_t count) {
    return tgblas_status_from_errors(h, tgblas_error_if(count < 0, TGBLAS_BAD_SIZE));
}

/* How many of a batch to run. If the matrices are empty, one is enough to check the arguments. */
static inline int64_t tgblas_items_to_run(int64_t count, int64_t m, int64_t n) {
    return m && n ? count : tgblas_min(count, 1);
}

static inline cublasStatus_t tgblas_host_gemvBatched_64(tgblas_type t, cublasHandle_t h,
                                                        cublasOperation_t trans, int64_t m,
                                                        int64_t n, const void *alpha, const void *A,
                                                        int64_t lda, const void *x, int64_t incx,
                                                        const void *beta, const void *y,
                                                        int64_t incy, int64_t count) {
    cublasStatus_t status = tgblas_host_batch(h, count);
    for (int64_t i = 0; !status && i < tgblas_items_to_run(count, m, n); i++)
        status =
            tgblas_host_gemv_64(t, h, trans, m, n, alpha, tgblas_pointer_at(A, i), lda,
                                tgblas_pointer_at(x, i), incx, beta, tgblas_pointer_at(y, i), incy);
    return status;
}

static inline cublasStatus_t tgblas_host_gemvStridedBatched_64(
    tgblas_type t, cublasHandle_t h, cublasOperation_t trans, int64_t m, int64_t n,
    const void *alpha, const void *A, int64_t lda, int64_t stride_a, const void *x, int64_t incx,
    int64_t stride_x, const void *beta, void *y, int64_t incy, int64_t stride_y, int64_t count) {
    cublasStatus_t status = tgblas_host_batch(h, count);
    for (int64_t i = 0; !status && i < tgblas_items_to_run(count, m, n); i++)
        status = tgblas_host_gemv_64(t, h, trans, m, n, alpha, tgblas_at(t, A, i * stride_a), lda,
                                     tgblas_at(t, x, i * stride_x), incx, beta,
                                     tgblas_at(t, y, i * stride_y), incy);
    return status;
}

static inline cublasStatus_t tgblas_host_gemmBatched_64(
    tgblas_type t, cublasHandle_t h, cublasOperation_t transa, cublasOperation_t transb, int64_t m,
    int64_t n, int64_t k, const void *alpha, const void *A, int64_t lda, const void *B, int64_t ldb,
    const void *beta, const void *C, int64_t ldc, int64_t count) {
    cublasStatus_t status = tgblas_host_batch(h, count);
    for (int64_t i = 0; !status && i < tgblas_items_to_run(count, m, n); i++)
        status =
            tgblas_host_gemm_64(t, h, transa, transb, m, n, k, alpha, tgblas_pointer_at(A, i), lda,
                                tgblas_pointer_at(B, i), ldb, beta, tgblas_pointer_at(C, i), ldc);
    return status;
}
#define tgblas_host_gemm3mBatched_64 tgblas_host_gemmBatched_64

static inline cublasStatus_t
tgblas_host_gemmStridedBatched_64(tgblas_type t, cublasHandle_t h, cublasOperation_t transa,
                                  cublasOperation_t transb, int64_t m, int64_t n, int64_t k,
                                  const void *alpha, const void *A, int64_t lda, int64_t stride_a,
                                  const void *B, int64_t ldb, int64_t stride_b, const void *beta,
                                  void *C, int64_t ldc, int64_t stride_c, int64_t count) {
    cublasStatus_t status = tgblas_host_batch(h, count);
    for (int64_t i = 0; !status && i < tgblas_items_to_run(count, m, n); i++)
        status = tgblas_host_gemm_64(
            t, h, transa, transb, m, n, k, alpha, tgblas_at(t, A, i * stride_a), lda,
            tgblas_at(t, B, i * stride_b), ldb, beta, tgblas_at(t, C, i * stride_c), ldc);
    return status;
}
#define tgblas_host_gemm3mStridedBatched_64 tgblas_host_gemmStridedBatched_64

static inline cublasStatus_t
tgblas_host_trsmBatched_64(tgblas_type t, cublasHandle_t h, cublasSideMode_t side,
                           cublasFillMode_t uplo, cublasOperation_t trans, cublasDiagType_t diag,
                           int64_t m, int64_t n, const void *alpha, const void *A, int64_t lda,
                           const void *B, int64_t ldb, int64_t count) {
    cublasStatus_t status = tgblas_host_batch(h, count);
    for (int64_t i = 0; !status && i < tgblas_items_to_run(count, m, n); i++)
        status = tgblas_host_trsm_64(t, h, side, uplo, trans, diag, m, n, alpha,
                                     tgblas_pointer_at(A, i), lda, tgblas_pointer_at(B, i), ldb);
    return status;
}

#endif
