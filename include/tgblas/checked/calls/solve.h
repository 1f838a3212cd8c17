/* Checked factorisations and solves. A matrix that cannot be factored gets NaN for its result, and
 * the first column that fails, from 1, for its info. That is a device view with an int for each
 * matrix, a host pointer, which makes the call wait, or NULL. With NULL the next call that waits
 * reports the failure. */
#ifndef TGBLAS_CHECKED_CALLS_SOLVE_H
#define TGBLAS_CHECKED_CALLS_SOLVE_H

#include "../steps/steps.h"
#include "../steps/systems.h"

/* pivots and info may have any shape: their elements are taken in memory order. */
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
                      "%s must be tight, but its steps are %" PRId64 " down, %" PRId64
                      " across and %" PRId64 " to the next",
                      name, v->row_stride, v->col_stride, v->batch_stride);
}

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

/* Ends a call whose matrices are empty, and so not singular. */
static inline cublasStatus_t tgblas_end_trivially(tgblas_call *call, const tgblas_view *info) {
    if (!tgblas_is_on_host(info)) {
        tgblas_zero_bytes(call, info->data, (size_t)call->count * sizeof(int));
    } else if (info->data) {
        tgblas_wait(call);
        if (tgblas_ok(call)) *(int *)info->data = 0;
    }
    return tgblas_end(call);
}

#define TGBLAS_INFO(name, info)                                                                    \
    (TGBLAS_REQUIRE(                                                                               \
         (TGBLAS_WRITABLE(info) | TGBLAS_KIND(info)) == TGBLAS_INT || TGBLAS_IS_NULL(info),        \
         name ": info must be NULL, a host pointer to an int, or a view or an array of "           \
              "int, and not const" TGBLAS_NO_ADDRESS),                                             \
     TGBLAS_TO_RESULT(info))

/* Overwrites A with L and U of P A = L U. Row i was exchanged with row pivots[i], from 1. */
TGBLAS_API cublasStatus_t tgblas_mat_lu(tgblas_caller caller, tgblas_ref A_ref,
                                        tgblas_ref pivots_ref, tgblas_ref info_ref)
    TGBLAS_EXPORT(tgblas_mat_lu);
#if TGBLAS_DEFINES_API
TGBLAS_API cublasStatus_t tgblas_mat_lu(tgblas_caller caller, tgblas_ref A_ref,
                                        tgblas_ref pivots_ref, tgblas_ref info_ref) {
    tgblas_view A = tgblas_view_of(A_ref), pivots = tgblas_view_of(pivots_ref),
                info = tgblas_result_of(info_ref);
    tgblas_call call;
    tgblas_start(&call, caller, "blas_mat_lu", A.type);
    tgblas_set_math(&call);
    tgblas_output(&call, "A", &A, TGBLAS_SQUARE);
    tgblas_output(&call, "pivots", &pivots, TGBLAS_UNBATCHED);
    tgblas_need_integers(&call, "pivots", &pivots, A.rows, call.count);
    tgblas_info_output(&call, &info);
    if (!tgblas_has_elements(&call)) return tgblas_end_trivially(&call, &info);

    tgblas_run_system(&call, TGBLAS_BY_LU, TGBLAS_TO_FACTOR, &A, NULL, pivots.data, &info);
    return tgblas_end(&call);
}
#endif
#define blas_mat_lu(ctx, A, pivots, info)                                                          \
    tgblas_mat_lu(                                                                                 \
        TGBLAS_CTX("blas_mat_lu", ctx), TGBLAS_PRIMARY_OUT("blas_mat_lu", A, SDCZ),                \
        TGBLAS_OPERAND(                                                                            \
            pivots, TGBLAS_WRITABLE(pivots) == TGBLAS_INT,                                         \
            "blas_mat_lu: pivots must be a view, or an array that is not const, of int"),          \
        TGBLAS_INFO("blas_mat_lu", info))

/* B = A^-1 B, from what blas_mat_lu left in A and pivots; NaN if that failed. */
TGBLAS_API cublasStatus_t tgblas_mat_lu_solve(tgblas_caller caller, tgblas_ref A_ref,
                                              tgblas_ref pivots_ref, tgblas_ref B_ref)
    TGBLAS_EXPORT(tgblas_mat_lu_solve);
#if TGBLAS_DEFINES_API
TGBLAS_API cublasStatus_t tgblas_mat_lu_solve(tgblas_caller caller, tgblas_ref A_ref,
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
    if (!tgblas_has_elements(&call)) return tgblas_end(&call);

    tgblas_run_system(&call, TGBLAS_BY_LU, TGBLAS_TO_SUBSTITUTE, &A, &B, pivots.data, NULL);
    return tgblas_end(&call);
}
#endif
#define blas_mat_lu_solve(ctx, A, pivots, B)                                                       \
    tgblas_mat_lu_solve(                                                                           \
        TGBLAS_CTX("blas_mat_lu_solve", ctx), TGBLAS_VIEW_IN("blas_mat_lu_solve", B, A),           \
        TGBLAS_OPERAND(pivots, TGBLAS_VIEWED(pivots) == TGBLAS_INT,                                \
                       "blas_mat_lu_solve: pivots must be an array or a view of int"),             \
        TGBLAS_PRIMARY_OUT("blas_mat_lu_solve", B, SDCZ))

