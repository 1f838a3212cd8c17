/* Batched factorisations, on device arrays of pointers. cuBLAS takes their sizes as int. */
#ifndef TGBLAS_POINTER_LAPACK_H
#define TGBLAS_POINTER_LAPACK_H

#include "operands.h"

/* P A = L U in place. info is on the device; NULL pivots turn pivoting off. */
static inline tgblas_call *tgblas_getrf(tgblas_call *call, int64_t n, tgblas_in A, int64_t lda,
                                        int *pivots, int *info, int64_t count) {
    TGBLAS_RECORD_SIZES(call, n, lda, count);
    (void)TGBLAS_RECORD_POINTERS(call, A, pivots, info);
    if (tgblas_begin(TGBLAS_WITH_INT32_SIZES(call, n, lda, count), NULL, NULL))
        call->status =
            TGBLAS_CALL_SDCZ(call, getrfBatched, (int)n, A, (int)lda, pivots, info, (int)count);
    return TGBLAS_REPORTED(call, n, lda, count);
}
#define blas_getrf_batched(h, n, A, lda, pivots, info, count)                                      \
    tgblas_end(tgblas_getrf(TGBLAS_ON("blas_getrf_batched", A, h, SDCZ), n,                        \
                            TGBLAS_OUT_POINTERS("blas_getrf_batched", A, A), lda,                  \
                            TGBLAS_INTS_OUT("blas_getrf_batched", pivots),                         \
                            TGBLAS_INTS_OUT("blas_getrf_batched", info), count))

/* B = op(A)^-1 B, from getrf's factors. info is on the host. */
static inline tgblas_call *tgblas_getrs(tgblas_call *call, cublasOperation_t trans, int64_t n,
                                        int64_t nrhs, tgblas_in A, int64_t lda, const int *pivots,
                                        tgblas_in B, int64_t ldb, int *info, int64_t count) {
    TGBLAS_RECORD_SIZES(call, trans, n, nrhs, lda, ldb, count);
    (void)TGBLAS_RECORD_POINTERS(call, A, pivots, B);
    if (tgblas_begin(TGBLAS_WITH_INT32_SIZES(call, n, nrhs, lda, ldb, count), NULL, NULL))
        call->status = TGBLAS_CALL_SDCZ(call, getrsBatched, trans, (int)n, (int)nrhs, A, (int)lda,
                                        pivots, B, (int)ldb, info, (int)count);
    return TGBLAS_REPORTED(call, n, nrhs, lda, ldb, count);
}
#define blas_getrs_batched(h, trans, n, nrhs, A, lda, pivots, B, ldb, info, count)                 \
    tgblas_end(tgblas_getrs(TGBLAS_ON("blas_getrs_batched", B, h, SDCZ), trans, n, nrhs,           \
                            TGBLAS_IN_POINTERS("blas_getrs_batched", B, A), lda,                   \
                            TGBLAS_INTS_IN("blas_getrs_batched", pivots),                          \
                            TGBLAS_OUT_POINTERS("blas_getrs_batched", B, B), ldb,                  \
                            TGBLAS_INTS_OUT("blas_getrs_batched", info), count))

/* C = A^-1, from getrf's factors. info is on the device. */
static inline tgblas_call *tgblas_getri(tgblas_call *call, int64_t n, tgblas_in A, int64_t lda,
                                        const int *pivots, tgblas_in C, int64_t ldc, int *info,
                                        int64_t count) {
    TGBLAS_RECORD_SIZES(call, n, lda, ldc, count);
    (void)TGBLAS_RECORD_POINTERS(call, A, pivots, C, info);
    if (tgblas_begin(TGBLAS_WITH_INT32_SIZES(call, n, lda, ldc, count), NULL, NULL))
        call->status = TGBLAS_CALL_SDCZ(call, getriBatched, (int)n, A, (int)lda, pivots, C,
                                        (int)ldc, info, (int)count);
    return TGBLAS_REPORTED(call, n, lda, ldc, count);
}
#define blas_getri_batched(h, n, A, lda, pivots, C, ldc, info, count)                              \
    tgblas_end(tgblas_getri(TGBLAS_ON("blas_getri_batched", C, h, SDCZ), n,                        \
                            TGBLAS_IN_POINTERS("blas_getri_batched", C, A), lda,                   \
                            TGBLAS_INTS_IN("blas_getri_batched", pivots),                          \
                            TGBLAS_OUT_POINTERS("blas_getri_batched", C, C), ldc,                  \
                            TGBLAS_INTS_OUT("blas_getri_batched", info), count))

