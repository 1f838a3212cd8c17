/* Whether blas_record takes time in proportion to its work: 30,000 arrays against 3,000. */
#include <stdio.h>

#include <tgblas.h>

#include "clock.h"

enum { FEW = 3000, MANY = 30000, ROUNDS = 3 };

static blas_array_float arrays[MANY];

static cublasStatus_t scale_each(blas_ctx *ctx, void *count) {
    for (int32_t i = 0; i < *(const int32_t *)count; i++) blas_vec_scal(ctx, 2, arrays[i]);
    return CUBLAS_STATUS_SUCCESS;
}

static double best_seconds(blas_ctx *ctx, int32_t count) {
    double best = 1e9;
    for (int32_t i = 0; i < count; i++) blas_resize(ctx, &arrays[i], 16);
    for (int32_t round = 0; round < ROUNDS; round++) {
        blas_graph *graph = NULL;
        const double start = now();
        blas_record(ctx, &graph, scale_each, &count);
        const double taken = now() - start;
        blas_graph_free(ctx, graph);
        if (taken < best) best = taken;
    }
    return best;
}

int main(void) {
    blas_ctx *const ctx = blas_create(NULL);
    const double few = best_seconds(ctx, FEW), many = best_seconds(ctx, MANY);
    const bool failed = blas_check(ctx);
    if (failed)
        fprintf(stderr, "%s\n", blas_message(ctx));
    else
        printf("%s: %.2f ms to record %d arrays, %.2f ms for %d: ratio %.1f\n", TGBLAS_BACKEND,
               1e3 * few, FEW, 1e3 * many, MANY, many / few);
    blas_destroy(ctx);
    return failed;
}
