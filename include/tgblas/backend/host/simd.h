/* Loops that the host compiler vectorises. At -O2, gcc does so only where no remainder is left
 * over, so each loop over elements has an inner loop of a fixed count. */
#ifndef TGBLAS_BACKEND_HOST_SIMD_H
#define TGBLAS_BACKEND_HOST_SIMD_H

#include <stdint.h>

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

#endif
