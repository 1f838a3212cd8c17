/* Index-add, on cases whose answers were worked out on paper. */
#include "support/arrays.h"

#define INDEX(...)                                                                                 \
    blas_vector(                                                                                   \
        (int *)place_bytes((const int[]){__VA_ARGS__}, sizeof((const int[]){__VA_ARGS__})),        \
        COUNT_OF(((const int[]){__VA_ARGS__})), 1)

TEST(rows_with_one_index_are_summed_and_a_row_with_none_is_left) {
    FOR_EACH_MIX(mix, 2) {
        const blas_view_double A = real_matrix(order_in(mix, 0),
                                               MATRIX(TYPE_D, 3, 2, 1, 2, 3, 4, 5, 6)),
                               B = real_matrix(order_in(mix, 1),
                                               MATRIX(TYPE_D, 3, 2, 10, 20, 30, 40, 50, 60));
        expect_success(blas_mat_index_add(gpu, 2, A, INDEX(2, 0, 2), B));
        expect_matrix(B, order_in(mix, 1), MATRIX(TYPE_D, 3, 2, 16, 28, 30, 40, 62, 76));
        expect_rest_unchanged();
    }
}

TEST(a_conjugated_view_is_conjugated_before_alpha_multiplies_it) {
    const blas_view_cdouble A = complex_matrix(BLAS_COL_MAJOR, MATRIX(TYPE_Z, 1, 2, 1 + I, 2 * I)),
                            B = complex_vector(VECTOR(TYPE_Z, 1));
    expect_success(blas_mat_index_add(gpu, 2.0 * I, blas_adjoint(A), INDEX(0, 0), B));
    expect_contents(B.data, VECTOR(TYPE_Z, 7 + 2 * I));
}

TEST(a_repeated_one_counts_the_indices) {
    const blas_view_double one = real_vector(VECTOR(TYPE_D, 1)),
                           counts = real_vector(VECTOR(TYPE_D, 0, 0, 0));
    expect_success(
        blas_mat_index_add(gpu, 1, blas_vector(one.data, 4, 0), INDEX(2, 0, 2, 2), counts));
    expect_contents(counts.data, VECTOR(TYPE_D, 1, 0, 3));
}

/* The low 32 bits of the last two indices would name a row. */
TEST(an_index_out_of_range_is_skipped_and_the_next_check_reports_it) {
    const int64_t wrong[] = {-1, 2, (INT64_C(1) << 32) + 1, INT64_MIN};
    for (int64_t i = 0; i < COUNT_OF(wrong); i++) {
        const blas_view_double A = real_vector(VECTOR(TYPE_D, 1, NAN, 4)),
                               B = real_vector(VECTOR(TYPE_D, 10, 20));
        const int64_t rows[] = {1, wrong[i], 0}, *const index = place_bytes(rows, sizeof rows);
        expect_success(blas_mat_index_add(gpu, 1, A, blas_vector(index, 3, 1), B));
        expect_invalid(blas_check(gpu));
        expect_substring(blas_message(gpu), "blas_mat_index_add: an index is negative, or past");
        expect_contents(B.data, VECTOR(TYPE_D, 14, 21));
    }
}

TEST(a_zero_alpha_drops_nans_and_by_value_reads_no_index) {
    const blas_view_double A = real_vector(VECTOR(TYPE_D, NAN, INFINITY)),
                           B = real_vector(VECTOR(TYPE_D, 10, 20));
    expect_success(blas_mat_index_add(gpu, 0, A, INDEX(0, 2), B));
    expect_success(blas_mat_index_add(gpu, real_vector(VECTOR(TYPE_D, 0)), A, INDEX(0, 1), B));
    expect_success(blas_check(gpu));
    expect_rest_unchanged();
}

TEST(negative_zeros_sum_to_negative_zero) {
    const blas_view_double A = real_vector(VECTOR(TYPE_D, -0.0, 0)),
                           B = real_vector(VECTOR(TYPE_D, -0.0, -0.0, -0.0));
    expect_success(blas_mat_index_add(gpu, 1, A, INDEX(0, 1), B));
    const matrix got = fetch(B.data);
    for (int64_t i = 0; i < 3; i++) expect_integer(!signbit(creall(at(got, i, 0))), i == 1);
}

TEST(too_many_repeated_rows_to_sort_are_a_lack_of_memory) {
    const int64_t huge = INT64_C(1) << 50;
    const blas_view_double one = real_vector(VECTOR(TYPE_D, 1)),
                           B = blas_rows(real_vector(zero_matrix(TYPE_D, 4096, 1)));
    expect_no_memory(blas_mat_index_add(gpu, 1, blas_vector(one.data, huge, 0),
                                        blas_vector(INDEX(0).data, huge, 0), B));
    expect_rest_unchanged();
}
