/* cuBLASXt: level 3 on matrices in host memory, of any size and on several GPUs. The level 3 names
 * take a cublasXtHandle_t in place of the handle. Its calls wait, and its scalars are
 * on the host. */
#ifndef TGBLAS_POINTER_XT_H
#define TGBLAS_POINTER_XT_H

#include "operands.h"

/* Creates a cuBLASXt handle on the `count` listed devices, or on all devices if count is 0. Free it
 * with cublasXtDestroy. On failure *handle is NULL. */
TGBLAS_API cublasStatus_t blas_xt_create(cublasXtHandle_t *handle, int count, const int *devices)
    TGBLAS_EXPORT(blas_xt_create);
#if TGBLAS_DEFINES_API
TGBLAS_API cublasStatus_t blas_xt_create(cublasXtHandle_t *handle, int count, const int *devices) {
    /* At this size a tile's gemm takes about as long as its transfer. Xt's default is 1024. */
    enum { TGBLAS_XT_TILE = 4096, TGBLAS_XT_MAX_DEVICES = 64 };
    if (handle) *handle = NULL;
    const int present = tgblas_device_count();
    if (!present) return CUBLAS_STATUS_NOT_INITIALIZED;
    if (!handle || count < 0 || count > TGBLAS_XT_MAX_DEVICES || (count && !devices))
        return CUBLAS_STATUS_INVALID_VALUE;
    int chosen[TGBLAS_XT_MAX_DEVICES] = {0};
    const int total = count ? count : (int)tgblas_min(present, TGBLAS_XT_MAX_DEVICES);
    for (int i = 0; i < total; i++) {
        chosen[i] = count ? devices[i] : i;
        if (chosen[i] < 0 || chosen[i] >= present) return CUBLAS_STATUS_INVALID_VALUE;
    }
    cublasXtHandle_t xt = NULL;
    cublasStatus_t status = cublasXtCreate(&xt);
    if (status) return status;
    status = cublasXtDeviceSelect(xt, total, chosen);
    if (!status) status = cublasXtSetBlockDim(xt, TGBLAS_XT_TILE);
    if (status)
        (void)cublasXtDestroy(xt);
    else
        *handle = xt;
    return status;
}
#endif

/* tgblas_begin for Xt. `sizes` is the bitwise OR of all sizes, to reject a negative one, which Xt's
 * size_t would turn into a huge one. */
static inline bool tgblas_begin_xt(tgblas_call *call, int64_t sizes, tgblas_scalar *alpha,
                                   tgblas_scalar *beta) {
    if (sizes < 0) call->status = CUBLAS_STATUS_INVALID_VALUE;
    tgblas_prepare_host_scalar(alpha, call->type);
    if (beta) tgblas_prepare_host_scalar(beta, call->type);
    return !call->status;
}

#define TGBLAS_XT_COMPLEX(call, name, ...)                                                         \
    (tgblas_is_double((call)->type) ? TGBLAS_XT_ENTRY(cublasXtZ, name, (call)->xt, __VA_ARGS__)    \
                                    : TGBLAS_XT_ENTRY(cublasXtC, name, (call)->xt, __VA_ARGS__))
#define TGBLAS_XT(call, name, ...)                                                                 \
    (tgblas_is_complex((call)->type)  ? TGBLAS_XT_COMPLEX(call, name, __VA_ARGS__)                 \
     : tgblas_is_double((call)->type) ? TGBLAS_XT_ENTRY(cublasXtD, name, (call)->xt, __VA_ARGS__)  \
                                      : TGBLAS_XT_ENTRY(cublasXtS, name, (call)->xt, __VA_ARGS__))
#define TGBLAS_XT_OR_COMPLEX(call, pick, name, other, ...)                                         \
    ((pick) && tgblas_is_complex((call)->type) ? TGBLAS_XT_COMPLEX(call, other, __VA_ARGS__)       \
                                               : TGBLAS_XT(call, name, __VA_ARGS__))

/* Two sizes, and a matrix with its leading dimension. */
#define TGBLAS_XT_SIZES(m, n) TGBLAS_XT_SIZE(m), TGBLAS_XT_SIZE(n)
#define TGBLAS_XT_MATRIX(A, ld) A, TGBLAS_XT_SIZE(ld)

