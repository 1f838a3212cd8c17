/* cuBLAS's routines for 16-bit and int8_t operands, which C can reach only through the Ex entry
 * points. backend/device.h has their contracts. */
#ifndef TGBLAS_BACKEND_CUDA_ENTRY_EX_H
#define TGBLAS_BACKEND_CUDA_ENTRY_EX_H

#include <cublas_v2.h>

#include "../gemm_args.h"

/* The cudaDataType of an element type. 0 gives a code that cuBLAS rejects. */
#define TGBLAS_CUDA_CODE(_, type, T, suffix, family, real, compute, cuda) cuda,
static inline cudaDataType tgblas_data_type(tgblas_type type) {
    static const cudaDataType by_row[] = {TGBLAS_ELEMENTS(TGBLAS_CUDA_CODE, ) CUDA_C_4U};
    return by_row[tgblas_table_row(type)];
}

static inline cublasStatus_t tgblas_entry_axpy_16(tgblas_type t, cublasHandle_t h, int64_t n,
                                                  const void *alpha, const void *x, int64_t incx,
                                                  void *y, int64_t incy) {
    return cublasAxpyEx_64(h, n, alpha, CUDA_R_32F, x, tgblas_data_type(t), incx, y,
                           tgblas_data_type(t), incy, CUDA_R_32F);
}

static inline cublasStatus_t tgblas_entry_scal_16(tgblas_type t, cublasHandle_t h, int64_t n,
                                                  const void *alpha, void *x, int64_t incx) {
    return cublasScalEx_64(h, n, alpha, CUDA_R_32F, x, tgblas_data_type(t), incx, CUDA_R_32F);
}

static inline cublasStatus_t tgblas_entry_dot_16(tgblas_type t, cublasHandle_t h, int64_t n,
                                                 const void *x, int64_t incx, const void *y,
                                                 int64_t incy, void *result) {
    const cudaDataType type = tgblas_data_type(t);
    return cublasDotEx_64(h, n, x, type, incx, y, type, incy, result, type, CUDA_R_32F);
}

static inline cublasStatus_t tgblas_entry_nrm2_16(tgblas_type t, cublasHandle_t h, int64_t n,
                                                  const void *x, int64_t incx, void *result) {
    return cublasNrm2Ex_64(h, n, x, tgblas_data_type(t), incx, result, tgblas_data_type(t),
                           CUDA_R_32F);
}

static inline cublasStatus_t tgblas_entry_asum_16(tgblas_type t, cublasHandle_t h, int64_t n,
                                                  const void *x, int64_t incx, void *result) {
    return cublasAsumEx_64(h, n, x, tgblas_data_type(t), incx, result, CUDA_R_32F, CUDA_R_32F);
}

static inline cublasStatus_t tgblas_entry_iamax_16(tgblas_type t, cublasHandle_t h, bool smallest,
                                                   int64_t n, const void *x, int64_t incx,
                                                   tgblas_type index_type, void *result) {
    const cudaDataType type = tgblas_data_type(t);
    if (index_type == TGBLAS_INT)
        return (smallest ? cublasIaminEx : cublasIamaxEx)(h, (int)n, x, type, (int)incx,
                                                          (int *)result);
    return (smallest ? cublasIaminEx_64 : cublasIamaxEx_64)(h, n, x, type, incx, (int64_t *)result);
}

static inline cublasStatus_t tgblas_entry_copy_16(tgblas_type t, cublasHandle_t h, int64_t n,
                                                  const void *x, int64_t incx, void *y,
                                                  int64_t incy) {
    const cudaDataType type = tgblas_data_type(t);
    return cublasCopyEx_64(h, n, x, type, incx, y, type, incy);
}

static inline cublasStatus_t tgblas_entry_swap_16(tgblas_type t, cublasHandle_t h, int64_t n,
                                                  void *x, int64_t incx, void *y, int64_t incy) {
    const cudaDataType type = tgblas_data_type(t);
    return cublasSwapEx_64(h, n, x, type, incx, y, type, incy);
}

