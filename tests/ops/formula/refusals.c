/* Mistakes are refused, with their place, before any byte changes. */
#include "literals.h"

TEST(the_message_has_the_mistake_its_place_and_the_formula) {
    blas_view(float) x = blank(float, 2, 1), y = blank(float, 2, 1);
    expect_refused(blas_eval(gpu, "y = expp(x)", x, y), "");
    assert_string_equal(blas_message(gpu),
                        "blas_eval: no function 'expp' at character 5 of \"y = expp(x)\"");
    expect_status(blas_check(gpu), CUBLAS_STATUS_INVALID_VALUE);
    expect_rest_unchanged();
}

/* Each follows a sound statement that uses every operand. '@' is not part of the text: it stands
 * before the place that the message must give. Without one, the message must have `part`. */
static void expect_all_refused(const char *part, const char *const *mistakes, int64_t count) {
    blas_view(float) y = blank(float, 2, 3), x = blank(float, 2, 3), u = blank(float, 2, 1),
                     v = blank(float, 3, 1), w = blank(float, 1, 2), two = blank(float, 4, 3);
    blas_view(cuComplex) z = blank(cuComplex, 2, 3);
    const int32_t n = 1;
    int64_t missed = 0;
    for (int64_t k = 0; k < count; k++) {
        char text[200], place[40] = "";
        (void)snprintf(text, sizeof text, "y=x+u+v[n]+sum(w)+abs(z);B=1;%s", mistakes[k]);
        char *const mark = strchr(text, '@');
        if (mark) {
            (void)snprintf(place, sizeof place, "at character %d of", (int)(mark - text) + 1);
            memmove(mark, mark + 1, strlen(mark));
        }
        const cublasStatus_t status =
            blas_eval(gpu, text, y, x, u, v, w, z, n, blas_as("B", in_batch(two, 2)));
        if (status == CUBLAS_STATUS_INVALID_VALUE && strstr(blas_message(gpu), mark ? place : part))
            continue;
        print_error("%s: %s\n", mistakes[k], status ? blas_message(gpu) : "accepted");
        missed++;
    }
    expect_integer(missed, 0);
    expect_rest_unchanged();
}
#define EXPECT_ALL_REFUSED(part, ...)                                                              \
    expect_all_refused(part, (const char *const[]){__VA_ARGS__},                                   \
                       COUNT_OF(((const char *const[]){__VA_ARGS__})))

TEST(bad_syntax) {
    EXPECT_ALL_REFUSED("at character", "y@", "y =@", "y = x +@", "y = (x@", "y = x@)", "y = x @x",
                       "y = @* x", "y == x", "y @%= x", "@1 = x", "y = x @= x", "y = x ? 1@",
                       "y = x @& 1", "y = x @^ 2", "y = x *@* 2", "y = x@, 1", "y = @\"x\"",
                       "y = @\xc3\xa9", "y = v[0@", "y = v[]", "y = exp(x@", "y = exp(x,@)",
                       "y@[0, 0] = 1", "let = 1", "let t@", "let t @+= 1", "let 2 = 1", "y = @%s%n",
                       "y = x /@/ c");
}

TEST(bad_literals) {
    EXPECT_ALL_REFUSED("at character", "y = 0x10", "y = 1e", "y = 1e+", "y = 1.2.3", "y = @.",
                       "y = 1u", "y = 2x", "y = @9223372036854775808");
}

TEST(bad_names) {
    EXPECT_ALL_REFUSED("at character", "y = @q", "@q = x", "y = @X", "y = @exp", "y = @x(1)",
                       "@n = 2", "@n += 2", "@NAN = 1", "let t = @t", "y = @t; let t = 1",
                       "let t = 1; @t = 2", "let @x = 1; y = x", "y = @row_exp(x)",
                       "y = @item_sum(x)");
}

TEST(wrong_numbers_of_arguments) {
    EXPECT_ALL_REFUSED("at character", "y = exp()", "y = exp(x, x)", "y = pow(x)",
                       "y = max(x, x, x)", "y = sum()", "y = sum(x, x)", "y = row_max(x, x)",
                       "y = row(x)", "y = x[0]", "y = x[0, 0, 0]");
}

