/* syrk and herk of an n x k matrix, against cuBLAS. */
#include "../common/against_cublas.h"
#include "../common/groups.h"

TYPED_CALL(syrk_tgblas, blas_mat_syrk(gpu, 1, VIEW(A), 0, VIEW(C)))
TYPED_CALL(syrk_cublas,
           CUBLAS(syrk, j->uplo, j->trans, n, k, &one, a, j->p.row_major ? k : n, &zero, c, n))

TYPED_CALL(herk_tgblas, blas_mat_herk(gpu, 1, VIEW(A), 0, VIEW(C)))
TYPED_CALL(herk_cublas,
           CUBLAS_REAL_OR_COMPLEX(syrk, herk, j->uplo, j->p.row_major ? CUBLAS_OP_C : CUBLAS_OP_N,
                                  n, k, &(real){1}, a, j->p.row_major ? k : n, &(real){0}, c, n))

static void prepare(job *j) { j->terms = j->p.k; }

static const operation syrk = {
    "syrk", {{N, K, IN}, [C] = {N, N, OUT | HERMITIAN}}, CALLS(syrk), prepare};
static const operation herk = {
    "herk", {{N, K, IN}, [C] = {N, N, OUT | HERMITIAN}}, CALLS(herk), prepare};

void bench_syrk(void) {
    const int64_t n = *sizes_or((const int64_t[]){256, 0});
    for (int32_t row_major = 0; row_major < 2; row_major++)
        queue_problem((problem){&syrk, DOUBLE, n, 262144, .row_major = row_major});
    measure_queued((schedule){.rounds = 7, .sample_seconds = 3e-3}, false);
}

static void queue_sizes(problem p) {
    const int64_t max_n = min64(2048, *sizes_or((const int64_t[]){2048, 0})), max_k = 262144,
                  max_k_over_n = 4096, max_products = INT64_C(1) << 35;
    for (p.n = 16; p.n <= max_n; p.n *= p.n == 16 ? 4 : 2) {
        const int64_t last = min64(min64(max_k, max_k_over_n * p.n), max_products / (p.n * p.n));
        for (p.k = p.n; p.k <= last; p.k *= 4) queue_problem(p);
    }
}

/* Column-major syrk, and row-major herk, which on real types is syrk. */
void sweep_syrk(void) {
    for (element_type type = FLOAT; type < TYPES; type++) {
        queue_sizes((problem){.op = &syrk, .type = type});
        queue_sizes((problem){parts_of(type) == 2 ? &herk : &syrk, type, .row_major = true});
    }
    measure_queued(size_sweep_schedule(5), false);
}
