/* What a resize puts in new elements, and what growing costs. */
#include "support/arrays.h"

static const float forty_twos[] = {42, 42, 42, 42, 42, 42, 42, 42};

/* Leaves memory of n floats, all 42, for the next allocation to find. */
static void leave_old_data(blas_ctx *ctx, int64_t n) {
    blas_array_float old = {0};
    expect_success(blas_upload(ctx, &old, forty_twos, n) | blas_free(ctx, &old));
}

TEST(a_new_array_is_zeros_and_not_a_freed_ones_data) {
    blas_array_float A = counting_array(gpu), C = {0};
    leave_old_data(gpu, 1);
    expect_success(blas_resize(gpu, &C, 1, 1));
    expect_success(blas_mat_gemm(gpu, 1, blas_transposed(A), A, 1, C));
    expect_floats(gpu, &C, 14);
    expect_success(blas_free(gpu, &A) | blas_free(gpu, &C));
}

TEST(a_resize_keeps_the_leading_elements_and_adds_zeros) {
    blas_array_float x = {0};
    expect_success(blas_upload(gpu, &x, forty_twos, 8) | blas_resize(gpu, &x, 2));
    expect_success(blas_resize(gpu, &x, 2, 2, 2));
    expect_floats(gpu, &x, 42, 42, 0, 0, 0, 0, 0, 0);
    expect_success(blas_resize(gpu, &x, 0));
    leave_old_data(gpu, 5);
    expect_success(blas_resize(gpu, &x, 5));
    expect_floats(gpu, &x, 0, 0, 0, 0, 0);
    expect_success(blas_free(gpu, &x));
}

TEST(growing_by_one_element_copies_a_few_elements_for_each) {
    enum { N = 3000 };
    blas_array_float x = {0};
    int64_t copied = 0;
    for (int64_t n = 1; n <= N; n++) {
        const float *const before = x.data;
        expect_success(blas_resize(gpu, &x, n));
        if (x.data != before) copied += n - 1;
        expect_success(
            blas_vec_axpy(gpu, 1, blas_slice(x, 0, n > 1, 1), blas_slice(x, n - 1, n > 1, 1)));
        if (n == 1) expect_success(blas_upload(gpu, &x, one_two_three));
    }
    assert_true(copied < 6 * (int64_t)N);
    float sum = 0;
    expect_success(blas_asum(gpu, N, x.data, 1, &sum));
    expect_integer((int64_t)sum, N);
    expect_success(blas_free(gpu, &x));
}

static cublasStatus_t double_it(blas_ctx *ctx, void *x) {
    return blas_scal(ctx, 1, 2, ((blas_array_float *)x)->data, 1);
}

TEST(growing_into_spare_capacity_makes_views_and_graphs_stale) {
    blas_array_float x = {0};
    blas_graph *graph = NULL;
    expect_success(blas_resize(gpu, &x, 100) | blas_resize(gpu, &x, 101));
    const blas_view_float view = blas_view_of(x);
    expect_success(blas_record(gpu, &graph, double_it, &x));
    expect_success(blas_resize(gpu, &x, 102));
    assert_ptr_equal(x.data, view.data);
    expect_refused(blas_vec_scal(gpu, 2, view), "stale");
    expect_refused(blas_replay(gpu, graph), "stale");
    expect_refused(blas_vec_scal(gpu, 2, blas_vector(x.data, 103, 1)), "array of 102 elements");
    expect_success(blas_graph_free(gpu, graph) | blas_free(gpu, &x));
}

TEST(spare_capacity_counts_against_the_limit_but_never_fails_a_resize) {
    enum { MOST = 1000 };
    blas_ctx *const ctx = context_with_limit(MOST * sizeof(float));
    blas_array_float x = {0}, y = {0};
    expect_success(blas_resize(ctx, &x, 400) | blas_resize(ctx, &y, MOST - 400)); /* both exact */
    expect_success(blas_free(ctx, &y) | blas_resize(ctx, &x, 401));
    expect_no_memory(blas_resize(ctx, &y, MOST - 401));
    for (int64_t n = 402; n <= MOST; n++) expect_success_on(ctx, blas_resize(ctx, &x, n));
    expect_no_memory(blas_resize(ctx, &x, MOST + 1));
    blas_destroy(ctx);
}

TEST(an_array_with_no_size_is_refused_in_transfers_but_a_size_of_zero_is_not) {
    blas_array_float x = {0};
    float host[] = {1, 2};
    expect_refused(blas_upload(gpu, &x, host), "has no size", "blas_resize");
    expect_refused(blas_download(gpu, &x, host), "has no size");
    expect_success(blas_resize(gpu, &x, 0, 0, 0));
    expect_success(blas_upload(gpu, &x, host) | blas_download(gpu, &x, host));
    expect_success(blas_free(gpu, &x));
    expect_refused(blas_download(gpu, &x, host), "has no size");
}
