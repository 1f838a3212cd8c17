/* Reduction across the lanes of a warp, the warps of a block and the blocks of a grid, for the
 * reduction and formula kernels. The partial result may be of any type S that has:
 *
 *   merged(a, b)          the combination of two partial results
 *   shuffle_xor(s, mask)  the partial result of lane (this lane ^ mask)
 *
 * The launcher sets the constant MAX_BLOCKS to TGBLAS_MAX_BLOCKS_PER_REDUCTION. */
#ifndef TGBLAS_BACKEND_CUDA_JIT_BLOCK_REDUCE_H
#define TGBLAS_BACKEND_CUDA_JIT_BLOCK_REDUCE_H

#include "../../../types/source.h"

/* The most blocks in a grid whose blocks combine their results. It sizes the static device arrays
 * of counters and partial results. */
enum { TGBLAS_MAX_BLOCKS_PER_REDUCTION = 1024 };

TGBLAS_SOURCE(tgblas_block_reduce_source, {
    /* Butterfly all-reduce over each aligned group of `lanes` lanes, a power of two, or over the
     * warp if `lanes` is larger. */
    template <class S> __forceinline__ S warp_reduce(S s, int lanes) {
        UNROLL
        for (int mask = 16; mask > 0; mask /= 2)
            if (mask < lanes) s = merged(s, shuffle_xor(s, mask));
        return s;
    }

    /* All-reduce over the threads that have the same threadIdx.y. `width` is blockDim.x, a power of
     * two. Above 32 it uses barriers, so the whole block must call it. */
    template <class S> __forceinline__ S block_reduce(S s, int width) {
        __shared__ S of_warp[32];
        s = warp_reduce(s, width);
        if (width <= 32) return s;
        const int warps = width / 32, first = int(threadIdx.y) * warps;
        __syncthreads();
        if (threadIdx.x % 32 == 0) of_warp[first + threadIdx.x / 32] = s;
        __syncthreads();
        return warp_reduce(of_warp[first + (threadIdx.x & (warps - 1))], warps);
    }

    /* Counts the blocks that have finished each reduction. atomicInc wraps a counter back to 0 for
     * the next launch. Launches that use the counters must not overlap, so their launcher calls
     * tgblas_device_fence first. The formula launcher does so through tgblas_workspace. */
    __device__ unsigned arrived[MAX_BLOCKS];

    /* Whether this block is the last to arrive of the `blocks` that work on reduction k. If so, all
     * that the others wrote before their own call is visible to it. The whole block must call it.
     */
    __forceinline__ bool arrives_last(unsigned k, unsigned blocks) {
        bool last = false;
        __syncthreads();
        if (threadIdx.x == 0 && threadIdx.y == 0) {
            __threadfence();
            last = atomicInc(&arrived[k], blocks - 1) == blocks - 1;
            __threadfence();
        }
        return __syncthreads_or(last);
    }
})

#endif
