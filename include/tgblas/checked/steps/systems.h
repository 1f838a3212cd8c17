/* Every factorisation and solve is some stages of one method; see solver_work.h. One kernel does
 * them all if the matrices fit a block. Otherwise they are steps of their own. */
#ifndef TGBLAS_CHECKED_STEPS_SYSTEMS_H
#define TGBLAS_CHECKED_STEPS_SYSTEMS_H

#include "triangles.h"
#include "tsqr.h"

enum {
    TGBLAS_TO_FACTOR = TGBLAS_FACTORS | TGBLAS_JUDGES | TGBLAS_KEEPS,
    TGBLAS_TO_SOLVE = TGBLAS_FACTORS | TGBLAS_JUDGES | TGBLAS_SOLVES,
    TGBLAS_TO_SUBSTITUTE = TGBLAS_JUDGES | TGBLAS_SOLVES,
    TGBLAS_TO_INVERT = TGBLAS_FACTORS | TGBLAS_JUDGES | TGBLAS_SOLVES | TGBLAS_INVERTS
};

/* v itself if it is in that layout and `may_stay`. Otherwise `count` tight matrices in scratch,
 * which hold a copy of v if it `is_read`. */
TGBLAS_COLD tgblas_view tgblas_laid_out(tgblas_call *call, tgblas_view v, bool by_rows,
                                        bool may_stay, bool is_read, int64_t count) {
    if (by_rows) tgblas_transpose(&v);
    if (!may_stay || !(tgblas_ops_for(&v) & TGBLAS_OP_N))
        v = is_read ? tgblas_contiguous_copy(call, &v, count)
                    : tgblas_temporary_like(call, &v, count);
    return by_rows ? tgblas_transposed(v) : v;
}

/* Rows only save time, so an output that can stay by columns is copied only if there is room. */
static inline bool tgblas_may_go_by_rows(const tgblas_call *call, const tgblas_view *output) {
    return !tgblas_is_col_major(output) || tgblas_can_hold_copy_of(call, output);
}

/* Factors that are given stay where they are, if cuBLAS can take them in both solves. */
static inline bool tgblas_suits_both_solves(tgblas_method method, const tgblas_view *A) {
    const tgblas_view second = method == TGBLAS_BY_CHOLESKY ? tgblas_adjoint(*A) : *A;
    return tgblas_ops_for(A) && tgblas_ops_for(&second);
}

/* B = A^-1 B for one triangle of A. B lies as cuBLAS needs, so any scratch is optional. */
TGBLAS_COLD void tgblas_solve_with(tgblas_call *call, tgblas_view A, int32_t flags,
                                   const tgblas_view *B) {
    if (!tgblas_ok(call)) return;
    const size_t in_use = call->ctx->workspace.in_use;
    A = tgblas_block_in(&A, 0, 0, A.cols, A.cols);
    A.flags = (A.flags & TGBLAS_CONJUGATED) | flags;
    const tgblas_view top = tgblas_submatrix(*B, 0, 0, A.cols, B->cols);
    if (top.cols == 1)
        tgblas_solve_vector(call, &A, &top);
    else
        tgblas_apply_triangle(call, true, CUBLAS_SIDE_LEFT, tgblas_by_value(1), A, top);
    call->ctx->workspace.in_use = in_use;
}

TGBLAS_COLD void tgblas_check_factors(tgblas_call *call, const tgblas_system *s, int64_t count) {
    tgblas_solver_desc work = tgblas_work_for(call, s, s->stages);
    work.count = count;
    tgblas_insist(call, TGBLAS_TRY(call, tgblas_device_check_factors, &work));
}

/* The B of a matrix that fails is made NaN before the triangular solves, which keep it so. They
 * spend no time on mending such a column. */
TGBLAS_COLD void tgblas_solve_by_factors(tgblas_call *call, const tgblas_system *s) {
    if (s->stages & TGBLAS_INVERTS) {
        const tgblas_coefficient zero = tgblas_by_value(0);
        tgblas_insist(call, tgblas_try_fill(call, &zero, &s->B));
    }
    if (s->method == TGBLAS_BY_LU)
        tgblas_exchange_rows(call, s, s->B, 0, s->B.rows, s->stages & TGBLAS_INVERTS);
    tgblas_check_factors(call, s, call->count);
    if (s->method == TGBLAS_BY_LU) tgblas_solve_with(call, s->A, TGBLAS_LOWER | TGBLAS_UNIT, &s->B);
    if (s->method == TGBLAS_BY_CHOLESKY) tgblas_solve_with(call, s->A, TGBLAS_LOWER, &s->B);
    tgblas_solve_with(call, s->method == TGBLAS_BY_CHOLESKY ? tgblas_adjoint(s->A) : s->A,
                      TGBLAS_UPPER, &s->B);
}

/* The library's QR needs TSQR. Our kernel's sums are compensated, so it only gains by TSQR where
 * the blocks of one matrix keep more of the GPU busy than the batch does. */
static inline bool tgblas_takes_tsqr(const tgblas_system *s, int64_t count, size_t room) {
    return s->method == TGBLAS_BY_QR &&
           tgblas_tsqr_blocks(s->A.rows, s->A.cols) > (room ? 1 : count);
}

