/* The handle's math mode during a checked call. */
#ifndef TGBLAS_CHECKED_STEPS_MATH_MODE_H
#define TGBLAS_CHECKED_STEPS_MATH_MODE_H

#include "../../context/call.h"

/* The context's precision decides. Of the handle's own mode, only pedantic is kept. */
static inline cublasMath_t tgblas_math_for(const tgblas_call *call) {
    /* Without this flag cuBLAS may add up the partial sums of a 16-bit product in 16 bits. */
    const cublasMath_t full_sums = CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
    if (tgblas_is_16(call->type)) return full_sums;
    if (call->ctx->precision == BLAS_PRECISION_TF32) return CUBLAS_TF32_TENSOR_OP_MATH;
    const bool pedantic =
        ((int32_t)call->math_before & ~(int32_t)full_sums) == CUBLAS_PEDANTIC_MATH;
    return pedantic ? CUBLAS_PEDANTIC_MATH : CUBLAS_DEFAULT_MATH;
}

/* For a routine that multiplies by a matrix. */
TGBLAS_OUTLINED void tgblas_set_math(tgblas_call *call) {
    if (!tgblas_ok(call)) return;
    cublasStatus_t status = cublasGetMathMode(call->handle, &call->math_before);
    const cublasMath_t math = tgblas_math_for(call);
    call->set_math = !status && math != call->math_before;
    if (call->set_math) status = cublasSetMathMode(call->handle, math);
    if (status) TGBLAS_FAIL(call, status, "%s", tgblas_entry_reason(call->handle, status));
}

#endif
