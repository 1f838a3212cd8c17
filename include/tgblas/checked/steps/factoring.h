/* Factoring matrices that do not fit a block, in place: by the back end's library, or else in
 * halves, down to parts that the solver kernel can do. Neither way asks for scratch that it
 * must have once it has begun to change the matrix. */
#ifndef TGBLAS_CHECKED_STEPS_FACTORING_H
#define TGBLAS_CHECKED_STEPS_FACTORING_H

#include "products.h"
#include "substitution.h"

/* The operands of some stages of solver_work.h. B has no columns where there is none. */
typedef struct {
    tgblas_method method;
    int32_t stages;
    tgblas_view A, B;
    int *pivots, *info; /* tight; there is a set of pivots for each A, and an info for each B */
    tgblas_error_flag error_flag;
} tgblas_system;

static inline tgblas_operand tgblas_integers_at(int *data, int64_t step) {
    const tgblas_operand integers = {data, {1, 0, step}, {0, 0}, TGBLAS_INT, false, 0};
    return integers;
}

TGBLAS_NOINLINE tgblas_solver_desc tgblas_work_for(const tgblas_call *call, const tgblas_system *s,
                                                   int32_t stages) {
    const tgblas_coefficient one = tgblas_by_value(1);
    const tgblas_solver_desc work = {tgblas_operand_of(&s->A),
                                     tgblas_operand_of(&s->B),
                                     tgblas_integers_at(s->pivots, s->A.count > 1 ? s->A.cols : 0),
                                     tgblas_integers_at(s->info, 1),
                                     tgblas_scalar_operand(&one, call->type),
                                     s->A.rows,
                                     s->A.cols,
                                     s->B.cols,
                                     call->count,
                                     s->method,
                                     stages,
                                     false,
                                     s->error_flag,
                                     0,
                                     0,
                                     0};
    return work;
}

/* Exchanges B's rows as the pivots from `first` up to `end` say. */
TGBLAS_COLD void tgblas_exchange_rows(tgblas_call *call, const tgblas_system *s, tgblas_view B,
                                      int64_t first, int64_t end, bool from_zeros) {
    const tgblas_error_flag none = {NULL, 0};
    const tgblas_pivots_work work = {tgblas_operand_of(&B),
                                     tgblas_work_for(call, s, 0).pivots,
                                     B.rows,
                                     first,
                                     end,
                                     B.cols,
                                     call->count,
                                     from_zeros,
                                     s->stages & TGBLAS_FACTORS ? none : s->error_flag};
    tgblas_insist(call, TGBLAS_TRY(call, tgblas_device_pivots, &work));
}

/* Factors `rows` x `cols` from (at, at) in the kernel. All the parts of a call have one `widest`.
 */
TGBLAS_COLD void tgblas_factor_part(tgblas_call *call, const tgblas_system *s, int64_t at,
                                    int64_t rows, int64_t cols, int64_t widest) {
    tgblas_solver_desc work = tgblas_work_for(call, s, TGBLAS_FACTORS | TGBLAS_KEEPS);
    work.a.data = tgblas_element(&work.a, at, at, 0);
    if (s->pivots) work.pivots.data = s->pivots + at;
    work.m = rows;
    work.n = cols;
    if (s->method != TGBLAS_BY_QR) work.sides = 0;
    work.tallest = s->method == TGBLAS_BY_CHOLESKY ? widest : s->A.rows;
    work.widest = widest;
    work.above = at;
    tgblas_insist(call, TGBLAS_TRY(call, tgblas_run_solver, &work));
}

/* The n columns from `at`, on and under the diagonal. */
TGBLAS_COLD void tgblas_lu_in_halves(tgblas_call *call, const tgblas_system *s, int64_t at,
                                     int64_t n) {
    const tgblas_view *A = &s->A;
    const int64_t m = A->rows, panel = tgblas_panel_for(A->type, m);
    if (!tgblas_ok(call) || n <= panel) {
        tgblas_factor_part(call, s, at, m - at, n, panel);
        return;
    }
    const int64_t left = tgblas_half_of(n, panel), right = n - left, middle = at + left;
    const tgblas_view corner = tgblas_with_flags(tgblas_submatrix(*A, at, at, left, left),
                                                 TGBLAS_LOWER | TGBLAS_UNIT),
                      beside = tgblas_submatrix(*A, at, middle, left, right);
    const tgblas_coefficient one = tgblas_by_value(1);
    tgblas_lu_in_halves(call, s, at, left);
    tgblas_exchange_rows(call, s, tgblas_submatrix(*A, 0, middle, m, right), at, middle, false);
    tgblas_insist(call, tgblas_try_in_halves(call, &one, &corner, &beside));
    tgblas_subtract_product(call, tgblas_submatrix(*A, middle, at, m - middle, left), beside, one,
                            tgblas_submatrix(*A, middle, middle, m - middle, right));
    tgblas_lu_in_halves(call, s, middle, right);
    tgblas_exchange_rows(call, s, tgblas_submatrix(*A, 0, at, m, left), middle, at + n, false);
}

