/* Pivot indices that are out of range. */
#include "support/typed_views.h"

TEST(a_pivot_that_names_no_row_fails_and_leaves_all_but_b_alone) {
    const int bad[][2] = {{0, 1}, {3, 2}, {2000000000, 2}, {1, -2000000000}};
    const element identity[] = {1, 0, 0, 1}, around[] = {91, 92, 1, 2, 93, 94};
    for (int64_t i = 0; i < 2 * COUNT_OF(bad); i++) {
        const blas_view(element) whole = placed(around, 6, 1);
        const blas_view_int pivots = blas_vector((int *)place_bytes(bad[i / 2], sizeof *bad), 2, 1);
        const blas_view(element) B = blas_batch(blas_block(whole, 2, 0, 2, 1), 1 + i % 2, 2);
        (void)blas_mat_lu_solve(gpu, placed(identity, 2, 2), pivots, B);
        expect_status(blas_check(gpu), CUBLAS_STATUS_INVALID_VALUE);
        expect_substring(blas_message(gpu), "blas_mat_lu_solve: a pivot index is out of range");
        expect_success(blas_check(gpu));
        for (int64_t e = 0; e < 6; e++)
            if (e < 2 || e >= 2 + 2 * B.count) expect_number(fetched(whole)[e], around[e]);
    }
}
