/* The compile-time checks of the pointer layer. A routine's macro wraps each argument in its role.
 * `name` is the routine, for the sentence, and `key` is the operand whose type the
 * rest must have. */
#ifndef TGBLAS_POINTER_OPERANDS_H
#define TGBLAS_POINTER_OPERANDS_H

#include "routine.h"

#define TGBLAS_SDCZ_IN_WORDS "float, double or complex: there is no 16-bit or integer form"
#define TGBLAS_SDCZ_16_IN_WORDS "float, double, complex, blas_half or blas_bf16"
#define TGBLAS_S_16_IN_WORDS "float, blas_half or blas_bf16"
#define TGBLAS_SD_IN_WORDS "float or double: cuBLAS has no other form"
#define TGBLAS_CZ_IN_WORDS "a complex type: cuBLAS has no real form"
enum { TGBLAS_ONLY_C = TGBLAS_C };
#define TGBLAS_ONLY_C_IN_WORDS "float complex: cuBLAS has no other form"

/* The handle or context, for a family that has the type letters `letters`. A macro that passes
 * letters on must first make `types` of them, TGBLAS_##letters, as the user may have a macro SD. */
#define TGBLAS_ON(name, key, h, letters) TGBLAS_ON_TYPES(name, key, h, TGBLAS_##letters)
#define TGBLAS_ON_TYPES(name, key, h, types)                                                       \
    (TGBLAS_REQUIRE(TGBLAS_IS_TARGET(h),                                                           \
                    name ": the first argument must be a cublasHandle_t or a blas_ctx *"),         \
     TGBLAS_FOR(name, key, h, types))
#define TGBLAS_FOR(name, key, h, types)                                                            \
    (TGBLAS_REQUIRE(TGBLAS_KIND(key) & types, name ": operands must point to " types##_IN_WORDS),  \
     tgblas_made_at(TGBLAS_SITE, TGBLAS_TO_CALL(name, TGBLAS_TYPE(key), h)))

/* Whether p points to the key's type with exactly these marks, or with TGBLAS_CONST too. */
#define TGBLAS_WRITES(key, p, flags) (TGBLAS_KIND(p) == (TGBLAS_TYPE(key) | (flags)))
#define TGBLAS_READS(key, p, flags)                                                                \
    ((TGBLAS_KIND(p) & ~TGBLAS_CONST) == (TGBLAS_TYPE(key) | (flags)))

/* cuBLAS code passes NULL for an input that is not read, as when its scalar is 0. */
#define TGBLAS_IN(name, key, p)                                                                    \
    (TGBLAS_REQUIRE(TGBLAS_READS(key, p, 0) | TGBLAS_IS_NULL(p),                                   \
                    name ": all operands must point to the same type"),                            \
     (const void *)(p))
#define TGBLAS_OUT(name, key, p)                                                                   \
    (TGBLAS_REQUIRE(TGBLAS_WRITES(key, p, 0),                                                      \
                    name ": an output must point to the operands' type, not const"),               \
     p)

/* Device arrays of pointers, one for each matrix of a batch. */
#define TGBLAS_INS(name, key, p)                                                                   \
    (TGBLAS_REQUIRE(TGBLAS_READS(key, p, TGBLAS_TABLE),                                            \
                    name ": all operands must be arrays of pointers to the same type"),            \
     (const void *)(p))
#define TGBLAS_OUTS(name, key, p)                                                                  \
    (TGBLAS_REQUIRE(TGBLAS_WRITES(key, p, TGBLAS_TABLE), name                                      \
                    ": an output must be an array of pointers to the operands' type, not const"),  \
     (const void *)(p))

#define TGBLAS_NEEDS_ELEMENT "a number or a pointer to the operands' type, and real if they are"
#define TGBLAS_NEEDS_REAL "a real number, or a pointer to one of the operands' precision"
#define TGBLAS_NEEDS_EITHER                                                                        \
    "a number or a pointer to one of the operands' precision, and real if they are"

#define TGBLAS_SCALAR_AS(name, key, v, rule, needs)                                                \
    (TGBLAS_REQUIRE(TGBLAS_SCALAR_KIND(v) & TGBLAS_RULE(rule, TGBLAS_TYPE(key)),                   \
                    name ": this scalar must be " needs),                                          \
     TGBLAS_TO_SCALAR(v))
#define TGBLAS_SCALAR(name, key, v)                                                                \
    TGBLAS_SCALAR_AS(name, key, v, TGBLAS_SCALARS_FOR, TGBLAS_NEEDS_ELEMENT)
#define TGBLAS_REAL_SCALAR(name, key, v)                                                           \
    TGBLAS_SCALAR_AS(name, key, v, TGBLAS_REAL_SCALARS_FOR, TGBLAS_NEEDS_REAL)
#define TGBLAS_ANY_SCALAR(name, key, v)                                                            \
    TGBLAS_SCALAR_AS(name, key, v, TGBLAS_ANY_SCALARS_FOR, TGBLAS_NEEDS_EITHER)

/* A scalar and the operand that it multiplies. */
#define TGBLAS_SCALED(name, key, alpha, A) TGBLAS_SCALAR(name, key, alpha), TGBLAS_IN(name, key, A)

/* Results follow the handle's pointer mode. */
#define TGBLAS_RESULT(name, key, p) tgblas_result(TGBLAS_TYPE(p), TGBLAS_OUT(name, key, p))
#define TGBLAS_REAL_RESULT(name, key, p)                                                           \
    (TGBLAS_REQUIRE(TGBLAS_KIND(p) == TGBLAS_RULE(TGBLAS_REAL_FOR, TGBLAS_TYPE(key)),              \
                    name ": this result must point to a real number of the operands' precision"),  \
     tgblas_result(TGBLAS_TYPE(p), p))
#define TGBLAS_INDEX_RESULT(name, p)                                                               \
    (TGBLAS_REQUIRE(TGBLAS_KIND(p) == TGBLAS_INT || TGBLAS_KIND(p) == TGBLAS_INT64,                \
                    name ": the result must point to int or int64_t"),                             \
     tgblas_result(TGBLAS_TYPE(p), p))

/* Pivots and info, where cuBLAS may take NULL. */
#define TGBLAS_INTS_OUT(name, p)                                                                   \
    (TGBLAS_REQUIRE((TGBLAS_KIND(p) == TGBLAS_INT) | TGBLAS_IS_NULL(p),                            \
                    name ": pivots and info must point to int, not const"),                        \
     (int *)(p))
#define TGBLAS_INTS_IN(name, p)                                                                    \
    (TGBLAS_REQUIRE((TGBLAS_TYPE(p) == TGBLAS_INT) | TGBLAS_IS_NULL(p),                            \
                    name ": pivots must point to int"),                                            \
     (const int *)(p))

#endif
