/* What 16-bit operands can do only through a kernel: a scalar for each matrix, and bands. */
#include "support/tensor.h"

static tensor tensor_of(format f, shape s, const double *values) {
    return place_tensor(f, s, (arrangement){BLAS_COL_MAJOR, 1, 1}, values);
}

TEST(each_16_bit_matrix_has_its_own_float_scalars) {
    const tensor by = tensor_of(FLOAT, (shape){2, 1, 1}, (const double[]){2, -3});
    const blas_view_float each = float_view(&by);
    FOR_EACH_16_BITS(f) {
        const tensor A = tensor_of(f, (shape){2, 2, 1}, (const double[]){1, 2, 3, 4}),
                     x = tensor_of(f, (shape){2, 1, 2}, (const double[]){1, 1, 2, 0}),
                     y = constant_tensor(f, (shape){2, 1, 2}, TIGHT, 1);
#define GEMV(T) blas_mat_gemv(gpu, each, T##_view(&A), T##_view(&x), 1, T##_view(&y))
#define AXPY(T) blas_vec_axpy(gpu, each, T##_view(&x), T##_view(&y))
#define SCAL(T) blas_vec_scal(gpu, each, T##_view(&y))
#define FILL(T) blas_vec_fill(gpu, each, T##_view(&y))
        expect_success(BY_16_BITS(f, GEMV));
        expect_values(&y, ((const double[]){9, 13, -5, -11}), NULL);
        expect_success(BY_16_BITS(f, AXPY));
        expect_values(&y, ((const double[]){11, 15, -11, -11}), NULL);
        expect_success(BY_16_BITS(f, SCAL));
        expect_values(&y, ((const double[]){22, 30, 33, 33}), NULL);
        expect_success(BY_16_BITS(f, FILL));
        expect_values(&y, ((const double[]){2, 2, -3, -3}), NULL);
    }
}

/* 2048 + 1 is no 16-bit number. */
TEST(a_16_bit_band_is_summed_in_float) {
    FOR_EACH_16_BIT_PAIRING(p) {
        const tensor S = tensor_of(p->in, (shape){3, 3, 1},
                                   (const double[]){0, 1, 2048, 2, 1, 3, -2048, 4, 0}),
                     x = constant_tensor(p->in, (shape){3, 1, 1}, TIGHT, 1),
                     y = constant_tensor(p->out, (shape){3, 1, 1}, TIGHT, 1);
#define GBMV(T, U)                                                                                 \
    blas_mat_gemv(gpu, 1, blas_banded(T##_view(&S), 3, 1, 1), T##_view(&x), 2, U##_view(&y))
        expect_success(BY_16_BITS_OR_FLOAT(p->in, p->out, GBMV));
        expect_values(&y, ((const double[]){5, 3, 9}), NULL);
    }
}
