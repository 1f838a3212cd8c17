/* With every GPU hidden, a CUDA program gets a context that fails and says why. It needs no GPU,
 * so it does not use the harness, which would skip it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tgblas.h>

int main(void) {
    int devices = 0;
    blas_ctx *const ctx = blas_create(NULL);
    const char *const reason = cudaGetErrorString(cudaGetDeviceCount(&devices));
    blas_array(float) x = {0};

    const int refused = ctx && blas_resize(ctx, &x, 1) != CUBLAS_STATUS_SUCCESS &&
                        blas_scal(ctx, 0, 2, x.data, 1) != CUBLAS_STATUS_SUCCESS &&
                        blas_check(ctx) != CUBLAS_STATUS_SUCCESS &&
                        strstr(blas_message(ctx), reason);
    printf("CUDA says \"%s\", the context \"%s\"\n", reason, blas_message(ctx));
    blas_destroy(ctx);
    return refused ? EXIT_SUCCESS : EXIT_FAILURE;
}
