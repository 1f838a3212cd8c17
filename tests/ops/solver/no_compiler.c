/* The solvers and decompositions where no kernel can be compiled. The linker sends every launch
 * here. */
#include "support/views.h"

#define NO_COMPILER "NVRTC_ERROR_COMPILATION"

static bool has_compiler = true;

/* NOLINTBEGIN(bugprone-reserved-identifier) */
__typeof__(tgblas_launch) __real_tgblas_launch, __wrap_tgblas_launch;

cublasStatus_t __wrap_tgblas_launch(tgblas_device *device, const tgblas_kernel *kernel,
                                    tgblas_grid grid, const void **arguments) {
    return has_compiler ? __real_tgblas_launch(device, kernel, grid, arguments)
                        : tgblas_device_error(device, CUBLAS_STATUS_NOT_SUPPORTED, NO_COMPILER);
}
/* NOLINTEND(bugprone-reserved-identifier) */

#define expect_no_kernel(call)                                                                     \
    EXPECT_FAILURE(gpu, CUBLAS_STATUS_NOT_SUPPORTED, call, #call, NO_COMPILER)

TEST(without_nvrtc_each_solver_fails_with_its_reason_before_it_writes) {
    for (int64_t n = 3; n <= 66; n += 63) FOR_EACH_MIX(mix, 1) {
            const blas_view_double A = real_matrix(order_in(mix, 0), dominant_matrix(TYPE_D, n)),
                                   B = real_matrix(order_in(mix, 0), random_matrix(TYPE_D, n, n)),
                                   values = real_vector(random_matrix(TYPE_D, n, 1)),
                                   one = blas_slice(values, 0, 1, 1);
            int *const rows = test_memory((size_t)n * sizeof(int));
            for (int64_t i = 0; i < n; i++) rows[i] = (int)n;
            const blas_view_int info = unset_integers(1),
                                pivots = blas_vector(
                                    (int *)place_bytes(rows, (size_t)n * sizeof(int)), n, 1);
            has_compiler = false;
            expect_no_kernel(blas_mat_lu(gpu, A, pivots, info));
            expect_no_kernel(blas_mat_lu_solve(gpu, A, pivots, B));
            expect_no_kernel(blas_mat_solve(gpu, A, B, info));
            expect_no_kernel(blas_mat_inverse(gpu, A, B, info));
            expect_no_kernel(blas_mat_cholesky(gpu, A, info));
            expect_no_kernel(blas_mat_cholesky_solve(gpu, A, B));
            expect_no_kernel(blas_mat_lstsq(gpu, A, B, info));
            expect_no_kernel(blas_mat_lu_solve_op(gpu, CUBLAS_OP_T, A, pivots, B));
            expect_no_kernel(blas_mat_det(gpu, A, one));
            expect_no_kernel(blas_mat_slogdet(gpu, A, NULL, one));
            expect_no_kernel(blas_mat_qr(gpu, A, B, NULL));
            expect_no_kernel(blas_mat_eigh(gpu, A, values, B, info));
            expect_no_kernel(blas_mat_svd(gpu, A, B, values, NULL, info));
            expect_no_kernel(blas_mat_pinv(gpu, A, 0, B, info));
            has_compiler = true;
            expect_rest_unchanged();
        }
}
