/* No call loops over a batch: it takes as many launches for more matrices. On a GPU cuBLAS's
 * launches are out of sight, so this runs on the CPU, which takes the same routes. */
#include "support/launches.h"
#include "support/views.h"

typedef blas_view_cfloat view;

typedef struct {
    view A, B, C, x, y, alpha, results;
    blas_view_float real_alpha;
    blas_view_int pivots, info;
} operands;

static int64_t launches(void) { return launches_of(gpu, NULL) + calls_of_blas; }

static view zeros(int64_t rows, int64_t cols, int64_t count, bool awkward) {
    const int64_t ld = awkward ? cols + 1 : rows, stride = ld * (awkward ? rows : cols) + awkward;
    const size_t bytes = (size_t)(stride * count) * sizeof(cuComplex);
    cuComplex *const p = place_bytes(test_memory(bytes), bytes);
    return blas_batch(awkward ? blas_row_major(p, rows, cols, ld)
                              : blas_col_major(p, rows, cols, ld),
                      count, stride);
}

static blas_view_int ones(int64_t n) {
    int *const host = test_memory((size_t)n * sizeof(int));
    for (int64_t i = 0; i < n; i++) host[i] = 1;
    return blas_vector((int *)place_bytes(host, (size_t)n * sizeof(int)), n, 1);
}

/* Awkward ones are row-major and padded, share B and x, and have a scalar for each matrix. */
static operands operands_for(int64_t n, int64_t count, bool awkward) {
    const int64_t shared = awkward ? 1 : count;
    const view alpha = zeros(awkward ? count : 1, 1, 1, false);
    return (operands){zeros(n, n, count, awkward),
                      zeros(n, n, shared, awkward),
                      zeros(n, n, count, awkward),
                      zeros(n, 1, shared, awkward),
                      zeros(n, 1, count, awkward),
                      alpha,
                      zeros(count, 1, 1, false),
                      blas_real(alpha),
                      ones(n * count),
                      ones(count)};
}

typedef cublasStatus_t batched_call(const operands *o);

static int64_t launches_for(batched_call *call, int64_t n, int64_t count, bool awkward) {
    const operands o = operands_for(n, count, awkward);
    const int64_t before = launches();
    expect_success(call(&o));
    return launches() - before;
}

typedef struct {
    int64_t n, count;
    bool awkward;
} batch;

static const batch for_products[] = {
    {3, 2, false}, {3, 256, true}, {33, 4, false}, {33, 4, true}, {0}};

/* Blocked steps. routes.c shows that smaller systems take one launch. */
static const batch for_solvers[] = {{65, 4, true}, {0}};

static void expect_no_loop(batched_call *call, const batch *batches) {
    for (const batch *b = batches; b->n; b++) {
        describe_case("%" PRId64 " of size %" PRId64 "%s", b->count, b->n,
                      b->awkward ? ", awkward" : "");
        expect_integer(launches_for(call, b->n, b->count + 1, b->awkward),
                       launches_for(call, b->n, b->count, b->awkward));
    }
}

#define NO_LOOP_IN(batches, name, ...)                                                             \
    static cublasStatus_t call_##name(const operands *o) { return blas_##name(gpu, __VA_ARGS__); } \
    TEST(name##_takes_as_many_launches_for_more_matrices) { expect_no_loop(call_##name, batches); }
#define NO_LOOP(...) NO_LOOP_IN(for_products, __VA_ARGS__)
#define SOLVER(...) NO_LOOP_IN(for_solvers, __VA_ARGS__)

NO_LOOP(mat_gemm, o->alpha, o->A, o->B, o->alpha, o->C)
NO_LOOP(mat_gemv, o->alpha, o->A, o->x, 0, o->y)
NO_LOOP(mat_symv, o->alpha, o->A, o->x, 0, o->y)
NO_LOOP(mat_hemv, o->alpha, o->A, o->x, 0, o->y)
NO_LOOP(mat_ger, o->alpha, o->x, o->y, o->C)
NO_LOOP(mat_gerc, o->alpha, o->x, o->y, o->C)
NO_LOOP(mat_syr, o->alpha, o->y, o->C)
NO_LOOP(mat_her, o->real_alpha, o->y, o->C)
NO_LOOP(mat_syr2, o->alpha, o->x, o->y, o->C)
NO_LOOP(mat_her2, o->alpha, o->x, o->y, o->C)
NO_LOOP(mat_symm, CUBLAS_SIDE_LEFT, o->alpha, o->A, o->B, 0, o->C)
NO_LOOP(mat_hemm, CUBLAS_SIDE_RIGHT, o->alpha, o->A, o->B, 0, o->C)
NO_LOOP(mat_syrk, o->alpha, o->A, 0, o->C)
NO_LOOP(mat_herk, o->real_alpha, o->A, 1, o->C)
NO_LOOP(mat_syr2k, 0, o->A, o->B, o->alpha, o->C)
NO_LOOP(mat_her2k, o->alpha, o->A, o->B, 1, o->C)
NO_LOOP(mat_trmv, blas_upper(o->A), o->y)
NO_LOOP(mat_trmm, CUBLAS_SIDE_LEFT, o->alpha, blas_lower(o->A), o->C)
NO_LOOP(mat_geam, o->alpha, o->A, 1, o->B, o->C)
NO_LOOP(mat_dgmm, CUBLAS_SIDE_LEFT, o->A, o->x, o->C)
NO_LOOP(vec_dot, o->x, o->y, o->results)
NO_LOOP(vec_dotc, o->x, o->y, o->results)
NO_LOOP(vec_axpy, o->alpha, o->x, o->y)
NO_LOOP(vec_scal, o->alpha, o->y)
NO_LOOP(vec_swap, blas_col(o->A, 0), o->y)
NO_LOOP(vec_rot, blas_col(o->A, 0), o->y, o->real_alpha, o->alpha)

SOLVER(mat_trsv, blas_upper(o->A), o->y)
SOLVER(mat_trsm, CUBLAS_SIDE_LEFT, o->alpha, blas_lower(o->A), o->C)
SOLVER(mat_lu, o->A, o->pivots, o->info)
SOLVER(mat_lu_solve, o->A, o->pivots, o->y)
SOLVER(mat_solve, o->B, o->y, o->info)
SOLVER(mat_inverse, o->A, o->C, o->info)
SOLVER(mat_cholesky, o->A, o->info)
SOLVER(mat_cholesky_solve, o->A, o->y)
SOLVER(mat_lstsq, o->A, o->y, o->info)
