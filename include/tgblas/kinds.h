/* The answers that type inspection gives, and the rules for which types go together. */
#ifndef TGBLAS_KINDS_H
#define TGBLAS_KINDS_H

#include "backend/backend.h"

/* A kind is a type with some of these marks, which take the bits above the types'. */
enum {
    TGBLAS_CONST = 1 << TGBLAS_ROWS,           /* the elements are const */
    TGBLAS_TABLE = 2 << TGBLAS_ROWS,           /* a pointer to pointers to the elements */
    TGBLAS_ARRAY = 4 << TGBLAS_ROWS,           /* an array, not a view */
    TGBLAS_POINTER = 8 << TGBLAS_ROWS,         /* a pointer, where a view might be */
    TGBLAS_REAL_NUMBER = 16 << TGBLAS_ROWS,    /* in place of a type: a scalar by value */
    TGBLAS_COMPLEX_NUMBER = 32 << TGBLAS_ROWS, /* likewise */
};

/* What goes with operands of each type. TGBLAS_RULE(_KIN, type) is one of these sets.
 *
 *   _REAL          their real part
 *   _RESULTS       a product or a sum: the type, or the one that it is computed in
 *   _NORMS         the same for a real result
 *   _KIN           what a copy may convert from: the family, but an integer only its own type
 *   _SCALARS       a scalar that multiplies them
 *   _REAL_SCALARS  one that has to be real
 *   _ANY_SCALARS   one that may be either
 *   _TABLE         the kind of an array of pointers to them, which integers cannot have
 *   _CONST_TABLE   the same, where they are const */
#define TGBLAS_DEFINE_RULES(_, type, T, suffix, family, real, compute, cuda)                       \
    type##_REAL = real, type##_RESULTS = type | compute, type##_NORMS = real##_RESULTS,            \
    type##_KIN = type & TGBLAS_INTEGER_TYPES ? type : TGBLAS_##family##_TYPES,                     \
    type##_SCALARS = +compute | TGBLAS_REAL_NUMBER | (type != real) * TGBLAS_COMPLEX_NUMBER,       \
    type##_REAL_SCALARS = real##_SCALARS, type##_ANY_SCALARS = type##_SCALARS | real##_SCALARS,    \
    type##_TABLE = !(type & TGBLAS_INTEGER_TYPES) * (+type | TGBLAS_TABLE),                        \
    type##_CONST_TABLE = !(type & TGBLAS_INTEGER_TYPES) * (+type##_TABLE | TGBLAS_CONST),

/* For an operand that has no element type, so that the others do not get the blame. */
enum { TGBLAS_ELEMENTS(TGBLAS_DEFINE_RULES, ) TGBLAS_ANYTHING = -1 };

#endif
