/* The answers that type inspection gives, and the rules for which types go together. */
#ifndef TGBLAS_TYPES_TRAITS_H
#define TGBLAS_TYPES_TRAITS_H

#include "../backend/device.h"

/* A kind is a type with some of these marks, which take the bits above the types'. */
enum {
    TGBLAS_CONST = 1 << TGBLAS_ROWS,           /* the elements are const */
    TGBLAS_TABLE = 2 << TGBLAS_ROWS,           /* a pointer to pointers to the elements */
    TGBLAS_ARRAY = 4 << TGBLAS_ROWS,           /* an array, not a view */
    TGBLAS_POINTER = 8 << TGBLAS_ROWS,         /* a pointer, where a view might be */
    TGBLAS_REAL_NUMBER = 16 << TGBLAS_ROWS,    /* in place of a type: a scalar by value */
    TGBLAS_COMPLEX_NUMBER = 32 << TGBLAS_ROWS, /* likewise */
};

/* What goes with operands of each type, as TGBLAS_RULE(TGBLAS_CONVERTIBLE_FOR, type) gives it.
 *
 *   REAL          their real part
 *   RESULTS       a product or a sum: the type, or the one that it is computed in
 *   NORMS         the same for a real result
 *   KIN           what a copy may convert from: the family, but an integer only its own type
 *   SCALARS       a scalar that multiplies them
 *   REAL_SCALARS  one that has to be real
 *   ANY_SCALARS   one that may be either
 *
 * The last two are the kinds of an array of pointers to them, which integers cannot have. */
#define TGBLAS_DEFINE_RULES(_, type, T, suffix, family, real, compute, cuda)                       \
    TGBLAS_REAL_FOR_##type = real, TGBLAS_RESULTS_FOR_##type = type | compute,                     \
    TGBLAS_NORMS_FOR_##type = TGBLAS_RESULTS_FOR_##real,                                           \
    TGBLAS_CONVERTIBLE_FOR_##type = type & TGBLAS_INTEGER_TYPES ? type : TGBLAS_##family##_TYPES,  \
    TGBLAS_SCALARS_FOR_##type =                                                                    \
        +compute | TGBLAS_REAL_NUMBER | (type != real) * TGBLAS_COMPLEX_NUMBER,                    \
    TGBLAS_REAL_SCALARS_FOR_##type = TGBLAS_SCALARS_FOR_##real,                                    \
    TGBLAS_ANY_SCALARS_FOR_##type = TGBLAS_SCALARS_FOR_##type | TGBLAS_SCALARS_FOR_##real,         \
    type##_TABLE = !(type & TGBLAS_INTEGER_TYPES) * (+type | TGBLAS_TABLE),                        \
    type##_CONST_TABLE = !(type & TGBLAS_INTEGER_TYPES) * (+type##_TABLE | TGBLAS_CONST),

/* For an operand that has no element type, so that the others do not get the blame. */
enum { TGBLAS_ELEMENTS(TGBLAS_DEFINE_RULES, ) TGBLAS_ANYTHING = -1 };

/* What is said of something that is of no kind. */
#define TGBLAS_NO_ELEMENT                                                                          \
    "blas_array and blas_view need an element type, not const: float, double, complex, "           \
    "blas_half, blas_bf16, int, int64_t, int8_t, uint8_t, int16_t or uint16_t"
#define TGBLAS_NOT_VOLATILE                                                                        \
    "an array or a view cannot be volatile: copy it to a plain variable first"
#define TGBLAS_NO_VIEW                                                                             \
    "this needs an array or a view: pass A, not &A, and view a pointer with blas_vector, "         \
    "blas_col_major or blas_row_major"

#endif
