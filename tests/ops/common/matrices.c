/* Matrix calls in the shapes that leave cuBLAS's own routine. */
#include <complex.h>
#include <math.h>

#include "support/pattern.h"

#define TIGHT(p, by_rows, rows, cols)                                                              \
    ((by_rows) ? blas_row_major((T *)(p), rows, cols, 0) : blas_col_major((T *)(p), rows, cols, 0))
#define TRIANGLE(lower, A) ((lower) ? blas_lower(A) : blas_upper(A))

typedef struct {
    bool by_rows, lower;
} form;

static const form forms[] = {{false, true}, {false, false}, {true, true}, {true, false}};

static void describe_form(const char *routine, number_type type, form f) {
    describe_case("%s in type %c, %s-major, %s", routine, letter_of(type),
                  f.by_rows ? "row" : "column", f.lower ? "lower" : "upper");
}

/* Row i of a tight matrix, from column j on. */
static strand row_of(const pattern *a, bool by_rows, int64_t rows, int64_t i, int64_t j) {
    const int64_t cols = a->n / rows;
    return by_rows ? (strand){a, i * cols + j, 1} : (strand){a, i + j * rows, rows};
}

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
        expect_element(type, got, i,
                       strand_dot(row_of(a, f.by_rows, n, i, j), (strand){u, j, 1}, length, false));
    }
}

TEST(a_large_trmv_is_right_for_each_triangle_and_order) {
    FOR_EACH_TYPE(type) {
        for (int64_t k = 0; k < COUNT_OF(forms); k++) check_trmv(gpu, type, forms[k]);
    }
}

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
            wanted = (beta ? beta * wanted : 0) + 2 * strand_dot(row_of(a, f.by_rows, n, i, 0),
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

typedef struct {
    int64_t m, n, k;
    bool a_by_rows;
    int32_t beta;
} small_shape;

#define BATCH(p, by_rows, rows, cols)                                                              \
    blas_batch(TIGHT(p, by_rows, rows, cols), count, (rows) * (cols))

/* C = 2 A B + beta C, as gemv if B has one column. With beta 0, C starts as NaN. */
static void check_small_products(blas_ctx *ctx, number_type type, small_shape s) {
    const int64_t count = 5003, m = s.m, n = s.n, k = s.k;
    describe_case("type %c, m %" PRId64 ", n %" PRId64 ", k %" PRId64, letter_of(type), m, n, k);
    const pattern *a = random_pattern(type, count * m * k),
                  *b = random_pattern(type, count * k * n),
                  *c = s.beta ? random_pattern(type, count * m * n)
                              : constant_pattern(type, count * m * n, NAN);
    void *const A = place_pattern(0, a, 1), *const B = place_pattern(1, b, 0),
                *const C = place_pattern(2, c, 1);
    if (n == 1)
        TYPED(type, ctx,
              blas_mat_gemv(ctx, 2, BATCH(A, s.a_by_rows, m, k), BATCH(B, false, k, n), s.beta,
                            BATCH(C, false, m, n)))
    else
        TYPED(type, ctx,
              blas_mat_gemm(ctx, 2, BATCH(A, s.a_by_rows, m, k), BATCH(B, false, k, n), s.beta,
                            BATCH(C, false, m, n)))

    /* The matrices repeat, as their elements do. */
    const void *const got = fetch_slot(2);
    for (int64_t e = 0; e < PERIOD * m * n; e++) {
        const int64_t i = e % m, j = e / m % n, item = e / (m * n);
        const strand row = {a, item * m * k + (s.a_by_rows ? i * k : i), s.a_by_rows ? 1 : m},
                     col = {b, (item * n + j) * k, 1};
        const exact wanted =
            2 * strand_dot(row, col, k, false) + (s.beta ? s.beta * element_of(c, e) : 0);
        for (int64_t same = e; same < c->n; same += PERIOD * m * n)
            expect_element(type, got, same, wanted);
    }
}

TEST(every_matrix_in_a_batch_of_small_products_is_right) {
    const small_shape shapes[] = {{3, 3, 3, false, 0},
                                  {4, 4, 4, true, 3},
                                  {16, 16, 16, false, 0},
                                  {5, 7, 2, true, 3},
                                  {6, 1, 9, false, 3}};
    FOR_EACH_TYPE(type) {
        for (int64_t k = 0; k < COUNT_OF(shapes); k++) check_small_products(gpu, type, shapes[k]);
    }
}

TEST(large_matrix_calls_work_with_no_room_for_scratch) {
    blas_ctx *const ctx = context_with_limit(1);
    check_trmv(ctx, TYPE_S, forms[0]);
    check_tall_update(ctx, TYPE_D, forms[0], false, 3);
    check_small_products(ctx, TYPE_S, (small_shape){3, 3, 3, false, 0});
    expect_success_on(ctx, blas_check(ctx));
    blas_destroy(ctx);
}