static inline cublasStatus_t tgblas_entry_rot_16(tgblas_type t, cublasHandle_t h, int64_t n,
                                                 void *x, int64_t incx, void *y, int64_t incy,
                                                 const void *c, const void *s) {
    const cudaDataType type = tgblas_data_type(t);
    return cublasRotEx_64(h, n, x, type, incx, y, type, incy, c, s, type, CUDA_R_32F);
}

static inline cublasStatus_t tgblas_entry_gemm_ex(cublasHandle_t h, const tgblas_gemm_args *g,
                                                  const void *alpha, const void *beta) {
    const cudaDataType in = tgblas_data_type(g->a.type), out = tgblas_data_type(g->c.type);
    const cublasComputeType_t compute = g->c.type == TGBLAS_INT ? CUBLAS_COMPUTE_32I
                                        : g->in_half            ? CUBLAS_COMPUTE_16F
                                                                : CUBLAS_COMPUTE_32F;
    void *C = tgblas_at(g->c.type, g->c.data, 0);
    if (g->listed)
        return cublasGemmBatchedEx_64(
            h, g->transa, g->transb, g->m, g->n, g->k, alpha, (const void *const *)g->a.data, in,
            g->a.ld, (const void *const *)g->b.data, in, g->b.ld, beta, (void *const *)C, out,
            g->c.ld, g->count, compute, CUBLAS_GEMM_DEFAULT);
    if (g->count == 1)
        return cublasGemmEx_64(h, g->transa, g->transb, g->m, g->n, g->k, alpha, g->a.data, in,
                               g->a.ld, g->b.data, in, g->b.ld, beta, C, out, g->c.ld, compute,
                               CUBLAS_GEMM_DEFAULT);
    return cublasGemmStridedBatchedEx_64(h, g->transa, g->transb, g->m, g->n, g->k, alpha,
                                         g->a.data, in, g->a.ld, g->a.stride, g->b.data, in,
                                         g->b.ld, g->b.stride, beta, C, out, g->c.ld, g->c.stride,
                                         g->count, compute, CUBLAS_GEMM_DEFAULT);
}

static inline cublasStatus_t tgblas_entry_gemm_int8(cublasHandle_t h, const tgblas_gemm_args *g,
                                                    const void *alpha, const void *beta) {
    return tgblas_entry_gemm_ex(h, g, alpha, beta);
}

static inline cublasStatus_t tgblas_entry_gemm_grouped_16(
    tgblas_type t, cublasHandle_t h, tgblas_type integers, const cublasOperation_t *transa,
    const cublasOperation_t *transb, const void *m, const void *n, const void *k, const void *alpha,
    const void *A, const void *lda, const void *B, const void *ldb, const void *beta, const void *C,
    const void *ldc, int64_t groups, const void *sizes) {
#if CUBLAS_VERSION >= 120500
    const cudaDataType type = tgblas_data_type(t);
#define TGBLAS_GROUPED_EX(function, Int)                                                           \
    function(h, transa, transb, (const Int *)m, (const Int *)n, (const Int *)k, alpha,             \
             (const void *const *)A, type, (const Int *)lda, (const void *const *)B, type,         \
             (const Int *)ldb, beta, (void *const *)C, type, (const Int *)ldc, (Int)groups,        \
             (const Int *)sizes, CUBLAS_COMPUTE_32F)
    return integers == TGBLAS_INT ? TGBLAS_GROUPED_EX(cublasGemmGroupedBatchedEx, int)
                                  : TGBLAS_GROUPED_EX(cublasGemmGroupedBatchedEx_64, int64_t);
#else
    (void)t, (void)h, (void)integers, (void)transa, (void)transb, (void)m, (void)n, (void)k;
    (void)alpha, (void)A, (void)lda, (void)B, (void)ldb, (void)beta, (void)C, (void)ldc;
    (void)groups, (void)sizes;
    return CUBLAS_STATUS_NOT_SUPPORTED;
#endif
}

#endif
