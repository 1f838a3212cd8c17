/* A layer of a neural network. <tgblas.h> explains the kinds of argument.
 *
 *     impl.h       the checks
 *     cuda.h       one fused call of cuBLASLt, through ../gemm/cublaslt.h
 *     unfused.h    separate steps, on the host and where cuBLASLt has no algorithm */
#ifndef TGBLAS_OPS_LINEAR_API_H
#define TGBLAS_OPS_LINEAR_API_H

#include "../../view/arguments.h"

/* BLAS_GELU is x (1 + tanh(sqrt(2 / pi) (x + 0.044715 x^3))) / 2, as in cuBLASLt. */
typedef enum { BLAS_IDENTITY, BLAS_RELU, BLAS_GELU } blas_activation;

enum { TGBLAS_LINEAR_TYPES = TGBLAS_SD_16 | TGBLAS_FP8 };
#define TGBLAS_LINEAR_TYPES_IN_WORDS                                                               \
    "one type among float, double, blas_half and blas_bf16; or inputs of one 16-bit type with a "  \
    "float output; or FP8 inputs with a float, blas_half or blas_bf16 output"

/* C = activation(A B + bias), accumulated in float or double, and rounded once.
 *
 *     A, B         m x k and k x n inputs, both of S, D, H or B, or both of some kind of FP8
 *     bias         input of C's type, or of float for a 16-bit C: a 1 x n row, which is added to
 *                  every row, an m x 1 column, which is added to every column, or an empty array
 *                  for none
 *     activation   a blas_activation
 *     C            m x n output of A's type, or of float for H and B; of float, H or B for FP8 */
#define blas_mat_linear(ctx, A, B, bias, activation, C)                                            \
    tgblas_mat_linear(                                                                             \
        TGBLAS_CTX("blas_mat_linear", ctx), TGBLAS_PRIMARY_IN("blas_mat_linear", A, LINEAR_TYPES), \
        TGBLAS_FACTOR_IN("blas_mat_linear", A, B, TGBLAS_LINEAR_TYPES),                            \
        TGBLAS_OPERAND(bias,                                                                       \
                       TGBLAS_ELEMENT_TYPE(bias) &                                                 \
                           TGBLAS_RULE(TGBLAS_RESULTS_FOR, TGBLAS_ELEMENT_TYPE(C)),                \
                       "blas_mat_linear: bias must be an array or a view of C's type, or of "      \
                       "float for a 16-bit C"),                                                    \
        activation, TGBLAS_PRODUCT_OUT("blas_mat_linear", A, C, TGBLAS_LINEAR_TYPES))
TGBLAS_API cublasStatus_t tgblas_mat_linear(tgblas_caller caller, tgblas_ref A_ref,
                                            tgblas_ref B_ref, tgblas_ref bias_ref,
                                            blas_activation activation, tgblas_ref C_ref)
    TGBLAS_EXPORT(tgblas_mat_linear);

#if TGBLAS_DEFINES_API
#include "impl.h"
#endif

#endif
