/* Pivot indices that are out of range, and solves with the factors of a singular matrix. */
#include <inttypes.h>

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

/* On a GPU, these sizes take the fused path and the unfused one. */
static const int64_t sizes[] = {2, 65};

static blas_view(element) diagonal_of(int64_t n, element last) {
    element *const a = all_equal(n * n, 0);
    for (int64_t j = 0; j < n; j++) a[j * n + j] = j < n - 1 ? 1 : last;
    return placed(a, n, n);
}

/* No exchanges, unless `last` makes one. */
static blas_view_int pivots_of(int64_t n, int last) {
    int *const host = test_memory((size_t)n * sizeof *host);
    for (int64_t i = 0; i < n; i++) host[i] = i < n - 1 ? (int)i + 1 : last;
    return blas_vector((int *)place_bytes(host, (size_t)n * sizeof *host), n, 1);
}

TEST(a_pivot_that_names_no_row_fails_a_transposed_solve) {
    for (int64_t i = 0; i < COUNT_OF(sizes); i++) {
        const int64_t n = sizes[i];
        describe_case("size %" PRId64, n);
        const blas_view(element) B = filled(n, 1, 1);
        (void)blas_mat_lu_solve_op(gpu, CUBLAS_OP_T, diagonal_of(n, 1), pivots_of(n, (int)n + 1),
                                   B);
        expect_status(blas_check(gpu), CUBLAS_STATUS_INVALID_VALUE);
        expect_substring(blas_message(gpu), "blas_mat_lu_solve_op: a pivot index is out of range");
        expect_number(fetched(B)[n - 1], 1);
    }
}

TEST(a_transposed_solve_with_a_zero_pivot_is_all_nan) {
    for (int64_t i = 0; i < COUNT_OF(sizes); i++) {
        const int64_t n = sizes[i];
        describe_case("size %" PRId64, n);
        const blas_view(element) B = filled(n, 1, 1);
        expect_success(
            blas_mat_lu_solve_op(gpu, CUBLAS_OP_T, diagonal_of(n, 0), pivots_of(n, (int)n), B));
        const element *const x = fetched(B);
        for (int64_t row = 0; row < n; row++) expect_number(x[row], number_of(NAN, NAN));
    }
}
