/* One large LU, Cholesky, inverse or least-squares problem, in each layout, against cuSOLVER called
 * directly on a column-major matrix. */
#include "../common/cusolver_call.h"
#include "../common/groups.h"
#include "roofline/check.h"

enum { TALL_ROWS = 32768, TALL_COLS = 64, LARGEST = 16384, ROUNDS = 3 };

/* What cuSOLVER needs besides a job, prepared in advance. */
static struct {
    cusolverDnHandle_t handle;
    blas_array(uint8_t) workspace;
    int length; /* of the workspace, in elements */
    union {
        float single[2];
        double twice[2];
        cuDoubleComplex aligned;
    } one;
} solver;

static cublasOperation_t adjoint_of(element_type type) {
    return parts_of(type) == 2 ? CUBLAS_OP_C : CUBLAS_OP_T;
}

/* These problems do not use the operands B and ALPHA, so that memory holds cuSOLVER's factors, and
 * tau or a 1. */
static void prepare_cusolver(const job *j) {
    const element_type type = j->p.type;
    const int m = (int)j->of[C].rows, n = (int)j->p.n;
    void *c = j->data[C], *factors = j->data[B], *tau = j->data[ALPHA];
    int more = 0;
    switch (entry_of(&j->p)->routine) {
    case CHOLESKY:
        DENSE(potrf_bufferSize, solver.handle, CUBLAS_FILL_MODE_LOWER, n, c, n, &solver.length);
        break;
    case LSTSQ:
        DENSE(geqrf_bufferSize, solver.handle, m, n, factors, m, &solver.length);
        CALL_TYPED(cusolverDn, ormqr_bufferSize, unmqr_bufferSize, solver.handle, CUBLAS_SIDE_LEFT,
                   adjoint_of(type), m, 1, n, factors, m, tau, c, m, &more);
        break;
    default: DENSE(getrf_bufferSize, solver.handle, n, n, c, n, &solver.length);
    }
    if (more > solver.length) solver.length = more;
    blas_resize(j->gpu, &solver.workspace, (solver.length + INT64_C(1)) * element_bytes(type));
    memset(&solver.one, 0, sizeof solver.one);
    store(format_of(type), &solver.one, 0, 1);
    copy_async(j->gpu, tau, &solver.one, sizeof solver.one);
    require_success(j->gpu);
}

/* An inverse or a least-squares solve works on a copy of A, since tgblas leaves A unchanged. */
static void run_cusolver(void *user) {
    const job *j = user;
    const element_type type = j->p.type;
    const int m = (int)j->of[C].rows, n = (int)j->p.n;
    void *c = j->data[C], *factors = j->data[B], *tau = j->data[ALPHA], *one = &solver.one,
         *workspace = solver.workspace.data;
    int *pivots = (int *)j->data[PIVOTS], *info = (int *)j->data[INFO];
    if (j->of[A].bytes) copy_async(j->gpu, factors, j->data[A], j->of[A].bytes);
    switch (entry_of(&j->p)->routine) {
    case LU: DENSE(getrf, solver.handle, n, n, c, n, workspace, pivots, info); break;
    case CHOLESKY:
        DENSE(potrf, solver.handle, CUBLAS_FILL_MODE_LOWER, n, c, n, workspace, solver.length,
              info);
        break;
    case INVERSE:
        require_cuda(cudaMemsetAsync(c, 0, (size_t)j->of[C].bytes, blas_stream(j->gpu)));
        CALL_TYPED(cublas, copy, copy, j->handle, n, tau, 0, c, n + 1);
        DENSE(getrf, solver.handle, n, n, factors, n, workspace, pivots, info);
        DENSE(getrs, solver.handle, CUBLAS_OP_N, n, n, factors, n, pivots, c, n, info);
        break;
    default:
        DENSE(geqrf, solver.handle, m, n, factors, m, tau, workspace, solver.length, info);
        CALL_TYPED(cusolverDn, ormqr, unmqr, solver.handle, CUBLAS_SIDE_LEFT, adjoint_of(type), m,
                   1, n, factors, m, tau, c, m, workspace, solver.length, info);
        CALL_TYPED(cublas, trsm, trsm, j->handle, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_UPPER,
                   CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT, n, 1, one, factors, m, c, m);
    }
}

