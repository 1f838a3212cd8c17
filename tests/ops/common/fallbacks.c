/* Where no kernel compiles, a call goes to cuBLAS if that gives as good an answer, and otherwise
 * fails with the compiler's reason and leaves its output. */
#include <math.h>

#include "support/views.h"

#define REASON "NVRTC_ERROR_INVALID_OPTION"

#ifdef TGBLAS_EMULATOR
/* The linker sends every launch here. */
cublasStatus_t __wrap_tgblas_launch(tgblas_device *device, const tgblas_kernel *kernel,
                                    tgblas_grid grid, const void **arguments);
cublasStatus_t __wrap_tgblas_launch(tgblas_device *device, const tgblas_kernel *kernel,
                                    tgblas_grid grid, const void **arguments) {
    (void)kernel, (void)grid, (void)arguments;
    return tgblas_device_error(device, CUBLAS_STATUS_NOT_SUPPORTED, REASON);
}
#endif

static blas_ctx *without_kernels(size_t memory_limit) {
    blas_ctx *const ctx = context_with_limit(memory_limit);
#ifndef TGBLAS_HOST
    ctx->device.arch = 1;
#endif
    return ctx;
}

#define expect_no_kernel(call) EXPECT_FAILURE(ctx, CUBLAS_STATUS_NOT_SUPPORTED, call, #call, REASON)

TEST(without_kernels_iamax_and_iamin_fail) {
    blas_ctx *const ctx = without_kernels(0);
    const blas_view_double x = real_vector(VECTOR(TYPE_D, NAN, 1, 2));
    int64_t index = -2;
    expect_no_kernel(blas_vec_iamax(ctx, x, &index));
    expect_no_kernel(blas_vec_iamin(ctx, x, &index));
    expect_integer(index, -2);
    blas_destroy(ctx);
}

TEST(without_kernels_topk_and_index_add_fail_and_leave_their_outputs) {
    blas_ctx *const ctx = without_kernels(0);
    const blas_view_double x = real_vector(VECTOR(TYPE_D, 1, 2)),
                           y = real_vector(VECTOR(TYPE_D, 3));
    expect_no_kernel(blas_mat_topk(ctx, BLAS_LARGEST, x, y, unset_integers(1)));
    expect_no_kernel(blas_mat_index_add(ctx, 1, x, unset_integers(2), y));
    blas_destroy(ctx);
    expect_rest_unchanged();
}

/* A small triangle has the kernel alone. A large one goes to cuBLAS first, if there is room. */
TEST(without_kernels_the_triangular_calls_fail_and_leave_their_output) {
    for (int32_t i = 0; i < 6; i++) {
        const int64_t n = i < 2 ? 3 : 70;
        describe_case("case %d", i);
        blas_ctx *const ctx = without_kernels(i < 4 ? 0 : 1);
        const blas_view_cdouble A = blas_lower(
                                    complex_matrix(BLAS_COL_MAJOR, dominant_matrix(TYPE_Z, n))),
                                B = complex_matrix(order_in((uint32_t)i, 0),
                                                   random_matrix(TYPE_Z, n, 2)),
                                x = blas_col(B, 0);
        expect_no_kernel(blas_mat_trmv(ctx, A, x));
        expect_no_kernel(blas_mat_trsv(ctx, A, x));
        expect_no_kernel(blas_mat_trmm(ctx, CUBLAS_SIDE_LEFT, 2, A, B));
        expect_no_kernel(blas_mat_trsm(ctx, CUBLAS_SIDE_LEFT, 2, A, B));
        blas_destroy(ctx);
        expect_rest_unchanged();
    }
}

/* cuBLAS would multiply an infinite part by the scalar's imaginary 0. */
TEST(without_kernels_geam_fails_on_a_real_scalar_for_complex_matrices) {
    blas_ctx *const ctx = without_kernels(0);
    const blas_view_cdouble A = complex_matrix(BLAS_COL_MAJOR, random_matrix(TYPE_Z, 2, 2));
    expect_no_kernel(blas_mat_geam(ctx, 2, A, 3, A, A));
    blas_destroy(ctx);
    expect_rest_unchanged();
}

TEST(without_kernels_cublas_does_what_it_does_as_well) {
    blas_ctx *const ctx = without_kernels(0);
    const matrix a = random_matrix(TYPE_Z, 3, 2);
    const blas_view_cdouble A = complex_matrix(BLAS_COL_MAJOR, a),
                            C = complex_matrix(BLAS_ROW_MAJOR, zero_matrix(TYPE_Z, 3, 3));
    const blas_view_double x = real_vector(VECTOR(TYPE_D, 6, 11)),
                           L = real_matrix(BLAS_COL_MAJOR, MATRIX(TYPE_D, 2, 2, 2, 0, 1, 2));
    double norm = 0;
    expect_success_on(ctx, blas_mat_herk(ctx, 1, A, 0, C));
    expect_success_on(ctx, blas_mat_trsv(ctx, blas_lower(L), x));
    expect_success_on(ctx, blas_vec_nrm2(ctx, x, &norm));
    blas_destroy(ctx);
    expect_matrix(C, BLAS_ROW_MAJOR, product(a, adjoint(a)));
    assert_true(fabs(norm - 5) < 1e-14);
}