TEST(wrong_types) {
    EXPECT_ALL_REFUSED("at character", "y = z", "y += z", "y = conj(z)", "y = sum(z)",
                       "y = x > 0 ? z : 1", "y = complex(1, 0)", "y = z < 1", "z = z % 2",
                       "z = max(z, 1)", "z = max(z)", "y = argmin(z)", "z = floor(z)", "z = erf(z)",
                       "z = log1p(z)", "z = atan2(z, 1)", "z = complex(z, 1)", "y = div(z, 1)",
                       "y = v[1.0]", "y = v[4 / 2]", "y = v[floor(x)]", "y = x[0, z]", "y = n[0]",
                       "let t = v; y = t[0]");
}

TEST(shapes_that_do_not_match_or_fit) {
    EXPECT_ALL_REFUSED("at character", "y = v", "y = w", "y = x + v", "u = x", "u = v",
                       "u = sum(u * v)", "y = B", "u = sum(B)", "y = B[0, 0]", "u = col_sum(x)",
                       "u = w + row()");
    EXPECT_ALL_REFUSED("'w' is 1x2", "w = row_sum(x)", "w += row_sum(x)");
}

TEST(positions_with_nothing_to_give_them_a_size) {
    EXPECT_ALL_REFUSED("at character", "w = sum(row())", "u = row_sum(col())", "w = sum(v[row()])");
}

TEST(a_random_number_that_is_meant_as_one_draw_is_not_drawn_for_each_element) {
    EXPECT_ALL_REFUSED("compared with another", "y = sum(cumsum(u) < uniform(n))",
                       "let r = uniform(n); u = row_sum(r > row_cumsum(x))");
    EXPECT_ALL_REFUSED("at character", "let r = @normal(n); u = r; y = x * r");
    EXPECT_ALL_REFUSED("no length", "u = cumsum(n)", "y = row_cumsum(row())");
}

TEST(bad_random_numbers_running_sums_and_products) {
    EXPECT_ALL_REFUSED("at character", "y = @uniform()", "y = @normal(0, 1)", "y = @uniform(0.5)",
                       "y = @uniform(row())", "y = @normal(x > 0)", "y = @normal(item())",
                       "w = mean(normal(n))", "w = row_sum(w * uniform(n))", "y = @cumsum(x)",
                       "y = cumsum(normal(n))", "u = cumsum(u + w)", "w = col_cumsum(u)",
                       "u = row_cumsum(x)", "y = @cumsum(u, 1)", "z = @prod(z)", "z = @sign(z)");
}

TEST(elements_of_an_output) {
    EXPECT_ALL_REFUSED("indexed", "u = y[0, 0]", "v = 1", "x = x[0, 0]");
}

TEST(no_formula) {
    blas_view(float) y = blank(float, 2, 1);
    const char *const texts[] = {NULL, "", " ", ";", "let t = y"};
    for (int64_t k = 0; k < COUNT_OF(texts); k++) {
        describe_case("text %d", (int)k);
        expect_refused(blas_eval(gpu, texts[k], y), "");
    }
    assert_int_not_equal(blas_eval((blas_ctx *)NULL, "y = 1", y), CUBLAS_STATUS_SUCCESS);
    expect_rest_unchanged();
}

TEST(operands_that_are_unused_unnamed_or_named_twice) {
    blas_view(float) x = blank(float, 2, 1), y = blank(float, 2, 1), views[1] = {x};
    float n = 2, rho = 7, *pointer = &rho;
    expect_refused(blas_eval(gpu, "y = 1", y, x), "x");
    expect_refused(blas_eval(gpu, "y = x", y, x, x), "x");
    expect_refused(blas_eval(gpu, "y = x", y, x, blas_as("x", n)), "x");
    expect_refused(blas_eval(gpu, "y = n", y, 1.0F / n), "blas_as");
    expect_refused(blas_eval(gpu, "y = n", y, -n), "blas_as");
    expect_refused(blas_eval(gpu, "y = x", y, blas_transposed(x)), "blas_as");
    expect_refused(blas_eval(gpu, "y = views", y, views[0]), "blas_as");
    expect_refused(blas_eval(gpu, "pointer = sum(y)", y, pointer), "blas_as");
    expect_refused(blas_eval(gpu, "y = x", y, blas_as("x y", x)), "");
    expect_refused(blas_eval(gpu, "y = x", y, blas_as((const char *)NULL, x)), "");
    assert_true(rho == 7);
    expect_rest_unchanged();
}

