/* The fixed part of a formula's kernel: indexing, loads and stores. cuda_codegen.h writes the
 * __global__ function from these fragments and those of kernel_reductions.h and kernel_math.h.
 * cuda.h sets and explains the constants in capitals.
 *
 * The kernel runs one pass (see instructions.h): for each line, LOOPS loops over the line's
 * elements, each of which computes, reduces or stores. The work is spread like this:
 *
 *   thread  In one iteration of a loop, a thread has PACKS packs of WIDTH adjacent elements in
 *           registers. A pack is one vectorised load or store, where the operand is aligned.
 *   group   A group of `lanes` threads takes one line, and adjacent lanes take adjacent packs.
 *           A group is a row of the block (lane = threadIdx.x), or with INTERLEAVED a column
 *           (lane = threadIdx.y). So threadIdx.x always follows memory, and accesses coalesce.
 *   block   One group for each of several consecutive lines, which are called a line block.
 *   grid    One block for each line block. With SPLIT there are `splits` blocks for each, which
 *           take the iterations round-robin.
 *
 * With ONE_ITERATION, a thread runs the body of each loop once. Without SPLIT, the whole line then
 * stays in registers, so only the first loop reads memory: a softmax reads x once. With SPLIT, each
 * loop is a launch of its own, and the last block to finish merges the partial results of the
 * others.
 *
 * With PEELED, the line does not start and end on pack boundaries. Its head and tail elements are
 * peeled off, and each of the first lanes takes one of them as an extra element. */
#ifndef TGBLAS_OPS_FORMULA_KERNEL_H
#define TGBLAS_OPS_FORMULA_KERNEL_H

#include "../../backend/error_flag.h"
#include "../../backend/operand.h"

/* The kernel's second argument: `count` lines of `length` elements. */
TGBLAS_HOST_DEVICE_TYPE(struct, tgblas_lines, {
    int64_t length, count;
    int64_t inner_size;  /* size of the inner axis, where a line or the line index has two */
    uint64_t reciprocal; /* UINT64_MAX / inner_size, to divide by multiplying */
    void *partials;      /* SPLIT: workspace for the blocks' accumulators */
    uint32_t line_blocks, splits; /* the grid has line_blocks * splits blocks */
    int32_t loop;                 /* SPLIT: the loop that this launch runs */
    tgblas_error_flag error_flags[3];
})

/* The flags in LAYOUTS[i], which say what the kernel may assume of operand i.
 *
 *   SINGLE_STRIDE   One stride leads along the whole line, even if the line has two axes.
 *   CONTIGUOUS      The stride of the line's first axis is 1.
 *   VECTORISED      Its packs are contiguous and aligned.
 *   STORE_VIA_SMEM  An output whose lines are adjacent. A warp stores it through shared memory.
 *   BROADCAST       An input that is the same for all lines. It stays in the cache, so it is
 *                   loaded on demand and takes no registers ahead of time.
 *   PAIRED          A position that is 2k and 2k + 1 for two lines that share a warp. */
TGBLAS_HOST_DEVICE_TYPE(enum, tgblas_line_layout,
                        {TGBLAS_LINE_SINGLE_STRIDE = 1, TGBLAS_LINE_CONTIGUOUS = 2,
                         TGBLAS_LINE_VECTORISED = 4, TGBLAS_LINE_STORE_VIA_SMEM = 8,
                         TGBLAS_LINE_BROADCAST = 16, TGBLAS_LINE_PAIRED = 32})

