/* eigh on the host, by LAPACK. */
#ifndef TGBLAS_OPS_EIGH_HOST_H
#define TGBLAS_OPS_EIGH_HOST_H

#include "../decomposition/host.h"

TGBLAS_COLD void tgblas_run_eigh(tgblas_call *call, const tgblas_decomposition *d) {
    const tgblas_type type = d->A.type;
    const int64_t n = d->A.rows;
    const bool wants_vectors = tgblas_is_wanted(&d->left);
    tgblas_lapack_work work = tgblas_heevd_work(type, n, wants_vectors);
    tgblas_allocate_lapack_work(call, type, &work);
    const tgblas_view a = tgblas_temporary(call, type, n, n, 1),
                      lower = tgblas_with_flags(a, TGBLAS_LOWER),
                      w = tgblas_temporary(call, d->values.type, n, 1, 1);
    for (int64_t k = 0; tgblas_host_continues(call, k, d->count); k++) {
        /* What LAPACK does not read becomes zero, so that the whole buffer can be checked. */
        memset(a.data, 0, tgblas_bytes_of(&a));
        tgblas_host_load_item(call, &d->A, k, &lower);
        for (int64_t at = 0; at < n * n && tgblas_is_complex(type); at += n + 1)
            tgblas_store(type, a.data, at, tgblas_number_of(tgblas_load(type, a.data, at).re, 0));

        const bool failed = !tgblas_host_all_finite(&a) ||
                            tgblas_host_heevd(type, wants_vectors, n, a.data, n, w.data, &work) ||
                            !tgblas_host_all_finite(&w);
        if (wants_vectors && !failed) tgblas_host_choose_signs(&a, NULL);
        tgblas_host_store_item(call, &w, &d->values, k, failed);
        tgblas_host_store_item(call, &a, &d->left, k, failed);
        tgblas_host_report(d, k, failed);
    }
}

#endif
