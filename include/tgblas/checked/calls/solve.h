/* Checked LU, inverse and least squares, on cuBLAS's batched factorisations. These are made for
 * many small matrices. A singular matrix shows in its info, as the place from 1 of the first zero
 * on the diagonal of U or R, and not in the status. */
#ifndef TGBLAS_CHECKED_CALLS_SOLVE_H
#define TGBLAS_CHECKED_CALLS_SOLVE_H

#include "../../pointer/lapack.h"
#include "../steps/steps.h"

/* pivots and info may have any shape: their elements are taken in memory order. */
static inline void tgblas_need_integers(tgblas_call *call, const char *name, const tgblas_view *v,
                                        int64_t each, int64_t matrices) {
    const int64_t per_item = v->rows * v->cols;
    if (per_item * v->count != each * matrices)
        TGBLAS_REFUSE(call,
                      "%s needs %" PRId64 " element(s), %" PRId64 " for each of %" PRId64
                      " matrices, but it has %" PRId64,
                      name, each * matrices, each, matrices, per_item * v->count);
    if (!tgblas_is_empty(v) && (!tgblas_is_tight(v) || (v->count > 1 && v->item_step != per_item)))
        TGBLAS_REFUSE(call,
                      "%s must be tight, but its steps are %" PRId64 " down, %" PRId64
                      " across and %" PRId64 " to the next",
                      name, v->row_step, v->col_step, v->item_step);
}

static inline void tgblas_info_output(tgblas_call *call, tgblas_view *info) {
    tgblas_output(call, "info", info, TGBLAS_UNBATCHED);
    tgblas_need_integers(call, "info", info, 1, call->count);
}

/* Ends a call whose matrices are empty, and so not singular. */
static inline cublasStatus_t tgblas_end_trivially(tgblas_call *call, const tgblas_view *info) {
    tgblas_zero_bytes(call, info->data, (size_t)call->count * sizeof(int));
    return tgblas_end(call);
}

/* A copy of A for each matrix of the batch, for cuBLAS to overwrite. */
static inline tgblas_stored tgblas_as_expendable(tgblas_call *call, const tgblas_view *A) {
    const tgblas_view copy = tgblas_tight_copy(call, A, call->count);
    return tgblas_described(&copy, CUBLAS_OP_N);
}

/* Overwrites A with L and U of P A = L U. Row i was exchanged with row pivots[i], from 1. */
TGBLAS_API(cublasStatus_t, tgblas_mat_lu, tgblas_caller caller, tgblas_ref A_ref,
           tgblas_ref pivots_ref, tgblas_ref info_ref) {
    tgblas_view A = tgblas_view_of(A_ref), pivots = tgblas_view_of(pivots_ref),
                info = tgblas_view_of(info_ref);
    tgblas_call call;
    tgblas_start(&call, caller, "blas_mat_lu", A.type);
    tgblas_set_math(&call);
    tgblas_output(&call, "A", &A, TGBLAS_SQUARE);
    tgblas_output(&call, "pivots", &pivots, TGBLAS_UNBATCHED);
    tgblas_need_integers(&call, "pivots", &pivots, A.rows, call.count);
    tgblas_info_output(&call, &info);
    if (!tgblas_has_work(&call)) return tgblas_end_trivially(&call, &info);

    const tgblas_stored a = tgblas_as_output(&call, &A, true);
    const void *each_a = tgblas_as_table(&call, &a);
    tgblas_getrf(&call, a.rows, each_a, a.ld, (int *)pivots.data, (int *)info.data, call.count);
    return tgblas_end(&call);
}
#define TGBLAS_INTEGERS_OUT(name, v)                                                               \
    TGBLAS_OPERAND(v, TGBLAS_WRITABLE(v) == TGBLAS_INT,                                            \
                   name ": pivots and info must be views, or arrays that are not const, of int")
#define blas_mat_lu(ctx, A, pivots, info)                                                          \
    tgblas_mat_lu(TGBLAS_CTX("blas_mat_lu", ctx), TGBLAS_KEY_OUT("blas_mat_lu", A, SDCZ),          \
                  TGBLAS_INTEGERS_OUT("blas_mat_lu", pivots),                                      \
                  TGBLAS_INTEGERS_OUT("blas_mat_lu", info))

