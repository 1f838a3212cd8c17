/* A cuBLAS program ported to the pointer layer: cublasDgemv became blas_gemv, and so on, with the
 * same handle and arguments. Arrays replace cudaMalloc and cudaMemcpy, so it runs on the host too.
 *
 * It finds by power iteration where the bicycles of a hire scheme end up. */
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <tgblas.h>

enum { N = 3, MAX_DAYS = 200 };
static const double tolerance = 1e-12;

#define TRY(call)                                                                                  \
    do {                                                                                           \
        const cublasStatus_t tried = (call);                                                       \
        if (tried != CUBLAS_STATUS_SUCCESS) return tried;                                          \
    } while (0)

/* Repeats x = P x until x settles. `busiest` counts from 1, as in cuBLAS. */
static cublasStatus_t settle(cublasHandle_t h, const double *P, double *x, double *next,
                             int32_t *busiest) {
    const double one = 1, zero = 0;
    double change = 1;
    for (int32_t day = 0; day < MAX_DAYS && change > tolerance; day++) {
        /* was cublasDgemv(h, CUBLAS_OP_N, N, N, &one, P, N, x, 1, &zero, next, 1) */
        TRY(blas_gemv(h, CUBLAS_OP_N, N, N, &one, P, N, x, 1, &zero, next, 1));
        TRY(blas_axpy(h, N, -1, next, 1, x, 1)); /* a scalar may now be a value, too */
        TRY(blas_asum(h, N, x, 1, &change));
        TRY(blas_copy(h, N, next, 1, x, 1));
    }
    return blas_iamax(h, N, x, 1, busiest); /* was cublasIdamax */
}

int main(void) {
    /* Column j says where station j's bicycles are a day later. The stations lie along a road. */
    const double moves[N * N] = {0.5, 0.5, 0, 0.25, 0.5, 0.25, 0, 0.5, 0.5};
    const double expected[N] = {0.25, 0.5, 0.25}; /* balances the traffic between neighbours */
    double shares[N] = {1, 0, 0};
    int32_t busiest = 0;
    blas_ctx *gpu = blas_create(NULL);
    blas_array(double) P = {0}, x = {0}, next = {0};

    blas_upload(gpu, &P, moves, N, N);
    blas_upload(gpu, &x, shares, N);
    blas_resize(gpu, &next, N);
    bool failed = blas_check(gpu) != CUBLAS_STATUS_SUCCESS;
    cublasStatus_t status =
        CUBLAS_STATUS_SUCCESS; /* the context does not see a raw handle's calls */
    if (!failed) {
        status = settle(blas_cublas(gpu), P.data, x.data, next.data, &busiest);
        blas_download(gpu, &x, shares);
        failed = blas_check(gpu) != CUBLAS_STATUS_SUCCESS;
    }
    if (failed) fprintf(stderr, "%s\n", blas_message(gpu));
    if (status != CUBLAS_STATUS_SUCCESS) fprintf(stderr, "cuBLAS status %d\n", (int)status);
    blas_destroy(gpu);
    if (failed || status != CUBLAS_STATUS_SUCCESS) return 1;

    /* The error halves each day, so it ends no larger than the last change. */
    printf("shares %g %g %g; station %d is the busiest\n", shares[0], shares[1], shares[2],
           (int)busiest);
    bool right = busiest == 2;
    for (int32_t i = 0; i < N; i++) right = right && fabs(shares[i] - expected[i]) <= tolerance;
    return !right;
}
