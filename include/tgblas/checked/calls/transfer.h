/* Moving views between the host and the device, with any strides on either side.
 *
 * Only a dense block crosses over. A host view with gaps is gathered on the host, and one whose
 * order differs from the device view's is rearranged on the device, which is faster at it. */
#ifndef TGBLAS_CHECKED_CALLS_TRANSFER_H
#define TGBLAS_CHECKED_CALLS_TRANSFER_H

#include "../../context/pinned.h"
#include "../steps/steps.h"

/* Whether the view covers one run of memory once, in whatever order. */
static inline bool tgblas_is_dense(const tgblas_view *v) {
    tgblas_operand pair[2];
    tgblas_iteration_space s;
    tgblas_iterate_over(&s, pair, v, v);
    return tgblas_is_contiguous_space(&s);
}

/* The same bits, from host memory to host memory. */
static inline void tgblas_copy_on_host(const tgblas_view *from, const tgblas_view *to) {
    tgblas_operand pair[2];
    tgblas_iteration_space s;
    tgblas_iterate_over(&s, pair, to, from);
    const int64_t step_to = s.of[TGBLAS_DST].stride[0], step_from = s.of[TGBLAS_SRC].stride[0];
    const int64_t run = step_to == 1 && step_from == 1 ? s.size[0] : 1;
    for (int64_t line = 0; line < s.size[1] * s.size[2]; line++) {
        const void *target = tgblas_line_start(&s, TGBLAS_DST, line),
                   *source = tgblas_line_start(&s, TGBLAS_SRC, line);
        for (int64_t i = 0; i < s.size[0]; i += run)
            memcpy(tgblas_at(to->type, target, i * step_to),
                   tgblas_at(to->type, source, i * step_from),
                   (size_t)(run * tgblas_size_of(to->type)));
    }
}

typedef struct {
    bool put, waits;
} tgblas_crossing;

static inline void tgblas_move_block(tgblas_call *call, tgblas_crossing how, void *to,
                                     const void *from, size_t bytes) {
    if (how.waits)
        tgblas_transfer_bytes(call, how.put, to, from, bytes);
    else
        tgblas_copy_bytes(call, to, from, bytes);
}

/* `host` is dense. */
static inline void tgblas_cross(tgblas_call *call, tgblas_crossing how, const tgblas_view *device,
                                const tgblas_view *host) {
    const size_t bytes = tgblas_bytes_of(host);
    tgblas_operand pair[2];
    tgblas_iteration_space s;
    tgblas_iterate_over(&s, pair, how.put ? device : host, how.put ? host : device);
    if (tgblas_is_contiguous_space(&s) && !((device->flags | host->flags) & TGBLAS_CONJUGATED)) {
        tgblas_move_block(call, how, s.of[TGBLAS_DST].data, s.of[TGBLAS_SRC].data, bytes);
        return;
    }
    void *block = (void *)tgblas_extent_of(host).begin, *scratch = tgblas_workspace(call, bytes);
    if (!scratch) return;
    tgblas_view mirror = *host;
    mirror.data = (char *)scratch + ((char *)host->data - (char *)block);
    if (how.put) {
        tgblas_move_block(call, how, scratch, block, bytes);
        tgblas_copy_view(call, &mirror, device);
    } else {
        tgblas_copy_view(call, device, &mirror);
        tgblas_move_block(call, how, block, scratch, bytes);
    }
}

static inline void tgblas_cross_with_gaps(tgblas_call *call, tgblas_crossing how,
                                          const tgblas_view *device, const tgblas_view *host) {
    void *buffer = tgblas_host_buffer(call, tgblas_bytes_of(host));
    if (!buffer) return;
    const blas_order order = tgblas_abs(host->col_stride) < tgblas_abs(host->row_stride)
                                 ? BLAS_ROW_MAJOR
                                 : BLAS_COL_MAJOR;
    tgblas_view dense =
        tgblas_batch(tgblas_matrix(host->type, (uintptr_t)buffer, order, host->rows, host->cols, 0),
                     host->count, host->rows * host->cols);
    dense.flags = host->flags;
    if (how.put) tgblas_copy_on_host(host, &dense);
    tgblas_cross(call, how, device, &dense);
    if (!how.put && tgblas_ok(call)) tgblas_copy_on_host(&dense, host);
    free(buffer);
}

