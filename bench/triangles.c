/* What it costs to keep infinities out of the other triangle: checked trmm and trsm on floats, as a
 * multiple of raw cuBLAS's speed. The triangle is the identity, so that repeats stay finite. */
#include <stdio.h>

#include <tgblas.h>

#include "clock.h"

enum { ROUNDS = 7 };

typedef struct {
    blas_ctx *ctx;
    blas_array_float A, B;
    bool solve;
} problem;

static cublasStatus_t call(problem *p, bool raw) {
    const cublasSideMode_t left = CUBLAS_SIDE_LEFT;
    const int n = (int)p->B.rows, columns = (int)p->B.cols;
    const float one = 1;
    if (!raw)
        return p->solve ? blas_mat_trsm(p->ctx, left, 1, blas_lower(p->A), p->B)
                        : blas_mat_trmm(p->ctx, left, 1, blas_lower(p->A), p->B);
    return p->solve
               ? cublasStrsm(blas_cublas(p->ctx), left, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N,
                             CUBLAS_DIAG_NON_UNIT, n, columns, &one, p->A.data, n, p->B.data, n)
               : cublasStrmm(blas_cublas(p->ctx), left, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N,
                             CUBLAS_DIAG_NON_UNIT, n, columns, &one, p->A.data, n, p->B.data, n,
                             p->B.data, n);
}

/* Seconds a call, or a negative number after a failure. */
static double time_calls(problem *p, bool raw) {
    const int32_t calls = p->B.size * p->B.rows > 1 << 30 ? 2 : 20;
    bool failed = false;
    const double start = now();
    for (int32_t i = 0; i < calls && !failed; i++) failed = call(p, raw);
    if (blas_check(p->ctx) || failed) return -1;
    return (now() - start) / calls;
}

static bool compare(problem *p, int64_t n, int64_t columns) {
    blas_resize(p->ctx, &p->A, n, n);
    blas_resize(p->ctx, &p->B, n, columns);
    blas_zero(p->ctx, &p->A);
    blas_vec_fill(p->ctx, 1, blas_diag(p->A));
    blas_vec_fill(p->ctx, 2, blas_flat(p->B));
    double best[2] = {1e9, 1e9};
    for (int32_t turn = 0; turn < 2 * ROUNDS; turn++) {
        const double taken = time_calls(p, turn % 2);
        if (taken < best[turn % 2]) best[turn % 2] = taken;
    }
    printf("  %5.2f (%7.1f us)", best[1] / best[0], 1e6 * best[0]);
    float sum = 0;
    return best[0] > 0 && best[1] > 0 && !blas_vec_sum(p->ctx, blas_flat(p->B), &sum) &&
           sum == 2 * (float)p->B.size;
}

int main(void) {
    const int64_t sizes[] = {4, 16, 32, 33, 64, 256, 1024, 4096};
    problem p = {.ctx = blas_create(NULL)};
    bool right = true;
    printf("columns:    %20d%20d%20d%20d\n", 1, 32, 1024, 32768);
    for (size_t line = 0; line < 2 * sizeof sizes / sizeof *sizes && right; line++) {
        p.solve = line % 2;
        printf("%s n = %4d", p.solve ? "trsm" : "trmm", (int)sizes[line / 2]);
        for (int64_t columns = 1; columns <= 32768; columns *= 32)
            right &= compare(&p, sizes[line / 2], columns);
        printf("\n");
    }
    if (!right) fprintf(stderr, "a wrong answer, or: %s\n", blas_message(p.ctx));
    blas_destroy(p.ctx);
    return !right;
}
