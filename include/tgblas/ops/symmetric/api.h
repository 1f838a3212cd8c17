/* Products with a symmetric or Hermitian matrix, and updates of one. Each pair of calls is the
 * symmetric form and then the Hermitian one, for S, D, C and Z. <tgblas.h> explains the kinds of
 * argument.
 *
 * A symmetric input is read from its marked triangle, or from the lower one if it is unmarked. A
 * marked output has only that triangle read and written. An unmarked output is read from its lower
 * triangle, and both triangles are written.
 *
 *     impl.h, impl_update.h   the checks and the BLAS paths, of products and of updates
 *     cuda.h, host.h          how an unmarked output gets its second triangle
 *
 * The kernels and their dispatch are those of ops/gemm/. */
#ifndef TGBLAS_OPS_SYMMETRIC_API_H
#define TGBLAS_OPS_SYMMETRIC_API_H

#include "../gemm/api.h"

/* y = alpha A x + beta y
 *
 *     alpha, beta   coefficients
 *     A             n x n symmetric input; may be banded
 *     x, y          input and output vectors of length n */
#define blas_mat_symv(ctx, alpha, A, x, beta, y)                                                   \
    tgblas_mat_symv(                                                                               \
        TGBLAS_CTX("blas_mat_symv", ctx), "blas_mat_symv", false,                                  \
        TGBLAS_SYMM_ARGUMENTS("blas_mat_symv", TGBLAS_COEFFICIENT, alpha, A, x, beta, y))
#define blas_mat_hemv(ctx, alpha, A, x, beta, y)                                                   \
    tgblas_mat_symv(                                                                               \
        TGBLAS_CTX("blas_mat_hemv", ctx), "blas_mat_hemv", true,                                   \
        TGBLAS_SYMM_ARGUMENTS("blas_mat_hemv", TGBLAS_COEFFICIENT, alpha, A, x, beta, y))
TGBLAS_API cublasStatus_t tgblas_mat_symv(tgblas_caller caller, const char *name, bool hermitian,
                                          tgblas_coefficient_ref alpha_ref, tgblas_ref A_ref,
                                          tgblas_ref x_ref, tgblas_coefficient_ref beta_ref,
                                          tgblas_ref y_ref) TGBLAS_EXPORT(tgblas_mat_symv);

/* C = alpha A B + beta C, or C = alpha B A + beta C
 *
 *     side          CUBLAS_SIDE_LEFT or CUBLAS_SIDE_RIGHT: where A stands
 *     alpha, beta   coefficients
 *     A             symmetric input
 *     B, C          input and output of one shape */
#define blas_mat_symm(ctx, side, alpha, A, B, beta, C)                                             \
    tgblas_mat_symm(                                                                               \
        TGBLAS_CTX("blas_mat_symm", ctx), "blas_mat_symm", false, side,                            \
        TGBLAS_SYMM_ARGUMENTS("blas_mat_symm", TGBLAS_COEFFICIENT, alpha, A, B, beta, C))
#define blas_mat_hemm(ctx, side, alpha, A, B, beta, C)                                             \
    tgblas_mat_symm(                                                                               \
        TGBLAS_CTX("blas_mat_hemm", ctx), "blas_mat_hemm", true, side,                             \
        TGBLAS_SYMM_ARGUMENTS("blas_mat_hemm", TGBLAS_COEFFICIENT, alpha, A, B, beta, C))
TGBLAS_API cublasStatus_t tgblas_mat_symm(tgblas_caller caller, const char *name, bool hermitian,
                                          cublasSideMode_t side, tgblas_coefficient_ref alpha_ref,
                                          tgblas_ref A_ref, tgblas_ref B_ref,
                                          tgblas_coefficient_ref beta_ref, tgblas_ref C_ref)
    TGBLAS_EXPORT(tgblas_mat_symm);

/* A = A + alpha x x^T, and A = A + alpha x x^H
 *
 *     alpha   coefficient; real for her
 *     x       input vector of length n
 *     A       n x n symmetric output */
#define blas_mat_syr(ctx, alpha, x, A)                                                             \
    TGBLAS_MAT_SYR("blas_mat_syr", false, TGBLAS_COEFFICIENT, ctx, alpha, x, A)
#define blas_mat_her(ctx, alpha, x, A)                                                             \
    TGBLAS_MAT_SYR("blas_mat_her", true, TGBLAS_REAL_COEFFICIENT, ctx, alpha, x, A)
#define TGBLAS_MAT_SYR(name, hermitian, COEFFICIENT, ctx, alpha, x, A)                             \
    tgblas_mat_syr(TGBLAS_CTX(name, ctx), name, hermitian, COEFFICIENT(name, A, alpha),            \
                   TGBLAS_VIEW_IN(name, A, x), TGBLAS_PRIMARY_OUT(name, A, SDCZ))
TGBLAS_API cublasStatus_t tgblas_mat_syr(tgblas_caller caller, const char *name, bool hermitian,
                                         tgblas_coefficient_ref alpha_ref, tgblas_ref x_ref,
                                         tgblas_ref A_ref) TGBLAS_EXPORT(tgblas_mat_syr);

