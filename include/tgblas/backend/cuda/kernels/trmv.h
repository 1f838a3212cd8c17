/* The triangular matrix-vector kernel. cuBLAS's works in place, which makes its steps wait for one
 * another; with a separate output every row is independent. */
#ifndef TGBLAS_BACKEND_CUDA_KERNELS_TRMV_H
#define TGBLAS_BACKEND_CUDA_KERNELS_TRMV_H

#include "../compiler.h"

/* clang-format off */
TGBLAS_SOURCE(tgblas_trmv_source,

using T = Type<P[0]>;
constexpr bool BY_ROWS = P[1];
constexpr int SIDE = 32, DEPTH = 32 / sizeof(T);

/* A block moves a square of threads along 32 rows, turned so that a warp reads neighbours. The
 * longest rows start first. x is tight. */
extern "C" __global__ void __launch_bounds__(SIDE * SIDE) kernel(const tgblas_trmv_work w, const unsigned bands) {
    const bool lower = w.part == TGBLAS_ON_AND_BELOW;
    const int64_t k = blockIdx.x / bands, band = lower ? bands - 1 - blockIdx.x % bands : blockIdx.x % bands;
    const int row = BY_ROWS ? threadIdx.y : threadIdx.x, col = BY_ROWS ? threadIdx.x : threadIdx.y;
    const int64_t i = band * SIDE + row, step = w.a.step[1];
    const T *a = element<T>(w.a, i, 0, k), *x = element<T>(w.x, 0, 0, k);

    T sum = T();
    if (i < w.n) {
        int64_t j = band * SIDE + col; /* in the square on the diagonal */
        if (j == i && w.unit) sum = x[j];
        else if (j < w.n && (lower ? j <= i : j >= i)) sum = conj_if(w.a.conjugated, a[j * step]) * x[j];

        const int64_t end = lower ? band * SIDE : w.n;
        for (j = lower ? col : j + SIDE; j + (DEPTH - 1) * SIDE < end; j += DEPTH * SIDE) {
            T from_a[DEPTH], from_x[DEPTH];
            UNROLL for (int u = 0; u < DEPTH; u++) from_a[u] = a[(j + u * SIDE) * step], from_x[u] = x[j + u * SIDE];
            UNROLL for (int u = 0; u < DEPTH; u++) sum = add_product(sum, conj_if(w.a.conjugated, from_a[u]), from_x[u]);
        }
        for (; j < end; j += SIDE) sum = add_product(sum, conj_if(w.a.conjugated, a[j * step]), x[j]);
    }

    __shared__ T sums[SIDE][SIDE + 1];
    sums[row][col] = sum;
    __syncthreads();
    if (threadIdx.y > 0 || band * SIDE + threadIdx.x >= w.n) return;
    sum = T();
    UNROLL for (int c = 0; c < SIDE; c++) sum = sum + sums[threadIdx.x][c];
    *element<T>(w.to, band * SIDE + threadIdx.x, 0, k) = sum;
}

)
/* clang-format on */

static inline tgblas_launch tgblas_plan_trmv(const tgblas_trmv_work *work) {
    const int64_t bands = tgblas_ceiling(work->n, 32);
    const bool by_rows = tgblas_abs(work->a.step[1]) < tgblas_abs(work->a.step[0]);
    const tgblas_launch launch = {{"trmv", tgblas_trmv_source, {work->to.type, by_rows}},
                                  bands * work->count,
                                  32,
                                  32,
                                  (uint32_t)bands};
    return launch;
}

static inline cublasStatus_t tgblas_device_trmv(tgblas_device *device,
                                                const tgblas_trmv_work *work) {
    const tgblas_launch launch = tgblas_plan_trmv(work);
    return tgblas_run_kernel(device, &launch, work);
}

#endif
