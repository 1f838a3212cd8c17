/* Batched BLAS. The matrices are given by device arrays of pointers, or lie a fixed stride
 * apart. */
#ifndef TGBLAS_POINTER_BATCHED_H
#define TGBLAS_POINTER_BATCHED_H

#include "gemm_ex.h"

static inline tgblas_call *tgblas_gemv_batched(tgblas_call *call, cublasOperation_t trans,
                                               int64_t m, int64_t n, tgblas_scalar alpha,
                                               tgblas_in A, int64_t lda, tgblas_in x, int64_t incx,
                                               tgblas_scalar beta, tgblas_in y, int64_t incy,
                                               int64_t count) {
    TGBLAS_RECORD_SIZES(call, trans, m, n, lda, incx, incy, count);
    if (tgblas_begin(TGBLAS_RECORD_POINTERS(call, A, x, y), &alpha, &beta))
        call->status = TGBLAS_CALL_SDCZ(call, gemvBatched_64, trans, m, n, alpha.at, A, lda, x,
                                        incx, beta.at, y, incy, count);
    return TGBLAS_REPORTED(call, m, n, lda, incx, incy, count);
}
#define TGBLAS_GEMV_BATCHED(name, h, trans, m, n, alpha, A, lda, x, incx, beta, y, incy, count)    \
    tgblas_end(TGBLAS_OR_EX(A, x, y, gemv_batched, tgblas_gemv_batched)(                           \
        TGBLAS_ON_PRODUCT(name, h, TGBLAS_GEMV_TYPES, TGBLAS_POINTER_ARRAY, A, x, y), trans, m, n, \
        TGBLAS_SCALAR(name, y, alpha), (const void *)(A), lda, (const void *)(x), incx,            \
        TGBLAS_SCALAR(name, y, beta), TGBLAS_OUT_POINTERS(name, y, y), incy, count))
#define blas_gemv_batched(h, trans, m, n, alpha, A, lda, x, incx, beta, y, incy, count)            \
    TGBLAS_GEMV_BATCHED("blas_gemv_batched", h, trans, m, n, alpha, A, lda, x, incx, beta, y,      \
                        incy, count)

static inline tgblas_call *tgblas_gemv_strided(tgblas_call *call, cublasOperation_t trans,
                                               int64_t m, int64_t n, tgblas_scalar alpha,
                                               tgblas_in A, int64_t lda, int64_t stride_a,
                                               tgblas_in x, int64_t incx, int64_t stride_x,
                                               tgblas_scalar beta, tgblas_out y, int64_t incy,
                                               int64_t stride_y, int64_t count) {
    TGBLAS_RECORD_SIZES(call, trans, m, n, lda, stride_a, incx, stride_x, incy, stride_y, count);
    if (tgblas_begin(TGBLAS_RECORD_POINTERS(call, A, x, y), &alpha, &beta))
        call->status =
            TGBLAS_CALL_SDCZ(call, gemvStridedBatched_64, trans, m, n, alpha.at, A, lda, stride_a,
                             x, incx, stride_x, beta.at, y, incy, stride_y, count);
    return TGBLAS_REPORTED(call, m, n, lda, incx, incy, count);
}
#define TGBLAS_GEMV_STRIDED(name, h, trans, m, n, alpha, A, lda, stride_a, x, incx, stride_x,      \
                            beta, y, incy, stride_y, count)                                        \
    tgblas_end(TGBLAS_OR_EX(A, x, y, gemv_strided, tgblas_gemv_strided)(                           \
        TGBLAS_ON_PRODUCT(name, h, TGBLAS_GEMV_TYPES, 0, A, x, y), trans, m, n,                    \
        TGBLAS_SCALAR(name, y, alpha), (const void *)(A), lda, stride_a, (const void *)(x), incx,  \
        stride_x, TGBLAS_SCALAR(name, y, beta), TGBLAS_OUT(name, y, y), incy, stride_y, count))
#define blas_gemv_strided_batched(h, trans, m, n, alpha, A, lda, stride_a, x, incx, stride_x,      \
                                  beta, y, incy, stride_y, count)                                  \
    TGBLAS_GEMV_STRIDED("blas_gemv_strided_batched", h, trans, m, n, alpha, A, lda, stride_a, x,   \
                        incx, stride_x, beta, y, incy, stride_y, count)

