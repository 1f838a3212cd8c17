/* Large transfers of ordinary memory, and what small ones must not cost. The linker sends this
 * program's own calls of pthread_create and cudaHostAlloc through the counters below. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for sched_setaffinity */
#include <pthread.h>
#include <sched.h>

#include "support/views.h"

enum { ROWS = 2947, COLS = 2949, LARGE = ROWS * COLS }; /* 33 MiB of ints, and an odd tail */

static int64_t threads_started, bytes_pinned;

int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*body)(void *), void *argument) {
    threads_started++;
    return __real_pthread_create(thread, attributes, body, argument);
}

#ifndef TGBLAS_HOST
cudaError_t __real_cudaHostAlloc(void **, size_t, unsigned);
cudaError_t __wrap_cudaHostAlloc(void **data, size_t bytes, unsigned flags) {
    bytes_pinned += (int64_t)bytes;
    return __real_cudaHostAlloc(data, bytes, flags);
}
#endif

/* Both start off alignment, and have a 0 on either side. */
static int *blank(int64_t n) { return (int *)test_memory((size_t)(n + 2) * sizeof(int)) + 1; }

static int *counting(int64_t n) {
    int *const p = blank(n);
    for (int64_t i = 0; i < n; i++) p[i] = (int)i + 1;
    return p;
}

static void expect_counting(const int *p, int64_t n) {
    for (int64_t i = -1; i <= n; i++)
        if (p[i] != (i < n ? i + 1 : 0))
            fail_at(HERE, "element %" PRId64 " of %" PRId64 " is %d; they count from 1", i, n,
                    p[i]);
}

static void round_trip(blas_ctx *ctx, int64_t n) {
    describe_case("%" PRId64 " ints", n);
    int *const sent = counting(n), *const back = blank(n);
    blas_array(int) x = {0};
    expect_success_on(ctx, blas_upload(ctx, &x, sent, n));
    memset(sent, 0, (size_t)n * sizeof *sent); /* allowed as soon as the upload returns */

    /* A mistake that both directions make alike would survive the round trip. */
    for (int64_t i = n - 1; i >= 0; i -= 300007) {
        int sample = 0;
        expect_success_on(ctx, blas_get(ctx, blas_slice(x, i, 1, 1), blas_vector(&sample, 1, 1)));
        expect_integer(sample, i + 1);
    }
    expect_success_on(ctx, blas_download(ctx, &x, back));
    expect_counting(back, n);
    expect_success_on(ctx, blas_free(ctx, &x));
}

TEST(a_large_upload_and_download_move_every_byte_and_no_other) {
    round_trip(gpu, LARGE);
    round_trip(gpu, 1 << 22);
    round_trip(gpu, (9 << 20) + 1); /* every staging buffer is used more than once */
}

TEST(a_large_put_and_get_may_change_the_order) {
    int *const sent = counting(LARGE), *const back = blank(LARGE), *const stored = blank(LARGE);
    blas_array(int) A = {.order = BLAS_ROW_MAJOR};
    expect_success(blas_resize(gpu, &A, ROWS, COLS));
    expect_success(blas_put(gpu, A, blas_col_major(sent, ROWS, COLS, 0)));
    expect_success(blas_get(gpu, A, blas_row_major(stored, ROWS, COLS, 0)));
    expect_success(blas_get(gpu, A, blas_col_major(back, ROWS, COLS, 0)));
    for (int64_t e = 0; e < LARGE; e++)
        if (stored[e] != sent[e / COLS + e % COLS * ROWS])
            fail_at(HERE, "element %" PRId64 " in row order is %d", e, stored[e]);
    expect_counting(back, LARGE);
    expect_success(blas_free(gpu, &A));
}

TEST(a_large_put_and_get_skip_the_gaps_in_a_host_view) {
    const int64_t spanned = (int64_t)(ROWS + 1) * COLS;
    int *const sent = counting(spanned), *const back = blank(spanned);
    blas_array(int) A = {0};
    expect_success(blas_resize(gpu, &A, ROWS, COLS));
    expect_success(blas_put(gpu, A, blas_col_major(sent, ROWS, COLS, ROWS + 1)));
    expect_success(blas_get(gpu, A, blas_col_major(back, ROWS, COLS, ROWS + 1)));
    for (int64_t gap = ROWS; gap < spanned; gap += ROWS + 1) {
        expect_integer(back[gap], 0);
        back[gap] = sent[gap];
    }
    expect_counting(back, spanned);
    expect_success(blas_free(gpu, &A));
}

TEST(a_large_download_sees_the_work_queued_before_it) {
    float *const back = test_memory(LARGE * sizeof *back);
    blas_array(float) x = {0};
    expect_success(blas_resize(gpu, &x, LARGE));
    for (int32_t value = 1; value <= 3; value++) expect_success(blas_vec_fill(gpu, value, x));
    expect_success(blas_download(gpu, &x, back));
    for (int64_t i = 0; i < LARGE; i++)
        if (back[i] != 3) fail_at(HERE, "element %" PRId64 " is %g, wanted 3", i, back[i]);
    expect_success(blas_free(gpu, &x));
}

TEST(a_context_that_moves_no_large_block_starts_no_thread_and_pins_at_most_1_mib) {
    threads_started = bytes_pinned = 0;
    blas_ctx *const ctx = blas_create(NULL);
    round_trip(ctx, 1 << 16);
    blas_destroy(ctx);
    expect_integer(threads_started, 0);
    assert_true(bytes_pinned <= 1 << 20);
}

#ifndef TGBLAS_HOST
static cpu_set_t allowed_processors(void) {
    cpu_set_t allowed;
    expect_integer(sched_getaffinity(0, sizeof allowed, &allowed), 0);
    return allowed;
}

TEST(a_process_that_is_bound_to_one_processor_starts_no_thread) {
    const cpu_set_t allowed = allowed_processors();
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    expect_integer(sched_setaffinity(0, sizeof one, &one), 0);
    threads_started = 0;
    round_trip(gpu, LARGE);
    expect_integer(sched_setaffinity(0, sizeof allowed, &allowed), 0);
    expect_integer(threads_started, 0);
}

TEST(staging_uses_threads_and_pins_at_most_64_mib_once) {
    threads_started = bytes_pinned = 0;
    blas_ctx *const ctx = blas_create(NULL);
    round_trip(ctx, LARGE);
    const int64_t first = bytes_pinned;
    round_trip(ctx, LARGE);
    blas_destroy(ctx);
    expect_integer(bytes_pinned, first);
    const cpu_set_t allowed = allowed_processors();
    if (first > 64 << 20 || (CPU_COUNT(&allowed) > 1 && (first == 0 || threads_started == 0)))
        fail_at(HERE, "%" PRId64 " bytes pinned, %" PRId64 " threads", first, threads_started);
}
#endif
