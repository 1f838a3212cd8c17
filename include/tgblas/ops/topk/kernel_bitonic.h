/* Top-k for any k and any length of row. A thread block has one row, or one part of a row. It has
 * at least k threads, and thread t holds the t-th best element so far. The k-th is the threshold.
 *
 * The block reads the row in tiles, with ILP elements in each thread's registers. Each thread
 * appends its best element to a buffer in shared memory if that beats the threshold, then its
 * second best, and so on. A full buffer is sorted and merged with the best so far, by bitonic
 * networks, which raises the threshold. As the best of each thread come first, one merge rules out
 * nearly all of a tile, even if the row is sorted.
 *
 * The order within the buffer varies from run to run. The result does not, because no two elements
 * have the same key and position.
 *
 * Compile-time constants:
 *
 *   THREADS      threads in a block, a power of two from 32
 *   ILP          elements of a tile for each thread
 *   CONTIGUOUS   the stride along a row is 1 */
#ifndef TGBLAS_OPS_TOPK_KERNEL_BITONIC_H
#define TGBLAS_OPS_TOPK_KERNEL_BITONIC_H

#include "kernel.h"

TGBLAS_SOURCE(tgblas_topk_merge_source, {
    struct alignas(2 * sizeof(Key)) Entry {
        Key key;
        int position; /* in the block's part of the row */
    };

    bool beats(Entry a, Entry b) {
        if constexpr (sizeof(Key) == 4) /* one comparison of 64 bits takes fewer instructions */
            return (uint64_t(a.key) << 32 | unsigned(b.position)) >
                   (uint64_t(b.key) << 32 | unsigned(a.position));
        else
            return a.key > b.key || (a.key == b.key && a.position < b.position);
    }

    /* One stage of a network: the better or the worse of this thread's entry and that of thread
     * threadIdx.x ^ mask. Between warps, the entries pass through the buffer. */
    __forceinline__ Entry compare_exchange(Entry own, int mask, bool keeps_better, Entry *buffer) {
        Entry other;
        if (mask < 32) {
            other = {shuffle_xor(own.key, mask), shuffle_xor(own.position, mask)};
        } else {
            buffer[threadIdx.x] = own;
            __syncthreads();
            other = buffer[threadIdx.x ^ mask];
            __syncthreads();
        }
        return beats(other, own) == keeps_better ? other : own;
    }

    /* Merges the first `filled` entries of the buffer into `best`, which descends over the threads.
     * The whole block must call it, after a barrier. */
    __forceinline__ Entry merge_buffer(Entry best, Entry * buffer, int filled) {
        const int t = int(threadIdx.x);
        Entry added = t < filled ? buffer[t] : Entry();
        UNROLL
        for (int size = 2; size <= THREADS; size *= 2) {
            UNROLL
            for (int mask = size / 2; mask > 0; mask /= 2)
                added = compare_exchange(added, mask, !(t & mask) != !(t & size), buffer);
        }
        /* `added` ascends, so the better of each pair form a bitonic sequence. */
        if (beats(added, best)) best = added;
        UNROLL
        for (int mask = THREADS / 2; mask > 0; mask /= 2)
            best = compare_exchange(best, mask, !(t & mask), buffer);
        return best;
    }
})