/* An A that the batch shares is factored once, except by QR, which works on B as it goes. The
 * blocked LU exchanges rows, and so has them contiguous while its panels fit a block. An inverse
 * then lies the same way if there is room, so that its solves use the same kernel. */
TGBLAS_COLD void tgblas_run_in_steps(tgblas_call *call, tgblas_system s) {
    if (!tgblas_ok(call)) return;
    const bool factors = s.stages & TGBLAS_FACTORS, keeps = s.stages & TGBLAS_KEEPS,
               inverts = s.stages & TGBLAS_INVERTS;
    if (!factors && !tgblas_suits_both_solves(s.method, &s.A)) {
        tgblas_conjugate(&s.A);
        tgblas_conjugate(&s.B);
    }
    const tgblas_system given = s;
    const int64_t count = call->count, sets = s.method == TGBLAS_BY_QR ? count : s.A.count;
    call->count = sets;
    const bool copies_a = !keeps || !(tgblas_ops_for(&s.A) & TGBLAS_OP_N),
               copies_b = !(tgblas_ops_for(&s.B) & TGBLAS_OP_N);
    const size_t room = factors ? tgblas_room_for_library(call, &s, copies_a, copies_b) : 0;
    const bool by_rows = factors && !room && s.method == TGBLAS_BY_LU && s.A.rows <= 256 &&
                         (!keeps || tgblas_may_go_by_rows(call, &s.A));
    if (factors || !tgblas_suits_both_solves(s.method, &s.A))
        s.A = tgblas_laid_out(call, s.A, by_rows, keeps, true, sets);
    if (s.method == TGBLAS_BY_LU && !s.pivots)
        s.pivots = (int *)tgblas_temporary(call, TGBLAS_INT, s.A.cols, 1, sets).data;
    const bool b_by_rows =
        by_rows && inverts && tgblas_ok(call) && tgblas_may_go_by_rows(call, &s.B);
    if (!keeps) s.B = tgblas_laid_out(call, s.B, b_by_rows, true, !inverts, count);

    /* An empty batch only loads the kernel, so without NVRTC the call fails before it writes. */
    if (tgblas_prefers_kernels(call)) tgblas_check_factors(call, &s, 0);
    if (tgblas_ok(call) && tgblas_takes_tsqr(&s, count, room))
        tgblas_tsqr(call, &s);
    else if (factors)
        tgblas_factor_whole(call, &s, room);
    call->count = count;
    if (!tgblas_ok(call)) return;
    if (keeps) {
        if (s.A.data != given.A.data) tgblas_copy_view(call, &s.A, &given.A);
        tgblas_check_factors(call, &given, count);
    } else {
        tgblas_solve_by_factors(call, &s);
        if (s.B.data != given.B.data) tgblas_copy_view(call, &s.B, &given.B);
    }
}

static inline bool tgblas_try_one_kernel(tgblas_call *call, const tgblas_system *s) {
    if (!tgblas_prefers_kernels(call) || s->A.cols > 2 * (int64_t)TGBLAS_SMALL_SIZE) return false;
    const tgblas_solver_desc work = tgblas_work_for(call, s, s->stages);
    return TGBLAS_TRY(call, tgblas_run_solver, &work);
}

/* What follows "matrix 2 fails at column 3: " when info is NULL. */
static inline const char *tgblas_failure_of(tgblas_method method, int32_t stages) {
    if (method == TGBLAS_BY_CHOLESKY) return "A is not positive definite, or not finite";
    if (method == TGBLAS_BY_QR)
        return "that column of A depends on those before it, or A or its factors are not finite";
    if (!(stages & TGBLAS_SOLVES)) return "A is singular, or A or its factors are not finite";
    return "A is singular to working precision, or A or its factors are not finite; to solve a "
           "nearly singular system on purpose, call blas_mat_lu and blas_mat_lu_solve";
}

/* B, pivots and info are NULL where the stages have no use for them. An info that is on the host
 * has no data if the user gave NULL. */
TGBLAS_NOINLINE void tgblas_run_system(tgblas_call *call, tgblas_method method, int32_t stages,
                                       const tgblas_view *A, const tgblas_view *B, void *pivots,
                                       const tgblas_view *info) {
    tgblas_system s = {method,
                       stages,
                       *A,
                       B ? *B : tgblas_block_in(A, 0, 0, A->rows, 0),
                       (int *)pivots,
                       info ? (int *)info->data : NULL,
                       {NULL, 0}};
    const bool returns_info = s.info && tgblas_is_on_host(info);
    if (returns_info) s.info = (int *)tgblas_temporary(call, TGBLAS_INT, 1, 1, 1).data;
    if (info && !info->data)
        s.error_flag = tgblas_error_flag_for(call, tgblas_failure_of(method, stages));
    if (!info && pivots) s.error_flag = tgblas_error_flag_for(call, TGBLAS_NO_SUCH_ROW);

    if (!tgblas_try_one_kernel(call, &s)) {
        tgblas_forgo_tf32(call);
        tgblas_run_in_steps(call, s);
    }
    if (returns_info) tgblas_transfer_bytes(call, false, info->data, s.info, sizeof(int));
}

#endif
