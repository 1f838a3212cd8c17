/* Launching a kernel on the GPU, and the few other things that launchers ask of the device. A
 * kernel is compiled at its first use, and cached in the context.
 *
 * With TGBLAS_EMULATOR, the tests supply these functions instead, and run the kernels on the CPU.
 */
#ifndef TGBLAS_BACKEND_CUDA_JIT_LAUNCHER_H
#define TGBLAS_BACKEND_CUDA_JIT_LAUNCHER_H

#include "../../device.h"
#include "cache.h"

#ifndef TGBLAS_EMULATOR
#include "compiler.h"

static inline int32_t tgblas_arch_of(const tgblas_device *device) { return device->arch; }
static inline int32_t tgblas_multiprocessor_count(const tgblas_device *device) {
    return device->processors;
}
static inline int32_t tgblas_max_shared_bytes(const tgblas_device *device) {
    return device->max_shared_bytes;
}

/* Device memory for one element on its way to the host. */
static inline cublasStatus_t tgblas_result_buffer(tgblas_device *device, void **result_buffer) {
    const cublasStatus_t status = device->result_buffer
                                      ? CUBLAS_STATUS_SUCCESS
                                      : tgblas_device_alloc(device, &device->result_buffer,
                                                            sizeof(cuDoubleComplex), true, false);
    *result_buffer = device->result_buffer;
    return status;
}

/* Loads and frees the result of tgblas_compile for a new cache entry, which gets its function or
 * else an error log. If memory runs out the entry stays empty, so that a later call tries again. */
TGBLAS_COLD void tgblas_load_code(tgblas_device *device, tgblas_compiled *compiled, char *code) {
    tgblas_driver *driver = &device->driver;
    if (!code) return;
    const enum cudaStreamCaptureMode mode = tgblas_swap_capture_mode(cudaStreamCaptureModeRelaxed);
    cudaError_t error = driver->load(&compiled->library, code, NULL, NULL, 0, NULL, NULL, 0);
    if (!error) error = driver->find(&compiled->function, compiled->library, "kernel");
    (void)tgblas_swap_capture_mode(mode);
    free(code);
    if (!tgblas_from_cuda(device, error)) return;
    if (compiled->library) (void)driver->unload(compiled->library);
    compiled->library = compiled->function = NULL;
    if (error != cudaErrorMemoryAllocation) compiled->log = tgblas_log_of(device->reason, NULL);
}

typedef struct {
    tgblas_compiled *entry;
    tgblas_source source;
} tgblas_missing_kernel;

/* The kernels that a call has found missing so far; see ops/common/compile_together.h. */
typedef struct tgblas_missing_kernels {
    int32_t count;
    tgblas_missing_kernel of[TGBLAS_MAX_COMPILING_THREADS];
} tgblas_missing_kernels;

/* Compiles and loads a kernel that is not in the cache, or only adds it to the missing ones. */
TGBLAS_COLD void tgblas_supply_kernel(tgblas_device *device, const tgblas_kernel *kernel,
                                      tgblas_compiled *compiled) {
    tgblas_missing_kernels *missing = device->driver.missing;
    for (int32_t i = 0; missing && i < missing->count; i++)
        if (missing->of[i].entry == compiled || missing->count == TGBLAS_COUNT_OF(missing->of))
            return;
    const tgblas_target target = {device->arch, device->resident_threads};
    const tgblas_source source = tgblas_source_for(kernel, target);
    if (missing) {
        missing->of[missing->count].entry = compiled;
        missing->of[missing->count++].source = source;
        return;
    }
    char *code = NULL;
    tgblas_compile(source, &code, &compiled->log);
    tgblas_load_code(device, compiled, code);
}

/* Whether launches are being skipped, because an earlier kernel of the call is missing. */
static inline bool tgblas_is_dry_run(const tgblas_device *device) {
    return device->driver.missing && device->driver.missing->count;
}

/* `arguments` has the address of each of the kernel's arguments, starting with the operands. With a
 * grid of no blocks, the kernel is only compiled. CUBLAS_STATUS_NOT_SUPPORTED means that it is
 * unavailable, and that nothing ran. */
TGBLAS_NOINLINE cublasStatus_t tgblas_launch(tgblas_device *device, const tgblas_kernel *kernel,
                                             tgblas_grid grid, const void **arguments) {
    if (grid.blocks > INT32_MAX)
        return tgblas_device_error(device, CUBLAS_STATUS_NOT_SUPPORTED, "it needs too many blocks");
    tgblas_compiled *compiled = tgblas_entry_for(&device->driver.kernels, kernel);
    if (compiled && !compiled->function && !compiled->log)
        tgblas_supply_kernel(device, kernel, compiled);
    if (tgblas_is_dry_run(device)) return CUBLAS_STATUS_SUCCESS;
    if (compiled && compiled->log)
        return tgblas_device_error(device, CUBLAS_STATUS_NOT_SUPPORTED, compiled->log);
    if (!compiled || !compiled->function)
        return tgblas_device_error(device, CUBLAS_STATUS_ALLOC_FAILED,
                                   "out of memory for a kernel");
    if (!grid.blocks) return CUBLAS_STATUS_SUCCESS;
    if (grid.shared_bytes > compiled->shared_bytes) {
        const cudaError_t error =
            device->driver.set_attribute(cudaFuncAttributeMaxDynamicSharedMemorySize,
                                         (int)grid.shared_bytes, compiled->function, device->id);
        if (error) return tgblas_from_cuda(device, error);
        compiled->shared_bytes = grid.shared_bytes;
    }
    cudaStream_t stream = tgblas_device_stream(device);
    compiled->launches++;
    return tgblas_from_cuda(device, device->driver.launch(compiled->function, (unsigned)grid.blocks,
                                                          1, 1, grid.threads_x, grid.threads_y, 1,
                                                          grid.shared_bytes, stream,
                                                          (void **)(uintptr_t)arguments, NULL));
}
#endif

#endif
