/* Which kernels index-add launches. */
#include "ops/common/dispatch.h"

/* Every index is 0. */
static cublasStatus_t add(blas_ctx *ctx, blas_view_float A, int64_t b_rows) {
    const blas_view_int index = blas_vector((int *)(void *)zeros(A.rows, 1, 1).data, A.rows, 1);
    return blas_mat_index_add(ctx, 1, A, index, zeros(b_rows, A.cols, 1));
}

#define EXPECT_SORTS_AND_SUMS(a_rows, b_rows, sorts, sums)                                         \
    EXPECT_LAUNCHES(gpu, add(gpu, zeros(a_rows, 1, 1), b_rows), {"index-add sort", sorts},         \
                    {"index-add sum", sums})

TEST(the_sum_has_fix_ups_until_one_chunk_is_left) {
    /* A call that has to compile a later kernel repeats its earlier launches. */
    expect_success(add(gpu, zeros(17, 1, 1), 3));
    EXPECT_SORTS_AND_SUMS(16, 3, 1, 1);
    EXPECT_SORTS_AND_SUMS(17, 3, 1, 2);
    EXPECT_SORTS_AND_SUMS(128, 3, 1, 2);
    EXPECT_SORTS_AND_SUMS(129, 3, 1, 3);
}

TEST(the_sort_takes_one_launch_up_to_4096_rows_and_then_two_for_each_byte_of_a_key) {
    EXPECT_SORTS_AND_SUMS(4096, 256, 1, 4);
    EXPECT_SORTS_AND_SUMS(4097, 255, 2, 4);
    EXPECT_SORTS_AND_SUMS(4097, 256, 4, 4);
}

/* The copy may be cuBLAS's, so it shows only as workspace. */
static size_t workspace_of(const blas_ctx *ctx) {
    size_t bytes = 0;
    for (size_t i = 0; i < ctx->workspace.handles.count; i++)
        bytes += tgblas_allocation_of(tgblas_handles_in(&ctx->workspace.handles)[i]).capacity;
    return bytes;
}

TEST(a_column_major_a_of_8_mib_is_copied_if_there_is_room_after_the_other_workspace) {
    const size_t large = (size_t)8 << 20U;
    const blas_view_float A = zeros(2048, 1024, 1);
    blas_ctx *ctx = context_with_limit(0);
    expect_success_on(ctx, add(ctx, blas_block(A, 0, 0, 2047, 1024), 3));
    assert_true(workspace_of(ctx) < large / 2);
    expect_success_on(ctx, add(ctx, A, 3));
    assert_true(workspace_of(ctx) > large);
    blas_destroy(ctx);

    ctx = context_with_limit(large + 1024);
    expect_success_on(ctx, add(ctx, A, 3));
    expect_success(blas_destroy(ctx));
}
