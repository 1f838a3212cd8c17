/* The floating-point environment of a call on a context.
 *
 * Like a GPU, the host runs a call with no traps, rounds to nearest, keeps subnormals, and leaves
 * the caller's status flags as they were. The caller's environment may differ: linking with
 * -ffast-math sets flush-to-zero, and feenableexcept unmasks traps, which the padding lanes of a
 * formula or of OpenBLAS would set off. */
#ifndef TGBLAS_TYPES_FP_ENVIRONMENT_H
#define TGBLAS_TYPES_FP_ENVIRONMENT_H

#include "platform.h"

/* With CUDA the host computes only a formula's constants, so other calls save the time. */
#ifdef TGBLAS_HOST
#define TGBLAS_COMPUTES_ON_HOST 1
#else
#define TGBLAS_COMPUTES_ON_HOST 0
#endif

#ifdef TGBLAS_GET_MXCSR

/* MXCSR governs float and double. The x87 unit serves long double, which only the host back end and
 * OpenBLAS use. Reading their registers costs a tenth of what <fenv.h> does. */
typedef struct {
    uint32_t mxcsr;
    uint16_t x87_control, x87_status;
} tgblas_fp_environment;

enum { TGBLAS_FP_FLAGS = 0x3f, TGBLAS_DEFAULT_MXCSR = 0x1f80, TGBLAS_DEFAULT_X87 = 0x37f };

static inline void tgblas_use_default_fp_environment(tgblas_fp_environment *saved) {
    saved->mxcsr = TGBLAS_GET_MXCSR();
    if ((saved->mxcsr & ~(uint32_t)TGBLAS_FP_FLAGS) != TGBLAS_DEFAULT_MXCSR)
        TGBLAS_SET_MXCSR(TGBLAS_DEFAULT_MXCSR);
#ifdef TGBLAS_HOST
    const uint16_t control = TGBLAS_DEFAULT_X87;
    TGBLAS_GET_X87_CONTROL(saved->x87_control);
    TGBLAS_GET_X87_STATUS(saved->x87_status);
    if (saved->x87_control != control) TGBLAS_SET_X87_CONTROL(control);
#endif
}

static inline void tgblas_restore_fp_environment(const tgblas_fp_environment *saved) {
    uint32_t mxcsr = saved->mxcsr;
#ifdef TGBLAS_HOST
    uint16_t status = 0;
    TGBLAS_GET_X87_STATUS(status);
    /* The x87 flags can only be cleared all together. The flags that the caller had set are moved
     * to MXCSR, which fetestexcept reads too. */
    if ((status ^ saved->x87_status) & TGBLAS_FP_FLAGS) {
        TGBLAS_CLEAR_X87_FLAGS();
        mxcsr |= saved->x87_status & TGBLAS_FP_FLAGS;
    }
    if (saved->x87_control != TGBLAS_DEFAULT_X87) TGBLAS_SET_X87_CONTROL(saved->x87_control);
#endif
    if (TGBLAS_GET_MXCSR() != mxcsr) TGBLAS_SET_MXCSR(mxcsr);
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

/* A CUDA program need not link libm, and its host code only parses a formula's literals. */
typedef int32_t tgblas_fp_environment;

static inline void tgblas_use_default_fp_environment(tgblas_fp_environment *saved) { *saved = 0; }
static inline void tgblas_restore_fp_environment(const tgblas_fp_environment *saved) {
    (void)saved;
}

#endif

#endif
