/* Under a memory limit, a batch falls back to the path that needs the least workspace. */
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
