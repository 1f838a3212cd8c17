/* The compile-time checks of the distributed calls, in C and in C++. TGBLAS_MP_HELD(p) is the
 * element type of the blas_mp_array that p points to, with TGBLAS_CONST, or 0. */
#ifndef TGBLAS_MP_OPERANDS_H
#define TGBLAS_MP_OPERANDS_H

#include "../view/arguments.h"
#include "array.h"

/* clang-format off */
#ifdef __cplusplus
template <class tgblas_P> inline constexpr int32_t tgblas_mp_held = 0;
template <tgblas_type> struct tgblas_mp_named;
template <tgblas_type type>
using tgblas_mp_name_for =
    std::conditional_t<type != 0, tgblas_mp_named<type>, tgblas_arrays_and_views_need_an_element_type>;
#define TGBLAS_NAME_MP_ARRAY(_, type, T, suffix, ...)                                              \
    template <> inline constexpr int32_t tgblas_mp_held<tgblas_mp_array_##suffix *> = type;        \
    template <> inline constexpr int32_t tgblas_mp_held<const tgblas_mp_array_##suffix *> = +type | TGBLAS_CONST; \
    template <> struct tgblas_mp_named<type> { using array = tgblas_mp_array_##suffix; };
#define blas_mp_array(T) typename tgblas_mp_name_for<tgblas_code<T>>::array
#define TGBLAS_MP_HELD(p) (tgblas_mp_held<TGBLAS_DECAYED(p)>)
#define TGBLAS_IS_GRID(g) (std::is_same_v<TGBLAS_DECAYED(g), blas_grid *> || TGBLAS_IS_NULL(g))
#else
#define TGBLAS_NAME_MP_ARRAY(_, type, T, suffix, ...)                                              \
    struct tgblas_mp_named_##suffix { tgblas_mp_array_##suffix *array; };
#define TGBLAS_MP_NAMED_BY(_, type, T, suffix, ...) T *: (struct tgblas_mp_named_##suffix *)0,
#define blas_mp_array(T)                                                                           \
    __typeof__(*_Generic((T *)0, TGBLAS_SPELLINGS(TGBLAS_MP_NAMED_BY) default: (struct tgblas_wrong_type *)0)->array)
#define TGBLAS_MP_HELD_BY(_, type, T, suffix, ...)                                                 \
    tgblas_mp_array_##suffix *: type, const tgblas_mp_array_##suffix *: type | TGBLAS_CONST,
#define TGBLAS_MP_HELD(p) _Generic((p), TGBLAS_ELEMENTS(TGBLAS_MP_HELD_BY, ) default: 0)
#define TGBLAS_IS_GRID(g) _Generic((g), blas_grid *: 1, default: TGBLAS_IS_NULL(g))
#endif
TGBLAS_ELEMENTS(TGBLAS_NAME_MP_ARRAY, )
/* clang-format on */

#define TGBLAS_MP_KIND(A) TGBLAS_MP_HELD((__typeof__(A) *)0)

/* The grid and the caller's line. */
#define TGBLAS_GRID(name, grid)                                                                    \
    (TGBLAS_REQUIRE(TGBLAS_IS_GRID(grid), name ": the first argument must be a blas_grid *"),      \
     (blas_grid *)(grid)),                                                                         \
        TGBLAS_SITE

/* The type and the address of a matrix that the call changes. */
#define TGBLAS_MP_MUTABLE(name, p)                                                                 \
    (TGBLAS_REQUIRE(TGBLAS_MP_HELD(p) && !(TGBLAS_MP_HELD(p) & TGBLAS_CONST),                      \
                    name ": needs the address of a blas_mp_array that is not const"),              \
     TGBLAS_MP_HELD(p)),                                                                           \
        p

/* A may have no address of its own; see tgblas_ref. */
static inline const void *tgblas_mp_array_at(const void *anchor) {
    return (const void *)((uintptr_t)anchor - offsetof(tgblas_mp_array, local.tgblas_anchor));
}
#define TGBLAS_MP_VALUE(A, ok, sentence)                                                           \
    (TGBLAS_REQUIRE(ok, sentence TGBLAS_NO_ADDRESS), tgblas_mp_array_at((A).local.tgblas_anchor))

/* The type and the address of an output, and the address of an input that goes with it. */
#define TGBLAS_MP_OUT(name, C)                                                                     \
    TGBLAS_MP_KIND(C),                                                                             \
        TGBLAS_MP_VALUE(                                                                           \
            C, TGBLAS_MP_KIND(C) & TGBLAS_SDCZ && !(TGBLAS_MP_KIND(C) & TGBLAS_CONST),             \
            name ": the output must be a blas_mp_array, not const, of " TGBLAS_SDCZ_IN_WORDS)
#define TGBLAS_MP_IN(name, key, A)                                                                 \
    TGBLAS_MP_VALUE(A, TGBLAS_MP_KIND(A) & TGBLAS_MP_KIND(key) & TGBLAS_TYPES,                     \
                    name ": all operands must be blas_mp_arrays of the same element type")

/* Gives A the shape. Elements keep their row and column, and added ones are 0; with another .block
 * or grid, all are 0. On failure A is as it was. */
#define blas_mp_resize(grid, A, rows, cols)                                                        \
    tgblas_mp_resize(TGBLAS_GRID("blas_mp_resize", grid), TGBLAS_MP_MUTABLE("blas_mp_resize", A),  \
                     "blas_mp_resize", rows, cols)

/* Leaves A empty and usable, with its block. */
#define blas_mp_free(grid, A)                                                                      \
    tgblas_mp_resize(TGBLAS_GRID("blas_mp_free", grid), TGBLAS_MP_MUTABLE("blas_mp_free", A),      \
                     "blas_mp_free", 0, 0)

/* Which row or column of A one of A.local is, or -1 on failure. These are not collective. */
#define TGBLAS_MP_INDEX(name, grid, A, of_row, i)                                                  \
    tgblas_mp_index(TGBLAS_GRID(name, grid), TGBLAS_MP_KIND(A) & TGBLAS_TYPES,                     \
                    TGBLAS_MP_VALUE(A, TGBLAS_MP_KIND(A) != 0, name ": needs a blas_mp_array"),    \
                    of_row, i)
#define blas_mp_row(grid, A, i) TGBLAS_MP_INDEX("blas_mp_row", grid, A, true, i)
#define blas_mp_col(grid, A, j) TGBLAS_MP_INDEX("blas_mp_col", grid, A, false, j)

#endif
