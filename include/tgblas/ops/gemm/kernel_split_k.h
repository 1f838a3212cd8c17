/* The split-K gemm kernel, for small m and n and a long k, such as A^H B with both matrices tall.
 * cuBLAS's tiles are mostly empty for so small a c, and its syrk does not split k among blocks.
 *
 * k is cut into k-tiles of length K. Each product has `splits` thread blocks, and block s takes
 * k-tiles s, s + splits, ... It writes its partial sums, without alpha or beta, to c(i, j)[s]. The
 * caller then adds those up with kernel_split_k_sum.h.
 *
 * A block double-buffers its k-tiles in shared memory: the next loads while this one is multiplied.
 * One product needs fewer lanes than a block has threads, so the block is SLICES thread groups,
 * which divide each k-tile among them (sliced-K). Each has its own register tiles for all of c; see
 * kernel_register_tile.h. threadIdx.x runs over the lanes of a quad, then over the slices, then
 * over the quads, so the slices of a quad are in one warp and are added at the end by shuffles.
 *
 * The compile-time constants are those of backend/cuda/jit/tiles.h and kernel_register_tile.h, and:
 *
 *   SLICES  thread groups in a block, a power of two up to 32
 *   BLOCKS  resident blocks on a multiprocessor, for which the compiler must leave registers */
#ifndef TGBLAS_OPS_GEMM_KERNEL_SPLIT_K_H
#define TGBLAS_OPS_GEMM_KERNEL_SPLIT_K_H

#include "kernel_register_tile.h"

TGBLAS_SOURCE(tgblas_split_k_gemm_source, {
    /* A k-tile is dealt to the slices round-robin, CHUNK values of k at a time. The banks of shared
     * memory are BANKS elements wide, and serve PER_CYCLE quads in a cycle. CHUNK puts the slices
     * that are served together in different banks. */
    constexpr unsigned BANKS = 128 / sizeof(T),
                       PER_CYCLE = (BANKS == 32 ? 32 : BANKS * SIDE) / QUAD,
                       CHUNK = BANKS / const_min(SLICES, PER_CYCLE), PERIOD = CHUNK * SLICES;

    extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS)
        kernel(const Operands operands, tgblas_mnk size, int64_t k, unsigned splits) {
        __shared__ TilesAB ab[2];
        const unsigned lane = threadIdx.x / (QUAD * SLICES) * QUAD + threadIdx.x % QUAD,
                       slice = threadIdx.x / QUAD % SLICES, batch = blockIdx.x / splits,
                       split = blockIdx.x % splits;
        const bool active = lane < LANES_M * LANES_N; /* the other threads only copy */
        RegTile acc(lane);

        /* Each iteration starts to load the k-tile at k0 into ab[buf], and multiplies the previous
         * one, of length `ready`, from the other buffer. */
        int64_t k0 = int64_t(split) * K;
        for (int buf = 0, ready = 0; ready || k0 < k; buf ^= 1, k0 += int64_t(splits) * K) {
            size.k = k0 < k ? int(min(k - k0, int64_t(K))) : 0;
            if (size.k) ab[buf].load(operands, batch, 1, k0, size);
            /* This slice has a chunk of each whole period, and perhaps a part of the tail. */
            const unsigned tail = ready % PERIOD,
                           iters =
                               ready / PERIOD * CHUNK + min(tail - min(tail, slice * CHUNK), CHUNK);
            _Pragma("unroll (TM * TN > 4 ? 2 : 8)")
            for (unsigned t = 0; t < iters && active; t++)
                acc.add_outer(ab[buf ^ 1], 0,
                              {0, int(t / CHUNK * PERIOD + slice * CHUNK + t % CHUNK)});
            ready = size.k;
            finish_copies();
            __syncthreads();
        }

        /* Add up the slices. */
        acc.for_each([&](int i, int j, T sum, T) {
            UNROLL
            for (int mask = SLICES / 2; mask > 0; mask /= 2)
                sum = sum + shuffle_xor(sum, mask * int(QUAD));
            if (active && slice == 0 && i < size.m && j < size.n)
                operands.at<C>(i, j, batch)[split] = sum;
        });
    }
})

