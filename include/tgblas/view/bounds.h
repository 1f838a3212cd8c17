/* Whether a view's elements lie in memory that the call may use. */
#ifndef TGBLAS_VIEW_BOUNDS_H
#define TGBLAS_VIEW_BOUNDS_H

#include "coefficient.h"
#include "overlap.h"

#define TGBLAS_SHAPE_FORMAT "%" PRId64 "x%" PRId64

/* `what` holds `bytes`, and the view goes beyond them. */
TGBLAS_COLD void tgblas_refuse_overrun(tgblas_call *call, const char *name, const tgblas_view *v,
                                       const char *what, uint64_t bytes) {
    char batch[80] = "";
    if (v->count != 1)
        (void)snprintf(batch, sizeof batch, ", %" PRId64 " times with batch stride %" PRId64,
                       v->count, v->batch_stride);
    TGBLAS_REFUSE(call,
                  "%s (" TGBLAS_SHAPE_FORMAT " with strides %" PRId64 " and %" PRId64
                  "%s) runs out of its %s of %" PRIu64
                  " elements; make the view smaller, or the %s larger",
                  name, v->rows, v->cols, v->row_stride, v->col_stride, batch, what,
                  bytes / (uint64_t)tgblas_size_of(v->type), what);
}

static inline bool tgblas_lies_within(tgblas_extent extent, const tgblas_allocation *block) {
    return extent.begin >= (uintptr_t)block->data &&
           extent.end <= (uintptr_t)block->data + block->bytes;
}

TGBLAS_COLD void tgblas_refuse_unreachable(tgblas_call *call, const char *name,
                                           const tgblas_view *v) {
    const tgblas_extent extent = tgblas_extent_of(v);
    TGBLAS_REFUSE(call,
                  "%s, from %p to %p, has been freed or is not memory that the device can reach; "
                  "upload host data to an array first, and take .data again after a resize",
                  name, (void *)extent.begin, (void *)extent.end);
}

/* For a view that meets a block without lying in it. The block may fall in a gap between the view's
 * elements, so only the first element and the two ends count. */
TGBLAS_COLD void tgblas_check_ends(tgblas_call *call, const char *name, const tgblas_view *v) {
    const tgblas_extent extent = tgblas_extent_of(v);
    const uintptr_t places[] = {(uintptr_t)v->data, extent.begin, extent.end - 1};
    for (int32_t i = 0; i < TGBLAS_COUNT_OF(places); i++) {
        const tgblas_allocation *block = tgblas_allocation_at(call->ctx, places[i]);
        if (block && tgblas_is_user_allocation(block))
            tgblas_refuse_overrun(call, name, v,
                                  block->purpose == TGBLAS_FOR_ARRAY ? "array" : "pinned block",
                                  block->bytes);
        else if (block) /* a freed array's memory, in the cache or reused as scratch */
            tgblas_refuse_unreachable(call, name, v);
    }
}

static inline void tgblas_check_plain_pointer(tgblas_call *call, const char *name,
                                              const tgblas_view *v, tgblas_extent extent) {
    if (!tgblas_is_aligned(v->data, tgblas_size_of(v->type)))
        TGBLAS_REFUSE(call,
                      "%s is at %p, but the device needs its elements aligned to %" PRId64 " bytes",
                      name, v->data, tgblas_size_of(v->type));
    tgblas_allocation *block = tgblas_allocation_in_range(call->ctx, extent.begin, extent.end);
    if (block && tgblas_is_user_allocation(block) && tgblas_lies_within(extent, block)) {
        tgblas_using_allocation(call, block);
        return;
    }
    if (block) tgblas_check_ends(call, name, v);
    if (!tgblas_device_reaches(&call->ctx->device, extent.begin, extent.end))
        tgblas_refuse_unreachable(call, name, v);
}

/* A result's host pointer, or the host view of a transfer. */
TGBLAS_NOINLINE void tgblas_check_host_memory(tgblas_call *call, const char *name,
                                              const tgblas_view *v, tgblas_extent extent) {
    if (v->memory.owner) TGBLAS_REFUSE(call, "%s must be host memory, but it is an array", name);
    const tgblas_allocation *block = tgblas_allocation_at(call->ctx, (uintptr_t)v->data);
    if (!block) return;
    if (block->purpose == TGBLAS_FOR_ARRAY && tgblas_is_on_host(v))
        TGBLAS_REFUSE(call,
                      "%s points into an array, but a pointer must be to host memory; pass the "
                      "array itself, or a view such as blas_vector(p, 1, 1)",
                      name);
    if (!tgblas_is_user_allocation(block))
        TGBLAS_REFUSE(call, "%s points into an array that has been freed; pass host memory", name);
    if (!tgblas_lies_within(extent, block)) tgblas_check_ends(call, name, v);
}

static inline void tgblas_check_memory(tgblas_call *call, const char *name, const tgblas_view *v,
                                       tgblas_extent extent, bool is_on_host) {
    if (!v->data && v->memory.owner != call->ctx) return; /* an empty array suits any context */
    tgblas_check_allocation_handle(call, name, v->memory);
    if (!tgblas_ok(call) || extent.begin == extent.end) return;
    if (!v->memory.owner && tgblas_known_end(v) && extent.end > tgblas_known_end(v))
        tgblas_refuse_overrun(
            call, name, v, "buffer",
            tgblas_known_end(v) > extent.begin ? tgblas_known_end(v) - extent.begin : 0);
    if (is_on_host) {
        tgblas_check_host_memory(call, name, v, extent);
    } else if (!v->memory.owner) {
        tgblas_check_plain_pointer(call, name, v, extent);
    } else {
        const tgblas_allocation *block = &call->ctx->allocations[v->memory.slot];
        if (!tgblas_lies_within(extent, block))
            tgblas_refuse_overrun(call, name, v, "array", block->bytes);
    }
}

#endif
