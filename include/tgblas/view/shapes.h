/* Run-time checks that the shapes of a call's operands match. */
#ifndef TGBLAS_VIEW_SHAPES_H
#define TGBLAS_VIEW_SHAPES_H

#include "bounds.h"

/* A hint to append to the message about two shapes that do not match. */
static inline const char *tgblas_sizing_advice(const tgblas_view *a, const tgblas_view *b) {
    return (a->flags | b->flags) & TGBLAS_NO_SIZE ? "; give the empty array a size with blas_resize"
                                                  : "";
}

/* Fails the call unless has == needs. The message is "<cause> is <c's shape>, so <name> needs
 * <needs> <what>s, but it is <v's shape>", as in "A is 2x3, so B needs 3 rows, but it is 2x2". */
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

/* The macros take the names in the message from the variables. `axis` is rows or cols: for example,
 * TGBLAS_NEED_ROWS(call, B, A, cols) requires B.rows == A.cols. */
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

/* Requires that the square A can multiply B from the given side. */
TGBLAS_NOINLINE void tgblas_need_on_side(tgblas_call *call, cublasSideMode_t side,
                                         const tgblas_view *A, const tgblas_view *B) {
    tgblas_check_side_flag(call, side);
    const bool left = side == CUBLAS_SIDE_LEFT;
    tgblas_need(call, "B", B, left ? B->rows : B->cols, A->rows, left ? "row" : "column", "A", A);
}

#endif
