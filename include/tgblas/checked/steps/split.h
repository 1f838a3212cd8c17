/* BLAS_PRECISION_SPLIT: a float gemm out of bfloat16 products.
 *
 * A float is exactly high + middle + low, three bfloat16s, and six of the nine products of parts
 * reach float's precision. The parts are laid side by side along k, so one gemm sums all six.
 *
 * Tensor cores truncate as they add, an error that grows with the length of a sum and does not
 * average out. So k is cut into slices, which are added in float with rounding, and within a slice
 * the large term, high times high, comes last.
 *
 * Inf, NaN and extreme exponents do not survive the split. Whether there are any is known only on
 * the device, so there the last kernel either takes the sums or multiplies the floats itself. */
#ifndef TGBLAS_CHECKED_STEPS_SPLIT_H
#define TGBLAS_CHECKED_STEPS_SPLIT_H

#include "../../pointer/sixteen.h"
#include "products.h"

/* Tiles of this size need 640 MiB of scratch. */
enum { TGBLAS_SPLIT_SIDE = 8192, TGBLAS_SPLIT_DEPTH = 2048 };

typedef struct {
    tgblas_view left, right, sums, needs_fp32; /* scratch */
    int32_t slice;
} tgblas_splitter;

/* Tensor cores are fastest with a leading dimension of whole 16-byte units. */
static inline int64_t tgblas_padded(int64_t n, int64_t unit) {
    return tgblas_ceil_div(n, unit) * unit;
}

/* Splits x, which is outer x k, into `parts`, outer x 6k in x's own order. */
TGBLAS_COLD bool tgblas_try_parts(tgblas_call *call, const tgblas_splitter *s, const tgblas_view *x,
                                  bool is_right, tgblas_view *parts) {
    *parts = is_right ? s->right : s->left;
    parts->cols = TGBLAS_SPLIT_TERMS * tgblas_padded(x->cols, s->slice);
    parts->rows = x->rows;
    const bool along_k = tgblas_abs(x->col_stride) < tgblas_abs(x->row_stride);
    parts->row_stride = along_k ? parts->cols : 1;
    parts->col_stride = along_k ? 1 : tgblas_padded(x->rows, 8);
    const tgblas_bf16_split_desc work = {tgblas_operand_of(parts),
                                         tgblas_operand_of(x),
                                         tgblas_operand_of(&s->needs_fp32),
                                         (int32_t)x->rows,
                                         (int32_t)x->cols,
                                         s->slice,
                                         is_right};
    return TGBLAS_TRY(call, tgblas_run_bf16_split, &work);
}

/* sums = left right^T, or sums += that, slice by slice. */
static inline void tgblas_sum_slices(tgblas_call *call, const tgblas_splitter *s,
                                     const tgblas_view *left, const tgblas_view *right, bool adds) {
    const int64_t length = (int64_t)TGBLAS_SPLIT_TERMS * s->slice;
    const bool plain_a = left->row_stride == 1, plain_b = right->col_stride == 1;
    call->type = TGBLAS_B;
    for (int64_t first = 0; first < left->cols; first += length) {
        const tgblas_gemm_args g = {plain_a ? CUBLAS_OP_N : CUBLAS_OP_T,
                                    plain_b ? CUBLAS_OP_N : CUBLAS_OP_T,
                                    left->rows,
                                    right->rows,
                                    length,
                                    {tgblas_at(TGBLAS_B, left->data, first * left->col_stride),
                                     plain_a ? left->col_stride : left->row_stride, 0},
                                    {tgblas_at(TGBLAS_B, right->data, first * right->col_stride),
                                     plain_b ? right->row_stride : right->col_stride, 0},
                                    {s->sums.data, s->sums.col_stride, 0},
                                    1,
                                    TGBLAS_S,
                                    false};
        tgblas_products_16(call, &g, tgblas_double_value(1),
                           tgblas_double_value(adds || first > 0));
    }
    call->type = TGBLAS_S;
}