/* Without a kernel, the pivots come to the host to be checked. */
TGBLAS_COLD void tgblas_check_pivots_on_host(tgblas_call *call, const tgblas_view *pivots) {
    if (tgblas_is_recording(call->ctx)) tgblas_insist(call, false);
    int *host = (int *)tgblas_host_buffer(call, tgblas_bytes_of(pivots));
    tgblas_transfer_bytes(call, false, host, pivots->data, tgblas_bytes_of(pivots));
    for (int64_t i = 0; host && tgblas_ok(call) && i < pivots->rows * pivots->count; i++)
        if (host[i] < 1 || host[i] > pivots->rows) TGBLAS_REFUSE(call, TGBLAS_NO_SUCH_ROW);
    free(host);
}

/* n pivots for each matrix of the batch, that are safe to follow. `sets` of them are given: cuBLAS
 * can share the factors, but not the pivots. */
TGBLAS_COLD const int *tgblas_as_pivots(tgblas_call *call, const void *given, int64_t n,
                                        int64_t sets) {
    const tgblas_view from = tgblas_batch(tgblas_strided(TGBLAS_INT, (uintptr_t)given, n, 1, 1, 0),
                                          sets, n),
                      to = tgblas_temporary(call, TGBLAS_INT, n, 1, call->count);
    const tgblas_pivots_work work = {tgblas_lattice_of(&to), tgblas_lattice_of(&from), n,
                                     call->count, tgblas_alarm_for(call, TGBLAS_NO_SUCH_ROW)};
    if (!TGBLAS_TRY(call, tgblas_device_pivots, &work)) {
        tgblas_check_pivots_on_host(call, &from);
        tgblas_copy_view(call, &from, &to);
    }
    return (const int *)to.data;
}

/* B = A^-1 B, from what blas_mat_lu left in A and pivots. */
TGBLAS_API(cublasStatus_t, tgblas_mat_lu_solve, tgblas_caller caller, tgblas_ref A_ref,
           tgblas_ref pivots_ref, tgblas_ref B_ref) {
    tgblas_view A = tgblas_view_of(A_ref), pivots = tgblas_view_of(pivots_ref),
                B = tgblas_view_of(B_ref);
    tgblas_call call;
    tgblas_start(&call, caller, "blas_mat_lu_solve", B.type);
    tgblas_set_math(&call);
    tgblas_output(&call, "B", &B, TGBLAS_MATRIX);
    tgblas_input(&call, "A", &A, TGBLAS_SQUARE);
    tgblas_input(&call, "pivots", &pivots, TGBLAS_UNBATCHED);
    TGBLAS_NEED_ROWS(&call, B, A, rows);
    tgblas_need_integers(&call, "pivots", &pivots, A.rows, A.count);
    if (!tgblas_has_work(&call)) return tgblas_end(&call);

    const int *safe = tgblas_as_pivots(&call, pivots.data, A.rows, A.count);
    const tgblas_stored a = tgblas_as_matrix(&call, &A, TGBLAS_OP_N),
                        b = tgblas_as_output(&call, &B, true);
    const void *each_a = tgblas_as_table(&call, &a), *each_b = tgblas_as_table(&call, &b);
    int bad_argument = 0;
    tgblas_getrs(&call, CUBLAS_OP_N, b.rows, b.cols, each_a, a.ld, safe, each_b, b.ld,
                 &bad_argument, call.count);
    return tgblas_end(&call);
}
#define blas_mat_lu_solve(ctx, A, pivots, B)                                                       \
    tgblas_mat_lu_solve(                                                                           \
        TGBLAS_CTX("blas_mat_lu_solve", ctx), TGBLAS_VIEW_IN("blas_mat_lu_solve", B, A),           \
        TGBLAS_OPERAND(pivots, TGBLAS_VIEWED(pivots) == TGBLAS_INT,                                \
                       "blas_mat_lu_solve: pivots must be an array or a view of int"),             \
        TGBLAS_KEY_OUT("blas_mat_lu_solve", B, SDCZ))

