/* Symmetric updates by NaN, where cuBLAS or OpenBLAS alone would give a wrong answer. */
#include <complex.h>
#include <math.h>

#include "support/typed_views.h"

TEST(a_zero_in_an_update_still_multiplies_nan) {
    const element host[] = {0, NAN};
    for (int32_t two = 0; two < 2; two++) {
        const blas_view(element) x = placed(host, 2, 1), A = filled(2, 2, 1);
        expect_success(two ? blas_mat_her2(gpu, 1, x, x, A) : blas_mat_her(gpu, 1, x, A));
        assert_true(isnan(creall(fetched(A)[1])));
    }
}
