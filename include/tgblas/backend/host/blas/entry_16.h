/* The routines for 16-bit operands, on the host. Level 1 is plain loops; gemm converts to float. */
#ifndef TGBLAS_BACKEND_HOST_BLAS_ENTRY_16_H
#define TGBLAS_BACKEND_HOST_BLAS_ENTRY_16_H

#include "../../gemm_args.h"
#include "batched.h"

static inline double tgblas_vector_at(tgblas_type t, const void *x, int64_t i, int64_t n,
                                      int64_t inc) {
    return tgblas_load(t, x, tgblas_vector_offset(i, n, inc)).re;
}

static inline cublasStatus_t tgblas_entry_axpy_16(tgblas_type t, cublasHandle_t h, int64_t n,
                                                  const void *alpha, const void *x, int64_t incx,
                                                  void *y, int64_t incy) {
    const tgblas_arg_errors errors = tgblas_check_not_null(alpha);
    const double factor = tgblas_may_run(h, errors) ? tgblas_load(TGBLAS_S, alpha, 0).re : 0;
    for (int64_t i = 0; factor != 0 && i < n; i++)
        tgblas_store(t, y, tgblas_vector_offset(i, n, incy),
                     tgblas_number_of(factor * tgblas_vector_at(t, x, i, n, incx) +
                                          tgblas_vector_at(t, y, i, n, incy),
                                      0));
    return tgblas_status_from_errors(h, errors);
}

static inline cublasStatus_t tgblas_entry_scal_16(tgblas_type t, cublasHandle_t h, int64_t n,
                                                  const void *alpha, void *x, int64_t incx) {
    const tgblas_arg_errors errors = tgblas_check_not_null(alpha);
    for (int64_t i = 0; tgblas_may_run(h, errors) && incx > 0 && i < n; i++)
        tgblas_store(t, x, i * incx,
                     tgblas_times(tgblas_load(TGBLAS_S, alpha, 0), tgblas_load(t, x, i * incx)));
    return tgblas_status_from_errors(h, errors);
}

/* The dot product, or with `root` its square root, which gives nrm2. */
static inline cublasStatus_t tgblas_host_dot_16(bool root, tgblas_type t, cublasHandle_t h,
                                                int64_t n, const void *x, int64_t incx,
                                                const void *y, int64_t incy, void *result) {
    const tgblas_arg_errors errors = tgblas_check_not_null(result);
    if (tgblas_may_run(h, errors)) {
        double sum = 0;
        for (int64_t i = 0; i < n; i++)
            sum += tgblas_vector_at(t, x, i, n, incx) * tgblas_vector_at(t, y, i, n, incy);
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

static inline void *tgblas_host_matrix(tgblas_type t, const tgblas_gemm_args *g,
                                       const tgblas_strided_matrices *all, int64_t i) {
    return g->listed ? tgblas_pointer_at(all->data, i) : tgblas_at(t, all->data, i * all->stride);
}

/* Converts op(A) to a contiguous rows x cols matrix of floats. */
static inline void tgblas_host_widen(tgblas_type t, cublasOperation_t op, int64_t rows,
                                     int64_t cols, const void *A, int64_t lda, float *to) {
    for (int64_t j = 0; j < cols; j++)
        for (int64_t i = 0; i < rows; i++)
            to[i + j * rows] =
                (float)tgblas_load(t, A, op == CUBLAS_OP_N ? i + j * lda : j + i * lda).re;
}

static inline cublasStatus_t tgblas_entry_gemm_16(tgblas_type t, cublasHandle_t h,
                                                  const tgblas_gemm_args *g, const void *alpha,
                                                  const void *beta) {
    const int64_t m = g->m, n = g->n;
    const tgblas_arg_errors errors = tgblas_check_operand(g->transa, m, g->k, g->a.ld) |
                                     tgblas_check_operand(g->transb, g->k, n, g->b.ld) |
                                     tgblas_check_output(m, n, alpha, beta, g->c.ld) |
                                     tgblas_error_if(g->count < 0, TGBLAS_BAD_SIZE);
    if (!tgblas_may_run(h, errors) || !m || !n || !g->count)
        return tgblas_status_from_errors(h, errors);
    const int64_t k = tgblas_is_zero(tgblas_load(TGBLAS_S, alpha, 0)) ? 0 : g->k;
    float *a = (float *)calloc((size_t)(m * k) + (size_t)(k * n) + (size_t)(m * n), sizeof(float));
    if (!a) return tgblas_status_from_errors(h, TGBLAS_NO_MEMORY);
    float *b = a + m * k, *c = b + k * n;
    cublasStatus_t status = CUBLAS_STATUS_SUCCESS;
    for (int64_t item = 0; !status && item < g->count; item++) {
        void *C = tgblas_host_matrix(g->c_type, g, &g->c, item);
        if (k)
            tgblas_host_widen(t, g->transa, m, k, tgblas_host_matrix(t, g, &g->a, item), g->a.ld,
                              a);
        if (k)
            tgblas_host_widen(t, g->transb, k, n, tgblas_host_matrix(t, g, &g->b, item), g->b.ld,
                              b);
        tgblas_host_widen(g->c_type, CUBLAS_OP_N, m, n, C, g->c.ld, c);
        status = tgblas_host_gemm_64(TGBLAS_S, h, CUBLAS_OP_N, CUBLAS_OP_N, m, n, k, alpha, a, m, b,
                                     tgblas_max(k, 1), beta, c, m);
        for (int64_t j = 0; !status && j < n; j++)
            for (int64_t i = 0; i < m; i++)
                tgblas_store(g->c_type, C, i + j * g->c.ld,
                             tgblas_number_of((double)c[i + j * m], 0));
    }
    free(a);
    return status;
}

#endif
