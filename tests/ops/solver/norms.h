/* Frobenius norms of matrices, and of the difference between two products, in long double. A
 * product is never formed, only applied to vectors: to each unit vector if it has few columns, and
 * otherwise to one of random signs, whose image has that norm on average. So a norm takes O(n²). */
#ifndef TESTS_OPS_SOLVER_NORMS_H
#define TESTS_OPS_SOLVER_NORMS_H

#include "strided.h"

typedef enum { WHOLE, DIAGONAL, LOWER, UNIT_LOWER, UPPER, FROM_LOWER, FROM_UPPER } part;

typedef struct {
    strided_matrix entries;
    part part; /* the last two are Hermitian; a DIAGONAL is real, and given as a column */
    bool adjoint;
} factor;

/* A product of up to three factors, from left to right, then the rows exchanged. */
typedef struct {
    factor factors[3];
    const int *pivots;
} chain;

#define CHAIN(...) ((chain){{__VA_ARGS__}, NULL})

static inline factor adjoint_of(factor f) { return (factor){f.entries, f.part, true}; }

/* Not for a DIAGONAL. */
static inline exact entry_of(const factor *f, int64_t i, int64_t j) {
    const bool lower = f->part == LOWER || f->part == UNIT_LOWER || f->part == FROM_LOWER;
    if (f->part == WHOLE || (lower ? i > j : i < j)) return get(&f->entries, i, j);
    if (i != j) return 0;
    if (f->part == UNIT_LOWER) return 1;
    return f->part >= FROM_LOWER ? creall(get(&f->entries, i, i)) : get(&f->entries, i, i);
}

static inline long double squared(exact x) { return creall(x) * creall(x) + cimagl(x) * cimagl(x); }

long double norm_of(factor f);

/* The norm of left - right, which have `cols` columns. No factor has more than `longest` rows or
 * columns. An empty chain is the identity. */
long double distance(chain left, chain right, int64_t cols, int64_t longest);

enum { MOST_RATIO = 30 };

/* error / (scale ε), where ε is LAPACK's: the unit roundoff. */
static inline double test_ratio(number_type type, long double error, long double scale) {
    return error == 0 ? 0 : (double)(error / (scale * epsilon_of(type) / 2));
}

/* In both parts of a complex element. */
static inline bool is_all_nan(number_type type, exact x) {
    return isnan(creall(x)) && (!is_complex(type) || isnan(cimagl(x)));
}

#endif
