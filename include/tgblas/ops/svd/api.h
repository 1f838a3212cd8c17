/* The singular value decomposition and the pseudo-inverse, for S, D, C and Z. <tgblas.h> explains
 * the kinds of argument, and ops/decomposition/arguments.h the outputs, signs and `info`.
 *
 * A is m x n, and k = min(m, n). On a GPU, k > 64 needs TGBLAS_CUSOLVER, and the call then waits.
 *
 *     impl.h          the checks, and the pseudo-inverse from an SVD
 *     cuda.h          which path a shape takes on CUDA, and the reduction to a square matrix
 *     kernel.h        small matrices
 *     cuda_large.h    large square matrices, through an eigenproblem
 *     host.h          LAPACK's gesdd */
#ifndef TGBLAS_OPS_SVD_API_H
#define TGBLAS_OPS_SVD_API_H

#include "../decomposition/arguments.h"

/* A = U diag(s) Vh, at any rank.
 *
 *     A    input
 *     U    optional, m x k; its columns are orthonormal
 *     s    k values, in descending order
 *     Vh   optional, k x n; its rows are orthonormal */
#define blas_mat_svd(ctx, A, U, s, Vh, info)                                                       \
    tgblas_mat_svd(TGBLAS_CTX("blas_mat_svd", ctx), TGBLAS_PRIMARY_IN("blas_mat_svd", A, SDCZ),    \
                   TGBLAS_OPTIONAL_OUT("blas_mat_svd", A, U),                                      \
                   TGBLAS_VALUES_OUT("blas_mat_svd", A, s),                                        \
                   TGBLAS_OPTIONAL_OUT("blas_mat_svd", A, Vh), TGBLAS_INFO("blas_mat_svd", info))
TGBLAS_API cublasStatus_t tgblas_mat_svd(tgblas_caller caller, tgblas_ref A_ref, tgblas_ref u_ref,
                                         tgblas_ref s_ref, tgblas_ref vh_ref, tgblas_ref info_ref)
    TGBLAS_EXPORT(tgblas_mat_svd);

/* The Moore-Penrose pseudo-inverse.
 *
 *     A      input
 *     rtol   singular values up to rtol times the largest count as zero. 0 stands for
 *            min(max(m, n, 16), 1024) eps, where eps is 2^-24 in single precision and 2^-53 in
 * double out    n x m output */
#define blas_mat_pinv(ctx, A, rtol, out, info)                                                     \
    tgblas_mat_pinv(TGBLAS_CTX("blas_mat_pinv", ctx), TGBLAS_VIEW_IN("blas_mat_pinv", out, A),     \
                    (TGBLAS_REQUIRE(TGBLAS_COEFFICIENT_TRAITS(rtol) == TGBLAS_REAL_NUMBER,         \
                                    "blas_mat_pinv: rtol must be a real number"),                  \
                     TGBLAS_TO_COEFFICIENT(rtol)),                                                 \
                    TGBLAS_PRIMARY_OUT("blas_mat_pinv", out, SDCZ),                                \
                    TGBLAS_INFO("blas_mat_pinv", info))
TGBLAS_API cublasStatus_t tgblas_mat_pinv(tgblas_caller caller, tgblas_ref A_ref,
                                          tgblas_coefficient_ref rtol_ref, tgblas_ref out_ref,
                                          tgblas_ref info_ref) TGBLAS_EXPORT(tgblas_mat_pinv);

#if TGBLAS_DEFINES_API
#include "impl.h"
#endif

#endif
