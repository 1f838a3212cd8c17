/* Batches under a memory limit: a faster route gives way, and a failure changes nothing. */
#include "support/views.h"

enum { SIDE = 40, COUNT = 4, BYTES = sizeof(double) * SIDE * SIDE * COUNT };

/* Matrices side by side, of which every `step`th row counts. */
static blas_view_double batch_of(matrix all, int64_t step) {
    double *const p = place(all, as_matrix(all.rows));
    return blas_every(blas_batch(blas_col_major(p, all.rows, SIDE, 0), COUNT, all.rows * SIDE),
                      step, 1);
}

static blas_view_double random_batch(int64_t step) {
    return batch_of(random_matrix(TYPE_D, step * SIDE, (int64_t)SIDE * COUNT), step);
}

TEST(room_for_one_copy_is_enough_for_a_batch_of_symm_or_syrk) {
    blas_ctx *const ctx = context_with_limit(BYTES);
    const blas_view_double tight = random_batch(1), strided = random_batch(2), C = random_batch(1);
    const blas_view_double alpha = real_vector(VECTOR(TYPE_D, 2));
    expect_success_on(ctx, blas_mat_symm(ctx, CUBLAS_SIDE_LEFT, 1, tight, strided, 0, C));
    expect_success_on(ctx, blas_mat_symm(ctx, CUBLAS_SIDE_RIGHT, 1, tight, C, 0, strided));
    expect_success_on(ctx, blas_mat_symm(ctx, CUBLAS_SIDE_LEFT, alpha, tight, tight, 0, C));
    expect_success_on(ctx, blas_mat_syrk(ctx, 1, strided, 0, C));
    blas_destroy(ctx);
}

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
