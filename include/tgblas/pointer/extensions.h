/* cuBLAS's additions to BLAS. */
#ifndef TGBLAS_POINTER_EXTENSIONS_H
#define TGBLAS_POINTER_EXTENSIONS_H

#include "operands.h"

/* C = alpha op(A) + beta op(B). C may be an operand that is not transposed, with the same ld. */
static inline tgblas_call *tgblas_geam(tgblas_call *call, cublasOperation_t transa,
                                       cublasOperation_t transb, int64_t m, int64_t n,
                                       tgblas_scalar alpha, tgblas_in A, int64_t lda,
                                       tgblas_scalar beta, tgblas_in B, int64_t ldb, tgblas_out C,
                                       int64_t ldc) {
    TGBLAS_RECORD_SIZES(call, transa, transb, m, n, lda, ldb, ldc);
    if (tgblas_begin(TGBLAS_RECORD_POINTERS(call, A, B, C), &alpha, &beta))
        call->status = TGBLAS_CALL_SDCZ(call, geam_64, transa, transb, m, n, alpha.at, A, lda,
                                        beta.at, B, ldb, C, ldc);
    return TGBLAS_REPORTED(call, m, n, lda, ldb, ldc);
}
#define blas_geam(h, transa, transb, m, n, alpha, A, lda, beta, B, ldb, C, ldc)                    \
    tgblas_end(tgblas_geam(TGBLAS_ON("blas_geam", C, h, SDCZ), transa, transb, m, n,               \
                           TGBLAS_SCALAR("blas_geam", C, alpha), TGBLAS_IN("blas_geam", C, A),     \
                           lda, TGBLAS_SCALAR("blas_geam", C, beta), TGBLAS_IN("blas_geam", C, B), \
                           ldb, TGBLAS_OUT("blas_geam", C, C), ldc))

/* C = diag(x) A or A diag(x) */
static inline tgblas_call *tgblas_dgmm(tgblas_call *call, cublasSideMode_t side, int64_t m,
                                       int64_t n, tgblas_in A, int64_t lda, tgblas_in x,
                                       int64_t incx, tgblas_out C, int64_t ldc) {
    TGBLAS_RECORD_SIZES(call, side, m, n, lda, incx, ldc);
    if (tgblas_begin(TGBLAS_RECORD_POINTERS(call, A, x, C), NULL, NULL))
        call->status = TGBLAS_CALL_SDCZ(call, dgmm_64, side, m, n, A, lda, x, incx, C, ldc);
    return TGBLAS_REPORTED(call, m, n, lda, incx, ldc);
}
#define blas_dgmm(h, side, m, n, A, lda, x, incx, C, ldc)                                          \
    tgblas_end(tgblas_dgmm(TGBLAS_ON("blas_dgmm", C, h, SDCZ), side, m, n,                         \
                           TGBLAS_IN("blas_dgmm", C, A), lda, TGBLAS_IN("blas_dgmm", C, x), incx,  \
                           TGBLAS_OUT("blas_dgmm", C, C), ldc))

/* A triangle from packed to full storage, and back. */
static inline tgblas_call *tgblas_tpttr(tgblas_call *call, cublasFillMode_t uplo, int64_t n,
                                        tgblas_in AP, tgblas_out A, int64_t lda) {
    TGBLAS_RECORD_SIZES(call, uplo, n, lda);
    (void)TGBLAS_RECORD_POINTERS(call, AP, A);
    if (tgblas_begin(TGBLAS_WITH_INT32_SIZES(call, n, lda), NULL, NULL))
        call->status = TGBLAS_CALL_SDCZ(call, tpttr, uplo, (int)n, AP, A, (int)lda);
    return TGBLAS_REPORTED(call, n, lda);
}
#define blas_tpttr(h, uplo, n, AP, A, lda)                                                         \
    tgblas_end(tgblas_tpttr(TGBLAS_ON("blas_tpttr", A, h, SDCZ), uplo, n,                          \
                            TGBLAS_IN("blas_tpttr", A, AP), TGBLAS_OUT("blas_tpttr", A, A), lda))

static inline tgblas_call *tgblas_trttp(tgblas_call *call, cublasFillMode_t uplo, int64_t n,
                                        tgblas_in A, int64_t lda, tgblas_out AP) {
    TGBLAS_RECORD_SIZES(call, uplo, n, lda);
    (void)TGBLAS_RECORD_POINTERS(call, A, AP);
    if (tgblas_begin(TGBLAS_WITH_INT32_SIZES(call, n, lda), NULL, NULL))
        call->status = TGBLAS_CALL_SDCZ(call, trttp, uplo, (int)n, A, (int)lda, AP);
    return TGBLAS_REPORTED(call, n, lda);
}
#define blas_trttp(h, uplo, n, A, lda, AP)                                                         \
    tgblas_end(tgblas_trttp(TGBLAS_ON("blas_trttp", AP, h, SDCZ), uplo, n,                         \
                            TGBLAS_IN("blas_trttp", AP, A), lda,                                   \
                            TGBLAS_OUT("blas_trttp", AP, AP)))

#endif
