/* Recording calls and replaying them. */
#include <complex.h>

#include "support/views.h"

enum { N = 4 };

typedef cublasStatus_t steps_function(blas_ctx *, void *);

#define recorded(ctx, steps, user) recorded_at(HERE, ctx, steps, user)
static blas_graph *recorded_at(source_line where, blas_ctx *ctx, steps_function *steps,
                               void *user) {
    blas_graph *graph = NULL;
    expect_success_on_at(where, ctx, blas_record(ctx, &graph, steps, user));
    if (!graph) fail_at(where, "the recording succeeded, but gave no graph");
    return graph;
}

/* It has compiled no kernel and holds no workspace. */
static blas_ctx *fresh_context(void) { return context_with_limit(0); }

static cublasStatus_t double_it(blas_ctx *ctx, void *x) {
    return blas_vec_scal(ctx, 2, *(blas_view_double *)x);
}

static void expect_graphs_work(blas_ctx *ctx) {
    blas_view_double x = real_vector(VECTOR(TYPE_D, 1, 2));
    blas_graph *const graph = recorded(ctx, double_it, &x);
    expect_success_on(ctx, double_it(ctx, &x));
    expect_success_on(ctx, blas_replay(ctx, graph));
    expect_success_on(ctx, blas_graph_free(ctx, graph));
    expect_success_on(ctx, blas_check(ctx));
    expect_contents(x.data, VECTOR(TYPE_D, 4, 8));
}

/* A control loop: y = A x, then x += gain y. */
typedef struct {
    blas_view_double A, x, y, gain;
} loop;

static loop loop_from(matrix a, matrix x) {
    return (loop){real_matrix(BLAS_ROW_MAJOR, a), real_vector(x), real_vector(x),
                  real_vector(VECTOR(TYPE_D, 1))};
}

static cublasStatus_t loop_step(blas_ctx *ctx, void *user) {
    const loop *const l = user;
    blas_mat_gemv(ctx, 1, l->A, l->x, 0, l->y);
    return blas_vec_axpy(ctx, l->gain, l->y, l->x);
}

TEST(replay_matches_direct_calls_as_a_device_scalar_varies) {
    const matrix a = random_matrix(TYPE_D, N, N);
    matrix wanted = random_matrix(TYPE_D, N, 1);
    loop replayed = loop_from(a, wanted), direct = loop_from(a, wanted);
    blas_graph *const graph = recorded(gpu, loop_step, &replayed);
    for (int32_t turn = 0; turn < 5; turn++) {
        describe_case("turn %d", turn);
        const double gain = 0.25 * turn - 0.5;
        expect_success(blas_vec_fill(gpu, gain, replayed.gain));
        expect_success(blas_vec_fill(gpu, gain, direct.gain));
        expect_success(blas_replay(gpu, graph));
        expect_success(loop_step(gpu, &direct));
        wanted = combination(gain, product(a, wanted), 1, wanted);
        expect_contents(direct.x.data, wanted);
        expect_contents(replayed.x.data, wanted);
    }
    expect_success(blas_graph_free(gpu, graph));
}

/* Calls that need workspace, a kernel, or both. */
typedef struct {
    matrix h, u, v;
    blas_view_cdouble H, x, y, beta, squares;
    blas_view_double pair, weights;
    blas_view_int pivots, info;
    blas_view_int64 index;
} medley;

static cublasStatus_t medley_steps(blas_ctx *ctx, void *user) {
    const medley *const m = user;
    blas_mat_hemv(ctx, 2, m->H, m->x, m->beta, m->y);
    blas_vec_mul(ctx, m->x, m->x, m->squares);
    blas_vec_iamax(ctx, m->weights, m->index);
    return blas_mat_lu(ctx, m->pair, m->pivots, m->info);
}

static medley new_medley(void) {
    medley m = {.h = hermitian_matrix(TYPE_Z, N)};
    m.u = random_matrix(TYPE_Z, N, 1);
    m.v = random_matrix(TYPE_Z, N, 1);
    m.H = complex_matrix(BLAS_ROW_MAJOR, m.h);
    m.x = complex_vector(m.u);
    m.y = complex_vector(m.v);
    m.squares = complex_vector(m.v);
    m.beta = complex_vector(VECTOR(TYPE_Z, 3 * I));
    m.weights = real_vector(VECTOR(TYPE_D, 1, 2, -9, 9));
    const blas_view_double stacked =
        real_matrix(BLAS_ROW_MAJOR, MATRIX(TYPE_D, 4, 2, 1, 3, 2, 4, 1, 2, 2, 4));
    m.pair =
        blas_batch(blas_block(stacked, 0, 0, 2, 2), 2, blas_row(stacked, 2).data - stacked.data);
    m.pivots = blas_batch(blas_slice(unset_integers(4), 0, 2, 1), 2, 2);
    m.info = unset_integers(2);
    m.index = blas_vector((int64_t *)place_bytes(&(int64_t){-2}, sizeof(int64_t)), 1, 1);
    return m;
}

