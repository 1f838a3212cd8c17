/* The run-time checks of the checked calls, written once for all types. Declare outputs first: each
 * later operand is held against them for its batch size and for overlap. */
#ifndef TGBLAS_VIEW_CHECKS_H
#define TGBLAS_VIEW_CHECKS_H

#include "bounds.h"
#include "coefficient.h"
#include "overlap.h"

/* What a routine says of an operand. */
enum {
    TGBLAS_MATRIX = 0,
    TGBLAS_VECTOR = 1, /* one row or one column; becomes n x 1 */
    TGBLAS_SQUARE = 2,
    TGBLAS_SYMMETRIC =
        4, /* or Hermitian: square; if unmarked, lower, or the side that a band has */
    TGBLAS_TRIANGULAR = 8, /* square and marked */
    TGBLAS_IN_PLACE = 16,  /* may be the output itself */
    TGBLAS_UNBATCHED = 32, /* its count is not the batch's */
    TGBLAS_HOST_MEMORY = 64,
    TGBLAS_OPTIONAL = 1 << 12, /* an array with no size stands for none */
    TGBLAS_ANY_TRIANGLE = 128, /* of any shape, and marked or not */
    TGBLAS_MAY_BE_BANDED = 256
};

/* An entry in the context's list of the call's outputs. */
typedef struct {
    const char *name;
    const tgblas_view *view;
    tgblas_extent extent;
} tgblas_listed_output;

static inline const tgblas_listed_output *tgblas_outputs_of(const tgblas_call *call) {
    return (const tgblas_listed_output *)call->ctx->outputs.items;
}

static inline size_t tgblas_output_count(const tgblas_call *call) {
    return tgblas_ok(call) ? call->ctx->outputs.count : 0;
}

TGBLAS_COLD void tgblas_refuse_bad_view(tgblas_call *call, const char *name, const tgblas_view *v) {
    const int64_t numbers[] = {v->row_stride, v->col_stride, v->batch_stride};
    char reason[200] = "";
    size_t used = 0, filled = 0;
    for (const char *c = v->fault; *c; c++) {
        if (*c != '#')
            reason[used++] = *c;
        else if (filled < 3)
            used += (size_t)snprintf(reason + used, sizeof reason - used, "%" PRId64,
                                     numbers[filled++]);
    }
    TGBLAS_REFUSE(call, "%s is a bad view: %s", name, reason);
}

static inline void tgblas_check_form(tgblas_call *call, const char *name, tgblas_view *v,
                                     int32_t role) {
    const int32_t allowed = role & TGBLAS_TRIANGULAR  ? TGBLAS_TRIANGLE | TGBLAS_UNIT
                            : role & TGBLAS_SYMMETRIC ? TGBLAS_TRIANGLE
                                                      : 0;
    if (v->flags & TGBLAS_BANDED && !(role & TGBLAS_MAY_BE_BANDED))
        TGBLAS_REFUSE(call, "%s is a band matrix, which only gemv, symv, hemv, trmv and trsv take",
                      name);
    if (v->flags & TGBLAS_TRIANGLE & ~allowed && !(role & TGBLAS_ANY_TRIANGLE))
        TGBLAS_REFUSE(call, "%s is marked as a triangle, but this call takes all of it", name);
    if (v->flags & TGBLAS_UNIT & ~allowed)
        TGBLAS_REFUSE(call, "%s is marked with blas_unit, which this call does not take", name);
    if (role & TGBLAS_TRIANGULAR && !(v->flags & TGBLAS_TRIANGLE))
        TGBLAS_REFUSE(call, "%s must be marked with blas_lower or blas_upper", name);
    if (role & TGBLAS_SYMMETRIC && !(v->flags & TGBLAS_TRIANGLE))
        v->flags |= v->tgblas_above && !v->tgblas_below ? TGBLAS_UPPER : TGBLAS_LOWER;
    if ((allowed || role & TGBLAS_SQUARE) && v->rows != v->cols)
        TGBLAS_REFUSE(call, "%s must be square, but it is " TGBLAS_SHAPE_FORMAT, name, v->rows,
                      v->cols);
    if (!(role & TGBLAS_VECTOR)) return;
    if (!tgblas_is_vector(v))
        TGBLAS_REFUSE(call,
                      "%s must be a vector, but it is " TGBLAS_SHAPE_FORMAT
                      "; blas_flat views a whole array as one",
                      name, v->rows, v->cols);
    if (v->cols != 1) *v = tgblas_as_column(*v);
}

