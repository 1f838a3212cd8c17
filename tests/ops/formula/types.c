/* How types are promoted and stored, with values worked out on paper. */
#include "literals.h"

TEST(integers_compute_in_64_bits_and_wrap) {
    blas_view(uint8_t) u = given(uint8_t, 2, 1, 255, 0);
    blas_view(int) i = given(int, 2, 1, INT32_MAX, INT32_MIN);
    blas_view(int64_t) y = blank(int64_t, 2, 1), x = given(int64_t, 2, 1, INT64_MAX, INT64_MIN);
    expect_success(blas_eval(gpu, "y = (u - 1) * i", y, u, i));
    expect_values(y, 545460846338, 2147483648);
    expect_success(blas_eval(gpu, "y = x + 1", y, x));
    expect_values(y, INT64_MIN, INT64_MIN + 1);
    expect_success(blas_eval(gpu, "y = div(x, -1) + x % -1", y, x));
    expect_values(y, -INT64_MAX, INT64_MIN);
    expect_success(blas_eval(gpu, "y = abs(-x)", y, x));
    expect_values(y, INT64_MAX, INT64_MIN);
    expect_success(blas_eval(gpu, "y = sum(x * 0 + 9223372036854775807)", y, x));
    expect_values(y, -2, -2);
    expect_success(blas_check(gpu));
}

TEST(integers_stay_integers) {
    const int64_t odd = 9007199254740993; /* no double */
    blas_view(int64_t) x = given(int64_t, 2, 1, odd - 1, odd), y = blank(int64_t, 2, 1);
    expect_success(
        blas_eval(gpu, "y = min(max(round(ceil(floor(abs(x)))), 0), odd) + (x == odd) + argmax(x)",
                  x, y, odd));
    expect_values(y, odd, odd + 2);
    expect_success(blas_eval(gpu, "y = sum(x) - min(x) - max(x) + x", x, y));
    expect_values(y, odd - 1, odd);
}

TEST(division_never_truncates_and_div_does) {
    blas_view(int) x = given(int, 2, 1, 7, -7);
    blas_view(double) y = blank(double, 2, 1);
    expect_success(blas_eval(gpu, "y = x / 2 + 10 * div(x, 2) + mean(x > 0)", x, y));
    expect_values(y, 34, -33);
    expect_success(blas_eval(gpu, "y = x / 0", x, y));
    expect_values(y, INFINITY, -INFINITY);
    expect_success(blas_eval(gpu, "x /= 2", x));
    expect_values(x, 3, -3);
    expect_success(blas_check(gpu));
}

TEST(an_integer_divisor_of_zero_gives_zero_and_fails_the_next_check) {
    blas_view(int) x = given(int, 2, 1, 0, 4), y = blank(int, 2, 1);
    expect_success(blas_eval(gpu, "y = 1 + div(9, x)", x, y));
    expect_device_error();
    expect_values(y, 1, 3);
    expect_success(blas_eval(gpu, "y = 1 + 9 % x", x, y));
    expect_device_error();
    expect_values(y, 1, 2);
    expect_success(blas_eval(gpu, "y = 9 % 0", y));
    expect_device_error();
    expect_values(y, 0, 0);
}

/* 1 + 2^-30 is a double, but no float. */
#define KEPT "(1 + x / 1073741824.0 > 1)"

TEST(precision_is_that_of_the_widest_floating_array_or_view) {
    blas_view(int16_t) x = given(int16_t, 1, 1, 1), y = blank(int16_t, 1, 1);
    blas_view(float) s = given(float, 1, 1, 0);
    blas_view(double) d = blank(double, 1, 1);
    blas_view(cuDoubleComplex) z = given(cuDoubleComplex, 1, 1, 0);
    expect_success(blas_eval(gpu, "y = " KEPT, x, y));
    expect_values(y, 1);
    expect_success(blas_eval(gpu, "y = s + " KEPT, x, y, s));
    expect_values(y, 0);
    expect_success(blas_eval(gpu, "y = s + " KEPT "; d = 0", x, y, s, d));
    expect_values(y, 1);
    expect_success(blas_eval(gpu, "y = s + abs(z) + " KEPT, x, y, s, z));
    expect_values(y, 1);
}

TEST(numbers_and_host_pointers_do_not_widen_the_precision) {
    blas_view(float) s = given(float, 1, 1, 1);
    const double x = 1;
    double y = 99, tenth = 99;
    expect_success(
        blas_eval(gpu, "y = s + x / 1073741824.0 > 1; tenth = s * 0.1", x, &y, s, &tenth));
    assert_true(y == 0 && tenth == (double)0.1F);
    const float narrow = 0;
    expect_success(blas_eval(gpu, "y = narrow + " KEPT, x, &y, narrow));
    assert_true(y == 1);
}

TEST(sixteen_bit_numbers_compute_in_float) {
    blas_view(blas_half) h = given(blas_half, 1, 1, 2048);
    blas_view(blas_bf16) b = given(blas_bf16, 1, 1, 256);
    expect_success(blas_eval(
        gpu, "h = (h * h + 1) - h * h; b = (b + 1) - b + ((b * b * b + 1) - b * b * b)", h, b));
    expect_values(h, 1);
    expect_values(b, 1);
}

