/* Broadcasts, positions, elements, reductions and triangles, with values worked out on paper. */
#include "literals.h"

TEST(a_size_of_one_stretches_over_rows_columns_and_count) {
    blas_view(int) column = given(int, 2, 1, 1, 2), row = given(int, 1, 3, 10, 20, 30),
                   each = given(int, 2, 1, 100, 200), y = blank(int, 4, 3);
    expect_success(blas_eval(gpu, "y = column + row + each", blas_as("y", in_batch(y, 2)), column,
                             row, blas_as("each", in_batch(each, 2))));
    expect_values(y, 111, 121, 131, 112, 122, 132, 211, 221, 231, 212, 222, 232);
    expect_success(blas_eval(gpu, "y = row", y, row));
    expect_values(y, 10, 20, 30, 10, 20, 30, 10, 20, 30, 10, 20, 30);
}

TEST(vectors_alone_match_by_length) {
    blas_view(int) x = given(int, 3, 1, 1, 2, 3), w = given(int, 1, 3, 10, 20, 30),
                   y = blank(int, 1, 3), table = given(int, 2, 2, 5, 6, 7, 8);
    int total = 0;
    expect_success(blas_eval(gpu, "y = x + w + table[1, x % 2]; total = sum(x) * sum(w)", x, w, y,
                             table, &total));
    expect_values(y, 19, 29, 41);
    expect_integer(total, 360);
}

TEST(a_matrix_or_a_named_row_or_column_makes_vectors_lie_as_they_do) {
    blas_view(int) x = given(int, 2, 1, 1, 2), w = given(int, 1, 2, 10, 20), A = blank(int, 2, 2),
                   y = blank(int, 2, 1);
    int all = 0;
    expect_success(blas_eval(gpu, "A = x * w; y = row_sum(x * w); all = sum(x * w + 0 * row())", x,
                             w, A, y, &all));
    expect_values(A, 10, 20, 20, 40);
    expect_values(y, 30, 60);
    expect_integer(all, 90);
}

TEST(an_unread_vector_receives_values_that_lie_the_other_way) {
    blas_view(int) A = given(int, 2, 3, 1, 2, 3, 4, 5, 6), u = blank(int, 1, 2),
                   v = blank(int, 3, 1);
    expect_success(blas_eval(gpu, "u = row_sum(A); v = 2 * col_max(A) + 1", A, u, v));
    expect_values(u, 6, 15);
    expect_values(v, 9, 11, 13);
}

TEST(positions_take_their_size_from_the_output) {
    blas_view(int) y = blank(int, 4, 2), v = blank(int, 1, 3);
    expect_success(
        blas_eval(gpu, "y = 100 * item() + 10 * row() + col()", blas_as("y", in_batch(y, 2))));
    expect_values(y, 0, 1, 10, 11, 100, 101, 110, 111);
    expect_success(blas_eval(gpu, "v = 10 * row() + col()", v));
    expect_values(v, 0, 1, 2);
    expect_success(blas_eval(gpu, "v = sum(col() + 1)", v));
    expect_values(v, 6, 6, 6);
}

TEST(positions_take_their_size_from_the_innermost_reduction) {
    blas_view(int) x = given(int, 3, 1, 1), w = given(int, 1, 4, 1), y = blank(int, 2, 1);
    expect_success(blas_eval(gpu, "y = 100 * row() + sum(x * row() + sum(w * col()))", x, w, y));
    expect_values(y, 21, 121);
    expect_success(blas_eval(gpu, "y = row_sum(w * (row() + 1))", w, y));
    expect_values(y, 4, 8);
}

TEST(elements_are_picked_by_integers) {
    blas_view(float) table = given(float, 3, 2, 1, 2, 3, 4, 5, 6), x = blank(float, 2, 2),
                     position = given(float, 2, 2, 10, 20, 30, 40);
    blas_view(uint8_t) token = given(uint8_t, 2, 1, 2, 0), order = given(uint8_t, 1, 2, 1, 0);
    expect_success(blas_eval(gpu, "x = table[token, col()] + position", x, table, token, position));
    expect_values(x, 15, 26, 31, 42);
    expect_success(blas_eval(gpu, "x = token[order[col()]] + 10 * token", x, token, order));
    expect_values(x, 20, 22, 0, 2);
    expect_success(blas_check(gpu));
    expect_rest_unchanged();
}

