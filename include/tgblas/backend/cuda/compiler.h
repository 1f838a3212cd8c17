/* Kernels are compiled by NVRTC at first use, for the context's GPU, and kept in the context. */
#ifndef TGBLAS_BACKEND_CUDA_COMPILER_H
#define TGBLAS_BACKEND_CUDA_COMPILER_H

#include <nvrtc.h>
#include <stdio.h>

#include "../work.h"
#include "device.h"
#include "kernels/common.h"

/* A kernel and the constants that it is compiled with. Each source file has its own copy of
 * `source`, so a kernel is known by its name. */
typedef struct {
    char name[8];
    const char *(*source)(void);
    int32_t constants[TGBLAS_CONSTANTS];
} tgblas_variant;

/* Every kernel takes its work and one number. */
typedef struct {
    tgblas_variant variant;
    int64_t blocks;
    uint32_t threads_x, threads_y, number;
} tgblas_launch;

/* Machine code for compute capability `arch` (90, say), which the caller frees. Needs no GPU. */
static inline nvrtcResult tgblas_compile(const tgblas_variant *variant, int32_t arch, char **code) {
    const int32_t *p = variant->constants;
    char prelude[640], target[32];
    (void)snprintf(target, sizeof target, "-arch=sm_%d", arch);
    (void)snprintf(prelude, sizeof prelude,
                   "#define UNROLL _Pragma(\"unroll\")\n"
                   "using int32_t = int; using int64_t = long long;\n"
                   "struct tgblas_number { double re, im; };\n"
                   "enum { TGBLAS_S = %d, TGBLAS_D = %d, TGBLAS_C = %d, TGBLAS_Z = %d,\n"
                   "       TGBLAS_INT = %d, TGBLAS_INT64 = %d, TGBLAS_H = %d, TGBLAS_B = %d };\n"
                   "constexpr int ARCH = %d, P[] = {%d, %d, %d, %d, %d, %d, %d, %d, %d, %d};\n"
                   "#include <work>\n#include <types>\n"
                   "#include <arithmetic>\n#include <kernel>\n",
                   TGBLAS_S, TGBLAS_D, TGBLAS_C, TGBLAS_Z, TGBLAS_INT, TGBLAS_INT64, TGBLAS_H,
                   TGBLAS_B, arch, p[0], p[1], p[2], p[3], p[4], p[5], p[6], p[7], p[8], p[9]);
    const char *const names[] = {"work", "types", "arithmetic", "kernel"};
    const char *const parts[] = {tgblas_work_source(), tgblas_types_source(),
                                 tgblas_arithmetic_source(), variant->source()};
    const char *const options[] = {target, "-std=c++17", "-default-device"};

    nvrtcProgram program = NULL;
    size_t bytes = 0;
    *code = NULL;
    nvrtcResult result = nvrtcCreateProgram(&program, prelude, variant->name, 4, parts, names);
    if (!result) result = nvrtcCompileProgram(program, 3, options);
    if (!result) result = nvrtcGetCUBINSize(program, &bytes);
    if (!result) *code = (char *)malloc(bytes);
    if (!result) result = *code ? nvrtcGetCUBIN(program, *code) : NVRTC_ERROR_OUT_OF_MEMORY;
    if (program) (void)nvrtcDestroyProgram(&program);
    return result;
}

/* Whether the outcome is final. A lack of memory may pass. */
__attribute__((cold)) static inline bool
tgblas_load_kernel(tgblas_device *device, const tgblas_variant *variant, tgblas_kernel *kernel) {
    tgblas_driver *driver = &device->driver;
    char *code = NULL;
    const nvrtcResult result = tgblas_compile(variant, device->arch, &code);
    cudaError_t error = result ? cudaSuccess : tgblas_open_driver(driver);
    if (!result && !error)
        error = driver->load(&kernel->library, code, NULL, NULL, 0, NULL, NULL, 0);
    if (!result && !error) error = driver->find(&kernel->function, kernel->library, "kernel");
    free(code);
    if (error && kernel->library) (void)driver->unload(kernel->library);
    if (error) kernel->library = kernel->function = NULL;
    (void)tgblas_from_cuda(device, error);
    kernel->reason = result ? nvrtcGetErrorString(result) : cudaGetErrorString(error);
    return result != NVRTC_ERROR_OUT_OF_MEMORY && error != cudaErrorMemoryAllocation;
}

/* NULL if memory ran out. The list is kept in order of last use. */
static inline const tgblas_kernel *tgblas_kernel_for(tgblas_device *device,
                                                     const tgblas_variant *variant) {
    tgblas_kernel **link = &device->driver.kernels;
    while (*link &&
           (memcmp((*link)->constants, variant->constants, sizeof variant->constants) != 0 ||
            memcmp((*link)->name, variant->name, sizeof variant->name) != 0))
        link = &(*link)->next;
    tgblas_kernel *kernel = *link;
    if (kernel) {
        *link = kernel->next;
    } else {
        kernel = (tgblas_kernel *)calloc(1, sizeof *kernel);
        if (!kernel || !tgblas_load_kernel(device, variant, kernel)) {
            free(kernel);
            return NULL;
        }
        memcpy(kernel->name, variant->name, sizeof variant->name);
        memcpy(kernel->constants, variant->constants, sizeof variant->constants);
    }
    kernel->next = device->driver.kernels;
    device->driver.kernels = kernel;
    return kernel;
}

static inline cublasStatus_t tgblas_run_kernel(tgblas_device *device, const tgblas_launch *launch,
                                               const void *work) {
    if (launch->blocks > INT32_MAX)
        return tgblas_device_refuse(device, CUBLAS_STATUS_NOT_SUPPORTED,
                                    "it needs too many blocks");
    const tgblas_kernel *kernel = tgblas_kernel_for(device, &launch->variant);
    if (!kernel)
        return tgblas_device_refuse(device, CUBLAS_STATUS_ALLOC_FAILED,
                                    "out of memory for a kernel");
    if (!kernel->function)
        return tgblas_device_refuse(device, CUBLAS_STATUS_NOT_SUPPORTED, kernel->reason);
    uint32_t number = launch->number;
    void *arguments[] = {tgblas_at(TGBLAS_INT, work, 0), &number};
    cudaStream_t stream = tgblas_device_stream(device);
    /* The default stream belongs to whichever CUDA context is current, and a new
     * thread has none. */
    if (tgblas_is_default_stream(stream) || stream == cudaStreamPerThread)
        (void)cudaSetDevice(device->id);
    return tgblas_from_cuda(device,
                            device->driver.launch(kernel->function, (unsigned)launch->blocks, 1, 1,
                                                  launch->threads_x, launch->threads_y, 1, 0,
                                                  stream, arguments, NULL));
}

#endif
