/* Products of 16-bit operands. All of them are one kind of gemm to cuBLAS. */
#ifndef TGBLAS_POINTER_SIXTEEN_H
#define TGBLAS_POINTER_SIXTEEN_H

#include "call.h"

static inline cublasStatus_t tgblas_gemm_of_16(tgblas_call call, const tgblas_gemm_args *g,
                                               tgblas_scalar alpha, tgblas_scalar beta) {
    const int64_t m = g->m, n = g->n, k = g->k, lda = g->a.ld, ldb = g->b.ld, ldc = g->c.ld;
    if (tgblas_begin(&call, &alpha, &beta))
        call.status = tgblas_entry_gemm_16(call.type, call.handle, g, alpha.at, beta.at);
    return TGBLAS_END(call, m, n, k, lda, ldb, ldc);
}

/* x is a row with its increment as leading dimension. So is y, unless it is contiguous. */
static inline cublasStatus_t tgblas_gemv_of_16(tgblas_call call, cublasOperation_t trans, int64_t m,
                                               int64_t n, tgblas_scalar alpha, const void *A,
                                               int64_t lda, const void *x, int64_t incx,
                                               tgblas_scalar beta, void *y, int64_t incy) {
    if (m < 0 || n < 0 || lda < tgblas_max(m, 1) ||
        (trans != CUBLAS_OP_N && trans != CUBLAS_OP_T && trans != CUBLAS_OP_C))
        tgblas_decline(&call, CUBLAS_STATUS_INVALID_VALUE,
                       "trans, a size or the leading dimension is out of range");
    if (incx <= 0 || incy <= 0)
        tgblas_decline(&call, CUBLAS_STATUS_NOT_SUPPORTED,
                       "16-bit operands need positive increments");
    const bool plain = trans == CUBLAS_OP_N;
    const int64_t inner = plain ? n : m, length = inner == 0 ? 0
                                                  : plain    ? m
                                                             : n; /* gemv leaves y alone then */
    const tgblas_gemm_args column = {
        trans, CUBLAS_OP_T, length,       1,
        inner, {A, lda, 0}, {x, incx, 0}, {y, tgblas_max(length, 1), 0},
        1,     call.type,   false};
    const tgblas_gemm_args row = {CUBLAS_OP_N, plain ? CUBLAS_OP_T : CUBLAS_OP_N,
                                  1,           length,
                                  inner,       {x, incx, 0},
                                  {A, lda, 0}, {y, incy, 0},
                                  1,           call.type,
                                  false};
    if (tgblas_begin(&call, &alpha, &beta))
        call.status = tgblas_entry_gemm_16(call.type, call.handle, incy == 1 ? &column : &row,
                                           alpha.at, beta.at);
    return TGBLAS_END(call, m, n, lda, incx, incy);
}

#endif