/* out = A^-1 */
TGBLAS_API cublasStatus_t tgblas_mat_inverse(tgblas_caller caller, tgblas_ref A_ref,
                                             tgblas_ref out_ref, tgblas_ref info_ref)
    TGBLAS_EXPORT(tgblas_mat_inverse);
#if TGBLAS_DEFINES_API
TGBLAS_API cublasStatus_t tgblas_mat_inverse(tgblas_caller caller, tgblas_ref A_ref,
                                             tgblas_ref out_ref, tgblas_ref info_ref) {
    tgblas_view A = tgblas_view_of(A_ref), out = tgblas_view_of(out_ref),
                info = tgblas_result_of(info_ref);
    tgblas_call call;
    tgblas_start(&call, caller, "blas_mat_inverse", out.type);
    tgblas_set_math(&call);
    tgblas_output(&call, "out", &out, TGBLAS_MATRIX);
    tgblas_info_output(&call, &info);
    tgblas_input(&call, "A", &A, TGBLAS_SQUARE);
    TGBLAS_NEED_SHAPE(&call, out, A);
    if (!tgblas_has_elements(&call)) return tgblas_end_trivially(&call, &info);

    tgblas_run_system(&call, TGBLAS_BY_LU, TGBLAS_TO_INVERT, &A, &out, NULL, &info);
    return tgblas_end(&call);
}
#endif
#define TGBLAS_A_OUT_INFO(name, A, out, info)                                                      \
    TGBLAS_VIEW_IN(name, out, A), TGBLAS_PRIMARY_OUT(name, out, SDCZ), TGBLAS_INFO(name, info)
#define blas_mat_inverse(ctx, A, out, info)                                                        \
    tgblas_mat_inverse(TGBLAS_CTX("blas_mat_inverse", ctx),                                        \
                       TGBLAS_A_OUT_INFO("blas_mat_inverse", A, out, info))

/* B = A^-1 B */
TGBLAS_API cublasStatus_t tgblas_mat_solve(tgblas_caller caller, tgblas_ref A_ref, tgblas_ref B_ref,
                                           tgblas_ref info_ref) TGBLAS_EXPORT(tgblas_mat_solve);
#if TGBLAS_DEFINES_API
TGBLAS_API cublasStatus_t tgblas_mat_solve(tgblas_caller caller, tgblas_ref A_ref, tgblas_ref B_ref,
                                           tgblas_ref info_ref) {
    tgblas_view A = tgblas_view_of(A_ref), B = tgblas_view_of(B_ref),
                info = tgblas_result_of(info_ref);
    tgblas_call call;
    tgblas_start(&call, caller, "blas_mat_solve", B.type);
    tgblas_set_math(&call);
    tgblas_output(&call, "B", &B, TGBLAS_MATRIX);
    tgblas_info_output(&call, &info);
    tgblas_input(&call, "A", &A, TGBLAS_SQUARE);
    TGBLAS_NEED_ROWS(&call, B, A, rows);
    if (!tgblas_has_elements(&call)) return tgblas_end_trivially(&call, &info);

    tgblas_run_system(&call, TGBLAS_BY_LU, TGBLAS_TO_SOLVE, &A, &B, NULL, &info);
    return tgblas_end(&call);
}
#endif
#define blas_mat_solve(ctx, A, B, info)                                                            \
    tgblas_mat_solve(TGBLAS_CTX("blas_mat_solve", ctx),                                            \
                     TGBLAS_A_OUT_INFO("blas_mat_solve", A, B, info))

/* An array remembers which triangle holds its Cholesky factor, until a call writes it again. */
static inline void tgblas_remember_factor(tgblas_call *call, const tgblas_view *lower) {
    if (!tgblas_ok(call) || !lower->memory.owner || lower->rows < 2) return;
    tgblas_allocation *block = &call->ctx->allocations[lower->memory.slot];
    block->factor = lower->data;
    block->factor_row_step = lower->row_stride;
}

static inline void tgblas_check_triangle_of_factor(tgblas_call *call, const tgblas_view *lower,
                                                   bool is_upper) {
    if (!tgblas_has_elements(call) || !lower->memory.owner || lower->rows < 2) return;
    const tgblas_allocation *block = &call->ctx->allocations[lower->memory.slot];
    const char *const holds = is_upper ? "lower" : "upper";
    if (block->factor == lower->data && block->factor_row_step == lower->col_stride &&
        lower->row_stride != lower->col_stride)
        TGBLAS_REFUSE(call,
                      "blas_mat_cholesky left the factor in the %s triangle of A; pass blas_%s(A)",
                      holds, holds);
}