TEST(an_indexed_operand_broadcasts_over_count_alone) {
    blas_view(int) each = given(int, 6, 1, 1, 2, 3, 4, 5, 6), one = given(int, 1, 1, 10),
                   y = blank(int, 4, 1);
    expect_success(blas_eval(gpu, "y = each[2 - row()] + one[0]", one,
                             blas_as("each", in_batch(each, 2)), blas_as("y", in_batch(y, 2))));
    expect_values(y, 13, 12, 16, 15);
    expect_success(blas_check(gpu));
    expect_success(blas_eval(gpu, "y = one[row()]", one, y));
    expect_device_error();
    expect_values(y, 10, 0, 0, 0);
}

TEST(an_index_out_of_range_gives_zero_and_fails_the_next_check) {
    blas_view(float) A = given(float, 2, 2, 1, 2, 3, 4), y = blank(float, 1, 1);
    const int64_t wrong[][2] = {{-1, 0}, {2, 0},          {1, -1},        {0, 2},
                                {-1, 2}, {1LL << 32U, 0}, {INT64_MIN, 1}, {0, INT64_MAX}};
    for (int64_t k = 0; k < COUNT_OF(wrong); k++) {
        describe_case("pair %d", (int)k);
        expect_success(blas_eval(gpu, "y = A[i, j] + 7", y, A, blas_as("i", wrong[k][0]),
                                 blas_as("j", wrong[k][1])));
        expect_device_error();
        expect_values(y, 7);
    }
    expect_success(blas_eval(gpu, "y = none[0] + 1", y,
                             blas_as("none", blas_vector((const float *)NULL, 0, 1))));
    expect_device_error();
    expect_values(y, 1);
}

TEST(a_formula_with_a_host_result_does_its_work_and_then_reports) {
    blas_view(float) x = given(float, 2, 1, 5, 6), y = blank(float, 2, 1);
    blas_view(int) i = given(int, 2, 1, 1, 2);
    float t = 99;
    expect_refused(blas_eval(gpu, "y = x[i]; t = sum(y)", x, i, y, &t), "out of range");
    assert_true(t == 6);
    expect_refused(blas_eval(gpu, "t = sum(x)", x, &t), "out of range");
    assert_true(t == 11);
    expect_device_error();
    expect_values(y, 6, 0);
}

TEST(div_of_a_nan_is_a_failure) {
    blas_view(float) x = given(float, 2, 1, 5, 6), u = given(float, 2, 1, 1.5, NAN),
                     y = blank(float, 2, 1);
    expect_success(blas_eval(gpu, "y = isnan(u) ? -1 : x[div(u, 1)]", x, u, y));
    expect_values(y, 6, -1);
    expect_success(blas_eval(gpu, "y = x[div(u, 1)]", x, u, y));
    expect_device_error();
    expect_substring(blas_message(gpu), "div is NaN");
    int64_t k = 0;
    expect_refused(blas_eval(gpu, "k = div(a, a)", &k, blas_as("a", 0.0)), "div is NaN");
    expect_device_error();
}

TEST(what_is_passed_over_reports_nothing) {
    blas_view(int) x = given(int, 2, 1, 5, 6), i = given(int, 4, 1, 0, 1, -1, 1000000000),
                   y = blank(int, 4, 1);
    expect_success(
        blas_eval(gpu,
                  "let ok = i >= 0 && i < 2; y = (ok ? x[i] : -1) + 10 * (ok && x[i] > 5) +"
                  "100 * (!ok || x[i] == 5) + 1000 * (i == 0 ? 0 : div(2, i) + 5 % i * 0)",
                  x, i, y));
    expect_values(y, 105, 2016, -1901, 99);
    expect_success(blas_eval(gpu, "y = sum(i >= 0 && i < 2 ? x[i] : 0)", x, i, y));
    expect_values(y, 11, 11, 11, 11);
    expect_success(blas_check(gpu));
}

TEST(a_reduction_that_is_passed_over_reports_nothing) {
    blas_view(int) x = given(int, 2, 1, 5, 6), i = given(int, 2, 2, 0, 1, 1, 2),
                   y = blank(int, 2, 1);
    expect_success(blas_eval(gpu, "y = row_max(i) < 2 ? row_sum(x[i]) : -1", x, i, y));
    expect_values(y, 11, -1);
    expect_success(blas_check(gpu));
}

