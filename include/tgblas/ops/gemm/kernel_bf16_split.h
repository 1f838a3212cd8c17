/* The first kernel of a float gemm in BLAS_PRECISION_SPLIT. It splits each float of one input
 * exactly into three bfloat16s, high + middle + low. Six of the nine products of such parts reach
 * float's precision, and this kernel lays those six terms side by side along k, so that cuBLAS's
 * bfloat16 gemm sums them on tensor cores. kernel_bf16_epilogue.h has the last step.
 *
 * The input x is outer x k: it is A, or B transposed. k is cut into chunks, and the last chunk is
 * padded with zeros. In the output, each chunk becomes TERMS consecutive chunks, one for each term.
 *
 * A "line" is a row or a column of x, whichever is contiguous. Each line has blocks_x 1-D thread
 * blocks, and a thread converts ILP elements that lie blockDim.x apart.
 *
 * Compile-time constants:
 *
 *   ALONG_K  a line runs along k
 *   IS_B     x is B transposed, not A, and so gets the second factor of each term
 *   CHUNK    the length of a chunk
 *   TERMS    6
 *   ILP      elements for each thread, all loaded before the first is converted */
#ifndef TGBLAS_OPS_GEMM_KERNEL_BF16_SPLIT_H
#define TGBLAS_OPS_GEMM_KERNEL_BF16_SPLIT_H

#include "../../backend/cuda/jit/launcher.h"
#include "desc_bf16_split.h"

TGBLAS_SOURCE(tgblas_bf16_split_source, {
    enum { DST, X, NEEDS_FP32 };

    extern "C" __global__ void kernel(const Operands operands, int outer, int k,
                                      unsigned blocks_x) {
        const int threads = int(blockDim.x), line = int(blockIdx.x / blocks_x);
        const int first = int(blockIdx.x % blocks_x) * ILP * threads + int(threadIdx.x);
        const int padded_k = ceil_div(k, CHUNK) * CHUNK;
        float x[ILP];
        UNROLL
        for (int u = 0, at = first; u < ILP; u++, at += threads) {
            const int i = ALONG_K ? line : at, l = ALONG_K ? at : line;
            x[u] = i < outer && l < k ? *operands.at<X>(i, l, 0) : 0;
        }
        UNROLL
        for (int u = 0, at = first; u < ILP; u++, at += threads) {
            const int i = ALONG_K ? line : at, l = ALONG_K ? at : line;
            if (i >= outer || l >= padded_k) continue;
            /* Infinities, NaNs and extreme exponents do not survive the split. */
            if (x[u] != 0 && !(fabs(x[u]) >= 0x1p-50f && fabs(x[u]) <= 0x1p50f))
                *operands.at<NEEDS_FP32>(0, 0, 0) = 1;
            const blas_bf16 high = convert<blas_bf16>(x[u]),
                            mid = convert<blas_bf16>(x[u] - re(high));
            const blas_bf16 low = convert<blas_bf16>(x[u] - re(high) - re(mid));
            /* Term t is a[t] b[t]. Tensor cores truncate as they add, so the largest comes last. */
            const blas_bf16 a[TERMS] = {low, high, mid, mid, high, high};
            const blas_bf16 b[TERMS] = {high, low, mid, high, mid, high};
            blas_bf16 *dst = operands.at<DST>(i, l / CHUNK * TERMS * CHUNK + l % CHUNK, 0);
            UNROLL
            for (int t = 0; t < TERMS; t++)
                dst[operands.of[DST].stride[1] * CHUNK * t] = IS_B ? b[t] : a[t];
        }
    }
})

/* Whether six bfloat16 products are faster than one in float. By NVIDIA's dense rates with float
 * accumulation, bfloat16 is 16 times faster on an A100 (compute capability 8.0), 15 on an H100
 * (9.0) and 30 on a B200 (10.x), but only 2 to 4 times on GeForce and RTX (8.6, 8.9, 12.0). */
static inline bool tgblas_has_fast_bf16(const tgblas_device *device) {
    const int32_t arch = tgblas_arch_of(device);
    return arch == 80 || arch == 90 || arch / 10 == 10;
}

static inline cublasStatus_t tgblas_run_bf16_split(tgblas_device *device,
                                                   const tgblas_bf16_split_desc *desc) {
    const bool along_k = desc->to.stride[1] == 1;
    const int64_t padded_k = tgblas_round_up(desc->k, desc->chunk),
                  lines = along_k ? desc->outer : padded_k,
                  line_length = along_k ? padded_k : desc->outer;
    const uint32_t blocks_x = (uint32_t)tgblas_ceil_div(
        line_length, (int64_t)TGBLAS_BF16_SPLIT_THREADS * TGBLAS_BF16_SPLIT_ILP);

    const char *const fragments[] = {tgblas_bf16_split_source()};
    const tgblas_constant constants[] = {
        {"ALONG_K", along_k},          {"IS_B", desc->is_right},       {"CHUNK", desc->chunk},
        {"TERMS", TGBLAS_SPLIT_TERMS}, {"ILP", TGBLAS_BF16_SPLIT_ILP},
    };
    const tgblas_operand operands[] = {desc->to, desc->x, desc->needs_fp32};
    const tgblas_kernel kernel = {"bf16 split", TGBLAS_LIST(fragments), TGBLAS_LIST(constants),
                                  TGBLAS_LIST(operands), NULL};
    const tgblas_grid grid = {blocks_x * lines, TGBLAS_BF16_SPLIT_THREADS, 1, 0};
    const void *arguments[] = {operands, &desc->outer, &desc->k, &blocks_x};
    return tgblas_launch(device, &kernel, grid, arguments);
}

#endif
