/* The device error flag, by which a kernel reports an error that only the device can see, such as a
 * singular matrix or an index out of range.
 *
 * The flag is two int64_t in pinned memory. A call registers its error message before the launch. A
 * kernel that finds the error writes the message's number to the first word, and the failing matrix
 * and column to the second. The host reads both after its next wait. */
#ifndef TGBLAS_CONTEXT_ERROR_FLAG_H
#define TGBLAS_CONTEXT_ERROR_FLAG_H

#include "../backend/error_flag.h"
#include "list.h"
#include "stream.h"

static inline void tgblas_clear_error_flag(int64_t *word) {
    word[0] = 0;
    word[1] = INT64_MAX;
}

/* Whether `kept` is `text` as snprintf would store it in `size` bytes. */
static inline bool tgblas_equals_truncated(const char *kept, size_t size, const char *text) {
    return !strncmp(kept, text, size - 1);
}

/* The index of the message in ctx->device_messages, to which it is added on first use. */
TGBLAS_COLD size_t tgblas_intern_device_message(tgblas_call *call, const char *text) {
    tgblas_list *list = &call->ctx->device_messages;
    const char *site = call->site ? call->site : "";
    for (size_t i = 0; i < list->count; i++) {
        const tgblas_device_message *message = (const tgblas_device_message *)list->items + i;
        if (tgblas_equals_truncated(message->site, sizeof message->site, site) &&
            tgblas_equals_truncated(message->name, sizeof message->name, call->name) &&
            tgblas_equals_truncated(message->text, sizeof message->text, text))
            return i;
    }
    tgblas_device_message *message =
        (tgblas_device_message *)tgblas_push(call, list, sizeof *message);
    if (!message) return 0;
    (void)snprintf(message->site, sizeof message->site, "%s", site);
    (void)snprintf(message->name, sizeof message->name, "%s", call->name);
    (void)snprintf(message->text, sizeof message->text, "%s", text);
    return list->count - 1;
}

/* The kernel argument with which a kernel can fail this call with the message `text`. The low 32
 * bits of .source are the message's number, from 1. The high bits are a serial number, so that two
 * calls from one source line do not mix up their failing matrices. */
TGBLAS_NOINLINE tgblas_error_flag tgblas_error_flag_for(tgblas_call *call, const char *text) {
    tgblas_error_flag error_flag = {NULL, 0};
    if (!tgblas_ok(call)) return error_flag;
    blas_ctx *ctx = call->ctx;
    void *word = ctx->device.error_flag;
    if (!word) tgblas_propagate(call, tgblas_device_pin(&ctx->device, &word, 2 * sizeof(int64_t)));
    if (!tgblas_ok(call)) return error_flag;
    if (!ctx->device.error_flag) tgblas_clear_error_flag((int64_t *)word);
    error_flag.word = ctx->device.error_flag = (int64_t *)word;
    error_flag.source = (int64_t)(ctx->error_flag_count++ & INT32_MAX) << 32 |
                        (int64_t)(tgblas_intern_device_message(call, text) + 1);
    return error_flag;
}

/* Call after a wait. If a kernel has set the flag, records its error in the context, clears the
 * flag and returns true. */
TGBLAS_COLD bool tgblas_record_device_error(blas_ctx *ctx) {
    int64_t *word = ctx->device.error_flag;
    if (!word || !word[0]) return false;
    const tgblas_device_message *message =
        (const tgblas_device_message *)ctx->device_messages.items + ((uint32_t)word[0] - 1);
    const tgblas_caller caller = tgblas_make_caller(ctx, *message->site ? message->site : NULL);
    const int64_t matrix = word[1] >> TGBLAS_COLUMN_BITS,
                  column = word[1] & ((1 << TGBLAS_COLUMN_BITS) - 1);
    if (word[1] == INT64_MAX)
        tgblas_record_failure(caller, CUBLAS_STATUS_INVALID_VALUE, message->name, "%s",
                              message->text);
    else if (!column)
        tgblas_record_failure(caller, CUBLAS_STATUS_INVALID_VALUE, message->name,
                              "matrix %" PRId64 " fails: %s", matrix, message->text);
    else
        tgblas_record_failure(caller, CUBLAS_STATUS_INVALID_VALUE, message->name,
                              "matrix %" PRId64 " fails at column %" PRId64 ": %s", matrix, column,
                              message->text);
    tgblas_clear_error_flag(word);
    if (!ctx->on_device.status) ctx->on_device = ctx->last;
    return true;
}

/* Runs at the end of a call that returns a result to the host, and of every call under .debug. A
 * call that returns a result fails if any kernel has reported an error since the last
 * blas_check. */
TGBLAS_NOINLINE void tgblas_check_device_errors(tgblas_call *call) {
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
    call->failure_reported = true;
}

#endif
