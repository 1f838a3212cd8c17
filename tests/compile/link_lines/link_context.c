/* Linked with -lcublas -lcudart -pthread alone. */
#include <tgblas.h>

int main(void) {
    float host[2] = {1, 2};
    blas_ctx *ctx = blas_create(NULL);
    blas_array(float) x = {0};

    blas_resize(ctx, &x, 2);
    blas_zero(ctx, &x);
    blas_upload(ctx, &x, host);
    blas_scal(ctx, x.size, 3, x.data, 1);
    blas_download(ctx, &x, host);
    blas_free(ctx, &x);
    blas_trim(ctx);

    int failed = blas_check(ctx) != CUBLAS_STATUS_SUCCESS;
    blas_destroy(ctx);
    return failed || host[0] != 3 || host[1] != 6;
}
