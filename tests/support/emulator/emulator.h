/* Runs the CUDA back end's kernels on the CPU, from their own source and launch plans.
 *
 * A test that is compiled with `-include on_cpu.h` has the host back end, but with these kernels
 * where it has loops. This header takes the place of the five whose guards it defines. */
#ifndef TESTS_ON_CPU_H
#define TESTS_ON_CPU_H

#define TGBLAS_BACKEND_HOST_LOOPS_H
#define TGBLAS_BACKEND_HOST_PRODUCT_LOOPS_H
#define TGBLAS_BACKEND_HOST_SOLVER_LOOPS_H
#define TGBLAS_OPS_FORMULA_HOST_H
#define TGBLAS_BACKEND_CUDA_JIT_LAUNCHER_H

#include <tgblas/backend/cuda/jit/cache.h>
#include <tgblas/backend/device.h>

/* Each call of BLAS is a launch on a GPU, so they are counted. */
extern int64_t calls_of_blas;
#undef TGBLAS_ENTRY
#define TGBLAS_ENTRY(prefix, name, ...)                                                            \
    (calls_of_blas++, tgblas_host_##name(TGBLAS_HOST_##prefix, __VA_ARGS__))

/* The plans are those of an H100. */
#define tgblas_arch_of(device) ((void)(device), 90)
#define tgblas_multiprocessor_count(device) ((void)(device), 132)

cublasStatus_t tgblas_result_buffer(tgblas_device *device, void **mailbox);

/* Ends the program if the kernel does not compile. */
cublasStatus_t tgblas_launch(tgblas_device *device, const tgblas_kernel *kernel, tgblas_grid grid,
                             const void **arguments);

/* Shared by all contexts. Formulas keep their own. */
extern tgblas_compiled *kernels_on_cpu;

#include <tgblas/backend/cuda/kernels/all.h>

#endif
