/* The products of ../work.h that BLAS cannot do, in plain loops. */
#ifndef TGBLAS_BACKEND_HOST_PRODUCT_LOOPS_H
#define TGBLAS_BACKEND_HOST_PRODUCT_LOOPS_H

#include "loops.h"

static inline tgblas_number tgblas_host_of_a(const tgblas_gemm_desc *w, int64_t i, int64_t j,
                                             int64_t k) {
    if (i == j && w->structure & TGBLAS_A_UNIT) return tgblas_number_of(1, 0);
    if (i > j || !(w->structure & TGBLAS_A_SYMMETRIC)) return tgblas_host_read(&w->a, i, j, k);
    tgblas_number a = tgblas_host_read(&w->a, j, i, k);
    if (w->structure & TGBLAS_HERMITIAN) a.im = i == j ? 0 : -a.im;
    return a;
}

/* An element of alpha a b. */
static inline tgblas_number tgblas_host_product_at(const tgblas_gemm_desc *w, int64_t i, int64_t j,
                                                   int64_t k) {
    const int64_t first = tgblas_max(i - w->below, 0),
                  last = tgblas_min(i + (w->structure & TGBLAS_A_SYMMETRIC ? w->below : w->above),
                                    w->k - 1);
    const tgblas_number alpha = tgblas_host_read(&w->alpha, 0, 0, k);
    tgblas_number sum = {0, 0};
    if (tgblas_is_zero(alpha)) return sum;
    if (w->structure & TGBLAS_NO_B)
        return j >= first && j <= last ? tgblas_times(alpha, tgblas_host_of_a(w, i, j, k)) : sum;
    for (int64_t l = first; l <= last; l++)
        sum = tgblas_plus(
            sum, tgblas_times(tgblas_host_of_a(w, i, l, k), tgblas_host_read(&w->b, l, j, k)));
    return tgblas_times(alpha, sum);
}

static inline void tgblas_host_update(const tgblas_gemm_desc *w, int64_t i, int64_t j, int64_t k) {
    const bool hermitian = w->structure & TGBLAS_HERMITIAN,
               is_real = hermitian && w->structure & TGBLAS_C_TRIANGLE && i == j;
    const tgblas_number beta = tgblas_host_read(&w->beta, 0, 0, k);
    if (is_real && tgblas_is_zero(tgblas_host_read(&w->alpha, 0, 0, k)) && beta.re == 1)
        return; /* BLAS's quick return */
    tgblas_number sum = tgblas_host_product_at(w, i, j, k);
    if (w->structure & TGBLAS_RANK_2K) {
        const tgblas_number mirror = tgblas_host_product_at(w, j, i, k);
        sum = tgblas_plus(sum, tgblas_number_of(mirror.re, hermitian ? -mirror.im : mirror.im));
    }
    if (!tgblas_is_zero(beta)) {
        const tgblas_number c = tgblas_host_read(&w->c, i, j, k);
        sum = tgblas_plus(sum, tgblas_times(beta, tgblas_number_of(c.re, is_real ? 0 : c.im)));
    }
    tgblas_store(w->c.type, tgblas_element(&w->c, i, j, k), 0,
                 tgblas_number_of(sum.re, is_real ? 0 : sum.im));
    if (w->structure & TGBLAS_C_BOTH_TRIANGLES && i != j)
        tgblas_store(w->c.type, tgblas_element(&w->c, j, i, k), 0,
                     tgblas_number_of(sum.re, hermitian ? -sum.im : sum.im));
}

TGBLAS_COLD cublasStatus_t tgblas_run_generic_gemm(tgblas_device *device,
                                                   const tgblas_gemm_desc *desc) {
    for (int64_t k = 0; k < desc->count && !device->handle->recording; k++)
        for (int64_t j = 0; j < desc->n; j++)
            for (int64_t i = 0; i < desc->m; i++)
                if (i == j || !(desc->structure & (i < j ? TGBLAS_C_LOWER : TGBLAS_C_UPPER)))
                    tgblas_host_update(desc, i, j, k);
    return CUBLAS_STATUS_SUCCESS;
}

static inline cublasStatus_t tgblas_run_band_gemv(tgblas_device *device,
                                                  const tgblas_gemm_desc *desc) {
    return tgblas_run_generic_gemm(device, desc);
}

#endif
