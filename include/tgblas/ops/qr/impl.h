/* blas_mat_qr and blas_mat_lstsq: their checks, and the order of the steps where no one kernel does
 * them all. Each back end defines:
 *
 *     tgblas_run_qr(call, d)            Q and R
 *     tgblas_lstsq_by_kernel(call, s)   every step, if one kernel can do them; otherwise it returns
 *                                       false
 *     tgblas_run_triangularise(call, A, s)   writes the R of A to the upper triangle of s->A, and
 *                                       overwrites s->B with Q^H B. Those two are column-major
 *     tgblas_run_qr_info(call, s)       after that, the step COMPUTE_INFO
 *
 * Column j fails the singularity test if |r_jj| <= 8 sqrt(min(m, 1024)) eps times the norm of A's
 * column j. eps is 2^-24 in single precision and 2^-53 in double. */
#ifndef TGBLAS_OPS_QR_IMPL_H
#define TGBLAS_OPS_QR_IMPL_H

#include "../decomposition/checks.h"
#include "../triangular/dispatch.h"
#include "api.h"
#if TGBLAS_HAS_KERNELS
#include "cuda.h"
#else
#include "host.h"
#endif

TGBLAS_API cublasStatus_t tgblas_mat_qr(tgblas_caller caller, tgblas_ref A_ref, tgblas_ref q_ref,
                                        tgblas_ref r_ref) {
    tgblas_view A = tgblas_view_of(A_ref), q = tgblas_result_of(q_ref), r = tgblas_result_of(r_ref);
    const int64_t k = tgblas_min(A.rows, A.cols);
    tgblas_call call;
    tgblas_start(&call, caller, "blas_mat_qr", A.type);
    if (tgblas_is_on_host(&q) && tgblas_is_on_host(&r))
        TGBLAS_REFUSE(&call, "Q and R are both NULL, so there is nothing to compute");
    tgblas_optional_output(&call, "Q", &q);
    tgblas_optional_output(&call, "R", &r);
    tgblas_input(&call, "A", &A, TGBLAS_MATRIX);
    tgblas_need_factor_shape(&call, "Q", &q, A.rows, k, &A);
    tgblas_need_factor_shape(&call, "R", &r, k, A.cols, &A);
    if (!tgblas_has_elements(&call)) return tgblas_end(&call);

    tgblas_decomposition d = tgblas_decomposition_of(&A, call.count);
    if (tgblas_is_wanted(&q)) d.left = q;
    if (tgblas_is_wanted(&r)) d.right = r;
    tgblas_run_qr(&call, &d);
    return tgblas_end(&call);
}

typedef struct {
    tgblas_system given;
    tgblas_view x; /* workspace, for B on its way to the solution */
} tgblas_gels_job;

/* A tgblas_sequence on a tgblas_gels_job. Q is applied to B as it is computed, so an A that the
 * batch shares is factored for each system. */
TGBLAS_COLD void tgblas_gels_in_workspace(tgblas_call *call, const void *args) {
    const tgblas_gels_job *gels = (const tgblas_gels_job *)args;
    tgblas_system s = gels->given;
    s.A = tgblas_temporary_like(call, &s.A, s.B.count);
    s.B = gels->x;
    tgblas_copy_view(call, &gels->given.B, &s.B);
    if (!tgblas_ok(call)) return;
    tgblas_run_triangularise(call, &gels->given.A, &s);
    tgblas_run_qr_info(call, &s);
    tgblas_solve_with_triangle(call, &s.A, TGBLAS_UPPER, &s.B);
}

TGBLAS_COLD void tgblas_unfused_gels(tgblas_call *call, const tgblas_system *s) {
    tgblas_disable_tf32(call);
    const tgblas_gels_job gels = {*s, tgblas_temporary_like(call, &s->B, s->B.count)};
    tgblas_run_compiling_together(call, tgblas_gels_in_workspace, &gels);
    tgblas_copy_view(call, &gels.x, &s->B);
}

TGBLAS_API cublasStatus_t tgblas_mat_lstsq(tgblas_caller caller, tgblas_ref A_ref, tgblas_ref B_ref,
                                           tgblas_ref info_ref) {
    tgblas_view A = tgblas_view_of(A_ref), B = tgblas_view_of(B_ref),
                info = tgblas_result_of(info_ref);
    tgblas_call call;
    tgblas_start(&call, caller, "blas_mat_lstsq", B.type);
    tgblas_set_math(&call);
    tgblas_output(&call, "B", &B, TGBLAS_MATRIX);
    tgblas_info_output(&call, &info);
    tgblas_input(&call, "A", &A, TGBLAS_MATRIX);
    if (A.rows < A.cols)
        TGBLAS_REFUSE(&call,
                      "A needs at least as many rows as columns, but it is " TGBLAS_SHAPE_FORMAT,
                      A.rows, A.cols);
    TGBLAS_NEED_ROWS(&call, B, A, rows);
    if (!tgblas_has_elements(&call) || !A.cols) return tgblas_end_empty_system(&call, &info);

    const tgblas_system s = tgblas_begin_system(
        &call, TGBLAS_FACTOR_AND_SOLVE, &A, &B, &info,
        "that column of A depends on those before it, or A or its factors are not finite");
    if (!tgblas_lstsq_by_kernel(&call, &s)) tgblas_unfused_gels(&call, &s);
    tgblas_return_info(&call, s.info, &info);
    return tgblas_end(&call);
}

#endif
