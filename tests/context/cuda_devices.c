/* What only a real device shows: its free memory, sizes past 32 bits, the current device. */
#include "support/arrays.h"

static const int64_t gibibyte = INT64_C(1) << 30;

static int64_t free_bytes(void) {
    size_t available = 0, total = 0;
    expect_integer(cudaMemGetInfo(&available, &total), cudaSuccess);
    return (int64_t)available;
}

static int current_device(void) {
    int device = -1;
    expect_integer(cudaGetDevice(&device), cudaSuccess);
    return device;
}

static blas_array_float gibibyte_array(blas_ctx *ctx) {
    blas_array_float x = {0};
    expect_success(blas_resize(ctx, &x, gibibyte / (int64_t)sizeof(float)));
    expect_success(blas_check(ctx));
    return x;
}

/* The driver's own use of memory varies a little, so half the array marks the difference. */
TEST(the_pool_keeps_freed_memory_until_trim) {
    blas_ctx *const ctx = blas_create(NULL);
    blas_array(float) x = gibibyte_array(ctx);
    const int64_t while_held = free_bytes();
    expect_success(blas_free(ctx, &x));
    expect_success(blas_check(ctx));
    assert_true(free_bytes() - while_held < gibibyte / 2);
    expect_success(blas_trim(ctx));
    assert_true(free_bytes() - while_held > gibibyte / 2);
    blas_destroy(ctx);
}

TEST(trim_returns_memory_that_was_freed_just_before) {
    blas_ctx *const ctx = blas_create(NULL);
    blas_array(float) x = gibibyte_array(ctx);
    const int64_t while_held = free_bytes();
    expect_success(blas_free(ctx, &x));
    expect_success(blas_trim(ctx));
    assert_true(free_bytes() - while_held > gibibyte / 2);
    blas_destroy(ctx);
}

TEST(destroy_returns_the_memory_of_live_arrays) {
    blas_ctx *const ctx = blas_create(NULL);
    gibibyte_array(ctx);
    const int64_t while_held = free_bytes();
    blas_destroy(ctx);
    assert_true(free_bytes() - while_held > gibibyte / 2);
}

TEST(iamax_finds_the_last_of_three_billion_floats) {
    const int64_t n = 3000000000;
    if (free_bytes() < n * (int64_t)sizeof(float) + gibibyte) skip();
    blas_ctx *const ctx = blas_create(NULL);
    const blas_array(float) one = counting_array(ctx);
    blas_array(float) x = {0};
    int64_t index = 0;
    expect_success(blas_resize(ctx, &x, n));
    expect_shape(x, n, 1, 1);
    expect_success(blas_zero(ctx, &x));
    expect_success(blas_copy(ctx, 1, one.data, 1, x.data + n - 1, 1));
    expect_success(blas_iamax(ctx, n, x.data, 1, &index));
    expect_integer(index, n);
    blas_destroy(ctx);
}

TEST(a_missing_device_leaves_cuda_as_it_was) {
    const int before = current_device();
    blas_destroy(blas_create_on(4242, NULL));
    expect_integer(cudaGetLastError(), cudaSuccess);
    expect_integer(current_device(), before);
}

TEST(a_context_stays_on_its_device_whichever_is_current) {
    int devices = 0;
    expect_integer(cudaGetDeviceCount(&devices), cudaSuccess);
    if (devices < 2) skip();
    blas_ctx *const ctx = blas_create_on(1, NULL);
    const blas_array(float) x = counting_array(ctx);
    struct cudaPointerAttributes attributes;
    expect_integer(cudaPointerGetAttributes(&attributes, x.data), cudaSuccess);
    expect_integer(attributes.device, 1);
    expect_working(ctx);
    expect_integer(current_device(), 0);
    blas_destroy(ctx);
    expect_integer(current_device(), 0);
}
