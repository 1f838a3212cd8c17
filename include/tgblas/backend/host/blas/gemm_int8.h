/* cublasGemmEx on int8_t, on the host. OpenBLAS has no integer gemm, but sgemm is exact on integers
 * while its sums stay within 2^24. So it multiplies a block of k at a time, and the blocks'
 * products are added in 32 bits. */
#ifndef TGBLAS_BACKEND_HOST_BLAS_GEMM_INT8_H
#define TGBLAS_BACKEND_HOST_BLAS_GEMM_INT8_H

#include "gemm_ex.h"

enum { TGBLAS_INT8_TERMS_IN_FLOAT = (1 << 24) / (128 * 128) };

/* Converts a column-major rows x cols matrix to contiguous floats. */
TGBLAS_HOT void tgblas_widen_int8(int64_t rows, int64_t cols, const int8_t *__restrict from,
                                  int64_t ld, float *__restrict to) {
    for (int64_t col = 0; col < cols; col++, to += rows) {
        const int8_t *const column = from + col * ld;
        TGBLAS_SIMD_ASSIGN(float, to, rows, column[j]);
    }
}

/* C = alpha product + beta C, modulo 2^32. If beta is 0, C is not read. */
TGBLAS_HOT void tgblas_add_int_product(int64_t m, int64_t n, uint32_t alpha, const float *product,
                                       uint32_t beta, uint32_t *C, int64_t ldc) {
    for (int64_t col = 0; col < n; col++, product += m) {
        uint32_t *const c = C + col * ldc;
        if (!beta) memset(c, 0, (size_t)m * sizeof *c);
        TGBLAS_SIMD_ASSIGN(uint32_t, c, m, (uint32_t)(int32_t)product[j] * alpha + c[j] * beta);
    }
}

/* Takes operands of any alignment. The result wraps on overflow. */
static inline cublasStatus_t tgblas_host_gemm_int8(cublasHandle_t h, const tgblas_gemm_args *g,
                                                   const void *alpha, const void *beta) {
    const int64_t m = g->m, n = g->n;
    const tgblas_arg_errors errors = tgblas_check_gemm_args(g, alpha, beta);
    if (!tgblas_may_run(h, errors) || !m || !n || !g->count)
        return tgblas_status_from_errors(h, errors);
    const uint32_t factor = *(const uint32_t *)alpha, beta_value = *(const uint32_t *)beta;
    const int64_t k = factor ? g->k : 0, block = tgblas_min(k, TGBLAS_INT8_TERMS_IN_FLOAT);
    float *const product =
        (float *)calloc((size_t)(m * n) + (size_t)((m + n) * block), sizeof(float));
    if (!product) return tgblas_status_from_errors(h, TGBLAS_NO_MEMORY);
    float *const a = product + m * n, *const b = a + m * block;
    const bool plain_a = g->transa == CUBLAS_OP_N, plain_b = g->transb == CUBLAS_OP_N;
    const float one = 1, zero = 0;
    for (int64_t item = 0; item < g->count; item++) {
        uint32_t *const C = (uint32_t *)tgblas_host_matrix(g, &g->c, item);
        if (!k) tgblas_add_int_product(m, n, 0, product, beta_value, C, g->c.ld);
        for (int64_t first = 0; first < k; first += block) {
            const int64_t terms = tgblas_min(block, k - first), a_rows = plain_a ? m : terms,
                          b_rows = plain_b ? terms : n;
            const int8_t *const A = (const int8_t *)tgblas_host_matrix(g, &g->a, item),
                                *const B = (const int8_t *)tgblas_host_matrix(g, &g->b, item);
            tgblas_widen_int8(a_rows, plain_a ? terms : m, A + first * (plain_a ? g->a.ld : 1),
                              g->a.ld, a);
            tgblas_widen_int8(b_rows, plain_b ? n : terms, B + first * (plain_b ? 1 : g->b.ld),
                              g->b.ld, b);
            tgblas_f_gemm(TGBLAS_S)(plain_a ? "N" : "T", plain_b ? "N" : "T", TGBLAS_F(m),
                                    TGBLAS_F(n), TGBLAS_F(terms), &one, a, TGBLAS_F(a_rows), b,
                                    TGBLAS_F(b_rows), &zero, product, TGBLAS_F(m), 1, 1);
            tgblas_add_int_product(m, n, factor, product, first ? 1 : beta_value, C, g->c.ld);
        }
    }
    free(product);
    return CUBLAS_STATUS_SUCCESS;
}

/* Refuses what cuBLAS's manual rules out: inputs whose columns do not start at multiples of 4
 * bytes. */
static inline cublasStatus_t tgblas_entry_gemm_int8(cublasHandle_t h, const tgblas_gemm_args *g,
                                                    const void *alpha, const void *beta) {
    const int64_t strides = g->a.ld | g->b.ld | (g->count > 1 ? g->a.stride | g->b.stride : 0);
    const bool is_aligned =
        strides % 4 == 0 &&
        (g->listed || (tgblas_is_aligned(g->a.data, 4) && tgblas_is_aligned(g->b.data, 4)));
    const tgblas_arg_errors errors =
        tgblas_check_gemm_args(g, alpha, beta) |
        tgblas_error_if(!is_aligned && g->m && g->n && g->k, TGBLAS_UNALIGNED_INT8);
    return errors ? tgblas_status_from_errors(h, errors) : tgblas_host_gemm_int8(h, g, alpha, beta);
}

#endif
