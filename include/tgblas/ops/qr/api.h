/* Householder QR, and least squares by it, for S, D, C and Z. <tgblas.h> explains the kinds of
 * argument, ops/decomposition/arguments.h the optional ones, and ops/solver/arguments.h `info`.
 *
 *     impl.h                 the checks, and the order of the steps
 *     cuda.h                 which path a shape takes on CUDA
 *     kernel_reflector.h     one Householder reflector, and the scaling that it needs
 *     kernel_householder.h   reflectors on a small matrix; eigh and the SVD use them too
 *     kernel.h               the QR and least squares of small matrices
 *     kernel_registers.h     least squares on large batches of medium ones
 *     cusolver.h             cuSOLVER's QR of the largest
 *     cuda_tiled.h           the tiled QR of larger matrices, with its kernels in kernel_tiled.h
 *     host.h                 LAPACK's geqrf, orgqr and ormqr, with host_tsqr.h for tall matrices */
#ifndef TGBLAS_OPS_QR_API_H
#define TGBLAS_OPS_QR_API_H

#include "../decomposition/arguments.h"

/* A = Q R, at any rank. A is m x n, and k = min(m, n).
 *
 *     A   input
 *     Q   optional, m x k; its columns are orthonormal
 *     R   optional, k x n; zeros below a diagonal that is real and not negative */
#define blas_mat_qr(ctx, A, Q, R)                                                                  \
    tgblas_mat_qr(TGBLAS_CTX("blas_mat_qr", ctx), TGBLAS_PRIMARY_IN("blas_mat_qr", A, SDCZ),       \
                  TGBLAS_OPTIONAL_OUT("blas_mat_qr", A, Q),                                        \
                  TGBLAS_OPTIONAL_OUT("blas_mat_qr", A, R))
TGBLAS_API cublasStatus_t tgblas_mat_qr(tgblas_caller caller, tgblas_ref A_ref, tgblas_ref q_ref,
                                        tgblas_ref r_ref) TGBLAS_EXPORT(tgblas_mat_qr);

/* Finds the X that minimises |A X - B|, as in LAPACK's gels, but A is only read.
 *
 *     A      m x n input, where m >= n
 *     B      m x nrhs; X overwrites its first n rows
 *     info   the first column of A that depends on those before it, or is not finite */
#define blas_mat_lstsq(ctx, A, B, info)                                                            \
    tgblas_mat_lstsq(TGBLAS_CTX("blas_mat_lstsq", ctx),                                            \
                     TGBLAS_SOLVE_ARGUMENTS("blas_mat_lstsq", A, B, info))
TGBLAS_API cublasStatus_t tgblas_mat_lstsq(tgblas_caller caller, tgblas_ref A_ref, tgblas_ref B_ref,
                                           tgblas_ref info_ref) TGBLAS_EXPORT(tgblas_mat_lstsq);

#if TGBLAS_DEFINES_API
#include "impl.h"
#endif

#endif
