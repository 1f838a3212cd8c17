/* The compile-time checks of the checked calls. A call's macro wraps each argument in its role.
 * `name` is the call, for the sentence, and `key` is the operand whose type the rest must have. */
#ifndef TGBLAS_CHECKED_STEPS_OPERANDS_H
#define TGBLAS_CHECKED_STEPS_OPERANDS_H

#include "../../pointer/operands.h"
#include "checks.h"
#include "layout.h"

/* The array or view A, where `ok` holds. */
#define TGBLAS_OPERAND(A, ok, sentence) (TGBLAS_REQUIRE(ok, sentence), TGBLAS_TO_REF(A))

#define TGBLAS_NEEDS_TYPES "an element type"

/* The key, of one of the types `letters`, as an input and as an output. */
#define TGBLAS_KEY_IN(name, A, letters)                                                            \
    TGBLAS_OPERAND(A, TGBLAS_VIEWED(A) & TGBLAS_##letters,                                         \
                   name ": operands must be arrays or views of " TGBLAS_NEEDS_##letters)
#define TGBLAS_KEY_OUT(name, A, letters)                                                           \
    TGBLAS_OPERAND(                                                                                \
        A, TGBLAS_WRITABLE(A) & TGBLAS_##letters,                                                  \
        name                                                                                       \
        ": the output must be a view, or an array that is not const, of " TGBLAS_NEEDS_##letters)

#define TGBLAS_VIEW_IN(name, key, A)                                                               \
    TGBLAS_OPERAND(A, TGBLAS_VIEWED(A) == TGBLAS_VIEWED(key),                                      \
                   name ": all operands must be arrays or views of the same element type")
#define TGBLAS_VIEW_OUT(name, key, A)                                                              \
    TGBLAS_OPERAND(                                                                                \
        A, TGBLAS_WRITABLE(A) == TGBLAS_VIEWED(key),                                               \
        name ": an output must be a view, or an array that is not const, of the operands' type")

/* Sets of types that go with a type, as a byte for each of B, H, INT64, INT, Z, C, D and S. A table
 * mentions the type once, and that stands for a long expression. */
#define TGBLAS_LOOK_UP(table, type) ((table) >> __builtin_ctz((type) | 256) % 8 * 8 & TGBLAS_TYPES)
/* For a result: sums of 16-bit numbers are float before they are rounded. */
#define TGBLAS_OR_WIDER(type) TGBLAS_LOOK_UP(0x8141000008040201u, type)
#define TGBLAS_NORM_TYPES(type) TGBLAS_LOOK_UP(0x8141000002010201u, type)
/* For a copy: real to real, complex to complex, and an integer to its own type. */
#define TGBLAS_KIN_OF(type) TGBLAS_LOOK_UP(0xc3c320100c0cc3c3u, type)

#define TGBLAS_PRODUCT_OUT(name, key, C)                                                           \
    TGBLAS_OPERAND(C, TGBLAS_WRITABLE(C) & TGBLAS_OR_WIDER(TGBLAS_VIEWED(key)),                    \
                   name ": the output must be a view, or an array that is not const, of the "      \
                        "operands' type, or of float for 16-bit ones")

/* The source of a copy, which may change its precision. */
#define TGBLAS_COPIED(name, key, A)                                                                \
    TGBLAS_OPERAND(                                                                                \
        A, TGBLAS_VIEWED(A) & TGBLAS_KIN_OF(TGBLAS_VIEWED(key)),                                   \
        name                                                                                       \
        ": the operands must be arrays or views, both real, both complex, or of one integer type")

/* A scalar in one of the roles ELEMENT, REAL and EITHER of inspect.h. */
#define TGBLAS_FACTOR_NEEDS_ELEMENT                                                                \
    "a number or a device view of the operands' type, and real if they are"
#define TGBLAS_FACTOR_NEEDS_REAL "a real number, or a device view of one in the operands' precision"
#define TGBLAS_FACTOR_NEEDS_EITHER                                                                 \
    "a number or a device view of the operands' precision, and real if they are"
#define TGBLAS_FACTOR_AS(name, key, v, role, needs)                                                \
    (TGBLAS_REQUIRE(TGBLAS_FACTOR_SERVES(v) & TGBLAS_VIEWED(key) * (role),                         \
                    name ": this scalar must be " needs),                                          \
     TGBLAS_TO_FACTOR(v))
#define TGBLAS_FACTOR(name, key, v)                                                                \
    TGBLAS_FACTOR_AS(name, key, v, TGBLAS_AS_ELEMENT, TGBLAS_FACTOR_NEEDS_ELEMENT)
#define TGBLAS_REAL_FACTOR(name, key, v)                                                           \
    TGBLAS_FACTOR_AS(name, key, v, TGBLAS_AS_REAL, TGBLAS_FACTOR_NEEDS_REAL)
#define TGBLAS_ANY_FACTOR(name, key, v)                                                            \
    TGBLAS_FACTOR_AS(name, key, v, TGBLAS_AS_EITHER, TGBLAS_FACTOR_NEEDS_EITHER)

/* A host pointer or a device view, to one of `types`. */
#define TGBLAS_ANSWER(name, r, types, what)                                                        \
    (TGBLAS_REQUIRE(                                                                               \
         (TGBLAS_WRITABLE(r) | TGBLAS_KIND(r)) & (types) && TGBLAS_KIND(r) <= TGBLAS_TYPES,        \
         name ": the result must be a host pointer or a device view, not const, of " what),        \
     TGBLAS_TO_ANSWER(r))

#endif
