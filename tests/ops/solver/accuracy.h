/* What an operation's systems.c needs to run the tests of accuracy.c, and to add its own. */
#ifndef TESTS_OPS_SOLVER_ACCURACY_H
#define TESTS_OPS_SOLVER_ACCURACY_H

#include "problem.h"
#include "support/views.h"

/* Each systems.c defines this. */
extern const bool solver_is_tested[SOLVERS];

#ifdef TGBLAS_HOST
enum { ON_CPU = 1 };
#else
enum { ON_CPU = 0 };
#endif

typedef struct {
    shape shape;
    int64_t kinds; /* how many kinds of matrix, from the first */
    int32_t
        layouts;  /* how many pairs of an arrangement and a triangle; with all, every type runs */
    int32_t turn; /* picks the first pair, and without a GPU the type */
} problem_set;

void for_each_problem(void (*action)(problem), problem_set set);

#define FOR_PROBLEMS(action, ...)                                                                  \
    do {                                                                                           \
        const problem_set sets[] = {__VA_ARGS__};                                                  \
        for (int64_t i = 0; i < COUNT_OF(sets); i++) for_each_problem(action, sets[i]);            \
    } while (0)

#define BATCH(m, n, nrhs, count)                                                                   \
    { m, n, nrhs, count, false }
#define SHARED(m, n, nrhs, count)                                                                  \
    { m, n, nrhs, count, true }

/* Actions for FOR_PROBLEMS. Each solves a problem and checks the answer. */
void solve(problem p);
void solve_without_cusolver(problem p); /* on CUDA only */
void solve_both_ways(problem p);        /* on CUDA only: with cuSOLVER and without */

/* Raises the memory that is free in own_context, whose limit must be LIMIT, until the call works.
 */
void solve_from_no_free_memory(problem p);
extern blas_ctx *own_context;
enum { LIMIT = ON_CPU ? 1 << 20 : 64 << 20 };

#endif
