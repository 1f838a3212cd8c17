/* What a context keeps of its formulas, and graphs that use them. */
#define TGBLAS_MOST_FORMULAS 4

#include "literals.h"
#include "support/launches.h"

/* On a GPU each is compiled. */
#ifdef TGBLAS_HOST
enum { MANY = 400 };
#else
enum { MANY = 3 * TGBLAS_MOST_FORMULAS };
#endif

typedef struct {
    blas_view(double) x, gain;
    double shift;
} state;

static state new_state(void) {
    return (state){given(double, 2, 2, 1, 2, 3, 4), given(double, 1, 1, 2), 1};
}

/* Rows and then columns, so that it takes several passes and some workspace. */
static cublasStatus_t step(blas_ctx *ctx, void *user) {
    const state *const s = user;
    return blas_eval(ctx, "x = gain * col_max(x + row_sum(x)) + shift", s->x, s->gain, s->shift);
}

/* Each formula is new, and could raise a device error. */
static void run_new_formulas(blas_ctx *ctx, int32_t first) {
    blas_view(double) x = given(double, 2, 1, 1, 2), y = blank(double, 2, 1);
    for (int32_t k = first; k < first + MANY; k++) {
        char text[60];
        (void)snprintf(text, sizeof text, "y = x[row()] + sum(x) * %d", k);
        expect_success_on(ctx, blas_eval(ctx, text, x, y));
        expect_values(y, 1 + 3 * k, 2 + 3 * k);
    }
    expect_success_on(ctx, blas_check(ctx));
}

static int64_t formulas_of(const blas_ctx *ctx) {
    int64_t count = 0;
    for (const tgblas_formula_entry *f = ctx->formulas; f; f = f->next) count++;
    return count;
}

/* All that a context lists. */
static int64_t holdings_of(const blas_ctx *ctx) {
    int64_t count = formulas_of(ctx) + (int64_t)(ctx->device_messages.count + ctx->bytes_in_use);
#ifdef KERNELS_OF
    count += kernels_in(ctx);
#endif
    return count;
}

TEST(a_context_that_meets_ever_new_formulas_does_not_grow) {
    blas_ctx *const ctx = context_with_limit(0);
    run_new_formulas(ctx, 0);
    assert_in_range(formulas_of(ctx), 1, TGBLAS_MOST_FORMULAS);
    const int64_t before = holdings_of(ctx);
    run_new_formulas(ctx, MANY);
    expect_integer(holdings_of(ctx), before);
    run_new_formulas(ctx, 0);
    blas_destroy(ctx);
}

TEST(other_numbers_sizes_and_addresses_make_no_new_formula) {
    blas_ctx *const ctx = context_with_limit(0);
    for (int32_t n = 100; n < 110; n++)
        expect_success_on(ctx, blas_eval(ctx, "y = n", n, blas_as("y", blank(float, n, 1))));
    expect_integer(formulas_of(ctx), 1);
    blas_destroy(ctx);
}

TEST(other_names_and_sizes_that_happen_to_be_equal_share_their_kernels) {
    blas_ctx *const ctx = context_with_limit(0);
    blas_view(float) square = blank(float, 3, 3), wide = blank(float, 3, 4);
    expect_success_on(ctx, blas_eval(ctx, "square = 1", square));
    expect_success_on(ctx, blas_eval(ctx, "wide = 1", wide));
    expect_integer(formulas_of(ctx), 2);
    expect_integer(ctx->formulas->passes->kernels->references, 2);
    blas_destroy(ctx);
}

TEST(a_failure_is_reported_after_its_formula_is_forgotten) {
    blas_ctx *const ctx = context_with_limit(0);
    blas_view(double) x = blank(double, 2, 1), y = blank(double, 1, 1);
    expect_success_on(ctx, blas_eval(ctx, "y = x[2]", x, y));
    for (char text[] = "y = 0"; text[4] <= '9'; text[4]++)
        expect_success_on(ctx, blas_eval(ctx, text, y));
    expect_status(blas_check(ctx), CUBLAS_STATUS_INVALID_VALUE);
    expect_substring(blas_message(ctx), "blas_eval: ");
    blas_destroy(ctx);
}

