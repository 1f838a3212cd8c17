/* The baselines on CUDA: cuSOLVER called by hand for one QR or eigh, and cuSolverDx's recorded
 * times for a batch of eigh or SVD. See baseline.h. */
#include <math.h>

#include "baseline.h"

/* Nanoseconds for each matrix of floats, with vectors. They were measured on an H100, from a
 * hand-written kernel that loads the matrices into unpadded shared memory and calls cuSolverDx with
 * its suggested block size, or with a thread for each matrix where that was faster. */
static const struct {
    int64_t n;
    double svd, eigh;
} cusolverdx[] = {{3, 0.31, 0.18}, {4, 0.65, 0.41}, {6, 1.7, 0.60}, {11, 14.7, 2.6},
                  {22, 72, 40},    {32, 517, 100},  {64, 4123, 847}};

/* Between two measured sizes, the time is taken to be a power of n. */
static void add_cusolverdx(const problem *p, result *r) {
    const routine which = entry_of(p)->routine;
    if (p->type != FLOAT || (which != SVD && which != EIGH)) return;
    for (int32_t i = 1; i < COUNT_OF(cusolverdx); i++) {
        const int64_t low = cusolverdx[i - 1].n, high = cusolverdx[i].n;
        if (p->n < low || p->n > high) continue;
        const double from = which == SVD ? cusolverdx[i - 1].svd : cusolverdx[i - 1].eigh,
                     to = which == SVD ? cusolverdx[i].svd : cusolverdx[i].eigh,
                     share = log((double)p->n / (double)low) / log((double)high / (double)low);
        r->baseline = p->n == low || p->n == high ? "cuSolverDx" : "cuSolverDx, interpolated";
        r->baseline_seconds = 1e-9 * (double)p->count * from * pow(to / from, share);
    }
}

#ifdef TGBLAS_CUSOLVER
#include "../../common/cusolver_call.h"

/* What cuSOLVER needs besides a job, prepared in advance. */
typedef struct {
    cusolverDnHandle_t handle;
    blas_array(uint8_t) workspace;
    int length; /* of the workspace, in elements */
} solver;

#define WITH_VECTORS CUSOLVER_EIG_MODE_VECTOR, CUBLAS_FILL_MODE_LOWER

/* tau goes in the operand ALPHA, which a QR does not use. */
static void query_workspace(const job *j, solver *s) {
    const element_type type = j->p.type;
    const int m = (int)j->of[A].rows, n = (int)j->p.n;
    void *c = j->data[C], *values = j->data[ALPHA];
    if (entry_of(&j->p)->routine == EIGH) {
        CALL_TYPED(cusolverDn, syevd_bufferSize, heevd_bufferSize, s->handle, WITH_VECTORS, n, c, n,
                   values, &s->length);
        return;
    }
    int more = 0;
    DENSE(geqrf_bufferSize, s->handle, m, n, c, m, &s->length);
    CALL_TYPED(cusolverDn, orgqr_bufferSize, ungqr_bufferSize, s->handle, m, n, n, c, m, values,
               &more);
    if (more > s->length) s->length = more;
}

/* It works on a copy of A, since tgblas leaves A unchanged. R is copied out without its zeros. */
static void run_cusolver(void *user) {
    const job *j = user;
    const solver *s = j->user;
    const element_type type = j->p.type;
    const int m = (int)j->of[A].rows, n = (int)j->p.n;
    const size_t size = (size_t)element_bytes(type);
    void *c = j->data[C], *values = j->data[ALPHA], *workspace = s->workspace.data;
    int *info = (int *)j->data[INFO];
    copy_async(j->gpu, c, j->data[A], j->of[A].bytes);
    if (entry_of(&j->p)->routine == EIGH) {
        CALL_TYPED(cusolverDn, syevd, heevd, s->handle, WITH_VECTORS, n, c, n, values, workspace,
                   s->length, info);
        return;
    }
    DENSE(geqrf, s->handle, m, n, c, m, values, workspace, s->length, info);
    require_cuda(cudaMemcpy2DAsync(j->data[B], n * size, c, m * size, n * size, n,
                                   cudaMemcpyDeviceToDevice, blas_stream(j->gpu)));
    CALL_TYPED(cusolverDn, orgqr, ungqr, s->handle, m, n, n, c, m, values, workspace, s->length,
               info);
}

static void add_cusolver(fixture *f, const problem *p, result *r) {
    if (entry_of(p)->routine != QR && entry_of(p)->routine != EIGH) return;
    static solver s; /* the handle lasts as long as the process */
    if (!s.handle) require(!cusolverDnCreate(&s.handle), "cusolverDnCreate");
    require(!cusolverDnSetStream(s.handle, blas_stream(f->gpu)), "cusolverDnSetStream");
    job j = set_up_column_major(f, *p);
    j.user = &s;
    query_workspace(&j, &s);
    blas_resize(f->gpu, &s.workspace, (s.length + INT64_C(1)) * element_bytes(p->type));
    require_success(f->gpu);
    time_baseline("cuSOLVER", run_cusolver, &j, r);
    blas_free(f->gpu, &s.workspace);
}
#endif

void add_decomposition_baseline(fixture *f, const problem *p, result *r) {
    if (p->count > 1) add_cusolverdx(p, r);
#ifdef TGBLAS_CUSOLVER
    if (p->count == 1) add_cusolver(f, p, r);
#else
    (void)f;
#endif
}
