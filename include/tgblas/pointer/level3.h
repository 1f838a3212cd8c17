/* Level 3, matrices: cuBLAS's arguments in cuBLAS's order, without the type letter.
 * On real numbers the Hermitian names are the symmetric ones. All but gemm3m take an Xt handle. */
#ifndef TGBLAS_POINTER_LEVEL3_H
#define TGBLAS_POINTER_LEVEL3_H

#include "gemm_ex.h"
#include "xt.h"

/* The arguments from alpha on, where C = alpha (a product of A and B) + beta C. BETA is the macro
 * that checks beta: TGBLAS_SCALAR or TGBLAS_REAL_SCALAR. */
#define TGBLAS_ALPHA_A_B_BETA_C(name, BETA, alpha, A, lda, B, ldb, beta, C, ldc)                   \
    TGBLAS_SCALED(name, C, alpha, A), lda, TGBLAS_IN(name, C, B), ldb, BETA(name, C, beta),        \
        TGBLAS_OUT(name, C, C), ldc

/* C = alpha op(A) op(B) + beta C */
static inline tgblas_call *tgblas_gemm(tgblas_call *call, cublasOperation_t transa,
                                       cublasOperation_t transb, int64_t m, int64_t n, int64_t k,
                                       tgblas_scalar alpha, tgblas_in A, int64_t lda, tgblas_in B,
                                       int64_t ldb, tgblas_scalar beta, tgblas_out C, int64_t ldc) {
    TGBLAS_RECORD_SIZES(call, transa, transb, m, n, k, lda, ldb, ldc);
    if (tgblas_begin(TGBLAS_RECORD_POINTERS(call, A, B, C), &alpha, &beta))
        call->status = TGBLAS_CALL_SDCZ(call, gemm_64, transa, transb, m, n, k, alpha.at, A, lda, B,
                                        ldb, beta.at, C, ldc);
    return TGBLAS_REPORTED(call, m, n, k, lda, ldb, ldc);
}
#define blas_gemm(h, transa, transb, m, n, k, alpha, A, lda, B, ldb, beta, C, ldc)                 \
    tgblas_end(TGBLAS_OR_EX(A, B, C, gemm, TGBLAS_OR_XT(h, gemm))(                                 \
        (TGBLAS_REQUIRE_TARGET_OR_XT("blas_gemm", h),                                              \
         TGBLAS_REQUIRE(!TGBLAS_IS_XT(h) || !(TGBLAS_TYPES_OF(A, B, C) & ~TGBLAS_SDCZ),            \
                        "blas_gemm: cuBLASXt has no 16-bit or 8-bit form"),                        \
         TGBLAS_FOR_PRODUCT("blas_gemm", h, TGBLAS_GEMM_TYPES, 0, A, B, C)),                       \
        transa, transb, m, n, k, TGBLAS_GEMM_SCALAR("blas_gemm", C, alpha, beta),                  \
        (const void *)(A), lda, (const void *)(B), ldb,                                            \
        TGBLAS_GEMM_SCALAR("blas_gemm", C, beta, alpha), TGBLAS_OUT("blas_gemm", C, C), ldc))

/* The same, from three real products in place of four. */
static inline tgblas_call *tgblas_gemm3m(tgblas_call *call, cublasOperation_t transa,
                                         cublasOperation_t transb, int64_t m, int64_t n, int64_t k,
                                         tgblas_scalar alpha, tgblas_in A, int64_t lda, tgblas_in B,
                                         int64_t ldb, tgblas_scalar beta, tgblas_out C,
                                         int64_t ldc) {
    TGBLAS_RECORD_SIZES(call, transa, transb, m, n, k, lda, ldb, ldc);
    if (tgblas_begin(TGBLAS_RECORD_POINTERS(call, A, B, C), &alpha, &beta))
        call->status = TGBLAS_COMPLEX(call, gemm3m_64, transa, transb, m, n, k, alpha.at, A, lda, B,
                                      ldb, beta.at, C, ldc);
    return TGBLAS_REPORTED(call, m, n, k, lda, ldb, ldc);
}
#define blas_gemm3m(h, transa, transb, m, n, k, alpha, A, lda, B, ldb, beta, C, ldc)               \
    tgblas_end(tgblas_gemm3m(TGBLAS_ON("blas_gemm3m", C, h, CZ), transa, transb, m, n, k,          \
                             TGBLAS_ALPHA_A_B_BETA_C("blas_gemm3m", TGBLAS_SCALAR, alpha, A, lda,  \
                                                     B, ldb, beta, C, ldc)))

