/* The reference: batches of matrices in long double, and sums of their products by plain loops.
 *
 *     EXPECT_SUM(t, "C", EACH_ENTRY, result(C), times(multiple(alpha, given(A)), given(B)));
 */
#ifndef TESTS_PROPERTY_TABLE_H
#define TESTS_PROPERTY_TABLE_H

#include "operand.h"

/* A table with one matrix serves for every matrix of the batch. */
typedef struct {
    exact *values;
    int64_t rows, cols, count, down, across, along;
    exact scale; /* if it is 0, the values are not read */
    bool conjugated;
    bool lower, upper;    /* of a triangular matrix: the other triangle is no part of a product */
    const exact *scales;  /* or NULL: a further scale for each matrix */
    int64_t below, above; /* if not 0: the first diagonals that lie outside a band, counted from the
                             main one */
} table;

static inline exact *cell(const table *a, int64_t row, int64_t col, int64_t item) {
    return &a->values[row * a->down + col * a->across + item * a->along];
}

table zeros(int64_t rows, int64_t cols, int64_t count);
table row_of_ones(int64_t cols);

/* By value or on the device, often 0 or 1, and sometimes one for each matrix. The table has it at
 * every place, so it can be a factor of by_entry, which multiplies even by 0. */
table add_scalar(trial *t, const char *name, int32_t traits);
table constant(exact value);

/* Whether the whole batch shares a 0. */
static inline bool is_zero(table scalar) { return scalar.count == 1 && *scalar.values == 0; }

/* The whole matrix that an operand stands for, before the call and after it: a triangle is
 * completed with zeros or with its mirror image. */
table given(const operand *x);
table result(const operand *x);

bool is_outside(const table *a, int64_t row, int64_t col);
exact scale_of(const table *a, int64_t item);

table multiple(exact factor, table a);
table scaled_by(table scalar, table a);
table transpose_of(table a);
table adjoint_of(table a);
table repeated(table column, int64_t cols);

typedef struct {
    enum { TERM_ALONE, TERM_PRODUCT, TERM_BY_ENTRY } kind;
    table a, b;
    int64_t roundings; /* beyond those of the term's own arithmetic */
} term;

static inline term alone(table a) { return (term){TERM_ALONE, a, a, 0}; }
static inline term rounded(table a, int64_t times) { return (term){TERM_ALONE, a, a, times}; }
static inline term times(table a, table b) { return (term){TERM_PRODUCT, a, b, 0}; }
static inline term by_entry(table a, table b) { return (term){TERM_BY_ENTRY, a, b, 0}; }

table product_of(const trial *t, table a, table b);

/* On real types without the imaginary parts, where a 0 would turn Inf into NaN. */
exact number_times(const trial *t, exact a, exact b);
exact number_over(const trial *t, exact a, exact b);

/* With r roundings behind an entry, and M the same sum taken over absolute values:
 *   EACH_ENTRY  (r + 4) ε M, the standard bound, where the 4 pays for complex multiplication
 *   IN_NORM     8 (r + 4) ε times the matrix's largest M, for the residual of a solver: it makes up
 *               to three triangular sweeps, and may invert blocks of a well-conditioned matrix
 *
 * A real entry must be NaN or ±Inf exactly where the reference is. A complex one must be finite
 * exactly where that is; which part is Inf and which NaN depends on how it was multiplied. If M
 * is near overflow, the order of the sum decides, and any answer passes. */
typedef enum { EXACTLY, EACH_ENTRY, IN_NORM } accuracy;

void expect_sum(const trial *t, const char *what, accuracy how, table target, const term *terms,
                size_t count);
#define EXPECT_SUM(t, what, how, target, ...)                                                      \
    expect_sum(t, what, how, target, (const term[]){__VA_ARGS__},                                  \
               sizeof(const term[]){__VA_ARGS__} / sizeof(term))

#endif
