/* The implicit QR iteration on a real tridiagonal or bidiagonal matrix, with diagonal d and
 * off-diagonal e, by one thread group. It drives e to zero, and leaves the values in d.
 *
 * In each sweep, one lane chases the bulge down the last unreduced block, and records the plane
 * rotations. Then all lanes apply them, each to its own rows of the vectors. */
#ifndef TGBLAS_OPS_DECOMPOSITION_KERNEL_ITERATION_H
#define TGBLAS_OPS_DECOMPOSITION_KERNEL_ITERATION_H

#include "kernel_signs.h"

TGBLAS_SOURCE(tgblas_rotations_source, {
    /* (c, s) takes the vector (f, g) to (r, 0). */
    struct Rotation {
        R c, s, r;
    };
    Rotation make_rotation(R f, R g) {
        const R square = f * f + g * g, inverse = rsqrt(square);
        return square < NEGLIGIBLE_SQUARE ? Rotation{1, 0, f}
                                          : Rotation{f * inverse, g * inverse, square * inverse};
    }

    /* The rotations of one sweep. Rotation i mixes columns i and i + 1. */
    struct Rotations {
        R c[N], s[N];
        void set(int i, Rotation rotation) { c[i] = rotation.c, s[i] = rotation.s; }

        /* Applies rotations lo to hi - 1, as LAPACK's lasr does. A lane's rows are LANES apart. The
         * column that two rotations share stays in registers. */
        template <int ROWS> void apply(Matrix q, int rows, int lo, int hi) const {
            constexpr int OWN_ROWS = ceil_div(ROWS, LANES);
            T *top = &q(lane(), lo);
            const auto for_own_rows = [&](auto body) {
                UNROLL
                for (int r = 0; r < OWN_ROWS; r++) {
                    const int first = r * LANES;
                    if ((EXACT && first + LANES <= ROWS) || lane() + first < rows)
                        body(r, top[first]);
                }
            };
            T left[OWN_ROWS] = {};
            for_own_rows([&](int r, T &x) { left[r] = x; });
            _Pragma("unroll 1")
            for (int i = lo; i < hi; i++) {
                const R cosine = c[i], sine = s[i];
                T right[OWN_ROWS];
                for_own_rows([&](int r, T &x) { right[r] = (&x)[q.col_stride]; });
                for_own_rows([&](int r, T &x) {
                    x = left[r] * cosine + right[r] * sine;
                    left[r] = right[r] * cosine + left[r] * -sine;
                });
                top += q.col_stride;
            }
            for_own_rows([&](int r, T &x) { x = left[r]; });
        }
    };

    /* The eigenvalue of [a b; b c] that is nearer to c. b is not 0. */
    R wilkinson_shift(R a, R b, R c) {
        const R g = (a - c) / (2 * b), root = sqrt(g * g + 1);
        return c - b / (g < 0 ? g - root : g + root);
    }
})

TGBLAS_SOURCE(tgblas_iteration_source, {
    /* A set of indices below N, with a bit for each. */
    template <bool WIDE> struct Bits { using Type = uint32_t; };
    template <> struct Bits<true> { using Type = uint64_t; };
    using IndexSet = Bits<(N > 32)>::Type;
    IndexSet low_bits(int end) { return (IndexSet(1) << end) - 1; }
    int bit_width(IndexSet set) {
        return N > 32 ? 64 - __clzll(int64_t(set)) : 32 - __clz(int(set));
    }

    /* The i < n for which |x[i]| > tolerance. Ends with a barrier. */
    IndexSet mask_exceeding(const R *x, int n, R tolerance) {
        IndexSet set = 0;
        UNROLL
        for (int first = 0; first < N; first += LANES)
            if (const int i = first + lane(); i < n && fabs(x[i]) > tolerance)
                set |= IndexSet(1) << i;
        return all_reduce(set, [](IndexSet p, IndexSet q) { return p | q; });
    }

    /* Scales a matrix as a whole; see safe_scaling. Returns the factor that undoes that. Ends with
     * a barrier. */
    R scale_matrix(Matrix a, int m, int n) {
        R largest = 0;
        parallel_for(0, m, [&](int i) {
            serial_for(n, [&](int j) { largest = max_abs(largest, a(i, j)); });
        });
        const Scaling scaling = safe_scaling(largest_of_group(largest));
        _Pragma("unroll 1")
        for (int j = 0; j < n && scaling.apply != 1; j++)
            parallel_for(0, m, [&](int i) { a(i, j) = a(i, j) * scaling.apply; });
        sync();
        return scaling.undo;
    }

    /* An element of d or e counts as zero if it is within rounding error of the largest. So values
     * are accurate relative to the norm, and no sweep works on numbers that could underflow. */
    R zero_tolerance(const R *d, const R *e, int n) {
        R largest = 0;
        parallel_for(0, n, [&](int i) {
            largest = fmax(largest, fmax(fabs(d[i]), i + 1 < n ? fabs(e[i]) : 0));
        });
        return largest_of_group(largest) * R(SINGLE ? 0x1p-23 : 0x1p-52);
    }

    /* Calls sweep(lo, hi) on the last unreduced block, d[lo] to d[hi], until there is none. A group
     * that has finished gets an empty block until its whole warp has. Returns whether the values,
     * multiplied by `undo`, are finite and have converged. Ends with a barrier. */
    template <class Sweep>
    bool iterate(const R *d, const R *e, int n, R tolerance, R undo, Sweep sweep) {
        IndexSet coupled = 0;
        _Pragma("unroll 1")
        for (int sweeps = 0; sweeps <= 30 * n; sweeps++) {
            coupled = mask_exceeding(e, n - 1, tolerance);
            if (!(LANES > 1 && LANES < 32 ? __any_sync(ALL_LANES, coupled != 0) : coupled != 0))
                break;
            const int hi = bit_width(coupled);
            sweep(bit_width(~coupled & low_bits(hi)), hi);
        }
        bool is_bad = coupled != 0;
        parallel_for(0, n, [&](int i) {
            is_bad |= !is_finite(d[i] * undo) || (i + 1 < n && !is_finite(e[i]));
        });
        return !any_lane(is_bad);
    }

    /* order[r] is the index of the value with the r-th smallest key. A NaN counts as 0, so that
     * no two values get the same rank. */
    template <class Key> void sort_indices(const R *d, int n, int *order, Key key_of) {
        const auto key = [&](R value) { return value == value ? key_of(value) : 0; };
        parallel_for(0, n, [&](int j) {
            const R own = key(d[j]);
            int rank = 0;
            serial_for(n, [&](int i) {
                const R other = key(d[i]);
                rank += int(other < own) | (int(other == own) & int(i < j));
            });
            order[rank] = j;
        });
    }
})

#define TGBLAS_ITERATION_FRAGMENTS                                                                 \
    tgblas_signs_source(), tgblas_rotations_source(), tgblas_iteration_source()

#endif
