/* Each routine's operands, its checked call and its raw cuBLAS call. Compiled once for each type.
 */
#include "letter.h"
#include "trial.h"

typedef union {
    real parts[2];
    number value;
} constant;

static const constant one = {{1, 0}}, zero = {{0, 0}};
static const int64_t size = sizeof(number), parts = sizeof(number) / sizeof(real);

/* Of modulus 1, so that repeated scaling neither overflows nor decays to zeros. */
static const constant rotation = {{sizeof(number) == sizeof(real) ? -1 : (real)0.6, (real)0.8}};

/* A CUDA graph that was captured by hand, and what it needs while it lives. */
typedef struct {
    cudaGraphExec_t launchable;
    cudaStream_t stream;
    cublasHandle_t h;
    void *workspace;
} raw_graph;

typedef struct {
    trial t; /* first, so that a pointer to it is a pointer to the whole */
    blas_ctx *gpu;
    cublasHandle_t h;
    int64_t n, k, count;
    number *a, *b, *c;
    blas_view(number) A, B, C;
    blas_view(real) reals; /* mul's second input, or a norm's result */
    blas_view(int64_t) index;
    cublasFillMode_t uplo; /* the triangle and the matrix, as cuBLAS sees them */
    cublasOperation_t op;
    blas_graph *graph;
    raw_graph by_hand;
} work;

/* Defines the two contenders of a routine from two expressions in `w`. */
#define CONTENDERS(name, checked, raw)                                                             \
    static void name##_tgblas(void *user) {                                                        \
        const work *w = user;                                                                      \
        (void)(checked);                                                                           \
    }                                                                                              \
    static void name##_cublas(void *user) {                                                        \
        work *w = user;                                                                            \
        const cublasStatus_t status = raw;                                                         \
        if (status) w->t.cublas_status = status;                                                   \
    }

static void *result(work *w) { return w->t.p.to_host ? (void *)&w->t.on_host : (void *)w->c; }

#define REDUCTION(name, entry, T, on_device)                                                       \
    CONTENDERS(name,                                                                               \
               w->t.p.to_host ? blas_vec_##name(w->gpu, w->A, (T *)result(user))                   \
                              : blas_vec_##name(w->gpu, w->A, w->on_device),                       \
               entry(w->h, w->n, w->a, 1, result(w)))

static cublasStatus_t checked_steps(blas_ctx *gpu, void *user) {
    const work *w = user;
    for (int64_t i = 0; i < w->count; i++) {
        blas_mat_gemv(gpu, 1, w->A, w->B, 0, blas_col(w->C, 0));
        blas_vec_axpy(gpu, rotation.value, blas_col(w->C, 0), blas_col(w->C, 1));
    }
    return CUBLAS_STATUS_SUCCESS;
}

static cublasStatus_t raw_steps(const work *w, cublasHandle_t h) {
    cublasStatus_t status = CUBLAS_STATUS_SUCCESS;
    for (int64_t i = 0; i < w->count && !status; i++) {
        status = RAW(gemv)(h, CUBLAS_OP_N, w->n, w->n, &one.value, w->a, w->n, w->b, 1, &zero.value,
                           w->c, 1);
        if (!status) status = RAW(axpy)(h, w->n, &rotation.value, w->c, 1, w->c + w->n, 1);
    }
    return status;
}

static void plain_launches(void *user) {
    work *w = user;
    const cublasStatus_t status = raw_steps(w, w->h);
    if (status) w->t.cublas_status = status;
}

/* Without a workspace cuBLAS would put allocations into the graph. Setting the stream discards the
 * workspace, so it comes first. */
static raw_graph capture_raw_steps(const work *w) {
    const size_t bytes = 32 * MIB;
    raw_graph g = {.stream = blas_stream(w->gpu), .workspace = device_memory(bytes)};
    require(!cublasCreate(&g.h) && !cublasSetStream(g.h, g.stream) &&
                !cublasSetWorkspace(g.h, g.workspace, bytes),
            "a cuBLAS handle with a workspace");
    cudaGraph_t graph = NULL;
    require_cuda(cudaStreamBeginCapture(g.stream, cudaStreamCaptureModeRelaxed));
    require(!raw_steps(w, g.h), "capturing the cuBLAS calls");
    require_cuda(cudaStreamEndCapture(g.stream, &graph));
    require_cuda(cudaGraphInstantiateWithFlags(&g.launchable, graph, 0));
    require_cuda(cudaGraphDestroy(graph));
    return g;
}

static void free_raw_graph(const raw_graph *g) {
    require_cuda(cudaGraphExecDestroy(g->launchable));
    cublasDestroy(g->h);
    require_cuda(cudaFree(g->workspace));
}

