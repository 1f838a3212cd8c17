/* Which kernels top-k launches. */
#include "ops/common/dispatch.h"

static cublasStatus_t topk(blas_ctx *ctx, blas_view_float A, int64_t k) {
    return blas_mat_topk(ctx, BLAS_LARGEST, A, zeros(A.rows, k, A.count), NULL);
}

static blas_view_float by_rows(int64_t rows, int64_t cols, int64_t count) {
    return blas_transposed(zeros(cols, rows, count));
}

TEST(insertion_takes_16_rows_for_each_column_and_k_up_to_32) {
    EXPECT_KERNEL("topk insertion", topk(gpu, by_rows(48, 3, 1), 2));
    EXPECT_KERNEL("topk bitonic", topk(gpu, by_rows(47, 3, 1), 2));
    EXPECT_KERNEL("topk insertion", topk(gpu, by_rows(528, 33, 1), 32));
    EXPECT_KERNEL("topk bitonic", topk(gpu, by_rows(528, 33, 1), 33));
}

TEST(the_rows_of_a_whole_batch_count) {
    EXPECT_KERNEL("topk insertion", topk(gpu, by_rows(1, 3, 48), 2));
    EXPECT_KERNEL("topk bitonic", topk(gpu, by_rows(1, 3, 47), 2));
}

TEST(insertion_takes_a_column_major_matrix_of_8192_rows_at_any_width) {
    EXPECT_KERNEL("topk insertion", topk(gpu, zeros(8192, 513, 1), 2));
    EXPECT_KERNEL("topk bitonic", topk(gpu, zeros(8191, 513, 1), 2));
}

TEST(a_row_is_split_from_four_tiles_on_and_only_then_needs_workspace) {
    blas_ctx *const ctx = context_with_limit(1);
    EXPECT_LAUNCHES(ctx, topk(ctx, by_rows(48, 3, 1), 2), {"topk insertion", 1});
    EXPECT_LAUNCHES(ctx, topk(ctx, by_rows(2, 768, 1), 2), {"topk bitonic", 1});
    blas_destroy(ctx);
    EXPECT_LAUNCHES(gpu, topk(gpu, by_rows(2, 769, 1), 2), {"topk bitonic", 2});
    EXPECT_LAUNCHES(gpu, topk(gpu, by_rows(1, 12288, 1), 32), {"topk bitonic", 2});
    EXPECT_LAUNCHES(gpu, topk(gpu, by_rows(1, 13312, 1), 32), {"topk bitonic", 3});
}
