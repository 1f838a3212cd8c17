/* Every product and update is C = alpha A B + beta C, with some structure. These are the routes
 * that it can take in place of its own cuBLAS routine, which has no batched form or is slow at its
 * shape. */
#ifndef TGBLAS_CHECKED_STEPS_PRODUCTS_H
#define TGBLAS_CHECKED_STEPS_PRODUCTS_H

#include "multiply.h"

/* `how` has the flags of tgblas_structure that the marks of A and C do not give. */
typedef struct {
    int32_t how;
    tgblas_coefficient alpha;
    tgblas_view A, B;
    tgblas_coefficient beta;
    tgblas_view C;
} tgblas_product;

/* More flags for `how`: it is B A, and not A B; C is B itself; the batch is cut from one product.
 */
enum { TGBLAS_FROM_THE_RIGHT = 1 << 10, TGBLAS_OVER_B = 1 << 11, TGBLAS_CUT = 1 << 12 };

static inline int32_t tgblas_hermitian_if(bool hermitian) {
    return hermitian ? (int32_t)TGBLAS_HERMITIAN : 0;
}
static inline int32_t tgblas_from_side(cublasSideMode_t side) {
    return side == CUBLAS_SIDE_RIGHT ? (int32_t)TGBLAS_FROM_THE_RIGHT : 0;
}
static inline tgblas_view tgblas_mirrored(bool hermitian, tgblas_view v) {
    return hermitian ? tgblas_adjoint(v) : tgblas_transposed(v);
}

/* A device scalar keeps its type, which may be real. */
static inline tgblas_operand tgblas_scalar_for(const tgblas_coefficient *c, tgblas_type type) {
    return tgblas_scalar_operand(c, tgblas_is_on_host(&c->view) ? tgblas_compute_type(type)
                                                                : c->view.type);
}

TGBLAS_NOINLINE tgblas_gemm_desc tgblas_work_of(const tgblas_product *p) {
    const tgblas_view *A = &p->A, *C = &p->C;
    const bool banded = A->flags & TGBLAS_BANDED;
    const int32_t kept = TGBLAS_A_SYMMETRIC | TGBLAS_C_BOTH_TRIANGLES | TGBLAS_RANK_2K |
                         TGBLAS_NO_B | tgblas_hermitian_if(tgblas_is_complex(C->type));
    const tgblas_gemm_desc work = {tgblas_operand_of(C),
                                   tgblas_operand_of(A),
                                   tgblas_operand_of(&p->B),
                                   tgblas_scalar_for(&p->alpha, C->type),
                                   tgblas_scalar_for(&p->beta, C->type),
                                   C->rows,
                                   C->cols,
                                   A->cols,
                                   C->count,
                                   A->flags & TGBLAS_UPPER ? 0
                                   : banded                ? A->tgblas_below
                                                           : A->rows,
                                   A->flags & TGBLAS_LOWER ? 0
                                   : banded                ? A->tgblas_above
                                                           : A->cols,
                                   1,
                                   (p->how & kept) | !!(A->flags & TGBLAS_LOWER) * TGBLAS_A_LOWER |
                                       !!(A->flags & TGBLAS_UPPER) * TGBLAS_A_UPPER |
                                       !!(A->flags & TGBLAS_UNIT) * TGBLAS_A_UNIT |
                                       !!(C->flags & TGBLAS_LOWER) * TGBLAS_C_LOWER |
                                       !!(C->flags & TGBLAS_UPPER) * TGBLAS_C_UPPER,
                                   (p->how & TGBLAS_CUT) != 0};
    return work;
}

/* Gives the work the form that the kernels take: A on the left, and if it is mirrored, lower. Where
 * there is a choice, C is column-major. */
