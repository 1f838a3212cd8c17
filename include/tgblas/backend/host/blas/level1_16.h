/* Level 1 on 16-bit operands, on the host. It computes in double. */
#ifndef TGBLAS_BACKEND_HOST_BLAS_LEVEL1_16_H
#define TGBLAS_BACKEND_HOST_BLAS_LEVEL1_16_H

#include "../sums.h"
#include "arguments.h"

/* y = alpha x + y, or y = alpha y if x is NULL. Every program that calls axpy or scal compiles
 * this, whatever its types are, so it is kept smaller than tgblas_host_map. With an incy of 0, each
 * step reads the result of the last, as in BLAS. */
TGBLAS_HOT void tgblas_axpy_or_scal_16(tgblas_type t, int64_t n, double alpha, const void *x,
                                       int64_t incx, void *y, int64_t incy) {
    double u[TGBLAS_CONVERSION_CHUNK], v[TGBLAS_CONVERSION_CHUNK];
    const int64_t step = incy ? TGBLAS_CONVERSION_CHUNK : 1;
    for (int64_t first = 0; first < n; first += step) {
        const int64_t count = tgblas_min(n - first, step);
        void *const chunk = tgblas_at(t, y, first * incy);
        tgblas_convert_reals(TGBLAS_D, v, 1, t, chunk, incy, count);
        if (x) {
            tgblas_convert_reals(TGBLAS_D, u, 1, t, tgblas_at(t, x, first * incx), incx, count);
            TGBLAS_SIMD_ASSIGN(double, v, count, alpha *u[j] + v[j]);
        } else {
            TGBLAS_SIMD_ASSIGN(double, v, count, alpha *v[j]);
        }
        tgblas_convert_reals(t, chunk, incy, TGBLAS_D, v, 1, count);
    }
}

static inline cublasStatus_t tgblas_entry_axpy_16(tgblas_type t, cublasHandle_t h, int64_t n,
                                                  const void *alpha, const void *x, int64_t incx,
                                                  void *y, int64_t incy) {
    const tgblas_arg_errors errors = tgblas_check_not_null(alpha);
    const double factor = tgblas_may_run(h, errors) ? tgblas_load(TGBLAS_S, alpha, 0).re : 0;
    if (factor != 0 && n > 0)
        tgblas_axpy_or_scal_16(t, n, factor, tgblas_first_element(t, x, n, incx), incx,
                               tgblas_first_element(t, y, n, incy), incy);
    return tgblas_status_from_errors(h, errors);
}

static inline cublasStatus_t tgblas_entry_scal_16(tgblas_type t, cublasHandle_t h, int64_t n,
                                                  const void *alpha, void *x, int64_t incx) {
    const tgblas_arg_errors errors = tgblas_check_not_null(alpha);
    if (tgblas_may_run(h, errors) && incx > 0)
        tgblas_axpy_or_scal_16(t, n, tgblas_load(TGBLAS_S, alpha, 0).re, NULL, 0, x, incx);
    return tgblas_status_from_errors(h, errors);
}

/* The dot product, or with `root` its square root, which gives nrm2. */
static inline cublasStatus_t tgblas_host_dot_16(bool root, tgblas_type t, cublasHandle_t h,
                                                int64_t n, const void *x, int64_t incx,
                                                const void *y, int64_t incy, void *result) {
    const tgblas_arg_errors errors = tgblas_check_not_null(result);
    if (tgblas_may_run(h, errors)) {
        const double sum = tgblas_dot_16_values(t, tgblas_first_element(t, x, n, incx), incx,
                                                tgblas_first_element(t, y, n, incy), incy, n);
        tgblas_store(t, result, 0, tgblas_number_of(root ? sqrt(sum) : sum, 0));
    }
    return tgblas_status_from_errors(h, errors);
}

static inline cublasStatus_t tgblas_entry_dot_16(tgblas_type t, cublasHandle_t h, int64_t n,
                                                 const void *x, int64_t incx, const void *y,
                                                 int64_t incy, void *result) {
    return tgblas_host_dot_16(false, t, h, n, x, incx, y, incy, result);
}

static inline cublasStatus_t tgblas_entry_nrm2_16(tgblas_type t, cublasHandle_t h, int64_t n,
                                                  const void *x, int64_t incx, void *result) {
    return tgblas_host_dot_16(true, t, h, incx > 0 ? n : 0, x, incx, x, incx, result);
}

static inline cublasStatus_t tgblas_entry_asum_16(tgblas_type t, cublasHandle_t h, int64_t n,
                                                  const void *x, int64_t incx, void *result) {
    const tgblas_arg_errors errors = tgblas_check_not_null(result);
    if (!tgblas_may_run(h, errors)) return tgblas_status_from_errors(h, errors);
    float chunk[TGBLAS_CONVERSION_CHUNK];
    tgblas_number sum = {0, 0};
    for (int64_t first = 0; incx > 0 && first < n; first += TGBLAS_CONVERSION_CHUNK) {
        const int64_t count = tgblas_min(n - first, TGBLAS_CONVERSION_CHUNK);
        tgblas_convert_reals(TGBLAS_S, chunk, 1, t, tgblas_at(t, x, first * incx), incx, count);
        TGBLAS_SIMD_SUM(sum, count, (double)fabsf(chunk[j]));
    }
    tgblas_store_real(TGBLAS_S, result, sum.re + sum.im);
    return CUBLAS_STATUS_SUCCESS;
}

