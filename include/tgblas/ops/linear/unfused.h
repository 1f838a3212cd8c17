/* A linear layer's descriptor, and its path of separate steps. Each back end defines
 * tgblas_run_linear(call, layer), which does the whole layer. */
#ifndef TGBLAS_OPS_LINEAR_UNFUSED_H
#define TGBLAS_OPS_LINEAR_UNFUSED_H

#include "../gemm/eight_bit.h"

typedef struct {
    tgblas_view A, B, bias, C;
    bool has_bias;
    tgblas_map_op activation; /* TGBLAS_MAP_COPY, _RELU or _GELU */
} tgblas_linear_desc;

/* Writes the bias, a row or a column, to every row or column of `to`. */
static inline void tgblas_broadcast_bias(tgblas_call *call, tgblas_view bias,
                                         const tgblas_view *to) {
    if (bias.rows == 1) bias.row_stride = 0;
    if (bias.cols == 1) bias.col_stride = 0;
    bias.rows = to->rows;
    bias.cols = to->cols;
    tgblas_copy_view(call, &bias, to);
}

/* The bias, a gemm, and the activation. A 16-bit C is summed in float, so that it is rounded only
 * once. */
static inline void tgblas_linear_unfused(tgblas_call *call, const tgblas_linear_desc *layer) {
    const tgblas_view *C = &layer->C;
    const tgblas_type type = tgblas_compute_type(C->type);
    const bool in_place = C->type == type && tgblas_blas_ops_for(C) & TGBLAS_OP_N;
    const tgblas_view sum =
        in_place ? *C : tgblas_temporary(call, type, C->rows, C->cols, C->count);
    if (layer->has_bias) tgblas_broadcast_bias(call, layer->bias, &sum);

    tgblas_product p = {
        0, tgblas_by_value(1), layer->A, layer->B, tgblas_by_value(layer->has_bias), sum};
    if (tgblas_is_fp8(p.A.type))
        tgblas_8bit_product(call, p);
    else
        tgblas_gemm_by_blas(call, &p.alpha, &p.A, &p.B, &p.beta, &p.C);

    tgblas_operand operands[] = {tgblas_operand_of(C), tgblas_operand_of(&sum)};
    if (layer->activation != TGBLAS_MAP_COPY)
        tgblas_require_kernel(call, tgblas_map(call, layer->activation, C, TGBLAS_LIST(operands)));
    else if (!in_place)
        tgblas_copy_view(call, &sum, C);
}

#endif
