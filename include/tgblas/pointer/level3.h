/* Level 3, matrices: cuBLAS's arguments in cuBLAS's order, without the type letter.
 * On real numbers the Hermitian names are the symmetric ones. All but gemm3m take an Xt handle. */
#ifndef TGBLAS_POINTER_LEVEL3_H
#define TGBLAS_POINTER_LEVEL3_H

#include "sixteen.h"
#include "xt.h"

/* The arguments from alpha on, where C = alpha (a product of A and B) + beta C. BETA
 * is its role. */
#define TGBLAS_ALPHA_A_B_BETA_C(name, BETA, alpha, A, lda, B, ldb, beta, C, ldc)                   \
    TGBLAS_SCALED(name, C, alpha, A), lda, TGBLAS_IN(name, C, B), ldb, BETA(name, C, beta),        \
        TGBLAS_OUT(name, C, C), ldc

/* C = alpha op(A) op(B) + beta C. gemm3m uses three real products in place of four. */
static inline cublasStatus_t tgblas_gemm(tgblas_call call, bool three, cublasOperation_t transa,
                                         cublasOperation_t transb, int64_t m, int64_t n, int64_t k,
                                         tgblas_scalar alpha, tgblas_in A, int64_t lda, tgblas_in B,
                                         int64_t ldb, tgblas_scalar beta, tgblas_out C,
                                         int64_t ldc) {
    const tgblas_gemm_args g = {transa,      transb,      m, n,         k,    {A, lda, 0},
                                {B, ldb, 0}, {C, ldc, 0}, 1, call.type, false};
    if (tgblas_is_16(call.type)) return tgblas_gemm_of_16(call, &g, alpha, beta);
    if (call.xt && tgblas_begin_xt(&call, m | n | k | lda | ldb | ldc, &alpha, &beta))
        return TGBLAS_XT(call, gemm, transa, transb, TGBLAS_XT_SIZES(m, n), TGBLAS_XT_SIZE(k),
                         alpha.at, TGBLAS_XT_MATRIX(A, lda), TGBLAS_XT_MATRIX(B, ldb), beta.at,
                         TGBLAS_XT_MATRIX(C, ldc));
    if (tgblas_begin(&call, &alpha, &beta))
        call.status = TGBLAS_OR_COMPLEX(call, three, gemm_64, gemm3m_64, transa, transb, m, n, k,
                                        alpha.at, A, lda, B, ldb, beta.at, C, ldc);
    return TGBLAS_END(call, m, n, k, lda, ldb, ldc);
}
#define blas_gemm(h, transa, transb, m, n, k, alpha, A, lda, B, ldb, beta, C, ldc)                 \
    tgblas_gemm(                                                                                   \
        TGBLAS_ON_OR_XT("blas_gemm", C, h, SDCZ_16), false, transa, transb, m, n, k,               \
        TGBLAS_ALPHA_A_B_BETA_C("blas_gemm", TGBLAS_SCALAR, alpha, A, lda, B, ldb, beta, C, ldc))
#define blas_gemm3m(h, transa, transb, m, n, k, alpha, A, lda, B, ldb, beta, C, ldc)               \
    tgblas_gemm(TGBLAS_ON("blas_gemm3m", C, h, CZ), true, transa, transb, m, n, k,                 \
                TGBLAS_ALPHA_A_B_BETA_C("blas_gemm3m", TGBLAS_SCALAR, alpha, A, lda, B, ldb, beta, \
                                        C, ldc))

