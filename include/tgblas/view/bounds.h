/* Run-time bounds checks: whether a view's elements lie in memory that the call may use. */
#ifndef TGBLAS_VIEW_BOUNDS_H
#define TGBLAS_VIEW_BOUNDS_H

#include "coefficient.h"
#include "overlap.h"

#define TGBLAS_SHAPE_FORMAT "%" PRId64 "x%" PRId64

/* Fails the call because the view runs past the `bytes` of its `what`, such as its "array". */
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

static inline bool tgblas_lies_within(tgblas_extent extent, const tgblas_allocation *allocation) {
    return extent.begin >= (uintptr_t)allocation->data &&
           extent.end <= (uintptr_t)allocation->data + allocation->bytes;
}

TGBLAS_COLD void tgblas_refuse_unreachable(tgblas_call *call, const char *name,
                                           const tgblas_view *v) {
    const tgblas_extent extent = tgblas_extent_of(v);
    TGBLAS_REFUSE(call,
                  "%s, from %p to %p, has been freed or is not memory that the device can reach; "
                  "upload host data to an array first, and take .data again after a resize",
                  name, (void *)extent.begin, (void *)extent.end);
}

/* For a view whose extent overlaps an allocation without lying inside it. The allocation may fall
 * in a gap between the view's elements, so only element 0 and the two ends of the extent are
 * tested. */
TGBLAS_COLD void tgblas_check_ends(tgblas_call *call, const char *name, const tgblas_view *v) {
    const tgblas_extent extent = tgblas_extent_of(v);
    const uintptr_t probes[] = {(uintptr_t)v->data, extent.begin, extent.end - 1};
    for (int32_t i = 0; i < TGBLAS_COUNT_OF(probes); i++) {
        const tgblas_allocation *allocation = tgblas_allocation_at(call->ctx, probes[i]);
        if (allocation && tgblas_is_user_allocation(allocation))
            tgblas_refuse_overrun(
                call, name, v, allocation->purpose == TGBLAS_FOR_ARRAY ? "array" : "pinned buffer",
                allocation->bytes);
        else if (allocation) /* a freed array's memory, now cached or used as workspace */
            tgblas_refuse_unreachable(call, name, v);
    }
}

/* Checks a view of a raw device pointer: its alignment, then its bounds if it points into one of
 * the context's allocations, or else that the device can access it. */
static inline void tgblas_check_plain_pointer(tgblas_call *call, const char *name,
                                              const tgblas_view *v, tgblas_extent extent) {
    if (!tgblas_is_aligned(v->data, tgblas_size_of(v->type)))
        TGBLAS_REFUSE(call,
                      "%s is at %p, but the device needs its elements aligned to %" PRId64 " bytes",
                      name, v->data, tgblas_size_of(v->type));
    tgblas_allocation *allocation = tgblas_allocation_in_range(call->ctx, extent.begin, extent.end);
    if (allocation && tgblas_is_user_allocation(allocation) &&
        tgblas_lies_within(extent, allocation)) {
        tgblas_using_allocation(call, allocation);
        return;
    }
    if (allocation) tgblas_check_ends(call, name, v);
    if (!tgblas_device_can_access(&call->ctx->device, extent.begin, extent.end))
        tgblas_refuse_unreachable(call, name, v);
}

/* Checks the host pointer of a result, or the host view of a transfer. */
TGBLAS_NOINLINE void tgblas_check_host_memory(tgblas_call *call, const char *name,
                                              const tgblas_view *v, tgblas_extent extent) {
    if (v->memory.owner) TGBLAS_REFUSE(call, "%s must be host memory, but it is an array", name);
    const tgblas_allocation *allocation = tgblas_allocation_at(call->ctx, (uintptr_t)v->data);
    if (!allocation) return;
    if (allocation->purpose == TGBLAS_FOR_ARRAY && tgblas_is_on_host(v))
        TGBLAS_REFUSE(call,
                      "%s points into an array, but a pointer must be to host memory; pass the "
                      "array itself, or a view such as blas_vector(p, 1, 1)",
                      name);
    if (!tgblas_is_user_allocation(allocation))
        TGBLAS_REFUSE(call, "%s points into an array that has been freed; pass host memory", name);
    if (!tgblas_lies_within(extent, allocation)) tgblas_check_ends(call, name, v);
}

/* Fails the call if the view is stale, out of bounds or in the wrong memory space. */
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
        const tgblas_allocation *allocation = &call->ctx->allocations[v->memory.slot];
        if (!tgblas_lies_within(extent, allocation))
            tgblas_refuse_overrun(call, name, v, "array", allocation->bytes);
    }
}

#endif
