/* The first step of index-add: a stable radix sort of A's rows, over the whole batch, by the row of
 * B that each goes to. It takes the least significant byte first, and only as many bytes as B's
 * rows need.
 *
 * Each thread block has a contiguous range of the entries, and thread d counts digit d. A pass
 * takes two launches. In the first, each block writes a histogram of its range. In the second, each
 * block finds from all the histograms where its entries of each digit start, and scatters them
 * there, a tile at a time. A grid of one block needs no other histogram, and makes all passes in
 * one launch.
 *
 * Compile-time constants:
 *
 *   BITS      bits in a digit; a block has a thread for each value of a digit
 *   ILP       entries of a tile for each thread
 *   BATCHED   there is more than one matrix
 *   INDEX     the type of keys and offsets */
#ifndef TGBLAS_OPS_INDEX_ADD_KERNEL_SORT_H
#define TGBLAS_OPS_INDEX_ADD_KERNEL_SORT_H

#include "../../backend/cuda/jit/indices.h"
#include "desc.h"

/* What the sort produces, and the sum reads. */
TGBLAS_SOURCE(tgblas_index_add_entry_source, {
    struct alignas(2 * sizeof(Index)) Entry {
        Index key;    /* k b_rows + i for row i of matrix k of B; count b_rows means "skip" */
        Index offset; /* of the row in A, in elements */
    };
})

/* The arguments of a launch, which makes the passes from first_pass to before end_pass. Pass p
 * reads entries[(p + 1) % 2], or the indices if p is 0, and writes entries[p % 2]. */
TGBLAS_HOST_DEVICE_TYPE(struct, tgblas_radix_sort, {
    void *entries[2];
    uint32_t *histograms;  /* one for each block */
    int64_t range, blocks; /* a block's range is whole tiles */
    int64_t a_rows, b_rows, count, a_row_stride, a_batch_stride;
    tgblas_error_flag error_flag;
    int32_t first_pass, end_pass;
    bool only_counts; /* this is the first launch of a pass */
})

TGBLAS_SOURCE(tgblas_radix_steps_source, {
    constexpr int RADIX = 1 << BITS, WARPS = RADIX / 32, TILE = RADIX * ILP;

    /* Loads the entries first, first + 32 and so on. Those from `end` on get a key of all ones, and
     * so come last in their tile. */
    __forceinline__ void load_entries(Entry(&entries)[ILP], const Operands &operands,
                                      const tgblas_radix_sort &sort, int pass, Index first,
                                      Index end) {
        if (pass > 0) {
            const Entry *from = (const Entry *)(pass % 2 ? sort.entries[0] : sort.entries[1]);
            UNROLL
            for (int u = 0; u < ILP; u++)
                entries[u] =
                    first + Index(32) * u < end ? from[first + Index(32) * u] : Entry{-1, 0};
            return;
        }
        bool is_wrong = false;
        UNROLL
        for (int u = 0; u < ILP; u++) {
            const Index at = min(first + Index(32) * u, Index(end - 1)),
                        k = BATCHED ? at / Index(sort.a_rows) : 0, i = at - k * Index(sort.a_rows);
            const int64_t row = *operands.at<0>(i, 0, k);
            const bool is_valid = uint64_t(row) < uint64_t(sort.b_rows);
            is_wrong |= !is_valid;
            entries[u].key =
                first + Index(32) * u >= end
                    ? -1
                    : Index(is_valid ? k * sort.b_rows + row : sort.count * sort.b_rows);
            entries[u].offset = i * Index(sort.a_row_stride) + k * Index(sort.a_batch_stride);
        }
        if (is_wrong) raise_error(sort.error_flag);
    }

    int digit_of(Entry entry, int pass) { return int(entry.key >> pass * BITS) & (RADIX - 1); }

    /* The sum of `own` over the earlier threads of the block. It has a barrier. */
    __forceinline__ Index exclusive_scan(Index own) {
        __shared__ Index of_warp[WARPS];
        Index before = 0;
        UNROLL
        for (int mask = 1; mask < 32; mask *= 2) {
            const Index other = shuffle_xor(own, mask);
            if (threadIdx.x & mask) before += other;
            own += other;
        }
        if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = own;
        __syncthreads();
        for (unsigned warp = 0; warp < threadIdx.x / 32; warp++) before += of_warp[warp];
        return before;
    }

    /* How many earlier entries of this warp have the same digit. `counts` is the warp's histogram,
     * which this updates. The whole warp must call it. */
    __forceinline__ Index rank_in_warp(int digit, Index *counts) {
        unsigned peers = ALL_LANES;
        UNROLL
        for (int bit = 0; bit < BITS; bit++) {
            const unsigned ones = __ballot_sync(ALL_LANES, digit >> bit & 1);
            peers &= digit >> bit & 1 ? ones : ~ones;
        }
        const int earlier = __popc(peers & ((1U << threadIdx.x % 32) - 1));
        const Index before = counts[digit];
        __syncwarp();
        if (!earlier) counts[digit] = before + __popc(peers);
        __syncwarp();
        return before + earlier;
    }
})

