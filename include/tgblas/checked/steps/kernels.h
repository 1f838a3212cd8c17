/* Views as work for the back end's kernels. Each tgblas_try_ function returns true if it did the
 * work or failed, and false to have the caller take the cuBLAS route. */
#ifndef TGBLAS_CHECKED_STEPS_KERNELS_H
#define TGBLAS_CHECKED_STEPS_KERNELS_H

#include "../../backend/kernels.h"
#include "../../view/coefficient.h"
#include "../../view/iteration.h"
#include "routes.h"

static inline bool tgblas_ran(tgblas_call *call, cublasStatus_t status) {
    if (status != CUBLAS_STATUS_NOT_SUPPORTED) tgblas_propagate(call, status);
    return status != CUBLAS_STATUS_NOT_SUPPORTED;
}
#define TGBLAS_TRY(call, kernel, work)                                                             \
    (!tgblas_ok(call) || tgblas_ran(call, kernel(&(call)->ctx->device, work)))

/* For a call that has no cuBLAS route. */
static inline void tgblas_insist(tgblas_call *call, bool ran) {
    if (!ran)
        TGBLAS_FAIL(call, CUBLAS_STATUS_NOT_SUPPORTED,
                    "this needs a kernel, which cannot be had: %s", call->ctx->device.reason);
}

static inline bool tgblas_prefers_kernels(const tgblas_call *call) {
    return tgblas_device_prefers_kernels(&call->ctx->device);
}

/* For elementwise work that cuBLAS does one matrix at a time. */
static inline bool tgblas_maps_the_batch(const tgblas_call *call, const tgblas_view *to) {
    return tgblas_pays_to_map_batch(to) && tgblas_prefers_kernels(call);
}

/* Takes whether a kernel ran, and says whether the call is over: without one, it fails if it
 * `needs` one. */
static inline bool tgblas_settled(tgblas_call *call, bool needs, bool ran) {
    if (needs) tgblas_insist(call, ran);
    return needs || ran;
}

/* A coefficient as an operand of that type, which is uniform in each matrix. */
static inline tgblas_operand tgblas_scalar_operand(const tgblas_coefficient *c, tgblas_type type) {
    const tgblas_operand lattice = {c->view.data,
                                    {0, 0, tgblas_is_per_matrix(c) ? c->view.batch_stride : 0},
                                    c->value,
                                    type,
                                    (c->view.flags & TGBLAS_CONJUGATED) != 0,
                                    0};
    return lattice;
}

/* The same, where a real one stays real among complex operands. */
static inline tgblas_operand tgblas_scalar_operand_among(const tgblas_coefficient *c,
                                                         tgblas_type operands) {
    return tgblas_scalar_operand(
        c,
        tgblas_compute_type(tgblas_is_complex(c->view.type) ? operands : tgblas_real_of(operands)));
}

/* The first operand is `to`. If that is marked as a triangle, only the triangle is worked on. */
TGBLAS_NOINLINE bool tgblas_try_map(tgblas_call *call, tgblas_map_op op, const tgblas_view *to,
                                    tgblas_operand *operands, int32_t count) {
    tgblas_map_desc work = {
        {{to->rows, to->cols, to->count}, operands, count}, op, TGBLAS_EVERYWHERE};
    if (to->flags & TGBLAS_TRIANGLE) { /* its axes can trade places, and no more */
        const bool turn = tgblas_abs(to->col_stride) < tgblas_abs(to->row_stride);
        if (turn) tgblas_swap_axes(&work.space, 0, 1);
        work.region =
            !(to->flags & TGBLAS_LOWER) == turn ? TGBLAS_ON_AND_BELOW : TGBLAS_ON_AND_ABOVE;
    } else {
        tgblas_simplify(&work.space);
    }
    return TGBLAS_TRY(call, tgblas_run_map, &work);
}

/* to = op(x) */
TGBLAS_NOINLINE bool tgblas_try_unary(tgblas_call *call, tgblas_map_op op, const tgblas_view *x,
                                      const tgblas_view *to) {
    tgblas_operand operands[] = {tgblas_operand_of(to), tgblas_operand_of(x)};
    operands[TGBLAS_SRC].conjugated ^= operands[TGBLAS_DST].conjugated;
    return tgblas_try_map(call, op, to, TGBLAS_LIST(operands));
}

