/* Eigenvalues and eigenvectors of a symmetric or Hermitian matrix, for S, D, C and Z. <tgblas.h>
 * explains the kinds of argument, and ops/decomposition/arguments.h the outputs, signs and `info`.
 *
 *     impl.h       the checks
 *     cuda.h       which path a size takes on CUDA, and the steps around cuSOLVER
 *     kernel.h     matrices up to 64x64
 *     cusolver.h   larger ones, by cuSOLVER's syevd
 *     host.h       LAPACK's syevd and heevd */
#ifndef TGBLAS_OPS_EIGH_API_H
#define TGBLAS_OPS_EIGH_API_H

#include "../decomposition/arguments.h"

/* A = V diag(w) V^H. On a GPU, n > 64 needs TGBLAS_CUSOLVER, and the call then waits.
 *
 *     A   n x n input. Its marked triangle is read, or else the lower one. The imaginary
 *         part of its diagonal is ignored
 *     w   n values, in ascending order
 *     V   optional, n x n; its columns are orthonormal */
#define blas_mat_eigh(ctx, A, w, V, info)                                                          \
    tgblas_mat_eigh(TGBLAS_CTX("blas_mat_eigh", ctx), TGBLAS_PRIMARY_IN("blas_mat_eigh", A, SDCZ), \
                    TGBLAS_VALUES_OUT("blas_mat_eigh", A, w),                                      \
                    TGBLAS_OPTIONAL_OUT("blas_mat_eigh", A, V),                                    \
                    TGBLAS_INFO("blas_mat_eigh", info))
TGBLAS_API cublasStatus_t tgblas_mat_eigh(tgblas_caller caller, tgblas_ref A_ref, tgblas_ref w_ref,
                                          tgblas_ref v_ref, tgblas_ref info_ref)
    TGBLAS_EXPORT(tgblas_mat_eigh);

#if TGBLAS_DEFINES_API
#include "impl.h"
#endif

#endif
