/* The kernel that packs a matrix of bytes for an 8-bit gemm. It copies a source of any strides and
 * alignment to a column-major destination, and fills the destination's extra rows and columns with
 * 0. The elementwise kernel would move one byte for each instruction; this one moves 32-bit words.
 *
 * A line is a row or a column of the source, whichever has the smaller stride. A block of 32 x 8
 * threads takes a tile of 128 lines of 128 bytes. Each thread loads the same word of 16 lines, in
 * four groups of four adjacent lines, so a warp's loads are coalesced. If the lines are rows, each
 * thread transposes its 4 x 4 blocks of bytes in registers, and the blocks change threads through
 * shared memory.
 *
 * Compile-time constant:
 *
 *   TRANSPOSES  the lines are the source's rows */
#ifndef TGBLAS_OPS_GEMM_KERNEL_PACK_H
#define TGBLAS_OPS_GEMM_KERNEL_PACK_H

#include "../../backend/cuda/jit/launcher.h"
#include "../common/dispatch.h"

/* Operand 0 is the destination. Operand 1 is the source, as `lines` lines of `length` bytes. */
TGBLAS_SOURCE(tgblas_pack_source, {
    constexpr int TILE = 128, GROUPS = 4;
    using Words = unsigned[GROUPS][4];

    /* The first of the four lines in the thread's group g, within the tile. */
    int first_of_group(int g) { return 4 * (threadIdx.y + 8 * g); }

    /* Bytes i to i + 3 of the thread's lines; 0 outside the source. */
    void load_words(Words & words, const Operands &operands, int64_t i, int64_t first_line,
                    int64_t item, int64_t length, int64_t lines) {
        /* Away from the ends of a contiguous line, the two aligned words around them lie within it.
         */
        const bool by_words = operands.of[1].stride[0] == 1 && i >= 4 && i + 8 <= length;
        const auto for_each_line = [&](auto load) {
            UNROLL
            for (int w = 0; w < 4 * GROUPS; w++) {
                const int64_t line = first_line + first_of_group(w / 4) + w % 4;
                const unsigned word = load(operands.at<1>(i, min(line, lines - 1), item));
                words[w / 4][w % 4] = line < lines ? word : 0;
            }
        };
        if (by_words)
            for_each_line([](const uint8_t *bytes) {
                const unsigned offset = uint64_t(bytes) % 4,
                               *aligned = (const unsigned *)(bytes - offset);
                return unsigned((aligned[0] | uint64_t(aligned[1]) << 32) >> 8 * offset);
            });
        else
            for_each_line([&](const uint8_t *bytes) {
                unsigned word = 0;
                UNROLL
                for (int b = 0; b < 4; b++)
                    if (i + b < length)
                        word |= unsigned(bytes[b * operands.of[1].stride[0]]) << 8 * b;
                return word;
            });
    }

    /* Transposes the block's tile. The padding of 1 avoids bank conflicts. */
    void transpose_tile(Words & words) {
        __shared__ unsigned tile[4][32][32 + 1];
        UNROLL
        for (int w = 0; w < 4 * GROUPS; w++) {
            const int g = w / 4, b = w % 4;
            unsigned word = 0;
            UNROLL
            for (int r = 0; r < 4; r++) word |= (words[g][r] >> 8 * b & 0xff) << 8 * r;
            tile[b][threadIdx.x][first_of_group(g) / 4] = word;
        }
        __syncthreads();
        UNROLL
        for (int w = 0; w < 4 * GROUPS; w++)
            words[w / 4][w % 4] = tile[w % 4][first_of_group(w / 4) / 4][threadIdx.x];
    }

    /* The destination is rows x cols, where rows is a multiple of 4. */
    extern "C" __global__ void __launch_bounds__(256)
        kernel(const Operands operands, int64_t length, int64_t lines, int64_t rows, int64_t cols) {
        const unsigned row_tiles = (rows + TILE - 1) / TILE, col_tiles = (cols + TILE - 1) / TILE;
        const int64_t top = int64_t(blockIdx.x % row_tiles) * TILE,
                      left = int64_t(blockIdx.x / row_tiles % col_tiles) * TILE,
                      item = blockIdx.x / row_tiles / col_tiles, offset = 4 * int64_t(threadIdx.x);
        Words words;
        load_words(words, operands, (TRANSPOSES ? left : top) + offset, TRANSPOSES ? top : left,
                   item, length, lines);
        if constexpr (TRANSPOSES) transpose_tile(words);
        UNROLL
        for (int w = 0; w < 4 * GROUPS; w++) {
            const int64_t col = left + first_of_group(w / 4) + w % 4;
            if (top + offset < rows && col < cols)
                *(unsigned *)operands.at<0>(top + offset, col, item) = words[w / 4][w % 4];
        }
    }
})

typedef struct {
    tgblas_view from, to;
} tgblas_pack_desc;

static inline cublasStatus_t tgblas_run_pack(tgblas_device *device, const tgblas_pack_desc *desc) {
    const tgblas_view *from = &desc->from, *to = &desc->to;
    const bool transposes = from->cols > 1 && (from->rows == 1 || tgblas_abs(from->col_stride) <
                                                                      tgblas_abs(from->row_stride));
    const tgblas_view source = transposes ? tgblas_transposed(*from) : *from;
    tgblas_operand operands[] = {tgblas_operand_of(to), tgblas_operand_of(&source)};
    operands[0].type = operands[1].type = TGBLAS_U8; /* so that all 8-bit types share the kernel */

    const char *const fragments[] = {tgblas_pack_source()};
    const tgblas_constant constants[] = {{"TRANSPOSES", transposes}};
    const tgblas_kernel kernel = {"pack", TGBLAS_LIST(fragments), TGBLAS_LIST(constants),
                                  TGBLAS_LIST(operands), NULL};
    const int64_t tile = 128;
    const tgblas_grid grid = {
        tgblas_ceil_div(to->rows, tile) * tgblas_ceil_div(to->cols, tile) * to->count, 32, 8, 0};
    const void *arguments[] = {operands, &source.rows, &source.cols, &to->rows, &to->cols};
    return tgblas_launch(device, &kernel, grid, arguments);
}

#endif
