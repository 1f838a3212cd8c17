/* blas_mat_eigh on the kinds of matrix of LAPACK's tests, and by its ratios. The tests are in
 * ops/decomposition, which all decompositions share. */
#include "ops/decomposition/driver.h"

const decomposition tested_call = EIGH;