static inline tgblas_call *tgblas_xt_gemm(tgblas_call *call, cublasOperation_t transa,
                                          cublasOperation_t transb, int64_t m, int64_t n, int64_t k,
                                          tgblas_scalar alpha, tgblas_in A, int64_t lda,
                                          tgblas_in B, int64_t ldb, tgblas_scalar beta,
                                          tgblas_out C, int64_t ldc) {
    if (tgblas_begin_xt(call, m | n | k | lda | ldb | ldc, &alpha, &beta))
        call->status = TGBLAS_XT(call, gemm, transa, transb, TGBLAS_XT_SIZES(m, n),
                                 TGBLAS_XT_SIZE(k), alpha.at, TGBLAS_XT_MATRIX(A, lda),
                                 TGBLAS_XT_MATRIX(B, ldb), beta.at, TGBLAS_XT_MATRIX(C, ldc));
    return call;
}

static inline tgblas_call *tgblas_xt_symm(tgblas_call *call, bool hermitian, cublasSideMode_t side,
                                          cublasFillMode_t uplo, int64_t m, int64_t n,
                                          tgblas_scalar alpha, tgblas_in A, int64_t lda,
                                          tgblas_in B, int64_t ldb, tgblas_scalar beta,
                                          tgblas_out C, int64_t ldc) {
    if (tgblas_begin_xt(call, m | n | lda | ldb | ldc, &alpha, &beta))
        call->status = TGBLAS_XT_OR_COMPLEX(
            call, hermitian, symm, hemm, side, uplo, TGBLAS_XT_SIZES(m, n), alpha.at,
            TGBLAS_XT_MATRIX(A, lda), TGBLAS_XT_MATRIX(B, ldb), beta.at, TGBLAS_XT_MATRIX(C, ldc));
    return call;
}

static inline tgblas_call *tgblas_xt_syrk(tgblas_call *call, bool hermitian, cublasFillMode_t uplo,
                                          cublasOperation_t trans, int64_t n, int64_t k,
                                          tgblas_scalar alpha, tgblas_in A, int64_t lda,
                                          tgblas_scalar beta, tgblas_out C, int64_t ldc) {
    if (tgblas_begin_xt(call, n | k | lda | ldc, &alpha, &beta))
        call->status = TGBLAS_XT_OR_COMPLEX(
            call, hermitian, syrk, herk, uplo, trans, TGBLAS_XT_SIZES(n, k), alpha.at,
            TGBLAS_XT_MATRIX(A, lda), beta.at, TGBLAS_XT_MATRIX(C, ldc));
    return call;
}

static inline tgblas_call *tgblas_xt_syr2k(tgblas_call *call, bool hermitian, cublasFillMode_t uplo,
                                           cublasOperation_t trans, int64_t n, int64_t k,
                                           tgblas_scalar alpha, tgblas_in A, int64_t lda,
                                           tgblas_in B, int64_t ldb, tgblas_scalar beta,
                                           tgblas_out C, int64_t ldc) {
    if (tgblas_begin_xt(call, n | k | lda | ldb | ldc, &alpha, &beta))
        call->status = TGBLAS_XT_OR_COMPLEX(
            call, hermitian, syr2k, her2k, uplo, trans, TGBLAS_XT_SIZES(n, k), alpha.at,
            TGBLAS_XT_MATRIX(A, lda), TGBLAS_XT_MATRIX(B, ldb), beta.at, TGBLAS_XT_MATRIX(C, ldc));
    return call;
}

static inline tgblas_call *tgblas_xt_syrkx(tgblas_call *call, bool hermitian, cublasFillMode_t uplo,
                                           cublasOperation_t trans, int64_t n, int64_t k,
                                           tgblas_scalar alpha, tgblas_in A, int64_t lda,
                                           tgblas_in B, int64_t ldb, tgblas_scalar beta,
                                           tgblas_out C, int64_t ldc) {
    if (tgblas_begin_xt(call, n | k | lda | ldb | ldc, &alpha, &beta))
        call->status = TGBLAS_XT_OR_COMPLEX(
            call, hermitian, syrkx, herkx, uplo, trans, TGBLAS_XT_SIZES(n, k), alpha.at,
            TGBLAS_XT_MATRIX(A, lda), TGBLAS_XT_MATRIX(B, ldb), beta.at, TGBLAS_XT_MATRIX(C, ldc));
    return call;
}

