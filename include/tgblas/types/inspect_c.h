/* Type inspection in C11; inspect.h says what each name means. Each _Generic selects a constant or
 * a function. The argument is passed to the function afterwards, so it is evaluated only once. */
#ifndef TGBLAS_TYPES_INSPECT_C_H
#define TGBLAS_TYPES_INSPECT_C_H

#include "traits.h"

typedef const void *tgblas_in;
typedef void *tgblas_out;

/* clang-format off */

#define TGBLAS_REQUIRE(ok, message) ((void)sizeof(struct { _Static_assert(ok, message); int i; }))
#define TGBLAS_REQUIRE_NESTED TGBLAS_REQUIRE
#define TGBLAS_ZERO_BY_DEFAULT

/* The element types, and C's other ways to spell some of them. */
#define TGBLAS_SPELLINGS(X)                                                                        \
    TGBLAS_ELEMENTS(X, ) X(, TGBLAS_C, tgblas_c99_float, cfloat, )                                 \
    X(, TGBLAS_Z, tgblas_c99_double, cdouble, ) X(, TGBLAS_H, tgblas_float16, half, )

#define TGBLAS_POINTEE_CASE(_, type, T, ...)                                                       \
    T *: type, const T *: type | TGBLAS_CONST,                                                     \
    T **: type##_POINTER_ARRAY, const T **: type##_CONST_POINTER_ARRAY,                            \
    T *const *: type##_POINTER_ARRAY, const T *const *: type##_CONST_POINTER_ARRAY,
#define TGBLAS_POINTEE(p) _Generic((p), TGBLAS_SPELLINGS(TGBLAS_POINTEE_CASE) default: 0)

#define TGBLAS_ARRAY_POINTEE_CASE(_, type, T, suffix, ...)                                         \
    blas_array_##suffix *: type, const blas_array_##suffix *: type | TGBLAS_CONST,
#define TGBLAS_ARRAY_POINTEE(p) _Generic((p), TGBLAS_ELEMENTS(TGBLAS_ARRAY_POINTEE_CASE, ) default: 0)

/* What a _Generic selects for a wrong type. Naming one of these members is a compile error with a
 * message. Unlike an assertion, that works in a parameter list, and does not expand the argument
 * again. Before gcc 12 the member is missing instead, which is still an error. */
struct tgblas_wrong_type {
#ifdef TGBLAS_ERROR_IF_USED
    struct blas_array_float *array TGBLAS_ERROR_IF_USED(TGBLAS_NO_ELEMENT);
    struct blas_view_float *view TGBLAS_ERROR_IF_USED(TGBLAS_NO_ELEMENT);
    char flags[1] TGBLAS_ERROR_IF_USED(TGBLAS_NOT_VOLATILE);
    struct blas_view_float (*derive)(int32_t, ...) TGBLAS_ERROR_IF_USED(TGBLAS_NO_VIEW);
#else
    char nothing;
#endif
};
struct tgblas_wrong_type tgblas_wrong_type(void);

#define TGBLAS_NAME_ELEMENT(_, type, T, suffix, ...)                                               \
    struct tgblas_named_##suffix { struct blas_array_##suffix *array; struct blas_view_##suffix *view; };
TGBLAS_ELEMENTS(TGBLAS_NAME_ELEMENT, )
#define TGBLAS_NAMED_BY(_, type, T, suffix, ...) T *: (struct tgblas_named_##suffix *)0,
#define TGBLAS_NAMED(T) _Generic((T *)0, TGBLAS_SPELLINGS(TGBLAS_NAMED_BY) default: (struct tgblas_wrong_type *)0)
#define blas_array(T) TGBLAS_TYPEOF(*TGBLAS_NAMED(T)->array)
#define blas_view(T) TGBLAS_TYPEOF(*TGBLAS_NAMED(T)->view)

#define TGBLAS_NEW_AS(_, type, T, suffix, ...) blas_array_##suffix *: tgblas_new_##suffix,
#define TGBLAS_NEW_ARRAY_OF(T) _Generic((blas_array(T) *)0, TGBLAS_ELEMENTS(TGBLAS_NEW_AS, ) default: 0)

#define TGBLAS_RULE_FOR(rule, type, ...) char (*)[1 + type]: rule##_##type,
#define TGBLAS_RULE(rule, type)                                                                    \
    (+_Generic((char (*)[1 + (type)])0, TGBLAS_ELEMENTS(TGBLAS_RULE_FOR, rule) default: TGBLAS_ANYTHING))

/* In a conditional expression, only a null pointer constant takes on the other branch's type. */
#define TGBLAS_IS_NULL(p)                                                                          \
    _Generic(1 ? (int *)0                                                                          \
               : _Generic((p), void *: (p),                                                        \
                          default: (void *)(intptr_t)_Generic((p), int: (p), default: 1)),         \
             int *: 1, default: 0)

