/* What the large products share: their size, a check of an answer, and their row of JSON. */
#ifndef BENCH_PRODUCT_H
#define BENCH_PRODUCT_H

#include "random_matrix.h"

enum { N = 8192, SIZE = N * N };

/* A B, or with a row of biases, gelu(A B + bias). The answer has A's type and order. */
typedef struct {
    random_matrix A, B;
    const random_matrix *bias;
} product;

/* Of two column-major N x N matrices. */
product square_product(format type, distribution drawn_from);

/* The relative error of an answer in host memory, against plain loops in double, in the Frobenius
 * norm over a grid of entries that reaches all four corners. */
double sampled_error(const product *p, const void *answer);

/* One call on an output that was all NaN, which is then copied to `host`. */
void fetch_answer(contender *run, void *work, void *output, size_t bytes, void *host);

typedef struct {
    const char *call, *variant;
    double seconds[2], errors[2]; /* tgblas's, then cuBLAS's or zeros */
    double bound;                 /* on either error */
    bool failed;                  /* a call reported it */
    double naive;                 /* seconds the naive way; 0 if not measured */
    int tile;                     /* the size that raw cuBLASXt was tuned to */
    solo alone;                   /* for rivals.py, if the time was not taken in a race */
} result;

/* Prints the row, and returns 1 if it is wrong. */
int32_t print_result(const product *p, const result *r);

/* Prints why, if the status is a failure. */
bool cublas_failed(cublasStatus_t status);

/* Each prints its rows, and returns how many are wrong. `host` has room for N x N doubles. */
int32_t narrow_gemm(format type, void *host);
int32_t linear(void *host);
int32_t float_gemm(distribution drawn_from, void *host);
int32_t xt_gemm(void);

#endif
