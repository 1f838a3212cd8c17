/* The checks that QR, eigh and the SVD share, and the steps that begin and end their calls. */
#ifndef TGBLAS_OPS_DECOMPOSITION_CHECKS_H
#define TGBLAS_OPS_DECOMPOSITION_CHECKS_H

#include "../solver/system.h"
#include "desc.h"

/* Checks an output unless the user passed NULL, which tgblas_result_of has made a host view. */
static inline void tgblas_optional_output(tgblas_call *call, const char *name, tgblas_view *v) {
    if (!tgblas_is_on_host(v)) tgblas_output(call, name, v, TGBLAS_MATRIX);
}

TGBLAS_NOINLINE void tgblas_need_factor_shape(tgblas_call *call, const char *name,
                                              const tgblas_view *v, int64_t rows, int64_t cols,
                                              const tgblas_view *A) {
    if (!tgblas_is_on_host(v) && (v->rows != rows || v->cols != cols))
        TGBLAS_REFUSE(call,
                      "A is " TGBLAS_SHAPE_FORMAT ", so %s must be " TGBLAS_SHAPE_FORMAT
                      ", but it is " TGBLAS_SHAPE_FORMAT "%s",
                      A->rows, A->cols, name, rows, cols, v->rows, v->cols,
                      tgblas_sizing_advice(v, A));
}

/* The descriptor for a call that has an `info`. */
TGBLAS_NOINLINE tgblas_decomposition tgblas_begin_decomposition(tgblas_call *call,
                                                                const tgblas_view *A,
                                                                const tgblas_view *info) {
    tgblas_decomposition d = tgblas_decomposition_of(A, call->count);
    d.info = tgblas_info_on_device(call, info);
    if (!info->data)
        d.error_flag = tgblas_error_flag_for(
            call, "A or its decomposition is not finite, or the iteration did not converge");
    return d;
}

#endif
