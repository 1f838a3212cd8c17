/* Least squares on random views, against plain loops. ops/common/random_calls/calls.h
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

PROPERTY(mat_lstsq, model_lstsq, false,
         status = blas_mat_lstsq(gpu, VIEW(A), VIEW(B), INTEGERS(info)))
