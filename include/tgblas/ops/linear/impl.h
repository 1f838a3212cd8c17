/* blas_mat_linear: its checks, and the choice of layout. */
#ifndef TGBLAS_OPS_LINEAR_IMPL_H
#define TGBLAS_OPS_LINEAR_IMPL_H

#include "../gemm/checks.h"
#include "api.h"

#ifdef TGBLAS_HOST /* also in the emulator, which has no cuBLASLt */
#include "host.h"
#else
#include "cuda.h"
#endif

static inline void tgblas_check_bias(tgblas_call *call, const tgblas_view *bias,
                                     const tgblas_view *C) {
    if (!(bias->rows == 1 && bias->cols == C->cols) && !(bias->rows == C->rows && bias->cols == 1))
        TGBLAS_REFUSE(call,
                      "C is " TGBLAS_SHAPE_FORMAT ", so bias must be the row 1x%" PRId64
                      " or the column %" PRId64 "x1, but it is " TGBLAS_SHAPE_FORMAT,
                      C->rows, C->cols, C->cols, C->rows, bias->rows, bias->cols);
    if (bias->flags & TGBLAS_IS_1D && C->rows == C->cols && C->rows > 1)
        TGBLAS_REFUSE(call,
                      "C is " TGBLAS_SHAPE_FORMAT ", so bias, a 1-D array of size %" PRId64
                      ", could go onto each row or each column: pass blas_transposed(bias) for "
                      "each row, or size it %" PRId64 ", 1 for each column",
                      C->rows, C->cols, bias->rows, bias->rows);
}

TGBLAS_API cublasStatus_t tgblas_mat_linear(tgblas_caller caller, tgblas_ref A_ref,
                                            tgblas_ref B_ref, tgblas_ref bias_ref,
                                            blas_activation activation, tgblas_ref C_ref) {
    tgblas_linear_desc layer;
    layer.A = tgblas_view_of(A_ref);
    layer.B = tgblas_view_of(B_ref);
    layer.bias = tgblas_view_of(bias_ref);
    layer.C = tgblas_view_of(C_ref);
    layer.has_bias = layer.bias.rows && layer.bias.cols;
    layer.activation = activation == BLAS_RELU   ? TGBLAS_MAP_RELU
                       : activation == BLAS_GELU ? TGBLAS_MAP_GELU
                                                 : TGBLAS_MAP_COPY;

    tgblas_call call;
    tgblas_start_gemm(&call, caller, "blas_mat_linear", &layer.A, &layer.B, &layer.C);
    tgblas_input(&call, "bias", &layer.bias, TGBLAS_OPTIONAL);
    TGBLAS_RECORD_INTEGERS(&call, "activation", activation);
    if (layer.has_bias) tgblas_check_bias(&call, &layer.bias, &layer.C);
    if (activation != BLAS_IDENTITY && activation != BLAS_RELU && activation != BLAS_GELU)
        TGBLAS_REFUSE(&call,
                      "activation is %d, but it must be BLAS_IDENTITY, BLAS_RELU or BLAS_GELU",
                      (int)activation);
    if (!tgblas_has_elements(&call)) return tgblas_end(&call);

    /* Make C column-major. A single row is in both orders; it is transposed if that makes the bias
     * a column. */
    const tgblas_view *C = &layer.C;
    if (tgblas_should_transpose(C, C) ||
        (C->rows == 1 && layer.bias.cols > 1 && tgblas_is_row_major(C))) {
        tgblas_transpose_product(&layer.A, &layer.B, &layer.C);
        tgblas_transpose(&layer.bias);
    }
    tgblas_run_linear(&call, &layer);
    return tgblas_end(&call);
}

#endif
