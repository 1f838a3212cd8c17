/* dgemm on host memory with one GPU: blas_xt_create and blas_pinned_alloc, against cuBLASXt on
 * pinned memory at its fastest tile size. The naive way is cuBLASXt's defaults on memory from
 * malloc. That takes seconds a call, so it is timed apart, and BENCH_NO_NAIVE_XT leaves it out. */
#include <cublasXt.h>
#include <float.h>
#include <math.h>

#include "../../common/groups.h"
#include "product.h"

enum { ROUNDS = 9, WARM_UP = 1024, MIN_TILE = 2048, DEFAULT_TILE = 0 };

typedef struct {
    cublasXtHandle_t xt;
    double *a, *b, *c;
    int64_t n;
    cublasStatus_t status;
} side;

static void generic(void *user) {
    side *s = user;
    if (s->status) return;
    s->status = blas_gemm(s->xt, CUBLAS_OP_N, CUBLAS_OP_N, s->n, s->n, s->n, 1, s->a, N, s->b, N, 0,
                          s->c, N);
}

static void direct(void *user) {
    side *s = user;
    if (s->status) return;
    const size_t n = (size_t)s->n;
    const double one = 1, zero = 0;
    s->status = cublasXtDgemm(s->xt, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, s->a, N, s->b, N,
                              &zero, s->c, N);
}

static void fill_with_nans(const side *s) { memset(s->c, 0xff, bytes_of(AS_DOUBLE, SIZE)); }

/* Lays the operands out in `memory`, touching every page. */
static side lay_out(const product *p, double *memory) {
    const side s = {.a = memory, .b = memory + SIZE, .c = memory + SIZE + SIZE, .n = N};
    fill(&p->A, AS_DOUBLE, s.a);
    fill(&p->B, AS_DOUBLE, s.b);
    fill_with_nans(&s);
    return s;
}

static void open_direct(side *s, int device, int tile) {
    s->xt = NULL;
    s->status = cublasXtCreate(&s->xt);
    if (!s->status) s->status = cublasXtDeviceSelect(s->xt, 1, &device);
    if (!s->status && tile != DEFAULT_TILE) s->status = cublasXtSetBlockDim(s->xt, tile);
}

/* Destroys the handle, and returns whether all its calls succeeded. */
static bool finish(const side *s) {
    if (s->xt) cublasXtDestroy(s->xt);
    if (s->status) fprintf(stderr, "cuBLASXt: %s\n", cublasGetStatusName(s->status));
    return !s->status;
}

static double best_of_two_direct(side *s) {
    const double first = time_calls((timed_call){direct, s}, 1);
    return fmin(first, time_calls((timed_call){direct, s}, 1));
}

/* A tile size that fails, as it may for lack of device memory, is skipped. */
static int fastest_tile(side *s, int device) {
    int best = MIN_TILE;
    double best_seconds = INFINITY;
    for (int tile = MIN_TILE; tile <= N; tile *= 2) {
        open_direct(s, device, tile);
        direct(s);
        const double seconds = best_of_two_direct(s);
        if (!finish(s) || seconds >= best_seconds) continue;
        best = tile;
        best_seconds = seconds;
    }
    return best;
}

static void time_pinned(const product *p, int device, result *r, double errors[2]) {
    const size_t bytes = 3 * bytes_of(AS_DOUBLE, SIZE);
    blas_ctx *gpu = blas_create_on(device, NULL);
    void *from_tgblas = blas_pinned_alloc(gpu, bytes), *from_cuda = NULL;
    require_success(gpu);
    require_cuda(cudaMallocHost(&from_cuda, bytes));
    side ours = lay_out(p, from_tgblas), theirs = lay_out(p, from_cuda);

    const int tile = fastest_tile(&theirs, device);
    add_detail(r, "tile", tile);
    fill_with_nans(&theirs);
    open_direct(&theirs, device, tile);
    ours.status = blas_xt_create(&ours.xt, 1, &device);
    time_against_baseline(r,
                          (comparison){.tgblas = {generic, &ours}, .baseline = {direct, &theirs}},
                          (schedule){.rounds = ROUNDS});

    const side *const sides[] = {&ours, &theirs};
    for (int32_t i = 0; i < 2; i++) {
        errors[i] = sampled_error(p, sides[i]->c);
        r->correct &= finish(sides[i]);
    }
    require_cuda(cudaFreeHost(from_cuda));
    blas_destroy(gpu);
}

static void time_naive(const product *p, int device, double bound, result *r) {
    double *pageable = host_memory(3 * bytes_of(AS_DOUBLE, SIZE));
    side s = lay_out(p, pageable);
    open_direct(&s, device, DEFAULT_TILE);
    s.n = WARM_UP;
    direct(&s);
    s.n = N;
    add_detail(r, "naive_seconds", best_of_two_direct(&s));
    r->correct &= finish(&s) && sampled_error(p, s.c) <= bound;
    free(pageable);
}

void bench_xt(void) {
    const product p = square_product(AS_DOUBLE, NORMAL);
    const int device = 0;
    const double bound = sqrt(N) * DBL_EPSILON;
    double errors[2];
    result r = {"xt-gemm", "D", .n = N, .correct = true, .baseline = "cublasXtDgemm"};
    time_pinned(&p, device, &r, errors);
    if (!getenv("BENCH_NO_NAIVE_XT")) time_naive(&p, device, bound, &r);
    report_with_errors(&r, errors[0], errors[1], bound);
}
