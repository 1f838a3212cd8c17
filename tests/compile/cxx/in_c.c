#include "in_c.h"

blas_ctx *create_in_c(void) { return blas_create(NULL); }

void matrix_from_c(blas_ctx *ctx, blas_array_double *A) {
    const double a[] = {1, 2, 3, 4};
    A->order = BLAS_ROW_MAJOR;
    blas_upload(ctx, A, a, 2, 2);
}

blas_view_double last_row_in_c(blas_array_double A) { return blas_row(A, A.rows - 1); }

double sum_in_c(blas_ctx *ctx, blas_view_double x) {
    double sum = 0;
    blas_vec_sum(ctx, x, &sum);
    return sum;
}

cublasStatus_t free_in_c(blas_ctx *ctx, blas_array_double *x) { return blas_free(ctx, x); }
