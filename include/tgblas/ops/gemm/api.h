/* General matrix products: gemm, gemv and ger. <tgblas.h> explains the kinds of argument.
 *
 *     impl.h, checks.h      the calls, and their checks
 *     product.h             the dispatch, which symmetric and triangular products share
 *     desc.h                its descriptors and paths
 *     blas.h, via_gemm.h    the paths through BLAS
 *     cuda_select.h         which path a shape takes on CUDA
 *     cuda.h, kernel_*.h    running the paths that are kernels
 *     cuda_bf16_split.h     BLAS_PRECISION_SPLIT
 *     host.h, host_loops.h  the host's loops */
#ifndef TGBLAS_OPS_GEMM_API_H
#define TGBLAS_OPS_GEMM_API_H

#include "../../view/arguments.h"

/* C = alpha A B + beta C. For A^T or A^H, pass blas_transposed(A) or blas_adjoint(A).
 *
 *     alpha   coefficient; if it is the value 0, A and B are not read
 *     A       m x k input of S, D, C, Z, H or B
 *     B       k x n input
 *     beta    coefficient; if it is the value 0, C is not read
 *     C       m x n output of A's type, or of float for H and B */
#define blas_mat_gemm(ctx, alpha, A, B, beta, C)                                                   \
    tgblas_mat_gemm(TGBLAS_CTX("blas_mat_gemm", ctx),                                              \
                    TGBLAS_GEMM_ARGUMENTS("blas_mat_gemm", alpha, A, B, beta, C))
TGBLAS_API cublasStatus_t tgblas_mat_gemm(tgblas_caller caller, tgblas_coefficient_ref alpha_ref,
                                          tgblas_ref A_ref, tgblas_ref B_ref,
                                          tgblas_coefficient_ref beta_ref, tgblas_ref C_ref)
    TGBLAS_EXPORT(tgblas_mat_gemm);

/* y = alpha A x + beta y, with coefficients and types as in gemm.
 *
 *     A       m x n input; may be banded
 *     x       input vector of length n
 *     y       output vector of length m */
#define blas_mat_gemv(ctx, alpha, A, x, beta, y)                                                   \
    tgblas_mat_gemv(TGBLAS_CTX("blas_mat_gemv", ctx),                                              \
                    TGBLAS_GEMM_ARGUMENTS("blas_mat_gemv", alpha, A, x, beta, y))
TGBLAS_API cublasStatus_t tgblas_mat_gemv(tgblas_caller caller, tgblas_coefficient_ref alpha_ref,
                                          tgblas_ref A_ref, tgblas_ref x_ref,
                                          tgblas_coefficient_ref beta_ref, tgblas_ref y_ref)
    TGBLAS_EXPORT(tgblas_mat_gemv);

/* A = A + alpha x y^T, and A = A + alpha x y^H
 *
 *     alpha   coefficient
 *     x, y    input vectors of lengths m and n
 *     A       m x n, of S, D, C or Z; read and written */
#define blas_mat_ger(ctx, alpha, x, y, A)                                                          \
    tgblas_mat_ger(TGBLAS_CTX("blas_mat_ger", ctx), "blas_mat_ger", false,                         \
                   TGBLAS_GER_ARGUMENTS("blas_mat_ger", alpha, x, y, A))
#define blas_mat_gerc(ctx, alpha, x, y, A)                                                         \
    tgblas_mat_ger(TGBLAS_CTX("blas_mat_gerc", ctx), "blas_mat_gerc", true,                        \
                   TGBLAS_GER_ARGUMENTS("blas_mat_gerc", alpha, x, y, A))
TGBLAS_API cublasStatus_t tgblas_mat_ger(tgblas_caller caller, const char *name, bool conjugate,
                                         tgblas_coefficient_ref alpha_ref, tgblas_ref x_ref,
                                         tgblas_ref y_ref, tgblas_ref A_ref)
    TGBLAS_EXPORT(tgblas_mat_ger);

/* The arguments of gemm and gemv, and of ger and syr2, with their compile-time checks. */
#define TGBLAS_GEMM_ARGUMENTS(name, alpha, A, B, beta, C)                                          \
    TGBLAS_COEFFICIENT(name, A, alpha), TGBLAS_PRIMARY_IN(name, A, SDCZ_16),                       \
        TGBLAS_VIEW_IN(name, A, B), TGBLAS_COEFFICIENT(name, A, beta),                             \
        TGBLAS_PRODUCT_OUT(name, A, C)
#define TGBLAS_GER_ARGUMENTS(name, alpha, x, y, A)                                                 \
    TGBLAS_COEFFICIENT(name, A, alpha), TGBLAS_VIEW_IN(name, A, x), TGBLAS_VIEW_IN(name, A, y),    \
        TGBLAS_PRIMARY_OUT(name, A, SDCZ)

#if TGBLAS_DEFINES_API
#include "impl.h"
#endif

#endif