TGBLAS_NOINLINE void tgblas_normalise(tgblas_product *p) {
    const tgblas_view *C = &p->C;
    const bool by_rows =
        C->rows > 1 && C->cols > 1 && tgblas_abs(C->col_stride) < tgblas_abs(C->row_stride);
    if (p->how & TGBLAS_FROM_THE_RIGHT || (by_rows && p->how & TGBLAS_NO_B)) {
        tgblas_transpose(&p->A);
        tgblas_transpose(&p->B);
        tgblas_transpose(&p->C);
    } else if (by_rows && !(p->A.flags & TGBLAS_TRIANGLE)) {
        tgblas_transpose_product(&p->A, &p->B, &p->C);
    }
    p->how &= ~TGBLAS_FROM_THE_RIGHT;
    if (p->how & TGBLAS_A_SYMMETRIC && p->A.flags & TGBLAS_UPPER)
        p->A = tgblas_mirrored(p->how & TGBLAS_HERMITIAN, p->A);
}

/* Runs `kernel`, one of the offers for tgblas_gemm_desc. */
TGBLAS_NOINLINE bool
tgblas_offer(tgblas_call *call, cublasStatus_t (*kernel)(tgblas_device *, const tgblas_gemm_desc *),
             const tgblas_product *p) {
    const tgblas_gemm_desc work = tgblas_work_of(p);
    return TGBLAS_TRY(call, kernel, &work);
}

/* C = alpha A + beta C, with p's structure. */
TGBLAS_COLD bool tgblas_try_without_b(tgblas_call *call, tgblas_product p) {
    p.how |= TGBLAS_NO_B;
    p.B = p.A;
    tgblas_normalise(&p);
    return tgblas_offer(call, tgblas_run_generic_gemm, &p);
}

/* Ends p, given the whole of A B. */
static inline bool tgblas_try_to_finish(tgblas_call *call, const tgblas_product *p,
                                        const tgblas_view *sums) {
    const tgblas_product last = {
        p->how & ~TGBLAS_A_SYMMETRIC, p->alpha, *sums, *sums, p->beta, p->C};
    return tgblas_try_without_b(call, last);
}

/* A long B and C are a batch of small ones that share A, and a rest. */
TGBLAS_COLD bool tgblas_try_long_product(tgblas_call *call, tgblas_product p) {
    if (p.C.rows > p.C.cols) tgblas_transpose_product(&p.A, &p.B, &p.C);
    const int64_t left = p.C.cols % TGBLAS_SMALL_SIZE, whole = p.C.cols - left;
    tgblas_product rest = p;
    rest.B = tgblas_submatrix(p.B, 0, whole, p.B.rows, left);
    rest.C = tgblas_submatrix(p.C, 0, whole, p.C.rows, left);
    tgblas_view *const cut[] = {&p.B, &p.C};
    for (int32_t i = 0; i < 2; i++) {
        cut[i]->cols = TGBLAS_SMALL_SIZE;
        cut[i]->count = whole / TGBLAS_SMALL_SIZE;
        cut[i]->batch_stride = TGBLAS_SMALL_SIZE * cut[i]->col_stride;
    }
    p.how |= TGBLAS_CUT;
    if (!tgblas_offer(call, tgblas_run_small_gemm, &p)) return false;
    if (left) tgblas_insist(call, tgblas_offer(call, tgblas_run_generic_gemm, &rest));
    return true;
}

/* Blocks make parts of each sum, which are then added up. */
TGBLAS_COLD bool tgblas_try_deep_product(tgblas_call *call, const tgblas_product *p) {
    const int64_t m = p->C.rows, n = p->C.cols, count = p->C.count,
                  parts = tgblas_parts_for(call->type, p->A.cols, count);
    const size_t bytes[] = {tgblas_bytes_of(&p->C), (size_t)parts * tgblas_bytes_of(&p->C)};
    if (!tgblas_reserve_workspace(call->ctx, bytes, parts > 1 ? 2 : 1)) return false;
    const tgblas_view sums = tgblas_temporary(call, call->type, m, n, count),
                      all = parts > 1 ? tgblas_temporary(call, call->type, parts, 1, m * n * count)
                                      : sums;
    tgblas_view each = sums;
    each.rows = each.cols = each.batch_stride = 1;
    each.count = all.count;
    tgblas_gemm_desc work = tgblas_work_of(p);
    const tgblas_operand in_parts = {
        all.data, {parts, m * parts, m * n * parts}, {0, 0}, call->type, false, 0};
    work.c = in_parts;
    work.parts = parts;
    work.structure &= p->how & TGBLAS_RANK_2K ? 0 : (int32_t)TGBLAS_C_TRIANGLE;
    return TGBLAS_TRY(call, tgblas_run_split_k_gemm, &work) &&
           (parts == 1 || tgblas_try_reduce(call, TGBLAS_SUM, &all, &all, &each)) &&
           tgblas_try_to_finish(call, p, &sums);
}

