/* What an operation's systems.c needs to run the tests of accuracy.c, and to add its own. */
#ifndef TESTS_OPS_COMMON_LINEAR_SYSTEMS_ACCURACY_H
#define TESTS_OPS_COMMON_LINEAR_SYSTEMS_ACCURACY_H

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
    int64_t kinds;   /* the first so many */
    int32_t layouts; /* so many of the pairs of an arrangement and a triangle; all, for all types */
    int32_t turn;    /* which pair comes first, and without a GPU which type is taken */
} plan;

void for_each_problem(void (*action)(problem), plan plan);

#define FOR_PLANS(action, ...)                                                                     \
    do {                                                                                           \
        const plan plans[] = {__VA_ARGS__};                                                        \
        for (int64_t i = 0; i < COUNT_OF(plans); i++) for_each_problem(action, plans[i]);          \
    } while (0)

#define BATCH(m, n, sides, count)                                                                  \
    { m, n, sides, count, false }
#define SHARED(m, n, sides, count)                                                                 \
    { m, n, sides, count, true }

/* Actions for FOR_PLANS. Each solves a problem and checks the answer. */
void solve(problem p);
void solve_without_cusolver(problem p); /* on CUDA only */
void solve_both_ways(problem p);        /* on CUDA only: with cuSOLVER and without */

/* Raises the memory that is free in own_context, whose limit must be ROOM, until the call works. */
void solve_from_no_room(problem p);
extern blas_ctx *own_context;
enum { ROOM = ON_CPU ? 1 << 20 : 64 << 20 };

#endif
