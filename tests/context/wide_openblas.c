/* This program's own openblas_get_config stands in for that of a build with 64-bit integers. */
#include <tgblas.h>

char *openblas_get_config(void);
char *openblas_get_config(void) {
    static char config[] = "OpenBLAS 0.3.21  USE64BITINT DYNAMIC_ARCH";
    return config;
}

int main(void) {
    cublasHandle_t handle = NULL;
    blas_ctx *const ctx = blas_create(NULL);
    const bool refused = cublasCreate(&handle) == CUBLAS_STATUS_NOT_SUPPORTED &&
                         blas_check(ctx) == CUBLAS_STATUS_NOT_SUPPORTED &&
                         strstr(blas_message(ctx), "64-bit integers");
    (void)cublasDestroy(handle);
    blas_destroy(ctx);
    return !refused;
}
