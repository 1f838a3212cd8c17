/* Products of 16-bit operands. All of them are one kind of gemm to cuBLAS. */
#ifndef TGBLAS_POINTER_SIXTEEN_H
#define TGBLAS_POINTER_SIXTEEN_H

#include "routine.h"

static inline tgblas_call *tgblas_products_16(tgblas_call *call, const tgblas_gemm_args *g,
                                              tgblas_scalar alpha, tgblas_scalar beta) {
    const int64_t m = g->m, n = g->n, k = g->k, lda = g->a.ld, ldb = g->b.ld, ldc = g->c.ld;
    TGBLAS_RECORD_SIZES(call, g->transa, g->transb, m, n, k, lda, ldb, ldc, g->a.stride,
                        g->b.stride, g->c.stride, g->count);
    if (tgblas_begin(TGBLAS_USING(call, g->a.data, g->b.data, g->c.data), &alpha, &beta))
        call->status = tgblas_entry_gemm_16(call->type, call->handle, g, alpha.at, beta.at);
    return TGBLAS_REPORTED(call, m, n, k, lda, ldb, ldc);
}

/* The function for a routine that has a 16-bit form. */
#define TGBLAS_OR_16(key, routine, otherwise)                                                      \
    (TGBLAS_KIND(key) & TGBLAS_16 ? tgblas_##routine##_16 : (otherwise))

static inline tgblas_call *tgblas_gemm_16(tgblas_call *call, cublasOperation_t transa,
                                          cublasOperation_t transb, int64_t m, int64_t n, int64_t k,
                                          tgblas_scalar alpha, tgblas_in A, int64_t lda,
                                          tgblas_in B, int64_t ldb, tgblas_scalar beta,
                                          tgblas_out C, int64_t ldc) {
    const tgblas_gemm_args g = {transa,      transb,      m, n,          k,    {A, lda, 0},
                                {B, ldb, 0}, {C, ldc, 0}, 1, call->type, false};
    return tgblas_products_16(call, &g, alpha, beta);
}

/* These two have the arguments of batched.h's, though there is no gemm3m in 16 bits. */
static inline tgblas_call *
tgblas_gemm_batched_16(tgblas_call *call, bool three, cublasOperation_t transa,
                       cublasOperation_t transb, int64_t m, int64_t n, int64_t k,
                       tgblas_scalar alpha, tgblas_in A, int64_t lda, tgblas_in B, int64_t ldb,
                       tgblas_scalar beta, tgblas_in C, int64_t ldc, int64_t count) {
    (void)three;
    const tgblas_gemm_args g = {transa,      transb,      m,     n,          k,   {A, lda, 0},
                                {B, ldb, 0}, {C, ldc, 0}, count, call->type, true};
    return tgblas_products_16(call, &g, alpha, beta);
}

static inline tgblas_call *
tgblas_gemm_strided_16(tgblas_call *call, bool three, cublasOperation_t transa,
                       cublasOperation_t transb, int64_t m, int64_t n, int64_t k,
                       tgblas_scalar alpha, tgblas_in A, int64_t lda, int64_t stride_a, tgblas_in B,
                       int64_t ldb, int64_t stride_b, tgblas_scalar beta, tgblas_out C, int64_t ldc,
                       int64_t stride_c, int64_t count) {
    (void)three;
    const tgblas_gemm_args g = {
        transa, transb,     m,    n, k, {A, lda, stride_a}, {B, ldb, stride_b}, {C, ldc, stride_c},
        count,  call->type, false};
    return tgblas_products_16(call, &g, alpha, beta);
}

/* x is a row with its increment as leading dimension. So is y, unless it is contiguous. */
static inline tgblas_call *tgblas_gemv_16(tgblas_call *call, cublasOperation_t trans, int64_t m,
                                          int64_t n, tgblas_scalar alpha, tgblas_in A, int64_t lda,
                                          tgblas_in x, int64_t incx, tgblas_scalar beta,
                                          tgblas_out y, int64_t incy) {
    TGBLAS_RECORD_SIZES(call, trans, m, n, lda, incx, incy);
    if (m < 0 || n < 0 || lda < tgblas_max(m, 1) ||
        (trans != CUBLAS_OP_N && trans != CUBLAS_OP_T && trans != CUBLAS_OP_C))
        tgblas_decline(call, CUBLAS_STATUS_INVALID_VALUE,
                       "trans, a size or the leading dimension is out of range");
    if (incx <= 0 || incy <= 0)
        tgblas_decline(call, CUBLAS_STATUS_NOT_SUPPORTED,
                       "16-bit operands need positive increments");
    const bool plain = trans == CUBLAS_OP_N;
    const int64_t inner = plain ? n : m, length = inner == 0 ? 0
                                                  : plain    ? m
                                                             : n; /* gemv leaves y alone then */
    const tgblas_gemm_args column = {
        trans, CUBLAS_OP_T, length,       1,
        inner, {A, lda, 0}, {x, incx, 0}, {y, tgblas_max(length, 1), 0},
        1,     call->type,  false};
    const tgblas_gemm_args row = {CUBLAS_OP_N, plain ? CUBLAS_OP_T : CUBLAS_OP_N,
                                  1,           length,
                                  inner,       {x, incx, 0},
                                  {A, lda, 0}, {y, incy, 0},
                                  1,           call->type,
                                  false};
    if (tgblas_begin(TGBLAS_USING(call, A, x, y), &alpha, &beta))
        call->status = tgblas_entry_gemm_16(call->type, call->handle, incy == 1 ? &column : &row,
                                            alpha.at, beta.at);
    return TGBLAS_REPORTED(call, m, n, lda, incx, incy);
}

#endif
