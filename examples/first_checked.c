/* first.c with a checked call and row-major matrices. Change float to double _Complex, and this is
 * a zgemm program. */
#include <stdio.h>
#include <tgblas.h>

int main(void) {
    float a[2][3] = {{1, 2, 3}, {4, 5, 6}}, c[2][2];
    blas_ctx *gpu = blas_create(NULL);
    blas_array(float) A = {.order = BLAS_ROW_MAJOR}, C = {.order = BLAS_ROW_MAJOR};

    blas_upload(gpu, &A, a[0], 2, 3);
    blas_resize(gpu, &C, 2, 2);
    blas_mat_gemm(gpu, 1, A, blas_transposed(A), 0, C); /* 14 32 / 32 77 */
    blas_download(gpu, &C, c[0]);

    int failed = blas_check(gpu) != CUBLAS_STATUS_SUCCESS;
    if (failed) fprintf(stderr, "%s\n", blas_message(gpu));
    blas_destroy(gpu); /* frees A and C */
    if (failed) return 1;

    for (int i = 0; i < 2; i++) printf("%g %g\n", (double)c[i][0], (double)c[i][1]);
    return !(c[0][0] == 14 && c[0][1] == 32 && c[1][0] == 32 && c[1][1] == 77);
}
