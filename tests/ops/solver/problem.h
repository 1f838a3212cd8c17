/* A batch of systems for one solver, in host memory, and the check of its answers. The matrices
 * of a batch are of different kinds, so each has singular and NaN neighbours. Nothing here knows
 * the back end. */
#ifndef TESTS_OPS_SOLVER_PROBLEM_H
#define TESTS_OPS_SOLVER_PROBLEM_H

#include "strided.h"

/* LU and CHOLESKY have two stages: factor, then solve. TRIANGLE is trsv or trsm. */
typedef enum { LU, CHOLESKY, SOLVE, INVERSE, LSTSQ, TRIANGLE, SOLVERS } solver;

/* To save time, large problems use only the first few kinds. */
typedef enum {
    WELL_CONDITIONED,  /* 2 */
    ZERO_MIDDLE,       /* a column, and for Cholesky the row too */
    WORST_CONDITIONED, /* 0.1 / ε */
    NEAR_UNDERFLOW,
    HAS_NAN,
    NEAR_OVERFLOW,
    ZERO_FIRST,
    ILL_CONDITIONED, /* the root of the worst */
    ZERO_LAST,
    ZERO_HALF, /* the middle column and all after it */
    ALL_ZERO,
    SUBNORMAL_MIDDLE,
    INDEFINITE, /* though its diagonal is positive */
    NAN_IN_LAST_ROW,
    INFINITY_ABOVE, /* at the top of the middle column, or for Cholesky on its diagonal */
    /* A multiple of the identity, whose last corner is a system worked on paper. */
    WORKED_DEPENDENT,
    WORKED_SQUARES_UNDERFLOW,
    WORKED_SQUARES_OVERFLOW,
    WORKED_TINY_INVERSE,
    WORKED_SUBNORMAL,
    WORKED_SINGULAR_TO_ROUNDING,
    WORKED_FACTORS_OVERFLOW,
    WORKED_REFLECTION_OVERFLOWS,
    KINDS
} kind;

/* In MIXED, A is row-major and B column-major, and both are padded and misaligned. */
typedef enum { BY_COLUMNS, BY_ROWS, MIXED, ARRANGEMENTS } arrangement;

typedef struct {
    int64_t m, n; /* A is m×n for LSTSQ, and otherwise n×n */
    int64_t nrhs; /* the columns of B; an inverse has n */
    int64_t count;
    bool shared; /* one A serves the batch */
} shape;

typedef struct {
    solver solver;
    number_type type;
    shape shape;
    arrangement arrangement;
    bool upper;
    int64_t first_kind, kinds; /* matrix k is of kind (first_kind + k) % kinds */

    /* lay_out fills in the rest. Padding is filled with signalling NaN. */
    block A, B, pivots, info;
    size_t bytes;
    unsigned char *before, *after;
} problem;

static inline bool factors_in_place(const problem *p) {
    return p->solver == LU || p->solver == CHOLESKY;
}

static inline bool is_triangular(const problem *p) {
    return p->solver == CHOLESKY || p->solver == TRIANGLE;
}

/* Cholesky zeroes the other triangle unless A has blas_lower or blas_upper. Only the MIXED
 * arrangement uses blas_lower.
 */
static inline bool writes_zeros_above(const problem *p) {
    return p->solver == CHOLESKY && !p->upper && p->arrangement != MIXED;
}

static inline kind kind_of(const problem *p, int64_t item) {
    return (kind)((p->first_kind + (p->shape.shared ? 0 : item)) % p->kinds);
}

/* matrices.c */
void lay_out(problem *p);
void release(problem *p);

/* ratios.c */
typedef struct {
    double worst_ratio;
    char fault[200]; /* empty if all is well */
} outcome;
outcome check_answers(const problem *p); /* overwrites p->before */

#endif
