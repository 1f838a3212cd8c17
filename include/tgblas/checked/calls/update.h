/* Checked updates of rank one, two and k. A symmetric or Hermitian output that is marked has only
 * that triangle read and written. Of an unmarked one the lower triangle is read, and both are
 * written. */
#ifndef TGBLAS_CHECKED_CALLS_UPDATE_H
#define TGBLAS_CHECKED_CALLS_UPDATE_H

#include "product.h"

static inline void tgblas_start_update(tgblas_call *call, tgblas_caller caller, const char *name,
                                       tgblas_coefficient *alpha, tgblas_view *x, tgblas_view *y,
                                       tgblas_view *A, int32_t role_of_a) {
    tgblas_start(call, caller, name, A->type);
    tgblas_set_math(call);
    tgblas_output(call, "A", A, role_of_a);
    tgblas_input(call, "x", x, TGBLAS_VECTOR);
    if (y) tgblas_input(call, "y", y, TGBLAS_VECTOR);
    tgblas_scalar_input(call, "alpha", alpha);
    tgblas_need_length(call, "x", x, A->rows, "A", A);
    if (y) tgblas_need_length(call, "y", y, A->cols, "A", A);
}

/* The structure of an update of C, before the checks give C its default mark. */
static inline int32_t tgblas_structure_of_update(bool hermitian, const tgblas_view *C) {
    return tgblas_hermitian_if(hermitian) |
           (C->flags & TGBLAS_TRIANGLE ? 0 : (int32_t)TGBLAS_C_BOTH_TRIANGLES);
}

/* Copies the transpose or the adjoint of C's marked triangle, less the diagonal, to the other. */
TGBLAS_NOINLINE void tgblas_mirror_triangle(tgblas_call *call, bool hermitian,
                                            const tgblas_view *C) {
    if (!tgblas_has_elements(call)) return;
    if (call->ctx->staged_outputs.count) tgblas_copy_stand_ins_back(call);
    tgblas_view whole = C->flags & TGBLAS_LOWER ? *C : tgblas_transposed(*C);
    whole.flags &= ~TGBLAS_TRIANGLE;
    const int64_t n = whole.rows - 1;
    const tgblas_view from = tgblas_mirrored(hermitian, tgblas_submatrix(whole, 1, 0, n, n)),
                      to = tgblas_with_flags(tgblas_submatrix(whole, 0, 1, n, n), TGBLAS_UPPER);
    tgblas_copy_view(call, &from, &to);
}

/* Ends an update that has computed the marked triangle of C. */
static inline cublasStatus_t tgblas_end_update(tgblas_call *call, int32_t how,
                                               const tgblas_view *C) {
    if (how & TGBLAS_C_BOTH_TRIANGLES) tgblas_mirror_triangle(call, how & TGBLAS_HERMITIAN, C);
    return tgblas_end(call);
}

TGBLAS_NOINLINE bool tgblas_try_update_in_one_launch(tgblas_call *call, tgblas_product p) {
    tgblas_normalise(&p);
    tgblas_drop_idle_terms(&p.alpha, &p.A.cols);
    return tgblas_offer(call, tgblas_run_generic_gemm, &p);
}

/* C = alpha A B' + beta C, where ' is the adjoint if `how` says Hermitian. A NULL beta is 1. If it
 * returns true, C is complete. */
static inline bool tgblas_try_update(tgblas_call *call, int32_t how,
                                     const tgblas_coefficient *alpha, const tgblas_view *A,
                                     const tgblas_view *B, const tgblas_coefficient *beta,
                                     const tgblas_view *C) {
    const bool mirrors = how & TGBLAS_C_BOTH_TRIANGLES,
               is_one_launch = mirrors && C->count == 1 && tgblas_prefers_kernels(call) &&
                               tgblas_pays_to_update_in_one_launch(C->rows, A->cols);
    if (!is_one_launch && !tgblas_may_route(A, C)) return false;
    const tgblas_coefficient one = tgblas_by_value(1);
    const tgblas_view right = tgblas_mirrored(how & TGBLAS_HERMITIAN, *B);
    if (!beta) beta = &one;
    if (is_one_launch) {
        const tgblas_product p = {how, *alpha, *A, right, *beta, *C};
        return tgblas_try_update_in_one_launch(call, p);
    }
    const bool copies = mirrors && !tgblas_pays_to_mirror_in_kernel(C->rows);
    if (!tgblas_route_product(call, copies ? how & ~TGBLAS_C_BOTH_TRIANGLES : how, alpha, A, &right,
                              beta, C))
        return false;
    if (copies) tgblas_mirror_triangle(call, how & TGBLAS_HERMITIAN, C);
    return true;
}

