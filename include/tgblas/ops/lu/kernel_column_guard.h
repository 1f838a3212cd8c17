/* The column guard: a NaN check and a scaling of columns, before and after each LU by
 * cuSOLVER. Each thread block scans one column.
 *
 * cuSOLVER can turn a matrix with a NaN or an infinity into finite factors. So the first launch
 * records which columns are not finite, and the second puts NaN on their diagonal, where the info
 * kernel finds it. The first launch also scales down a column that could overflow, by
 * TGBLAS_HEADROOM, and the second scales the result back. */
#ifndef TGBLAS_OPS_LU_KERNEL_COLUMN_GUARD_H
#define TGBLAS_OPS_LU_KERNEL_COLUMN_GUARD_H

#include "../../backend/cuda/jit/launcher.h"
#include "../solver/desc.h"

TGBLAS_SOURCE(tgblas_column_guard_source, {
    using T = Operand<0>;
    using R = Real<T>;
    enum { ORDINARY, LARGE, NOT_FINITE };
    constexpr R MAX_FINITE = R(sizeof(R) == 4 ? 0x1.fffffep127 : 0x1.fffffffffffffp1023);

    bool is_within(T a, R limit) { return fabs(re(a)) <= limit && fabs(im(a)) <= limit; }

    /* LARGE if a real or imaginary part is above the limit. Ends with a barrier. */
    int classify(const T *column, int rows, R limit) {
        bool large = false, not_finite = false;
        _Pragma("unroll 8")
        for (int64_t i = threadIdx.x; i < rows; i += blockDim.x) {
            large |= !is_within(column[i], limit);
            not_finite |= !is_within(column[i], MAX_FINITE);
        }
        return !__syncthreads_or(large)       ? ORDINARY
               : __syncthreads_or(not_finite) ? NOT_FINITE
                                              : LARGE;
    }

    void scale(T * column, int rows, R factor) {
        for (int64_t i = threadIdx.x; i < rows; i += blockDim.x) column[i] = column[i] * factor;
    }

    /* L's multipliers do not change when a column is scaled, so only the part on and above the
     * diagonal is scaled back. */
    extern "C" __global__ void __launch_bounds__(1024)
        kernel(const Operands operands, int m, int *classes, bool after) {
        const int j = int(blockIdx.x);
        T *column = operands.at<0>(0, j, 0);
        if (!after) {
            const int found = classify(column, m, MAX_FINITE / HEADROOM / R(m));
            if (found == LARGE) scale(column, m, R(1) / HEADROOM);
            if (threadIdx.x == 0) classes[j] = found;
            return;
        }
        if (classes[j] == LARGE) scale(column, j + 1, HEADROOM);
        const bool fails = classify(column, m, MAX_FINITE) || classes[j] == NOT_FINITE;
        if (fails && threadIdx.x == 0 && is_within(column[j], MAX_FINITE))
            column[j] = convert<T>(__uint_as_float(0x7fc00000));
    }
})

/* For the first matrix of the descriptor. `classes` is device memory for n ints. */
TGBLAS_COLD cublasStatus_t tgblas_launch_column_guard(tgblas_device *device,
                                                      const tgblas_solver_desc *desc, int *classes,
                                                      bool after) {
    const char *const fragments[] = {tgblas_column_guard_source()};
    const tgblas_constant constants[] = {{"HEADROOM", TGBLAS_HEADROOM}};
    const tgblas_operand operands[] = {desc->a};
    const tgblas_kernel kernel = {"column guard", TGBLAS_LIST(fragments), TGBLAS_LIST(constants),
                                  TGBLAS_LIST(operands), NULL};
    const tgblas_grid grid = {desc->n, tgblas_column_guard_threads(desc->m), 1, 0};
    const int32_t m = (int32_t)desc->m;
    const void *arguments[] = {operands, &m, (const void *)&classes, &after};
    return tgblas_launch(device, &kernel, grid, arguments);
}

#endif
