/* Traits, which is what type inspection returns, and the rules for which types go together. */
#ifndef TGBLAS_TYPES_TRAITS_H
#define TGBLAS_TYPES_TRAITS_H

#include "element.h"

/* Traits are an int32_t: an element type's bit, with any of these flags in the bits above. */
enum {
    TGBLAS_CONST = 1 << TGBLAS_ROWS,           /* the elements are const */
    TGBLAS_POINTER_ARRAY = 2 << TGBLAS_ROWS,   /* a pointer to pointers to the elements */
    TGBLAS_ARRAY = 4 << TGBLAS_ROWS,           /* an array, not a view */
    TGBLAS_POINTER = 8 << TGBLAS_ROWS,         /* a pointer, where a view might be */
    TGBLAS_REAL_NUMBER = 16 << TGBLAS_ROWS,    /* in place of a type: a scalar by value */
    TGBLAS_COMPLEX_NUMBER = 32 << TGBLAS_ROWS, /* likewise */
};

/* For each operand type, the mask of the types that may go with it. A rule is looked up as
 * TGBLAS_RULE(TGBLAS_CONVERTIBLE_FOR, type).
 *
 *   REAL_FOR          the type of its real part
 *   FACTORS_FOR       the other input of a product: the type itself, or either kind of FP8
 *   PRODUCTS_FOR      the output of a product
 *   RESULTS_FOR       a sum: the type itself, or the one that it is computed in
 *   NORMS_FOR         the same for a real result
 *   CONVERTIBLE_FOR   the source of a copy: any type of the family, but an integer only itself
 *   SCALARS_FOR       a scalar that multiplies it
 *   REAL_SCALARS_FOR  a scalar that must be real
 *   ANY_SCALARS_FOR   a scalar that may be real or complex
 *
 * The last two constants, such as TGBLAS_S_POINTER_ARRAY, are the traits of an array of pointers to
 * the type. */
#define TGBLAS_DEFINE_RULES(_, type, T, suffix, family, real, compute, cuda)                       \
    TGBLAS_REAL_FOR_##type = real,                                                                 \
    TGBLAS_FACTORS_FOR_##type = type & TGBLAS_FP8 ? TGBLAS_FP8 : type,                             \
    TGBLAS_PRODUCTS_FOR_##type =                                                                   \
        type & TGBLAS_INTEGER_TYPES & ~TGBLAS_I8                                                   \
            ? 0                                                                                    \
            : compute | (type & TGBLAS_FP8 ? TGBLAS_16 : type & TGBLAS_16),                        \
    TGBLAS_RESULTS_FOR_##type = type | compute,                                                    \
    TGBLAS_NORMS_FOR_##type = TGBLAS_RESULTS_FOR_##real,                                           \
    TGBLAS_CONVERTIBLE_FOR_##type = type & TGBLAS_INTEGER_TYPES ? type : TGBLAS_##family##_TYPES,  \
    TGBLAS_SCALARS_FOR_##type =                                                                    \
        +compute | TGBLAS_REAL_NUMBER | (type != real) * TGBLAS_COMPLEX_NUMBER,                    \
    TGBLAS_REAL_SCALARS_FOR_##type = TGBLAS_SCALARS_FOR_##real,                                    \
    TGBLAS_ANY_SCALARS_FOR_##type = TGBLAS_SCALARS_FOR_##type | TGBLAS_SCALARS_FOR_##real,         \
    type##_POINTER_ARRAY = +type | TGBLAS_POINTER_ARRAY,                                           \
    type##_CONST_POINTER_ARRAY = +type##_POINTER_ARRAY | TGBLAS_CONST,

/* TGBLAS_ANYTHING is every rule's answer for an operand without an element type, so that only that
 * operand gets an error message. */
enum { TGBLAS_ELEMENTS(TGBLAS_DEFINE_RULES, ) TGBLAS_ANYTHING = -1 };

/* Compile errors that C and C++ share. */
#define TGBLAS_NO_ELEMENT                                                                          \
    "blas_array and blas_view need an element type, not const: float, double, complex, "           \
    "blas_half, blas_bf16, blas_fp8_e4m3, blas_fp8_e5m2, int, int64_t, int8_t, uint8_t, int16_t "  \
    "or uint16_t"
#define TGBLAS_NOT_VOLATILE                                                                        \
    "an array or a view cannot be volatile: copy it to a plain variable first"
#define TGBLAS_NO_VIEW                                                                             \
    "this needs an array or a view: pass A, not &A, and view a pointer with blas_vector, "         \
    "blas_col_major or blas_row_major"

#endif
