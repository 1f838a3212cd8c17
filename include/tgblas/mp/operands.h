/* The compile-time type checks of the distributed calls, in C and in C++. TGBLAS_MP_POINTEE(p) is
 * the element type of the blas_mp_array that p points to, with TGBLAS_CONST if that is const, or
 * else 0. */
#ifndef TGBLAS_MP_OPERANDS_H
#define TGBLAS_MP_OPERANDS_H

#include "../view/arguments.h"
#include "array.h"

/* clang-format off */
#ifdef __cplusplus
template <class tgblas_P> inline constexpr int32_t tgblas_mp_pointee = 0;
template <tgblas_type> struct tgblas_mp_named;
template <tgblas_type type>
using tgblas_mp_name_for =
    std::conditional_t<type != 0, tgblas_mp_named<type>, tgblas_arrays_and_views_need_an_element_type>;
#define TGBLAS_NAME_MP_ARRAY(_, type, T, suffix, ...)                                              \
    template <> inline constexpr int32_t tgblas_mp_pointee<tgblas_mp_array_##suffix *> = type;        \
    template <> inline constexpr int32_t tgblas_mp_pointee<const tgblas_mp_array_##suffix *> = +type | TGBLAS_CONST; \
    template <> struct tgblas_mp_named<type> { using array = tgblas_mp_array_##suffix; };
#define blas_mp_array(T) typename tgblas_mp_name_for<tgblas_code<T>>::array
#define TGBLAS_MP_POINTEE(p) (tgblas_mp_pointee<TGBLAS_DECAYED(p)>)
#define TGBLAS_IS_GRID(g) (std::is_same_v<TGBLAS_DECAYED(g), blas_grid *> || TGBLAS_IS_NULL(g))
#else
#define TGBLAS_NAME_MP_ARRAY(_, type, T, suffix, ...)                                              \
    struct tgblas_mp_named_##suffix { tgblas_mp_array_##suffix *array; };
#define TGBLAS_MP_NAMED_BY(_, type, T, suffix, ...) T *: (struct tgblas_mp_named_##suffix *)0,
#define blas_mp_array(T)                                                                           \
    TGBLAS_TYPEOF(*_Generic((T *)0, TGBLAS_SPELLINGS(TGBLAS_MP_NAMED_BY) default: (struct tgblas_wrong_type *)0)->array)
#define TGBLAS_MP_POINTEE_CASE(_, type, T, suffix, ...)                                                 \
    tgblas_mp_array_##suffix *: type, const tgblas_mp_array_##suffix *: type | TGBLAS_CONST,
#define TGBLAS_MP_POINTEE(p) _Generic((p), TGBLAS_ELEMENTS(TGBLAS_MP_POINTEE_CASE, ) default: 0)
#define TGBLAS_IS_GRID(g) _Generic((g), blas_grid *: 1, default: TGBLAS_IS_NULL(g))
#endif
TGBLAS_ELEMENTS(TGBLAS_NAME_MP_ARRAY, )
/* clang-format on */

#define TGBLAS_MP_TRAITS(A) TGBLAS_MP_POINTEE((TGBLAS_TYPEOF(A) *)0)

/* Expands to two arguments: the grid, and the caller's source line. */
#define TGBLAS_GRID(name, grid)                                                                    \
    (TGBLAS_REQUIRE(TGBLAS_IS_GRID(grid), name ": the first argument must be a blas_grid *"),      \
     (blas_grid *)(grid)),                                                                         \
        TGBLAS_SITE

/* Expands to two arguments: the element type and the address of a writable matrix. */
#define TGBLAS_MP_MUTABLE(name, p)                                                                 \
    (TGBLAS_REQUIRE(TGBLAS_MP_POINTEE(p) && !(TGBLAS_MP_POINTEE(p) & TGBLAS_CONST),                \
                    name ": needs the address of a blas_mp_array that is not const"),              \
     TGBLAS_MP_POINTEE(p)),                                                                        \
        p

/* The address of a matrix that is passed by value, found from its anchor; see view/ref.h. */
static inline const void *tgblas_mp_array_at(const void *anchor) {
    return (const void *)((uintptr_t)anchor - offsetof(tgblas_mp_array, local.tgblas_anchor));
}
#define TGBLAS_MP_VALUE(A, ok, message)                                                            \
    (TGBLAS_REQUIRE(ok, message TGBLAS_NO_ADDRESS), tgblas_mp_array_at((A).local.tgblas_anchor))

/* The type and the address of an output, and the address of an input that goes with it. */
#define TGBLAS_MP_OUT(name, C)                                                                     \
    TGBLAS_MP_TRAITS(C),                                                                           \
        TGBLAS_MP_VALUE(                                                                           \
            C, TGBLAS_MP_TRAITS(C) & TGBLAS_SDCZ && !(TGBLAS_MP_TRAITS(C) & TGBLAS_CONST),         \
            name ": the output must be a blas_mp_array, not const, of " TGBLAS_SDCZ_IN_WORDS)
#define TGBLAS_MP_IN(name, primary, A)                                                             \
    TGBLAS_MP_VALUE(A, TGBLAS_MP_TRAITS(A) & TGBLAS_MP_TRAITS(primary) & TGBLAS_TYPES,             \
                    name ": all operands must be blas_mp_arrays of the same element type")

#endif