/* Without the sign, the encodings have the order of the magnitudes. NaNs are skipped. */
static inline cublasStatus_t tgblas_entry_iamax_16(tgblas_type t, cublasHandle_t h, bool smallest,
                                                   int64_t n, const void *x, int64_t incx,
                                                   tgblas_type index_type, void *result) {
    const tgblas_arg_errors errors = tgblas_check_not_null(result);
    if (!tgblas_may_run(h, errors)) return tgblas_status_from_errors(h, errors);
    const int32_t infinity = t == TGBLAS_H ? 0x7c00 : 0x7f80;
    int32_t best = smallest ? INT32_MAX : -1;
    int64_t found = n > 0 && incx > 0;
    for (int64_t i = 0; incx > 0 && i < n; i++) {
        const int32_t size = ((const uint16_t *)x)[i * incx] & 0x7fff;
        if ((smallest ? size < best : size > best) && size <= infinity) best = size, found = i + 1;
    }
    const int32_t narrow = (int32_t)found;
    if (index_type == TGBLAS_INT) memcpy(result, &narrow, sizeof narrow);
    if (index_type == TGBLAS_INT64) memcpy(result, &found, sizeof found);
    return CUBLAS_STATUS_SUCCESS;
}

static inline cublasStatus_t tgblas_entry_copy_16(tgblas_type t, cublasHandle_t h, int64_t n,
                                                  const void *x, int64_t incx, void *y,
                                                  int64_t incy) {
    if (tgblas_may_run(h, 0) && n > 0 && (x != y || incx != incy))
        tgblas_copy_strided(t, tgblas_first_element(t, y, n, incy), incy,
                            tgblas_first_element(t, x, n, incx), incx, n);
    return tgblas_status_from_errors(h, 0);
}

static inline cublasStatus_t tgblas_entry_swap_16(tgblas_type t, cublasHandle_t h, int64_t n,
                                                  void *x, int64_t incx, void *y, int64_t incy) {
    if (!tgblas_may_run(h, 0) || n <= 0) return tgblas_status_from_errors(h, 0);
    uint16_t *const u = (uint16_t *)tgblas_first_element(t, x, n, incx), *const v = (uint16_t *)
                                                                             tgblas_first_element(
                                                                                 t, y, n, incy);
    for (int64_t i = 0; i < n; i++) {
        const uint16_t old = u[i * incx];
        u[i * incx] = v[i * incy];
        v[i * incy] = old;
    }
    return CUBLAS_STATUS_SUCCESS;
}

/* With an increment of 0, each step reads the result of the last, as in BLAS. */
static inline cublasStatus_t tgblas_entry_rot_16(tgblas_type t, cublasHandle_t h, int64_t n,
                                                 void *x, int64_t incx, void *y, int64_t incy,
                                                 const void *c, const void *s) {
    const tgblas_arg_errors errors = tgblas_check_not_null(c) | tgblas_check_not_null(s);
    if (!tgblas_may_run(h, errors)) return tgblas_status_from_errors(h, errors);
    const double cosine = tgblas_load_real(t, c), sine = tgblas_load_real(t, s);
    double u[TGBLAS_CONVERSION_CHUNK], v[TGBLAS_CONVERSION_CHUNK], new_u[TGBLAS_CONVERSION_CHUNK];
    const int64_t step = incx && incy ? TGBLAS_CONVERSION_CHUNK : 1;
    for (int64_t first = 0; first < n; first += step) {
        const int64_t count = tgblas_min(n - first, step);
        void *const x_chunk = tgblas_at(t, x, tgblas_vector_offset(first, n, incx)),
                    *const y_chunk = tgblas_at(t, y, tgblas_vector_offset(first, n, incy));
        tgblas_convert_reals(TGBLAS_D, u, 1, t, x_chunk, incx, count);
        tgblas_convert_reals(TGBLAS_D, v, 1, t, y_chunk, incy, count);
        TGBLAS_SIMD_ASSIGN(double, new_u, count, u[j] * cosine + v[j] * sine);
        TGBLAS_SIMD_ASSIGN(double, v, count, v[j] * cosine - u[j] * sine);
        tgblas_convert_reals(t, x_chunk, incx, TGBLAS_D, new_u, 1, count);
        tgblas_convert_reals(t, y_chunk, incy, TGBLAS_D, v, 1, count);
    }
    return CUBLAS_STATUS_SUCCESS;
}

#endif
