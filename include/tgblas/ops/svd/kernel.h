/* The SVD or the pseudo-inverse of a small matrix by one thread group, as in LAPACK's gesvd: a
 * Householder reduction to a real bidiagonal matrix, and the implicit QR iteration. A has at least
 * as many rows as columns. See ops/decomposition/kernel.h for the thread block. */
#ifndef TGBLAS_OPS_SVD_KERNEL_H
#define TGBLAS_OPS_SVD_KERNEL_H

#include "../decomposition/kernel_iteration.h"

/* What the kernel stores. For PINV, the operand LEFT is the transpose of the pseudo-inverse. The
 * other two name the factor to which the sign rule applies. */
TGBLAS_HOST_DEVICE_TYPE(enum, tgblas_svd_variant,
                        {TGBLAS_SIGNS_OF_RIGHT, TGBLAS_SIGNS_OF_LEFT, TGBLAS_PINV})

TGBLAS_SOURCE(tgblas_bidiagonal_source, {
    /* A becomes the left factor. */
    struct Storage {
        Tile<M, N> a;
        Tile<N, N> right;
        union {
            struct {
                T left[N], right[N];
            } tau;
            struct {
                Rotations left, right;
            } rotations;
            int order[N];
        };
        R d[N], e[N];
        int failed;
    };

    /* A reflector from the right is one from the left on the transpose. */
    void bidiagonalise(Storage & s, Matrix a, Matrix right, int m, int n) {
        _Pragma("unroll REFLECTOR_UNROLL")
        for (int k = 0; k < n; k++) {
            const Reflector of_column = eliminate_column(a, m, n, k);
            if (lane() == 0) s.d[k] = of_column.beta, s.tau.left[k] = of_column.tau;
            if (k == n - 1) break;
            const Matrix v = column(right, k + 1);
            const Reflector of_row = generate_reflector(column(a.transposed(), k), v, k + 1, n);
            if (lane() == 0) s.e[k] = of_row.beta, s.tau.right[k + 1] = of_row.tau;
            reflect<N, M>(v, conj_if(true, of_row.tau), a.transposed(), k + 1, n, k + 1, m);
        }
        sync();
    }

    /* One implicit QR step with Wilkinson's shift, as in LAPACK's bdsqr. f and g are the element
     * that the next rotation keeps and the bulge that it eliminates. */
    void chase_bulge(Storage & s, int lo, int hi) {
        const R above = s.d[hi - 1], corner = s.e[hi - 1], last = s.d[hi],
                shift =
                    wilkinson_shift(above * above + corner * corner, corner * last, last * last);
        R d = s.d[lo], e = s.e[lo], f = d - shift / d, g = e;
        _Pragma("unroll 1")
        for (int i = lo; i < hi; i++) {
            const R next_d = s.d[i + 1], next_e = i + 1 < hi ? s.e[i + 1] : 0;
            const Rotation right = make_rotation(f, g),
                           left = make_rotation(right.c * d + right.s * e, right.s * next_d);
            if (i > lo) s.e[i - 1] = right.r;
            s.d[i] = left.r;
            e = right.c * e - right.s * d;
            d = right.c * next_d;
            f = left.c * e + left.s * d;
            d = left.c * d - left.s * e;
            g = left.s * next_e;
            e = left.c * next_e;
            s.rotations.right.set(i, right);
            s.rotations.left.set(i, left);
        }
        s.d[hi] = d;
        s.e[hi - 1] = f;
    }

    /* A zero on the diagonal would stop the bulge. Demmel and Kahan's step with no shift moves the
     * zero to the end of the block, and leaves it uncoupled there. */
    void chase_zero(Storage & s, int lo, int hi, R tolerance) {
        const auto d = [&](int i) { return fabs(s.d[i]) > tolerance ? s.d[i] : 0; };
        Rotation right = {1, 0, 0}, left = {1, 0, 0};
        _Pragma("unroll 1")
        for (int i = lo; i < hi; i++) {
            right = make_rotation(d(i) * right.c, s.e[i]);
            if (i > lo) s.e[i - 1] = left.s * right.r;
            left = make_rotation(left.c * right.r, d(i + 1) * right.s);
            s.d[i] = left.r;
            s.rotations.right.set(i, right);
            s.rotations.left.set(i, left);
        }
        s.d[hi] = s.e[hi - 1] = 0;
    }
})

