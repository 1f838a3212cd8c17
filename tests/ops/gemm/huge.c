/* A matrix of more than 2^31 elements. */
#include "support/arrays.h"

/* A is ones, but for a last entry of 1001. Every sum is an integer that a float holds exactly. */
TEST(gemv_and_gemm_reach_entries_past_two_to_the_31st) {
    enum { M = 1 << 16, N = (1 << 15) + 8 };
    blas_ctx *const ctx = blas_create(NULL);
    blas_array(float) A = {0}, ones = {0}, out = {0};
    if (blas_resize(ctx, &A, M, N) == CUBLAS_STATUS_ALLOC_FAILED) {
        blas_destroy(ctx);
        skip();
        return;
    }
    blas_resize(ctx, &ones, M, 2);
    blas_resize(ctx, &out, M, 2);
    blas_vec_fill(ctx, 1, blas_flat(ones));
    blas_vec_fill(ctx, 1, blas_flat(A));
    blas_vec_fill(ctx, 1001, blas_block(A, M - 1, N - 1, 1, 1));
    expect_success_on(ctx, blas_check(ctx));
    const blas_view_float short_ones = blas_block(ones, 0, 0, N, 2);

    describe_case("gemv");
    expect_success_on(ctx, blas_mat_gemv(ctx, 1, A, blas_col(short_ones, 0), 0, blas_col(out, 0)));
    expect_entry(ctx, out, 0, 0, N);
    expect_entry(ctx, out, M - 1, 0, N + 1000);

    describe_case("gemv with a transpose");
    expect_success_on(ctx, blas_mat_gemv(ctx, 1, blas_transposed(A), blas_col(ones, 0), 0,
                                         blas_block(out, 0, 0, N, 1)));
    expect_entry(ctx, out, 0, 0, M);
    expect_entry(ctx, out, N - 1, 0, M + 1000);

    describe_case("gemm with a huge input");
    expect_success_on(ctx, blas_mat_gemm(ctx, 1, A, short_ones, 0, out));
    expect_entry(ctx, out, 0, 1, N);
    expect_entry(ctx, out, M - 1, 1, N + 1000);

    describe_case("gemm with a huge output");
    expect_success_on(ctx, blas_mat_gemm(ctx, 1, ones, blas_transposed(short_ones), 1, A));
    expect_entry(ctx, A, 0, 0, 3);
    expect_entry(ctx, A, 0, N - 1, 3);
    expect_entry(ctx, A, M - 1, N - 1, 1003);
    blas_destroy(ctx);
}