/* A += alpha x y^T, or alpha x y^H */
TGBLAS_API cublasStatus_t tgblas_mat_ger(tgblas_caller caller, const char *name, bool conjugate,
                                         tgblas_coefficient_ref alpha_ref, tgblas_ref x_ref,
                                         tgblas_ref y_ref, tgblas_ref A_ref)
    TGBLAS_EXPORT(tgblas_mat_ger);
#if TGBLAS_DEFINES_API
TGBLAS_API cublasStatus_t tgblas_mat_ger(tgblas_caller caller, const char *name, bool conjugate,
                                         tgblas_coefficient_ref alpha_ref, tgblas_ref x_ref,
                                         tgblas_ref y_ref, tgblas_ref A_ref) {
    tgblas_view x = tgblas_view_of(x_ref), y = tgblas_view_of(y_ref), A = tgblas_view_of(A_ref);
    tgblas_coefficient alpha = tgblas_coefficient_of(alpha_ref);
    tgblas_call call;
    tgblas_start_update(&call, caller, name, &alpha, &x, &y, &A, TGBLAS_MATRIX);
    if (!tgblas_has_elements(&call) || tgblas_is_known_zero(&alpha)) return tgblas_end(&call);

    if (conjugate) tgblas_conjugate(&y);
    if (tgblas_try_update(&call, 0, &alpha, &x, &y, NULL, &A)) return tgblas_end(&call);
    if (tgblas_prefers_rows(&A, &A)) {
        tgblas_exchange(&x, &y);
        tgblas_transpose(&A);
    }
    const bool gerc = y.flags & TGBLAS_CONJUGATED;
    if (gerc) tgblas_conjugate(&y);
    const tgblas_blas_operand u = tgblas_as_vector(&call, &x, TGBLAS_EITHER_WAY),
                              v = tgblas_as_vector(&call, &y, TGBLAS_EITHER_WAY),
                              a = tgblas_as_output(&call, &A, true);
    const tgblas_scalar by = tgblas_as_scalar(&call, &alpha);
    for (int64_t k = 0; k < call.count; k++)
        tgblas_ger(&call, gerc, a.rows, a.cols, by, TGBLAS_ITEM(u, k), TGBLAS_ITEM(v, k),
                   TGBLAS_ITEM(a, k));
    return tgblas_end(&call);
}
#endif
#define TGBLAS_RANK_TWO(name, alpha, x, y, A)                                                      \
    TGBLAS_COEFFICIENT(name, A, alpha), TGBLAS_VIEW_IN(name, A, x), TGBLAS_VIEW_IN(name, A, y),    \
        TGBLAS_PRIMARY_OUT(name, A, SDCZ)
#define blas_mat_ger(ctx, alpha, x, y, A)                                                          \
    tgblas_mat_ger(TGBLAS_CTX("blas_mat_ger", ctx), "blas_mat_ger", false,                         \
                   TGBLAS_RANK_TWO("blas_mat_ger", alpha, x, y, A))
#define blas_mat_gerc(ctx, alpha, x, y, A)                                                         \
    tgblas_mat_ger(TGBLAS_CTX("blas_mat_gerc", ctx), "blas_mat_gerc", true,                        \
                   TGBLAS_RANK_TWO("blas_mat_gerc", alpha, x, y, A))

/* Transposes the update of a row-major C by x and, unless it is NULL, by y. A symmetric update is
 * its own transpose. A Hermitian one is conjugated, which also swaps the roles of x and y. */
static inline void tgblas_update_by_columns(bool hermitian, tgblas_view *x, tgblas_view *y,
                                            tgblas_view *C) {
    if (!tgblas_prefers_rows(C, C)) return;
    tgblas_transpose(C);
    if (!hermitian) return;
    tgblas_conjugate(x);
    if (!y) return;
    tgblas_conjugate(y);
    tgblas_exchange(x, y);
}

/* A += alpha x x^T, or alpha x x^H with a real alpha */
TGBLAS_API cublasStatus_t tgblas_mat_syr(tgblas_caller caller, const char *name, bool hermitian,
                                         tgblas_coefficient_ref alpha_ref, tgblas_ref x_ref,
                                         tgblas_ref A_ref) TGBLAS_EXPORT(tgblas_mat_syr);
