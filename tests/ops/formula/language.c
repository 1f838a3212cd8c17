/* Operands, statements and expressions, with values worked out on paper. */
#include <locale.h>

#include "literals.h"

TEST(operands_come_in_any_order_and_chains_name_their_last_member) {
    struct {
        blas_view(float) bias;
        struct {
            float gain;
        } stages[2];
    } layers[1] = {{given(float, 1, 2, 10, -20), {{0}, {2}}}}, *layer = layers;
    blas_view(float) x = given(float, 2, 2, 1, 2, 3, 40), y = blank(float, 2, 2);
    expect_success(blas_eval(gpu, "y = max(x + bias, 0)", y, x, layer->bias));
    expect_values(y, 11, 0, 13, 20);
    expect_success(blas_eval(gpu, "y = max(x + bias, 0)", layers[0].bias, y,
                             blas_as("x", blas_transposed(x))));
    expect_values(y, 11, 0, 12, 20);
    expect_success(blas_eval(gpu, "y *= gain", layer->stages[y.rows - 1].gain, y));
    expect_values(y, 22, 0, 24, 40);
    expect_rest_unchanged();
}

TEST(arrays_are_operands_and_one_of_one_size_is_a_column) {
    blas_array(double) x = {0};
    expect_success(blas_upload(gpu, &x, ((const double[]){1, 2}), 2));
    blas_view(double) A = given(double, 2, 3, 10, 20, 0, 30, 40, 0);
    expect_success(blas_eval(gpu, "A += x; x = row_sum(A)", A, x));
    expect_values(A, 11, 21, 1, 32, 42, 2);
    double sums[2] = {0, 0};
    expect_success(blas_download(gpu, &x, sums));
    assert_true(sums[0] == 33 && sums[1] == 76);
    expect_success(blas_free(gpu, &x));
}

TEST(blas_as_names_anything_and_each_argument_is_evaluated_once) {
    blas_view(int16_t) iq = given(int16_t, 2, 2, 16384, -32768, 0, 8192);
    blas_view(cuComplex) z = blank(cuComplex, 2, 1);
    expect_success(blas_eval(gpu, "z = complex(i, q) / 32768", z, blas_as("i", blas_col(iq, 0)),
                             blas_as("q", blas_col(iq, 1))));
    expect_values(z, 0.5 - I, 0.25 * I);
    int32_t contexts = 0, texts = 0, n = 4;
    expect_success(blas_eval((contexts++, gpu), (texts++, "z *= w"), z, blas_as("w", 16.0F / n++)));
    expect_values(z, 2 - 4 * I, I);
    assert_true(contexts == 1 && texts == 1 && n == 5);
}

TEST(sixteen_operands_and_numbers_of_every_type) {
    const int8_t a = -1;
    const uint8_t b = 200;
    const int16_t c = -3;
    const uint16_t d = 60000;
    const int32_t e = 5;
    const uint32_t f = 4000000000U;
    const int64_t g = -7;
    const size_t h = 8;
    const long long i = 9;
    const bool j = true;
    const float k = 0.5F;
    const double l = 0.25;
    const float _Complex m = I;
    const double _Complex n = 2 * I;
    const cuComplex o = {1, 4};
    blas_view(cuDoubleComplex) y = blank(cuDoubleComplex, 1, 1);
    expect_success(blas_eval(gpu, "y = a+b+c+d+e+f+g+h+i+j+k+l+m+n+o", a, b, c, d, e, f, g, h, i, j,
                             k, l, m, n, o, y));
    expect_values(y, 4000060213.75L + 7 * I);
}

TEST(a_numbers_value_is_not_compiled_in) {
    blas_view(double) y = given(double, 1, 1, 0);
    for (int32_t n = 0; n < 1000; n++)
        expect_success(blas_eval(gpu, "y += n * half", y, n, blas_as("half", 0.5)));
    expect_values(y, 249750);
}

TEST(host_pointers_receive_one_value_and_can_then_be_read) {
    blas_view(float) x = given(float, 3, 1, 1, 4, 2.5);
    float total = -1;
    int64_t where = -1;
    uint8_t bytes[3] = {7, 7, 7};
    expect_success(
        blas_eval(gpu, "total = sum(x); where = argmax(x); byte = total; x *= byte; total += where",
                  x, &total, &where, blas_as("byte", bytes + 1)));
    assert_true(total == 8.5F && where == 1 && bytes[0] == 7 && bytes[1] == 7 && bytes[2] == 7);
    expect_values(x, 7, 28, 17.5);
}

