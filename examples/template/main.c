/* How far A x is from b. The exit status says whether the answer is right, so this is the test too.
 */
#include <stdio.h>

#include "distance.h"

int main(void) {
    const double a[2][2] = {{1, 1}, {2, 1}}, given[2] = {2, 3}, wanted[2] = {2, 3};
    double distance = 0;
    blas_ctx *ctx = blas_create(NULL);
    blas_array(double) A = {.order = BLAS_ROW_MAJOR}, x = {0}, b = {0};

    blas_upload(ctx, &A, a[0], 2, 2);
    blas_upload(ctx, &x, given, 2);
    blas_upload(ctx, &b, wanted, 2);
    int failed = distance_from(ctx, A, x, b, &distance) != CUBLAS_STATUS_SUCCESS; /* of (3, 4) */
    if (failed) fprintf(stderr, "%s\n", blas_message(ctx));
    blas_destroy(ctx);
    if (failed) return 1;

    printf("|A x - b| = %g on the %s back end\n", distance, TGBLAS_BACKEND);
    return !(distance > 4.999 && distance < 5.001);
}
