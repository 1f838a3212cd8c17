/* What the decompositions are compared with: cusolver.c defines this for CUDA, and lapack.c for the
 * host. */
#ifndef BENCH_DECOMPOSITIONS_BASELINE_H
#define BENCH_DECOMPOSITIONS_BASELINE_H

#include "../roofline/check.h"

/* A baseline_function for run_sweep. */
void add_decomposition_baseline(fixture *f, const problem *p, result *r);

/* Sets up the problem in column-major order, which is all that cuSOLVER and LAPACK take. */
static inline job set_up_column_major(fixture *f, problem p) {
    p.row_major = false;
    return set_up(f, &p);
}

/* Runs the baseline on the job, checks its answer, and then times it. */
static inline void time_baseline(const char *name, call_function *run, job *j, result *r) {
    run(j);
    if (!answer_is_correct(j)) {
        fprintf(stderr, "%s: that was %s's answer\n", j->p.op->name, name);
        r->correct = false;
    }
    r->baseline = name;
    r->baseline_seconds = time_solver((timed_call){run, j}, j);
}

#endif
