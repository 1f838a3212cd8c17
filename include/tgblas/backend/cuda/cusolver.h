/* Large factorisations by cuSOLVER, in a source file that defines TGBLAS_CUSOLVER. */
#ifndef TGBLAS_BACKEND_CUDA_CUSOLVER_H
#define TGBLAS_BACKEND_CUDA_CUSOLVER_H

#include "../solver_work.h"
#include "device.h"
#include "kernels/nans.h"

/* cuSOLVER does not say how its QR adds up a column. Even one block of 256 threads would give each
 * thread only 256 terms of this many, whose error is within half of the rank test's tolerance. */
enum { TGBLAS_LIBRARY_QR_ROWS = 65536 };

#ifdef TGBLAS_CUSOLVER
#include <cusolverDn.h>
#include <dlfcn.h>

/* Weak, so that a glibc before 2.34 needs no -ldl; the CUDA runtime has loaded that library. */
static __typeof__(dlopen) tgblas_dlopen __attribute__((weakref("dlopen"), unused));

/* The core destroys the handle without linking cuSOLVER, perhaps after the shared library that made
 * the handle has been unloaded. So this keeps cuSOLVER loaded, and hands over its own function. */
TGBLAS_COLD void tgblas_keep_cusolver(tgblas_device *device, cusolverDnHandle_t handle) {
    cusolverStatus_t (*const destroy)(cusolverDnHandle_t) = cusolverDnDestroy;
    memcpy((void *)&device->close_cusolver, (const void *)&destroy, sizeof destroy);
    device->cusolver = handle;
    if (tgblas_dlopen)
        (void)tgblas_dlopen("libcusolver.so." TGBLAS_EXPANDED_AND_QUOTED(CUSOLVER_VER_MAJOR),
                            RTLD_LAZY | RTLD_NOLOAD);
}

/* Factors the first matrix, with a workspace of *length elements at `rest`; or if that is NULL,
 * sets *length. QR keeps its n scalars at `kept`. */
#define TGBLAS_DEFINE_CUSOLVER(letter, T, apply_q, adjoint)                                        \
    static inline cusolverStatus_t tgblas_cusolver_##letter(                                       \
        cusolverDnHandle_t h, const tgblas_solver_desc *w, void *kept, void *rest, int *length) {  \
        const int m = (int)w->m, n = (int)w->n, sides = (int)w->sides,                             \
                  lda = n > 1 ? (int)w->a.stride[1] : m,                                           \
                  ldb = sides > 1 ? (int)w->b.stride[1] : m;                                       \
        const cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;                                     \
        T *a = (T *)w->a.data, *b = (T *)w->b.data, *tau = (T *)kept, *room = (T *)rest;           \
        int *info = (int *)w->info.data, more = 0;                                                 \
        if (w->method == TGBLAS_BY_LU)                                                             \
            return room ? cusolverDn##letter##getrf(h, m, n, a, lda, room, (int *)w->pivots.data,  \
                                                    info)                                          \
                        : cusolverDn##letter##getrf_bufferSize(h, m, n, a, lda, length);           \
        if (w->method == TGBLAS_BY_CHOLESKY)                                                       \
            return room ? cusolverDn##letter##potrf(h, lower, n, a, lda, room, *length, info)      \
                        : cusolverDn##letter##potrf_bufferSize(h, lower, n, a, lda, length);       \
        cusolverStatus_t status =                                                                  \
            room ? cusolverDn##letter##geqrf(h, m, n, a, lda, tau, room, *length, info)            \
                 : cusolverDn##letter##geqrf_bufferSize(h, m, n, a, lda, &more);                   \
        if (!status)                                                                               \
            status = room ? cusolverDn##letter##apply_q(h, CUBLAS_SIDE_LEFT, adjoint, m, sides, n, \
                                                        a, lda, tau, b, ldb, room, *length, info)  \
                          : cusolverDn##letter##apply_q##_bufferSize(h, CUBLAS_SIDE_LEFT, adjoint, \
                                                                     m, sides, n, a, lda, a, b,    \
                                                                     ldb, length);                 \
        if (*length >= 0 && (more < 0 || more > *length)) *length = more;                          \
        return status;                                                                             \
    }