TGBLAS_SOURCE(tgblas_topk_bitonic_source, {
    enum { ORIGINS = INDICES + 1 };

    /* Adjacent blocks have adjacent rows, which share memory sectors if A is column-major. */
    extern "C" __global__ void __launch_bounds__(
        THREADS, resident_blocks(THREADS, const_min(1024 / THREADS, 16)))
        kernel(const Operands operands, unsigned rows, int64_t n, int k, unsigned parts,
               int64_t part_length, bool smallest) {
        __shared__ Entry buffer[THREADS];
        __shared__ unsigned appended;
        const unsigned i = blockIdx.x % rows, part = blockIdx.x / rows % parts,
                       item = blockIdx.x / rows / parts;
        const int64_t begin = part * part_length,
                      stride = CONTIGUOUS ? 1 : operands.of[A].stride[1];
        const int t = int(threadIdx.x), length = int(part + 1 < parts ? part_length : n - begin);
        const T *row = operands.at<A>(i, begin, item);
        if (t == 0) appended = 0;

        Entry best = {}, threshold = {};
        int filled = 0;
        for (int first = t; first - t < length; first += ILP * THREADS) {
            const int loads = ceil_div(length - first, THREADS);
            T loaded[ILP];
            load_strided(loaded, row + first * stride, THREADS * stride, loads);
            Key keys[ILP];
            UNROLL
            for (int u = 0; u < ILP; u++) keys[u] = u < loads ? key_of(loaded[u], smallest) : 0;
            for (;;) {
                Key top = keys[0];
                int top_u = 0;
                UNROLL
                for (int u = 1; u < ILP; u++)
                    if (keys[u] > top) top = keys[u], top_u = u;
                const Entry candidate = {top, first + top_u * THREADS};
                int candidates = __syncthreads_count(beats(candidate, threshold));
                if (filled + candidates > THREADS) {
                    buffer[t] = best = merge_buffer(best, buffer, filled);
                    if (t == 0) appended = 0;
                    filled = 0;
                    __syncthreads();
                    threshold = buffer[k - 1];
                    candidates = __syncthreads_count(beats(candidate, threshold));
                }
                if (!candidates) break;
                filled += candidates;
                if (beats(candidate, threshold)) buffer[atomicAdd(&appended, 1U)] = candidate;
                UNROLL
                for (int u = 0; u < ILP; u++)
                    if (u == top_u) keys[u] = 0;
            }
        }
        if (filled) best = merge_buffer(best, buffer, filled);

        if (t >= k) return;
        const int64_t column = begin + best.position;
        store_result(operands, i, int64_t(part) * k + t, item, column,
                     operands.of[ORIGINS].data ? *operands.at<ORIGINS>(i, column, item) : column);
    }
})

static inline int32_t tgblas_topk_threads(int32_t k) {
    return (int32_t)tgblas_max(tgblas_next_power_of_two(k), 32);
}

/* How each row is split. The last part has the rest of the row, and every part has from k to 2^30 +
 * k elements. */
typedef struct {
    int64_t parts, part_length;
} tgblas_row_split;

/* The outputs have k columns for each part. If `origins` has data, it has A's shape, and holds the
 * index to report for each element, in place of its column. */
static inline cublasStatus_t tgblas_launch_topk_bitonic(tgblas_device *device,
                                                        const tgblas_topk_desc *desc,
                                                        const tgblas_operand *origins,
                                                        tgblas_row_split split) {
    const char *const fragments[] = {TGBLAS_TOPK_FRAGMENTS, tgblas_shuffle_source(),
                                     tgblas_topk_merge_source(), tgblas_topk_bitonic_source()};
    const int32_t threads = tgblas_topk_threads(desc->k);
    const tgblas_constant constants[] = {{"THREADS", threads},
                                         {"ILP", TGBLAS_TOPK_ILP},
                                         {"CONTIGUOUS", desc->a.stride[1] == 1},
                                         tgblas_index_type(false)};
    const tgblas_operand operands[] = {desc->a, desc->values, desc->indices, *origins};
    const tgblas_kernel kernel = {"topk bitonic", TGBLAS_LIST(fragments), TGBLAS_LIST(constants),
                                  TGBLAS_LIST(operands), NULL};
    const uint32_t rows = (uint32_t)desc->rows, parts = (uint32_t)split.parts;
    const tgblas_grid grid = {desc->rows * split.parts * desc->count, (uint32_t)threads, 1, 0};
    const void *arguments[] = {operands,           &rows,          &desc->n, &desc->k, &parts,
                               &split.part_length, &desc->smallest};
    return tgblas_launch(device, &kernel, grid, arguments);
}

#endif
