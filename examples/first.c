/* A A^T for a 2x3 matrix. Change float to double _Complex and this is a zgemm program. */
#include <stdio.h>
#include <tgblas.h>

int main(void) {
    const float a[] = {1, 4, 2, 5, 3, 6}; /* column by column */
    float c[4] = {0};
    blas_ctx *gpu = blas_create(NULL);
    blas_array(float) A = {0}, C = {0};

    blas_upload(gpu, &A, a, 2, 3);
    blas_resize(gpu, &C, 2, 2);
    blas_gemm(gpu, CUBLAS_OP_N, CUBLAS_OP_T, 2, 2, 3, 1, A.data, 2, A.data, 2, 0, C.data, 2);
    blas_download(gpu, &C, c);

    int failed = blas_check(gpu) != CUBLAS_STATUS_SUCCESS;
    if (failed) fprintf(stderr, "%s\n", blas_message(gpu));
    blas_destroy(gpu); /* frees A and C */
    if (failed) return 1;

    printf("%g %g\n%g %g\n", (double)c[0], (double)c[2], (double)c[1], (double)c[3]);
    return !(c[0] == 14 && c[1] == 32 && c[2] == 32 && c[3] == 77);
}
