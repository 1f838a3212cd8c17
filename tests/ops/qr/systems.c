/* Least squares on LAPACK's kinds of test matrix. Most of the tests are in accuracy.c, which all
 * solvers share. */
#include "ops/solver/accuracy.h"

const bool solver_is_tested[SOLVERS] = {[LSTSQ] = true};

/* Each matrix is three blocks of rows, and two more rows. */
TEST(matrices_too_tall_for_one_qr_are_fitted) {
    const int64_t m = ON_CPU ? 2 * 1024 + 3 : 2 * 65536 + 3;
    FOR_PROBLEMS(solve, {BATCH(m, 3, 2, 2), ON_CPU ? KINDS : HAS_NAN + 1, ON_CPU ? 2 : 1, 0},
                 {BATCH(m, 16, 1, 1), ZERO_MIDDLE + 1, 1, 1});
}

#ifdef TGBLAS_ROUTE_EAGERLY
TEST(eagerly_cusolver_fits_every_kind) {
    FOR_PROBLEMS(solve, {BATCH(140, 70, 3, 1), KINDS, 1, 0}, {BATCH(600, 70, 1, 2), 2, 1, 1});
}

TEST(eagerly_columns_in_registers_fit_every_kind) {
    FOR_PROBLEMS(solve, {BATCH(33, 33, 1, KINDS), KINDS, 2, 0},
                 {BATCH(64, 64, 1, KINDS), KINDS, 1, 1}, {BATCH(61, 40, 5, KINDS), KINDS, 1, 2},
                 {BATCH(96, 81, 1, 3), 3, 1, 0}, {BATCH(125, 35, 32, 3), 3, 1, 3});
}

TEST(eagerly_each_size_of_root_tile_is_used) {
    FOR_PROBLEMS(solve, {BATCH(200, 170, 2, 2), 2, 1, 0});
}
#endif

#ifdef TGBLAS_HOST
TEST(under_a_memory_limit_a_tall_fit_works_or_changes_nothing) {
    own_context = context_with_limit(LIMIT);
    FOR_PROBLEMS(solve_from_no_free_memory, {BATCH(2051, 3, 2, 2), 1, 1, 0});
    blas_destroy(own_context);
}
#endif

#ifndef TGBLAS_HOST
TEST(quick_qr_panels_too_tall_for_shared_memory_are_factored) {
    FOR_PROBLEMS(solve_without_cusolver, {BATCH(530, 21, 2, 2), ZERO_MIDDLE + 1, 1, 0});
}

TEST(quick_many_medium_matrices_are_fitted_in_registers) {
    FOR_PROBLEMS(solve, {BATCH(64, 63, 1, 257), KINDS, 1, 0}, {BATCH(80, 65, 1, 257), KINDS, 1, 1});
}

/* Its root tiles have three sizes. */
TEST(many_matrices_too_large_for_shared_memory_are_fitted) {
    FOR_PROBLEMS(solve, {BATCH(180, 70, 1, 513), KINDS, 1, 0});
}

TEST(a_very_tall_matrix_is_fitted_with_cusolver_and_without) {
    FOR_PROBLEMS(solve_both_ways, {BATCH(32768, 64, 1, 1), ZERO_MIDDLE + 1, 1, 0},
                 {BATCH(5000, 3, 2, 1), KINDS, 2, 0});
}
#endif