#define TGBLAS_IS_CONTEXT(h) _Generic((h), blas_ctx *: 1, default: TGBLAS_IS_NULL(h))
#define TGBLAS_IS_XT(h) _Generic((h), cublasXtHandle_t: 1, default: 0)
#define TGBLAS_IS_TARGET(h) _Generic((h), cublasHandle_t: 1, default: TGBLAS_IS_CONTEXT(h))
#define TGBLAS_TO_CALL(name, type, h)                                                              \
    _Generic((h), cublasHandle_t: tgblas_on_handle, cublasXtHandle_t: tgblas_on_xt,                \
             default: tgblas_on_context)(&(tgblas_call){0}, h, name, type)

#define TGBLAS_REALS(answer)                                                                       \
    _Bool: answer, char: answer, signed char: answer, unsigned char: answer, short: answer,        \
    unsigned short: answer, int: answer, unsigned: answer, long: answer, unsigned long: answer,    \
    long long: answer, unsigned long long: answer, float: answer, double: answer,                  \
    long double: answer,
#define TGBLAS_NUMBER_TRAITS                                                                       \
    TGBLAS_REALS(TGBLAS_REAL_NUMBER) cuComplex: TGBLAS_COMPLEX_NUMBER,                             \
    tgblas_c99_float: TGBLAS_COMPLEX_NUMBER, cuDoubleComplex: TGBLAS_COMPLEX_NUMBER,               \
    tgblas_c99_double: TGBLAS_COMPLEX_NUMBER,

/* The types that cuBLAS takes a scalar in. */
#define TGBLAS_SCALAR_TYPES(X)                                                                     \
    X(TGBLAS_S, float, float)           X(TGBLAS_D, double, double)                                \
    X(TGBLAS_C, cuComplex, cfloat)      X(TGBLAS_Z, cuDoubleComplex, cdouble)                      \
    X(TGBLAS_C, tgblas_c99_float, cfloat) X(TGBLAS_Z, tgblas_c99_double, cdouble)                  \
    X(TGBLAS_H, blas_half, half)        X(TGBLAS_H, tgblas_float16, half)                          \
    X(TGBLAS_B, blas_bf16, bf16)        X(TGBLAS_INT, int, int)
#define TGBLAS_POINTS_TO(type, T, suffix) T *: type, const T *: type,
#define TGBLAS_SCALAR_TRAITS(v) _Generic((v), TGBLAS_NUMBER_TRAITS TGBLAS_SCALAR_TYPES(TGBLAS_POINTS_TO) default: 0)

#define TGBLAS_NUMBER_SCALARS                                                                      \
    float: tgblas_float_value, double: tgblas_double_value,                                        \
    cuComplex: tgblas_cfloat_value, cuDoubleComplex: tgblas_cdouble_value,                         \
    tgblas_c99_float: tgblas_c99_float_value, tgblas_c99_double: tgblas_c99_double_value,          \
    default: tgblas_wide_value
#define TGBLAS_POINTER_SCALAR(type, T, suffix)                                                     \
    T *: tgblas_##suffix##_pointer, const T *: tgblas_##suffix##_pointer,
#define TGBLAS_TO_SCALAR(v) _Generic((v), TGBLAS_SCALAR_TYPES(TGBLAS_POINTER_SCALAR) TGBLAS_NUMBER_SCALARS)(v)

/* Each level of a nested view expands its argument several times, so these are kept few and
 * short. */
#define TGBLAS_ELEMENT_TYPE_CASE(_, type, T, suffix, ...) blas_array_##suffix: type, blas_view_##suffix: type,
#define TGBLAS_ELEMENT_TYPE(A) _Generic((A), TGBLAS_ELEMENTS(TGBLAS_ELEMENT_TYPE_CASE, ) default: 0)

/* _Generic drops const from a value, and a view may not be an lvalue, so this uses __typeof__. */
#define TGBLAS_WRITABLE_TYPE_CASE(_, type, T, suffix, ...)                                         \
    blas_array_##suffix *: type, blas_view_##suffix *: type, const blas_view_##suffix *: type,
#define TGBLAS_WRITABLE_TYPE(A) _Generic((TGBLAS_TYPEOF(A) *)0, TGBLAS_ELEMENTS(TGBLAS_WRITABLE_TYPE_CASE, ) default: 0)

/* The flags are encoded as the size of the member `flags`, less one. A volatile operand selects
 * tgblas_wrong_type, whose member is unavailable, and that gives the compile error. */
struct tgblas_view_flags { char flags[1]; };
struct tgblas_array_flags { char flags[1 + TGBLAS_ARRAY]; };
struct tgblas_const_array_flags { char flags[1 + TGBLAS_ARRAY + TGBLAS_CONST]; };
#define TGBLAS_OPERAND_FLAGS(A)                                                                    \
    ((int32_t)sizeof(_Generic((A).tgblas_anchor, char *: (struct tgblas_array_flags *)0,           \
                              const char *: (struct tgblas_const_array_flags *)0,                  \
                              int32_t *: (struct tgblas_view_flags *)0,                            \
                              const int32_t *: (struct tgblas_view_flags *)0,                      \
                              default: (struct tgblas_wrong_type *)0)->flags) - 1)

