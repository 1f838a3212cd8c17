/* at-exit before|after: destroys a context, with a live array and work pending, from an atexit
 * handler. One registered before blas_create runs when the CUDA runtime has already shut down. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tgblas.h>

static blas_ctx *ctx;

static void destroy(void) { blas_destroy(ctx); }

int main(int argc, char **argv) {
    const bool before = argc > 1 && strcmp(argv[1], "before") == 0;
    if (before && atexit(destroy) != 0) return EXIT_FAILURE;
    ctx = blas_create(NULL);
    if (!before && atexit(destroy) != 0) return EXIT_FAILURE;

    const float host[] = {1, 2, 3};
    blas_array(float) x = {0};
    if (blas_upload(ctx, &x, host, 3) != CUBLAS_STATUS_SUCCESS ||
        blas_scal(ctx, 3, 2, x.data, 1) != CUBLAS_STATUS_SUCCESS) {
        fprintf(stderr, "%s\n", blas_message(ctx));
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
