/* C = activation(alpha A B + beta C + bias) on tensors, and its answer by plain loops in double. */
#ifndef TESTS_OPS_GEMM_PROBLEM_H
#define TESTS_OPS_GEMM_PROBLEM_H

#include "support/tensor.h"

typedef struct {
    int64_t m, n, k, count;
    int64_t offset, padding; /* of every operand */
} dimensions;

typedef struct {
    tensor A, B, C;
    tensor bias; /* no data for none */
    float alpha, beta;
    blas_view_float device_alpha, device_beta; /* no data to pass them by value */
    blas_activation activation;
    double input_error; /* relative, where the product may round A and B first */
} problem;

/* Random operands and scalars. Bits 0, 1 and 2 of `mix` are the orders of A, B and C. */
problem random_problem(pairing formats, dimensions d, uint32_t mix);
void move_scalars_to_device(problem *p);

/* Names the operands in any later failure. */
void describe_problem(const problem *p);

/* blas_mat_gemm on a problem, in the form that blas_record takes. */
cublasStatus_t multiply(blas_ctx *ctx, void *user);

/* The bound is that of a sum in float or double, and then a rounding of the terms to C's format. */
#define expect_solved(p) expect_solved_at(HERE, p)
void expect_solved_at(source_line where, const problem *p);

typedef cublasStatus_t solver(blas_ctx *, void *);
#define expect_solves(ctx, solve, p) expect_solves_at(HERE, ctx, solve, p)
void expect_solves_at(source_line where, blas_ctx *ctx, solver *solve, problem *p);

/* Recording leaves C alone, and a replay solves the problem. */
#define expect_graph_solves(ctx, solve, p) expect_graph_solves_at(HERE, ctx, solve, p)
void expect_graph_solves_at(source_line where, blas_ctx *ctx, solver *solve, problem *p);

/* Its work is ordered with that of the shared context. */
static inline blas_ctx *context_with_precision(blas_precision precision) {
    return blas_create(&(blas_options){.stream = blas_stream(gpu), .precision = precision});
}

#endif
