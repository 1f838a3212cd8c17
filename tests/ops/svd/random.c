/* The SVD and the pseudo-inverse on random views, against plain loops.
 * ops/common/random_calls/calls.h explains the layout of this file. */
#include "ops/common/random_calls/calls.h"

static void model_svd(test_case *t) {
    draw_sizes(t, "mnn");
    const int64_t k = smaller(t->m, t->n);
    const operand *A = add_matrix(t, "A", t->m, t->n, IS_DOMINANT),
                  *U = add_matrix(t, "U", t->m, k, VIEW_OUTPUT | IS_UNREAD),
                  *s = add_vector(t, "s", k, VIEW_OUTPUT | IS_UNREAD | IS_REAL),
                  *Vh = add_matrix(t, "Vh", k, t->n, VIEW_OUTPUT | IS_UNREAD);
    const operand *info = add_integers(t, "info", 1, t->count, VIEW_OUTPUT);
    shuffle_rows(A);
    run_call(t);
    expect_info(t, info);
    EXPECT_SUM(t, "A against U diag(s) Vh", IN_NORM, given(A),
               times(with_scaled_columns(t, result(U), result(s)), result(Vh)));
    expect_orthonormal(t, "I against U^H U", result(U));
    expect_orthonormal(t, "I against Vh Vh^H", adjoint_of(result(Vh)));
}

/* A has full rank, so `out` is an inverse on the side that gives the smaller product. */
static void model_pinv(test_case *t) {
    draw_sizes(t, "mnn");
    const operand *A = add_matrix(t, "A", t->m, t->n, IS_DOMINANT),
                  *out = add_matrix(t, "out", t->n, t->m, VIEW_OUTPUT | IS_UNREAD);
    const operand *info = add_integers(t, "info", 1, t->count, VIEW_OUTPUT);
    shuffle_rows(A);
    run_call(t);
    expect_info(t, info);
    EXPECT_SUM(t, "I against the product of A and out", IN_NORM, identity_of(smaller(t->m, t->n)),
               t->m < t->n ? times(given(A), result(out)) : times(result(out), given(A)));
}

PROPERTY(mat_svd, model_svd, false,
         status = blas_mat_svd(gpu, VIEW(A), VIEW(U), REAL_VIEW(s), VIEW(Vh), INTEGERS(info)))
PROPERTY(mat_pinv, model_pinv, false,
         status = blas_mat_pinv(gpu, VIEW(A), 0, VIEW(out), INTEGERS(info)))