/* Element i of two flattened matrices is the same position only if both had the same order. */
TGBLAS_COLD void tgblas_check_flattening(tgblas_call *call, const char *name,
                                         const tgblas_view *v) {
    call->flattened |= v->flags & TGBLAS_FLATTENED;
    const bool by_rows = v->flags & TGBLAS_FLATTENED_BY_ROWS;
    if (call->flattened == TGBLAS_FLATTENED)
        TGBLAS_REFUSE(
            call,
            "%s was flattened by %s, but another operand by %s; pass the matrices "
            "themselves, to a transfer, blas_mat_geam, blas_mat_copy or blas_eval, or for memory "
            "order, flatten blas_transposed of one",
            name, by_rows ? "rows" : "columns", by_rows ? "columns" : "rows");
}

TGBLAS_NOINLINE void tgblas_record_view(tgblas_call *call, const char *name, const tgblas_view *v,
                                        int32_t role) {
    if (v->flags & TGBLAS_NO_SIZE && !(role & TGBLAS_OPTIONAL)) tgblas_using_unsized_array(call);
    TGBLAS_RECORD_INTEGERS(call, name, tgblas_as_integer(v->data), v->rows, v->cols, v->count,
                           v->row_stride, v->col_stride, v->batch_stride, v->type,
                           v->flags & ~(TGBLAS_READ_ONLY | TGBLAS_IS_1D | TGBLAS_NO_SIZE),
                           v->tgblas_below, v->tgblas_above);
}

/* Returns the extent, which an output keeps. */
TGBLAS_NOINLINE tgblas_extent tgblas_input(tgblas_call *call, const char *name, tgblas_view *v,
                                           int32_t role) {
    if (v->fault) tgblas_refuse_bad_view(call, name, v);
    tgblas_view storage;
    const tgblas_view *held =
        v->flags & TGBLAS_BANDED ? (storage = tgblas_storage_of(*v), &storage) : v;
    const tgblas_extent extent = tgblas_extent_of(held);
    tgblas_check_memory(call, name, held, extent, role & TGBLAS_HOST_MEMORY);
    if (v->flags & TGBLAS_FLATTENED) tgblas_check_flattening(call, name, v);
    if (tgblas_is_in_steps(call)) tgblas_record_view(call, name, v, role);
    tgblas_check_form(call, name, v, role);
    if (tgblas_output_count(call) && !(role & TGBLAS_UNBATCHED) && v->count != 1 &&
        v->count != call->count)
        TGBLAS_REFUSE(call, "%s is a batch of %" PRId64 ", but %s has room for %" PRId64, name,
                      v->count, tgblas_outputs_of(call)->name, call->count);
    for (size_t i = 0; i < tgblas_output_count(call); i++) {
        const tgblas_listed_output *listed = &tgblas_outputs_of(call)[i];
        const tgblas_view *output = listed->view;
        if (tgblas_extents_meet(listed->extent, extent) &&
            !(role & TGBLAS_IN_PLACE && tgblas_is_identical(output, v)) &&
            tgblas_may_overlap(output, held))
            TGBLAS_REFUSE(call,
                          "the output %s (" TGBLAS_SHAPE_FORMAT
                          ") overlaps %s (" TGBLAS_SHAPE_FORMAT ")%s",
                          listed->name, output->rows, output->cols, name, v->rows, v->cols,
                          role & TGBLAS_IN_PLACE ? " without being the identical view" : "");
    }
    if (v->count == 1) v->batch_stride = 0; /* shared by the whole batch */
    return extent;
}

