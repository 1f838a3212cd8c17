/* dgemm on host memory with one GPU: blas_xt_create and blas_pinned_alloc, in turns with raw
 * cuBLASXt on pinned memory at its fastest tile size. The naive way is Xt's defaults on memory from
 * malloc. It needs seconds a call, so it takes no turns, and BENCH_NO_NAIVE_XT leaves it out. */
#include <cublasXt.h>
#include <float.h>
#include <math.h>

#include "product.h"

enum { ROUNDS = 9, WARM_UP = 1024, LEAST_TILE = 2048, DEFAULT_TILE = 0 };

typedef struct {
    cublasXtHandle_t xt;
    double *a, *b, *c;
    int64_t n;
    cublasStatus_t status;
} side;

typedef struct {
    side tgblas, raw;
} work;

static void generic(void *user) {
    side *s = &((work *)user)->tgblas;
    if (s->status) return;
    s->status = blas_gemm(s->xt, CUBLAS_OP_N, CUBLAS_OP_N, s->n, s->n, s->n, 1, s->a, N, s->b, N, 0,
                          s->c, N);
}

static void direct(void *user) {
    side *s = &((work *)user)->raw;
    if (s->status) return;
    const size_t n = (size_t)s->n;
    const double one = 1, zero = 0;
    s->status = cublasXtDgemm(s->xt, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, s->a, N, s->b, N,
                              &zero, s->c, N);
}

static void poison(const side *s) { memset(s->c, 0xff, bytes_of(AS_DOUBLE, SIZE)); }

/* Lays the operands out in `memory`, touching every page. */
static side lay_out(const product *p, double *memory) {
    const side s = {.a = memory, .b = memory + SIZE, .c = memory + SIZE + SIZE, .n = N};
    fill(&p->A, AS_DOUBLE, s.a);
    fill(&p->B, AS_DOUBLE, s.b);
    poison(&s);
    return s;
}

static void open_raw(side *s, int device, int tile) {
    s->xt = NULL;
    s->status = cublasXtCreate(&s->xt);
    if (!s->status) s->status = cublasXtDeviceSelect(s->xt, 1, &device);
    if (!s->status && tile != DEFAULT_TILE) s->status = cublasXtSetBlockDim(s->xt, tile);
}

/* Whether all went well. */
static bool finish(const side *s) {
    if (s->xt) cublasXtDestroy(s->xt);
    return !cublas_failed(s->status);
}

static double faster_of_two_direct(work *w) {
    const double first = time_calls(direct, w, 1);
    return fmin(first, time_calls(direct, w, 1));
}

/* A size that fails, as it may for want of device memory, is passed over. */
static int fastest_tile(work *w, int device) {
    int best = LEAST_TILE;
    double best_seconds = INFINITY;
    for (int tile = LEAST_TILE; tile <= N; tile *= 2) {
        open_raw(&w->raw, device, tile);
        direct(w);
        const double seconds = faster_of_two_direct(w);
        if (!finish(&w->raw) || seconds >= best_seconds) continue;
        best = tile;
        best_seconds = seconds;
    }
    return best;
}

static void race_pinned(const product *p, int device, result *r) {
    const size_t bytes = 3 * bytes_of(AS_DOUBLE, SIZE);
    blas_ctx *gpu = blas_create_on(device, NULL);
    void *pinned = blas_pinned_alloc(gpu, bytes), *pinned_raw = NULL;
    require_success(gpu);
    require_cuda(cudaMallocHost(&pinned_raw, bytes));
    work w = {lay_out(p, pinned), lay_out(p, pinned_raw)};

    r->tile = fastest_tile(&w, device);
    poison(&w.raw);
    open_raw(&w.raw, device, r->tile);
    w.tgblas.status = blas_xt_create(&w.tgblas.xt, 1, &device);
    race((contender *[]){generic, direct}, 2, &w, ROUNDS, 0, r->seconds);

    const side *const sides[] = {&w.tgblas, &w.raw};
    for (int32_t i = 0; i < 2; i++) {
        r->errors[i] = sampled_error(p, sides[i]->c);
        if (!finish(sides[i])) r->failed = true;
    }
    require_cuda(cudaFreeHost(pinned_raw));
    blas_destroy(gpu);
}

static void time_naive(const product *p, int device, result *r) {
    double *ordinary = host_memory(3 * bytes_of(AS_DOUBLE, SIZE));
    work w = {.raw = lay_out(p, ordinary)};
    open_raw(&w.raw, device, DEFAULT_TILE);
    w.raw.n = WARM_UP;
    direct(&w);
    w.raw.n = N;
    r->naive = faster_of_two_direct(&w);
    const bool accurate = sampled_error(p, w.raw.c) <= r->bound;
    if (!finish(&w.raw) || !accurate) r->failed = true;
    free(ordinary);
}

int32_t xt_gemm(void) {
    const product p = square_product(AS_DOUBLE, NORMAL);
    const int device = 0;
    result r = {"Xt dgemm", "", .bound = sqrt(N) * DBL_EPSILON};
    race_pinned(&p, device, &r);
    if (!getenv("BENCH_NO_NAIVE_XT")) time_naive(&p, device, &r);
    return print_result(&p, &r);
}
