/* A general product, by cuBLAS's gemm. */
#ifndef TGBLAS_CHECKED_STEPS_MULTIPLY_H
#define TGBLAS_CHECKED_STEPS_MULTIPLY_H

#include "../../pointer/batched.h"
#include "../../pointer/level3.h"
#include "../../pointer/sixteen.h"
#include "layout.h"
#include "scalars.h"

/* Turns C = A B into C^T = B^T A^T. */
static inline void tgblas_transpose_product(tgblas_view *A, tgblas_view *B, tgblas_view *C) {
    tgblas_exchange(A, B);
    tgblas_transpose(A);
    tgblas_transpose(B);
    tgblas_transpose(C);
}

static inline tgblas_gemm_args tgblas_gemm_args_of(const tgblas_call *call,
                                                   const tgblas_blas_operand *a,
                                                   const tgblas_blas_operand *b,
                                                   const tgblas_blas_operand *c, int64_t k) {
    const tgblas_gemm_args g = {a->op,
                                b->op,
                                c->rows,
                                c->cols,
                                k,
                                {TGBLAS_BATCH(*a)},
                                {TGBLAS_BATCH(*b)},
                                {TGBLAS_BATCH(*c)},
                                call->count,
                                c->type,
                                false};
    return g;
}

/* With alpha 0, A and B may have any shape. */
TGBLAS_NOINLINE void tgblas_multiply(tgblas_call *call, tgblas_coefficient *alpha, tgblas_view *A,
                                     tgblas_view *B, tgblas_coefficient *beta, tgblas_view *C) {
    tgblas_drop_idle_terms(alpha, &A->cols);
    A->rows = C->rows;
    B->rows = A->cols;
    B->cols = C->cols;
    if (tgblas_prefers_rows(C, C)) tgblas_transpose_product(A, B, C);
    const tgblas_blas_operand a = tgblas_as_matrix(call, A, TGBLAS_ANY_OP),
                              b = tgblas_as_matrix(call, B, TGBLAS_ANY_OP);
    const tgblas_blas_operand c = tgblas_as_output(call, C, !tgblas_is_known_zero(beta));
    const tgblas_scalars by = tgblas_as_scalars(call, alpha, beta);
    if (tgblas_is_16(call->type)) {
        const tgblas_gemm_args g = tgblas_gemm_args_of(call, &a, &b, &c, A->cols);
        tgblas_products_16(call, &g, by.alpha, by.beta);
    } else if (call->count == 1)
        tgblas_gemm(call, a.op, b.op, c.rows, c.cols, A->cols, by.alpha, a.data, a.ld, b.data, b.ld,
                    by.beta, c.data, c.ld);
    else
        tgblas_gemm_strided(call, false, a.op, b.op, c.rows, c.cols, A->cols, by.alpha,
                            TGBLAS_BATCH(a), TGBLAS_BATCH(b), by.beta, TGBLAS_BATCH(c),
                            call->count);
}

#endif
