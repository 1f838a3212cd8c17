/* The eigendecomposition of a small Hermitian matrix by one thread group, as in LAPACK's syev: a
 * Householder reduction to a real tridiagonal matrix, and the implicit QR iteration. See
 * ops/decomposition/kernel.h for the thread block. */
#ifndef TGBLAS_OPS_EIGH_KERNEL_H
#define TGBLAS_OPS_EIGH_KERNEL_H

#include "../decomposition/kernel_iteration.h"

TGBLAS_SOURCE(tgblas_tridiagonal_source, {
    /* The reflector of A's column k acts on rows from k + 1, so its vector belongs in column k + 1
     * of V. That needs no copy, because A starts one column later than V, in the same tile. */
    struct Storage {
        Tile<N, N + 1> a;
        union {
            struct {
                T tau[N], update[N];
            } reduction;
            Rotations rotations;
            int order[N];
        };
        R d[N], e[N];
        int failed;
    };

    /* a = H^H a H, in rows and columns from `top`, as a - v w^H - w v^H. Both triangles are kept,
     * so that a lane needs only its own columns. Ends with a barrier. */
    void reflect_both_sides(Matrix v, T tau, Matrix a, T * w, int top, int n) {
        using Lane = Columns<N, N>;
        R vhav = 0; /* v^H a v */
        Lane::for_each(top, n, top, n, [&](Lane columns) {
            T dot[Lane::WIDTH];
            columns.dots(v, a, dot);
            UNROLL
            for (int c = 0; c < Lane::WIDTH; c++) {
                if (!columns.has(c) || columns.first_row != top) continue;
                vhav += re(dot[c] * v(columns.col(c), 0));
                w[columns.col(c)] = conj_if(true, dot[c]) * tau;
            }
        });
        vhav = all_reduce(vhav, [](R p, R q) { return p + q; });
        parallel_for(top, n,
                     [&](int i) { w[i] = w[i] + v(i, 0) * (abs_squared(tau) * vhav / -2); });
        sync();
        Lane::for_each(top, n, top, n, [&](Lane columns) {
            T v_of_column[Lane::WIDTH], w_of_column[Lane::WIDTH];
            UNROLL
            for (int c = 0; c < Lane::WIDTH; c++) {
                const int j = min(columns.col(c), n - 1);
                v_of_column[c] = conj_if(true, v(j, 0));
                w_of_column[c] = conj_if(true, w[j]);
            }
            struct OfRow {
                T v, w;
            };
            columns.update(
                a,
                [&](int i) {
                    return OfRow{v(i, 0), w[i]};
                },
                [&](OfRow row, int c, T x) {
                    return sub_product(sub_product(x, row.v, w_of_column[c]), row.w,
                                       v_of_column[c]);
                });
        });
        sync();
    }

    void tridiagonalise(Storage & s, Matrix a, int n) {
        _Pragma("unroll REFLECTOR_UNROLL")
        for (int k = 0; k < n - 1; k++) {
            const Reflector h = generate_reflector(column(a, k), column(a, k), k + 1, n);
            if (lane() == 0) s.e[k] = h.beta, s.reduction.tau[k + 1] = h.tau;
            reflect_both_sides(column(a, k), h.tau, a, s.reduction.update, k + 1, n);
        }
        parallel_for(0, n, [&](int i) { s.d[i] = re(a(i, i)); });
        sync();
    }

    /* One implicit QR step with Wilkinson's shift, as in LAPACK's steqr. */
    void chase_bulge(Storage & s, int lo, int hi) {
        R diagonal = s.d[lo], g = diagonal - wilkinson_shift(s.d[hi - 1], s.e[hi - 1], s.d[hi]);
        Rotation rotation = {1, 1, 0};
        _Pragma("unroll 1")
        for (int i = lo; i < hi; i++) {
            const R next = s.d[i + 1], e = s.e[i], b = rotation.c * e;
            rotation = make_rotation(g, rotation.s * e);
            if (i > lo) s.e[i - 1] = rotation.r;
            const R t = (next - diagonal) * rotation.s + 2 * rotation.c * b, moved = rotation.s * t;
            s.d[i] = diagonal + moved;
            diagonal = next - moved;
            g = rotation.c * t - b;
            if (IS_WANTED<LEFT>) s.rotations.set(i, rotation);
        }
        s.d[hi] = diagonal;
        s.e[hi - 1] = g;
    }
})

TGBLAS_SOURCE(tgblas_eigh_kernel_source, {
    constexpr bool WANTS_VECTORS = IS_WANTED<LEFT>;

    extern "C" __global__ void __launch_bounds__(THREADS)
        kernel(const Operands operands, tgblas_decomposition_args args) {
        const Block<Storage> block(operands, args);
        const int n = block.n;
        Storage &s = block.storage();
        const Matrix a = s.a.from_column(1), vectors = s.a.from_column(0);
        block.load(/*lower_only=*/true, /*offset=*/1);
        parallel_for(0, n, [&](int j) {
            serial_for(n, [&](int i) {
                if (i < j) a(i, j) = conj_if(true, a(j, i));
            });
            a(j, j) = convert<T>(re(a(j, j)));
        });
        sync();

        const R undo = scale_matrix(a, n, n);
        tridiagonalise(s, a, n);
        if (WANTS_VECTORS) form_q<N>(vectors, s.reduction.tau, n, n, 1);
        const bool failed =
            !iterate(s.d, s.e, n, zero_tolerance(s.d, s.e, n), undo, [&](int lo, int hi) {
                if (lane() == 0 && lo < hi) chase_bulge(s, lo, hi);
                sync();
                if (WANTS_VECTORS) s.rotations.apply<N>(vectors, n, lo, hi);
            });

        sort_indices(s.d, n, s.order, [](R value) { return value; });
        sync();
        parallel_for(0, n, [&](int j) {
            s.d[j] *= undo;
            if (WANTS_VECTORS) choose_sign<false>(vectors, n, j);
        });
        if (lane() == 0) s.failed = failed;
        __syncthreads();
        block.report_info(args, failed);
        block.store<VALUES, N, 1>(n, 1, [](Storage &of, int i, int) { return of.d[of.order[i]]; });
        block.store<LEFT, N, N>(n, n,
                                [](Storage &of, int i, int j) { return of.a(i, of.order[j]); });
    }
})

#endif
