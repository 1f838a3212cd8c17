/* The sign rule of arguments.h, for one eigenvector or one pair of singular vectors. */
#ifndef TGBLAS_OPS_DECOMPOSITION_KERNEL_SIGNS_H
#define TGBLAS_OPS_DECOMPOSITION_KERNEL_SIGNS_H

#include "../../types/source.h"

TGBLAS_SOURCE(tgblas_signs_source, {
    constexpr R WITHIN_ONE_PERCENT = R(0.99 * 0.99); /* for squares */

    /* Multiplies column j of `vectors` by the sign or phase that the rule asks for, and returns its
     * inverse. One lane does it alone, or else the whole group does it TOGETHER. */
    template <bool TOGETHER> T choose_sign(Matrix vectors, int rows, int j) {
        const auto for_rows = [&](auto body) {
            if constexpr (TOGETHER)
                parallel_for(0, rows, body);
            else
                serial_for(rows, body);
        };
        R largest = 0;
        for_rows([&](int i) { largest = fmax(largest, abs_squared(vectors(i, j))); });
        if (TOGETHER) largest = largest_of_group(largest);
        int chosen = rows - 1;
        for_rows([&](int i) {
            if (abs_squared(vectors(i, j)) >= WITHIN_ONE_PERCENT * largest) chosen = min(chosen, i);
        });
        if (TOGETHER) chosen = all_reduce(chosen, [](int p, int q) { return min(p, q); });

        const T element = vectors(chosen, j);
        if (TOGETHER) sync();
        const R size = is_complex<T> ? sqrt(abs_squared(element)) : abs1(element);
        const T phase = is_complex<T> ? element / size : convert<T>(re(element) < 0 ? -1.0F : 1.0F);
        for_rows([&](int i) {
            vectors(i, j) = is_complex<T> && i == chosen ? convert<T>(size)
                                                         : vectors(i, j) * conj_if(true, phase);
        });
        return phase;
    }
})

#endif