TGBLAS_SOURCE(tgblas_svd_kernel_source, {
    constexpr bool PINV = VARIANT == TGBLAS_PINV, SIGNS_OF_LEFT = VARIANT == TGBLAS_SIGNS_OF_LEFT;
    /* The factor that decides the signs is computed even if only the other one is wanted. */
    constexpr bool FORMS_LEFT = IS_WANTED<LEFT> || (SIGNS_OF_LEFT && IS_WANTED<RIGHT>),
                   FORMS_RIGHT = IS_WANTED<RIGHT> || (!SIGNS_OF_LEFT && IS_WANTED<LEFT>);

    /* Replaces d by the singular values, and fixes the signs of the vectors. */
    void finish_svd(Storage & s, Matrix left, Matrix right, int m, int n, R undo) {
        sort_indices(s.d, n, s.order, [](R value) { return -fabs(value); });
        sync();
        parallel_for(0, n, [&](int j) {
            const R sign = s.d[j] < 0 ? -1 : 1;
            s.d[j] = fabs(s.d[j]) * undo;
            if (!FORMS_LEFT && !FORMS_RIGHT) return;
            const T phase =
                choose_sign<false>(SIGNS_OF_LEFT ? left : right, SIGNS_OF_LEFT ? m : n, j);
            const Matrix other = SIGNS_OF_LEFT ? right : left;
            if (FORMS_LEFT && FORMS_RIGHT)
                serial_for(SIGNS_OF_LEFT ? n : m,
                           [&](int i) { other(i, j) = other(i, j) * (phase * sign); });
        });
    }

    /* Divides the right factor by d, so that conj(left right^T) is the transposed pseudo-inverse of
     * the scaled matrix. e[0] gets the factor that undoes the scaling. Returns false if the result
     * overflows. */
    bool finish_pinv(Storage & s, Matrix right, int n, R undo, R rtol) {
        R largest = 0;
        parallel_for(0, n, [&](int j) { largest = fmax(largest, fabs(s.d[j])); });
        const R threshold = largest_of_group(largest) * rtol;
        bool overflows = false;
        parallel_for(0, n, [&](int j) {
            const R inverse = fabs(s.d[j]) > threshold ? 1 / s.d[j] : 0;
            overflows |= !is_finite(inverse / undo);
            serial_for(n, [&](int i) { right(i, j) = right(i, j) * inverse; });
        });
        if (lane() == 0) s.e[0] = 1 / undo;
        return !any_lane(overflows);
    }

    extern "C" __global__ void __launch_bounds__(THREADS)
        kernel(const Operands operands, tgblas_decomposition_args args) {
        const Block<Storage> block(operands, args);
        const int m = block.m, n = block.n;
        Storage &s = block.storage();
        const Matrix left = s.a.from_column(0), right = s.right.from_column(0);
        block.load(/*lower_only=*/false, /*offset=*/0);

        const R undo = scale_matrix(left, m, n);
        bidiagonalise(s, left, right, m, n);
        if (FORMS_LEFT) form_q<M>(left, s.tau.left, m, n, 0);
        if (FORMS_RIGHT) form_q<N>(right, s.tau.right, n, n, 1);
        const R tolerance = zero_tolerance(s.d, s.e, n);
        bool failed = !iterate(s.d, s.e, n, tolerance, undo, [&](int lo, int hi) {
            const IndexSet in_block = (low_bits(hi - lo) << 1 | 1) << lo;
            const bool has_zero = in_block & ~mask_exceeding(s.d, n, tolerance);
            if (lane() == 0 && lo < hi && has_zero) chase_zero(s, lo, hi, tolerance);
            if (lane() == 0 && lo < hi && !has_zero) chase_bulge(s, lo, hi);
            sync();
            if (FORMS_LEFT) s.rotations.left.apply<M>(left, m, lo, hi);
            if (FORMS_RIGHT) s.rotations.right.apply<N>(right, n, lo, hi);
        });

        if (PINV)
            failed |= !finish_pinv(s, right, n, undo, R(args.rtol));
        else
            finish_svd(s, left, right, m, n, undo);
        if (lane() == 0) s.failed = failed;
        __syncthreads();
        block.report_info(args, failed);
        block.store<VALUES, N, 1>(n, 1, [](Storage &of, int i, int) { return of.d[of.order[i]]; });
        block.store<RIGHT, N, N>(
            n, n, [](Storage &of, int i, int j) { return of.right(i, of.order[j]); });
        block.store<LEFT, M, N>(m, n, [&](Storage &of, int i, int j) {
            if (!PINV) return of.a(i, of.order[j]);
            T sum = {};
            serial_for(n, [&](int k) { sum = add_product(sum, of.a(i, k), of.right(j, k)); });
            return conj_if(true, sum) * of.e[0];
        });
    }
})

#endif
