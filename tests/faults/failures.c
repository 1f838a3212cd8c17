/* Each allocation and each back-end call fails in turn. Pass n runs a workload on a new context
 * and fails the nth call inside every step, until no step makes that many. A step that fails is
 * tried again. Its arithmetic is exact, so every path must match the pass in which nothing fails.
 */
#include "faults.h"

enum { A, B, C, X, Y, SYSTEMS, SIDES, ARRAYS, HOST = ARRAYS, NOTHING, MOST = 32, MOST_STEPS = 64 };

/* Everything that a user can see: the arrays, and then the host memory that results go to. */
typedef struct {
    struct {
        int64_t rows, cols, count;
        float values[MOST];
    } of[ARRAYS + 1];
} snapshot;

typedef struct {
    blas_ctx *ctx;
    blas_array_float array[ARRAYS];
    blas_array_int pivots, info;
    float host[MOST], *pinned;
    blas_graph *graph;

    int64_t pass, step, faults, reported;
    snapshot before, *wanted; /* wanted: after each step of pass 0 */
} workload;

static snapshot look_at(const workload *w) {
    snapshot seen = {0};
    for (int32_t i = 0; i < ARRAYS; i++) {
        seen.of[i].rows = w->array[i].rows;
        seen.of[i].cols = w->array[i].cols;
        seen.of[i].count = w->array[i].count;
        if (w->array[i].size)
            expect_success_on(w->ctx, blas_download(w->ctx, &w->array[i], seen.of[i].values));
    }
    memcpy(seen.of[HOST].values, w->host, sizeof w->host);
    return seen;
}

static bool same_shape(const snapshot *a, const snapshot *b, int32_t i) {
    return a->of[i].rows == b->of[i].rows && a->of[i].cols == b->of[i].cols &&
           a->of[i].count == b->of[i].count;
}

static void expect_same(const char *when, const snapshot *got, const snapshot *wanted,
                        int32_t except) {
    static const char *const names[] = {"A", "B", "C", "X", "Y", "SYSTEMS", "SIDES", "HOST"};
    for (int32_t i = 0; i <= HOST; i++) {
        if (i == except) continue;
        if (!same_shape(got, wanted, i)) fail_at(HERE, "%s, %s has another shape", when, names[i]);
        for (int32_t k = 0; k < MOST; k++)
            if (got->of[i].values[k] != wanted->of[i].values[k])
                fail_at(HERE, "%s, %s[%d] is %g, wanted %g", when, names[i], k,
                        (double)got->of[i].values[k], (double)wanted->of[i].values[k]);
    }
}

/* The message is "name: sentence", and a check reports the failure once. */
static void expect_reported(blas_ctx *ctx, const char *name, cublasStatus_t status) {
    const char *const message = blas_message(ctx), *const sentence = strstr(message, ": ");
    if (!sentence || !sentence[2] || strstr(message, "(null)") ||
        strncmp(message, name, (size_t)(sentence - message)) != 0)
        fail_at(HERE, "\"%s\" is not the call's name and a sentence", message);
    expect_status(blas_check(ctx), status);
    expect_success_on(ctx, blas_check(ctx));
}

/* Checks one attempt at a step that writes `output`. Returns whether to try again. */
static bool needs_another_try(workload *w, int32_t output, const char *call,
                              cublasStatus_t status) {
    const char *const fault = disarm();
    if (fault) describe_case("pass %" PRId64 ", %s failed in %s", w->pass, fault, call);
    w->faults += fault != NULL;
    if (!status || !fault) {
        expect_success_on(w->ctx, status);
        expect_success_on(w->ctx, blas_check(w->ctx));
        w->before = look_at(w);
        assert_true(w->step < MOST_STEPS);
        if (!w->pass) w->wanted[w->step] = w->before;
        expect_same("after success", &w->before, &w->wanted[w->step++], NOTHING);
        return false;
    }
    w->reported++;
    expect_reported(w->ctx, call, status);
    const snapshot now = look_at(w);
    expect_same("after the failure", &now, &w->before,
                status == CUBLAS_STATUS_ALLOC_FAILED ? NOTHING : output);
    memcpy(w->host, w->before.of[HOST].values, sizeof w->host);
    if (output < ARRAYS && w->array[output].size && same_shape(&now, &w->before, output))
        expect_success_on(w->ctx,
                          blas_upload(w->ctx, &w->array[output], w->before.of[output].values));
    fail_nth_call(0);
    return true;
}

#define STEP_NAMED(name, output, call)                                                             \
    for (describe_case("pass %" PRId64 ", %s", w->pass, name), fail_nth_call(w->pass);             \
         needs_another_try(w, output, name, call);) {                                              \
    }
#define STEP(output, call) STEP_NAMED(#call, output, call)

