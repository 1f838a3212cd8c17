/* Pinned memory, and the transfers that do not wait. */
#include "support/views.h"

enum { ROWS = 5, COLS = 3, ROOM = 64, UNTOUCHED = -7 };

static double *pinned_doubles(blas_ctx *ctx) {
    double *const p = blas_pinned_alloc(ctx, ROOM * sizeof *p);
    if (!p) fail_at(HERE, "no pinned memory: %s", blas_message(ctx));
    for (int32_t i = 0; i < ROOM; i++) p[i] = UNTOUCHED;
    return p;
}

/* A ROWS x COLS matrix within ROOM elements: entry (i, j) is at first + i down + j across. */
typedef struct {
    int64_t first, down, across;
} strides;

/* A batch of columns can have any strides, and so the device operand is one too. */
static blas_view_double columns_at(double *p, strides s) {
    return blas_batch(blas_vector(p + s.first, ROWS, s.down), COLS, s.across);
}

static void check_async_round_trip(strides host, blas_order order) {
    describe_case("host steps %" PRId64 " and %" PRId64 ", device %s-major", host.down, host.across,
                  order == BLAS_ROW_MAJOR ? "row" : "column");
    const matrix a = random_matrix(TYPE_D, ROWS, COLS);
    const blas_view_double A = real_matrix(order, zero_matrix(TYPE_D, ROWS, COLS)),
                           device = blas_batch(blas_col(A, 0), COLS, blas_col(A, 1).data - A.data);
    double *const sent = pinned_doubles(gpu), *const back = pinned_doubles(gpu);
    for (int64_t j = 0; j < COLS; j++)
        for (int64_t i = 0; i < ROWS; i++)
            sent[host.first + i * host.down + j * host.across] = (double)at(a, i, j);

    expect_success(blas_put_async(gpu, device, columns_at(sent, host)));
    expect_success(blas_vec_scal(gpu, 2, device));
    expect_success(blas_get_async(gpu, device, columns_at(back, host)));
    expect_success(blas_check(gpu));

    for (int32_t i = 0; i < ROOM; i++)
        if (back[i] != (sent[i] == UNTOUCHED ? UNTOUCHED : 2 * sent[i]))
            fail_at(HERE, "element %d went as %g and came back doubled as %g", i, sent[i], back[i]);
    expect_matrix(A, order, scaled(2, a));
    expect_success(blas_pinned_free(gpu, sent));
    expect_success(blas_pinned_free(gpu, back));
}

TEST(async_transfers_are_ordered_with_calls_and_take_any_strides) {
    const strides hosts[] = {{0, 1, ROWS}, {1, COLS, 1},          {3, 1, ROWS + 2},
                             {0, 2, 11},   {ROOM - 1, -1, -ROWS}, {20, -3, 16}};
    for (int64_t k = 0; k < COUNT_OF(hosts); k++) {
        check_async_round_trip(hosts[k], BLAS_COL_MAJOR);
        check_async_round_trip(hosts[k], BLAS_ROW_MAJOR);
    }
}

TEST(pinned_memory_serves_the_async_and_the_waiting_calls_alike) {
    double *const p = pinned_doubles(gpu);
    blas_array(double) x = {0};
    p[1] = 5;
    expect_success(blas_upload(gpu, &x, p, 2));
    expect_success(blas_get_async(gpu, x, blas_vector(p + 2, 2, 1)));
    expect_success(blas_put_async(gpu, x, blas_vector(p + 3, 2, 1)));
    expect_success(blas_download(gpu, &x, p + 6));
    expect_close(VECTOR(TYPE_D, p[2], p[3], p[6], p[7]),
                 VECTOR(TYPE_D, UNTOUCHED, 5, 5, UNTOUCHED));
    expect_success(blas_free(gpu, &x));
    expect_success(blas_pinned_free(gpu, p));
}

TEST(async_transfers_refuse_memory_that_is_not_pinned) {
    double host[2] = {3, 4};
    const blas_view_double x = real_vector(VECTOR(TYPE_D, 1, 2));
    expect_refused(blas_put_async(gpu, x, blas_vector(host, 2, 1)), "pinned");
    expect_refused(blas_get_async(gpu, x, blas_vector(host, 2, 1)), "pinned");
    expect_rest_unchanged();
    expect_close(VECTOR(TYPE_D, host[0], host[1]), VECTOR(TYPE_D, 3, 4));
}

TEST(pinned_free_refuses_what_the_context_did_not_hand_out) {
    blas_ctx *const other = blas_create(NULL);
    double local = 0, *const mine = pinned_doubles(gpu), *const theirs = pinned_doubles(other);
    expect_refused(blas_pinned_free(gpu, &local), "");
    expect_refused(blas_pinned_free(gpu, theirs), "");
    expect_refused(blas_pinned_free(gpu, mine + 1), "");
    expect_success(blas_pinned_free(gpu, mine));
    expect_refused(blas_pinned_free(gpu, mine), "");
    expect_success(blas_pinned_free(gpu, NULL));
    expect_success_on(other, blas_pinned_free(other, theirs));
    blas_destroy(other);
}

TEST(pinned_alloc_gives_null_when_it_fails) {
    assert_null(blas_pinned_alloc(NULL, 8));
    assert_null(blas_pinned_alloc(gpu, SIZE_MAX / 4));
    assert_int_not_equal(blas_check(gpu), CUBLAS_STATUS_SUCCESS);
    expect_substring(blas_message(gpu), "blas_pinned_alloc");
    expect_success(blas_pinned_free(gpu, pinned_doubles(gpu)));
}

/* On the host, it is the leak sanitizer that sees a failure. */
TEST(destroy_frees_the_pinned_memory_that_is_left) {
    blas_ctx *const ctx = blas_create(NULL);
    double *const left[] = {pinned_doubles(ctx), pinned_doubles(ctx), pinned_doubles(ctx)};
    expect_success_on(ctx, blas_pinned_free(ctx, left[1]));
    blas_destroy(ctx);
#ifndef TGBLAS_HOST
    for (int64_t k = 0; k < COUNT_OF(left); k++) {
        struct cudaPointerAttributes attributes;
        expect_integer(cudaPointerGetAttributes(&attributes, left[k]), cudaSuccess);
        expect_integer(attributes.type, cudaMemoryTypeUnregistered);
    }
#endif
}
