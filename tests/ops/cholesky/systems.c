/* Cholesky on LAPACK's kinds of test matrix. Most of the tests are in accuracy.c, which all
 * solvers share. */
#include "ops/solver/accuracy.h"

const bool solver_is_tested[SOLVERS] = {[CHOLESKY] = true};
