/* The context's cuSOLVER handle, in a source file that defines TGBLAS_CUSOLVER. */
#ifndef TGBLAS_BACKEND_CUDA_CUSOLVER_H
#define TGBLAS_BACKEND_CUDA_CUSOLVER_H

#ifdef TGBLAS_CUSOLVER
#include <cusolverDn.h>
#endif

/* The emulator's mock of cusolverDn.h has its own tgblas_cusolver_handle. */
#if defined(TGBLAS_CUSOLVER) && !defined(TGBLAS_EMULATOR)
#include "device.h"

/* blas_destroy must destroy the handle without linking cuSOLVER, perhaps after the shared library
 * that made the handle has been unloaded. So the context stores cusolverDnDestroy's address, and an
 * extra reference keeps cuSOLVER loaded. */
TGBLAS_COLD void tgblas_keep_cusolver(tgblas_device *device, cusolverDnHandle_t handle) {
    cusolverStatus_t (*const destroy)(cusolverDnHandle_t) = cusolverDnDestroy;
    memcpy((void *)&device->close_cusolver, (const void *)&destroy, sizeof destroy);
    device->cusolver = handle;
    TGBLAS_KEEP_LOADED("cusolver", CUSOLVER_VER_MAJOR);
}

/* Creates the handle at its first use, and sets it to the device's stream. */
static inline cusolverStatus_t tgblas_cusolver_handle(tgblas_device *device,
                                                      cusolverDnHandle_t *handle) {
    *handle = (cusolverDnHandle_t)device->cusolver;
    const cusolverStatus_t status = *handle ? CUSOLVER_STATUS_SUCCESS : cusolverDnCreate(handle);
    if (status) return status;
    if (!device->cusolver) tgblas_keep_cusolver(device, *handle);
    return cusolverDnSetStream(*handle, tgblas_device_stream(device));
}
#endif

#endif
