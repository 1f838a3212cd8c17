/* The SVD on CUDA: one kernel for small matrices. Any other is first reduced to a square one by a
 * QR. impl.h says what a back end defines. */
#ifndef TGBLAS_OPS_SVD_CUDA_H
#define TGBLAS_OPS_SVD_CUDA_H

#include "cuda_large.h"
#include "kernel.h"

static inline tgblas_decomposition_method tgblas_svd_method(void) {
    const tgblas_decomposition_method method = {
        "svd",
        {TGBLAS_ITERATION_FRAGMENTS},
        {tgblas_svd_variant_source(), tgblas_bidiagonal_source(), tgblas_svd_kernel_source()},
        /*extra_columns=*/0,
        /*vectors=*/6,
        /*has_square=*/true};
    return method;
}

/* A tgblas_sequence on a tgblas_decomposition. A = Q R, and R = X diag(s) right^T, so left = Q X. A
 * failed QR makes R NaN, which fails its SVD. */
TGBLAS_COLD void tgblas_svd_by_qr(tgblas_call *call, const void *args) {
    const tgblas_decomposition_method method = tgblas_svd_method();
    tgblas_decomposition d = *(const tgblas_decomposition *)args;
    const bool was_wide = tgblas_make_tall(&d);
    const tgblas_type type = d.A.type;
    const int64_t n = d.A.cols;
    /* The left factor decides the signs of a matrix that was wide. */
    if (was_wide && tgblas_is_wanted(&d.right) && !tgblas_is_wanted(&d.left))
        d.left = tgblas_temporary(call, type, d.A.rows, n, d.count);
    const bool wants_left = tgblas_is_wanted(&d.left);

    tgblas_decomposition qr = tgblas_decomposition_of(&d.A, d.count), square = d;
    square.A = qr.right = tgblas_temporary(call, type, n, n, d.count);
    if (wants_left) {
        qr.left = tgblas_temporary(call, type, d.A.rows, n, d.count);
        square.left = tgblas_temporary(call, type, n, n, d.count);
    }
    if (tgblas_ok(call)) tgblas_run_qr(call, &qr);
    if (!tgblas_ok(call)) return;
    if (n <= TGBLAS_SMALL_DECOMPOSITION)
        tgblas_run_small_decomposition(call, &square, &method, TGBLAS_SIGNS_OF_RIGHT, 0);
    else
        tgblas_large_square_svd(call, &square);
    if (!wants_left) return;
    tgblas_assign_product(call, qr.left, square.left, d.left);
    if (was_wide) tgblas_choose_signs(call, &d.left, &d.right, &d.values);
}

TGBLAS_NOINLINE void tgblas_run_svd(tgblas_call *call, const tgblas_decomposition *given) {
    const tgblas_decomposition_method method = tgblas_svd_method();
    tgblas_decomposition d = *given;
    const bool was_wide = tgblas_make_tall(&d);
    if (d.A.cols > TGBLAS_SMALL_DECOMPOSITION) tgblas_need_cusolver(call, &given->A);
    if (tgblas_is_small_decomposition(&d, &method))
        tgblas_run_small_decomposition(call, &d, &method,
                                       was_wide ? TGBLAS_SIGNS_OF_LEFT : TGBLAS_SIGNS_OF_RIGHT, 0);
    else
        tgblas_run_compiling_together(call, tgblas_svd_by_qr, given);
}

/* The pseudo-inverse of the transpose is the transpose of the pseudo-inverse. */
static inline bool tgblas_pinv_by_kernel(tgblas_call *call, const tgblas_decomposition *given,
                                         double rtol, const tgblas_view *out) {
    const tgblas_decomposition_method method = tgblas_svd_method();
    tgblas_decomposition d = *given;
    const bool was_wide = tgblas_make_tall(&d);
    if (!tgblas_is_small_decomposition(&d, &method)) return false;
    d.left = was_wide ? *out : tgblas_transposed(*out);
    tgblas_run_small_decomposition(call, &d, &method, TGBLAS_PINV, rtol);
    return true;
}

/* Divides column j of A by singular value j. Every block finds for itself whether the
 * matrix fails. */
TGBLAS_SOURCE(tgblas_divide_columns_source, {
    constexpr int S = EXTRA; /* the singular values */

    void run_pass(const Column &c) {
        const Matrix a = c.matrix<A>();
        const auto is_dropped = [&](int j) {
            return c.element<S>(j) <= c.args.rtol * c.element<S>(0);
        };
        bool failed = false;
        parallel_for(0, c.args.n,
                     [&](int j) { failed |= !is_dropped(j) && !is_finite(1 / c.element<S>(j)); });
        failed = any_lane(failed);
        const R factor = failed ? re(not_a_number()) : is_dropped(c.j) ? 0 : 1 / c.element<S>(c.j);
        parallel_for(0, c.args.m, [&](int i) { a(i, c.j) = a(i, c.j) * factor; });
        report</*IS_COLUMN=*/false>(c.operands, c.args.error_flag, c.item, c.j == 0, failed);
    }
})

static inline void tgblas_run_divide_columns(tgblas_call *call, const tgblas_decomposition *d,
                                             const tgblas_view *X, double rtol) {
    tgblas_column_pass pass = tgblas_column_pass_on(X, d->count);
    pass.extra = d->values;
    pass.info = d->info;
    pass.args.rtol = rtol;
    pass.args.error_flag = d->error_flag;
    tgblas_run_column_pass(call, "divide columns", tgblas_divide_columns_source(), &pass);
}

#endif
