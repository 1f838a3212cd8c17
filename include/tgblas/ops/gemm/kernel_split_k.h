/* The kernel for a small product of long factors, such as A^H B where both are tall. The factors
 * are cut into stretches of K terms, which their blocks take in turn. Each block leaves its part of
 * every sum. */
#ifndef TGBLAS_OPS_GEMM_KERNEL_SPLIT_K_H
#define TGBLAS_OPS_GEMM_KERNEL_SPLIT_K_H

#include "kernel_register_tile.h"

/* SLICES neighbouring squares of threads have the same tasks. They take turns at runs of terms,
 * which keeps them in different banks. The next stretch loads while this one is multiplied. */
TGBLAS_SOURCE(tgblas_split_k_gemm_source, {
    /* Shared memory serves AT_ONCE squares in a cycle. */
    constexpr unsigned BANKS = 128 / sizeof(T),
                       AT_ONCE = (BANKS == 32 ? 32 : BANKS * SIDE) / SQUARE,
                       RUN = BANKS / const_min(SLICES, AT_ONCE), ROUND = RUN * SLICES;

    extern "C" __global__ void __launch_bounds__(THREADS, 4)
        kernel(const Operands operands, tgblas_real_sizes sizes, int64_t k, unsigned parts) {
        __shared__ Factors factors[2];
        const unsigned number = threadIdx.x / (SQUARE * SLICES) * SQUARE + threadIdx.x % SQUARE,
                       slice = threadIdx.x / SQUARE % SLICES, item = blockIdx.x / parts,
                       part = blockIdx.x % parts;
        const bool has_task = number < DOWN * ACROSS;
        Task task(number);
        int64_t next = int64_t(part) * K;
        for (int side = 0, terms = 0; terms || next < k; side ^= 1, next += int64_t(parts) * K) {
            sizes.k = next < k ? int(min(k - next, int64_t(K))) : 0;
            if (sizes.k) factors[side].load(operands, item, 1, next, sizes);
            const unsigned rest = terms % ROUND,
                           turns = terms / ROUND * RUN + min(rest - min(rest, slice * RUN), RUN);
            _Pragma("unroll (TALL * WIDE > 4 ? 2 : 8)")
            for (unsigned turn = 0; turn < turns && has_task; turn++)
                task.add(factors[side ^ 1], 0,
                         {0, int(turn / RUN * ROUND + slice * RUN + turn % RUN)});
            terms = sizes.k;
            finish_copies();
            __syncthreads();
        }
        task.each([&](int i, int j, T sum, T) {
            UNROLL
            for (int by = SLICES / 2; by > 0; by /= 2)
                sum = sum + shuffle_xor(sum, by * int(SQUARE));
            if (has_task && slice == 0 && i < sizes.m && j < sizes.n)
                operands.at<C>(i, j, item)[part] = sum;
        });
    }
})

TGBLAS_COLD cublasStatus_t tgblas_run_split_k_gemm(tgblas_device *device,
                                                   const tgblas_gemm_desc *desc) {
    const tgblas_real_sizes sizes = {(int32_t)desc->m, (int32_t)desc->n, 0};
    const uint32_t parts = (uint32_t)desc->parts;
    const int64_t m = tgblas_size_class(desc->m), n = tgblas_size_class(desc->n),
                  size = tgblas_size_of(desc->c.type);
    const bool one_factor = tgblas_has_one_factor(desc);
    /* The bandwidth of shared memory limits it, so a task's sums fill up to 72 registers. Of a
     * triangle, about half are left out. */
    const int32_t threads = 128;
    tgblas_tasks tasks = {1, 1};
    tgblas_cut_tasks(&tasks, m, n, 16, 4);
    tgblas_cut_tasks(&tasks, m, n, (desc->structure ? 576 : 288) / size, threads);
    const int32_t slices = (int32_t)tgblas_min(threads / (tasks.down * tasks.across), 32);
    int32_t stretch = 4096;
    while (stretch * ((m | 1) + (one_factor ? 0 : n | 1)) * size > 20 << 10) stretch /= 2;

    tgblas_operand operands[] = TGBLAS_GEMM_OPERANDS(desc);
    if (one_factor) operands[2].layout = TGBLAS_TILE_UNUSED;
    tgblas_choose_tile_layout(&operands[1], m, stretch);
    tgblas_choose_tile_layout(&operands[2], stretch, n);
    for (int32_t i = 1; i <= 2; i++)
        operands[i].layout |= TGBLAS_TILE_BROADCAST; /* a block has one */

    const char *const fragments[] = {TGBLAS_GEMM_TILE_FRAGMENTS, tgblas_split_k_gemm_source()};
    const tgblas_constant constants[] = {
        tgblas_index_for_tiles(operands, m, n, stretch, 1),
        {"M", (int32_t)m},
        {"N", (int32_t)n},
        {"K", stretch},
        {"STRUCTURE", desc->structure},
        {"MATRICES_PER_BLOCK", 1},
        {"THREADS", threads},
        {"PADDED", true},
        {"COPY_TILES", true},
        {"SQUARES", slices <= 8},
        {"DOWN", tasks.down},
        {"ACROSS", tasks.across},
        {"SLICES", slices},
    };
    const tgblas_kernel kernel = {"split-K gemm", TGBLAS_LIST(fragments), TGBLAS_LIST(constants),
                                  TGBLAS_LIST(operands), NULL};
    const tgblas_grid grid = {desc->count * parts, (uint32_t)threads, 1};
    const void *arguments[] = {operands, &sizes, &desc->k, &parts};
    return tgblas_launch(device, &kernel, grid, arguments);
}

#endif
