/* blas_mat_eigh's checks. Each back end defines tgblas_run_eigh(call, d), which reads the lower
 * triangle of d->A. */
#ifndef TGBLAS_OPS_EIGH_IMPL_H
#define TGBLAS_OPS_EIGH_IMPL_H

#include "../decomposition/checks.h"
#include "api.h"
#if TGBLAS_HAS_KERNELS
#include "cuda.h"
#else
#include "host.h"
#endif

TGBLAS_API cublasStatus_t tgblas_mat_eigh(tgblas_caller caller, tgblas_ref A_ref, tgblas_ref w_ref,
                                          tgblas_ref v_ref, tgblas_ref info_ref) {
    tgblas_view A = tgblas_view_of(A_ref), w = tgblas_view_of(w_ref), v = tgblas_result_of(v_ref),
                info = tgblas_result_of(info_ref);
    tgblas_call call;
    tgblas_start(&call, caller, "blas_mat_eigh", A.type);
    tgblas_output(&call, "w", &w, TGBLAS_VECTOR);
    tgblas_optional_output(&call, "V", &v);
    tgblas_info_output(&call, &info);
    tgblas_input(&call, "A", &A, TGBLAS_SYMMETRIC);
    TGBLAS_NEED_LENGTH(&call, w, A, rows);
    tgblas_need_factor_shape(&call, "V", &v, A.rows, A.cols, &A);
    if (!tgblas_has_elements(&call)) return tgblas_end_empty_system(&call, &info);

    if (A.flags & TGBLAS_UPPER) A = tgblas_adjoint(A);
    tgblas_decomposition d = tgblas_begin_decomposition(&call, &A, &info);
    d.values = w;
    if (tgblas_is_wanted(&v)) d.left = v;
    if (tgblas_ok(&call)) tgblas_run_eigh(&call, &d);
    tgblas_return_info(&call, d.info, &info);
    return tgblas_end(&call);
}

#endif