#if TGBLAS_DEFINES_API
TGBLAS_API cublasStatus_t tgblas_mat_syr(tgblas_caller caller, const char *name, bool hermitian,
                                         tgblas_coefficient_ref alpha_ref, tgblas_ref x_ref,
                                         tgblas_ref A_ref) {
    tgblas_view x = tgblas_view_of(x_ref), A = tgblas_view_of(A_ref);
    tgblas_coefficient alpha = tgblas_coefficient_of(alpha_ref);
    const int32_t how = tgblas_structure_of_update(hermitian, &A);
    tgblas_call call;
    tgblas_start_update(&call, caller, name, &alpha, &x, NULL, &A, TGBLAS_SYMMETRIC);
    if (!tgblas_has_elements(&call) || tgblas_is_known_zero(&alpha))
        return tgblas_end_update(&call, how, &A);

    if (tgblas_try_update(&call, how, &alpha, &x, &x, NULL, &A)) return tgblas_end(&call);
    tgblas_update_by_columns(hermitian, &x, NULL, &A);
    const tgblas_blas_operand u = tgblas_as_vector(&call, &x, TGBLAS_EITHER_WAY),
                              a = tgblas_as_output(&call, &A, true);
    const tgblas_scalar by = tgblas_as_scalar(&call, &alpha);
    for (int64_t k = 0; k < call.count; k++)
        tgblas_syr(&call, hermitian, a.uplo, a.rows, by, TGBLAS_ITEM(u, k), TGBLAS_ITEM(a, k));
    return tgblas_end_update(&call, how, &A);
}
#endif
#define TGBLAS_MAT_SYR(name, hermitian, ROLE, ctx, alpha, x, A)                                    \
    tgblas_mat_syr(TGBLAS_CTX(name, ctx), name, hermitian, ROLE(name, A, alpha),                   \
                   TGBLAS_VIEW_IN(name, A, x), TGBLAS_PRIMARY_OUT(name, A, SDCZ))
#define blas_mat_syr(ctx, alpha, x, A)                                                             \
    TGBLAS_MAT_SYR("blas_mat_syr", false, TGBLAS_COEFFICIENT, ctx, alpha, x, A)
#define blas_mat_her(ctx, alpha, x, A)                                                             \
    TGBLAS_MAT_SYR("blas_mat_her", true, TGBLAS_REAL_COEFFICIENT, ctx, alpha, x, A)

/* A += alpha (x y^T + y x^T), or alpha x y^H + conj(alpha) y x^H */
TGBLAS_API cublasStatus_t tgblas_mat_syr2(tgblas_caller caller, const char *name, bool hermitian,
                                          tgblas_coefficient_ref alpha_ref, tgblas_ref x_ref,
                                          tgblas_ref y_ref, tgblas_ref A_ref)
    TGBLAS_EXPORT(tgblas_mat_syr2);
#if TGBLAS_DEFINES_API
TGBLAS_API cublasStatus_t tgblas_mat_syr2(tgblas_caller caller, const char *name, bool hermitian,
                                          tgblas_coefficient_ref alpha_ref, tgblas_ref x_ref,
                                          tgblas_ref y_ref, tgblas_ref A_ref) {
    tgblas_view x = tgblas_view_of(x_ref), y = tgblas_view_of(y_ref), A = tgblas_view_of(A_ref);
    tgblas_coefficient alpha = tgblas_coefficient_of(alpha_ref);
    const int32_t how = TGBLAS_RANK_2K | tgblas_structure_of_update(hermitian, &A);
    tgblas_call call;
    tgblas_start_update(&call, caller, name, &alpha, &x, &y, &A, TGBLAS_SYMMETRIC);
    if (!tgblas_has_elements(&call) || tgblas_is_known_zero(&alpha))
        return tgblas_end_update(&call, how, &A);

    if (tgblas_try_update(&call, how, &alpha, &x, &y, NULL, &A)) return tgblas_end(&call);
    tgblas_update_by_columns(hermitian, &x, &y, &A);
    const tgblas_blas_operand u = tgblas_as_vector(&call, &x, TGBLAS_EITHER_WAY),
                              v = tgblas_as_vector(&call, &y, TGBLAS_EITHER_WAY),
                              a = tgblas_as_output(&call, &A, true);
    const tgblas_scalar by = tgblas_as_scalar(&call, &alpha);
    for (int64_t k = 0; k < call.count; k++)
        tgblas_syr2(&call, hermitian, a.uplo, a.rows, by, TGBLAS_ITEM(u, k), TGBLAS_ITEM(v, k),
                    TGBLAS_ITEM(a, k));
    return tgblas_end_update(&call, how, &A);
}
#endif
#define blas_mat_syr2(ctx, alpha, x, y, A)                                                         \
    tgblas_mat_syr2(TGBLAS_CTX("blas_mat_syr2", ctx), "blas_mat_syr2", false,                      \
                    TGBLAS_RANK_TWO("blas_mat_syr2", alpha, x, y, A))
