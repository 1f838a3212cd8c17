/* Determinants, by LU with partial pivoting, for S, D, C and Z. <tgblas.h> explains the kinds of
 * argument.
 *
 * A result is a host pointer, for one matrix, and the call then waits. Or it is a device array or
 * view with one element for each matrix, and the call does not wait. If A has a NaN or an infinity,
 * or its factors overflow, its results are NaN. The determinant of a 0x0 matrix is 1.
 *
 *     impl.h             the checks, and the order of the steps
 *     desc.h             the algorithm, and what a back end defines
 *     cuda.h, kernel.h   the launchers, and the kernels
 *     host.h             the host's loops */
#ifndef TGBLAS_OPS_DET_API_H
#define TGBLAS_OPS_DET_API_H

#include "../../view/arguments.h"

/* det A. It overflows or underflows only if the determinant itself is out of range.
 *
 *     A     n x n input
 *     det   result of A's type; 0 if a pivot is zero */
#define blas_mat_det(ctx, A, det)                                                                  \
    tgblas_mat_det(TGBLAS_CTX("blas_mat_det", ctx), TGBLAS_PRIMARY_IN("blas_mat_det", A, SDCZ),    \
                   TGBLAS_VIEW_RESULT("blas_mat_det", det, TGBLAS_ELEMENT_TYPE(A), "A's type"))
TGBLAS_API cublasStatus_t tgblas_mat_det(tgblas_caller caller, tgblas_ref A_ref, tgblas_ref det_ref)
    TGBLAS_EXPORT(tgblas_mat_det);

/* det A = sign exp(logabs), which stays in range at any size.
 *
 *     A        n x n input
 *     sign     NULL, or a result of A's type with modulus 1; 0 if a pivot is zero
 *     logabs   real result, in A's precision; minus infinity if a pivot is zero */
#define blas_mat_slogdet(ctx, A, sign, logabs)                                                     \
    tgblas_mat_slogdet(TGBLAS_CTX("blas_mat_slogdet", ctx),                                        \
                       TGBLAS_PRIMARY_IN("blas_mat_slogdet", A, SDCZ), TGBLAS_DET_SIGN(A, sign),   \
                       TGBLAS_VIEW_RESULT("blas_mat_slogdet", logabs,                              \
                                          TGBLAS_RULE(TGBLAS_REAL_FOR, TGBLAS_ELEMENT_TYPE(A)),    \
                                          "the real type of A's precision"))
#define TGBLAS_DET_SIGN(A, sign)                                                                   \
    (TGBLAS_REQUIRE(                                                                               \
         ((TGBLAS_WRITABLE_TYPE(sign) | TGBLAS_POINTEE(sign)) & TGBLAS_ELEMENT_TYPE(A) &&          \
          TGBLAS_POINTEE(sign) <= TGBLAS_TYPES) ||                                                 \
             TGBLAS_IS_NULL(sign),                                                                 \
         "blas_mat_slogdet: sign must be NULL, a host pointer or a device view, not const, of "    \
         "A's type" TGBLAS_NO_ADDRESS),                                                            \
     TGBLAS_TO_RESULT(sign))
TGBLAS_API cublasStatus_t tgblas_mat_slogdet(tgblas_caller caller, tgblas_ref A_ref,
                                             tgblas_ref sign_ref, tgblas_ref logabs_ref)
    TGBLAS_EXPORT(tgblas_mat_slogdet);

#if TGBLAS_DEFINES_API
#include "impl.h"
#endif

#endif
