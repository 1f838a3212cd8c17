/* mul, scal and copy on vectors, against cuBLAS, whose elementwise product is dgmm. */
#include "../common/against_cublas.h"
#include "../common/groups.h"

TYPED_CALL(mul_tgblas, blas_vec_mul(gpu, VIEW(A), VIEW(B), VIEW(C)))
TYPED_CALL(mul_cublas, CUBLAS(dgmm, CUBLAS_SIDE_LEFT, n, 1, a, n, b, 1, c, n))

/* To cuBLAS the complex vector is a real matrix of two rows, whose columns are scaled. */
TYPED_CALL(mul_by_real_tgblas, blas_vec_mul(gpu, VIEW(A), REAL_VIEW(B), VIEW(C)))
TYPED_CALL(mul_by_real_cublas, const int64_t parts = j->of[A].parts;
           CUBLAS_NAMED(dgmm, Sdgmm, Ddgmm, Sdgmm, Ddgmm, CUBLAS_SIDE_RIGHT, parts, n,
                        (const real *)a, parts, (const real *)b, 1, (real *)c, parts))

TYPED_CALL(scal_tgblas, blas_vec_scal(gpu, alpha, VIEW(C)))
TYPED_CALL(scal_cublas, CUBLAS(scal, n, &alpha, c, 1))

TYPED_CALL(copy_tgblas, blas_vec_copy(gpu, VIEW(A), VIEW(C)))
TYPED_CALL(copy_cublas, CUBLAS(copy, n, a, 1, c, 1))

static void prepare(job *j) { j->terms = parts_of(j->p.type); }

enum { MUL, MUL_BY_REAL };
static const operation operations[] = {
    {"mul", {{N, ONE, IN}, {N, ONE, IN}, {N, ONE, OUT}}, CALLS(mul), prepare},
    {"mul-by-real",
     {{N, ONE, IN}, {N, ONE, IN | REAL}, {N, ONE, OUT}},
     CALLS(mul_by_real),
     prepare},
    {"scal", {[C] = {N, ONE, IN_OUT}}, CALLS(scal), prepare},
    {"copy", {{N, ONE, IN}, [C] = {N, ONE, OUT}}, CALLS(copy), prepare},
};

static const int64_t longest[] = {INT64_C(1) << 27, 0};

static void queue_vector(int32_t op, element_type type, int64_t n) {
    if (op != MUL_BY_REAL || parts_of(type) == 2)
        queue_problem((problem){.op = &operations[op], .type = type, .n = n});
}

void bench_elementwise(void) {
    for (int32_t op = 0; op < COUNT_OF(operations); op++)
        for (element_type type = FLOAT; type < TYPES; type++)
            queue_vector(op, type, *sizes_or(longest));
    measure_queued((schedule){.rounds = 7, .sample_seconds = 3e-3}, true);
}

void sweep_elementwise(void) {
    const int64_t last = *sizes_or(longest);
    for (int32_t op = 0; op < COUNT_OF(operations); op++)
        for (int32_t i = 0; i < SWEPT_TYPES; i++)
            for (int64_t n = 1; n <= last; n = next_size(n, last))
                queue_vector(op, swept_type(i), n);
    measure_queued(size_sweep_schedule(7), false);
}

void first_mul(void) { measure_first_call((problem){.op = &operations[MUL], .n = 1 << 24}); }
