/* Starting and ending a call on a context, and blas_check. */
#ifndef TGBLAS_CONTEXT_ENTRY_H
#define TGBLAS_CONTEXT_ENTRY_H

#include "../types/inspect.h"
#include "error_flag.h"
#include "recording.h"

/* Undoes tgblas_enter_context. */
TGBLAS_NOINLINE void tgblas_leave_context(tgblas_call *call) {
    blas_ctx *ctx = call->ctx;
    if (ctx->debug || call->returns_result) tgblas_settle(call);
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
    if (tgblas_is_in_steps(call))
        tgblas_record_argument(call, "the call", call->name, strlen(call->name));
}

/* The header is all that this file can read of another build's context. The flag in it fails the
 * owner's next blas_check. */
TGBLAS_COLD cublasStatus_t tgblas_refuse_other_build(blas_ctx *ctx) {
    if (ctx->header.build >> 48 == TGBLAS_SIGNATURE)
        __atomic_store_n(&ctx->header.refused_other_build, 1, __ATOMIC_RELAXED);
    return CUBLAS_STATUS_INVALID_VALUE;
}

/* It takes no lock yet, as the macro's other arguments are still to be evaluated. */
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
/* What TGBLAS_TO_CALL calls in C++. It names one function only, so that a call on a raw handle
 * needs nothing of a context's code. */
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

/* `type` is 0 for a call that has no operands. Afterwards call->ctx is NULL unless it is usable. */
static inline void tgblas_start(tgblas_call *call, tgblas_caller caller, const char *name,
                                tgblas_type type) {
    tgblas_on_context(call, caller.ctx, name, type)->lists_sizes = false;
    call->site = caller.site;
    tgblas_enter(call);
}

/* Waits for all work, then returns the first failure since the last check, and forgets it. */
static inline cublasStatus_t tgblas_take_first_failure(tgblas_call *call) {
    blas_ctx *ctx = call->ctx;
    tgblas_wait(call);
    if (tgblas_ok(call)) {
        (void)tgblas_record_device_error(ctx);
        tgblas_device_mark_idle(&ctx->device);
    }
    if (__atomic_exchange_n(&ctx->header.refused_other_build, 0, __ATOMIC_RELAXED))
        TGBLAS_REFUSE(call, "an earlier call was refused: " TGBLAS_OTHER_BUILD);
    const cublasStatus_t status = ctx->first.status;
    if (status) ctx->last = ctx->first;
    ctx->first.status = ctx->on_device.status = CUBLAS_STATUS_SUCCESS;
    return status;
}

TGBLAS_API cublasStatus_t tgblas_check(const char *site, blas_ctx *ctx) TGBLAS_EXPORT(tgblas_check);
#if TGBLAS_DEFINES_API
TGBLAS_API cublasStatus_t tgblas_check(const char *site, blas_ctx *ctx) {
    tgblas_call call;
    tgblas_start(&call, tgblas_from(ctx, site), "blas_check", 0);
    if (!call.ctx) return call.status;
    if (tgblas_is_recording(ctx))
        tgblas_will_wait(&call);
    else
        call.status = tgblas_take_first_failure(&call);
    return tgblas_end(&call);
}
#endif

/* Like the other plain functions, it has a macro over it that adds the caller's line. */
static inline cublasStatus_t blas_check(blas_ctx *ctx) { return tgblas_check(NULL, ctx); }
#define blas_check(...) tgblas_check(TGBLAS_SITE, __VA_ARGS__)

#endif
