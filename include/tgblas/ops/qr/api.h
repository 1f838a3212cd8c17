/* Least squares by Householder QR, for S, D, C and Z. <tgblas.h> explains the kinds of argument,
 * and ops/solver/arguments.h explains `info`.
 *
 *     impl.h               the checks, and the order of the steps
 *     tsqr.h               very tall matrices
 *     cuda.h               which path a shape takes on CUDA
 *     kernel.h             the factorisation by one thread group
 *     cusolver.h, host.h   geqrf and ormqr from cuSOLVER, and from LAPACK */
#ifndef TGBLAS_OPS_QR_API_H
#define TGBLAS_OPS_QR_API_H

#include "../solver/arguments.h"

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
