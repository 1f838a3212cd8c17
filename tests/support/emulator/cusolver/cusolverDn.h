/* As much of cuSOLVER as tgblas calls, on LAPACK, with the faults that cuSOLVER is known to have:
 * getrf loses NaNs and infinities, and potrf reports no failure at the last pivot of 128, 1024 or
 * 4096. syevd refuses large sizes, and its batched form gives wrong vectors unless its workspace is
 * zero. Where the manual promises nothing, this does the worst: geqrf and syevd lose NaNs too, and
 * a potrf that reports a failure leaves a positive diagonal. */
#ifndef TESTS_SOLVERS_MOCK_CUSOLVERDN_H
#define TESTS_SOLVERS_MOCK_CUSOLVERDN_H

#include <math.h>
#include <tgblas/backend/host/blas/lapack.h>
#include <tgblas/backend/host/blas/spectral.h>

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

static inline cusolverStatus_t mock_ungqr(tgblas_type t, int m, int n, int k, void *a, int lda,
                                          void *tau, void *workspace, int length, int *info) {
    tgblas_f_ungqr(t)(&m, &n, &k, a, &lda, tau, workspace, &length, info);
    return *info ? CUSOLVER_STATUS_INVALID_VALUE : CUSOLVER_STATUS_SUCCESS;
}

#define CUSOLVER_VERSION 12004
typedef enum { CUSOLVER_EIG_MODE_NOVECTOR, CUSOLVER_EIG_MODE_VECTOR } cusolverEigMode_t;
#define tgblas_data_type(type) (type)

#define MOCK_SYEVD_PROBLEM                                                                         \
    cusolverDnHandle_t handle, const void *params, cusolverEigMode_t job, cublasFillMode_t uplo,   \
        int64_t n, tgblas_type t, void *a, int64_t lda, tgblas_type real, void *w,                 \
        tgblas_type computed

static inline cusolverStatus_t cusolverDnXsyevBatched_bufferSize(MOCK_SYEVD_PROBLEM,
                                                                 size_t *on_device, size_t *on_host,
                                                                 int64_t count) {
    (void)handle, (void)params, (void)a, (void)w;
    const tgblas_lapack_work work = tgblas_heevd_work(t, n, job);
    *on_device = (size_t)count;
    *on_host = tgblas_lapack_work_bytes(t, &work);
    const bool is_valid =
        uplo == CUBLAS_FILL_MODE_LOWER && lda >= n && real == tgblas_real_of(t) && computed == t;
    return is_valid && n <= 26732 ? CUSOLVER_STATUS_SUCCESS : CUSOLVER_STATUS_INVALID_VALUE;
}
#define cusolverDnXsyevd_bufferSize(...) cusolverDnXsyevBatched_bufferSize(__VA_ARGS__, 1)

static inline cusolverStatus_t cusolverDnXsyevBatched(MOCK_SYEVD_PROBLEM, void *on_device,
                                                      size_t device_bytes, void *on_host,
                                                      size_t host_bytes, int *info, int64_t count) {
    (void)handle, (void)params, (void)uplo, (void)computed, (void)device_bytes, (void)host_bytes;
    tgblas_lapack_work work = tgblas_heevd_work(t, n, job);
    tgblas_place_lapack_work(t, &work, on_host);
    for (int64_t k = 0; k < count; k++) {
        void *matrix = tgblas_at(t, a, k * n * lda);
        mock_lose_nans(t, n, n, matrix, lda);
        info[k] = tgblas_host_heevd(t, job, n, matrix, lda, tgblas_at(real, w, k * n), &work);
        if (count > 1 && ((char *)on_device)[k]) tgblas_store(t, matrix, 0, tgblas_number_of(1, 0));
        ((char *)on_device)[k] = 1;
    }
    return CUSOLVER_STATUS_SUCCESS;
}
#define cusolverDnXsyevd(...) cusolverDnXsyevBatched(__VA_ARGS__, 1)

/* The caller's arguments are in a tgblas_cusolver_args *x. While a graph is recorded, nothing runs.
 */
