/* tgblas_argument, the one type in which the blas_eval macro passes any operand, and its
 * constructors. */
#ifndef TGBLAS_OPS_FORMULA_ARGUMENTS_H
#define TGBLAS_OPS_FORMULA_ARGUMENTS_H

#include "../../view/coefficient.h"

enum {
    TGBLAS_MAX_FORMULA_OPERANDS = 16,
    TGBLAS_NUMBER = TGBLAS_REAL_NUMBER | TGBLAS_COMPLEX_NUMBER
};

typedef struct {
    const char *name;     /* from blas_as, or NULL */
    int64_t kind;         /* an element type, with the flags of kinds.h */
    uint64_t bits;        /* a view's anchor, a host address or an integer */
    tgblas_number number; /* also set for an unsigned integer, to detect one above INT64_MAX */
} tgblas_argument;

static inline tgblas_argument tgblas_argument_of(const char *name, int32_t kind, uint64_t bits,
                                                 double re, double im) {
    if (kind & TGBLAS_POINTER) (void)tgblas_result(0, (void *)(uintptr_t)bits);
    const tgblas_argument argument = {name, kind, bits, {re, im}};
    return argument;
}

/* In C, TGBLAS_TO_ARGUMENT selects one of these by _Generic. There is one for each type, so that no
 * implicit conversion draws a warning in the user's code. */
static inline tgblas_argument tgblas_viewed_argument(const char *name, int32_t kind,
                                                     const void *anchor) {
    return tgblas_argument_of(name, kind, (uintptr_t)anchor, 0, 0);
}
static inline tgblas_argument tgblas_pointer_argument(const char *name, tgblas_type type, void *p) {
    return tgblas_argument_of(name, type | TGBLAS_POINTER, (uintptr_t)p, 0, 0);
}
static inline tgblas_argument tgblas_unsigned_argument(const char *name, uint64_t v) {
    return tgblas_argument_of(name, +TGBLAS_INT64 | TGBLAS_REAL_NUMBER, v, (double)v, 0);
}
static inline tgblas_argument tgblas_integer_argument(const char *name, int64_t v) {
    return tgblas_argument_of(name, +TGBLAS_INT64 | TGBLAS_REAL_NUMBER, (uint64_t)v, 0, 0);
}
static inline tgblas_argument tgblas_number_argument(const char *name, tgblas_type type, double re,
                                                     double im) {
    return tgblas_argument_of(
        name, type | (tgblas_is_complex(type) ? TGBLAS_COMPLEX_NUMBER : TGBLAS_REAL_NUMBER), 0, re,
        im);
}

#define TGBLAS_DEFINE_ADDRESS(_, type, T, suffix, ...)                                             \
    static inline tgblas_argument tgblas_##suffix##_address(const char *name, void *p) {           \
        return tgblas_pointer_argument(name, type, p);                                             \
    }
TGBLAS_ELEMENTS(TGBLAS_DEFINE_ADDRESS, )

#define TGBLAS_DEFINE_ARGUMENT(stem, T)                                                            \
    static inline tgblas_argument tgblas_##stem##_argument(const char *name, T v) {                \
        const tgblas_scalar scalar = tgblas_##stem##_value(v);                                     \
        return tgblas_number_argument(name, scalar.type, scalar.value.z.x, scalar.value.z.y);      \
    }
TGBLAS_DEFINE_ARGUMENT(float, float)
TGBLAS_DEFINE_ARGUMENT(double, double)
TGBLAS_DEFINE_ARGUMENT(wide, long double)
TGBLAS_DEFINE_ARGUMENT(cfloat, cuComplex)
TGBLAS_DEFINE_ARGUMENT(cdouble, cuDoubleComplex)
TGBLAS_DEFINE_ARGUMENT(c99_float, tgblas_c99_float)
TGBLAS_DEFINE_ARGUMENT(c99_double, tgblas_c99_double)

#endif
