/* Checked updates of rank one, two and k. A symmetric or Hermitian output has one
 * triangle written. */
#ifndef TGBLAS_CHECKED_CALLS_UPDATE_H
#define TGBLAS_CHECKED_CALLS_UPDATE_H

#include "product.h"

static inline void tgblas_start_update(tgblas_job *job, blas_ctx *ctx, const char *name,
                                       tgblas_factor *alpha, tgblas_view *x, tgblas_view *y,
                                       tgblas_view *A, int32_t role_of_a) {
    tgblas_start_multiplying(job, ctx, name, A->type);
    tgblas_output(job, "A", A, role_of_a);
    tgblas_input(job, "x", x, TGBLAS_VECTOR);
    if (y) tgblas_input(job, "y", y, TGBLAS_VECTOR);
    tgblas_scalar_input(job, "alpha", alpha);
    tgblas_need_length(job, "x", x, A->rows, "A", A);
    if (y) tgblas_need_length(job, "y", y, A->cols, "A", A);
}

/* A += alpha x y^T, or alpha x y^H */
TGBLAS_OUTLINED cublasStatus_t tgblas_mat_ger(blas_ctx *ctx, const char *name, bool conjugate,
                                              tgblas_factor_ref alpha_ref, tgblas_ref x_ref,
                                              tgblas_ref y_ref, tgblas_ref A_ref) {
    tgblas_view x = tgblas_view_of(x_ref), y = tgblas_view_of(y_ref), A = tgblas_view_of(A_ref);
    tgblas_factor alpha = tgblas_factor_of(alpha_ref);
    tgblas_job job;
    tgblas_start_update(&job, ctx, name, &alpha, &x, &y, &A, TGBLAS_MATRIX);
    if (!tgblas_has_work(&job)) return tgblas_done(&job);

    if (conjugate) tgblas_conjugate(&y);
    if (tgblas_prefers_rows(&A, &A)) {
        tgblas_exchange(&x, &y);
        tgblas_transpose(&A);
    }
    const bool gerc = y.marks & TGBLAS_CONJUGATED;
    if (gerc) tgblas_conjugate(&y);
    const tgblas_stored u = tgblas_as_vector(&job, &x, TGBLAS_EITHER_WAY),
                        v = tgblas_as_vector(&job, &y, TGBLAS_EITHER_WAY),
                        a = tgblas_as_output(&job, &A, true);
    const tgblas_scalar by = tgblas_as_scalar(&job, &alpha, NULL);
    for (int64_t k = 0; k < job.count; k++)
        TGBLAS_RUN(&job, tgblas_ger, gerc, a.rows, a.cols, by, TGBLAS_ITEM(u, k), TGBLAS_ITEM(v, k),
                   TGBLAS_ITEM(a, k));
    return tgblas_done(&job);
}
#define TGBLAS_RANK_TWO(name, alpha, x, y, A)                                                      \
    TGBLAS_FACTOR(name, A, alpha), TGBLAS_VIEW_IN(name, A, x), TGBLAS_VIEW_IN(name, A, y),         \
        TGBLAS_KEY_OUT(name, A, SDCZ)
#define blas_mat_ger(ctx, alpha, x, y, A)                                                          \
    tgblas_mat_ger(TGBLAS_CTX("blas_mat_ger", ctx), "blas_mat_ger", false,                         \
                   TGBLAS_RANK_TWO("blas_mat_ger", alpha, x, y, A))
#define blas_mat_gerc(ctx, alpha, x, y, A)                                                         \
    tgblas_mat_ger(TGBLAS_CTX("blas_mat_gerc", ctx), "blas_mat_gerc", true,                        \
                   TGBLAS_RANK_TWO("blas_mat_gerc", alpha, x, y, A))

/* Transposes the update of a row-major C by X and, unless it is NULL, by Y. A symmetric update is
 * its own transpose. A Hermitian one is conjugated, which also swaps the roles of X and Y. */
