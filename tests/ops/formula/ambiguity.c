/* Formulas whose shapes fit but that could mean two things, beside the ways to say which. */
#include "literals.h"

/* A 1-D array: 1, 2, 4, 8. */
static blas_array(float) counting(int64_t n) {
    blas_array(float) x = {0};
    expect_success(blas_upload(gpu, &x, ((const float[]){1, 2, 4, 8}), n));
    return x;
}

#define FOR_EACH_TEXT(text, ...)                                                                   \
    for (const char *const *each = (const char *const[]){__VA_ARGS__, NULL}, *text = *each;        \
         (text) && (describe_case("%s", text), true); (text) = *++each)

TEST(a_whole_reduction_of_a_row_and_a_column_is_refused) {
    blas_view(float) a = given(float, 3, 1, 1, 2, 4), b = given(float, 1, 3, 1, 2, 4),
                     D = blank(float, 3, 3);
    const char *const lengthy =
        "D = 1 + 2 + 3 + 4 + 5 + 6 + 7 + 8 + 9 + 10 + 11 + 12 + 13 + 14 + 15 + 16 + 17 + "
        "argmax(a * b) + 18 + 19 + 20 + 21 + 22 + 23 + 24 + 25 + 26 + 27 + 28 + 29 + 30";
    FOR_EACH_TEXT(text, "let d = abs(a - b); D = d; D = sum(d)", "D = sum(a * b)",
                  "D += max(a > 1 ? b : 0)", "let p = a; let q = p * b; D = argmin(q)",
                  "D = mean(a[b > 1] * a)", "D = sum(a * b * max(a) * item())", lengthy)
    expect_refused(blas_eval(gpu, text, a, b, D), "column 'a', 3x1", "row 'b', 1x3",
                   "blas_transposed", "sum(row_sum(a * b))");
    expect_rest_unchanged();

    float table = 0, dot = 0, apart = 0;
    expect_success(
        blas_eval(gpu, "table = sum(row_sum(a * b)); dot = sum(a * c); apart = sum(a - min(b))", a,
                  b, blas_as("c", blas_transposed(b)), &table, &dot, &apart));
    assert_true(table == 49 && dot == 21 && apart == 4);
}

TEST(a_let_cannot_be_both_a_table_and_a_vector) {
    blas_view(float) a = given(float, 2, 1, 1, 2), b = given(float, 1, 2, 10, 20),
                     D = blank(float, 2, 2), y = blank(float, 2, 1);
    FOR_EACH_TEXT(text, "let d = a + b; D = d; y = d", "let d = a + b; let e = 2 * d; y = e; D = d")
    expect_refused(blas_eval(gpu, text, a, b, D, y), "'d'", "2x2 table", "a let for each");
    expect_rest_unchanged();
    expect_success(blas_eval(gpu, "let d = a + b; let e = a + b; D = d; y = e", a, b, D, y));
    expect_values(D, 11, 21, 12, 22);
    expect_values(y, 11, 22);
}

TEST(a_1d_array_cannot_broadcast_with_a_square_matrix) {
    blas_array(float) x = counting(3);
    blas_view(float) A = blank(float, 3, 3);
    FOR_EACH_TEXT(text, "A += x", "A = x", "A = max(x * 2, A)", "let e = exp(x); A = e * A",
                  "A = A > 0 ? x : 0", "A = x > 0 ? A : 0", "A *= x / row_sum(A)",
                  "x = row_sum(A * x)", "x = col_sum(A); A /= x", "A = row() == col() ? x : 0",
                  "A = sum(A - x)", "let d = A - col_mean(A); A = x * rsqrt(col_mean(d * d)) * d",
                  "A = A + (x - col_mean(A))", "let s = x / col_max(A); A *= 2 * s")
    expect_refused(blas_eval(gpu, text, A, x), "'x' is a 1-D array", "3x3", "n, 1", "1, n");

    const blas_view(float) all[] = {
        blas_view_of(x),           blas_readonly(x),    blas_reversed(x), blas_slice(x, 0, 3, 1),
        blas_block(x, 0, 0, 3, 1), blas_every(x, 1, 1), blas_col(x, 0),   blas_cols(x)};
    for (int64_t k = 0; k < COUNT_OF(all); k++)
        expect_refused(blas_eval(gpu, "A += x", A, blas_as("x", all[k])), "1-D array");
    expect_refused(blas_eval(gpu, "A += x", blas_as("A", in_batch(blank(float, 6, 3), 2)), x),
                   "1-D array");
    expect_rest_unchanged();
    expect_success(blas_free(gpu, &x));
}

