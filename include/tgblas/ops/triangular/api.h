/* Products and solves with a triangular matrix, in place. A must be marked with blas_lower or
 * blas_upper, and may be marked with blas_unit. Its other triangle is never read, and contributes
 * no term, even where B has an infinity. <tgblas.h> explains the kinds of argument.
 *
 *     impl.h           the checks
 *     dispatch.h       taking a path; the solvers use this too
 *     desc.h           the paths and descriptors
 *     blas.h           the paths through BLAS
 *     cuda.h           which path a shape takes on CUDA
 *     cuda_batched.h   the batched and recursive solves
 *     kernel_*.h       the kernels
 *     host.h           the host's loops */
#ifndef TGBLAS_OPS_TRIANGULAR_API_H
#define TGBLAS_OPS_TRIANGULAR_API_H

#include "../../view/arguments.h"

/* x = A x, and x = A^-1 x
 *
 *     A       n x n triangular input; may be banded
 *     x       vector of length n, of S, D, C or Z; read and written */
#define blas_mat_trmv(ctx, A, x) TGBLAS_MAT_TRMV("blas_mat_trmv", false, ctx, A, x)
#define blas_mat_trsv(ctx, A, x) TGBLAS_MAT_TRMV("blas_mat_trsv", true, ctx, A, x)
#define TGBLAS_MAT_TRMV(name, solve, ctx, A, x)                                                    \
    tgblas_mat_trmv(TGBLAS_CTX(name, ctx), name, solve, TGBLAS_VIEW_IN(name, x, A),                \
                    TGBLAS_PRIMARY_OUT(name, x, SDCZ))
TGBLAS_API cublasStatus_t tgblas_mat_trmv(tgblas_caller caller, const char *name, bool solve,
                                          tgblas_ref A_ref, tgblas_ref x_ref)
    TGBLAS_EXPORT(tgblas_mat_trmv);

/* B = alpha A B or alpha B A, and B = alpha A^-1 B or alpha B A^-1
 *
 *     side    CUBLAS_SIDE_LEFT or CUBLAS_SIDE_RIGHT: where A stands
 *     alpha   coefficient
 *     A       triangular input
 *     B       matrix of S, D, C or Z; read and written */
#define blas_mat_trmm(ctx, side, alpha, A, B)                                                      \
    TGBLAS_MAT_TRMM("blas_mat_trmm", false, ctx, side, alpha, A, B)
#define blas_mat_trsm(ctx, side, alpha, A, B)                                                      \
    TGBLAS_MAT_TRMM("blas_mat_trsm", true, ctx, side, alpha, A, B)
#define TGBLAS_MAT_TRMM(name, solve, ctx, side, alpha, A, B)                                       \
    tgblas_mat_trmm(TGBLAS_CTX(name, ctx), name, solve, side, TGBLAS_COEFFICIENT(name, B, alpha),  \
                    TGBLAS_VIEW_IN(name, B, A), TGBLAS_PRIMARY_OUT(name, B, SDCZ))
TGBLAS_API cublasStatus_t tgblas_mat_trmm(tgblas_caller caller, const char *name, bool solve,
                                          cublasSideMode_t side, tgblas_coefficient_ref alpha_ref,
                                          tgblas_ref A_ref, tgblas_ref B_ref)
    TGBLAS_EXPORT(tgblas_mat_trmm);

#if TGBLAS_DEFINES_API
#include "impl.h"
#endif

#endif