CONTENDERS(mul, blas_vec_mul(w->gpu, w->A, w->B, w->C),
           RAW(dgmm)(w->h, CUBLAS_SIDE_LEFT, w->n, 1, w->a, w->n, w->b, 1, w->c, w->n))
CONTENDERS(mul_by_real, blas_vec_mul(w->gpu, w->A, w->reals, w->C),
           RAW_REAL(dgmm)(w->h, CUBLAS_SIDE_RIGHT, parts, w->n, (const real *)w->a, parts,
                          (const real *)w->b, 1, (real *)w->c, parts))
CONTENDERS(scal, blas_vec_scal(w->gpu, rotation.value, w->C),
           RAW(scal)(w->h, w->n, &rotation.value, w->c, 1))
CONTENDERS(copy, blas_vec_copy(w->gpu, w->A, w->C), RAW(copy)(w->h, w->n, w->a, 1, w->c, 1))
REDUCTION(nrm2, RAW_NORM(nrm2), real, reals)
REDUCTION(asum, RAW_NORM(asum), real, reals)
REDUCTION(iamax, RAW_IAMAX, int64_t, index)
CONTENDERS(trmv, blas_mat_trmv(w->gpu, w->A, w->C),
           RAW(trmv)(w->h, w->uplo, w->op, CUBLAS_DIAG_NON_UNIT, w->n, w->a, w->n, w->c, 1))
CONTENDERS(gemm, blas_mat_gemm(w->gpu, 1, w->A, w->B, 0, w->C),
           RAW(gemmStridedBatched)(w->h, CUBLAS_OP_N, CUBLAS_OP_N, w->n, w->n, w->n, &one.value,
                                   w->a, w->n, w->A.rows * w->n, w->b, w->n, w->B.cols * w->n,
                                   &zero.value, w->c, w->n, w->C.cols * w->n, w->count))
CONTENDERS(gemv, blas_mat_gemv(w->gpu, 1, w->A, w->B, 0, w->C),
           RAW(gemvStridedBatched)(w->h, CUBLAS_OP_N, w->n, w->n, &one.value, w->a, w->n,
                                   w->A.rows * w->n, w->b, 1, w->n, &zero.value, w->c, 1, w->n,
                                   w->count))
CONTENDERS(syrk, blas_mat_syrk(w->gpu, 1, w->A, 0, w->C),
           RAW(syrk)(w->h, w->uplo, w->op, w->n, w->k, &one.value, w->a,
                     w->t.p.row_major ? w->k : w->n, &zero.value, w->c, w->n))
CONTENDERS(herk, blas_mat_herk(w->gpu, 1, w->A, 0, w->C),
           RAW_HERK(w->h, w->uplo, w->t.p.row_major ? CUBLAS_OP_C : CUBLAS_OP_N, w->n, w->k,
                    one.parts, w->a, w->t.p.row_major ? w->k : w->n, zero.parts, w->c, w->n))
CONTENDERS(replay, blas_replay(w->gpu, w->graph),
           cudaGraphLaunch(w->by_hand.launchable, w->by_hand.stream)
               ? CUBLAS_STATUS_EXECUTION_FAILED
               : CUBLAS_STATUS_SUCCESS)

/* Random operands of these sizes in bytes. The work reads or writes each of them once, unless its
 * caller says otherwise. */
static void provide(work *w, int64_t a_bytes, int64_t b_bytes, int64_t c_bytes) {
    w->a = randomize(w->t.rig, FIRST_INPUT, a_bytes);
    w->b = randomize(w->t.rig, SECOND_INPUT, b_bytes);
    w->c = randomize(w->t.rig, OUTPUT, c_bytes);
    w->t.output_bytes = c_bytes;
    w->t.moved_bytes = a_bytes + b_bytes + c_bytes;
}

static blas_view(number) matrix(const work *w, number *data, int64_t rows, int64_t cols) {
    return w->t.p.row_major ? blas_row_major(data, rows, cols, 0)
                            : blas_col_major(data, rows, cols, 0);
}

static blas_view(number) triangle(const work *w, number *data) {
    const blas_view(number) square = matrix(w, data, w->n, w->n);
    return w->t.p.upper ? blas_upper(square) : blas_lower(square);
}

static void set_up_elementwise(work *w) {
    const routine call = w->t.p.call;
    const int64_t bytes = w->n * size;
    const int64_t b_bytes = call == MUL ? bytes : call == MUL_BY_REAL ? bytes / parts : 0;
    provide(w, call == SCAL ? 0 : bytes, b_bytes, bytes);
    if (call == SCAL) w->t.moved_bytes = 2 * bytes;
    w->A = blas_vector(w->a, w->n, 1);
    w->B = blas_vector(w->b, w->n, 1);
    w->reals = blas_vector((real *)w->b, w->n, 1);
    w->C = blas_vector(w->c, w->n, 1);
    w->t.terms = parts;
}

