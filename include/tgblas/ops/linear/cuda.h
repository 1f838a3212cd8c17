/* A linear layer on CUDA: one call of cuBLASLt if it has an algorithm, and otherwise separate
 * steps. */
#ifndef TGBLAS_OPS_LINEAR_CUDA_H
#define TGBLAS_OPS_LINEAR_CUDA_H

#include "../gemm/cublaslt.h"
#include "unfused.h"

/* Lt's bias is one column, which it adds to every column of C. */
static inline bool tgblas_has_column_bias(const tgblas_linear_desc *layer) {
    const tgblas_view *bias = &layer->bias;
    return layer->has_bias && bias->rows == layer->C.rows && bias->cols == 1 && bias->count == 1;
}

/* In double, Lt's kernel with a bias takes over twice as long as dgemm, so separate steps are
 * faster. With FP8 inputs, Lt takes no float bias. */
static inline bool tgblas_may_fuse_linear(const tgblas_call *call,
                                          const tgblas_linear_desc *layer) {
    const tgblas_view *A = &layer->A, *C = &layer->C;
    if (!A->cols || A->type == TGBLAS_D) return false;
    if (!tgblas_is_fp8(A->type)) return true;
    return tgblas_has_fp8_gemm(call, A, &layer->B) &&
           tgblas_has_aligned_columns(C, TGBLAS_8BIT_ALIGNMENT) &&
           (!layer->has_bias || (tgblas_has_column_bias(layer) && layer->bias.type != TGBLAS_S));
}

/* A bias that is not one column is first written to C, and Lt adds C. Lt's output must have the
 * bias's type, so with a float bias, a 16-bit C is converted from a float temporary. */
static inline cublasStatus_t tgblas_linear_fused(tgblas_call *call,
                                                 const tgblas_linear_desc *layer) {
    const tgblas_view *bias = &layer->bias, *C = &layer->C;
    const bool converts = layer->has_bias && bias->type != C->type;
    const tgblas_view to = converts ? tgblas_temporary(call, bias->type, C->rows, C->cols, C->count)
                           : tgblas_blas_ops_for(C) & TGBLAS_OP_N
                               ? *C
                               : tgblas_stage_output(call, C, false);
    tgblas_lt_desc desc = TGBLAS_ZEROED;
    if (tgblas_is_fp8(layer->A.type)) {
        desc.product = tgblas_packed_gemm_args(call, &layer->A, &layer->B, to);
    } else {
        tgblas_gemm_operands x;
        x.a = tgblas_as_matrix(call, &layer->A, TGBLAS_ANY_OP);
        x.b = tgblas_as_matrix(call, &layer->B, TGBLAS_ANY_OP);
        x.c = tgblas_blas_matrix(&to, CUBLAS_OP_N);
        desc.product = tgblas_gemm_args_of(&x, layer->A.cols, C->count);
    }
    const bool is_column = tgblas_has_column_bias(layer), adds_c = layer->has_bias && !is_column;
    desc.scalars.alpha = tgblas_double_value(1);
    desc.scalars.beta = tgblas_double_value(adds_c);
    desc.activation = layer->activation;
    desc.tf32 = layer->A.type == TGBLAS_S && call->ctx->precision == BLAS_PRECISION_TF32;
    if (is_column)
        desc.bias = bias->row_stride == 1 && tgblas_is_aligned(bias->data, 16)
                        ? bias->data
                        : tgblas_contiguous_copy(call, bias, 1).data;
    if (adds_c) {
        const tgblas_view everywhere = tgblas_broadcast_bias(layer);
        tgblas_copy_view(call, &everywhere, &to);
    }
    const cublasStatus_t status = TGBLAS_RUN(call, tgblas_run_lt_matmul, &desc);
    if (!status && converts) tgblas_copy_view(call, &to, C);
    return status;
}

static inline void tgblas_run_linear(tgblas_call *call, tgblas_linear_desc *layer) {
    const tgblas_workspace_mark mark = tgblas_mark_workspace(call);
    if (tgblas_may_fuse_linear(call, layer) &&
        tgblas_is_handled(call, TGBLAS_PREFER_KERNEL, tgblas_linear_fused(call, layer)))
        return;
    tgblas_release_workspace(call, mark);
    tgblas_linear_unfused(call, layer);
}

#endif