TGBLAS_SOURCE(tgblas_radix_sort_kernel_source, {
    static_assert(WARPS > 0, "a block is whole warps");

    extern "C" __global__ void __launch_bounds__(RADIX)
        kernel(const Operands operands, const tgblas_radix_sort sort) {
        __shared__ unsigned histogram[RADIX];
        __shared__ Index counts[WARPS][RADIX];
        const int t = int(threadIdx.x), warp = t / 32, in_tile = warp * 32 * ILP + t % 32;
        const Index begin = Index(blockIdx.x * sort.range),
                    end = Index(min(begin + sort.range, sort.a_rows * sort.count));
        Entry entries[ILP];

        for (int pass = sort.first_pass; pass < sort.end_pass; pass++) {
            /* The entries with digit t: in all blocks, and in the earlier ones. */
            Index total = 0, before = 0;
            if (sort.only_counts || sort.blocks == 1) {
                histogram[t] = 0;
                __syncthreads();
                for (Index first = begin; first < end; first += TILE) {
                    load_entries(entries, operands, sort, pass, first + in_tile, end);
                    UNROLL
                    for (int u = 0; u < ILP; u++)
                        if (entries[u].key >= 0)
                            atomicAdd(&histogram[digit_of(entries[u], pass)], 1U);
                }
                __syncthreads();
                if (sort.only_counts) {
                    sort.histograms[blockIdx.x * RADIX + t] = histogram[t];
                    return;
                }
                total = Index(histogram[t]);
            } else {
                _Pragma("unroll 16")
                for (unsigned block = 0; block < unsigned(sort.blocks); block++) {
                    const Index found = Index(sort.histograms[block * RADIX + t]);
                    total += found;
                    if (block < blockIdx.x) before += found;
                }
            }

            Index next = exclusive_scan(total) + before; /* the place for the next digit t */
            Entry *to = (Entry *)(pass % 2 ? sort.entries[1] : sort.entries[0]);
            for (Index first = begin; first < end; first += TILE) {
                load_entries(entries, operands, sort, pass, first + in_tile, end);
                UNROLL
                for (int w = 0; w < WARPS; w++) counts[w][t] = 0;
                __syncthreads();
                Index ranks[ILP];
                UNROLL
                for (int u = 0; u < ILP; u++)
                    ranks[u] = rank_in_warp(digit_of(entries[u], pass), counts[warp]);
                __syncthreads();
                /* Each warp's counts become the places where its entries start. */
                UNROLL
                for (int w = 0; w < WARPS; w++) {
                    const Index found = counts[w][t];
                    counts[w][t] = next;
                    next += found;
                }
                __syncthreads();
                UNROLL
                for (int u = 0; u < ILP; u++)
                    if (entries[u].key >= 0)
                        to[counts[warp][digit_of(entries[u], pass)] + ranks[u]] = entries[u];
                __syncthreads();
            }
        }
    }
})

static inline cublasStatus_t tgblas_launch_radix_sort(tgblas_device *device,
                                                      const tgblas_operand *index,
                                                      const tgblas_radix_sort *sort,
                                                      bool fits_int32) {
    const char *const fragments[] = {
        TGBLAS_INDEX_FRAGMENTS,      tgblas_shuffle_source(),          tgblas_error_flag_source(),
        tgblas_raise_error_source(), tgblas_index_add_entry_source(),  tgblas_radix_sort_source(),
        tgblas_radix_steps_source(), tgblas_radix_sort_kernel_source()};
    const tgblas_constant constants[] = {{"BITS", TGBLAS_RADIX_BITS},
                                         {"ILP", TGBLAS_RADIX_SORT_ILP},
                                         {"BATCHED", sort->count > 1},
                                         tgblas_index_type(fits_int32)};
    const tgblas_kernel kernel = {
        "index-add sort", TGBLAS_LIST(fragments), TGBLAS_LIST(constants), index, 1, NULL};
    const tgblas_grid grid = {sort->blocks, TGBLAS_RADIX, 1, 0};
    const void *arguments[] = {index, sort};
    return tgblas_launch(device, &kernel, grid, arguments);
}

#endif
