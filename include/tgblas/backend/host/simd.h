/* Loops that the host compiler vectorises. At -O2, gcc does so only where no remainder is left
 * over, so each loop over elements has an inner loop of a fixed count. */
#ifndef TGBLAS_BACKEND_HOST_SIMD_H
#define TGBLAS_BACKEND_HOST_SIMD_H

#include "../../types/element.h"

enum { TGBLAS_SIMD_WIDTH = 8 };

/* Runs `statement` for each j below n. */
#define TGBLAS_SIMD_FOR(n, statement)                                                              \
    do {                                                                                           \
        int64_t tgblas_first = 0;                                                                  \
        for (; tgblas_first + TGBLAS_SIMD_WIDTH <= (n); tgblas_first += TGBLAS_SIMD_WIDTH)         \
            for (int64_t tgblas_lane = 0; tgblas_lane < TGBLAS_SIMD_WIDTH; tgblas_lane++) {        \
                const int64_t j = tgblas_first + tgblas_lane;                                      \
                statement;                                                                         \
            }                                                                                      \
        for (int64_t j = tgblas_first; j < (n); j++) statement;                                    \
    } while (0)

/* Unrolls the loop that follows by the width of a block, so that arrays that are indexed by
 * the lane stay in registers. */
#define TGBLAS_UNROLL_LANES TGBLAS_UNROLL_8

/* ((T *)to)[j] = value, for each j below n. A block of values is computed before any is stored, so
 * the loop vectorises without `restrict`, and `value` may read element j of `to`. */
#define TGBLAS_SIMD_ASSIGN(T, to, n, value)                                                        \
    do {                                                                                           \
        int64_t tgblas_first = 0;                                                                  \
        for (; tgblas_first + TGBLAS_SIMD_WIDTH <= (n); tgblas_first += TGBLAS_SIMD_WIDTH) {       \
            T tgblas_block[TGBLAS_SIMD_WIDTH];                                                     \
            TGBLAS_UNROLL_LANES                                                                    \
            for (int64_t tgblas_lane = 0; tgblas_lane < TGBLAS_SIMD_WIDTH; tgblas_lane++) {        \
                const int64_t j = tgblas_first + tgblas_lane;                                      \
                tgblas_block[tgblas_lane] = (T)(value);                                            \
            }                                                                                      \
            TGBLAS_UNROLL_LANES                                                                    \
            for (int64_t tgblas_lane = 0; tgblas_lane < TGBLAS_SIMD_WIDTH; tgblas_lane++)          \
                ((T *)(to))[tgblas_first + tgblas_lane] = tgblas_block[tgblas_lane];               \
        }                                                                                          \
        for (int64_t j = tgblas_first; j < (n); j++) ((T *)(to))[j] = (T)(value);                  \
    } while (0)

/* Compiles the statements twice, with tgblas_real as double and as float, and runs those for the
 * precision of `type`. So the type is tested once for a loop, and not once for each element. */
#define TGBLAS_IN_PRECISION_OF(type, ...)                                                          \
    do {                                                                                           \
        if (tgblas_is_double(type)) {                                                              \
            typedef double tgblas_real;                                                            \
            __VA_ARGS__;                                                                           \
        } else {                                                                                   \
            typedef float tgblas_real;                                                             \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
    } while (0)

/* Calls function(type, ...) with the type, which is S, D, C or Z, as a constant. The function is
 * TGBLAS_ALWAYS_INLINE, so each type gets its own copy, without the tests of the type. */
#define TGBLAS_SPECIALISE(function, type, ...)                                                     \
    ((type) == TGBLAS_S   ? function(TGBLAS_S, __VA_ARGS__)                                        \
     : (type) == TGBLAS_D ? function(TGBLAS_D, __VA_ARGS__)                                        \
     : (type) == TGBLAS_C ? function(TGBLAS_C, __VA_ARGS__)                                        \
                          : function(TGBLAS_Z, __VA_ARGS__))

/* tgblas_load and tgblas_store for aligned elements of S, D, C or Z. With a constant type, each is
 * one or two instructions. */
TGBLAS_ALWAYS_INLINE tgblas_number tgblas_host_get(tgblas_type type, const void *x, int64_t i) {
    TGBLAS_IN_PRECISION_OF(type, {
        const tgblas_real *parts = (const tgblas_real *)x;
        return tgblas_is_complex(type)
                   ? tgblas_number_of((double)parts[2 * i], (double)parts[2 * i + 1])
                   : tgblas_number_of((double)parts[i], 0);
    });
}

TGBLAS_ALWAYS_INLINE void tgblas_host_set(tgblas_type type, void *x, int64_t i,
                                          tgblas_number value) {
    TGBLAS_IN_PRECISION_OF(type, {
        tgblas_real *parts = (tgblas_real *)x;
        parts[tgblas_is_complex(type) ? 2 * i : i] = (tgblas_real)value.re;
        if (tgblas_is_complex(type)) parts[2 * i + 1] = (tgblas_real)value.im;
    });
}

#endif
