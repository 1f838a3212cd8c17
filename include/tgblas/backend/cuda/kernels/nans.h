/* The kernel that runs before and after each of cuSOLVER's factorisations, with a block for each
 * column of a and b. It shows on the diagonal the failures that cuSOLVER can lose: its LU turns
 * some matrices with a NaN or an infinity into finite factors. It also applies TGBLAS_HEADROOM. */
#ifndef TGBLAS_BACKEND_CUDA_KERNELS_NANS_H
#define TGBLAS_BACKEND_CUDA_KERNELS_NANS_H

#include "../../solver_work.h"
#include "../jit/launcher.h"

/* `notes` has cuSOLVER's info, and then what the first launch found in each column. */
TGBLAS_SOURCE(tgblas_nans_source, {
    using T = Operand<0>;
    using R = Real<T>;
    enum { ORDINARY, SCALED, NOT_FINITE };
    constexpr R LARGEST = R(sizeof(R) == 4 ? 0x1.fffffep127 : 0x1.fffffffffffffp1023);

    bool is_within(T a, R limit) { return fabs(re(a)) <= limit && fabs(im(a)) <= limit; }

    /* SCALED if a part of an element is above the limit. Ends with a barrier. */
    int classify(const T *column, int rows, R limit) {
        bool large = false, not_finite = false;
        _Pragma("unroll 8")
        for (int64_t i = threadIdx.x; i < rows; i += blockDim.x) {
            large |= !is_within(column[i], limit);
            not_finite |= !is_within(column[i], LARGEST);
        }
        return !__syncthreads_or(large)       ? ORDINARY
               : __syncthreads_or(not_finite) ? NOT_FINITE
                                              : SCALED;
    }

    void scale(T * column, int rows, R by) {
        for (int64_t i = threadIdx.x; i < rows; i += blockDim.x) column[i] = column[i] * by;
    }

    extern "C" __global__ void __launch_bounds__(1024) kernel(
        const Operands operands, int m, int n, tgblas_method method, int *notes, bool after) {
        const T nan = convert<T>(__uint_as_float(0x7fc00000));
        if (method == TGBLAS_BY_CHOLESKY) {
            const int j = notes[0] - 1;
            if (threadIdx.x == 0 && j >= 0 && j < n) *operands.at<0>(j, j, 0) = nan;
            return;
        }
        const int j = int(blockIdx.x);
        T *column = j < n ? operands.at<0>(0, j, 0) : operands.at<1>(0, j - n, 0);
        if (!after) {
            const int found = classify(column, m, LARGEST / HEADROOM / R(m));
            if (found == SCALED) scale(column, m, R(1) / HEADROOM);
            if (threadIdx.x == 0) notes[1 + j] = found;
            return;
        }
        if (notes[1 + j] == SCALED) scale(column, j < n ? j + 1 : m, HEADROOM);
        if (j >= n) return;
        const bool fails = classify(column, method == TGBLAS_BY_LU ? m : j + 1, LARGEST) ||
                           notes[1 + j] == NOT_FINITE;
        if (fails && threadIdx.x == 0 && is_within(column[j], LARGEST)) column[j] = nan;
    }
})

/* How many ints of device memory tgblas_keep_nans needs. The first is for cuSOLVER's info. */
static inline int64_t tgblas_notes_for(const tgblas_solver_desc *desc) {
    return 1 + desc->n + (desc->method == TGBLAS_BY_QR ? desc->sides : 0);
}

/* For the first matrix of the work. Before a Cholesky there is nothing to do but load the kernel.
 */
TGBLAS_COLD cublasStatus_t tgblas_keep_nans(tgblas_device *device, const tgblas_solver_desc *desc,
                                            int *notes, bool after) {
    const char *const fragments[] = {tgblas_method_source(), tgblas_nans_source()};
    const tgblas_constant constants[] = {{"HEADROOM", TGBLAS_HEADROOM}};
    const tgblas_operand operands[] = {desc->a, desc->b};
    const tgblas_kernel kernel = {"nans", TGBLAS_LIST(fragments), TGBLAS_LIST(constants),
                                  TGBLAS_LIST(operands), NULL};
    const tgblas_grid grid = {desc->method == TGBLAS_BY_CHOLESKY ? after
                                                                 : tgblas_notes_for(desc) - 1,
                              desc->m > 8192 ? 1024U : 256U, 1};
    const int32_t m = (int32_t)desc->m, n = (int32_t)desc->n;
    const void *arguments[] = {operands, &m, &n, &desc->method, (const void *)&notes, &after};
    return tgblas_launch(device, &kernel, grid, arguments);
}

#endif
