/* Reductions of a vector, or of each vector of a batch, to a number. <tgblas.h> explains the kinds
 * of argument.
 *
 * A `result` is a host pointer, for one vector, and the call then waits. Or it is a device array or
 * view with one element for each vector, and the call does not wait.
 *
 *     impl.h             the checks, and the BLAS path
 *     cuda.h, kernel.h   when the kernel is selected, and the kernel
 *     host.h             the host's loops */
#ifndef TGBLAS_OPS_REDUCE_API_H
#define TGBLAS_OPS_REDUCE_API_H

#include "../../view/arguments.h"

/* The sum of x[i].
 *
 *     x        input vector of S, D, C or Z
 *     result   of x's type */
#define blas_vec_sum(ctx, x, result)                                                               \
    tgblas_vec_sum(TGBLAS_CTX("blas_vec_sum", ctx), TGBLAS_PRIMARY_IN("blas_vec_sum", x, SDCZ),    \
                   TGBLAS_VIEW_RESULT("blas_vec_sum", result, TGBLAS_ELEMENT_TYPE(x), "x's type"))
TGBLAS_API cublasStatus_t tgblas_vec_sum(tgblas_caller caller, tgblas_ref x_ref,
                                         tgblas_ref result_ref) TGBLAS_EXPORT(tgblas_vec_sum);

/* The sum of x[i] y[i], and of conj(x[i]) y[i].
 *
 *     x, y     input vectors of one length, of S, D, C, Z, H or B
 *     result   of their type, or float for H and B */
#define blas_vec_dot(ctx, x, y, result) TGBLAS_VEC_DOT("blas_vec_dot", false, ctx, x, y, result)
#define blas_vec_dotc(ctx, x, y, result) TGBLAS_VEC_DOT("blas_vec_dotc", true, ctx, x, y, result)
#define TGBLAS_VEC_DOT(name, conjugate, ctx, x, y, result)                                         \
    tgblas_vec_dot(TGBLAS_CTX(name, ctx), name, conjugate, TGBLAS_PRIMARY_IN(name, x, SDCZ_16),    \
                   TGBLAS_VIEW_IN(name, x, y),                                                     \
                   TGBLAS_VIEW_RESULT(name, result,                                                \
                                      TGBLAS_RULE(TGBLAS_RESULTS_FOR, TGBLAS_ELEMENT_TYPE(x)),     \
                                      "the operands' type"))
TGBLAS_API cublasStatus_t tgblas_vec_dot(tgblas_caller caller, const char *name, bool conjugate,
                                         tgblas_ref x_ref, tgblas_ref y_ref, tgblas_ref result_ref)
    TGBLAS_EXPORT(tgblas_vec_dot);

/* The Euclidean norm, and the sum of |re x[i]| + |im x[i]|.
 *
 *     x        input vector of S, D, C or Z; nrm2 also takes H and B
 *     result   real, in x's precision, or float for H and B */
#define blas_vec_nrm2(ctx, x, result)                                                              \
    TGBLAS_VEC_NORM("blas_vec_nrm2", SDCZ_16, true, ctx, x, result)
#define blas_vec_asum(ctx, x, result) TGBLAS_VEC_NORM("blas_vec_asum", SDCZ, false, ctx, x, result)
#define TGBLAS_VEC_NORM(name, types, euclidean, ctx, x, result)                                    \
    tgblas_vec_norm(                                                                               \
        TGBLAS_CTX(name, ctx), name, euclidean, TGBLAS_PRIMARY_IN_TYPES(name, x, TGBLAS_##types),  \
        TGBLAS_VIEW_RESULT(name, result, TGBLAS_RULE(TGBLAS_NORMS_FOR, TGBLAS_ELEMENT_TYPE(x)),    \
                           "the real type of x's precision"))
TGBLAS_API cublasStatus_t tgblas_vec_norm(tgblas_caller caller, const char *name, bool euclidean,
                                          tgblas_ref x_ref, tgblas_ref result_ref)
    TGBLAS_EXPORT(tgblas_vec_norm);

/* The first i with the largest, and the smallest, |re x[i]| + |im x[i]|. NaNs are skipped.
 *
 *     x        input vector of S, D, C or Z
 *     index    a result of int64_t: i, from 0, or -1 if x is empty */
#define blas_vec_iamax(ctx, x, index) TGBLAS_VEC_IAMAX("blas_vec_iamax", false, ctx, x, index)
#define blas_vec_iamin(ctx, x, index) TGBLAS_VEC_IAMAX("blas_vec_iamin", true, ctx, x, index)
#define TGBLAS_VEC_IAMAX(name, smallest, ctx, x, index)                                            \
    tgblas_vec_iamax(TGBLAS_CTX(name, ctx), name, smallest, TGBLAS_PRIMARY_IN(name, x, SDCZ),      \
                     TGBLAS_VIEW_RESULT(name, index, TGBLAS_INT64, "int64_t"))
TGBLAS_API cublasStatus_t tgblas_vec_iamax(tgblas_caller caller, const char *name, bool smallest,
                                           tgblas_ref x_ref, tgblas_ref result_ref)
    TGBLAS_EXPORT(tgblas_vec_iamax);

#if TGBLAS_DEFINES_API
#include "impl.h"
#endif

#endif