/* C = alpha A B + beta C or alpha B A + beta C, for a symmetric or Hermitian A */
static inline cublasStatus_t tgblas_symm(tgblas_call call, bool hermitian, cublasSideMode_t side,
                                         cublasFillMode_t uplo, int64_t m, int64_t n,
                                         tgblas_scalar alpha, tgblas_in A, int64_t lda, tgblas_in B,
                                         int64_t ldb, tgblas_scalar beta, tgblas_out C,
                                         int64_t ldc) {
    if (call.xt && tgblas_begin_xt(&call, m | n | lda | ldb | ldc, &alpha, &beta))
        return TGBLAS_XT_OR_COMPLEX(call, hermitian, symm, hemm, side, uplo, TGBLAS_XT_SIZES(m, n),
                                    alpha.at, TGBLAS_XT_MATRIX(A, lda), TGBLAS_XT_MATRIX(B, ldb),
                                    beta.at, TGBLAS_XT_MATRIX(C, ldc));
    if (tgblas_begin(&call, &alpha, &beta))
        call.status = TGBLAS_OR_COMPLEX(call, hermitian, symm_64, hemm_64, side, uplo, m, n,
                                        alpha.at, A, lda, B, ldb, beta.at, C, ldc);
    return TGBLAS_END(call, m, n, lda, ldb, ldc);
}
#define blas_symm(h, side, uplo, m, n, alpha, A, lda, B, ldb, beta, C, ldc)                        \
    tgblas_symm(                                                                                   \
        TGBLAS_ON_OR_XT("blas_symm", C, h, SDCZ), false, side, uplo, m, n,                         \
        TGBLAS_ALPHA_A_B_BETA_C("blas_symm", TGBLAS_SCALAR, alpha, A, lda, B, ldb, beta, C, ldc))
#define blas_hemm(h, side, uplo, m, n, alpha, A, lda, B, ldb, beta, C, ldc)                        \
    tgblas_symm(                                                                                   \
        TGBLAS_ON_OR_XT("blas_hemm", C, h, SDCZ), true, side, uplo, m, n,                          \
        TGBLAS_ALPHA_A_B_BETA_C("blas_hemm", TGBLAS_SCALAR, alpha, A, lda, B, ldb, beta, C, ldc))

/* C = alpha op(A) op(A)^T + beta C, or with ^H and real scalars */
static inline cublasStatus_t tgblas_syrk(tgblas_call call, bool hermitian, cublasFillMode_t uplo,
                                         cublasOperation_t trans, int64_t n, int64_t k,
                                         tgblas_scalar alpha, tgblas_in A, int64_t lda,
                                         tgblas_scalar beta, tgblas_out C, int64_t ldc) {
    if (call.xt && tgblas_begin_xt(&call, n | k | lda | ldc, &alpha, &beta))
        return TGBLAS_XT_OR_COMPLEX(call, hermitian, syrk, herk, uplo, trans, TGBLAS_XT_SIZES(n, k),
                                    alpha.at, TGBLAS_XT_MATRIX(A, lda), beta.at,
                                    TGBLAS_XT_MATRIX(C, ldc));
    if (tgblas_begin(&call, &alpha, &beta))
        call.status = TGBLAS_OR_COMPLEX(call, hermitian, syrk_64, herk_64, uplo, trans, n, k,
                                        alpha.at, A, lda, beta.at, C, ldc);
    return TGBLAS_END(call, n, k, lda, ldc);
}
#define TGBLAS_SYRK(name, hermitian, ROLE, h, uplo, trans, n, k, alpha, A, lda, beta, C, ldc)      \
    tgblas_syrk(TGBLAS_ON_OR_XT(name, C, h, SDCZ), hermitian, uplo, trans, n, k,                   \
                ROLE(name, C, alpha), TGBLAS_IN(name, C, A), lda, ROLE(name, C, beta),             \
                TGBLAS_OUT(name, C, C), ldc)
#define blas_syrk(h, uplo, trans, n, k, alpha, A, lda, beta, C, ldc)                               \
    TGBLAS_SYRK("blas_syrk", false, TGBLAS_SCALAR, h, uplo, trans, n, k, alpha, A, lda, beta, C,   \
                ldc)
#define blas_herk(h, uplo, trans, n, k, alpha, A, lda, beta, C, ldc)                               \
    TGBLAS_SYRK("blas_herk", true, TGBLAS_REAL_SCALAR, h, uplo, trans, n, k, alpha, A, lda, beta,  \
                C, ldc)

