/* A context owns its arrays' memory. Leaks show under ASan and compute-sanitizer. */
#include "support/arrays.h"

static void expect_every_call_refused(blas_ctx *ctx, blas_array_float x) {
    float host[3] = {7, 8, 9};
    expect_invalid(blas_resize(ctx, &x, 5));
    expect_invalid(blas_upload(ctx, &x, host));
    expect_invalid(blas_upload(ctx, &x, host, 2));
    expect_invalid(blas_download(ctx, &x, host));
    expect_invalid(blas_zero(ctx, &x));
    expect_invalid(blas_free(ctx, &x));
    expect_shape(x, 3, 1, 1);
    assert_true(host[0] == 7);
}

TEST(freeing_twice_is_harmless) {
    blas_array(float) x = counting_array(gpu);
    expect_success(blas_free(gpu, &x));
    expect_success(blas_free(gpu, &x));
    expect_empty(x);
    expect_success(blas_check(gpu));
}

TEST(an_array_of_another_context_is_refused) {
    blas_ctx *const other = blas_create(NULL);
    const blas_array(float) x = counting_array(gpu);
    expect_every_call_refused(other, x);
    expect_substring(blas_message(other), "context");
    blas_destroy(other);
    expect_floats(gpu, &x, 1, 2, 3);
}

TEST(an_array_of_a_destroyed_context_is_refused) {
    blas_ctx *const first = blas_create(NULL);
    const blas_array(float) x = counting_array(first);
    blas_destroy(first);
    blas_ctx *const second = blas_create(NULL); /* often at the same address */
    counting_array(second);
    expect_every_call_refused(second, x);
    blas_destroy(second);
}

TEST(an_empty_array_may_outlive_its_context) {
    blas_ctx *const first = blas_create(NULL);
    blas_array(float) x = {0}, y = {0};
    expect_success(blas_resize(first, &x, 0) | blas_resize(first, &y, 0, 3));
    blas_destroy(first);
    blas_ctx *const second = blas_create(NULL);
    const blas_array(float) bystander = counting_array(second);
    expect_success(blas_upload(second, &x, one_two_three, 2) | blas_free(second, &y));
    expect_floats(second, &x, 1, 2);
    expect_floats(second, &bystander, 1, 2, 3);
    blas_destroy(second);
}

TEST(a_freed_array_may_move_to_another_context) {
    blas_ctx *const other = blas_create(NULL);
    blas_array(float) x = counting_array(gpu);
    expect_success(blas_free(gpu, &x));
    expect_success(blas_upload(other, &x, one_two_three, 2));
    expect_floats(other, &x, 1, 2);
    blas_destroy(other);
}

TEST(a_copy_of_a_freed_array_is_refused) {
    blas_array(float) x = counting_array(gpu);
    const blas_array(float) copy = x;
    expect_success(blas_free(gpu, &x));
    expect_every_call_refused(gpu, copy);
}

TEST(a_copy_of_a_freed_array_cannot_reach_the_next_user_of_its_memory) {
    blas_array(float) x = counting_array(gpu);
    const blas_array(float) copy = x;
    expect_success(blas_free(gpu, &x));
    const blas_array(float) next = counting_array(gpu);
    expect_every_call_refused(gpu, copy);
    expect_floats(gpu, &next, 1, 2, 3);
}

TEST(a_copy_from_before_a_resize_is_refused) {
    blas_array(float) x = counting_array(gpu);
    const blas_array(float) copy = x;
    expect_success(blas_resize(gpu, &x, 10000));
    expect_every_call_refused(gpu, copy);
    expect_success(blas_resize(gpu, &x, 3));
    expect_floats(gpu, &x, 1, 2, 3);
}

TEST(an_array_may_be_moved_by_assignment) {
    blas_array(float) moved = {0};
    {
        const blas_array(float) x = counting_array(gpu);
        moved = x;
    }
    expect_success(blas_resize(gpu, &moved, 2));
    expect_floats(gpu, &moved, 1, 2);
    expect_success(blas_free(gpu, &moved));
}

TEST(many_arrays_freed_out_of_order_keep_their_own_contents) {
    enum { COUNT = 100, STEP = 37 }; /* coprime, so the steps visit every array */
    blas_ctx *const ctx = blas_create(NULL);
    blas_array(float) *const arrays = test_memory(COUNT * sizeof *arrays);
    for (int32_t i = 0; i < COUNT; i++) {
        const float label = (float)i;
        expect_success(blas_upload(ctx, &arrays[i], &label, 1));
    }
    /* The second half is left for blas_destroy. */
    for (int32_t turn = 0; turn < COUNT; turn++) {
        const int32_t i = turn * STEP % COUNT;
        expect_floats(ctx, &arrays[i], (float)i);
        if (turn < COUNT / 2) expect_success(blas_free(ctx, &arrays[i]));
    }
    blas_destroy(ctx);
}

TEST(trim_leaves_live_arrays_alone) {
    const blas_array(float) kept = counting_array(gpu);
    blas_array(float) dropped = {0};
    expect_success(blas_resize(gpu, &dropped, 1 << 16));
    expect_success(blas_free(gpu, &dropped));
    expect_success(blas_trim(gpu));
    expect_floats(gpu, &kept, 1, 2, 3);
    expect_working(gpu);
}