/* C = A^-1 in one step, for n up to 32. info is on the device. */
static inline tgblas_call *tgblas_matinv(tgblas_call *call, int64_t n, tgblas_in A, int64_t lda,
                                         tgblas_in C, int64_t ldc, int *info, int64_t count) {
    TGBLAS_RECORD_SIZES(call, n, lda, ldc, count);
    (void)TGBLAS_RECORD_POINTERS(call, A, C, info);
    if (tgblas_begin(TGBLAS_WITH_INT32_SIZES(call, n, lda, ldc, count), NULL, NULL))
        call->status = TGBLAS_CALL_SDCZ(call, matinvBatched, (int)n, A, (int)lda, C, (int)ldc, info,
                                        (int)count);
    return TGBLAS_REPORTED(call, n, lda, ldc, count);
}
#define blas_matinv_batched(h, n, A, lda, C, ldc, info, count)                                     \
    tgblas_end(tgblas_matinv(TGBLAS_ON("blas_matinv_batched", C, h, SDCZ), n,                      \
                             TGBLAS_IN_POINTERS("blas_matinv_batched", C, A), lda,                 \
                             TGBLAS_OUT_POINTERS("blas_matinv_batched", C, C), ldc,                \
                             TGBLAS_INTS_OUT("blas_matinv_batched", info), count))

/* A = Q R in place, Q as reflectors. info is on the host. */
static inline tgblas_call *tgblas_geqrf(tgblas_call *call, int64_t m, int64_t n, tgblas_in A,
                                        int64_t lda, tgblas_in tau, int *info, int64_t count) {
    TGBLAS_RECORD_SIZES(call, m, n, lda, count);
    (void)TGBLAS_RECORD_POINTERS(call, A, tau);
    if (tgblas_begin(TGBLAS_WITH_INT32_SIZES(call, m, n, lda, count), NULL, NULL))
        call->status = TGBLAS_CALL_SDCZ(call, geqrfBatched, (int)m, (int)n, A, (int)lda, tau, info,
                                        (int)count);
    return TGBLAS_REPORTED(call, m, n, lda, count);
}
#define blas_geqrf_batched(h, m, n, A, lda, tau, info, count)                                      \
    tgblas_end(tgblas_geqrf(TGBLAS_ON("blas_geqrf_batched", A, h, SDCZ), m, n,                     \
                            TGBLAS_OUT_POINTERS("blas_geqrf_batched", A, A), lda,                  \
                            TGBLAS_OUT_POINTERS("blas_geqrf_batched", A, tau),                     \
                            TGBLAS_INTS_OUT("blas_geqrf_batched", info), count))

/* Least squares: X lands in C's first rows. info is on the host, each_info on the device. */
static inline tgblas_call *tgblas_gels(tgblas_call *call, cublasOperation_t trans, int64_t m,
                                       int64_t n, int64_t nrhs, tgblas_in A, int64_t lda,
                                       tgblas_in C, int64_t ldc, int *info, int *each_info,
                                       int64_t count) {
    TGBLAS_RECORD_SIZES(call, trans, m, n, nrhs, lda, ldc, count);
    (void)TGBLAS_RECORD_POINTERS(call, A, C, each_info);
    if (tgblas_begin(TGBLAS_WITH_INT32_SIZES(call, m, n, nrhs, lda, ldc, count), NULL, NULL))
        call->status = TGBLAS_CALL_SDCZ(call, gelsBatched, trans, (int)m, (int)n, (int)nrhs, A,
                                        (int)lda, C, (int)ldc, info, each_info, (int)count);
    return TGBLAS_REPORTED(call, m, n, nrhs, lda, ldc, count);
}
#define blas_gels_batched(h, trans, m, n, nrhs, A, lda, C, ldc, info, each_info, count)            \
    tgblas_end(tgblas_gels(TGBLAS_ON("blas_gels_batched", C, h, SDCZ), trans, m, n, nrhs,          \
                           TGBLAS_OUT_POINTERS("blas_gels_batched", C, A), lda,                    \
                           TGBLAS_OUT_POINTERS("blas_gels_batched", C, C), ldc,                    \
                           TGBLAS_INTS_OUT("blas_gels_batched", info),                             \
                           TGBLAS_INTS_OUT("blas_gels_batched", each_info), count))

#endif
