/* Index-add on CUDA: a sort, a segmented sum, and the fix-ups of that sum. */
#ifndef TGBLAS_OPS_INDEX_ADD_CUDA_H
#define TGBLAS_OPS_INDEX_ADD_CUDA_H

#include "../common/compile_together.h"
#include "desc.h"
#include "kernel_sort.h"
#include "kernel_sum.h"

/* The sum reads whole rows in a scattered order, which uses one element of each memory sector if A
 * is column-major. */
static inline bool tgblas_select_row_major_copy(const tgblas_view *A) {
    return tgblas_abs(A->col_stride) > tgblas_abs(A->row_stride) && A->row_stride &&
           A->cols >= TGBLAS_INDEX_ADD_COPY_MIN_COLS &&
           (int64_t)tgblas_bytes_of(A) >= TGBLAS_INDEX_ADD_COPY_MIN_BYTES;
}

/* Whether the keys, and the offsets into A, B and the partial sums, all fit 32 bits. */
static inline bool tgblas_index_add_fits_int32(const tgblas_index_add_desc *desc) {

    return tgblas_fits_int32(&desc->a, desc->a_rows, desc->cols, desc->count) &&
           tgblas_fits_int32(&desc->b, desc->b_rows, desc->cols, desc->count) &&
           (double)desc->a_rows * (double)desc->cols * (double)desc->count <=
               (double)TGBLAS_INDEX_ADD_MAX_32_BIT_SIZE;
}

static inline void *tgblas_workspace_for_entries(tgblas_call *call, int64_t length,
                                                 bool fits_int32) {
    return tgblas_workspace(call, (size_t)length * (fits_int32 ? 8 : 16));
}

/* Returns the sorted entries, in workspace. */
static inline const void *
tgblas_sort_by_destination(tgblas_call *call, const tgblas_index_add_desc *desc, bool fits_int32) {
    tgblas_device *device = &call->ctx->device;
    const int32_t passes = tgblas_radix_passes(desc->count * desc->b_rows);
    const int64_t length = desc->a_rows * desc->count,
                  tile = (int64_t)TGBLAS_RADIX * TGBLAS_RADIX_SORT_ILP,
                  tiles = tgblas_ceil_div(length, tile),
                  most_blocks = tiles <= TGBLAS_RADIX_SORT_ONE_BLOCK_MAX_TILES
                                    ? 1
                                    : TGBLAS_RADIX_SORT_BLOCKS(tgblas_multiprocessor_count(device));
    tgblas_radix_sort sort = TGBLAS_ZEROED;
    sort.range = tgblas_ceil_div(tiles, most_blocks) * tile;
    sort.blocks = tgblas_ceil_div(length, sort.range);
    sort.a_rows = desc->a_rows;
    sort.b_rows = desc->b_rows;
    sort.count = desc->count;
    sort.a_row_stride = desc->a.stride[0];
    sort.a_batch_stride = desc->a.stride[2];
    sort.error_flag = desc->error_flag;
    for (int32_t i = 0; i < tgblas_min(passes, 2); i++)
        sort.entries[i] = tgblas_workspace_for_entries(call, length, fits_int32);
    if (sort.blocks > 1)
        sort.histograms = (uint32_t *)tgblas_workspace(call, (size_t)sort.blocks * TGBLAS_RADIX *
                                                                 sizeof(uint32_t));

    for (int32_t launch = 0; launch < (sort.blocks > 1 ? 2 * passes : 1) && tgblas_ok(call);
         launch++) {
        sort.first_pass = launch / 2;
        sort.end_pass = sort.blocks > 1 ? sort.first_pass + 1 : passes;
        sort.only_counts = sort.blocks > 1 && launch % 2 == 0;
        tgblas_require_kernel(call,
                              tgblas_launch_radix_sort(device, &desc->index, &sort, fits_int32));
    }
    return sort.entries[(passes - 1) % 2];
}

static inline bool tgblas_has_aligned_packs(const tgblas_operand *x, int64_t width) {
    return x->stride[1] == 1 && x->stride[0] % width == 0 && x->stride[2] % width == 0 &&
           tgblas_is_aligned(x->data, width * tgblas_size_of(x->type));
}