static void set_up_reduction(work *w) {
    provide(w, w->n * size, 0, w->t.p.call == IAMAX ? sizeof(int64_t) : sizeof(real));
    /* The noise repeats, so without this its largest element would always be near the start. */
    static const constant peak = {{-3, 0}};
    require_cuda(cudaMemcpy(w->a + w->n * 6 / 7, &peak, sizeof(number), cudaMemcpyHostToDevice));
    w->A = blas_vector(w->a, w->n, 1);
    w->reals = blas_vector((real *)w->c, 1, 1);
    w->index = blas_vector((int64_t *)w->c, 1, 1);
    if (!w->t.p.to_host) w->h = w->t.rig->cublas_to_device;
    w->t.terms = least(w->n, 1 << 14); /* a thread's share; the rest is a tree */
}

/* x = A x overflows in a few repeats. The identity plus small noise does the same work. */
static void steady_trmv(trial *t) {
    const work *w = (const work *)t;
    static const constant small = {{0x1p-24f, 0}};
    require_cuda(cudaMemcpy(w->b, &one, sizeof(number), cudaMemcpyHostToDevice));
    require(!RAW(scal)(w->h, w->n * w->n, &small.value, w->a, 1) &&
                !RAW(copy)(w->h, w->n, w->b, 0, w->a, w->n + 1),
            "a matrix near the identity");
}

static void set_up_trmv(work *w) {
    provide(w, w->n * w->n * size, size, w->n * size);
    w->t.moved_bytes = (w->n * (w->n + 1) / 2 + 2 * w->n) * size;
    w->A = triangle(w, w->a);
    w->C = blas_vector(w->c, w->n, 1);
    w->t.steady = steady_trmv;
}

static void set_up_batch(work *w) {
    const int64_t n = w->n, cols = w->t.p.call == GEMM ? n : 1, each = w->count * size;
    provide(w, n * n * each, n * cols * each, n * cols * each);
    w->A = blas_batch(blas_col_major(w->a, n, n, 0), w->count, n * n);
    w->B = blas_batch(blas_col_major(w->b, n, cols, 0), w->count, n * cols);
    w->C = blas_batch(blas_col_major(w->c, n, cols, 0), w->count, n * cols);
}

static void set_up_rank_k(work *w) {
    provide(w, w->n * w->k * size, 0, w->n * w->n * size);
    w->A = matrix(w, w->a, w->n, w->k);
    w->C = triangle(w, w->c);
    w->t.terms = w->k;
}

static void set_up_replay(work *w) {
    provide(w, w->n * w->n * size, w->n * size, 2 * w->n * size);
    w->A = blas_col_major(w->a, w->n, w->n, 0);
    w->B = blas_vector(w->b, w->n, 1);
    w->C = blas_col_major(w->c, w->n, 2, 0);
    w->t.terms = w->n + w->count;
    blas_record(w->gpu, &w->graph, checked_steps, w);
    w->by_hand = capture_raw_steps(w);
    w->t.naive = plain_launches;
}

#define BOTH(name) name##_tgblas, name##_cublas
static const struct {
    void (*set_up)(work *);
    contender *tgblas, *cublas;
} routines[] = {
    [MUL] = {set_up_elementwise, BOTH(mul)},
    [MUL_BY_REAL] = {set_up_elementwise, BOTH(mul_by_real)},
    [SCAL] = {set_up_elementwise, BOTH(scal)},
    [COPY] = {set_up_elementwise, BOTH(copy)},
    [NRM2] = {set_up_reduction, BOTH(nrm2)},
    [ASUM] = {set_up_reduction, BOTH(asum)},
    [IAMAX] = {set_up_reduction, BOTH(iamax)},
    [TRMV] = {set_up_trmv, BOTH(trmv)},
    [GEMM] = {set_up_batch, BOTH(gemm)},
    [GEMV] = {set_up_batch, BOTH(gemv)},
    [SYRK] = {set_up_rank_k, BOTH(syrk)},
    [HERK] = {set_up_rank_k, BOTH(herk)},
    [REPLAY] = {set_up_replay, BOTH(replay)},
};

outcome JOIN(run_trial_, LETTER)(rig *r, problem p, pace how) {
    work w = {
        .t = {r, p, routines[p.call].tgblas, routines[p.call].cublas, .terms = p.n},
        .gpu = r->gpu,
        .h = r->cublas,
        .n = p.n,
        .k = p.k,
        .count = p.count,
        .uplo = p.upper != p.row_major ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER,
        .op = p.row_major ? CUBLAS_OP_T : CUBLAS_OP_N,
    };
    routines[p.call].set_up(&w);
    const outcome o = judge(&w.t, how);
    if (w.graph) blas_graph_free(w.gpu, w.graph);
    if (w.by_hand.launchable) free_raw_graph(&w.by_hand);
    return o;
}