TEST(a_vector_that_says_how_it_lies_broadcasts_with_a_square_matrix) {
    blas_array(float) x = counting(2);
    blas_view(float) A = given(float, 2, 2, 0);
    expect_success(blas_eval(gpu, "A += x", A, blas_as("x", blas_transposed(x))));
    expect_values(A, 1, 2, 1, 2);
    expect_success(blas_eval(gpu, "A += 10 * x * t + 100 * t[div(x, 2)]", A, x,
                             blas_as("t", blas_transposed(x))));
    expect_values(A, 111, 122, 221, 242);

    /* The two calls differ only in how x was sized, so the cache must tell them apart. */
    expect_success(blas_resize(gpu, &x, 2, 1));
    expect_success(blas_eval(gpu, "A += x", A, x));
    expect_success(blas_resize(gpu, &x, 2));
    expect_refused(blas_eval(gpu, "A += x", A, x), "1-D array");
    expect_values(A, 112, 123, 223, 244);

    expect_success(blas_resize(gpu, &x, 1));
    expect_success(blas_eval(gpu, "A += x", A, x));
    expect_values(A, 113, 124, 224, 245);
    expect_success(blas_free(gpu, &x));
}

TEST(a_1d_array_may_broadcast_with_column_sums_in_an_outer_product) {
    blas_array(float) x = counting(2);
    blas_view(float) A = given(float, 2, 2, 1, 2, 3, 4), D = blank(float, 2, 2);
    expect_success(blas_eval(gpu, "D = x * col_sum(A); D += x * col_max(A)", A, D, x));
    expect_values(D, 7, 10, 14, 20);
    expect_success(blas_free(gpu, &x));
}

TEST(a_row_reduction_of_1d_arrays_is_refused) {
    blas_array(float) x = counting(3), t = counting(1);
    FOR_EACH_TEXT(text, "let e = exp((x - row_max(x)) / t); x = e / row_sum(e)",
                  "x = row_mean(x * t + 1)", "let d = x - mean(x); x = t * row_argmax(d)",
                  "x = t + row_sum(x * col())")
    expect_refused(blas_eval(gpu, text, x, t), "'x' is a 1-D array of 3", "drop row_", "1, n");

    blas_view(float) y = blank(float, 3, 1), w = given(float, 1, 1, 10);
    const blas_view(float) scalars[] = {w, blas_slice(x, 1, 1, 1)};
    for (int64_t k = 0; k < COUNT_OF(scalars); k++)
        expect_refused(blas_eval(gpu, "let e = exp(x / t); y = e / row_sum(e)", x, y,
                                 blas_as("t", scalars[k])),
                       "'x' is a 1-D array of 3");

    /* A filter's row of one weight is still a row. */
    expect_success(blas_eval(gpu, "y = row_sum(w * x[row() + col()]) + col_sum(x)", x, w, y));
    expect_values(y, 17, 27, 47);
    expect_success(blas_free(gpu, &x));
    expect_success(blas_free(gpu, &t));
}

TEST(a_position_in_a_line_reduction_must_run_along_the_output) {
    blas_view(float) w = given(float, 1, 3, 1, 2, 3), x = given(float, 5, 1, 1, 2, 3, 4, 5),
                     y = blank(float, 1, 3);
    FOR_EACH_TEXT(text, "y = row_sum(w * x[row() + col()])",
                  "y += 2 * row_max(w * x[row() + col()])",
                  "let i = row(); let s = row_sum(w * x[i + col()]); y = s")
    expect_refused(blas_eval(gpu, text, y, w, x), "'y' is 1x3", "row()", "n, 1");
    expect_refused(blas_eval(gpu, "y = col_sum(x == col())", x, blas_as("y", blas_transposed(y))),
                   "'y' is 3x1", "col()", "1, n");
    expect_rest_unchanged();

    /* A matrix with one row, as when attention has one query. */
    expect_success(
        blas_eval(gpu, "let e = col() <= row() + 1 ? w : 0; y = 3 * e / row_sum(e)", y, w));
    expect_values(y, 1, 2, 0);
}