static void expect_medley_ran_once(const medley *m) {
    expect_contents(m->y.data, combination(2, product(m->h, m->u), 3 * I, m->v));
    expect_contents(m->squares.data, product(diagonal_matrix(m->u), m->u));
    expect_integer(*(const int64_t *)fetch_bytes(m->index.data), 2);
    expect_matrix(m->pair, BLAS_ROW_MAJOR, MATRIX(TYPE_D, 4, 2, 2, 4, 0.5, 1, 2, 4, 0.5, 0));
    expect_integer(fetch_integers(m->pivots)[2], 2);
    expect_integer(fetch_integers(m->info)[0], 0);
    expect_integer(fetch_integers(m->info)[1], 2);
}

static void check_medley(blas_ctx *ctx) {
    medley m = new_medley();
    blas_graph *const graph = recorded(ctx, medley_steps, &m);
    expect_success_on(ctx, blas_replay(ctx, graph));
    expect_success_on(ctx, blas_check(ctx));
    expect_medley_ran_once(&m);
    expect_success_on(ctx, blas_graph_free(ctx, graph));
}

TEST(recording_runs_nothing) {
    medley m = new_medley();
    blas_graph *const graph = recorded(gpu, medley_steps, &m);
    expect_success(blas_check(gpu));
    expect_rest_unchanged();
    expect_success(blas_graph_free(gpu, graph));
}

TEST(the_first_use_of_a_routine_and_of_workspace_may_be_recorded) {
    blas_ctx *const ctx = fresh_context();
    check_medley(ctx);
    blas_destroy(ctx);
}

TEST(a_borrowed_handle_on_the_default_stream_records_and_stays_there) {
    cublasHandle_t handle = NULL;
    expect_success(cublasCreate(&handle));
    blas_ctx *const ctx = blas_create(&(blas_options){.handle = handle});
    check_medley(ctx);
    assert_ptr_equal(blas_cublas(ctx), handle);
    assert_null(blas_stream(ctx));
    blas_destroy(ctx);
    expect_success(cublasDestroy(handle));
}

TEST(a_graph_survives_trimming_and_calls_that_grow_workspace) {
    blas_ctx *const ctx = fresh_context();
    medley warm = new_medley(), m = new_medley();
    expect_success_on(ctx, medley_steps(ctx, &warm));
    blas_graph *const graph = recorded(ctx, medley_steps, &m);

    const matrix a = random_matrix(TYPE_Z, 24, 24);
    const blas_view_cdouble H = blas_adjoint(complex_matrix(BLAS_ROW_MAJOR, a));
    expect_success_on(ctx, blas_mat_gemm(ctx, 1, H, H, 0, complex_matrix(BLAS_COL_MAJOR, a)));
    expect_success_on(ctx, blas_trim(ctx));

    /* These take over any memory that the graph was wrongly made to give up. */
    blas_array(double) heirs[8] = {0};
    const matrix ones = VECTOR(TYPE_D, 1, 1, 1, 1);
    for (int64_t k = 0; k < COUNT_OF(heirs); k++)
        expect_success_on(ctx, blas_upload(ctx, &heirs[k], ((const double[]){1, 1, 1, 1}), 4));
    expect_success_on(ctx, blas_replay(ctx, graph));
    expect_medley_ran_once(&m);
    for (int64_t k = 0; k < COUNT_OF(heirs); k++) {
        double got[4] = {0};
        expect_success_on(ctx, blas_download(ctx, &heirs[k], got));
        expect_close(VECTOR(TYPE_D, got[0], got[1], got[2], got[3]), ones);
    }
    blas_destroy(ctx);
}

typedef struct {
    blas_array(double) x;
    double *pinned;
} exchange;

static cublasStatus_t double_through_the_device(blas_ctx *ctx, void *user) {
    exchange *const e = user;
    blas_put_async(ctx, e->x, blas_vector(e->pinned, 2, 1));
    blas_vec_scal(ctx, 2, e->x);
    return blas_get_async(ctx, e->x, blas_vector(e->pinned + 2, 2, 2));
}

