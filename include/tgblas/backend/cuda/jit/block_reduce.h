/* Merging what the threads of a reduction know. A state S needs merged(a, b), and exchanged(s, by),
 * which gives the state of the lane whose number differs in the bits `by`. */
#ifndef TGBLAS_BACKEND_CUDA_JIT_BLOCK_REDUCE_H
#define TGBLAS_BACKEND_CUDA_JIT_BLOCK_REDUCE_H

#include "../../../types/source.h"

/* At most so many blocks take part in reductions that they share. Kernels know it as MOST_PARTS. */
enum { TGBLAS_MAX_BLOCKS_PER_REDUCTION = 1024 };

TGBLAS_SOURCE(tgblas_merge_source, {
    template <class S> __forceinline__ S over_lanes(S s, int lanes) {
        UNROLL
        for (int by = 16; by > 0; by /= 2)
            if (by < lanes) s = merged(s, shuffle_xor(s, by));
        return s;
    }

    /* Each thread gets the state of its row of the block. `width` is blockDim.x, a power of two. */
    template <class S> __forceinline__ S over_row(S s, int width) {
        __shared__ S of_warp[32];
        s = over_lanes(s, width);
        if (width <= 32) return s;
        const int warps = width / 32, first = int(threadIdx.y) * warps;
        __syncthreads();
        if (threadIdx.x % 32 == 0) of_warp[first + threadIdx.x / 32] = s;
        __syncthreads();
        return over_lanes(of_warp[first + (threadIdx.x & (warps - 1))], warps);
    }

    /* Each counter wraps back to 0. A context's launches take turns with them. */
    __device__ unsigned arrived[MOST_PARTS];

    /* Whether this block is the last of the `parts` that share counter k. If so, it sees what the
     * others wrote before they came here. */
    __forceinline__ bool arrives_last(unsigned k, unsigned parts) {
        bool last = false;
        __syncthreads();
        if (threadIdx.x == 0 && threadIdx.y == 0) {
            __threadfence();
            last = atomicInc(&arrived[k], parts - 1) == parts - 1;
            __threadfence();
        }
        return __syncthreads_or(last);
    }
})

#endif
