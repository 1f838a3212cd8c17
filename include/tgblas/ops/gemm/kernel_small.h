/* The kernel for a batch of small products. cuBLAS gives each matrix a tile made for large ones, or
 * has no batched routine at all. */
#ifndef TGBLAS_OPS_GEMM_KERNEL_SMALL_H
#define TGBLAS_OPS_GEMM_KERNEL_SMALL_H

#include "kernel_register_tile.h"

/* A scalar's form says whether each matrix has its own. */
TGBLAS_SOURCE(tgblas_small_gemm_source, {
    constexpr int TASKS = DOWN * ACROSS, RUN = STRUCTURE & TGBLAS_A_FLAGS ? DOWN : K;
    constexpr bool MIRRORED = STRUCTURE & TGBLAS_C_BOTH_TRIANGLES;

    T mirror_of(T a) { return conj_if(STRUCTURE & TGBLAS_HERMITIAN, a); }

    extern "C" __global__ void __launch_bounds__(THREADS)
        kernel(const Operands operands, int64_t matrices, tgblas_real_sizes sizes) {
        __shared__ Factors factors;
        __shared__ Tiles<C, M, N> c;
        if (!CUT && M <= SMALL) sizes.m = M;
        if (N <= SMALL) sizes.n = N;
        if (!CUT && K <= SMALL) sizes.k = K;
        const int64_t first = int64_t(blockIdx.x) * MATRICES_PER_BLOCK;
        const int count =
            MATRICES_PER_BLOCK == 1 ? 1 : int(min(matrices - first, int64_t(MATRICES_PER_BLOCK)));
        const auto is_wanted = [](int i, int j) { return is_in_c(STRUCTURE, i, j); };
        factors.load(operands, first, count, 0, sizes);
        const Scalars of_all(operands, 0);
        T *in_c = c.start_of(operands, first);
        if (LAYOUTS[BETA] || !is_zero(of_all.beta))
            c.move<true>(operands, in_c, sizes.m, sizes.n, count, is_wanted);
        finish_copies();
        __syncthreads();

        _Pragma("unroll 1")
        for (unsigned number = threadIdx.x; number < MATRICES_PER_BLOCK * TASKS;
             number += THREADS) {
            const int g = int(SQUARES ? number / TASKS : number % MATRICES_PER_BLOCK);
            if (g >= count) continue;
            const Scalars by =
                LAYOUTS[ALPHA] || LAYOUTS[BETA] ? Scalars(operands, first + g) : of_all;
            Task task(SQUARES ? number % TASKS : number / MATRICES_PER_BLOCK);
            UNROLL
            for (int from = 0; from < K; from += RUN) {
                _Pragma("unroll (RUN < K ? 2 : 4)")
                for (int l = 0; l < min(RUN, sizes.k - from); l++) task.add(factors, g, {from, l});
            }
            T *corner = c.UNUSED ? opaque(operands.at<C>(task.i, task.j, first + g)) : nullptr,
              *opposite = c.UNUSED && MIRRORED ? opaque(operands.at<C>(task.j, task.i, first + g))
                                               : nullptr;
            task.each([&](Parted i, Parted j, T sum, T mirror) {
                const bool on_diagonal = int(i) == int(j);
                const auto outcome = [&](T old) {
                    return by.outcome(STRUCTURE, on_diagonal, sum, mirror, old);
                };
                if (on_diagonal && by.keep_diagonal(STRUCTURE)) return;
                if (MIRRORED && !is_wanted(i, j)) return; /* the task that has (j, i) writes it */
                if (!c.UNUSED && i < M && j < N) {
                    const T result = c(g, i, j) = outcome(c(g, i, j));
                    if (MIRRORED && !on_diagonal) c(g, j, i) = mirror_of(result);
                }
                if (!c.UNUSED || i >= sizes.m || j >= sizes.n || !is_wanted(i, j)) return;
                const Index down = Index(operands.of[C].stride[0]),
                            across = Index(operands.of[C].stride[1]);
                T &to = corner[i.coarse * down + j.coarse * across];
                const T result = to = outcome(is_zero(by.beta) ? T() : to);
                if (MIRRORED && !on_diagonal)
                    opposite[j.coarse * down + i.coarse * across] = mirror_of(result);
            });
        }
        __syncthreads();
        c.move<false>(operands, in_c, sizes.m, sizes.n, count,
                      [&](int i, int j) { return MIRRORED || is_wanted(i, j); });
    }
})