#define blas_mat_her2(ctx, alpha, x, y, A)                                                         \
    tgblas_mat_syr2(TGBLAS_CTX("blas_mat_her2", ctx), "blas_mat_her2", true,                       \
                    TGBLAS_RANK_TWO("blas_mat_her2", alpha, x, y, A))

/* A rank-k update takes only the kind of transpose that it applies itself. */
static inline int32_t tgblas_rank_k_ops(bool hermitian, tgblas_type type) {
    return TGBLAS_OP_N | (hermitian && tgblas_is_complex(type) ? TGBLAS_OP_C : TGBLAS_OP_T);
}

static inline void tgblas_start_rank_k(tgblas_call *call, tgblas_caller caller, const char *name,
                                       tgblas_coefficient *alpha, tgblas_view *A,
                                       tgblas_coefficient *beta, tgblas_view *C) {
    tgblas_start(call, caller, name, C->type);
    tgblas_set_math(call);
    tgblas_output(call, "C", C, TGBLAS_SYMMETRIC);
    tgblas_input(call, "A", A, TGBLAS_MATRIX);
    tgblas_scalar_inputs(call, alpha, beta);
    tgblas_need(call, "C", C, C->rows, A->rows, "row", "A", A);
}

/* C = alpha A A^T + beta C, or alpha A A^H + beta C with real scalars */
TGBLAS_API cublasStatus_t tgblas_mat_syrk(tgblas_caller caller, const char *name, bool hermitian,
                                          tgblas_coefficient_ref alpha_ref, tgblas_ref A_ref,
                                          tgblas_coefficient_ref beta_ref, tgblas_ref C_ref)
    TGBLAS_EXPORT(tgblas_mat_syrk);
#if TGBLAS_DEFINES_API
TGBLAS_API cublasStatus_t tgblas_mat_syrk(tgblas_caller caller, const char *name, bool hermitian,
                                          tgblas_coefficient_ref alpha_ref, tgblas_ref A_ref,
                                          tgblas_coefficient_ref beta_ref, tgblas_ref C_ref) {
    tgblas_view A = tgblas_view_of(A_ref), C = tgblas_view_of(C_ref);
    tgblas_coefficient alpha = tgblas_coefficient_of(alpha_ref),
                       beta = tgblas_coefficient_of(beta_ref);
    const int32_t how = tgblas_structure_of_update(hermitian, &C);
    tgblas_call call;
    tgblas_start_rank_k(&call, caller, name, &alpha, &A, &beta, &C);
    if (!tgblas_has_elements(&call) || tgblas_is_quick_return(&alpha, A.cols, &beta))
        return tgblas_end_update(&call, how, &C);

    if (tgblas_try_update(&call, how, &alpha, &A, &A, &beta, &C)) return tgblas_end(&call);
    tgblas_drop_idle_terms(&alpha, &A.cols);
    tgblas_update_by_columns(hermitian, &A, NULL, &C);
    const tgblas_blas_operand a = tgblas_as_matrix(&call, &A,
                                                   tgblas_rank_k_ops(hermitian, call.type)),
                              c = tgblas_as_output(&call, &C, !tgblas_is_known_zero(&beta));
    const tgblas_scalars by = tgblas_as_scalars(&call, &alpha, &beta);
    for (int64_t k = 0; k < call.count; k++)
        tgblas_syrk(&call, hermitian, c.uplo, a.op, c.rows, A.cols, by.alpha, TGBLAS_ITEM(a, k),
                    by.beta, TGBLAS_ITEM(c, k));
    return tgblas_end_update(&call, how, &C);
}
#endif
#define TGBLAS_MAT_SYRK(name, hermitian, ROLE, ctx, alpha, A, beta, C)                             \
    tgblas_mat_syrk(TGBLAS_CTX(name, ctx), name, hermitian, ROLE(name, C, alpha),                  \
                    TGBLAS_VIEW_IN(name, C, A), ROLE(name, C, beta),                               \
                    TGBLAS_PRIMARY_OUT(name, C, SDCZ))
