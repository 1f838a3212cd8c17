/* A replay does what was recorded, or is refused, on both back ends. */
#include "support/views.h"

typedef struct {
    blas_array_float x, y;
    int32_t change; /* what the steps do differently; 0 in the recording */
} operands;

static operands new_operands(blas_ctx *ctx) {
    operands o = {0};
    expect_success_on(ctx, blas_upload(ctx, &o.x, ((const float[]){1, 2, 3, 4, 5, 6}), 2, 3));
    expect_success_on(ctx, blas_upload(ctx, &o.y, ((const float[]){0, 0, 0, 0, 0, 0}), 2, 3));
    return o;
}

static int64_t sum_of(blas_ctx *ctx, blas_array_float x) {
    float sum = 0;
    expect_success_on(ctx, blas_asum(ctx, x.size, x.data, 1, &sum));
    return (int64_t)sum;
}

static cublasStatus_t double_x(blas_ctx *ctx, void *user) {
    return blas_vec_scal(ctx, 2, blas_flat(((operands *)user)->x));
}

TEST(a_freed_graph_is_not_taken_for_the_next_one) {
    operands o = new_operands(gpu);
    blas_graph *freed = NULL, *next = NULL;
    expect_success(blas_record(gpu, &freed, double_x, &o));
    expect_success(blas_graph_free(gpu, freed));
    expect_success(blas_record(gpu, &next, double_x, &o));
    expect_refused(blas_replay(gpu, freed), "was freed");
    expect_refused(blas_graph_free(gpu, freed), "was freed");
    expect_success(blas_replay(gpu, next));
    expect_integer(sum_of(gpu, o.x), 42);
    expect_success(blas_graph_free(gpu, next) | blas_free(gpu, &o.x) | blas_free(gpu, &o.y));
}

TEST(a_replay_is_refused_while_an_array_has_another_shape) {
    operands o = new_operands(gpu);
    blas_graph *graph = NULL;
    expect_success(blas_record(gpu, &graph, double_x, &o));
    expect_success(blas_resize(gpu, &o.x, 3, 2));
    expect_refused(blas_replay(gpu, graph), "was 2x3 in the recording, but is now 3x2");
    expect_success(blas_resize(gpu, &o.x, 2, 3));
    expect_success(blas_replay(gpu, graph));
    expect_integer(sum_of(gpu, o.x), 42);
    expect_success(blas_graph_free(gpu, graph) | blas_free(gpu, &o.x) | blas_free(gpu, &o.y));
}

TEST(a_replay_is_refused_once_an_empty_array_has_elements) {
    for (int32_t has_size = 0; has_size < 2; has_size++) {
        describe_case(has_size ? "a size of 0" : "no size");
        operands o = {0};
        blas_graph *graph = NULL;
        if (has_size) expect_success(blas_resize(gpu, &o.x, 0));
        expect_success(blas_record(gpu, &graph, double_x, &o));
        expect_success(blas_replay(gpu, graph));
        expect_success(blas_upload(gpu, &o.x, ((const float[]){1, 2}), 2));
        expect_refused(blas_replay(gpu, graph), has_size ? "stale" : "had no size");
        expect_integer(sum_of(gpu, o.x), 3);
        expect_success(blas_graph_free(gpu, graph) | blas_free(gpu, &o.x));
    }
}

enum { LONGEST = 1000 };

/* cuBLAS cannot take a reversed vector as a matrix, so each call needs a little more workspace. */
static cublasStatus_t ever_longer_sums(blas_ctx *ctx, void *user) {
    operands *o = user;
    for (int64_t n = 2; n <= LONGEST; n++) {
        const blas_view_float y = blas_slice(o->y, 0, n, 1);
        blas_mat_geam(ctx, 1, blas_slice(o->x, n - 1, n, -1), 1, y, y);
    }
    return CUBLAS_STATUS_SUCCESS;
}

