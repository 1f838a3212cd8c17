/* Type inspection in C11; inspect.h says what each name means. A selection picks a constant or a
 * function, and the argument is passed after it, so that it is evaluated once. */
#ifndef TGBLAS_INSPECT_C_H
#define TGBLAS_INSPECT_C_H

#include "backend/backend.h"

typedef const void *tgblas_in;
typedef void *tgblas_out;

/* clang-format off */

#define TGBLAS_REQUIRE(ok, sentence) ((void)sizeof(struct { _Static_assert(ok, sentence); int i; }))

/* Every spelling of an element type: the C type, its code, and the suffix of its array. */
#define TGBLAS_FLOATING(X)                                                                         \
    X(float, TGBLAS_S, float)             X(double, TGBLAS_D, double)                              \
    X(cuComplex, TGBLAS_C, cfloat)        X(cuDoubleComplex, TGBLAS_Z, cdouble)                    \
    X(float _Complex, TGBLAS_C, cfloat)   X(double _Complex, TGBLAS_Z, cdouble)
#define TGBLAS_SPELLINGS(X) TGBLAS_FLOATING(X) X(int, TGBLAS_INT, int) X(int64_t, TGBLAS_INT64, int64)

#define TGBLAS_KIND_OF(T, type, suffix) T *: type, const T *: type | TGBLAS_CONST,
#define TGBLAS_TABLE_OF(T, type, suffix)                                                           \
    T **: type | TGBLAS_TABLE, const T **: type | TGBLAS_TABLE | TGBLAS_CONST,                     \
    T *const *: type | TGBLAS_TABLE, const T *const *: type | TGBLAS_TABLE | TGBLAS_CONST,
#define TGBLAS_KIND(p)                                                                             \
    _Generic((p), TGBLAS_SPELLINGS(TGBLAS_KIND_OF) TGBLAS_FLOATING(TGBLAS_TABLE_OF) default: 0)

#define TGBLAS_HELD_BY(T, type, suffix) TGBLAS_KIND_OF(blas_array_##suffix, type, suffix)
#define TGBLAS_HELD(p) _Generic((p), TGBLAS_ELEMENTS(TGBLAS_HELD_BY) default: 0)

#define TGBLAS_ARRAY_OF(T, type, suffix) T *: (blas_array_##suffix *)0,
#define TGBLAS_NAMED(name, T, choices)                                                             \
    __typeof__(*(TGBLAS_REQUIRE(TGBLAS_KIND((T *)0), name ": no such element type"),               \
                 _Generic((T *)0, TGBLAS_SPELLINGS(choices) default: (char *)0)))
#define blas_array(T) TGBLAS_NAMED("blas_array", T, TGBLAS_ARRAY_OF)

/* Only a null pointer constant takes on the other branch's type. */
#define TGBLAS_IS_NULL(p)                                                                          \
    _Generic(1 ? (int *)0                                                                          \
               : _Generic((p), void *: (p),                                                        \
                          default: (void *)(intptr_t)_Generic((p), int: (p), default: 1)),         \
             int *: 1, default: 0)

#define TGBLAS_IS_CONTEXT(h) _Generic((h), blas_ctx *: 1, default: TGBLAS_IS_NULL(h))
#define TGBLAS_IS_TARGET(h) _Generic((h), cublasHandle_t: 1, default: TGBLAS_IS_CONTEXT(h))
#define TGBLAS_TO_CALL(name, type, h)                                                              \
    _Generic((h), cublasHandle_t: tgblas_on_handle, default: tgblas_on_context)(name, type, h)

#define TGBLAS_INTEGERS(answer)                                                                    \
    _Bool: answer, char: answer, signed char: answer, unsigned char: answer, short: answer,        \
    unsigned short: answer, int: answer, unsigned: answer, long: answer, unsigned long: answer,    \
    long long: answer, unsigned long long: answer,
#define TGBLAS_POINTER_SERVES(T, type, suffix) T *: type##_SERVES, const T *: type##_SERVES,
#define TGBLAS_SERVES(v)                                                                           \
    _Generic((v), TGBLAS_FLOATING(TGBLAS_POINTER_SERVES) TGBLAS_INTEGERS(TGBLAS_REAL_VALUE_SERVES) \
             float: TGBLAS_REAL_VALUE_SERVES, double: TGBLAS_REAL_VALUE_SERVES,                    \
             long double: TGBLAS_REAL_VALUE_SERVES,                                                \
             cuComplex: TGBLAS_COMPLEX_VALUE_SERVES, cuDoubleComplex: TGBLAS_COMPLEX_VALUE_SERVES, \
             float _Complex: TGBLAS_COMPLEX_VALUE_SERVES,                                          \
             double _Complex: TGBLAS_COMPLEX_VALUE_SERVES, default: 0)

#define TGBLAS_POINTER_SCALAR(T, type, suffix)                                                     \
    T *: tgblas_##suffix##_pointer, const T *: tgblas_##suffix##_pointer,
#define TGBLAS_TO_SCALAR(v)                                                                        \
    _Generic((v), TGBLAS_FLOATING(TGBLAS_POINTER_SCALAR)                                           \
             float: tgblas_float_value, double: tgblas_double_value,                               \
             cuComplex: tgblas_cfloat_value, cuDoubleComplex: tgblas_cdouble_value,                \
             float _Complex: tgblas_c99_float_value, double _Complex: tgblas_c99_double_value,     \
             default: tgblas_wide_value)(v)

/* clang-format on */

#endif
