/* Measures a checked call against the cuBLAS call for the same work. It compares their answers on
 * random numbers in [-1, 1), in memory from cudaMalloc, and then times the two interleaved. */
#ifndef BENCH_AGAINST_CUBLAS_H
#define BENCH_AGAINST_CUBLAS_H

#include "typed_call.h"

/* Adds a problem to those that measure_queued runs, unless is_selected leaves it out. */
void queue_problem(problem p);

/* Compiles the kernels of the queued problems, with a thread for each type. Then it checks, times
 * and reports each problem in order. `with_bandwidth` times a 1 GiB copy in the same rounds. */
void measure_queued(schedule how, bool with_bandwidth);

/* Checks and times one job, which is on the fixture of its type. */
result measure_job(job *j, schedule how, bool with_bandwidth);

/* Checks one problem, and reports the time of each side's very first call. */
void measure_first_call(problem p);

/* Opened on first use, and kept until the program ends. */
fixture *fixture_for(element_type type);

/* The schedule of the size-sweep group, for the functions that add to it. */
schedule size_sweep_schedule(int32_t rounds);

/* Most sweeps take only the narrowest and the widest type. */
enum { SWEPT_TYPES = 2 };
static inline element_type swept_type(int32_t i) { return i ? CDOUBLE : FLOAT; }

/* Sizes go up by factors of 4, and include `last`. The size after `last` is last + 1. */
static inline int64_t next_size(int64_t size, int64_t last) {
    return size < last ? min64(4 * size, last) : last + 1;
}

#endif
