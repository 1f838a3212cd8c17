/* A library that unloading.c loads, uses and unloads. */
#include <tgblas.h>

static cublasStatus_t double_it(blas_ctx *ctx, void *x) {
    return blas_eval(ctx, "x *= 2", blas_as("x", *(blas_array_float *)x));
}

/* Leaves formulas, a graph, and on a GPU a cuSOLVER handle in the context, and 2 in x. */
static blas_ctx *use(blas_ctx *ctx, blas_array_float *x) {
    enum { N = 600 };
    if (!ctx) ctx = blas_create(&(blas_options){.debug = true});
    blas_array_float A = {0};
    blas_array_int info = {0};
    blas_graph *graph = NULL;
    blas_resize(ctx, &A, N, N);
    blas_resize(ctx, &info, 1);
    blas_eval(ctx, "A = row() == col()", A);
    blas_mat_cholesky(ctx, A, info);
    blas_upload(ctx, x, &(float){1}, 1);
    blas_record(ctx, &graph, double_it, x);
    blas_replay(ctx, graph);
    return ctx;
}

blas_ctx *(*const use_context)(blas_ctx *, blas_array_float *) = use;