TGBLAS_COLD cublasStatus_t tgblas_run_split_k_gemm(tgblas_device *device,
                                                   const tgblas_gemm_desc *desc) {
    const int64_t m = tgblas_size_bucket(desc->m), n = tgblas_size_bucket(desc->n),
                  bytes = tgblas_size_of(desc->c.type);
    const int64_t register_tile_bytes =
        (desc->structure ? 2 : 1) * (int64_t)TGBLAS_SPLIT_K_REGISTER_TILE_BYTES;
    tgblas_gemm_lanes lanes = {1, 1};
    tgblas_shrink_register_tile(&lanes, m, n, TGBLAS_SPLIT_K_MAX_ELEMENTS_FOR_ONE_LANE,
                                TGBLAS_SPLIT_K_FIRST_LANES);
    tgblas_shrink_register_tile(&lanes, m, n, register_tile_bytes / bytes, TGBLAS_SPLIT_K_THREADS);
    /* All slices of a lane, or of a quad, must be in one warp. */
    const int32_t slices = (int32_t)tgblas_min(TGBLAS_SPLIT_K_THREADS / (lanes.m * lanes.n), 32);
    const bool quads = 4 * slices <= 32;

    const bool b_is_a = tgblas_b_is_a_transposed(desc);
    int32_t k_tile = TGBLAS_SPLIT_K_MAX_K_TILE;
    while (k_tile * ((m | 1) + (b_is_a ? 0 : n | 1)) * bytes > TGBLAS_SPLIT_K_BUFFER_BYTES)
        k_tile /= 2;
    tgblas_operand operands[] = TGBLAS_GEMM_OPERANDS(desc);
    tgblas_operand *const a = &operands[1], *const b = &operands[2];
    if (b_is_a) b->layout = TGBLAS_TILE_NONE;
    tgblas_choose_tile_layout(a, m, k_tile);
    tgblas_choose_tile_layout(b, k_tile, n);
    a->layout |= TGBLAS_TILE_BROADCAST; /* a block works on one product */
    b->layout |= TGBLAS_TILE_BROADCAST;

    const char *const fragments[] = {TGBLAS_GEMM_TILE_FRAGMENTS, tgblas_split_k_gemm_source()};
    const tgblas_constant constants[] = {
        tgblas_index_type(tgblas_gemm_tiles_fit_int32(operands, m, n, k_tile, 1)),
        {"M", (int32_t)m},
        {"N", (int32_t)n},
        {"K", k_tile},
        {"STRUCTURE", desc->structure},
        {"MATRICES_PER_BLOCK", 1},
        {"THREADS", TGBLAS_SPLIT_K_THREADS},
        {"PADDED", true},
        {"FIXED_COPY_MAP", true},
        {"QUADS", quads},
        {"LANES_M", lanes.m},
        {"LANES_N", lanes.n},
        {"SLICES", slices},
        {"BLOCKS", (int32_t)TGBLAS_SPLIT_K_BLOCKS_PER_MULTIPROCESSOR},
    };
    const tgblas_kernel kernel = {"split-K gemm", TGBLAS_LIST(fragments), TGBLAS_LIST(constants),
                                  TGBLAS_LIST(operands), NULL};
    const uint32_t splits = (uint32_t)desc->splits;
    const tgblas_grid grid = {desc->count * splits, TGBLAS_SPLIT_K_THREADS, 1, 0};
    const tgblas_mnk size = {(int32_t)desc->m, (int32_t)desc->n, 0}; /* the kernel sets size.k */
    const void *arguments[] = {operands, &size, &desc->k, &splits};
    return tgblas_launch(device, &kernel, grid, arguments);
}

#endif
