/* eigh on random views, against plain loops. ops/common/random_calls/calls.h explains the layout
 * of this file. */
#include "ops/common/random_calls/calls.h"

static void model_eigh(test_case *t) {
    draw_sizes(t, "mmm");
    const operand *A = add_matrix(t, "A", t->m, t->m, symmetric(t) | IS_DOMINANT),
                  *w = add_vector(t, "w", t->m, VIEW_OUTPUT | IS_UNREAD | IS_REAL),
                  *V = add_matrix(t, "V", t->m, t->m, VIEW_OUTPUT | IS_UNREAD);
    const operand *info = add_integers(t, "info", 1, t->count, VIEW_OUTPUT);
    run_call(t);
    expect_info(t, info);
    EXPECT_SUM(t, "A against V diag(w) V^H", IN_NORM, given(A),
               times(with_scaled_columns(t, result(V), result(w)), adjoint_of(result(V))));
    expect_orthonormal(t, "I against V^H V", result(V));
}

PROPERTY(mat_eigh, model_eigh, true,
         status = blas_mat_eigh(gpu, VIEW(A), REAL_VIEW(w), VIEW(V), INTEGERS(info)))