static inline void tgblas_update_by_columns(bool hermitian, tgblas_view *X, tgblas_view *Y,
                                            tgblas_view *C) {
    if (!tgblas_prefers_rows(C, C)) return;
    tgblas_transpose(C);
    if (!hermitian) return;
    tgblas_conjugate(X);
    if (!Y) return;
    tgblas_conjugate(Y);
    tgblas_exchange(X, Y);
}

/* A += alpha x x^T, or alpha x x^H with a real alpha */
TGBLAS_OUTLINED cublasStatus_t tgblas_mat_syr(blas_ctx *ctx, const char *name, bool hermitian,
                                              tgblas_factor_ref alpha_ref, tgblas_ref x_ref,
                                              tgblas_ref A_ref) {
    tgblas_view x = tgblas_view_of(x_ref), A = tgblas_view_of(A_ref);
    tgblas_factor alpha = tgblas_factor_of(alpha_ref);
    tgblas_job job;
    tgblas_start_update(&job, ctx, name, &alpha, &x, NULL, &A, TGBLAS_SYMMETRIC);
    if (!tgblas_has_work(&job)) return tgblas_done(&job);

    tgblas_update_by_columns(hermitian, &x, NULL, &A);
    const tgblas_stored u = tgblas_as_vector(&job, &x, TGBLAS_EITHER_WAY),
                        a = tgblas_as_output(&job, &A, true);
    const tgblas_scalar by = tgblas_as_scalar(&job, &alpha, NULL);
    for (int64_t k = 0; k < job.count; k++)
        TGBLAS_RUN(&job, tgblas_syr, hermitian, a.uplo, a.rows, by, TGBLAS_ITEM(u, k),
                   TGBLAS_ITEM(a, k));
    return tgblas_done(&job);
}
#define TGBLAS_MAT_SYR(name, hermitian, ROLE, ctx, alpha, x, A)                                    \
    tgblas_mat_syr(TGBLAS_CTX(name, ctx), name, hermitian, ROLE(name, A, alpha),                   \
                   TGBLAS_VIEW_IN(name, A, x), TGBLAS_KEY_OUT(name, A, SDCZ))
#define blas_mat_syr(ctx, alpha, x, A)                                                             \
    TGBLAS_MAT_SYR("blas_mat_syr", false, TGBLAS_FACTOR, ctx, alpha, x, A)
#define blas_mat_her(ctx, alpha, x, A)                                                             \
    TGBLAS_MAT_SYR("blas_mat_her", true, TGBLAS_REAL_FACTOR, ctx, alpha, x, A)

/* A += alpha (x y^T + y x^T), or alpha x y^H + conj(alpha) y x^H */
TGBLAS_OUTLINED cublasStatus_t tgblas_mat_syr2(blas_ctx *ctx, const char *name, bool hermitian,
                                               tgblas_factor_ref alpha_ref, tgblas_ref x_ref,
                                               tgblas_ref y_ref, tgblas_ref A_ref) {
    tgblas_view x = tgblas_view_of(x_ref), y = tgblas_view_of(y_ref), A = tgblas_view_of(A_ref);
    tgblas_factor alpha = tgblas_factor_of(alpha_ref);
    tgblas_job job;
    tgblas_start_update(&job, ctx, name, &alpha, &x, &y, &A, TGBLAS_SYMMETRIC);
    if (!tgblas_has_work(&job)) return tgblas_done(&job);

    tgblas_update_by_columns(hermitian, &x, &y, &A);
    const tgblas_stored u = tgblas_as_vector(&job, &x, TGBLAS_EITHER_WAY),
                        v = tgblas_as_vector(&job, &y, TGBLAS_EITHER_WAY),
                        a = tgblas_as_output(&job, &A, true);
    const tgblas_scalar by = tgblas_as_scalar(&job, &alpha, NULL);
    for (int64_t k = 0; k < job.count; k++)
        TGBLAS_RUN(&job, tgblas_syr2, hermitian, a.uplo, a.rows, by, TGBLAS_ITEM(u, k),
                   TGBLAS_ITEM(v, k), TGBLAS_ITEM(a, k));
    return tgblas_done(&job);
}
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

