/* Index-add on CUDA: a sort, a segmented sum, and the fix-ups of that sum. */
#ifndef TGBLAS_OPS_INDEX_ADD_CUDA_H
#define TGBLAS_OPS_INDEX_ADD_CUDA_H

#include "../common/compile_together.h"
#include "../elementwise/copy.h"
#include "desc.h"
#include "kernel_sort.h"
#include "kernel_sum.h"

/* The arguments of all launches, with their workspace. */
typedef struct {
    tgblas_index_add_desc desc;
    tgblas_radix_sort sort;
    /* The sum, and then its fix-ups. Each leaves about a quarter of its entries at most, so 32 are
     * enough for any length. */
    tgblas_segmented_sum sums[32];
    int32_t passes, fix_ups;
    bool fits_int32;
} tgblas_index_add_plan;

/* Whether the keys, and the offsets into B, the partial sums and A or its copy, all fit 32 bits. */
static inline bool tgblas_index_add_fits_int32(const tgblas_index_add_desc *desc) {
    return tgblas_fits_int32(&desc->a, desc->a_rows, desc->cols, desc->count) &&
           tgblas_fits_int32(&desc->b, desc->b_rows, desc->cols, desc->count) &&
           (double)desc->a_rows * (double)desc->cols * (double)desc->count <=
               (double)TGBLAS_INDEX_ADD_MAX_32_BIT_SIZE;
}

static inline void *
tgblas_workspace_for_entries(tgblas_call *call, const tgblas_index_add_plan *plan, int64_t length) {
    return tgblas_workspace(call, (size_t)length * (plan->fits_int32 ? 8 : 16));
}

static inline void tgblas_plan_radix_sort(tgblas_call *call, tgblas_index_add_plan *plan) {
    const tgblas_index_add_desc *desc = &plan->desc;
    const int64_t length = desc->a_rows * desc->count,
                  tile = (int64_t)TGBLAS_RADIX * TGBLAS_RADIX_SORT_ILP,
                  tiles = tgblas_ceil_div(length, tile),
                  most_blocks = tiles <= TGBLAS_RADIX_SORT_ONE_BLOCK_MAX_TILES
                                    ? 1
                                    : TGBLAS_RADIX_SORT_BLOCKS(
                                          tgblas_multiprocessor_count(&call->ctx->device));
    plan->passes = tgblas_radix_passes(desc->count * desc->b_rows);
    tgblas_radix_sort *sort = &plan->sort;
    sort->range = tgblas_ceil_div(tiles, most_blocks) * tile;
    sort->blocks = tgblas_ceil_div(length, sort->range);
    sort->a_rows = desc->a_rows;
    sort->b_rows = desc->b_rows;
    sort->count = desc->count;
    sort->error_flag = desc->error_flag;
    for (int32_t i = 0; i < tgblas_min(plan->passes, 2); i++)
        sort->entries[i] = tgblas_workspace_for_entries(call, plan, length);
    if (sort->blocks > 1)
        sort->histograms = (uint32_t *)tgblas_workspace(call, (size_t)sort->blocks * TGBLAS_RADIX *
                                                                  sizeof(uint32_t));
}

static inline tgblas_type tgblas_type_of_partial_sums(const tgblas_index_add_desc *desc) {
    return tgblas_is_complex(desc->b.type) ? TGBLAS_Z : TGBLAS_D;
}

/* The elements in a pack of 16 bytes. */
static inline int32_t tgblas_widest_pack(const tgblas_index_add_desc *desc) {
    return (int32_t)(16 / tgblas_size_of(desc->b.type));
}

/* Cuts the entries into chunks, and takes the workspace for their partial sums. The chunks fix the
 * order of the additions. They assume packs of `width` elements even where the layout allows none,
 * so that no layout, address or copy of A changes the result. */
static inline tgblas_segmented_sum tgblas_plan_segmented_sum(tgblas_call *call,
                                                             const tgblas_index_add_plan *plan,
                                                             const void *entries, int64_t length,
                                                             int32_t width) {
    const tgblas_index_add_desc *desc = &plan->desc;
    const int64_t threads = TGBLAS_INDEX_ADD_THREADS_PER_SM *
                            (int64_t)tgblas_multiprocessor_count(&call->ctx->device),
                  shortest = TGBLAS_INDEX_ADD_MIN_CHUNK,
                  even =
                      length * tgblas_ceil_div(desc->cols, width) / threads / shortest * shortest,
                  chunk = tgblas_min(tgblas_max(even, shortest), TGBLAS_INDEX_ADD_MAX_CHUNK);
    tgblas_segmented_sum job = {
        entries,     length, chunk, tgblas_ceil_div(length, chunk), desc->b_rows, desc->cols,
        desc->count, NULL,   NULL};
    if (job.chunks == 1) return job;
    job.partial_entries = tgblas_workspace_for_entries(call, plan, 2 * job.chunks);
    job.partial_sums =
        tgblas_temporary(call, tgblas_type_of_partial_sums(desc), desc->cols, 2 * job.chunks, 1)
            .data;
    return job;
}

