/* Type inspection: all that a macro may ask about an argument. No question evaluates it.
 *
 *   TGBLAS_REQUIRE(ok, sentence)  a static assertion that is an expression
 *   TGBLAS_KIND(p)                what a pointer points to: a tgblas_type and the marks below
 *   TGBLAS_HELD(p)                the same, for a pointer to an array
 *   TGBLAS_SERVES(v)              the operand types for which v can be a scalar, by role
 *   TGBLAS_IS_NULL(p)             whether p is a null pointer constant
 *   TGBLAS_IS_CONTEXT(h)          whether h is a context
 *   TGBLAS_IS_TARGET(h)           whether h is a handle or a context
 *
 * Conversions, which evaluate their argument once:
 *
 *   TGBLAS_TO_CALL(name, type, h) a tgblas_call on a handle or a context
 *   TGBLAS_TO_SCALAR(v)           a tgblas_scalar
 *
 * and the types tgblas_in and tgblas_out, untyped pointers that convert to any typed one. */
#ifndef TGBLAS_INSPECT_H
#define TGBLAS_INSPECT_H

#include "backend/backend.h"

enum {
    TGBLAS_CONST = 0x100, /* the elements are const */
    TGBLAS_TABLE = 0x200  /* a pointer to pointers to the elements */
};

/* A scalar's roles. TGBLAS_SERVES(v) & type * role says whether v will do. */
enum {
    TGBLAS_AS_ELEMENT = 1,  /* it has the operands' type */
    TGBLAS_AS_REAL = 0x100, /* it has the type of their real part */
    TGBLAS_AS_EITHER = TGBLAS_AS_ELEMENT | TGBLAS_AS_REAL,

    TGBLAS_REAL_VALUE_SERVES = TGBLAS_TYPES * TGBLAS_AS_EITHER,
    TGBLAS_COMPLEX_VALUE_SERVES = TGBLAS_CZ,
    TGBLAS_S_SERVES = TGBLAS_S * TGBLAS_AS_EITHER | TGBLAS_C * TGBLAS_AS_REAL,
    TGBLAS_D_SERVES = TGBLAS_D * TGBLAS_AS_EITHER | TGBLAS_Z * TGBLAS_AS_REAL,
    TGBLAS_C_SERVES = TGBLAS_C,
    TGBLAS_Z_SERVES = TGBLAS_Z
};

#define TGBLAS_TYPE(p) (TGBLAS_KIND(p) & TGBLAS_TYPES)

#ifdef __cplusplus
#include "inspect_cxx.h"
#else
#include "inspect_c.h"
#endif

#endif