/* C = alpha A B + beta C or alpha B A + beta C, for a symmetric or Hermitian A */
static inline tgblas_call *tgblas_symm(tgblas_call *call, bool hermitian, cublasSideMode_t side,
                                       cublasFillMode_t uplo, int64_t m, int64_t n,
                                       tgblas_scalar alpha, tgblas_in A, int64_t lda, tgblas_in B,
                                       int64_t ldb, tgblas_scalar beta, tgblas_out C, int64_t ldc) {
    TGBLAS_RECORD_SIZES(call, side, uplo, m, n, lda, ldb, ldc);
    if (tgblas_begin(TGBLAS_RECORD_POINTERS(call, A, B, C), &alpha, &beta))
        call->status = TGBLAS_OR_COMPLEX(call, hermitian, symm_64, hemm_64, side, uplo, m, n,
                                         alpha.at, A, lda, B, ldb, beta.at, C, ldc);
    return TGBLAS_REPORTED(call, m, n, lda, ldb, ldc);
}
#define blas_symm(h, side, uplo, m, n, alpha, A, lda, B, ldb, beta, C, ldc)                        \
    tgblas_end(TGBLAS_OR_XT(h, symm)(                                                              \
        TGBLAS_ON_OR_XT("blas_symm", C, h, SDCZ), false, side, uplo, m, n,                         \
        TGBLAS_ALPHA_A_B_BETA_C("blas_symm", TGBLAS_SCALAR, alpha, A, lda, B, ldb, beta, C, ldc)))
#define blas_hemm(h, side, uplo, m, n, alpha, A, lda, B, ldb, beta, C, ldc)                        \
    tgblas_end(TGBLAS_OR_XT(h, symm)(                                                              \
        TGBLAS_ON_OR_XT("blas_hemm", C, h, SDCZ), true, side, uplo, m, n,                          \
        TGBLAS_ALPHA_A_B_BETA_C("blas_hemm", TGBLAS_SCALAR, alpha, A, lda, B, ldb, beta, C, ldc)))

/* C = alpha op(A) op(A)^T + beta C, or with ^H and real scalars */
static inline tgblas_call *tgblas_syrk(tgblas_call *call, bool hermitian, cublasFillMode_t uplo,
                                       cublasOperation_t trans, int64_t n, int64_t k,
                                       tgblas_scalar alpha, tgblas_in A, int64_t lda,
                                       tgblas_scalar beta, tgblas_out C, int64_t ldc) {
    TGBLAS_RECORD_SIZES(call, uplo, trans, n, k, lda, ldc);
    if (tgblas_begin(TGBLAS_RECORD_POINTERS(call, A, C), &alpha, &beta))
        call->status = TGBLAS_OR_COMPLEX(call, hermitian, syrk_64, herk_64, uplo, trans, n, k,
                                         alpha.at, A, lda, beta.at, C, ldc);
    return TGBLAS_REPORTED(call, n, k, lda, ldc);
}
#define TGBLAS_SYRK(name, hermitian, ROLE, h, uplo, trans, n, k, alpha, A, lda, beta, C, ldc)      \
    tgblas_end(TGBLAS_OR_XT(h, syrk)(TGBLAS_ON_OR_XT(name, C, h, SDCZ), hermitian, uplo, trans, n, \
                                     k, ROLE(name, C, alpha), TGBLAS_IN(name, C, A), lda,          \
                                     ROLE(name, C, beta), TGBLAS_OUT(name, C, C), ldc))