/* cuSOLVER goes first, so that loading it is no part of tgblas's first call. */
enum { CUSOLVER, COL_MAJOR, ROW_MAJOR, VERSIONS };

static void measure_problem(fixture *f, problem p) {
    result results[VERSIONS];
    for (int32_t v = 0; v < VERSIONS; v++) {
        p.row_major = v == ROW_MAJOR;
        results[v] = result_for(&p);
        results[v].count = 0, results[v].baseline = "cuSOLVER";
    }
    const bool wanted[] = {true, is_selected(&results[COL_MAJOR]),
                           is_selected(&results[ROW_MAJOR])};
    if (!wanted[COL_MAJOR] && !wanted[ROW_MAJOR]) return;

    const int32_t rounds = p.n > 2048 ? 1 : ROUNDS;
    double samples[VERSIONS][ROUNDS];
    for (int32_t round = 0; round < rounds; round++)
        for (int32_t v = 0; v < VERSIONS; v++) {
            if (!wanted[v]) continue;
            p.row_major = v == ROW_MAJOR;
            job j = set_up(f, &p);
            const timed_call call =
                v == CUSOLVER ? (timed_call){run_cusolver, &j} : tgblas_side(&j);
            if (v == CUSOLVER) prepare_cusolver(&j);
            if (!round) {
                add_detail(&results[v], "first_call_alone", time_calls(call, 1));
                results[v].correct = answer_is_correct(&j);
            }
            samples[v][round] = time_solver(call, &j);
            results[v].correct &= succeeded(j.gpu);
        }
    if (!results[CUSOLVER].correct) fprintf(stderr, "%s: cuSOLVER's answer is wrong\n", p.op->name);
    for (int32_t v = COL_MAJOR; v < VERSIONS; v++) {
        if (!wanted[v]) continue;
        results[v].seconds = median(samples[v], rounds);
        results[v].baseline_seconds = median(samples[CUSOLVER], rounds);
        results[v].correct &= results[CUSOLVER].correct;
        report(&results[v]);
    }
}

static void measure_types(fixture *f, const roofline_operation *entry, int64_t n, int64_t k) {
    for (element_type type = FLOAT; type < TYPES; type++)
        measure_problem(f, (problem){&entry->op, type, n, k, .count = 1});
}

void bench_large_solvers(void) {
    const int64_t *sizes = sizes_or((const int64_t[]){512, 2048, 8192, 0});
    int64_t elements = (int64_t)TALL_ROWS * TALL_COLS;
    for (const int64_t *n = sizes; *n; n++) {
        require(*n <= LARGEST, "a size must be from 1 to 16384");
        if (*n * *n > elements) elements = *n * *n;
    }
    random_pool pool = make_pool(NORMAL, elements * element_bytes(CDOUBLE));
    fixture f = open_fixture(&pool, FROM_ARRAYS);
    require_cuda(cudaHostRegister(f.host_buffer, (size_t)pool.period, cudaHostRegisterDefault));
    require(!cusolverDnCreate(&solver.handle), "cusolverDnCreate");
    require(!cusolverDnSetStream(solver.handle, blas_stream(f.gpu)), "cusolverDnSetStream");

    roofline_operation tall = *operation_named("lstsq");
    tall.op.shapes[A].rows = tall.op.shapes[C].rows = K;
    measure_types(&f, &tall, TALL_COLS, TALL_ROWS);
    static const char *const square[] = {"lu", "cholesky", "inverse"};
    for (const int64_t *n = sizes; *n; n++)
        for (int32_t i = 0; i < COUNT_OF(square); i++)
            measure_types(&f, operation_named(square[i]), *n, 0);

    (void)cusolverDnDestroy(solver.handle);
    require_cuda(cudaHostUnregister(f.host_buffer));
    close_fixture(&f);
    free_pool(&pool);
}
