/* blas_check, which collects the failures of earlier calls. */
#ifndef TGBLAS_CONTEXT_CHECK_H
#define TGBLAS_CONTEXT_CHECK_H

#include "entry.h"

TGBLAS_API cublasStatus_t tgblas_check(const char *site, blas_ctx *ctx) TGBLAS_EXPORT(tgblas_check);

/* Waits for all of the context's work, and returns its first failure since the last blas_check,
 * including errors that only a kernel could detect. blas_message then describes that failure. It
 * fails while a graph is being recorded. */
static inline cublasStatus_t blas_check(blas_ctx *ctx) { return tgblas_check(NULL, ctx); }
#define blas_check(...) tgblas_check(TGBLAS_SITE, __VA_ARGS__)

/* Waits for all queued work, then returns and clears the first failure since the last check. */
static inline cublasStatus_t tgblas_take_first_failure(tgblas_call *call) {
    blas_ctx *ctx = call->ctx;
    tgblas_wait(call);
    if (tgblas_ok(call)) {
        (void)tgblas_record_device_error(ctx);
        tgblas_device_mark_idle(&ctx->device);
    }
    if (TGBLAS_ATOMIC_EXCHANGE(&ctx->header.refused_other_build, 0))
        TGBLAS_REFUSE(call, "an earlier call was refused: " TGBLAS_OTHER_BUILD);
    const cublasStatus_t status = ctx->first.status;
    if (status) ctx->last = ctx->first;
    ctx->first.status = ctx->on_device.status = CUBLAS_STATUS_SUCCESS;
    return status;
}

#if TGBLAS_DEFINES_API
TGBLAS_API cublasStatus_t tgblas_check(const char *site, blas_ctx *ctx) {
    tgblas_call call;
    tgblas_start(&call, tgblas_make_caller(ctx, site), "blas_check", 0);
    if (!call.ctx) return call.status;
    if (tgblas_is_recording(ctx))
        tgblas_will_wait(&call);
    else
        call.status = tgblas_take_first_failure(&call);
    return tgblas_end(&call);
}
#endif

#endif
