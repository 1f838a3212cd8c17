/* General products by BLAS's gemm and gemv, for views in any layout. */
#ifndef TGBLAS_OPS_GEMM_BLAS_H
#define TGBLAS_OPS_GEMM_BLAS_H

#include "../../pointer/batched.h"
#include "../../pointer/level2.h"
#include "../../pointer/level3.h"
#include "../common/scalars.h"
#include "desc.h"

/* The operands of a gemm as BLAS takes them. */
typedef struct {
    tgblas_blas_operand a, b, c;
} tgblas_gemm_operands;

static inline tgblas_gemm_args tgblas_gemm_args_of(const tgblas_gemm_operands *x, int64_t k,
                                                   int64_t count) {
    const tgblas_gemm_args args = {x->a.op,
                                   x->b.op,
                                   x->c.rows,
                                   x->c.cols,
                                   k,
                                   {TGBLAS_BATCH(x->a), x->a.type},
                                   {TGBLAS_BATCH(x->b), x->b.type},
                                   {TGBLAS_BATCH(x->c), x->c.type},
                                   count,
                                   false,
                                   false};
    return args;
}

/* Transposes the product if C is row-major, and copies or stages what BLAS cannot take in place. */
static inline tgblas_gemm_operands tgblas_as_gemm_operands(tgblas_call *call, tgblas_view *A,
                                                           tgblas_view *B, tgblas_view *C,
                                                           bool reads_c) {
    if (tgblas_should_transpose(C, C)) tgblas_transpose_product(A, B, C);
    tgblas_gemm_operands x;
    x.a = tgblas_as_matrix(call, A, TGBLAS_ANY_OP);
    x.b = tgblas_as_matrix(call, B, TGBLAS_ANY_OP);
    x.c = tgblas_as_output(call, C, reads_c);
    return x;
}

/* gemm in S, D, C or Z, or its strided batched form. */
static inline void tgblas_call_gemm(tgblas_call *call, const tgblas_gemm_operands *x, int64_t k,
                                    int64_t count, const tgblas_scalars *scalars) {
    if (count == 1)
        tgblas_gemm(call, x->a.op, x->b.op, x->c.rows, x->c.cols, k, scalars->alpha, x->a.data,
                    x->a.ld, x->b.data, x->b.ld, scalars->beta, x->c.data, x->c.ld);
    else
        tgblas_gemm_strided(call, false, x->a.op, x->b.op, x->c.rows, x->c.cols, k, scalars->alpha,
                            TGBLAS_BATCH(x->a), TGBLAS_BATCH(x->b), scalars->beta,
                            TGBLAS_BATCH(x->c), count);
}

/* The same in H or B, and on the host in FP8 too. */
TGBLAS_COLD void tgblas_call_gemm_ex(tgblas_call *call, const tgblas_gemm_args *args,
                                     const tgblas_scalars *scalars) {
    tgblas_call_gemm_entry(call, tgblas_entry_gemm_ex, args, scalars->alpha, scalars->beta);
}

/* C = A B on int8_t. */
static inline void tgblas_call_int8_gemm(tgblas_call *call, tgblas_gemm_entry *entry,
                                         const tgblas_gemm_args *args) {
    tgblas_call_gemm_entry(call, entry, args, tgblas_as_int_scalar(call, tgblas_double_value(1)),
                           tgblas_as_int_scalar(call, tgblas_double_value(0)));
}

/* C = alpha A B + beta C, by one gemm for the whole batch. It may change the views and coefficients
 * that it is given. If alpha is 0, A and B may have any shape. */
TGBLAS_NOINLINE void tgblas_gemm_by_blas(tgblas_call *call, tgblas_coefficient *alpha,
                                         tgblas_view *A, tgblas_view *B, tgblas_coefficient *beta,
                                         tgblas_view *C) {
    tgblas_normalise_zero_product(alpha, &A->cols);
    A->rows = C->rows;
    B->rows = A->cols;
    B->cols = C->cols;
    const tgblas_gemm_operands x =
        tgblas_as_gemm_operands(call, A, B, C, !tgblas_is_known_zero(beta));
    const tgblas_scalars scalars = tgblas_as_scalars(call, alpha, beta);
    if (A->type & TGBLAS_LOW_PRECISION) {
        const tgblas_gemm_args args = tgblas_gemm_args_of(&x, A->cols, C->count);
        tgblas_call_gemm_ex(call, &args, &scalars);
    } else {
        tgblas_call_gemm(call, &x, A->cols, C->count, &scalars);
    }
}

/* C = A B, as a step of another operation. C holds the result on return, even if it was staged. */
TGBLAS_COLD void tgblas_assign_product(tgblas_call *call, tgblas_view A, tgblas_view B,
                                       tgblas_view C) {
    tgblas_coefficient one = tgblas_by_value(1), zero = tgblas_by_value(0);
    if (!tgblas_ok(call)) return;
    tgblas_gemm_by_blas(call, &one, &A, &B, &zero, &C);
    tgblas_flush_staged_outputs(call);
}

/* Conjugates the equation y = alpha A x + beta y, where x is p->B and y is p->C. */
TGBLAS_COLD void tgblas_conjugate_gemv(tgblas_product *p) {
    tgblas_conjugate_coefficient(&p->alpha);
    tgblas_conjugate(&p->A);
    tgblas_conjugate(&p->B);
    tgblas_conjugate_coefficient(&p->beta);
    tgblas_conjugate(&p->C);
}

/* The same equation by gemv. The batched routine takes only positive increments. */
static inline void tgblas_gemv_by_blas(tgblas_call *call, tgblas_product *p) {
    if (tgblas_should_conjugate(&p->A, TGBLAS_ANY_OP)) tgblas_conjugate_gemv(p);
    const tgblas_increments increments = p->C.count == 1 ? TGBLAS_NONZERO_INC : TGBLAS_POSITIVE_INC;
    const tgblas_blas_operand a = tgblas_as_matrix(call, &p->A, TGBLAS_ANY_OP),
                              x = tgblas_as_vector(call, &p->B, increments);
    const tgblas_blas_operand y =
        tgblas_as_output_vector(call, &p->C, increments, !tgblas_is_known_zero(&p->beta));
    const tgblas_scalars scalars = tgblas_as_scalars(call, &p->alpha, &p->beta);
    if (p->C.count == 1)
        tgblas_gemv(call, a.op, a.rows, a.cols, scalars.alpha, a.data, a.ld, x.data, x.ld,
                    scalars.beta, y.data, y.ld);
    else
        tgblas_gemv_strided(call, a.op, a.rows, a.cols, scalars.alpha, TGBLAS_BATCH(a),
                            TGBLAS_BATCH(x), scalars.beta, TGBLAS_BATCH(y), p->C.count);
}

#endif
