/* Checked general products: gemm and gemv. */
#ifndef TGBLAS_CHECKED_CALLS_PRODUCT_H
#define TGBLAS_CHECKED_CALLS_PRODUCT_H

#include "../../pointer/batched.h"
#include "../../pointer/level2.h"
#include "../steps/split.h"
#include "../steps/steps.h"

static inline void tgblas_start_matrix_product(tgblas_call *call, tgblas_caller caller,
                                               const char *name, tgblas_view *A, tgblas_view *B,
                                               tgblas_view *C) {
    tgblas_start(call, caller, name, A->type);
    tgblas_set_math(call);
    tgblas_output(call, "C", C, TGBLAS_MATRIX);
    tgblas_input(call, "A", A, TGBLAS_MATRIX);
    tgblas_input(call, "B", B, TGBLAS_MATRIX);
    tgblas_need(call, "B", B, B->rows, A->cols, "row", "A", A);
    tgblas_need(call, "C", C, C->rows, A->rows, "row", "A", A);
    tgblas_need(call, "C", C, C->cols, B->cols, "column", "B", B);
}

/* C = alpha A B + beta C */
TGBLAS_API cublasStatus_t tgblas_mat_gemm(tgblas_caller caller, tgblas_coefficient_ref alpha_ref,
                                          tgblas_ref A_ref, tgblas_ref B_ref,
                                          tgblas_coefficient_ref beta_ref, tgblas_ref C_ref)
    TGBLAS_EXPORT(tgblas_mat_gemm);
#if TGBLAS_DEFINES_API
TGBLAS_API cublasStatus_t tgblas_mat_gemm(tgblas_caller caller, tgblas_coefficient_ref alpha_ref,
                                          tgblas_ref A_ref, tgblas_ref B_ref,
                                          tgblas_coefficient_ref beta_ref, tgblas_ref C_ref) {
    tgblas_view A = tgblas_view_of(A_ref), B = tgblas_view_of(B_ref), C = tgblas_view_of(C_ref);
    tgblas_coefficient alpha = tgblas_coefficient_of(alpha_ref),
                       beta = tgblas_coefficient_of(beta_ref);
    tgblas_call call;
    tgblas_start_matrix_product(&call, caller, "blas_mat_gemm", &A, &B, &C);
    tgblas_scalar_inputs(&call, &alpha, &beta);
    if (!tgblas_has_elements(&call) || tgblas_try_product(&call, 0, &alpha, &A, &B, &beta, &C))
        return tgblas_end(&call);

    if (caller.ctx->precision == BLAS_PRECISION_SPLIT && call.type == TGBLAS_S &&
        !tgblas_is_known_zero(&alpha)) {
        if (tgblas_prefers_rows(&C, &C)) tgblas_transpose_product(&A, &B, &C);
        if (tgblas_try_split(&call, &alpha, &A, &B, &beta, &C)) return tgblas_end(&call);
        tgblas_back_out(&call);
    }
    tgblas_multiply(&call, &alpha, &A, &B, &beta, &C);
    return tgblas_end(&call);
}
#endif

/* The arguments of C = alpha (a product of A and B) + beta C. BETA is beta's role. */
#define TGBLAS_ONTO(name, BETA, alpha, A, B, beta, C)                                              \
    TGBLAS_COEFFICIENT(name, C, alpha), TGBLAS_VIEW_IN(name, C, A), TGBLAS_VIEW_IN(name, C, B),    \
        BETA(name, C, beta), TGBLAS_PRIMARY_OUT(name, C, SDCZ)
/* The same, where 16-bit operands will do too. */
#define TGBLAS_ONTO_16(name, alpha, A, B, beta, C)                                                 \
    TGBLAS_COEFFICIENT(name, A, alpha), TGBLAS_PRIMARY_IN(name, A, SDCZ_16),                       \
        TGBLAS_VIEW_IN(name, A, B), TGBLAS_COEFFICIENT(name, A, beta),                             \
        TGBLAS_PRODUCT_OUT(name, A, C)
#define blas_mat_gemm(ctx, alpha, A, B, beta, C)                                                   \
    tgblas_mat_gemm(TGBLAS_CTX("blas_mat_gemm", ctx),                                              \
                    TGBLAS_ONTO_16("blas_mat_gemm", alpha, A, B, beta, C))

/* The operands of y = alpha A x + beta y. */
typedef struct {
    tgblas_coefficient alpha;
    tgblas_view A, x;
    tgblas_coefficient beta;
    tgblas_view y;
} tgblas_gemv_operands;

