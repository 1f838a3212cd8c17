/* The k largest or smallest elements of each row. <tgblas.h> explains the kinds of argument.
 *
 *     impl.h               the checks
 *     cuda.h               which kernel a shape takes, and the splitting of long rows
 *     kernel.h             what the two kernels share: sort keys, and storing a result
 *     kernel_insertion.h   a thread for each row, if there are many rows and k is small
 *     kernel_bitonic.h     a thread block for each row, or for a part of one
 *     host.h               a binary heap */
#ifndef TGBLAS_OPS_TOPK_API_H
#define TGBLAS_OPS_TOPK_API_H

#include "../../view/arguments.h"

/* Neither is 0 or 1, so that a bool in their place is refused. */
typedef enum { BLAS_LARGEST = 'L', BLAS_SMALLEST = 'S' } blas_extreme;

/* The k largest or smallest elements of each row of A, best first. Of equal elements, the one with
 * the lower index comes first. -0 equals 0, and NaN counts as larger than any number.
 *
 *     which     BLAS_LARGEST or BLAS_SMALLEST
 *     A         m x n input of S, D, H or B
 *     values    m x k output of A's type, or NULL; k is at most n, and at most 1024
 *     indices   m x k output of int or int64_t, or NULL: the column of each value, from 0
 *
 * If A is a vector, it counts as one row, and the outputs are vectors of length k. */
#define blas_mat_topk(ctx, which, A, values, indices)                                              \
    tgblas_mat_topk(TGBLAS_CTX("blas_mat_topk", ctx), which,                                       \
                    TGBLAS_PRIMARY_IN("blas_mat_topk", A, SD_16),                                  \
                    TGBLAS_TOPK_OUT(values, TGBLAS_ELEMENT_TYPE(A), "A's type"),                   \
                    TGBLAS_TOPK_OUT(indices, TGBLAS_INDICES, "int or int64_t"))
#define TGBLAS_TOPK_OUT(out, types, what)                                                          \
    (TGBLAS_REQUIRE(TGBLAS_WRITABLE_TYPE(out) & (types) || TGBLAS_IS_NULL(out),                    \
                    "blas_mat_topk: this output must be NULL, or a view, or an array that is not " \
                    "const, of " what TGBLAS_NO_ADDRESS),                                          \
     TGBLAS_TO_RESULT(out))
TGBLAS_API cublasStatus_t tgblas_mat_topk(tgblas_caller caller, blas_extreme which,
                                          tgblas_ref A_ref, tgblas_ref values_ref,
                                          tgblas_ref indices_ref) TGBLAS_EXPORT(tgblas_mat_topk);

#if TGBLAS_DEFINES_API
#include "impl.h"
#endif

#endif