/* Overwrites A's triangle with L of A = L L^H, or U of A = U^H U. An unmarked A
 * becomes L with zeros above. */
TGBLAS_API cublasStatus_t tgblas_mat_cholesky(tgblas_caller caller, tgblas_ref A_ref,
                                              tgblas_ref info_ref)
    TGBLAS_EXPORT(tgblas_mat_cholesky);
#if TGBLAS_DEFINES_API
TGBLAS_API cublasStatus_t tgblas_mat_cholesky(tgblas_caller caller, tgblas_ref A_ref,
                                              tgblas_ref info_ref) {
    tgblas_view A = tgblas_view_of(A_ref), info = tgblas_result_of(info_ref);
    tgblas_call call;
    tgblas_start(&call, caller, "blas_mat_cholesky", A.type);
    tgblas_set_math(&call);
    const int32_t stages = TGBLAS_TO_FACTOR | (A.flags & TGBLAS_TRIANGLE ? 0 : TGBLAS_ZEROS_UPPER);
    tgblas_output(&call, "A", &A, TGBLAS_SYMMETRIC);
    tgblas_info_output(&call, &info);
    if (!tgblas_has_elements(&call)) return tgblas_end_trivially(&call, &info);

    /* U^T is the L of A^T. */
    const tgblas_view lower = A.flags & TGBLAS_UPPER ? tgblas_transposed(A) : A;
    tgblas_run_system(&call, TGBLAS_BY_CHOLESKY, stages, &lower, NULL, NULL, &info);
    tgblas_remember_factor(&call, &lower);
    return tgblas_end(&call);
}
#endif
#define blas_mat_cholesky(ctx, A, info)                                                            \
    tgblas_mat_cholesky(TGBLAS_CTX("blas_mat_cholesky", ctx),                                      \
                        TGBLAS_PRIMARY_OUT("blas_mat_cholesky", A, SDCZ),                          \
                        TGBLAS_INFO("blas_mat_cholesky", info))

/* B = A^-1 B, from what blas_mat_cholesky left in A; NaN if that failed. */
TGBLAS_API cublasStatus_t tgblas_mat_cholesky_solve(tgblas_caller caller, tgblas_ref A_ref,
                                                    tgblas_ref B_ref)
    TGBLAS_EXPORT(tgblas_mat_cholesky_solve);
#if TGBLAS_DEFINES_API
TGBLAS_API cublasStatus_t tgblas_mat_cholesky_solve(tgblas_caller caller, tgblas_ref A_ref,
                                                    tgblas_ref B_ref) {
    tgblas_view A = tgblas_view_of(A_ref), B = tgblas_view_of(B_ref);
    tgblas_call call;
    tgblas_start(&call, caller, "blas_mat_cholesky_solve", B.type);
    tgblas_set_math(&call);
    tgblas_output(&call, "B", &B, TGBLAS_MATRIX);
    tgblas_input(&call, "A", &A, TGBLAS_SYMMETRIC);
    TGBLAS_NEED_ROWS(&call, B, A, rows);
    const tgblas_view lower = A.flags & TGBLAS_UPPER ? tgblas_adjoint(A) : A;
    tgblas_check_triangle_of_factor(&call, &lower, A.flags & TGBLAS_UPPER);
    if (!tgblas_has_elements(&call)) return tgblas_end(&call);

    tgblas_run_system(&call, TGBLAS_BY_CHOLESKY, TGBLAS_TO_SUBSTITUTE, &lower, &B, NULL, NULL);
    return tgblas_end(&call);
}
#endif
#define blas_mat_cholesky_solve(ctx, A, B)                                                         \
    tgblas_mat_cholesky_solve(TGBLAS_CTX("blas_mat_cholesky_solve", ctx),                          \
                              TGBLAS_VIEW_IN("blas_mat_cholesky_solve", B, A),                     \
                              TGBLAS_PRIMARY_OUT("blas_mat_cholesky_solve", B, SDCZ))

/* Leaves the X that minimises |A X - B| in the first rows of B. */
TGBLAS_API cublasStatus_t tgblas_mat_lstsq(tgblas_caller caller, tgblas_ref A_ref, tgblas_ref B_ref,
                                           tgblas_ref info_ref) TGBLAS_EXPORT(tgblas_mat_lstsq);
#if TGBLAS_DEFINES_API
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
    if (!tgblas_has_elements(&call) || !A.cols) return tgblas_end_trivially(&call, &info);

    tgblas_run_system(&call, TGBLAS_BY_QR, TGBLAS_TO_SOLVE, &A, &B, NULL, &info);
    return tgblas_end(&call);
}
#endif
#define blas_mat_lstsq(ctx, A, B, info)                                                            \
    tgblas_mat_lstsq(TGBLAS_CTX("blas_mat_lstsq", ctx),                                            \
                     TGBLAS_A_OUT_INFO("blas_mat_lstsq", A, B, info))

#endif
