/* LU with partial pivoting, as a method of the solver kernel; see ops/solver/kernel.h. One
 * thread group factors one matrix, or one panel of a larger matrix, and may go on to solve with it.
 *
 * The factorisation is Crout's, on strips of STRIP columns. For each strip, the lanes first take a
 * row each, and subtract the terms of all earlier columns. Then they pivot and eliminate within the
 * strip. Last they take a column each, to its right, and compute the strip's rows of U. This keeps
 * most sums in registers.
 *
 * tgblas_launch_solver, in ops/solver/cuda.h, sets the constants in capitals. The other names used
 * here come from the sources that it prepends: ops/solver/kernel_group.h, kernel_substitution.h and
 * kernel_info.h. */
#ifndef TGBLAS_OPS_LU_KERNEL_H
#define TGBLAS_OPS_LU_KERNEL_H

#include "../../types/source.h"

/* The failure tests; see ops/solver/kernel_info.h, and desc.h for the singularity test. */
TGBLAS_SOURCE(tgblas_lu_tests_source, {
    constexpr bool NAN_FILLS_A = false;
    R pivot_size(T a) { return abs1(a); }
    R modulus(T a) { return is_complex<T> ? R(hypot(re(a), im(a))) : fabs(re(a)); }
    R pivot_tolerance(int64_t) { return R(SINGLE ? 0x1p-21 : 0x1p-50); }
    bool is_nearly_singular(Matrix a, int j, T pivot, R tolerance) {
        return !(modulus(pivot) > sum_over_rows<1>(j, [&](int k) {
                     return modulus(a(j, k) * (a(k, j) * tolerance));
                 }));
    }
})

/* The factorisation itself, which ops/det uses too. */
TGBLAS_SOURCE(tgblas_lu_factor_source, {
    constexpr int PIVOTS = EXTRA;
    constexpr bool IS_TINY = IN_SMEM && M <= 8;
    /* A single right-hand side is eliminated along with A, which saves the forward substitution. */
    constexpr bool ELIMINATES_RHS = NRHS == 1 && FACTOR && SOLVE;
    constexpr int PIVOT_PITCH = IN_SMEM ? N : 1;

    /* Partial pivoting: the first row, from k down, with the largest |re| + |im| in column k. NaN
     * counts as infinity, so that it reaches the diagonal, where info is read.
     *
     * This rule keeps every multiplier at most 2 in magnitude. The filters before the singularity
     * test rely on that: passes_cheap_bound in ops/solver/kernel_info.h, and its twin in
     * ops/solver/host.h. cuSOLVER and LAPACK do their own partial pivoting, so a change here does
     * not reach the path TGBLAS_SOLVER_LIBRARY. */
    int find_pivot(Matrix a, int m, int k) {
        using Candidate =
            Complex<R>; /* a pair that shuffle_xor can move: re is the magnitude, im the row */
        Candidate best = {-1, 0};
        parallel_for(k, m, [&](int i) {
            const R size = abs1(a(i, k)), key = size == size ? size : __uint_as_float(0x7f800000);
            if (key > best.re) best = {key, R(i)};
        });
        const auto better = [](Candidate p, Candidate q) {
            return q.re > p.re || (q.re == p.re && q.im < p.im) ? q : p;
        };
        return int(all_reduce(best, better).im);
    }

    void swap_rows(Matrix a, int columns, int i, int other) {
        parallel_for(0, columns, [&](int j) { swap_values(a(i, j), a(other, j)); });
    }

    /* Eliminates column k, within a strip that ends at column `end`. If the pivot is zero or
     * subnormal, the column is not scaled.
     */
    void eliminate(Matrix a, int m, int k, int end, Matrix b) {
        const T pivot = a(k, k), b_k = ELIMINATES_RHS ? b(k, 0) : T(),
                inverse = reciprocal(is_negligible(pivot) ? convert<T>(1.0F) : pivot);
        T pivot_row[STRIP] = {};
        UNROLL
        for (int w = 1; w < STRIP; w++)
            if (k + w < end) pivot_row[w] = a(k, k + w);
        eliminate_below(a, m, k, end, inverse, pivot_row, [&](int i, T multiplier) {
            if (ELIMINATES_RHS) b(i, 0) = sub_product(b(i, 0), multiplier, b_k);
        });
    }

    /* The left-looking update of row i of the strip from column `first`:
     * a(i, strip) -= a(i, 0:first) a(0:first, strip). A row of a is a column of its transpose. */
    void update_row(Matrix a, int i, int first, int n) {
        left_looking_update(a.transposed(), /*conjugated=*/false, a.transposed(), i, first, n);
    }

    /* The same update of the strip's rows in column j, and then their solve with L, which gives U.
     */
    void solve_for_u(Matrix a, int j, int first, int n) {
        update_strip</*SOLVES=*/true>(a, /*conjugated=*/false, /*unit=*/true, a, j, first, n);
    }

    /* Exchanges b's rows too. `pivots` may be null. */
    void factor(Matrix a, Matrix b, int *pivots, Sizes s) {
        _Pragma("unroll (IS_TINY ? 2 : 1)")
        for (int first = 0; first < s.n; first += STRIP) {
            const int end = min(first + STRIP, s.n);
            /* The first strip has no earlier columns, so its loop is empty. */
            parallel_for(first, first ? s.m : 0, [&](int i) { update_row(a, i, first, s.n); });
            sync();
            _Pragma("unroll (IS_TINY ? STRIP : 1)")
            for (int k = first; k < first + STRIP; k++) {
                if (k >= s.n) break;
                const int row = find_pivot(a, s.m, k);
                if (pivots && lane() == 0) pivots[k] = s.ipiv_base + row;
                swap_rows(a, s.n, k, row);
                swap_rows(b, s.nrhs, k, row);
                sync();
                eliminate(a, s.m, k, end, b);
            }
            parallel_for(end, s.n, [&](int j) { solve_for_u(a, j, first, s.n); });
            sync();
        }
    }
})

TGBLAS_SOURCE(tgblas_lu_method_source, {
    /* A call that goes on to solve exchanges B's rows as it factors, and needs no list of pivots.
     */
    __shared__ int block_pivots[STORE_FACTORS ? MATRICES_PER_BLOCK * PIVOT_PITCH : 1];

    struct Method : BasicMethod {
        static void store_extra(const Operands &operands, int64_t first, int count, int n) {
            for (int e = int(threadIdx.x); e < count * N && STORE_FACTORS; e += THREADS) {
                const int g = e / PIVOT_PITCH, i = e % PIVOT_PITCH;
                if (i < n) *operands.at<PIVOTS>(i, 0, first + g) = block_pivots[e];
            }
        }

        static int run(const Operands &operands, int64_t item, int g, Matrix a, Matrix b, Sizes s) {
            const int offset = g * N;
            int *pivots = !IN_SMEM        ? operands.at<PIVOTS>(0, 0, item)
                          : STORE_FACTORS ? block_pivots + offset
                                          : nullptr;
            if (IN_SMEM) sync();
            factor(a, b, pivots, s);
            sync();
            const int info = compute_info(a, b, s);
            if constexpr (SOLVE) {
                invert_diagonal(a, s.n);
                if (!ELIMINATES_RHS) forward_substitute(a, false, true, b, s.n, s.nrhs);
                back_substitute(a, false, b, s.n, s.nrhs);
            }
            return info;
        }
    };
})

#endif
