/* dgemm on host memory with one GPU: blas_xt_create and pinned operands, against cuBLASXt's
 * defaults and operands from malloc. The defaults need seconds a call, so there is no race. */
#include <cublasXt.h>
#include <float.h>
#include <math.h>

#include "product.h"

enum { CALLS = 7, WARM_UP = 1024 };

typedef struct {
    cublasXtHandle_t xt;
    double *a, *b, *c;
    int64_t n;
    cublasStatus_t status;
} work;

static void generic(void *user) {
    work *w = user;
    if (w->status) return;
    w->status = blas_gemm(w->xt, CUBLAS_OP_N, CUBLAS_OP_N, w->n, w->n, w->n, 1, w->a, N, w->b, N, 0,
                          w->c, N);
}

static void direct(void *user) {
    work *w = user;
    if (w->status) return;
    const size_t n = (size_t)w->n;
    const double one = 1, zero = 0;
    w->status = cublasXtDgemm(w->xt, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, w->a, N, w->b, N,
                              &zero, w->c, N);
}

/* Lays the operands out in `memory`, touching every page, and warms up on a corner of them. */
static void prepare(work *w, contender *run, const product *p, double *memory) {
    w->a = memory;
    w->b = w->a + SIZE;
    w->c = w->b + SIZE;
    fill(&p->A, AS_DOUBLE, w->a);
    fill(&p->B, AS_DOUBLE, w->b);
    w->n = WARM_UP;
    run(w);
    w->n = N;
    memset(w->c, 0xff, bytes_of(AS_DOUBLE, SIZE));
}

static bool finish(const work *w) {
    if (w->xt) cublasXtDestroy(w->xt);
    return !cublas_failed(w->status);
}

int32_t xt_gemm(void) {
    const product p = square_product(AS_DOUBLE, NORMAL);
    const size_t bytes = 3 * bytes_of(AS_DOUBLE, SIZE);
    result r = {"Xt dgemm", "", .bound = sqrt(N) * DBL_EPSILON};
    int device = 0;

    blas_ctx *gpu = blas_create_on(device, NULL);
    double *pinned = blas_pinned_alloc(gpu, bytes), samples[CALLS];
    require_success(gpu);
    work tuned = {0};
    tuned.status = blas_xt_create(&tuned.xt, 1, &device);
    prepare(&tuned, generic, &p, pinned);
    for (int32_t i = 0; i < CALLS; i++) samples[i] = time_calls(generic, &tuned, 1);
    r.seconds[0] = median(samples, CALLS);
    r.errors[0] = sampled_error(&p, tuned.c);
    r.failed = !finish(&tuned);
    blas_destroy(gpu);

    double *ordinary = host_memory(bytes);
    work plain = {0};
    plain.status = cublasXtCreate(&plain.xt);
    if (!plain.status) plain.status = cublasXtDeviceSelect(plain.xt, 1, &device);
    prepare(&plain, direct, &p, ordinary);
    const double first = time_calls(direct, &plain, 1);
    r.seconds[1] = fmin(first, time_calls(direct, &plain, 1));
    r.errors[1] = sampled_error(&p, plain.c);
    r.failed = !finish(&plain) || r.failed;
    free(ordinary);
    return print_result(&p, &r);
}
