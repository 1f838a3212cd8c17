/* The product kernel that serves every shape, with a thread for each element. It is for a few small
 * products, which take as long as their launch however they are done, and for products with one
 * term or none, which are elementwise work. */
#ifndef TGBLAS_OPS_GEMM_KERNEL_GENERIC_H
#define TGBLAS_OPS_GEMM_KERNEL_GENERIC_H

#include "kernel_structure.h"

TGBLAS_SOURCE(tgblas_any_product_source, {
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
            if (structure & TGBLAS_TWICE) mirror[u] = sum_at(operands, structure, j, i, item, k);
        }
        UNROLL
        for (int u = 0; u < RUN; u++) {
            const Index j = first + u;
            if (j < lowest || j > highest || (i == j && by.keep_diagonal(structure))) continue;
            const Operand<C> result = by.outcome(structure, i == j, sum[u], mirror[u], c[u]);
            *operands.at<C, Index>(i, j, item) = result;
            if (structure & TGBLAS_C_MIRRORED && i != j)
                *operands.at<C, Index>(j, i, item) = conj_if(structure & TGBLAS_HERMITIAN, result);
        }
    }
})

TGBLAS_OUTLINED cublasStatus_t tgblas_device_any_product(tgblas_device *device,
                                                         const tgblas_product_work *work) {
    const int32_t structure = work->structure, k = structure & TGBLAS_NO_B ? 0 : (int32_t)work->k;
    const int32_t run =
        k <= 1 && work->n >= 4 && work->m * work->n * work->count >= 1 << 16 ? 4 : 1;
    const int64_t threads = work->m * tgblas_ceiling(work->n, run) * work->count;
    if (threads > INT32_MAX - 256)
        return tgblas_device_refuse(device, CUBLAS_STATUS_NOT_SUPPORTED,
                                    "it needs too many threads");
    const tgblas_divisor rows = tgblas_divisor_of(work->m),
                         runs = tgblas_divisor_of(tgblas_ceiling(work->n, run));
    /* For little work the compiler is told only what shortens the loops, so that there are few
     * kernels. */
    const int32_t possible = run > 1 ? 0
                                     : (structure & TGBLAS_OF_A ? (int32_t)TGBLAS_OF_A : 0) |
                                           TGBLAS_OF_C | TGBLAS_C_MIRRORED | TGBLAS_HERMITIAN;

    const char *const pieces[] = {TGBLAS_PRODUCT_PIECES, tgblas_any_product_source()};
    const tgblas_constant constants[] = {tgblas_index_for(work),
                                         {"RUN", run},
                                         {"TERMS", run > 1 ? k : 0},
                                         {"POSSIBLE", possible},
                                         {"CERTAIN", structure & ~possible}};
    const tgblas_lattice operands[] = TGBLAS_PRODUCT_OPERANDS(work);
    const tgblas_kernel kernel = {"any product", TGBLAS_LIST(pieces), TGBLAS_LIST(constants),
                                  TGBLAS_LIST(operands), NULL};
    const uint32_t block = run > 1 ? 256 : 128;
    const tgblas_grid grid = {tgblas_ceiling(threads, block), block, 1};
    const void *arguments[] = {operands, &rows, &runs, &work->n, &k, &work->count, &structure};
    return tgblas_launch(device, &kernel, grid, arguments);
}

#endif