/* Each reduction's values, in a row of the result. */
static blas_view(double) reductions_of(blas_view(double) A, const char *prefix, int64_t length) {
    char text[200];
    (void)snprintf(text, sizeof text,
                   "a = %ssum(A); b = %smean(A); c = %smax(A); d = %smin(A); e = %sargmax(A); "
                   "f = %sargmin(A)",
                   prefix, prefix, prefix, prefix, prefix, prefix);
    blas_view(double) y = blank(double, 6, length), a = blas_row(y, 0), b = blas_row(y, 1),
                      c = blas_row(y, 2), d = blas_row(y, 3), e = blas_row(y, 4),
                      f = blas_row(y, 5);
    expect_success(blas_eval(gpu, text, A, a, b, c, d, e, f));
    return y;
}

TEST(reductions_find_the_first_extreme_counting_row_by_row) {
    const blas_view(double) A = blas_transposed(given(double, 3, 2, 2, 7, 7, 0, 0, 2));
    blas_view(double) y = reductions_of(A, "", 1); /* of 2 7 0; 7 0 2 */
    expect_values(y, 18, 3, 7, 0, 1, 2);
    y = reductions_of(A, "row_", 2);
    expect_values(y, 9, 9, 3, 3, 7, 7, 0, 0, 1, 0, 2, 1);
    y = reductions_of(A, "col_", 3);
    expect_values(y, 9, 7, 2, 4.5, 3.5, 1, 7, 7, 2, 2, 0, 0, 1, 0, 1, 0, 1, 0);
}

TEST(reductions_find_the_first_nan) {
    const blas_view(double) A = given(double, 2, 4, INFINITY, NAN, -INFINITY, NAN, -INFINITY);
    blas_view(double) y = reductions_of(A, "", 1);
    expect_values(y, NAN, NAN, NAN, NAN, 1, 1);
    y = reductions_of(A, "row_", 2);
    expect_values(y, NAN, -INFINITY, NAN, -INFINITY, NAN, -INFINITY, NAN, -INFINITY, 1, 0, 1, 0);
}

TEST(reductions_over_nothing) {
    const blas_view(double) A = blas_row_major((double *)NULL, 1, 0, 0);
    blas_view(double) y = reductions_of(A, "", 1);
    expect_values(y, 0, NAN, -INFINITY, INFINITY, -1, -1);
    y = reductions_of(A, "row_", 1);
    expect_values(y, 0, NAN, -INFINITY, INFINITY, -1, -1);
    expect_success(blas_eval(gpu, "A = 1 + col_sum(A)", A));
}

TEST(an_empty_operand_costs_nothing_however_large_its_other_sizes) {
    blas_array(double) A = {0}, B = {0};
    expect_success(blas_resize(gpu, &A, INT64_C(1) << 62, 0));
    expect_success(blas_resize(gpu, &B, 0, INT64_C(1) << 40));
    blas_view(double) y = blank(double, 1, 1), w = given(double, 1, 2, 1, 2);
    expect_success(
        blas_eval(gpu, "y = sum(row_sum(A)) + max(col_sum(B) + 3) + argmin(row_max(A))", A, B, y));
    expect_values(y, 3);
    expect_success(
        blas_eval(gpu, "y = sum(col_sum(B) + 0.5) + mean(row_sum(A) + 2); A += 1", A, B, y));
    expect_values(y, 0x1p39 + 2);
    expect_refused(blas_eval(gpu, "y = sum(row_sum(A) + row())", A, y),
                   "'A' is 4611686018427387904x0");
    expect_refused(blas_eval(gpu, "y = sum(row_sum(A) + w)", A, y, w), "empty");
    expect_refused(blas_eval(gpu, "y = max(col_sum(B) - col())", B, y), "'B' is 0x1099511627776");
    expect_success(blas_resize(gpu, &A, 4, 0));
    expect_success(blas_eval(gpu, "y = sum(row_sum(A) + row())", A, y));
    expect_values(y, 6);
}

TEST(the_largest_of_no_integers_can_still_be_an_index) {
    const blas_view(int) none = blas_vector((int *)NULL, 0, 1);
    blas_view(int) x = given(int, 2, 1, 5, 6), y = blank(int, 1, 1);
    expect_success(blas_eval(gpu, "y = x[max(max(none), 1)]", x, y, none));
    expect_values(y, 6);
}

