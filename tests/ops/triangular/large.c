/* trmv on a matrix that takes many thread blocks. */
#include "ops/common/large.h"

static void check_trmv(blas_ctx *ctx, number_type type, form f) {
    const int64_t n = 1501;
    describe_form("trmv", type, f);
    const pattern *a = random_pattern(type, n * n), *u = random_pattern(type, n);
    void *const A = place_pattern(0, a, 1), *const x = place_pattern(1, u, 1);
    TYPED(
        type, ctx,
        blas_mat_trmv(ctx, TRIANGLE(f.lower, TIGHT(A, f.by_rows, n, n)), blas_vector((T *)x, n, 1)))

    const void *const got = fetch_slot(1);
    for (int64_t i = 0; i < n; i++) {
        const int64_t j = f.lower ? 0 : i, length = f.lower ? i + 1 : n - i;
        expect_element(
            type, got, i,
            slice_dot(row_of(a, f.by_rows, n, i, j), (pattern_slice){u, j, 1}, length, false));
    }
}

TEST(a_large_trmv_is_right_for_each_triangle_and_order) {
    FOR_EACH_TYPE(type) {
        for (int64_t k = 0; k < COUNT_OF(forms); k++) check_trmv(gpu, type, forms[k]);
    }
}

TEST(a_large_trmv_works_with_no_room_for_workspace) {
    blas_ctx *const ctx = context_with_limit(1);
    check_trmv(ctx, TYPE_S, forms[0]);
    expect_success_on(ctx, blas_check(ctx));
    blas_destroy(ctx);
}
