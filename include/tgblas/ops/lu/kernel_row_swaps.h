/* The kernel that applies LU's pivots to a matrix in global memory, like LAPACK's laswp. Each
 * thread has one column, and makes its exchanges in order. The accesses are coalesced if the matrix
 * is row-major. */
#ifndef TGBLAS_OPS_LU_KERNEL_ROW_SWAPS_H
#define TGBLAS_OPS_LU_KERNEL_ROW_SWAPS_H

#include "../../backend/cuda/jit/launcher.h"
#include "desc.h"

TGBLAS_SOURCE(tgblas_row_swaps_source, {
    enum { B, PIVOTS };

    extern "C" __global__ void kernel(const Operands operands, int64_t n, int first, int end,
                                      int64_t columns, int64_t count, bool makes_permutation,
                                      tgblas_error_flag error_flag) {
        const int64_t thread = int64_t(blockIdx.x) * blockDim.x + threadIdx.x, j = thread % columns,
                      k = thread / columns, stride = operands.of[B].stride[0];
        if (k >= count) return;
        const int *pivots = operands.at<PIVOTS>(0, 0, k);
        Operand<B> *column = operands.at<B>(0, j, k);

        /* Each exchange in memory may wait for the one before it. For the identity's column it is
         * enough to follow the row of its 1, in a register. */
        if (makes_permutation) {
            int row = int(j);
            _Pragma("unroll 16")
            for (int i = first; i < end; i++) {
                const int other = pivots[i] - 1;
                row = row == i ? other : row == other ? i : row;
            }
            if (row >= 0 && row < n) column[row * stride] = convert<Operand<B>>(1.0F);
            return;
        }
        _Pragma("unroll 4")
        for (int step = first; step < end; step++) {
            const int i = BACKWARD ? first + end - 1 - step : step;
            const int pivot = __ldg(pivots + i); /* read-only, so it may be loaded early */
            if (pivot < 1 || pivot > n)
                raise_error(error_flag);
            else if (pivot != i + 1)
                swap_values(column[i * stride], column[(pivot - 1) * stride]);
        }
    }
})

TGBLAS_COLD cublasStatus_t tgblas_run_row_swaps(tgblas_device *device,
                                                const tgblas_row_swaps *swaps) {
    const char *const fragments[] = {tgblas_error_flag_source(), tgblas_raise_error_source(),
                                     tgblas_row_swaps_source()};
    const tgblas_operand operands[] = {swaps->b, swaps->pivots};
    const tgblas_constant constants[] = {{"BACKWARD", swaps->is_backward}};
    const tgblas_kernel kernel = {"row swaps", TGBLAS_LIST(fragments), TGBLAS_LIST(constants),
                                  TGBLAS_LIST(operands), NULL};
    const int32_t first = (int32_t)swaps->first, end = (int32_t)swaps->end;
    const tgblas_grid grid = {
        tgblas_ceil_div(swaps->columns * swaps->count, TGBLAS_ROW_SWAP_THREADS),
        TGBLAS_ROW_SWAP_THREADS, 1, 0};
    const void *arguments[] = {operands,
                               &swaps->n,
                               &first,
                               &end,
                               &swaps->columns,
                               &swaps->count,
                               &swaps->makes_permutation,
                               &swaps->error_flag};
    return tgblas_launch(device, &kernel, grid, arguments);
}

#endif
