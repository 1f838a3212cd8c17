/* blas_put and blas_get, on cases whose answers were worked out on paper. */
#include <complex.h>

#include "support/views.h"

TEST(a_host_view_may_be_at_8_mod_16) {
    struct {
        _Alignas(16) double padding;
        double _Complex from[2], to[2];
    } host = {0, {1 + I, 2}, {0, 0}};
    const blas_view_cdouble x = complex_vector(nan_matrix(TYPE_Z, 2, 1));
    expect_success(blas_put(gpu, x, blas_vector(host.from, 2, 1)));
    expect_success(blas_get(gpu, blas_adjoint(x), blas_vector(host.to, 2, 1)));
    expect_close(VECTOR(TYPE_Z, host.to[0], host.to[1]), VECTOR(TYPE_Z, 1 - I, 2));
}

TEST(arrays_and_transfers_move_an_odd_number_of_16_bit_elements) {
    const blas_bf16 host[9] = {{1}, {2}, {3}, {4}, {5}, {6}, {7}, {8}, {9}};
    const blas_bf16 wanted[10] = {{1}, {4}, {7}, {1}, {3}, {5}, {3}, {6}, {9}, {0}};
    blas_bf16 got[10] = {{0}};
    blas_array_bf16 A = {0};
    expect_success(blas_upload(gpu, &A, host, 3, 3));
    expect_success(blas_download(gpu, &A, got));
    assert_memory_equal(got, host, sizeof host);

    expect_success(blas_put(gpu, blas_row(A, 1), blas_vector(host, 3, 2)));
    expect_success(blas_get(gpu, A, blas_row_major(got, 3, 3, 0)));
    assert_memory_equal(got, wanted, sizeof wanted);
    expect_success(blas_free(gpu, &A));
}
