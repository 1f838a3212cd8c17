/* The checks of blas_mat_svd and blas_mat_pinv. Each back end defines:
 *
 *     tgblas_run_svd(call, d)
 *     tgblas_pinv_by_kernel(call, d, rtol, out)
 *         the whole pseudo-inverse, if one kernel can do it; otherwise it returns false
 *     tgblas_run_divide_columns(call, d, X, rtol)
 *         divides column j of X by the singular value s(j), or makes it 0 if s(j) <= rtol s(0).
 *         If s is NaN or a 1 / s(j) overflows, X becomes NaN. It reports d's info */
#ifndef TGBLAS_OPS_SVD_IMPL_H
#define TGBLAS_OPS_SVD_IMPL_H

#include "../decomposition/checks.h"
#include "../gemm/blas.h"
#include "api.h"
#if TGBLAS_HAS_KERNELS
#include "cuda.h"
#else
#include "host.h"
#endif

TGBLAS_API cublasStatus_t tgblas_mat_svd(tgblas_caller caller, tgblas_ref A_ref, tgblas_ref u_ref,
                                         tgblas_ref s_ref, tgblas_ref vh_ref, tgblas_ref info_ref) {
    tgblas_view A = tgblas_view_of(A_ref), u = tgblas_result_of(u_ref), s = tgblas_view_of(s_ref),
                vh = tgblas_result_of(vh_ref), info = tgblas_result_of(info_ref);
    const int64_t k = tgblas_min(A.rows, A.cols);
    tgblas_call call;
    tgblas_start(&call, caller, "blas_mat_svd", A.type);
    tgblas_set_math(&call);
    tgblas_disable_tf32(&call);
    tgblas_output(&call, "s", &s, TGBLAS_VECTOR);
    tgblas_optional_output(&call, "U", &u);
    tgblas_optional_output(&call, "Vh", &vh);
    tgblas_info_output(&call, &info);
    tgblas_input(&call, "A", &A, TGBLAS_MATRIX);
    tgblas_need_length(&call, "s", &s, k, "A", &A);
    tgblas_need_factor_shape(&call, "U", &u, A.rows, k, &A);
    tgblas_need_factor_shape(&call, "Vh", &vh, k, A.cols, &A);
    if (!tgblas_has_elements(&call)) return tgblas_end_empty_system(&call, &info);

    tgblas_decomposition d = tgblas_begin_decomposition(&call, &A, &info);
    d.values = s;
    if (tgblas_is_wanted(&u)) d.left = u;
    if (tgblas_is_wanted(&vh)) d.right = tgblas_transposed(vh);
    if (tgblas_ok(&call)) tgblas_run_svd(&call, &d);
    tgblas_return_info(&call, d.info, &info);
    return tgblas_end(&call);
}

/* out = Vh^H diag(s)^+ U^H. The smaller factor is the one that is divided by s. */
TGBLAS_COLD void tgblas_pinv_by_svd(tgblas_call *call, tgblas_decomposition d, double rtol,
                                    tgblas_view out) {
    const int64_t m = d.A.rows, n = d.A.cols, k = tgblas_min(m, n);
    d.left = tgblas_temporary(call, d.A.type, m, k, d.count);
    d.values = tgblas_temporary(call, d.values.type, k, 1, d.count);
    d.right = tgblas_transposed(tgblas_temporary(call, d.A.type, k, n, d.count));
    if (!tgblas_ok(call)) return;
    tgblas_decomposition unreported = d;
    unreported.info = NULL;
    unreported.error_flag.word = NULL;
    const tgblas_workspace_mark mark = tgblas_mark_workspace(call);
    tgblas_run_svd(call, &unreported);
    tgblas_release_workspace(call, mark);
    tgblas_run_divide_columns(call, &d, m < n ? &d.left : &d.right, rtol);
    tgblas_assign_product(call, tgblas_conjugated(d.right), tgblas_adjoint(d.left), out);
}

TGBLAS_API cublasStatus_t tgblas_mat_pinv(tgblas_caller caller, tgblas_ref A_ref,
                                          tgblas_coefficient_ref rtol_ref, tgblas_ref out_ref,
                                          tgblas_ref info_ref) {
    tgblas_view A = tgblas_view_of(A_ref), out = tgblas_view_of(out_ref),
                info = tgblas_result_of(info_ref);
    double rtol = rtol_ref.value.re;
    tgblas_call call;
    tgblas_start(&call, caller, "blas_mat_pinv", out.type);
    tgblas_set_math(&call);
    tgblas_disable_tf32(&call);
    tgblas_output(&call, "out", &out, TGBLAS_MATRIX);
    tgblas_info_output(&call, &info);
    tgblas_input(&call, "A", &A, TGBLAS_MATRIX);
    tgblas_need_factor_shape(&call, "out", &out, A.cols, A.rows, &A);
    tgblas_record_argument(&call, "rtol", &rtol, sizeof rtol);
    if (!(rtol >= 0)) TGBLAS_REFUSE(&call, "rtol is %g, but it must be 0 or more", rtol);
    if (!tgblas_has_elements(&call)) return tgblas_end_empty_system(&call, &info);

    if (rtol > 1) rtol = 1; /* the same result, without infinity times 0 */
    /* The rounding error of even a 2x2 SVD can be several eps, hence the lower limit. */
    if (rtol == 0)
        rtol = (double)tgblas_min(tgblas_max(tgblas_max(A.rows, A.cols), 16), 1024) *
               (tgblas_is_double(A.type) ? 0x1p-53 : 0x1p-24);
    const tgblas_decomposition d = tgblas_begin_decomposition(&call, &A, &info);
    if (tgblas_ok(&call) && !tgblas_pinv_by_kernel(&call, &d, rtol, &out))
        tgblas_pinv_by_svd(&call, d, rtol, out);
    tgblas_return_info(&call, d.info, &info);
    return tgblas_end(&call);
}

#endif
