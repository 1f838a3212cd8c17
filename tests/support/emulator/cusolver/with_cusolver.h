/* Like on_cpu.h, but this also puts the CUDA back end's own cusolver.h in the place of the host's
 * factor.h. It runs on the mock beside this file. */
#ifndef TESTS_SOLVERS_MOCK_WITH_CUSOLVER_H
#define TESTS_SOLVERS_MOCK_WITH_CUSOLVER_H

#include "../emulator.h"

#define TGBLAS_BACKEND_HOST_FACTOR_H
#define TGBLAS_BACKEND_CUDA_DEVICE_H
#define TGBLAS_CUSOLVER

/* The host's device, with the members that cusolver.h expects. */
typedef struct {
    tgblas_device *host;
    void *cusolver;
    int (*close_cusolver)(void *);
} mock_device;

enum cudaStreamCaptureMode { cudaStreamCaptureModeRelaxed };
#define tgblas_swap_capture_mode(mode) (mode)

#define tgblas_device mock_device
#define tgblas_device_factor factor_by_cusolver
#define tgblas_device_error(device, ...) tgblas_device_error((device)->host, __VA_ARGS__)
#define tgblas_keep_nans(device, ...) tgblas_keep_nans((device)->host, __VA_ARGS__)
#include <tgblas/backend/cuda/cusolver.h>
#undef tgblas_device
#undef tgblas_device_factor
#undef tgblas_device_error
#undef tgblas_keep_nans

static inline cublasStatus_t tgblas_device_factor(tgblas_device *device,
                                                  const tgblas_solver_desc *work, void *room,
                                                  size_t *bytes) {
    return factor_by_cusolver(&(mock_device){.host = device}, work, room, bytes);
}

#endif
