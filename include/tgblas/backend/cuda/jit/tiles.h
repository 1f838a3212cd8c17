/* Shared-memory tiles of small matrices, for the gemm and solver kernels. A thread block copies
 * several consecutive matrices of a batch at once, so that its accesses to global memory are
 * coalesced even when each matrix is smaller than a warp.
 *
 * A kernel that lists this fragment defines the element type T before it. Its launcher calls
 * tgblas_choose_tile_layout for each tiled operand, and sets these constants:
 *
 *   THREADS             threads in a block; all of them take part in each copy
 *   MATRICES_PER_BLOCK  matrices that a block holds
 *   PADDED              whether a tile's leading dimension is made odd, against bank conflicts
 *   FIXED_COPY_MAP      how elements are assigned to threads in a copy; see COPY_SIZE below
 *   INDEX               the integer type of offsets from a block's first matrix; see indices.h
 *
 * The inner dimension of a matrix is its contiguous one: the rows if it is column-major. */
#ifndef TGBLAS_BACKEND_CUDA_JIT_TILES_H
#define TGBLAS_BACKEND_CUDA_JIT_TILES_H

#include "indices.h"

/* The layout flags of a tiled operand:
 *   ROW_MAJOR   the matrices are row-major, and so are their tiles
 *   CONTIGUOUS  the batch has no gaps, so its strides are compile-time constants
 *   CONJUGATED  the kernel must conjugate what it reads from the tile; a copy does not
 *   BROADCAST   one matrix serves the whole block, so there is one tile
 *   NONE        the operand has no tile, and copies do nothing. Examples are a b that is read from
 *               the tile of a, and a c that is written straight to global memory. */
TGBLAS_HOST_DEVICE_TYPE(enum, tgblas_tile_layout,
                        {TGBLAS_TILE_ROW_MAJOR = 1, TGBLAS_TILE_CONTIGUOUS = 2,
                         TGBLAS_TILE_CONJUGATED = 4, TGBLAS_TILE_BROADCAST = 8,
                         TGBLAS_TILE_NONE = 16})

/* Tiles holds a block's matrices of operand I, each up to ROWS x COLS. Consecutive tiles start an
 * odd multiple of SKEW elements apart; the default spreads them evenly over the 128 bytes of the
 * banks. UNROLLED is the unroll factor of the copy loop. */
