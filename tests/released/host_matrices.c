/* A product of matrices that stay in host memory. cuBLASXt sends them through every GPU in tiles,
 * so they may be larger than any GPU's memory, and pinning lets the copies overlap the arithmetic.
 * The sine transform is its own inverse, so the answer is known: S S is the identity. */
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <tgblas.h>

enum { N = 1024 };

static void sine_transform(double *S) {
    const double step = acos(-1) / (N + 1), scale = sqrt(2.0 / (N + 1));
    for (int64_t j = 0; j < N; j++)
        for (int64_t i = 0; i < N; i++)
            S[j * N + i] = scale * sin(step * (double)((i + 1) * (j + 1) % (2 * N + 2)));
}

/* Returns when C holds the answer. */
static bool multiply(const double *A, const double *B, double *C) {
    cublasXtHandle_t xt;
    cublasStatus_t status = blas_xt_create(&xt, 0, NULL); /* on all devices */
    if (status == CUBLAS_STATUS_SUCCESS) {
        status = blas_gemm(xt, CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, 1, A, N, B, N, 0, C, N);
        cublasXtDestroy(xt);
    }
    if (status != CUBLAS_STATUS_SUCCESS) fprintf(stderr, "%s\n", cublasGetStatusName(status));
    return status == CUBLAS_STATUS_SUCCESS;
}

static bool is_identity(const double *C) {
    int32_t right = 0;
    for (int64_t j = 0; j < N; j++)
        for (int64_t i = 0; i < N; i++) right += fabs(C[j * N + i] - (i == j)) <= N * DBL_EPSILON;
    printf("%d of %d entries of S S are the identity's\n", (int)right, N * N);
    return right == N * N;
}

int main(void) {
    blas_ctx *gpu = blas_create(NULL); /* it only owns the pinned memory */
    double *S = blas_pinned_alloc(gpu, sizeof(double[N][N]));
    double *C = blas_pinned_alloc(gpu, sizeof(double[N][N]));
    bool right = false;
    if (S && C) {
        sine_transform(S);
        right = multiply(S, S, C) && is_identity(C);
    } else {
        fprintf(stderr, "%s\n", blas_message(gpu));
    }
    blas_destroy(gpu); /* frees S and C */
    return !right;
}