TEST(host_pointers_that_are_read_first_or_get_many_values) {
    blas_view(float) x = blank(float, 2, 1);
    float rho = 7;
    expect_refused(blas_eval(gpu, "x = rho", x, &rho), "rho");
    expect_refused(blas_eval(gpu, "rho += sum(x)", x, &rho), "rho");
    expect_refused(blas_eval(gpu, "let t = rho; rho = 1; x = t", x, &rho), "rho");
    expect_refused(blas_eval(gpu, "rho = x", x, &rho), "rho");
    expect_refused(blas_eval(gpu, "rho = sum(x)", blas_as("x", in_batch(x, 2)), &rho), "rho");
    expect_refused(blas_eval(gpu, "x = 1; rho = 1", x, blas_as("rho", (float *)NULL)), "rho");
    assert_true(rho == 7);
    expect_rest_unchanged();
}

/* The formula has run before, so what is checked for each call is not just checked for the first.
 */
TEST(views_that_cannot_be_used_so) {
    blas_view(float) A = blank(float, 3, 3), B = blank(float, 3, 3), C = blank(float, 3, 3),
                     corner = blas_block(A, 0, 0, 2, 2);
    expect_success(blas_eval(gpu, "y = x", blas_as("y", B), blas_as("x", C)));
    (void)fetch_bytes(B.data);
    const blas_view(float) pairs[][2] = {
        {A, blas_transposed(A)},
        {A, blas_row(A, 0)},
        {corner, blas_block(A, 1, 1, 2, 2)},
        {blas_col(A, 0), blas_reversed(blas_col(A, 0))},
        {blas_vector(A.data, 3, 0), blas_col(C, 0)},
        {blas_batch(A, 2, 0), C},
        {blas_readonly(A), C},
        {A, blas_lower(C)},
        {blas_unit(blas_lower(A)), C},
        {A, blas_block(C, 1, 1, 3, 3)},
        {A, blas_block(C, 0, 0, 3, 2)},
    };
    for (int64_t k = 0; k < COUNT_OF(pairs); k++) {
        describe_case("pair %d", (int)k);
        const blas_view(float) y = pairs[k][0], x = pairs[k][1];
        expect_refused(blas_eval(gpu, "y = x", y, x), "");
    }
    describe_case("two names for one view");
    expect_refused(blas_eval(gpu, "A = 1; y = 2", A, blas_as("y", A)), "");
    expect_refused(blas_eval(gpu, "A = x[0, 0]", A, blas_as("x", A)), "");
    expect_refused(blas_eval(gpu, "A = x", A, blas_as("x", blas_row_major((int *)A.data, 3, 3, 0))),
                   "");
    expect_rest_unchanged();
}

TEST(a_view_of_an_array_that_was_freed) {
    blas_view(float) y = blank(float, 2, 1);
    blas_array(float) array = {0};
    expect_success(blas_upload(gpu, &array, ((const float[]){1, 2}), 2));
    const blas_view(float) x = blas_view_of(array);
    expect_success(blas_eval(gpu, "y = x", y, x));
    expect_success(blas_free(gpu, &array));
    expect_refused(blas_eval(gpu, "y = x", y, x), "x");
    expect_values(y, 1, 2);
}

/* "y = ", then x between `count` of each of the two. */
static char *repeated(const char *before, const char *after, int32_t count) {
    char *const text = test_memory((size_t)count * (strlen(before) + strlen(after)) + 8);
    char *end = text + sprintf(text, "y = ");
    for (int32_t k = 0; k < count; k++) end += sprintf(end, "%s", before);
    *end++ = 'x';
    for (int32_t k = 0; k < count; k++) end += sprintf(end, "%s", after);
    return text;
}

