/* What every routine of the pointer layer is made of. Its plain function has three steps:
 *
 *     if (tgblas_begin(&call, &alpha, &beta))                  the device and the pointer mode
 *         call.status = TGBLAS_ALL(call, gemv_64, ...);        the entry point for the type
 *     return TGBLAS_END(call, m, n, lda);                      undo, and report with these sizes
 *
 * Nothing here names the CUDA runtime, so calls on a raw handle link with cuBLAS alone. */
#ifndef TGBLAS_POINTER_CALL_H
#define TGBLAS_POINTER_CALL_H

#include "../context/context.h"
#include "scalar.h"

typedef struct {
    const char *name;
    blas_ctx *ctx; /* NULL on a raw handle */
    cublasHandle_t handle;
    tgblas_type type;
    cublasStatus_t status;
    const char *reason; /* set when the refusal is ours rather than cuBLAS's */
    cublasPointerMode_t mode_before, mode;
    int device_before;
    cublasXtHandle_t xt; /* in place of the handle */

} tgblas_call;

static inline tgblas_call tgblas_on_handle(const char *name, tgblas_type type,
                                           cublasHandle_t handle) {
    const tgblas_call call = {name,
                              NULL,
                              handle,
                              type,
                              handle ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_INITIALIZED,
                              NULL,
                              CUBLAS_POINTER_MODE_HOST,
                              CUBLAS_POINTER_MODE_HOST,
                              0,
                              NULL};
    return call;
}

static inline tgblas_call tgblas_on_context(const char *name, tgblas_type type, blas_ctx *ctx) {
    tgblas_call call = tgblas_on_handle(name, type, blas_cublas(ctx));
    call.ctx = ctx;
    if (ctx) call.status = ctx->creation.status;
    return call;
}

static inline tgblas_call tgblas_on_xt(const char *name, tgblas_type type, cublasXtHandle_t xt) {
    tgblas_call call = tgblas_on_handle(name, type, NULL);
    call.xt = xt;
    if (xt) call.status = CUBLAS_STATUS_SUCCESS;
    return call;
}

static inline void tgblas_decline(tgblas_call *call, cublasStatus_t status, const char *reason) {
    if (call->status) return;
    call->status = status;
    call->reason = reason;
}

/* Puts the handle in the pointer mode that the scalars need, and sets their .at. */
static inline void tgblas_pass_scalars(tgblas_call *call, tgblas_scalar *a, tgblas_scalar *b) {
    call->status = cublasGetPointerMode(call->handle, &call->mode_before);
    call->mode = call->mode_before;
    const int32_t ways = (int32_t)a->passing | (b ? (int32_t)b->passing : 0);
    const cublasPointerMode_t needed = ways == TGBLAS_BY_POINTER ? call->mode
                                       : ways == TGBLAS_IN_DEVICE_MEMORY
                                           ? CUBLAS_POINTER_MODE_DEVICE
                                           : CUBLAS_POINTER_MODE_HOST;
    if (needed != call->mode) {
        if (ways & TGBLAS_BY_POINTER)
            tgblas_decline(
                call, CUBLAS_STATUS_INVALID_VALUE,
                "in device pointer mode, a scalar by value cannot go with one by pointer");
        if (call->status) return;
        call->mode = needed;
        call->status = cublasSetPointerMode(call->handle, needed);
    }
    if (call->mode != CUBLAS_POINTER_MODE_HOST) return;
    if (call->ctx && call->ctx->recording && (a->is_result || (b && b->is_result)))
        tgblas_decline(
            call, CUBLAS_STATUS_INVALID_VALUE,
            "it waits for a result on the host, which cannot be done inside blas_record");
    tgblas_ready_on_host(a, call->type);
    if (b) tgblas_ready_on_host(b, call->type);
}

/* Whether to go on and call cuBLAS. A routine with fewer scalars passes NULL. */
static inline bool tgblas_begin(tgblas_call *call, tgblas_scalar *a, tgblas_scalar *b) {
    if (call->ctx) call->device_before = tgblas_device_enter(&call->ctx->device);
    if (!call->status && a) tgblas_pass_scalars(call, a, b);
    return !call->status;
}

/* Refuses sizes that an entry point with no 64-bit form would cut. `names` is "m, n, ..." and one
 * int64_t follows for each. */
