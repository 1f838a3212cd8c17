/* A A^T for a 2x3 matrix, with only <tgblas/core.h>. Change float to double, and this is a dgemm
 * program. */
#include <stdio.h>
#include <tgblas/core.h>

int main(void) {
    float a[] = {1, 4, 2, 5, 3, 6}, c[4]; /* by columns, as in cuBLAS */
    blas_ctx *gpu = blas_create(NULL);
    blas_array(float) A = {0}, C = {0};

    /* Like cuBLAS, blas_gemm does not check its pointers, so call it only if both arrays exist. */
    if (!blas_upload(gpu, &A, a, 2, 3) && !blas_resize(gpu, &C, 2, 2))
        blas_gemm(gpu, CUBLAS_OP_N, CUBLAS_OP_T, 2, 2, 3, 1, A.data, 2, A.data, 2, 0, C.data, 2);
    blas_download(gpu, &C, c); /* 14 32 / 32 77 */

    int failed = blas_check(gpu) != CUBLAS_STATUS_SUCCESS;
    if (failed) fprintf(stderr, "%s\n", blas_message(gpu));
    blas_destroy(gpu); /* frees A and C */
    if (failed) return 1;

    for (int i = 0; i < 2; i++) printf("%g %g\n", (double)c[i], (double)c[i + 2]);
    return !(c[0] == 14 && c[1] == 32 && c[2] == 32 && c[3] == 77);
}
