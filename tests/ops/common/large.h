/* Views of the patterns in support/pattern.h, for each operation's large.c. The macros are for use
 * inside TYPED, which defines T and R. */
#ifndef TESTS_OPS_COMMON_LARGE_H
#define TESTS_OPS_COMMON_LARGE_H

#include "support/pattern.h"

#define ALL(p) blas_vector((T *)(p), n, 1)
#define ALL_REAL(p) blas_vector((R *)(p), n, 1)

/* Odd, and short enough that a float holds the sum of a pattern's squares exactly. */
static inline int64_t length_for(number_type type) { return 20000000 / (int64_t)size_of(type) + 3; }

#define TIGHT(p, by_rows, rows, cols)                                                              \
    ((by_rows) ? blas_row_major((T *)(p), rows, cols, 0) : blas_col_major((T *)(p), rows, cols, 0))
#define TRIANGLE(lower, A) ((lower) ? blas_lower(A) : blas_upper(A))

typedef struct {
    bool by_rows, lower;
} form;

static const form forms[] = {{false, true}, {false, false}, {true, true}, {true, false}};

static inline void describe_form(const char *routine, number_type type, form f) {
    describe_case("%s in type %c, %s-major, %s", routine, letter_of(type),
                  f.by_rows ? "row" : "column", f.lower ? "lower" : "upper");
}

/* Row i of a tight matrix, from column j on. */
static inline pattern_slice row_of(const pattern *a, bool by_rows, int64_t rows, int64_t i,
                                   int64_t j) {
    const int64_t cols = a->n / rows;
    return by_rows ? (pattern_slice){a, i * cols + j, 1} : (pattern_slice){a, i + j * rows, rows};
}

#endif