TEST(a_graphs_workspace_stays_within_four_times_its_largest_request) {
    blas_ctx *const ctx = context_with_limit((size_t)(2 + 4) * LONGEST * sizeof(float));
    operands o = {0};
    blas_graph *graph = NULL;
    expect_success_on(ctx, blas_resize(ctx, &o.x, LONGEST) | blas_resize(ctx, &o.y, LONGEST));
    expect_success_on(ctx, blas_vec_fill(ctx, 1, o.x) | blas_zero(ctx, &o.y));
    expect_success_on(ctx, blas_record(ctx, &graph, ever_longer_sums, &o));
    expect_success_on(ctx, blas_replay(ctx, graph));
    expect_integer(sum_of(ctx, o.y), LONGEST * (LONGEST + 1) / 2 - 1);
    blas_destroy(ctx);
}

#ifdef TGBLAS_HOST
static cublasStatus_t add_one_and_swap(blas_ctx *ctx, void *user) {
    operands *o = user;
    blas_array_float x = o->x, y = o->y;
    o->x = y;
    o->y = x;
    return blas_eval(ctx, "y = x + 1", x, y);
}

TEST(steps_that_swap_their_arrays_are_refused_on_the_host) {
    operands o = new_operands(gpu);
    blas_graph *graph = NULL;
    expect_success(blas_record(gpu, &graph, add_one_and_swap, &o));
    expect_refused(blas_replay(gpu, graph), "blas_eval: y differs from the recording");
    expect_integer(sum_of(gpu, o.x), 21);
    expect_success(blas_graph_free(gpu, graph) | blas_free(gpu, &o.x) | blas_free(gpu, &o.y));
}

/* Each line is a call that writes y, and whose `c` is false in the recording. */
#define CHANGING_CALLS(X)                                                                          \
    X(blas_vec_axpy(ctx, 1 + c, blas_flat(x), blas_flat(y)))                                       \
    X(blas_vec_copy(ctx, blas_row(x, c), blas_row(y, 0)))                                          \
    X(c ? blas_vec_div(ctx, a, a, b) : blas_vec_mul(ctx, a, a, b))                                 \
    X(blas_mat_gemm(ctx, 1, c ? blas_transposed(S) : S, x, 0, y))                                  \
    X(blas_mat_symm(ctx, CUBLAS_SIDE_LEFT, 1, c ? blas_upper(S) : S, x, 0, y))                     \
    X(blas_mat_dgmm(ctx, c ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT, S, a, T))                       \
    X(blas_mat_linear(ctx, S, x, a, c ? BLAS_GELU : BLAS_RELU, y))                                 \
    X(blas_eval(ctx, c ? "y = x + 1" : "y = x + 2", x, y))                                         \
    X(blas_eval(ctx, "y = x + k", x, y, blas_as("k", 0.5 + c)))                                    \
    X(blas_eval(ctx, "y = x + k", x, y, blas_as("k", 1 + c)))                                      \
    X(blas_eval(ctx, "y = p / q", y, blas_as(c ? "p" : "q", x), blas_as(c ? "q" : "p", 2)))        \
    X(blas_axpy(ctx, 2 + c, 1, x.data, 1, y.data, 1))                                              \
    X(blas_axpy(ctx, 2, 1 + c, x.data, 1, y.data, 1))                                              \
    X(blas_axpy(ctx, 2, &one_or_two, x.data, 1, y.data, 1))                                        \
    X(blas_axpy(ctx, 2, 1, x.data + c, 1, y.data, 1))                                              \
    X(blas_gemv(ctx, c ? CUBLAS_OP_T : CUBLAS_OP_N, 2, 2, 1, x.data, 2, x.data, 1, 0, y.data, 1))  \
    X(blas_rotm(ctx, 2, y.data, 1, y.data + 2, 1, rotation))                                       \
    X(c ? blas_zero(ctx, &o->x) : blas_zero(ctx, &o->y))

typedef struct {
    operands of;
    int32_t which;
    cublasStatus_t later; /* what a call after the changing one returned */
} changing;

