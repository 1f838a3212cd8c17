/* Triangular products and solves, against cuBLAS. */
#include <math.h>

#include "../common/against_cublas.h"
#include "../common/groups.h"

TYPED_CALL(trmv_tgblas, blas_mat_trmv(gpu, VIEW(A), VIEW(C)))
TYPED_CALL(trmv_cublas, CUBLAS(trmv, j->uplo, j->trans, CUBLAS_DIAG_NON_UNIT, n, a, n, c, 1))

static const operation trmv = {
    "trmv", {{N, N, IN | TRIANGULAR}, [C] = {N, ONE, IN_OUT}}, CALLS(trmv)};
static const int64_t largest[] = {16384, 0};

enum { LAYOUTS = 4 };

static void queue_trmv(element_type type, int32_t layout, int64_t n) {
    queue_problem((problem){&trmv, type, n, .upper = layout & 1, .row_major = layout & 2});
}

void bench_trmv(void) {
    for (int32_t layout = 0; layout < LAYOUTS; layout++)
        queue_trmv(FLOAT, layout, *sizes_or(largest));
    measure_queued((schedule){.rounds = 7, .sample_seconds = 3e-3}, true);
}

void sweep_trmv(void) {
    const int64_t last = min64(*largest, *sizes_or(largest));
    for (int32_t i = 0; i < SWEPT_TYPES; i++)
        for (int32_t layout = 0; layout < LAYOUTS; layout++)
            for (int64_t n = 1; n <= last; n = next_size(n, last))
                queue_trmv(swept_type(i), layout, n);
    measure_queued(size_sweep_schedule(7), false);
}

void first_trmv(void) { measure_first_call((problem){.op = &trmv, .n = 4096}); }

/* The triangles group: what checked trmm and trsm pay to keep infinities out of the unused
 * triangle. The matrix is the identity, so B must stay as it was however often a call is repeated.
 */

typedef struct {
    blas_ctx *gpu;
    blas_array_float A, B;
    bool solve;
} in_place_call;

static void in_place_tgblas(void *user) {
    in_place_call *p = user;
    if (p->solve)
        blas_mat_trsm(p->gpu, CUBLAS_SIDE_LEFT, 1, blas_lower(p->A), p->B);
    else
        blas_mat_trmm(p->gpu, CUBLAS_SIDE_LEFT, 1, blas_lower(p->A), p->B);
}

#ifdef TGBLAS_HOST
#define cublasStrsm blas_trsm
#define cublasStrmm blas_trmm
#endif

static void in_place_cublas(void *user) {
    const in_place_call *p = user;
    const int n = (int)p->B.rows, columns = (int)p->B.cols;
    const float one = 1;
    if (p->solve)
        note_cublas(cublasStrsm(blas_cublas(p->gpu), CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER,
                                CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT, n, columns, &one, p->A.data, n,
                                p->B.data, n));
    else
        note_cublas(cublasStrmm(blas_cublas(p->gpu), CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER,
                                CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT, n, columns, &one, p->A.data, n,
                                p->B.data, n, p->B.data, n));
}

/* Seconds for each call, including a final blas_check. Clears *correct if a call fails. */
static double time_in_place(call_function *run, in_place_call *p, bool *correct) {
    const int32_t repeats = p->B.size * p->B.rows > 1 << 30 ? 2 : 20;
    const double start = now();
    for (int32_t i = 0; i < repeats; i++) run(p);
    *correct &= succeeded(p->gpu);
    return (now() - start) / repeats;
}

/* Each time is the least of seven rounds. */
static void measure_in_place(in_place_call *p, int64_t n, int64_t columns) {
    result r = {p->solve ? "trsm" : "trmm", "S", .n = n, .k = columns, .baseline = "cuBLAS"};
    if (!is_selected(&r)) return;
    blas_resize(p->gpu, &p->A, n, n);
    blas_resize(p->gpu, &p->B, n, columns);
    blas_zero(p->gpu, &p->A);
    blas_vec_fill(p->gpu, 1, blas_diag(p->A));
    blas_vec_fill(p->gpu, 2, blas_flat(p->B));
    r.correct = true, r.seconds = r.baseline_seconds = INFINITY;
    for (int32_t round = 0; round < 7; round++) {
        r.seconds = fmin(r.seconds, time_in_place(in_place_tgblas, p, &r.correct));
        r.baseline_seconds =
            fmin(r.baseline_seconds, time_in_place(in_place_cublas, p, &r.correct));
    }
    float sum = 0;
    blas_vec_sum(p->gpu, blas_flat(p->B), &sum);
    r.correct &= succeeded(p->gpu) && sum == 2 * (float)p->B.size;
    report(&r);
}

void bench_triangles(void) {
    static const int64_t sizes[] = {4, 16, 32, 33, 64, 256, 1024, 4096, 0};
    in_place_call p = {.gpu = blas_create(NULL)};
    for (const int64_t *n = sizes_or(sizes); *n; n++)
        for (int32_t solve = 0; solve < 2; solve++) {
            p.solve = solve;
            for (int64_t columns = 1; columns <= 32768; columns *= 32)
                measure_in_place(&p, *n, columns);
        }
    blas_destroy(p.gpu);
}
