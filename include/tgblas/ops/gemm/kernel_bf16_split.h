/* The two kernels around the tensor-core products of a split float gemm; see
 * checked/steps/split.h. */
#ifndef TGBLAS_OPS_GEMM_KERNEL_BF16_SPLIT_H
#define TGBLAS_OPS_GEMM_KERNEL_BF16_SPLIT_H

#include "../../backend/cuda/jit/launcher.h"

TGBLAS_SOURCE(tgblas_split_source, {
    enum { TO, X, SPOILED };

    /* A block takes a stretch of one line, in the direction in which x is contiguous. */
    extern "C" __global__ void kernel(const Operands operands, int outer, int k,
                                      unsigned stretches) {
        const int threads = int(blockDim.x), line = int(blockIdx.x / stretches);
        const int first = int(blockIdx.x % stretches) * DEPTH * threads + int(threadIdx.x);
        const int padded_k = ceil_div(k, SLICE) * SLICE;
        float x[DEPTH];
        UNROLL
        for (int u = 0, at = first; u < DEPTH; u++, at += threads) {
            const int i = ALONG_K ? line : at, l = ALONG_K ? at : line;
            x[u] = i < outer && l < k ? *operands.at<X>(i, l, 0) : 0;
        }
        UNROLL
        for (int u = 0, at = first; u < DEPTH; u++, at += threads) {
            const int i = ALONG_K ? line : at, l = ALONG_K ? at : line;
            if (i >= outer || l >= padded_k) continue;
            if (x[u] != 0 && !(fabs(x[u]) >= 0x1p-50f && fabs(x[u]) <= 0x1p50f))
                *operands.at<SPOILED>(0, 0, 0) = 1;
            const blas_bf16 high = convert<blas_bf16>(x[u]),
                            middle = convert<blas_bf16>(x[u] - re(high));
            const blas_bf16 low = convert<blas_bf16>(x[u] - re(high) - re(middle));
            const blas_bf16 left[TERMS] = {low, high, middle, middle, high, high};
            const blas_bf16 right[TERMS] = {high, low, middle, high, middle, high};
            blas_bf16 *to = operands.at<TO>(i, l / SLICE * TERMS * SLICE + l % SLICE, 0);
            UNROLL
            for (int term = 0; term < TERMS; term++)
                to[operands.of[TO].stride[1] * SLICE * term] = IS_RIGHT ? right[term] : left[term];
        }
    }
})

TGBLAS_SOURCE(tgblas_join_source, {
    enum { C, A, B, ALPHA, BETA, SUMS, SPOILED };
    constexpr int TILE = SIDE * EACH;

    /* A block's tile of a b, in float multiply-adds in the order of k, as sgemm has it. */
    void multiply(const Operands &operands, int64_t m, int64_t n, int64_t k, int64_t row,
                  int64_t col, float sum[EACH][EACH]) {
        __shared__ float a[SIDE][TILE], b[TILE][SIDE];
        const int x = int(threadIdx.x), y = int(threadIdx.y);
        for (int64_t first = 0; first < k; first += SIDE) {
            UNROLL
            for (int u = 0; u < TILE; u += SIDE) {
                a[y][x + u] = row + x + u < m && first + y < k
                                  ? *operands.at<A>(row + x + u, first + y, 0)
                                  : 0;
                b[y + u][x] = col + y + u < n && first + x < k
                                  ? *operands.at<B>(first + x, col + y + u, 0)
                                  : 0;
            }
            __syncthreads();
            UNROLL
            for (int l = 0; l < SIDE; l++) {
                UNROLL
                for (int e = 0; e < EACH * EACH; e++) {
                    const int u = e % EACH, v = e / EACH;
                    sum[v][u] = fmaf(a[l][x + u * SIDE], b[y + v * SIDE][l], sum[v][u]);
                }
            }
            __syncthreads();
        }
    }

    extern "C" __global__ void __launch_bounds__(THREADS, 4)
        kernel(const Operands operands, int64_t m, int64_t n, int64_t k, unsigned down) {
        const int64_t row = int64_t(blockIdx.x % down) * TILE,
                      col = int64_t(blockIdx.x / down) * TILE;
        const float alpha = operands.value<ALPHA>(), beta = operands.value<BETA>();
        const bool spoiled = *operands.at<SPOILED>(0, 0, 0);
        float sum[EACH][EACH] = {};
        if (spoiled) multiply(operands, m, n, k, row, col, sum);
        UNROLL
        for (int e = 0; e < EACH * EACH; e++) {
            const int64_t i = row + threadIdx.x + int64_t(e % EACH) * SIDE,
                          j = col + threadIdx.y + int64_t(e / EACH) * SIDE;
            if (!spoiled && i < m && j < n) sum[e / EACH][e % EACH] = *operands.at<SUMS>(i, j, 0);
        }
        UNROLL
        for (int e = 0; e < EACH * EACH; e++) {
            const int64_t i = row + threadIdx.x + int64_t(e % EACH) * SIDE,
                          j = col + threadIdx.y + int64_t(e / EACH) * SIDE;
            if (i < m && j < n)
                update(*operands.at<C>(i, j, 0), alpha, sum[e / EACH][e % EACH], beta);
        }
    }
})

