/* Products and solves with a triangle, in place. */
#ifndef TGBLAS_CHECKED_STEPS_TRIANGLES_H
#define TGBLAS_CHECKED_STEPS_TRIANGLES_H

#include "../../pointer/level2.h"
#include "products.h"
#include "substitution.h"
#include "table.h"

static inline bool tgblas_suits_the_kernel(const tgblas_call *call, const tgblas_view *A,
                                           const tgblas_view *B) {
    return tgblas_prefers_kernels(call) &&
           !tgblas_pays_to_mend(A->rows, B->rows * B->cols / A->rows * call->count);
}

static inline void tgblas_trmv_by_blas(tgblas_call *call, bool solve, tgblas_view A,
                                       tgblas_view x) {
    if (tgblas_prefers_conjugate(&A, TGBLAS_ANY_OP)) {
        tgblas_conjugate(&A);
        tgblas_conjugate(&x);
    }
    const tgblas_blas_operand a = tgblas_as_matrix(call, &A, TGBLAS_ANY_OP),
                              v = tgblas_as_output_vector(call, &x, TGBLAS_EITHER_WAY, true);
    for (int64_t k = 0; k < call->count; k++)
        tgblas_trmv(call, solve, a.uplo, a.op, a.diag, a.rows, TGBLAS_ITEM(a, k),
                    TGBLAS_ITEM(v, k));
}

/* Follows BLAS's trmm, trsm or trsv of B, whose old values are in `kept`. BLAS's answer alone may
 * be wrong, so without the kernel B gets those back, and the call fails. */
TGBLAS_NOINLINE void tgblas_fix_up_triangle(tgblas_call *call, bool solve, cublasSideMode_t side,
                                            const tgblas_coefficient *alpha, const tgblas_view *A,
                                            const tgblas_view *kept, const tgblas_view *B) {
    if (tgblas_try_triangle(call, solve, side, alpha, A, kept, B)) return;
    tgblas_copy_view(call, kept, B);
    tgblas_insist(call, false);
}

/* BLAS's trsv leaves the other triangle alone, but its complex division overflows. */
static inline void tgblas_solve_vector(tgblas_call *call, const tgblas_view *A,
                                       const tgblas_view *x) {
    const tgblas_coefficient one = tgblas_by_value(1);
    if (tgblas_try_batch_of_solves(call, CUBLAS_SIDE_LEFT, &one, A, x)) return;
    const bool divides = tgblas_is_complex(x->type) && !(A->flags & TGBLAS_UNIT);
    const bool together =
        tgblas_pays_to_solve_together(A->rows, call->count) && tgblas_prefers_kernels(call);
    const size_t needs[] = {tgblas_bytes_of(x), tgblas_bytes_of(x)}; /* the second for a stand-in */
    const bool mends =
        divides && !together && !tgblas_suits_the_kernel(call, A, x) &&
        tgblas_reserve_workspace(call->ctx, needs, A->flags & TGBLAS_CONJUGATED ? 2 : 1);
    if (!mends && (divides || together) &&
        tgblas_settled(call, divides,
                       tgblas_try_triangle(call, true, CUBLAS_SIDE_LEFT, &one, A, x, x)))
        return;
    const tgblas_view kept = mends ? tgblas_contiguous_copy(call, x, call->count) : *x;
    tgblas_trmv_by_blas(call, true, *A, *x);
    if (!mends) return;
    tgblas_copy_stand_ins_back(call);
    tgblas_fix_up_triangle(call, true, CUBLAS_SIDE_LEFT, &one, A, &kept, x);
}

/* In CUDA 12.0, batched trsm fails on more right-hand sides than this. */
enum { TGBLAS_MOST_SIDES = 524280 };

