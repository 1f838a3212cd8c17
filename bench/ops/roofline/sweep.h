/* Lets other groups run their own problems through the roofline sweep. See sweep.c. */
#ifndef BENCH_ROOFLINE_SWEEP_H
#define BENCH_ROOFLINE_SWEEP_H

#include "operations.h"

/* The size of a batch's largest operand: BENCH_BYTES, or its default. */
int64_t operand_bytes(void);

/* Adds the problem, if it has a matrix and the arguments select it. Its operation must be part of a
 * roofline_operation. Its count is no part of the figure's name. */
void add_point(problem p);

/* Sets the baseline in *r, if the problem has one. It may set up a job of its own. */
typedef void baseline_function(fixture *f, const problem *p, result *r);

/* Checks, times and reports the points. add_baseline may be NULL. */
void run_sweep(baseline_function *add_baseline);

#endif
