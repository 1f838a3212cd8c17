/* Level 2, a matrix and vectors: cuBLAS's arguments in cuBLAS's order, without the type letter.
 * On real numbers the Hermitian and conjugating names are the symmetric and plain ones. */
#ifndef TGBLAS_POINTER_LEVEL2_H
#define TGBLAS_POINTER_LEVEL2_H

#include "gemm_ex.h"

/* The arguments that end every y = alpha A x + beta y. */
#define TGBLAS_X_BETA_Y(name, x, incx, beta, y, incy)                                              \
    TGBLAS_IN(name, y, x), incx, TGBLAS_SCALAR(name, y, beta), TGBLAS_OUT(name, y, y), incy

/* y = alpha op(A) x + beta y */
static inline tgblas_call *tgblas_gemv(tgblas_call *call, cublasOperation_t trans, int64_t m,
                                       int64_t n, tgblas_scalar alpha, tgblas_in A, int64_t lda,
                                       tgblas_in x, int64_t incx, tgblas_scalar beta, tgblas_out y,
                                       int64_t incy) {
    TGBLAS_RECORD_SIZES(call, trans, m, n, lda, incx, incy);
    if (tgblas_begin(TGBLAS_RECORD_POINTERS(call, A, x, y), &alpha, &beta))
        call->status = TGBLAS_CALL_SDCZ(call, gemv_64, trans, m, n, alpha.at, A, lda, x, incx,
                                        beta.at, y, incy);
    return TGBLAS_REPORTED(call, m, n, lda, incx, incy);
}
#define blas_gemv(h, trans, m, n, alpha, A, lda, x, incx, beta, y, incy)                           \
    tgblas_end(TGBLAS_OR_EX(A, x, y, gemv, tgblas_gemv)(                                           \
        TGBLAS_ON_PRODUCT("blas_gemv", h, TGBLAS_GEMV_TYPES, 0, A, x, y), trans, m, n,             \
        TGBLAS_SCALAR("blas_gemv", y, alpha), (const void *)(A), lda, (const void *)(x), incx,     \
        TGBLAS_SCALAR("blas_gemv", y, beta), TGBLAS_OUT("blas_gemv", y, y), incy))

/* The same for a banded A. */
static inline tgblas_call *tgblas_gbmv(tgblas_call *call, cublasOperation_t trans, int64_t m,
                                       int64_t n, int64_t kl, int64_t ku, tgblas_scalar alpha,
                                       tgblas_in A, int64_t lda, tgblas_in x, int64_t incx,
                                       tgblas_scalar beta, tgblas_out y, int64_t incy) {
    TGBLAS_RECORD_SIZES(call, trans, m, n, kl, ku, lda, incx, incy);
    if (tgblas_begin(TGBLAS_RECORD_POINTERS(call, A, x, y), &alpha, &beta))
        call->status = TGBLAS_CALL_SDCZ(call, gbmv_64, trans, m, n, kl, ku, alpha.at, A, lda, x,
                                        incx, beta.at, y, incy);
    return TGBLAS_REPORTED(call, m, n, kl, ku, lda, incx, incy);
}
#define blas_gbmv(h, trans, m, n, kl, ku, alpha, A, lda, x, incx, beta, y, incy)                   \
    tgblas_end(tgblas_gbmv(TGBLAS_ON("blas_gbmv", y, h, SDCZ), trans, m, n, kl, ku,                \
                           TGBLAS_SCALED("blas_gbmv", y, alpha, A), lda,                           \
                           TGBLAS_X_BETA_Y("blas_gbmv", x, incx, beta, y, incy)))

/* y = alpha A x + beta y, for a symmetric or Hermitian A: full, then banded, then packed. */
static inline tgblas_call *tgblas_symv(tgblas_call *call, bool hermitian, cublasFillMode_t uplo,
                                       int64_t n, tgblas_scalar alpha, tgblas_in A, int64_t lda,
                                       tgblas_in x, int64_t incx, tgblas_scalar beta, tgblas_out y,
                                       int64_t incy) {
    TGBLAS_RECORD_SIZES(call, uplo, n, lda, incx, incy);
    if (tgblas_begin(TGBLAS_RECORD_POINTERS(call, A, x, y), &alpha, &beta))
        call->status = TGBLAS_OR_COMPLEX(call, hermitian, symv_64, hemv_64, uplo, n, alpha.at, A,
                                         lda, x, incx, beta.at, y, incy);
    return TGBLAS_REPORTED(call, n, lda, incx, incy);
}
#define TGBLAS_SYMV(name, hermitian, h, uplo, n, alpha, A, lda, x, incx, beta, y, incy)            \
    tgblas_end(tgblas_symv(TGBLAS_ON(name, y, h, SDCZ), hermitian, uplo, n,                        \
                           TGBLAS_SCALED(name, y, alpha, A), lda,                                  \
                           TGBLAS_X_BETA_Y(name, x, incx, beta, y, incy)))