#define blas_mat_syrk(ctx, alpha, A, beta, C)                                                      \
    TGBLAS_MAT_SYRK("blas_mat_syrk", false, TGBLAS_COEFFICIENT, ctx, alpha, A, beta, C)
#define blas_mat_herk(ctx, alpha, A, beta, C)                                                      \
    TGBLAS_MAT_SYRK("blas_mat_herk", true, TGBLAS_REAL_COEFFICIENT, ctx, alpha, A, beta, C)

/* C = alpha (A B^T + B A^T) + beta C, or alpha A B^H + conj(alpha) B A^H + beta C
 * with a real beta */
TGBLAS_API cublasStatus_t tgblas_mat_syr2k(tgblas_caller caller, const char *name, bool hermitian,
                                           tgblas_coefficient_ref alpha_ref, tgblas_ref A_ref,
                                           tgblas_ref B_ref, tgblas_coefficient_ref beta_ref,
                                           tgblas_ref C_ref) TGBLAS_EXPORT(tgblas_mat_syr2k);
#if TGBLAS_DEFINES_API
TGBLAS_API cublasStatus_t tgblas_mat_syr2k(tgblas_caller caller, const char *name, bool hermitian,
                                           tgblas_coefficient_ref alpha_ref, tgblas_ref A_ref,
                                           tgblas_ref B_ref, tgblas_coefficient_ref beta_ref,
                                           tgblas_ref C_ref) {
    tgblas_view A = tgblas_view_of(A_ref), B = tgblas_view_of(B_ref), C = tgblas_view_of(C_ref);
    tgblas_coefficient alpha = tgblas_coefficient_of(alpha_ref),
                       beta = tgblas_coefficient_of(beta_ref);
    const int32_t how = TGBLAS_RANK_2K | tgblas_structure_of_update(hermitian, &C);
    tgblas_call call;
    tgblas_start_rank_k(&call, caller, name, &alpha, &A, &beta, &C);
    tgblas_input(&call, "B", &B, TGBLAS_MATRIX);
    TGBLAS_NEED_SHAPE(&call, B, A);
    if (!tgblas_has_elements(&call) || tgblas_is_quick_return(&alpha, A.cols, &beta))
        return tgblas_end_update(&call, how, &C);

    if (tgblas_try_update(&call, how, &alpha, &A, &B, &beta, &C)) return tgblas_end(&call);
    tgblas_drop_idle_terms(&alpha, &A.cols);
    B.cols = A.cols;
    tgblas_update_by_columns(hermitian, &A, &B, &C);
    const int32_t shared =
        tgblas_rank_k_ops(hermitian, call.type) & tgblas_ops_for(&A) & tgblas_ops_for(&B);
    const int32_t ops = shared ? shared : (int32_t)TGBLAS_OP_N; /* one flag serves both */
    const tgblas_blas_operand a = tgblas_as_matrix(&call, &A, ops),
                              b = tgblas_as_matrix(&call, &B, ops),
                              c = tgblas_as_output(&call, &C, !tgblas_is_known_zero(&beta));
    const tgblas_scalars by = tgblas_as_scalars(&call, &alpha, &beta);
    for (int64_t k = 0; k < call.count; k++)
        tgblas_syr2k(&call, hermitian, c.uplo, a.op, c.rows, A.cols, by.alpha, TGBLAS_ITEM(a, k),
                     TGBLAS_ITEM(b, k), by.beta, TGBLAS_ITEM(c, k));
    return tgblas_end_update(&call, how, &C);
}
#endif
#define blas_mat_syr2k(ctx, alpha, A, B, beta, C)                                                  \
    tgblas_mat_syr2k(TGBLAS_CTX("blas_mat_syr2k", ctx), "blas_mat_syr2k", false,                   \
                     TGBLAS_ONTO("blas_mat_syr2k", TGBLAS_COEFFICIENT, alpha, A, B, beta, C))
#define blas_mat_her2k(ctx, alpha, A, B, beta, C)                                                  \
    tgblas_mat_syr2k(TGBLAS_CTX("blas_mat_her2k", ctx), "blas_mat_her2k", true,                    \
                     TGBLAS_ONTO("blas_mat_her2k", TGBLAS_REAL_COEFFICIENT, alpha, A, B, beta, C))

#endif
