/* The kernel that exchanges rows as an LU's pivots say, with a thread for each column. */
#ifndef TGBLAS_BACKEND_CUDA_KERNELS_PIVOTS_H
#define TGBLAS_BACKEND_CUDA_KERNELS_PIVOTS_H

#include "../../solver_work.h"
#include "../jit/launcher.h"

/* Each exchange may wait for the one before it. The identity needs none: a thread follows its 1. */
TGBLAS_SOURCE(tgblas_pivots_source, {
    enum { B, PIVOTS };

    extern "C" __global__ void kernel(const Operands operands, int64_t n, int first, int end,
                                      int64_t columns, int64_t count, bool from_zeros,
                                      tgblas_error_flag error_flag) {
        const int64_t place = int64_t(blockIdx.x) * blockDim.x + threadIdx.x, j = place % columns,
                      k = place / columns, down = operands.of[B].stride[0];
        if (k >= count) return;
        const int *pivots = operands.at<PIVOTS>(0, 0, k);
        Operand<B> *column = operands.at<B>(0, j, k);
        if (from_zeros) {
            int one = int(j);
            _Pragma("unroll 16")
            for (int i = first; i < end; i++) {
                const int other = pivots[i] - 1;
                one = one == i ? other : one == other ? i : one;
            }
            if (one >= 0 && one < n) column[one * down] = convert<Operand<B>>(1.0F);
            return;
        }
        _Pragma("unroll 4")
        for (int i = first; i < end; i++) {
            const int pivot = read_only(pivots[i]);
            if (pivot < 1 || pivot > n)
                raise_error(error_flag);
            else if (pivot != i + 1)
                swap_values(column[i * down], column[(pivot - 1) * down]);
        }
    }
})

TGBLAS_COLD cublasStatus_t tgblas_device_pivots(tgblas_device *device,
                                                const tgblas_pivots_work *desc) {
    const char *const fragments[] = {tgblas_intrinsics_source(), tgblas_error_flag_source(),
                                     tgblas_raise_error_source(), tgblas_pivots_source()};
    const tgblas_operand operands[] = {desc->b, desc->pivots};
    const tgblas_kernel kernel = {"pivots", TGBLAS_LIST(fragments), NULL,
                                  0,        TGBLAS_LIST(operands),  NULL};
    const int32_t first = (int32_t)desc->first, end = (int32_t)desc->end;
    const tgblas_grid grid = {tgblas_ceil_div(desc->columns * desc->count, 64), 64, 1};
    const void *arguments[] = {
        operands,     &desc->n,          &first,           &end, &desc->columns,
        &desc->count, &desc->from_zeros, &desc->error_flag};
    return tgblas_launch(device, &kernel, grid, arguments);
}

#endif
