/* The QR by cuSOLVER, which the eager builds reach at small sizes. large.c has its real ones. */
#include "ops/decomposition/driver.h"
#include "support/launches.h"

const decomposition tested_call = QR;

enum { SIDE = 96, LONG_SIDE = ON_GPU ? 300 : 100 };

static void decompose_by_cusolver(problem p) {
    const int64_t before = launches_of(gpu, "geqrf guard");
    decompose(p);
    assert_true(launches_of(gpu, "geqrf guard") > before);
}

TEST(quick_every_kind_is_decomposed) {
    FOR_CASES(decompose_by_cusolver, CASE(LONG_SIDE, LONG_SIDE - 3, 1, KINDS));
}

TEST(wide_matrices_batches_and_other_layouts_are_decomposed) {
    FOR_CASES(decompose_by_cusolver,
              CASE(SIDE, LONG_SIDE, 1, ON_GPU ? KINDS : ALL_ONES + 1, .arrangement = ADJOINT),
              CASE(SIDE, LONG_SIDE, 1, NAN_IN_LAST_ENTRY + 1, .first_kind = NAN_IN_LAST_ENTRY),
              CASE(INT64_C(16) * SIDE, SIDE / 4, 3, GRADED + 1, .arrangement = STRIDED),
              CASE(INT64_C(16) * SIDE, SIDE / 4, 2, 1, .arrangement = BY_ROWS, .shared = true));
}

TEST(each_factor_can_be_left_out) {
    FOR_CASES(decompose_with_fewer_outputs, CASE(SIDE, SIDE, 1, 2));
}

TEST(it_can_be_recorded_in_a_graph) { FOR_CASES(decompose_by_graph, CASE(SIDE, LONG_SIDE, 1, 1)); }

#ifdef TGBLAS_EMULATOR
TEST(under_a_memory_limit_it_works_or_names_the_limit) {
    FOR_CASES(decompose_under_a_rising_limit, CASE(SIDE, SIDE, 1, 1));
}
#endif
