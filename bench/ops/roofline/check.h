/* Checks answers against plain loops in double, or against gemv. Each check is for a job that has
 * run once since it was set up, looks at four matrices of the batch, and prints the first element
 * that is wrong. */
#ifndef BENCH_ROOFLINE_CHECK_H
#define BENCH_ROOFLINE_CHECK_H

#include "operations.h"

enum { CHECKED_MATRICES = 4 };

/* Sample k of `samples`, which are spread evenly from 0 to size - 1. */
static inline int64_t spread(int64_t k, int64_t samples, int64_t size) {
    return samples > 1 ? k * (size - 1) / (samples - 1) : 0;
}

/* Both check every element up to 32 x 32, and a sample of a larger matrix. */
bool product_is_correct(const job *j);
bool residual_is_small(const job *j);

/* Multiplies a random vector by A and by its factors. A determinant is computed again. */
bool decomposition_is_correct(const job *j);

/* In bytes, where matrix k of an operand starts. */
static inline int64_t offset_of(const job *j, operand_name name, int64_t k) {
    return j->of[name].bytes / j->p.count * k;
}

/* Copies matrix k of an operand to the host, unless the operand is absent. */
static inline void fetch(const job *j, operand_name name, int64_t k, void *to) {
    if (j->of[name].bytes)
        copy_and_wait(j->gpu, to, j->data[name] + offset_of(j, name, k), offset_of(j, name, 1));
}

/* Waits for the job, and applies the check that suits its operation. */
static inline bool answer_is_correct(const job *j) {
    if (!succeeded(j->gpu)) return false;
    if (entry_of(&j->p)->family == DECOMPOSITION) return decomposition_is_correct(j);
    return entry_of(&j->p)->family == SOLVER ? residual_is_small(j) : product_is_correct(j);
}

#endif
