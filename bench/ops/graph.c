/* Graphs: the time to record one, and the time to replay one against a CUDA graph. */
#include <math.h>

#include "../common/against_cublas.h"
#include "../common/groups.h"

/* Recording should take time in proportion to the number of calls. */

enum { FEW = 3000, MANY = 30000 };

static blas_array_float arrays[MANY];

static cublasStatus_t scale_each(blas_ctx *gpu, void *count) {
    for (int32_t i = 0; i < *(const int32_t *)count; i++) blas_vec_scal(gpu, 2, arrays[i]);
    return CUBLAS_STATUS_SUCCESS;
}

/* The time is the least of three. */
static void measure_recording(blas_ctx *gpu, int32_t count) {
    result r = {"record", .count = count, .seconds = INFINITY};
    for (int32_t i = 0; i < count; i++) blas_resize(gpu, &arrays[i], 16);
    for (int32_t round = 0; round < 3; round++) {
        blas_graph *graph = NULL;
        const double start = now();
        blas_record(gpu, &graph, scale_each, &count);
        r.seconds = fmin(r.seconds, now() - start);
        blas_graph_free(gpu, graph);
    }
    r.correct = succeeded(gpu);
    report(&r);
}

void bench_recording(void) {
    blas_ctx *const gpu = blas_create(NULL);
    measure_recording(gpu, FEW);
    measure_recording(gpu, MANY);
    blas_destroy(gpu);
}

#ifndef TGBLAS_HOST

/* The graph is k times y = A x and z -= y, on floats. y and z are the columns of C. */

typedef struct {
    blas_graph *recorded;
    cudaGraphExec_t captured;
    cudaStream_t stream;
} graphs;

static const float one = 1, zero = 0, minus_one = -1;

static cublasStatus_t tgblas_steps(blas_ctx *gpu, void *user) {
    const job *j = user;
    const blas_view_float y = blas_col(j->views[C].S, 0), z = blas_col(j->views[C].S, 1);
    for (int64_t i = 0; i < j->p.k; i++) {
        blas_mat_gemv(gpu, 1, j->views[A].S, j->views[B].S, 0, y);
        blas_vec_axpy(gpu, minus_one, y, z);
    }
    return CUBLAS_STATUS_SUCCESS;
}

static void cublas_steps(const job *j, cublasHandle_t h) {
    const int64_t n = j->p.n;
    const float *a = (const float *)j->data[A], *x = (const float *)j->data[B];
    float *y = (float *)j->data[C];
    for (int64_t i = 0; i < j->p.k; i++) {
        note_cublas(cublasSgemv_64(h, CUBLAS_OP_N, n, n, &one, a, n, x, 1, &zero, y, 1));
        note_cublas(cublasSaxpy_64(h, n, &minus_one, y, 1, y + n, 1));
    }
}

static void launch_each(void *user) { cublas_steps(user, ((const job *)user)->handle); }

static void replay_recorded(void *user) {
    const job *j = user;
    blas_replay(j->gpu, ((const graphs *)j->user)->recorded);
}

static void launch_captured(void *user) {
    const graphs *g = ((const job *)user)->user;
    require_cuda(cudaGraphLaunch(g->captured, g->stream));
}

void bench_graph(void) {
    const operation replay = {"replay",
                              {{N, N, IN}, {N, ONE, IN}, {N, TWO, IN_OUT}},
                              .tgblas = (call_function *[]){[FLOAT] = replay_recorded},
                              .cublas = (call_function *[]){[FLOAT] = launch_captured}};
    job j = set_up(fixture_for(FLOAT), &(problem){&replay, FLOAT, .n = 64, .k = 50});
    graphs g = {.stream = blas_stream(j.gpu)};
    j.user = &g, j.naive = launch_each, j.terms = j.p.n + j.p.k;
    blas_record(j.gpu, &g.recorded, tgblas_steps, &j);

    /* Without a workspace cuBLAS would put allocations into the graph. Setting the stream discards
     * the workspace, so the stream is set first. */
    const size_t bytes = 32 * MIB;
    void *workspace = device_memory(bytes);
    cublasHandle_t h = NULL;
    require(!cublasCreate(&h) && !cublasSetStream(h, g.stream) &&
                !cublasSetWorkspace(h, workspace, bytes),
            "creating a cuBLAS handle with a workspace");
    cudaGraph_t graph = NULL;
    require_cuda(cudaStreamBeginCapture(g.stream, cudaStreamCaptureModeRelaxed));
    cublas_steps(&j, h);
    require_cuda(cudaStreamEndCapture(g.stream, &graph));
    require_cuda(cudaGraphInstantiateWithFlags(&g.captured, graph, 0));
    require_cuda(cudaGraphDestroy(graph));
    require_success(j.gpu);

    result r = measure_job(&j, (schedule){.rounds = 15, .sample_seconds = 3e-3}, false);
    r.baseline = "CUDA graph";
    report(&r);

    blas_graph_free(j.gpu, g.recorded);
    require_cuda(cudaGraphExecDestroy(g.captured));
    cublasDestroy(h);
    free_device_memory(workspace);
}
#endif
