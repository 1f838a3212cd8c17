/* Least squares, on cases whose answers were worked out on paper. */
#include "ops/common/worked.h"

TEST(lstsq_solves_all_of_65537_matrices) {
    FOR_EACH_MIX(mix, 1) {
        const blas_order order = order_in(mix, 0);
        const blas_view_double A = many(order, a_of), B = many(order, a_times_x);
        const blas_view_int info = unset_integers(MANY);
        expect_success(blas_mat_lstsq(gpu, A, B, info));
        expect_many(B, order, x_of);
        expect_all(info, 0);
        expect_rest_unchanged();
    }
}
