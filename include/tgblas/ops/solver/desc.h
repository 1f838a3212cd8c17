/* The descriptors of a factorisation or a solve. */
#ifndef TGBLAS_OPS_SOLVER_DESC_H
#define TGBLAS_OPS_SOLVER_DESC_H

#include "../../backend/error_flag.h"
#include "../common/layout.h"

/* The steps of a call, in the order in which they happen.
 *
 *     IDENTITY_RHS    B starts as the identity, so that the solution is the inverse
 *     FACTOR          A is factored. Without this step, A already holds the factors
 *     COMPUTE_INFO    the first column that fails is found, as docs/solvers.md defines it, and that
 *                     matrix's solution or Cholesky factor becomes NaN. With FACTOR, the
 *                     column is reported
 *     ZERO_UPPER      a Cholesky factor gets zeros above its diagonal
 *     STORE_FACTORS   the factors overwrite A
 *     SOLVE           the solution overwrites B */
TGBLAS_HOST_DEVICE_TYPE(enum, tgblas_solver_step,
                        {TGBLAS_IDENTITY_RHS = 1, TGBLAS_FACTOR = 2, TGBLAS_COMPUTE_INFO = 4,
                         TGBLAS_STORE_FACTORS = 8, TGBLAS_SOLVE = 16, TGBLAS_ZERO_UPPER = 32})

/* The steps of calls like LAPACK's getrf, getrs and gesv. */
enum {
    TGBLAS_FACTOR_IN_PLACE = TGBLAS_FACTOR | TGBLAS_COMPUTE_INFO | TGBLAS_STORE_FACTORS,
    TGBLAS_SOLVE_WITH_FACTORS = TGBLAS_COMPUTE_INFO | TGBLAS_SOLVE,
    TGBLAS_FACTOR_AND_SOLVE = TGBLAS_FACTOR | TGBLAS_COMPUTE_INFO | TGBLAS_SOLVE
};

/* Both of the last two paths are "unfused": computing info and solving are separate launches. */
typedef enum {
    TGBLAS_SOLVER_FUSED,   /* one launch of the solver kernel does every step, in shared memory */
    TGBLAS_SOLVER_LIBRARY, /* cuSOLVER or LAPACK factors */
    TGBLAS_SOLVER_OWN_KERNELS /* our kernels factor: a recursive LU or Cholesky, or a tiled QR */
} tgblas_solver_path;

/* A batch of systems A X = B. A is one matrix that they share, or has B's count. Without the step
 * SOLVE, B has no columns. */
typedef struct {
    int32_t steps;
    tgblas_view A, B;
    int *info;                    /* device memory, with an element for each system; or NULL */
    tgblas_error_flag error_flag; /* where a failure is reported if there is no info */
} tgblas_system;

/* The same, as kernels and the host's loops take it. a is m x n, and b is m x nrhs. */
typedef struct {
    tgblas_operand a, b, info;
    tgblas_operand extra; /* the method's own: LU's pivots, or trsm's alpha */
    int64_t m, n, nrhs, count;
    int32_t steps;
    tgblas_error_flag error_flag;
} tgblas_solver_desc;

TGBLAS_NOINLINE tgblas_solver_desc tgblas_solver_desc_of(const tgblas_system *s) {
    tgblas_solver_desc desc;
    desc.a = tgblas_operand_of(&s->A);
    desc.b = tgblas_operand_of(&s->B);
    desc.info = tgblas_strided_operand(TGBLAS_INT, s->info, 1, 0, 1);
    desc.extra = tgblas_strided_operand(TGBLAS_INT, NULL, 0, 0, 0);
    desc.m = s->A.rows;
    desc.n = s->A.cols;
    desc.nrhs = s->B.cols;
    desc.count = s->B.count;
    desc.steps = s->steps;
    desc.error_flag = s->error_flag;
    return desc;
}

/* A call that both factors and solves also runs a singularity test: it fails at a diagonal element
 * that is only rounding error. ops/lu/desc.h and ops/qr/impl.h give the criteria. */
static inline bool tgblas_tests_singularity(const tgblas_solver_desc *desc) {
    return desc->steps & TGBLAS_FACTOR && desc->steps & TGBLAS_SOLVE;
}

/* A Householder reflection or a complex division can overflow on a column near the top of the
 * range, though the factors are finite. So cuSOLVER and LAPACK get such a column divided by this
 * power of two. LU and QR commute with that scaling, and the factor's column is multiplied back. */
enum { TGBLAS_HEADROOM = 16 };

/* A block of v. It keeps v's triangle flags only if it starts on the diagonal. */
static inline tgblas_view tgblas_triangle_block(const tgblas_view *v, int64_t row, int64_t col,
                                                int64_t rows, int64_t cols) {
    tgblas_view block = *v;
    block.flags &= TGBLAS_CONJUGATED;
    block = tgblas_submatrix(block, row, col, rows, cols);
    if (row == col) block.flags = v->flags;
    return block;
}

/* Where a recursive algorithm splits n: about half, rounded up to a multiple of the leaf size. */
static inline int64_t tgblas_half_of(int64_t n, int64_t leaf) {
    return tgblas_ceil_div(n, 2 * leaf) * leaf;
}

#endif
