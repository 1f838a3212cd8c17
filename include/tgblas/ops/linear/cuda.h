/* A linear layer on CUDA: one call of cuBLASLt if it has an algorithm, and otherwise separate
 * steps. */
#ifndef TGBLAS_OPS_LINEAR_CUDA_H
#define TGBLAS_OPS_LINEAR_CUDA_H

#include "cublaslt.h"
#include "unfused.h"

/* Lt's bias is one column, which it adds to every column of C. Any other bias is written to C
 * first, and Lt adds C. */
static inline cublasStatus_t tgblas_linear_fused(tgblas_call *call,
                                                 const tgblas_linear_desc *layer) {
    const tgblas_view *bias = &layer->bias, *C = &layer->C;
    tgblas_gemm_operands x;
    x.a = tgblas_as_matrix(call, &layer->A, TGBLAS_ANY_OP);
    x.b = tgblas_as_matrix(call, &layer->B, TGBLAS_ANY_OP);
    const tgblas_view to =
        tgblas_blas_ops_for(C) & TGBLAS_OP_N ? *C : tgblas_stage_output(call, C, false);
    x.c = tgblas_blas_matrix(&to, CUBLAS_OP_N);
    const bool is_column =
        layer->has_bias && bias->rows == C->rows && bias->cols == 1 && bias->count == 1;

    tgblas_lt_desc desc;
    desc.product = tgblas_gemm_args_of(&x, layer->A.cols, C->count);
    desc.type = layer->A.type;
    desc.activation = layer->activation;
    desc.tf32 = desc.type == TGBLAS_S && call->ctx->precision == BLAS_PRECISION_TF32;
    desc.adds_c = layer->has_bias && !is_column;
    desc.bias = NULL;
    if (is_column)
        desc.bias = bias->row_stride == 1 && tgblas_is_aligned(bias->data, 16)
                        ? bias->data
                        : tgblas_contiguous_copy(call, bias, 1).data;
    if (desc.adds_c) tgblas_broadcast_bias(call, *bias, &to);
    return TGBLAS_RUN(call, tgblas_run_lt_matmul, &desc);
}

static inline void tgblas_run_linear(tgblas_call *call, tgblas_linear_desc *layer) {
    const tgblas_workspace_mark mark = tgblas_mark_workspace(call);
    if (layer->A.cols > 0 &&
        tgblas_is_handled(call, TGBLAS_PREFER_KERNEL, tgblas_linear_fused(call, layer)))
        return;
    tgblas_release_workspace(call, mark);
    tgblas_linear_unfused(call, layer);
}

#endif