TEST(a_recorded_async_transfer_reads_the_host_at_each_replay) {
    exchange e = {.pinned = blas_pinned_alloc(gpu, 5 * sizeof(double))};
    assert_non_null(e.pinned);
    expect_success(blas_resize(gpu, &e.x, 2));
    blas_graph *const graph = recorded(gpu, double_through_the_device, &e);
    for (int32_t turn = 1; turn <= 3; turn++) {
        e.pinned[0] = turn;
        e.pinned[1] = -turn;
        expect_success(blas_replay(gpu, graph));
        expect_success(blas_check(gpu));
        expect_close(VECTOR(TYPE_D, e.pinned[2], e.pinned[4]), VECTOR(TYPE_D, 2 * turn, -2 * turn));
    }
    expect_success(blas_pinned_free(gpu, e.pinned));
    expect_refused(blas_replay(gpu, graph), "stale");
    expect_success(blas_graph_free(gpu, graph));
    expect_success(blas_free(gpu, &e.x));
}

/* Each line is a call that would wait, or move memory, or disturb the recording. */
#define FORBIDDEN_CALLS(X)                                                                         \
    X(blas_resize, (ctx, &a->x, 100))                                                              \
    X(blas_free, (ctx, &a->x))                                                                     \
    X(blas_trim, (ctx))                                                                            \
    X(blas_graph_free, (ctx, a->earlier))                                                          \
    X(blas_upload, (ctx, &a->x, a->host))                                                          \
    X(blas_download, (ctx, &a->x, a->host))                                                        \
    X(blas_put, (ctx, a->x, blas_vector(a->host, 2, 1)))                                           \
    X(blas_get, (ctx, a->x, blas_vector(a->host, 2, 1)))                                           \
    X(blas_check, (ctx))                                                                           \
    X(blas_vec_dot, (ctx, a->x, a->x, a->host))                                                    \
    X(blas_vec_sum, (ctx, a->x, a->host))                                                          \
    X(blas_vec_nrm2, (ctx, a->x, a->host))                                                         \
    X(blas_vec_iamax, (ctx, a->x, &a->index))                                                      \
    X(blas_dot, (ctx, 2, a->x.data, 1, a->x.data, 1, a->host))                                     \
    X(blas_nrm2, (ctx, 2, a->x.data, 1, a->host))                                                  \
    X(blas_record, (ctx, &a->inner, double_it, &a->view))                                          \
    X(blas_replay, (ctx, a->earlier))

typedef struct {
    const char *call;
    blas_array(double) x;
    blas_view_double view;
    double host[2];
    int64_t index;
    blas_graph *earlier, *inner;
    cublasStatus_t status;
} attempt;

