/* y = A x, and the length of y. */
#include <stdio.h>
#include <tgblas.h>

int main(void) {
    const double a[2][2] = {{1, 1}, {2, 1}}, given[2] = {1, 2};
    double length = 0;
    blas_ctx *ctx = blas_create(NULL);
    blas_array(double) A = {.order = BLAS_ROW_MAJOR}, x = {0}, y = {0};

    blas_upload(ctx, &A, a[0], 2, 2);
    blas_upload(ctx, &x, given, 2);
    blas_resize(ctx, &y, 2);
    blas_mat_gemv(ctx, 1, A, x, 0, y); /* 3, 4 */
    blas_vec_nrm2(ctx, y, &length);

    int failed = blas_check(ctx) != CUBLAS_STATUS_SUCCESS;
    if (failed) fprintf(stderr, "%s\n", blas_message(ctx));
    blas_destroy(ctx);
    if (failed) return 1;

    printf("|A x| = %g on the %s back end\n", length, TGBLAS_BACKEND);
    return !(length > 4.999 && length < 5.001);
}
