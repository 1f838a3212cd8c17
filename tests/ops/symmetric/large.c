/* syrk and herk with an inner size so long that they go through gemm. */
#include <complex.h>
#include <math.h>

#include "ops/common/large.h"

/* C = 2 A A' + beta C. With beta 0, C starts as NaN. */
static void check_tall_update(blas_ctx *ctx, number_type type, form f, bool hermitian,
                              int32_t beta) {
    const int64_t n = 64, k = 40001;
    describe_form(hermitian ? "herk" : "syrk", type, f);
    const pattern *a = random_pattern(type, n * k),
                  *c = beta ? random_pattern(type, n * n) : constant_pattern(type, n * n, NAN);
    void *const A = place_pattern(0, a, 0), *const C = place_pattern(1, c, 1);
    if (hermitian)
        TYPED(type, ctx,
              blas_mat_herk(ctx, 2, TIGHT(A, f.by_rows, n, k), beta,
                            TRIANGLE(f.lower, TIGHT(C, f.by_rows, n, n))))
    else
        TYPED(type, ctx,
              blas_mat_syrk(ctx, 2, TIGHT(A, f.by_rows, n, k), beta,
                            TRIANGLE(f.lower, TIGHT(C, f.by_rows, n, n))))

    const void *const got = fetch_slot(1);
    for (int64_t e = 0; e < n * n; e++) {
        const int64_t i = f.by_rows ? e / n : e % n, j = f.by_rows ? e % n : e / n;
        exact wanted = element_of(c, e);
        if (f.lower ? i >= j : i <= j)
            wanted = (beta ? beta * wanted : 0) + 2 * slice_dot(row_of(a, f.by_rows, n, i, 0),
                                                                row_of(a, f.by_rows, n, j, 0), k,
                                                                hermitian);
        expect_element(type, got, e, hermitian && i == j ? creall(wanted) : wanted);
    }
}

TEST(a_tall_syrk_leaves_the_other_triangle_alone) {
    FOR_EACH_TYPE(type) {
        check_tall_update(gpu, type, forms[type], false, 3);
        check_tall_update(gpu, type, forms[3 - type], false, 0);
    }
}

TEST(a_tall_herk_leaves_the_other_triangle_alone_and_the_diagonal_real) {
    for (int64_t k = 0; k < COUNT_OF(forms); k++)
        check_tall_update(gpu, k % 3 ? TYPE_Z : TYPE_C, forms[k], true, 3);
}

TEST(a_tall_syrk_works_with_no_room_for_workspace) {
    blas_ctx *const ctx = context_with_limit(1);
    check_tall_update(ctx, TYPE_D, forms[0], false, 3);
    expect_success_on(ctx, blas_check(ctx));
    blas_destroy(ctx);
}