TEST(a_name_before_a_parenthesis_is_a_function) {
    blas_view(double) sum = given(double, 2, 1, 1, 2), max = blank(double, 2, 1);
    const int32_t row = 10;
    expect_success(blas_eval(gpu, "max = max (sum, 1.5) + sum(sum) + row * row()", sum, max, row));
    expect_values(max, 4.5, 15);
}

TEST(each_statement_finishes_before_the_next) {
    blas_view(double) x = given(double, 2, 2, 1, 2, 3, 4), y = blank(double, 2, 2);
    expect_success(
        blas_eval(gpu, "x += 1; y = x; x *= col_sum(x); x -= row_max(x); y /= min(x)", x, y));
    expect_values(x, -12, 0, -16, 0);
    expect_values(y, -2. / 16, -3. / 16, -4. / 16, -5. / 16);
    expect_success(blas_eval(gpu, "x -= 1 + 1; x /= 4 / 2", x));
    expect_values(x, -7, -1, -9, -1);
}

TEST(an_update_of_conjugate_gradients) {
    blas_view(double) x = given(double, 2, 1, 1, 2), p = given(double, 2, 1, 2, 4),
                      r = given(double, 2, 1, 5, 5), Ap = given(double, 2, 1, 4, 2);
    double alpha = 0.5, rho = 0;
    expect_success(blas_eval(gpu, "x += alpha * p; r -= alpha * Ap; rho = sum(r * conj(r))", x, r,
                             p, Ap, alpha, &rho));
    assert_true(rho == 25);
    expect_values(x, 2, 4);
    expect_values(r, 3, 4);
    expect_rest_unchanged();
}

TEST(a_softmax) {
    blas_view(float) s = given(float, 2, 3, 1000, 1000, -INFINITY, -1000);
    expect_success(blas_eval(gpu, "let e = exp(s - row_max(s)); s = e / row_sum(e)", s));
    expect_near(s, 1, 0.5, 0.5, 0, 1 / 3.L, 1 / 3.L, 1 / 3.L);
}

TEST(a_let_keeps_the_values_that_it_had) {
    blas_view(double) x = given(double, 2, 2, 1, 2, 3, 4), y = given(double, 2, 2, 5, 6, 7, 8);
    expect_success(blas_eval(gpu, "let t = x; x = y; y = t", x, y));
    expect_values(x, 5, 6, 7, 8);
    expect_values(y, 1, 2, 3, 4);
    expect_success(blas_eval(
        gpu, "let t = y + 1; y = row_sum(y); x = col_sum(y) + sum(x); y = t * min(x)", x, y));
    expect_values(y, 72, 108, 144, 180);
}

TEST(a_let_stands_for_its_expression_wherever_it_is_used) {
    blas_view(double) x = given(double, 3, 1, 5, 6, 7), y = blank(double, 2, 1);
    expect_success(blas_eval(gpu, "let i = row() + 1; y = sum(x * i) * i", x, y));
    expect_values(y, 38, 76);
    expect_success(blas_eval(gpu, "let i = 5 * row(); let far = x[i]; y = i < 3 ? far : -1", x, y));
    expect_values(y, 5, -1);
    expect_success(blas_check(gpu));
}

typedef struct {
    const char *expression;
    long double value;
} example;

static void expect_examples(const example *examples, int64_t count, int32_t ulps) {
    for (const example *e = examples; e < examples + count; e++) {
        char text[200];
        (void)snprintf(text, sizeof text, "y = %s", e->expression);
        describe_case("%s", text);
        double y = 99;
        expect_success(blas_eval(gpu, text, &y));
        if (!is_near(DOUBLE, y, e->value, ulps))
            fail_at(HERE, "got %.17g, wanted %.17Lg", y, e->value);
    }
}

TEST(operators_are_those_of_c) {
    static const example examples[] = {
        {"2 + 3 * 4 - 10 - 1", 3},
        {"(2 + 3) * -4 + +1", -19},
        {"64 / 4 / 2 * 3", 24},
        {"2 * 7 % 4 + 10 * (-7 % 3) + 100 * (7 % -3)", 92},
        {"-7.5 % 2", -1.5},
        {"((3 > 2) > 1) + 2 * (2 == 1 < 3) + 4 * (1 <= 1) + 8 * (1 >= 2) + 16 * (1 != 2)", 20},
        {"(1 || 1 && 0) + 2 * (0.5 && 7) + 4 * !3 + 8 * !!3 + 16 * (!0 + 1)", 43},
        {"1 ? 2 : 0 ? 3 : 4", 2},
        {"0 || 1 ? 0 ? 5 : 6 : 7 + 1", 6},
        {"(NAN == NAN) + 2 * (NAN != NAN) + 4 * (NAN < 1) + 8 * !NAN + (NAN ? 16 : 0)", 18},
        {"1. + .5 + 2.5e2 + 1E+1 + 25e-2 + 0.125f", 261.875},
        {"0.1", 0.1},
        {"2.2250738585072011e-308", 2.2250738585072011e-308},
        {"\t1 /\n-INFINITY - INFINITY\r\n", -INFINITY},
        {"0 * NAN", NAN},
    };
    expect_examples(examples, COUNT_OF(examples), 0);
}

