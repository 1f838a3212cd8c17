/* The steps that LU, Cholesky and QR calls share: checking and returning info, and preparing the
 * operands for the paths that are not fused. */
#ifndef TGBLAS_OPS_SOLVER_SYSTEM_H
#define TGBLAS_OPS_SOLVER_SYSTEM_H

#include "../common/impl.h"
#include "desc.h"

/* pivots and info may have any shape, and their elements are taken in memory order. */
static inline void tgblas_need_integers(tgblas_call *call, const char *name, const tgblas_view *v,
                                        int64_t each, int64_t matrices) {
    const int64_t per_item = v->rows * v->cols;
    if (per_item * v->count != each * matrices)
        TGBLAS_REFUSE(call,
                      "%s needs %" PRId64 " element(s), %" PRId64 " for each of %" PRId64
                      " matrices, but it has %" PRId64,
                      name, each * matrices, each, matrices, per_item * v->count);
    if (!tgblas_is_empty(v) &&
        (!tgblas_is_contiguous(v) || (v->count > 1 && v->batch_stride != per_item)))
        TGBLAS_REFUSE(call,
                      "%s must be contiguous, but its strides are %" PRId64 " down, %" PRId64
                      " across and %" PRId64 " to the next",
                      name, v->row_stride, v->col_stride, v->batch_stride);
}

/* Checks info, unless it is NULL. */
static inline void tgblas_info_output(tgblas_call *call, tgblas_view *info) {
    const bool on_host = tgblas_is_on_host(info);
    if (on_host && !info->data) return;
    if (on_host && call->count != 1)
        TGBLAS_REFUSE(call,
                      "info is a host pointer, which serves one matrix, but the batch has %" PRId64
                      "; pass NULL, or an array of int with an element for each matrix",
                      call->count);
    tgblas_output(call, "info", info, TGBLAS_UNBATCHED | (on_host ? TGBLAS_HOST_MEMORY : 0));
    tgblas_need_integers(call, "info", info, 1, call->count);
}

/* Ends a call whose matrices are empty, and so have info 0. */
static inline cublasStatus_t tgblas_end_empty_system(tgblas_call *call, const tgblas_view *info) {
    if (!tgblas_is_on_host(info)) {
        tgblas_zero_bytes(call, info->data, (size_t)call->count * sizeof(int));
    } else if (info->data) {
        tgblas_wait(call);
        if (tgblas_ok(call)) *(int *)info->data = 0;
    }
    return tgblas_end(call);
}

/* Where kernels write info: the user's own device memory, a temporary in place of a host pointer,
 * or NULL. */
static inline int *tgblas_info_on_device(tgblas_call *call, const tgblas_view *info) {
    return (int *)(info->data && tgblas_is_on_host(info) ? tgblas_workspace(call, sizeof(int))
                                                         : info->data);
}

/* B and info are NULL if the call has none. `failure` ends the message "matrix 2 fails at column 3:
 * ", for a user who passes NULL as info. */
TGBLAS_NOINLINE tgblas_system tgblas_begin_system(tgblas_call *call, int32_t steps,
                                                  const tgblas_view *A, const tgblas_view *B,
                                                  const tgblas_view *info, const char *failure) {
    tgblas_system s = TGBLAS_ZEROED;
    s.steps = steps;
    s.A = *A;
    s.B = B ? *B : *A;
    if (!B) s.B.cols = 0;
    if (!info) return s;
    s.info = tgblas_info_on_device(call, info);
    if (!info->data) s.error_flag = tgblas_error_flag_for(call, failure);
    return s;
}

/* If the user's info is a host pointer, this waits and downloads it. */
static inline void tgblas_return_info(tgblas_call *call, const int *on_device,
                                      const tgblas_view *info) {
    if (!info->data || !tgblas_is_on_host(info)) return;
    tgblas_copy_bytes(call, info->data, on_device, sizeof(int));
    tgblas_wait(call);
}

/* `count` contiguous matrices of v's shape in workspace. If `is_read`, they are copies of v. */
TGBLAS_COLD tgblas_view tgblas_working_copy(tgblas_call *call, tgblas_view v, blas_order order,
                                            bool is_read, int64_t count) {
    if (order == BLAS_ROW_MAJOR) tgblas_transpose(&v);
    v = is_read ? tgblas_contiguous_copy(call, &v, count) : tgblas_temporary_like(call, &v, count);
    return order == BLAS_ROW_MAJOR ? tgblas_transposed(v) : v;
}

/* The output v itself if BLAS can write it in that order, and otherwise a working copy. */
TGBLAS_COLD tgblas_view tgblas_output_in_order(tgblas_call *call, const tgblas_view *v,
                                               blas_order order, bool is_read) {
    const tgblas_view stored = order == BLAS_ROW_MAJOR ? tgblas_transposed(*v) : *v;
    return tgblas_blas_ops_for(&stored) & TGBLAS_OP_N
               ? *v
               : tgblas_working_copy(call, *v, order, is_read, v->count);
}

/* Takes the result of tgblas_output_in_order, and copies it to the output if it is a copy. */
static inline void tgblas_copy_back(tgblas_call *call, const tgblas_view *result,
                                    const tgblas_view *output) {
    if (result->data != output->data) tgblas_copy_view(call, result, output);
}

static inline bool tgblas_blas_takes_factors(const tgblas_view *A, bool uses_adjoint) {
    const tgblas_view adjoint = tgblas_adjoint(*A);
    return tgblas_blas_ops_for(A) && (!uses_adjoint || tgblas_blas_ops_for(&adjoint));
}

/* Puts the user's factors in a layout that BLAS's trsm accepts, also for their adjoint if
 * `uses_adjoint`. Conjugating the whole system may spare a copy of them. */
TGBLAS_COLD void tgblas_prepare_given_factors(tgblas_call *call, tgblas_system *s,
                                              bool uses_adjoint) {
    if (tgblas_blas_takes_factors(&s->A, uses_adjoint)) return;
    tgblas_conjugate(&s->A);
    tgblas_conjugate(&s->B);
    if (!tgblas_blas_takes_factors(&s->A, uses_adjoint))
        s->A = tgblas_contiguous_copy(call, &s->A, s->A.count);
}

#endif