static inline void tgblas_output(tgblas_call *call, const char *name, tgblas_view *v,
                                 int32_t role) {
    if (!tgblas_output_count(call)) call->count = v->count;
    const tgblas_extent extent = tgblas_input(call, name, v, role);
    if (tgblas_is_on_host(v)) tgblas_will_return_result(call);
    if (v->flags & TGBLAS_READ_ONLY) TGBLAS_REFUSE(call, "the output %s is read-only", name);
    if (v->flags & TGBLAS_CONJUGATED) TGBLAS_REFUSE(call, "the output %s is conjugated", name);
    if (!(role & TGBLAS_UNBATCHED) && v->count != call->count)
        TGBLAS_REFUSE(call, "%s is a batch of %" PRId64 ", but %s is a batch of %" PRId64,
                      tgblas_outputs_of(call)->name, call->count, name, v->count);
    if (tgblas_ok(call) && tgblas_may_repeat(v))
        TGBLAS_REFUSE(
            call,
            "the output %s overlaps itself: %" PRId64 " of " TGBLAS_SHAPE_FORMAT
            " with steps %" PRId64 " down, %" PRId64 " across and %" PRId64 " to the next",
            name, v->count, v->rows, v->cols, v->row_stride, v->col_stride, v->batch_stride);
    if (!tgblas_ok(call)) return;
    if (v->data) tgblas_forget_factor(call->ctx, v->memory);
    tgblas_listed_output *listed =
        (tgblas_listed_output *)tgblas_push(call, &call->ctx->outputs, sizeof *listed);
    if (!listed) return;
    listed->name = name;
    listed->view = v;
    listed->extent.begin = extent.begin;
    listed->extent.end = extent.end;
}

/* A vector becomes a batch of 1x1 matrices. */
static inline void tgblas_take_one_by_one(tgblas_view *v) {
    if (v->fault || v->flags & TGBLAS_BANDED || v->count != 1 || !tgblas_is_vector(v)) return;
    *v = tgblas_as_column(*v);
    v->count = v->rows;
    v->batch_stride = v->row_stride;
    v->rows = 1;
}

TGBLAS_COLD void tgblas_need_one_each(tgblas_call *call, const char *name, tgblas_view *v) {
    const int64_t elements = v->rows * v->cols * v->count;
    tgblas_take_one_by_one(v);
    if (elements != call->count && call->count == 1)
        TGBLAS_REFUSE(call, "%s must have one element, but it has %" PRId64, name, elements);
    if (elements != call->count)
        TGBLAS_REFUSE(call,
                      "%s must have one element, or one for each of the %" PRId64
                      " matrices, but it has %" PRId64,
                      name, call->count, elements);
    if (elements && v->count != call->count)
        TGBLAS_REFUSE(call, "%s must be a vector or a batch of 1x1, but it is " TGBLAS_SHAPE_FORMAT,
                      name, v->rows, v->cols);
}

TGBLAS_NOINLINE void tgblas_device_scalar_input(tgblas_call *call, const char *name,
                                                tgblas_view *v) {
    tgblas_input(call, name, v, TGBLAS_UNBATCHED);
    if (v->rows * v->cols * v->count != 1) tgblas_need_one_each(call, name, v);
}

static inline void tgblas_scalar_input(tgblas_call *call, const char *name, tgblas_coefficient *c) {
    if (tgblas_is_on_host(&c->view))
        tgblas_record_argument(call, name, &c->value, sizeof c->value);
    else
        tgblas_device_scalar_input(call, name, &c->view);
}

static inline void tgblas_scalar_inputs(tgblas_call *call, tgblas_coefficient *alpha,
                                        tgblas_coefficient *beta) {
    tgblas_scalar_input(call, "alpha", alpha);
    tgblas_scalar_input(call, "beta", beta);
}

