/* Failures that only the device can see, and blas_check, which finds them.
 *
 * A call that gives a kernel something to check first lists the message that would be due. The
 * kernel writes that message's number to a word of pinned memory, which is read after a wait. */
#ifndef TGBLAS_CONTEXT_ALARM_H
#define TGBLAS_CONTEXT_ALARM_H

#include "../backend/work.h"
#include "stream.h"

/* What a kernel needs to fail this call with that sentence. */
TGBLAS_COLD tgblas_alarm tgblas_alarm_for(tgblas_call *call, const char *sentence) {
    tgblas_alarm alarm = {NULL, 0};
    if (!tgblas_ok(call)) return alarm;
    blas_ctx *ctx = call->ctx;
    void *word = ctx->device.alarm;
    if (!word) tgblas_note(call, tgblas_device_pin(&ctx->device, &word, sizeof(int32_t)));
    if (!tgblas_ok(call)) return alarm;
    if (!ctx->device.alarm) *(int32_t *)word = 0;
    alarm.word = ctx->device.alarm = (int32_t *)word;

    tgblas_warning warning;
    memset(&warning, 0, sizeof warning);
    (void)snprintf(warning.site, sizeof warning.site, "%s", call->site ? call->site : "");
    (void)snprintf(warning.name, sizeof warning.name, "%s", call->name);
    (void)snprintf(warning.sentence, sizeof warning.sentence, "%s", sentence);
    const tgblas_warning *listed = (const tgblas_warning *)ctx->warnings.items;
    size_t i = 0;
    while (i < ctx->warnings.count && memcmp(&listed[i], &warning, sizeof warning) != 0) i++;
    void *added =
        i < ctx->warnings.count ? NULL : tgblas_push(call, &ctx->warnings, sizeof warning);
    if (added) memcpy(added, &warning, sizeof warning);
    alarm.number = (int32_t)i + 1;
    return alarm;
}

/* Waits. If a kernel has raised an alarm, this fails with the message of the call that ran it. */
static inline void tgblas_settle(tgblas_call *call) {
    tgblas_wait(call);
    blas_ctx *ctx = call->ctx;
    if (!tgblas_ok(call) || !ctx->device.alarm || !*ctx->device.alarm) return;
    const tgblas_warning *due =
        (const tgblas_warning *)ctx->warnings.items + (*ctx->device.alarm - 1);
    *ctx->device.alarm = 0;
    call->status = CUBLAS_STATUS_INVALID_VALUE;
    call->recorded = true;
    tgblas_record_failure(tgblas_from(ctx, *due->site ? due->site : NULL), call->status, due->name,
                          "%s", due->sentence);
}

/* How a call ends under .debug. */
static inline void tgblas_settle_if_possible(tgblas_call *call) {
    if (tgblas_ok(call) && !tgblas_is_recording(call->ctx)) tgblas_settle(call);
}

TGBLAS_API(cublasStatus_t, tgblas_check, const char *site, blas_ctx *ctx) {
    tgblas_call call;
    tgblas_start(&call, tgblas_from(ctx, site), "blas_check", 0);
    if (!ctx) return call.status;
    tgblas_will_wait(&call);
    if (call.status && !ctx->creation.status) return tgblas_end(&call); /* it is captured */
    tgblas_settle(&call);
    (void)tgblas_end(&call);
    const cublasStatus_t status = ctx->first.status;
    if (status) ctx->last = ctx->first;
    ctx->first.status = CUBLAS_STATUS_SUCCESS;
    return status;
}

/* Waits for all work, then returns the first failure since the last check, and forgets it.
 * Like the other plain functions, it has a macro over it that adds the caller's line. */
static inline cublasStatus_t blas_check(blas_ctx *ctx) { return tgblas_check(NULL, ctx); }
#define blas_check(...) tgblas_check(TGBLAS_SITE, __VA_ARGS__)

#endif
