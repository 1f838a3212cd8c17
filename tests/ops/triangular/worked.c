/* trmv, trmm and trsm, on cases whose answers were worked out on paper. */
#include <math.h>

#include "ops/common/worked.h"

TEST(trmm_does_not_read_the_other_triangle) {
    FOR_EACH_MIX(mix, 2) {
        const blas_view_double A = real_matrix(order_in(mix, 0),
                                               MATRIX(TYPE_D, 2, 2, 2, NAN, 1, 4)),
                               M = real_matrix(order_in(mix, 1), real_2x3());
        expect_success(blas_mat_trmm(gpu, CUBLAS_SIDE_LEFT, 1, blas_lower(A), M));
        expect_matrix(M, order_in(mix, 1), MATRIX(TYPE_D, 2, 3, 2, 4, 6, 17, 22, 27));
        expect_rest_unchanged();
    }
}

TEST(a_mark_names_the_triangle_as_seen_where_it_is_put) {
    const blas_view_double A = real_matrix(BLAS_ROW_MAJOR, MATRIX(TYPE_D, 2, 2, 2, 3, 5, 7));
    const struct {
        const char *name;
        blas_view_double triangle;
        matrix row_sums;
    } cases[] = {
        {"transposed(lower)", blas_transposed(blas_lower(A)), VECTOR(TYPE_D, 7, 7)},
        {"lower(transposed)", blas_lower(blas_transposed(A)), VECTOR(TYPE_D, 2, 10)},
        {"unit(upper)", blas_unit(blas_upper(A)), VECTOR(TYPE_D, 4, 1)},
        {"lower(unit)", blas_lower(blas_unit(A)), VECTOR(TYPE_D, 1, 6)},
    };
    for (int64_t i = 0; i < COUNT_OF(cases); i++) {
        describe_case("%s", cases[i].name);
        const blas_view_double x = real_vector(VECTOR(TYPE_D, 1, 1));
        expect_success(blas_mat_trmv(gpu, cases[i].triangle, x));
        expect_contents(x.data, cases[i].row_sums);
    }
}

TEST(trsm_solves_all_of_65537_matrices) {
    FOR_EACH_MIX(mix, 1) {
        const blas_order order = order_in(mix, 0);
        const blas_view_double A = many(order, a_of), B = many(order, lower_times_x);
        expect_success(blas_mat_trsm(gpu, CUBLAS_SIDE_LEFT, 1, blas_lower(A), B));
        expect_many(B, order, x_of);
    }
}
