/* The trmv kernel: y = A x, for a triangular A, or for each in a batch. cuBLAS's trmv works in
 * place, so its steps wait for one another; with a separate output, all rows are independent. It
 * also multiplies by the other triangle, whereas this kernel touches only the stored one.
 *
 * A thread block of TILE x TILE threads computes a row tile, which is TILE rows of y. The block
 * moves along those rows of A one TILE x TILE tile at a time, with an element for each thread. Each
 * row ends with TILE partial sums, which are added through shared memory. The grid has a block for
 * each row tile of each matrix. In place it has one block for each matrix, which loops over the row
 * tiles.
 *
 * Compile-time constants:
 *
 *   TILE       the side of a tile, and of the thread block
 *   IN_PLACE   x is y, and may be strided; otherwise x is a contiguous copy
 *   ROW_MAJOR  A is row-major, so threadIdx.x runs along a row, to keep the loads coalesced */
#ifndef TGBLAS_OPS_TRIANGULAR_KERNEL_TRMV_H
#define TGBLAS_OPS_TRIANGULAR_KERNEL_TRMV_H

#include "../../backend/cuda/jit/launcher.h"
#include "desc.h"

TGBLAS_SOURCE(tgblas_trmv_source, {
    enum { Y, A, X };
    using T = Operand<Y>;
    /* A thread loads ILP elements of A, 32 bytes in all, before it accumulates them. */
    constexpr int64_t ILP = 32 / sizeof(T), THREADS = int64_t(TILE) * TILE;

    /* Computes row tile number `tile` of matrix k. */
    void row_tile(const Operands &operands, int64_t n, int64_t tile, int64_t k, bool lower,
                  bool unit) {
        const int row = int(ROW_MAJOR ? threadIdx.y : threadIdx.x),
                  col = int(ROW_MAJOR ? threadIdx.x : threadIdx.y);
        const int64_t i = tile * TILE + row, inca = operands.of[A].stride[1],
                      incx = IN_PLACE ? operands.of[X].stride[0] : 1;
        const T *a = operands.at<A>(i, 0, k), *x = operands.at<X>(0, 0, k);

        T sum = T();
        if (i < n) {
            /* The tile on the diagonal is the only one that is partly outside the triangle. */
            int64_t j = tile * TILE + col;
            if (j == i && unit)
                sum = x[j * incx];
            else if (j < n && (lower ? j <= i : j >= i))
                sum = operands.maybe_conj<A>(a[j * inca]) * x[j * incx];

            /* The tiles to its left or right: ILP at a time, and then the remainder. */
            const int64_t end = lower ? tile * TILE : n;
            for (j = lower ? col : j + TILE; j + (ILP - 1) * TILE < end; j += ILP * TILE) {
                T a_reg[ILP], x_reg[ILP];
                UNROLL
                for (int64_t u = 0; u < ILP; u++)
                    a_reg[u] = a[(j + u * TILE) * inca], x_reg[u] = x[(j + u * TILE) * incx];
                UNROLL
                for (int u = 0; u < ILP; u++)
                    sum = add_product(sum, operands.maybe_conj<A>(a_reg[u]), x_reg[u]);
            }
            for (; j < end; j += TILE)
                sum = add_product(sum, operands.maybe_conj<A>(a[j * inca]), x[j * incx]);
        }

        /* The first warp adds up each row. The padding avoids bank conflicts. */
        __shared__ T sums[TILE][TILE + 1];
        sums[row][col] = sum;
        __syncthreads();
        if (threadIdx.y > 0 || tile * TILE + threadIdx.x >= n) return;
        sum = T();
        UNROLL
        for (int c = 0; c < TILE; c++) sum = sum + sums[threadIdx.x][c];
        *operands.at<Y>(tile * TILE + threadIdx.x, 0, k) = sum;
    }

    /* Row tiles are ordered with the longest rows first. No later tile reads the part of x that an
     * earlier one overwrites, which is why a single block can work in place.
     *
     * The launch bounds ask for only one resident block. Without that, the compiler saves registers
     * by loading one element at a time. */
    extern "C" __global__ void __launch_bounds__(THREADS, 1)
        kernel(const Operands operands, int64_t n, unsigned tiles, bool lower, bool unit) {
        const unsigned first = IN_PLACE ? 0 : blockIdx.x % tiles,
                       k = IN_PLACE ? blockIdx.x : blockIdx.x / tiles;
        for (unsigned t = first; t < (IN_PLACE ? tiles : first + 1); t++) {
            row_tile(operands, n, lower ? tiles - 1 - t : t, k, lower, unit);
            if (IN_PLACE) __syncthreads();
        }
    }
})

static inline cublasStatus_t tgblas_run_trmv(tgblas_device *device, const tgblas_trmv_desc *desc) {
    const bool in_place = desc->x.data == desc->to.data;
    const uint32_t row_tiles = (uint32_t)tgblas_ceil_div(desc->n, TGBLAS_TRMV_TILE);
    const char *const fragments[] = {tgblas_trmv_source()};
    const tgblas_constant constants[] = {
        {"TILE", TGBLAS_TRMV_TILE},
        {"IN_PLACE", in_place},
        {"ROW_MAJOR", tgblas_abs(desc->a.stride[1]) < tgblas_abs(desc->a.stride[0])},
    };
    const tgblas_operand operands[] = {desc->to, desc->a, desc->x};
    const tgblas_kernel kernel = {"trmv", TGBLAS_LIST(fragments), TGBLAS_LIST(constants),
                                  TGBLAS_LIST(operands), NULL};
    const tgblas_grid grid = {(in_place ? 1 : row_tiles) * desc->count, TGBLAS_TRMV_TILE,
                              TGBLAS_TRMV_TILE, 0};
    const void *arguments[] = {operands, &desc->n, &row_tiles, &desc->lower, &desc->unit};
    return tgblas_launch(device, &kernel, grid, arguments);
}

#endif
