/* The pieces that a formula's kernel is made of: how threads share lines, load and store.
 *
 * A group of threads has a line, and each member takes DEPTH packs of WIDTH elements in a round. If
 * one round is enough the line is HELD in registers, and every loop after the first reads nothing.
 * If it is PARTED among blocks, each loop is a launch, and the last block merges the others'
 * states. Where packs are not aligned with its ends, it is EDGED: each member has one more element,
 * from those before the first pack or after the last. */
#ifndef TGBLAS_OPS_FORMULA_KERNEL_H
#define TGBLAS_OPS_FORMULA_KERNEL_H

#include "../../backend/work.h"

TGBLAS_SHARED(struct, tgblas_lines, {
    int64_t length, count;
    int64_t fold;           /* the first axis of a FOLDED line, or of NESTED lines */
    uint64_t inverse;       /* UINT64_MAX / fold */
    void *states;           /* of PARTED lines */
    uint32_t groups, parts; /* blocks are groups of lines, each in that many parts */
    int32_t loop;           /* the one that this launch does, if they are PARTED */
    tgblas_error_flag error_flags[3];
})

/* An operand's form. Along a line it has one step (EVEN), which is 1 (TIGHT), and its packs are
 * aligned (PACKED). A STAGED output is one run, which a warp stores by way of shared memory. An
 * input that is SHARED_BY_LINES stays in the cache, so it takes no registers ahead of time. */
TGBLAS_SHARED(enum, tgblas_line_form,
              {TGBLAS_EVEN = 1, TGBLAS_TIGHT = 2, TGBLAS_PACKED = 4, TGBLAS_STAGED = 8,
               TGBLAS_SHARED_BY_LINES = 16})

TGBLAS_SOURCE(tgblas_share_source, {
    constexpr int IN_PACKS = DEPTH * WIDTH, ELEMENTS = IN_PACKS + EDGED;

    struct Share {
        const Operands &operands;
        const tgblas_lines &lines;
        int member = int(ACROSS ? threadIdx.y : threadIdx.x),
            members = int(ACROSS ? blockDim.y : blockDim.x), gap = members * WIDTH;
        unsigned group = !PARTED   ? blockIdx.x
                         : ABREAST ? blockIdx.x % lines.groups
                                   : blockIdx.x / lines.parts;
        unsigned part = !PARTED   ? 0
                        : ABREAST ? blockIdx.x / lines.groups
                                  : blockIdx.x % lines.parts;
        int64_t wanted = ACROSS ? int64_t(group) * blockDim.x + threadIdx.x
                                : int64_t(group) * blockDim.y + threadIdx.y;

        /* A group with no line reads the last one, and writes nothing. */
        bool has_line = wanted < lines.count;
        int64_t line = has_line ? wanted : lines.count - 1;
        int head = EDGED ? int(-(uint64_t(&of_line<MAIN>()) / sizeof(Operand<MAIN>)) % WIDTH) : 0,
            tail = EDGED ? int(lines.length - head) & (WIDTH - 1) : 0;

        /* Of this round: the member's first element, and how many lie in packs from there on. */
        int64_t first = 0;
        int left = 0;
        bool has_edge = false;

        struct Place {
            int64_t inner, outer;
        };

        __forceinline__ Place unfolded(int64_t i) const {
            const auto outer = int64_t(__umul64hi(i, lines.inverse));
            const int64_t inner = i - outer * lines.fold;
            return inner < lines.fold ? Place{inner, outer} : Place{inner - lines.fold, outer + 1};
        }

        template <int I> __forceinline__ int64_t line_offset() const {
            const int64_t *step = operands.of[I].stride;
            if (!NESTED) return line * step[2];
            const Place place = unfolded(line);
            return place.inner * step[1] + place.outer * step[2];
        }

        /* Of element n of this round. */
        template <int I> __forceinline__ int64_t offset(int n) const {
            const int64_t step = LAYOUTS[I] & TGBLAS_TIGHT ? 1 : operands.of[I].stride[0];
            const int64_t i = EDGED && n == IN_PACKS
                                  ? member + (member < head ? 0 : lines.length - tail - head)
                                  : first + (n / WIDTH * gap + n % WIDTH);
            if (LAYOUTS[I] & TGBLAS_EVEN) return line_offset<I>() + i * step;
            const Place place = unfolded(i);
            return line_offset<I>() + place.inner * step + place.outer * operands.of[I].stride[1];
        }

        template <int I> __forceinline__ Operand<I> &of_line() const {
            return ((Operand<I> *)operands.of[I].data)[line_offset<I>()];
        }

        template <int I> __forceinline__ Operand<I> &element(int n) const {
            return ((Operand<I> *)operands.of[I].data)[offset<I>(n)];
        }

        __forceinline__ bool has(int n) const {
            return n == IN_PACKS ? has_edge : n / WIDTH < SURE || n / WIDTH * gap < left;
        }
        __forceinline__ bool owns(int n) const { return has_line && has(n); }

        __forceinline__ bool is_within(int64_t start) {
            first = start;
            left = HELD && !PARTED ? int(lines.length) - tail - int(first)
                                   : int(min(lines.length - tail - first, int64_t(DEPTH) * gap));
            return IN_STEP ? __syncthreads_or(left > 0) : has_line && left > 0;
        }

        __forceinline__ bool begins(int loop) {
            has_edge = part == 0 && member < head + tail;
            const bool within = is_within(int64_t(part) * DEPTH * gap + (head + member * WIDTH));
            return HELD || (within && (!PARTED || loop == lines.loop));
        }

        __forceinline__ bool goes_on() {
            has_edge = false;
            return !HELD && is_within(first + int64_t(PARTED ? lines.parts : 1) * DEPTH * gap);
        }

        __forceinline__ bool leads() const { return has_line && member == 0; }

        __forceinline__ void raise(int64_t fault) const {
            if (fault > 0)
                raise_error(fault == 1   ? lines.error_flags[0]
                            : fault == 2 ? lines.error_flags[1]
                                         : lines.error_flags[2]);
        }
    };
})

