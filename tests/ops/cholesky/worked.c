/* Cholesky and its solve, on cases whose answers were worked out on paper. */
#include <math.h>

#include "support/views.h"

TEST(a_cholesky_solve_with_the_other_triangle_is_refused) {
    const float a[] = {4, 2, 2, 3}, lower[] = {2, 1, 0, 1}, b[] = {6, 5};
    float x[2] = {0};
    blas_array_float A = {0}, B = {0};
    expect_success(blas_upload(gpu, &A, a, 2, 2) | blas_upload(gpu, &B, b, 2));
    expect_success(blas_mat_cholesky(gpu, blas_upper(A), NULL));
    expect_refused(blas_mat_cholesky_solve(gpu, A, B), "pass blas_upper(A)");
    expect_success(blas_mat_cholesky_solve(gpu, blas_transposed(A), B) | blas_download(gpu, &B, x));
    assert_true(fabsf(x[0] - 1) < 1e-6f && fabsf(x[1] - 1) < 1e-6f);

    /* Whatever is written next may be a factor in either triangle. */
    expect_success(blas_upload(gpu, &A, lower) | blas_mat_cholesky_solve(gpu, A, B));
    expect_success(blas_upload(gpu, &A, a) | blas_mat_cholesky(gpu, A, NULL));
    expect_refused(blas_mat_cholesky_solve(gpu, blas_upper(A), B), "pass blas_lower(A)");
    expect_success(blas_put(gpu, A, blas_row_major(lower, 2, 2, 0)));
    expect_success(blas_mat_cholesky_solve(gpu, blas_upper(A), B));
    expect_success(blas_free(gpu, &A) | blas_free(gpu, &B));
}
