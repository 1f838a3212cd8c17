/* Triangular products and solves of checked operands: selecting a path, and taking it. */
#ifndef TGBLAS_OPS_TRIANGULAR_DISPATCH_H
#define TGBLAS_OPS_TRIANGULAR_DISPATCH_H

#include "blas.h"
#if TGBLAS_HAS_KERNELS
#include "cuda.h"
#else
#include "host.h"
#endif

/* Follows BLAS's product or solve of t->B, whose old value is `saved`. BLAS's answer alone may be
 * wrong, so if the kernel is unavailable, B is restored and the call fails. */
TGBLAS_NOINLINE void tgblas_fix_up(tgblas_call *call, const tgblas_triangular *t,
                                   const tgblas_view *saved) {
    const tgblas_trmm_trsm_desc desc = tgblas_trmm_trsm_desc_of(t, saved);
    const cublasStatus_t status = TGBLAS_RUN(call, tgblas_run_trmm_trsm_kernel, &desc);
    if (status == TGBLAS_UNAVAILABLE) tgblas_copy_view(call, saved, &t->B);
    tgblas_require_kernel(call, status);
}

/* A solve whose B is a vector. */
static inline void tgblas_dispatch_trsv(tgblas_call *call, const tgblas_triangular *t) {
    const tgblas_view *x = &t->B;
    tgblas_triangular_path path = tgblas_select_trsv(t);
    /* The fix-up saves x, and conjugating the equation stages it. */
    const size_t bytes[] = {tgblas_bytes_of(x), tgblas_bytes_of(x)};
    if (path == TGBLAS_TRIANGULAR_BLAS_FIX_UP &&
        !tgblas_reserve_workspace(call->ctx, bytes, t->A.flags & TGBLAS_CONJUGATED ? 2 : 1))
        path = TGBLAS_TRIANGULAR_KERNEL;

    if (path == TGBLAS_TRIANGULAR_BLAS_FIX_UP) {
        const tgblas_view saved = tgblas_contiguous_copy(call, x, x->count);
        tgblas_trmv_trsv_by_blas(call, true, t->A, *x);
        tgblas_flush_staged_outputs(call);
        tgblas_fix_up(call, t, &saved);
        return;
    }
    const tgblas_path need =
        tgblas_has_complex_division(t) ? TGBLAS_REQUIRE_KERNEL : TGBLAS_PREFER_KERNEL;
    if (path != TGBLAS_TRIANGULAR_BLAS &&
        tgblas_is_handled(call, need, tgblas_run_triangular(call, t, path)))
        return;
    tgblas_trmv_trsv_by_blas(call, true, t->A, *x);
}

/* A product or a solve whose B is a matrix. It may rewrite *t. */
TGBLAS_NOINLINE void tgblas_dispatch_trmm_trsm(tgblas_call *call, tgblas_triangular *t) {
    if (tgblas_should_transpose(&t->B, &t->B)) {
        t->side = tgblas_other_side(t->side);
        tgblas_transpose(&t->A);
        tgblas_transpose(&t->B);
    }
    tgblas_triangular_path path = tgblas_select_trmm_trsm(t);
    /* The fix-up saves B, and cuBLAS's batched trsm takes two arrays of pointers. */
    const bool in_place =
        tgblas_blas_ops_for(&t->B) & TGBLAS_OP_N && !tgblas_is_per_matrix(&t->alpha);
    const size_t pointers = (size_t)t->B.count * sizeof(void *),
                 bytes[] = {tgblas_bytes_of(&t->B), pointers, pointers};
    if (path == TGBLAS_TRIANGULAR_BLAS_FIX_UP && in_place &&
        !tgblas_reserve_workspace(call->ctx, bytes, t->solve && t->B.count > 1 ? 3 : 1))
        path = TGBLAS_TRIANGULAR_KERNEL;
    if (path != TGBLAS_TRIANGULAR_BLAS_FIX_UP) {
        tgblas_require_kernel(call, tgblas_run_triangular(call, t, path));
        return;
    }

    /* If BLAS writes a staging buffer, B itself keeps the old value. */
    const tgblas_view saved = in_place ? tgblas_contiguous_copy(call, &t->B, t->B.count) : t->B;
    if (!in_place) t->B = tgblas_stage_output(call, &saved, true);
    bool is_done = false;
    if (!t->solve && tgblas_may_take_kernel(&t->A, &t->B)) {
        const tgblas_product p = {t->side == CUBLAS_SIDE_RIGHT ? (int32_t)TGBLAS_A_ON_RIGHT : 0,
                                  t->alpha,
                                  t->A,
                                  saved,
                                  tgblas_by_value(0),
                                  t->B};
        is_done = tgblas_product_by_kernel(call, p);
    }
    if (!is_done) tgblas_trmm_trsm_by_blas(call, t, in_place ? &saved : &t->B);
    tgblas_fix_up(call, t, &saved);
}

/* For the solvers: overwrites the top n rows of B with their solution for one triangle of the
 * factors in A, which has n columns. `triangle` is its flags. */
TGBLAS_COLD void tgblas_solve_with_triangle(tgblas_call *call, const tgblas_view *A,
                                            int32_t triangle, const tgblas_view *B) {
    if (!tgblas_ok(call)) return;
    const int64_t n = A->cols;
    tgblas_view factor = *A;
    factor.rows = n;
    factor.flags = (A->flags & TGBLAS_CONJUGATED) | triangle;
    tgblas_triangular t = {true, CUBLAS_SIDE_LEFT, tgblas_by_value(1), factor,
                           tgblas_submatrix(*B, 0, 0, n, B->cols)};
    const tgblas_workspace_mark mark = tgblas_mark_workspace(call);
    if (B->cols == 1)
        tgblas_dispatch_trsv(call, &t);
    else
        tgblas_dispatch_trmm_trsm(call, &t);
    tgblas_flush_staged_outputs(call);
    tgblas_release_workspace(call, mark);
}

#endif
