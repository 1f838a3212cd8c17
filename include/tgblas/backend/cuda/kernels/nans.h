/* The kernel that keeps NaNs through cuSOLVER's LU, which can turn a matrix that has a NaN or an
 * infinity into finite factors. It runs twice, with a block for each column. */
#ifndef TGBLAS_BACKEND_CUDA_KERNELS_NANS_H
#define TGBLAS_BACKEND_CUDA_KERNELS_NANS_H

#include "../launcher.h"

/* Before, it notes whether the column has either. After, the diagonal from there on is NaN. */
TGBLAS_SOURCE(tgblas_nans_source, {
    constexpr int THREADS = 256;

    extern "C" __global__ void kernel(const Operands operands, int64_t n, int *found, bool after) {
        const int64_t j = blockIdx.x;
        if (after) {
            for (int64_t i = j + threadIdx.x; i < n && found[j]; i += THREADS)
                *operands.at<0>(i, i, 0) = convert<Operand<0>>(__uint_as_float(0x7fc00000));
            return;
        }
        bool has_one = false;
        _Pragma("unroll 4")
        for (int64_t i = threadIdx.x; i < n; i += THREADS) {
            const auto a = *operands.at<0>(i, j, 0);
            has_one |= re(a) * 0 != 0 || im(a) * 0 != 0;
        }
        has_one = __syncthreads_or(has_one);
        if (threadIdx.x == 0) found[j] = has_one;
    }
})

/* a is n x n, and `found` has room for n. */
TGBLAS_COLD cublasStatus_t tgblas_keep_nans(tgblas_device *device, tgblas_lattice a, int64_t n,
                                            int *found, bool after) {
    const char *const pieces[] = {tgblas_nans_source()};
    const tgblas_kernel kernel = {"nans", TGBLAS_LIST(pieces), NULL, 0, &a, 1, NULL};
    const tgblas_grid grid = {n, 256, 1};
    const void *arguments[] = {&a, &n, (const void *)&found, &after};
    return tgblas_launch(device, &kernel, grid, arguments);
}

#endif
