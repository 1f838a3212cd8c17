/* The floating-point environment of a call on a context.
 *
 * Like a GPU, the host runs a call with no traps, rounds to nearest, keeps subnormals, and leaves
 * the caller's status flags as they were. The caller's environment may differ: linking with
 * -ffast-math sets flush-to-zero, and feenableexcept unmasks traps, which the padding lanes of a
 * formula or of OpenBLAS would set off. */
#ifndef TGBLAS_BACKEND_FP_ENVIRONMENT_H
#define TGBLAS_BACKEND_FP_ENVIRONMENT_H

#include <stdint.h>

#if defined(__x86_64__) && !defined(__CUDA_ARCH__)

/* MXCSR alone governs float and double here, and costs a tenth of <fenv.h>'s x87 state. */
typedef uint32_t tgblas_fp_environment;

static inline void tgblas_use_default_fp_environment(tgblas_fp_environment *saved) {
    const uint32_t defaults = 0x1f80, flags = 0x3f;
    *saved = __builtin_ia32_stmxcsr();
    if ((*saved & ~flags) != defaults) __builtin_ia32_ldmxcsr(defaults);
}

static inline void tgblas_restore_fp_environment(const tgblas_fp_environment *saved) {
    if (__builtin_ia32_stmxcsr() != *saved) __builtin_ia32_ldmxcsr(*saved);
}

#elif defined(TGBLAS_HOST)

#include <fenv.h>

typedef fenv_t tgblas_fp_environment;

static inline void tgblas_use_default_fp_environment(tgblas_fp_environment *saved) {
    (void)fegetenv(saved);
    (void)fesetenv(FE_DFL_ENV);
}

static inline void tgblas_restore_fp_environment(const tgblas_fp_environment *saved) {
    (void)fesetenv(saved);
}

#else

/* A CUDA program need not link libm, and its host only reads the literals. */
typedef int32_t tgblas_fp_environment;

static inline void tgblas_use_default_fp_environment(tgblas_fp_environment *saved) { *saved = 0; }
static inline void tgblas_restore_fp_environment(const tgblas_fp_environment *saved) {
    (void)saved;
}

#endif

#endif