TGBLAS_SOURCE(tgblas_tiles_source, {
    constexpr bool LOAD = true, STORE = false;

    template <int I, int ROWS, int COLS, int SKEW = 128 / sizeof(T) / MATRICES_PER_BLOCK,
              int UNROLLED = 1024>
    struct Tiles {
        static constexpr bool ROW_MAJOR = LAYOUTS[I] & TGBLAS_TILE_ROW_MAJOR,
                              CONTIGUOUS = LAYOUTS[I] & TGBLAS_TILE_CONTIGUOUS,
                              CONJUGATED = LAYOUTS[I] & TGBLAS_TILE_CONJUGATED,
                              BROADCAST = LAYOUTS[I] & TGBLAS_TILE_BROADCAST,
                              NO_TILE = LAYOUTS[I] & TGBLAS_TILE_NONE;
        /* Adjacent threads compute on adjacent matrices or on adjacent columns or rows. PITCH,
         * between tiles, and the leading dimension LD keep both patterns free of bank conflicts. */
        static constexpr int SIZE = ROWS * COLS, INNER = ROW_MAJOR ? COLS : ROWS,
                             OUTER = SIZE / INNER, LD = PADDED ? INNER | 1 : INNER,
                             SPAN = OUTER * LD,
                             PITCH = SKEW <= 1 ? SPAN | 1 : (ceil_div(SPAN, SKEW) | 1) * SKEW,
                             COUNT = BROADCAST ? 1 : MATRICES_PER_BLOCK;
        T data[NO_TILE ? 1 : COUNT * PITCH];

        /* Element (i, j) of the block's matrix g. */
        T &operator()(int g, int i, int j) {
            return data[(BROADCAST ? 0 : g * PITCH) + (ROW_MAJOR ? i * LD + j : i + j * LD)];
        }

        /* The global address of a matrix of the batch. A compile-time batch stride saves up to a
         * quarter of the kernel's instructions. */
        T *start_of(const Operands &operands, int64_t batch) {
            return (T *)operands.of[I].data +
                   batch * (CONTIGUOUS ? SIZE : operands.of[I].stride[2]);
        }

        /* A copy sees the block's matrices as a 3-D array: x runs along the inner dimension, y
         * along the outer one, and z over the matrices. The copy tile is a COPY_X x COPY_Y x COPY_Z
         * box of that array.
         *
         * With FIXED_COPY_MAP, the box has at most one element for each thread. A thread computes
         * its address once, and the box then moves over the array by compile-time offsets.
         *
         * Without, the box is the whole array, and a thread computes the address of each of its
         * elements. That takes more instructions, but leaves no thread idle. */
        static constexpr int COPY_SIZE = FIXED_COPY_MAP ? THREADS : COUNT * SIZE,
                             COPY_X = const_min(INNER, COPY_SIZE),
                             COPY_Y = const_min(OUTER, COPY_SIZE / COPY_X),
                             COPY_XY = COPY_X * COPY_Y,
                             COPY_Z = const_min(COUNT, COPY_SIZE / COPY_XY);

        /* Copies element e of the copy tile, at each position of the copy tile. */
        template <bool LOADS, class Mask>
        void move_element(unsigned e, const int64_t *stride, T *start, int rows, int cols,
                          int count, Mask mask) {
            const auto offset = [&](Index x, Index y, Index z) {
                return CONTIGUOUS ? x + y * INNER + z * SIZE
                                  : x * Index(stride[ROW_MAJOR]) + y * Index(stride[!ROW_MAJOR]) +
                                        z * Index(stride[2]);
            };
            /* The element's coordinates in the copy tile, and its distances to the array's ends. */
            const int x = int(e % COPY_X), y = int(e % COPY_XY / COPY_X), z = int(e / COPY_XY);
            const int end_x = (ROW_MAJOR ? cols : rows) - x, end_y = (ROW_MAJOR ? rows : cols) - y,
                      end_z = (BROADCAST ? 1 : count) - z;
            T *smem = data + (e + y * (LD - COPY_X) + z * (PITCH - COPY_XY)),
              *gmem = FIXED_COPY_MAP ? opaque(start + offset(x, y, z))
                                     : start + (CONTIGUOUS ? Index(e) : offset(x, y, z));
            constexpr int NX = ceil_div(INNER, COPY_X), NY = ceil_div(OUTER, COPY_Y);
            _Pragma("unroll UNROLLED")
            for (int u = 0; u < NX * NY * ceil_div(COUNT, COPY_Z); u++) {
                /* The position of the copy tile. */
                const int dx = u % NX * COPY_X, dy = u / NX % NY * COPY_Y,
                          dz = u / NX / NY * COPY_Z, at = dx + dy * LD + dz * PITCH;
                const bool inside = dx < end_x && dy < end_y && dz < end_z,
                           wanted = ROW_MAJOR ? mask(y + dy, x + dx) : mask(x + dx, y + dy);
                if (LOADS) start_copy_if(inside & wanted, smem, at, gmem + offset(dx, dy, dz));
                if (!LOADS && inside && wanted) gmem[offset(dx, dy, dz)] = smem[at];
            }
        }

        /* Copies `count` matrices of rows x cols between global memory at `start` and the tiles,
         * but only the elements for which mask(i, j) holds. LOAD goes to the tiles and is
         * asynchronous: follow it with finish_copies() and a barrier. STORE goes to global memory.
         */
        template <bool LOADS, class Mask>
        void move(const Operands &operands, T *start, int rows, int cols, int count, Mask mask) {
            constexpr unsigned END = NO_TILE ? 0 : COPY_XY * COPY_Z;
            UNROLL
            for (unsigned first = 0; first < END; first += THREADS)
                if (const unsigned e = first + threadIdx.x % THREADS; e < END)
                    move_element<LOADS>(e, operands.of[I].stride, start, rows, cols, count, mask);
        }
    };
})

/* Rounds a size up to 1, 2, 3, 4, 6, 8, 12, 16, 20, 24, 28, 32, 48 or 64, so that similar shapes
 * share one compiled kernel. */
static inline int64_t tgblas_size_bucket(int64_t size) {
    const int64_t multiple = size <= 4 ? 1 : size <= 8 ? 2 : size <= TGBLAS_SMALL_SIZE ? 4 : 16;
    return tgblas_round_up(size, multiple);
}

/* Adds the layout flags that hold for an operand whose tiles are compiled as rows x cols. */
static inline void tgblas_choose_tile_layout(tgblas_operand *operand, int64_t rows, int64_t cols) {
    const int64_t *stride = operand->stride;
    const bool row_major = rows > 1 && cols > 1 && tgblas_abs(stride[1]) < tgblas_abs(stride[0]);
    const bool contiguous = (rows == 1 || stride[0] == (row_major ? cols : 1)) &&
                            (cols == 1 || stride[1] == (row_major ? 1 : rows)) &&
                            stride[2] == rows * cols;
    if (row_major) operand->layout |= TGBLAS_TILE_ROW_MAJOR;
    if (contiguous) operand->layout |= TGBLAS_TILE_CONTIGUOUS;
    if (operand->conjugated) operand->layout |= TGBLAS_TILE_CONJUGATED;
    if (!stride[2]) operand->layout |= TGBLAS_TILE_BROADCAST;
}

#endif
