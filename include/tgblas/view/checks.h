/* The run-time checks of a checked call's operands, written once for all types.
 *
 * A call passes its outputs to tgblas_output, and then its inputs to tgblas_input and its scalars
 * to tgblas_scalar_input. The order matters: the first output fixes the batch count, and each later
 * operand is tested for overlap with the outputs. shapes.h then compares the operands' shapes. */
#ifndef TGBLAS_VIEW_CHECKS_H
#define TGBLAS_VIEW_CHECKS_H

#include "bounds.h"
#include "coefficient.h"
#include "overlap.h"
#include "shapes.h"

/* The `role` of an operand: what the call requires of it and allows it. Combine these with |. */
enum {
    TGBLAS_MATRIX = 0,
    TGBLAS_VECTOR = 1, /* one row or one column; becomes n x 1 */
    TGBLAS_SQUARE = 2,
    /* Or Hermitian: square. Without a triangle flag the lower triangle is used, or the upper one if
     * the operand is a band with superdiagonals only. */
    TGBLAS_SYMMETRIC = 4,
    TGBLAS_TRIANGULAR = 8,     /* square, with blas_lower or blas_upper */
    TGBLAS_IN_PLACE = 16,      /* may be identical to an output */
    TGBLAS_UNBATCHED = 32,     /* need not have the call's batch count */
    TGBLAS_HOST_MEMORY = 64,   /* the host side of a transfer */
    TGBLAS_ANY_TRIANGLE = 128, /* may have a triangle flag, and need not be square */
    TGBLAS_MAY_BE_BANDED = 256,
    TGBLAS_OPTIONAL = 1 << 12 /* an array with no size means "absent" */
};

/* An entry in the context's list of the call's outputs. */
typedef struct {
    const char *name;
    const tgblas_view *view;
    tgblas_extent extent;
} tgblas_output_entry;

static inline const tgblas_output_entry *tgblas_outputs_of(const tgblas_call *call) {
    return (const tgblas_output_entry *)call->ctx->outputs.items;
}

static inline size_t tgblas_output_count(const tgblas_call *call) {
    return tgblas_ok(call) ? call->ctx->outputs.count : 0;
}

/* Fails the call with the reason that an invalid view carries; see tgblas_bad_view. */
TGBLAS_COLD void tgblas_refuse_bad_view(tgblas_call *call, const char *name, const tgblas_view *v) {
    const int64_t numbers[] = {v->row_stride, v->col_stride, v->batch_stride};
    char reason[200] = "";
    size_t used = 0, filled = 0;
    for (const char *c = v->error; *c; c++) {
        if (*c != '#')
            reason[used++] = *c;
        else if (filled < 3)
            used += (size_t)snprintf(reason + used, sizeof reason - used, "%" PRId64,
                                     numbers[filled++]);
    }
    TGBLAS_REFUSE(call, "%s is a bad view: %s", name, reason);
}

/* Checks a view's flags and shape against its role. A vector becomes a column, and a symmetric
 * matrix gets a triangle flag. */
static inline void tgblas_check_role(tgblas_call *call, const char *name, tgblas_view *v,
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
                      "; blas_flat views a whole array as one, and blas_cols as a batch of them",
                      name, v->rows, v->cols);
    if (v->cols != 1) *v = tgblas_as_column(*v);
}

/* Rejects a mix of matrices flattened by rows and by columns, whose elements would not
 * correspond. */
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

TGBLAS_COLD void tgblas_refuse_batch_counts(tgblas_call *call, const char *name,
                                            const tgblas_view *v) {
    if (!tgblas_ok(call)) return;
    const tgblas_output_entry *first = tgblas_outputs_of(call);
    TGBLAS_REFUSE(call, "%s is a batch of %" PRId64 ", but %s is a batch of %" PRId64 "%s", name,
                  v->count, first->name, call->count, tgblas_sizing_advice(v, first->view));
}

/* Records an operand for the graph whose callback is running; see context/recording.h. */
TGBLAS_NOINLINE void tgblas_record_view(tgblas_call *call, const char *name, const tgblas_view *v,
                                        int32_t role) {
    if (v->flags & TGBLAS_NO_SIZE && !(role & TGBLAS_OPTIONAL)) tgblas_using_unsized_array(call);
    TGBLAS_RECORD_INTEGERS(call, name, tgblas_as_integer(v->data), v->rows, v->cols, v->count,
                           v->row_stride, v->col_stride, v->batch_stride, v->type,
                           v->flags & ~(TGBLAS_READ_ONLY | TGBLAS_IS_1D | TGBLAS_NO_SIZE),
                           v->tgblas_below, v->tgblas_above);
}

/* Checks an input's memory, role and batch count, and that it overlaps no output. `name` is for
 * messages. *v is normalised as tgblas_check_role says, and a single matrix gets batch stride 0.
 * Returns the view's extent. */
