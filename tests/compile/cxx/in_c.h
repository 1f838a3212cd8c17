/* Functions compiled as C, for C++ to call. */
#ifndef TESTS_COMPILE_CXX_IN_C_H
#define TESTS_COMPILE_CXX_IN_C_H

#include <tgblas.h>

#ifdef __cplusplus
extern "C" {
#endif

blas_ctx *create_in_c(void);
/* Makes A the row-major matrix 1 2 / 3 4. */
void matrix_from_c(blas_ctx *ctx, blas_array_double *A);
blas_view_double last_row_in_c(blas_array_double A);
double sum_in_c(blas_ctx *ctx, blas_view_double x);
cublasStatus_t free_in_c(blas_ctx *ctx, blas_array_double *x);

#ifdef __cplusplus
}
#endif

#endif