/* The batched gemm3m exists for float complex alone. */
#define TGBLAS_OR_3M(call, is_3m, name, ...)                                                       \
    ((is_3m) ? TGBLAS_ENTRY(cublasC, gemm3m##name, (call)->handle, __VA_ARGS__)                    \
             : TGBLAS_CALL_SDCZ(call, gemm##name, __VA_ARGS__))

static inline tgblas_call *tgblas_gemm_batched(tgblas_call *call, bool is_3m,
                                               cublasOperation_t transa, cublasOperation_t transb,
                                               int64_t m, int64_t n, int64_t k, tgblas_scalar alpha,
                                               tgblas_in A, int64_t lda, tgblas_in B, int64_t ldb,
                                               tgblas_scalar beta, tgblas_in C, int64_t ldc,
                                               int64_t count) {
    TGBLAS_RECORD_SIZES(call, transa, transb, m, n, k, lda, ldb, ldc, count);
    if (tgblas_begin(TGBLAS_RECORD_POINTERS(call, A, B, C), &alpha, &beta))
        call->status = TGBLAS_OR_3M(call, is_3m, Batched_64, transa, transb, m, n, k, alpha.at, A,
                                    lda, B, ldb, beta.at, C, ldc, count);
    return TGBLAS_REPORTED(call, m, n, k, lda, ldb, ldc, count);
}
#define TGBLAS_GEMM_BATCHED(name, set, is_3m, h, transa, transb, m, n, k, alpha, A, lda, B, ldb,   \
                            beta, C, ldc, count)                                                   \
    tgblas_end(TGBLAS_OR_EX(A, B, C, gemm_batched, tgblas_gemm_batched)(                           \
        TGBLAS_ON_PRODUCT(name, h, TGBLAS_##set, TGBLAS_POINTER_ARRAY, A, B, C), is_3m, transa,    \
        transb, m, n, k, TGBLAS_GEMM_SCALAR(name, C, alpha, beta), (const void *)(A), lda,         \
        (const void *)(B), ldb, TGBLAS_GEMM_SCALAR(name, C, beta, alpha),                          \
        TGBLAS_OUT_POINTERS(name, C, C), ldc, count))
#define blas_gemm_batched(h, transa, transb, m, n, k, alpha, A, lda, B, ldb, beta, C, ldc, count)  \
    TGBLAS_GEMM_BATCHED("blas_gemm_batched", GEMM_TYPES, false, h, transa, transb, m, n, k, alpha, \
                        A, lda, B, ldb, beta, C, ldc, count)
#define blas_gemm3m_batched(h, transa, transb, m, n, k, alpha, A, lda, B, ldb, beta, C, ldc,       \
                            count)                                                                 \
    TGBLAS_GEMM_BATCHED("blas_gemm3m_batched", ONLY_C, true, h, transa, transb, m, n, k, alpha, A, \
                        lda, B, ldb, beta, C, ldc, count)

static inline tgblas_call *tgblas_gemm_strided(tgblas_call *call, bool is_3m,
                                               cublasOperation_t transa, cublasOperation_t transb,
                                               int64_t m, int64_t n, int64_t k, tgblas_scalar alpha,
                                               tgblas_in A, int64_t lda, int64_t stride_a,
                                               tgblas_in B, int64_t ldb, int64_t stride_b,
                                               tgblas_scalar beta, tgblas_out C, int64_t ldc,
                                               int64_t stride_c, int64_t count) {
    TGBLAS_RECORD_SIZES(call, transa, transb, m, n, k, lda, stride_a, ldb, stride_b, ldc, stride_c,
                        count);
    if (tgblas_begin(TGBLAS_RECORD_POINTERS(call, A, B, C), &alpha, &beta))
        call->status =
            TGBLAS_OR_3M(call, is_3m, StridedBatched_64, transa, transb, m, n, k, alpha.at, A, lda,
                         stride_a, B, ldb, stride_b, beta.at, C, ldc, stride_c, count);
    return TGBLAS_REPORTED(call, m, n, k, lda, ldb, ldc, count);
}
#define TGBLAS_GEMM_STRIDED(name, set, is_3m, h, transa, transb, m, n, k, alpha, A, lda, stride_a, \
                            B, ldb, stride_b, beta, C, ldc, stride_c, count)                       \
    tgblas_end(TGBLAS_OR_EX(A, B, C, gemm_strided, tgblas_gemm_strided)(                           \
        TGBLAS_ON_PRODUCT(name, h, TGBLAS_##set, 0, A, B, C), is_3m, transa, transb, m, n, k,      \
        TGBLAS_GEMM_SCALAR(name, C, alpha, beta), (const void *)(A), lda, stride_a,                \
        (const void *)(B), ldb, stride_b, TGBLAS_GEMM_SCALAR(name, C, beta, alpha),                \
        TGBLAS_OUT(name, C, C), ldc, stride_c, count))
#define blas_gemm_strided_batched(h, transa, transb, m, n, k, alpha, A, lda, stride_a, B, ldb,     \
                                  stride_b, beta, C, ldc, stride_c, count)                         \
    TGBLAS_GEMM_STRIDED("blas_gemm_strided_batched", GEMM_TYPES, false, h, transa, transb, m, n,   \
                        k, alpha, A, lda, stride_a, B, ldb, stride_b, beta, C, ldc, stride_c,      \
                        count)
#define blas_gemm3m_strided_batched(h, transa, transb, m, n, k, alpha, A, lda, stride_a, B, ldb,   \
                                    stride_b, beta, C, ldc, stride_c, count)                       \
    TGBLAS_GEMM_STRIDED("blas_gemm3m_strided_batched", ONLY_C, true, h, transa, transb, m, n, k,   \
                        alpha, A, lda, stride_a, B, ldb, stride_b, beta, C, ldc, stride_c, count)

