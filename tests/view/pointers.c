/* Checks on views of plain pointers: views past their array or buffer, freed memory, and host
 * memory.
 */
#include "support/views.h"

static const float ones[] = {1, 1, 1, 1, 1, 1, 1, 1, 1};

static blas_array_float nine_ones(blas_ctx *ctx) {
    blas_array_float x = {0};
    expect_success_on(ctx, blas_upload(ctx, &x, ones, 3, 3));
    return x;
}

static void expect_nine_ones(blas_array_float *x) {
    float got[9] = {0};
    expect_success(blas_download(gpu, x, got));
    assert_memory_equal(got, ones, sizeof ones);
    expect_success(blas_free(gpu, x));
}

TEST(a_view_of_a_pointer_into_an_array_must_lie_in_that_array) {
    blas_array_float x = nine_ones(gpu), next = nine_ones(gpu);
    const char *const why = "runs out of its array of 9 elements";
    expect_refused(blas_vec_scal(gpu, 2, blas_vector(x.data, x.size + 100, 1)), why);
    expect_refused(blas_vec_scal(gpu, 2, blas_vector(x.data + 1, 9, 1)), why);
    expect_refused(blas_vec_scal(gpu, 2, blas_vector(x.data + 1, 3, -1)), why);
    expect_refused(blas_vec_scal(gpu, 2, blas_batch(blas_vector(x.data, 3, 1), 4, 3)), why);
    expect_refused(blas_mat_copy(gpu, blas_col_major(x.data, 3, 3, 4), next), why);
    expect_refused(blas_eval(gpu, "y = 2", blas_as("y", blas_vector(x.data, 10, 1))), why);
    expect_success(blas_vec_scal(gpu, 1, blas_vector(x.data + 8, 9, -1)));
    expect_success(blas_vec_scal(gpu, 2, blas_vector(x.data + 9, 0, 1)));
    expect_nine_ones(&x);
    expect_nine_ones(&next);
}

TEST(a_view_of_a_freed_array_is_refused_until_a_new_array_covers_it) {
    blas_ctx *const ctx = context_with_limit(0);
    blas_array_float x = nine_ones(ctx);
    const blas_view_float view = blas_vector(x.data, 9, 1);
    expect_success_on(ctx, blas_vec_scal(ctx, 2, view) | blas_free(ctx, &x));
    for (int32_t has_waited = 0; has_waited < 2; has_waited++) {
        expect_failure(ctx, CUBLAS_STATUS_INVALID_VALUE, blas_vec_scal(ctx, 2, view), "freed");
        expect_status(blas_check(ctx), CUBLAS_STATUS_INVALID_VALUE);
    }
    x = nine_ones(ctx);
    assert_ptr_equal(x.data, view.data);
    expect_success_on(ctx, blas_vec_scal(ctx, 2, view));
    blas_destroy(ctx);
}

TEST(a_view_of_pinned_memory_must_lie_in_its_block) {
    float *const pinned = blas_pinned_alloc(gpu, sizeof ones);
    expect_success(blas_vec_fill(gpu, 1, blas_vector(pinned, 9, 1)));
    expect_refused(blas_vec_fill(gpu, 1, blas_vector(pinned, 10, 1)), "pinned buffer of 9");
    expect_success(blas_pinned_free(gpu, pinned));
}

TEST(a_transfer_must_fit_in_its_pinned_block) {
    blas_array_float x = nine_ones(gpu);
    float *const pinned = blas_pinned_alloc(gpu, sizeof ones);
    expect_refused(blas_download(gpu, &x, pinned + 1), "room for 8");
    expect_refused(blas_upload(gpu, &x, pinned + 1), "room for 8");
    expect_refused(blas_get(gpu, blas_flat(x), blas_vector(pinned + 1, 9, 1)),
                   "pinned buffer of 9");
    expect_refused(blas_put(gpu, blas_flat(x), blas_vector(pinned, 9, -1)), "pinned buffer of 9");
    expect_success(blas_download(gpu, &x, pinned) | blas_pinned_free(gpu, pinned));
    expect_nine_ones(&x);
}

TEST(a_host_pointer_may_not_point_into_a_freed_array) {
    blas_array_float x = nine_ones(gpu), freed = nine_ones(gpu);
    float *const old = freed.data;
    expect_success(blas_free(gpu, &freed));
    expect_refused(blas_vec_nrm2(gpu, blas_flat(x), old), "freed");
    expect_refused(blas_download(gpu, &x, old), "freed");
    expect_refused(blas_get(gpu, blas_flat(x), blas_vector(old, 9, 1)), "freed");
    expect_nine_ones(&x);
}

TEST(an_output_with_no_size_is_told_to_resize) {
    blas_array_float x = nine_ones(gpu), none = {0};
    expect_refused(blas_mat_gemm(gpu, 1, x, x, 0, none), "blas_resize");
    expect_refused(blas_vec_copy(gpu, blas_flat(x), none), "blas_resize");
    expect_refused(blas_mat_gemv(gpu, 1, x, blas_col(x, 0), 0, none), "blas_resize");
    expect_nine_ones(&x);
}

