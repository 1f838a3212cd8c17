/* Top-k of many rows, for k up to 32. Each thread has one row, and keeps its best elements so far
 * in registers, by insertion sort.
 *
 * A warp passes its 32 rows through shared memory in tiles of 32 columns, so that the loads are
 * coalesced in either layout. A thread first marks the columns of the tile that beat its worst
 * element, and then inserts only those. So the warp makes as many insertions as its busiest thread
 * needs, and not one for every column that any thread wants. The results leave through the tile
 * too.
 *
 * Compile-time constants:
 *
 *   KEPT        the length of a thread's list: at least k, and at most 32
 *   WARPS       warps in a block; they are independent
 *   ROW_MAJOR   a warp's load goes along a row of A, and not down a column
 *   INDEX       the type of offsets */
#ifndef TGBLAS_OPS_TOPK_KERNEL_INSERTION_H
#define TGBLAS_OPS_TOPK_KERNEL_INSERTION_H

#include "kernel.h"

TGBLAS_SOURCE(tgblas_topk_insertion_source, {
    /* The padding avoids bank conflicts in both directions. */
    using Tile = Key[32][33];

    /* Puts the keys of the rows x cols elements at `corner` in the tile. The rest are arbitrary. */
    __forceinline__ void load_tile(Tile & tile, const T *corner, const int64_t *stride, int rows,
                                   int cols, bool smallest) {
        const int lane = int(threadIdx.x), lanes = ROW_MAJOR ? cols : rows,
                  loads = ROW_MAJOR ? rows : cols;
        T loaded[32];
        load_strided(loaded, corner + lane * stride[ROW_MAJOR], stride[!ROW_MAJOR],
                     lane < lanes ? loads : 0);
        UNROLL
        for (int u = 0; u < 32; u++)
            (ROW_MAJOR ? tile[u][lane] : tile[lane][u]) = key_of(loaded[u], smallest);
    }

    /* Columns arrive in increasing order, so the strict comparisons keep the first of equal keys.
     */
    __forceinline__ void insert(Key(&keys)[KEPT], int(&columns)[KEPT], Key key, int column) {
        UNROLL
        for (int j = KEPT - 1; j > 0; j--) {
            const bool shifts = key > keys[j - 1];
            if (key > keys[j]) {
                keys[j] = shifts ? keys[j - 1] : key;
                columns[j] = shifts ? columns[j - 1] : column;
            }
        }
        if (key > keys[0]) keys[0] = key, columns[0] = column;
    }

    /* Each matrix has `warps` warps. `stores_rows` says that the outputs are row-major. */
    extern "C" __global__ void __launch_bounds__(32 * WARPS)
        kernel(const Operands operands, int64_t m, int n, int64_t count, int64_t warps,
               tgblas_divisor k, bool smallest, bool stores_rows) {
        __shared__ Tile tiles[WARPS];
        Tile &tile = tiles[threadIdx.y];
        const int64_t warp = int64_t(blockIdx.x) * WARPS + threadIdx.y,
                      item = count > 1 ? warp / warps : 0, first_row = (warp - item * warps) * 32;
        if (item >= count || first_row >= m) return;
        const unsigned lane = threadIdx.x, rows = unsigned(min(m - first_row, int64_t(32)));

        Key keys[KEPT] = {};
        int columns[KEPT] = {};
        for (int first = 0; first < n; first += 32) {
            const int cols = min(n - first, 32);
            load_tile(tile, operands.at<A, Index>(first_row, first, item), operands.of[A].stride,
                      int(rows), cols, smallest);
            __syncwarp();
            unsigned better = 0; /* column 0 is the highest bit */
            UNROLL
            for (int j = 0; j < 32; j++)
                if (tile[lane][j] > keys[KEPT - 1]) better |= 0x80000000U >> j;
            better &= ~0U << (32 - cols);
            while (better) {
                const int j = __clz(int(better));
                better ^= 0x80000000U >> j;
                insert(keys, columns, tile[lane][j], first + j);
            }
            __syncwarp();
        }

        UNROLL
        for (int j = 0; j < KEPT; j++) tile[lane][j] = columns[j];
        __syncwarp();
        for (unsigned u = 0; u < k.value; u++) {
            unsigned i = stores_rows ? 32 * u + lane : lane;
            const unsigned j = stores_rows ? divide(i, k) : u, column = unsigned(tile[i][j]);
            if (i < rows) store_result(operands, first_row + i, j, item, column, column);
        }
    }
})

static inline bool tgblas_lies_by_rows(const tgblas_operand *x) {
    return tgblas_abs(x->stride[1]) <= tgblas_abs(x->stride[0]) || !x->stride[0];
}

static inline cublasStatus_t tgblas_run_topk_insertion(tgblas_device *device,
                                                       const tgblas_topk_desc *desc) {
    const char *const fragments[] = {TGBLAS_TOPK_FRAGMENTS, tgblas_topk_insertion_source()};
    /* An insertion takes time in proportion to KEPT, so only a larger k is rounded up far. */
    const int32_t multiple = desc->k <= 16 ? 2 : 8, n = (int32_t)desc->n;
    const bool fits_int32 = tgblas_fits_int32(&desc->a, desc->rows, n, desc->count) &&
                            tgblas_fits_int32(&desc->values, desc->rows, desc->k, desc->count) &&
                            tgblas_fits_int32(&desc->indices, desc->rows, desc->k, desc->count);
    const tgblas_constant constants[] = {
        {"KEPT", (int32_t)tgblas_round_up(desc->k, multiple)},
        {"WARPS", TGBLAS_TOPK_INSERTION_WARPS},
        {"ROW_MAJOR", tgblas_lies_by_rows(&desc->a)},
        tgblas_index_type(fits_int32),
    };
    const tgblas_operand operands[] = {desc->a, desc->values, desc->indices};
    const tgblas_kernel kernel = {"topk insertion", TGBLAS_LIST(fragments), TGBLAS_LIST(constants),
                                  TGBLAS_LIST(operands), NULL};
    const int64_t warps = tgblas_ceil_div(desc->rows, 32);
    const tgblas_divisor k = tgblas_divisor_of(desc->k);
    const bool stores_rows =
        tgblas_lies_by_rows(desc->values.data ? &desc->values : &desc->indices);
    const tgblas_grid grid = {tgblas_ceil_div(warps * desc->count, TGBLAS_TOPK_INSERTION_WARPS), 32,
                              TGBLAS_TOPK_INSERTION_WARPS, 0};
    const void *arguments[] = {operands, &desc->rows,     &n,          &desc->count, &warps,
                               &k,       &desc->smallest, &stores_rows};
    return tgblas_launch(device, &kernel, grid, arguments);
}

#endif
