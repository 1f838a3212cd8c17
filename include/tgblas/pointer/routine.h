/* What all routines of the pointer layer share. Each routine is a plain function of this shape:
 *
 *     TGBLAS_RECORD_SIZES(call, trans, m, n, lda, incx, incy);     tell a graph the sizes
 *     if (tgblas_begin(TGBLAS_RECORD_POINTERS(call, A, x, y), &alpha, &beta)) set device and
 * pointer mode call->status = TGBLAS_CALL_SDCZ(call, gemv_64, ...);           call
 * cublas[SDCZ]gemv_64 return TGBLAS_REPORTED(call, m, n, lda);                     report a failure
 *
 * Its blas_ macro starts a tgblas_call, passes it in and ends it; a checked call passes its own. A
 * call on a raw handle refers to nothing in the CUDA runtime, and so links with cuBLAS alone. */
#ifndef TGBLAS_POINTER_ROUTINE_H
#define TGBLAS_POINTER_ROUTINE_H

#include "../context/entry.h"
#include "scalar.h"

/* Fails the call. TGBLAS_REPORTED later writes the message, from `reason` and the sizes. */
static inline void tgblas_fail_with_reason(tgblas_call *call, cublasStatus_t status,
                                           const char *reason) {
    tgblas_enter(call);
    if (call->status) return;
    call->status = status;
    call->reason = reason;
}

/* Switches the handle from the pointer mode `from` to the other one, until the call ends. `passing`
 * is the union of the scalars' tgblas_passing. */
TGBLAS_COLD void tgblas_switch_pointer_mode(tgblas_call *call, cublasPointerMode_t from,
                                            int32_t passing) {
    if (passing & TGBLAS_BY_POINTER)
        tgblas_fail_with_reason(
            call, CUBLAS_STATUS_INVALID_VALUE,
            "in device pointer mode, a scalar by value cannot go with one by pointer");
    if (call->status) return;
    if (!call->set_pointer_mode) call->pointer_mode_before = from;
    call->set_pointer_mode = true;
    call->status = cublasSetPointerMode(call->handle, from == CUBLAS_POINTER_MODE_HOST
                                                          ? CUBLAS_POINTER_MODE_DEVICE
                                                          : CUBLAS_POINTER_MODE_HOST);
}

/* Whether the user made this call directly, inside a graph's callback. If a checked call made it,
 * that has recorded the operands already. */
static inline bool tgblas_is_recorded_user_call(tgblas_call *call) {
    tgblas_enter(call);
    return tgblas_is_in_graph_callback(call) && call->is_user_call;
}

TGBLAS_COLD void tgblas_record_pointers(tgblas_call *call, uintptr_t a, uintptr_t b, uintptr_t c,
                                        uintptr_t d) {
    const uintptr_t all[] = {a, b, c, d};
    tgblas_record_argument(call, "a pointer", all, sizeof all);
    for (int32_t i = 0; i < TGBLAS_COUNT_OF(all); i++)
        if (all[i]) tgblas_using_allocation(call, tgblas_allocation_at(call->ctx, all[i]));
}

/* TGBLAS_RECORD_POINTERS records up to four pointer operands for a graph, and evaluates to `call`.
 */
#define TGBLAS_ADDRESS(p) ((uintptr_t)(const void *)(p))
#define TGBLAS_RECORD_POINTERS(call, ...)                                                          \
    TGBLAS_RECORD_FOUR_POINTERS(call, __VA_ARGS__, NULL, NULL, NULL, ~)
#define TGBLAS_RECORD_FOUR_POINTERS(call, a, b, c, d, ...)                                         \
    (tgblas_is_recorded_user_call(call)                                                            \
         ? (tgblas_record_pointers(call, TGBLAS_ADDRESS(a), TGBLAS_ADDRESS(b), TGBLAS_ADDRESS(c),  \
                                   TGBLAS_ADDRESS(d)),                                             \
            (call))                                                                                \
         : (call))

/* Records the call's sizes, strides and flags for a graph. */
#define TGBLAS_RECORD_SIZES(call, ...)                                                             \
    TGBLAS_RECORD_INTEGERS_IF(tgblas_is_recorded_user_call(call), call, "a size or a flag",        \
                              __VA_ARGS__)

/* Records a scalar for a graph: its value if it is on the host, or else its address. */
TGBLAS_COLD void tgblas_record_scalar(tgblas_call *call, const void *at, tgblas_type type,
                                      bool is_on_host) {
    if (!is_on_host)
        tgblas_record_pointers(call, (uintptr_t)at, 0, 0, 0);
    else if (at)
        tgblas_record_argument(call, "a scalar", at, (size_t)tgblas_size_of(type));
}

/* The type that cuBLAS reads at scalar->at. */
static inline tgblas_type tgblas_type_at(const tgblas_scalar *scalar, tgblas_type operands) {
    if (scalar->passing != TGBLAS_BY_VALUE) return scalar->type;
    return tgblas_is_double(operands) ? TGBLAS_Z : TGBLAS_C;
}

/* Enters the call, puts the handle in the pointer mode that the scalars need, and sets their .at.
 * Returns whether to call cuBLAS. Pass NULL for scalars that the routine does not have. */