static cublasStatus_t changing_steps(blas_ctx *ctx, void *user) {
    changing *const s = user;
    operands *const o = &s->of;
    blas_array_float x = o->x, y = o->y;
    const blas_view_float S = blas_block(x, 0, 0, 2, 2), T = blas_block(y, 0, 0, 2, 2),
                          a = blas_col(x, 0), b = blas_col(y, 0);
    const bool c = o->change;
    const float one_or_two = c ? 1 : 2, rotation[] = {-1, 1, c, 0, 1};
    int32_t line = 0;
#define RUN_IF_CHOSEN(call)                                                                        \
    if (line++ == s->which) (void)(call);
    CHANGING_CALLS(RUN_IF_CHOSEN)
    s->later = blas_vec_fill(ctx, 9, b);
    return CUBLAS_STATUS_SUCCESS;
}

TEST(the_first_call_that_differs_from_the_recording_is_refused_with_all_later_ones) {
#define TEXT_OF(call) #call,
    const char *const calls[] = {CHANGING_CALLS(TEXT_OF)};
    for (int32_t i = 0; i < COUNT_OF(calls); i++) {
        describe_case("%s", calls[i]);
        changing s = {new_operands(gpu), i, CUBLAS_STATUS_SUCCESS};
        blas_graph *graph = NULL;
        expect_success(blas_record(gpu, &graph, changing_steps, &s));
        s.of.change = 1;
        expect_refused(blas_replay(gpu, graph), "differs from the recording", "device memory");
        expect_status(s.later, CUBLAS_STATUS_INVALID_VALUE);
        expect_integer(sum_of(gpu, s.of.x), 21);
        expect_integer(sum_of(gpu, s.of.y), 0);
        s.of.change = 0;
        expect_success(blas_replay(gpu, graph));
        expect_success(blas_graph_free(gpu, graph) | blas_free(gpu, &s.of.x) |
                       blas_free(gpu, &s.of.y));
    }
}

static cublasStatus_t double_x_so_often(blas_ctx *ctx, void *user) {
    for (int32_t i = 0; i < 2 + ((operands *)user)->change; i++) (void)double_x(ctx, user);
    return CUBLAS_STATUS_SUCCESS;
}

TEST(a_missing_or_an_added_call_fails_the_replay) {
    operands o = new_operands(gpu);
    blas_graph *graph = NULL;
    expect_success(blas_record(gpu, &graph, double_x_so_often, &o));
    o.change = 1;
    expect_refused(blas_replay(gpu, graph), "the call differs");
    expect_integer(sum_of(gpu, o.x), 84);
    o.change = -1;
    expect_refused(blas_replay(gpu, graph), "fewer calls");
    expect_success(blas_graph_free(gpu, graph) | blas_free(gpu, &o.x) | blas_free(gpu, &o.y));
}

static cublasStatus_t count_a_run(blas_ctx *ctx, void *runs) {
    (void)ctx;
    ++*(int64_t *)runs;
    return CUBLAS_STATUS_SUCCESS;
}

/* A linear search for each would take some 10^11 steps, and never end in the test's time. */
TEST(a_context_copes_with_300000_graphs_and_pinned_blocks) {
    enum { N = 300000 };
    blas_ctx *const ctx = blas_create(NULL);
    struct {
        blas_graph *graph;
        void *pinned;
    } *const all = test_memory(N * sizeof *all);
    int64_t runs = 0;
    for (int32_t i = 0; i < N; i++) {
        all[i].pinned = blas_pinned_alloc(ctx, 1);
        blas_record(ctx, &all[i].graph, count_a_run, &runs);
    }
    for (int32_t i = 0; i < N; i++) {
        blas_replay(ctx, all[i].graph);
        blas_graph_free(ctx, all[i].graph);
        blas_pinned_free(ctx, all[i].pinned);
    }
    expect_success_on(ctx, blas_check(ctx));
    expect_integer(runs, 2 * (int64_t)N);
    blas_destroy(ctx);
}
#endif