TGBLAS_SOURCE(tgblas_line_indexer_source, {
    /* In an iteration, a thread has elements 0 to BODY - 1 in its packs. Element BODY is the
     * peeled one. */
    constexpr int BODY = PACKS * WIDTH, ELEMENTS = BODY + PEELED;

    /* Maps this thread to its line, and to its elements of the current iteration. */
    struct Indexer {
        const Operands &operands;
        const tgblas_lines &lines;
        /* `pitch` is the distance in elements between a thread's consecutive packs. */
        int lane = int(INTERLEAVED ? threadIdx.y : threadIdx.x),
            lanes = int(INTERLEAVED ? blockDim.y : blockDim.x), pitch = lanes * WIDTH;
        unsigned line_block = !SPLIT        ? blockIdx.x
                              : SPLIT_MAJOR ? blockIdx.x % lines.line_blocks
                                            : blockIdx.x / lines.splits;
        unsigned split = !SPLIT        ? 0
                         : SPLIT_MAJOR ? blockIdx.x / lines.line_blocks
                                       : blockIdx.x % lines.splits;
        int64_t raw_line = INTERLEAVED ? int64_t(line_block) * blockDim.x + threadIdx.x
                                       : int64_t(line_block) * blockDim.y + threadIdx.y;

        /* A group beyond the last line still reaches the barriers. It reads the last line, and
         * writes nothing. */
        bool has_line = raw_line < lines.count;
        int64_t line = has_line ? raw_line : lines.count - 1;
        /* The numbers of elements before the first aligned pack and after the last. */
        int head = PEELED
                       ? int(-(uint64_t(&line_element<MAIN_SLOT>()) / sizeof(Operand<MAIN_SLOT>)) %
                             WIDTH)
                       : 0,
            tail = PEELED ? int(lines.length - head) & (WIDTH - 1) : 0;

        /* The current iteration: the index in the line of this thread's first element, and how many
         * elements lie from there to the tail (or to the iteration's end). */
        int64_t first = 0;
        int left = 0;
        bool has_peeled = false;

        struct Coords {
            int64_t inner, outer;
        };

        /* {i % inner_size, i / inner_size}. The quotient by multiplication is at most 1 short. */
        __forceinline__ Coords unflatten(int64_t i) const {
            const auto outer = int64_t(__umul64hi(i, lines.reciprocal));
            const int64_t inner = i - outer * lines.inner_size;
            return inner < lines.inner_size ? Coords{inner, outer}
                                            : Coords{inner - lines.inner_size, outer + 1};
        }

        /* The offset, in elements, of this line's start in operand I. */
        template <int I> __forceinline__ int64_t line_offset() const {
            const int64_t *stride = operands.of[I].stride;
            if (!LINE_INDEX_IS_2D) return line * stride[2];
            const Coords at = unflatten(line);
            return at.inner * stride[1] + at.outer * stride[2];
        }

        /* The offset in operand I of this thread's element n. */
        template <int I> __forceinline__ int64_t offset(int n) const {
            const int64_t stride =
                LAYOUTS[I] & TGBLAS_LINE_CONTIGUOUS ? 1 : operands.of[I].stride[0];
            const int64_t i = PEELED && n == BODY
                                  ? lane + (lane < head ? 0 : lines.length - tail - head)
                                  : first + (n / WIDTH * pitch + n % WIDTH);
            if (LAYOUTS[I] & TGBLAS_LINE_SINGLE_STRIDE) return line_offset<I>() + i * stride;
            const Coords at = unflatten(i);
            return line_offset<I>() + at.inner * stride + at.outer * operands.of[I].stride[1];
        }

        /* The line's first element, which is its only one in an operand with a value per line. */
        template <int I> __forceinline__ Operand<I> &line_element() const {
            return ((Operand<I> *)operands.of[I].data)[line_offset<I>()];
        }

        template <int I> __forceinline__ Operand<I> &element(int n) const {
            return ((Operand<I> *)operands.of[I].data)[offset<I>(n)];
        }

        /* Whether element n lies within the line. */
        __forceinline__ bool valid(int n) const {
            return n == BODY ? has_peeled : n / WIDTH < FULL_PACKS || n / WIDTH * pitch < left;
        }

        /* Whether this thread stores element n. */
        __forceinline__ bool writes(int n) const { return has_line && valid(n); }

        /* Moves to the iteration whose first element is `start`. Returns whether to run it. */
        __forceinline__ bool seek(int64_t start) {
            first = start;
            left = ONE_ITERATION && !SPLIT
                       ? int(lines.length) - tail - int(first)
                       : int(min(lines.length - tail - first, int64_t(PACKS) * pitch));
            return LOCKSTEP ? __syncthreads_or(left > 0) : has_line && left > 0;
        }

        /* A loop is `for (more = begin_loop(k); more; more = advance())`. With SPLIT, a launch
         * skips the loops that earlier launches ran. */
        __forceinline__ bool begin_loop(int loop) {
            has_peeled = split == 0 && lane < head + tail;
            const bool within = seek(int64_t(split) * PACKS * pitch + (head + lane * WIDTH));
            return ONE_ITERATION || (within && (!SPLIT || loop == lines.loop));
        }

        __forceinline__ bool advance() {
            has_peeled = false;
            return !ONE_ITERATION &&
                   seek(first + int64_t(SPLIT ? lines.splits : 1) * PACKS * pitch);
        }

        /* Whether this thread does the line's own stores, outside the loops. */
        __forceinline__ bool is_leader() const { return has_line && lane == 0; }

        __forceinline__ void raise(int64_t fault) const {
            if (fault > 0)
                raise_error(fault == 1   ? lines.error_flags[0]
                            : fault == 2 ? lines.error_flags[1]
                                         : lines.error_flags[2]);
        }
    };
})

