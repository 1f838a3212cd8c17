/* Matrices that only their last pivot shows not to be positive definite. */
#include <inttypes.h>
#include <math.h>

#include "support/views.h"

#ifdef TGBLAS_EMULATOR
enum { LARGEST = 128 };
#elif defined(TGBLAS_HOST)
enum { LARGEST = 1024 };
#else
enum { LARGEST = 4096 };
#endif

/* The last row is `last`, but for its diagonal element. */
static void expect_cholesky_to_fail_last(int64_t n, float last, float diagonal) {
    describe_case("size %" PRId64 ", %g and %g", n, (double)last, (double)diagonal);
    blas_array(float) A = {0};
    const blas_view_int info = unset_integers(1);
    expect_success(blas_resize(gpu, &A, n, n));
    expect_success(blas_zero(gpu, &A));
    expect_success(blas_vec_fill(gpu, 4, blas_diag(A)));
    expect_success(blas_vec_fill(gpu, last, blas_block(A, n - 1, 1, 1, 1)));
    expect_success(blas_vec_fill(gpu, diagonal, blas_block(A, n - 1, n - 1, 1, 1)));
    expect_success(blas_mat_cholesky(gpu, blas_lower(A), info));
    expect_success(blas_free(gpu, &A));
    expect_all(info, (int)n);
}

TEST(the_vendor_solver_does_not_hide_a_bad_last_pivot_of_cholesky) {
    const int64_t sizes[] = {128, 1024, 4096};
    for (int64_t i = 0; i < COUNT_OF(sizes) && sizes[i] <= LARGEST; i++) {
        expect_cholesky_to_fail_last(sizes[i], 0, -1);
        expect_cholesky_to_fail_last(sizes[i], 2, 1);
        expect_cholesky_to_fail_last(sizes[i], NAN, 4);
        expect_cholesky_to_fail_last(sizes[i], 0, INFINITY);
    }
}
