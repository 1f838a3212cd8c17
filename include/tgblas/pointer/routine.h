/* What every routine of the pointer layer is made of. Its plain function has four steps:
 *
 *     TGBLAS_RECORD_SIZES(call, trans, m, n, lda, incx, incy);   for a graph that is being recorded
 *     if (tgblas_begin(TGBLAS_USING(call, A, x, y), &alpha, &beta))
 *                                                              the device and the pointer mode
 *         call->status = TGBLAS_ALL(call, gemv_64, ...);       the entry point for the type
 *     return TGBLAS_REPORTED(call, m, n, lda);                 a failure, with these sizes
 *
 * Its macro passes it a new call, and ends that. A checked call passes its own.
 * A call on a raw handle names nothing of the CUDA runtime, and so links with cuBLAS alone. */
#ifndef TGBLAS_POINTER_ROUTINE_H
#define TGBLAS_POINTER_ROUTINE_H

#include "../context/entry.h"
#include "scalar.h"

/* Fails the call, and leaves the sentence to TGBLAS_REPORTED. */
static inline void tgblas_decline(tgblas_call *call, cublasStatus_t status, const char *reason) {
    tgblas_enter(call);
    if (call->status) return;
    call->status = status;
    call->reason = reason;
}

/* From the mode `from` to the other one, until the call ends. */
TGBLAS_COLD void tgblas_switch_pointer_mode(tgblas_call *call, cublasPointerMode_t from,
                                            int32_t ways) {
    if (ways & TGBLAS_BY_POINTER)
        tgblas_decline(call, CUBLAS_STATUS_INVALID_VALUE,
                       "in device pointer mode, a scalar by value cannot go with one by pointer");
    if (call->status) return;
    if (!call->set_pointer_mode) call->pointer_mode_before = from;
    call->set_pointer_mode = true;
    call->status = cublasSetPointerMode(call->handle, from == CUBLAS_POINTER_MODE_HOST
                                                          ? CUBLAS_POINTER_MODE_DEVICE
                                                          : CUBLAS_POINTER_MODE_HOST);
}

/* Whether this is the user's own call, inside a graph's steps. A checked call has told the graph of
 * its operands already. */
static inline bool tgblas_is_recorded_user_call(tgblas_call *call) {
    tgblas_enter(call);
    return tgblas_is_in_steps(call) && call->lists_sizes;
}

TGBLAS_COLD void tgblas_list_pointers(tgblas_call *call, uintptr_t a, uintptr_t b, uintptr_t c,
                                      uintptr_t d) {
    const uintptr_t all[] = {a, b, c, d};
    tgblas_record_argument(call, "a pointer", all, sizeof all);
    for (int32_t i = 0; i < TGBLAS_COUNT_OF(all); i++)
        if (all[i]) tgblas_using_allocation(call, tgblas_allocation_at(call->ctx, all[i]));
}

/* The call, once a graph knows of its operands: up to four pointers. */
#define TGBLAS_ADDRESS(p) ((uintptr_t)(const void *)(p))
#define TGBLAS_USING(call, ...) TGBLAS_USING_FOUR(call, __VA_ARGS__, NULL, NULL, NULL, ~)
#define TGBLAS_USING_FOUR(call, a, b, c, d, ...)                                                   \
    (tgblas_is_recorded_user_call(call)                                                            \
         ? (tgblas_list_pointers(call, TGBLAS_ADDRESS(a), TGBLAS_ADDRESS(b), TGBLAS_ADDRESS(c),    \
                                 TGBLAS_ADDRESS(d)),                                               \
            (call))                                                                                \
         : (call))

/* Tells a graph of the call's sizes, strides and flags. */
#define TGBLAS_RECORD_SIZES(call, ...)                                                             \
    TGBLAS_RECORD_INTEGERS_IF(tgblas_is_recorded_user_call(call), call, "a size or a flag",        \
                              __VA_ARGS__)

/* A graph keeps the value of a scalar on the host, and the address of one on the device. */
TGBLAS_COLD void tgblas_list_scalar(tgblas_call *call, const void *at, tgblas_type type,
                                    bool is_on_host) {
    if (!is_on_host)
        tgblas_list_pointers(call, (uintptr_t)at, 0, 0, 0);
    else if (at)
        tgblas_record_argument(call, "a scalar", at, (size_t)tgblas_size_of(type));
}

/* The type that cuBLAS reads at scalar->at. */
static inline tgblas_type tgblas_type_at(const tgblas_scalar *scalar, tgblas_type operands) {
    if (scalar->passing != TGBLAS_BY_VALUE) return scalar->type;
    return tgblas_is_double(operands) ? TGBLAS_Z : TGBLAS_C;
}

/* Whether to go on and call cuBLAS. It puts the handle in the pointer mode that the scalars need,
 * and sets their .at. A routine with fewer scalars passes NULL. */
