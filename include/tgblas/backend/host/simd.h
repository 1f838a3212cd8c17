/* Loops that the host compiler vectorises. At -O2, gcc does so only where no remainder is left
 * over, so each loop over elements has an inner loop of a fixed count. */
#ifndef TGBLAS_BACKEND_HOST_SIMD_H
#define TGBLAS_BACKEND_HOST_SIMD_H

#include <stdint.h>

enum { TGBLAS_SIMD_WIDTH = 8 };

/* Runs `statement` for each j below n. */
#define TGBLAS_SIMD_FOR(n, statement)                                                              \
    do {                                                                                           \
        int64_t first = 0;                                                                         \
        for (; first + TGBLAS_SIMD_WIDTH <= (n); first += TGBLAS_SIMD_WIDTH)                       \
            for (int64_t lane = 0; lane < TGBLAS_SIMD_WIDTH; lane++) {                             \
                const int64_t j = first + lane;                                                    \
                statement;                                                                         \
            }                                                                                      \
        for (int64_t j = first; j < (n); j++) statement;                                           \
    } while (0)

#endif