static inline void tgblas_solve_batch(tgblas_call *call, cublasSideMode_t side, tgblas_scalar alpha,
                                      const tgblas_blas_operand *a, const tgblas_blas_operand *b) {
    const bool left = side == CUBLAS_SIDE_LEFT;
    const int64_t sides = left ? b->cols : b->rows;
    const void *each_a = tgblas_as_table(call, a);
    for (int64_t first = 0; first < sides && tgblas_ok(call); first += TGBLAS_MOST_SIDES) {
        tgblas_blas_operand part = *b;
        part.data = tgblas_at(b->type, b->data, left ? first * b->ld : first);
        *(left ? &part.cols : &part.rows) = tgblas_min(sides - first, TGBLAS_MOST_SIDES);
        const void *each_b = tgblas_as_table(call, &part);
        tgblas_trsm_batched(call, side, a->uplo, a->op, a->diag, part.rows, part.cols, alpha,
                            each_a, a->ld, each_b, b->ld, call->count);
    }
}

/* B is column-major, and `from` holds the same numbers. If alpha varies, both are a stand-in. */
static inline void tgblas_triangle_by_blas(tgblas_call *call, bool solve, cublasSideMode_t side,
                                           tgblas_coefficient alpha, const tgblas_view *A,
                                           const tgblas_view *from, const tgblas_view *B) {
    if (tgblas_is_per_matrix(&alpha)) {
        const tgblas_coefficient zero = tgblas_by_value(0);
        tgblas_insist(call, tgblas_try_combine(call, &alpha, B, &zero, B, B));
        alpha = tgblas_by_value(1);
    }
    const tgblas_blas_operand a = tgblas_as_matrix(call, A, TGBLAS_ANY_OP),
                              b = tgblas_described(B, CUBLAS_OP_N),
                              source = tgblas_described(from, CUBLAS_OP_N);
    const tgblas_scalar by = tgblas_as_scalar(call, &alpha);
    if (!solve) {
        for (int64_t k = 0; k < call->count; k++)
            tgblas_trmm(call, side, a.uplo, a.op, a.diag, b.rows, b.cols, by, TGBLAS_ITEM(a, k),
                        TGBLAS_ITEM(source, k), TGBLAS_ITEM(b, k));
    } else if (call->count == 1) {
        tgblas_trsm(call, side, a.uplo, a.op, a.diag, b.rows, b.cols, by, a.data, a.ld, b.data,
                    b.ld);
    } else {
        tgblas_solve_batch(call, side, by, &a, &b);
    }
}

/* B = alpha A B or alpha B A, or the same with A^-1. BLAS multiplies by the other triangle, so B is
 * kept, for the kernel to do again what comes out not finite. */
TGBLAS_NOINLINE void tgblas_apply_triangle(tgblas_call *call, bool solve, cublasSideMode_t side,
                                           tgblas_coefficient alpha, tgblas_view A, tgblas_view B) {
    if (tgblas_prefers_rows(&B, &B)) {
        side = tgblas_other_side(side);
        tgblas_transpose(&A);
        tgblas_transpose(&B);
    }
    if (solve && tgblas_try_batch_of_solves(call, side, &alpha, &A, &B)) return;
    const tgblas_coefficient zero = tgblas_by_value(0);
    const size_t table = (size_t)call->count * sizeof(void *),
                 needs[] = {tgblas_bytes_of(&B), table, table};
    const bool in_layout = tgblas_ops_for(&B) & TGBLAS_OP_N && !tgblas_is_per_matrix(&alpha);
    const bool mends = !tgblas_suits_the_kernel(call, &A, &B) &&
                       (!in_layout || tgblas_reserve_workspace(call->ctx, needs,
                                                               solve && call->count > 1 ? 3 : 1));
    if (!mends) {
        tgblas_insist(call, tgblas_try_triangle(call, solve, side, &alpha, &A, &B, &B));
        return;
    }

    /* Where B has a stand-in, B itself is what is kept. */
    const tgblas_view to = in_layout ? B : tgblas_stand_in_for(call, &B, true),
                      kept = in_layout ? tgblas_contiguous_copy(call, &B, call->count) : B;
    if (solve || !tgblas_try_product(call, tgblas_from_side(side), &alpha, &A, &kept, &zero, &to))
        tgblas_triangle_by_blas(call, solve, side, alpha, &A, in_layout ? &kept : &to, &to);
    tgblas_fix_up_triangle(call, solve, side, &alpha, &A, &kept, &to);
}

#endif
