/* Small matrices in shared memory. A block moves a GROUP of them, so that memory is read and
 * written in long runs. The product and solver kernels share this. */
#ifndef TGBLAS_BACKEND_CUDA_JIT_TILES_H
#define TGBLAS_BACKEND_CUDA_JIT_TILES_H

#include "indices.h"

/* A matrix's form: it is stored by rows; the batch is one run of memory; it is seen conjugated; the
 * whole batch shares it; it needs no room of its own. That is a b which is a transposed, or a c
 * which is written straight to memory. */
TGBLAS_SHARED(enum, tgblas_tile_layout,
              {TGBLAS_TILE_ROW_MAJOR = 1, TGBLAS_TILE_CONTIGUOUS = 2, TGBLAS_TILE_CONJUGATED = 4,
               TGBLAS_TILE_BROADCAST = 8, TGBLAS_TILE_UNUSED = 16})

/* A group's share of operand I. Its matrices start SKEW banks apart. */
TGBLAS_SOURCE(tgblas_tiles_source, {
    template <int I, int ROWS, int COLS, int SKEW = 128 / sizeof(T) / GROUP, int UNROLLED = 1024>
    struct Tiles {
        static constexpr bool BY_ROWS = LAYOUTS[I] & TGBLAS_TILE_ROW_MAJOR,
                              ONE_RUN = LAYOUTS[I] & TGBLAS_TILE_CONTIGUOUS,
                              CONJUGATED = LAYOUTS[I] & TGBLAS_TILE_CONJUGATED,
                              ONE_FOR_ALL = LAYOUTS[I] & TGBLAS_TILE_BROADCAST,
                              ABSENT = LAYOUTS[I] & TGBLAS_TILE_UNUSED;
        /* Neighbouring threads work on neighbouring matrices, and then on neighbouring lines: the
         * two pitches spread them over the banks. */
        static constexpr int SIZE = ROWS * COLS, LINE = BY_ROWS ? COLS : ROWS,
                             LINE_PITCH = PADDED ? LINE | 1 : LINE, ROOM = SIZE / LINE * LINE_PITCH;
        static constexpr int COPIES = ONE_FOR_ALL ? 1 : GROUP;
        static constexpr int PITCH = SKEW <= 1 ? ROOM | 1 : (ceil_div(ROOM, SKEW) | 1) * SKEW;
        T at[ABSENT ? 1 : COPIES * PITCH];

        T &operator()(int g, int i, int j) {
            return at[(ONE_FOR_ALL ? 0 : g * PITCH) +
                      (BY_ROWS ? i * LINE_PITCH + j : i + j * LINE_PITCH)];
        }

        /* Where matrix `item` starts. A constant step saves up to a quarter of the instructions. */
        T *start_of(const Operands &operands, int64_t item) {
            return (T *)operands.of[I].data + item * (ONE_RUN ? SIZE : operands.of[I].stride[2]);
        }

        /* With BRICKS, each thread has one cell of a brick of places, lines and matrices, which
         * moves over the group by constant steps. Without, the whole group is one brick, and a
         * thread works out where each of its cells lies. That takes more instructions, but leaves
         * no thread idle. */
        static constexpr int COVER = BRICKS ? THREADS : COPIES * SIZE, LINES = SIZE / LINE,
                             BRICK_PLACES = const_min(LINE, COVER),
                             BRICK_LINES = const_min(LINES, COVER / BRICK_PLACES),
                             BRICK_FACE = BRICK_PLACES * BRICK_LINES,
                             BRICK_COPIES = const_min(COPIES, COVER / BRICK_FACE);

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
            constexpr int ALONG = ceil_div(LINE, BRICK_PLACES), OVER = ceil_div(LINES, BRICK_LINES);
            _Pragma("unroll UNROLLED")
            for (int u = 0; u < ALONG * OVER * ceil_div(COPIES, BRICK_COPIES); u++) {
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
                    move_cell<LOADS>(cell, operands.of[I].stride, start, rows, cols, count, wanted);
        }
    };
})

/* The next of 1, 2, 3, 4, 6, 8, 12, 16, 20, 24, 28, 32, 48 and 64. */
static inline int64_t tgblas_size_class(int64_t size) {
    const int64_t step = size <= 4 ? 1 : size <= 8 ? 2 : size <= TGBLAS_SMALL_SIZE ? 4 : 16;
    return tgblas_ceil_div(size, step) * step;
}

static inline void tgblas_choose_tile_layout(tgblas_operand *l, int64_t rows, int64_t cols) {
    const bool by_rows =
        rows > 1 && cols > 1 && tgblas_abs(l->stride[1]) < tgblas_abs(l->stride[0]);
    const bool tight = (rows == 1 || l->stride[0] == (by_rows ? cols : 1)) &&
                       (cols == 1 || l->stride[1] == (by_rows ? 1 : rows));
    if (by_rows) l->layout |= TGBLAS_TILE_ROW_MAJOR;
    if (tight && l->stride[2] == rows * cols) l->layout |= TGBLAS_TILE_CONTIGUOUS;
    if (l->conjugated) l->layout |= TGBLAS_TILE_CONJUGATED;
    if (!l->stride[2]) l->layout |= TGBLAS_TILE_BROADCAST;
}

#endif
