/* How far A x is from b. The exit status says whether the answer is right, so this is the test too.
 */
#include <stdio.h>

#include "distance.h"

int main(void) {
    const double A_host[2][2] = {{1, 1}, {2, 1}}, x_host[2] = {2, 3}, b_host[2] = {2, 3};
    double distance = 0;
    blas_ctx *ctx = blas_create(NULL);
    blas_array(double) A = {.order = BLAS_ROW_MAJOR}, x = {0}, b = {0};

    blas_upload(ctx, &A, A_host[0], 2, 2);
    blas_upload(ctx, &x, x_host, 2);
    blas_upload(ctx, &b, b_host, 2);
    /* A x - b = (3, 4) */
    int failed = distance_from(ctx, A, x, b, &distance) != CUBLAS_STATUS_SUCCESS;
    if (failed) fprintf(stderr, "%s\n", blas_message(ctx));
    blas_destroy(ctx);
    if (failed) return 1;

    printf("|A x - b| = %g on the %s back end\n", distance, TGBLAS_BACKEND);
    return !(distance > 4.999 && distance < 5.001);
}
