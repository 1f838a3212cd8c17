/* The two kernels around the tensor-core products of a split float gemm; see
 * checked/steps/split.h. */
#ifndef TGBLAS_BACKEND_CUDA_KERNELS_SPLIT_H
#define TGBLAS_BACKEND_CUDA_KERNELS_SPLIT_H

#include "../compiler.h"

/* clang-format off */
TGBLAS_SOURCE(tgblas_split_source,

constexpr bool ALONG_K = P[0], IS_RIGHT = P[1];
constexpr int SLICE = P[2], DEPTH = 4;

/* A block takes a piece of one line, in the direction in which x is contiguous. */
extern "C" __global__ void kernel(const tgblas_split_work w, const unsigned pieces) {
    const int line = blockIdx.x / pieces, first = blockIdx.x % pieces * DEPTH * blockDim.x + threadIdx.x;
    const int padded_k = ceiling(w.k, SLICE) * SLICE;
    float x[DEPTH];
    UNROLL for (int u = 0, at = first; u < DEPTH; u++, at += blockDim.x) {
        const int i = ALONG_K ? line : at, l = ALONG_K ? at : line;
        x[u] = i < w.outer && l < w.k ? *element<float>(w.x, i, l, 0) : 0;
    }
    UNROLL for (int u = 0, at = first; u < DEPTH; u++, at += blockDim.x) {
        const int i = ALONG_K ? line : at, l = ALONG_K ? at : line;
        if (i >= w.outer || l >= padded_k) continue;
        if (x[u] != 0 && !(fabs(x[u]) >= 0x1p-50f && fabs(x[u]) <= 0x1p50f)) *w.spoiled = 1;
        const Bf16 high = convert<Bf16>(x[u]), middle = convert<Bf16>(x[u] - re(high));
        const Bf16 low = convert<Bf16>(x[u] - re(high) - re(middle));
        const Bf16 left[] = {low, high, middle, middle, high, high}, right[] = {high, low, middle, high, middle, high};
        Bf16 *to = element<Bf16>(w.to, i, l / SLICE * TGBLAS_TERMS * SLICE + l % SLICE, 0);
        UNROLL for (int term = 0; term < TGBLAS_TERMS; term++) to[term * SLICE * w.to.step[1]] = IS_RIGHT ? right[term] : left[term];
    }
}

)

TGBLAS_SOURCE(tgblas_join_source,

constexpr int SIDE = 16, EACH = 4, TILE = SIDE * EACH;

/* A block's tile of a b, in float multiply-adds in the order of k, as sgemm has it. */
void multiply(const tgblas_product_work &p, int64_t row, int64_t col, float (&sum)[EACH][EACH]) {
    __shared__ float a[SIDE][TILE], b[TILE][SIDE];
    const int x = threadIdx.x, y = threadIdx.y;
    for (int64_t first = 0; first < p.k; first += SIDE) {
        UNROLL for (int u = 0; u < TILE; u += SIDE) {
            a[y][x + u] = row + x + u < p.m && first + y < p.k ? *element<float>(p.a, row + x + u, first + y, 0) : 0;
            b[y + u][x] = col + y + u < p.n && first + x < p.k ? *element<float>(p.b, first + x, col + y + u, 0) : 0;
        }
        __syncthreads();
        UNROLL for (int l = 0; l < SIDE; l++)
            UNROLL for (int v = 0; v < EACH; v++)
                UNROLL for (int u = 0; u < EACH; u++) sum[v][u] = fmaf(a[l][x + u * SIDE], b[y + v * SIDE][l], sum[v][u]);
        __syncthreads();
    }
}

extern "C" __global__ void __launch_bounds__(SIDE * SIDE) kernel(const tgblas_join_work w, const unsigned down) {
    const tgblas_product_work &p = w.product;
    const int64_t row = blockIdx.x % down * TILE, col = blockIdx.x / down * TILE;
    const float alpha = value_of<float>(p.alpha), beta = value_of<float>(p.beta);
    const bool spoiled = *w.spoiled;
    float sum[EACH][EACH] = {};
    if (spoiled) multiply(p, row, col, sum);
    UNROLL for (int e = 0; e < EACH * EACH; e++) {
        const int64_t i = row + threadIdx.x + e % EACH * SIDE, j = col + threadIdx.y + e / EACH * SIDE;
        if (!spoiled && i < p.m && j < p.n) sum[e / EACH][e % EACH] = *element<float>(w.sums, i, j, 0);
    }
    UNROLL for (int e = 0; e < EACH * EACH; e++) {
        const int64_t i = row + threadIdx.x + e % EACH * SIDE, j = col + threadIdx.y + e / EACH * SIDE;
        if (i < p.m && j < p.n) update(*element<float>(p.c, i, j, 0), alpha, sum[e / EACH][e % EACH], beta);
    }
}

)
/* clang-format on */

static inline tgblas_launch tgblas_plan_split(const tgblas_split_work *work) {
    const bool along_k = work->to.step[1] == 1;
    const int64_t padded_k = tgblas_ceiling(work->k, work->slice) * work->slice;
    const int64_t pieces = tgblas_ceiling(along_k ? padded_k : work->outer, 1024);
    const tgblas_launch launch = {
        {"split", tgblas_split_source, {along_k, work->is_right, work->slice}},
        pieces * (along_k ? work->outer : padded_k),
        256,
        1,
        (uint32_t)pieces};
    return launch;
}

static inline tgblas_launch tgblas_plan_join(const tgblas_join_work *work) {
    const int64_t down = tgblas_ceiling(work->product.m, 64);
    const tgblas_launch launch = {{"join", tgblas_join_source, {0}},
                                  down * tgblas_ceiling(work->product.n, 64),
                                  16,
                                  16,
                                  (uint32_t)down};
    return launch;
}

/* Tensor cores take bfloat16 from Ampere on. */
static inline bool tgblas_device_multiplies_bf16(const tgblas_device *device) {
    return device->arch >= 80;
}

static inline cublasStatus_t tgblas_device_split(tgblas_device *device,
                                                 const tgblas_split_work *work) {
    const tgblas_launch launch = tgblas_plan_split(work);
    return tgblas_run_kernel(device, &launch, work);
}

static inline cublasStatus_t tgblas_device_join(tgblas_device *device,
                                                const tgblas_join_work *work) {
    const tgblas_launch launch = tgblas_plan_join(work);
    return tgblas_run_kernel(device, &launch, work);
}

#endif