static inline void tgblas_start_transfer(tgblas_call *call, tgblas_caller caller, const char *name,
                                         bool put, tgblas_view *device, tgblas_view *host) {
    tgblas_start(call, caller, name, device->type);
    const bool vectors = tgblas_is_vector(device) && tgblas_is_vector(host);
    const int32_t role = vectors ? TGBLAS_VECTOR : TGBLAS_MATRIX;
    if (put) {
        tgblas_output(call, "the device view", device, role);
        tgblas_input(call, "the host view", host, role | TGBLAS_HOST_MEMORY);
    } else {
        tgblas_output(call, "the host view", host, role | TGBLAS_HOST_MEMORY);
        tgblas_input(call, "the device view", device, role);
    }
    if (vectors) tgblas_need_same_length(call, "the device view", device, "the host view", host);
    if (device->rows != host->rows || device->cols != host->cols)
        TGBLAS_REFUSE(call,
                      "the device view is " TGBLAS_SHAPE_FORMAT
                      ", but the host view is " TGBLAS_SHAPE_FORMAT,
                      device->rows, device->cols, host->rows, host->cols);
}

/* The device itself reads and writes pinned memory with gaps, so it must be aligned too. */
static inline void tgblas_need_pinned(tgblas_call *call, const tgblas_view *host) {
    const tgblas_extent extent = tgblas_extent_of(host);
    if (tgblas_ok(call) && !tgblas_is_pinned(call->ctx, extent.begin, extent.end))
        TGBLAS_REFUSE(call, "the host view must lie in pinned memory, from blas_pinned_alloc");
    tgblas_check_memory(call, "the host view", host, extent, false);
}

/* device = host, or host = device */
TGBLAS_API cublasStatus_t tgblas_transfer(tgblas_caller caller, const char *name, bool put,
                                          bool waits, tgblas_ref device_ref, tgblas_ref host_ref)
    TGBLAS_EXPORT(tgblas_transfer);
#if TGBLAS_DEFINES_API
TGBLAS_API cublasStatus_t tgblas_transfer(tgblas_caller caller, const char *name, bool put,
                                          bool waits, tgblas_ref device_ref, tgblas_ref host_ref) {
    tgblas_view device = tgblas_view_of(device_ref), host = tgblas_view_of(host_ref);
    tgblas_call call;
    tgblas_start_transfer(&call, caller, name, put, &device, &host);
    if (waits && !put)
        tgblas_will_return_result(&call);
    else if (waits)
        tgblas_will_wait(&call);
    else if (tgblas_has_elements(&call))
        tgblas_need_pinned(&call, &host);
    if (!tgblas_has_elements(&call)) return tgblas_end(&call);

    const tgblas_crossing how = {put, waits};
    if (tgblas_is_dense(&host))
        tgblas_cross(&call, how, &device, &host);
    else if (waits)
        tgblas_cross_with_gaps(&call, how, &device, &host);
    else
        tgblas_copy_view(&call, put ? &host : &device, put ? &device : &host);
    if (waits && put) tgblas_wait(&call);
    return tgblas_end(&call);
}
#endif
#define TGBLAS_PUT(name, waits, ctx, device, host)                                                 \
    tgblas_transfer(TGBLAS_CTX(name, ctx), name, true, waits,                                      \
                    TGBLAS_PRIMARY_OUT(name, device, TYPES), TGBLAS_VIEW_IN(name, device, host))
#define TGBLAS_GET(name, waits, ctx, device, host)                                                 \
    tgblas_transfer(TGBLAS_CTX(name, ctx), name, false, waits,                                     \
                    TGBLAS_PRIMARY_IN(name, device, TYPES), TGBLAS_VIEW_OUT(name, device, host))
#define blas_put(ctx, device, host) TGBLAS_PUT("blas_put", true, ctx, device, host)
#define blas_get(ctx, device, host) TGBLAS_GET("blas_get", true, ctx, device, host)

/* These do not wait. The host memory is pinned, and the user leaves it alone until blas_check. */
#define blas_put_async(ctx, device, host) TGBLAS_PUT("blas_put_async", false, ctx, device, host)
#define blas_get_async(ctx, device, host) TGBLAS_GET("blas_get_async", false, ctx, device, host)

#endif