TGBLAS_COLD bool tgblas_try_fill(tgblas_call *call, const tgblas_coefficient *value,
                                 const tgblas_view *to) {
    tgblas_operand operands[] = {tgblas_operand_of(to),
                                 tgblas_scalar_operand_among(value, to->type)};
    if (!value->view.data && tgblas_is_16(to->type))
        operands[TGBLAS_SRC].type = TGBLAS_D; /* to round once */
    return tgblas_try_map(call, TGBLAS_MAP_COPY, to, TGBLAS_LIST(operands));
}

/* to = a x + b y, where a real coefficient stays real, and what is multiplied by 0 is not read. */
TGBLAS_COLD bool tgblas_try_combine(tgblas_call *call, const tgblas_coefficient *a,
                                    const tgblas_view *x, const tgblas_coefficient *b,
                                    const tgblas_view *y, const tgblas_view *to) {
    const tgblas_coefficient *const by[] = {a, b};
    const tgblas_view *const terms[] = {x, y};
    tgblas_operand operands[5] = {tgblas_operand_of(to)};
    int32_t count = 1;
    for (int32_t i = 0; i < 2; i++) {
        if (tgblas_is_known_zero(by[i])) continue;
        operands[count++] = tgblas_scalar_operand_among(by[i], to->type);
        operands[count++] = tgblas_operand_of(terms[i]);
    }
    const tgblas_coefficient zero = tgblas_by_value(0);
    return count == 1 ? tgblas_try_fill(call, &zero, to)
                      : tgblas_try_map(call, TGBLAS_MAP_COMBINE, to, operands, count);
}

TGBLAS_NOINLINE bool tgblas_try_reduce(tgblas_call *call, tgblas_reduce_op op, const tgblas_view *x,
                                       const tgblas_view *y, const tgblas_view *result) {
    const tgblas_reduce_desc work = {tgblas_operand_of(result),
                                     tgblas_operand_of(x),
                                     tgblas_operand_of(y),
                                     x->rows,
                                     result->count,
                                     op,
                                     tgblas_is_on_host(result)};
    return TGBLAS_TRY(call, tgblas_run_reduce, &work);
}

/* B = alpha A from, or alpha A^-1 from, with A on that side. The work has a lower triangle on the
 * left: a right side is transposed, and an upper triangle is read backwards. */
TGBLAS_NOINLINE tgblas_triangle_desc tgblas_triangle_work_of(
    const tgblas_call *call, bool solve, cublasSideMode_t side, const tgblas_coefficient *alpha,
    const tgblas_view *A, const tgblas_view *from, const tgblas_view *B) {
    const bool left = side == CUBLAS_SIDE_LEFT;
    tgblas_operand of[] = {tgblas_operand_of(A), tgblas_operand_of(B), tgblas_operand_of(from)};
    tgblas_iteration_space all = {{B->rows, B->cols, call->count}, TGBLAS_LIST(of)},
                           square = {{A->rows, A->rows, 1}, of, 1};
    if (!left) tgblas_swap_axes(&all, 0, 1);
    if (!(A->flags & TGBLAS_LOWER) == left) {
        tgblas_reverse_axis(&all, 0);
        tgblas_reverse_axis(&square, 1);
    }
    const tgblas_triangle_desc work = {of[1],
                                       of[0],
                                       of[2],
                                       tgblas_scalar_operand(alpha, B->type),
                                       A->rows,
                                       all.size[1],
                                       call->count,
                                       !(A->flags & TGBLAS_BANDED) ? A->rows
                                       : A->flags & TGBLAS_LOWER   ? A->tgblas_below
                                                                   : A->tgblas_above,
                                       (A->flags & TGBLAS_UNIT) != 0,
                                       solve,
                                       from != B};
    return work;
}

TGBLAS_NOINLINE bool tgblas_try_triangle(tgblas_call *call, bool solve, cublasSideMode_t side,
                                         const tgblas_coefficient *alpha, const tgblas_view *A,
                                         const tgblas_view *from, const tgblas_view *B) {
    const tgblas_triangle_desc work = tgblas_triangle_work_of(call, solve, side, alpha, A, from, B);
    return TGBLAS_TRY(call, tgblas_run_triangle, &work);
}

/* x = A copy, where copy is x or a tight copy of it. */
static inline bool tgblas_try_trmv(tgblas_call *call, const tgblas_view *A, const tgblas_view *copy,
                                   const tgblas_view *x) {
    const tgblas_trmv_desc work = {
        tgblas_operand_of(x), tgblas_operand_of(A),           tgblas_operand_of(copy),      A->rows,
        call->count,          (A->flags & TGBLAS_LOWER) != 0, (A->flags & TGBLAS_UNIT) != 0};
    return TGBLAS_TRY(call, tgblas_run_trmv, &work);
}

#endif
