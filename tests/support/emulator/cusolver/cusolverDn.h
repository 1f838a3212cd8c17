/* As much of cuSOLVER as tgblas calls, on LAPACK, with the faults that cuSOLVER is known to have:
 * getrf loses NaNs and infinities, and potrf reports no failure at the last pivot of 128, 1024 or
 * 4096. Where its manual promises nothing, this does the worst: geqrf loses NaNs too, and a potrf
 * that reports a failure leaves a positive diagonal. */
#ifndef TESTS_SOLVERS_MOCK_CUSOLVERDN_H
#define TESTS_SOLVERS_MOCK_CUSOLVERDN_H

#include <math.h>
#include <tgblas/backend/host/blas/lapack.h>

typedef enum { CUSOLVER_STATUS_SUCCESS, CUSOLVER_STATUS_INVALID_VALUE = 3 } cusolverStatus_t;
typedef cublasHandle_t cusolverDnHandle_t;

/* In place of backend/cuda/cusolver.h, and of CUDA's capture modes. */
#define tgblas_cusolver_handle(device, to) (*(to) = (device)->handle, CUSOLVER_STATUS_SUCCESS)
enum cudaStreamCaptureMode { cudaStreamCaptureModeRelaxed };
#define tgblas_swap_capture_mode(mode) (mode)

TGBLAS_FORTRAN_SDCZ(potrf, tgblas_f_flag, tgblas_f_int, tgblas_f_out, tgblas_f_int, int32_t *,
                    size_t)

static inline cusolverStatus_t mock_size(int columns, int *length) {
    *length = (int)tgblas_qr_workspace(columns);
    return CUSOLVER_STATUS_SUCCESS;
}

static inline void mock_lose_nans(tgblas_type t, int64_t m, int64_t n, void *a, int64_t lda) {
    for (int64_t j = 0; j < n; j++)
        for (int64_t at = j * lda; at < j * lda + m; at++) {
            const tgblas_number x = tgblas_load(t, a, at);
            if (!isfinite(x.re) || !isfinite(x.im)) tgblas_store(t, a, at, tgblas_number_of(1, 0));
        }
}

static inline cusolverStatus_t mock_getrf(tgblas_type t, int m, int n, void *a, int lda,
                                          void *workspace, int *pivots, int *info) {
    (void)workspace;
    mock_lose_nans(t, m, n, a, lda);
    tgblas_f_getrf(t)(&m, &n, a, &lda, pivots, info);
    return CUSOLVER_STATUS_SUCCESS;
}

static inline cusolverStatus_t mock_potrf(tgblas_type t, cublasFillMode_t uplo, int n, void *a,
                                          int lda, void *workspace, int length, int *info) {
    (void)workspace, (void)length;
    tgblas_f_potrf(t)(tgblas_f_uplo(uplo), &n, a, &lda, info, 1);
    if (*info == n && (n == 128 || n == 1024 || n == 4096)) *info = 0;
    if (*info) tgblas_store(t, a, (*info - 1) * (lda + INT64_C(1)), tgblas_number_of(1, 0));
    return CUSOLVER_STATUS_SUCCESS;
}

static inline cusolverStatus_t mock_geqrf(tgblas_type t, int m, int n, void *a, int lda, void *tau,
                                          void *workspace, int length, int *info) {
    mock_lose_nans(t, m, n, a, lda);
    tgblas_f_geqrf(t)(&m, &n, a, &lda, tau, workspace, &length, info);
    return *info ? CUSOLVER_STATUS_INVALID_VALUE : CUSOLVER_STATUS_SUCCESS;
}

static inline cusolverStatus_t mock_unmqr(tgblas_type t, cublasSideMode_t side,
                                          cublasOperation_t op, int m, int n, int k, void *a,
                                          int lda, void *tau, void *c, int ldc, void *workspace,
                                          int length, int *info) {
    tgblas_f_unmqr(t)(tgblas_f_side(side), tgblas_f_op(op), &m, &n, &k, a, &lda, tau, c, &ldc,
                      workspace, &length, info, 1, 1);
    return *info ? CUSOLVER_STATUS_INVALID_VALUE : CUSOLVER_STATUS_SUCCESS;
}

/* The caller's arguments are in a tgblas_cusolver_args *x. While a graph is recorded, nothing runs.
 */
#define MOCK(name, handle, ...)                                                                    \
    ((handle)->recording ? CUSOLVER_STATUS_SUCCESS : mock_##name(x->type, __VA_ARGS__))
#define MOCK_SIZE(handle, m, n, a, lda, length) mock_size(n, length)
#define MOCK_SIZE_OF_Q(handle, side, op, m, n, k, a, lda, tau, c, ldc, length) mock_size(n, length)

#define cusolverDnSgetrf(...) MOCK(getrf, __VA_ARGS__)
#define cusolverDnSgetrf_bufferSize MOCK_SIZE
#define cusolverDnSpotrf(...) MOCK(potrf, __VA_ARGS__)
#define cusolverDnSpotrf_bufferSize MOCK_SIZE
#define cusolverDnSgeqrf(...) MOCK(geqrf, __VA_ARGS__)
#define cusolverDnSgeqrf_bufferSize MOCK_SIZE
#define cusolverDnSormqr(...) MOCK(unmqr, __VA_ARGS__)
#define cusolverDnSormqr_bufferSize MOCK_SIZE_OF_Q
#define cusolverDnDgetrf(...) MOCK(getrf, __VA_ARGS__)
#define cusolverDnDgetrf_bufferSize MOCK_SIZE
#define cusolverDnDpotrf(...) MOCK(potrf, __VA_ARGS__)
#define cusolverDnDpotrf_bufferSize MOCK_SIZE
#define cusolverDnDgeqrf(...) MOCK(geqrf, __VA_ARGS__)
#define cusolverDnDgeqrf_bufferSize MOCK_SIZE
#define cusolverDnDormqr(...) MOCK(unmqr, __VA_ARGS__)
#define cusolverDnDormqr_bufferSize MOCK_SIZE_OF_Q
#define cusolverDnCgetrf(...) MOCK(getrf, __VA_ARGS__)
#define cusolverDnCgetrf_bufferSize MOCK_SIZE
#define cusolverDnCpotrf(...) MOCK(potrf, __VA_ARGS__)
#define cusolverDnCpotrf_bufferSize MOCK_SIZE
#define cusolverDnCgeqrf(...) MOCK(geqrf, __VA_ARGS__)
#define cusolverDnCgeqrf_bufferSize MOCK_SIZE
#define cusolverDnCunmqr(...) MOCK(unmqr, __VA_ARGS__)
#define cusolverDnCunmqr_bufferSize MOCK_SIZE_OF_Q
#define cusolverDnZgetrf(...) MOCK(getrf, __VA_ARGS__)
#define cusolverDnZgetrf_bufferSize MOCK_SIZE
#define cusolverDnZpotrf(...) MOCK(potrf, __VA_ARGS__)
#define cusolverDnZpotrf_bufferSize MOCK_SIZE
#define cusolverDnZgeqrf(...) MOCK(geqrf, __VA_ARGS__)
#define cusolverDnZgeqrf_bufferSize MOCK_SIZE
#define cusolverDnZunmqr(...) MOCK(unmqr, __VA_ARGS__)
#define cusolverDnZunmqr_bufferSize MOCK_SIZE_OF_Q

#endif
