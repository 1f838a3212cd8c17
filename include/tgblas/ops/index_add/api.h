/* Adding the rows of one matrix to chosen rows of another. <tgblas.h> explains the kinds of
 * argument.
 *
 *     impl.h          the checks
 *     cuda.h          the order of the launches, and their workspace
 *     kernel_sort.h   a radix sort of A's rows by their destination
 *     kernel_sum.h    the segmented sum of the sorted rows
 *     host.h          the same two steps in plain loops */
#ifndef TGBLAS_OPS_INDEX_ADD_API_H
#define TGBLAS_OPS_INDEX_ADD_API_H

#include "../../view/arguments.h"

/* Row index[i] of B += alpha times row i of A, for every i. The rows that go to one row of B are
 * summed in double, in the same order on every run, and each element of B is rounded once.
 *
 *     alpha   coefficient, which may be real for a complex B. If it is the value 0, neither A nor
 *             index is read
 *     A       m x n input of S, D, C, Z, H or B
 *     index   input vector of m int or int64_t, from 0. One that is no row of B is skipped, and the
 *             next call that waits reports the failure
 *     B       output with n columns; a row that no index names is neither read nor written */
#define blas_mat_index_add(ctx, alpha, A, index, B)                                                \
    tgblas_mat_index_add(                                                                          \
        TGBLAS_CTX("blas_mat_index_add", ctx),                                                     \
        TGBLAS_ANY_COEFFICIENT("blas_mat_index_add", B, alpha),                                    \
        TGBLAS_VIEW_IN("blas_mat_index_add", B, A),                                                \
        TGBLAS_OPERAND(                                                                            \
            index, TGBLAS_ELEMENT_TYPE(index) & TGBLAS_INDICES,                                    \
            "blas_mat_index_add: the indices must be an array or a view of int or int64_t"),       \
        TGBLAS_PRIMARY_OUT("blas_mat_index_add", B, SDCZ_16))
TGBLAS_API cublasStatus_t tgblas_mat_index_add(tgblas_caller caller,
                                               tgblas_coefficient_ref alpha_ref, tgblas_ref A_ref,
                                               tgblas_ref index_ref, tgblas_ref B_ref)
    TGBLAS_EXPORT(tgblas_mat_index_add);

#if TGBLAS_DEFINES_API
#include "impl.h"
#endif

#endif