static inline tgblas_call *tgblas_narrowed(tgblas_call *call, const char *names, ...) {
    va_list sizes;
    va_start(sizes, names);
    for (; names; names = strchr(names + 1, ',')) {
        const int64_t size = va_arg(sizes, int64_t);
        if (size > INT32_MAX || size < INT32_MIN)
            tgblas_decline(call, CUBLAS_STATUS_INVALID_VALUE,
                           "cuBLAS takes an int here, and a size is past INT_MAX");
    }
    va_end(sizes);
    return call;
}
#define TGBLAS_NARROWED(call, ...) tgblas_narrowed(&(call), #__VA_ARGS__, __VA_ARGS__)

/* Undoes tgblas_begin. True if there is a failure to record. */
static inline bool tgblas_finish(const tgblas_call *call) {
    if (call->mode != call->mode_before)
        (void)cublasSetPointerMode(call->handle, call->mode_before);
    if (call->ctx) tgblas_device_leave(&call->ctx->device, call->device_before);
    return call->status && call->ctx;
}

/* cuBLAS does not say which argument it dislikes, so the message lists them. */
__attribute__((cold)) static inline cublasStatus_t tgblas_report(const tgblas_call *call,
                                                                 const char *names, ...) {
    blas_ctx *ctx = call->ctx;
    if (ctx->creation.status)
        return tgblas_fail(ctx, call->status, call->name, "%s", ctx->creation.message);
    char sizes[sizeof ctx->last.message] = "";
    va_list values;
    va_start(values, names);
    for (size_t used = 0; *names && used < sizeof sizes;) {
        const int length = (int)strcspn(names + 1, ",") + 1;
        used += (size_t)snprintf(sizes + used, sizeof sizes - used, "%.*s = %" PRId64, length,
                                 names, va_arg(values, int64_t));
        names += length;
    }
    va_end(values);
    return tgblas_fail(
        ctx, call->status, call->name, *sizes ? "%s (%s)" : "%s%s",
        call->reason ? call->reason : tgblas_entry_reason(call->handle, call->status), sizes);
}

#define TGBLAS_END(call, ...)                                                                      \
    (tgblas_finish(&(call)) ? tgblas_report(&(call), #__VA_ARGS__, __VA_ARGS__) : (call).status)
#define TGBLAS_END_UNSIZED(call)                                                                   \
    (tgblas_finish(&(call)) ? tgblas_report(&(call), "") : (call).status)

/* The entry point for the call's type. Once inlined, the type is a constant and one
 * call is left. */
#define TGBLAS_BY_PRECISION(call, single, single_name, twice, twice_name, ...)                     \
    (tgblas_is_double((call).type)                                                                 \
         ? TGBLAS_ENTRY(twice, twice_name, (call).handle, __VA_ARGS__)                             \
         : TGBLAS_ENTRY(single, single_name, (call).handle, __VA_ARGS__))
#define TGBLAS_REAL(call, name, ...)                                                               \
    TGBLAS_BY_PRECISION(call, cublasS, name, cublasD, name, __VA_ARGS__)
#define TGBLAS_COMPLEX(call, name, ...)                                                            \
    TGBLAS_BY_PRECISION(call, cublasC, name, cublasZ, name, __VA_ARGS__)

/* A family that has one name on real numbers and another on complex ones. */
#define TGBLAS_SD_OR_CZ(call, real_name, complex_name, ...)                                        \
    (tgblas_is_complex((call).type) ? TGBLAS_COMPLEX(call, complex_name, __VA_ARGS__)              \
                                    : TGBLAS_REAL(call, real_name, __VA_ARGS__))
#define TGBLAS_ALL(call, name, ...) TGBLAS_SD_OR_CZ(call, name, name, __VA_ARGS__)

/* A family that has a 16-bit form, or else `otherwise`. */
#define TGBLAS_16_OR(call, name, otherwise, ...)                                                   \
    (tgblas_is_16((call).type) ? tgblas_entry_##name##_16((call).type, (call).handle, __VA_ARGS__) \
                               : (otherwise))

/* One of two families with the same arguments: `other` if `pick` is true. */
#define TGBLAS_EITHER(call, pick, name, other, ...)                                                \
    ((pick) ? TGBLAS_ALL(call, other, __VA_ARGS__) : TGBLAS_ALL(call, name, __VA_ARGS__))

/* The same, where `other` exists for complex numbers only. */
#define TGBLAS_OR_COMPLEX(call, pick, name, other, ...)                                            \
    ((pick) && tgblas_is_complex((call).type) ? TGBLAS_COMPLEX(call, other, __VA_ARGS__)           \
                                              : TGBLAS_ALL(call, name, __VA_ARGS__))

#endif