/* C -= A A^H, in the lower triangle. */
TGBLAS_COLD void tgblas_subtract_square(tgblas_call *call, const tgblas_view *A,
                                        const tgblas_view *C) {
    const tgblas_product p = {TGBLAS_HERMITIAN,   tgblas_by_value(-1), *A,
                              tgblas_adjoint(*A), tgblas_by_value(1),  *C};
    const size_t in_use = call->ctx->workspace.in_use;
    const bool done = call->count >= 4 && tgblas_try_by_gemm(call, &p);
    call->ctx->workspace.in_use = in_use;
    const tgblas_blas_operand a = tgblas_described(A, CUBLAS_OP_N),
                              c = tgblas_described(C, CUBLAS_OP_N);
    for (int64_t k = 0; k < call->count && !done; k++)
        tgblas_syrk(call, true, c.uplo, a.op, c.rows, a.cols, tgblas_double_value(-1),
                    TGBLAS_ITEM(a, k), tgblas_double_value(1), TGBLAS_ITEM(c, k));
}

/* The n x n square from (at, at). */
TGBLAS_COLD void tgblas_cholesky_in_halves(tgblas_call *call, const tgblas_system *s, int64_t at,
                                           int64_t n) {
    if (!tgblas_ok(call) || n <= TGBLAS_SMALL_SIZE) {
        tgblas_factor_part(call, s, at, n, n, TGBLAS_SMALL_SIZE);
        return;
    }
    const int64_t upper = tgblas_half_of(n, TGBLAS_SMALL_SIZE), lower = n - upper,
                  middle = at + upper;
    const tgblas_view corner = tgblas_conjugated(tgblas_block_in(&s->A, at, at, upper, upper)),
                      below = tgblas_block_in(&s->A, middle, at, lower, upper),
                      turned = tgblas_transposed(below),
                      rest = tgblas_block_in(&s->A, middle, middle, lower, lower);
    const tgblas_coefficient one = tgblas_by_value(1);
    tgblas_cholesky_in_halves(call, s, at, upper);
    tgblas_insist(call, tgblas_try_in_halves(call, &one, &corner, &turned));
    tgblas_subtract_square(call, &below, &rest);
    tgblas_cholesky_in_halves(call, s, middle, lower);
}

/* The bytes that the library needs for the system, or 0 to do without. An operand that will be
 * copied first is described as that tight, column-major copy. */
TGBLAS_COLD size_t tgblas_room_for_library(tgblas_call *call, const tgblas_system *s, bool copies_a,
                                           bool copies_b) {
    if (tgblas_prefers_kernels(call) &&
        !tgblas_pays_to_use_library(s->method, s->A.rows, s->A.cols, s->B.cols, call->count))
        return 0;
    tgblas_solver_desc work = tgblas_work_for(call, s, TGBLAS_FACTORS | TGBLAS_KEEPS);
    if (copies_a) work.a.stride[1] = work.m;
    if (copies_b) work.b.stride[1] = work.m;
    size_t bytes = 0;
    return tgblas_device_factor(&call->ctx->device, &work, NULL, &bytes) ? 0 : bytes;
}

/* Uses cuSOLVER or LAPACK if `room`, the size of its workspace, is not 0. A GPU that cannot spare
 * so much uses our kernels. */
TGBLAS_COLD void tgblas_factor_whole(tgblas_call *call, const tgblas_system *s, size_t room) {
    if (!tgblas_ok(call)) return;
    if (room && (!tgblas_prefers_kernels(call) || tgblas_reserve_workspace(call->ctx, &room, 1))) {
        const tgblas_solver_desc work = tgblas_work_for(call, s, TGBLAS_FACTORS | TGBLAS_KEEPS);
        const size_t in_use = call->ctx->workspace.in_use;
        void *memory = tgblas_workspace(call, room);
        if (memory)
            tgblas_propagate(call, tgblas_device_factor(&call->ctx->device, &work, memory, &room));
        call->ctx->workspace.in_use = in_use;
    } else if (s->method == TGBLAS_BY_LU) {
        tgblas_lu_in_halves(call, s, 0, s->A.cols);
    } else if (s->method == TGBLAS_BY_CHOLESKY) {
        tgblas_cholesky_in_halves(call, s, 0, s->A.cols);
    } else {
        tgblas_factor_part(call, s, 0, s->A.rows, s->A.cols, s->A.cols);
    }
}

#endif
