/* The functions that random.c does not generate, against the C library, and prod. */
#include "literals.h"

static long double sign_of(long double x) { return isnan(x) ? x : (x > 0) - (x < 0); }
static long double negative_of(long double x) { return copysignl(x, -1); }

static const struct {
    const char *text;
    long double (*of_real)(long double);
    exact (*of_complex)(exact);
} functions[] = {
    {"y = asin(x)", asinl, casinl}, {"y = acos(x)", acosl, cacosl},
    {"y = atan(x)", atanl, catanl}, {"y = sinh(x)", sinhl, csinhl},
    {"y = cosh(x)", coshl, ccoshl}, {"y = cbrt(x)", cbrtl, NULL},
    {"y = exp2(x)", exp2l, NULL},   {"y = log2(x)", log2l, NULL},
    {"y = sign(x)", sign_of, NULL}, {"y = copysign(x, -1)", negative_of, NULL},
};

/* Both signs of each are tried. They include both sides of each branch cut, and the branch points.
 */
static const float sizes[] = {0, 1e-30f, 1e-5f, 0.5f, 1, 1.0001f, 3, 8, 27, 85, 1e10f, 3e38f};
enum { REALS = 2 * COUNT_OF(sizes) };
static long double real_number(int64_t i) { return i % 2 ? -sizes[i / 2] : sizes[i / 2]; }

#define EXPECT_FUNCTION(T, text, count, arguments, wanted, ulps)                                   \
    do {                                                                                           \
        const element_type type = TYPE_AT((T *)0);                                                 \
        const blas_view(T) x = blas_vector((T *)placed(type, count, arguments, count), count, 1),  \
                           y = blank(T, count, 1);                                                 \
        expect_success(blas_eval(gpu, text, x, y));                                                \
        expect_near_at(HERE, type, y.data, count, ulps, wanted, count);                            \
    } while (0)

TEST(real_functions_agree_with_the_c_library) {
    enum { COUNT = REALS + 3 };
    exact arguments[COUNT] = {[REALS] = NAN, INFINITY, -INFINITY}, wanted[COUNT];
    for (int64_t i = 0; i < REALS; i++) arguments[i] = real_number(i);
    for (int64_t f = 0; f < COUNT_OF(functions); f++) {
        describe_case("%s", functions[f].text);
        for (int64_t i = 0; i < COUNT; i++) wanted[i] = functions[f].of_real(creall(arguments[i]));
        EXPECT_FUNCTION(float, functions[f].text, COUNT, arguments, wanted, 4);
        EXPECT_FUNCTION(double, functions[f].text, COUNT, arguments, wanted, 4);
    }
}

TEST(complex_functions_agree_with_the_c_library) {
    exact arguments[REALS * REALS], wanted[REALS * REALS];
    for (int64_t f = 0; functions[f].of_complex; f++) {
        describe_case("%s", functions[f].text);
        int64_t count = 0;
        for (int64_t i = 0; i < COUNT_OF(arguments); i++) {
            arguments[count] = from_parts(real_number(i / REALS), real_number(i % REALS));
            wanted[count] = functions[f].of_complex(arguments[count]);
            count += cabsl(wanted[count]) < 1e38L;
        }
        EXPECT_FUNCTION(cuComplex, functions[f].text, count, arguments, wanted, 8);
        EXPECT_FUNCTION(cuDoubleComplex, functions[f].text, count, arguments, wanted, 8);
    }
}

TEST(the_sign_of_an_integer_is_an_integer) {
    blas_view(int) k = given(int, 3, 1, -5, 0, 7), table = given(int, 3, 1, 10, 20, 30);
    expect_success(blas_eval(gpu, "k = table[sign(k) + 1]", k, table));
    expect_values(k, 10, 20, 30);
}

TEST(prod_has_three_forms_and_is_1_for_no_elements) {
    blas_view(float) x = given(float, 2, 3, 1, 2, 3, -4, 0.5, 6), r = blank(float, 2, 1),
                     c = blank(float, 1, 3), none = blas_block(x, 0, 0, 2, 0);
    double all = 0, empty = 0;
    expect_success(blas_eval(gpu,
                             "r = row_prod(x); c = col_prod(x); all = prod(x); empty = prod(none)",
                             x, r, c, none, &all, &empty));
    expect_values(r, 6, -12);
    expect_values(c, -4, 1, 18);
    assert_true(all == -72 && empty == 1);
}

TEST(prod_is_exact_for_integers_and_leaves_out_what_is_outside_a_triangle) {
    blas_view(int) k = given(int, 39, 1, 3);
    blas_view(float) A = given(float, 2, 2, 2, 3, 4, 5);
    int64_t power = 0;
    expect_success(
        blas_eval(gpu, "power = prod(k); L = prod(L)", k, &power, blas_as("L", blas_lower(A))));
    expect_integer(power, 4052555153018976267);
    expect_values(A, 40, 3, 40, 40);
}

TEST(only_the_whole_of_a_product_can_overflow) {
    blas_view(double) x = blank(double, 100000, 1),
                      y = given(double, 3, 3, 1e300, 1e300, 0, 1e300, 1e300, 2, 0, NAN, 1),
                      r = blank(double, 3, 1);
    double halves = 0, in_turn = 0;
    expect_success(blas_eval(gpu,
                             "x = row() < 50000 ? 4 : 0.25; halves = prod(x);"
                             "x = row() % 2 ? 8 : 0.125; in_turn = prod(x); r = row_prod(y)",
                             x, y, r, &halves, &in_turn));
    assert_true(halves == 1 && in_turn == 1);
    expect_values(r, 0, INFINITY, NAN);
}
