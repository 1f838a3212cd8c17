/* Type inspection: all that a macro may ask about an argument. No question evaluates it.
 *
 *   TGBLAS_REQUIRE(ok, sentence)  a static assertion that is an expression
 *   TGBLAS_REQUIRE_NESTED         the same, in a macro whose result may be inspected in turn
 *   TGBLAS_KIND(p)                what a pointer points to: a tgblas_type and kinds.h's marks
 *   TGBLAS_HELD(p)                the same, for a pointer to an array
 *   TGBLAS_VIEWED(A)              the element type of an array or a view, else 0
 *   TGBLAS_WRITABLE(A)            the same, but 0 for a const array
 *   TGBLAS_FORM(A)                TGBLAS_ARRAY and TGBLAS_CONST for an array, 0 for a view
 *   TGBLAS_SCALAR_KIND(v)         what kind of number v is, or the floating type that it points to
 *   TGBLAS_COEFFICIENT_KIND(v)    the same, for a number, an array or a view
 *   TGBLAS_RULE(rule, type)       one of the sets of kinds.h; `type` is mentioned once
 *   TGBLAS_IS_NULL(p)             whether p is a null pointer constant
 *   TGBLAS_IS_CONTEXT(h)          whether h is a context
 *   TGBLAS_IS_XT(h)               whether h is a cuBLASXt handle
 *   TGBLAS_IS_TARGET(h)           whether h is a handle or a context
 *
 * Conversions, which evaluate their argument once:
 *
 *   TGBLAS_TO_CALL(name, type, h) a tgblas_call * on a handle or a context, good for the statement
 *   TGBLAS_TO_SCALAR(v)           a tgblas_scalar
 *   TGBLAS_TO_REF(A)              a tgblas_ref, from an array or a view
 *   TGBLAS_TO_COEFFICIENT(v)      a tgblas_coefficient_ref, from a number, an array or a view
 *   TGBLAS_TO_RESULT(r)           a tgblas_ref, from a pointer, an array or a view
 *   TGBLAS_TO_ARGUMENT(name, v)   a tgblas_argument, from a number, a pointer, an array or a view
 *   TGBLAS_DERIVE_FROM(A)(...)    calls the tgblas_derive for A's element type, if it has one
 *   TGBLAS_VIEW_AT(p)(view, size) a tgblas_view as the typed view of what p points to
 *
 * and the types tgblas_in and tgblas_out, untyped pointers that convert to any typed one;
 * blas_array(T) and blas_view(T); TGBLAS_ZERO_BY_DEFAULT, which follows a field; and
 * TGBLAS_OFFER_DERIVE(suffix), which follows each tgblas_derive. */
#ifndef TGBLAS_TYPES_INSPECT_H
#define TGBLAS_TYPES_INSPECT_H

#include "traits.h"

#define TGBLAS_TYPE(p) (TGBLAS_KIND(p) & TGBLAS_TYPES)

#ifdef __cplusplus
#include "inspect_cxx.h"
#else
#include "inspect_c.h"
#endif

#endif
