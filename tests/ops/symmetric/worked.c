/* hemv, on cases whose answers were worked out on paper. */
#include <complex.h>
#include <math.h>

#include "support/views.h"

TEST(hemv_reads_one_triangle_in_either_order_and_the_lower_by_default) {
    FOR_EACH_MIX(mix, 1) {
        const blas_order order = order_in(mix, 0);
        const blas_view_cdouble L = complex_matrix(order, MATRIX(TYPE_Z, 2, 2, 2, NAN, 1 - I, 3)),
                                U = complex_matrix(order, MATRIX(TYPE_Z, 2, 2, 2, 1 + I, NAN, 3)),
                                x = complex_vector(VECTOR(TYPE_Z, 1, I));
        const blas_view_cdouble forms[] = {L, blas_lower(L), blas_upper(U)};
        for (int64_t i = 0; i < COUNT_OF(forms); i++) {
            const blas_view_cdouble y = complex_vector(nan_matrix(TYPE_Z, 2, 1));
            expect_success(blas_mat_hemv(gpu, 1, forms[i], x, 0, y));
            expect_contents(y.data, VECTOR(TYPE_Z, 1 + I, 1 + 2 * I));
        }
        expect_rest_unchanged();
    }
}
