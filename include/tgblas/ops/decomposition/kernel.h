/* What the kernels for small decompositions share. A thread block copies MATRICES_PER_BLOCK
 * matrices into shared memory, with coalesced loads in any layout. Each thread group then
 * decomposes one, and the block stores the results. A matrix that does not fit has the same storage
 * in global memory. cuda.h sets the constants, and says what each one means. */
#ifndef TGBLAS_OPS_DECOMPOSITION_KERNEL_H
#define TGBLAS_OPS_DECOMPOSITION_KERNEL_H

#include "../../backend/cuda/jit/tiles.h"
#include "../qr/kernel_householder.h"

/* The run-time arguments. `workspace` is for a matrix that does not fit shared memory, and `rtol`
 * is for the pseudo-inverse. */
TGBLAS_HOST_DEVICE_TYPE(struct, tgblas_decomposition_args, {
    int64_t count;
    int32_t m, n;
    void *workspace;
    double rtol;
    tgblas_error_flag error_flag;
})

/* The kernels of kernel_columns.h use this fragment too. */
TGBLAS_SOURCE(tgblas_decomposition_group_source, {
    constexpr int VALUES = EXTRA + 1; /* a fifth operand */

    /* x * 0 is 0 for a finite x, and otherwise NaN. */
    template <class V> bool is_finite(V a) { return re(a) * 0 + im(a) * 0 == 0; }

    /* Whether any lane of the group votes true. Ends with a barrier. */
    bool any_lane(bool vote) {
        return all_reduce(int(vote), [](int p, int q) { return p | q; });
    }
    R largest_of_group(R own) {
        return all_reduce(own, [](R p, R q) { return fmax(p, q); });
    }
})

TGBLAS_SOURCE(tgblas_decomposition_block_source, {
    constexpr int LEFT = B, RIGHT = EXTRA; /* operands; see tgblas_decomposition */
    template <int I> constexpr bool IS_WANTED = !(LAYOUTS[I] & TGBLAS_TILE_NONE);

    /* A column-major matrix. Its leading dimension is odd, so that neither a row nor a column has
     * bank conflicts. */
    template <int ROWS, int COLS> struct Tile {
        T data[(ROWS | 1) * COLS];
        T &operator()(int i, int j) { return data[i + j * (ROWS | 1)]; }
        Matrix from_column(int j) { return {&(*this)(0, j), 1, ROWS | 1}; }
    };

    /* A thread block's part of the batch: `count` matrices from `first`, each with a Storage. */
    template <class Storage> struct Block {
        static_assert(sizeof(Storage) <= PITCH * sizeof(T));
        const Operands &operands;
        const int64_t first;
        const int count, m, n;
        T *memory;

        Block(const Operands &given, const tgblas_decomposition_args &args)
            : operands(given), first(int64_t(blockIdx.x) * MATRICES_PER_BLOCK),
              count(MATRICES_PER_BLOCK == 1
                        ? 1
                        : int(min(args.count - first, int64_t(MATRICES_PER_BLOCK)))),
              m(EXACT ? M : args.m), n(EXACT ? N : args.n) {
            memory = IN_SMEM ? dynamic_shared_memory<T, MATRICES_PER_BLOCK * PITCH>()
                             : (T *)args.workspace + first * PITCH;
        }

        /* A group past the end of the batch works on whatever its storage holds, so that it takes
         * part in the warp's shuffles. Its results are not stored. */
        static int group() { return int(threadIdx.x / LANES); }
        Storage &storage(int g = group()) const {
            const int offset = g * PITCH;
            return *(Storage *)(memory + offset);
        }

        /* body(storage, i, j, element) for each element of operand I, which is up to ROWS x COLS.
         * Adjacent threads take elements that are adjacent in memory, in STEP matrices at a time. A
         * thread keeps its i and j from one step to the next, so addresses cost little. */
        template <int I, int ROWS, int COLS, class Body>
        void for_each(int rows, int cols, Body body) const {
            constexpr bool ROW_MAJOR = LAYOUTS[I] & TGBLAS_TILE_ROW_MAJOR;
            constexpr unsigned SIZE = ROWS * COLS, INNER = ROW_MAJOR ? COLS : ROWS,
                               STEP = const_max(THREADS / SIZE, 1);
            _Pragma("unroll 1")
            for (unsigned at = threadIdx.x; at < STEP * SIZE; at += THREADS) {
                const int x = int(at % INNER), y = int(at % SIZE / INNER), i = ROW_MAJOR ? y : x,
                          j = ROW_MAJOR ? x : y;
                if (!EXACT && (i >= rows || j >= cols)) continue;
                int g = STEP > 1 ? int(at / SIZE) : 0;
                Operand<I> *element = operands.at<I>(i, j, first + g);
                _Pragma("unroll (MATRICES_PER_BLOCK > 4 * STEP ? 2 : 1)")
                for (; g < count; g += STEP, element += STEP * operands.of[I].stride[2])
                    body(storage(g), i, j, *element);
            }
        }

        /* Copies A, or its lower triangle, to the tile `a` from column `offset`. Ends with a
         * barrier for the block. */
        void load(bool lower_only, int offset) const {
            for_each<A, M, N>(m, n, [&](Storage &s, int i, int j, const T &from) {
                const bool is_read = !lower_only || i >= j;
                if (LAYOUTS[A] & TGBLAS_TILE_CONJUGATED || !IN_SMEM) {
                    if (is_read) s.a(i, j + offset) = operands.maybe_conj<A>(from);
                } else {
                    start_copy_if(is_read, &s.a(i, j + offset), 0, &from);
                }
            });
            finish_copies();
            __syncthreads();
        }

        void report_info(const tgblas_decomposition_args &args, bool failed) const {
            report</*IS_COLUMN=*/false>(operands, args.error_flag, first + group(), group() < count,
                                        failed);
        }

        /* Sets each element of an output to value(storage, i, j), or to NaN if the matrix failed.
         */
        template <int I, int ROWS, int COLS, class Value>
        void store(int rows, int cols, Value value) const {
            if constexpr (IS_WANTED<I>)
                for_each<I, ROWS, COLS>(rows, cols, [&](Storage &s, int i, int j, auto &to) {
                    to = s.failed ? convert<Operand<I>>(not_a_number()) : value(s, i, j);
                });
        }
    };
})

#endif