/* The elements in a pack of A and of B: 16 bytes, if the layouts allow that. */
static inline int32_t tgblas_index_add_width(const tgblas_index_add_desc *desc) {
    const int64_t width = 16 / tgblas_size_of(desc->b.type);
    return desc->cols % width == 0 && tgblas_has_aligned_packs(&desc->a, width) &&
                   tgblas_has_aligned_packs(&desc->b, width)
               ? (int32_t)width
               : 1;
}

/* Cuts the entries into chunks, and takes the workspace for their partial sums. */
static inline tgblas_segmented_sum tgblas_plan_segmented_sum(tgblas_call *call,
                                                             const tgblas_index_add_desc *desc,
                                                             const void *entries, int64_t length,
                                                             int32_t width, bool fits_int32) {
    const int64_t threads = TGBLAS_INDEX_ADD_THREADS_PER_SM *
                            (int64_t)tgblas_multiprocessor_count(&call->ctx->device),
                  shortest = TGBLAS_INDEX_ADD_MIN_CHUNK,
                  even = length * (desc->cols / width) / threads / shortest * shortest,
                  chunk = tgblas_min(tgblas_max(even, shortest), TGBLAS_INDEX_ADD_MAX_CHUNK);
    tgblas_segmented_sum job = {
        entries,     length, chunk, tgblas_ceil_div(length, chunk), desc->b_rows, desc->cols,
        desc->count, NULL,   NULL};
    if (job.chunks == 1) return job;
    job.partial_entries = tgblas_workspace_for_entries(call, 2 * job.chunks, fits_int32);
    job.partial_sums = tgblas_temporary(call, tgblas_is_complex(desc->b.type) ? TGBLAS_Z : TGBLAS_D,
                                        desc->cols, 2 * job.chunks, 1)
                           .data;
    return job;
}

/* All workspace is taken, and every kernel is compiled, before the first launch that writes B. So a
 * failure leaves B as it was, and tgblas_run_compiling_together may start the sequence again. */
static inline void tgblas_index_add_sequence(tgblas_call *call, const void *subject) {
    const tgblas_index_add_desc *desc = (const tgblas_index_add_desc *)subject;
    tgblas_device *device = &call->ctx->device;
    const bool fits_int32 = tgblas_index_add_fits_int32(desc);
    const int32_t width = tgblas_index_add_width(desc);

    /* Each launch leaves about a quarter of its entries at most, so 32 are enough for any length.
     */
    tgblas_segmented_sum jobs[32];
    int32_t last = 0;
    jobs[0] =
        tgblas_plan_segmented_sum(call, desc, tgblas_sort_by_destination(call, desc, fits_int32),
                                  desc->a_rows * desc->count, width, fits_int32);
    for (; jobs[last].chunks > 1; last++)
        jobs[last + 1] = tgblas_plan_segmented_sum(call, desc, jobs[last].partial_entries,
                                                   2 * jobs[last].chunks, 1, fits_int32);

    tgblas_operand partial_sums = tgblas_strided_operand(
        tgblas_is_complex(desc->b.type) ? TGBLAS_Z : TGBLAS_D, NULL, desc->cols, 1, 0);
    const tgblas_segmented_sum no_chunks = TGBLAS_ZEROED;
    if (last > 0 && tgblas_ok(call))
        tgblas_require_kernel(call, tgblas_launch_segmented_sum(device, desc, &partial_sums, 1,
                                                                &no_chunks, fits_int32));
    for (int32_t i = 0; i <= last && tgblas_ok(call); i++) {
        tgblas_require_kernel(
            call, tgblas_launch_segmented_sum(device, desc, i ? &partial_sums : &desc->a,
                                              i ? 1 : width, &jobs[i], fits_int32));
        partial_sums.data = jobs[i].partial_sums;
    }
}

static inline void tgblas_run_index_add(tgblas_call *call, const tgblas_index_add_desc *desc) {
    tgblas_run_compiling_together(call, tgblas_index_add_sequence, desc);
}

#endif
