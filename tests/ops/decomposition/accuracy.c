/* The tests of every decomposition, at sizes that reach each path. eigh takes each m×n as n×n.
 *
 * The tests whose names start with "quick" reach each of tgblas's own kernels; scripts/sanitize
 * runs those. Those that start with "shaped" use kernels that are compiled for one shape, and the
 * eager emulator runs them on small batches. Most cases share a few layouts, because each layout
 * costs a compilation. */
#include "driver.h"

/* The emulator takes a long time over each large matrix. */
enum { LARGE_KINDS = EMULATED ? CLUSTERED + 1 : KINDS, FEW_KINDS = RANK_ONE + 1 };

TEST(quick_a_kernel_for_the_shape_decomposes_every_kind) {
    FOR_CASES(decompose, CASE(4, 3, MANY, KINDS, .arrangement = BY_ROWS));
}

TEST(quick_a_kernel_for_a_range_of_sizes_decomposes_every_kind) {
    FOR_CASES(decompose,
              CASE(20, 17, KINDS, KINDS, .arrangement = MIXED, .triangle = MARKED_UPPER));
}

/* An SVD in double complex does not fit the shared memory of some GPUs, or of the emulator. */
TEST(quick_the_largest_matrices_that_one_kernel_takes_are_decomposed) {
    FOR_CASES(decompose, CASE(64, 64, 2, HAS_NAN + 1));
}

TEST(quick_matrices_with_more_than_64_columns_are_decomposed) {
    FOR_CASES(decompose, CASE(75, 67, 3, GRADED + 1));
}

TEST(sizes_on_each_side_of_16_32_and_64_are_decomposed) {
    FOR_CASES(decompose, CASE(1, 1, KINDS, KINDS), CASE(2, 2, KINDS, KINDS),
              CASE(3, 3, KINDS, KINDS), CASE(9, 8, KINDS, KINDS), CASE(16, 16, KINDS, KINDS),
              CASE(17, 17, KINDS, KINDS), CASE(32, 32, LARGE_KINDS, LARGE_KINDS),
              CASE(33, 33, LARGE_KINDS, LARGE_KINDS), CASE(64, 64, LARGE_KINDS, LARGE_KINDS),
              CASE(65, 65, LARGE_KINDS, LARGE_KINDS), CASE(5, 5, 1, KINDS));
}

TEST(every_layout_is_decomposed) {
    FOR_CASES(decompose_in_every_layout, CASE(11, 7, KINDS, KINDS));
}

TEST(large_matrices_are_decomposed_from_strided_and_conjugated_views) {
    FOR_CASES(decompose,
              CASE(70, 66, FEW_KINDS, FEW_KINDS, .arrangement = STRIDED, .triangle = MARKED_UPPER),
              CASE(66, 66, 1, 1, .arrangement = BY_ROWS, .triangle = MARKED_LOWER));
}

TEST(each_optional_output_can_be_left_out) {
    if (tested_call == PINV) skip();
    FOR_CASES(decompose_with_fewer_outputs, CASE(11, 7, KINDS, KINDS),
              CASE(75, 67, EMULATED ? 3 : KINDS, EMULATED ? GRADED + 1 : KINDS));
}

TEST(one_matrix_serves_a_batch_of_outputs) {
    FOR_CASES(decompose, CASE(11, 7, 3, FEW_KINDS, .shared = true),
              CASE(4, 3, MANY, HAS_NAN + 1, .arrangement = BY_ROWS, .shared = true),
              CASE(75, 67, 2, HAS_NAN + 1, .shared = true));
}

TEST(a_host_info_is_set_and_without_an_info_the_first_failure_is_reported) {
    if (tested_call == QR) skip();
    FOR_CASES(decompose_with_host_and_null_info, CASE(11, 7, 1, KINDS), CASE(11, 7, 7, KINDS),
              CASE(4, 3, MANY, KINDS, .arrangement = BY_ROWS), CASE(75, 67, 1, HAS_NAN + 1),
              CASE(75, 67, 3, GRADED + 1));
}

TEST(empty_matrices_and_batches_succeed_with_info_0) {
    FOR_CASES(decompose_in_every_layout, CASE(0, 0, 3, 1), CASE(5, 0, 3, 1), CASE(70, 0, 1, 1),
              CASE(4, 4, 0, 1), CASE(70, 70, 0, 1));
    FOR_CASES(decompose, CASE(0, 0, 1, 1, .info_argument = HOST_INFO));
}