TGBLAS_NOINLINE tgblas_extent tgblas_input(tgblas_call *call, const char *name, tgblas_view *v,
                                           int32_t role) {
    if (v->error) tgblas_refuse_bad_view(call, name, v);
    tgblas_view storage;
    const tgblas_view *stored =
        v->flags & TGBLAS_BANDED ? (storage = tgblas_storage_of(*v), &storage) : v;
    const tgblas_extent extent = tgblas_extent_of(stored);
    tgblas_check_memory(call, name, stored, extent, role & TGBLAS_HOST_MEMORY);
    if (v->flags & TGBLAS_FLATTENED) tgblas_check_flattening(call, name, v);
    if (tgblas_is_in_graph_callback(call)) tgblas_record_view(call, name, v, role);
    tgblas_check_role(call, name, v, role);
    if (tgblas_output_count(call) && !(role & TGBLAS_UNBATCHED) && v->count != 1 &&
        v->count != call->count)
        tgblas_refuse_batch_counts(call, name, v);
    for (size_t i = 0; i < tgblas_output_count(call); i++) {
        const tgblas_output_entry *entry = &tgblas_outputs_of(call)[i];
        const tgblas_view *output = entry->view;
        if (tgblas_extents_intersect(entry->extent, extent) &&
            !(role & TGBLAS_IN_PLACE && tgblas_is_identical(output, v)) &&
            tgblas_may_overlap(output, stored))
            TGBLAS_REFUSE(call,
                          "the output %s (" TGBLAS_SHAPE_FORMAT
                          ") overlaps %s (" TGBLAS_SHAPE_FORMAT ")%s",
                          entry->name, output->rows, output->cols, name, v->rows, v->cols,
                          role & TGBLAS_IN_PLACE ? " without being the identical view" : "");
    }
    if (v->count == 1) v->batch_stride = 0; /* broadcast over the batch */
    return extent;
}

/* Checks an output as tgblas_input does, and also that it is writable and does not overlap itself.
 * The context keeps the pointer `v` until the call ends. */
static inline void tgblas_output(tgblas_call *call, const char *name, tgblas_view *v,
                                 int32_t role) {
    if (!tgblas_output_count(call)) call->count = v->count;
    const tgblas_extent extent = tgblas_input(call, name, v, role);
    if (tgblas_is_on_host(v)) tgblas_will_return_result(call);
    if (v->flags & TGBLAS_READ_ONLY) TGBLAS_REFUSE(call, "the output %s is read-only", name);
    if (v->flags & TGBLAS_CONJUGATED) TGBLAS_REFUSE(call, "the output %s is conjugated", name);
    if (!(role & TGBLAS_UNBATCHED) && v->count != call->count)
        tgblas_refuse_batch_counts(call, name, v);
    if (tgblas_ok(call) && tgblas_may_repeat(v))
        TGBLAS_REFUSE(
            call,
            "the output %s overlaps itself: %" PRId64 " of " TGBLAS_SHAPE_FORMAT
            " with strides %" PRId64 " down, %" PRId64 " across and %" PRId64 " to the next",
            name, v->count, v->rows, v->cols, v->row_stride, v->col_stride, v->batch_stride);
    if (!tgblas_ok(call)) return;
    if (v->data) tgblas_forget_factor(call->ctx, v->memory);
    tgblas_output_entry *entry =
        (tgblas_output_entry *)tgblas_push(call, &call->ctx->outputs, sizeof *entry);
    if (!entry) return;
    entry->name = name;
    entry->view = v;
    entry->extent.begin = extent.begin;
    entry->extent.end = extent.end;
}

/* Turns a vector of n elements into a batch of n 1x1 matrices. Any other view is left as it is. */
static inline void tgblas_view_as_scalar_batch(tgblas_view *v) {
    if (v->error || v->flags & TGBLAS_BANDED || v->count != 1 || !tgblas_is_vector(v)) return;
    *v = tgblas_as_column(*v);
    v->count = v->rows;
    v->batch_stride = v->row_stride;
    v->rows = 1;
}

/* Requires one element for each matrix of the batch, and makes *v a batch of 1x1 matrices. */
TGBLAS_COLD void tgblas_need_one_per_matrix(tgblas_call *call, const char *name, tgblas_view *v) {
    const int64_t elements = v->rows * v->cols * v->count;
    tgblas_view_as_scalar_batch(v);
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
    if (v->rows * v->cols * v->count != 1) tgblas_need_one_per_matrix(call, name, v);
}

/* Checks a scalar such as alpha: a value, one device element, or one element for each matrix. */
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

/* Whether the checks have passed and the first output has an element to compute. */
static inline bool tgblas_has_elements(const tgblas_call *call) {
    return tgblas_ok(call) && !tgblas_is_empty(tgblas_outputs_of(call)->view);
}

#endif
