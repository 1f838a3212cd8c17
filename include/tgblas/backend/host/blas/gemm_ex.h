/* cublasGemmEx on the host, for 16-bit and FP8 inputs. They are converted to float for sgemm. */
#ifndef TGBLAS_BACKEND_HOST_BLAS_GEMM_EX_H
#define TGBLAS_BACKEND_HOST_BLAS_GEMM_EX_H

#include "../../gemm_args.h"
#include "../tiles.h"
#include "batched.h"

static inline tgblas_arg_errors tgblas_check_gemm_args(const tgblas_gemm_args *g, const void *alpha,
                                                       const void *beta) {
    return tgblas_check_operand(g->transa, g->m, g->k, g->a.ld) |
           tgblas_check_operand(g->transb, g->k, g->n, g->b.ld) |
           tgblas_check_output(g->m, g->n, alpha, beta, g->c.ld) |
           tgblas_error_if(g->count < 0, TGBLAS_BAD_SIZE);
}

static inline void *tgblas_host_matrix(const tgblas_gemm_args *g,
                                       const tgblas_strided_matrices *all, int64_t i) {
    return g->listed ? tgblas_pointer_at(all->data, i)
                     : tgblas_at(all->type, all->data, i * all->stride);
}

/* Copies a column-major rows x cols matrix, and converts it between real types. */
static inline void tgblas_convert_matrix(int64_t rows, int64_t cols, tgblas_type to_type, void *to,
                                         int64_t to_ld, tgblas_type from_type, const void *from,
                                         int64_t from_ld) {
    if (rows == 1)
        tgblas_convert_values(to_type, to, to_ld, from_type, from, from_ld, cols);
    else if (to_ld == rows && from_ld == rows)
        tgblas_convert_values(to_type, to, 1, from_type, from, 1, rows * cols);
    else
        for (int64_t j = 0; j < cols; j++)
            tgblas_convert_values(to_type, tgblas_at(to_type, to, j * to_ld), 1, from_type,
                                  tgblas_at(from_type, from, j * from_ld), 1, rows);
}

/* The same, to contiguous floats. */
static inline void tgblas_host_widen(tgblas_type t, int64_t rows, int64_t cols, const void *A,
                                     int64_t lda, float *to) {
    tgblas_convert_matrix(rows, cols, TGBLAS_S, to, rows, t, A, lda);
}

/* The floats in one block of a gemv's matrix. They stay in the first-level cache. A matrix of fewer
 * than TGBLAS_GEMV_EX_MIN_ELEMENTS elements is not worth the set-up, and goes to sgemm. */
enum { TGBLAS_GEMV_EX_BLOCK = 4096, TGBLAS_GEMV_EX_MIN_ELEMENTS = 64 };

/* y += op(A) x, for an A of type t that is stored as rows x cols, and floats x and y. A is
 * converted a block at a time, because a copy of all of it would take longer than the product. */
static inline void tgblas_host_gemv_ex(tgblas_type t, bool transposes, int64_t rows, int64_t cols,
                                       const void *A, int64_t lda, const float *x, float *y) {
    float block[TGBLAS_GEMV_EX_BLOCK];
    const float one = 1;
    const tgblas_iteration_space s = {{rows, cols, 1}, NULL, 0};
    const tgblas_host_tile full = tgblas_first_tile(&s, TGBLAS_GEMV_EX_BLOCK, TGBLAS_GEMV_EX_BLOCK);
    tgblas_host_tile tile = full;
    do {
        const int64_t i = tile.first[0], j = tile.first[1], m = tile.size[0], n = tile.size[1];
        tgblas_host_widen(t, m, n, tgblas_at(t, A, i + j * lda), lda, block);
        tgblas_f_gemv(TGBLAS_S)(transposes ? "T" : "N", TGBLAS_F(m), TGBLAS_F(n), &one, block,
                                TGBLAS_F(m), x + (transposes ? i : j), TGBLAS_F(1), &one,
                                y + (transposes ? j : i), TGBLAS_F(1), 1);
    } while (tgblas_next_tile(&s, &full, &tile, 0, 2));
}

/* c = alpha op(A) op(B) + beta c, where c is a contiguous row or column of floats, and k is not 0.
 * `work` has room for k + m n floats. */
