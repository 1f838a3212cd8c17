/* Queueing copies on the context's stream, and waiting for the stream. */
#ifndef TGBLAS_CONTEXT_STREAM_H
#define TGBLAS_CONTEXT_STREAM_H

#include "call.h"

/* Whether this is inside a graph's callback, or the user is capturing the stream. */
static inline bool tgblas_is_recording(blas_ctx *ctx) {
    return ctx->recording || tgblas_device_is_captured(&ctx->device);
}

/* Fails the call during a recording or a capture. `action` completes the message: "it frees memory,
 * which cannot be done inside blas_record". */
TGBLAS_NOINLINE void tgblas_refuse_if_recording(tgblas_call *call, const char *action) {
    if (!call->status && tgblas_is_recording(call->ctx))
        TGBLAS_REFUSE(call, "it %s, which cannot be done %s", action,
                      call->ctx->recording ? "inside blas_record"
                                           : "while the stream is being captured");
}

/* A call that will wait runs this before it queues any work. It fails during a recording, and waits
 * for the context's earlier work on other streams. */
TGBLAS_NOINLINE void tgblas_will_wait(tgblas_call *call) {
    tgblas_refuse_if_recording(call, "waits for the device");
    if (!call->status)
        tgblas_propagate(call, tgblas_device_wait_for_other_streams(&call->ctx->device));
}

/* tgblas_will_wait, for a call that returns to the host something that the device has computed. */
static inline void tgblas_will_return_result(tgblas_call *call) {
    tgblas_will_wait(call);
    call->returns_result = true;
}

static inline void tgblas_wait(tgblas_call *call) {
    tgblas_will_wait(call);
    if (!call->status) tgblas_propagate(call, tgblas_device_wait(&call->ctx->device));
}

/* An asynchronous copy, in stream order. */
static inline void tgblas_copy_bytes(tgblas_call *call, void *to, const void *from, size_t bytes) {
    if (!call->status && bytes && to && from)
        tgblas_propagate(call, tgblas_device_copy(&call->ctx->device, to, from, bytes));
}

/* Copies to or from any host memory, which the caller may read or reuse on return. */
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
