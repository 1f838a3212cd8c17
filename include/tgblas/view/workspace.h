/* Temporary matrices, in the context's workspace. They last until the call ends, or until the
 * workspace is released to an earlier mark. */
#ifndef TGBLAS_VIEW_WORKSPACE_H
#define TGBLAS_VIEW_WORKSPACE_H

#include "view.h"

/* Contiguous column-major matrices. If there is no memory for them, the call fails. */
TGBLAS_COLD tgblas_view tgblas_temporary(tgblas_call *call, tgblas_type type, int64_t rows,
                                         int64_t cols, int64_t count) {
    void *data = tgblas_workspace(call, (size_t)(rows * cols * count * tgblas_size_of(type)));
    const tgblas_view view = {
        data, rows, cols, count, 1, tgblas_max(rows, 1), rows * cols, {NULL, 0, 0},
        NULL, type, 0,    0,     0};
    return view;
}

/* `count` temporaries of v's shape and type, with its triangle flags. */
static inline tgblas_view tgblas_temporary_like(tgblas_call *call, const tgblas_view *v,
                                                int64_t count) {
    tgblas_view like = tgblas_temporary(call, v->type, v->rows, v->cols, count);
    like.flags = v->flags & (TGBLAS_TRIANGLE | TGBLAS_UNIT);
    return like;
}

/* Reserves workspace for a copy of v, for a path that only saves time. False is not a failure. */
TGBLAS_COLD bool tgblas_can_hold_copy_of(const tgblas_call *call, const tgblas_view *v) {
    const size_t bytes = tgblas_bytes_of(v);
    return tgblas_reserve_workspace(call->ctx, &bytes, 1);
}

typedef struct {
    size_t temporaries, staged_outputs;
} tgblas_workspace_mark;

static inline tgblas_workspace_mark tgblas_mark_workspace(const tgblas_call *call) {
    const tgblas_workspace_mark mark = {call->ctx->workspace.in_use,
                                        call->ctx->staged_outputs.count};
    return mark;
}

/* Makes the temporaries taken since the mark available again. Staging buffers among them are
 * dropped without being copied to their outputs. */
static inline void tgblas_release_workspace(const tgblas_call *call, tgblas_workspace_mark mark) {
    call->ctx->workspace.in_use = mark.temporaries;
    call->ctx->staged_outputs.count =
        (size_t)tgblas_min((int64_t)mark.staged_outputs, (int64_t)call->ctx->staged_outputs.count);
}

#endif
