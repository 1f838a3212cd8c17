/* cuBLAS's routines for 16-bit operands, which C can reach only through the Ex entry points. They
 * compute in float, and their scalars are float. */
#ifndef TGBLAS_BACKEND_CUDA_ENTRY_16_H
#define TGBLAS_BACKEND_CUDA_ENTRY_16_H

#include <cublas_v2.h>

#include "../gemm_args.h"

/* The cudaDataType of an element type. Any other value gives a code that cuBLAS rejects. */
#define TGBLAS_CUDA_CODE(_, type, T, suffix, family, real, compute, cuda)                          \
    case type: return cuda;
static inline cudaDataType tgblas_data_type(tgblas_type type) {
    switch (type) {
        TGBLAS_ELEMENTS(TGBLAS_CUDA_CODE, )
    default: return CUDA_C_4U;
    }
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

static inline cublasStatus_t tgblas_entry_gemm_16(tgblas_type t, cublasHandle_t h,
                                                  const tgblas_gemm_args *g, const void *alpha,
                                                  const void *beta) {
    const cudaDataType in = tgblas_data_type(t), out = tgblas_data_type(g->c_type);
    void *C = tgblas_at(t, g->c.data, 0);
    if (g->listed)
        return cublasGemmBatchedEx_64(
            h, g->transa, g->transb, g->m, g->n, g->k, alpha, (const void *const *)g->a.data, in,
            g->a.ld, (const void *const *)g->b.data, in, g->b.ld, beta, (void *const *)C, out,
            g->c.ld, g->count, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
    if (g->count == 1)
        return cublasGemmEx_64(h, g->transa, g->transb, g->m, g->n, g->k, alpha, g->a.data, in,
                               g->a.ld, g->b.data, in, g->b.ld, beta, C, out, g->c.ld,
                               CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
    return cublasGemmStridedBatchedEx_64(h, g->transa, g->transb, g->m, g->n, g->k, alpha,
                                         g->a.data, in, g->a.ld, g->a.stride, g->b.data, in,
                                         g->b.ld, g->b.stride, beta, C, out, g->c.ld, g->c.stride,
                                         g->count, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
}

#endif
