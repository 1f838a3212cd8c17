/* gemm, batched gemm and gemv on 16-bit operands. cuBLAS does all of them through cublasGemmEx and
 * its batched versions. */
#ifndef TGBLAS_POINTER_SIXTEEN_H
#define TGBLAS_POINTER_SIXTEEN_H

#include "routine.h"

/* One gemm with all operands of the call's type. The caller may then set the batch fields. */
static inline tgblas_gemm_args tgblas_single_gemm(const tgblas_call *call, cublasOperation_t transa,
                                                  cublasOperation_t transb, int64_t m, int64_t n,
                                                  int64_t k, const void *A, int64_t lda,
                                                  const void *B, int64_t ldb, const void *C,
                                                  int64_t ldc) {
    tgblas_gemm_args g = TGBLAS_ZEROED;
    g.transa = transa, g.transb = transb;
    g.m = m, g.n = n, g.k = k;
    g.a.data = A, g.a.ld = lda;
    g.b.data = B, g.b.ld = ldb;
    g.c.data = C, g.c.ld = ldc;
    g.count = 1;
    g.c_type = call->type;
    return g;
}

static inline tgblas_call *tgblas_gemm_ex(tgblas_call *call, const tgblas_gemm_args *g,
                                          tgblas_scalar alpha, tgblas_scalar beta) {
    const int64_t m = g->m, n = g->n, k = g->k, lda = g->a.ld, ldb = g->b.ld, ldc = g->c.ld;
    TGBLAS_RECORD_SIZES(call, g->transa, g->transb, m, n, k, lda, ldb, ldc, g->a.stride,
                        g->b.stride, g->c.stride, g->count);
    if (tgblas_begin(TGBLAS_RECORD_POINTERS(call, g->a.data, g->b.data, g->c.data), &alpha, &beta))
        call->status = tgblas_entry_gemm_16(call->type, call->handle, g, alpha.at, beta.at);
    return TGBLAS_REPORTED(call, m, n, k, lda, ldb, ldc);
}

/* Selects tgblas_ROUTINE_16 for 16-bit operands, or else the function `otherwise`. */
#define TGBLAS_OR_16(primary, routine, otherwise)                                                  \
    (TGBLAS_POINTEE(primary) & TGBLAS_16 ? tgblas_##routine##_16 : (otherwise))

static inline tgblas_call *tgblas_gemm_16(tgblas_call *call, cublasOperation_t transa,
                                          cublasOperation_t transb, int64_t m, int64_t n, int64_t k,
                                          tgblas_scalar alpha, tgblas_in A, int64_t lda,
                                          tgblas_in B, int64_t ldb, tgblas_scalar beta,
                                          tgblas_out C, int64_t ldc) {
    const tgblas_gemm_args g =
        tgblas_single_gemm(call, transa, transb, m, n, k, A, lda, B, ldb, C, ldc);
    return tgblas_gemm_ex(call, &g, alpha, beta);
}

/* These two have the signatures of their counterparts in batched.h, though gemm3m has no 16-bit
 * version. */
static inline tgblas_call *
tgblas_gemm_batched_16(tgblas_call *call, bool is_3m, cublasOperation_t transa,
                       cublasOperation_t transb, int64_t m, int64_t n, int64_t k,
                       tgblas_scalar alpha, tgblas_in A, int64_t lda, tgblas_in B, int64_t ldb,
                       tgblas_scalar beta, tgblas_in C, int64_t ldc, int64_t count) {
    (void)is_3m;
    tgblas_gemm_args g = tgblas_single_gemm(call, transa, transb, m, n, k, A, lda, B, ldb, C, ldc);
    g.count = count;
    g.listed = true;
    return tgblas_gemm_ex(call, &g, alpha, beta);
}

static inline tgblas_call *
tgblas_gemm_strided_16(tgblas_call *call, bool is_3m, cublasOperation_t transa,
                       cublasOperation_t transb, int64_t m, int64_t n, int64_t k,
                       tgblas_scalar alpha, tgblas_in A, int64_t lda, int64_t stride_a, tgblas_in B,
                       int64_t ldb, int64_t stride_b, tgblas_scalar beta, tgblas_out C, int64_t ldc,
                       int64_t stride_c, int64_t count) {
    (void)is_3m;
    tgblas_gemm_args g = tgblas_single_gemm(call, transa, transb, m, n, k, A, lda, B, ldb, C, ldc);
    g.count = count;
    g.a.stride = stride_a, g.b.stride = stride_b, g.c.stride = stride_c;
    return tgblas_gemm_ex(call, &g, alpha, beta);
}

/* gemv as a gemm. x is a 1 x n matrix whose leading dimension is incx. A contiguous y is a column;
 * any other y is a row as well, and the equation is transposed. */
static inline tgblas_call *tgblas_gemv_16(tgblas_call *call, cublasOperation_t trans, int64_t m,
                                          int64_t n, tgblas_scalar alpha, tgblas_in A, int64_t lda,
                                          tgblas_in x, int64_t incx, tgblas_scalar beta,
                                          tgblas_out y, int64_t incy) {
    TGBLAS_RECORD_SIZES(call, trans, m, n, lda, incx, incy);
    if (m < 0 || n < 0 || lda < tgblas_max(m, 1) ||
        (trans != CUBLAS_OP_N && trans != CUBLAS_OP_T && trans != CUBLAS_OP_C))
        tgblas_fail_with_reason(call, CUBLAS_STATUS_INVALID_VALUE,
                                "trans, a size or the leading dimension is out of range");
    if (incx <= 0 || incy <= 0)
        tgblas_fail_with_reason(call, CUBLAS_STATUS_NOT_SUPPORTED,
                                "16-bit operands need positive increments");
    const bool plain = trans == CUBLAS_OP_N;
    const int64_t inner = plain ? n : m;
    /* As in BLAS, y is not even scaled if the inner dimension is 0. */
    const int64_t length = inner == 0 ? 0 : plain ? m : n;
    const tgblas_gemm_args g =
        incy == 1 ? tgblas_single_gemm(call, trans, CUBLAS_OP_T, length, 1, inner, A, lda, x, incx,
                                       y, tgblas_max(length, 1))
                  : tgblas_single_gemm(call, CUBLAS_OP_N, plain ? CUBLAS_OP_T : CUBLAS_OP_N, 1,
                                       length, inner, x, incx, A, lda, y, incy);
    if (tgblas_begin(TGBLAS_RECORD_POINTERS(call, A, x, y), &alpha, &beta))
        call->status = tgblas_entry_gemm_16(call->type, call->handle, &g, alpha.at, beta.at);
    return TGBLAS_REPORTED(call, m, n, lda, incx, incy);
}

#endif