static inline tgblas_call *tgblas_xt_trmm(tgblas_call *call, cublasSideMode_t side,
                                          cublasFillMode_t uplo, cublasOperation_t trans,
                                          cublasDiagType_t diag, int64_t m, int64_t n,
                                          tgblas_scalar alpha, tgblas_in A, int64_t lda,
                                          tgblas_in B, int64_t ldb, tgblas_out C, int64_t ldc) {
    if (tgblas_begin_xt(call, m | n | lda | ldb | ldc, &alpha, NULL))
        call->status =
            TGBLAS_XT(call, trmm, side, uplo, trans, diag, TGBLAS_XT_SIZES(m, n), alpha.at,
                      TGBLAS_XT_MATRIX(A, lda), TGBLAS_XT_MATRIX(B, ldb), TGBLAS_XT_MATRIX(C, ldc));
    return call;
}

static inline tgblas_call *tgblas_xt_trsm(tgblas_call *call, cublasSideMode_t side,
                                          cublasFillMode_t uplo, cublasOperation_t trans,
                                          cublasDiagType_t diag, int64_t m, int64_t n,
                                          tgblas_scalar alpha, tgblas_in A, int64_t lda,
                                          tgblas_out B, int64_t ldb) {
    if (tgblas_begin_xt(call, m | n | lda | ldb, &alpha, NULL))
        call->status = TGBLAS_XT(call, trsm, side, uplo, trans, diag, TGBLAS_XT_SIZES(m, n),
                                 alpha.at, TGBLAS_XT_MATRIX(A, lda), TGBLAS_XT_MATRIX(B, ldb));
    return call;
}

/* For a routine that also takes an Xt handle: these select its function, and replace TGBLAS_ON. */
#define TGBLAS_OR_XT(h, routine) (TGBLAS_IS_XT(h) ? tgblas_xt_##routine : tgblas_##routine)
#define TGBLAS_REQUIRE_TARGET_OR_XT(name, h)                                                       \
    TGBLAS_REQUIRE(                                                                                \
        TGBLAS_IS_TARGET(h) | TGBLAS_IS_XT(h),                                                     \
        name ": the first argument must be a cublasHandle_t, a cublasXtHandle_t or a blas_ctx *")
#define TGBLAS_ON_OR_XT(name, primary, h, set)                                                     \
    (TGBLAS_REQUIRE_TARGET_OR_XT(name, h), TGBLAS_FOR(name, primary, h, TGBLAS_##set))

/* C = alpha A B + beta C or alpha B A + beta C, for a symmetric A in packed storage */
static inline tgblas_call *tgblas_spmm(tgblas_call *call, cublasSideMode_t side,
                                       cublasFillMode_t uplo, int64_t m, int64_t n,
                                       tgblas_scalar alpha, tgblas_in AP, tgblas_in B, int64_t ldb,
                                       tgblas_scalar beta, tgblas_out C, int64_t ldc) {
    if (tgblas_begin_xt(call, m | n | ldb | ldc, &alpha, &beta))
        call->status = TGBLAS_XT(call, spmm, side, uplo, TGBLAS_XT_SIZES(m, n), alpha.at, AP,
                                 TGBLAS_XT_MATRIX(B, ldb), beta.at, TGBLAS_XT_MATRIX(C, ldc));
    return call;
}
#define blas_spmm(h, side, uplo, m, n, alpha, AP, B, ldb, beta, C, ldc)                            \
    tgblas_end(tgblas_spmm(                                                                        \
        (TGBLAS_REQUIRE(TGBLAS_IS_XT(h),                                                           \
                        "blas_spmm: the first argument must be a cublasXtHandle_t"),               \
         TGBLAS_FOR("blas_spmm", C, h, TGBLAS_SDCZ)),                                              \
        side, uplo, m, n, TGBLAS_SCALED("blas_spmm", C, alpha, AP), TGBLAS_IN("blas_spmm", C, B),  \
        ldb, TGBLAS_SCALAR("blas_spmm", C, beta), TGBLAS_OUT("blas_spmm", C, C), ldc))

#endif
