/* Shapes and contents of arrays. Compiled once per element type: ITEM is the type, and SUFFIX ends
 * the name of its array type and of each test. */
#include "support/arrays.h"
#include "support/number.h"

typedef ITEM item;

#define TEST_WITH_SUFFIX(name, suffix) TEST(name##_##suffix)
#define TEST_FOR(name, suffix) TEST_WITH_SUFFIX(name, suffix)
#define TYPED_TEST(name) TEST_FOR(name, SUFFIX)

#define ARRAY_WITH_SUFFIX(suffix) blas_array_##suffix
#define ARRAY_FOR(suffix) ARRAY_WITH_SUFFIX(suffix)
typedef ARRAY_FOR(SUFFIX) array;

_Static_assert(_Generic((blas_array(ITEM) *)0, array * : 1, default : 0),
               "blas_array(T) and its ISO C spelling are one type");
_Static_assert(sizeof *((array *)0)->data == sizeof(item), ".data points to elements");

static size_t bytes(int64_t n) { return (size_t)n * sizeof(item); }

/* Any bits at all: an array must carry them unchanged. */
static item *random_items(int64_t n) {
    uint8_t *const memory = test_memory(bytes(n));
    for (size_t i = 0; i < bytes(n); i++) memory[i] = (uint8_t)(random_bits() >> 32);
    return (item *)(void *)memory;
}

/* Also checks that the download stops at the array's end. */
static void expect_leading(const array *x, const item *wanted, int64_t n) {
    item *const got = test_memory(bytes(x->size + 1));
    expect_success(blas_download(gpu, x, got));
    assert_memory_equal(got, wanted, bytes(n));
    assert_memory_equal(got + x->size, test_memory(bytes(1)), bytes(1));
}

TYPED_TEST(a_new_array_is_zeros_even_in_reused_memory) {
    array x = {0};
    expect_success(blas_upload(gpu, &x, random_items(24), 24));
    expect_success(blas_free(gpu, &x));
    x = blas_new(gpu, ITEM, BLAS_ROW_MAJOR, 2, 3, 4);
    expect_shape(x, 2, 3, 4);
    expect_integer(x.order, BLAS_ROW_MAJOR);
    expect_leading(&x, test_memory(bytes(24)), 24);
}

TYPED_TEST(upload_allocates_a_column) {
    const item *const host = random_items(5);
    array x = {0};
    expect_success(blas_upload(gpu, &x, host, 5));
    expect_shape(x, 5, 1, 1);
    expect_integer(x.order, BLAS_COL_MAJOR);
    expect_leading(&x, host, 5);
}

TYPED_TEST(upload_gives_the_shape_it_is_told) {
    const item *const host = random_items(25);
    array x = {0};
    expect_success(blas_upload(gpu, &x, host, 2, 3, 4));
    expect_shape(x, 2, 3, 4);
    expect_leading(&x, host, 24);

    expect_success(blas_upload(gpu, &x, host + 1, 3, 2));
    expect_shape(x, 3, 2, 1);
    expect_leading(&x, host + 1, 6);

    expect_success(blas_upload(gpu, &x, host, 25));
    expect_shape(x, 25, 1, 1);
    expect_leading(&x, host, 25);
}

TYPED_TEST(upload_after_a_resize_fills_in_place) {
    const item *const host = random_items(6);
    array x = {0};
    expect_success(blas_resize(gpu, &x, 2, 3));
    const array before = x;
    expect_success(blas_upload(gpu, &x, host));
    expect_shape(x, 2, 3, 1);
    assert_ptr_equal(x.data, before.data);
    expect_leading(&x, host, 6);
}

TYPED_TEST(resize_keeps_the_leading_elements) {
    const item *const host = random_items(3);
    array x = {0};
    expect_success(blas_upload(gpu, &x, host, 3));

    expect_success(blas_resize(gpu, &x, 5));
    expect_shape(x, 5, 1, 1);
    expect_leading(&x, host, 3);

    expect_success(blas_resize(gpu, &x, 30, 20, 10));
    expect_shape(x, 30, 20, 10);
    expect_leading(&x, host, 3);

    expect_success(blas_resize(gpu, &x, 1, 2));
    expect_shape(x, 1, 2, 1);
    expect_leading(&x, host, 2);
}

