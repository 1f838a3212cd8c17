/* Random histories of calls, recordings, frees, trims and changes of stream, checked against a
 * model. Each client has a stream and arrays of its own, so the clients share only what the context
 * does. */
#include "support/views.h"

enum { CLIENTS = 3, LONGEST = 1 << 16, HISTORIES = 6, MOVES = 400 };

typedef struct {
    cudaStream_t stream;
    blas_array_double x, y, sum;
    double *wanted_x, *wanted_y, wanted_sum;
    blas_graph *graph;
    bool is_stale;
} client;

static uint64_t state;

static int64_t below(int64_t n) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (int64_t)(state >> 33U) % n;
}

/* The reversed vector needs workspace, and a long sum needs the buffer for its partial sums. */
static cublasStatus_t work(blas_ctx *ctx, void *user) {
    client *l = user;
    (void)blas_mat_geam(ctx, 1, blas_reversed(l->x), 1, l->y, l->y);
    return blas_vec_sum(ctx, l->y, l->sum);
}

static void model_work(client *l) {
    l->wanted_sum = 0;
    for (int64_t i = 0, n = l->x.size; i < n; i++)
        l->wanted_sum += l->wanted_y[i] += l->wanted_x[n - 1 - i];
}

static void renew(blas_ctx *ctx, client *l) {
    const int64_t n = 1 + below(LONGEST >> below(12));
    for (int64_t i = 0; i < n; i++) l->wanted_y[i] = 2 * (l->wanted_x[i] = (double)below(100));
    expect_success_on(ctx, blas_free(ctx, &l->x));
    expect_success_on(ctx, blas_upload(ctx, &l->x, l->wanted_x, n));
    expect_success_on(ctx, blas_upload(ctx, &l->y, l->wanted_y, n));
    expect_success_on(ctx, blas_upload(ctx, &l->sum, &l->wanted_sum, 1));
    l->is_stale = true;
}

static void compare(blas_ctx *ctx, const client *l) {
    static double got[LONGEST];
    double sum = -1;
    expect_success_on(ctx, blas_download(ctx, &l->y, got) | blas_download(ctx, &l->sum, &sum));
    assert_memory_equal(got, l->wanted_y, (size_t)l->y.size * sizeof *got);
    expect_integer((int64_t)sum, (int64_t)l->wanted_sum);
}

/* The old stream, if any, ends. On the host a stream is only a name. */
static void replace_stream(client *l, bool with_another) {
#ifdef TGBLAS_HOST
    l->stream = with_another ? (cudaStream_t)l : NULL;
#else
    if (l->stream)
        expect_integer(cudaStreamSynchronize(l->stream) | cudaStreamDestroy(l->stream), 0);
    if (with_another)
        expect_integer(cudaStreamCreateWithFlags(&l->stream, cudaStreamNonBlocking), 0);
#endif
}

static void make_a_move(blas_ctx *ctx, client *clients) {
    client *const l = &clients[below(CLIENTS)];
    if (l != clients && !below(20)) {
        expect_success(cublasSetStream(blas_cublas(ctx), clients->stream));
        replace_stream(l, true);
    }
    expect_success(cublasSetStream(blas_cublas(ctx), l->stream));
    const int64_t move = l->x.size ? below(20) : 0;
    if (move < 2) {
        renew(ctx, l);
    } else if (move == 2) {
        expect_success_on(ctx, blas_trim(ctx));
    } else if (move == 3) {
        compare(ctx, l);
    } else if (move == 4) {
        expect_success_on(ctx, blas_graph_free(ctx, l->graph));
        expect_success_on(ctx, blas_record(ctx, &l->graph, work, l));
        l->is_stale = false;
    } else if (move < 10 && l->graph && l->is_stale) {
        expect_failure(ctx, CUBLAS_STATUS_INVALID_VALUE, blas_replay(ctx, l->graph), "stale");
    } else {
        expect_success_on(ctx, move < 10 && l->graph ? blas_replay(ctx, l->graph) : work(ctx, l));
        model_work(l);
    }
}

TEST(random_histories_match_the_model) {
    for (uint64_t seed = 0; seed < HISTORIES; seed++) {
        describe_case("history %" PRIu64, seed);
        state = seed;
        blas_ctx *const ctx = blas_create(&(blas_options){.memory_limit = seed % 2 << 24U});
        client clients[CLIENTS] = {{.stream = blas_stream(ctx)}};
        for (client *l = clients; l < clients + CLIENTS; l++) {
            l->wanted_x = test_memory(LONGEST * sizeof(double));
            l->wanted_y = test_memory(LONGEST * sizeof(double));
            if (l != clients) replace_stream(l, true);
        }
        for (int32_t i = 0; i < MOVES; i++) make_a_move(ctx, clients);
        for (const client *l = clients; l < clients + CLIENTS; l++) {
            expect_success(cublasSetStream(blas_cublas(ctx), l->stream));
            compare(ctx, l);
        }
        blas_destroy(ctx);
        for (client *l = clients + 1; l < clients + CLIENTS; l++) replace_stream(l, false);
    }
}
