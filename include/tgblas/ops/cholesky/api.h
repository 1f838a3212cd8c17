/* Cholesky's factorisation of a Hermitian positive definite matrix, and solves with it, for S, D, C
 * and Z. <tgblas.h> explains the kinds of argument, and ops/solver/arguments.h explains `info`.
 *
 *     impl.h               the checks, and the order of the steps
 *     cuda.h               which path a shape takes on CUDA, and the recursive factorisation
 *     kernel.h             the factorisation of a small matrix or a diagonal block
 *     cusolver.h, host.h   potrf from cuSOLVER, and from LAPACK */
#ifndef TGBLAS_OPS_CHOLESKY_API_H
#define TGBLAS_OPS_CHOLESKY_API_H

#include "../solver/arguments.h"

/* A = L L^H, or A = U^H U, as in LAPACK's potrf.
 *
 *     A      n x n. If it is marked, that triangle is read and overwritten with L or U. If it
 *            is unmarked, its lower triangle is read, and it becomes L with zeros above
 *     info   the first leading minor that is not positive definite, or not finite */
#define blas_mat_cholesky(ctx, A, info)                                                            \
    tgblas_mat_cholesky(TGBLAS_CTX("blas_mat_cholesky", ctx),                                      \
                        TGBLAS_PRIMARY_OUT("blas_mat_cholesky", A, SDCZ),                          \
                        TGBLAS_INFO("blas_mat_cholesky", info))
TGBLAS_API cublasStatus_t tgblas_mat_cholesky(tgblas_caller caller, tgblas_ref A_ref,
                                              tgblas_ref info_ref)
    TGBLAS_EXPORT(tgblas_mat_cholesky);

/* B = A^-1 B, as in potrs. If the factorisation failed, the solution is NaN.
 *
 *     A      input, as blas_mat_cholesky left it, and marked the same way
 *     B      n x nrhs; read and written */
#define blas_mat_cholesky_solve(ctx, A, B)                                                         \
    tgblas_mat_cholesky_solve(TGBLAS_CTX("blas_mat_cholesky_solve", ctx),                          \
                              TGBLAS_VIEW_IN("blas_mat_cholesky_solve", B, A),                     \
                              TGBLAS_PRIMARY_OUT("blas_mat_cholesky_solve", B, SDCZ))
TGBLAS_API cublasStatus_t tgblas_mat_cholesky_solve(tgblas_caller caller, tgblas_ref A_ref,
                                                    tgblas_ref B_ref)
    TGBLAS_EXPORT(tgblas_mat_cholesky_solve);

#if TGBLAS_DEFINES_API
#include "impl.h"
#endif

#endif
