/* Linked with -lcublas alone. The operands are empty, since memory would need the CUDA runtime. */
#include <tgblas.h>

int main(void) {
    cublasHandle_t handle;
    if (cublasCreate(&handle) != CUBLAS_STATUS_SUCCESS) return 1;

    float *x = NULL, norm = 1;
    double _Complex *A = NULL, alpha = 1;
    int index = 1;
    int failed = blas_axpy(handle, 0, 2, x, 1, x, 1) || blas_nrm2(handle, 0, x, 1, &norm) ||
                 blas_iamax(handle, 0, A, 1, &index) ||
                 blas_gemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 0, 0, 0, &alpha, A, 1, A, 1, 0, A, 1);
    cublasDestroy(handle);
    return failed || norm != 0 || index != 0;
}