TEST(each_function_has_its_meaning) {
    static const example examples[] = {
        {"abs(-3) + abs(-0.5)", 3.5},
        {"sqrt(9) + rsqrt(16)", 3.25},
        {"exp(1)", 2.718281828459045235L},
        {"expm1(1e-20)", 1e-20L},
        {"log(2)", 0.693147180559945309L},
        {"log1p(1e-20)", 1e-20L},
        {"log10(1000)", 3},
        {"pow(-2, 3) + pow(2, -1)", -7.5},
        {"sin(1)", 0.841470984807896507L},
        {"cos(1)", 0.540302305868139717L},
        {"tan(1)", 1.557407724654902231L},
        {"tanh(1)", 0.761594155955764888L},
        {"atan2(1, -1)", 2.356194490192344929L},
        {"erf(1)", 0.842700792949714869L},
        {"hypot(3e300, 4e300)", 5e300L},
        {"floor(-1.5) + 10 * ceil(-1.5) + 100 * round(-2.5) + 1000 * round(0.5)", 688},
        {"div(-7, 2) + 10 * div(7.9, 2)", 27},
        {"isnan(sqrt(-1)) + 2 * isnan(INFINITY) + 4 * isnan(1)", 1},
        {"min(1, 2.5) + 10 * max(1, 2.5)", 26},
        {"isnan(max(NAN, 1)) + isnan(max(1, NAN)) + isnan(min(NAN, 1)) + isnan(min(1, NAN))", 4},
        {"real(2.5) + imag(7.5) + conj(10.5)", 13},
        {"arg(-2.0)", 3.141592653589793238L},
        {"log(0)", -INFINITY},
        {"abs(complex(3e300, 4e300))", 5e300L},
        {"real(complex(1e300, 1e300) / complex(2e300, 2e300))", 0.5},
        {"imag(sqrt(complex(-4, -0.0)))", -2},
    };
    expect_examples(examples, COUNT_OF(examples), 4);
}

TEST(functions_take_complex_numbers_where_tgmath_does) {
    blas_view(cuDoubleComplex) z = given(cuDoubleComplex, 1, 1, 3 + 4 * I),
                               y = blank(cuDoubleComplex, 1, 1);
    const struct {
        const char *text;
        exact value;
    } examples[] = {
        {"y = abs(z) + 10 * real(z) + 100 * imag(z) + conj(z)", 438 - 4 * I},
        {"y = arg(z - 3)", 1.570796326794896619L},
        {"y = z * z / complex(0, 2)", 12 + 3.5 * I},
        {"y = sqrt(z)", 2 + I},
        {"y = pow(z, 0.5)", 2 + I},
        {"y = exp(log(z))", 3 + 4 * I},
        {"y = sin(z - 3)", 27.28991719712775245L * I},
        {"y = cos(z - 3)", 27.30823283601648663L},
        {"y = tan(z - 3)", 0.999329299739067044L * I},
        {"y = tanh(z - 3)", 1.157821282349577583L * I},
        {"y = tanh(z * 1000)", 1},
        {"y = (z == 3) + 2 * (z != conj(z)) + 4 * !z + (z - 3 ? 8 : z)", 10},
    };
    for (int64_t k = 0; k < COUNT_OF(examples); k++) {
        describe_case("%s", examples[k].text);
        expect_success(blas_eval(gpu, examples[k].text, y, z));
        expect_near(y, 16, examples[k].value);
    }
}

TEST(a_text_is_known_by_its_characters_and_not_its_address) {
    blas_view(double) y = given(double, 1, 1, 6);
    char text[] = "y += 2";
    expect_success(blas_eval(gpu, text, y));
    text[2] = '*';
    expect_success(blas_eval(gpu, text, y));
    expect_values(y, 16);
}

/* meson.build makes this locale where it can. */
TEST(literals_have_a_point_in_any_locale) {
    if (!setlocale(LC_NUMERIC, "comma")) skip();
    const char point = *localeconv()->decimal_point;
    double y = 0;
    const cublasStatus_t status = blas_eval(gpu, "y = max(1,5) + 0.25 + 1.5e1", &y);
    (void)setlocale(LC_NUMERIC, "C");
    expect_success(status);
    assert_true(point == ',' && y == 20.25);
}
