/* blas_mat_pinv on the kinds of matrix of LAPACK's tests, by the Moore-Penrose conditions. Most
 * tests are in ops/decomposition, which all decompositions share. */
#include "ops/decomposition/driver.h"

const decomposition tested_call = PINV;