static void create(workload *w) {
    fail_nth_call(w->pass);
    w->ctx = blas_create(NULL);
    const char *const fault = disarm();
    describe_case("pass %" PRId64 ", %s failed in blas_create", w->pass, fault ? fault : "nothing");
    w->faults += fault != NULL;
    if (fault && blas_check(w->ctx)) {
        expect_substring(blas_message(w->ctx), w->ctx ? "blas_create: no context" : "is NULL");
        assert_int_not_equal(blas_resize(w->ctx, &w->array[A], 1), CUBLAS_STATUS_SUCCESS);
        blas_destroy(w->ctx);
        expect_nothing_held();
        w->ctx = blas_create(NULL);
    }
    expect_success_on(w->ctx, blas_check(w->ctx));
}

static const float numbers[MOST] = {3, -1, 4, 1, -5, 9, 2, -6, 5, 3, -5, 8, 9, -7, 9, 3,
                                    2, -3, 8, 4, -6, 2, 6, -4, 3, 3, -8, 3, 2, -7, 9, 5};

static void fill_arrays(workload *w) {
    static const float systems[] = {2, 4, 1, 4, 1, 1, 2, 4, 4, 0, 2, 2}; /* pivots of 1, 2 or 4 */
    blas_ctx *const ctx = w->ctx;
    blas_array_float *const a = w->array;
    a[A].order = a[SYSTEMS].order = BLAS_ROW_MAJOR;
    STEP(A, blas_upload(ctx, &a[A], numbers, 4, 4))
    STEP(B, blas_upload(ctx, &a[B], numbers, 3))
    STEP(B, blas_upload(ctx, &a[B], numbers + 5, 4, 4))
    STEP(C, blas_upload(ctx, &a[C], numbers, 4, 8))
    STEP(C, blas_resize(ctx, &a[C], 4, 4))
    STEP(C, blas_zero(ctx, &a[C]))
    STEP(X, blas_upload(ctx, &a[X], numbers + 9, 4))
    STEP(Y, blas_upload(ctx, &a[Y], numbers, 4))
    STEP(Y, blas_upload(ctx, &a[Y], numbers + 20))
    STEP(SYSTEMS, blas_upload(ctx, &a[SYSTEMS], systems, 2, 2, 3))
    STEP(SIDES, blas_upload(ctx, &a[SIDES], numbers, 2, 1, 3))
    STEP(NOTHING, blas_resize(ctx, &w->pivots, 6))
    STEP(NOTHING, blas_resize(ctx, &w->info, 3))
    STEP(HOST, blas_download(ctx, &a[A], w->host))
}

static void compute(workload *w) {
    blas_ctx *const ctx = w->ctx;
    const blas_array_float *const a = w->array;
    const blas_view_float x = blas_view_of(w->array[X]), y = blas_view_of(w->array[Y]),
                          c = blas_view_of(w->array[C]), s = blas_view_of(w->array[SYSTEMS]),
                          sides = blas_view_of(w->array[SIDES]);
    STEP(X, blas_scal(ctx, 4, 2, x.data, 1))
    STEP(C, blas_mat_gemm(ctx, 1, a[A], a[B], 1, c))
    STEP(Y, blas_vec_mul(ctx, x, y, y))
    STEP(X, blas_mat_trmv(ctx, blas_lower(a[A]), blas_reversed(x)))
    STEP(HOST, blas_vec_sum(ctx, y, w->host))
    STEP(HOST, blas_vec_dot(ctx, x, y, w->host))
    STEP(Y, blas_vec_fill(ctx, 3, y))
    STEP(Y, blas_eval(ctx, "y += row_max(c - col_max(c)) + x[row()]", y, c, x))
    STEP(SYSTEMS, blas_mat_lu(ctx, s, w->pivots, w->info))
    STEP(SIDES, blas_mat_lu_solve(ctx, s, w->pivots, sides))
    STEP(C, blas_mat_linear(ctx, a[A], a[B], blas_transposed(x), BLAS_RELU, c))
    STEP(Y, blas_mat_topk(ctx, BLAS_LARGEST, a[A], y, NULL))
    STEP(C, blas_mat_index_add(ctx, 2, a[A], blas_slice(w->pivots, 0, 4, 1), c))
}

/* A step may write only one array, so a call's outputs are blocks of C. */
static void decompose(workload *w) {
    static const float diagonal[] = {4, 0, 0, 2};
    blas_ctx *const ctx = w->ctx;
    const blas_view_float c = blas_view_of(w->array[C]), left = blas_block(c, 0, 0, 2, 2),
                          right = blas_block(c, 0, 2, 2, 2), values = blas_block(c, 2, 0, 2, 1),
                          a = blas_block(w->array[B], 0, 0, 2, 2);
    STEP(B, blas_put(ctx, a, blas_col_major(diagonal, 2, 2, 0)))
    STEP(C, blas_mat_qr(ctx, a, left, right))
    STEP(C, blas_mat_eigh(ctx, a, values, left, NULL))
    STEP(C, blas_mat_svd(ctx, a, left, values, right, blas_slice(w->info, 0, 1, 1)))
    STEP(C, blas_mat_pinv(ctx, a, 0, left, NULL))
    STEP(HOST, blas_mat_det(ctx, a, w->host))
    STEP(HOST, blas_mat_slogdet(ctx, a, w->host, w->host + 1))
    STEP(SIDES,
         blas_mat_lu_solve_op(ctx, CUBLAS_OP_T, w->array[SYSTEMS], w->pivots, w->array[SIDES]))
}