TEST(a_reduction_gives_one_value_for_each_matrix) {
    blas_view(float) A = given(float, 4, 2, 1, 2, 3, 4, 8, 7, 6, 5), v = blank(float, 2, 1);
    expect_success(blas_eval(gpu, "v = max(row_sum(A)); A -= mean(A)", blas_as("A", in_batch(A, 2)),
                             blas_as("v", in_batch(v, 2))));
    expect_values(v, 7, 15);
    expect_values(A, -1.5, -0.5, 0.5, 1.5, 1.5, 0.5, -0.5, -1.5);
}

TEST(an_output_may_be_the_identical_view_of_an_input) {
    blas_view(int) x = given(int, 3, 1, 1, 2, 3), y = x, z = blank(int, 3, 1);
    expect_success(blas_eval(gpu, "y = x + sum(x); z = x", x, y, z));
    expect_values(x, 7, 8, 9);
    expect_values(z, 7, 8, 9);
}

TEST(outputs_may_interleave_with_inputs) {
    blas_view(int) A = given(int, 2, 2, 1, 2, 3, 4);
    expect_success(
        blas_eval(gpu, "y += x", blas_as("x", blas_col(A, 0)), blas_as("y", blas_col(A, 1))));
    expect_values(A, 1, 3, 3, 7);
}

TEST(a_triangle_limits_what_is_read_and_written) {
    blas_view(float) A = given(float, 2, 3, -1, NAN, NAN, -2, -4, NAN), B = blank(float, 2, 3);
    expect_success(
        blas_eval(gpu, "L = L - row_max(L) + mean(L * 3); B = L", blas_as("L", blas_lower(A)), B));
    expect_values(A, -7, NAN, NAN, -7, -9, NAN);
    expect_values(B, -7, 0, 0, -7, -9, 0);
    expect_success(blas_eval(gpu, "U = col_sum(B) + col_argmin(U)", blas_as("U", blas_upper(B)),
                             blas_as("B", A)));
    expect_values(B, -14, NAN, NAN, -7, NAN, NAN);
}

TEST(a_causal_softmax) {
    blas_view(float) s = given(float, 3, 3, -500, 9, 9, -500, -500, 9, 0, -INFINITY, 0);
    expect_success(blas_eval(gpu, "let e = exp(s - row_max(s)); s = e / row_sum(e)",
                             blas_as("s", blas_lower(s))));
    expect_values(s, 1, 9, 9, 0.5, 0.5, 9, 0.5, 0, 0.5);
}

TEST(one_text_serves_operands_that_share_memory_and_those_that_do_not) {
    blas_view(int) a = given(int, 2, 1, 1, 2), b = given(int, 2, 1, 10, 20), c = blank(int, 2, 1);
    const blas_view(int) turns[][3] = {{c, a, a}, {c, a, b}, {a, a, b}, {c, a, b}};
    const int32_t wanted[] = {2, 11, 22, 21};
    for (int64_t k = 0; k < COUNT_OF(turns); k++) {
        const blas_view(int) y = turns[k][0], u = turns[k][1], v = turns[k][2];
        int first = 0;
        expect_success(
            blas_eval(gpu, "y = u + v; first = min(u + y - (u == y ? 0 : u))", y, u, v, &first));
        expect_integer(first, wanted[k]);
    }
}

TEST(a_position_counts_the_outputs_own_rows) {
    blas_view(float) w = given(float, 1, 2, 1, 2), v = given(float, 3, 1, 1, 2, 3),
                     y = blank(float, 1, 2);
    expect_success(blas_eval(gpu, "y = row_sum(w * v[row() + col()])",
                             blas_as("y", blas_transposed(y)), w, v));
    expect_values(y, 5, 8);
}

TEST(the_rows_of_a_column_take_one_value_for_each_matrix) {
    blas_view(float) x = given(float, 4, 2, 1, 2, 3, 4, 5, 6, 7, 8), v = blank(float, 2, 1);
    expect_success(
        blas_eval(gpu, "v = sum(B)", blas_as("B", in_batch(x, 2)), blas_as("v", blas_rows(v))));
    expect_values(v, 10, 26);
}
