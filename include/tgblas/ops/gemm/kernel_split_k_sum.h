/* The second launch of a split-K gemm, which adds up each element's partial sums, in double. The
 * general reduction kernel could do it, but would add 7 KB of source to every program that
 * multiplies.
 *
 * An element's partial sums are contiguous. Up to a warp of adjacent lanes read them in turn, so
 * the loads are coalesced, and then add their results by shuffles. */
#ifndef TGBLAS_OPS_GEMM_KERNEL_SPLIT_K_SUM_H
#define TGBLAS_OPS_GEMM_KERNEL_SPLIT_K_SUM_H

#include "../../backend/cuda/jit/launcher.h"

TGBLAS_SOURCE(tgblas_split_k_sum_source, {
    /* The unroll factor: enough loads in flight to read the usual number of splits at once. */
    constexpr int ILP = 20;

    /* Each element has 2^shift lanes. */
    extern "C" __global__ void kernel(const Operands operands, int64_t elements, int splits,
                                      int shift) {
        using T = Operand<0>;
        const int64_t e = (int64_t(blockIdx.x) * blockDim.x + threadIdx.x) >> shift;
        const int lanes = 1 << shift, lane = int(threadIdx.x) & (lanes - 1);
        cuDoubleComplex sum = {}; /* for a real type, the imaginary part is dead code */
        _Pragma("unroll 1")
        for (int first = lane; first < splits && e < elements; first += ILP * lanes) {
            const T *partial = operands.at<1>(0, e, 0);
            T x[ILP] = {};
            UNROLL
            for (int u = 0, s = first; u < ILP; u++, s += lanes)
                if (s < splits) x[u] = partial[s];
            UNROLL
            for (int u = 0; u < ILP; u++) sum = sum + convert<cuDoubleComplex>(x[u]);
        }
        for (int mask = lanes / 2; mask > 0; mask /= 2) sum = sum + shuffle_xor(sum, mask);
        if (lane == 0 && e < elements) *operands.at<0>(e, 0, 0) = convert<T>(sum);
    }
})

/* Column e of `partial` has the partial sums of sums[e]. */
typedef struct {
    tgblas_type type;
    void *sums, *partial;
    int64_t elements, splits;
} tgblas_split_k_sum_desc;

static inline cublasStatus_t tgblas_run_split_k_sum(tgblas_device *device,
                                                    const tgblas_split_k_sum_desc *desc) {
    const int32_t splits = (int32_t)desc->splits,
                  lanes = (int32_t)tgblas_min(
                      tgblas_next_power_of_two(splits / TGBLAS_SPLIT_K_SUM_TERMS_PER_LANE), 32);
    const int32_t shift = TGBLAS_TRAILING_ZEROS((uint32_t)lanes);
    const char *const fragments[] = {tgblas_shuffle_source(), tgblas_split_k_sum_source()};
    const tgblas_operand operands[] = {
        tgblas_strided_operand(desc->type, desc->sums, 1, 0, 0),
        tgblas_strided_operand(desc->type, desc->partial, 1, splits, 0)};
    const tgblas_kernel kernel = {
        "split-K sum", TGBLAS_LIST(fragments), NULL, 0, TGBLAS_LIST(operands), NULL};
    const tgblas_grid grid = {tgblas_ceil_div(desc->elements * lanes, TGBLAS_SPLIT_K_THREADS),
                              TGBLAS_SPLIT_K_THREADS, 1, 0};
    const void *arguments[] = {operands, &desc->elements, &splits, &shift};
    return tgblas_launch(device, &kernel, grid, arguments);
}

#endif
