/* LU with partial pivoting, and the solves and inverses that use it, for S, D, C and Z. <tgblas.h>
 * explains the kinds of argument, and ops/solver/arguments.h explains `info`.
 *
 *     impl.h               the checks, and the order of the steps
 *     desc.h               the pivots, and what a back end defines
 *     cuda.h               which path a shape takes on CUDA, and the recursive LU
 *     kernel.h             the pivot search, and the factorisation of a small matrix or a panel
 *     kernel_solve.h       the solve with a small matrix's given factors
 *     kernel_row_swaps.h   laswp, in global memory
 *     cusolver.h           cuSOLVER's getrf, with kernel_column_guard.h around it
 *     host.h               LAPACK's getrf */
#ifndef TGBLAS_OPS_LU_API_H
#define TGBLAS_OPS_LU_API_H

#include "../solver/arguments.h"

/* P A = L U, as in LAPACK's getrf. A singular matrix keeps its factors.
 *
 *     A        n x n; overwritten with U, and with L below the diagonal
 *     pivots   contiguous output of n ints for each matrix: LAPACK's ipiv, 1-based
 *     info     the first column whose pivot is zero or subnormal, or which is not finite */
#define blas_mat_lu(ctx, A, pivots, info)                                                          \
    tgblas_mat_lu(                                                                                 \
        TGBLAS_CTX("blas_mat_lu", ctx), TGBLAS_PRIMARY_OUT("blas_mat_lu", A, SDCZ),                \
        TGBLAS_OPERAND(                                                                            \
            pivots, TGBLAS_WRITABLE_TYPE(pivots) == TGBLAS_INT,                                    \
            "blas_mat_lu: pivots must be a view, or an array that is not const, of int"),          \
        TGBLAS_INFO("blas_mat_lu", info))
TGBLAS_API cublasStatus_t tgblas_mat_lu(tgblas_caller caller, tgblas_ref A_ref,
                                        tgblas_ref pivots_ref, tgblas_ref info_ref)
    TGBLAS_EXPORT(tgblas_mat_lu);

/* B = A^-1 B, and B = op(A)^-1 B, as in getrs. If the factorisation failed, the solution is NaN.
 *
 *     trans       op: CUBLAS_OP_N for A, CUBLAS_OP_T for its transpose, CUBLAS_OP_C for its adjoint
 *     A, pivots   inputs, as blas_mat_lu left them. A pivot index outside 1 to n is an error
 *     B           n x nrhs; read and written */
#define blas_mat_lu_solve(ctx, A, pivots, B)                                                       \
    TGBLAS_MAT_LU_SOLVE("blas_mat_lu_solve", ctx, CUBLAS_OP_N, A, pivots, B)
#define blas_mat_lu_solve_op(ctx, trans, A, pivots, B)                                             \
    TGBLAS_MAT_LU_SOLVE("blas_mat_lu_solve_op", ctx, trans, A, pivots, B)
#define TGBLAS_MAT_LU_SOLVE(name, ctx, trans, A, pivots, B)                                        \
    tgblas_mat_lu_solve(TGBLAS_CTX(name, ctx), name, trans, TGBLAS_VIEW_IN(name, B, A),            \
                        TGBLAS_OPERAND(pivots, TGBLAS_ELEMENT_TYPE(pivots) == TGBLAS_INT,          \
                                       name ": pivots must be an array or a view of int"),         \
                        TGBLAS_PRIMARY_OUT(name, B, SDCZ))
TGBLAS_API cublasStatus_t tgblas_mat_lu_solve(tgblas_caller caller, const char *name,
                                              cublasOperation_t trans, tgblas_ref A_ref,
                                              tgblas_ref pivots_ref, tgblas_ref B_ref)
    TGBLAS_EXPORT(tgblas_mat_lu_solve);

/* B = A^-1 B, as in gesv, but A is only read.
 *
 *     A        n x n input
 *     B        n x nrhs; read and written
 *     info     as for blas_mat_lu; a pivot that is only rounding error fails too */
#define blas_mat_solve(ctx, A, B, info)                                                            \
    tgblas_mat_solve(TGBLAS_CTX("blas_mat_solve", ctx),                                            \
                     TGBLAS_SOLVE_ARGUMENTS("blas_mat_solve", A, B, info))
TGBLAS_API cublasStatus_t tgblas_mat_solve(tgblas_caller caller, tgblas_ref A_ref, tgblas_ref B_ref,
                                           tgblas_ref info_ref) TGBLAS_EXPORT(tgblas_mat_solve);

/* out = A^-1
 *
 *     A        n x n input
 *     out      n x n output
 *     info     as for blas_mat_solve */
#define blas_mat_inverse(ctx, A, out, info)                                                        \
    tgblas_mat_inverse(TGBLAS_CTX("blas_mat_inverse", ctx),                                        \
                       TGBLAS_SOLVE_ARGUMENTS("blas_mat_inverse", A, out, info))
TGBLAS_API cublasStatus_t tgblas_mat_inverse(tgblas_caller caller, tgblas_ref A_ref,
                                             tgblas_ref out_ref, tgblas_ref info_ref)
    TGBLAS_EXPORT(tgblas_mat_inverse);

#if TGBLAS_DEFINES_API
#include "impl.h"
#endif

#endif