/* x is one element, repeated. The refusals follow a call that the cache keeps. */
#define EXPECT_POSITIONS_UP_TO(T, largest)                                                         \
    do {                                                                                           \
        blas_view(T) k = blank(T, 1, 1);                                                           \
        blas_view(float) x = blas_vector(one, (largest) + 1, 0);                                   \
        expect_success(                                                                            \
            blas_eval(gpu, "k = argmax(x + (row() == n))", k, x, blas_as("n", largest)));          \
        expect_values(k, largest);                                                                 \
        x.rows++;                                                                                  \
        expect_refused(                                                                            \
            blas_eval(gpu, "k = argmax(x + (row() == n))", k, x, blas_as("n", largest)), "'k'",    \
            "up to " #largest, "int64_t");                                                         \
    } while (0)

TEST(a_position_is_stored_only_where_every_position_is_exact) {
    float *const one = given(float, 1, 1, 0).data;
    EXPECT_POSITIONS_UP_TO(int8_t, 127);
    EXPECT_POSITIONS_UP_TO(blas_bf16, 256);
#ifdef TGBLAS_HOST /* the check is the same on a GPU, where each type compiles a kernel */
    EXPECT_POSITIONS_UP_TO(uint8_t, 255);
    EXPECT_POSITIONS_UP_TO(int16_t, 32767);
    EXPECT_POSITIONS_UP_TO(uint16_t, 65535);
    EXPECT_POSITIONS_UP_TO(blas_half, 2048);
    EXPECT_POSITIONS_UP_TO(float, 16777216);
#endif
    int wide = 0;
    expect_refused(blas_eval(gpu, "wide = argmin(x)", &wide,
                             blas_as("x", blas_vector(one, INT64_C(3) << 30, 0))),
                   "2147483647");
    expect_refused(blas_eval(gpu, "wide = sum(x) > 0 ? argmin(x) : max(x)", &wide,
                             blas_as("x", blas_vector(one, 1 << 25, 0))),
                   "16777216");

    blas_view(float) A = blank(float, 2, 200);
    blas_view(uint8_t) k = blank(uint8_t, 2, 1);
    FOR_EACH_TEXT(text, "k = argmax(A); wide = 0", "let i = argmin(A); k = k ? i : 0; wide = 0",
                  "wide = argmax(A); k = wide")
    expect_refused(blas_eval(gpu, text, A, k, &wide), "400 elements");
    expect_success(blas_eval(gpu, "k = row_argmax(A) + argmax(A) % 200", A, k));
    expect_values(k, 0, 0);
}

TEST(a_shifted_position_is_checked_with_its_shift) {
    blas_view(float) x = given(float, 256, 1, 0, 0, 0, 1);
    blas_view(uint8_t) k = blank(uint8_t, 1, 1);
    int i = 0;
    FOR_EACH_TEXT(text, "k = argmax(x) + 1; i = 0", "k = 1.0 + argmin(x); i = 0",
                  "i = argmax(x) + 1; k = i", "k = max(k ? argmax(x) : 0, 0) - -1; i = 0")
    expect_refused(blas_eval(gpu, text, x, k, &i), "'k' may get 256", "up to 255");
    expect_refused(blas_eval(gpu, "k = argmax(x) - 1", x, k), "'k' may get -1", "down to 0");
    blas_bf16 b;
    blas_half h;
    blas_view(float) longer = blas_vector(x.data, 3000, 0);
    expect_refused(blas_eval(gpu, "b = argmax(longer) + 1", longer, &b), "up to 256");
    expect_refused(blas_eval(gpu, "h = argmax(longer) + i", longer, &h, i), "up to 2048");
    expect_rest_unchanged();

    int8_t centred = 0;
    expect_success(
        blas_eval(gpu, "centred = argmax(x) - 128; k = min(argmax(x) + 1, 255)", x, k, &centred));
    assert_true(centred == -125);
    expect_values(k, 4);
}

TEST(the_argmax_of_nothing_needs_a_signed_output) {
    blas_view(float) none = blas_vector(given(float, 1, 1, 0).data, 0, 1);
    blas_view(uint8_t) k = blank(uint8_t, 1, 1);
    expect_refused(blas_eval(gpu, "k = argmax(none)", k, none), "may get -1", "0 elements");
    expect_rest_unchanged();
    int8_t i = 0;
    expect_success(blas_eval(gpu, "k = argmax(none) + 1; i = argmin(none)", k, none, &i));
    assert_true(i == -1);
    expect_values(k, 0);
}