TGBLAS_SOURCE(tgblas_round_source, {
    /* An operand's elements for one round. */
    template <int I> struct Round {
        using Packed = Pack<Operand<I>, WIDTH>;
        static constexpr bool LATE = LAYOUTS[I] & TGBLAS_SHARED_BY_LINES;
        Packed packs[DEPTH + EDGED];
        bool loaded = false;
        int fetched = -1; /* each part of a complex element asks for it */

        Operand<I> *cursor = nullptr;

        static __forceinline__ int64_t step_in(const Share &share) {
            return LAYOUTS[I] & TGBLAS_TIGHT ? 1 : share.operands.of[I].stride[0];
        }

        /* To the pack that starts with element n, from the one before. Left to itself, the compiler
         * works out each address from the start, in twenty instructions. */
        __forceinline__ void move_to(const Share &share, int n) {
            const bool follows = LAYOUTS[I] & TGBLAS_EVEN && n > 0 && n < IN_PACKS;
            cursor = opaque(follows ? cursor + share.gap * step_in(share) : &share.element<I>(n));
        }

        template <class T> static __forceinline__ T read(const T &from) {
            return LATE && IN_PACKS <= 16 ? read_only(from) : from;
        }

        /* The pack that starts with element n. */
        __forceinline__ void fetch(const Share &share, int n) {
            Packed &pack = packs[n / WIDTH] = {};
            move_to(share, n);
            if (!share.has(n)) return;
            if (LAYOUTS[I] & TGBLAS_PACKED && n < IN_PACKS) {
                pack = read(*(const Packed *)cursor);
                return;
            }
            UNROLL
            for (int e = 0; e < WIDTH; e++)
                if (n + e < ELEMENTS)
                    pack.at[e] = read(LAYOUTS[I] & TGBLAS_EVEN ? cursor[e * step_in(share)]
                                                               : share.element<I>(n + e));
        }

        __forceinline__ void load(const Share &share) {
            fetched = -1;
            if (LATE || (HELD && loaded)) return;
            loaded = true;
            UNROLL
            for (int n = 0; n < ELEMENTS; n += WIDTH) fetch(share, n);
        }

        __forceinline__ Operand<I> get(const Share &share, int n) {
            if (LATE && n % WIDTH == 0 && n != fetched) fetch(share, fetched = n);
            return packs[n / WIDTH].at[n % WIDTH];
        }

        /* Straight from short lines, each store would write a few bytes of many sectors. */
        __forceinline__ void stage(const Share &share) {
            constexpr int RUN = 32 * DEPTH;
            __shared__ Packed staged[8][RUN];
            const int shift = __popc(share.members - 1), rows = 32 >> shift,
                      row = int(threadIdx.y) & (rows - 1), lane = row << shift | share.member,
                      length = int(share.lines.length) / WIDTH;
            Packed *run = staged[threadIdx.y << shift >> 5],
                   *own = &run[row * length + share.member];
            UNROLL
            for (int u = 0; u < DEPTH; u++)
                if (share.has(u * WIDTH)) own[u << shift] = packs[u];
            __syncwarp();
            const int64_t first_line = share.wanted - row;
            const int left =
                int(min(share.lines.count - first_line, int64_t(rows))) * length - lane;
            Packed *to = (Packed *)share.operands.of[I].data + first_line * length + lane;
            UNROLL
            for (int n = 0; n < RUN; n += 32) packs[n / 32] = run[n + lane];
            UNROLL
            for (int n = 0; n < RUN; n += 32)
                if (n < left) to[n] = packs[n / 32];
        }

        __forceinline__ void set(const Share &share, int n, Operand<I> value) {
            packs[n / WIDTH].at[n % WIDTH] = value;
            if constexpr (LAYOUTS[I] & TGBLAS_STAGED) {
                if (n + 1 == IN_PACKS) stage(share);
            } else if (n == IN_PACKS || (n + 1) % WIDTH == 0) {
                move_to(share, n - n % WIDTH);
                if (!share.owns(n)) return;
                if (n == IN_PACKS || WIDTH == 1)
                    *cursor = value;
                else
                    write_whole((Packed *)cursor, packs[n / WIDTH]);
            }
        }
    };
})

#endif