#define TGBLAS_TO_REF(A) tgblas_ref_to(TGBLAS_ELEMENT_TYPE(A) | TGBLAS_OPERAND_FLAGS(A), (A).tgblas_anchor)

/* The function pointer is wrapped in a struct, so that a wrong type can select the unavailable
 * member `derive`. A function returns the struct, as gcc -O0 would emit a constant in every
 * file. */
#define TGBLAS_DEFINE_DERIVER(suffix)                                                              \
    static inline struct tgblas_deriver_##suffix { TGBLAS_TYPEOF(tgblas_derive_##suffix) *derive; } \
    tgblas_deriver_##suffix(void) { return (struct tgblas_deriver_##suffix){tgblas_derive_##suffix}; }
#define TGBLAS_DERIVE_AS(_, type, T, suffix, ...)                                                  \
    blas_array_##suffix: tgblas_deriver_##suffix, blas_view_##suffix: tgblas_deriver_##suffix,
#define TGBLAS_DERIVE_FROM(A) _Generic(A, TGBLAS_ELEMENTS(TGBLAS_DERIVE_AS, ) default: tgblas_wrong_type)().derive

/* The default is reached only after an assertion has failed. */
#define TGBLAS_TYPED_AS(_, type, T, suffix, ...) T: tgblas_typed_##suffix,
#define TGBLAS_VIEW_AT(p) _Generic(*(p), TGBLAS_SPELLINGS(TGBLAS_TYPED_AS) default: tgblas_typed_float)

#define TGBLAS_COEFFICIENT_TRAITS(v) _Generic((v), TGBLAS_NUMBER_TRAITS TGBLAS_ELEMENTS(TGBLAS_ELEMENT_TYPE_CASE, ) default: 0)

/* `yes` if v is an array or a view, or else `no`. Both branches must compile for any v, so they
 * refer to v through TGBLAS_IF_VIEWED and TGBLAS_UNLESS_VIEWED, which substitute a dummy. */
#define TGBLAS_BY_VIEWED(v, yes, no) _Generic((char (*)[1 + !TGBLAS_ELEMENT_TYPE(v)])0, char (*)[1]: yes, default: no)
#define TGBLAS_IF_VIEWED(v) TGBLAS_BY_VIEWED(v, (v), *(blas_view_float *)0)
#define TGBLAS_UNLESS_VIEWED(v) TGBLAS_BY_VIEWED(v, 0, (v))

#define TGBLAS_REF_IF_VIEWED(v)                                                                    \
    tgblas_ref_to(TGBLAS_ELEMENT_TYPE(v) | TGBLAS_OPERAND_FLAGS(TGBLAS_IF_VIEWED(v)), TGBLAS_IF_VIEWED(v).tgblas_anchor)

#define TGBLAS_TO_COEFFICIENT(v)                                                                   \
    TGBLAS_BY_VIEWED(v, tgblas_coefficient_on_device(TGBLAS_REF_IF_VIEWED(v)),                     \
                     tgblas_coefficient_by_value(_Generic((v), TGBLAS_NUMBER_SCALARS)(TGBLAS_UNLESS_VIEWED(v))))
#define TGBLAS_TO_RESULT(r)                                                                        \
    TGBLAS_BY_VIEWED(r, TGBLAS_REF_IF_VIEWED(r), tgblas_ref_to_host(TGBLAS_TYPE(r), TGBLAS_UNLESS_VIEWED(r)))

#define TGBLAS_ADDRESS_ARGUMENT(_, type, T, suffix, ...) T *: tgblas_##suffix##_address,
#define TGBLAS_TO_ARGUMENT(name, v)                                                                \
    TGBLAS_BY_VIEWED(v,                                                                            \
        tgblas_viewed_argument(name, TGBLAS_ELEMENT_TYPE(v) | TGBLAS_OPERAND_FLAGS(TGBLAS_IF_VIEWED(v)), \
                               TGBLAS_IF_VIEWED(v).tgblas_anchor),                                 \
        _Generic((v), TGBLAS_SPELLINGS(TGBLAS_ADDRESS_ARGUMENT)                                    \
                 unsigned long: tgblas_unsigned_argument, unsigned long long: tgblas_unsigned_argument, \
                 float: tgblas_float_argument, double: tgblas_double_argument,                     \
                 long double: tgblas_wide_argument,                                                \
                 cuComplex: tgblas_cfloat_argument, cuDoubleComplex: tgblas_cdouble_argument,      \
                 tgblas_c99_float: tgblas_c99_float_argument, tgblas_c99_double: tgblas_c99_double_argument, \
                 default: tgblas_integer_argument)(name, TGBLAS_UNLESS_VIEWED(v)))

/* clang-format on */

#endif
