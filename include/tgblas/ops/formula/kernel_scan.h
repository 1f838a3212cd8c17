/* The kernel of a running sum: an inclusive scan of each line of the operand IN, written to OUT. It
 * reads and writes each element once. Reals accumulate in double, in an order that depends only on
 * the sizes and the layout.
 *
 * A thread block copies a tile to shared memory, with coalesced loads in either layout. The tile
 * has THREADS / lanes lines. Each line has a thread group of `lanes`, and each lane sums ELEMENTS
 * consecutive elements.
 *
 * A longer line has several tiles, which get their prefixes by a decoupled look-back over a fixed
 * tree. Its leaves are the totals of the tiles, and a node has `lanes` children. The last tile
 * under a node publishes the node's total. A tile's prefix is the sum, over all levels, of the
 * earlier siblings of its ancestor. Blocks take the tiles in the order in which they start, so a
 * block waits only for blocks that are already running. */
#ifndef TGBLAS_OPS_FORMULA_KERNEL_SCAN_H
#define TGBLAS_OPS_FORMULA_KERNEL_SCAN_H

#include "../../backend/cuda/jit/launcher.h"
#include "instructions.h"

/* `line_count` lines of `length` elements. The line index has two axes, of which the first has
 * `inner_lines`. `totals` is the tree, and `started` counts the blocks. Both start as zeros, and
 * are NULL if a line has one tile. */
TGBLAS_HOST_DEVICE_TYPE(struct, tgblas_scan_args, {
    int64_t length, line_count, inner_lines;
    void *totals;
    uint32_t *started;
    uint32_t tiles, line_blocks;
    int32_t log_lanes;
})

TGBLAS_SOURCE(tgblas_look_back_source, {
    enum { IN, OUT };
    using V = Operand<OUT>;
    template <class T> double accumulator_for(T);
    uint64_t accumulator_for(int64_t);
    using Accumulator = decltype(accumulator_for(V()));

    struct Scanned {
        Accumulator before, total;
    };

    /* The exclusive scan over each aligned set of `lanes` lanes of a warp, by a butterfly. */
    __forceinline__ Scanned warp_scan(Accumulator own, int lanes) {
        Scanned s = {0, own};
        for (int by = 1; by < min(lanes, 32); by *= 2) {
            const Accumulator other = __shfl_xor_sync(~0U, s.total, by);
            if (threadIdx.x & by) s.before += other;
            s.total += other;
        }
        return s;
    }

    /* The same over a thread group. The whole block must call it. */
    __forceinline__ Scanned group_scan(Accumulator own, int lanes) {
        __shared__ Accumulator of_warp[THREADS / 32];
        const Scanned in_warp = warp_scan(own, lanes);
        if (lanes <= 32) return in_warp;
        const int warp = int(threadIdx.x / 32), first = warp & -(lanes / 32);
        __syncthreads();
        if (threadIdx.x % 32 == 0) of_warp[warp] = in_warp.total;
        __syncthreads();
        Scanned s = {0, 0};
        for (int other = first; other < first + lanes / 32; other++) {
            if (other == warp) s.before = s.total + in_warp.before;
            s.total += of_warp[other];
        }
        return s;
    }

    /* A node of the tree. Each word has half of the total and a flag, so it needs no fence. */
    struct Node {
        volatile uint64_t words[2];

        void publish(Accumulator total) {
            uint32_t halves[2];
            memcpy(halves, &total, sizeof total);
            words[0] = halves[0] | uint64_t(1) << 32;
            words[1] = halves[1] | uint64_t(1) << 32;
        }
        Accumulator wait() const {
            uint64_t low = 0, high = 0;
            while (!((low & high) >> 32)) low = words[0], high = words[1];
            const uint32_t halves[] = {uint32_t(low), uint32_t(high)};
            Accumulator total;
            memcpy(&total, halves, sizeof total);
            return total;
        }
    };

    /* The sum of the line's tiles before this one, whose own sum is `total`. The whole block must
     * call it. The levels lie one after another, and each node has a copy for each line. */
    __forceinline__ Accumulator look_back(const tgblas_scan_args &args, int64_t line,
                                          unsigned index, Accumulator total) {
        const unsigned lanes = 1U << args.log_lanes, lane = threadIdx.x & (lanes - 1);
        const bool has_line = line < args.line_count;
        Node *level = (Node *)args.totals + (has_line ? line : 0);
        Accumulator prefix = 0;
        bool is_last = true; /* of the tiles under its ancestor on this level */
        for (unsigned nodes = args.tiles; nodes > 1 && (index || is_last);) {
            const unsigned earlier = index & (lanes - 1);
            if (is_last && has_line && lane == 0) level[index * args.line_count].publish(total);
            const Accumulator sibling =
                has_line && lane < earlier
                    ? level[(index - earlier + lane) * args.line_count].wait()
                    : 0;
            const Accumulator siblings = group_scan(sibling, int(lanes)).total;
            prefix += siblings;
            total += siblings;
            is_last &= earlier == lanes - 1;
            level += nodes * args.line_count;
            nodes = ((nodes - 1) >> args.log_lanes) + 1;
            index >>= args.log_lanes;
        }
        return prefix;
    }
})

