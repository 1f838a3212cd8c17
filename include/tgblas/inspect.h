/* Type inspection: all that a macro may ask about an argument. No question evaluates it.
 *
 *   TGBLAS_REQUIRE(ok, sentence)  a static assertion that is an expression
 *   TGBLAS_KIND(p)                what a pointer points to: a tgblas_type and the marks below
 *   TGBLAS_HELD(p)                the same, for a pointer to an array
 *   TGBLAS_VIEWED(A)              the element type of an array or a view, else 0
 *   TGBLAS_WRITABLE(A)            the same, but 0 for a const array
 *   TGBLAS_FORM(A)                TGBLAS_ARRAY and TGBLAS_CONST for an array, 0 for a view
 *   TGBLAS_SERVES(v)              the operand types for which a number or a pointer can be a scalar
 *   TGBLAS_FACTOR_SERVES(v)       the same, for a number, an array or a view
 *   TGBLAS_IS_NULL(p)             whether p is a null pointer constant
 *   TGBLAS_IS_CONTEXT(h)          whether h is a context
 *   TGBLAS_IS_XT(h)               whether h is a cuBLASXt handle
 *   TGBLAS_IS_TARGET(h)           whether h is a handle or a context
 *
 * Conversions, which evaluate their argument once:
 *
 *   TGBLAS_TO_CALL(name, type, h) a tgblas_call on a handle or a context
 *   TGBLAS_TO_SCALAR(v)           a tgblas_scalar
 *   TGBLAS_TO_FACTOR(v)           a tgblas_factor_ref, from a number, an array or a view
 *   TGBLAS_TO_ANSWER(r)           a tgblas_ref, from a pointer, an array or a view
 *   TGBLAS_DERIVE_FROM(A)(...)    calls the tgblas_derive for A's element type
 *   TGBLAS_VIEW_AT(p)(view)       a tgblas_view as the typed view of what p points to
 *
 * and the types tgblas_in and tgblas_out, untyped pointers that convert to any typed one. */
#ifndef TGBLAS_INSPECT_H
#define TGBLAS_INSPECT_H

#include "backend/backend.h"

enum {
    TGBLAS_CONST = 0x100,  /* the elements are const */
    TGBLAS_TABLE = 0x200,  /* a pointer to pointers to the elements */
    TGBLAS_ARRAY = 0x400,  /* an array, not a view */
    TGBLAS_POINTER = 0x800 /* a pointer, where a view might be */
};

/* A scalar's roles. TGBLAS_SERVES(v) & type * role says whether v will do. */
enum {
    TGBLAS_AS_ELEMENT = 1,  /* it has the operands' type */
    TGBLAS_AS_REAL = 0x100, /* it has the type of their real part */
    TGBLAS_AS_EITHER = TGBLAS_AS_ELEMENT | TGBLAS_AS_REAL,

    TGBLAS_REAL_VALUE_SERVES = TGBLAS_TYPES * TGBLAS_AS_EITHER,
    TGBLAS_COMPLEX_VALUE_SERVES = TGBLAS_CZ,
    TGBLAS_S_SERVES = TGBLAS_S_16 * TGBLAS_AS_EITHER | TGBLAS_C * TGBLAS_AS_REAL,
    TGBLAS_D_SERVES = TGBLAS_D * TGBLAS_AS_EITHER | TGBLAS_Z * TGBLAS_AS_REAL,
    TGBLAS_C_SERVES = TGBLAS_C,
    TGBLAS_Z_SERVES = TGBLAS_Z,
    TGBLAS_H_SERVES = 0,
    TGBLAS_B_SERVES = 0,
    TGBLAS_INT_SERVES = 0,
    TGBLAS_INT64_SERVES = 0
};

#define TGBLAS_TYPE(p) (TGBLAS_KIND(p) & TGBLAS_TYPES)
#define TGBLAS_TO_REF(A) tgblas_ref_to(TGBLAS_VIEWED(A) | TGBLAS_FORM(A), (A).tgblas_anchor)

#ifdef __cplusplus
#include "inspect_cxx.h"
#else
#include "inspect_c.h"
#endif

#endif