static cublasStatus_t pin(workload *w) {
    w->pinned = blas_pinned_alloc(w->ctx, sizeof numbers);
    if (!w->pinned) return CUBLAS_STATUS_ALLOC_FAILED;
    memcpy(w->pinned, numbers, sizeof numbers);
    return CUBLAS_STATUS_SUCCESS;
}

static void transfer(workload *w) {
    blas_ctx *const ctx = w->ctx;
    const blas_view_float corner = blas_block(w->array[B], 1, 1, 3, 3);
    STEP(B, blas_put(ctx, corner, blas_row_major(numbers, 3, 3, 7)))
    STEP(HOST, blas_get(ctx, corner, blas_col_major(w->host, 3, 3, 5)))
    STEP_NAMED("blas_pinned_alloc", NOTHING, pin(w))
    STEP(B, blas_put_async(ctx, corner, blas_row_major(w->pinned, 3, 3, 4)))
    STEP(NOTHING, blas_pinned_free(ctx, w->pinned))
    STEP_NAMED("blas_pinned_alloc", NOTHING, pin(w)) /* left to blas_destroy */
}

/* cuBLAS cannot take a reversed row as a matrix, so the graph needs workspace. */
static cublasStatus_t outer_product(blas_ctx *ctx, void *user) {
    workload *const w = user;
    return blas_mat_gemm(ctx, 1, w->array[X], blas_reversed(blas_row(w->array[A], 1)), 1,
                         w->array[C]);
}

static void replay_and_release(workload *w) {
    blas_ctx *const ctx = w->ctx;
    STEP_NAMED("blas_mat_gemm", C, outer_product(ctx, w))
    STEP(NOTHING, blas_record(ctx, &w->graph, outer_product, w))
    STEP(C, blas_replay(ctx, w->graph))
    STEP(NOTHING, blas_trim(ctx))
    STEP(C, blas_replay(ctx, w->graph))
    STEP(NOTHING, blas_graph_free(ctx, w->graph))
    STEP(B, blas_free(ctx, &w->array[B]))
}

TEST(any_call_may_fail_and_leaves_a_sentence_intact_arrays_and_a_working_context) {
    snapshot *const wanted = test_memory(MOST_STEPS * sizeof *wanted);
    int64_t faults = 0, reported = 0;
    start_counting();
    for (int64_t pass = 0;; pass++) {
        workload w = {.pass = pass, .wanted = wanted};
        create(&w);
        fill_arrays(&w);
        compute(&w);
        decompose(&w);
        transfer(&w);
        replay_and_release(&w);
        fail_nth_call(pass);
        blas_destroy(w.ctx);
        w.faults += disarm() != NULL;
        describe_case("pass %" PRId64, pass);
        expect_nothing_held();
        if (pass == 1) assert_true(w.reported > w.step / 2); /* the macros are in force */
        if (pass && !w.faults) break;
        faults += w.faults;
        reported += w.reported;
    }
    print_message("%" PRId64 " faults, of which %" PRId64 " failed a step\n", faults, reported);
}

/* Large enough to be staged in either direction. */
TEST(a_large_transfer_reports_any_failure_or_moves_every_byte) {
    enum { N = 8 << 20 };
    int *const sent = test_memory(N * sizeof(int)), *const got = test_memory(N * sizeof(int));
    for (int32_t i = 0; i < N; i++) sent[i] = i;
    start_counting();
    blas_ctx *const ctx = blas_create(NULL);
    blas_array(int) x = {0};
    expect_success_on(ctx, blas_resize(ctx, &x, N));
    for (int32_t up = 0; up < 2; up++) {
        const char *const name = up ? "blas_upload" : "blas_download", *fault = "";
        for (int64_t n = 1; fault; n++) {
            memset(got, 0, N * sizeof(int));
            expect_success_on(ctx, up ? blas_zero(ctx, &x) : blas_upload(ctx, &x, sent));
            if (n < 4) expect_success_on(ctx, blas_trim(ctx)); /* the chunks are pinned anew */
            fail_nth_call(n);
            const cublasStatus_t status =
                up ? blas_upload(ctx, &x, sent) : blas_download(ctx, &x, got);
            fault = disarm();
            describe_case("call %" PRId64 ", %s, failed in %s", n, fault ? fault : "none", name);
            if (status && fault) {
                expect_reported(ctx, name, status);
                continue;
            }
            expect_success_on(ctx, status);
            if (up) expect_success_on(ctx, blas_download(ctx, &x, got));
            expect_integer(memcmp(got, sent, N * sizeof(int)), 0);
        }
    }
    blas_destroy(ctx);
    expect_nothing_held();
}
