/* Views of scratch memory, which last until the call ends. */
#ifndef TGBLAS_VIEW_WORKSPACE_H
#define TGBLAS_VIEW_WORKSPACE_H

#include "view.h"

/* Tight column-major matrices. */
TGBLAS_COLD tgblas_view tgblas_temporary(tgblas_call *call, tgblas_type type, int64_t rows,
                                         int64_t cols, int64_t count) {
    void *data = tgblas_workspace(call, (size_t)(rows * cols * count * tgblas_size_of(type)));
    const tgblas_view view = {
        data, rows, cols, count, 1, tgblas_max(rows, 1), rows * cols, {NULL, 0, 0},
        NULL, type, 0,    0,     0};
    return view;
}

/* Room for `count` matrices like v's, with its triangle. */
static inline tgblas_view tgblas_temporary_like(tgblas_call *call, const tgblas_view *v,
                                                int64_t count) {
    tgblas_view room = tgblas_temporary(call, v->type, v->rows, v->cols, count);
    room.flags = v->flags & (TGBLAS_TRIANGLE | TGBLAS_UNIT);
    return room;
}

/* A faster route is not worth failing for, so it asks first. */
TGBLAS_COLD bool tgblas_can_hold_copy_of(const tgblas_call *call, const tgblas_view *v) {
    const size_t bytes = tgblas_bytes_of(v);
    return tgblas_reserve_workspace(call->ctx, &bytes, 1);
}

/* Gives up a route that was declined: all temporaries, and so all stand-ins. */
static inline void tgblas_back_out(tgblas_call *call) {
    call->ctx->workspace.in_use = call->ctx->staged_outputs.count = 0;
}

#endif
