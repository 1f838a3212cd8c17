/* The fix-up that follows a BLAS solve, called through the library's internals. */
#include <math.h>
#include <tgblas/ops/triangular/dispatch.h>

#include "support/views.h"

/* The fix-up takes many times as long as BLAS, so it skips a column of NaN. Here an infinity stands
 * for BLAS's answer, and survives only if the column is skipped. */
TEST(the_nans_of_a_failed_matrix_are_not_solved_for_again) {
    const blas_view_double A = blas_lower(real_matrix(BLAS_COL_MAJOR, identity_matrix(TYPE_D, 2))),
                           B = real_vector(VECTOR(TYPE_D, NAN, NAN));
    double *const x = place_bytes((double[]){INFINITY, INFINITY}, sizeof(double[2]));
    const tgblas_view a = tgblas_view_of(TGBLAS_TO_REF(A)), b = tgblas_view_of(TGBLAS_TO_REF(B)),
                      to = tgblas_view_of(TGBLAS_TO_REF(blas_vector(x, 2, 1)));
    const tgblas_triangular solve = tgblas_triangular_vector(true, &a, &to);
    tgblas_call call;
    tgblas_start(&call, tgblas_make_caller(gpu, NULL), "fix-up", TGBLAS_D);
    tgblas_fix_up(&call, &solve, &b);
    expect_success(tgblas_end(&call));
    assert_true(isinf(*(const double *)fetch_bytes(x)));
}
