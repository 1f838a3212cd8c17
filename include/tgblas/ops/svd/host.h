/* The SVD on the host, by LAPACK. impl.h says what a back end defines. */
#ifndef TGBLAS_OPS_SVD_HOST_H
#define TGBLAS_OPS_SVD_HOST_H

#include "../decomposition/host.h"

TGBLAS_COLD void tgblas_run_svd(tgblas_call *call, const tgblas_decomposition *given) {
    tgblas_decomposition d = *given;
    const bool was_wide = tgblas_make_tall(&d),
               wants_vectors = tgblas_is_wanted(&d.left) || tgblas_is_wanted(&d.right);
    const tgblas_type type = d.A.type;
    const int64_t m = d.A.rows, n = d.A.cols;
    tgblas_lapack_work work = tgblas_gesdd_work(type, m, n, wants_vectors);
    tgblas_need_lapack_size(call, m);
    tgblas_allocate_lapack_work(call, type, &work);
    const tgblas_view a = tgblas_temporary(call, type, m, n, 1),
                      s = tgblas_temporary(call, d.values.type, n, 1, 1),
                      left = tgblas_temporary(call, type, m, n, wants_vectors),
                      right = tgblas_transposed(tgblas_temporary(call, type, n, n, wants_vectors));
    for (int64_t k = 0; tgblas_host_continues(call, k, d.count); k++) {
        tgblas_host_load_item(call, &d.A, k, &a);
        const bool failed =
            !tgblas_host_all_finite(&a) ||
            tgblas_host_gesdd(type, m, n, a.data, s.data, left.data, right.data, &work) ||
            !tgblas_host_all_finite(&s);
        if (wants_vectors && !failed)
            tgblas_host_choose_signs(was_wide ? &left : &right, was_wide ? &right : &left);
        tgblas_host_store_item(call, &left, &d.left, k, failed);
        tgblas_host_store_item(call, &s, &d.values, k, failed);
        tgblas_host_store_item(call, &right, &d.right, k, failed);
        tgblas_host_report(&d, k, failed);
    }
}

static inline bool tgblas_pinv_by_kernel(tgblas_call *call, const tgblas_decomposition *d,
                                         double rtol, const tgblas_view *out) {
    (void)call, (void)d, (void)rtol, (void)out;
    return false;
}

TGBLAS_COLD void tgblas_run_divide_columns(tgblas_call *call, const tgblas_decomposition *d,
                                           const tgblas_view *X, double rtol) {
    const tgblas_operand x = tgblas_operand_of(X), values = tgblas_operand_of(&d->values);
    const double smallest_divisor = 1 / (tgblas_is_double(x.type) ? DBL_MAX : (double)FLT_MAX);
    for (int64_t k = 0; tgblas_host_continues(call, k, d->count); k++) {
        const tgblas_view item = tgblas_item(*X, k);
        const tgblas_number largest = tgblas_host_read(&values, 0, 0, k);
        bool failed = !tgblas_has_finite_parts(largest);
        for (int64_t j = 0; j < X->cols && !failed; j++) {
            const double value = tgblas_host_read(&values, j, 0, k).re;
            const bool is_dropped = value <= rtol * largest.re;
            failed = !is_dropped && value <= smallest_divisor;
            if (!failed)
                tgblas_host_scale_column(&item, j, tgblas_number_of(is_dropped ? 0 : 1 / value, 0));
        }
        if (failed) tgblas_host_fill(&x, k, X->rows, X->cols, TGBLAS_EVERYWHERE, true);
        tgblas_host_report(d, k, failed);
    }
}

#endif