TGBLAS_ALWAYS_INLINE bool tgblas_begin(tgblas_call *call, tgblas_scalar *a, tgblas_scalar *b) {
    tgblas_enter(call);
    if (call->status || !a) return !call->status;
    cublasPointerMode_t mode = CUBLAS_POINTER_MODE_HOST;
    call->status = cublasGetPointerMode(call->handle, &mode);
    const int32_t passing = (int32_t)a->passing | (b ? (int32_t)b->passing : 0);
    const bool is_on_host = mode == CUBLAS_POINTER_MODE_HOST,
               needs_host =
                   passing == TGBLAS_BY_POINTER ? is_on_host : passing != TGBLAS_IN_DEVICE_MEMORY;
    if (needs_host != is_on_host) tgblas_switch_pointer_mode(call, mode, passing);
    if (needs_host && (a->is_result || (b && b->is_result)) && call->will_wait)
        call->will_wait(call);
    if (call->status) return false;
    if (needs_host) tgblas_prepare_host_scalar(a, call->type);
    if (needs_host && b) tgblas_prepare_host_scalar(b, call->type);
    if (tgblas_is_recorded_user_call(call)) {
        tgblas_record_scalar(call, a->at, tgblas_type_at(a, call->type), needs_host);
        if (b) tgblas_record_scalar(call, b->at, tgblas_type_at(b, call->type), needs_host);
    }
    return !call->status;
}

/* Fails the call if a size does not fit in an int, for an entry point that has no _64 version.
 * `names` is "m, n, ...", and one int64_t follows for each name. */
static inline tgblas_call *tgblas_check_int32_sizes(tgblas_call *call, const char *names, ...) {
    va_list sizes;
    va_start(sizes, names);
    for (; names; names = strchr(names + 1, ',')) {
        const int64_t size = va_arg(sizes, int64_t);
        if (size > INT32_MAX || size < INT32_MIN)
            tgblas_fail_with_reason(call, CUBLAS_STATUS_INVALID_VALUE,
                                    "cuBLAS takes an int here, and a size is past INT_MAX");
    }
    va_end(sizes);
    return call;
}
#define TGBLAS_WITH_INT32_SIZES(call, ...) tgblas_check_int32_sizes(call, #__VA_ARGS__, __VA_ARGS__)

/* Records a failure with the named sizes appended, as cuBLAS does not say which argument was
 * wrong. */
TGBLAS_COLD void tgblas_report(tgblas_caller caller, cublasStatus_t status, const char *name,
                               const char *reason, const char *names, ...) {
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

/* TGBLAS_REPORTED(call, sizes...) reports the call's failure, if it has a new one, and evaluates to
 * `call`. The sizes must be int64_t. */
#define TGBLAS_REPORTED_AS(call, ...)                                                              \
    ((call)->status && !(call)->failure_reported && (call)->ctx                                    \
         ? (tgblas_report(TGBLAS_CALLER_OF(call), (call)->status, (call)->name, (call)->reason,    \
                          __VA_ARGS__),                                                            \
            (call)->failure_reported = true, (call))                                               \
         : (call))
#define TGBLAS_REPORTED(call, ...)                                                                 \
    TGBLAS_REPORTED_AS(call, (call)->is_user_call ? #__VA_ARGS__ : "", __VA_ARGS__)

/* These call the cuBLAS entry point for the call's type. After inlining the type is a constant, and
 * only one call is left. */
#define TGBLAS_BY_PRECISION(call, s_prefix, s_name, d_prefix, d_name, ...)                         \
    (tgblas_is_double((call)->type) ? TGBLAS_ENTRY(d_prefix, d_name, (call)->handle, __VA_ARGS__)  \
     : (call)->type & TGBLAS_SDCZ   ? TGBLAS_ENTRY(s_prefix, s_name, (call)->handle, __VA_ARGS__)  \
                                    : CUBLAS_STATUS_NOT_SUPPORTED)
#define TGBLAS_REAL(call, name, ...)                                                               \
    TGBLAS_BY_PRECISION(call, cublasS, name, cublasD, name, __VA_ARGS__)
#define TGBLAS_COMPLEX(call, name, ...)                                                            \
    TGBLAS_BY_PRECISION(call, cublasC, name, cublasZ, name, __VA_ARGS__)

/* For a routine with different real and complex names, such as dot and dotu. */
#define TGBLAS_SD_OR_CZ(call, real_name, complex_name, ...)                                        \
    (tgblas_is_complex((call)->type) ? TGBLAS_COMPLEX(call, complex_name, __VA_ARGS__)             \
                                     : TGBLAS_REAL(call, real_name, __VA_ARGS__))
#define TGBLAS_CALL_SDCZ(call, name, ...) TGBLAS_SD_OR_CZ(call, name, name, __VA_ARGS__)

/* The routine's 16-bit version for 16-bit operands, or else `otherwise`. */
#define TGBLAS_16_OR(call, name, otherwise, ...)                                                   \
    (tgblas_is_16((call)->type)                                                                    \
         ? tgblas_entry_##name##_16((call)->type, (call)->handle, __VA_ARGS__)                     \
         : (otherwise))

/* One of two routines with the same arguments: `other` if `pick` is true, or else `name`. */
#define TGBLAS_EITHER(call, pick, name, other, ...)                                                \
    ((pick) ? TGBLAS_CALL_SDCZ(call, other, __VA_ARGS__)                                           \
            : TGBLAS_CALL_SDCZ(call, name, __VA_ARGS__))

/* Like TGBLAS_EITHER, where `other` exists for complex types only. */
#define TGBLAS_OR_COMPLEX(call, pick, name, other, ...)                                            \
    ((pick) && tgblas_is_complex((call)->type) ? TGBLAS_COMPLEX(call, other, __VA_ARGS__)          \
                                               : TGBLAS_CALL_SDCZ(call, name, __VA_ARGS__))

#endif
