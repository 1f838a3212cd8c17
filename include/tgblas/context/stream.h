/* Queueing copies on the context's stream, and waiting for it. */
#ifndef TGBLAS_CONTEXT_STREAM_H
#define TGBLAS_CONTEXT_STREAM_H

#include "call.h"

/* In a graph's steps, or in the user's own capture. */
static inline bool tgblas_is_recording(blas_ctx *ctx) {
    return ctx->recording || tgblas_device_is_captured(&ctx->device);
}

/* "it frees memory, which cannot be done inside blas_record" */
TGBLAS_NOINLINE void tgblas_refuse_if_recording(tgblas_call *call, const char *deed) {
    if (!call->status && tgblas_is_recording(call->ctx))
        TGBLAS_REFUSE(call, "it %s, which cannot be done %s", deed,
                      call->ctx->recording ? "inside blas_record"
                                           : "while the stream is being captured");
}

/* A call that is going to wait says so before it starts any work, which then comes after the
 * context's earlier work on every stream. */
TGBLAS_NOINLINE void tgblas_will_wait(tgblas_call *call) {
    tgblas_refuse_if_recording(call, "waits for the device");
    if (!call->status)
        tgblas_propagate(call, tgblas_device_wait_for_other_streams(&call->ctx->device));
}

/* The same, for a call that hands the host something that the device has computed. */
static inline void tgblas_will_return_result(tgblas_call *call) {
    tgblas_will_wait(call);
    call->returns_result = true;
}

static inline void tgblas_wait(tgblas_call *call) {
    tgblas_will_wait(call);
    if (!call->status) tgblas_propagate(call, tgblas_device_wait(&call->ctx->device));
}

static inline void tgblas_copy_bytes(tgblas_call *call, void *to, const void *from, size_t bytes) {
    if (!call->status && bytes && to && from)
        tgblas_propagate(call, tgblas_device_copy(&call->ctx->device, to, from, bytes));
}

/* Copies to or from any host memory, and waits until that is done with. */
static inline void tgblas_transfer_bytes(tgblas_call *call, bool upload, void *to, const void *from,
                                         size_t bytes) {
    tgblas_will_wait(call);
    if (!call->status && bytes && to && from)
        tgblas_propagate(call, tgblas_device_transfer(&call->ctx->device, upload, to, from, bytes));
}

static inline void tgblas_zero_bytes(tgblas_call *call, void *data, size_t bytes) {
    if (!call->status && bytes)
        tgblas_propagate(call, tgblas_device_zero(&call->ctx->device, data, bytes));
}

#endif