TGBLAS_ALWAYS_INLINE bool tgblas_begin(tgblas_call *call, tgblas_scalar *a, tgblas_scalar *b) {
    tgblas_enter(call);
    if (call->status || !a) return !call->status;
    cublasPointerMode_t mode = CUBLAS_POINTER_MODE_HOST;
    call->status = cublasGetPointerMode(call->handle, &mode);
    const int32_t ways = (int32_t)a->passing | (b ? (int32_t)b->passing : 0);
    const bool is_on_host = mode == CUBLAS_POINTER_MODE_HOST,
               needs_host =
                   ways == TGBLAS_BY_POINTER ? is_on_host : ways != TGBLAS_IN_DEVICE_MEMORY;
    if (needs_host != is_on_host) tgblas_switch_pointer_mode(call, mode, ways);
    if (needs_host && (a->is_result || (b && b->is_result)) && call->will_wait)
        call->will_wait(call);
    if (call->status) return false;
    if (needs_host) tgblas_ready_on_host(a, call->type);
    if (needs_host && b) tgblas_ready_on_host(b, call->type);
    if (tgblas_is_recorded_user_call(call)) {
        tgblas_list_scalar(call, a->at, tgblas_type_at(a, call->type), needs_host);
        if (b) tgblas_list_scalar(call, b->at, tgblas_type_at(b, call->type), needs_host);
    }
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
#define TGBLAS_NARROWED(call, ...) tgblas_narrowed(call, #__VA_ARGS__, __VA_ARGS__)

/* cuBLAS does not say which argument it dislikes, so the message lists the sizes. */
__attribute__((cold)) static inline void tgblas_report(tgblas_caller caller, cublasStatus_t status,
                                                       const char *name, const char *reason,
                                                       const char *names, ...) {
    char sizes[sizeof caller.ctx->last.message] = "";
    va_list values;
    va_start(values, names);
    for (size_t used = 0; *names && used < sizeof sizes;) {
        const int length = (int)strcspn(names + 1, ",") + 1;
        used += (size_t)snprintf(sizes + used, sizeof sizes - used, "%.*s = %" PRId64, length,
                                 names, va_arg(values, int64_t));
        names += length;
    }
    va_end(values);
    tgblas_record_failure(caller, status, name, *sizes ? "%s (%s)" : "%s%s",
                          reason ? reason : tgblas_entry_reason(blas_cublas(caller.ctx), status),
                          sizes);
}

/* The call, with its failure recorded if it has a new one. */
#define TGBLAS_REPORTED_AS(call, ...)                                                              \
    ((call)->status && !(call)->recorded && (call)->ctx                                            \
         ? (tgblas_report(TGBLAS_CALLER_OF(call), (call)->status, (call)->name, (call)->reason,    \
                          __VA_ARGS__),                                                            \
            (call)->recorded = true, (call))                                                       \
         : (call))
#define TGBLAS_REPORTED(call, ...)                                                                 \
    TGBLAS_REPORTED_AS(call, (call)->lists_sizes ? #__VA_ARGS__ : "", __VA_ARGS__)

/* The entry point for the call's type. Once inlined, the type is a constant and one call is left.
 */
#define TGBLAS_BY_PRECISION(call, single, single_name, twice, twice_name, ...)                       \
    (tgblas_is_double((call)->type) ? TGBLAS_ENTRY(twice, twice_name, (call)->handle, __VA_ARGS__)   \
     : (call)->type & TGBLAS_SDCZ   ? TGBLAS_ENTRY(single, single_name, (call)->handle, __VA_ARGS__) \
                                    : CUBLAS_STATUS_NOT_SUPPORTED)
#define TGBLAS_REAL(call, name, ...)                                                               \
    TGBLAS_BY_PRECISION(call, cublasS, name, cublasD, name, __VA_ARGS__)
#define TGBLAS_COMPLEX(call, name, ...)                                                            \
    TGBLAS_BY_PRECISION(call, cublasC, name, cublasZ, name, __VA_ARGS__)

/* A family that has one name on real numbers and another on complex ones. */
#define TGBLAS_SD_OR_CZ(call, real_name, complex_name, ...)                                        \
    (tgblas_is_complex((call)->type) ? TGBLAS_COMPLEX(call, complex_name, __VA_ARGS__)             \
                                     : TGBLAS_REAL(call, real_name, __VA_ARGS__))
#define TGBLAS_ALL(call, name, ...) TGBLAS_SD_OR_CZ(call, name, name, __VA_ARGS__)

/* A family that has a 16-bit form, or else `otherwise`. */
#define TGBLAS_16_OR(call, name, otherwise, ...)                                                   \
    (tgblas_is_16((call)->type)                                                                    \
         ? tgblas_entry_##name##_16((call)->type, (call)->handle, __VA_ARGS__)                     \
         : (otherwise))

/* One of two families with the same arguments: `other` if `pick` is true. */
#define TGBLAS_EITHER(call, pick, name, other, ...)                                                \
    ((pick) ? TGBLAS_ALL(call, other, __VA_ARGS__) : TGBLAS_ALL(call, name, __VA_ARGS__))

/* The same, where `other` exists for complex numbers only. */
#define TGBLAS_OR_COMPLEX(call, pick, name, other, ...)                                            \
    ((pick) && tgblas_is_complex((call)->type) ? TGBLAS_COMPLEX(call, other, __VA_ARGS__)          \
                                               : TGBLAS_ALL(call, name, __VA_ARGS__))

#endif
