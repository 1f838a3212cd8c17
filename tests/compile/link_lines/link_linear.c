/* blas_mat_linear adds -lcublasLt to the libraries of link_checked.c. */
#include <tgblas.h>

int main(void) {
    const float a[] = {1, -2}, three = 3;
    float c[] = {7, 7};
    blas_ctx *ctx = blas_create(NULL);
    blas_array(float) A = {0}, B = {0}, C = {0};

    blas_upload(ctx, &A, a, 2);
    blas_upload(ctx, &B, &three, 1);
    blas_resize(ctx, &C, 2);
    blas_mat_linear(ctx, A, B, A, BLAS_RELU, C);
    blas_download(ctx, &C, c);

    int failed = blas_check(ctx) != CUBLAS_STATUS_SUCCESS;
    blas_destroy(ctx);
    return failed || c[0] != 4 || c[1] != 0;
}