/* The scratch that gemm's copy of a view takes. */
static inline size_t tgblas_bytes_to_copy(const tgblas_view *v, int32_t allowed) {
    return tgblas_ops_for(v) & allowed ? 0 : tgblas_bytes_of(v);
}

/* No flag conjugates a column-major factor, but its transpose can be had. */
static inline bool tgblas_wants_turning(const tgblas_view *v) {
    return (v->flags & (TGBLAS_CONJUGATED | TGBLAS_TRIANGLE)) == TGBLAS_CONJUGATED &&
           !tgblas_ops_for(v) && tgblas_is_col_major(v);
}

/* By one gemm for the whole batch. A triangle of A is first made a square; and if gemm cannot write
 * C itself, it leaves A B in scratch. A triangular A gets zeros, so its caller has to mend. */
TGBLAS_COLD bool tgblas_try_by_gemm(tgblas_call *call, const tgblas_product *p) {
    const bool varies = tgblas_is_per_matrix(&p->alpha) || tgblas_is_per_matrix(&p->beta),
               finishes = varies || p->C.flags & TGBLAS_TRIANGLE;
    tgblas_product g = {0,    finishes ? tgblas_by_value(1) : p->alpha, p->A,
                        p->B, finishes ? tgblas_by_value(0) : p->beta,  p->C};
    const bool turns = finishes ? tgblas_wants_turning(&g.A) || tgblas_wants_turning(&g.B)
                                : tgblas_prefers_rows(&g.C, &g.C);
    if (turns) tgblas_transpose_product(&g.A, &g.B, &g.C);
    tgblas_view *const left = turns ? &g.B : &g.A, *const right = turns ? &g.A : &g.B;
    const bool completes = left->flags & TGBLAS_TRIANGLE;

    /* Where cuBLAS's own routine could do it, this is not worth failing for, nor copying one
     * matrix's factors. */
    const size_t scalar = tgblas_is_on_host(&g.alpha.view) && tgblas_is_on_host(&g.beta.view)
                              ? 0
                              : sizeof(tgblas_number);
    const size_t bytes[] = {
        completes ? tgblas_bytes_of(left) : tgblas_bytes_to_copy(left, TGBLAS_ANY_OP),
        tgblas_bytes_to_copy(right, TGBLAS_ANY_OP),
        finishes ? tgblas_bytes_of(&g.C) : tgblas_bytes_to_copy(&g.C, TGBLAS_OP_N), scalar, scalar};
    if (!varies && ((call->count == 1 && (bytes[0] || bytes[1])) ||
                    !tgblas_reserve_workspace(call->ctx, TGBLAS_LIST(bytes))))
        return false;

    if (completes) {
        const tgblas_product square = {
            p->how,
            tgblas_by_value(1),
            *left,
            *left,
            tgblas_by_value(0),
            tgblas_temporary(call, call->type, left->rows, left->cols, left->count)};
        if (!tgblas_try_without_b(call, square)) return false;
        *left = square.C;
    } else if (bytes[0]) {
        *left = tgblas_contiguous_copy(call, left, left->count);
    }
    if (bytes[1]) *right = tgblas_contiguous_copy(call, right, right->count);
    if (finishes)
        g.C =
            tgblas_temporary(call, tgblas_compute_type(call->type), g.C.rows, g.C.cols, g.C.count);
    const tgblas_view sums = turns ? tgblas_transposed(g.C) : g.C;
    tgblas_multiply(call, &g.alpha, &g.A, &g.B, &g.beta, &g.C);
    return !finishes || tgblas_try_to_finish(call, p, &sums);
}

