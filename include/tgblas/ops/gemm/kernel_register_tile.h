/* Small matrices in shared memory, and their products. A block moves a GROUP of them, so that
 * memory is read and written in long runs. The shape, M x K by K x N, and the STRUCTURE are
 * constants. Where many shapes share a kernel, the real sizes may be smaller. */
#ifndef TGBLAS_OPS_GEMM_KERNEL_REGISTER_TILE_H
#define TGBLAS_OPS_GEMM_KERNEL_REGISTER_TILE_H

#include "kernel_structure.h"

/* A matrix's form: it is stored by rows; the batch is one run of memory; it is seen conjugated; the
 * whole batch shares it; it needs no room of its own. That is a b which is a transposed, or a c
 * which is written straight to memory. */
TGBLAS_SHARED(enum, tgblas_tile_form,
              {TGBLAS_TILE_BY_ROWS = 1, TGBLAS_TILE_ONE_RUN = 2, TGBLAS_TILE_CONJUGATED = 4,
               TGBLAS_TILE_SHARED = 8, TGBLAS_TILE_ABSENT = 16})

TGBLAS_SHARED(struct, tgblas_real_sizes, { int32_t m, n, k; })

/* A group's share of operand I. Its matrices start SKEW banks apart. */
TGBLAS_SOURCE(tgblas_tiles_source, {
    template <int I, int ROWS, int COLS, int SKEW = 128 / sizeof(T) / GROUP, int UNROLLED = 1024>
    struct Tiles {
        static constexpr bool BY_ROWS = FORMS[I] & TGBLAS_TILE_BY_ROWS,
                              ONE_RUN = FORMS[I] & TGBLAS_TILE_ONE_RUN,
                              CONJUGATED = FORMS[I] & TGBLAS_TILE_CONJUGATED,
                              ONE_FOR_ALL = FORMS[I] & TGBLAS_TILE_SHARED,
                              ABSENT = FORMS[I] & TGBLAS_TILE_ABSENT;
        /* Neighbouring threads work on neighbouring matrices, and then on neighbouring lines: the
         * two pitches spread them over the banks. */
        static constexpr int SIZE = ROWS * COLS, LINE = BY_ROWS ? COLS : ROWS,
                             LINE_PITCH = PADDED ? LINE | 1 : LINE, ROOM = SIZE / LINE * LINE_PITCH;
        static constexpr int COPIES = ONE_FOR_ALL ? 1 : GROUP;
        static constexpr int PITCH = SKEW <= 1 ? ROOM | 1 : (ceiling(ROOM, SKEW) | 1) * SKEW;
        T at[ABSENT ? 1 : COPIES * PITCH];

        T &operator()(int g, int i, int j) {
            return at[(ONE_FOR_ALL ? 0 : g * PITCH) +
                      (BY_ROWS ? i * LINE_PITCH + j : i + j * LINE_PITCH)];
        }

        /* Where matrix `item` starts. A constant step saves up to a quarter of the instructions. */
        T *start_of(const Operands &operands, int64_t item) {
            return (T *)operands.of[I].data + item * (ONE_RUN ? SIZE : operands.of[I].step[2]);
        }

        /* With BRICKS, each thread has one cell of a brick of places, lines and matrices, which
         * moves over the group by constant steps. Without, the whole group is one brick, and a
         * thread works out where each of its cells lies. That takes more instructions, but leaves
         * no thread idle. */
        static constexpr int COVER = BRICKS ? THREADS : COPIES * SIZE, LINES = SIZE / LINE,
                             BRICK_PLACES = least(LINE, COVER),
                             BRICK_LINES = least(LINES, COVER / BRICK_PLACES),
                             BRICK_FACE = BRICK_PLACES * BRICK_LINES,
                             BRICK_COPIES = least(COPIES, COVER / BRICK_FACE);

        template <bool LOADS, class Wanted>
        void move_cell(unsigned cell, const int64_t *step, T *start, int rows, int cols, int count,
                       Wanted wanted) {
            const auto offset = [&](Index place, Index line, Index g) {
                return ONE_RUN ? place + line * LINE + g * SIZE
                               : place * Index(step[BY_ROWS]) + line * Index(step[!BY_ROWS]) +
                                     g * Index(step[2]);
            };
            const int place = int(cell % BRICK_PLACES),
                      line = int(cell % BRICK_FACE / BRICK_PLACES), g = int(cell / BRICK_FACE);
            const int places = (BY_ROWS ? cols : rows) - place,
                      lines = (BY_ROWS ? rows : cols) - line,
                      copies = (ONE_FOR_ALL ? 1 : count) - g;
            T *here = at + (cell + line * (LINE_PITCH - BRICK_PLACES) + g * (PITCH - BRICK_FACE)),
              *home = BRICKS ? opaque(start + offset(place, line, g))
                             : start + (ONE_RUN ? Index(cell) : offset(place, line, g));
            constexpr int ALONG = ceiling(LINE, BRICK_PLACES), OVER = ceiling(LINES, BRICK_LINES);
            _Pragma("unroll UNROLLED")
            for (int u = 0; u < ALONG * OVER * ceiling(COPIES, BRICK_COPIES); u++) {
                const int x = u % ALONG * BRICK_PLACES, y = u / ALONG % OVER * BRICK_LINES,
                          z = u / ALONG / OVER * BRICK_COPIES,
                          shift = x + y * LINE_PITCH + z * PITCH;
                const bool inside = x < places && y < lines && z < copies,
                           is_wanted =
                               BY_ROWS ? wanted(line + y, place + x) : wanted(place + x, line + y);
                if (LOADS) start_copy_if(inside & is_wanted, here, shift, home + offset(x, y, z));
                if (!LOADS && inside && is_wanted) home[offset(x, y, z)] = here[shift];
            }
        }

        /* Starts to load, or stores, the wanted elements of `count` matrices from `start`. */
        template <bool LOADS, class Wanted>
        void move(const Operands &operands, T *start, int rows, int cols, int count,
                  Wanted wanted) {
            constexpr unsigned CELLS = ABSENT ? 0 : BRICK_FACE * BRICK_COPIES;
            UNROLL
            for (unsigned first = 0; first < CELLS; first += THREADS)
                if (const unsigned cell = first + threadIdx.x % THREADS; cell < CELLS)
                    move_cell<LOADS>(cell, operands.of[I].step, start, rows, cols, count, wanted);
        }
    };
})

