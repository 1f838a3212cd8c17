/* Compile-time type inspection for the public macros. inspect_c.h implements these names with
 * _Generic, and inspect_cxx.h with templates. Traits are an element type with flags; see traits.h.
 *
 * Assertions and queries, which do not evaluate their argument:
 *
 *   TGBLAS_REQUIRE(ok, message)   a static assertion that is an expression
 *   TGBLAS_REQUIRE_NESTED         the same, in a macro whose result may be inspected in turn
 *   TGBLAS_POINTEE(p)             the traits of the elements that p points to, else 0
 *   TGBLAS_TYPE(p)                the same without the flags
 *   TGBLAS_ARRAY_POINTEE(p)       the traits of the blas_array that p points to, else 0
 *   TGBLAS_ELEMENT_TYPE(A)        the element type of an array or a view, else 0
 *   TGBLAS_WRITABLE_TYPE(A)       the same, but 0 for a const array
 *   TGBLAS_OPERAND_FLAGS(A)       TGBLAS_ARRAY and perhaps TGBLAS_CONST for an array; 0 for a view
 *   TGBLAS_SCALAR_TRAITS(v)       real or complex for a number; the type for a pointer to one
 *   TGBLAS_COEFFICIENT_TRAITS(v)  real or complex for a number; the type for an array or a view
 *   TGBLAS_RULE(rule, type)       the mask that a rule of traits.h gives; expands `type` once
 *   TGBLAS_IS_NULL(p)             whether p is a null pointer constant
 *   TGBLAS_IS_CONTEXT(h)          whether h is a context
 *   TGBLAS_IS_XT(h)               whether h is a cuBLASXt handle
 *   TGBLAS_IS_TARGET(h)           whether h is a cuBLAS handle or a context
 *
 * Conversions, which evaluate their argument once:
 *
 *   TGBLAS_TO_CALL(name, type, h) a tgblas_call * on h, valid until the end of the statement
 *   TGBLAS_TO_SCALAR(v)           a tgblas_scalar
 *   TGBLAS_TO_REF(A)              a tgblas_ref, from an array or a view
 *   TGBLAS_TO_COEFFICIENT(v)      a tgblas_coefficient_ref, from a number, an array or a view
 *   TGBLAS_TO_RESULT(r)           a tgblas_ref, from a pointer, an array or a view
 *   TGBLAS_TO_ARGUMENT(name, v)   a tgblas_argument, from a number, a pointer, an array or a view
 *   TGBLAS_DERIVE_FROM(A)(...)    calls tgblas_derive_float or its like, for A's element type
 *   TGBLAS_NEW_ARRAY_OF(T)(...)   calls tgblas_new_float or its like, for the element type T
 *   TGBLAS_VIEW_AT(p)(view, size) a tgblas_view as a blas_view of the type that p points to
 *
 * Types and declarations:
 *
 *   blas_array(T), blas_view(T)   the array and the view with elements of type T
 *   tgblas_in, tgblas_out         untyped pointers that convert to any typed one, in C++ too
 *   TGBLAS_ZERO_BY_DEFAULT        follows a struct's field, and in C++ gives it the default 0
 *   TGBLAS_DEFINE_DERIVER(suffix) follows the declaration of each tgblas_derive_SUFFIX */
#ifndef TGBLAS_TYPES_INSPECT_H
#define TGBLAS_TYPES_INSPECT_H

#include "traits.h"

#define TGBLAS_TYPE(p) (TGBLAS_POINTEE(p) & TGBLAS_TYPES)

#ifdef __cplusplus
#include "inspect_cxx.h"
#else
#include "inspect_c.h"
#endif

#endif
