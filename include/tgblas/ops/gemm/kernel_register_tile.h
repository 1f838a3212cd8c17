/* Small matrices in shared memory, and their products. A block moves a MATRICES_PER_BLOCK of them,
 * so that memory is read and written in long runs. The shape, M x K by K x N, and the STRUCTURE are
 * constants. Where many shapes share a kernel, the real sizes may be smaller. */
#ifndef TGBLAS_OPS_GEMM_KERNEL_REGISTER_TILE_H
#define TGBLAS_OPS_GEMM_KERNEL_REGISTER_TILE_H

#include "../../backend/cuda/jit/tiles.h"
#include "kernel_structure.h"

TGBLAS_SHARED(struct, tgblas_real_sizes, { int32_t m, n, k; })

TGBLAS_SOURCE(tgblas_factors_source, {
    struct Factors {
        Tiles<A, M, K> a;
        Tiles<B, K, N> b;

        /* Starts to copy `count` pairs from pair `first`, and of each the terms from `term` on. */
        void load(const Operands &operands, int64_t first, int count, int64_t term,
                  tgblas_real_sizes s) {
            a.move<true>(operands, a.start_of(operands, first) + term * operands.of[A].stride[1],
                         s.m, s.k, count,
                         [](int i, int l) { return is_stored_in_a(STRUCTURE, i, l); });
            b.move<true>(operands, b.start_of(operands, first) + term * operands.of[B].stride[0],
                         s.k, s.n, count, [](int, int) { return true; });
        }

        template <class I> T left(int g, I i, I l) {
            return element_of_a(STRUCTURE, i, l, [&](int row, int col) {
                return conj_if(a.CONJUGATED, a(g, row, col));
            });
        }
        T right(int g, int l, int j) {
            return conj_if(b.CONJUGATED, b.UNUSED ? a(g, j, l) : b(g, l, j));
        }
    };
})

/* A task is a few elements of one product: rows i, i + DOWN, ... and columns j, j + ACROSS, ... So
 * some of them are outside a triangle in every task, and are never computed. */
TGBLAS_SOURCE(tgblas_task_source, {
    constexpr int TALL = ceil_div(M, DOWN), WIDE = ceil_div(N, ACROSS);

    /* Shared memory serves wide elements twice as fast to four neighbours that form a square. */
    constexpr unsigned SIDE = SQUARES && DOWN % 2 == 0 && ACROSS % 2 == 0 ? 2 : 1,
                       SQUARE = SIDE * SIDE;

    /* An index in two parts. The compiler knows the coarse one, and so mostly its side of the
     * diagonal. Two compare if their coarse parts are multiples of DOWN, and the fine ones less. */
    struct Parted {
        int coarse, fine;

        operator int() const { return coarse + fine; }
        bool operator==(Parted p) const { return coarse == p.coarse && fine == p.fine; }
        bool operator<(Parted p) const {
            return coarse == p.coarse ? fine < p.fine : coarse < p.coarse;
        }
        bool operator>(Parted p) const { return p < *this; }

        /* A task that hangs over the edge repeats the last line. */
        Parted within(int spread, int size) const {
            return {coarse, coarse + spread > size ? min(fine, size - 1 - coarse) : fine};
        }
    };

    struct Task {
        int i, j;
        T sum[TALL][WIDE] = {}, mirror[TALL][WIDE] = {};

        explicit Task(unsigned number)
            : i(int(number % SIDE + number / SQUARE % (DOWN / SIDE) * SIDE)),
              j(int(number / SIDE % SIDE + number / (DOWN * SIDE) * SIDE)) {}

        /* Calls visit(row, column, sum, mirror). */
        template <class Visit> void each(Visit visit) {
            UNROLL
            for (int u = 0; u < TALL; u++) {
                UNROLL
                for (int v = 0; v < WIDE; v++)
                    if (is_in_c(STRUCTURE, (u + 1) * DOWN - 1, v * ACROSS) ||
                        is_in_c(STRUCTURE, u * DOWN, (v + 1) * ACROSS - 1))
                        visit(Parted{u * DOWN, i}, Parted{v * ACROSS, j}, sum[u][v], mirror[u][v]);
            }
        }

        /* Adds term l of product g. If a has a structure, l must compare with the rows. */
        void add(Factors &of, int g, Parted l) {
            each([&](Parted row, Parted col, T &s, T &m) {
                row = row.within(DOWN, M);
                col = col.within(ACROSS, N);
                const T more = add_product(s, of.left(g, row, l), of.right(g, l, col));
                s = is_in_a(STRUCTURE, row, l) ? more : s;
                if (STRUCTURE & TGBLAS_RANK_2K)
                    m = add_product(m, of.left(g, col, l), of.right(g, l, row));
            });
        }
    };
})

#define TGBLAS_GEMM_TILE_FRAGMENTS                                                                 \
    TGBLAS_GEMM_FRAGMENTS, tgblas_tile_layout_source(), tgblas_real_sizes_source(),                \
        tgblas_tiles_source(), tgblas_factors_source(), tgblas_task_source()

/* How many tasks lie down and across a product. */
typedef struct {
    int32_t down, across;
} tgblas_tasks;

/* Halves the longer side of the tasks until each has `most` elements, or there are `enough`. */
static inline void tgblas_cut_tasks(tgblas_tasks *t, int64_t m, int64_t n, int64_t most,
                                    int32_t enough) {
    while (t->down * t->across < enough) {
        const int64_t tall = tgblas_ceil_div(m, t->down), wide = tgblas_ceil_div(n, t->across);
        if (tall * wide <= most) return;
        *(tall > wide ? &t->down : &t->across) *= 2;
    }
}

/* Offsets count from the start of a group. Threads work some out for a round that is past its end.
 */
static inline tgblas_constant tgblas_index_for_tiles(const tgblas_operand *operands, int64_t m,
                                                     int64_t n, int64_t k, int64_t group) {
    const int64_t rows[] = {m, m, k}, cols[] = {n, k, n};
    bool fits_int32 = true;
    for (int32_t i = 0; i < 3; i++)
        fits_int32 &= tgblas_fits_int32(&operands[i], rows[i], cols[i],
                                        group + 128 / (rows[i] * cols[i]) + 1);
    return tgblas_index_type(fits_int32);
}

/* Whether b is a, transposed or adjoint, as in syrk. */
static inline bool tgblas_has_one_factor(const tgblas_gemm_desc *desc) {
    const tgblas_operand *a = &desc->a, *b = &desc->b;
    return a->data == b->data && desc->m == desc->n && !(desc->structure & TGBLAS_A_FLAGS) &&
           a->stride[0] == b->stride[1] && a->stride[1] == b->stride[0] &&
           a->stride[2] == b->stride[2];
}

#endif