/* One tile of C, from all of k. C is written last, so false leaves it as it was. */
static inline bool tgblas_try_split_tile(tgblas_call *call, const tgblas_splitter *s,
                                         const tgblas_coefficient *alpha, const tgblas_view *A,
                                         const tgblas_view *B, const tgblas_coefficient *beta,
                                         const tgblas_view *C) {
    tgblas_zero_bytes(call, s->needs_fp32.data, tgblas_bytes_of(&s->needs_fp32));
    for (int64_t first = 0; first < A->cols; first += TGBLAS_SPLIT_DEPTH) {
        const int64_t k = tgblas_min(TGBLAS_SPLIT_DEPTH, A->cols - first);
        const tgblas_view a = tgblas_submatrix(*A, 0, first, A->rows, k),
                          b = tgblas_transposed(tgblas_submatrix(*B, first, 0, k, B->cols));
        tgblas_view left, right;
        if (!tgblas_try_parts(call, s, &a, false, &left) ||
            !tgblas_try_parts(call, s, &b, true, &right))
            return false;
        tgblas_sum_slices(call, s, &left, &right, first > 0);
    }
    const tgblas_product product = {0, *alpha, *A, *B, *beta, *C};
    const tgblas_bf16_epilogue_desc work = {tgblas_work_of(&product), tgblas_operand_of(&s->sums),
                                            tgblas_operand_of(&s->needs_fp32)};
    return TGBLAS_TRY(call, tgblas_run_bf16_epilogue, &work);
}

TGBLAS_COLD bool tgblas_try_split(tgblas_call *call, const tgblas_coefficient *alpha,
                                  const tgblas_view *A, const tgblas_view *B,
                                  const tgblas_coefficient *beta, const tgblas_view *C) {
    const int32_t slice = tgblas_slice_for(A->cols);
    const int64_t m = tgblas_padded(tgblas_min(C->rows, TGBLAS_SPLIT_SIDE), 8),
                  n = tgblas_padded(tgblas_min(C->cols, TGBLAS_SPLIT_SIDE), 8);
    const int64_t k =
        TGBLAS_SPLIT_TERMS * tgblas_padded(tgblas_min(A->cols, TGBLAS_SPLIT_DEPTH), slice);
    const size_t bytes[] = {(size_t)(2 * m * k), (size_t)(2 * n * k), (size_t)(4 * m * n), 4};
    blas_ctx *ctx = call->ctx;
    if (!tgblas_pays_to_split(C->rows, C->cols, A->cols) || !tgblas_has_fast_bf16(&ctx->device) ||
        !tgblas_reserve_workspace(ctx, bytes, 4))
        return false;
    tgblas_splitter s;
    s.left = tgblas_temporary(call, TGBLAS_B, m, k, 1);
    s.right = tgblas_temporary(call, TGBLAS_B, n, k, 1);
    s.sums = tgblas_temporary(call, TGBLAS_S, m, n, 1);
    s.needs_fp32 = tgblas_temporary(call, TGBLAS_INT, 1, 1, 1);
    s.slice = slice;

    const int64_t down = tgblas_ceil_div(C->rows, m), across = tgblas_ceil_div(C->cols, n);
    for (int64_t tile = 0; tile < down * across * call->count && tgblas_ok(call); tile++) {
        const int64_t row = tile % down * m, col = tile / down % across * n,
                      item = tile / down / across;
        const int64_t rows = tgblas_min(m, C->rows - row), cols = tgblas_min(n, C->cols - col);
        const tgblas_view a = tgblas_submatrix(tgblas_item(*A, item % A->count), row, 0, rows,
                                               A->cols),
                          b = tgblas_submatrix(tgblas_item(*B, item % B->count), 0, col, B->rows,
                                               cols),
                          c = tgblas_submatrix(tgblas_item(*C, item), row, col, rows, cols);
        const bool ran = tgblas_try_split_tile(call, &s, alpha, &a, &b, beta, &c);
        if (!ran && tile == 0) return false;
        tgblas_insist(call, ran);
    }
    return true;
}

#endif
