/* trmm and trsm with one scalar for each matrix of a batch. */
#include "support/views.h"

TEST(a_triangular_call_with_a_scalar_for_each_matrix_fails_before_it_scales) {
    blas_ctx *const ctx = context_with_limit(64);
    const matrix a = dominant_matrix(TYPE_D, 65), b = random_matrix(TYPE_D, 65, 4);
    const blas_view_double A = blas_lower(real_matrix(BLAS_COL_MAJOR, a)),
                           alpha = real_vector(VECTOR(TYPE_D, 2, 2)),
                           B = blas_batch(
                               blas_col_major((double *)place(b, as_matrix(65)), 65, 2, 0), 2, 130);
    expect_failure(ctx, CUBLAS_STATUS_ALLOC_FAILED,
                   blas_mat_trmm(ctx, CUBLAS_SIDE_LEFT, alpha, A, B), "limit");
    expect_failure(ctx, CUBLAS_STATUS_ALLOC_FAILED,
                   blas_mat_trsm(ctx, CUBLAS_SIDE_LEFT, alpha, A, B), "limit");
    blas_destroy(ctx);
    expect_rest_unchanged();
}

/* alpha B alone would overflow. */
TEST(trmm_multiplies_by_the_scalar_of_each_matrix_last) {
    const blas_view_double A = blas_lower(
                               real_matrix(BLAS_COL_MAJOR, MATRIX(TYPE_D, 1, 1, 0x1p-600))),
                           b = real_vector(VECTOR(TYPE_D, 0x1p600, 0x1p600)),
                           alpha = real_vector(VECTOR(TYPE_D, 0x1p500, 2));
    expect_success(blas_mat_trmm(gpu, CUBLAS_SIDE_LEFT, alpha, A, blas_rows(b)));
    expect_contents(b.data, VECTOR(TYPE_D, 0x1p500, 2));
}
