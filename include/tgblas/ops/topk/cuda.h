/* Top-k on CUDA: which kernel a shape takes, and how a few long rows are split among many blocks.
 */
#ifndef TGBLAS_OPS_TOPK_CUDA_H
#define TGBLAS_OPS_TOPK_CUDA_H

#include "desc.h"
#include "kernel_bitonic.h"
#include "kernel_insertion.h"

/* A warp of the insertion kernel takes rows of one matrix. Rows and matrices are independent alike,
 * so a batch of matrices with few rows exchanges the two axes. */
static inline void tgblas_prefer_many_rows(tgblas_topk_desc *desc) {
    if (desc->rows >= tgblas_min(desc->count, 32)) return;
    tgblas_operand *const operands[] = {&desc->a, &desc->values, &desc->indices};
    for (int32_t i = 0; i < TGBLAS_COUNT_OF(operands); i++)
        tgblas_swap_integers(&operands[i]->stride[0], &operands[i]->stride[2]);
    tgblas_swap_integers(&desc->rows, &desc->count);
}

static inline bool tgblas_suits_insertion(const tgblas_topk_desc *desc) {
    const int64_t rows = desc->rows * desc->count;
    if (desc->k > TGBLAS_TOPK_INSERTION_MAX_K || desc->n > INT32_MAX - 32) return false;
    if (!tgblas_lies_by_rows(&desc->a) && rows >= TGBLAS_TOPK_INSERTION_MIN_COLUMN_MAJOR_ROWS)
        return true;
    return desc->n <= TGBLAS_TOPK_INSERTION_MAX_COLS &&
           rows >= desc->n * TGBLAS_TOPK_INSERTION_MIN_ROWS_PER_COLUMN;
}

/* Enough parts to fill the GPU, if the rows are long enough. A part is whole tiles. */
static inline tgblas_row_split tgblas_split_rows(const tgblas_device *device,
                                                 const tgblas_topk_desc *desc) {
    const int64_t threads = tgblas_topk_threads(desc->k), tile = threads * TGBLAS_TOPK_ILP,
                  tiles = tgblas_ceil_div(desc->n, tile),
                  wanted = tgblas_ceil_div(TGBLAS_TOPK_SPLIT_THREADS_PER_SM *
                                               (int64_t)tgblas_multiprocessor_count(device),
                                           threads * desc->rows * desc->count),
                  parts = tgblas_max(tgblas_min(wanted, tiles / TGBLAS_TOPK_SPLIT_MIN_TILES), 1),
                  length = tgblas_min(tgblas_ceil_div(tiles, parts) * tile, INT64_C(1) << 30);
    const tgblas_row_split split = {(desc->n - desc->k) / length + 1, length};
    return split;
}

/* Row-major workspace for the results of all parts. */
static inline tgblas_operand tgblas_results_of_parts(tgblas_call *call,
                                                     const tgblas_topk_desc *desc, tgblas_type type,
                                                     int64_t cols) {
    const tgblas_view results =
        tgblas_transposed(tgblas_temporary(call, type, cols, desc->rows, desc->count));
    return tgblas_operand_of(&results);
}

/* The results of a row's parts, side by side, are the row for the next launch. Equal elements keep
 * their order there, so ties still go to the lower index. Only the last launch writes the outputs.
 */
static inline void tgblas_run_topk_bitonic(tgblas_call *call, tgblas_topk_desc desc) {
    tgblas_operand origins = tgblas_strided_operand(desc.indices.type, NULL, 0, 0, 0);
    while (tgblas_ok(call)) {
        const tgblas_row_split split = tgblas_split_rows(&call->ctx->device, &desc);
        const int64_t results = split.parts * desc.k;
        tgblas_topk_desc step = desc;
        if (split.parts > 1) {
            step.values = tgblas_results_of_parts(call, &desc, desc.a.type, results);
            if (desc.indices.data)
                step.indices = tgblas_results_of_parts(call, &desc, desc.indices.type, results);
            if (!tgblas_ok(call)) return;
        }
        tgblas_require_kernel(
            call, tgblas_launch_topk_bitonic(&call->ctx->device, &step, &origins, split));
        if (split.parts == 1) return;
        desc.a = step.values;
        desc.n = results;
        origins = step.indices;
    }
}

static inline void tgblas_run_topk(tgblas_call *call, const tgblas_topk_desc *given) {
    tgblas_topk_desc desc = *given;
    tgblas_prefer_many_rows(&desc);
    if (tgblas_suits_insertion(&desc))
        tgblas_require_kernel(call, TGBLAS_RUN(call, tgblas_run_topk_insertion, &desc));
    else
        tgblas_run_topk_bitonic(call, desc);
}

#endif
