/* The product kernel that serves every shape, with a thread for each element. It is for a few small
 * products, which take as long as their launch however they are done, and for products with one
 * term or none, which are elementwise work. */
#ifndef TGBLAS_OPS_GEMM_KERNEL_GENERIC_H
#define TGBLAS_OPS_GEMM_KERNEL_GENERIC_H

#include "kernel_structure.h"

TGBLAS_SOURCE(tgblas_generic_gemm_source, {
    constexpr bool KNOWS_TERMS = RUN > 1;

    T sum_at(const Operands &operands, int structure, Index i, Index j, Index item, int k) {
        const auto stored = [&](Index row, Index col) { return read<A>(operands, row, col, item); };
        if (structure & TGBLAS_NO_B)
            return is_in_a(structure, i, j) ? element_of_a(structure, i, j, stored) : T();
        T sum = {};
        _Pragma("unroll 8")
        for (Index l = 0; l < (KNOWS_TERMS ? TERMS : k); l++)
            if (is_in_a(structure, i, l))
                sum = add_product(sum, element_of_a(structure, i, l, stored),
                                  read<B>(operands, l, j, item));
        return sum;
    }

    /* A thread takes RUN elements of a row. In place of one that c lacks it repeats the
     * nearest, so that no branch parts the loads. */
    extern "C" __global__ void kernel(const Operands operands, tgblas_divisor rows,
                                      tgblas_divisor runs, int64_t cols, int k, int64_t count,
                                      int structure) {
        structure = (structure & POSSIBLE) | CERTAIN;
        unsigned rest = blockIdx.x * blockDim.x + threadIdx.x;
        const Index i = Index(divide(rest, rows)), first = Index(divide(rest, runs)) * RUN,
                    item = Index(rest);
        const Index lowest = structure & TGBLAS_C_UPPER ? i : 0,
                    highest = structure & TGBLAS_C_LOWER ? i : Index(cols) - 1;
        if (item >= count || first > highest || first + RUN <= lowest) return;
        const Scalars by(operands, item);
        T sum[RUN] = {}, mirror[RUN] = {}, c[RUN] = {};
        UNROLL
        for (int u = 0; u < RUN; u++) {
            const Index j = first + u < lowest ? lowest : min(first + u, highest);
            if (!is_zero(by.beta)) c[u] = widen(*operands.at<C, Index>(i, j, item));
            sum[u] = sum_at(operands, structure, i, j, item, k);
            if (structure & TGBLAS_RANK_2K) mirror[u] = sum_at(operands, structure, j, i, item, k);
        }
        UNROLL
        for (int u = 0; u < RUN; u++) {
            const Index j = first + u;
            if (j < lowest || j > highest || (i == j && by.keep_diagonal(structure))) continue;
            const Operand<C> result = by.outcome(structure, i == j, sum[u], mirror[u], c[u]);
            *operands.at<C, Index>(i, j, item) = result;
            if (structure & TGBLAS_C_BOTH_TRIANGLES && i != j)
                *operands.at<C, Index>(j, i, item) = conj_if(structure & TGBLAS_HERMITIAN, result);
        }
    }
})

TGBLAS_NOINLINE cublasStatus_t tgblas_run_generic_gemm(tgblas_device *device,
                                                       const tgblas_gemm_desc *desc) {
    const int32_t structure = desc->structure, k = structure & TGBLAS_NO_B ? 0 : (int32_t)desc->k;
    const int32_t run =
        k <= 1 && desc->n >= 4 && desc->m * desc->n * desc->count >= 1 << 16 ? 4 : 1;
    const int64_t threads = desc->m * tgblas_ceil_div(desc->n, run) * desc->count;
    if (threads > INT32_MAX - 256)
        return tgblas_device_error(device, CUBLAS_STATUS_NOT_SUPPORTED,
                                   "it needs too many threads");
    const tgblas_divisor rows = tgblas_divisor_of(desc->m),
                         runs = tgblas_divisor_of(tgblas_ceil_div(desc->n, run));
    /* For little work the compiler is told only what shortens the loops, so that there are few
     * kernels. */
    const int32_t possible = run > 1 ? 0
                                     : (structure & TGBLAS_A_FLAGS ? (int32_t)TGBLAS_A_FLAGS : 0) |
                                           TGBLAS_C_TRIANGLE | TGBLAS_C_BOTH_TRIANGLES |
                                           TGBLAS_HERMITIAN;

    const char *const fragments[] = {TGBLAS_GEMM_FRAGMENTS, tgblas_generic_gemm_source()};
    const tgblas_constant constants[] = {tgblas_index_for(desc),
                                         {"RUN", run},
                                         {"TERMS", run > 1 ? k : 0},
                                         {"POSSIBLE", possible},
                                         {"CERTAIN", structure & ~possible}};
    const tgblas_operand operands[] = TGBLAS_GEMM_OPERANDS(desc);
    const tgblas_kernel kernel = {"generic gemm", TGBLAS_LIST(fragments), TGBLAS_LIST(constants),
                                  TGBLAS_LIST(operands), NULL};
    const uint32_t block = run > 1 ? 256 : 128;
    const tgblas_grid grid = {tgblas_ceil_div(threads, block), block, 1};
    const void *arguments[] = {operands, &rows, &runs, &desc->n, &k, &desc->count, &structure};
    return tgblas_launch(device, &kernel, grid, arguments);
}

#endif
