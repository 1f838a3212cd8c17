/* The compile-time checks of the checked calls. A call's macro wraps each argument in its role.
 * `name` is the call, for the sentence, and `key` is the operand whose type the rest must have. */
#ifndef TGBLAS_VIEW_ARGUMENTS_H
#define TGBLAS_VIEW_ARGUMENTS_H

#include "../pointer/operands.h"
#include "coefficient.h"

/* The calls on arrays take &A, so that is the likeliest mistake. It ends every sentence, since an
 * assertion of its own would mention each operand once more. */
#define TGBLAS_NO_ADDRESS " (for an array A, pass A, not &A)"

/* The array or view A, where `ok` holds. It must not hold for anything else. */
#define TGBLAS_OPERAND(A, ok, sentence)                                                            \
    (TGBLAS_REQUIRE(ok, sentence TGBLAS_NO_ADDRESS), TGBLAS_TO_REF(A))

#define TGBLAS_TYPES_IN_WORDS "an element type"

/* The key, of one of the types `letters`, as an input and as an output. The commonest roles do
 * without TGBLAS_OPERAND, as every macro that a nested view passes through adds to compile time. */
#define TGBLAS_PRIMARY_IN(name, A, letters) TGBLAS_PRIMARY_IN_TYPES(name, A, TGBLAS_##letters)
#define TGBLAS_PRIMARY_IN_TYPES(name, A, types)                                                    \
    (TGBLAS_REQUIRE(TGBLAS_VIEWED(A) & types, name                                                 \
                    ": operands must be arrays or views of " types##_IN_WORDS TGBLAS_NO_ADDRESS),  \
     TGBLAS_TO_REF(A))
#define TGBLAS_PRIMARY_OUT(name, A, letters)                                                       \
    (TGBLAS_REQUIRE(TGBLAS_WRITABLE(A) & TGBLAS_##letters,                                         \
                    name ": the output must be a view, or an array that is not const, "            \
                         "of " TGBLAS_##letters##_IN_WORDS TGBLAS_NO_ADDRESS),                     \
     TGBLAS_TO_REF(A))

#define TGBLAS_VIEW_IN(name, key, A)                                                               \
    (TGBLAS_REQUIRE(                                                                               \
         TGBLAS_VIEWED(A) & TGBLAS_VIEWED(key), name                                               \
         ": all operands must be arrays or views of the same element type" TGBLAS_NO_ADDRESS),     \
     TGBLAS_TO_REF(A))
#define TGBLAS_VIEW_OUT(name, key, A)                                                              \
    TGBLAS_OPERAND(                                                                                \
        A, TGBLAS_WRITABLE(A) & TGBLAS_VIEWED(key),                                                \
        name ": an output must be a view, or an array that is not const, of the operands' type")

#define TGBLAS_PRODUCT_OUT(name, key, C)                                                           \
    TGBLAS_OPERAND(C, TGBLAS_WRITABLE(C) & TGBLAS_RULE(TGBLAS_RESULTS_FOR, TGBLAS_VIEWED(key)),    \
                   name ": the output must be a view, or an array that is not const, of the "      \
                        "operands' type, or of float for 16-bit ones")

/* The source of a copy, which may change its precision. */
#define TGBLAS_COPIED(name, key, A)                                                                \
    TGBLAS_OPERAND(                                                                                \
        A, TGBLAS_VIEWED(A) & TGBLAS_RULE(TGBLAS_CONVERTIBLE_FOR, TGBLAS_VIEWED(key)),             \
        name                                                                                       \
        ": the operands must be arrays or views, both real, both complex, or of one integer type")

/* A scalar under one of kinds.h's rules. */
#define TGBLAS_COEFFICIENT_NEEDS_ELEMENT                                                           \
    "a number or a device view of the operands' type, and real if they are"
#define TGBLAS_COEFFICIENT_NEEDS_REAL                                                              \
    "a real number, or a device view of one in the operands' precision"
#define TGBLAS_COEFFICIENT_NEEDS_EITHER                                                            \
    "a number or a device view of the operands' precision, and real if they are"
#define TGBLAS_COEFFICIENT_AS(name, key, v, rule, needs)                                           \
    (TGBLAS_REQUIRE(TGBLAS_COEFFICIENT_KIND(v) & TGBLAS_RULE(rule, TGBLAS_VIEWED(key)),            \
                    name ": this scalar must be " needs TGBLAS_NO_ADDRESS),                        \
     TGBLAS_TO_COEFFICIENT(v))
#define TGBLAS_COEFFICIENT(name, key, v)                                                           \
    TGBLAS_COEFFICIENT_AS(name, key, v, TGBLAS_SCALARS_FOR, TGBLAS_COEFFICIENT_NEEDS_ELEMENT)
#define TGBLAS_REAL_COEFFICIENT(name, key, v)                                                      \
    TGBLAS_COEFFICIENT_AS(name, key, v, TGBLAS_REAL_SCALARS_FOR, TGBLAS_COEFFICIENT_NEEDS_REAL)
#define TGBLAS_ANY_COEFFICIENT(name, key, v)                                                       \
    TGBLAS_COEFFICIENT_AS(name, key, v, TGBLAS_ANY_SCALARS_FOR, TGBLAS_COEFFICIENT_NEEDS_EITHER)

/* A host pointer or a device view, to one of `types`. */
#define TGBLAS_VIEW_RESULT(name, r, types, what)                                                   \
    (TGBLAS_REQUIRE(                                                                               \
         (TGBLAS_WRITABLE(r) | TGBLAS_KIND(r)) & (types) && TGBLAS_KIND(r) <= TGBLAS_TYPES,        \
         name ": the result must be a host pointer or a device view, not const, of " what          \
             TGBLAS_NO_ADDRESS),                                                                   \
     TGBLAS_TO_RESULT(r))

#endif