TEST(a_host_buffer_that_the_compiler_knows_to_be_short_is_refused) {
    blas_array_float x = nine_ones(gpu), y = {0};
    float small[2] = {7, 7}, rows[3][3] = {{0}};
    expect_refused(blas_download(gpu, &x, small), "has 9 elements", "room for 2");
    expect_refused(blas_upload(gpu, &x, small), "room for 2");
    expect_refused(blas_upload(gpu, &y, small, 3), "room for 2");
    expect_refused(blas_download(gpu, &x, rows[1]), "room for 6");
    expect_refused(blas_get(gpu, x, blas_col_major(small, 3, 3, 0)), "buffer of 2 elements");
    expect_refused(blas_put(gpu, blas_cols(x), blas_batch(blas_vector(rows[0], 3, 1), 3, 4)),
                   "buffer of 9 elements");
    expect_integer(y.size, 0);
    expect_integer(small[0] == 7 && small[1] == 7, true);
    expect_success(blas_download(gpu, &x, rows[0]));
    expect_success(blas_get(gpu, blas_flat(x), blas_vector(&rows[2][2], 9, -1)));
    expect_nine_ones(&x);
}

TEST(a_host_result_may_not_point_into_an_array) {
    blas_array_float x = nine_ones(gpu), y = nine_ones(gpu);
    expect_refused(blas_vec_sum(gpu, blas_flat(x), y.data + 1), "points into an array");
    expect_refused(blas_eval(gpu, "t = sum(x)", x, blas_as("t", y.data)), "points into an array");
    expect_nine_ones(&x);
    expect_nine_ones(&y);
}

TEST(matrices_that_were_flattened_in_different_orders_are_refused) {
    float got[4] = {0}, dot = 0;
    blas_array_float A = {0}, B = {.order = BLAS_ROW_MAJOR};
    expect_success(blas_upload(gpu, &A, ((const float[]){1, 2, 3, 4}), 2, 2));
    expect_success(blas_upload(gpu, &B, ((const float[]){1, 3, 2, 4}), 2, 2));
    const blas_view_float a = blas_flat(A), b = blas_flat(B);
    expect_refused(blas_vec_axpy(gpu, -1, a, b), "x was flattened by columns", "blas_mat_geam");
    expect_refused(blas_vec_dot(gpu, blas_slice(a, 1, 2, 1), blas_slice(b, 1, 2, 1), &dot),
                   "flattened");
    expect_refused(blas_eval(gpu, "b -= a", a, b), "flattened");
    expect_refused(blas_get(gpu, a, blas_flat(blas_row_major(got, 2, 2, 0))), "flattened");

    /* A single row or column has one order only. */
    expect_success(blas_vec_dot(gpu, blas_slice(a, 0, 2, 1), blas_flat(blas_row(B, 0)), &dot));
    expect_integer((int64_t)dot, 7);
    expect_success(blas_vec_dot(gpu, a, blas_flat(blas_transposed(B)), &dot));
    expect_integer((int64_t)dot, 29);
    expect_success(blas_free(gpu, &A) | blas_free(gpu, &B));
}

#ifndef TGBLAS_HOST
TEST(a_view_must_be_memory_that_the_device_can_reach) {
    blas_array_float x = nine_ones(gpu);
    float host[9] = {0}, *managed = NULL, *own = NULL;
    int reads_pageable = 0;
    expect_integer(cudaDeviceGetAttribute(&reads_pageable, cudaDevAttrPageableMemoryAccess, 0), 0);
    expect_integer(cudaMallocManaged((void **)&managed, sizeof host, cudaMemAttachGlobal), 0);
    expect_integer(cudaMalloc((void **)&own, sizeof host), 0);
    expect_success(blas_vec_copy(gpu, blas_flat(x), blas_vector(managed, 9, 1)));
    expect_success(blas_vec_copy(gpu, blas_vector(managed, 9, 1), blas_vector(own, 9, 1)));
    expect_success(blas_vec_copy(gpu, blas_vector(own, 9, 1), blas_flat(x)));
    if (!reads_pageable) {
        expect_refused(blas_vec_scal(gpu, 2, blas_vector(host, 3, 1)), "can reach", "upload");
        expect_refused(blas_vec_scal(gpu, 2, blas_vector(own, 2, INT64_C(1) << 42)), "can reach");
    }
    expect_nine_ones(&x);
    expect_integer(cudaFree(managed) || cudaFree(own), 0);
}

TEST(freed_memory_is_refused_on_a_gpu_that_can_reach_ordinary_host_memory_too) {
    enum { N = 1 << 25 }; /* too large for the context's cache, so it goes back to the pool */
    blas_ctx *const ctx = blas_create(NULL);
    ctx->device.reads_pageable = true;
    blas_array_float x = {0};
    expect_success_on(ctx, blas_resize(ctx, &x, N));
    const blas_view_float view = blas_vector(x.data, N, 1);
    expect_success_on(ctx, blas_free(ctx, &x));
    expect_failure(ctx, CUBLAS_STATUS_INVALID_VALUE, blas_vec_scal(ctx, 2, view), "freed");
    blas_destroy(ctx);
}

static cublasStatus_t double_through_own_memory(blas_ctx *ctx, void *user) {
    const blas_view_float x = blas_flat(*(blas_array_float *)user);
    float *own = NULL;
    expect_integer(cudaMallocAsync((void **)&own, sizeof ones, blas_stream(ctx)), 0);
    blas_vec_copy(ctx, x, blas_vector(own, 9, 1));
    blas_vec_axpy(ctx, 1, blas_vector(own, 9, 1), x);
    expect_integer(cudaFreeAsync(own, blas_stream(ctx)), 0);
    return CUBLAS_STATUS_SUCCESS;
}

TEST(a_view_may_be_of_memory_that_the_graph_itself_allocates) {
    blas_array_float x = nine_ones(gpu);
    blas_graph *graph = NULL;
    expect_success(blas_record(gpu, &graph, double_through_own_memory, &x));
    expect_success(blas_replay(gpu, graph) | blas_vec_scal(gpu, 0.5, blas_flat(x)));
    expect_nine_ones(&x);
    expect_success(blas_graph_free(gpu, graph));
}
#endif
