/* The checks of blas_mat_index_add. */
#ifndef TGBLAS_OPS_INDEX_ADD_IMPL_H
#define TGBLAS_OPS_INDEX_ADD_IMPL_H

#include "../common/impl.h"
#include "api.h"
#include "desc.h"
#if TGBLAS_HAS_KERNELS
#include "cuda.h"
#else
#include "host.h"
#endif

TGBLAS_API cublasStatus_t tgblas_mat_index_add(tgblas_caller caller,
                                               tgblas_coefficient_ref alpha_ref, tgblas_ref A_ref,
                                               tgblas_ref index_ref, tgblas_ref B_ref) {
    tgblas_view A = tgblas_view_of(A_ref), index = tgblas_view_of(index_ref),
                B = tgblas_view_of(B_ref);
    tgblas_coefficient alpha = tgblas_coefficient_of(alpha_ref);
    tgblas_call call;
    tgblas_start(&call, caller, "blas_mat_index_add", B.type);
    tgblas_output(&call, "B", &B, TGBLAS_MATRIX);
    tgblas_input(&call, "A", &A, TGBLAS_MATRIX);
    tgblas_input(&call, "index", &index, TGBLAS_VECTOR);
    tgblas_scalar_input(&call, "alpha", &alpha);
    TGBLAS_NEED_LENGTH(&call, index, A, rows);
    TGBLAS_NEED_COLS(&call, B, A, cols);
    if (!B.rows && !tgblas_is_empty(&A))
        TGBLAS_REFUSE(&call, "B has no rows, so every index is out of range");
    if (!tgblas_has_elements(&call) || !A.rows || tgblas_is_known_zero(&alpha))
        return tgblas_end(&call);

    /* Strides of 0 allow sizes whose bytes of workspace would overflow. */
    if ((double)A.rows * (double)A.cols * (double)call.count > 0x1p54)
        TGBLAS_FAIL(&call, CUBLAS_STATUS_ALLOC_FAILED,
                    "out of memory for sorting the %" PRId64 " rows of A", A.rows);
    const tgblas_index_add_desc desc = {
        tgblas_scalar_operand_among(&alpha, B.type),
        tgblas_operand_of(&A),
        tgblas_operand_of(&index),
        tgblas_operand_of(&B),
        A.rows,
        B.rows,
        B.cols,
        call.count,
        tgblas_error_flag_for(&call, "an index is negative, or past the last row of B")};
    if (tgblas_ok(&call)) tgblas_run_index_add(&call, &desc);
    return tgblas_end(&call);
}

#endif