/* LAYOUTS[i] is 1 if operand i's lines are interleaved. */
TGBLAS_SOURCE(tgblas_scan_tile_source, {
    struct ScanTile {
        const Operands &operands;
        const tgblas_scan_args &args;
        const unsigned block;
        const int lanes = 1 << args.log_lanes, lines = THREADS >> args.log_lanes;
        /* Adjacent blocks take tiles that are adjacent in memory. */
        const unsigned index = LAYOUTS[IN] ? block / args.line_blocks : block % args.tiles;
        const int64_t first = int64_t(index) * lanes * ELEMENTS,
                      first_line = int64_t(lines) *
                                   (LAYOUTS[IN] ? block % args.line_blocks : block / args.tiles);
        /* What exists of the tile. */
        const int length = int(min(args.length - first, int64_t(lanes) * ELEMENTS)),
                  line_count = int(min(args.line_count - first_line, int64_t(lines)));

        /* The offset in shared memory, which is padded against bank conflicts. */
        __forceinline__ int offset(int line, int i) const {
            return line * ((ELEMENTS + 1) * lanes | 1) + i + int(unsigned(i) / ELEMENTS);
        }

        /* Where each line of the tile starts in operand I. */
        template <int I> static __forceinline__ Operand<I> **starts() {
            __shared__ Operand<I> *of_line[THREADS];
            return of_line;
        }
        __forceinline__ void find_starts(int line) const {
            const int64_t flat = first_line + line,
                          outer = args.inner_lines > 1 ? flat / args.inner_lines : flat,
                          inner = flat - outer * args.inner_lines;
            starts<IN>()[line] = operands.at<IN>(first, inner, outer);
            starts<OUT>()[line] = operands.at<OUT>(first, inner, outer);
        }

        /* body(offset, exists, address) for this thread's elements in a coalesced copy. address()
         * may be called only if the element exists. */
        template <int I, class Body> __forceinline__ void for_each(Body body) const {
            const int thread = int(threadIdx.x), log_length = args.log_lanes + LOG_ELEMENTS;
            const int64_t stride = operands.of[I].stride[0];
            UNROLL
            for (int u = 0; u < ELEMENTS; u++) {
                const int flat = thread + u * THREADS,
                          line = LAYOUTS[I] ? thread & (lines - 1) : flat >> log_length,
                          i = LAYOUTS[I] ? (thread << args.log_lanes) / THREADS + u * lanes
                                         : flat & (lanes * ELEMENTS - 1);
                const bool exists = line < line_count && i < length;
                body(offset(line, i), exists,
                     [&] { return opaque(starts<I>()[line] + i * stride); });
            }
        }
    };
})

