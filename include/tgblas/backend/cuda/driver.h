/* The CUDA driver functions that tgblas needs and the runtime lacks, and the list of the kernels
 * loaded with them. The functions are looked up through the runtime, so programs need not link
 * libcuda. */
#ifndef TGBLAS_BACKEND_CUDA_DRIVER_H
#define TGBLAS_BACKEND_CUDA_DRIVER_H

#include <cuda_runtime_api.h>
#include <stdlib.h>

#include "../../types/element.h"
#include "jit/compiled.h"

/* tgblas_open_driver gives each function's name. They are declared here because <cuda.h> would add
 * about 5% to the compile time of every file that uses the core, and put the whole driver API in
 * the user's namespace. The CUresult codes have the same values as cudaError_t. */
typedef struct {
    cudaError_t (*get_context)(void **);
    cudaError_t (*set_context)(void *);
    cudaError_t (*is_capturing)(cudaStream_t,
                                enum cudaStreamCaptureStatus *); /* a third of the runtime's time */
    cudaError_t (*stream_id)(cudaStream_t, unsigned long long *);
    cudaError_t (*pointer_attributes)(unsigned, const int *, void **, uintptr_t);
    cudaError_t (*load)(void **, const void *, void *, void **, unsigned, void *, void **,
                        unsigned);
    cudaError_t (*find)(void **, void *, const char *);
    cudaError_t (*unload)(void *);
    cudaError_t (*set_attribute)(enum cudaFuncAttribute, int, void *, int);
    cudaError_t (*launch)(void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                          unsigned, cudaStream_t, void **, void **);
    tgblas_compiled *kernels;
    struct tgblas_missing_kernels *missing; /* NULL outside tgblas_run_compiling_together */
} tgblas_driver;

/* Stores the address of the driver function `name` in the function pointer at `function`. */
TGBLAS_NOINLINE cudaError_t tgblas_look_up(const char *name, void *function) {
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
    cudaError_t error = tgblas_look_up("cuCtxGetCurrent", &driver->get_context);
    if (!error) error = tgblas_look_up("cuCtxSetCurrent", &driver->set_context);
    if (!error) error = tgblas_look_up("cuStreamIsCapturing", &driver->is_capturing);
    if (!error) error = tgblas_look_up("cuStreamGetId", &driver->stream_id);
    if (!error) error = tgblas_look_up("cuPointerGetAttributes", &driver->pointer_attributes);
    if (!error) error = tgblas_look_up("cuLibraryLoadData", &driver->load);
    if (!error) error = tgblas_look_up("cuLibraryGetKernel", &driver->find);
    if (!error) error = tgblas_look_up("cuLibraryUnload", &driver->unload);
    if (!error) error = tgblas_look_up("cuKernelSetAttribute", &driver->set_attribute);
    return error ? error : tgblas_look_up("cuLaunchKernel", &driver->launch);
}

/* Frees a list of compiled kernels. `unload` is false if the CUDA runtime has already shut down. */
static inline void tgblas_drop_kernels(const tgblas_driver *driver, tgblas_compiled **list,
                                       bool unload) {
    while (*list) {
        tgblas_compiled *kernel = *list;
        *list = kernel->next;
        if (unload && kernel->library) (void)driver->unload(kernel->library);
        free(kernel->log);
        free(kernel);
    }
}

#endif
