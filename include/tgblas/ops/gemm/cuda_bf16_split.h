/* BLAS_PRECISION_SPLIT: a float gemm made of bfloat16 products on tensor cores.
 *
 * A float is exactly high + middle + low, three bfloat16s. Of the nine products of these parts, six
 * are large enough to matter in float. The parts are laid side by side along k, so that one gemm
 * sums all six.
 *
 * Tensor cores truncate as they add. That error grows with the length of a sum and does not average
 * out. So k is cut into chunks, whose results are added in float, with rounding. Within a chunk the
 * largest product, high times high, comes last.
 *
 * Infinities, NaNs and extreme exponents do not survive the split. Only the device knows whether
 * there are any, so the epilogue kernel then multiplies the original floats itself. */
#ifndef TGBLAS_OPS_GEMM_CUDA_BF16_SPLIT_H
#define TGBLAS_OPS_GEMM_CUDA_BF16_SPLIT_H

#include "blas.h"
#include "kernel_bf16_epilogue.h"
#include "kernel_bf16_split.h"

/* The temporaries, which all tiles of C reuse. */
typedef struct {
    tgblas_view left, right; /* the parts of A and of B^T */
    tgblas_view sums, needs_fp32;
    int32_t chunk;
} tgblas_split_buffers;

/* Splits x, which is outer x k, into *parts, which is outer x 6k and stored in x's own order.
 * Tensor cores are fastest with a leading dimension that is a multiple of 16 bytes. */
TGBLAS_COLD cublasStatus_t tgblas_split_operand(tgblas_call *call,
                                                const tgblas_split_buffers *buffers,
                                                const tgblas_view *x, bool is_right,
                                                tgblas_view *parts) {
    const bool is_row_major = tgblas_abs(x->col_stride) < tgblas_abs(x->row_stride);
    *parts = is_right ? buffers->right : buffers->left;
    parts->rows = x->rows;
    parts->cols = TGBLAS_SPLIT_TERMS * tgblas_round_up(x->cols, buffers->chunk);
    parts->row_stride = is_row_major ? parts->cols : 1;
    parts->col_stride = is_row_major ? 1 : tgblas_round_up(x->rows, 8);

    tgblas_bf16_split_desc desc;
    desc.to = tgblas_operand_of(parts);
    desc.x = tgblas_operand_of(x);
    desc.needs_fp32 = tgblas_operand_of(&buffers->needs_fp32);
    desc.outer = (int32_t)x->rows;
    desc.k = (int32_t)x->cols;
    desc.chunk = buffers->chunk;
    desc.is_right = is_right;
    return TGBLAS_RUN(call, tgblas_run_bf16_split, &desc);
}

/* sums = left right^T, or sums += that, with a bfloat16 gemm for each chunk. */
static inline void tgblas_sum_chunks(tgblas_call *call, const tgblas_split_buffers *buffers,
                                     const tgblas_view *left, const tgblas_view *right,
                                     bool accumulates) {
    const bool a_is_col_major = left->row_stride == 1, b_is_col_major = right->col_stride == 1;
    tgblas_gemm_args args = TGBLAS_ZEROED;
    args.transa = a_is_col_major ? CUBLAS_OP_N : CUBLAS_OP_T;
    args.transb = b_is_col_major ? CUBLAS_OP_N : CUBLAS_OP_T;
    args.m = left->rows;
    args.n = right->rows;
    args.k = (int64_t)TGBLAS_SPLIT_TERMS * buffers->chunk;
    args.a.ld = a_is_col_major ? left->col_stride : left->row_stride;
    args.b.ld = b_is_col_major ? right->row_stride : right->col_stride;
    args.c.data = buffers->sums.data;
    args.c.ld = buffers->sums.col_stride;
    args.a.type = args.b.type = TGBLAS_B;
    args.c.type = TGBLAS_S;
    args.count = 1;

    for (int64_t first = 0; first < left->cols; first += args.k) {
        args.a.data = tgblas_at(TGBLAS_B, left->data, first * left->col_stride);
        args.b.data = tgblas_at(TGBLAS_B, right->data, first * right->col_stride);
        const tgblas_scalars scalars = {tgblas_double_value(1),
                                        tgblas_double_value(accumulates || first > 0)};
        tgblas_call_gemm_ex(call, &args, &scalars);
    }
}

/* A block of matrix `item` of v, or of the one matrix that the batch shares. */
TGBLAS_COLD tgblas_view tgblas_block_of_item(const tgblas_view *v, int64_t item, int64_t row,
                                             int64_t col, int64_t rows, int64_t cols) {
    tgblas_view block = *v;
    block.data =
        tgblas_at(v->type, v->data,
                  item % v->count * v->batch_stride + row * v->row_stride + col * v->col_stride);
    block.rows = rows;
    block.cols = cols;
    block.count = 1;
    return block;
}

