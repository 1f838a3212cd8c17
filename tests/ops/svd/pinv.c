/* blas_mat_pinv on the kinds of matrix of LAPACK's tests, by the Moore-Penrose conditions. Most
 * tests are in ops/decomposition, which all decompositions share. */
#include "ops/decomposition/driver.h"

const decomposition tested_call = PINV;

TEST(an_rtol_of_0_keeps_every_value_above_rounding_error) {
    FOR_CASES(decompose, CASE(11, 7, KINDS, KINDS, .default_rtol = true),
              CASE(5, 300, KINDS, KINDS, .default_rtol = true),
              CASE(75, 67, 3, GRADED + 1, .default_rtol = true));
}