/* Each lies just above a tie, and a float or a double on the way would round it onto the tie. */
TEST(a_store_rounds_once) {
    blas_view(double) x = given(double, 2, 1, 1 + 0x1p-11 + 0x1p-40, 1 + 0x1p-8 + 0x1p-40);
    blas_view(blas_half) h = blank(blas_half, 1, 1);
    blas_view(blas_bf16) b = blank(blas_bf16, 1, 1);
    blas_view(float) s = blank(float, 1, 1);
    const int64_t m = 0x1000001000000001, n = 0x1010000000000001;
    expect_success(blas_eval(gpu, "h = x[0]; b = x[1]; s = m", x, h, b, s, m));
    expect_values(h, 1 + 0x1p-10);
    expect_values(b, 1 + 0x1p-7);
    expect_values(s, 0x1.000002p60);
    expect_success(blas_eval(gpu, "b = n", b, n));
    expect_values(b, 0x1.02p60);
}

TEST(a_later_statement_reads_what_was_stored) {
    blas_view(int8_t) i = blank(int8_t, 2, 1);
    blas_view(blas_bf16) b = blank(blas_bf16, 2, 1);
    blas_view(float) x = given(float, 2, 1, 2.5, 257);
    expect_success(blas_eval(gpu, "i = x; b = x; x = 1000 * i + b", i, b, x));
    expect_values(x, 2002.5, 127256);
}

#define EXPECT_SATURATION(T, least, most)                                                          \
    do {                                                                                           \
        blas_view(T) y = blank(T, 7, 1), z = blank(T, 3, 1);                                       \
        expect_success(blas_eval(gpu, "y = x; z = i", x, y, i, z));                                \
        expect_values(y, 2, (least) ? -2 : 0, 0, most, least, most, least);                        \
        expect_values(z, 100, most, least);                                                        \
    } while (0)

TEST(a_store_into_an_integer_truncates_and_saturates) {
    blas_view(float) x = given(float, 7, 1, 2.9, -2.9, NAN, 0x1p63, -1e30, INFINITY, -INFINITY);
    blas_view(int64_t) i = given(int64_t, 3, 1, 100, INT64_MAX, INT64_MIN);
    EXPECT_SATURATION(int8_t, -128, 127);
    EXPECT_SATURATION(uint8_t, 0, 255);
    EXPECT_SATURATION(int16_t, -32768, 32767);
    EXPECT_SATURATION(uint16_t, 0, 65535);
    EXPECT_SATURATION(int, INT32_MIN, INT32_MAX);
    EXPECT_SATURATION(int64_t, INT64_MIN, INT64_MAX);
}

TEST(a_zero_factor_still_reads) {
    blas_view(float) x = given(float, 3, 1, NAN, INFINITY, 1);
    expect_success(blas_eval(gpu, "x = zero * x", x, blas_as("zero", 0)));
    expect_values(x, NAN, NAN, 0);
}

TEST(a_product_is_rounded_before_it_is_added) {
    blas_view(float) x = given(float, 1, 1, 1 + 0x1p-12);
    expect_success(blas_eval(gpu, "x = x * x - 1", x));
    expect_values(x, 0x1p-11);
}

TEST(an_adjoint_view_is_read_conjugated_and_cannot_be_written) {
    blas_view(cuComplex) z = blas_adjoint(given(cuComplex, 1, 2, 1 + 2 * I, 3 + 4 * I)),
                         y = blank(cuComplex, 2, 1);
    expect_success(blas_eval(gpu, "y = z + imag(z[1 - row()])", y, z));
    expect_values(y, -3 - 2 * I, 1 - 4 * I);
    expect_refused(blas_eval(gpu, "z = y", y, z), "conjugated");
    expect_rest_unchanged();
}

TEST(an_integer_is_converted_before_it_is_subtracted_from_a_complex_number) {
    blas_view(cuComplex) z = given(cuComplex, 1, 1, I);
    const int64_t n = INT64_MIN;
    expect_success(blas_eval(gpu, "z -= n", z, n));
    expect_values(z, 0x1p63 + I);
}

TEST(a_line_divided_by_its_own_value_is_one_at_both_ends_of_the_range) {
    blas_view(float) x = given(float, 3, 2, 1.17528388e-38f, 1.17528388e-38f, 3e38f, 3e38f, 1e-45f);
    expect_success(blas_eval(gpu, "x /= row_max(x)", x));
    expect_values(x, 1, 1, 1, 1, 1, 1);
}

TEST(complex_functions_keep_what_is_small_beside_what_is_large) {
    blas_view(cuComplex) z = given(cuComplex, 1, 1, 1e-10f + 100 * I),
                         u = given(cuComplex, 1, 1, 1 + 0x1p-13 * I);
    blas_view(float) y = blank(float, 1, 1), v = blank(float, 1, 1);
    expect_success(blas_eval(gpu, "y = real(sin(z)); v = real(log(u))", y, z, v, u));
    expect_near(y, 8, 1.3440586e33);
    expect_near(v, 8, 0x1p-27);
}
