/* Runs a tree's text through the library, on the shared context, and checks it against the
 * reference. */
#ifndef TESTS_OPS_FORMULA_CHECK_H
#define TESTS_OPS_FORMULA_CHECK_H

#include "formula.h"
#include "support/harness.h"

/* The elements of the outputs, and those of them that rounding leaves free to be anything. */
typedef struct {
    int64_t elements, unknown;
    bool was_refused; /* as it should be */
} tally;

/* Checks the status, the outputs, blas_check, and that no other byte changed. */
tally check_formula(formula *f);

#endif