TGBLAS_SOURCE(tgblas_scan_kernel_source, {
    constexpr int VALUES = THREADS * (ELEMENTS + 2);

    extern "C" __global__ void __launch_bounds__(THREADS, resident_blocks(THREADS, MIN_BLOCKS))
        kernel(const Operands operands, const tgblas_scan_args args) {
        __shared__ V values[VALUES];
        __shared__ unsigned ticket;
        if (threadIdx.x == 0) ticket = args.started ? atomicInc(args.started, ~0U) : blockIdx.x;
        __syncthreads();
        const ScanTile tile = {operands, args, ticket};
        const int thread = int(threadIdx.x), line = thread >> args.log_lanes;
        if (thread < tile.line_count) tile.find_starts(thread);
        __syncthreads();

        tile.for_each<IN>([&](int at, bool exists, auto address) {
            if (!exists)
                values[at] = 0;
            else if constexpr (is_same<Operand<IN>, V>)
                start_copy_if(true, values, at, address());
            else
                values[at] = V(re(read_only(*address())));
        });
        finish_copies();
        __syncthreads();

        V *const own = values + tile.offset(line, (thread & (tile.lanes - 1)) * ELEMENTS);
        Accumulator sum = 0;
        UNROLL
        for (int u = 0; u < ELEMENTS; u++) sum += Accumulator(own[u]);
        const Scanned scanned = group_scan(sum, tile.lanes);
        sum = look_back(args, tile.first_line + line, tile.index, scanned.total) + scanned.before;
        UNROLL
        for (int u = 0; u < ELEMENTS; u++) own[u] = V(sum += Accumulator(own[u]));
        __syncthreads();

        tile.for_each<OUT>([&](int at, bool exists, auto address) {
            if (exists) *address() = values[at];
        });
    }
})

/* Runs a pass that is_scan. Its slots are the kernel's two operands. */
TGBLAS_COLD cublasStatus_t tgblas_run_scan(tgblas_device *device, const tgblas_formula_desc *desc) {
    const tgblas_iteration_space *s = &desc->space;
    for (int32_t i = 0; i < 2; i++) s->of[i].layout = tgblas_is_interleaved_in(desc, i);
    tgblas_scan_args args = TGBLAS_ZEROED;
    args.length = s->size[0];
    args.line_count = s->size[1] * s->size[2];
    args.inner_lines = s->size[1];
    const int64_t lanes = tgblas_scan_lanes(args.length, args.line_count,
                                            s->of[0].layout || s->of[1].layout),
                  tiles = tgblas_ceil_div(args.length, lanes << TGBLAS_SCAN_LOG_ELEMENTS),
                  line_blocks = tgblas_ceil_div(args.line_count, TGBLAS_SCAN_THREADS / lanes);
    args.tiles = (uint32_t)tiles;
    args.line_blocks = (uint32_t)line_blocks;
    args.log_lanes = __builtin_ctzll((uint64_t)lanes);

    int64_t nodes = 0;
    for (int64_t level = tiles; level > 1; level = tgblas_ceil_div(level, lanes)) nodes += level;
    if (nodes) {
        const int64_t words = 2 * nodes * args.line_count;
        const size_t bytes = (size_t)(words + 1) * sizeof(uint64_t);
        args.totals = desc->workspace(desc->call, bytes);
        if (!args.totals) return CUBLAS_STATUS_ALLOC_FAILED;
        args.started = (uint32_t *)((uint64_t *)args.totals + words);
        const cublasStatus_t status =
            desc->dry_run ? CUBLAS_STATUS_SUCCESS : tgblas_device_zero(device, args.totals, bytes);
        if (status) return status;
    }

    const char *const fragments[] = {tgblas_intrinsics_source(), tgblas_scan_args_source(),
                                     tgblas_look_back_source(), tgblas_scan_tile_source(),
                                     tgblas_scan_kernel_source()};
    const tgblas_constant constants[] = {{"THREADS", TGBLAS_SCAN_THREADS},
                                         {"MIN_BLOCKS", TGBLAS_SCAN_BLOCKS_PER_SM},
                                         {"LOG_ELEMENTS", TGBLAS_SCAN_LOG_ELEMENTS},
                                         {"ELEMENTS", 1 << TGBLAS_SCAN_LOG_ELEMENTS}};
    const tgblas_kernel kernel = {"scan", TGBLAS_LIST(fragments), TGBLAS_LIST(constants), s->of, 2,
                                  NULL};
    const tgblas_grid grid = {desc->dry_run ? 0 : tiles * line_blocks, TGBLAS_SCAN_THREADS, 1, 0};
    const void *arguments[] = {s->of, &args};
    return tgblas_launch(device, &kernel, grid, arguments);
}

#endif
