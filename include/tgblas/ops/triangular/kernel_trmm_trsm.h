/* The kernel for trmm and trsm that touches the triangle alone. cuBLAS fills the other one with
 * zeros and multiplies by them, so one infinity turns its whole column to NaN. This is quick for a
 * small triangle; after cuBLAS has done a large one, it does again the columns that are not finite.
 */
#ifndef TGBLAS_OPS_TRIANGULAR_KERNEL_TRMM_TRSM_H
#define TGBLAS_OPS_TRIANGULAR_KERNEL_TRMM_TRSM_H

#include "../../backend/cuda/jit/launcher.h"

/* A team of LANES threads takes a run of columns, and each of them one row of a band. */
TGBLAS_SOURCE(tgblas_triangle_source, {
    enum { TO, A, B, ALPHA };
    using T = Operand<TO>;
    constexpr int KNOWN = SOLVES ? TO : B;

    float from_lane(float a, int lane) { return __shfl_sync(~0U, a, lane, LANES); }
    double from_lane(double a, int lane) { return __shfl_sync(~0U, a, lane, LANES); }
    template <class R> Complex<R> from_lane(Complex<R> a, int lane) {
        return {from_lane(a.re, lane), from_lane(a.im, lane)};
    }

    /* Whether its square is near the end of the range, so that a plain complex division fails. */
    bool is_extreme(T a) {
        constexpr double FAR = sizeof(Real<T>) == 4 ? 0x1p60 : 0x1p500;
        const Real<T> size = fabs(re(a)) + fabs(im(a));
        return size > Real<T>(FAR) || size < Real<T>(1 / FAR);
    }

    /* The columns [first, end) of matrix k. A team past the last one has none, but keeps step. */
    struct Run {
        int64_t first, end, k;
        int steps;
    };

    /* A solve takes the bands from the top, and needs those that are done. A product takes them
     * from the bottom, and needs those that are not. Either way it can work in place. */
    void do_band(const Operands &operands, int64_t n, int64_t below, int64_t top, const Run &run,
                 bool unit) {
        const int lane = int(threadIdx.x % LANES), width = int(min(n - top, int64_t(LANES)));
        const int64_t i = top + lane, gap = operands.of[A].stride[1];
        const bool has_row = i < n && run.first < run.end;
        const T alpha = operands.value<ALPHA>(has_row ? run.k : 0),
                *a = has_row ? operands.at<A>(i, 0, run.k) : nullptr;
        const auto reaches = [&](int64_t p) { return !NARROW || i - p <= below; };
        const auto term = [&](T stored) {
            return operands.maybe_conj<A>(stored) * Real<T>(SOLVES ? -1 : 1);
        };

        /* Each thread's own row of the square on the diagonal. In registers, the loop over it would
         * have to be unrolled, and fetching that much code takes longer than running it. */
        __shared__ T rows[LANES][THREADS];
        for (int p = 0; p < lane && has_row; p++)
            start_copy_if(reaches(top + p), rows[p], int(threadIdx.x), a + (top + p) * gap);
        const T diagonal = has_row && !unit ? operands.maybe_conj<A>(a[i * gap]) : convert<T>(1.0F);
        finish_copies();

        for (int64_t j = run.first; j < run.first + run.steps; j++) {
            const bool active = has_row && j < run.end;
            T own = active ? *operands.at<B>(i, j, run.k) : T();
            T sum = SOLVES ? own * alpha : unit ? own : own * diagonal;
            for (int64_t p = NARROW && i > below ? (i - below) / 8 * 8 : 0; p < top && active;
                 p += 8) {
                T from_a[8] = {}, x[8] = {};
                UNROLL
                for (int u = 0; u < 8; u++)
                    if (reaches(p + u))
                        from_a[u] = a[(p + u) * gap], x[u] = *operands.at<KNOWN>(p + u, j, run.k);
                UNROLL
                for (int u = 0; u < 8; u++) sum = add_product(sum, term(from_a[u]), x[u]);
            }
            for (int p = 0; p < width; p++) {
                const T from_a = rows[p][threadIdx.x];
                T x = from_lane(SOLVES ? sum : own, p);
                if (SOLVES && !unit) x = x / from_lane(diagonal, p);
                if (lane == p) own = x;
                if (lane > p && reaches(top + p)) sum = add_product(sum, term(from_a), x);
            }
            if (active)
                *operands.at<TO>(i, j, run.k) = is_zero(alpha) ? T() : SOLVES ? own : sum * alpha;
        }
        __syncwarp();
    }

    extern "C" __global__ void kernel(const Operands operands, int64_t n, int64_t columns,
                                      int64_t count, int64_t below, int steps, bool unit) {
        const int64_t team = (int64_t(blockIdx.x) * THREADS + threadIdx.x) / LANES,
                      teams = (columns + steps - 1) / steps;
        const Run run = {team % teams * steps, team / teams < count ? columns : 0, team / teams,
                         steps};
        if (MENDS) {          /* a team is a warp */
            Real<T> zero = 0; /* unless something is wrong */
            const auto look = [&](int64_t i, int64_t j) {
                const T result = *operands.at<TO>(i, j, run.k);
                zero += re(result) * 0 + im(result) * 0;
            };
            const int64_t lane = threadIdx.x % LANES, end = min(run.first + steps, run.end);
            if (BY_ROWS && run.first + lane % 8 < end) {
                _Pragma("unroll 8")
                for (int64_t i = lane / 8; i < n; i += LANES / 8) look(i, run.first + lane % 8);
            }
            for (int64_t i = lane; i < n && run.end; i += LANES) {
                _Pragma("unroll 8")
                for (int64_t j = run.first; j < end && !BY_ROWS; j++) look(i, j);
                if (SOLVES && is_complex<T> && !unit)
                    zero += Real<T>(is_extreme(*operands.at<A>(i, i, run.k)));
            }
            if (!__any_sync(~0U, zero != 0)) return;
            bool all_nan = SOLVES && !NARROW && !is_zero(operands.value<ALPHA>(run.k));
            for (int64_t j = run.first; j < end && all_nan; j++) {
                const T top = *operands.at<B>(0, j, run.k);
                all_nan = re(top) != re(top) && (!is_complex<T> || im(top) != im(top));
            }
            if (all_nan) return; /* such a column is all NaN, by cuBLAS too */
        }
        const int64_t last = (n - 1) / LANES * LANES;
        for (int64_t top = 0; top <= last; top += LANES)
            do_band(operands, n, below, SOLVES ? top : last - top, run, unit);
    }
})

