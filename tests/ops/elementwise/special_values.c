/* Elementwise calls on infinities, signed zeros and the ends of the range, where cuBLAS or
 * OpenBLAS alone would give a wrong answer. */
#include <complex.h>
#include <inttypes.h>
#include <math.h>

#include "support/typed_views.h"

#if ELEMENT_IS_COMPLEX
static element quotient(element x, element y) {
    const blas_view(element) out = filled(1, 1, 7);
    expect_success(blas_vec_div(gpu, filled(1, 1, x), filled(1, 1, y), out));
    return *fetched(out);
}

TEST(complex_division_neither_overflows_nor_underflows_on_the_way) {
    const long double large = ldexpl(1, ilogbl(largest_of(REAL))), small = smallest_of(REAL);
    expect_number(quotient(number_of(large / 2, 0), number_of(large, large)), 0.25L - 0.25L * I);
    expect_number(quotient(number_of(large, large), 1 + I), large);
    expect_number(quotient(number_of(large, large), number_of(large, -large)), I);
    expect_number(quotient(number_of(5 * small, 0), number_of(2 * small, small)), 2 - I);
    expect_number(quotient(1 + I, number_of(INFINITY, INFINITY)), 0);
}

TEST(a_real_scalar_leaves_the_parts_of_a_complex_number_apart) {
    const element x = number_of(1, INFINITY), twice = number_of(2, INFINITY);
    for (int64_t n = 3; n < 1 << 21; n = n * 800)
        for (int64_t step = 1; step <= 2; step++) {
            describe_case("n = %" PRId64 ", step %" PRId64, n, step);
            const blas_view(element) a = filled(n, 1, x), b = filled(n, 1, 1), c = filled(n, 1, 1);
            const blas_view(element) u = blas_slice(a, 0, n / step, step),
                                     v = blas_slice(b, 0, n / step, step);
            expect_success(blas_vec_axpy(gpu, 3, u, v));
            expect_number(*fetched(b), number_of(4, INFINITY));
            expect_success(blas_vec_scal(gpu, 2, u));
            expect_number(*fetched(a), twice);
            expect_success(blas_vec_rot(gpu, u, blas_slice(c, 0, n / step, step), 2, 3));
            expect_number(*fetched(a), number_of(7, INFINITY));
            expect_number(*fetched(c), number_of(-4, -INFINITY));
        }

    describe_case("geam, and a vector of reals");
    const blas_view(element) A = filled(2, 2, x), C = filled(2, 2, 0);
    expect_success(blas_mat_geam(gpu, 2, blas_transposed(A), 3, filled(2, 2, 1), C));
    expect_number(fetched(C)[1], number_of(5, INFINITY));
    const real two[] = {2, 2, 2, 2};
    expect_success(blas_vec_mul(
        gpu, blas_flat(A), blas_vector((real *)place_bytes(two, sizeof two), 4, 1), blas_flat(C)));
    expect_number(fetched(C)[3], twice);
}
#endif

TEST(a_copy_a_fill_and_a_product_keep_the_sign_of_zero) {
    const blas_view(element) x = filled(2, 1, 1), y = filled(2, 1, 1);
    expect_success(blas_vec_fill(gpu, -0.0, x));
    expect_success(blas_vec_copy(gpu, blas_reversed(x), y));
    expect_success(blas_vec_scal(gpu, 2, y));
    assert_true(signbit(creall(*fetched(y))));
}

#ifdef ELEMENT_S
/* In float it is infinite. */
TEST(a_scalar_by_value_is_rounded_to_the_operands_precision_on_every_path) {
    const blas_view(element) x = filled(2, 1, 0x1p-20F), y = filled(2, 1, 0), z = filled(2, 1, 0);
    expect_success(blas_vec_axpy(gpu, 0x1p130, x, y));
    expect_success(
        blas_mat_geam(gpu, 0x1p130, blas_rows(x), filled(2, 1, 1), blas_rows(z), blas_rows(z)));
    expect_number(*fetched(y), INFINITY);
    expect_number(*fetched(z), INFINITY);
}

TEST(a_16_bit_fill_rounds_once) {
    const uint16_t zeros[2] = {0};
    void *const p = place_bytes(zeros, sizeof zeros);
    expect_success(blas_vec_fill(gpu, 1 + 0x1p-11 + 0x1p-30, blas_vector((blas_half *)p, 1, 1)));
    expect_success(blas_vec_fill(gpu, 1 + 0x1p-8 + 0x1p-30, blas_vector((blas_bf16 *)p + 1, 1, 1)));
    const uint16_t *const bits = fetch_bytes(p);
    expect_integer(bits[0], 0x3c01);
    expect_integer(bits[1], 0x3f81);
}
#endif
