/* The main loop of the small and split-K gemm kernels: a and b in shared-memory tiles, and each
 * thread's part of c in a register tile.
 *
 * A thread group of LANES_M x LANES_N lanes computes one M x N product. The register tiles are
 * interleaved: lane (i, j) has rows i, i + LANES_M, ... and columns j, j + LANES_N, ... of c. So if
 * c is triangular, some positions of the register tile are outside the triangle for every lane, and
 * the compiler drops them.
 *
 * Both launchers set the constants of backend/cuda/jit/tiles.h, and these:
 *
 *   M, N, K           a tile of a is M x K, and one of b is K x N. Where several shapes share a
 *                     compiled kernel, the actual sizes may be smaller.
 *   STRUCTURE         the tgblas_structure flags
 *   LANES_M, LANES_N  the shape of a thread group
 *   QUADS             number the lanes so that each four form a 2 x 2 quad, if both those sizes are
 *                     even. Shared memory serves wide elements twice as fast to such a quad. */
#ifndef TGBLAS_OPS_GEMM_KERNEL_REGISTER_TILE_H
#define TGBLAS_OPS_GEMM_KERNEL_REGISTER_TILE_H

#include "../../backend/cuda/jit/tiles.h"
#include "kernel_structure.h"

/* The actual sizes, which are at most M, N and K. */
TGBLAS_HOST_DEVICE_TYPE(struct, tgblas_mnk, { int32_t m, n, k; })

TGBLAS_SOURCE(tgblas_gemm_tiles_source, {
    /* A block's shared-memory tiles of a and b. g numbers the block's matrices. */
    struct TilesAB {
        Tiles<A, M, K> a;
        Tiles<B, K, N> b;

        /* Starts the asynchronous copy of `count` matrices from number `first` of the batch: the
         * k-tile of length s.k that begins at k0. */
        void load(const Operands &operands, int64_t first, int count, int64_t k0, tgblas_mnk s) {
            a.move<LOAD>(operands, a.start_of(operands, first) + k0 * operands.of[A].stride[1], s.m,
                         s.k, count, [](int i, int l) { return is_stored_in_a(STRUCTURE, i, l); });
            b.move<LOAD>(operands, b.start_of(operands, first) + k0 * operands.of[B].stride[0], s.k,
                         s.n, count, [](int, int) { return true; });
        }

        template <class I> T get_a(int g, I i, I l) {
            return element_of_a(STRUCTURE, i, l, [&](int row, int col) {
                return conj_if(a.CONJUGATED, a(g, row, col));
            });
        }
        /* A b that is the transpose of a has no tile of its own. */
        T get_b(int g, int l, int j) {
            return conj_if(b.CONJUGATED, b.NO_TILE ? a(g, j, l) : b(g, l, j));
        }
    };
})

