/* Ordinary code that must compile without a warning when optimised: results start out unset. */
#include <tgblas.h>

typedef __typeof__(blas_scal((blas_ctx *)0, 1, 2, (float *)0, 1)) at_file_scope;

double results(blas_ctx *ctx, cublasHandle_t h, const float *x, const cuDoubleComplex *z) {
    float norm, dot, a = 1, b = 2, c, s;
    cuDoubleComplex product;
    int narrow;
    int64_t wide;
    blas_nrm2(h, 3, x, 1, &norm);
    blas_dot(h, 3, x, 1, x, 1, &dot);
    blas_dotc(ctx, 3, z, 1, z, 1, &product);
    blas_iamax(ctx, 3, x, 1, &narrow);
    blas_iamin(ctx, 3, x, 1, &wide);
    blas_rotg(h, &a, &b, &c, &s);
    return norm + dot + c + s + product.x + narrow + (double)wide;
}

double checked_results(blas_ctx *ctx, blas_view_float x, blas_array_cdouble z) {
    float norm, dot;
    double sum;
    cuDoubleComplex product;
    int64_t largest, smallest;
    blas_vec_nrm2(ctx, x, &norm);
    blas_vec_dot(ctx, x, blas_reversed(x), &dot);
    blas_vec_asum(ctx, z, &sum);
    blas_vec_dotc(ctx, blas_row(z, 0), blas_col(z, 0), &product);
    blas_vec_iamax(ctx, x, &largest);
    blas_vec_iamin(ctx, blas_diag(z), &smallest);
    return norm + dot + sum + product.x + (double)(largest - smallest);
}

float get(blas_ctx *ctx, blas_view_float A) {
    float host[2][2];
    blas_get(ctx, A, blas_row_major(host[0], 2, 2, 0));
    return host[0][0];
}

float download(blas_ctx *ctx, const blas_array_float *x) {
    float host[4];
    blas_download(ctx, x, host);
    return host[0];
}

cublasStatus_t scale(cublasHandle_t h, float *C) {
    return blas_gemm(h, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 0, 1, NULL, 2, NULL, 2, 3, C, 2);
}

cuComplex arithmetic(cuComplex a, cuComplex b) {
    return cuCdivf(cuCmulf(cuCaddf(a, b), cuConjf(cuCsubf(a, b))), make_cuComplex(cuCabsf(a), 0));
}

double get_into_unset_memory(blas_ctx *ctx, blas_array(double) A) {
    double host[4];
    blas_get(ctx, A, blas_row_major(host, 2, 2, 0));
    return host[0];
}
