/* Triangular products and solves by BLAS, for views in any layout. */
#ifndef TGBLAS_OPS_TRIANGULAR_BLAS_H
#define TGBLAS_OPS_TRIANGULAR_BLAS_H

#include "../common/compile_together.h"
#include "../common/math_mode.h"
#include "../gemm/product.h"
#include "desc.h"

/* x = A x, or x = A^-1 x */
static inline void tgblas_trmv_trsv_by_blas(tgblas_call *call, bool solve, tgblas_view A,
                                            tgblas_view x) {
    if (tgblas_should_conjugate(&A, TGBLAS_ANY_OP)) {
        tgblas_conjugate(&A);
        tgblas_conjugate(&x);
    }
    const tgblas_blas_operand a = tgblas_as_matrix(call, &A, TGBLAS_ANY_OP),
                              v = tgblas_as_output_vector(call, &x, TGBLAS_NONZERO_INC, true);
    for (int64_t k = 0; k < x.count; k++)
        tgblas_trmv(call, solve, a.uplo, a.op, a.diag, a.rows, TGBLAS_ITEM(a, k),
                    TGBLAS_ITEM(v, k));
}

/* trmv as a general product, which reads a copy of x. False if there is no memory for that copy, or
 * the product takes no kernel. */
TGBLAS_COLD bool tgblas_trmv_as_product(tgblas_call *call, const tgblas_triangular *t) {
    if (!tgblas_can_hold_copy_of(call, &t->B)) return false;
    const tgblas_product p = {
        0,   t->alpha, t->A, tgblas_contiguous_copy(call, &t->B, t->B.count), tgblas_by_value(0),
        t->B};
    return tgblas_product_by_kernel(call, p);
}

/* The device array of pointers that cuBLAS's batched trsm takes. On tensor cores cuBLAS assumes
 * that they are aligned to 16 bytes, so if they are not, the call does without TF32. */
TGBLAS_COLD void *tgblas_pointer_array(tgblas_call *call, const tgblas_blas_operand *x,
                                       int64_t count) {
    if (!tgblas_is_aligned(x->data, 16) || x->stride * tgblas_size_of(x->type) % 16)
        tgblas_disable_tf32(call);
    const tgblas_view pointers = tgblas_temporary(call, TGBLAS_INT64, count, 1, 1);
    tgblas_operand operands[] = {tgblas_operand_of(&pointers),
                                 tgblas_strided_operand(x->type, x->data, x->stride, 0, 0)};
    tgblas_require_kernel(call,
                          tgblas_map(call, TGBLAS_MAP_ADDRESS, &pointers, TGBLAS_LIST(operands)));
    return pointers.data;
}

/* In CUDA 12.0, batched trsm fails on more right-hand sides than this. */
enum { TGBLAS_BATCHED_TRSM_MAX_NRHS = 524280 };

static inline void tgblas_batched_trsm_by_blas(tgblas_call *call, cublasSideMode_t side,
                                               tgblas_scalar alpha, const tgblas_blas_operand *a,
                                               const tgblas_blas_operand *b, int64_t count) {
    const bool left = side == CUBLAS_SIDE_LEFT;
    const int64_t nrhs = left ? b->cols : b->rows;
    const void *a_pointers = tgblas_pointer_array(call, a, count);
    for (int64_t first = 0; first < nrhs && tgblas_ok(call);
         first += TGBLAS_BATCHED_TRSM_MAX_NRHS) {
        tgblas_blas_operand chunk = *b;
        chunk.data = tgblas_at(b->type, b->data, left ? first * b->ld : first);
        *(left ? &chunk.cols : &chunk.rows) =
            tgblas_min(nrhs - first, TGBLAS_BATCHED_TRSM_MAX_NRHS);
        const void *b_pointers = tgblas_pointer_array(call, &chunk, count);
        /* A dry run has not filled the arrays. */
        if (!tgblas_ok(call) || tgblas_is_dry_run(&call->ctx->device)) return;
        tgblas_trsm_batched(call, side, a->uplo, a->op, a->diag, chunk.rows, chunk.cols, alpha,
                            a_pointers, a->ld, b_pointers, b->ld, count);
    }
}

/* t->B is column-major. cuBLAS's trmm is faster out of place, so it reads `source`, which is t->B
 * or a copy of it. With an alpha for each matrix, which is applied to t->B first, `source` must be
 * t->B.
 */
static inline void tgblas_trmm_trsm_by_blas(tgblas_call *call, const tgblas_triangular *t,
                                            const tgblas_view *source) {
    tgblas_coefficient coefficient = t->alpha;
    if (tgblas_is_per_matrix(&t->alpha)) {
        const tgblas_coefficient zero = tgblas_by_value(0);
        tgblas_require_kernel(call,
                              tgblas_map_combine(call, &t->alpha, &t->B, &zero, &t->B, &t->B));
        coefficient = tgblas_by_value(1);
    }
    const tgblas_blas_operand a = tgblas_as_matrix(call, &t->A, TGBLAS_ANY_OP),
                              b = tgblas_blas_matrix(&t->B, CUBLAS_OP_N),
                              from = tgblas_blas_matrix(source, CUBLAS_OP_N);
    const tgblas_scalar alpha = tgblas_as_scalar(call, &coefficient);
    if (!t->solve) {
        for (int64_t k = 0; k < t->B.count; k++)
            tgblas_trmm(call, t->side, a.uplo, a.op, a.diag, b.rows, b.cols, alpha,
                        TGBLAS_ITEM(a, k), TGBLAS_ITEM(from, k), TGBLAS_ITEM(b, k));
    } else if (t->B.count == 1) {
        tgblas_trsm(call, t->side, a.uplo, a.op, a.diag, b.rows, b.cols, alpha, a.data, a.ld,
                    b.data, b.ld);
    } else {
        tgblas_batched_trsm_by_blas(call, t->side, alpha, &a, &b, t->B.count);
    }
}

#endif
