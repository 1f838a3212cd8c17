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
 * Compile-time constants:
 *
 *   TRANSPOSES  the lines are the source's rows
 *   MIN_BLOCKS  for __launch_bounds__ */
#ifndef TGBLAS_OPS_GEMM_KERNEL_PACK_H
#define TGBLAS_OPS_GEMM_KERNEL_PACK_H

#include "../../backend/cuda/jit/launcher.h"
#include "../common/dispatch.h"

/* Operand 0 is the destination. Operand 1 is the source, as `lines` lines of `length` bytes. */
TGBLAS_SOURCE(tgblas_pack_source, {
    constexpr int TILE = 128, WORDS = 16;
    using Words = unsigned[WORDS];

    /* How many lines the thread's word w comes after its word 0. */
    constexpr int line_of(int w) { return w / 4 * 32 + w % 4; }

    /* Bytes i to i + 3 of the thread's lines, from `line` on; 0 outside the source. */
    void load_words(Words & words, const Operands &operands, int64_t i, int64_t line, int64_t item,
                    int64_t length, int64_t lines) {
        const int64_t byte_stride = operands.of[1].stride[0],
                      line_stride = operands.of[1].stride[1];
        const uint8_t *const first = operands.at<1>(i, line, item);
        const int lines_left = int(min(lines - line, int64_t(TILE))),
                  bytes_left = int(min(length - i, int64_t(8)));
        const auto for_each_line = [&](auto load) {
            UNROLL
            for (int w = 0; w < WORDS; w++)
                words[w] = line_of(w) < lines_left ? load(first + line_of(w) * line_stride) : 0;
        };
        if (byte_stride == 1 && bytes_left >= 4 && (uint64_t(first) | line_stride) % 4 == 0)
            for_each_line([](const uint8_t *bytes) { return *(const unsigned *)bytes; });
        else if (byte_stride == 1 && bytes_left == 8 && i >= 4)
            /* Two aligned loads cover the four bytes. Near a line's ends they could overrun it. */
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
                    if (b < bytes_left) word |= unsigned(bytes[b * byte_stride]) << 8 * b;
                return word;
            });
    }

    /* Transposes the block's tile. The padding of 1 avoids bank conflicts. */
    void transpose_tile(Words & words) {
        __shared__ unsigned tile[4][32][32 + 1];
        UNROLL
        for (int w = 0; w < WORDS; w++) {
            const int group = w / 4, b = w % 4;
            /* Byte b of each of the group's four words. */
            const unsigned *const from = &words[w - b], select = 0x40 + 0x11 * b;
            tile[b][threadIdx.x][threadIdx.y + 8 * group] =
                __byte_perm(__byte_perm(from[0], from[1], select),
                            __byte_perm(from[2], from[3], select), 0x5410);
        }
        __syncthreads();
        UNROLL
        for (int w = 0; w < WORDS; w++)
            words[w] = tile[w % 4][threadIdx.y + 8 * (w / 4)][threadIdx.x];
    }

    /* The destination is contiguous, and rows x cols, where rows is a multiple of 4. */
    extern "C" __global__ void __launch_bounds__(256, resident_blocks(256, MIN_BLOCKS))
        kernel(const Operands operands, int64_t length, int64_t lines, int64_t rows, int64_t cols) {
        const unsigned row_tiles = (rows + TILE - 1) / TILE, col_tiles = (cols + TILE - 1) / TILE;
        const int64_t top = int64_t(blockIdx.x % row_tiles) * TILE,
                      left = int64_t(blockIdx.x / row_tiles % col_tiles) * TILE,
                      item = blockIdx.x / row_tiles / col_tiles, x = 4 * int64_t(threadIdx.x),
                      y = 4 * int64_t(threadIdx.y);
        Words words;
        load_words(words, operands, (TRANSPOSES ? left : top) + x, (TRANSPOSES ? top : left) + y,
                   item, length, lines);
        if constexpr (TRANSPOSES) transpose_tile(words);
        if (top + x >= rows) return;
        uint8_t *const first = operands.at<0>(top + x, left + y, item);
        const int cols_left = int(min(cols - left - y, int64_t(TILE)));
        UNROLL
        for (int w = 0; w < WORDS; w++)
            if (line_of(w) < cols_left) *(unsigned *)(first + line_of(w) * rows) = words[w];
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
    const tgblas_constant constants[] = {{"TRANSPOSES", transposes},
                                         {"MIN_BLOCKS", TGBLAS_PACK_MIN_BLOCKS}};
    const tgblas_kernel kernel = {"pack", TGBLAS_LIST(fragments), TGBLAS_LIST(constants),
                                  TGBLAS_LIST(operands), NULL};
    const int64_t tile = 128;
    const tgblas_grid grid = {
        tgblas_ceil_div(to->rows, tile) * tgblas_ceil_div(to->cols, tile) * to->count, 32, 8, 0};
    const void *arguments[] = {operands, &source.rows, &source.cols, &to->rows, &to->cols};
    return tgblas_launch(device, &kernel, grid, arguments);
}

#endif
