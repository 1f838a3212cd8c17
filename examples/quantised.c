/* A layer in FP8: quantise its weights and its input with a formula each, multiply, and compare
 * with the product in float. The scales stay on the device. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <tgblas.h>

enum { BATCH = 64, INPUTS = 512, OUTPUTS = 256 };

/* x is close to scale * q. The scale takes x's largest magnitude to 448, which is E4M3's. */
static blas_array_fp8_e4m3 quantise(blas_ctx *gpu, blas_array_float x, blas_view_float scale) {
    blas_array_fp8_e4m3 q = blas_new(gpu, blas_fp8_e4m3, BLAS_ROW_MAJOR, x.rows, x.cols);
    blas_eval(gpu, "scale = max(max(abs(x)), 1e-30) / 448; q = x / scale", q, x, scale);
    return q;
}

int main(void) {
    blas_ctx *gpu = blas_create(NULL);
    blas_array_float x = blas_new(gpu, float, BLAS_ROW_MAJOR, BATCH, INPUTS);
    blas_array_float W = blas_new(gpu, float, BLAS_ROW_MAJOR, OUTPUTS, INPUTS);
    blas_eval(gpu, "x = normal(1); W = 0.02 * normal(2)", x, W);

    blas_array_float scales = blas_new(gpu, float, BLAS_COL_MAJOR, 3);
    const blas_view_float x_scale = blas_row(scales, 0), W_scale = blas_row(scales, 1),
                          alpha = blas_row(scales, 2);
    const blas_array_fp8_e4m3 x8 = quantise(gpu, x, x_scale), W8 = quantise(gpu, W, W_scale);
    blas_vec_mul(gpu, x_scale, W_scale, alpha);

    /* A row-major matrix times a transposed one is the layout that needs no copy. */
    blas_array_float y = blas_new(gpu, float, BLAS_ROW_MAJOR, BATCH, OUTPUTS);
    blas_array_float exact = blas_new(gpu, float, BLAS_ROW_MAJOR, BATCH, OUTPUTS);
    blas_mat_gemm(gpu, alpha, x8, blas_transposed(W8), 0, y);
    blas_mat_gemm(gpu, 1, x, blas_transposed(W), 0, exact);

    double error = 1;
    blas_eval(gpu, "error = sqrt(sum(pow(y - exact, 2)) / sum(pow(exact, 2)))", &error, y, exact);
    const bool failed = blas_check(gpu) != CUBLAS_STATUS_SUCCESS;
    if (failed) fprintf(stderr, "%s\n", blas_message(gpu));
    blas_destroy(gpu);
    if (failed) return 1;

    /* E4M3 keeps four significant bits of each factor. */
    printf("the product in FP8 is within %.1f%% of float's\n", 100 * error);
    return !(error <= 0x1p-4);
}
