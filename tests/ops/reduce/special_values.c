/* Reductions of NaN, where cuBLAS or OpenBLAS alone would give a wrong answer. */
#include <math.h>

#include "support/typed_views.h"

TEST(iamax_and_iamin_pass_over_a_leading_nan) {
    for (int64_t n = 4095; n <= 4096; n++) {
        element *const host = all_equal(n, 0);
        host[0] = NAN;
        int64_t largest = -2, smallest = -2;
        expect_success(blas_vec_iamax(gpu, placed(host, n, 1), &largest));
        expect_success(blas_vec_iamin(gpu, placed(host, n, 1), &smallest));
        expect_integer(largest, 1);
        expect_integer(smallest, 1);
    }
}
