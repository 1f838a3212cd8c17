/* The compile-time type checks of the pointer layer. A routine's macro wraps each argument in one
 * of these, which asserts its type and converts it for the plain function. `name` is the routine's
 * name, for the error message. `primary` is the operand whose element type the others must match;
 * it is never evaluated. */
#ifndef TGBLAS_POINTER_OPERANDS_H
#define TGBLAS_POINTER_OPERANDS_H

#include "routine.h"

/* How an error message describes each set of types. */
#define TGBLAS_SDCZ_IN_WORDS "float, double or complex: there is no 16-bit or integer form"
#define TGBLAS_SDCZ_16_IN_WORDS "float, double, complex, blas_half or blas_bf16"
#define TGBLAS_SD_16_IN_WORDS "float, double, blas_half or blas_bf16"
#define TGBLAS_SD_IN_WORDS "float or double: cuBLAS has no other form"
#define TGBLAS_CZ_IN_WORDS "a complex type: cuBLAS has no real form"
enum { TGBLAS_ONLY_C = TGBLAS_C };
#define TGBLAS_ONLY_C_IN_WORDS "float complex: cuBLAS has no other form"

/* Starts a call on the handle or context h. `set` names the routine's types: SDCZ stands for
 * TGBLAS_SDCZ. A macro that forwards `set` must paste TGBLAS_##set itself and use TGBLAS_ON_TYPES,
 * because the user may have a macro named SD. */
#define TGBLAS_ON(name, primary, h, set) TGBLAS_ON_TYPES(name, primary, h, TGBLAS_##set)
#define TGBLAS_ON_TYPES(name, primary, h, types)                                                   \
    (TGBLAS_REQUIRE(TGBLAS_IS_TARGET(h),                                                           \
                    name ": the first argument must be a cublasHandle_t or a blas_ctx *"),         \
     TGBLAS_FOR(name, primary, h, types))
#define TGBLAS_FOR(name, primary, h, types)                                                        \
    (TGBLAS_REQUIRE(TGBLAS_POINTEE(primary) & types,                                               \
                    name ": operands must point to " types##_IN_WORDS),                            \
     tgblas_with_site(TGBLAS_SITE, TGBLAS_TO_CALL(name, TGBLAS_TYPE(primary), h)))

/* Whether p points to the primary operand's type, with exactly these flags. TGBLAS_READS also
 * allows const. */
#define TGBLAS_WRITES(primary, p, flags) (TGBLAS_POINTEE(p) == (TGBLAS_TYPE(primary) | (flags)))
#define TGBLAS_READS(primary, p, flags)                                                            \
    ((TGBLAS_POINTEE(p) & ~TGBLAS_CONST) == (TGBLAS_TYPE(primary) | (flags)))

/* An input, which may be NULL: cuBLAS allows that for one that is not read, as when alpha is 0. */
#define TGBLAS_IN(name, primary, p)                                                                \
    (TGBLAS_REQUIRE(TGBLAS_READS(primary, p, 0) | TGBLAS_IS_NULL(p),                               \
                    name ": all operands must point to the same type"),                            \
     (const void *)(p))
#define TGBLAS_OUT(name, primary, p)                                                               \
    (TGBLAS_REQUIRE(TGBLAS_WRITES(primary, p, 0),                                                  \
                    name ": an output must point to the operands' type, not const"),               \
     p)

/* Device arrays of pointers, one for each matrix of a batch. */
#define TGBLAS_IN_POINTERS(name, primary, p)                                                       \
    (TGBLAS_REQUIRE(TGBLAS_READS(primary, p, TGBLAS_POINTER_ARRAY),                                \
                    name ": all operands must be arrays of pointers to the same type"),            \
     (const void *)(p))
#define TGBLAS_OUT_POINTERS(name, primary, p)                                                      \
    (TGBLAS_REQUIRE(TGBLAS_WRITES(primary, p, TGBLAS_POINTER_ARRAY), name                          \
                    ": an output must be an array of pointers to the operands' type, not const"),  \
     (const void *)(p))

#define TGBLAS_NEEDS_ELEMENT                                                                       \
    "a number or a pointer to the operands' type (float for 16-bit ones), and real if they are"
#define TGBLAS_NEEDS_REAL "a real number, or a pointer to one of the operands' precision"
#define TGBLAS_NEEDS_EITHER                                                                        \
    "a number or a pointer to one of the operands' precision (float for 16-bit ones), and real "   \
    "if they are"

#define TGBLAS_SCALAR_AS(name, primary, v, rule, needs)                                            \
    (TGBLAS_REQUIRE(TGBLAS_SCALAR_TRAITS(v) & TGBLAS_RULE(rule, TGBLAS_TYPE(primary)),             \
                    name ": this scalar must be " needs),                                          \
     TGBLAS_TO_SCALAR(v))
#define TGBLAS_SCALAR(name, primary, v)                                                            \
    TGBLAS_SCALAR_AS(name, primary, v, TGBLAS_SCALARS_FOR, TGBLAS_NEEDS_ELEMENT)
#define TGBLAS_REAL_SCALAR(name, primary, v)                                                       \
    TGBLAS_SCALAR_AS(name, primary, v, TGBLAS_REAL_SCALARS_FOR, TGBLAS_NEEDS_REAL)
#define TGBLAS_ANY_SCALAR(name, primary, v)                                                        \
    TGBLAS_SCALAR_AS(name, primary, v, TGBLAS_ANY_SCALARS_FOR, TGBLAS_NEEDS_EITHER)

/* A scalar and the operand that it multiplies. */
#define TGBLAS_SCALED(name, primary, alpha, A)                                                     \
    TGBLAS_SCALAR(name, primary, alpha), TGBLAS_IN(name, primary, A)

/* Results follow the handle's pointer mode. */
#define TGBLAS_RESULT(name, primary, p) tgblas_result(TGBLAS_TYPE(p), TGBLAS_OUT(name, primary, p))
#define TGBLAS_REAL_RESULT(name, primary, p)                                                       \
    (TGBLAS_REQUIRE(TGBLAS_POINTEE(p) == TGBLAS_RULE(TGBLAS_REAL_FOR, TGBLAS_TYPE(primary)),       \
                    name ": this result must point to a real number of the operands' precision"),  \
     tgblas_result(TGBLAS_TYPE(p), p))
#define TGBLAS_INDEX_RESULT(name, p)                                                               \
    (TGBLAS_REQUIRE(TGBLAS_POINTEE(p) == TGBLAS_INT || TGBLAS_POINTEE(p) == TGBLAS_INT64,          \
                    name ": the result must point to int or int64_t"),                             \
     tgblas_result(TGBLAS_TYPE(p), p))

/* Pivots and info, where cuBLAS may take NULL. */
#define TGBLAS_INTS_OUT(name, p)                                                                   \
    (TGBLAS_REQUIRE((TGBLAS_POINTEE(p) == TGBLAS_INT) | TGBLAS_IS_NULL(p),                         \
                    name ": pivots and info must point to int, not const"),                        \
     (int *)(p))
#define TGBLAS_INTS_IN(name, p)                                                                    \
    (TGBLAS_REQUIRE(((TGBLAS_POINTEE(p) & ~TGBLAS_CONST) == TGBLAS_INT) | TGBLAS_IS_NULL(p),       \
                    name ": pivots must point to int"),                                            \
     (const int *)(p))

#endif
