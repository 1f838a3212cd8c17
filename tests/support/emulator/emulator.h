/* The emulator runs the CUDA back end's kernels on the CPU, from their own source and launchers.
 *
 * With TGBLAS_HOST and TGBLAS_EMULATOR, the library has the host's memory and BLAS, but CUDA's
 * dispatch. It leaves out the functions of backend/cuda/jit/launcher.h, and this header, which is
 * given to the compiler with -include, declares what takes its place. cuSOLVER is the mock in
 * cusolver/. */
#ifndef TESTS_SUPPORT_EMULATOR_H
#define TESTS_SUPPORT_EMULATOR_H

#include <tgblas/backend/cuda/jit/cache.h>
#include <tgblas/backend/device.h>

/* Each call of BLAS is a launch on a GPU, so they are counted. */
extern int64_t calls_of_blas;
#undef TGBLAS_ENTRY
#define TGBLAS_ENTRY(prefix, name, ...)                                                            \
    (calls_of_blas++, tgblas_host_##name(TGBLAS_HOST_##prefix, __VA_ARGS__))

/* The launchers see an H100, but with the shared memory of a smaller GPU, so that some matrices do
 * not fit it. */
enum { CPU_SHARED_BYTES = 99 << 10 };
#define tgblas_arch_of(device) ((void)(device), 90)
#define tgblas_multiprocessor_count(device) ((void)(device), 132)
#define tgblas_max_shared_bytes(device) ((void)(device), CPU_SHARED_BYTES)

cublasStatus_t tgblas_result_buffer(tgblas_device *device, void **buffer);

/* In a dry run, tgblas_launch runs nothing, and calls of BLAS are not counted. */
void tgblas_emulate_dry_run(bool is_on);
bool tgblas_is_dry_run(const tgblas_device *device);

/* Ends the program if the kernel does not compile. */
cublasStatus_t tgblas_launch(tgblas_device *device, const tgblas_kernel *kernel, tgblas_grid grid,
                             const void **arguments);

/* The kernel cache, which all contexts share. Formulas keep their own. */
extern tgblas_compiled *emulated_kernels;

#endif
