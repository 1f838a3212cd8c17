/* How much of the GPU's memory a context holds. */
#include "support/arrays.h"

TEST(a_fragmented_pool_gives_way_to_a_large_array) {
    blas_ctx *const ctx = blas_create(NULL);
    const int64_t percent = free_memory() / 100 / (int64_t)sizeof(float);
    blas_array_float x[4] = {{0}};
    for (int32_t i = 0; i < 3; i++) expect_success_on(ctx, blas_resize(ctx, &x[i], 30 * percent));
    for (int32_t i = 0; i < 30; i++) expect_success_on(ctx, blas_zero(ctx, &x[i % 3]));
    expect_success_on(ctx, blas_free(ctx, &x[0]) | blas_free(ctx, &x[2]));
    expect_success_on(ctx, blas_resize(ctx, &x[3], 55 * percent));
    expect_success_on(ctx, blas_zero(ctx, &x[3]) | blas_check(ctx));
    blas_destroy(ctx);
}

/* The pool takes memory from the driver in units of 32 MiB. */
static const int64_t slack = 96 * MIB;

TEST(a_growing_array_holds_no_more_than_the_limit_and_the_block_being_copied) {
    const int64_t limit = 1024 * MIB;
    blas_ctx *const ctx = blas_create(&(blas_options){.memory_limit = (size_t)limit});
    blas_array_float x = array_of(ctx, 4, 1, 7);
    const int64_t before = free_memory();
    for (int64_t bytes = 4 * MIB; bytes <= limit; bytes += 4 * MIB) {
        expect_success_on(ctx, blas_resize(ctx, &x, bytes / (int64_t)sizeof(float)));
        const int64_t held = before - free_memory();
        if (held > limit + bytes + slack)
            fail_at(HERE, "%" PRId64 " MiB held for %" PRId64, held / MIB, bytes / MIB);
    }
    expect_success_on(ctx, blas_resize(ctx, &x, 4));
    expect_ramp(ctx, x, 7, 0);
    blas_destroy(ctx);
}

/* cuBLAS cannot take a reversed vector as a matrix, so this needs 8 MiB of workspace. */
static cublasStatus_t use_workspace(blas_ctx *ctx, void *user) {
    blas_array_float *x = user;
    return blas_mat_geam(ctx, 1, blas_reversed(x[0]), 1, x[1], x[1]);
}

TEST(graphs_that_are_recorded_and_freed_leave_nothing_behind) {
    blas_ctx *const ctx = blas_create(&(blas_options){.memory_limit = (size_t)(64 * MIB)});
    blas_array_float x[] = {array_of(ctx, 2 * MIB, 1, 1), array_of(ctx, 2 * MIB, 1, 0)};
    int64_t before = 0;
    for (int32_t i = 0; i < 400; i++) {
        blas_graph *graph = NULL;
        if (i == 2) before = free_memory();
        expect_success_on(ctx, blas_record(ctx, &graph, use_workspace, x));
        expect_success_on(ctx, blas_replay(ctx, graph));
        expect_success_on(ctx, blas_graph_free(ctx, graph));
    }
    assert_true(before - free_memory() <= slack);
    expect_ramp(ctx, x[1], 400, 0);
    blas_destroy(ctx);
}
