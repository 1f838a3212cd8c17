/* .memory_limit bounds what a context's arrays hold after each call. */
#include "support/arrays.h"

static blas_ctx *limited_to_floats(size_t n) {
    return blas_create(&(blas_options){.memory_limit = n * sizeof(float)});
}

TEST(the_limit_may_be_reached_but_not_passed) {
    blas_ctx *const ctx = limited_to_floats(100);
    blas_array(float) x = {0};
    expect_no_memory(blas_resize(ctx, &x, 101));
    expect_substring(blas_message(ctx), "memory limit");
    expect_substring(blas_message(ctx), "400");
    expect_empty(x);
    expect_success(blas_resize(ctx, &x, 100));
    blas_destroy(ctx);
}

TEST(the_limit_counts_all_arrays_together) {
    blas_ctx *const ctx = limited_to_floats(100);
    blas_array(float) x = {0};
    blas_array(double) y = {0};
    expect_success(blas_resize(ctx, &x, 60));
    expect_no_memory(blas_resize(ctx, &y, 21));
    expect_success(blas_resize(ctx, &y, 20));
    blas_destroy(ctx);
}

TEST(a_growing_array_is_counted_once) {
    blas_ctx *const ctx = limited_to_floats(100);
    blas_array(float) x = {0};
    expect_success(blas_resize(ctx, &x, 99));
    expect_success(blas_resize(ctx, &x, 100));
    blas_destroy(ctx);
}

TEST(shrinking_and_freeing_make_room) {
    blas_ctx *const ctx = limited_to_floats(100);
    blas_array(float) x = {0}, y = {0};
    expect_success(blas_resize(ctx, &x, 100));
    expect_success(blas_resize(ctx, &x, 70));
    expect_success(blas_resize(ctx, &y, 30));
    expect_no_memory(blas_resize(ctx, &y, 31));
    expect_success(blas_free(ctx, &x));
    expect_success(blas_resize(ctx, &y, 100));
    blas_destroy(ctx);
}

TEST(an_array_refused_by_the_limit_is_intact) {
    blas_ctx *const ctx = limited_to_floats(4);
    const float five[5] = {0};
    blas_array(float) x = counting_array(ctx);
    expect_no_memory(blas_resize(ctx, &x, 5));
    expect_no_memory(blas_upload(ctx, &x, five, 5));
    expect_shape(x, 3, 1, 1);
    expect_floats(ctx, &x, 1, 2, 3);
    blas_destroy(ctx);
}