#define blas_symv(h, uplo, n, alpha, A, lda, x, incx, beta, y, incy)                               \
    TGBLAS_SYMV("blas_symv", false, h, uplo, n, alpha, A, lda, x, incx, beta, y, incy)
#define blas_hemv(h, uplo, n, alpha, A, lda, x, incx, beta, y, incy)                               \
    TGBLAS_SYMV("blas_hemv", true, h, uplo, n, alpha, A, lda, x, incx, beta, y, incy)

static inline tgblas_call *tgblas_hbmv(tgblas_call *call, cublasFillMode_t uplo, int64_t n,
                                       int64_t k, tgblas_scalar alpha, tgblas_in A, int64_t lda,
                                       tgblas_in x, int64_t incx, tgblas_scalar beta, tgblas_out y,
                                       int64_t incy) {
    TGBLAS_RECORD_SIZES(call, uplo, n, k, lda, incx, incy);
    if (tgblas_begin(TGBLAS_RECORD_POINTERS(call, A, x, y), &alpha, &beta))
        call->status = TGBLAS_SD_OR_CZ(call, sbmv_64, hbmv_64, uplo, n, k, alpha.at, A, lda, x,
                                       incx, beta.at, y, incy);
    return TGBLAS_REPORTED(call, n, k, lda, incx, incy);
}
#define TGBLAS_HBMV(name, set, h, uplo, n, k, alpha, A, lda, x, incx, beta, y, incy)               \
    tgblas_end(tgblas_hbmv(TGBLAS_ON_TYPES(name, y, h, TGBLAS_##set), uplo, n, k,                  \
                           TGBLAS_SCALED(name, y, alpha, A), lda,                                  \
                           TGBLAS_X_BETA_Y(name, x, incx, beta, y, incy)))
#define blas_sbmv(h, uplo, n, k, alpha, A, lda, x, incx, beta, y, incy)                            \
    TGBLAS_HBMV("blas_sbmv", SD, h, uplo, n, k, alpha, A, lda, x, incx, beta, y, incy)
#define blas_hbmv(h, uplo, n, k, alpha, A, lda, x, incx, beta, y, incy)                            \
    TGBLAS_HBMV("blas_hbmv", SDCZ, h, uplo, n, k, alpha, A, lda, x, incx, beta, y, incy)

static inline tgblas_call *tgblas_hpmv(tgblas_call *call, cublasFillMode_t uplo, int64_t n,
                                       tgblas_scalar alpha, tgblas_in AP, tgblas_in x, int64_t incx,
                                       tgblas_scalar beta, tgblas_out y, int64_t incy) {
    TGBLAS_RECORD_SIZES(call, uplo, n, incx, incy);
    if (tgblas_begin(TGBLAS_RECORD_POINTERS(call, AP, x, y), &alpha, &beta))
        call->status = TGBLAS_SD_OR_CZ(call, spmv_64, hpmv_64, uplo, n, alpha.at, AP, x, incx,
                                       beta.at, y, incy);
    return TGBLAS_REPORTED(call, n, incx, incy);
}
#define TGBLAS_HPMV(name, set, h, uplo, n, alpha, AP, x, incx, beta, y, incy)                      \
    tgblas_end(tgblas_hpmv(TGBLAS_ON_TYPES(name, y, h, TGBLAS_##set), uplo, n,                     \
                           TGBLAS_SCALED(name, y, alpha, AP),                                      \
                           TGBLAS_X_BETA_Y(name, x, incx, beta, y, incy)))
#define blas_spmv(h, uplo, n, alpha, AP, x, incx, beta, y, incy)                                   \
    TGBLAS_HPMV("blas_spmv", SD, h, uplo, n, alpha, AP, x, incx, beta, y, incy)
#define blas_hpmv(h, uplo, n, alpha, AP, x, incx, beta, y, incy)                                   \
    TGBLAS_HPMV("blas_hpmv", SDCZ, h, uplo, n, alpha, AP, x, incx, beta, y, incy)

/* x = op(A) x or x = op(A)^-1 x, for a triangular A: full, then banded, then packed. */
static inline tgblas_call *tgblas_trmv(tgblas_call *call, bool solve, cublasFillMode_t uplo,
                                       cublasOperation_t trans, cublasDiagType_t diag, int64_t n,
                                       tgblas_in A, int64_t lda, tgblas_out x, int64_t incx) {
    TGBLAS_RECORD_SIZES(call, uplo, trans, diag, n, lda, incx);
    if (tgblas_begin(TGBLAS_RECORD_POINTERS(call, A, x), NULL, NULL))
        call->status =
            TGBLAS_EITHER(call, solve, trmv_64, trsv_64, uplo, trans, diag, n, A, lda, x, incx);
    return TGBLAS_REPORTED(call, n, lda, incx);
}
#define TGBLAS_TRMV(name, solve, h, uplo, trans, diag, n, A, lda, x, incx)                         \
    tgblas_end(tgblas_trmv(TGBLAS_ON(name, x, h, SDCZ), solve, uplo, trans, diag, n,               \
                           TGBLAS_IN(name, x, A), lda, TGBLAS_OUT(name, x, x), incx))
#define blas_trmv(h, uplo, trans, diag, n, A, lda, x, incx)                                        \
    TGBLAS_TRMV("blas_trmv", false, h, uplo, trans, diag, n, A, lda, x, incx)
#define blas_trsv(h, uplo, trans, diag, n, A, lda, x, incx)                                        \
    TGBLAS_TRMV("blas_trsv", true, h, uplo, trans, diag, n, A, lda, x, incx)

static inline tgblas_call *tgblas_tbmv(tgblas_call *call, bool solve, cublasFillMode_t uplo,
                                       cublasOperation_t trans, cublasDiagType_t diag, int64_t n,
                                       int64_t k, tgblas_in A, int64_t lda, tgblas_out x,
                                       int64_t incx) {
    TGBLAS_RECORD_SIZES(call, uplo, trans, diag, n, k, lda, incx);
    if (tgblas_begin(TGBLAS_RECORD_POINTERS(call, A, x), NULL, NULL))
        call->status =
            TGBLAS_EITHER(call, solve, tbmv_64, tbsv_64, uplo, trans, diag, n, k, A, lda, x, incx);
    return TGBLAS_REPORTED(call, n, k, lda, incx);
}
#define TGBLAS_TBMV(name, solve, h, uplo, trans, diag, n, k, A, lda, x, incx)                      \
    tgblas_end(tgblas_tbmv(TGBLAS_ON(name, x, h, SDCZ), solve, uplo, trans, diag, n, k,            \
                           TGBLAS_IN(name, x, A), lda, TGBLAS_OUT(name, x, x), incx))
#define blas_tbmv(h, uplo, trans, diag, n, k, A, lda, x, incx)                                     \
    TGBLAS_TBMV("blas_tbmv", false, h, uplo, trans, diag, n, k, A, lda, x, incx)
#define blas_tbsv(h, uplo, trans, diag, n, k, A, lda, x, incx)                                     \
    TGBLAS_TBMV("blas_tbsv", true, h, uplo, trans, diag, n, k, A, lda, x, incx)

static inline tgblas_call *tgblas_tpmv(tgblas_call *call, bool solve, cublasFillMode_t uplo,
                                       cublasOperation_t trans, cublasDiagType_t diag, int64_t n,
                                       tgblas_in AP, tgblas_out x, int64_t incx) {
    TGBLAS_RECORD_SIZES(call, uplo, trans, diag, n, incx);
    if (tgblas_begin(TGBLAS_RECORD_POINTERS(call, AP, x), NULL, NULL))
        call->status =
            TGBLAS_EITHER(call, solve, tpmv_64, tpsv_64, uplo, trans, diag, n, AP, x, incx);
    return TGBLAS_REPORTED(call, n, incx);
}
#define TGBLAS_TPMV(name, solve, h, uplo, trans, diag, n, AP, x, incx)                             \
    tgblas_end(tgblas_tpmv(TGBLAS_ON(name, x, h, SDCZ), solve, uplo, trans, diag, n,               \
                           TGBLAS_IN(name, x, AP), TGBLAS_OUT(name, x, x), incx))
#define blas_tpmv(h, uplo, trans, diag, n, AP, x, incx)                                            \
    TGBLAS_TPMV("blas_tpmv", false, h, uplo, trans, diag, n, AP, x, incx)
#define blas_tpsv(h, uplo, trans, diag, n, AP, x, incx)                                            \
    TGBLAS_TPMV("blas_tpsv", true, h, uplo, trans, diag, n, AP, x, incx)

/* The arguments of a rank-two update of A. */
#define TGBLAS_ALPHA_X_Y_A(name, alpha, x, incx, y, incy, A)                                       \
    TGBLAS_SCALED(name, A, alpha, x), incx, TGBLAS_IN(name, A, y), incy, TGBLAS_OUT(name, A, A)

/* A += alpha x y^T, or alpha x y^H */
static inline tgblas_call *tgblas_ger(tgblas_call *call, bool conjugate, int64_t m, int64_t n,
                                      tgblas_scalar alpha, tgblas_in x, int64_t incx, tgblas_in y,
                                      int64_t incy, tgblas_out A, int64_t lda) {
    TGBLAS_RECORD_SIZES(call, m, n, incx, incy, lda);
    if (tgblas_begin(TGBLAS_RECORD_POINTERS(call, x, y, A), &alpha, NULL))
        call->status =
            conjugate
                ? TGBLAS_SD_OR_CZ(call, ger_64, gerc_64, m, n, alpha.at, x, incx, y, incy, A, lda)
                : TGBLAS_SD_OR_CZ(call, ger_64, geru_64, m, n, alpha.at, x, incx, y, incy, A, lda);
    return TGBLAS_REPORTED(call, m, n, incx, incy, lda);
}
#define TGBLAS_GER(name, conjugate, h, m, n, alpha, x, incx, y, incy, A, lda)                      \
    tgblas_end(tgblas_ger(TGBLAS_ON(name, A, h, SDCZ), conjugate, m, n,                            \
                          TGBLAS_ALPHA_X_Y_A(name, alpha, x, incx, y, incy, A), lda))
#define blas_ger(h, m, n, alpha, x, incx, y, incy, A, lda)                                         \
    TGBLAS_GER("blas_ger", false, h, m, n, alpha, x, incx, y, incy, A, lda)
#define blas_geru(h, m, n, alpha, x, incx, y, incy, A, lda)                                        \
    TGBLAS_GER("blas_geru", false, h, m, n, alpha, x, incx, y, incy, A, lda)
#define blas_gerc(h, m, n, alpha, x, incx, y, incy, A, lda)                                        \
    TGBLAS_GER("blas_gerc", true, h, m, n, alpha, x, incx, y, incy, A, lda)

/* A += alpha x x^T, or alpha x x^H with a real alpha: full, then packed. */
static inline tgblas_call *tgblas_syr(tgblas_call *call, bool hermitian, cublasFillMode_t uplo,
                                      int64_t n, tgblas_scalar alpha, tgblas_in x, int64_t incx,
                                      tgblas_out A, int64_t lda) {
    TGBLAS_RECORD_SIZES(call, uplo, n, incx, lda);
    if (tgblas_begin(TGBLAS_RECORD_POINTERS(call, x, A), &alpha, NULL))
        call->status =
            TGBLAS_OR_COMPLEX(call, hermitian, syr_64, her_64, uplo, n, alpha.at, x, incx, A, lda);
    return TGBLAS_REPORTED(call, n, incx, lda);
}
#define blas_syr(h, uplo, n, alpha, x, incx, A, lda)                                               \
    tgblas_end(tgblas_syr(TGBLAS_ON("blas_syr", A, h, SDCZ), false, uplo, n,                       \
                          TGBLAS_SCALED("blas_syr", A, alpha, x), incx,                            \
                          TGBLAS_OUT("blas_syr", A, A), lda))
#define blas_her(h, uplo, n, alpha, x, incx, A, lda)                                               \
    tgblas_end(tgblas_syr(TGBLAS_ON("blas_her", A, h, SDCZ), true, uplo, n,                        \
                          TGBLAS_REAL_SCALAR("blas_her", A, alpha), TGBLAS_IN("blas_her", A, x),   \
                          incx, TGBLAS_OUT("blas_her", A, A), lda))

static inline tgblas_call *tgblas_hpr(tgblas_call *call, cublasFillMode_t uplo, int64_t n,
                                      tgblas_scalar alpha, tgblas_in x, int64_t incx,
                                      tgblas_out AP) {
    TGBLAS_RECORD_SIZES(call, uplo, n, incx);
    if (tgblas_begin(TGBLAS_RECORD_POINTERS(call, x, AP), &alpha, NULL))
        call->status = TGBLAS_SD_OR_CZ(call, spr_64, hpr_64, uplo, n, alpha.at, x, incx, AP);
    return TGBLAS_REPORTED(call, n, incx);
}
#define TGBLAS_HPR(name, set, h, uplo, n, alpha, x, incx, AP)                                      \
    tgblas_end(tgblas_hpr(TGBLAS_ON_TYPES(name, AP, h, TGBLAS_##set), uplo, n,                     \
                          TGBLAS_REAL_SCALAR(name, AP, alpha), TGBLAS_IN(name, AP, x), incx,       \
                          TGBLAS_OUT(name, AP, AP)))
#define blas_spr(h, uplo, n, alpha, x, incx, AP)                                                   \
    TGBLAS_HPR("blas_spr", SD, h, uplo, n, alpha, x, incx, AP)
#define blas_hpr(h, uplo, n, alpha, x, incx, AP)                                                   \
    TGBLAS_HPR("blas_hpr", SDCZ, h, uplo, n, alpha, x, incx, AP)

/* A += alpha (x y^T + y x^T), or alpha x y^H + conj(alpha) y x^H: full, then packed. */
static inline tgblas_call *tgblas_syr2(tgblas_call *call, bool hermitian, cublasFillMode_t uplo,
                                       int64_t n, tgblas_scalar alpha, tgblas_in x, int64_t incx,
                                       tgblas_in y, int64_t incy, tgblas_out A, int64_t lda) {
    TGBLAS_RECORD_SIZES(call, uplo, n, incx, incy, lda);
    if (tgblas_begin(TGBLAS_RECORD_POINTERS(call, x, y, A), &alpha, NULL))
        call->status = TGBLAS_OR_COMPLEX(call, hermitian, syr2_64, her2_64, uplo, n, alpha.at, x,
                                         incx, y, incy, A, lda);
    return TGBLAS_REPORTED(call, n, incx, incy, lda);
}
#define TGBLAS_SYR2(name, hermitian, h, uplo, n, alpha, x, incx, y, incy, A, lda)                  \
    tgblas_end(tgblas_syr2(TGBLAS_ON(name, A, h, SDCZ), hermitian, uplo, n,                        \
                           TGBLAS_ALPHA_X_Y_A(name, alpha, x, incx, y, incy, A), lda))
#define blas_syr2(h, uplo, n, alpha, x, incx, y, incy, A, lda)                                     \
    TGBLAS_SYR2("blas_syr2", false, h, uplo, n, alpha, x, incx, y, incy, A, lda)
#define blas_her2(h, uplo, n, alpha, x, incx, y, incy, A, lda)                                     \
    TGBLAS_SYR2("blas_her2", true, h, uplo, n, alpha, x, incx, y, incy, A, lda)

static inline tgblas_call *tgblas_hpr2(tgblas_call *call, cublasFillMode_t uplo, int64_t n,
                                       tgblas_scalar alpha, tgblas_in x, int64_t incx, tgblas_in y,
                                       int64_t incy, tgblas_out AP) {
    TGBLAS_RECORD_SIZES(call, uplo, n, incx, incy);
    if (tgblas_begin(TGBLAS_RECORD_POINTERS(call, x, y, AP), &alpha, NULL))
        call->status =
            TGBLAS_SD_OR_CZ(call, spr2_64, hpr2_64, uplo, n, alpha.at, x, incx, y, incy, AP);
    return TGBLAS_REPORTED(call, n, incx, incy);
}
#define TGBLAS_HPR2(name, set, h, uplo, n, alpha, x, incx, y, incy, AP)                            \
    tgblas_end(tgblas_hpr2(TGBLAS_ON_TYPES(name, AP, h, TGBLAS_##set), uplo, n,                    \
                           TGBLAS_ALPHA_X_Y_A(name, alpha, x, incx, y, incy, AP)))
#define blas_spr2(h, uplo, n, alpha, x, incx, y, incy, AP)                                         \
    TGBLAS_HPR2("blas_spr2", SD, h, uplo, n, alpha, x, incx, y, incy, AP)
#define blas_hpr2(h, uplo, n, alpha, x, incx, y, incy, AP)                                         \
    TGBLAS_HPR2("blas_hpr2", SDCZ, h, uplo, n, alpha, x, incx, y, incy, AP)

#endif