/* Groups of equal gemms. The flags, sizes and scalars are host arrays with one entry for each
 * group; the sizes are all int or all int64_t, as `integers` says. */
static inline tgblas_call *
tgblas_gemm_grouped(tgblas_call *call, tgblas_type integers, const cublasOperation_t *transa,
                    const cublasOperation_t *transb, tgblas_in m, tgblas_in n, tgblas_in k,
                    tgblas_in alpha, tgblas_in A, tgblas_in lda, tgblas_in B, tgblas_in ldb,
                    tgblas_in beta, tgblas_in C, tgblas_in ldc, int64_t groups, tgblas_in sizes) {
    TGBLAS_RECORD_SIZES(call, groups);
    if (TGBLAS_REPLAY_RERUNS_CALLBACK && tgblas_is_recorded_user_call(call) && groups > 0) {
        const void *const lists[] = {transa, transb, alpha, beta, m, n, k, lda, ldb, ldc, sizes};
        for (int32_t i = 0; i < TGBLAS_COUNT_OF(lists); i++) {
            const tgblas_type type = i < 2   ? (tgblas_type)TGBLAS_INT
                                     : i < 4 ? tgblas_compute_type(call->type)
                                             : integers;
            if (lists[i])
                tgblas_record_argument(call, "a group's flag, scalar or size", lists[i],
                                       (size_t)(groups * tgblas_size_of(type)));
        }
    }
    (void)TGBLAS_RECORD_POINTERS(call, A, B, C);
    if (tgblas_begin(integers == TGBLAS_INT ? TGBLAS_WITH_INT32_SIZES(call, groups) : call, NULL,
                     NULL)) {
#if TGBLAS_HAS_GROUPED_GEMM
        call->status = TGBLAS_16_OR(
            call, gemm_grouped,
            integers == TGBLAS_INT
                ? TGBLAS_REAL(call, gemmGroupedBatched, transa, transb, m, n, k, alpha, A, lda, B,
                              ldb, beta, C, ldc, (int)groups, sizes)
                : TGBLAS_REAL(call, gemmGroupedBatched_64, transa, transb, m, n, k, alpha, A, lda,
                              B, ldb, beta, C, ldc, groups, sizes),
            integers, transa, transb, m, n, k, alpha, A, lda, B, ldb, beta, C, ldc, groups, sizes);
#else
        (void)transa, (void)transb, (void)m, (void)n, (void)k, (void)alpha, (void)A, (void)lda;
        (void)B, (void)ldb, (void)beta, (void)C, (void)ldc, (void)sizes;
        tgblas_fail_with_reason(call, CUBLAS_STATUS_NOT_SUPPORTED, "grouped gemm needs CUDA 12.4");
#endif
    }
    return TGBLAS_REPORTED(call, groups);
}
#define TGBLAS_SIZES(name, primary, p)                                                             \
    (TGBLAS_REQUIRE((TGBLAS_POINTEE(p) & TGBLAS_INDICES) != 0 && TGBLAS_READS(primary, p, 0),      \
                    name ": the size arrays must be all int or all int64_t"),                      \
     p)