TEST(matrices_with_up_to_64_columns_can_be_recorded_in_a_graph) {
    FOR_CASES(decompose_by_graph_of_new_context,
              CASE(11, 7, KINDS, KINDS, .info_argument = NULL_INFO));
    FOR_CASES(decompose_by_graph, CASE(64, 64, 2, HAS_NAN + 1));
}

static void expect_refused_in_a_recording(problem p) {
    placed_problem placed = place_problem(p);
    assert_int_not_equal(blas_record(gpu, &(blas_graph *){NULL}, call_on, &placed),
                         CUBLAS_STATUS_SUCCESS);
    expect_substring(blas_message(gpu), "waits");
    (void)blas_check(gpu);
    expect_untouched(&placed);
}

TEST(larger_matrices_can_be_recorded_unless_the_call_waits_for_cusolver) {
    const bool waits = TGBLAS_HAS_KERNELS && tested_call != QR;
    FOR_CASES(waits ? expect_refused_in_a_recording : decompose_by_graph, CASE(65, 65, 2, 2));
}

TEST(under_a_memory_limit_a_decomposition_works_or_names_the_limit) {
    FOR_CASES(decompose_under_a_rising_limit, CASE(64, 64, 1, 1), CASE(75, 67, 2, 2));
}

/* Without a GPU the eager build runs these, in less time. */
#if !defined(TGBLAS_EMULATOR) || defined(TGBLAS_ROUTE_EAGERLY)
TEST(shaped_kernels_decompose_every_kind) {
    FOR_CASES(decompose, CASE(1, 1, MANY, KINDS), CASE(2, 2, MANY, KINDS, .arrangement = BY_ROWS),
              CASE(3, 3, MANY, KINDS, .triangle = MARKED_UPPER),
              CASE(6, 6, MANY, KINDS, .arrangement = STRIDED),
              CASE(9, 8, MANY, KINDS, .arrangement = ADJOINT, .triangle = MARKED_UPPER),
              CASE(16, 16, MANY, KINDS, .arrangement = BY_ROWS));
}

TEST(shaped_kernels_decompose_larger_matrices) {
    const int64_t count = ON_GPU ? MANY : FEW_KINDS, kinds = smaller(count, KINDS);
    FOR_CASES(decompose, CASE(32, 32, count, kinds),
              CASE(40, 33, count, kinds, .arrangement = MIXED),
              CASE(64, 64, count, kinds, .arrangement = BY_ROWS));
}

TEST(shaped_kernels_leave_out_each_optional_output) {
    if (tested_call == PINV) skip();
    FOR_CASES(decompose_with_fewer_outputs, CASE(4, 3, MANY, KINDS));
}
#endif

#ifndef TGBLAS_EMULATOR
TEST(matrices_with_hundreds_of_columns_are_decomposed) {
    FOR_CASES(decompose, CASE(130, 129, ON_GPU ? KINDS : FEW_KINDS, ON_GPU ? KINDS : FEW_KINDS),
              CASE(257, 257, 1, ON_GPU ? CLUSTERED + 1 : 1, .arrangement = BY_ROWS));
}
#endif

#ifdef TGBLAS_HOST
#ifndef TGBLAS_EMULATOR
TEST(lapack_takes_every_choice_of_outputs_in_every_layout) {
    if (tested_call == PINV) skip();
    for (int32_t i = 0; i < ARRANGEMENTS * TRIANGLES; i++)
        FOR_CASES(decompose_with_fewer_outputs,
                  CASE(6, 5, KINDS, KINDS, .arrangement = (arrangement)(i % ARRANGEMENTS),
                       .triangle = (triangle)(i % TRIANGLES)));
}
#endif
#else
TEST(a_matrix_with_600_columns_is_decomposed) {
    FOR_CASES(decompose, CASE(700, 600, 1, 1), CASE(600, 600, 1, GRADED + 1, .first_kind = GRADED));
}

/* cuSOLVER has other kernels for one matrix than for a batch. */
TEST(cusolver_gets_single_matrices_whose_squares_would_underflow) {
    if (tested_call != EIGH) skip();
    FOR_CASES(decompose, CASE(200, 200, 1, KINDS, .first_kind = GRADED_COLUMNS),
              CASE(520, 520, 1, ALL_ONES + 1, .first_kind = ALL_ONES));
}

static void decompose_in_tf32(problem p) {
    gpu->precision = BLAS_PRECISION_TF32;
    decompose(p);
    gpu->precision = BLAS_PRECISION_DEFAULT;
}

TEST(a_context_that_allows_tf32_decomposes_as_accurately) {
    FOR_CASES(decompose_in_tf32, CASE(130, 96, 1, 1), CASE(64, 64, 2, 1));
}
#endif
