/* CUDA's complex types, with its alignments, and the functions of its cuComplex.h. */
#ifndef TGBLAS_TYPES_HOST_COMPLEX_H
#define TGBLAS_TYPES_HOST_COMPLEX_H

#include "arithmetic.h"

#define TGBLAS_HOST_OPERATOR(Z, name, result)                                                      \
    static inline Z name(Z a, Z b) {                                                               \
        return tgblas_to_##Z(result(tgblas_from_##Z(a), tgblas_from_##Z(b)));                      \
    }

/* f is what the names end in. */
#define TGBLAS_HOST_COMPLEX(Z, R, f)                                                               \
    typedef struct __attribute__((aligned(2 * sizeof(R)))) {                                       \
        R x, y;                                                                                    \
    } Z;                                                                                           \
    static inline Z make_##Z(R x, R y) {                                                           \
        const Z z = {x, y};                                                                        \
        return z;                                                                                  \
    }                                                                                              \
    static inline Z tgblas_to_##Z(tgblas_number z) { return make_##Z((R)z.re, (R)z.im); }          \
    static inline tgblas_number tgblas_from_##Z(Z z) {                                             \
        return tgblas_number_of((double)z.x, (double)z.y);                                         \
    }                                                                                              \
    static inline R cuCreal##f(Z z) { return z.x; }                                                \
    static inline R cuCimag##f(Z z) { return z.y; }                                                \
    static inline R cuCabs##f(Z z) { return hypot##f(z.x, z.y); }                                  \
    static inline Z cuConj##f(Z z) { return make_##Z(z.x, -z.y); }                                 \
    static inline Z cuCsub##f(Z a, Z b) { return make_##Z(a.x - b.x, a.y - b.y); }                 \
    TGBLAS_HOST_OPERATOR(Z, cuCadd##f, tgblas_plus)                                                \
    TGBLAS_HOST_OPERATOR(Z, cuCmul##f, tgblas_times)                                               \
    TGBLAS_HOST_OPERATOR(Z, cuCdiv##f, tgblas_divide)

TGBLAS_HOST_COMPLEX(cuFloatComplex, float, f)
TGBLAS_HOST_COMPLEX(cuDoubleComplex, double, )

typedef cuFloatComplex cuComplex;
static inline cuComplex make_cuComplex(float x, float y) { return make_cuFloatComplex(x, y); }

#endif