TYPED_TEST(reshaping_keeps_memory_order) {
    const item *const host = random_items(6);
    array x = {.order = BLAS_ROW_MAJOR};
    expect_success(blas_upload(gpu, &x, host, 2, 3));
    expect_success(blas_resize(gpu, &x, 3, 2));
    expect_shape(x, 3, 2, 1);
    expect_integer(x.order, BLAS_ROW_MAJOR);
    expect_leading(&x, host, 6);
}

TYPED_TEST(zero_clears_every_matrix) {
    array x = {0};
    expect_success(blas_upload(gpu, &x, random_items(24), 2, 3, 4));
    expect_success(blas_zero(gpu, &x));
    expect_shape(x, 2, 3, 4);
    expect_leading(&x, test_memory(bytes(24)), 24);
}

TYPED_TEST(a_shape_with_no_elements_is_kept) {
    array x = {0};
    expect_success(blas_upload(gpu, &x, random_items(6), 6));
    expect_success(blas_resize(gpu, &x, 2, 0));
    expect_shape(x, 2, 0, 1);
    expect_success(blas_resize(gpu, &x, 2, 3, 0));
    expect_shape(x, 2, 3, 0);
    expect_success(blas_resize(gpu, &x, 0));
    expect_shape(x, 0, 1, 1);
}

TYPED_TEST(an_empty_array_needs_no_host_memory) {
    item *const nothing = NULL;
    array x = {0};
    expect_success(blas_zero(gpu, &x));
    expect_empty(x);
    expect_success(blas_upload(gpu, &x, nothing, 0, 4));
    expect_success(blas_upload(gpu, &x, nothing));
    expect_success(blas_download(gpu, &x, nothing));
    expect_shape(x, 0, 4, 1);
}

TYPED_TEST(a_resize_for_overwrite_takes_every_shape) {
    const item *const host = random_items(12);
    item *const back = random_items(12);
    array x = {0};
    expect_success(blas_resize_for_overwrite(gpu, &x, 5));
    expect_shape(x, 5, 1, 1);
    expect_success(blas_resize_for_overwrite(gpu, &x, 2, 3));
    expect_shape(x, 2, 3, 1);
    expect_invalid(blas_resize_for_overwrite(gpu, &x, -1));
    expect_substring(blas_message(gpu), "blas_resize_for_overwrite: ");
    expect_success(blas_resize_for_overwrite(gpu, &x, 2, 3, 2));
    expect_success(blas_upload(gpu, &x, host) | blas_download(gpu, &x, back));
    assert_memory_equal(back, host, bytes(12));
    expect_success(blas_free(gpu, &x));
}

TYPED_TEST(a_freed_array_is_empty_and_usable_in_the_same_order) {
    const item *const host = random_items(6);
    array x = {.order = BLAS_ROW_MAJOR};
    expect_success(blas_upload(gpu, &x, host, 2, 3));
    expect_success(blas_free(gpu, &x));
    expect_empty(x);
    expect_integer(x.order, BLAS_ROW_MAJOR);

    expect_success(blas_upload(gpu, &x, host + 1, 4));
    expect_leading(&x, host + 1, 4);
}

TYPED_TEST(a_byte_count_that_overflows_is_refused) {
    const item *const host = random_items(3);
    const int64_t wraps_to_zero_bytes = INT64_C(1) << 62;
    array x = {0};
    expect_success(blas_upload(gpu, &x, host, 3));

    expect_invalid(blas_resize(gpu, &x, wraps_to_zero_bytes));
    expect_invalid(blas_resize(gpu, &x, INT64_MAX));
    expect_invalid(blas_resize(gpu, &x, INT64_C(1) << 32, INT64_C(1) << 32));
    expect_invalid(blas_resize(gpu, &x, 1 << 22, 1 << 22, 1 << 22));
    expect_invalid(blas_upload(gpu, &x, host, wraps_to_zero_bytes));
    expect_shape(x, 3, 1, 1);
    expect_leading(&x, host, 3);
}