TGBLAS_DEFINE_CUSOLVER(S, float, ormqr, CUBLAS_OP_T)
TGBLAS_DEFINE_CUSOLVER(D, double, ormqr, CUBLAS_OP_T)
TGBLAS_DEFINE_CUSOLVER(C, cuComplex, unmqr, CUBLAS_OP_C)
TGBLAS_DEFINE_CUSOLVER(Z, cuDoubleComplex, unmqr, CUBLAS_OP_C)

/* The handle is made at first use, and follows the device's stream. */
static inline cusolverStatus_t tgblas_ready_cusolver(tgblas_device *device) {
    cusolverDnHandle_t handle = (cusolverDnHandle_t)device->cusolver;
    const cusolverStatus_t status = handle ? CUSOLVER_STATUS_SUCCESS : cusolverDnCreate(&handle);
    if (status) return status;
    if (!device->cusolver) tgblas_keep_cusolver(device, handle);
    return cusolverDnSetStream(handle, tgblas_device_stream(device));
}

/* The room starts with QR's n scalars and the notes of nans.h, rounded up to keep the workspace
 * aligned. cuSOLVER's info goes to the notes: its potrf can leave 0 there when the last pivot
 * fails, so only the diagonal of the factors is believed. */
static inline cublasStatus_t tgblas_run_cusolver(tgblas_device *device, tgblas_solver_desc one,
                                                 int64_t k, void *room, size_t *bytes) {
    tgblas_operand *const operands[] = {&one.a, &one.b, &one.pivots};
    for (int32_t i = 0; i < TGBLAS_COUNT_OF(operands); i++)
        if (operands[i]->data) operands[i]->data = tgblas_element(operands[i], 0, 0, k);
    const tgblas_type type = one.a.type;
    const int64_t size = tgblas_size_of(type),
                  ours = tgblas_ceil_div(one.n + tgblas_notes_for(&one), 64) * 64;
    int *const notes = room ? (int *)tgblas_at(type, room, one.n) : NULL;
    one.info.data = notes;
    int length = room ? (int)((int64_t)*bytes / size - ours) : 0;
    const cublasStatus_t status =
        room ? tgblas_keep_nans(device, &one, notes, false) : CUBLAS_STATUS_SUCCESS;
    if (status) return status;
    if (tgblas_ready_cusolver(device) ||
        (type == TGBLAS_S   ? tgblas_cusolver_S
         : type == TGBLAS_D ? tgblas_cusolver_D
         : type == TGBLAS_C ? tgblas_cusolver_C
                            : tgblas_cusolver_Z)((cusolverDnHandle_t)device->cusolver, &one, room,
                                                 room ? tgblas_at(type, room, ours) : NULL,
                                                 &length) ||
        length < 0)
        return tgblas_device_error(device, CUBLAS_STATUS_EXECUTION_FAILED, "cuSOLVER failed");
    *bytes = (size_t)((ours + length) * size);
    return room ? tgblas_keep_nans(device, &one, notes, true) : status;
}

/* Its routines count elements in an int, and QR's workspace is up to five times the matrix. */
TGBLAS_COLD cublasStatus_t tgblas_device_factor(tgblas_device *device,
                                                const tgblas_solver_desc *work, void *room,
                                                size_t *bytes) {
    const int64_t span = tgblas_max(work->a.stride[1] * work->n, work->m);
    if (span > INT32_MAX ||
        (work->method == TGBLAS_BY_QR && (work->m * (work->n + work->sides) > INT32_MAX / 6 ||
                                          work->b.stride[1] * work->sides > INT32_MAX)))
        return tgblas_device_error(device, CUBLAS_STATUS_NOT_SUPPORTED, "too large for cuSOLVER");
    const enum cudaStreamCaptureMode mode = tgblas_swap_capture_mode(cudaStreamCaptureModeRelaxed);
    cublasStatus_t status = CUBLAS_STATUS_SUCCESS;
    for (int64_t k = 0; k < (room ? work->count : 1) && !status; k++)
        status = tgblas_run_cusolver(device, *work, k, room, bytes);
    (void)tgblas_swap_capture_mode(mode);
    return status;
}
#else
static inline cublasStatus_t tgblas_device_factor(tgblas_device *device,
                                                  const tgblas_solver_desc *work, void *room,
                                                  size_t *bytes) {
    (void)work, (void)room, (void)bytes;
    return tgblas_device_error(device, CUBLAS_STATUS_NOT_SUPPORTED,
                               "TGBLAS_CUSOLVER is not defined");
}
#endif

#endif
