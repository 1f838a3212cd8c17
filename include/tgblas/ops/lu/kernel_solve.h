/* getrs as a method of the solver kernel; see ops/solver/kernel.h. One thread group solves one
 * system, with factors and pivots that the user gives. desc.h explains TRANSPOSED.
 *
 * The names used here come from the same sources as in kernel.h, and from its factorisation. */
#ifndef TGBLAS_OPS_LU_KERNEL_SOLVE_H
#define TGBLAS_OPS_LU_KERNEL_SOLVE_H

#include "../../types/source.h"

TGBLAS_SOURCE(tgblas_lu_solve_source, {
    __shared__ int block_pivots[MATRICES_PER_BLOCK * N];

    template <bool TRANSPOSED> struct LuSolve : BasicMethod {
        static constexpr bool CONJUGATES = true;

        /* A pivot index that is out of range is reported, and exchanges nothing. */
        static void load_extra(const Operands &operands, int64_t first, int count, int n,
                               tgblas_error_flag error_flag) {
            for (int e = int(threadIdx.x); e < MATRICES_PER_BLOCK * N; e += THREADS) {
                const int g = e / N, i = e % N;
                const int index = g < count && i < n ? *operands.at<PIVOTS>(i, 0, first + g) : 1;
                const bool is_valid = index >= 1 && index <= n;
                if (!is_valid) raise_error(error_flag);
                block_pivots[e] = is_valid ? index : i + 1;
            }
        }

        static int run(const Operands &, int64_t, int g, Matrix a, Matrix b, Sizes s) {
            constexpr bool CONJUGATED = LAYOUTS[A] & TGBLAS_TILE_CONJUGATED;
            const int offset = g * N;
            const auto exchange = [&](int k) {
                swap_rows(b, s.nrhs, k, block_pivots[offset + k] - 1);
            };
            for (int k = 0; k < s.n && !TRANSPOSED; k++) exchange(k);
            sync();
            const int info = compute_info(a, b, s);
            invert_diagonal(a, s.n);
            forward_substitute(a, CONJUGATED, /*unit=*/!TRANSPOSED, b, s.n, s.nrhs);
            back_substitute(a, CONJUGATED, b, s.n, s.nrhs, /*unit=*/TRANSPOSED);
            for (int k = s.n - 1; k >= 0 && TRANSPOSED; k--) exchange(k);
            return info;
        }
    };
})

#endif
