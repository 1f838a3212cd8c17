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

/* The bias, a row or a column, repeated in C's shape. */
static inline tgblas_view tgblas_broadcast_bias(const tgblas_linear_desc *layer) {
    tgblas_view bias = layer->bias;
    if (bias.rows == 1) bias.row_stride = 0;
    if (bias.cols == 1) bias.col_stride = 0;
    bias.rows = layer->C.rows;
    bias.cols = layer->C.cols;
    return bias;
}

/* A gemm, and then one pass for the bias and the activation. The product for a 16-bit C stays in
 * float, so that the result is rounded only once. */
static inline void tgblas_linear_unfused(tgblas_call *call, const tgblas_linear_desc *layer) {
    const tgblas_view *C = &layer->C;
    const tgblas_type type = tgblas_compute_type(C->type);
    const bool in_place = C->type == type && tgblas_blas_ops_for(C) & TGBLAS_OP_N;
    const tgblas_view product =
                          in_place ? *C : tgblas_temporary(call, type, C->rows, C->cols, C->count),
                      bias = tgblas_broadcast_bias(layer);
    const tgblas_coefficient one = tgblas_by_value(1);
    tgblas_product p = {0, one, layer->A, layer->B, tgblas_by_value(0), product};
    if (tgblas_is_fp8(p.A.type))
        tgblas_8bit_product(call, p);
    else
        tgblas_gemm_by_blas(call, &p.alpha, &p.A, &p.B, &p.beta, &p.C);

    tgblas_operand operands[] = {tgblas_operand_of(C), tgblas_operand_of(&product),
                                 tgblas_operand_of(&bias)};
    if (layer->activation != TGBLAS_MAP_COPY)
        tgblas_require_kernel(
            call, tgblas_map(call, layer->activation, C, operands, layer->has_bias ? 3 : 2));
    else if (layer->has_bias)
        tgblas_require_kernel(call, tgblas_map_combine(call, &one, &product, &one, &bias, C));
    else if (!in_place)
        tgblas_copy_view(call, &product, C);
}

#endif
