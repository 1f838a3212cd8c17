/* Transfers. Only one dense block of memory crosses the bus. A host view with gaps is packed on the
 * host. A difference in order is fixed on the device, which transposes faster. */
#ifndef TGBLAS_OPS_TRANSFER_IMPL_H
#define TGBLAS_OPS_TRANSFER_IMPL_H

#include "../common/impl.h"
#include "api.h"
#include "pack.h"

/* Whether the view's elements fill one block of memory, in any order. */
static inline bool tgblas_is_dense(const tgblas_view *v) {
    tgblas_operand pair[2];
    tgblas_iteration_space s;
    tgblas_iterate_over(&s, pair, v, v);
    return tgblas_is_contiguous_space(&s);
}

typedef struct {
    bool put, waits;
} tgblas_transfer_mode;

static inline void tgblas_move_block(tgblas_call *call, tgblas_transfer_mode mode, void *to,
                                     const void *from, size_t bytes) {
    if (mode.waits)
        tgblas_transfer_bytes(call, mode.put, to, from, bytes);
    else
        tgblas_copy_bytes(call, to, from, bytes);
}

/* `host` is dense. If the device view's layout differs, the block goes through a device buffer that
 * has the host view's layout. */
static inline void tgblas_transfer_dense(tgblas_call *call, tgblas_transfer_mode mode,
                                         const tgblas_view *device, const tgblas_view *host) {
    const size_t bytes = tgblas_bytes_of(host);
    tgblas_operand pair[2];
    tgblas_iteration_space s;
    tgblas_iterate_over(&s, pair, mode.put ? device : host, mode.put ? host : device);
    if (tgblas_is_contiguous_space(&s) && !((device->flags | host->flags) & TGBLAS_CONJUGATED)) {
        tgblas_move_block(call, mode, s.of[TGBLAS_DST].data, s.of[TGBLAS_SRC].data, bytes);
        return;
    }
    void *block = (void *)tgblas_extent_of(host).begin, *buffer = tgblas_workspace(call, bytes);
    if (!buffer) return;
    tgblas_view staged = *host;
    staged.data = (char *)buffer + ((char *)host->data - (char *)block);
    if (mode.put) {
        tgblas_move_block(call, mode, buffer, block, bytes);
        tgblas_copy_view(call, &staged, device);
    } else {
        tgblas_copy_view(call, device, &staged);
        tgblas_move_block(call, mode, block, buffer, bytes);
    }
}

/* Packs `host` into a dense buffer on the host, or unpacks it from one. */
static inline void tgblas_transfer_with_gaps(tgblas_call *call, tgblas_transfer_mode mode,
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
    if (mode.put) tgblas_copy_on_host(host, &dense);
    tgblas_transfer_dense(call, mode, device, &dense);
    if (!mode.put && tgblas_ok(call)) tgblas_copy_on_host(&dense, host);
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

/* Without waiting, a host view with gaps is read or written by a kernel. So it must pass the checks
 * of device memory too, such as alignment. */
static inline void tgblas_need_pinned(tgblas_call *call, const tgblas_view *host) {
    const tgblas_extent extent = tgblas_extent_of(host);
    if (tgblas_ok(call) && !tgblas_is_pinned(call->ctx, extent.begin, extent.end))
        TGBLAS_REFUSE(call, "the host view must lie in pinned memory, from blas_pinned_alloc");
    tgblas_check_memory(call, "the host view", host, extent, false);
}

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

    const tgblas_transfer_mode mode = {put, waits};
    if (tgblas_is_dense(&host))
        tgblas_transfer_dense(&call, mode, &device, &host);
    else if (waits)
        tgblas_transfer_with_gaps(&call, mode, &device, &host);
    else
        tgblas_copy_view(&call, put ? &host : &device, put ? &device : &host);
    if (waits && put) tgblas_wait(&call);
    return tgblas_end(&call);
}

#endif
