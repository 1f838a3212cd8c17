/* What matrices.c and ratios.c share. */
#ifndef TESTS_OPS_SOLVER_ENTRIES_H
#define TESTS_OPS_SOLVER_ENTRIES_H

#include "problem.h"

static inline strided_matrix matrix_in(const problem *p, unsigned char *memory, const block *b,
                                       int64_t item) {
    return item_of(p->type, memory, b, item);
}

static inline bool is_stored(const problem *p, int64_t i, int64_t j) {
    return !is_triangular(p) || (p->upper ? i <= j : i >= j);
}

/* What is known of a matrix from the way that it was made. */
typedef struct {
    int64_t info;
    bool any_info;   /* it lies near lstsq's threshold */
    bool solvable;   /* if its info is 0 */
    bool factorable; /* P A = L U holds, as it does past a zero pivot */
    bool has_nan;
    bool consistent; /* the first column of B is in the range of A */
    bool solved_by_ones;
    long double corner; /* if not 0: the last entry of the inverse */
} expectation;

expectation expectation_for(const problem *p, int64_t item);

#endif
