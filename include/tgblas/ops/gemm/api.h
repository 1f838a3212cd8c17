/* General matrix products: gemm, gemv and ger. <tgblas.h> explains the kinds of argument.
 *
 *     impl.h, checks.h      the calls, and their checks
 *     product.h             the dispatch, which symmetric and triangular products share
 *     desc.h                its descriptors and paths
 *     blas.h, via_gemm.h    the paths through BLAS
 *     cuda_select.h         which path a shape takes on CUDA
 *     cuda.h, kernel_*.h    running the paths that are kernels
 *     cuda_bf16_split.h     BLAS_PRECISION_SPLIT
 *     host.h, host_loops.h  the host's loops
 *     eight_bit.h           FP8 and int8_t, with cuda_8bit.h, host_8bit.h and cublaslt.h */
#ifndef TGBLAS_OPS_GEMM_API_H
#define TGBLAS_OPS_GEMM_API_H

#include "../../view/arguments.h"

/* C = alpha A B + beta C. For A^T or A^H, pass blas_transposed(A) or blas_adjoint(A).
 *
 *     alpha   coefficient; if it is the value 0, A and B are not read
 *     A       m x k input of S, D, C, Z, H, B, FP8 or int8_t
 *     B       k x n input of A's type; the two may be different kinds of FP8
 *     beta    coefficient; if it is the value 0, C is not read
 *     C       m x n output of A's type, or of float for H and B; of float, H or B for FP8; and of
 *             int for int8_t, where the coefficients are int too, and the result wraps on overflow
 *
 * 8-bit inputs have a function of their own, so that other programs carry none of its code. */
#define blas_mat_gemm(ctx, alpha, A, B, beta, C)                                                   \
    (TGBLAS_ELEMENT_TYPE(A) & (TGBLAS_FP8 | TGBLAS_I8) ? tgblas_mat_gemm_8bit : tgblas_mat_gemm)(  \
        TGBLAS_CTX("blas_mat_gemm", ctx),                                                          \
        TGBLAS_GEMM_ARGUMENTS("blas_mat_gemm", MAT_GEMM_TYPES, alpha, A, B, beta, C))
TGBLAS_API cublasStatus_t tgblas_mat_gemm_8bit(tgblas_caller caller,
                                               tgblas_coefficient_ref alpha_ref, tgblas_ref A_ref,
                                               tgblas_ref B_ref, tgblas_coefficient_ref beta_ref,
                                               tgblas_ref C_ref)
    TGBLAS_EXPORT(tgblas_mat_gemm_8bit);
TGBLAS_API cublasStatus_t tgblas_mat_gemm(tgblas_caller caller, tgblas_coefficient_ref alpha_ref,
                                          tgblas_ref A_ref, tgblas_ref B_ref,
                                          tgblas_coefficient_ref beta_ref, tgblas_ref C_ref)
    TGBLAS_EXPORT(tgblas_mat_gemm);

/* y = alpha A x + beta y, with coefficients and types as in gemm, but no 8-bit inputs.
 *
 *     A       m x n input; may be banded
 *     x       input vector of length n
 *     y       output vector of length m */
#define blas_mat_gemv(ctx, alpha, A, x, beta, y)                                                   \
    tgblas_mat_gemv(TGBLAS_CTX("blas_mat_gemv", ctx),                                              \
                    TGBLAS_GEMM_ARGUMENTS("blas_mat_gemv", MAT_GEMV_TYPES, alpha, A, x, beta, y))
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

enum {
    TGBLAS_MAT_GEMV_TYPES = TGBLAS_SDCZ_16,
    TGBLAS_MAT_GEMM_TYPES = TGBLAS_SDCZ_16 | TGBLAS_FP8 | TGBLAS_I8
};
#define TGBLAS_MAT_GEMV_TYPES_IN_WORDS                                                             \
    "one type among float, double, complex, blas_half and blas_bf16; or inputs of one 16-bit "     \
    "type "                                                                                        \
    "with a float output"
#define TGBLAS_MAT_GEMM_TYPES_IN_WORDS                                                             \
    TGBLAS_MAT_GEMV_TYPES_IN_WORDS "; or FP8 inputs with a float, blas_half or blas_bf16 output; " \
                                   "or int8_t inputs with an int output"

/* The arguments of gemm and gemv, and of ger and syr2, with their compile-time checks. */
#define TGBLAS_GEMM_ARGUMENTS(name, types, alpha, A, B, beta, C)                                   \
    TGBLAS_COEFFICIENT(name, A, alpha), TGBLAS_PRIMARY_IN_TYPES(name, A, TGBLAS_##types),          \
        TGBLAS_FACTOR_IN(name, A, B, TGBLAS_##types), TGBLAS_COEFFICIENT(name, A, beta),           \
        TGBLAS_PRODUCT_OUT(name, A, C, TGBLAS_##types)
#define TGBLAS_GER_ARGUMENTS(name, alpha, x, y, A)                                                 \
    TGBLAS_COEFFICIENT(name, A, alpha), TGBLAS_VIEW_IN(name, A, x), TGBLAS_VIEW_IN(name, A, y),    \
        TGBLAS_PRIMARY_OUT(name, A, SDCZ)

#if TGBLAS_DEFINES_API
#include "impl.h"
#endif

#endif