/* Ends the message for two shapes that do not fit. */
static inline const char *tgblas_sizing_advice(const tgblas_view *a, const tgblas_view *b) {
    return (a->flags | b->flags) & TGBLAS_NO_SIZE ? "; give the empty array a size with blas_resize"
                                                  : "";
}

/* "A is 2x3, so B needs 3 rows, but it is 2x2" */
static inline void tgblas_need(tgblas_call *call, const char *name, const tgblas_view *v,
                               int64_t has, int64_t needs, const char *what, const char *cause,
                               const tgblas_view *c) {
    if (has != needs)
        TGBLAS_REFUSE(call,
                      "%s is " TGBLAS_SHAPE_FORMAT ", so %s needs %" PRId64
                      " %s%s, but it is " TGBLAS_SHAPE_FORMAT "%s",
                      cause, c->rows, c->cols, name, needs, what, needs == 1 ? "" : "s", v->rows,
                      v->cols, tgblas_sizing_advice(v, c));
}

static inline void tgblas_need_length(tgblas_call *call, const char *name, const tgblas_view *x,
                                      int64_t needs, const char *cause, const tgblas_view *c) {
    if (x->rows != needs)
        TGBLAS_REFUSE(call,
                      "%s is " TGBLAS_SHAPE_FORMAT ", so %s needs %" PRId64
                      " element%s, but it has %" PRId64 "%s",
                      cause, c->rows, c->cols, name, needs, needs == 1 ? "" : "s", x->rows,
                      tgblas_sizing_advice(x, c));
}

static inline void tgblas_need_same_length(tgblas_call *call, const char *name,
                                           const tgblas_view *x, const char *other,
                                           const tgblas_view *y) {
    if (x->rows != y->rows)
        TGBLAS_REFUSE(call, "%s has length %" PRId64 ", but %s has length %" PRId64 "%s", name,
                      x->rows, other, y->rows, tgblas_sizing_advice(x, y));
}

/* These name the operands after the routine's variables. `axis` is rows or cols. */
#define TGBLAS_NEED_ROWS(call, v, cause, axis)                                                     \
    tgblas_need(call, #v, &(v), (v).rows, (cause).axis, "row", #cause, &(cause))
#define TGBLAS_NEED_COLS(call, v, cause, axis)                                                     \
    tgblas_need(call, #v, &(v), (v).cols, (cause).axis, "column", #cause, &(cause))
#define TGBLAS_NEED_SHAPE(call, v, cause)                                                          \
    (TGBLAS_NEED_ROWS(call, v, cause, rows), TGBLAS_NEED_COLS(call, v, cause, cols))
#define TGBLAS_NEED_LENGTH(call, x, cause, axis)                                                   \
    tgblas_need_length(call, #x, &(x), (cause).axis, #cause, &(cause))
#define TGBLAS_NEED_SAME_LENGTH(call, x, y) tgblas_need_same_length(call, #x, &(x), #y, &(y))

static inline void tgblas_check_side_flag(tgblas_call *call, cublasSideMode_t side) {
    TGBLAS_RECORD_INTEGERS(call, "side", side);
    if (side != CUBLAS_SIDE_LEFT && side != CUBLAS_SIDE_RIGHT)
        TGBLAS_REFUSE(call, "side is %d, but it must be CUBLAS_SIDE_LEFT or CUBLAS_SIDE_RIGHT",
                      (int)side);
}

/* The square A multiplies B from that side. */
TGBLAS_NOINLINE void tgblas_need_on_side(tgblas_call *call, cublasSideMode_t side,
                                         const tgblas_view *A, const tgblas_view *B) {
    tgblas_check_side_flag(call, side);
    const bool left = side == CUBLAS_SIDE_LEFT;
    tgblas_need(call, "B", B, left ? B->rows : B->cols, A->rows, left ? "row" : "column", "A", A);
}

/* Whether the checks passed and there is an element to compute. */
static inline bool tgblas_has_elements(const tgblas_call *call) {
    return tgblas_ok(call) && !tgblas_is_empty(tgblas_outputs_of(call)->view);
}

#endif
