/* The second step of index-add: a segmented sum of A's rows in sorted order. A segment is a run of
 * entries with one key, and so all that goes to one row of B.
 *
 * The entries are cut into chunks of one length, whatever the segments are, so the work is balanced
 * even if all indices are equal. A thread has one chunk and one pack of columns, and adjacent
 * threads have adjacent packs. It sums in double, and adds each segment that lies within its chunk
 * to B.
 *
 * A segment that crosses a boundary of the chunk gives a partial sum instead. Chunk c has two
 * places for those: 2c for a segment that began earlier, and 2c + 1 for one that continues. Each
 * place also gets an entry, with the key "skip" if it is unused. Equal keys are adjacent again, so
 * the fix-up is this same kernel, with the partial sums for A, until one chunk is left. So one
 * thread of one launch writes each element of B, and no atomics are needed.
 *
 * Compile-time constants:
 *
 *   THREADS   threads in a block
 *   WIDTH     elements in a pack, which is one vectorised load
 *   ILP       rows that a thread loads before it adds them
 *   BATCHED   there is more than one matrix
 *   INDEX     the type of keys and offsets */
#ifndef TGBLAS_OPS_INDEX_ADD_KERNEL_SUM_H
#define TGBLAS_OPS_INDEX_ADD_KERNEL_SUM_H

#include "kernel_sort.h"

/* The arguments of a launch. If there is only one chunk, the last two pointers are NULL. */
TGBLAS_HOST_DEVICE_TYPE(struct, tgblas_segmented_sum, {
    const void *entries;
    int64_t length, chunk, chunks; /* the number of entries, of those in a chunk, and of chunks */
    int64_t b_rows, cols, count;
    void *partial_entries, *partial_sums; /* the sums are row-major, with `cols` columns */
})

TGBLAS_SOURCE(tgblas_segment_source, {
    enum { A, B, ALPHA };
    using Terms = Pack<Operand<A>, WIDTH>;
    using Outputs = Pack<Operand<B>, WIDTH>;

    template <class T> auto to_double(T a) {
        if constexpr (is_complex<T>)
            return convert<cuDoubleComplex>(a);
        else
            return double(re(a));
    }
    using Sum = decltype(to_double(Operand<B>()));

    /* -0 is the sum of no terms, because adding it leaves every number as it is, even -0. */
    __forceinline__ void clear(Sum(&sums)[WIDTH]) {
        UNROLL
        for (int e = 0; e < WIDTH; e++) sums[e] = convert<Sum>(cuDoubleComplex{-0.0, -0.0});
    }

    __forceinline__ void store_partial(Sum * to, const Sum(&sums)[WIDTH]) {
        UNROLL
        for (int e = 0; e < WIDTH; e++) to[e] = sums[e];
    }

    /* *to = old + alpha sums. As in BLAS, an alpha of 0 drops the term, even if it holds a NaN. */
    __forceinline__ void add_segment(Outputs * to, Outputs old, Operand<ALPHA> alpha,
                                     const Sum(&sums)[WIDTH]) {
        if (is_zero(alpha)) return;
        UNROLL
        for (int e = 0; e < WIDTH; e++)
            old.at[e] = convert<Operand<B>>(to_double(old.at[e]) + sums[e] * to_double(alpha));
        write_whole(to, old);
    }
})