/* C = alpha (op(A) op(B)^T + op(B) op(A)^T) + beta C, or its Hermitian form with a real beta */
static inline cublasStatus_t tgblas_syr2k(tgblas_call call, bool hermitian, cublasFillMode_t uplo,
                                          cublasOperation_t trans, int64_t n, int64_t k,
                                          tgblas_scalar alpha, tgblas_in A, int64_t lda,
                                          tgblas_in B, int64_t ldb, tgblas_scalar beta,
                                          tgblas_out C, int64_t ldc) {
    if (call.xt && tgblas_begin_xt(&call, n | k | lda | ldb | ldc, &alpha, &beta))
        return TGBLAS_XT_OR_COMPLEX(call, hermitian, syr2k, her2k, uplo, trans,
                                    TGBLAS_XT_SIZES(n, k), alpha.at, TGBLAS_XT_MATRIX(A, lda),
                                    TGBLAS_XT_MATRIX(B, ldb), beta.at, TGBLAS_XT_MATRIX(C, ldc));
    if (tgblas_begin(&call, &alpha, &beta))
        call.status = TGBLAS_OR_COMPLEX(call, hermitian, syr2k_64, her2k_64, uplo, trans, n, k,
                                        alpha.at, A, lda, B, ldb, beta.at, C, ldc);
    return TGBLAS_END(call, n, k, lda, ldb, ldc);
}
#define blas_syr2k(h, uplo, trans, n, k, alpha, A, lda, B, ldb, beta, C, ldc)                      \
    tgblas_syr2k(                                                                                  \
        TGBLAS_ON_OR_XT("blas_syr2k", C, h, SDCZ), false, uplo, trans, n, k,                       \
        TGBLAS_ALPHA_A_B_BETA_C("blas_syr2k", TGBLAS_SCALAR, alpha, A, lda, B, ldb, beta, C, ldc))
#define blas_her2k(h, uplo, trans, n, k, alpha, A, lda, B, ldb, beta, C, ldc)                      \
    tgblas_syr2k(TGBLAS_ON_OR_XT("blas_her2k", C, h, SDCZ), true, uplo, trans, n, k,               \
                 TGBLAS_ALPHA_A_B_BETA_C("blas_her2k", TGBLAS_REAL_SCALAR, alpha, A, lda, B, ldb,  \
                                         beta, C, ldc))

/* One triangle of C = alpha op(A) op(B)^T + beta C, or with ^H and a real beta */
static inline cublasStatus_t tgblas_syrkx(tgblas_call call, bool hermitian, cublasFillMode_t uplo,
                                          cublasOperation_t trans, int64_t n, int64_t k,
                                          tgblas_scalar alpha, tgblas_in A, int64_t lda,
                                          tgblas_in B, int64_t ldb, tgblas_scalar beta,
                                          tgblas_out C, int64_t ldc) {
    if (call.xt && tgblas_begin_xt(&call, n | k | lda | ldb | ldc, &alpha, &beta))
        return TGBLAS_XT_OR_COMPLEX(call, hermitian, syrkx, herkx, uplo, trans,
                                    TGBLAS_XT_SIZES(n, k), alpha.at, TGBLAS_XT_MATRIX(A, lda),
                                    TGBLAS_XT_MATRIX(B, ldb), beta.at, TGBLAS_XT_MATRIX(C, ldc));
    if (tgblas_begin(&call, &alpha, &beta))
        call.status = TGBLAS_OR_COMPLEX(call, hermitian, syrkx_64, herkx_64, uplo, trans, n, k,
                                        alpha.at, A, lda, B, ldb, beta.at, C, ldc);
    return TGBLAS_END(call, n, k, lda, ldb, ldc);
}
#define blas_syrkx(h, uplo, trans, n, k, alpha, A, lda, B, ldb, beta, C, ldc)                      \
    tgblas_syrkx(                                                                                  \
        TGBLAS_ON_OR_XT("blas_syrkx", C, h, SDCZ), false, uplo, trans, n, k,                       \
        TGBLAS_ALPHA_A_B_BETA_C("blas_syrkx", TGBLAS_SCALAR, alpha, A, lda, B, ldb, beta, C, ldc))
