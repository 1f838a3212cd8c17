/* Forward and back substitution by one thread group, and the updates that LU and Cholesky share
 * with them. All work on a strip of STRIP rows or columns at a time, whose sums stay in registers.
 */
#ifndef TGBLAS_OPS_SOLVER_KERNEL_SUBSTITUTION_H
#define TGBLAS_OPS_SOLVER_KERNEL_SUBSTITUTION_H

#include "kernel_group.h"

TGBLAS_SOURCE(tgblas_substitution_source, {
    constexpr int STRIP = 4;

    /* The factorisations replace their diagonal by its reciprocals before they solve, and pass
     * INVERTED. trsm divides. */
    template <bool INVERTED> T divide_by(T x, T diagonal) {
        return INVERTED ? x * diagonal : fast_divide<true>(x, diagonal);
    }

    void invert_diagonal(Matrix a, int n) {
        parallel_for(0, n, [&](int k) { a(k, k) = reciprocal(a(k, k)); });
        sync();
    }

    /* One lane's update of a strip of column j, which starts at row `first` of n:
     *
     *     x(strip, j) -= a(strip, 0:first) x(0:first, j)
     *
     * With SOLVES, it then solves with the lower triangle a(strip, strip). Rows past n repeat the
     * last one, so that the loads need no branch. */
    template <bool SOLVES, bool INVERTED = true>
    void update_strip(Matrix a, bool conjugated, bool unit, Matrix x, int j, int first, int n) {
        const auto a_at = [&](int w, int l) {
            return conj_if(conjugated, a(min(first + w, n - 1), l));
        };
        T sum[STRIP];
        UNROLL
        for (int w = 0; w < STRIP; w++) sum[w] = x(min(first + w, n - 1), j);
        _Pragma("unroll 1")
        for (int from = 0; from < first; from += STRIP) {
            UNROLL
            for (int l = from; l < from + STRIP; l++) {
                const T known = x(l, j);
                UNROLL
                for (int w = 0; w < STRIP; w++) sum[w] = sub_product(sum[w], a_at(w, l), known);
            }
        }
        UNROLL
        for (int w = 0; w < STRIP && SOLVES; w++) {
            if (first + w >= n) break;
            UNROLL
            for (int v = 0; v < w; v++) sum[w] = sub_product(sum[w], a_at(w, first + v), sum[v]);
            if (!unit) sum[w] = divide_by<INVERTED>(sum[w], a_at(w, first + w));
        }
        UNROLL
        for (int w = 0; w < STRIP; w++)
            if (first + w < n) x(first + w, j) = sum[w];
    }

    /* Only the update, as in a left-looking factorisation. */
    void left_looking_update(Matrix a, bool conjugated, Matrix x, int j, int first, int n) {
        update_strip</*SOLVES=*/false>(a, conjugated, true, x, j, first, n);
    }

    /* x = L^-1 x, where L is the lower triangle of a. With many right-hand sides, each lane solves
     * its own. With few, the lanes divide the rows among them, and synchronise after each unknown.
     * Ends with a barrier. */
    template <bool INVERTED = true>
    void forward_substitute(Matrix a, bool conjugated, bool unit, Matrix x, int n, int nrhs) {
        if constexpr (NRHS > const_min(LANES / 4, 4)) {
            _Pragma("unroll 1")
            for (int j = lane(); j < nrhs; j += LANES) {
                _Pragma("unroll (N <= 8 ? 2 : 1)")
                for (int first = 0; first < n; first += STRIP)
                    update_strip<true, INVERTED>(a, conjugated, unit, x, j, first, n);
            }
            sync();
            return;
        }
        for (int j = 0; j < nrhs; j++) {
            const auto solved = [&](int k) {
                return unit ? x(k, j) : divide_by<INVERTED>(x(k, j), conj_if(conjugated, a(k, k)));
            };
            _Pragma("unroll 1")
            for (int k = 0; k < n - 1; k++) {
                const T known = solved(k);
                parallel_for(k + 1, n, [&](int i) {
                    x(i, j) = sub_product(x(i, j), conj_if(conjugated, a(i, k)), known);
                });
                sync();
            }
            parallel_for(0, unit ? 0 : n, [&](int k) { x(k, j) = solved(k); });
        }
        sync();
    }

    /* x = U^-1 x. With its rows and columns reversed, an upper triangle is a lower one. */
    void back_substitute(Matrix a, bool conjugated, Matrix x, int n, int nrhs, bool unit = false) {
        forward_substitute({&a(n - 1, n - 1), -a.row_stride, -a.col_stride}, conjugated, unit,
                           {&x(n - 1, 0), -x.row_stride, x.col_stride}, n, nrhs);
    }

    /* One step of elimination, within a strip that ends at column `end`. For each row i below k:
     *
     *     a(i, k) *= scale,  a(i, k + w) -= a(i, k) pivot_row[w],  and also(i, a(i, k))
     *
     * Ends with a barrier. */
    template <class Scale, class Also>
    void eliminate_below(Matrix a, int m, int k, int end, Scale scale, const T *pivot_row,
                         Also also) {
        parallel_for(k + 1, m, [&](int i) {
            T row[STRIP] = {};
            UNROLL
            for (int w = 0; w < STRIP; w++)
                if (k + w < end) row[w] = a(i, k + w);
            const T multiplier = row[0] * scale;
            also(i, multiplier);
            a(i, k) = multiplier;
            UNROLL
            for (int w = 1; w < STRIP; w++)
                if (k + w < end) a(i, k + w) = sub_product(row[w], multiplier, pivot_row[w]);
        });
        sync();
    }
})

#endif
