/* Computing info from the factors, so that it means the same on every path. No step of a
 * factorisation skips a product with zero, so a NaN or an infinity anywhere in a column reaches its
 * diagonal.
 *
 * Each method supplies its failure tests, as a source fragment that comes before these:
 *
 *     NAN_FILLS_A          whether a failed factorisation's A becomes NaN
 *     pivot_size(a)        a diagonal element fails unless this is a normal number
 *     pivot_tolerance(m)   for the singularity test of a call that factors and solves
 *     is_nearly_singular(a, j, pivot, tolerance)   that test, of column j */
#ifndef TGBLAS_OPS_SOLVER_KERNEL_INFO_H
#define TGBLAS_OPS_SOLVER_KERNEL_INFO_H

#include "kernel_group.h"

TGBLAS_SOURCE(tgblas_failure_source, {
    constexpr bool TESTS_SINGULARITY = FACTOR && SOLVE;

    /* Zero, subnormal, or not finite. x * 0 is 0 for a finite x, and otherwise NaN. */
    bool is_bad_pivot(T a) { return !(pivot_size(a) >= MIN_NORMAL && re(a) * 0 + im(a) * 0 == 0); }

    /* A cheap filter, of a load and an addition for each element of U or R. No multiplier is larger
     * than 2, so a column that passes it passes the exact tests too. NaN and infinity do not pass.
     * `end`, which is at least j, is the loop bound: give a whole warp the same one, to avoid
     * divergence. */
    template <int UNROLL_BY> bool passes_cheap_bound(Matrix a, int j, int end, R tolerance) {
        const R size = pivot_size(a(j, j));
        if constexpr (!TESTS_SINGULARITY) return size > size * 0 + MIN_NORMAL;
        const R above =
            sum_over_rows<UNROLL_BY>(end, [&](int i) { return i < j ? abs1(a(i, j)) : 0; });
        return size > (size + above) * (4 * tolerance) + MIN_NORMAL;
    }

    /* The first column, from 1, for which fails(j) holds, or 0. Ends with a barrier. */
    template <class Test> int first_failure(int n, Test fails) {
        int first = n;
        _Pragma("unroll 1")
        for (int j = lane(); j < first; j += LANES)
            if (fails(j)) first = j;
        first = all_reduce(first, [](int p, int q) { return min(p, q); });
        return first < n ? first + 1 : 0;
    }
})

/* The step COMPUTE_INFO within the fused path. */
TGBLAS_SOURCE(tgblas_fused_info_source, {
    constexpr int FILTER_UNROLL = EXACT ? N : 4;

    /* Returns info, and fills a failed result with NaN, which the substitutions then keep. Little
     * gets past the filter, so the loops after it are not unrolled. */
    int compute_info(Matrix a, Matrix b, Sizes s) {
        if (!COMPUTE_INFO) return 0;
        const R tolerance = pivot_tolerance(s.m);
        bool suspect = false;
        _Pragma("unroll (EXACT ? N : 1)")
        for (int first = 0; first < s.n; first += LANES) {
            const int last = min(first + LANES, s.n) - 1, j = min(first + lane(), last);
            suspect |= !passes_cheap_bound<FILTER_UNROLL>(a, j, last, tolerance);
        }
        if (LANES <= 32) sync();
        if (LANES > 1)
            suspect = LANES > 32 ? __syncthreads_or(suspect) : __any_sync(ALL_LANES, suspect);
        if (!suspect) return 0;

        const int info = first_failure(s.n, [&](int j) {
            return is_bad_pivot(a(j, j)) ||
                   (TESTS_SINGULARITY && is_nearly_singular(a, j, a(j, j), tolerance));
        });
        const Matrix result = SOLVE ? b : a;
        const int columns = !info ? 0 : SOLVE ? s.nrhs : NAN_FILLS_A ? s.n : 0;
        _Pragma("unroll 1")
        for (int j = 0; j < columns; j++) {
            _Pragma("unroll 1")
            for (int i = lane(); i < s.m; i += LANES) result(i, j) = not_a_number();
        }
        sync();
        return info;
    }
})

/* The steps COMPUTE_INFO and ZERO_UPPER as a kernel of their own, for factors of any size in global
 * memory. A thread group is a whole block, and each matrix has `blocks` of them.
 *
 * The singularity test reads all of U or R, so it is a first launch, which spreads the columns over
 * the blocks. It leaves NaN on the diagonal of each column that fails. In the second launch every
 * block reads just the diagonal, and then fills its share of the result. */
TGBLAS_SOURCE(tgblas_info_kernel_source, {
    constexpr int64_t WARPS = LANES / 32;

    /* No other column's test reads this diagonal element. */
    void test_singularity(Matrix a, int j, R tolerance) {
        const T pivot = a(j, j);
        if (passes_cheap_bound<8>(a, j, j, tolerance) || is_bad_pivot(pivot)) return;
        if (is_nearly_singular(a, j, pivot, tolerance) && lane() % COLUMN_LANES == 0)
            a(j, j) = not_a_number();
    }

    /* Writes NaN over a failed result, or else zeros above the diagonal. A warp takes a row or a
     * column, whichever has the smaller stride. Only block 0, which reports, writes a factor's
     * diagonal, so that it finds the true first failure there. */
    void fill(Matrix out, int64_t rows, int64_t cols, bool failed, int block, int blocks) {
        const bool row_major =
            cols > 1 && fabs(double(out.col_stride)) < fabs(double(out.row_stride));
        const int64_t outer_size = row_major ? rows : cols, inner_size = row_major ? cols : rows;
        for (int64_t outer = block * WARPS + lane() / 32; outer < outer_size;
             outer += blocks * WARPS) {
            for (int64_t inner = lane() % 32; inner < inner_size; inner += 32) {
                const int64_t i = row_major ? outer : inner, j = row_major ? inner : outer;
                if (SOLVE || (i < j ? ZERO_UPPER : i > j && failed))
                    out.data[i * out.row_stride + j * out.col_stride] =
                        failed ? not_a_number() : T();
            }
        }
        if (STORE_FACTORS && failed && block == 0)
            parallel_for(0, int(cols), [&](int j) { out(j, j) = not_a_number(); });
    }

    extern "C" __global__ void __launch_bounds__(LANES)
        kernel(const Operands operands, int64_t m, int n, int64_t nrhs, int blocks,
               bool is_singularity_test, tgblas_error_flag error_flag) {
        const int64_t item = blockIdx.x / unsigned(blocks);
        const int block = int(blockIdx.x % unsigned(blocks));
        const Matrix a = global_matrix<A>(operands, item);
        if (TESTS_SINGULARITY && is_singularity_test) {
            const int j = block * (LANES / COLUMN_LANES) + lane() / COLUMN_LANES;
            if (j < n) test_singularity(a, j, pivot_tolerance(m));
            return;
        }
        const int info = first_failure(n, [&](int j) { return is_bad_pivot(a(j, j)); });
        if (FACTOR) report(operands, error_flag, item, block == 0, info);
        if (SOLVE ? info : NAN_FILLS_A && (info || ZERO_UPPER))
            fill(SOLVE ? global_matrix<B>(operands, item) : a, m, SOLVE ? nrhs : n, info, block,
                 blocks);
    }
})

#endif
