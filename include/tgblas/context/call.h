/* A call: the one record that a public call keeps, from its macro to tgblas_end.
 *
 * It holds the call's first failure, and the steps after that do nothing, so most code need not
 * test each one. Whatever a step changes for the time being, tgblas_end puts back. */
#ifndef TGBLAS_CONTEXT_CALL_H
#define TGBLAS_CONTEXT_CALL_H

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "../types/fp_environment.h"
#include "context.h"

/* What a macro passes for its context. The site is "prog.c:42", or NULL. */
typedef struct {
    blas_ctx *ctx;
    const char *site;
} tgblas_caller;

static inline tgblas_caller tgblas_from(blas_ctx *ctx, const char *site) {
    const tgblas_caller caller = {ctx, site};
    return caller;
}

#define TGBLAS_SITE __FILE__ ":" TGBLAS_EXPANDED_AND_QUOTED(__LINE__)

typedef struct tgblas_call {
    const char *name, *site;
    blas_ctx *ctx;         /* NULL on a raw handle */
    cublasHandle_t handle; /* NULL on a cuBLASXt handle */
    cublasXtHandle_t xt;
    tgblas_type type;
    cublasStatus_t status;
    const char *reason; /* for a status that is not yet recorded, if it is not cuBLAS's */
    int64_t count;      /* matrices in a checked call's batch */
    int32_t flattened;  /* the order in which its operands were flattened, as a view's mark */

    /* The steps that only a call on a context has; see entry.h. They are pointers, so that a call
     * on a raw handle links with cuBLAS alone. */
    void (*enter)(struct tgblas_call *), (*will_wait)(struct tgblas_call *),
        (*leave)(struct tgblas_call *);

    void (*last_step)(struct tgblas_call *); /* NULL, or the work that has to come last */
    void *device_before;
    tgblas_fp_environment fp_before;
    cublasPointerMode_t pointer_mode_before;
    cublasMath_t math_before;
    bool lists_sizes;    /* in its message: they are the user's own */
    bool returns_result; /* to the host, so it also reports failures on the device */
    bool recorded, set_pointer_mode, set_math;
} tgblas_call;

/* Field by field and in place: clearing or copying the record would show in a small call's time. */
static inline tgblas_call *tgblas_on_handle(tgblas_call *call, cublasHandle_t handle,
                                            const char *name, tgblas_type type) {
    call->name = name;
    call->site = NULL;
    call->ctx = NULL;
    call->handle = handle;
    call->xt = NULL;
    call->type = type;
    call->status = handle ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_INITIALIZED;
    call->reason = NULL;
    call->count = 1;
    call->flattened = 0;
    call->enter = call->will_wait = call->leave = call->last_step = NULL;
    call->device_before = NULL;
    call->pointer_mode_before = CUBLAS_POINTER_MODE_HOST;
    call->math_before = CUBLAS_DEFAULT_MATH;
    call->lists_sizes = true;
    call->returns_result = false;
    call->recorded = call->set_pointer_mode = call->set_math = false;
    return call;
}

static inline tgblas_call *tgblas_on_xt(tgblas_call *call, cublasXtHandle_t xt, const char *name,
                                        tgblas_type type) {
    tgblas_on_handle(call, NULL, name, type)->xt = xt;
    if (xt) call->status = CUBLAS_STATUS_SUCCESS;
    return call;
}

static inline tgblas_call *tgblas_made_at(const char *site, tgblas_call *call) {
    call->site = site;
    return call;
}

static inline bool tgblas_ok(const tgblas_call *call) { return !call->status; }

/* Records "name: sentence" in the context, and logs it. An attempt with no name leaves no record.
 */
__attribute__((format(printf, 4, 5), cold)) static inline void
tgblas_record_failure(tgblas_caller caller, cublasStatus_t status, const char *name,
                      const char *format, ...) {
    blas_ctx *ctx = caller.ctx;
    if (!ctx || !name) return;
    char *message = ctx->last.message;
    const size_t used = (size_t)snprintf(message, sizeof ctx->last.message, "%s: ", name);
    va_list values;
    va_start(values, format);
    (void)vsnprintf(message + used, sizeof ctx->last.message - used, format, values);
    va_end(values);
    ctx->last.status = status;
    if (!ctx->first.status) ctx->first = ctx->last;
    if (!ctx->log) return;
    (void)fprintf(ctx->log, "%s%s%s\n", caller.site ? caller.site : "", caller.site ? ": " : "",
                  message);
    (void)fflush(ctx->log);
}

#define TGBLAS_CALLER_OF(call) tgblas_from((call)->ctx, (call)->site)

/* Fails the call with a sentence, unless it has failed already. A macro, because compilers and
 * analysers do not look into a variadic function, and must see that the status is set. */
#define TGBLAS_FAIL(call, failure, ...)                                                            \
    ((call)->status                                                                                \
         ? (void)0                                                                                 \
         : (tgblas_record_failure(TGBLAS_CALLER_OF(call), failure, (call)->name, __VA_ARGS__),     \
            (call)->recorded = true, (void)((call)->status = (failure))))
#define TGBLAS_REFUSE(call, ...) TGBLAS_FAIL(call, CUBLAS_STATUS_INVALID_VALUE, __VA_ARGS__)

/* Takes the outcome of a tgblas_device operation. */
static inline void tgblas_propagate(tgblas_call *call, cublasStatus_t status) {
    if (status) TGBLAS_FAIL(call, status, "%s", call->ctx->device.reason);
}

/* Comes before a call reads its context or its handle. Only the first time has any effect. */
static inline void tgblas_enter(tgblas_call *call) {
    if (call->enter) call->enter(call);
}

/* Every call ends here. */
static inline cublasStatus_t tgblas_end(tgblas_call *call) {
    if (call->last_step) call->last_step(call);
    if (call->set_pointer_mode) (void)cublasSetPointerMode(call->handle, call->pointer_mode_before);
    if (call->set_math) (void)cublasSetMathMode(call->handle, call->math_before);
    if (call->leave) call->leave(call);
    return call->status;
}

TGBLAS_COLD void tgblas_grow(tgblas_call *call, tgblas_list *list, size_t size) {
    void *items = realloc(list->items, (2 * list->room + 4) * size);
    if (!items) {
        TGBLAS_FAIL(call, CUBLAS_STATUS_ALLOC_FAILED, "out of host memory");
        return;
    }
    list->items = items;
    list->room = 2 * list->room + 4;
}

/* A new last item of `size` bytes for the caller to set, or NULL if the call has failed. */
static inline void *tgblas_push(tgblas_call *call, tgblas_list *list, size_t size) {
    if (tgblas_ok(call) && list->count == list->room) tgblas_grow(call, list, size);
    return tgblas_ok(call) ? (char *)list->items + size * list->count++ : NULL;
}

static inline void tgblas_drop_list(tgblas_list *list) {
    free(list->items);
    memset(list, 0, sizeof *list);
}

#endif
