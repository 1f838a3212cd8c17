/* Which kernels the triangular calls launch. */
#include <math.h>

#include "ops/common/dispatch.h"
#include "ops/common/launch_counts.h"

TEST(trmv_takes_the_kernel_and_copies_x_past_128_rows) {
    EXPECT_KERNEL("trmv", blas_mat_trmv(gpu, blas_lower(zeros(128, 128, 2)), zeros(128, 1, 2)));
    EXPECT_LAUNCHES(gpu, blas_mat_trmv(gpu, blas_lower(zeros(129, 129, 2)), zeros(129, 1, 2)),
                    {"map", 1}, {"trmv", 1});
}

TEST(a_batch_of_trsv_takes_the_kernel_with_32_rows_for_each_matrix) {
    EXPECT_KERNEL("triangle",
                  blas_mat_trsv(gpu, blas_unit(blas_lower(zeros(96, 96, 1))), zeros(96, 1, 3)));
    EXPECT_CUBLAS(blas_mat_trsv(gpu, blas_unit(blas_lower(zeros(97, 97, 1))), zeros(97, 1, 3)));
}

static cublasStatus_t solves(int64_t n) {
    return blas_mat_trsm(gpu, CUBLAS_SIDE_LEFT, 1, blas_unit(blas_lower(zeros(n, n, 2))),
                         zeros(n, 3, 2));
}

/* Past 64, three more launches save B and write the two pointer arrays for cuBLAS. */
TEST(a_triangle_up_to_64_takes_one_kernel_and_a_larger_one_is_fixed_up_by_it) {
    EXPECT_KERNEL("triangle", solves(64));
    EXPECT_LAUNCHES(gpu, solves(65), {"map", 3}, {"triangle", 1});
}

/* With so many columns, the fix-up kernel scans B row by row. */
TEST(a_wide_row_major_trmm_is_fixed_up_in_the_column_that_has_an_infinity) {
    enum { N = 33, COLS = 30001, AT = (N - 1) * COLS + COLS - 2 };
    float *const a = test_memory(sizeof(float[N][N])), *const b =
                                                           test_memory(sizeof(float[N][COLS]));
    b[AT] = INFINITY;
    float *const placed = place_bytes(b, sizeof(float[N][COLS]));
    const blas_view_float A = blas_col_major((float *)place_bytes(a, sizeof(float[N][N])), N, N, 0);
    const blas_view_float each = blas_row_major(placed, N, COLS / 4, COLS);
    expect_success(blas_mat_trmm(gpu, CUBLAS_SIDE_LEFT, 1, blas_unit(blas_lower(A)),
                                 blas_batch(each, 4, COLS / 4)));
    assert_memory_equal(fetch_bytes(placed), b, sizeof(float[N][COLS]));
}

static cublasStatus_t substitutions(int64_t n, int64_t nrhs, int64_t count) {
    return blas_mat_trsm(gpu, CUBLAS_SIDE_LEFT, 1, blas_unit(blas_lower(zeros(n, n, count))),
                         zeros(n, nrhs, count));
}

TEST(trsm_takes_the_solver_from_256_matrices_and_past_32_rows_recurses_from_16) {
    EXPECT_KERNEL("triangle", substitutions(2, 2, 255));
    EXPECT_KERNEL("batched trsm", substitutions(2, 2, 256));
    EXPECT_KERNEL("triangle", substitutions(32, 2, 16));
    EXPECT_KERNEL("triangle", substitutions(33, 2, 15));
    EXPECT_LAUNCHES(gpu, substitutions(33, 2, 16), {"batched trsm", 2});
}

NO_LOOP(mat_trmv, blas_upper(o->A), o->y)
NO_LOOP(mat_trmm, CUBLAS_SIDE_LEFT, o->alpha, blas_lower(o->A), o->C)
NO_LOOP_IN_SOLVER(mat_trsv, blas_upper(o->A), o->y)
NO_LOOP_IN_SOLVER(mat_trsm, CUBLAS_SIDE_LEFT, o->alpha, blas_lower(o->A), o->C)
