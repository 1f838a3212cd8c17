/* Starting and ending a call on a context: the lock, the current device, and the test that the
 * context comes from a compatible build. */
#ifndef TGBLAS_CONTEXT_ENTRY_H
#define TGBLAS_CONTEXT_ENTRY_H

#include "../types/inspect.h"
#include "accessors.h"
#include "error_flag.h"
#include "recording.h"

/* Undoes tgblas_enter_context. */
TGBLAS_NOINLINE void tgblas_leave_context(tgblas_call *call) {
    blas_ctx *ctx = call->ctx;
    if (ctx->debug || call->returns_result) tgblas_check_device_errors(call);
    ctx->workspace.in_use = ctx->outputs.count = ctx->staged_outputs.count = 0;
    tgblas_device_leave(&ctx->device, call->device_before);
    if (TGBLAS_COMPUTES_ON_HOST) tgblas_restore_fp_environment(&call->fp_before);
    tgblas_unlock(&ctx->mutex);
}

/* Takes the lock, and makes the context's device current. */
TGBLAS_NOINLINE void tgblas_enter_context(tgblas_call *call) {
    blas_ctx *ctx = call->ctx;
    tgblas_lock(&ctx->mutex);
    if (TGBLAS_COMPUTES_ON_HOST) tgblas_use_default_fp_environment(&call->fp_before);
    call->enter = NULL;
    call->will_wait = tgblas_will_wait;
    call->leave = tgblas_leave_context;
    call->handle = ctx->device.handle;
    if (ctx->creation.status) TGBLAS_FAIL(call, ctx->creation.status, "%s", ctx->creation.message);
    call->device_before = tgblas_device_enter(&ctx->device);
    if (tgblas_is_in_graph_callback(call))
        tgblas_record_argument(call, "the call", call->name, strlen(call->name));
}

/* Rejects a context from another version or back end. Only its header can be read here; the flag
 * that is set there fails the owner's next blas_check. */
TGBLAS_COLD cublasStatus_t tgblas_refuse_other_build(blas_ctx *ctx) {
    if (ctx->header.build >> 48 == TGBLAS_SIGNATURE)
        TGBLAS_ATOMIC_STORE(&ctx->header.refused_other_build, 1);
    return CUBLAS_STATUS_INVALID_VALUE;
}

/* Starts a call on a context. The lock is left to tgblas_enter, because the macro's other arguments
 * have yet to be evaluated. */
static inline tgblas_call *tgblas_on_context(tgblas_call *call, blas_ctx *ctx, const char *name,
                                             tgblas_type type) {
    (void)tgblas_on_handle(call, NULL, name, type);
    if (tgblas_is_usable(ctx)) {
        call->ctx = ctx;
        call->enter = tgblas_enter_context;
        call->status = CUBLAS_STATUS_SUCCESS;
    } else if (ctx) {
        call->status = tgblas_refuse_other_build(ctx);
    }
    return call;
}

#ifdef __cplusplus
/* Starts a call on any kind of handle, for TGBLAS_TO_CALL in C++. Only one branch is instantiated,
 * so a call on a raw handle does not link the context's code. */
template <class tgblas_H>
static tgblas_call *tgblas_on(tgblas_call *call, [[maybe_unused]] tgblas_H h, const char *name,
                              tgblas_type type) {
    if constexpr (std::is_same_v<tgblas_H, cublasHandle_t>)
        return tgblas_on_handle(call, h, name, type);
    else if constexpr (std::is_same_v<tgblas_H, cublasXtHandle_t>)
        return tgblas_on_xt(call, h, name, type);
    else if constexpr (std::is_same_v<tgblas_H, blas_ctx *>)
        return tgblas_on_context(call, h, name, type);
    else
        return tgblas_on_handle(call, NULL, name, type); /* h is a null pointer constant */
}
#endif

/* Starts and enters any call on a context that is not in the pointer layer. `type` is 0 if there
 * are no operands. Afterwards call->ctx is NULL unless the context is usable. */
static inline void tgblas_start(tgblas_call *call, tgblas_caller caller, const char *name,
                                tgblas_type type) {
    tgblas_on_context(call, caller.ctx, name, type)->is_user_call = false;
    call->site = caller.site;
    tgblas_enter(call);
}

#endif