TGBLAS_SOURCE(tgblas_segmented_sum_kernel_source, {
    static_assert(sizeof(Terms) <= 16, "a pack is one load");

    /* This leaves a thread 80 registers, or 128 for a pack of eight or for 64-bit offsets. With
     * fewer, it spills. */
    constexpr int THREADS_PER_SM = WIDTH == 8 || sizeof(Index) == 8 ? 512 : 768;

    extern "C" __global__ void __launch_bounds__(THREADS, THREADS_PER_SM / THREADS)
        kernel(const Operands operands, const tgblas_segmented_sum job) {
        const int64_t thread = int64_t(blockIdx.x) * THREADS + threadIdx.x,
                      packs = job.cols / WIDTH, chunk = thread / packs,
                      j = (thread - chunk * packs) * WIDTH;
        if (chunk >= job.chunks) return;
        const Entry *entries = (const Entry *)job.entries;
        const Index begin = Index(chunk * job.chunk),
                    end = Index(min(begin + job.chunk, job.length)), b_rows = Index(job.b_rows),
                    skip = Index(job.count) * b_rows;
        /* The keys of the segments that cross the two boundaries, if any do. */
        const auto crossing = [&](Index at) {
            return at > 0 && at < job.length && entries[at - 1].key == entries[at].key
                       ? entries[at].key
                       : skip;
        };
        const Index left = crossing(begin), right = crossing(end);
        const auto matrix_of = [&](Index key) { return BATCHED ? key / b_rows : 0; };
        const auto row_of_b = [&](Index key) {
            return (Outputs *)operands.at<B, Index>(key - matrix_of(key) * b_rows, j,
                                                    matrix_of(key));
        };
        const auto partial = [&](int place) {
            return (Sum *)job.partial_sums + (2 * chunk + place) * job.cols + j;
        };
        const Operand<A> *a = opaque(operands.at<A>(0, j, 0));
        const Operand<ALPHA> first_alpha = operands.value<ALPHA>();

        Sum sums[WIDTH];
        clear(sums);
        for (Index first = begin; first < end; first += ILP) {
            Entry loaded[ILP + 1];
            UNROLL
            for (int u = 0; u <= ILP; u++)
                loaded[u] = first + u < end ? read_only(entries[first + u]) : Entry{skip, 0};
            /* B is loaded along with A, or each short segment would wait for its row in turn. */
            Terms terms[ILP] = {};
            Outputs old[ILP] = {};
            UNROLL
            for (int u = 0; u < ILP; u++) {
                const Index key = loaded[u].key;
                if (key != skip) terms[u] = read_only(*(const Terms *)(a + loaded[u].offset));
                if (key != skip && key != loaded[u + 1].key && key != left && key != right)
                    old[u] = *row_of_b(key);
            }
            UNROLL
            for (int u = 0; u < ILP; u++) {
                const Index key = loaded[u].key;
                if (key == skip) continue;
                UNROLL
                for (int e = 0; e < WIDTH; e++)
                    sums[e] = sums[e] + to_double(operands.maybe_conj<A>(terms[u].at[e]));
                if (key == loaded[u + 1].key) continue;
                if (key == left || key == right)
                    store_partial(partial(key != left), sums);
                else
                    add_segment(row_of_b(key), old[u],
                                BATCHED ? operands.value<ALPHA>(matrix_of(key)) : first_alpha,
                                sums);
                clear(sums);
            }
        }

        /* A segment that crosses both boundaries has both places, and its sum is in the first. */
        if (left != skip && left == right) store_partial(partial(1), sums);
        if (j > 0 || job.chunks == 1) return;
        Entry *next = (Entry *)job.partial_entries + 2 * chunk;
        next[0] = {left, Index(2 * chunk * job.cols)};
        next[1] = {right, Index((2 * chunk + 1) * job.cols)};
    }
})

/* `a` is desc->a, or the partial sums of the launch before. With no chunks, this only compiles. */
static inline cublasStatus_t tgblas_launch_segmented_sum(tgblas_device *device,
                                                         const tgblas_index_add_desc *desc,
                                                         const tgblas_operand *a, int32_t width,
                                                         const tgblas_segmented_sum *job,
                                                         bool fits_int32) {
    const char *const fragments[] = {
        TGBLAS_INDEX_FRAGMENTS,          tgblas_intrinsics_source(),
        tgblas_index_add_entry_source(), tgblas_segmented_sum_source(),
        tgblas_segment_source(),         tgblas_segmented_sum_kernel_source()};
    const bool is_wide = width * tgblas_size_of(a->type) == 16;
    const tgblas_constant constants[] = {
        {"THREADS", TGBLAS_INDEX_ADD_THREADS},
        {"WIDTH", width},
        {"ILP", is_wide ? TGBLAS_INDEX_ADD_ILP_VECTORISED : TGBLAS_INDEX_ADD_ILP},
        {"BATCHED", desc->count > 1},
        tgblas_index_type(fits_int32)};
    const tgblas_operand operands[] = {*a, desc->b, desc->alpha};
    const tgblas_kernel kernel = {"index-add sum", TGBLAS_LIST(fragments), TGBLAS_LIST(constants),
                                  TGBLAS_LIST(operands), NULL};
    const tgblas_grid grid = {
        tgblas_ceil_div(job->chunks * (desc->cols / width), TGBLAS_INDEX_ADD_THREADS),
        TGBLAS_INDEX_ADD_THREADS, 1, 0};
    const void *arguments[] = {operands, job};
    return tgblas_launch(device, &kernel, grid, arguments);
}

#endif
