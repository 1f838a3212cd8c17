/* The answers that type inspection gives, the same in C and C++. */
#ifndef TGBLAS_KINDS_H
#define TGBLAS_KINDS_H

#include "backend/backend.h"

/* The element types: what .data points to, its code, and the suffix of its names. */
#define TGBLAS_ELEMENTS(X)                                                                         \
    X(float, TGBLAS_S, float)                                                                      \
    X(double, TGBLAS_D, double)                                                                    \
    X(cuComplex, TGBLAS_C, cfloat)                                                                 \
    X(cuDoubleComplex, TGBLAS_Z, cdouble)                                                          \
    X(blas_half, TGBLAS_H, half)                                                                   \
    X(blas_bf16, TGBLAS_B, bf16)                                                                   \
    X(int, TGBLAS_INT, int)                                                                        \
    X(int64_t, TGBLAS_INT64, int64)

enum {
    TGBLAS_CONST = 0x100,  /* the elements are const */
    TGBLAS_TABLE = 0x200,  /* a pointer to pointers to the elements */
    TGBLAS_ARRAY = 0x400,  /* an array, not a view */
    TGBLAS_POINTER = 0x800 /* a pointer, where a view might be */
};

/* A scalar's roles. TGBLAS_SERVES(v) & type * role says whether v will do. */
enum {
    TGBLAS_AS_ELEMENT = 1,  /* it has the operands' type */
    TGBLAS_AS_REAL = 0x100, /* it has the type of their real part */
    TGBLAS_AS_EITHER = TGBLAS_AS_ELEMENT | TGBLAS_AS_REAL,

    TGBLAS_REAL_VALUE_SERVES = TGBLAS_TYPES * TGBLAS_AS_EITHER,
    TGBLAS_COMPLEX_VALUE_SERVES = TGBLAS_CZ,
    TGBLAS_S_SERVES = TGBLAS_S_16 * TGBLAS_AS_EITHER | TGBLAS_C * TGBLAS_AS_REAL,
    TGBLAS_D_SERVES = TGBLAS_D * TGBLAS_AS_EITHER | TGBLAS_Z * TGBLAS_AS_REAL,
    TGBLAS_C_SERVES = TGBLAS_C,
    TGBLAS_Z_SERVES = TGBLAS_Z,
    TGBLAS_H_SERVES = 0,
    TGBLAS_B_SERVES = 0,
    TGBLAS_INT_SERVES = 0,
    TGBLAS_INT64_SERVES = 0
};

#endif
