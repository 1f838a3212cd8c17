/* Which kernels least-squares solves launch. */
#include "ops/common/dispatch.h"
#include "ops/common/launch_counts.h"

TEST(a_small_row_major_lstsq_takes_one_kernel_and_no_workspace) {
    blas_ctx *const ctx = context_with_limit(1);
    const blas_view_float A = blas_transposed(zeros(3, 3, 2)), B = blas_transposed(zeros(3, 3, 2));
    const blas_view_int info = unset_integers(2);
    EXPECT_LAUNCHES(ctx, blas_mat_lstsq(ctx, A, B, info), {"qr", 1});
    blas_destroy(ctx);
}

#ifdef TGBLAS_CUSOLVER
static int64_t solver_launches_to_fit(int64_t m, int64_t n) {
    const int64_t before = launches_of(gpu, "qr");
    expect_success(blas_mat_lstsq(gpu, zeros(m, n, 1), zeros(m, 1, 1), unset_integers(1)));
    return launches_of(gpu, "qr") - before;
}

TEST(the_vendor_solver_takes_a_fit_from_32768_elements) {
    expect_integer(solver_launches_to_fit(1023, 31), 1);
    expect_integer(solver_launches_to_fit(1024, 31), 0);
}
#endif

NO_LOOP_IN_SOLVER(mat_lstsq, o->A, o->y, o->info)
