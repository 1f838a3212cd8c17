/* What matrices.c and ratios.c share. */
#ifndef TESTS_OPS_SOLVER_ENTRIES_H
#define TESTS_OPS_SOLVER_ENTRIES_H

#include <complex.h>
#include <math.h>
#include <stdlib.h>

#include "problem.h"

/* One matrix of a block, before the call or after it. */
typedef struct {
    void *data;
    number_type type;
    int64_t rows, cols, down, across;
} strided_matrix;

static inline strided_matrix matrix_in(const problem *p, unsigned char *memory, const block *b,
                                       int64_t item) {
    const size_t start = b->offset + (size_t)(item * b->along) * size_of(p->type);
    return (strided_matrix){memory + start, p->type, b->rows, b->cols, b->down, b->across};
}

static inline exact get(const strided_matrix *a, int64_t i, int64_t j) {
    return load_number(a->type, a->data, i * a->down + j * a->across);
}

static inline void put(const strided_matrix *a, int64_t i, int64_t j, exact value) {
    store_number(a->type, a->data, i * a->down + j * a->across, value);
}

/* In the order of memory. */
#define FOR_EACH(a, i, j)                                                                          \
    for (int64_t i = 0, j = 0, left = (a)->rows * (a)->cols; left > 0; left--, advance(a, &i, &j))

static inline void advance(const strided_matrix *a, int64_t *i, int64_t *j) {
    if (a->down <= a->across) {
        if (++*i == a->rows) *i = 0, ++*j;
    } else if (++*j == a->cols) {
        *j = 0, ++*i;
    }
}

static inline bool is_stored(const problem *p, int64_t i, int64_t j) {
    return !is_triangular(p) || (p->upper ? i <= j : i >= j);
}

static inline void *zeroed(int64_t count, size_t size) {
    void *const memory = calloc((size_t)count, size);
    if (!memory) abort();
    return memory;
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
