/* What the solver kernel and its steps get wrong if they are done the plain way. */
#include <tgblas/ops/lu/kernel_column_guard.h>

#include "support/views.h"

/* An intercept beside a constant: summed term by term, the rounding errors all lean one way. */
TEST(lstsq_finds_that_two_long_constant_columns_are_dependent) {
    enum { M = 1000 };
    const float constants[] = {0.484919459f, 0.952229738f};
    for (int64_t i = 0; i < COUNT_OF(constants); i++) {
        float *const a = test_memory(sizeof(float[2][M]));
        for (int64_t row = 0; row < M; row++) a[row] = 1, a[M + row] = constants[i];
        float *const A = place_bytes(a, sizeof(float[2][M])), *const b =
                                                                  place_bytes(a, sizeof(float[M]));
        const blas_view_int info = unset_integers(1);
        expect_success(blas_mat_lstsq(gpu, blas_col_major(A, M, 2, 0), blas_vector(b, M, 1), info));
        expect_integer(fetch_integers(info)[0], 2);
    }
}

/* The reduction tree has four levels here, and each adds its own rounding errors. */
TEST(the_tiled_qr_finds_that_two_very_long_constant_columns_are_dependent) {
    enum { M = 4000000 };
    blas_array(float) A = {0};
    expect_success(blas_resize(gpu, &A, M, 2));
    expect_success(blas_vec_fill(gpu, 0.7f, blas_col(A, 0)));
    expect_success(blas_vec_fill(gpu, 0.3f, blas_col(A, 1)));
    blas_array(float) R = {0};
    expect_success(blas_resize(gpu, &R, 2, 2));
    expect_success(blas_mat_qr(gpu, A, NULL, R));
    float r[2];
    expect_success(blas_get(gpu, blas_col(R, 1), blas_vector(r, 2, 1)));
    expect_success(blas_free(gpu, &R));
    expect_success(blas_free(gpu, &A));
    assert_true(fabsf(r[1]) <= 256 * 0x1p-24f * fabsf(r[0]));
}

/* Each matrix has its ones on the other diagonal. */
TEST(a_batch_of_column_major_lus_needs_no_room_for_a_copy) {
    enum { N = 66, COUNT = 4 };
    float *const a = test_memory(sizeof(float[COUNT][N][N]));
    for (int64_t j = 0; j < (int64_t)COUNT * N; j++) a[j * N + N - 1 - j % N] = 1;
    float *const A = place_bytes(a, sizeof(float[COUNT][N][N]));
    const blas_view_int pivots = unset_integers((int64_t)COUNT * N), info = unset_integers(COUNT);
    blas_ctx *const ctx = context_with_limit(1024);
    expect_success_on(
        ctx, blas_mat_lu(ctx, blas_batch(blas_col_major(A, N, N, 0), COUNT, (int64_t)N * N), pivots,
                         info));
    blas_destroy(ctx);
    const float *const factors = fetch_bytes(A);
    for (int64_t e = 0; e < (int64_t)COUNT * N * N; e++)
        assert_true(factors[e] == (e % N == e / N % N));
    expect_integer(fetch_integers(pivots)[0], N);
    expect_integer(fetch_integers(info)[COUNT - 1], 0);
}

/* The limit holds a copy of A, but not one of the inverses too. */
TEST(a_batch_of_column_major_inverses_needs_no_room_for_a_copy) {
    enum { N = 66, COUNT = 4, SIZE = N * N };
    float *const a = test_memory(sizeof(float[COUNT][SIZE]));
    float *const out = place_bytes(a, sizeof(float[COUNT][SIZE]));
    for (int64_t j = 0; j < (int64_t)COUNT * N; j++) a[j * N + (j + 1) % N] = 2;
    const float *const A = place_bytes(a, sizeof(float[COUNT][SIZE]));
    blas_ctx *const ctx = context_with_limit(sizeof(float[COUNT + 2][SIZE]));
    expect_success_on(ctx,
                      blas_mat_inverse(ctx, blas_batch(blas_col_major(A, N, N, 0), COUNT, SIZE),
                                       blas_batch(blas_col_major(out, N, N, 0), COUNT, SIZE),
                                       unset_integers(COUNT)));
    blas_destroy(ctx);
    const float *const inverses = fetch_bytes(out);
    for (int64_t e = 0; e < (int64_t)COUNT * SIZE; e++)
        assert_true(inverses[e] == ((e + 1) % N == e / N % N ? 0.5f : 0));
}

/* No factoring happens between the two runs, but the entry goes, as it may in cuSOLVER. The array's
 * last row is padding, and all NaN. */
static void expect_nan_on_the_diagonal_after(cuComplex entry) {
    enum { N = 300, LD = N + 1, ROW = 290, COLUMN = 7 };
    const size_t bytes = sizeof(cuComplex[N][LD]);
    cuComplex(*const a)[LD] = test_memory(bytes);
    for (int64_t j = 0; j < N; j++) a[j][N].x = NAN;
    a[0][0] = make_cuComplex(1e30f, 0);
    const tgblas_operand matrix = {
        .data = place_bytes(a, bytes), .stride = {1, LD}, .type = TGBLAS_C};
    tgblas_solver_desc factors = {.a = matrix, .b = matrix, .m = N, .n = N}, given = factors;
    a[COLUMN][ROW] = entry;
    given.a.data = place_bytes(a, bytes);
    a[COLUMN][ROW] = make_cuComplex(0, 0);
    int *const classes = unset_integers(N).data;
    expect_success(tgblas_launch_column_guard(&gpu->device, &given, classes, false));
    expect_success(tgblas_launch_column_guard(&gpu->device, &factors, classes, true));

    const cuComplex *const after = fetch_bytes(factors.a.data);
    for (int64_t j = 0; j < N; j++)
        for (int64_t i = 0; i < N; i++)
            assert_true(i == j && j == COLUMN
                            ? isnan(after[i + j * LD].x)
                            : after[i + j * LD].x == a[j][i].x && after[i + j * LD].y == 0);
}

TEST(a_nan_or_an_infinity_in_a_column_puts_a_nan_on_its_diagonal) {
    expect_nan_on_the_diagonal_after(make_cuComplex(0, NAN));
    expect_nan_on_the_diagonal_after(make_cuComplex(-INFINITY, 0));
}
