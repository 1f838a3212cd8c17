/* The symmetric and Hermitian calls on random views, against plain loops.
 * ops/common/random_calls/calls.h explains the layout of this file. */
#include <complex.h>
#include <math.h>

#include "ops/common/random_calls/calls.h"

static int32_t real_if_hermitian(const test_case *t) { return t->routine->variant ? IS_REAL : 0; }

static void model_symv(test_case *t) {
    draw_sizes(t, "mm");
    t->n = 1;
    expect_product(t, true, t->m, symmetric(t), IS_VECTOR);
}

static void model_symm(test_case *t) {
    draw_sizes(t, "mmn");
    expect_product(t, t->left, t->m, symmetric(t), 0);
}

static void expect_both_triangles(const test_case *t, const operand *C) {
    const ref_batch wanted = result(C);
    FOR_EACH_ENTRY(C, row, col, item) {
        const exact got = get_entry(C, C->after, row, col, item),
                    mirror = *cell(&wanted, row, col, item);
        if (!t->refused && !is_same_number(got, mirror))
            fail_case(t, "the upper triangle of C does not mirror the lower one");
    }
}

/* C = alpha A A' + beta C, or with two factors alpha A B' + alpha' B A' + beta C, where ' is the
 * transpose or the adjoint. Vector factors come without a beta. */
static void expect_update(test_case *t, bool two, bool vectors) {
    draw_sizes(t, vectors ? "mm" : "mmk");
    const int64_t k = vectors ? 1 : t->k;
    const int32_t shape = vectors ? IS_VECTOR : 0;
    const ref_batch alpha = add_scalar(t, "alpha", two ? 0 : real_if_hermitian(t));
    const ref_batch beta = vectors ? constant(1) : add_scalar(t, "beta", real_if_hermitian(t));
    const operand *A = add_matrix(t, "A", t->m, k, shape);
    const operand *B = !two         ? A
                       : one_in(10) ? add_alias(t, "B", A)
                                    : add_matrix(t, "B", t->m, k, shape);
    const operand *C = add_matrix(t, "C", t->m, t->m, symmetric(t) | output_for(beta));
    run_call(t);
    const ref_batch a = scaled_by(alpha, given(A)), b = given(B);
    EXPECT_SUM(t, "C", EACH_ENTRY, result(C), times(a, mirrored(t, b)),
               times(multiple(two, b), mirrored(t, a)), alone(scaled_by(beta, given(C))));
    if (is_unmarked(C)) expect_both_triangles(t, C);
}

static void model_syr(test_case *t) { expect_update(t, false, true); }
static void model_syr2(test_case *t) { expect_update(t, true, true); }
static void model_syrk(test_case *t) { expect_update(t, false, false); }
static void model_syr2k(test_case *t) { expect_update(t, true, false); }

static void model_sbmv(test_case *t) {
    draw_sizes(t, "mm");
    expect_band_product(t, t->m, VIEW_SYMMETRIC | (t->routine->variant ? IS_HERMITIAN : 0));
}

KERNEL_PROPERTY(mat_symv, "small gemm", model_symv, false,
                WITH_SCALARS(status = blas_mat_symv(gpu, alpha, VIEW(A), VIEW(B), beta, VIEW(C))))
KERNEL_PROPERTY(mat_hemv, "small gemm", model_symv, true,
                WITH_SCALARS(status = blas_mat_hemv(gpu, alpha, VIEW(A), VIEW(B), beta, VIEW(C))))
KERNEL_PROPERTY(mat_symm, "small gemm", model_symm, false,
                WITH_SCALARS(status = blas_mat_symm(gpu, SIDE, alpha, VIEW(A), VIEW(B), beta,
                                                    VIEW(C))))
KERNEL_PROPERTY(mat_hemm, "small gemm", model_symm, true,
                WITH_SCALARS(status = blas_mat_hemm(gpu, SIDE, alpha, VIEW(A), VIEW(B), beta,
                                                    VIEW(C))))
KERNEL_PROPERTY(mat_syr, "small gemm", model_syr, false,
                WITH_SCALAR(alpha, status = blas_mat_syr(gpu, alpha, VIEW(A), VIEW(C))))
KERNEL_PROPERTY(mat_her, "small gemm", model_syr, true,
                WITH_REAL(alpha, status = blas_mat_her(gpu, alpha, VIEW(A), VIEW(C))))
KERNEL_PROPERTY(mat_syr2, "small gemm", model_syr2, false,
                WITH_SCALAR(alpha, status = blas_mat_syr2(gpu, alpha, VIEW(A), VIEW(B), VIEW(C))))
KERNEL_PROPERTY(mat_her2, "small gemm", model_syr2, true,
                WITH_SCALAR(alpha, status = blas_mat_her2(gpu, alpha, VIEW(A), VIEW(B), VIEW(C))))
KERNEL_PROPERTY(mat_syrk, "small gemm", model_syrk, false,
                WITH_SCALARS(status = blas_mat_syrk(gpu, alpha, VIEW(A), beta, VIEW(C))))
KERNEL_PROPERTY(mat_herk, "small gemm", model_syrk, true,
                WITH_REAL(alpha, WITH_REAL(beta, status = blas_mat_herk(gpu, alpha, VIEW(A), beta,
                                                                        VIEW(C)))))
KERNEL_PROPERTY(mat_syr2k, "small gemm", model_syr2k, false,
                WITH_SCALARS(status = blas_mat_syr2k(gpu, alpha, VIEW(A), VIEW(B), beta, VIEW(C))))
KERNEL_PROPERTY(mat_her2k, "small gemm", model_syr2k, true,
                WITH_SCALAR(alpha,
                            WITH_REAL(beta, status = blas_mat_her2k(gpu, alpha, VIEW(A), VIEW(B),
                                                                    beta, VIEW(C)))))
PROPERTY(band_symv, model_sbmv, false,
         WITH_SCALARS(status = blas_mat_symv(gpu, alpha, BAND, VIEW(B), beta, VIEW(C))))
PROPERTY(band_hemv, model_sbmv, true,
         WITH_SCALARS(status = blas_mat_hemv(gpu, alpha, BAND, VIEW(B), beta, VIEW(C))))