static inline void tgblas_plan_segmented_sums(tgblas_call *call, tgblas_index_add_plan *plan) {
    const tgblas_index_add_desc *desc = &plan->desc;
    tgblas_segmented_sum *job = plan->sums;
    *job = tgblas_plan_segmented_sum(call, plan, plan->sort.entries[(plan->passes - 1) % 2],
                                     desc->a_rows * desc->count, tgblas_widest_pack(desc));
    for (; job->chunks > 1; job++, plan->fix_ups++)
        job[1] = tgblas_plan_segmented_sum(call, plan, job->partial_entries, 2 * job->chunks, 1);
}

/* The sum reads whole rows in a scattered order, which uses one element of each memory sector if A
 * is column-major. A row-major copy only saves time, so it is skipped if there is no memory left
 * for it. */
static inline void tgblas_prefer_row_major_terms(tgblas_call *call, tgblas_index_add_desc *desc) {
    const tgblas_operand a = desc->a;
    const tgblas_view transposed = {a.data,
                                    desc->cols,
                                    desc->a_rows,
                                    a.stride[2] ? desc->count : 1,
                                    a.stride[1],
                                    a.stride[0],
                                    a.stride[2],
                                    {NULL, 0, 0},
                                    NULL,
                                    a.type,
                                    a.conjugated ? TGBLAS_CONJUGATED : 0,
                                    0,
                                    0};
    if (!a.stride[0] || tgblas_abs(a.stride[1]) <= tgblas_abs(a.stride[0]) ||
        desc->cols < TGBLAS_INDEX_ADD_COPY_MIN_COLS ||
        (int64_t)tgblas_bytes_of(&transposed) < TGBLAS_INDEX_ADD_COPY_MIN_BYTES ||
        !tgblas_can_hold_copy_of(call, &transposed))
        return;
    const tgblas_view copy =
        tgblas_transposed(tgblas_contiguous_copy(call, &transposed, transposed.count));
    desc->a = tgblas_operand_of(&copy);
}

static inline void tgblas_sort_by_destination(tgblas_call *call,
                                              const tgblas_index_add_plan *plan) {
    tgblas_radix_sort sort = plan->sort;
    sort.a_row_stride = plan->desc.a.stride[0];
    sort.a_batch_stride = plan->desc.a.stride[2];
    const int32_t launches = sort.blocks > 1 ? 2 * plan->passes : 1;
    for (int32_t launch = 0; launch < launches && tgblas_ok(call); launch++) {
        sort.first_pass = launch / 2;
        sort.end_pass = sort.blocks > 1 ? sort.first_pass + 1 : plan->passes;
        sort.only_counts = sort.blocks > 1 && launch % 2 == 0;
        tgblas_require_kernel(call, tgblas_launch_radix_sort(&call->ctx->device, &plan->desc.index,
                                                             &sort, plan->fits_int32));
    }
}

static inline bool tgblas_has_aligned_packs(const tgblas_operand *x, int64_t width) {
    return x->stride[1] == 1 && x->stride[0] % width == 0 && x->stride[2] % width == 0 &&
           tgblas_is_aligned(x->data, width * tgblas_size_of(x->type));
}

/* The elements in a pack of A and of B: 16 bytes, if the layouts allow that. */
static inline int32_t tgblas_index_add_width(const tgblas_index_add_desc *desc) {
    const int32_t width = tgblas_widest_pack(desc);
    return desc->cols % width == 0 && tgblas_has_aligned_packs(&desc->a, width) &&
                   tgblas_has_aligned_packs(&desc->b, width)
               ? width
               : 1;
}

/* Every kernel is compiled before the first launch that writes B. So a failure to compile leaves B
 * as it was, and tgblas_run_compiling_together may start the sequence again. */
static inline void tgblas_index_add_sequence(tgblas_call *call, const void *args) {
    const tgblas_index_add_plan *plan = (const tgblas_index_add_plan *)args;
    const tgblas_index_add_desc *desc = &plan->desc;
    tgblas_device *device = &call->ctx->device;
    tgblas_sort_by_destination(call, plan);

    tgblas_operand partial_sums =
        tgblas_strided_operand(tgblas_type_of_partial_sums(desc), NULL, desc->cols, 1, 0);
    const tgblas_segmented_sum no_chunks = TGBLAS_ZEROED;
    if (plan->fix_ups && tgblas_ok(call))
        tgblas_require_kernel(call, tgblas_launch_segmented_sum(device, desc, &partial_sums, 1,
                                                                &no_chunks, plan->fits_int32));
    for (int32_t i = 0; i <= plan->fix_ups && tgblas_ok(call); i++) {
        tgblas_require_kernel(
            call, tgblas_launch_segmented_sum(device, desc, i ? &partial_sums : &desc->a,
                                              i ? 1 : tgblas_index_add_width(desc), &plan->sums[i],
                                              plan->fits_int32));
        partial_sums.data = plan->sums[i].partial_sums;
    }
}

static inline void tgblas_run_index_add(tgblas_call *call, const tgblas_index_add_desc *desc) {
    tgblas_index_add_plan plan = TGBLAS_ZEROED;
    plan.desc = *desc;
    plan.fits_int32 = tgblas_index_add_fits_int32(desc);
    tgblas_plan_radix_sort(call, &plan);
    tgblas_plan_segmented_sums(call, &plan);
    if (tgblas_ok(call)) tgblas_prefer_row_major_terms(call, &plan.desc);
    tgblas_run_compiling_together(call, tgblas_index_add_sequence, &plan);
}

#endif
