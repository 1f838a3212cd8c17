/* Starting a call that has the operands of gemm, gemv or ger, and checking them. */
#ifndef TGBLAS_OPS_GEMM_CHECKS_H
#define TGBLAS_OPS_GEMM_CHECKS_H

#include "../common/impl.h"
#include "desc.h"

static inline void tgblas_start_gemm(tgblas_call *call, tgblas_caller caller, const char *name,
                                     tgblas_view *A, tgblas_view *B, tgblas_view *C) {
    tgblas_start(call, caller, name, A->type);
    tgblas_set_math(call);
    tgblas_output(call, "C", C, TGBLAS_MATRIX);
    tgblas_input(call, "A", A, TGBLAS_MATRIX);
    tgblas_input(call, "B", B, TGBLAS_MATRIX);
    tgblas_need(call, "B", B, B->rows, A->cols, "row", "A", A);
    tgblas_need(call, "C", C, C->rows, A->rows, "row", "A", A);
    tgblas_need(call, "C", C, C->cols, B->cols, "column", "B", B);
}

/* x is p->B, and y is p->C. `role_of_a` is TGBLAS_MATRIX or TGBLAS_SYMMETRIC. */
static inline void tgblas_start_gemv(tgblas_call *call, tgblas_caller caller, const char *name,
                                     tgblas_product *p, int32_t role_of_a) {
    tgblas_start(call, caller, name, p->A.type);
    tgblas_set_math(call);
    tgblas_output(call, "y", &p->C, TGBLAS_VECTOR);
    tgblas_input(call, "A", &p->A, role_of_a | TGBLAS_MAY_BE_BANDED);
    tgblas_input(call, "x", &p->B, TGBLAS_VECTOR);
    tgblas_scalar_inputs(call, &p->alpha, &p->beta);
    tgblas_need_length(call, "x", &p->B, p->A.cols, "A", &p->A);
    tgblas_need_length(call, "y", &p->C, p->A.rows, "A", &p->A);
}

/* y may be NULL. */
static inline void tgblas_start_ger(tgblas_call *call, tgblas_caller caller, const char *name,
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

#endif
