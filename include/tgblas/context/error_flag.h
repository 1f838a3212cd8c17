/* Failures that only the device can see.
 *
 * A call that gives a kernel something to check first lists the message that would be due. The
 * kernel writes that message's number to a word of pinned memory, which is read after a wait. */
#ifndef TGBLAS_CONTEXT_ERROR_FLAG_H
#define TGBLAS_CONTEXT_ERROR_FLAG_H

#include "../backend/work.h"
#include "stream.h"

static inline void tgblas_clear_error_flag(int64_t *word) {
    word[0] = 0;
    word[1] = INT64_MAX;
}

static inline bool tgblas_equals_truncated(const char *kept, size_t room, const char *text) {
    return !strncmp(kept, text, room - 1);
}

/* The message's index in the context's list, to which it is added at first use. */
TGBLAS_COLD size_t tgblas_list_warning(tgblas_call *call, const char *sentence) {
    tgblas_list *list = &call->ctx->warnings;
    const char *site = call->site ? call->site : "";
    for (size_t i = 0; i < list->count; i++) {
        const tgblas_warning *w = (const tgblas_warning *)list->items + i;
        if (tgblas_equals_truncated(w->site, sizeof w->site, site) &&
            tgblas_equals_truncated(w->name, sizeof w->name, call->name) &&
            tgblas_equals_truncated(w->sentence, sizeof w->sentence, sentence))
            return i;
    }
    tgblas_warning *w = (tgblas_warning *)tgblas_push(call, list, sizeof *w);
    if (!w) return 0;
    (void)snprintf(w->site, sizeof w->site, "%s", site);
    (void)snprintf(w->name, sizeof w->name, "%s", call->name);
    (void)snprintf(w->sentence, sizeof w->sentence, "%s", sentence);
    return list->count - 1;
}

/* What a kernel needs to fail this call with that sentence. The low 32 bits of .source hold the
 * message's number, from 1. The high ones count the calls, so that two calls from one line do not
 * mix up their failed matrices. */
TGBLAS_NOINLINE tgblas_error_flag tgblas_error_flag_for(tgblas_call *call, const char *sentence) {
    tgblas_error_flag error_flag = {NULL, 0};
    if (!tgblas_ok(call)) return error_flag;
    blas_ctx *ctx = call->ctx;
    void *word = ctx->device.error_flag;
    if (!word) tgblas_propagate(call, tgblas_device_pin(&ctx->device, &word, 2 * sizeof(int64_t)));
    if (!tgblas_ok(call)) return error_flag;
    if (!ctx->device.error_flag) tgblas_clear_error_flag((int64_t *)word);
    error_flag.word = ctx->device.error_flag = (int64_t *)word;
    error_flag.source = (int64_t)(ctx->error_flag_count++ & INT32_MAX) << 32 |
                        (int64_t)(tgblas_list_warning(call, sentence) + 1);
    return error_flag;
}

/* After a wait: records the failure that a kernel has reported, and returns whether there was one.
 */
TGBLAS_COLD bool tgblas_record_device_error(blas_ctx *ctx) {
    int64_t *word = ctx->device.error_flag;
    if (!word || !word[0]) return false;
    const tgblas_warning *due =
        (const tgblas_warning *)ctx->warnings.items + ((uint32_t)word[0] - 1);
    const tgblas_caller caller = tgblas_from(ctx, *due->site ? due->site : NULL);
    if (word[1] == INT64_MAX)
        tgblas_record_failure(caller, CUBLAS_STATUS_INVALID_VALUE, due->name, "%s", due->sentence);
    else
        tgblas_record_failure(caller, CUBLAS_STATUS_INVALID_VALUE, due->name,
                              "matrix %" PRId64 " fails at column %" PRId64 ": %s",
                              word[1] >> TGBLAS_COLUMN_BITS,
                              word[1] & ((1 << TGBLAS_COLUMN_BITS) - 1), due->sentence);
    tgblas_clear_error_flag(word);
    if (!ctx->on_device.status) ctx->on_device = ctx->last;
    return true;
}

/* The last step of a call that returns a result to the host, and of every call under .debug. A
 * call that returns a result fails if any kernel has reported a failure since the last check. */
TGBLAS_NOINLINE void tgblas_settle(tgblas_call *call) {
    blas_ctx *ctx = call->ctx;
    const bool raised = ctx->device.error_flag && *(volatile int64_t *)ctx->device.error_flag;
    if (!tgblas_ok(call) || !(raised || ctx->debug || ctx->on_device.status) ||
        tgblas_is_recording(ctx))
        return;
    tgblas_wait(call);
    if (!tgblas_ok(call)) return;
    const bool is_new = tgblas_record_device_error(ctx);
    if (call->returns_result && ctx->on_device.status)
        ctx->last = ctx->on_device;
    else if (!is_new)
        return;
    call->status = CUBLAS_STATUS_INVALID_VALUE;
    call->recorded = true;
}

#endif