TEST(a_formula_has_at_most_4096_characters) {
    blas_view(int) x = given(int, 1, 1, 1), y = blank(int, 1, 1);
    expect_refused(blas_eval(gpu, repeated("", " ", 4092), x, y), "4096");
    expect_refused(blas_eval(gpu, repeated("", "+x", 500000), x, y), "4096");
    expect_values(y, 99);
    expect_success(blas_eval(gpu, repeated("", " ", 4091), x, y));
    expect_values(y, 1);
    expect_success(blas_eval(gpu, repeated("", "+x", 2045), x, y));
    expect_values(y, 2046);
}

TEST(a_formula_nests_at_most_64_deep) {
    blas_view(int) x = given(int, 1, 1, 1), y = blank(int, 1, 1);
    const char *const nests[][2] = {{"(", ")"}, {"abs(", ")"}, {"x?x:", ""}, {"!", ""}};
    for (int64_t k = 0; k < COUNT_OF(nests); k++) {
        describe_case("%s", nests[k][0]);
        expect_refused(blas_eval(gpu, repeated(nests[k][0], nests[k][1], 65), x, y), "64",
                       "at character");
        expect_refused(blas_eval(gpu, repeated(nests[k][0], "", 1000), x, y), "64");
        expect_success(blas_eval(gpu, repeated(nests[k][0], nests[k][1], 64), x, y));
        expect_values(y, 1);
    }
}

/* Written out, it would have 2^60 terms. */
TEST(lets_that_double_cost_no_more_than_their_text) {
    blas_view(int64_t) x = given(int64_t, 1, 1, 1), y = blank(int64_t, 1, 1);
    char text[2000], *end = text + sprintf(text, "let t0 = x;");
    for (int32_t k = 0; k < 60; k++) end += sprintf(end, "let t%d = t%d + t%d;", k + 1, k, k);
    (void)sprintf(end, "y = t60");
    expect_success(blas_eval(gpu, text, x, y));
    expect_values(y, 0x1p60);
}

TEST(a_let_that_fits_no_statement_is_refused_even_if_it_is_not_used) {
    EXPECT_ALL_REFUSED("", "let q = x @+ v");
}

TEST(likely_slips_get_advice) {
    EXPECT_ALL_REFUSED("a 1-D array is a column", "y = x + v");
    EXPECT_ALL_REFUSED("pow(a, b)", "y = x ^ 2", "y = x ** 2");
    EXPECT_ALL_REFUSED("with let", "e = exp(x)");
    EXPECT_ALL_REFUSED("serves all types", "y = fabs(x)", "y = expf(x)");
}

TEST(comparisons_do_not_chain) {
    EXPECT_ALL_REFUSED("", "y = 1 < x @< 3", "y = 1 >= x + 1 @> 3", "y = n && x <= u @>= 3",
                       "y = x == u @== 1", "y = (x != 1 @!= u)", "let t = 0 < x @<= 1; y = t");
    EXPECT_ALL_REFUSED("a < x && x < b", "y = 1 < x < 3");
}

TEST(an_unsigned_number_past_the_integers) {
    blas_view(float) x = given(float, 1, 1, 5);
    uint64_t cap = INT64_MAX;
    expect_success(blas_eval(gpu, "x = min(x, cap)", x, cap));
    cap++;
    expect_refused(blas_eval(gpu, "x = min(x, cap)", x, cap), "'cap' is 9223372036854775808",
                   "double");
    expect_refused(blas_eval(gpu, "x = min(x, cap)", x, blas_as("cap", SIZE_MAX)), "'cap'");
    expect_refused(blas_eval(gpu, "x = min(x, cap)", x, blas_as("cap", ~0ULL)), "'cap'");
    expect_values(x, 5);
}

TEST(an_output_that_has_no_size) {
    blas_array(float) y = {0};
    blas_view(float) x = blank(float, 2, 1);
    expect_success(blas_resize(gpu, &y, 0, 0));
    expect_success(blas_eval(gpu, "y = 1", y));
    expect_success(blas_free(gpu, &y));
    expect_refused(blas_eval(gpu, "y = 1", y), "y has no size", "blas_resize");
    expect_refused(blas_eval(gpu, "x = 1; y = x", x, y), "y has no size");
    expect_refused(blas_eval(gpu, "y += 1", blas_as("y", blas_transposed(y))), "y has no size");
    expect_rest_unchanged();
}
