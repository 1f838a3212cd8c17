/* The last kernel of a float gemm in BLAS_PRECISION_SPLIT: c = alpha sums + beta c, where `sums` is
 * a b as the tensor cores computed it. If the kernel of kernel_bf16_split.h found a value that it
 * could not split, this kernel ignores `sums` and multiplies a and b in float. Only the device
 * knows which case applies, so falling back to cuBLAS would make the host wait.
 *
 * A thread block of DIM x DIM threads has one square tile of c. Each thread has a TM x TM register
 * tile, whose rows and columns lie DIM apart.
 *
 * Compile-time constants:
 *
 *   DIM      the side of the thread block, and the length of a k-tile
 *   TM       the side of a register tile
 *   THREADS  DIM * DIM */
#ifndef TGBLAS_OPS_GEMM_KERNEL_BF16_EPILOGUE_H
#define TGBLAS_OPS_GEMM_KERNEL_BF16_EPILOGUE_H

#include "../../backend/cuda/jit/launcher.h"
#include "desc_bf16_split.h"

TGBLAS_SOURCE(tgblas_bf16_epilogue_source, {
    enum { C, A, B, ALPHA, BETA, SUMS, NEEDS_FP32 };
    constexpr int TILE = DIM * TM;

    /* The fallback: the tile of a b that starts at (row, col), through shared-memory k-tiles. Like
     * sgemm, it does fused multiply-adds in the order of k. sum is indexed by column first. */
    void sgemm(const Operands &operands, int64_t m, int64_t n, int64_t k, int64_t row, int64_t col,
               float sum[TM][TM]) {
        __shared__ float a[DIM][TILE], b[TILE][DIM];
        const int x = int(threadIdx.x), y = int(threadIdx.y);
        for (int64_t k0 = 0; k0 < k; k0 += DIM) {
            UNROLL
            for (int u = 0; u < TILE; u += DIM) {
                a[y][x + u] =
                    row + x + u < m && k0 + y < k ? *operands.at<A>(row + x + u, k0 + y, 0) : 0;
                b[y + u][x] =
                    col + y + u < n && k0 + x < k ? *operands.at<B>(k0 + x, col + y + u, 0) : 0;
            }
            __syncthreads();
            UNROLL
            for (int l = 0; l < DIM; l++) {
                UNROLL
                for (int e = 0; e < TM * TM; e++) {
                    const int u = e % TM, v = e / TM;
                    sum[v][u] = fmaf(a[l][x + u * DIM], b[y + v * DIM][l], sum[v][u]);
                }
            }
            __syncthreads();
        }
    }

    extern "C" __global__ void __launch_bounds__(THREADS, 4)
        kernel(const Operands operands, int64_t m, int64_t n, int64_t k, unsigned tiles_m) {
        const int64_t row = int64_t(blockIdx.x % tiles_m) * TILE,
                      col = int64_t(blockIdx.x / tiles_m) * TILE;
        const float alpha = operands.value<ALPHA>(), beta = operands.value<BETA>();
        const bool needs_fp32 = *operands.at<NEEDS_FP32>(0, 0, 0);
        float sum[TM][TM] = {};
        if (needs_fp32) sgemm(operands, m, n, k, row, col, sum);
        UNROLL
        for (int e = 0; e < TM * TM; e++) {
            const int64_t i = row + threadIdx.x + int64_t(e % TM) * DIM,
                          j = col + threadIdx.y + int64_t(e / TM) * DIM;
            if (!needs_fp32 && i < m && j < n) sum[e / TM][e % TM] = *operands.at<SUMS>(i, j, 0);
        }
        UNROLL
        for (int e = 0; e < TM * TM; e++) {
            const int64_t i = row + threadIdx.x + int64_t(e % TM) * DIM,
                          j = col + threadIdx.y + int64_t(e / TM) * DIM;
            if (i < m && j < n) update(*operands.at<C>(i, j, 0), alpha, sum[e / TM][e % TM], beta);
        }
    }
})

static inline cublasStatus_t tgblas_run_bf16_epilogue(tgblas_device *device,
                                                      const tgblas_bf16_epilogue_desc *desc) {
    const tgblas_gemm_desc *gemm = &desc->product;
    const int32_t dim = TGBLAS_BF16_EPILOGUE_BLOCK_SIDE,
                  tile = dim * TGBLAS_BF16_EPILOGUE_REGISTER_TILE_SIDE;
    const uint32_t tiles_m = (uint32_t)tgblas_ceil_div(gemm->m, tile);

    const char *const fragments[] = {tgblas_bf16_epilogue_source()};
    const tgblas_constant constants[] = {
        {"DIM", dim},
        {"TM", TGBLAS_BF16_EPILOGUE_REGISTER_TILE_SIDE},
        {"THREADS", dim * dim},
    };
    const tgblas_operand operands[] = {gemm->c,    gemm->a,    gemm->b,         gemm->alpha,
                                       gemm->beta, desc->sums, desc->needs_fp32};
    const tgblas_kernel kernel = {"bf16 epilogue", TGBLAS_LIST(fragments), TGBLAS_LIST(constants),
                                  TGBLAS_LIST(operands), NULL};
    const tgblas_grid grid = {tiles_m * tgblas_ceil_div(gemm->n, tile), (uint32_t)dim,
                              (uint32_t)dim, 0};
    const void *arguments[] = {operands, &gemm->m, &gemm->n, &gemm->k, &tiles_m};
    return tgblas_launch(device, &kernel, grid, arguments);
}

#endif
