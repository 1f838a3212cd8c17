#include "elsewhere.h"

#include "support/arrays.h"

blas_ctx *create_elsewhere(blas_array_float *x) {
    blas_ctx *const ctx = blas_create(NULL);
    *x = counting_array(ctx);
    return ctx;
}

cublasStatus_t check_and_destroy_elsewhere(blas_ctx *ctx) {
    const cublasStatus_t status = blas_check(ctx);
    blas_destroy(ctx);
    return status;
}