/* One tile of C, from all of k. Only the last launch writes C. */
static inline cublasStatus_t tgblas_split_tile(tgblas_call *call,
                                               const tgblas_split_buffers *buffers,
                                               const tgblas_product *tile) {
    const tgblas_view *A = &tile->A, *B = &tile->B;
    tgblas_zero_bytes(call, buffers->needs_fp32.data, sizeof(int));
    for (int64_t first = 0; first < A->cols; first += TGBLAS_BF16_SPLIT_TILE_K) {
        const int64_t k = tgblas_min(TGBLAS_BF16_SPLIT_TILE_K, A->cols - first);
        tgblas_view a = tgblas_block_of_item(A, 0, 0, first, A->rows, k),
                    b = tgblas_block_of_item(B, 0, first, 0, k, B->cols), left, right;
        tgblas_transpose(&b);
        cublasStatus_t status = tgblas_split_operand(call, buffers, &a, false, &left);
        if (!status) status = tgblas_split_operand(call, buffers, &b, true, &right);
        if (status) return status;
        tgblas_sum_chunks(call, buffers, &left, &right, first > 0);
    }
    const tgblas_bf16_epilogue_desc desc = {tgblas_gemm_desc_of(tile),
                                            tgblas_operand_of(&buffers->sums),
                                            tgblas_operand_of(&buffers->needs_fp32)};
    return TGBLAS_RUN(call, tgblas_run_bf16_epilogue, &desc);
}

/* Goes over C in tiles, so that the workspace is bounded. */
TGBLAS_COLD cublasStatus_t tgblas_split_tiles(tgblas_call *call, tgblas_product p) {
    if (tgblas_should_transpose(&p.C, &p.C)) tgblas_transpose_product(&p.A, &p.B, &p.C);
    const tgblas_view *A = &p.A, *B = &p.B, *C = &p.C;
    tgblas_split_buffers buffers;
    buffers.chunk =
        A->cols < TGBLAS_BF16_SPLIT_LONG_K ? TGBLAS_BF16_SPLIT_CHUNK : 2 * TGBLAS_BF16_SPLIT_CHUNK;
    const int64_t m = tgblas_round_up(tgblas_min(C->rows, TGBLAS_BF16_SPLIT_TILE_SIZE), 8),
                  n = tgblas_round_up(tgblas_min(C->cols, TGBLAS_BF16_SPLIT_TILE_SIZE), 8),
                  k = TGBLAS_SPLIT_TERMS *
                      tgblas_round_up(tgblas_min(A->cols, TGBLAS_BF16_SPLIT_TILE_K), buffers.chunk);
    const size_t bytes[] = {(size_t)(m * k) * sizeof(blas_bf16),
                            (size_t)(n * k) * sizeof(blas_bf16), (size_t)(m * n) * sizeof(float),
                            sizeof(int)};
    if (!tgblas_reserve_workspace(call->ctx, TGBLAS_LIST(bytes))) return tgblas_no_workspace(call);
    buffers.left = tgblas_temporary(call, TGBLAS_B, m, k, 1);
    buffers.right = tgblas_temporary(call, TGBLAS_B, n, k, 1);
    buffers.sums = tgblas_temporary(call, TGBLAS_S, m, n, 1);
    buffers.needs_fp32 = tgblas_temporary(call, TGBLAS_INT, 1, 1, 1);

    tgblas_product tile = p;
    for (int64_t item = 0; item < C->count; item++)
        for (int64_t col = 0; col < C->cols; col += n)
            for (int64_t row = 0; row < C->rows && tgblas_ok(call); row += m) {
                const int64_t rows = tgblas_min(m, C->rows - row),
                              cols = tgblas_min(n, C->cols - col);
                tile.A = tgblas_block_of_item(A, item, row, 0, rows, A->cols);
                tile.B = tgblas_block_of_item(B, item, 0, col, B->rows, cols);
                tile.C = tgblas_block_of_item(C, item, row, col, rows, cols);
                const cublasStatus_t status = tgblas_split_tile(call, &buffers, &tile);
                if (status && !item && !row && !col) return status; /* C is still unchanged */
                tgblas_require_kernel(call, status);
            }
    return call->status;
}

TGBLAS_COLD bool tgblas_gemm_by_bf16_split(tgblas_call *call, const tgblas_product *p) {
    const int64_t m = p->C.rows, n = p->C.cols, k = p->A.cols;
    const bool is_large = k > 0 && tgblas_min(k, tgblas_min(m, n)) >= TGBLAS_BF16_SPLIT_MIN_SIZE &&
                          m * n >= TGBLAS_BF16_SPLIT_MIN_ELEMENTS;
    if (!is_large || !tgblas_has_fast_bf16(&call->ctx->device)) return false;
    const tgblas_workspace_mark mark = tgblas_mark_workspace(call);
    if (tgblas_is_handled(call, TGBLAS_PREFER_KERNEL, tgblas_split_tiles(call, *p))) return true;
    tgblas_release_workspace(call, mark);
    return false;
}

#endif