static inline void tgblas_start_rank_k(tgblas_job *job, blas_ctx *ctx, const char *name,
                                       tgblas_factor *alpha, tgblas_view *A, tgblas_factor *beta,
                                       tgblas_view *C) {
    tgblas_start_multiplying(job, ctx, name, C->type);
    tgblas_output(job, "C", C, TGBLAS_SYMMETRIC);
    tgblas_input(job, "A", A, TGBLAS_MATRIX);
    tgblas_scalar_inputs(job, alpha, beta);
    tgblas_need(job, "C", C, C->rows, A->rows, "row", "A", A);
}

static inline bool tgblas_try_real_diagonal(tgblas_job *job, const tgblas_view *C) {
    const tgblas_view imaginary = {tgblas_at(TGBLAS_REAL_OF(C->type), C->data, 1),
                                   C->rows,
                                   1,
                                   C->count,
                                   2 * (C->row_step + C->col_step),
                                   0,
                                   2 * C->item_step,
                                   {NULL, 0, 0},
                                   NULL,
                                   TGBLAS_REAL_OF(C->type),
                                   0};
    const tgblas_factor zero = tgblas_constant(0);
    return tgblas_try_fill(job, &zero, &imaginary);
}

/* The whole square in scratch, of which tgblas_done copies the triangle back. */
TGBLAS_COLD bool tgblas_try_syrk_by_gemm(tgblas_job *job, bool hermitian, tgblas_factor *alpha,
                                         const tgblas_view *A, tgblas_factor *beta,
                                         const tgblas_view *C) {
    hermitian &= tgblas_is_complex(job->type);
    const tgblas_view B = hermitian ? tgblas_adjoint(*A) : tgblas_transposed(*A);
    const bool by_value = tgblas_is_on_host(alpha) && tgblas_is_on_host(beta); /* herk's are real */
    if (!tgblas_ops_for(A) || !tgblas_ops_for(&B) || (hermitian && !by_value) ||
        !tgblas_has_room_for(job, C))
        return false;
    (void)tgblas_redirect(job, C, !tgblas_is_known_zero(beta));
    tgblas_view left = *A, right = B, square = job->stand_in;
    if (hermitian && !tgblas_try_real_diagonal(job, &square)) {
        tgblas_back_out(job);
        return false;
    }
    tgblas_multiply(job, alpha, &left, &right, beta, &square);
    if (hermitian) (void)tgblas_try_real_diagonal(job, &job->stand_in);
    return true;
}

/* C = alpha A A^T + beta C, or alpha A A^H + beta C with real scalars */
TGBLAS_OUTLINED cublasStatus_t tgblas_mat_syrk(blas_ctx *ctx, const char *name, bool hermitian,
                                               tgblas_factor_ref alpha_ref, tgblas_ref A_ref,
                                               tgblas_factor_ref beta_ref, tgblas_ref C_ref) {
    tgblas_view A = tgblas_view_of(A_ref), C = tgblas_view_of(C_ref);
    tgblas_factor alpha = tgblas_factor_of(alpha_ref), beta = tgblas_factor_of(beta_ref);
    tgblas_job job;
    tgblas_start_rank_k(&job, ctx, name, &alpha, &A, &beta, &C);
    if (!tgblas_has_work(&job)) return tgblas_done(&job);

    tgblas_update_by_columns(hermitian, &A, NULL, &C);
    if (tgblas_pays_for_syrk_by_gemm(job.type, A.rows, A.cols) &&
        tgblas_try_syrk_by_gemm(&job, hermitian, &alpha, &A, &beta, &C))
        return tgblas_done(&job);
    const tgblas_stored a = tgblas_as_matrix(&job, &A, tgblas_rank_k_ops(hermitian, job.type)),
                        c = tgblas_as_output(&job, &C, !tgblas_is_known_zero(&beta));
    const tgblas_scalars by = tgblas_as_scalars(&job, &alpha, &beta);
    for (int64_t k = 0; k < job.count; k++)
        TGBLAS_RUN(&job, tgblas_syrk, hermitian, c.uplo, a.op, c.rows, A.cols, by.alpha,
                   TGBLAS_ITEM(a, k), by.beta, TGBLAS_ITEM(c, k));
    return tgblas_done(&job);
}
#define TGBLAS_MAT_SYRK(name, hermitian, ROLE, ctx, alpha, A, beta, C)                             \
    tgblas_mat_syrk(TGBLAS_CTX(name, ctx), name, hermitian, ROLE(name, C, alpha),                  \
                    TGBLAS_VIEW_IN(name, C, A), ROLE(name, C, beta),                               \
                    TGBLAS_KEY_OUT(name, C, SDCZ))
