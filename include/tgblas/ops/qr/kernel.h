/* Householder QR of small matrices, by one thread group each: a kernel that stores Q and R, and
 * least squares as a method of the solver kernel. kernel_householder.h has their arithmetic. Each
 * column is scaled on its own, which changes only the same column of R. */
#ifndef TGBLAS_OPS_QR_KERNEL_H
#define TGBLAS_OPS_QR_KERNEL_H

#include "kernel_householder.h"

/* See ops/decomposition/kernel.h for the thread block. R is stored first, since Q overwrites it. */
TGBLAS_SOURCE(tgblas_qr_kernel_source, {
    constexpr int K = const_min(M, N);

    struct Storage {
        Tile<M, N> a;
        T tau[N];
        R diagonal[N], undo[N];
        int failed;

        /* Where the diagonal is negative, that row of R and column of Q are negated. */
        R sign(int k) const { return diagonal[k] < 0 ? -1 : 1; }
        T r(int i, int j) {
            return i > j ? T()
                         : (i == j ? convert<T>(fabs(diagonal[i])) : a(i, j) * sign(i)) * undo[j];
        }
    };

    extern "C" __global__ void __launch_bounds__(THREADS)
        kernel(const Operands operands, tgblas_decomposition_args args) {
        const Block<Storage> block(operands, args);
        const int m = block.m, n = block.n, k = min(m, n);
        Storage &s = block.storage();
        const Matrix a = s.a.from_column(0);
        block.load(/*lower_only=*/false, /*offset=*/0);
        parallel_for(0, n, [&](int j) { s.undo[j] = scale_column(a, m, j); });
        sync();

        _Pragma("unroll REFLECTOR_UNROLL")
        for (int j = 0; j < k; j++) {
            const Reflector h = eliminate_column(a, m, n, j);
            if (lane() == 0) s.diagonal[j] = h.beta, s.tau[j] = h.tau;
        }
        sync();

        /* A NaN or an infinity has spread down its column. Only a column that was scaled down can
         * overflow. */
        bool failed = false;
        parallel_for(0, n, [&](int j) {
            const int last = min(j, k - 1);
            failed |= !is_finite(s.r(last, j));
            _Pragma("unroll 1")
            for (int i = 0; i < last && s.undo[j] > 1; i++) failed |= !is_finite(s.r(i, j));
        });
        failed = any_lane(failed);
        if (lane() == 0) s.failed = failed;
        __syncthreads();
        block.store<RIGHT, K, N>(k, n, [](Storage &of, int i, int j) { return of.r(i, j); });

        if (!IS_WANTED<LEFT>) return;
        __syncthreads();
        form_q<M>(a, s.tau, m, k, 0);
        __syncthreads();
        block.store<LEFT, M, K>(m, k,
                                [](Storage &of, int i, int j) { return of.a(i, j) * of.sign(j); });
    }
})

/* The failure tests of least squares; see ops/solver/kernel_info.h, and impl.h for the singularity
 * test. */
TGBLAS_SOURCE(tgblas_qr_tests_source, {
    constexpr bool NAN_FILLS_A = false;
    R pivot_size(T a) { return abs1(a); }
    R pivot_tolerance(int64_t m) {
        return R(SINGLE ? 0x1p-21 : 0x1p-50) * sqrt(R(int(min(m, int64_t(1024)))));
    }
    /* Column j of R has the norm of A's. Scaling by the pivot, which is real, keeps the squares in
     * range. */
    bool is_nearly_singular(Matrix a, int j, T pivot, R tolerance) {
        const R scale = tolerance / abs1(pivot);
        return !(sum_over_rows<1>(j + 1, [&](int i) { return abs_squared(a(i, j) * scale); }) < 1);
    }
})

/* See ops/solver/kernel.h. It leaves R in a and applies Q^H to b, and does not keep Q. */
TGBLAS_SOURCE(tgblas_lstsq_method_source, {
    /* Scales the columns of a matrix of up to COLS, and later undoes that. A lane has every
     * LANES-th column. */
    template <int COLS> struct ScaledColumns {
        R scales[ceil_div(COLS, LANES)] = {};

        template <class Body> void for_own(int n, Body body) {
            UNROLL
            for (int c = 0; c < ceil_div(COLS, LANES); c++)
                if (lane() + c * LANES < n) body(lane() + c * LANES, scales[c]);
        }
        ScaledColumns(Matrix a, int m, int n) {
            for_own(n, [&](int j, R &factor) { factor = scale_column(a, m, j); });
        }
        template <class Rows> void undo(Matrix a, int n, Rows rows) {
            for_own(n, [&](int j, R factor) {
                _Pragma("unroll 1")
                for (int i = 0; i < rows(j) && factor != 1; i++) a(i, j) = a(i, j) * factor;
            });
        }
    };

    struct Method : BasicMethod {
        static int run(const Operands &, int64_t, int, Matrix a, Matrix b, Sizes s) {
            sync();
            ScaledColumns<N> scaled_a(a, s.m, s.n);
            ScaledColumns<NRHS> scaled_b(b, s.m, s.nrhs);
            sync();
            _Pragma("unroll REFLECTOR_UNROLL")
            for (int k = 0; k < s.n; k++) {
                const Reflector h = eliminate_column(a, s.m, s.n, k);
                reflect<M, NRHS>(column(a, k), conj_if(true, h.tau), b, k, s.m, 0, s.nrhs);
                if (lane() == 0) a(k, k) = convert<T>(h.beta);
            }
            sync();
            scaled_a.undo(a, s.n, [](int j) { return j + 1; });
            scaled_b.undo(b, s.nrhs, [&](int) { return s.m; });
            sync();

            const int info = compute_info(a, b, s);
            invert_diagonal(a, s.n);
            back_substitute(a, false, b, s.n, s.nrhs);
            return info;
        }
    };
})

#endif