TGBLAS_SOURCE(tgblas_register_tile_source, {
    /* A register tile is TM x TN. */
    constexpr int TM = ceil_div(M, LANES_M), TN = ceil_div(N, LANES_N);
    /* The side of a quad, and its number of lanes. Both are 1 without quads. */
    constexpr unsigned SIDE = QUADS && LANES_M % 2 == 0 && LANES_N % 2 == 0 ? 2 : 1,
                       QUAD = SIDE * SIDE;

    /* A row or column index, as base + offset. The base is a compile-time constant once loops are
     * unrolled, so most tests against the diagonal are decided by the compiler. The comparisons are
     * valid only if both bases are multiples of LANES_M and both offsets are less than LANES_M. */
    struct Coord {
        int base, offset;

        operator int() const { return base + offset; }
        bool operator==(Coord p) const { return base == p.base && offset == p.offset; }
        bool operator<(Coord p) const { return base == p.base ? offset < p.offset : base < p.base; }
        bool operator>(Coord p) const { return p < *this; }

        /* Clamps to size - 1, for a register tile that overhangs the matrix. Offsets are less than
         * `lanes`, so only the last base needs code for it. */
        Coord clamp(int lanes, int size) const {
            return {base, base + lanes > size ? min(offset, size - 1 - base) : offset};
        }
    };

    struct RegTile {
        int i, j; /* the lane's first row and column */
        /* The accumulators of a b, and for a rank-2k update those of its transpose. */
        T sum[TM][TN] = {}, sum_t[TM][TN] = {};

        /* Lanes are numbered in column-major order within a quad, and so are the quads. */
        explicit RegTile(unsigned lane)
            : i(int(lane % SIDE + lane / QUAD % (LANES_M / SIDE) * SIDE)),
              j(int(lane / SIDE % SIDE + lane / (LANES_M * SIDE) * SIDE)) {}

        /* Calls f(row, column, sum, sum_t) at each position that is inside c's triangle for at
         * least one lane. It need not be inside for this lane. */
        template <class F> void for_each(F f) {
            UNROLL
            for (int u = 0; u < TM; u++) {
                UNROLL
                for (int v = 0; v < TN; v++)
                    if (is_in_c(STRUCTURE, (u + 1) * LANES_M - 1, v * LANES_N) ||
                        is_in_c(STRUCTURE, u * LANES_M, (v + 1) * LANES_N - 1))
                        f(Coord{u * LANES_M, i}, Coord{v * LANES_N, j}, sum[u][v], sum_t[u][v]);
            }
        }

        /* Accumulates the outer product of column l of a and row l of b, for the block's matrix g.
         * If a has structure flags, l is compared with the rows, so it must obey Coord's rule. */
        void add_outer(TilesAB &ab, int g, Coord l) {
            for_each([&](Coord row, Coord col, T &s, T &s_t) {
                row = row.clamp(LANES_M, M);
                col = col.clamp(LANES_N, N);
                const T next = add_product(s, ab.get_a(g, row, l), ab.get_b(g, l, col));
                s = is_in_a(STRUCTURE, row, l) ? next : s;
                if (STRUCTURE & TGBLAS_RANK_2K)
                    s_t = add_product(s_t, ab.get_a(g, col, l), ab.get_b(g, l, row));
            });
        }
    };
})

/* The source fragments that both kernels start with. */
#define TGBLAS_GEMM_TILE_FRAGMENTS                                                                 \
    TGBLAS_GEMM_FRAGMENTS, tgblas_tile_layout_source(), tgblas_mnk_source(),                       \
        tgblas_tiles_source(), tgblas_gemm_tiles_source(), tgblas_register_tile_source()

/* Neither kernel has more threads in a block. */
enum { TGBLAS_TILED_GEMM_MAX_THREADS = 128 };

/* LANES_M and LANES_N. */
typedef struct {
    int32_t m, n;
} tgblas_gemm_lanes;

/* Doubles the lanes along the longer side of the register tile of an m x n product, until that tile
 * has at most max_elements, or the thread group has max_lanes. */
static inline void tgblas_shrink_register_tile(tgblas_gemm_lanes *lanes, int64_t m, int64_t n,
                                               int64_t max_elements, int32_t max_lanes) {
    while (lanes->m * lanes->n < max_lanes) {
        const int64_t rows = tgblas_ceil_div(m, lanes->m), cols = tgblas_ceil_div(n, lanes->n);
        if (rows * cols <= max_elements) return;
        *(rows > cols ? &lanes->m : &lanes->n) *= 2;
    }
}

/* Whether 32-bit offsets from a block's first matrices reach all of its c, a and b. In the last
 * iteration of a copy, threads also compute offsets past the last matrix, which they do not use. */
static inline bool tgblas_gemm_tiles_fit_int32(const tgblas_operand *operands, int64_t m, int64_t n,
                                               int64_t k, int64_t matrices_per_block) {
    const int64_t rows[] = {m, m, k}, cols[] = {n, k, n};
    bool fits_int32 = true;
    for (int32_t i = 0; i < 3; i++) {
        const int64_t overrun = TGBLAS_TILED_GEMM_MAX_THREADS / (rows[i] * cols[i]) + 1;
        fits_int32 &=
            tgblas_fits_int32(&operands[i], rows[i], cols[i], matrices_per_block + overrun);
    }
    return fits_int32;
}

/* Whether b is the transpose or adjoint of a, as in syrk, so that one tile serves both. */
static inline bool tgblas_b_is_a_transposed(const tgblas_gemm_desc *desc) {
    const tgblas_operand *a = &desc->a, *b = &desc->b;
    return a->data == b->data && desc->m == desc->n && !(desc->structure & TGBLAS_A_FLAGS) &&
           a->stride[0] == b->stride[1] && a->stride[1] == b->stride[0] &&
           a->stride[2] == b->stride[2];
}

#endif
