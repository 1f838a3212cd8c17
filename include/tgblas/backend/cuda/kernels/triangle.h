/* The kernel for trmm and trsm that touches the triangle alone. cuBLAS fills the other one with
 * zeros and multiplies by them, so one infinity turns its whole column to NaN. This is quick for a
 * small triangle; after cuBLAS has done a large one, it does again the columns that are not finite.
 */
#ifndef TGBLAS_BACKEND_CUDA_KERNELS_TRIANGLE_H
#define TGBLAS_BACKEND_CUDA_KERNELS_TRIANGLE_H

#include "../launcher.h"

/* A team of LANES threads takes a column, and each of them one row of a band. */
TGBLAS_SOURCE(tgblas_triangle_source, {
    enum { TO, A, B, ALPHA };
    using T = Operand<TO>;

    float from_lane(float a, int lane) { return __shfl_sync(~0U, a, lane, LANES); }
    double from_lane(double a, int lane) { return __shfl_sync(~0U, a, lane, LANES); }
    template <class R> Complex<R> from_lane(Complex<R> a, int lane) {
        return {from_lane(a.re, lane), from_lane(a.im, lane)};
    }

    /* A solve takes the bands from the top, and needs those that are done. A product takes them
     * from the bottom, and needs those that are not. Either way it can work in place. */
    void do_band(const Operands &operands, int64_t n, int64_t band, int64_t j, int64_t k, bool unit,
                 bool active) {
        const int lane = int(threadIdx.x % LANES);
        const int64_t top = band * LANES, i = top + lane;
        active &= i < n;
        const auto term = [&](int64_t p) {
            const T a = operands.seen<A>(*operands.at<A>(i, p, k));
            return SOLVES && p != i ? a * Real<T>(-1) : a;
        };
        T row[LANES], own = active ? *operands.at<B>(i, j, k) : T();
        UNROLL
        for (int p = 0; p < LANES; p++) row[p] = active && p < lane + !unit ? term(top + p) : T();

        T sum = SOLVES ? own * operands.value<ALPHA>() : T();
        for (int64_t p = 0; p < top && active; p++)
            sum = add_product(sum, term(p),
                              SOLVES ? *operands.at<TO>(p, j, k) : *operands.at<B>(p, j, k));
        UNROLL
        for (int p = 0; p < LANES; p++) {
            if (top + p >= n) break;
            if (lane == p && active && SOLVES) own = unit ? sum : sum / row[p];
            if (lane == p && !SOLVES) sum = unit ? sum + own : add_product(sum, row[p], own);
            const T x = from_lane(own, p);
            if (lane > p) sum = add_product(sum, row[p], x);
        }
        if (active) *operands.at<TO>(i, j, k) = SOLVES ? own : sum * operands.value<ALPHA>();
        __syncwarp();
    }

    extern "C" __global__ void kernel(const Operands operands, int64_t n, int64_t columns,
                                      int64_t count, bool unit) {
        const int64_t team = (int64_t(blockIdx.x) * blockDim.x + threadIdx.x) / LANES,
                      j = team % columns, k = team / columns;
        if (MENDS) {          /* a team is a warp */
            Real<T> zero = 0; /* or NaN */
            for (int64_t i = threadIdx.x % LANES; i < n && k < count; i += LANES) {
                const T result = *operands.at<TO>(i, j, k);
                zero += re(result) * 0 + im(result) * 0;
            }
            if (!__any_sync(~0U, zero != 0)) return;
        }
        const int64_t bands = (n + LANES - 1) / LANES;
        for (int64_t turn = 0; turn < bands; turn++)
            do_band(operands, n, SOLVES ? turn : bands - 1 - turn, j, k, unit, k < count);
    }
})

static inline cublasStatus_t tgblas_device_triangle(tgblas_device *device,
                                                    const tgblas_triangle_work *work) {
    const int32_t lanes = work->n <= 8 && !work->mends ? 8 : 32;
    const char *const pieces[] = {tgblas_triangle_source()};
    const tgblas_constant constants[] = {
        {"LANES", lanes}, {"SOLVES", work->solves}, {"MENDS", work->mends}};
    const tgblas_lattice operands[] = {work->to, work->a, work->b, work->alpha};
    const tgblas_kernel kernel = {"triangle", TGBLAS_LIST(pieces), TGBLAS_LIST(constants),
                                  TGBLAS_LIST(operands)};
    const tgblas_grid grid = {tgblas_ceiling(work->columns * work->count * lanes, 128), 128, 1};
    const void *arguments[] = {operands, &work->n, &work->columns, &work->count, &work->unit};
    return tgblas_launch(device, &kernel, grid, arguments);
}

#endif