TEST(a_graph_replays_a_formula_after_many_newer_ones) {
    blas_ctx *const ctx = context_with_limit(0);
    state s = new_state();
    blas_graph *graph = NULL;
    expect_success_on(ctx, blas_record(ctx, &graph, step, &s));
    expect_values(s.x, 1, 2, 3, 4);
    expect_success_on(ctx, blas_replay(ctx, graph));
    expect_values(s.x, 21, 23, 21, 23);

    run_new_formulas(ctx, 0);
    expect_success_on(ctx, blas_trim(ctx));
    expect_success_on(ctx, blas_vec_fill(ctx, -1, s.gain));
    expect_success_on(ctx, blas_replay(ctx, graph));
    expect_values(s.x, -64, -66, -64, -66);

    expect_success_on(ctx, blas_graph_free(ctx, graph));
    run_new_formulas(ctx, MANY);
    assert_in_range(formulas_of(ctx), 1, TGBLAS_MOST_FORMULAS);
    blas_destroy(ctx);
}

static cublasStatus_t count_up(blas_ctx *ctx, void *user) {
    const state *const s = user;
    for (char text[] = "x += 1"; text[5] <= '9'; text[5]++) (void)blas_eval(ctx, text, s->x);
    return CUBLAS_STATUS_SUCCESS;
}

TEST(a_graph_may_have_more_formulas_than_a_context_keeps) {
    state s = new_state();
    blas_graph *graph = NULL;
    expect_success(blas_record(gpu, &graph, count_up, &s));
    expect_success(blas_replay(gpu, graph));
    expect_values(s.x, 46, 47, 48, 49);
    expect_success(blas_graph_free(gpu, graph));
}

static cublasStatus_t add_literal(blas_ctx *ctx, void *user) {
    const state *const s = user;
    char text[40];
    (void)snprintf(text, sizeof text, "x += %d", (int)s->shift);
    return blas_eval(ctx, text, s->x);
}

TEST(a_freed_graph_lets_go_of_its_formulas) {
    enum { GRAPHS = 2 * TGBLAS_MOST_FORMULAS };
    blas_ctx *const ctx = context_with_limit(0);
    state s = new_state();
    blas_graph *graphs[GRAPHS] = {NULL};
    for (int32_t k = 0; k < GRAPHS; k++) {
        s.shift = k;
        expect_success_on(ctx, blas_record(ctx, &graphs[k], add_literal, &s));
    }
    expect_integer(formulas_of(ctx), GRAPHS);
    for (int32_t k = 0; k < GRAPHS; k++) expect_success_on(ctx, blas_graph_free(ctx, graphs[k]));
    expect_integer(formulas_of(ctx), TGBLAS_MOST_FORMULAS);
    blas_destroy(ctx);
}

static cublasStatus_t divide(blas_ctx *ctx, void *user) {
    return blas_eval(ctx, "i = div(1, i) - 1", blas_as("i", *(blas_view(int) *)user));
}

TEST(a_replay_reports_what_the_device_sees) {
    blas_view(int) i = given(int, 1, 1, 1);
    blas_graph *graph = NULL;
    expect_success(blas_record(gpu, &graph, divide, &i));
    expect_success(blas_replay(gpu, graph));
    expect_success(blas_check(gpu));
    expect_success(blas_replay(gpu, graph));
    expect_device_error();
    expect_success(blas_graph_free(gpu, graph));
}

static cublasStatus_t fetch_sum(blas_ctx *ctx, void *user) {
    state *const s = user;
    return blas_eval(ctx, "total = sum(x)", s->x, blas_as("total", &s->shift));
}

TEST(a_formula_with_a_host_pointer_waits_and_so_cannot_be_recorded) {
    state s = new_state();
    blas_graph *graph = NULL;
    assert_int_not_equal(blas_record(gpu, &graph, fetch_sum, &s), CUBLAS_STATUS_SUCCESS);
    assert_true(!graph && s.shift == 1);
    expect_success(fetch_sum(gpu, &s));
    assert_true(s.shift == 10);
}