TGBLAS_SOURCE(tgblas_factors_source, {
    struct Factors {
        Tiles<A, M, K> a;
        Tiles<B, K, N> b;

        /* Starts to copy `count` pairs from pair `first`, and of each the terms from `term` on. */
        void load(const Operands &operands, int64_t first, int count, int64_t term,
                  tgblas_real_sizes s) {
            a.move<true>(operands, a.start_of(operands, first) + term * operands.of[A].step[1], s.m,
                         s.k, count, [](int i, int l) { return is_stored_in_a(STRUCTURE, i, l); });
            b.move<true>(operands, b.start_of(operands, first) + term * operands.of[B].step[0], s.k,
                         s.n, count, [](int, int) { return true; });
        }

        template <class I> T left(int g, I i, I l) {
            return element_of_a(STRUCTURE, i, l, [&](int row, int col) {
                return conj_if(a.CONJUGATED, a(g, row, col));
            });
        }
        T right(int g, int l, int j) {
            return conj_if(b.CONJUGATED, b.ABSENT ? a(g, j, l) : b(g, l, j));
        }
    };
})

/* A task is a few elements of one product: rows i, i + DOWN, ... and columns j, j + ACROSS, ... So
 * some of them are outside a triangle in every task, and are never computed. */
TGBLAS_SOURCE(tgblas_task_source, {
    constexpr int TALL = ceiling(M, DOWN), WIDE = ceiling(N, ACROSS);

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
                if (STRUCTURE & TGBLAS_TWICE)
                    m = add_product(m, of.left(g, col, l), of.right(g, l, row));
            });
        }
    };
})

#define TGBLAS_TILE_PIECES                                                                         \
    TGBLAS_PRODUCT_PIECES, tgblas_tile_form_source(), tgblas_real_sizes_source(),                  \
        tgblas_tiles_source(), tgblas_factors_source(), tgblas_task_source()

/* The next of 1, 2, 3, 4, 6, 8, 12, 16, 20, 24, 28, 32, 48 and 64. */
static inline int64_t tgblas_class_of_size(int64_t size) {
    const int64_t step = size <= 4 ? 1 : size <= 8 ? 2 : size <= TGBLAS_SMALL ? 4 : 16;
    return tgblas_ceiling(size, step) * step;
}

/* How many tasks lie down and across a product. */
typedef struct {
    int32_t down, across;
} tgblas_tasks;

/* Halves the longer side of the tasks until each has `most` elements, or there are `enough`. */
static inline void tgblas_cut_tasks(tgblas_tasks *t, int64_t m, int64_t n, int64_t most,
                                    int32_t enough) {
    while (t->down * t->across < enough) {
        const int64_t tall = tgblas_ceiling(m, t->down), wide = tgblas_ceiling(n, t->across);
        if (tall * wide <= most) return;
        *(tall > wide ? &t->down : &t->across) *= 2;
    }
}

static inline void tgblas_choose_tile_form(tgblas_lattice *l, int64_t rows, int64_t cols) {
    const bool by_rows = rows > 1 && cols > 1 && tgblas_abs(l->step[1]) < tgblas_abs(l->step[0]);
    const bool tight = (rows == 1 || l->step[0] == (by_rows ? cols : 1)) &&
                       (cols == 1 || l->step[1] == (by_rows ? 1 : rows));
    if (by_rows) l->form |= TGBLAS_TILE_BY_ROWS;
    if (tight && l->step[2] == rows * cols) l->form |= TGBLAS_TILE_ONE_RUN;
    if (l->conjugated) l->form |= TGBLAS_TILE_CONJUGATED;
    if (!l->step[2]) l->form |= TGBLAS_TILE_SHARED;
}

/* Offsets count from the start of a group. Threads work some out for a round that is past its end.
 */
static inline tgblas_constant tgblas_index_for_tiles(const tgblas_lattice *operands, int64_t m,
                                                     int64_t n, int64_t k, int64_t group) {
    const int64_t rows[] = {m, m, k}, cols[] = {n, k, n};
    bool is_near = true;
    for (int32_t i = 0; i < 3; i++)
        is_near &=
            tgblas_is_near(&operands[i], rows[i], cols[i], group + 128 / (rows[i] * cols[i]) + 1);
    return tgblas_index_if(is_near);
}

/* Whether b is a, transposed or adjoint, as in syrk. */
static inline bool tgblas_has_one_factor(const tgblas_product_work *work) {
    const tgblas_lattice *a = &work->a, *b = &work->b;
    return a->data == b->data && work->m == work->n && !(work->structure & TGBLAS_OF_A) &&
           a->step[0] == b->step[1] && a->step[1] == b->step[0] && a->step[2] == b->step[2];
}

#endif