#define blas_mat_syrk(ctx, alpha, A, beta, C)                                                      \
    TGBLAS_MAT_SYRK("blas_mat_syrk", false, TGBLAS_FACTOR, ctx, alpha, A, beta, C)
#define blas_mat_herk(ctx, alpha, A, beta, C)                                                      \
    TGBLAS_MAT_SYRK("blas_mat_herk", true, TGBLAS_REAL_FACTOR, ctx, alpha, A, beta, C)

/* C = alpha (A B^T + B A^T) + beta C, or alpha A B^H + conj(alpha) B A^H + beta C
 * with a real beta */
TGBLAS_OUTLINED cublasStatus_t tgblas_mat_syr2k(blas_ctx *ctx, const char *name, bool hermitian,
                                                tgblas_factor_ref alpha_ref, tgblas_ref A_ref,
                                                tgblas_ref B_ref, tgblas_factor_ref beta_ref,
                                                tgblas_ref C_ref) {
    tgblas_view A = tgblas_view_of(A_ref), B = tgblas_view_of(B_ref), C = tgblas_view_of(C_ref);
    tgblas_factor alpha = tgblas_factor_of(alpha_ref), beta = tgblas_factor_of(beta_ref);
    tgblas_job job;
    tgblas_start_rank_k(&job, ctx, name, &alpha, &A, &beta, &C);
    tgblas_input(&job, "B", &B, TGBLAS_MATRIX);
    TGBLAS_NEED_SHAPE(&job, B, A);
    if (!tgblas_has_work(&job)) return tgblas_done(&job);

    tgblas_update_by_columns(hermitian, &A, &B, &C);
    const int32_t shared =
        tgblas_rank_k_ops(hermitian, job.type) & tgblas_ops_for(&A) & tgblas_ops_for(&B);
    const int32_t ops = shared ? shared : (int32_t)TGBLAS_OP_N; /* one flag serves both */
    const tgblas_stored a = tgblas_as_matrix(&job, &A, ops), b = tgblas_as_matrix(&job, &B, ops),
                        c = tgblas_as_output(&job, &C, !tgblas_is_known_zero(&beta));
    const tgblas_scalars by = tgblas_as_scalars(&job, &alpha, &beta);
    for (int64_t k = 0; k < job.count; k++)
        TGBLAS_RUN(&job, tgblas_syr2k, hermitian, c.uplo, a.op, c.rows, A.cols, by.alpha,
                   TGBLAS_ITEM(a, k), TGBLAS_ITEM(b, k), by.beta, TGBLAS_ITEM(c, k));
    return tgblas_done(&job);
}
#define blas_mat_syr2k(ctx, alpha, A, B, beta, C)                                                  \
    tgblas_mat_syr2k(TGBLAS_CTX("blas_mat_syr2k", ctx), "blas_mat_syr2k", false,                   \
                     TGBLAS_ONTO("blas_mat_syr2k", TGBLAS_FACTOR, alpha, A, B, beta, C))
#define blas_mat_her2k(ctx, alpha, A, B, beta, C)                                                  \
    tgblas_mat_syr2k(TGBLAS_CTX("blas_mat_her2k", ctx), "blas_mat_her2k", true,                    \
                     TGBLAS_ONTO("blas_mat_her2k", TGBLAS_REAL_FACTOR, alpha, A, B, beta, C))

#endif
