/* The cuBLAS handle's math mode during a checked call. tgblas_end restores the user's. */
#ifndef TGBLAS_OPS_COMMON_MATH_MODE_H
#define TGBLAS_OPS_COMMON_MATH_MODE_H

#include "../../context/call.h"

/* Of the user's own mode, only pedantic is kept, and only for arithmetic in full precision. */
static inline cublasMath_t tgblas_full_precision_math(const tgblas_call *call) {
    const int32_t mode =
        (int32_t)call->math_before & ~(int32_t)CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
    return mode == CUBLAS_PEDANTIC_MATH ? CUBLAS_PEDANTIC_MATH : CUBLAS_DEFAULT_MATH;
}

/* The call's type and the context's precision decide the mode. */
static inline cublasMath_t tgblas_math_for(const tgblas_call *call) {
    /* Without this flag cuBLAS may add up the partial sums of a 16-bit product in 16 bits. */
    if (call->type & TGBLAS_LOW_PRECISION) return CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
    return call->ctx->precision == BLAS_PRECISION_TF32 ? CUBLAS_TF32_TENSOR_OP_MATH
                                                       : tgblas_full_precision_math(call);
}

static inline void tgblas_change_math(tgblas_call *call, cublasMath_t math) {
    if (!call->set_math && math == call->math_before) return;
    call->set_math = true;
    const cublasStatus_t status = cublasSetMathMode(call->handle, math);
    if (status) TGBLAS_FAIL(call, status, "%s", tgblas_entry_reason(call->handle, status));
}

/* Every call that multiplies by a matrix starts with this. */
TGBLAS_NOINLINE void tgblas_set_math(tgblas_call *call) {
    if (!tgblas_ok(call)) return;
    const cublasStatus_t status = cublasGetMathMode(call->handle, &call->math_before);
    if (status)
        TGBLAS_FAIL(call, status, "%s", tgblas_entry_reason(call->handle, status));
    else
        tgblas_change_math(call, tgblas_math_for(call));
}

/* For the products within a solve, where the condition number would amplify TF32's errors. */
static inline void tgblas_disable_tf32(tgblas_call *call) {
    if (tgblas_ok(call) && call->ctx->precision == BLAS_PRECISION_TF32)
        tgblas_change_math(call, tgblas_full_precision_math(call));
}

#endif
