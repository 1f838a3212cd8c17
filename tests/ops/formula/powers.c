/* pow is exact whenever its result is representable. */
#include "literals.h"

enum { MOST_POWERS = 4000 };

typedef struct {
    exact base[MOST_POWERS], exponent[MOST_POWERS], power[MOST_POWERS];
    int64_t count;
    element_type type;
} table;

static void add(table *t, exact base, long double exponent, exact power) {
    if (nearest(t->type, base) != base || nearest(t->type, power) != power) return;
    assert_true(t->count < MOST_POWERS);
    t->base[t->count] = base;
    t->exponent[t->count] = exponent;
    t->power[t->count++] = power;
}

/* By products in long double, which are exact while the odd part stays within 2^60. */
static void add_powers(table *t, exact odd, int32_t shift) {
    exact power = 1;
    for (int32_t n = 0; cabsl(power) < 0x1p60L && n < 60; n++, power *= odd)
        add(t, odd * ldexpl(1, shift), n, power * ldexpl(1, n * shift));
}

static table *powers_in(element_type type) {
    table *const t = test_memory(sizeof *t);
    t->type = type;
    for (int32_t odd = -15; odd <= 15; odd += 2)
        for (int32_t shift = -5; shift <= 5; shift += 5) add_powers(t, odd, shift);
    for (int32_t n = -1074; n<1024; n += n> - 160 && n < 130 ? 1 : 17)
        add(t, -2, n, ldexpl(n % 2 ? -1 : 1, n));
    add(t, -1, 8388607, -1);
    add(t, 0, 3, 0);
    add(t, 0, 0, 1);
    if (formats[type].family == REAL) {
        add(t, 9, 0.5, 3);
        add(t, 6561, 0.625, 243);
        add(t, 0x1p-148, -0.25, 0x1p37);
        return t;
    }
    const exact bases[] = {
        1 + I, 2 - I, -3 + 2 * I, 5 + 12 * I, 3 * I, 4097 + 4096 * I, 0x1p27 + 1 + 0x1p27 * I};
    for (int64_t k = 0; k < COUNT_OF(bases); k++) add_powers(t, bases[k], k % 2 ? -3 : 0);
    add(t, 0x1p63 * (2 + I), 2, 0x1p126 * (3 + 4 * I));
    add(t, 0x1p61 * (8 + 3 * I), 2,
        0x1p122 * (55 + 48 * I)); /* a float's square of 2^64 overflows */
    add(t, 1 + I, -3, -0.25 - 0.25 * I);
    add(t, 1 + I, -298, -0x1p-149 * I);
    add(t, I, 8388607, -I);
    add(t, I, -0x1p100, 1);
    add(t, 0x1p100 + 0x1p-100 * I, 1, 0x1p100 + 0x1p-100 * I);
    return t;
}

#define EXPECT_EXACT_POWERS(T, Exponent)                                                           \
    do {                                                                                           \
        const table *const t = powers_in(TYPE_AT((T *)0));                                         \
        const int64_t count = t->count;                                                            \
        blas_view(T) x = blas_vector((T *)placed(t->type, count, t->base, count), count, 1);       \
        blas_view(Exponent) n = blas_vector(                                                       \
            (Exponent *)placed(TYPE_AT((Exponent *)0), count, t->exponent, count), count, 1);      \
        expect_success(blas_eval(gpu, "x = pow(x, n)", x, n));                                     \
        expect_near_at(HERE, t->type, x.data, count, 0, t->power, count);                          \
    } while (0)

TEST(real_powers_are_exact) {
    EXPECT_EXACT_POWERS(float, float);
    EXPECT_EXACT_POWERS(double, double);
}

TEST(complex_powers_are_exact) {
    EXPECT_EXACT_POWERS(cuComplex, float);
    EXPECT_EXACT_POWERS(cuDoubleComplex, cuDoubleComplex);
}

TEST(powers_with_literal_exponents_are_exact) {
    blas_view(cuDoubleComplex) z = given(cuDoubleComplex, 3, 1, -3, 0, INFINITY),
                               w = given(cuDoubleComplex, 1, 1, 2 * I);
    int three = 0, many = 0;
    expect_success(blas_eval(gpu, "z = pow(z, 2)", z));
    expect_values(z, 9, 0, INFINITY);
    expect_success(blas_eval(
        gpu, "three = pow(3, 1); many = pow(2, 11); w = pow(w, -3) + pow(-2, complex(3, 0))",
        &three, &many, w));
    assert_true(three == 3 && many == 2048);
    expect_values(w, -8 + 0.125 * I);
}

TEST(a_power_of_integers_is_exact_in_64_bits) {
    blas_view(int64_t) k = given(int64_t, 8, 1, 3, -7, 3, -2, 2, INT64_MAX - 24, 5, -1),
                       n = given(int64_t, 8, 1, 39, 21, 40, 63, 63, 1, -1, 1001);
    expect_success(blas_eval(gpu, "k = pow(k, n)", k, n));
    expect_values(k, 4052555153018976267, -558545864083284007, INT64_MAX, INT64_MIN, INT64_MAX,
                  INT64_MAX - 24, 0, -1);
}

TEST(integer_arithmetic_on_powers_is_exact_in_64_bits) {
    int64_t negated = 0, sum = 0, halved = 0, saturated = 0;
    int digit = 0;
    expect_success(blas_eval(gpu,
                             "digit = pow(7, 22) % 10; negated = -pow(3, 39);"
                             "sum = 2 * pow(3, 39) - pow(3, 38) + 1; halved = 6 * pow(2, -1);"
                             "saturated = 3 * pow(3, 39)",
                             &digit, &negated, &sum, &halved, &saturated));
    assert_true(digit == 9 && negated == -4052555153018976267 && sum == 6754258588364960446);
    assert_true(halved == 3 && saturated == INT64_MAX);
}

TEST(a_high_complex_power_loses_no_accuracy) {
    const exact base = 0.6F + 0.8F * I;
    blas_view(cuComplex) z = given(cuComplex, 2, 1, 0.6F + 0.8F * I);
    blas_view(int) n = given(int, 2, 1, 100000, -100000);
    expect_success(blas_eval(gpu, "z = pow(z, n)", z, n));
    expect_near(z, 4, cpowl(base, 100000), cpowl(base, -100000));
}