/* It ignores the refusal, which must fail the recording all the same. */
static cublasStatus_t attempt_steps(blas_ctx *ctx, void *user) {
    attempt *const a = user;
    double_it(ctx, &a->view);
#define TRY(name, arguments)                                                                       \
    if (strcmp(a->call, #name) == 0) a->status = name arguments;
    FORBIDDEN_CALLS(TRY)
    return CUBLAS_STATUS_SUCCESS;
}

static void check_refused_inside(blas_ctx *ctx, const char *call) {
    describe_case("%s inside a recording", call);
    attempt a = {.call = call, .host = {7, 7}, .index = 7};
    expect_success_on(ctx, blas_upload(ctx, &a.x, ((const double[]){1, 2}), 2));
    a.view = blas_view_of(a.x);
    a.earlier = recorded(ctx, double_it, &a.view);

    blas_graph *graph = a.earlier;
    expect_status(blas_record(ctx, &graph, attempt_steps, &a), CUBLAS_STATUS_INVALID_VALUE);
    expect_status(a.status, CUBLAS_STATUS_INVALID_VALUE);
    expect_substring(blas_message(ctx), call);
    expect_substring(blas_message(ctx), "record");
    expect_integer(graph == NULL && a.inner == NULL, true);
    expect_close(VECTOR(TYPE_D, a.host[0], a.host[1], a.index), VECTOR(TYPE_D, 7, 7, 7));
    expect_status(blas_check(ctx), CUBLAS_STATUS_INVALID_VALUE);

    expect_success_on(ctx, blas_replay(ctx, a.earlier));
    expect_integer(a.x.size, 2);
    expect_success_on(ctx, blas_download(ctx, &a.x, a.host));
    expect_close(VECTOR(TYPE_D, a.host[0], a.host[1]), VECTOR(TYPE_D, 2, 4));
}

TEST(a_call_that_waits_or_moves_memory_is_refused_and_fails_the_recording) {
    blas_ctx *const ctx = fresh_context();
#define CHECK(name, arguments) check_refused_inside(ctx, #name);
    FORBIDDEN_CALLS(CHECK)
    expect_graphs_work(ctx);
    blas_destroy(ctx);
}

static cublasStatus_t ignore_a_mismatch(blas_ctx *ctx, void *user) {
    const blas_view_double *const x = user;
    blas_vec_axpy(ctx, 1, blas_slice(*x, 0, 1, 1), blas_slice(*x, 1, 2, 1));
    return double_it(ctx, user);
}

static cublasStatus_t give_up(blas_ctx *ctx, void *user) {
    double_it(ctx, user);
    return CUBLAS_STATUS_NOT_SUPPORTED;
}

static void check_recording_fails(steps_function *steps, cublasStatus_t status,
                                  const char *blamed) {
    blas_view_double x = real_vector(VECTOR(TYPE_D, 1, 2, 3));
    blas_graph *const earlier = recorded(gpu, double_it, &x), *graph = earlier;
    expect_status(blas_record(gpu, &graph, steps, &x), status);
    expect_substring(blas_message(gpu), blamed);
    assert_null(graph);
    expect_status(blas_check(gpu), status);
    expect_rest_unchanged();
    expect_success(blas_graph_free(gpu, earlier));
    expect_graphs_work(gpu);
}

TEST(a_failing_call_fails_the_recording) {
    check_recording_fails(ignore_a_mismatch, CUBLAS_STATUS_INVALID_VALUE, "blas_vec_axpy");
}

TEST(a_failure_that_the_steps_return_fails_the_recording) {
    check_recording_fails(give_up, CUBLAS_STATUS_NOT_SUPPORTED, "blas_record");
}

TEST(a_recording_needs_steps_and_a_place_for_the_graph) {
    check_recording_fails(NULL, CUBLAS_STATUS_INVALID_VALUE, "blas_record");
    expect_refused(blas_record(gpu, NULL, double_it, NULL), "NULL");
}

TEST(an_earlier_failure_neither_fails_a_recording_nor_is_lost) {
    blas_view_double x = real_vector(VECTOR(TYPE_D, 1, 2, 3));
    expect_success(ignore_a_mismatch(gpu, &x));
    expect_success(blas_graph_free(gpu, recorded(gpu, double_it, &x)));
    expect_status(blas_check(gpu), CUBLAS_STATUS_INVALID_VALUE);
    expect_substring(blas_message(gpu), "blas_vec_axpy");
}

TEST(replay_is_refused_once_an_array_is_freed_or_resized) {
    for (int32_t resized = 0; resized <= 1; resized++) {
        describe_case("the array was %s", resized ? "resized" : "freed");
        blas_array(double) x = {0}, unrelated = {0};
        expect_success(blas_upload(gpu, &x, ((const double[]){1, 2}), 2));
        expect_success(blas_resize(gpu, &unrelated, 2));
        blas_view_double view = blas_view_of(x);
        blas_graph *const graph = recorded(gpu, double_it, &view);
        expect_success(blas_free(gpu, &unrelated));
        expect_success(blas_replay(gpu, graph));

        expect_success(resized ? blas_resize(gpu, &x, 1000) : blas_free(gpu, &x));
        expect_refused(blas_replay(gpu, graph), "freed");
        expect_success(blas_graph_free(gpu, graph));
        expect_success(blas_free(gpu, &x));
    }
}

TEST(a_foreign_or_null_graph_is_refused) {
    blas_ctx *const other = fresh_context();
    blas_view_double x = real_vector(VECTOR(TYPE_D, 1, 2));
    blas_graph *const theirs = recorded(other, double_it, &x);
    expect_refused(blas_replay(gpu, theirs), "graph");
    expect_refused(blas_graph_free(gpu, theirs), "graph");
    expect_refused(blas_replay(gpu, NULL), "graph");
    expect_status(blas_replay(NULL, theirs), blas_check(NULL));
    expect_rest_unchanged();
    expect_success_on(other, blas_replay(other, theirs));
    expect_contents(x.data, VECTOR(TYPE_D, 2, 4));
    blas_destroy(other);
}

/* It is the leak sanitizer that sees a graph left behind. */
TEST(destroy_finishes_a_replay_and_frees_the_graphs_that_are_left) {
    blas_ctx *const ctx = fresh_context();
    medley m = new_medley();
    blas_graph *graphs[3];
    for (int64_t k = 0; k < COUNT_OF(graphs); k++) graphs[k] = recorded(ctx, medley_steps, &m);
    expect_success_on(ctx, blas_graph_free(ctx, graphs[1]));
    expect_success_on(ctx, blas_replay(ctx, graphs[0]));
    blas_destroy(ctx);
    expect_medley_ran_once(&m);
}