/* Whether bfloat16 products are so fast that six beat one in float. By NVIDIA's dense rates with
 * float sums, they are 16 times faster on an A100 (compute capability 8.0), 15 on an H100 (9.0) and
 * 30 on a B200 (10.x), but only 2 to 4 times on GeForce and RTX GPUs (8.6, 8.9 and 12.0). */
static inline bool tgblas_has_fast_bf16(const tgblas_device *device) {
    const int32_t arch = tgblas_arch_of(device);
    return arch == 80 || arch == 90 || arch / 10 == 10;
}

static inline cublasStatus_t tgblas_run_bf16_split(tgblas_device *device,
                                                   const tgblas_bf16_split_desc *desc) {
    const int32_t threads = 256, depth = 4;
    const bool along_k = desc->to.stride[1] == 1;
    const int64_t padded_k = tgblas_ceil_div(desc->k, desc->slice) * desc->slice;
    const uint32_t stretches =
        (uint32_t)tgblas_ceil_div(along_k ? padded_k : desc->outer, (int64_t)threads * depth);

    const char *const fragments[] = {tgblas_split_source()};
    const tgblas_constant constants[] = {
        {"ALONG_K", along_k}, /* a line is all of l, for one i */
        {"IS_RIGHT", desc->is_right},  {"SLICE", desc->slice},
        {"TERMS", TGBLAS_SPLIT_TERMS}, {"DEPTH", depth}, /* elements to a thread */
    };
    const tgblas_operand operands[] = {desc->to, desc->x, desc->needs_fp32};
    const tgblas_kernel kernel = {"split", TGBLAS_LIST(fragments), TGBLAS_LIST(constants),
                                  TGBLAS_LIST(operands), NULL};
    const tgblas_grid grid = {stretches * (along_k ? desc->outer : padded_k), (uint32_t)threads, 1};
    const void *arguments[] = {operands, &desc->outer, &desc->k, &stretches};
    return tgblas_launch(device, &kernel, grid, arguments);
}

static inline cublasStatus_t tgblas_run_bf16_epilogue(tgblas_device *device,
                                                      const tgblas_bf16_epilogue_desc *desc) {
    const tgblas_gemm_desc *p = &desc->product;
    const int32_t side = 16, each = 4, tile = side * each;
    const uint32_t down = (uint32_t)tgblas_ceil_div(p->m, tile);

    const char *const fragments[] = {tgblas_join_source()};
    const tgblas_constant constants[] = {
        {"SIDE", side}, /* of the square of threads */
        {"EACH", each}, /* of a thread's square of elements */
        {"THREADS", side * side},
    };
    const tgblas_operand operands[] = {
        p->c, p->a, p->b, p->alpha, p->beta, desc->sums, desc->needs_fp32};
    const tgblas_kernel kernel = {"join", TGBLAS_LIST(fragments), TGBLAS_LIST(constants),
                                  TGBLAS_LIST(operands), NULL};
    const tgblas_grid grid = {down * tgblas_ceil_div(p->n, tile), (uint32_t)side, (uint32_t)side};
    const void *arguments[] = {operands, &p->m, &p->n, &p->k, &down};
    return tgblas_launch(device, &kernel, grid, arguments);
}

#endif
