/* Dot products, norms, sums and iamax, on cases whose answers were worked out on paper. */
#include <complex.h>

#include "support/views.h"

TEST(a_complex_scalar_and_result_may_be_at_8_mod_16) {
    struct {
        _Alignas(16) double padding;
        double _Complex alpha, result;
    } host = {0, 2 * I, 0};
    expect_integer((int64_t)((uintptr_t)&host.result % 16), 8);
    const blas_view_cdouble x = complex_vector(VECTOR(TYPE_Z, 1, 2));
    expect_success(blas_vec_scal(gpu, host.alpha, x));
    expect_success(blas_vec_dot(gpu, x, x, &host.result));
    expect_close(VECTOR(TYPE_Z, host.result), VECTOR(TYPE_Z, -20));
}

TEST(dotc_conjugates_x_and_dot_does_not) {
    const blas_view_cdouble x = complex_vector(VECTOR(TYPE_Z, 1 + 2 * I, 3 - I)),
                            y = complex_vector(VECTOR(TYPE_Z, 2 - I, 1 + 4 * I));
    double _Complex dotc = 0, dot = 0, by_view = 0;
    expect_success(blas_vec_dotc(gpu, x, y, &dotc));
    expect_success(blas_vec_dot(gpu, x, y, &dot));
    expect_success(blas_vec_dot(gpu, blas_adjoint(x), y, &by_view));
    expect_close(VECTOR(TYPE_Z, dotc, dot, by_view),
                 VECTOR(TYPE_Z, -1 + 8 * I, 11 + 14 * I, -1 + 8 * I));
}

TEST(complex_asum_adds_the_parts_not_the_moduli) {
    const blas_view_cdouble x = complex_vector(VECTOR(TYPE_Z, 3 + 4 * I, 6));
    double sum = 0;
    expect_success(blas_vec_asum(gpu, x, &sum));
    expect_close(VECTOR(TYPE_D, sum), VECTOR(TYPE_D, 13));
}

TEST(iamax_counts_from_zero_and_gives_minus_one_when_empty) {
    const blas_view_double x = real_vector(VECTOR(TYPE_D, 1, -7, 3));
    int64_t index = 99;
    expect_success(blas_vec_iamax(gpu, x, &index));
    expect_integer(index, 1);
    expect_success(blas_vec_iamin(gpu, x, &index));
    expect_integer(index, 0);
    expect_success(blas_vec_iamax(gpu, blas_slice(x, 0, 0, 1), &index));
    expect_integer(index, -1);
}

TEST(a_reversed_vector_is_not_taken_for_an_empty_one) {
    const blas_view_double x = real_vector(VECTOR(TYPE_D, 3, 4)), back = blas_reversed(x);
    double norm = 0, sum = 0;
    int64_t index = 99;
    expect_success(blas_vec_nrm2(gpu, back, &norm));
    expect_success(blas_vec_asum(gpu, back, &sum));
    expect_success(blas_vec_iamax(gpu, back, &index));
    expect_success(blas_vec_scal(gpu, 2, back));
    expect_close(VECTOR(TYPE_D, norm, sum), normwise(VECTOR(TYPE_D, 5, 7), 2));
    expect_integer(index, 0);
    expect_contents(x.data, VECTOR(TYPE_D, 6, 8));
}
