/* Large products of random matrices, and the check of their answers. */
#ifndef BENCH_PRODUCT_H
#define BENCH_PRODUCT_H

#include "../../common/random_matrix.h"
#include "../../common/timing.h"

enum { N = 8192, SIZE = N * N };

/* A B, or with a row of biases, gelu(A B + bias). The answer has A's type and layout. */
typedef struct {
    random_matrix A, B;
    const random_matrix *bias;
} product;

/* Of two column-major N x N matrices. */
product square_product(format type, distribution drawn_from);

/* The relative error of an answer in host memory, against plain loops in double. It is in the
 * Frobenius norm, over a grid of entries that includes all four corners. */
double sampled_error(const product *p, const void *answer);

/* Fills the output with NaNs, runs the call once, and copies the output to `host`. */
void fetch_answer(timed_call call, void *output, size_t bytes, void *host);

/* Reports the result with both errors. It is wrong if either is over the bound, or not a number. */
void report_with_errors(result *r, double error, double baseline_error, double bound);

#endif
