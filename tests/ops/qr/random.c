/* QR and least squares on random views, against plain loops. ops/common/random_calls/calls.h
 * explains the layout of this file. */
#include "ops/common/random_calls/calls.h"

static void model_lstsq(test_case *t) {
    t->numbers = NUMBERS_ORDINARY;
    draw_sizes(t, "mnk");
    const int64_t rows = larger(t->m, t->k), cols = smaller(t->m, t->k);
    const operand *A = add_matrix(t, "A", rows, cols, IS_DOMINANT),
                  *B = add_matrix(t, "B", rows, t->n, VIEW_OUTPUT);
    const operand *info = add_integers(t, "info", 1, t->count, VIEW_OUTPUT);
    shuffle_rows(A);
    run_call(t);
    expect_info(t, info);
    const ref_batch a = given(A), ax = product_of(t, a, result(B)); /* reads the first rows only */
    EXPECT_SUM(t, "0 against A^H (A X - B)", IN_NORM, zeros(cols, t->n, 1),
               times(adjoint_of(a), ax), times(adjoint_of(a), multiple(-1, given(B))));
}

static void model_qr(test_case *t) {
    draw_sizes(t, "mnn");
    const int64_t k = smaller(t->m, t->n);
    const operand *A = add_matrix(t, "A", t->m, t->n, IS_DOMINANT),
                  *Q = add_matrix(t, "Q", t->m, k, VIEW_OUTPUT | IS_UNREAD),
                  *R = add_matrix(t, "R", k, t->n, VIEW_OUTPUT | IS_UNREAD);
    shuffle_rows(A);
    run_call(t);
    EXPECT_SUM(t, "A against Q R", IN_NORM, given(A), times(result(Q), result(R)));
    expect_orthonormal(t, "I against Q^H Q", result(Q));
}

PROPERTY(mat_qr, model_qr, false, status = blas_mat_qr(gpu, VIEW(A), VIEW(Q), VIEW(R)))
PROPERTY(mat_lstsq, model_lstsq, false,
         status = blas_mat_lstsq(gpu, VIEW(A), VIEW(B), INTEGERS(info)))
