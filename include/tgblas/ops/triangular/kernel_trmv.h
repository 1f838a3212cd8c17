/* The triangular matrix-vector kernel. cuBLAS's works in place, which makes its steps wait for one
 * another; with a separate output every row is independent. */
#ifndef TGBLAS_OPS_TRIANGULAR_KERNEL_TRMV_H
#define TGBLAS_OPS_TRIANGULAR_KERNEL_TRMV_H

#include "../../backend/cuda/jit/launcher.h"

TGBLAS_SOURCE(tgblas_trmv_source, {
    enum { TO, A, X };
    using T = Operand<TO>;
    constexpr int64_t DEPTH = 32 / sizeof(T), THREADS = int64_t(SIDE) * SIDE;

    /* A block moves a square of threads along a band of rows, turned so that a warp reads
     * neighbours. */
    void multiply_band(const Operands &operands, int64_t n, int64_t band, int64_t k, bool lower,
                       bool unit) {
        const int row = int(BY_ROWS ? threadIdx.y : threadIdx.x),
                  col = int(BY_ROWS ? threadIdx.x : threadIdx.y);
        const int64_t i = band * SIDE + row, step = operands.of[A].stride[1],
                      gap = IN_PLACE ? operands.of[X].stride[0] : 1;
        const T *a = operands.at<A>(i, 0, k), *x = operands.at<X>(0, 0, k);

        T sum = T();
        if (i < n) {
            int64_t j = band * SIDE + col; /* in the square on the diagonal */
            if (j == i && unit)
                sum = x[j * gap];
            else if (j < n && (lower ? j <= i : j >= i))
                sum = operands.maybe_conj<A>(a[j * step]) * x[j * gap];

            const int64_t end = lower ? band * SIDE : n;
            for (j = lower ? col : j + SIDE; j + (DEPTH - 1) * SIDE < end; j += DEPTH * SIDE) {
                T from_a[DEPTH], from_x[DEPTH];
                UNROLL
                for (int64_t u = 0; u < DEPTH; u++)
                    from_a[u] = a[(j + u * SIDE) * step], from_x[u] = x[(j + u * SIDE) * gap];
                UNROLL
                for (int u = 0; u < DEPTH; u++)
                    sum = add_product(sum, operands.maybe_conj<A>(from_a[u]), from_x[u]);
            }
            for (; j < end; j += SIDE)
                sum = add_product(sum, operands.maybe_conj<A>(a[j * step]), x[j * gap]);
        }

        __shared__ T sums[SIDE][SIDE + 1];
        sums[row][col] = sum;
        __syncthreads();
        if (threadIdx.y > 0 || band * SIDE + threadIdx.x >= n) return;
        sum = T();
        UNROLL
        for (int c = 0; c < SIDE; c++) sum = sum + sums[threadIdx.x][c];
        *operands.at<TO>(band * SIDE + threadIdx.x, 0, k) = sum;
    }

    /* The longest rows come first, and no later band reads their part of x. So in place, one block
     * takes the bands in turn. Unless it is told that one block is enough, the compiler saves
     * registers by loading one element at a time. */
    extern "C" __global__ void __launch_bounds__(THREADS, 1)
        kernel(const Operands operands, int64_t n, unsigned bands, bool lower, bool unit) {
        const unsigned first = IN_PLACE ? 0 : blockIdx.x % bands,
                       k = IN_PLACE ? blockIdx.x : blockIdx.x / bands;
        for (unsigned turn = first; turn < (IN_PLACE ? bands : first + 1); turn++) {
            multiply_band(operands, n, lower ? bands - 1 - turn : turn, k, lower, unit);
            if (IN_PLACE) __syncthreads();
        }
    }
})

static inline cublasStatus_t tgblas_run_trmv(tgblas_device *device, const tgblas_trmv_desc *desc) {
    const int32_t side = 32;
    const bool in_place = desc->x.data == desc->to.data;
    const uint32_t bands = (uint32_t)tgblas_ceil_div(desc->n, side);
    const char *const fragments[] = {tgblas_trmv_source()};
    const tgblas_constant constants[] = {
        {"SIDE", side},
        {"IN_PLACE", in_place},
        {"BY_ROWS", tgblas_abs(desc->a.stride[1]) < tgblas_abs(desc->a.stride[0])},
    };
    const tgblas_operand operands[] = {desc->to, desc->a, desc->x};
    const tgblas_kernel kernel = {"trmv", TGBLAS_LIST(fragments), TGBLAS_LIST(constants),
                                  TGBLAS_LIST(operands), NULL};
    const tgblas_grid grid = {(in_place ? 1 : bands) * desc->count, (uint32_t)side, (uint32_t)side};
    const void *arguments[] = {operands, &desc->n, &bands, &desc->lower, &desc->unit};
    return tgblas_launch(device, &kernel, grid, arguments);
}

#endif
