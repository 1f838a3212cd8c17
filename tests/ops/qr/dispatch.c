/* Which kernels QR and least squares launch. */
#include "ops/common/dispatch.h"
#include "ops/common/launch_counts.h"

TEST(a_small_row_major_lstsq_takes_one_kernel_and_no_workspace) {
    blas_ctx *const ctx = context_with_limit(1);
    const blas_view_float A = blas_transposed(zeros(3, 3, 2)), B = blas_transposed(zeros(3, 3, 2));
    const blas_view_int info = unset_integers(2);
    EXPECT_LAUNCHES(ctx, blas_mat_lstsq(ctx, A, B, info), {"lstsq", 1});
    blas_destroy(ctx);
}

TEST(only_a_large_batch_of_medium_fits_keeps_its_columns_in_registers) {
    EXPECT_LAUNCHES(gpu,
                    blas_mat_lstsq(gpu, zeros(33, 33, 256), zeros(33, 1, 256), unset_integers(256)),
                    {"lstsq in registers", 1});
    EXPECT_LAUNCHES(gpu, blas_mat_lstsq(gpu, zeros(33, 33, 2), zeros(33, 1, 2), unset_integers(2)),
                    {"lstsq", 1});
}

TEST(a_small_qr_takes_one_kernel_and_no_workspace) {
    blas_ctx *const ctx = context_with_limit(1);
    const blas_view_float A = zeros(64, 64, 1), Q = zeros(64, 64, 1), R = zeros(64, 64, 1);
    EXPECT_LAUNCHES(ctx, blas_mat_qr(ctx, A, Q, R), {"qr", 1});
    blas_destroy(ctx);
}

TEST(a_tall_qr_takes_that_kernel_up_to_512_rows) {
    EXPECT_KERNEL("qr", blas_mat_qr(gpu, zeros(512, 4, 1), NULL, zeros(4, 4, 1)));
    EXPECT_LAUNCHES(gpu, blas_mat_qr(gpu, zeros(513, 4, 1), NULL, zeros(4, 4, 1)),
                    {"qr factor tile", 2}, {"find largest", 1}, {"extract r", 1});
}

/* The first of the two panels has two levels. Each level is applied once to form Q, and those of
 * the first panel also to the last column. */
TEST(the_tiled_qr_launches_once_for_each_level_of_each_panel_whatever_the_count) {
    EXPECT_LAUNCHES(gpu, blas_mat_qr(gpu, zeros(257, 33, 3), zeros(257, 33, 3), zeros(33, 33, 3)),
                    {"qr factor tile", 3}, {"qr apply tile", 5}, {"find largest", 1},
                    {"extract r", 1});
}

NO_LOOP_IN_SOLVER(mat_lstsq, o->A, o->y, o->info)
