/* Where a float formula computes in double, and how often a value is rounded. */
#include "literals.h"

TEST(integers_and_numbers_stay_in_double_until_they_meet_floats) {
    blas_view(float) y = blank(float, 1, 1), u = given(float, 1, 1, 1), v = blank(float, 1, 1);
    blas_view(cuComplex) z = given(cuComplex, 1, 1, I);
    blas_view(int) t = given(int, 1, 1, 1700000060);
    blas_view(uint8_t) late = given(uint8_t, 1, 1, 1);
    const double t0 = 1.7e9, b = 0.99999999;
    const double _Complex c = 1 + 0x1p-30 + I;
    expect_success(blas_eval(gpu,
                             "y = t - t0; u /= 1 - b; z *= c - 1;"
                             "let s = y > 0 ? t + late + row() + 0.5 : 0; v = s - t0",
                             y, u, v, z, t, late, t0, b, c));
    expect_values(y, 60);
    expect_values(u, 1e8);
    expect_values(v, 61.5);
    expect_values(z, -1 + 0x1p-30 * I);
}

TEST(floats_in_one_statement_do_not_narrow_another) {
    blas_view(int) k = given(int, 2, 1, 33554434, 33554438);
    blas_view(float) x = given(float, 2, 1, 1, 2);
    double mean = 0, third = 0;
    int64_t back = 0;
    expect_success(
        blas_eval(gpu, "k = k / 2; x = 2 * x; mean = mean(k) + 1; third = 1 / 3; back = mean * 3",
                  k, x, &mean, &third, &back));
    expect_values(k, 16777217, 16777219);
    assert_true(mean == 16777219 && third == 1.0 / 3 && back == 50331657);
}

TEST(short_integers_and_comparisons_do_not_narrow_a_wide_output) {
    blas_view(int) k = given(int, 1, 1, 1700000060), sum = blank(int, 1, 1);
    blas_view(int16_t) s = given(int16_t, 1, 1, 60);
    blas_view(float) x = given(float, 1, 1, 1);
    const double t0 = 1.7e9;
    double total = 0;
    int64_t named = 0;
    expect_success(blas_eval(gpu,
                             "let t = s + t0; x = 2 * x; named = t + 1; sum = s + t0;"
                             "total = sum(s + t0); k = k + (x > 0) / 1 + (x > 0) * 0.5",
                             k, sum, s, x, t0, &total, &named));
    expect_values(sum, 1700000060);
    expect_values(k, 1700000061);
    assert_true(total == 1700000060 && named == 1700000061);
}

TEST(short_integers_and_comparisons_do_not_narrow_an_int_array) {
    blas_view(int) k = given(int, 1, 1, 1700000060);
    blas_view(uint8_t) s = given(uint8_t, 1, 1, 3);
    blas_view(float) x = given(float, 1, 1, 1), y = blank(float, 1, 1);
    blas_view(cuComplex) z = blank(cuComplex, 1, 1);
    expect_success(blas_eval(gpu,
                             "y = (x < 0 ? s / 2 : k) - 1.7e9; x = k + (x > 0) * 0.5 - 1.7e9;"
                             "z = complex(s, 1) + k - 1.7e9",
                             k, s, x, y, z));
    expect_values(x, 60.5);
    expect_values(y, 60);
    expect_values(z, 63 + I);
}

/* Each lies just above a tie, onto which a float on the way would round it. */
TEST(a_number_is_rounded_once) {
    blas_view(blas_half) h = blank(blas_half, 1, 1), chosen = blank(blas_half, 1, 1);
    blas_view(blas_bf16) b = blank(blas_bf16, 1, 1);
    blas_view(float) s = given(float, 1, 1, 1);
    const double v = 1 + 0x1p-11 + 0x1p-40;
    expect_success(blas_eval(gpu,
                             "h = v; chosen = h > 0 ? -v : 2; b = 1 + 1 / 256 + 1e-12;"
                             "s *= 1.00000005960464477539062500001",
                             h, chosen, b, s, v));
    expect_values(h, 1 + 0x1p-10);
    expect_values(chosen, -1 - 0x1p-10);
    expect_values(b, 1 + 0x1p-7);
    expect_values(s, 1 + 0x1p-23);
}

#define ODD 2736.1001F /* the float sum of three is inexact */

TEST(the_mean_of_equal_values_is_that_value) {
    blas_view(float) x = given(float, 4, 3, ODD, ODD, ODD, 3e38F, 3e38F, 3e38F, 0x1p-149, 0x1p-149,
                               0x1p-149, -INFINITY),
                     m = blank(float, 4, 1);
    expect_success(blas_eval(
        gpu, "m = row_mean(x); let d = x - m; x = d * rsqrt(row_mean(d * d) + 1e-5)", x, m));
    expect_values(m, ODD, 3e38F, 0x1p-149, -INFINITY);
    expect_values(x, 0, 0, 0, 0, 0, 0, 0, 0, 0, NAN, NAN, NAN);

    /* Here later passes read the means. */
    blas_view(cuComplex) z = given(cuComplex, 3, 3, ODD + 3e38F * I);
    blas_view(blas_bf16) b = given(blas_bf16, 3, 3, 0x1.fep127);
    expect_success(blas_eval(
        gpu, "z = (z == row_mean(z)) + (z == col_mean(z)) + (z == mean(z)); L = col_mean(L)", z,
        blas_as("L", blas_lower(b))));
    expect_values(z, 3, 3, 3, 3, 3, 3, 3, 3, 3);
    const exact most = 0x1.fep127;
    expect_values(b, most, most, most, most, most, most, most, most, most);
}