#define blas_herkx(h, uplo, trans, n, k, alpha, A, lda, B, ldb, beta, C, ldc)                      \
    tgblas_syrkx(TGBLAS_ON_OR_XT("blas_herkx", C, h, SDCZ), true, uplo, trans, n, k,               \
                 TGBLAS_ALPHA_A_B_BETA_C("blas_herkx", TGBLAS_REAL_SCALAR, alpha, A, lda, B, ldb,  \
                                         beta, C, ldc))

/* C = alpha op(A) B or alpha B op(A), for a triangular A. C may be B, with the same ld. */
static inline cublasStatus_t tgblas_trmm(tgblas_call call, cublasSideMode_t side,
                                         cublasFillMode_t uplo, cublasOperation_t trans,
                                         cublasDiagType_t diag, int64_t m, int64_t n,
                                         tgblas_scalar alpha, tgblas_in A, int64_t lda, tgblas_in B,
                                         int64_t ldb, tgblas_out C, int64_t ldc) {
    if (call.xt && tgblas_begin_xt(&call, m | n | lda | ldb | ldc, &alpha, NULL))
        return TGBLAS_XT(call, trmm, side, uplo, trans, diag, TGBLAS_XT_SIZES(m, n), alpha.at,
                         TGBLAS_XT_MATRIX(A, lda), TGBLAS_XT_MATRIX(B, ldb),
                         TGBLAS_XT_MATRIX(C, ldc));
    if (tgblas_begin(&call, &alpha, NULL))
        call.status = TGBLAS_ALL(call, trmm_64, side, uplo, trans, diag, m, n, alpha.at, A, lda, B,
                                 ldb, C, ldc);
    return TGBLAS_END(call, m, n, lda, ldb, ldc);
}
#define blas_trmm(h, side, uplo, trans, diag, m, n, alpha, A, lda, B, ldb, C, ldc)                 \
    tgblas_trmm(TGBLAS_ON_OR_XT("blas_trmm", C, h, SDCZ), side, uplo, trans, diag, m, n,           \
                TGBLAS_SCALED("blas_trmm", C, alpha, A), lda, TGBLAS_IN("blas_trmm", C, B), ldb,   \
                TGBLAS_OUT("blas_trmm", C, C), ldc)

/* B = alpha op(A)^-1 B or alpha B op(A)^-1 */
static inline cublasStatus_t tgblas_trsm(tgblas_call call, cublasSideMode_t side,
                                         cublasFillMode_t uplo, cublasOperation_t trans,
                                         cublasDiagType_t diag, int64_t m, int64_t n,
                                         tgblas_scalar alpha, tgblas_in A, int64_t lda,
                                         tgblas_out B, int64_t ldb) {
    if (call.xt && tgblas_begin_xt(&call, m | n | lda | ldb, &alpha, NULL))
        return TGBLAS_XT(call, trsm, side, uplo, trans, diag, TGBLAS_XT_SIZES(m, n), alpha.at,
                         TGBLAS_XT_MATRIX(A, lda), TGBLAS_XT_MATRIX(B, ldb));
    if (tgblas_begin(&call, &alpha, NULL))
        call.status =
            TGBLAS_ALL(call, trsm_64, side, uplo, trans, diag, m, n, alpha.at, A, lda, B, ldb);
    return TGBLAS_END(call, m, n, lda, ldb);
}
#define blas_trsm(h, side, uplo, trans, diag, m, n, alpha, A, lda, B, ldb)                         \
    tgblas_trsm(TGBLAS_ON_OR_XT("blas_trsm", B, h, SDCZ), side, uplo, trans, diag, m, n,           \
                TGBLAS_SCALED("blas_trsm", B, alpha, A), lda, TGBLAS_OUT("blas_trsm", B, B), ldb)

#endif
