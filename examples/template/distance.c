#include "distance.h"

cublasStatus_t distance_from(blas_ctx *ctx, blas_array_double A, blas_array_double x,
                             blas_array_double b, double *distance) {
    blas_array(double) y = blas_new(ctx, double, BLAS_COL_MAJOR, A.rows);
    blas_vec_copy(ctx, b, y);
    blas_mat_gemv(ctx, 1, A, x, -1, y);
    blas_vec_nrm2(ctx, y, distance);
    blas_free(ctx, &y);
    return blas_check(ctx); /* the first failure of any call so far */
}