#define TGBLAS_GROUP_SCALARS(name, C, p)                                                           \
    (TGBLAS_REQUIRE(                                                                               \
         TGBLAS_SCALAR_TRAITS(p) & TGBLAS_TYPES &                                                  \
                 TGBLAS_RULE(TGBLAS_SCALARS_FOR, TGBLAS_TYPE(C)) ||                                \
             TGBLAS_IS_NULL(p),                                                                    \
         name                                                                                      \
         ": alpha and beta must be arrays of the operands' type, or of float for 16-bit ones"),    \
     (const void *)(p))
#define TGBLAS_GEMM_GROUPED(name, h, transa, transb, m, n, k, alpha, A, lda, B, ldb, beta, C, ldc, \
                            groups, sizes)                                                         \
    tgblas_end(tgblas_gemm_grouped(                                                                \
        TGBLAS_ON(name, C, h, SD_16), TGBLAS_TYPE(m), transa, transb, TGBLAS_SIZES(name, m, m),    \
        TGBLAS_SIZES(name, m, n), TGBLAS_SIZES(name, m, k), TGBLAS_GROUP_SCALARS(name, C, alpha),  \
        TGBLAS_IN_POINTERS(name, C, A), TGBLAS_SIZES(name, m, lda),                                \
        TGBLAS_IN_POINTERS(name, C, B), TGBLAS_SIZES(name, m, ldb),                                \
        TGBLAS_GROUP_SCALARS(name, C, beta), TGBLAS_OUT_POINTERS(name, C, C),                      \
        TGBLAS_SIZES(name, m, ldc), groups, TGBLAS_SIZES(name, m, sizes)))
#define blas_gemm_grouped_batched(h, transa, transb, m, n, k, alpha, A, lda, B, ldb, beta, C, ldc, \
                                  groups, sizes)                                                   \
    TGBLAS_GEMM_GROUPED("blas_gemm_grouped_batched", h, transa, transb, m, n, k, alpha, A, lda, B, \
                        ldb, beta, C, ldc, groups, sizes)

static inline tgblas_call *tgblas_trsm_batched(tgblas_call *call, cublasSideMode_t side,
                                               cublasFillMode_t uplo, cublasOperation_t trans,
                                               cublasDiagType_t diag, int64_t m, int64_t n,
                                               tgblas_scalar alpha, tgblas_in A, int64_t lda,
                                               tgblas_in B, int64_t ldb, int64_t count) {
    TGBLAS_RECORD_SIZES(call, side, uplo, trans, diag, m, n, lda, ldb, count);
    if (tgblas_begin(TGBLAS_RECORD_POINTERS(call, A, B), &alpha, NULL))
        call->status = TGBLAS_CALL_SDCZ(call, trsmBatched_64, side, uplo, trans, diag, m, n,
                                        alpha.at, A, lda, B, ldb, count);
    return TGBLAS_REPORTED(call, m, n, lda, ldb, count);
}
#define blas_trsm_batched(h, side, uplo, trans, diag, m, n, alpha, A, lda, B, ldb, count)          \
    tgblas_end(tgblas_trsm_batched(TGBLAS_ON("blas_trsm_batched", B, h, SDCZ), side, uplo, trans,  \
                                   diag, m, n, TGBLAS_SCALAR("blas_trsm_batched", B, alpha),       \
                                   TGBLAS_IN_POINTERS("blas_trsm_batched", B, A), lda,             \
                                   TGBLAS_OUT_POINTERS("blas_trsm_batched", B, B), ldb, count))

#endif