/* A = A + alpha x y^T + alpha y x^T, and A = A + alpha x y^H + conj(alpha) y x^H
 *
 *     alpha   coefficient
 *     x, y    input vectors of length n
 *     A       n x n symmetric output */
#define blas_mat_syr2(ctx, alpha, x, y, A)                                                         \
    tgblas_mat_syr2(TGBLAS_CTX("blas_mat_syr2", ctx), "blas_mat_syr2", false,                      \
                    TGBLAS_GER_ARGUMENTS("blas_mat_syr2", alpha, x, y, A))
#define blas_mat_her2(ctx, alpha, x, y, A)                                                         \
    tgblas_mat_syr2(TGBLAS_CTX("blas_mat_her2", ctx), "blas_mat_her2", true,                       \
                    TGBLAS_GER_ARGUMENTS("blas_mat_her2", alpha, x, y, A))
TGBLAS_API cublasStatus_t tgblas_mat_syr2(tgblas_caller caller, const char *name, bool hermitian,
                                          tgblas_coefficient_ref alpha_ref, tgblas_ref x_ref,
                                          tgblas_ref y_ref, tgblas_ref A_ref)
    TGBLAS_EXPORT(tgblas_mat_syr2);

/* C = alpha A A^T + beta C, and C = alpha A A^H + beta C
 *
 *     alpha, beta   coefficients; real for herk
 *     A             n x k input
 *     C             n x n symmetric output */
#define blas_mat_syrk(ctx, alpha, A, beta, C)                                                      \
    TGBLAS_MAT_SYRK("blas_mat_syrk", false, TGBLAS_COEFFICIENT, ctx, alpha, A, beta, C)
#define blas_mat_herk(ctx, alpha, A, beta, C)                                                      \
    TGBLAS_MAT_SYRK("blas_mat_herk", true, TGBLAS_REAL_COEFFICIENT, ctx, alpha, A, beta, C)
#define TGBLAS_MAT_SYRK(name, hermitian, COEFFICIENT, ctx, alpha, A, beta, C)                      \
    tgblas_mat_syrk(TGBLAS_CTX(name, ctx), name, hermitian, COEFFICIENT(name, C, alpha),           \
                    TGBLAS_VIEW_IN(name, C, A), COEFFICIENT(name, C, beta),                        \
                    TGBLAS_PRIMARY_OUT(name, C, SDCZ))
TGBLAS_API cublasStatus_t tgblas_mat_syrk(tgblas_caller caller, const char *name, bool hermitian,
                                          tgblas_coefficient_ref alpha_ref, tgblas_ref A_ref,
                                          tgblas_coefficient_ref beta_ref, tgblas_ref C_ref)
    TGBLAS_EXPORT(tgblas_mat_syrk);

/* C = alpha A B^T + alpha B A^T + beta C, and C = alpha A B^H + conj(alpha) B A^H + beta C
 *
 *     alpha, beta   coefficients; beta is real for her2k
 *     A, B          n x k inputs
 *     C             n x n symmetric output */
#define blas_mat_syr2k(ctx, alpha, A, B, beta, C)                                                  \
    tgblas_mat_syr2k(                                                                              \
        TGBLAS_CTX("blas_mat_syr2k", ctx), "blas_mat_syr2k", false,                                \
        TGBLAS_SYMM_ARGUMENTS("blas_mat_syr2k", TGBLAS_COEFFICIENT, alpha, A, B, beta, C))
#define blas_mat_her2k(ctx, alpha, A, B, beta, C)                                                  \
    tgblas_mat_syr2k(                                                                              \
        TGBLAS_CTX("blas_mat_her2k", ctx), "blas_mat_her2k", true,                                 \
        TGBLAS_SYMM_ARGUMENTS("blas_mat_her2k", TGBLAS_REAL_COEFFICIENT, alpha, A, B, beta, C))
TGBLAS_API cublasStatus_t tgblas_mat_syr2k(tgblas_caller caller, const char *name, bool hermitian,
                                           tgblas_coefficient_ref alpha_ref, tgblas_ref A_ref,
                                           tgblas_ref B_ref, tgblas_coefficient_ref beta_ref,
                                           tgblas_ref C_ref) TGBLAS_EXPORT(tgblas_mat_syr2k);

/* The arguments of symv, symm and syr2k, with their compile-time checks. BETA is the check of beta.
 */
#define TGBLAS_SYMM_ARGUMENTS(name, BETA, alpha, A, B, beta, C)                                    \
    TGBLAS_COEFFICIENT(name, C, alpha), TGBLAS_VIEW_IN(name, C, A), TGBLAS_VIEW_IN(name, C, B),    \
        BETA(name, C, beta), TGBLAS_PRIMARY_OUT(name, C, SDCZ)

#if TGBLAS_DEFINES_API
#include "impl.h"
#include "impl_update.h"
#endif

#endif