/* out = A^-1 */
TGBLAS_API(cublasStatus_t, tgblas_mat_inverse, tgblas_caller caller, tgblas_ref A_ref,
           tgblas_ref out_ref, tgblas_ref info_ref) {
    tgblas_view A = tgblas_view_of(A_ref), out = tgblas_view_of(out_ref),
                info = tgblas_view_of(info_ref);
    tgblas_call call;
    tgblas_start(&call, caller, "blas_mat_inverse", out.type);
    tgblas_set_math(&call);
    tgblas_output(&call, "out", &out, TGBLAS_MATRIX);
    tgblas_info_output(&call, &info);
    tgblas_input(&call, "A", &A, TGBLAS_SQUARE);
    TGBLAS_NEED_SHAPE(&call, out, A);
    if (!tgblas_has_work(&call)) return tgblas_end_trivially(&call, &info);

    const tgblas_stored a = tgblas_as_expendable(&call, &A),
                        c = tgblas_as_output(&call, &out, false);
    int *pivots = (int *)tgblas_temporary(&call, TGBLAS_INT, a.rows, 1, call.count).data;
    const void *each_a = tgblas_as_table(&call, &a), *each_c = tgblas_as_table(&call, &c);
    tgblas_getrf(&call, a.rows, each_a, a.ld, pivots, (int *)info.data, call.count);
    tgblas_getri(&call, a.rows, each_a, a.ld, pivots, each_c, c.ld, (int *)info.data, call.count);
    return tgblas_end(&call);
}
#define TGBLAS_A_OUT_INFO(name, A, out, info)                                                      \
    TGBLAS_VIEW_IN(name, out, A), TGBLAS_KEY_OUT(name, out, SDCZ), TGBLAS_INTEGERS_OUT(name, info)
#define blas_mat_inverse(ctx, A, out, info)                                                        \
    tgblas_mat_inverse(TGBLAS_CTX("blas_mat_inverse", ctx),                                        \
                       TGBLAS_A_OUT_INFO("blas_mat_inverse", A, out, info))

/* Leaves the X that minimises |A X - B| in the first rows of B. */
TGBLAS_API(cublasStatus_t, tgblas_mat_lstsq, tgblas_caller caller, tgblas_ref A_ref,
           tgblas_ref B_ref, tgblas_ref info_ref) {
    tgblas_view A = tgblas_view_of(A_ref), B = tgblas_view_of(B_ref),
                info = tgblas_view_of(info_ref);
    tgblas_call call;
    tgblas_start(&call, caller, "blas_mat_lstsq", B.type);
    tgblas_set_math(&call);
    tgblas_output(&call, "B", &B, TGBLAS_MATRIX);
    tgblas_info_output(&call, &info);
    tgblas_input(&call, "A", &A, TGBLAS_MATRIX);
    if (A.rows < A.cols)
        TGBLAS_REFUSE(&call, "A needs at least as many rows as columns, but it is " TGBLAS_SHAPE_IS,
                      A.rows, A.cols);
    TGBLAS_NEED_ROWS(&call, B, A, rows);
    if (!tgblas_has_work(&call) || !A.cols) return tgblas_end_trivially(&call, &info);

    const tgblas_stored a = tgblas_as_expendable(&call, &A), b = tgblas_as_output(&call, &B, true);
    const void *each_a = tgblas_as_table(&call, &a), *each_b = tgblas_as_table(&call, &b);
    int bad_argument = 0;
    tgblas_gels(&call, CUBLAS_OP_N, a.rows, a.cols, b.cols, each_a, a.ld, each_b, b.ld,
                &bad_argument, (int *)info.data, call.count);
    return tgblas_end(&call);
}
#define blas_mat_lstsq(ctx, A, B, info)                                                            \
    tgblas_mat_lstsq(TGBLAS_CTX("blas_mat_lstsq", ctx),                                            \
                     TGBLAS_A_OUT_INFO("blas_mat_lstsq", A, B, info))

#endif