static inline cublasStatus_t tgblas_run_triangle(tgblas_device *device,
                                                 const tgblas_triangle_desc *desc) {
    const int32_t threads = 64, lanes = desc->is_fix_up || desc->n > 16 ? 32 : desc->n > 8 ? 16 : 8;
    /* Once there are enough teams to fill the GPU, each uses its rows for several columns. */
    const int64_t enough = 1024 * (int64_t)tgblas_multiprocessor_count(device) / lanes;
    const int64_t most = !desc->is_fix_up ? 16 : desc->n <= 256 ? 8 : 1;
    const int32_t steps = (int32_t)tgblas_min(tgblas_min(desc->columns, most),
                                              1 + desc->columns * desc->count / enough);
    const char *const fragments[] = {tgblas_triangle_source()};
    const tgblas_constant constants[] = {
        {"THREADS", threads},
        {"LANES", lanes},
        {"SOLVES", desc->solves},
        {"MENDS", desc->is_fix_up},
        {"BY_ROWS", desc->is_fix_up && steps == 8 && tgblas_abs(desc->to.stride[1]) == 1},
        {"NARROW", desc->below < desc->n - 1}};
    const tgblas_operand operands[] = {desc->to, desc->a, desc->b, desc->alpha};
    const tgblas_kernel kernel = {"triangle", TGBLAS_LIST(fragments), TGBLAS_LIST(constants),
                                  TGBLAS_LIST(operands), NULL};
    const tgblas_grid grid = {
        tgblas_ceil_div(tgblas_ceil_div(desc->columns, steps) * desc->count * lanes, threads),
        (uint32_t)threads, 1};
    const void *arguments[] = {operands,     &desc->n, &desc->columns, &desc->count,
                               &desc->below, &steps,   &desc->unit};
    return tgblas_launch(device, &kernel, grid, arguments);
}

#endif
