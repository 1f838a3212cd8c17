/* The kernels that a device has loaded, and the driver functions that load and launch them. The
 * runtime has such functions only from CUDA 12.8; it hands out the driver's from 12.0, with no
 * need to link libcuda. */
#ifndef TGBLAS_BACKEND_CUDA_DRIVER_H
#define TGBLAS_BACKEND_CUDA_DRIVER_H

#include <cuda_runtime_api.h>
#include <stdlib.h>

#include "../element.h"
#include "compiled.h"

/* cuLibraryLoadData, cuLibraryGetKernel, cuLibraryUnload and cuLaunchKernel, without cuda.h. Their
 * CUresult codes have the values of the runtime's. */
typedef struct {
    cudaError_t (*load)(void **, const void *, void *, void **, unsigned, void *, void **,
                        unsigned);
    cudaError_t (*find)(void **, void *, const char *);
    cudaError_t (*unload)(void *);
    cudaError_t (*launch)(void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                          unsigned, cudaStream_t, void **, void **);
    tgblas_compiled *kernels;
} tgblas_driver;

static inline cudaError_t tgblas_look_up(const char *name, void *function) {
    void *address = NULL;
#if CUDART_VERSION >= 12050
    const cudaError_t error =
        cudaGetDriverEntryPointByVersion(name, &address, 12000, cudaEnableLegacyStream, NULL);
#else
    const cudaError_t error = cudaGetDriverEntryPoint(name, &address, cudaEnableLegacyStream, NULL);
#endif
    memcpy(function, &address, sizeof address);
    return error ? error : address ? cudaSuccess : cudaErrorNotSupported;
}

static inline cudaError_t tgblas_open_driver(tgblas_driver *driver) {
    if (driver->launch) return cudaSuccess;
    cudaError_t error = tgblas_look_up("cuLibraryLoadData", &driver->load);
    if (!error) error = tgblas_look_up("cuLibraryGetKernel", &driver->find);
    if (!error) error = tgblas_look_up("cuLibraryUnload", &driver->unload);
    return error ? error : tgblas_look_up("cuLaunchKernel", &driver->launch);
}

static inline void tgblas_close_driver(tgblas_driver *driver, bool unload) {
    while (driver->kernels) {
        tgblas_compiled *kernel = driver->kernels;
        driver->kernels = kernel->next;
        if (unload && kernel->library) (void)driver->unload(kernel->library);
        free(kernel->log);
        free(kernel);
    }
}

#endif