TGBLAS_COLD bool tgblas_suits_gemm_as_it_lies(tgblas_product p) {
    if (p.C.flags & TGBLAS_TRIANGLE && (tgblas_wants_turning(&p.A) || tgblas_wants_turning(&p.B)))
        tgblas_transpose_product(&p.A, &p.B, &p.C);
    return tgblas_ops_for(&p.A) && tgblas_ops_for(&p.B);
}

static inline bool tgblas_try_route(tgblas_call *call, tgblas_route route,
                                    const tgblas_product *p) {
    switch (route) {
    case TGBLAS_BY_ANY_PRODUCT: return tgblas_offer(call, tgblas_run_generic_gemm, p);
    case TGBLAS_BY_SMALL_PRODUCT: return tgblas_offer(call, tgblas_run_small_gemm, p);
    case TGBLAS_BY_BAND_PRODUCT: return tgblas_offer(call, tgblas_run_band_gemv, p);
    case TGBLAS_BY_LONG_PRODUCT: return tgblas_try_long_product(call, *p);
    case TGBLAS_BY_DEEP_PRODUCT: return tgblas_try_deep_product(call, p);
    case TGBLAS_BY_GEMM: return tgblas_try_by_gemm(call, p);
    default: return false;
    }
}

TGBLAS_NOINLINE bool tgblas_route_product(tgblas_call *call, int32_t how,
                                          const tgblas_coefficient *alpha, const tgblas_view *A,
                                          const tgblas_view *B, const tgblas_coefficient *beta,
                                          const tgblas_view *C) {
    if (tgblas_is_quick_return(alpha, A->cols, beta)) return true;
    tgblas_product p = {how, *alpha, *A, *B, *beta, *C};
    tgblas_normalise(&p);
    tgblas_drop_idle_terms(&p.alpha, &p.A.cols);
    const bool varies = tgblas_is_per_matrix(&p.alpha) || tgblas_is_per_matrix(&p.beta),
               banded = A->flags & TGBLAS_BANDED;
    tgblas_route route = TGBLAS_BY_BLAS;
    if (tgblas_prefers_kernels(call) && !tgblas_is_16(call->type))
        route = tgblas_route_for(&p.A, &p.C, varies);
    if (route == TGBLAS_BY_DEEP_PRODUCT && tgblas_pays_for_deep_gemm(C) &&
        tgblas_suits_gemm_as_it_lies(p))
        route = C->flags & TGBLAS_TRIANGLE ? TGBLAS_BY_GEMM : TGBLAS_BY_BLAS;
    if (how & TGBLAS_OVER_B)
        return route == TGBLAS_BY_SMALL_PRODUCT && tgblas_try_route(call, route, &p);

    /* cuBLAS has no way to do these. */
    if (banded || (varies && route == TGBLAS_BY_BLAS))
        route = !p.A.cols ? TGBLAS_BY_ANY_PRODUCT
                : banded  ? TGBLAS_BY_BAND_PRODUCT
                          : TGBLAS_BY_GEMM;
    const size_t in_use = call->ctx->workspace.in_use;
    bool ran = tgblas_try_route(call, route, &p);
    if (!ran && varies && route == TGBLAS_BY_DEEP_PRODUCT) ran = tgblas_try_by_gemm(call, &p);
    if (tgblas_settled(call, varies || banded, ran)) return true;
    call->ctx->workspace.in_use = in_use;
    return false;
}

/* Like the functions of kernels.h, it returns false to have the caller use its cuBLAS routine. */
static inline bool tgblas_try_product(tgblas_call *call, int32_t how,
                                      const tgblas_coefficient *alpha, const tgblas_view *A,
                                      const tgblas_view *B, const tgblas_coefficient *beta,
                                      const tgblas_view *C) {
    return tgblas_may_route(A, C) && tgblas_route_product(call, how, alpha, A, B, beta, C);
}

#endif
