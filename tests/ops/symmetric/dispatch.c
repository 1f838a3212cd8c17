/* Which kernels the symmetric and Hermitian calls launch. */
#include "ops/common/dispatch.h"
#include "ops/common/launch_counts.h"

static cublasStatus_t rank_k(int64_t n, int64_t k, int64_t count) {
    return blas_mat_syrk(gpu, 1, zeros(n, k, count), 0, blas_lower(zeros(n, n, count)));
}

/* gemm computes the whole square, and the kernel copies one triangle of it into C. */
TEST(syrk_goes_through_gemm_from_1024_columns_or_4_matrices) {
    EXPECT_CUBLAS(rank_k(4, 1023, 1));
    EXPECT_CUBLAS(rank_k(33, 2, 3));
    EXPECT_KERNEL("generic gemm", rank_k(4, 1024, 1));
    EXPECT_KERNEL("generic gemm", rank_k(33, 2, 4));
}

TEST(syrk_takes_a_kernel_up_to_16_for_two_matrices_32_for_more_and_64_for_256) {
    EXPECT_KERNEL("generic gemm", rank_k(16, 2, 2));
    EXPECT_CUBLAS(rank_k(17, 2, 2));
    EXPECT_KERNEL("generic gemm", rank_k(32, 2, 3));
    EXPECT_KERNEL("small gemm", rank_k(64, 2, 256));
    EXPECT_KERNEL("generic gemm", rank_k(65, 2, 256));
}

TEST(a_large_batch_of_syrk_takes_a_kernel_for_its_shape_past_size_16_or_512_matrices_of_that_size) {
    EXPECT_KERNEL("generic gemm", rank_k(16, 16, 512));
    EXPECT_KERNEL("small gemm", rank_k(16, 16, 513));
    EXPECT_KERNEL("small gemm", rank_k(16, 17, 256));
}

static cublasStatus_t unmarked_rank_k(int64_t n, int64_t count) {
    return blas_mat_syrk(gpu, 1, zeros(n, 2, count), 0, zeros(n, n, count));
}

TEST(an_unmarked_output_is_mirrored_by_a_copy_after_cublas_or_past_64_rows) {
    EXPECT_KERNEL("generic gemm", unmarked_rank_k(16, 1));
    EXPECT_KERNEL("map", unmarked_rank_k(17, 1));
    EXPECT_KERNEL("small gemm", unmarked_rank_k(4, 8193));
    EXPECT_KERNEL("generic gemm", unmarked_rank_k(64, 4));
    EXPECT_LAUNCHES(gpu, unmarked_rank_k(65, 4), {"generic gemm", 1}, {"map", 1});
}

NO_LOOP(mat_symv, o->alpha, o->A, o->x, 0, o->y)
NO_LOOP(mat_hemv, o->alpha, o->A, o->x, 0, o->y)
NO_LOOP(mat_syr, o->alpha, o->y, o->C)
NO_LOOP(mat_her, o->real_alpha, o->y, o->C)
NO_LOOP(mat_syr2, o->alpha, o->x, o->y, o->C)
NO_LOOP(mat_her2, o->alpha, o->x, o->y, o->C)
NO_LOOP(mat_symm, CUBLAS_SIDE_LEFT, o->alpha, o->A, o->B, 0, o->C)
NO_LOOP(mat_hemm, CUBLAS_SIDE_RIGHT, o->alpha, o->A, o->B, 0, o->C)
NO_LOOP(mat_syrk, o->alpha, o->A, 0, o->C)
NO_LOOP(mat_herk, o->real_alpha, o->A, 1, o->C)
NO_LOOP(mat_syr2k, 0, o->A, o->B, o->alpha, o->C)
NO_LOOP(mat_her2k, o->alpha, o->A, o->B, 1, o->C)