#define blas_syrk(h, uplo, trans, n, k, alpha, A, lda, beta, C, ldc)                               \
    TGBLAS_SYRK("blas_syrk", false, TGBLAS_SCALAR, h, uplo, trans, n, k, alpha, A, lda, beta, C,   \
                ldc)
#define blas_herk(h, uplo, trans, n, k, alpha, A, lda, beta, C, ldc)                               \
    TGBLAS_SYRK("blas_herk", true, TGBLAS_REAL_SCALAR, h, uplo, trans, n, k, alpha, A, lda, beta,  \
                C, ldc)

/* C = alpha (op(A) op(B)^T + op(B) op(A)^T) + beta C, or its Hermitian form with a real beta */
static inline tgblas_call *tgblas_syr2k(tgblas_call *call, bool hermitian, cublasFillMode_t uplo,
                                        cublasOperation_t trans, int64_t n, int64_t k,
                                        tgblas_scalar alpha, tgblas_in A, int64_t lda, tgblas_in B,
                                        int64_t ldb, tgblas_scalar beta, tgblas_out C,
                                        int64_t ldc) {
    TGBLAS_RECORD_SIZES(call, uplo, trans, n, k, lda, ldb, ldc);
    if (tgblas_begin(TGBLAS_RECORD_POINTERS(call, A, B, C), &alpha, &beta))
        call->status = TGBLAS_OR_COMPLEX(call, hermitian, syr2k_64, her2k_64, uplo, trans, n, k,
                                         alpha.at, A, lda, B, ldb, beta.at, C, ldc);
    return TGBLAS_REPORTED(call, n, k, lda, ldb, ldc);
}
#define blas_syr2k(h, uplo, trans, n, k, alpha, A, lda, B, ldb, beta, C, ldc)                      \
    tgblas_end(TGBLAS_OR_XT(h, syr2k)(TGBLAS_ON_OR_XT("blas_syr2k", C, h, SDCZ), false, uplo,      \
                                      trans, n, k,                                                 \
                                      TGBLAS_ALPHA_A_B_BETA_C("blas_syr2k", TGBLAS_SCALAR, alpha,  \
                                                              A, lda, B, ldb, beta, C, ldc)))
#define blas_her2k(h, uplo, trans, n, k, alpha, A, lda, B, ldb, beta, C, ldc)                      \
    tgblas_end(                                                                                    \
        TGBLAS_OR_XT(h, syr2k)(TGBLAS_ON_OR_XT("blas_her2k", C, h, SDCZ), true, uplo, trans, n, k, \
                               TGBLAS_ALPHA_A_B_BETA_C("blas_her2k", TGBLAS_REAL_SCALAR, alpha, A, \
                                                       lda, B, ldb, beta, C, ldc)))

/* One triangle of C = alpha op(A) op(B)^T + beta C, or with ^H and a real beta */
static inline tgblas_call *tgblas_syrkx(tgblas_call *call, bool hermitian, cublasFillMode_t uplo,
                                        cublasOperation_t trans, int64_t n, int64_t k,
                                        tgblas_scalar alpha, tgblas_in A, int64_t lda, tgblas_in B,
                                        int64_t ldb, tgblas_scalar beta, tgblas_out C,
                                        int64_t ldc) {
    TGBLAS_RECORD_SIZES(call, uplo, trans, n, k, lda, ldb, ldc);
    if (tgblas_begin(TGBLAS_RECORD_POINTERS(call, A, B, C), &alpha, &beta))
        call->status = TGBLAS_OR_COMPLEX(call, hermitian, syrkx_64, herkx_64, uplo, trans, n, k,
                                         alpha.at, A, lda, B, ldb, beta.at, C, ldc);
    return TGBLAS_REPORTED(call, n, k, lda, ldb, ldc);
}
#define blas_syrkx(h, uplo, trans, n, k, alpha, A, lda, B, ldb, beta, C, ldc)                      \
    tgblas_end(TGBLAS_OR_XT(h, syrkx)(TGBLAS_ON_OR_XT("blas_syrkx", C, h, SDCZ), false, uplo,      \
                                      trans, n, k,                                                 \
                                      TGBLAS_ALPHA_A_B_BETA_C("blas_syrkx", TGBLAS_SCALAR, alpha,  \
                                                              A, lda, B, ldb, beta, C, ldc)))