TGBLAS_SOURCE(tgblas_line_tile_source, {
    /* A register tile: this thread's elements of operand I in the current iteration. */
    template <int I> struct Tile {
        using Packed = Pack<Operand<I>, WIDTH>;
        static constexpr bool ON_DEMAND = LAYOUTS[I] & TGBLAS_LINE_BROADCAST;
        Packed packs[PACKS + PEELED];
        bool loaded = false;
        int fetched = -1; /* ON_DEMAND: avoids a second load for the imaginary part */

        Operand<I> *cursor = nullptr;

        static __forceinline__ int64_t stride_of(const Indexer &ix) {
            return LAYOUTS[I] & TGBLAS_LINE_CONTIGUOUS ? 1 : ix.operands.of[I].stride[0];
        }

        /* Moves the cursor from the previous pack to the one that starts at element n. opaque()
         * keeps the compiler from recomputing each address from the base, which takes twenty
         * instructions. */
        __forceinline__ void move_to(const Indexer &ix, int n) {
            const bool follows = LAYOUTS[I] & TGBLAS_LINE_SINGLE_STRIDE && n > 0 && n < BODY;
            cursor = opaque(follows ? cursor + ix.pitch * stride_of(ix) : &ix.element<I>(n));
        }

        template <class T> static __forceinline__ T read(const T &from) {
            return ON_DEMAND && BODY <= 16 ? read_only(from) : from;
        }

        /* Loads the pack that starts at element n. A pack beyond the line's end is zeros. */
        __forceinline__ void fetch(const Indexer &ix, int n) {
            Packed &pack = packs[n / WIDTH] = {};
            move_to(ix, n);
            if (!ix.valid(n)) return;
            if (LAYOUTS[I] & TGBLAS_LINE_VECTORISED && n < BODY) {
                pack = read(*(const Packed *)cursor);
                return;
            }
            UNROLL
            for (int e = 0; e < WIDTH; e++)
                if (n + e < ELEMENTS)
                    pack.at[e] =
                        read(LAYOUTS[I] & TGBLAS_LINE_SINGLE_STRIDE ? cursor[e * stride_of(ix)]
                                                                    : ix.element<I>(n + e));
        }

        /* Issues all the iteration's loads before any is used, so that they overlap. */
        __forceinline__ void load(const Indexer &ix) {
            fetched = -1;
            if (ON_DEMAND || (ONE_ITERATION && loaded)) return;
            loaded = true;
            UNROLL
            for (int n = 0; n < ELEMENTS; n += WIDTH) fetch(ix, n);
        }

        __forceinline__ Operand<I> get(const Indexer &ix, int n) {
            if (ON_DEMAND && n % WIDTH == 0 && n != fetched) fetch(ix, fetched = n);
            return packs[n / WIDTH].at[n % WIDTH];
        }

        /* Stores the tiles of a whole warp through shared memory, coalesced. Stored directly, short
         * lines would write a few bytes to each of many sectors. The block has 8 warps. */
        __forceinline__ void store_via_smem(const Indexer &ix) {
            constexpr int WARP_PACKS = 32 * PACKS;
            __shared__ Packed buffers[8][WARP_PACKS];
            const int shift = __popc(ix.lanes - 1), rows = 32 >> shift,
                      row = int(threadIdx.y) & (rows - 1), warp_lane = row << shift | ix.lane,
                      length = int(ix.lines.length) / WIDTH;
            Packed *buffer = buffers[threadIdx.y << shift >> 5],
                   *own = &buffer[row * length + ix.lane];
            UNROLL
            for (int u = 0; u < PACKS; u++)
                if (ix.valid(u * WIDTH)) own[u << shift] = packs[u];
            __syncwarp();
            const int64_t first_line = ix.raw_line - row;
            const int left =
                int(min(ix.lines.count - first_line, int64_t(rows))) * length - warp_lane;
            Packed *out = (Packed *)ix.operands.of[I].data + first_line * length + warp_lane;
            UNROLL
            for (int n = 0; n < WARP_PACKS; n += 32) packs[n / 32] = buffer[n + warp_lane];
            UNROLL
            for (int n = 0; n < WARP_PACKS; n += 32)
                if (n < left) out[n] = packs[n / 32];
        }

        /* Sets element n, and stores its pack once the pack is complete. */
        __forceinline__ void set(const Indexer &ix, int n, Operand<I> value) {
            packs[n / WIDTH].at[n % WIDTH] = value;
            if constexpr (LAYOUTS[I] & TGBLAS_LINE_STORE_VIA_SMEM) {
                if (n + 1 == BODY) store_via_smem(ix);
            } else if (n == BODY || (n + 1) % WIDTH == 0) {
                move_to(ix, n - n % WIDTH);
                if (!ix.writes(n)) return;
                if (n == BODY || WIDTH == 1)
                    *cursor = value;
                else
                    write_whole((Packed *)cursor, packs[n / WIDTH]);
            }
        }
    };
})

#endif
