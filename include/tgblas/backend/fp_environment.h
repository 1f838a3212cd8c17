/* The floating-point environment in which the host reads and evaluates a formula.
 *
 * The evaluator computes both branches of ?: and some padding lanes, and so raises exceptions that
 * a plain loop would not. Like a GPU, it therefore runs with no traps, rounds to nearest, keeps
 * subnormals, and leaves the caller's status flags as they were. */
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
    __builtin_ia32_ldmxcsr(*saved);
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
