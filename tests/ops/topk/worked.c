/* Top-k, on cases whose answers were worked out on paper. */
#include "support/views.h"

static blas_view_int integers(int64_t rows, int64_t cols) {
    return blas_row_major(unset_integers(rows * cols).data, rows, cols, 0);
}

#define expect_indices(view, ...)                                                                  \
    assert_memory_equal(fetch_integers(view), ((const int[]){__VA_ARGS__}),                        \
                        sizeof((const int[]){__VA_ARGS__}))

static matrix two_rows(void) { return MATRIX(TYPE_D, 2, 5, 3, 1, 4, 1, 5, 9, -2, 6, 9, -3); }

TEST(the_best_come_first_and_a_tie_goes_to_the_lower_index) {
    FOR_EACH_MIX(mix, 2) {
        const blas_view_double A = real_matrix(order_in(mix, 0), two_rows()),
                               values = real_matrix(order_in(mix, 1), zero_matrix(TYPE_D, 2, 3));
        const blas_view_int indices = integers(2, 3);
        expect_success(blas_mat_topk(gpu, BLAS_LARGEST, A, values, indices));
        expect_matrix(values, order_in(mix, 1), MATRIX(TYPE_D, 2, 3, 5, 4, 3, 9, 9, 6));
        expect_indices(indices, 4, 2, 0, 0, 3, 2);
        expect_success(blas_mat_topk(gpu, BLAS_SMALLEST, A, values, indices));
        expect_matrix(values, order_in(mix, 1), MATRIX(TYPE_D, 2, 3, 1, 1, 3, -3, -2, 6));
        expect_indices(indices, 1, 3, 0, 4, 1, 2);
        expect_rest_unchanged();
    }
}

TEST(either_output_may_be_null) {
    const blas_view_double A = real_matrix(BLAS_ROW_MAJOR, two_rows()),
                           values = real_vector(VECTOR(TYPE_D, 0, 0));
    const blas_view_int indices = integers(2, 1);
    expect_success(blas_mat_topk(gpu, BLAS_LARGEST, A, values, NULL));
    expect_success(blas_mat_topk(gpu, BLAS_SMALLEST, A, NULL, indices));
    expect_contents(values.data, VECTOR(TYPE_D, 5, 9));
    expect_indices(indices, 1, 4);
}

TEST(a_vector_is_one_row_whichever_way_it_and_the_outputs_lie) {
    const blas_view_double x = real_vector(VECTOR(TYPE_D, 2, 7, 1, 8));
    FOR_EACH_MIX(mix, 3) {
        const blas_view_double values = real_vector(VECTOR(TYPE_D, 0, 0));
        const blas_view_int indices = integers(2, 1);
        expect_success(blas_mat_topk(gpu, BLAS_LARGEST, mix & 1U ? blas_transposed(x) : x,
                                     mix & 2U ? blas_transposed(values) : values,
                                     mix & 4U ? blas_transposed(indices) : indices));
        expect_contents(values.data, VECTOR(TYPE_D, 8, 7));
        expect_indices(indices, 3, 1);
    }
}

TEST(nan_is_above_infinity_and_the_zeros_tie_and_values_keep_their_bits) {
    const uint64_t minus = UINT64_C(1) << 63U, infinity = UINT64_C(0x7ff) << 52U;
    /* -0, a negative NaN, +Inf, 0, a signalling NaN, -Inf, and the smallest subnormal number. */
    const uint64_t bits[] = {minus, UINT64_MAX, infinity, 0, infinity + 1, minus | infinity, 1};
    const int wanted[2][7] = {{1, 4, 2, 6, 0, 3, 5}, {5, 0, 3, 6, 2, 1, 4}};
    const blas_view_double x = blas_vector((double *)place_bytes(bits, sizeof bits), 7, 1),
                           values = blas_vector((double *)place_bytes(bits, sizeof bits), 7, 1);
    const blas_view_int indices = integers(7, 1);
    for (int32_t i = 0; i < 2; i++) {
        expect_success(blas_mat_topk(gpu, i ? BLAS_SMALLEST : BLAS_LARGEST, x, values, indices));
        assert_memory_equal(fetch_integers(indices), wanted[i], sizeof wanted[i]);
        const uint64_t *const got = fetch_bytes(values.data);
        for (int32_t j = 0; j < 7; j++) assert_true(got[j] == bits[wanted[i][j]]);
    }
}
