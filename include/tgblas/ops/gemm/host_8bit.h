/* 8-bit products on the host. Its gemm converts the inputs to float, and so takes any alignment. */
#ifndef TGBLAS_OPS_GEMM_HOST_8BIT_H
#define TGBLAS_OPS_GEMM_HOST_8BIT_H

#include "blas.h"

#define TGBLAS_8BIT_ALIGNMENT 1

static inline bool tgblas_run_8bit_gemm(tgblas_call *call, tgblas_product *p) {
    if (tgblas_is_fp8(p->A.type)) {
        tgblas_gemm_by_blas(call, &p->alpha, &p->A, &p->B, &p->beta, &p->C);
        return true;
    }
    const tgblas_gemm_operands x = tgblas_as_gemm_operands(call, &p->A, &p->B, &p->C, false);
    const tgblas_gemm_args args = tgblas_gemm_args_of(&x, p->A.cols, p->C.count);
    tgblas_call_int8_gemm(call, tgblas_host_gemm_int8, &args);
    return true;
}

#endif
