/* A layer of a network: C = activation(A B + bias), accumulated in float. */
#ifndef TGBLAS_CHECKED_CALLS_LINEAR_H
#define TGBLAS_CHECKED_CALLS_LINEAR_H

#include "product.h"

/* BLAS_GELU is x (1 + tanh(sqrt(2 / pi) (x + 0.044715 x^3))) / 2, as in cuBLASLt. */
typedef enum { BLAS_IDENTITY, BLAS_RELU, BLAS_GELU } blas_activation;

/* A row or a column, repeated to C's shape. */
static inline tgblas_view tgblas_spread(tgblas_view bias, const tgblas_view *C) {
    if (bias.rows == 1) bias.row_stride = 0;
    if (bias.cols == 1) bias.col_stride = 0;
    bias.rows = C->rows;
    bias.cols = C->cols;
    return bias;
}

/* Lt adds one column to every column of C. Any other bias is written to C first, for it to add. */
static inline bool tgblas_try_fused(tgblas_call *call, const tgblas_view *A, const tgblas_view *B,
                                    const tgblas_view *bias, tgblas_map_op activation,
                                    const tgblas_view *C) {
    const tgblas_blas_operand a = tgblas_as_matrix(call, A, TGBLAS_ANY_OP),
                              b = tgblas_as_matrix(call, B, TGBLAS_ANY_OP);
    const tgblas_view to =
        tgblas_ops_for(C) & TGBLAS_OP_N ? *C : tgblas_stand_in_for(call, C, false);
    const tgblas_blas_operand c = tgblas_described(&to, CUBLAS_OP_N);
    const bool tf32 =
        call->type == TGBLAS_S && tgblas_ok(call) && call->ctx->precision == BLAS_PRECISION_TF32;
    tgblas_linear_desc work = {
        tgblas_gemm_args_of(call, &a, &b, &c, A->cols), call->type, NULL, activation, false, tf32};
    if (bias && bias->rows == C->rows && bias->cols == 1 && bias->count == 1) {
        work.bias = bias->row_stride == 1 && tgblas_is_aligned(bias->data, 16)
                        ? bias->data
                        : tgblas_contiguous_copy(call, bias, 1).data;
    } else if (bias) {
        const tgblas_view spread = tgblas_spread(*bias, C);
        tgblas_copy_view(call, &spread, &to);
        work.adds_c = true;
    }
    return TGBLAS_TRY(call, tgblas_run_linear, &work);
}

/* In three steps. The sum stays in float until the activation, so it is rounded only once. */
static inline void tgblas_linear_in_steps(tgblas_call *call, tgblas_view *A, tgblas_view *B,
                                          const tgblas_view *bias, tgblas_map_op activation,
                                          const tgblas_view *C) {
    const bool in_place = C->type == TGBLAS_S && tgblas_ops_for(C) & TGBLAS_OP_N;
    const tgblas_view sum =
        in_place ? *C : tgblas_temporary(call, TGBLAS_S, C->rows, C->cols, C->count);
    if (bias) {
        const tgblas_view spread = tgblas_spread(*bias, C);
        tgblas_copy_view(call, &spread, &sum);
    }
    tgblas_coefficient one = tgblas_by_value(1), beta = tgblas_by_value(bias != NULL);
    tgblas_view product = sum;
    tgblas_multiply(call, &one, A, B, &beta, &product);
    if (activation != TGBLAS_MAP_COPY)
        tgblas_insist(call, tgblas_try_unary(call, activation, &sum, C));
    else if (!in_place)
        tgblas_copy_view(call, &sum, C);
}

/* A row bias is added to every row and a column bias to every column; an empty one is none. */
TGBLAS_API cublasStatus_t tgblas_mat_linear(tgblas_caller caller, tgblas_ref A_ref,
                                            tgblas_ref B_ref, tgblas_ref bias_ref,
                                            blas_activation activation, tgblas_ref C_ref)
    TGBLAS_EXPORT(tgblas_mat_linear);
#if TGBLAS_DEFINES_API
TGBLAS_API cublasStatus_t tgblas_mat_linear(tgblas_caller caller, tgblas_ref A_ref,
                                            tgblas_ref B_ref, tgblas_ref bias_ref,
                                            blas_activation activation, tgblas_ref C_ref) {
    tgblas_view A = tgblas_view_of(A_ref), B = tgblas_view_of(B_ref),
                bias = tgblas_view_of(bias_ref), C = tgblas_view_of(C_ref);
    tgblas_call call;
    tgblas_start_matrix_product(&call, caller, "blas_mat_linear", &A, &B, &C);
    tgblas_input(&call, "bias", &bias, TGBLAS_OPTIONAL);
    TGBLAS_RECORD_INTEGERS(&call, "activation", activation);
    const bool has_bias = bias.rows && bias.cols;
    if (has_bias && !(bias.rows == 1 && bias.cols == C.cols) &&
        !(bias.rows == C.rows && bias.cols == 1))
        TGBLAS_REFUSE(&call,
                      "C is " TGBLAS_SHAPE_FORMAT ", so bias must be the row 1x%" PRId64
                      " or the column %" PRId64 "x1, but it is " TGBLAS_SHAPE_FORMAT,
                      C.rows, C.cols, C.cols, C.rows, bias.rows, bias.cols);
    if (bias.flags & TGBLAS_IS_1D && has_bias && C.rows == C.cols && C.rows > 1)
        TGBLAS_REFUSE(&call,
                      "C is " TGBLAS_SHAPE_FORMAT ", so bias, a 1-D array of size %" PRId64
                      ", could go onto each row or each column: pass blas_transposed(bias) for "
                      "each row, or size it %" PRId64 ", 1 for each column",
                      C.rows, C.cols, bias.rows, bias.rows);
    if (activation != BLAS_IDENTITY && activation != BLAS_RELU && activation != BLAS_GELU)
        TGBLAS_REFUSE(&call,
                      "activation is %d, but it must be BLAS_IDENTITY, BLAS_RELU or BLAS_GELU",
                      (int)activation);
    if (!tgblas_has_elements(&call)) return tgblas_end(&call);

    /* A single row is in either order, so its bias decides. */
    if (tgblas_prefers_rows(&C, &C) || (C.rows == 1 && bias.cols > 1 && tgblas_is_row_major(&C))) {
        tgblas_transpose_product(&A, &B, &C);
        tgblas_transpose(&bias);
    }
    const tgblas_map_op op = activation == BLAS_RELU   ? TGBLAS_MAP_RELU
                             : activation == BLAS_GELU ? TGBLAS_MAP_GELU
                                                       : TGBLAS_MAP_COPY;

    if (A.cols > 0 && tgblas_try_fused(&call, &A, &B, has_bias ? &bias : NULL, op, &C))
        return tgblas_end(&call);
    tgblas_back_out(&call);
    tgblas_linear_in_steps(&call, &A, &B, has_bias ? &bias : NULL, op, &C);
    return tgblas_end(&call);
}
#endif
#define blas_mat_linear(ctx, A, B, bias, activation, C)                                            \
    tgblas_mat_linear(                                                                             \
        TGBLAS_CTX("blas_mat_linear", ctx), TGBLAS_PRIMARY_IN("blas_mat_linear", A, S_16),         \
        TGBLAS_VIEW_IN("blas_mat_linear", A, B), TGBLAS_VIEW_IN("blas_mat_linear", C, bias),       \
        activation, TGBLAS_PRODUCT_OUT("blas_mat_linear", A, C))

#endif