static inline void tgblas_start_gemv(tgblas_call *call, tgblas_caller caller, const char *name,
                                     tgblas_gemv_operands *p, int32_t role_of_a) {
    tgblas_start(call, caller, name, p->A.type);
    tgblas_set_math(call);
    tgblas_output(call, "y", &p->y, TGBLAS_VECTOR);
    tgblas_input(call, "A", &p->A, role_of_a | TGBLAS_MAY_BE_BANDED);
    tgblas_input(call, "x", &p->x, TGBLAS_VECTOR);
    tgblas_scalar_inputs(call, &p->alpha, &p->beta);
    tgblas_need_length(call, "x", &p->x, p->A.cols, "A", &p->A);
    tgblas_need_length(call, "y", &p->y, p->A.rows, "A", &p->A);
}

TGBLAS_COLD void tgblas_conjugate_gemv(tgblas_gemv_operands *p) {
    tgblas_conjugate_coefficient(&p->alpha);
    tgblas_conjugate(&p->A);
    tgblas_conjugate(&p->x);
    tgblas_conjugate_coefficient(&p->beta);
    tgblas_conjugate(&p->y);
}

static inline void tgblas_multiply_vector(tgblas_call *call, tgblas_gemv_operands *p) {
    if (tgblas_prefers_conjugate(&p->A, TGBLAS_ANY_OP)) tgblas_conjugate_gemv(p);
    const tgblas_direction way = call->count == 1 ? TGBLAS_EITHER_WAY : TGBLAS_FORWARD;
    const tgblas_blas_operand a = tgblas_as_matrix(call, &p->A, TGBLAS_ANY_OP),
                              x = tgblas_as_vector(call, &p->x, way);
    const tgblas_blas_operand y =
        tgblas_as_output_vector(call, &p->y, way, !tgblas_is_known_zero(&p->beta));
    const tgblas_scalars by = tgblas_as_scalars(call, &p->alpha, &p->beta);
    if (call->count == 1)
        tgblas_gemv(call, a.op, a.rows, a.cols, by.alpha, a.data, a.ld, x.data, x.ld, by.beta,
                    y.data, y.ld);
    else
        tgblas_gemv_strided(call, a.op, a.rows, a.cols, by.alpha, TGBLAS_BATCH(a), TGBLAS_BATCH(x),
                            by.beta, TGBLAS_BATCH(y), call->count);
}

/* y = alpha A x + beta y */
TGBLAS_API cublasStatus_t tgblas_mat_gemv(tgblas_caller caller, tgblas_coefficient_ref alpha_ref,
                                          tgblas_ref A_ref, tgblas_ref x_ref,
                                          tgblas_coefficient_ref beta_ref, tgblas_ref y_ref)
    TGBLAS_EXPORT(tgblas_mat_gemv);
#if TGBLAS_DEFINES_API
TGBLAS_API cublasStatus_t tgblas_mat_gemv(tgblas_caller caller, tgblas_coefficient_ref alpha_ref,
                                          tgblas_ref A_ref, tgblas_ref x_ref,
                                          tgblas_coefficient_ref beta_ref, tgblas_ref y_ref) {
    tgblas_gemv_operands p = {tgblas_coefficient_of(alpha_ref), tgblas_view_of(A_ref),
                              tgblas_view_of(x_ref), tgblas_coefficient_of(beta_ref),
                              tgblas_view_of(y_ref)};
    tgblas_call call;
    tgblas_start_gemv(&call, caller, "blas_mat_gemv", &p, TGBLAS_MATRIX);
    if (!tgblas_has_elements(&call) ||
        tgblas_try_product(&call, 0, &p.alpha, &p.A, &p.x, &p.beta, &p.y))
        return tgblas_end(&call);

    /* With no columns, cuBLAS's gemv forgets beta, and its gemm does not. */
    if (p.A.cols == 0 || tgblas_is_known_zero(&p.alpha) || tgblas_is_16(call.type))
        tgblas_multiply(&call, &p.alpha, &p.A, &p.x, &p.beta, &p.y);
    else
        tgblas_multiply_vector(&call, &p);
    return tgblas_end(&call);
}
#endif
#define blas_mat_gemv(ctx, alpha, A, x, beta, y)                                                   \
    tgblas_mat_gemv(TGBLAS_CTX("blas_mat_gemv", ctx),                                              \
                    TGBLAS_ONTO_16("blas_mat_gemv", alpha, A, x, beta, y))

#endif