static inline int64_t tgblas_size_to_compile(int64_t size, bool may_grow) {
    return may_grow || size > TGBLAS_SMALL_SIZE ? tgblas_size_class(size) : size;
}

/* The numbers here are those that ran fastest on an H100, of some twenty settings for each size. */
TGBLAS_NOINLINE cublasStatus_t tgblas_run_small_gemm(tgblas_device *device,
                                                     const tgblas_gemm_desc *desc) {
    const tgblas_real_sizes sizes = {(int32_t)desc->m, (int32_t)desc->n, (int32_t)desc->k};
    const int64_t m = tgblas_size_to_compile(desc->m, desc->is_tall_skinny),
                  n = tgblas_size_to_compile(desc->n, false),
                  k = tgblas_size_to_compile(desc->k, desc->is_tall_skinny),
                  size = tgblas_size_of(desc->c.type);

    /* Neighbouring threads share a large c, so that one read of shared memory serves several.
     * Otherwise they have neighbouring matrices. */
    const bool squares = tgblas_min(m, n) > 8, wide = tgblas_max(m, tgblas_max(n, k)) > 16,
               padded = squares || wide;
    const int32_t threads = size == 4 && !padded ? 64 : 128;
    const int64_t tall = wide ? (n == 1 ? 1 : 4) : size == 4 && m % 4 == 0 ? 4 : 2;
    tgblas_tasks tasks = {(int32_t)tgblas_ceil_div(m, tall),
                          (int32_t)tgblas_ceil_div(n, size == 16 ? 2 : 4)};
    if (squares) {
        tasks.down = tasks.across = 4;
        tgblas_cut_tasks(&tasks, m, n, size == 16 ? 15 : size == 8 ? 25 : 28, threads);
    }

    /* Tasks write c straight to memory if they fill its sectors and have enough else to do. */
    tgblas_operand operands[] = TGBLAS_GEMM_OPERANDS(desc);
    const bool one_factor = !desc->is_tall_skinny && tgblas_has_one_factor(desc);
    if (one_factor) operands[2].layout = TGBLAS_TILE_UNUSED;
    if ((size > 4 && !one_factor && tgblas_min(desc->m, desc->n) > (size == 16 ? 12 : 23)) ||
        (m * k + (one_factor ? 0 : k * n) + m * n) * size > 36 << 10)
        operands[0].layout = TGBLAS_TILE_UNUSED;
    const int64_t rows[] = {m, m, k}, cols[] = {n, k, n};
    int64_t bytes[2] = {0, 0}; /* of each product, and of all together */
    for (int32_t i = 0; i < 3; i++) {
        tgblas_choose_tile_layout(&operands[i], rows[i], cols[i]);
        if (!(operands[i].layout & TGBLAS_TILE_UNUSED))
            bytes[!operands[i].stride[2]] += (rows[i] | squares) * (cols[i] | squares) * size;
    }
    for (int32_t i = 3; i < 5; i++) operands[i].layout = operands[i].stride[2] != 0;

    /* Several blocks must fit a multiprocessor, so that they hide each other's waits. */
    const int64_t room = squares ? 40 << 10 : 192 * threads;
    int32_t group = squares ? threads / (tasks.down * tasks.across) : 512;
    while (group > 1 && group * bytes[0] + bytes[1] > room) group /= 2;

    const char *const fragments[] = {TGBLAS_GEMM_TILE_FRAGMENTS, tgblas_small_gemm_source()};
    const tgblas_constant constants[] = {
        tgblas_index_for_tiles(operands, m, n, k, group),
        {"M", (int32_t)m},
        {"N", (int32_t)n},
        {"K", (int32_t)k},
        {"SMALL", TGBLAS_SMALL_SIZE},
        {"CUT", desc->is_tall_skinny},
        {"STRUCTURE", desc->structure},
        {"MATRICES_PER_BLOCK", group},
        {"THREADS", threads},
        {"PADDED", padded},
        {"COPY_TILES", squares || desc->is_tall_skinny},
        {"SQUARES", squares},
        {"DOWN", tasks.down},
        {"ACROSS", tasks.across},
    };
    const tgblas_kernel kernel = {"small gemm", TGBLAS_LIST(fragments), TGBLAS_LIST(constants),
                                  TGBLAS_LIST(operands), NULL};
    const tgblas_grid grid = {tgblas_ceil_div(desc->count, group), (uint32_t)threads, 1};
    const void *arguments[] = {operands, &desc->count, &sizes};
    return tgblas_launch(device, &kernel, grid, arguments);
}

#endif
