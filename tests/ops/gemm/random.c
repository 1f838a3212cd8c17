/* gemv, gemm and ger on random views, against plain loops. ops/common/random_calls/calls.h
 * explains the layout of this file. */
#include "ops/common/random_calls/calls.h"

static void model_gemv(test_case *t) {
    draw_sizes(t, "mk");
    t->n = 1;
    expect_product(t, true, t->k, 0, IS_VECTOR);
}

static void model_gemm(test_case *t) {
    draw_sizes(t, "mnk");
    expect_product(t, true, t->k, 0, 0);
}

static void model_ger(test_case *t) {
    draw_sizes(t, "mn");
    const ref_batch alpha = add_scalar(t, "alpha", 0);
    const operand *x = add_vector(t, "A", t->m, 0), *y = add_vector(t, "B", t->n, 0);
    const operand *C = add_matrix(t, "C", t->m, t->n, VIEW_OUTPUT);
    run_call(t);
    EXPECT_SUM(t, "C", EACH_ENTRY, result(C),
               times(scaled_by(alpha, given(x)), mirrored(t, given(y))), alone(given(C)));
}

static void model_gbmv(test_case *t) {
    draw_sizes(t, "mk");
    expect_band_product(t, t->k, 0);
}

KERNEL_PROPERTY(mat_gemv, "small gemm", model_gemv, false,
                WITH_SCALARS(status = blas_mat_gemv(gpu, alpha, VIEW(A), VIEW(B), beta, VIEW(C))))
KERNEL_PROPERTY(mat_gemm, "small gemm", model_gemm, false,
                WITH_SCALARS(status = blas_mat_gemm(gpu, alpha, VIEW(A), VIEW(B), beta, VIEW(C))))
KERNEL_PROPERTY(mat_ger, "small gemm", model_ger, false,
                WITH_SCALAR(alpha, status = blas_mat_ger(gpu, alpha, VIEW(A), VIEW(B), VIEW(C))))
KERNEL_PROPERTY(mat_gerc, "small gemm", model_ger, true,
                WITH_SCALAR(alpha, status = blas_mat_gerc(gpu, alpha, VIEW(A), VIEW(B), VIEW(C))))
PROPERTY(band_gemv, model_gbmv, false,
         WITH_SCALARS(status = blas_mat_gemv(gpu, alpha, BAND, VIEW(B), beta, VIEW(C))))