static inline tgblas_arg_errors tgblas_host_gemm_as_gemv_ex(const tgblas_gemm_args *g, float alpha,
                                                            const void *A, const void *B,
                                                            float beta, float *c, float *work) {
    const int64_t k = g->k, length = g->m * g->n;
    const bool is_column = g->n == 1, plain_a = g->transa == CUBLAS_OP_N,
               plain_b = g->transb == CUBLAS_OP_N, transposes = is_column ? !plain_a : plain_b;
    float *const x = work, *const product = work + k;
    if (is_column)
        tgblas_convert_reals(TGBLAS_S, x, 1, g->b.type, B, plain_b ? 1 : g->b.ld, k);
    else
        tgblas_convert_reals(TGBLAS_S, x, 1, g->a.type, A, plain_a ? g->a.ld : 1, k);
    const void *const matrix = is_column ? A : B;
    const tgblas_type t = is_column ? g->a.type : g->b.type;
    const int64_t ld = is_column ? g->a.ld : g->b.ld;
    tgblas_split_k s = tgblas_split_k_of(TGBLAS_S, k, TGBLAS_SERIAL_BLOCK, NULL,
                                         tgblas_split_k_matrix(product, length, 1, length));
    while (tgblas_next_block(&s)) {
        memset(product, 0, (size_t)length * sizeof *product);
        tgblas_host_gemv_ex(
            t, transposes, transposes ? s.terms : length, transposes ? length : s.terms,
            tgblas_terms_from(t, !transposes, matrix, ld, s.first), ld, x + s.first, product);
    }
    for (int64_t i = 0; i < length; i++) c[i] = alpha * product[i] + (beta == 0 ? 0 : beta * c[i]);
    return s.errors;
}

/* With g->in_half only the scalars are half: the sums are in float all the same. */
static inline cublasStatus_t tgblas_entry_gemm_ex(cublasHandle_t h, const tgblas_gemm_args *g,
                                                  const void *alpha, const void *beta) {
    const int64_t m = g->m, n = g->n;
    const tgblas_arg_errors errors = tgblas_check_gemm_args(g, alpha, beta);
    if (!tgblas_may_run(h, errors) || !m || !n || !g->count)
        return tgblas_status_from_errors(h, errors);
    const tgblas_type scalar_type = g->in_half ? TGBLAS_H : TGBLAS_S;
    const float factor = (float)tgblas_load_real(scalar_type, alpha),
                beta_value = (float)tgblas_load_real(scalar_type, beta);
    const int64_t k = factor == 0 ? 0 : g->k;
    const bool is_gemv = (m == 1 || n == 1) && m * n * k >= TGBLAS_GEMV_EX_MIN_ELEMENTS,
               plain_a = g->transa == CUBLAS_OP_N, plain_b = g->transb == CUBLAS_OP_N;
    /* The copies of A and B keep their layout, and sgemm transposes them. */
    const int64_t a_rows = plain_a ? m : k, b_rows = plain_b ? k : n;
    const size_t inputs = is_gemv ? (size_t)(k + m * n) : (size_t)(m * k) + (size_t)(k * n);
    float *const c = (float *)calloc((size_t)(m * n) + inputs, sizeof(float));
    if (!c) return tgblas_status_from_errors(h, TGBLAS_NO_MEMORY);
    float *const a = c + m * n;
    cublasStatus_t status = CUBLAS_STATUS_SUCCESS;
    for (int64_t item = 0; !status && item < g->count; item++) {
        const void *const A = k ? tgblas_host_matrix(g, &g->a, item) : NULL,
                          *const B = k ? tgblas_host_matrix(g, &g->b, item) : NULL;
        void *const C = tgblas_host_matrix(g, &g->c, item);
        if (beta_value != 0) tgblas_host_widen(g->c.type, m, n, C, g->c.ld, c);
        if (is_gemv) {
            status = tgblas_status_from_errors(
                h, tgblas_host_gemm_as_gemv_ex(g, factor, A, B, beta_value, c, a));
        } else {
            float *const b = a + m * k;
            tgblas_host_widen(g->a.type, a_rows, plain_a ? k : m, A, g->a.ld, a);
            tgblas_host_widen(g->b.type, b_rows, plain_b ? n : k, B, g->b.ld, b);
            status = tgblas_host_gemm_64(TGBLAS_S, h, g->transa, g->transb, m, n, k, &factor, a,
                                         tgblas_max(a_rows, 1), b, tgblas_max(b_rows, 1),
                                         &beta_value, c, m);
        }
        if (!status) tgblas_convert_matrix(m, n, g->c.type, C, g->c.ld, TGBLAS_S, c, m);
    }
    free(c);
    return status;
}

#endif
