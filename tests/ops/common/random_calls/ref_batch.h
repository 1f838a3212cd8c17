/* The reference: batches of matrices in long double, and sums of their products by plain loops.
 *
 *     EXPECT_SUM(t, "C", EACH_ENTRY, result(C), times(multiple(alpha, given(A)), given(B)));
 */
#ifndef TESTS_OPS_COMMON_RANDOM_CALLS_REF_BATCH_H
#define TESTS_OPS_COMMON_RANDOM_CALLS_REF_BATCH_H

#include "operand.h"

/* A batch of one matrix is broadcast over any batch. */
typedef struct {
    exact *values;
    int64_t rows, cols, count, down, across, along;
    exact scale; /* if it is 0, the values are not read */
    bool conjugated;
    bool lower, upper;    /* of a triangular matrix: the other triangle is no part of a product */
    const exact *scales;  /* or NULL: a further scale for each matrix */
    int64_t below, above; /* if not 0: the first diagonals that lie outside a band, counted from the
                             main one */
} ref_batch;

static inline exact *cell(const ref_batch *a, int64_t row, int64_t col, int64_t item) {
    return &a->values[row * a->down + col * a->across + item * a->along];
}

ref_batch zeros(int64_t rows, int64_t cols, int64_t count);
ref_batch row_of_ones(int64_t cols);
ref_batch identity_of(int64_t n);

/* Adds a scalar: by value or on the device, often 0 or 1, and sometimes one for each matrix. The
 * result is broadcast over rows and columns, so it can be a factor of by_entry, which, unlike
 * scaled_by, reads its other factor even when the scalar is 0. */
ref_batch add_scalar(test_case *t, const char *name, int32_t traits);
ref_batch constant(exact value);

/* Whether the whole batch shares a 0. */
static inline bool is_zero(ref_batch scalar) { return scalar.count == 1 && *scalar.values == 0; }

/* The whole matrix that an operand stands for, before the call and after it: a triangle is
 * completed with zeros or with its mirror image. */
ref_batch given(const operand *x);
ref_batch result(const operand *x);

bool is_outside(const ref_batch *a, int64_t row, int64_t col);
exact scale_of(const ref_batch *a, int64_t item);

ref_batch multiple(exact factor, ref_batch a);
ref_batch scaled_by(ref_batch scalar, ref_batch a);
ref_batch transpose_of(ref_batch a);
ref_batch adjoint_of(ref_batch a);
ref_batch repeated(ref_batch column, int64_t cols);

typedef struct {
    enum { TERM_ALONE, TERM_PRODUCT, TERM_BY_ENTRY } kind;
    ref_batch a, b;
    int64_t roundings; /* beyond those of the term's own arithmetic */
} term;

static inline term alone(ref_batch a) { return (term){TERM_ALONE, a, a, 0}; }
static inline term rounded(ref_batch a, int64_t times) { return (term){TERM_ALONE, a, a, times}; }
static inline term times(ref_batch a, ref_batch b) { return (term){TERM_PRODUCT, a, b, 0}; }
static inline term by_entry(ref_batch a, ref_batch b) { return (term){TERM_BY_ENTRY, a, b, 0}; }

ref_batch product_of(const test_case *t, ref_batch a, ref_batch b);

/* On real types without the imaginary parts, where a 0 would turn Inf into NaN. */
exact number_times(const test_case *t, exact a, exact b);
exact number_over(const test_case *t, exact a, exact b);

/* With r roundings behind an entry, and M the same sum taken over absolute values:
 *   EACH_ENTRY  (r + 4) ε M, the standard bound, where the 4 pays for complex multiplication
 *   IN_NORM     8 (r + 4) ε times the matrix's largest M, for the residual of a solver: it makes up
 *               to three triangular solves, and may invert blocks of a well-conditioned matrix
 *
 * A real entry must be NaN or ±Inf exactly where the reference is. A complex one must be finite
 * exactly where that is; which part is Inf and which NaN depends on how it was multiplied. If M
 * is near overflow, the order of the sum decides, and any answer passes. */
typedef enum { EXACTLY, EACH_ENTRY, IN_NORM } accuracy;

void expect_sum(const test_case *t, const char *what, accuracy how, ref_batch target,
                const term *terms, size_t count);
#define EXPECT_SUM(t, what, how, target, ...)                                                      \
    expect_sum(t, what, how, target, (const term[]){__VA_ARGS__},                                  \
               sizeof(const term[]){__VA_ARGS__} / sizeof(term))

#endif