#define blas_herkx(h, uplo, trans, n, k, alpha, A, lda, B, ldb, beta, C, ldc)                      \
    tgblas_end(                                                                                    \
        TGBLAS_OR_XT(h, syrkx)(TGBLAS_ON_OR_XT("blas_herkx", C, h, SDCZ), true, uplo, trans, n, k, \
                               TGBLAS_ALPHA_A_B_BETA_C("blas_herkx", TGBLAS_REAL_SCALAR, alpha, A, \
                                                       lda, B, ldb, beta, C, ldc)))

/* C = alpha op(A) B or alpha B op(A), for a triangular A. C may be B, with the same ld. */
static inline tgblas_call *tgblas_trmm(tgblas_call *call, cublasSideMode_t side,
                                       cublasFillMode_t uplo, cublasOperation_t trans,
                                       cublasDiagType_t diag, int64_t m, int64_t n,
                                       tgblas_scalar alpha, tgblas_in A, int64_t lda, tgblas_in B,
                                       int64_t ldb, tgblas_out C, int64_t ldc) {
    TGBLAS_RECORD_SIZES(call, side, uplo, trans, diag, m, n, lda, ldb, ldc);
    if (tgblas_begin(TGBLAS_RECORD_POINTERS(call, A, B, C), &alpha, NULL))
        call->status = TGBLAS_CALL_SDCZ(call, trmm_64, side, uplo, trans, diag, m, n, alpha.at, A,
                                        lda, B, ldb, C, ldc);
    return TGBLAS_REPORTED(call, m, n, lda, ldb, ldc);
}
#define blas_trmm(h, side, uplo, trans, diag, m, n, alpha, A, lda, B, ldb, C, ldc)                 \
    tgblas_end(TGBLAS_OR_XT(h, trmm)(TGBLAS_ON_OR_XT("blas_trmm", C, h, SDCZ), side, uplo, trans,  \
                                     diag, m, n, TGBLAS_SCALED("blas_trmm", C, alpha, A), lda,     \
                                     TGBLAS_IN("blas_trmm", C, B), ldb,                            \
                                     TGBLAS_OUT("blas_trmm", C, C), ldc))

/* B = alpha op(A)^-1 B or alpha B op(A)^-1 */
static inline tgblas_call *tgblas_trsm(tgblas_call *call, cublasSideMode_t side,
                                       cublasFillMode_t uplo, cublasOperation_t trans,
                                       cublasDiagType_t diag, int64_t m, int64_t n,
                                       tgblas_scalar alpha, tgblas_in A, int64_t lda, tgblas_out B,
                                       int64_t ldb) {
    TGBLAS_RECORD_SIZES(call, side, uplo, trans, diag, m, n, lda, ldb);
    if (tgblas_begin(TGBLAS_RECORD_POINTERS(call, A, B), &alpha, NULL))
        call->status = TGBLAS_CALL_SDCZ(call, trsm_64, side, uplo, trans, diag, m, n, alpha.at, A,
                                        lda, B, ldb);
    return TGBLAS_REPORTED(call, m, n, lda, ldb);
}
#define blas_trsm(h, side, uplo, trans, diag, m, n, alpha, A, lda, B, ldb)                         \
    tgblas_end(TGBLAS_OR_XT(h, trsm)(TGBLAS_ON_OR_XT("blas_trsm", B, h, SDCZ), side, uplo, trans,  \
                                     diag, m, n, TGBLAS_SCALED("blas_trsm", B, alpha, A), lda,     \
                                     TGBLAS_OUT("blas_trsm", B, B), ldb))

#endif
