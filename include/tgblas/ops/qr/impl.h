/* blas_mat_lstsq: its checks, and the order of the steps where no one kernel does them all. Each
 * back end defines:
 *
 *     tgblas_select_qr(s)            the path
 *     tgblas_select_unfused_qr(s)    the same, leaving out the fused path
 *     tgblas_run_qr(call, s, path)   on the fused path, every step; on the others, it only
 *                                    overwrites a column-major A with R, and B with Q^H B
 *     tgblas_run_qr_info(call, s)    on the unfused paths, the step COMPUTE_INFO
 *
 * Column j fails the singularity test if |r_jj| <= 8 sqrt(min(m, 1024)) eps times the norm of A's
 * column j. eps is 2^-24 in single precision and 2^-53 in double. */
#ifndef TGBLAS_OPS_QR_IMPL_H
#define TGBLAS_OPS_QR_IMPL_H

#include "../solver/system.h"
#include "../triangular/dispatch.h"
#include "api.h"
#include "tsqr.h"

/* The library needs TSQR for accuracy. Our kernel's sums are compensated, so it gains from TSQR
 * only if the blocks of one matrix fill more of the GPU than the batch does. */
static inline bool tgblas_takes_tsqr(const tgblas_system *s, tgblas_solver_path path) {
    return tgblas_tsqr_blocks(s->A.rows, s->A.cols) >
           (path == TGBLAS_SOLVER_LIBRARY ? 1 : s->B.count);
}

/* Q is applied to B as it is computed, so an A that the batch shares is copied and factored for
 * each system. */
TGBLAS_COLD void tgblas_unfused_gels(tgblas_call *call, tgblas_system s, tgblas_solver_path path) {
    const tgblas_view output = s.B;
    tgblas_disable_tf32(call);
    s.A = tgblas_contiguous_copy(call, &s.A, s.B.count);
    s.B = tgblas_output_in_order(call, &output, BLAS_COL_MAJOR, true);
    if (!tgblas_ok(call)) return;
    if (tgblas_takes_tsqr(&s, path))
        tgblas_tsqr(call, &s);
    else
        tgblas_run_qr(call, &s, path);
    tgblas_run_qr_info(call, &s);
    tgblas_solve_with_triangle(call, &s.A, TGBLAS_UPPER, &s.B);
    tgblas_copy_back(call, &s.B, &output);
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
    const tgblas_solver_path path = tgblas_select_qr(&s);
    if (path == TGBLAS_SOLVER_FUSED)
        tgblas_run_qr(&call, &s, path);
    else
        tgblas_unfused_gels(&call, s, path);
    tgblas_return_info(&call, &s, &info);
    return tgblas_end(&call);
}

#endif