#define MOCK(name, handle, ...)                                                                    \
    ((handle)->recording ? CUSOLVER_STATUS_SUCCESS : mock_##name(x->type, __VA_ARGS__))
#define MOCK_SIZE(handle, m, n, a, lda, length) mock_size(n, length)
#define MOCK_UNMQR_SIZE(handle, side, op, m, n, k, a, lda, tau, c, ldc, length) mock_size(n, length)
#define MOCK_UNGQR_SIZE(handle, m, n, k, a, lda, tau, length) mock_size(n, length)

#define cusolverDnSgetrf(...) MOCK(getrf, __VA_ARGS__)
#define cusolverDnSgetrf_bufferSize MOCK_SIZE
#define cusolverDnSpotrf(...) MOCK(potrf, __VA_ARGS__)
#define cusolverDnSpotrf_bufferSize MOCK_SIZE
#define cusolverDnDgetrf(...) MOCK(getrf, __VA_ARGS__)
#define cusolverDnDgetrf_bufferSize MOCK_SIZE
#define cusolverDnDpotrf(...) MOCK(potrf, __VA_ARGS__)
#define cusolverDnDpotrf_bufferSize MOCK_SIZE
#define cusolverDnCgetrf(...) MOCK(getrf, __VA_ARGS__)
#define cusolverDnCgetrf_bufferSize MOCK_SIZE
#define cusolverDnCpotrf(...) MOCK(potrf, __VA_ARGS__)
#define cusolverDnCpotrf_bufferSize MOCK_SIZE
#define cusolverDnZgetrf(...) MOCK(getrf, __VA_ARGS__)
#define cusolverDnZgetrf_bufferSize MOCK_SIZE
#define cusolverDnZpotrf(...) MOCK(potrf, __VA_ARGS__)
#define cusolverDnZpotrf_bufferSize MOCK_SIZE
#define cusolverDnSgeqrf(...) MOCK(geqrf, __VA_ARGS__)
#define cusolverDnSgeqrf_bufferSize(...) MOCK_SIZE(__VA_ARGS__)
#define cusolverDnSormqr(...) MOCK(unmqr, __VA_ARGS__)
#define cusolverDnSormqr_bufferSize(...) MOCK_UNMQR_SIZE(__VA_ARGS__)
#define cusolverDnSorgqr(...) MOCK(ungqr, __VA_ARGS__)
#define cusolverDnSorgqr_bufferSize(...) MOCK_UNGQR_SIZE(__VA_ARGS__)
#define cusolverDnDgeqrf(...) MOCK(geqrf, __VA_ARGS__)
#define cusolverDnDgeqrf_bufferSize(...) MOCK_SIZE(__VA_ARGS__)
#define cusolverDnDormqr(...) MOCK(unmqr, __VA_ARGS__)
#define cusolverDnDormqr_bufferSize(...) MOCK_UNMQR_SIZE(__VA_ARGS__)
#define cusolverDnDorgqr(...) MOCK(ungqr, __VA_ARGS__)
#define cusolverDnDorgqr_bufferSize(...) MOCK_UNGQR_SIZE(__VA_ARGS__)
#define cusolverDnCgeqrf(...) MOCK(geqrf, __VA_ARGS__)
#define cusolverDnCgeqrf_bufferSize(...) MOCK_SIZE(__VA_ARGS__)
#define cusolverDnCunmqr(...) MOCK(unmqr, __VA_ARGS__)
#define cusolverDnCunmqr_bufferSize(...) MOCK_UNMQR_SIZE(__VA_ARGS__)
#define cusolverDnCungqr(...) MOCK(ungqr, __VA_ARGS__)
#define cusolverDnCungqr_bufferSize(...) MOCK_UNGQR_SIZE(__VA_ARGS__)
#define cusolverDnZgeqrf(...) MOCK(geqrf, __VA_ARGS__)
#define cusolverDnZgeqrf_bufferSize(...) MOCK_SIZE(__VA_ARGS__)
#define cusolverDnZunmqr(...) MOCK(unmqr, __VA_ARGS__)
#define cusolverDnZunmqr_bufferSize(...) MOCK_UNMQR_SIZE(__VA_ARGS__)
#define cusolverDnZungqr(...) MOCK(ungqr, __VA_ARGS__)
#define cusolverDnZungqr_bufferSize(...) MOCK_UNGQR_SIZE(__VA_ARGS__)

#endif
