/* trsm as a method of the solver kernel; see ops/solver/kernel.h. Each thread group
 * solves one b = alpha L^-1 b in shared memory.
 *
 * tgblas_launch_solver, in ops/solver/cuda.h, sets the constants in capitals. The other names used
 * here come from the sources that it prepends: ops/solver/kernel_group.h and kernel_substitution.h.
 */
#ifndef TGBLAS_OPS_TRIANGULAR_KERNEL_BATCHED_TRSM_H
#define TGBLAS_OPS_TRIANGULAR_KERNEL_BATCHED_TRSM_H

#include "../../types/source.h"

TGBLAS_SOURCE(tgblas_trsm_method_source, {
    struct Method : BasicMethod {
        static constexpr bool LOWER_ONLY = true;

        static int run(const Operands &operands, int64_t item, int, Matrix a, Matrix b, Sizes s) {
            const T alpha = operands.value<EXTRA>(item);
            const bool scales = re(alpha) != 1 || im(alpha) != 0;
            if (scales)
                for_each_element(s.m, s.nrhs, [&](int i, int j) { b(i, j) = b(i, j) * alpha; });
            sync();
            forward_substitute<false>(a, false, s.unit, b, s.n, s.nrhs);
            /* As in BLAS, alpha 0 gives zeros whatever A and B hold. */
            if (scales && is_zero(alpha))
                for_each_element(s.m, s.nrhs, [&](int i, int j) { b(i, j) = T(); });
            return 0;
        }
    };
})

#endif
