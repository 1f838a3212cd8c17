/* The compile-time type checks of the checked calls. A call's macro wraps each argument in one of
 * these, which asserts its type and converts it for the plain function. `name` is the call's name,
 * for the error message. `primary` is the operand whose element type the others must match. */
#ifndef TGBLAS_VIEW_ARGUMENTS_H
#define TGBLAS_VIEW_ARGUMENTS_H

#include "../pointer/operands.h"
#include "coefficient.h"

/* Passing &A is the likeliest mistake, because calls such as blas_upload take an address. The hint
 * ends every message, as an assertion of its own would expand each operand once more. */
#define TGBLAS_NO_ADDRESS " (for an array A, pass A, not &A)"

/* A tgblas_ref to A, after asserting `ok`, which must imply that A is an array or a view. */
#define TGBLAS_OPERAND(A, ok, message)                                                             \
    (TGBLAS_REQUIRE(ok, message TGBLAS_NO_ADDRESS), TGBLAS_TO_REF(A))

#define TGBLAS_TYPES_IN_WORDS "an element type"

/* The primary operand, as an input or as an output. `set` names its allowed types: SDCZ stands for
 * TGBLAS_SDCZ. The commonest macros do not use TGBLAS_OPERAND, because every macro that a nested
 * view passes through adds to the compile time. */
#define TGBLAS_PRIMARY_IN(name, A, set) TGBLAS_PRIMARY_IN_TYPES(name, A, TGBLAS_##set)
#define TGBLAS_PRIMARY_IN_TYPES(name, A, types)                                                    \
    (TGBLAS_REQUIRE(TGBLAS_ELEMENT_TYPE(A) & types, name                                           \
                    ": operands must be arrays or views of " types##_IN_WORDS TGBLAS_NO_ADDRESS),  \
     TGBLAS_TO_REF(A))
#define TGBLAS_PRIMARY_OUT(name, A, set)                                                           \
    (TGBLAS_REQUIRE(TGBLAS_WRITABLE_TYPE(A) & TGBLAS_##set,                                        \
                    name ": the output must be a view, or an array that is not const, "            \
                         "of " TGBLAS_##set##_IN_WORDS TGBLAS_NO_ADDRESS),                         \
     TGBLAS_TO_REF(A))

/* An input and an output with the primary operand's element type. */
#define TGBLAS_VIEW_IN(name, primary, A)                                                           \
    (TGBLAS_REQUIRE(                                                                               \
         TGBLAS_ELEMENT_TYPE(A) & TGBLAS_ELEMENT_TYPE(primary), name                               \
         ": all operands must be arrays or views of the same element type" TGBLAS_NO_ADDRESS),     \
     TGBLAS_TO_REF(A))
#define TGBLAS_VIEW_OUT(name, primary, A)                                                          \
    TGBLAS_OPERAND(                                                                                \
        A, TGBLAS_WRITABLE_TYPE(A) & TGBLAS_ELEMENT_TYPE(primary),                                 \
        name ": an output must be a view, or an array that is not const, of the operands' type")

/* The second input and the output of a product whose first input is A. `set` names A's allowed
 * types, and its words list the combinations. */
#define TGBLAS_FACTOR_IN(name, A, B, set)                                                          \
    (TGBLAS_REQUIRE(                                                                               \
         TGBLAS_ELEMENT_TYPE(B) & TGBLAS_RULE(TGBLAS_FACTORS_FOR, TGBLAS_ELEMENT_TYPE(A)),         \
         name ": operands must be arrays or views of " set##_IN_WORDS TGBLAS_NO_ADDRESS),          \
     TGBLAS_TO_REF(B))
#define TGBLAS_PRODUCT_OUT(name, A, C, set)                                                        \
    (TGBLAS_REQUIRE(TGBLAS_WRITABLE_TYPE(C) &                                                      \
                        TGBLAS_RULE(TGBLAS_PRODUCTS_FOR, TGBLAS_ELEMENT_TYPE(A)),                  \
                    name ": operands must be arrays or views of " set##_IN_WORDS                   \
                    ". The output cannot be a const array" TGBLAS_NO_ADDRESS),                     \
     TGBLAS_TO_REF(C))

/* The source of a copy, which may change its precision. */
#define TGBLAS_COPIED(name, primary, A)                                                            \
    TGBLAS_OPERAND(                                                                                \
        A,                                                                                         \
        TGBLAS_ELEMENT_TYPE(A) &                                                                   \
            TGBLAS_RULE(TGBLAS_CONVERTIBLE_FOR, TGBLAS_ELEMENT_TYPE(primary)),                     \
        name                                                                                       \
        ": the operands must be arrays or views, both real, both complex, or of one integer type")

/* A scalar such as alpha, whose allowed types are given by one of the rules in types/traits.h. */
#define TGBLAS_COEFFICIENT_NEEDS_ELEMENT                                                           \
    "a number or a device view of the operands' type (float for 16-bit and FP8 ones, int for "     \
    "int8_t), and real if they are"
#define TGBLAS_COEFFICIENT_NEEDS_REAL                                                              \
    "a real number, or a device view of one in the operands' precision"
#define TGBLAS_COEFFICIENT_NEEDS_EITHER                                                            \
    "a number or a device view of the operands' precision (float for 16-bit ones), and real if "   \
    "they are"
#define TGBLAS_COEFFICIENT_AS(name, primary, v, rule, needs)                                       \
    (TGBLAS_REQUIRE(TGBLAS_COEFFICIENT_TRAITS(v) &                                                 \
                        TGBLAS_RULE(rule, TGBLAS_ELEMENT_TYPE(primary)),                           \
                    name ": this scalar must be " needs TGBLAS_NO_ADDRESS),                        \
     TGBLAS_TO_COEFFICIENT(v))
#define TGBLAS_COEFFICIENT(name, primary, v)                                                       \
    TGBLAS_COEFFICIENT_AS(name, primary, v, TGBLAS_SCALARS_FOR, TGBLAS_COEFFICIENT_NEEDS_ELEMENT)
#define TGBLAS_REAL_COEFFICIENT(name, primary, v)                                                  \
    TGBLAS_COEFFICIENT_AS(name, primary, v, TGBLAS_REAL_SCALARS_FOR, TGBLAS_COEFFICIENT_NEEDS_REAL)
#define TGBLAS_ANY_COEFFICIENT(name, primary, v)                                                   \
    TGBLAS_COEFFICIENT_AS(name, primary, v, TGBLAS_ANY_SCALARS_FOR, TGBLAS_COEFFICIENT_NEEDS_EITHER)

/* Where a reduction stores its result: a host pointer or a device view, of one of `types`. */
#define TGBLAS_VIEW_RESULT(name, r, types, what)                                                   \
    (TGBLAS_REQUIRE((TGBLAS_WRITABLE_TYPE(r) | TGBLAS_POINTEE(r)) & (types) &&                     \
                        TGBLAS_POINTEE(r) <= TGBLAS_TYPES,                                         \
                    name                                                                           \
                    ": the result must be a host pointer or a device view, not const, of " what    \
                        TGBLAS_NO_ADDRESS),                                                        \
     TGBLAS_TO_RESULT(r))

#endif
