/* Householder QR, as a method of the solver kernel; see ops/solver/kernel.h. One thread group
 * works on one system. It leaves R in a and Q^H b in b, and does not keep Q.
 *
 * For each column, the lanes divide its rows among them, to compute its norm and its reflector.
 * Then they divide the later columns of a and b, to apply the reflector: one lane to a column in
 * shared memory, and a warp in global memory.
 *
 * tgblas_launch_solver, in ops/solver/cuda.h, sets the constants in capitals. The other names used
 * here come from the sources that it prepends: ops/solver/kernel_group.h, kernel_substitution.h and
 * kernel_info.h. */
#ifndef TGBLAS_OPS_QR_KERNEL_H
#define TGBLAS_OPS_QR_KERNEL_H

#include "../../types/source.h"

/* The failure tests; see ops/solver/kernel_info.h, and impl.h for the singularity test. */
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

TGBLAS_SOURCE(tgblas_qr_method_source, {
    /* A sum of squares outside LOW to HIGH is computed again, on elements that are scaled UP or
     * DOWN. */
    constexpr R LOW = R(SINGLE ? 0x1p-70 : 0x1p-560), HIGH = R(SINGLE ? 0x1p100 : 0x1p800),
                UP = R(SINGLE ? 0x1p90 : 0x1p720), DOWN = R(SINGLE ? 0x1p-80 : 0x1p-640);

    /* Returns the 2-norm of a(k:m, k). If the sum of squares would overflow or underflow, it first
     * scales those elements in place, and returns the scaled norm. `scale` receives the factor,
     * or 1. In global memory a lane's sum can be long, so it uses Kahan summation. */
    R scale_and_norm(Matrix a, int m, int k, R &scale) {
        for (scale = 1;;) {
            R sum = 0, error = 0;
            parallel_for(k, m, [&](int i) {
                const R term = IN_SMEM ? abs_squared(a(i, k)) : abs_squared(a(i, k)) + error,
                        before = sum;
                sum += term;
                error = term - (sum - before);
            });
            sum = all_reduce(sum, [](R p, R q) { return p + q; });
            /* If any group of the warp must rescale, all repeat the sum, because its shuffles need
             * them all. */
            const bool rescales = scale == 1 && !(sum >= LOW && sum <= HIGH);
            if (!(LANES == 1 ? rescales : __any_sync(~0U, rescales))) return sqrt(sum);
            if (!rescales) continue;
            scale = sum < LOW ? UP : DOWN;
            _Pragma("unroll 1")
            for (int i = k + lane(); i < m; i += LANES) a(i, k) = a(i, k) * scale;
        }
    }

    /* A lane's part of v^H c, from row `top`. The error of one long sum would grow with m, and hide
     * a dependent column. So this is Kahan summation over chunks of 64 terms. */
    T partial_dot(Matrix a, int m, int k, Matrix c, int top) {
        constexpr int CHUNK = 64 * COLUMN_LANES;
        T sum = {}, error = {};
        for (int from = top; from < m; from += CHUNK) {
            T chunk = error;
            _Pragma("unroll 4")
            for (int i = from; i < (IN_SMEM && M <= 64 ? m : min(from + CHUNK, m));
                 i += COLUMN_LANES)
                chunk = add_product(chunk, conj_if(true, a(i, k)), c(i, 0));
            if (IN_SMEM && M <= 64) return chunk;
            const T before = sum;
            sum = sum + chunk;
            error = chunk + (before + sum * R(-1));
        }
        return sum;
    }

    /* The rest of `reflect`, for when tau v^H c could overflow though the result does not. If it
     * were inlined, it would slow the usual case by up to a seventh. */
    __noinline__ void reflect_scaled(Matrix a, int m, int k, T tau, Matrix c, int top, T dot) {
        dot = dot * (tau * R(0.0625));
        _Pragma("unroll 1")
        for (int i = top; i < m; i += COLUMN_LANES)
            c(i, 0) = sub_product(c(i, 0) * R(0.0625), a(i, k), dot) * R(16);
    }

    /* c -= tau v v^H c, where v is column k of a from the diagonal down. */
    void reflect(Matrix a, int m, int k, T tau, Matrix c) {
        const int top = k + lane() % COLUMN_LANES;
        T dot = column_sum(partial_dot(a, m, k, c, top));
        if (abs1(dot) > EDGE<R>) return reflect_scaled(a, m, k, tau, c, top, dot);
        dot = dot * tau;
        for (int from = top; from < m; from += STRIP * COLUMN_LANES) {
            T result[STRIP] = {};
            UNROLL
            for (int w = 0, i = from; w < STRIP; w++, i += COLUMN_LANES)
                if (i < m) result[w] = sub_product(c(i, 0), a(i, k), dot);
            UNROLL
            for (int w = 0, i = from; w < STRIP; w++, i += COLUMN_LANES)
                if (i < m) c(i, 0) = result[w];
        }
    }

    /* alpha, beta and tau are those of LAPACK's larfg. But v starts with 1/2 where LAPACK's has 1,
     * so that v^H c is no larger than c's norm, and tau is four times as large. A zero column is
     * left as it is. */
    void factor(Matrix a, int m, int n, Matrix b, int nrhs) {
        _Pragma("unroll (LANES == 1 && M <= 8 ? N : 1)")
        for (int k = 0; k < n; k++) {
            const T alpha = a(k, k);
            R scale;
            const R norm = scale_and_norm(a, m, k, scale), beta = re(alpha) < 0 ? norm : -norm,
                    diagonal = beta / scale;
            const bool is_zero_column = is_negligible(convert<T>(diagonal));
            const T difference = alpha * scale + convert<T>(-beta),
                    tau = is_zero_column ? T() : conj_if(true, difference) / (beta * R(-0.25)),
                    v_scale = reciprocal(is_zero_column ? convert<T>(1.0F) : difference * R(2));
            parallel_for(k, m,
                         [&](int i) { a(i, k) = i == k ? convert<T>(0.5F) : a(i, k) * v_scale; });
            sync();
            _Pragma("unroll 1")
            for (int j = k + 1 + lane() / COLUMN_LANES; j < n + nrhs; j += LANES / COLUMN_LANES)
                reflect(a, m, k, tau,
                        j < n ? Matrix{&a(0, j), a.row_stride, 0}
                              : Matrix{&b(0, j - n), b.row_stride, 0});
            sync();
            if (lane() == 0) a(k, k) = convert<T>(diagonal);
        }
        sync();
    }

    struct Method : BasicMethod {
        static int run(const Operands &, int64_t, int, Matrix a, Matrix b, Sizes s) {
            if (IN_SMEM) sync();
            factor(a, s.m, s.n, b, s.nrhs);
            sync();
            const int info = compute_info(a, b, s);
            if constexpr (SOLVE) {
                invert_diagonal(a, s.n);
                back_substitute(a, false, b, s.n, s.nrhs);
            }
            return info;
        }
    };
})

#endif
