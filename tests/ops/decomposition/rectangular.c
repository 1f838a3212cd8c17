/* The tests of QR, the SVD and the pseudo-inverse on tall and on wide matrices. accuracy.c explains
 * the names. */
#include "driver.h"

/* The emulator takes a long time over each large matrix. */
enum {
    FEW_KINDS = RANK_ONE + 1,
    TALL_KINDS = EMULATED ? ALL_ONES + 1 : KINDS,
    TILED_KINDS = ON_GPU ? KINDS : 2 * FEW_KINDS
};

TEST(quick_small_wide_matrices_are_decomposed) {
    FOR_CASES(decompose, CASE(17, 20, KINDS, KINDS, .arrangement = MIXED));
}

TEST(quick_tall_matrices_that_fit_shared_memory_are_decomposed) {
    FOR_CASES(decompose, CASE(300, 3, KINDS, KINDS));
}

TEST(quick_matrices_of_several_tiles_are_decomposed) {
    FOR_CASES(decompose, CASE(530, 5, KINDS, KINDS), CASE(530, 35, 3, GRADED + 1));
}

TEST(small_matrices_far_from_square_are_decomposed) {
    FOR_CASES(decompose, CASE(7, 1, KINDS, KINDS), CASE(1, 7, KINDS, KINDS),
              CASE(33, 2, KINDS, KINDS), CASE(2, 33, KINDS, KINDS), CASE(64, 16, KINDS, KINDS),
              CASE(15, 64, KINDS, KINDS), CASE(0, 5, 2, 1), CASE(0, 70, 1, 1));
}

TEST(tall_matrices_on_each_side_of_64_256_512_and_2048_rows_are_decomposed) {
    FOR_CASES(decompose, CASE(65, 1, KINDS, KINDS), CASE(65, 17, KINDS, KINDS),
              CASE(255, 16, TALL_KINDS, TALL_KINDS), CASE(256, 33, FEW_KINDS, TILED_KINDS),
              CASE(257, 33, FEW_KINDS, TILED_KINDS), CASE(512, 3, FEW_KINDS, FEW_KINDS),
              CASE(513, 32, 1, ON_GPU ? KINDS : 1), CASE(2048, 3, TALL_KINDS, TALL_KINDS),
              CASE(2049, 17, 1, ON_GPU ? KINDS : 1));
}

TEST(wide_matrices_with_more_than_64_columns_are_decomposed) {
    FOR_CASES(decompose, CASE(1, 65, KINDS, KINDS), CASE(5, 530, KINDS, KINDS),
              CASE(5, 300, FEW_KINDS, FEW_KINDS), CASE(33, 257, FEW_KINDS, TILED_KINDS),
              CASE(67, 75, FEW_KINDS, TILED_KINDS));
}

TEST(tall_and_wide_matrices_are_decomposed_in_other_layouts) {
    FOR_CASES(decompose, CASE(530, 5, FEW_KINDS, FEW_KINDS, .arrangement = BY_ROWS),
              CASE(530, 5, FEW_KINDS, FEW_KINDS, .arrangement = STRIDED),
              CASE(5, 530, FEW_KINDS, FEW_KINDS, .arrangement = ADJOINT),
              CASE(7, 11, KINDS, KINDS, .arrangement = STRIDED),
              CASE(7, 11, KINDS, KINDS, .arrangement = ADJOINT),
              CASE(530, 5, 3, HAS_NAN + 1, .shared = true));
}

TEST(tall_and_wide_matrices_leave_out_each_optional_output) {
    if (tested_call == PINV) skip();
    FOR_CASES(decompose_with_fewer_outputs, CASE(7, 11, KINDS, KINDS),
              CASE(530, 5, TALL_KINDS, TALL_KINDS), CASE(5, 530, TALL_KINDS, TALL_KINDS),
              CASE(66, 70, 1, 1));
}

TEST(pinv_with_an_rtol_of_0_keeps_every_value_above_rounding_error) {
    if (tested_call != PINV) skip();
    FOR_CASES(decompose, CASE(7, 11, KINDS, KINDS, .default_rtol = true),
              CASE(530, 5, KINDS, KINDS, .default_rtol = true),
              CASE(67, 75, 3, GRADED + 1, .default_rtol = true));
}

TEST(a_tall_matrix_that_fails_is_reported) {
    if (tested_call == QR) skip();
    FOR_CASES(decompose_with_host_and_null_info, CASE(530, 5, 1, HAS_NAN + 1),
              CASE(530, 5, 3, TALL_KINDS));
}

TEST(a_tall_matrix_can_be_recorded_in_a_graph) {
    FOR_CASES(decompose_by_graph, CASE(530, 35, 2, HAS_NAN + 1));
}

/* On a GPU, the new context would compile every kernel again. */
#ifdef TGBLAS_HOST
TEST(under_a_memory_limit_a_tall_decomposition_works_or_names_the_limit) {
    FOR_CASES(decompose_under_a_rising_limit, CASE(530, 5, 2, 2));
}
#endif

#if !defined(TGBLAS_EMULATOR) || defined(TGBLAS_ROUTE_EAGERLY)
TEST(shaped_kernels_decompose_tall_and_wide_matrices) {
    FOR_CASES(decompose, CASE(2, 5, MANY, KINDS), CASE(64, 4, MANY, KINDS, .arrangement = BY_ROWS),
              CASE(9, 33, MANY, KINDS, .arrangement = ADJOINT));
}
#endif

#ifndef TGBLAS_HOST
TEST(very_tall_and_very_wide_matrices_are_decomposed) {
    FOR_CASES(decompose, CASE(2047, 64, 1, CLUSTERED + 1), CASE(2300, 65, 2, FEW_KINDS),
              CASE(70001, 5, 2, ALL_ONES + 1), CASE(17000, 40, 1, 1, .arrangement = BY_ROWS),
              CASE(17, 2049, FEW_KINDS, FEW_KINDS), CASE(130, 700, 1, GRADED + 1),
              CASE(100, 20, MANY, KINDS));
}
#endif
