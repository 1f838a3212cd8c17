/* tgblas_call: the state of one public call, from its macro to tgblas_end.
 *
 * The status is sticky. Once the call has failed, every function that takes it does nothing, so
 * most code need not test for errors. tgblas_end restores whatever the call has changed for its own
 * duration: the handle's modes, the current device and the context's lock. */
#ifndef TGBLAS_CONTEXT_CALL_H
#define TGBLAS_CONTEXT_CALL_H

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "../types/fp_environment.h"
#include "context.h"

/* The context of a call and its source location, as "prog.c:42" or NULL. */
typedef struct {
    blas_ctx *ctx;
    const char *site;
} tgblas_caller;

static inline tgblas_caller tgblas_make_caller(blas_ctx *ctx, const char *site) {
    const tgblas_caller caller = {ctx, site};
    return caller;
}

#define TGBLAS_SITE __FILE__ ":" TGBLAS_EXPANDED_AND_QUOTED(__LINE__)

typedef struct tgblas_call {
    const char *name, *site; /* for messages: "blas_gemm" and "prog.c:42" */
    blas_ctx *ctx;           /* NULL on a raw handle */
    cublasHandle_t handle;   /* NULL on a cuBLASXt handle */
    cublasXtHandle_t xt;
    tgblas_type type;
    cublasStatus_t status;
    const char *reason; /* explains a status that tgblas set, until it is reported */
    int64_t count;      /* matrices in a checked call's batch */
    int32_t flattened;  /* the TGBLAS_FLATTENED flags of the operands so far */

    /* Hooks that only a call on a context has; see entry.h. They are function pointers so that a
     * call on a raw handle links with cuBLAS alone. */
    void (*enter)(struct tgblas_call *), (*will_wait)(struct tgblas_call *),
        (*leave)(struct tgblas_call *);

    void (*last_step)(struct tgblas_call *); /* run first by tgblas_end; may be NULL */
    void *device_before;
    tgblas_fp_environment fp_before;
    cublasPointerMode_t pointer_mode_before;
    cublasMath_t math_before;
    bool is_user_call;               /* made by the user, whose sizes an error message may list */
    bool returns_result;             /* to the host, so device errors fail this call */
    bool failure_reported;           /* the failure has been written to the context */
    bool set_pointer_mode, set_math; /* tgblas_end must restore that mode */
} tgblas_call;

/* Starts a call on a raw cuBLAS handle. The fields are set one by one, in place, because clearing
 * or copying the struct measurably slows a small call. */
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
    call->is_user_call = true;
    call->returns_result = false;
    call->failure_reported = call->set_pointer_mode = call->set_math = false;
    return call;
}

/* Starts a call on a cuBLASXt handle. */
static inline tgblas_call *tgblas_on_xt(tgblas_call *call, cublasXtHandle_t xt, const char *name,
                                        tgblas_type type) {
    tgblas_on_handle(call, NULL, name, type)->xt = xt;
    if (xt) call->status = CUBLAS_STATUS_SUCCESS;
    return call;
}

static inline tgblas_call *tgblas_with_site(const char *site, tgblas_call *call) {
    call->site = site;
    return call;
}

static inline bool tgblas_ok(const tgblas_call *call) { return !call->status; }

/* Stores "name: message" as the context's last failure, and logs it. A call with a NULL name is an
 * internal trial, whose failure is not stored. */
TGBLAS_COLD_PRINTF(4)
static inline void tgblas_record_failure(tgblas_caller caller, cublasStatus_t status,
                                         const char *name, const char *format, ...) {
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

#define TGBLAS_CALLER_OF(call) tgblas_make_caller((call)->ctx, (call)->site)

/* Fails the call with a printf-style message, unless it has failed already. This is a macro because
 * compilers and analysers do not look into a variadic function, and must see that the status is
 * set. */
#define TGBLAS_FAIL(call, failure, ...)                                                            \
    ((call)->status                                                                                \
         ? (void)0                                                                                 \
         : (tgblas_record_failure(TGBLAS_CALLER_OF(call), failure, (call)->name, __VA_ARGS__),     \
            (call)->failure_reported = true, (void)((call)->status = (failure))))
/* TGBLAS_FAIL for an invalid argument. */
#define TGBLAS_REFUSE(call, ...) TGBLAS_FAIL(call, CUBLAS_STATUS_INVALID_VALUE, __VA_ARGS__)

/* Fails the call, with the device's .reason, if a tgblas_device_ function returned an error. */
static inline void tgblas_propagate(tgblas_call *call, cublasStatus_t status) {
    if (status) TGBLAS_FAIL(call, status, "%s", call->ctx->device.reason);
}

/* Takes the context's lock and selects its device. Call this before using call->ctx or
 * call->handle; calling it again has no effect. */
static inline void tgblas_enter(tgblas_call *call) {
    if (call->enter) call->enter(call);
}

/* Ends the call, and returns its status. Every public call returns through here. */
static inline cublasStatus_t tgblas_end(tgblas_call *call) {
    if (call->last_step) call->last_step(call);
    if (call->set_pointer_mode) (void)cublasSetPointerMode(call->handle, call->pointer_mode_before);
    if (call->set_math) (void)cublasSetMathMode(call->handle, call->math_before);
    if (call->leave) call->leave(call);
    return call->status;
}

#endif
