/* Values on which cuBLAS or OpenBLAS gives another kind of answer than the mathematics does. */
#include "support/plain.h"

#if ELEMENT_IS_COMPLEX
static element quotient(element x, element y) {
    const blas_view(element) out = filled(1, 1, 7);
    expect_success(blas_vec_div(gpu, filled(1, 1, x), filled(1, 1, y), out));
    return *fetched(out);
}

TEST(complex_division_neither_overflows_nor_underflows_on_the_way) {
    const long double large = ldexpl(1, ilogbl(largest_of(REAL))), small = smallest_of(REAL);
    expect_number(quotient(number_of(large / 2, 0), number_of(large, large)), 0.25L - 0.25L * I);
    expect_number(quotient(number_of(large, large), 1 + I), large);
    expect_number(quotient(number_of(large, large), number_of(large, -large)), I);
    expect_number(quotient(number_of(5 * small, 0), number_of(2 * small, small)), 2 - I);
    expect_number(quotient(1 + I, number_of(INFINITY, INFINITY)), 0);
}

TEST(a_triangular_solve_divides_as_carefully) {
    const long double ends[] = {ldexpl(1, ilogbl(largest_of(REAL))), 4 * smallest_of(REAL)};
    for (int64_t n = 2; n < 200; n += 128)
        for (int32_t way = 0; way < 6; way++) {
            describe_case("n = %" PRId64 ", way %d", n, way);
            const long double size = ends[way % 2];
            element *const host = all_equal(n * n, 0);
            for (int64_t i = 0; i < n; i++)
                host[i * (n + 1)] = number_of(size, way < 4 ? size : -size);
            const blas_view(element) L = blas_lower(placed(host, n, n)),
                                     b = filled(n, 1, number_of(size / 2, 0));
            expect_success(
                way < 2 ? blas_mat_trsm(gpu, CUBLAS_SIDE_LEFT, 1, L, b)
                        : blas_mat_trsv(gpu, way < 4 ? L : blas_adjoint(blas_transposed(L)), b));
            expect_number(fetched(b)[n - 1], 0.25L - 0.25L * I);
        }
}

TEST(a_trsv_with_no_room_for_scratch_divides_as_carefully) {
    enum { N = 70 };
    const long double size = 4 * smallest_of(REAL);
    element *const host = all_equal((int64_t)N * N, 0);
    for (int64_t i = 0; i < N; i++) host[i * (N + 1)] = number_of(size, size);
    const blas_view(element) b = filled(N, 1, number_of(size / 2, 0));
    blas_ctx *const ctx = context_with_limit(1);
    expect_success_on(ctx, blas_mat_trsv(ctx, blas_lower(placed(host, N, N)), b));
    blas_destroy(ctx);
    expect_number(fetched(b)[N - 1], 0.25L - 0.25L * I);
}

TEST(a_real_scalar_leaves_the_parts_of_a_complex_number_apart) {
    const element x = number_of(1, INFINITY), twice = number_of(2, INFINITY);
    for (int64_t n = 3; n < 1 << 21; n = n * 800)
        for (int64_t step = 1; step <= 2; step++) {
            describe_case("n = %" PRId64 ", step %" PRId64, n, step);
            const blas_view(element) a = filled(n, 1, x), b = filled(n, 1, 1), c = filled(n, 1, 1);
            const blas_view(element) u = blas_slice(a, 0, n / step, step),
                                     v = blas_slice(b, 0, n / step, step);
            expect_success(blas_vec_axpy(gpu, 3, u, v));
            expect_number(*fetched(b), number_of(4, INFINITY));
            expect_success(blas_vec_scal(gpu, 2, u));
            expect_number(*fetched(a), twice);
            expect_success(blas_vec_rot(gpu, u, blas_slice(c, 0, n / step, step), 2, 3));
            expect_number(*fetched(a), number_of(7, INFINITY));
            expect_number(*fetched(c), number_of(-4, -INFINITY));
        }

    describe_case("geam, and a vector of reals");
    const blas_view(element) A = filled(2, 2, x), C = filled(2, 2, 0);
    expect_success(blas_mat_geam(gpu, 2, blas_transposed(A), 3, filled(2, 2, 1), C));
    expect_number(fetched(C)[1], number_of(5, INFINITY));
    const real two[] = {2, 2, 2, 2};
    expect_success(blas_vec_mul(
        gpu, blas_flat(A), blas_vector((real *)place_bytes(two, sizeof two), 4, 1), blas_flat(C)));
    expect_number(fetched(C)[3], twice);
}
#endif

/* C starts as ones, and its lower triangle must become `wanted`. */
#define EXPECT_SCALED(wanted, call)                                                                \
    do {                                                                                           \
        const blas_view(element) C = filled(n, n, 1), y = blas_col(C, 0);                          \
        describe_case("n = %" PRId64 ", k = %" PRId64, n, k);                                      \
        (void)y;                                                                                   \
        expect_success(call);                                                                      \
        expect_number(fetched(C)[n - 1], wanted);                                                  \
    } while (0)

TEST(what_a_zero_alpha_multiplies_is_not_read) {
    const cublasSideMode_t left = CUBLAS_SIDE_LEFT, right = CUBLAS_SIDE_RIGHT;
    for (int64_t n = 3, k = 1023; n < 200; n += 97, k++) {
        const blas_view(element) S = filled(n, n, NAN), W = filled(n, k, NAN), x = blas_col(S, 0);
        EXPECT_SCALED(2, blas_mat_gemm(gpu, 0, W, blas_transposed(W), 2, C));
        EXPECT_SCALED(2, blas_mat_gemv(gpu, 0, S, x, 2, y));
        EXPECT_SCALED(2, blas_mat_symv(gpu, 0, S, x, 2, y));
        EXPECT_SCALED(2, blas_mat_hemv(gpu, 0, S, x, 2, y));
        EXPECT_SCALED(2, blas_mat_symm(gpu, left, 0, S, S, 2, C));
        EXPECT_SCALED(2, blas_mat_hemm(gpu, right, 0, S, S, 2, C));
        EXPECT_SCALED(2, blas_mat_syrk(gpu, 0, W, 2, C));
        EXPECT_SCALED(2, blas_mat_herk(gpu, 0, W, 2, C));
        EXPECT_SCALED(2, blas_mat_syr2k(gpu, 0, W, W, 2, C));
        EXPECT_SCALED(2, blas_mat_her2k(gpu, 0, W, W, 2, C));
        EXPECT_SCALED(2, blas_mat_geam(gpu, 0, S, 2, C, C));
        EXPECT_SCALED(2, blas_mat_geam(gpu, 2, C, 0, S, C));
        EXPECT_SCALED(0, blas_mat_geam(gpu, 0, S, 0, S, C));
        EXPECT_SCALED(0, blas_mat_trmm(gpu, left, 0, blas_lower(S), C));
        EXPECT_SCALED(0, blas_mat_trsm(gpu, right, 0, blas_upper(S), C));
        EXPECT_SCALED(0, blas_mat_trmm(gpu, left, filled(1, 1, 0), blas_lower(S), C));
        EXPECT_SCALED(0, blas_mat_trsm(gpu, left, filled(1, 1, 0), blas_lower(S), C));
        EXPECT_SCALED(1, blas_mat_ger(gpu, 0, x, x, C));
        EXPECT_SCALED(1, blas_mat_syr(gpu, 0, x, C));
        EXPECT_SCALED(1, blas_mat_her2(gpu, 0, x, x, C));
        EXPECT_SCALED(1, blas_vec_axpy(gpu, 0, x, y));
    }
}

TEST(a_product_of_no_terms_is_zero_whatever_alpha_is) {
    const int64_t n = 3, k = 0;
    const blas_view(element) W = blas_block(filled(n, 1, 1), 0, 0, n, k);
    EXPECT_SCALED(2, blas_mat_gemm(gpu, INFINITY, W, blas_transposed(W), 2, C));
    EXPECT_SCALED(2, blas_mat_syrk(gpu, INFINITY, W, 2, C));
    EXPECT_SCALED(2, blas_mat_syr2k(gpu, INFINITY, W, W, 2, C));
}

/* A lower triangle of ones makes running sums, and its inverse differences. */
static void expect_only_the_last_is_infinite(const element *got, int64_t n, bool solve) {
    for (int64_t i = 0; i < n - 1; i++) expect_number(got[i], solve ? i == 0 : i + 1);
    if (ELEMENT_IS_COMPLEX)
        assert_false(isfinite(creall(got[n - 1])));
    else
        expect_number(got[n - 1], INFINITY);
}

TEST(an_infinity_is_not_multiplied_by_the_other_triangle) {
    const int64_t sizes[] = {2, 33, 128, 129, 191, 700};
    for (int64_t i = 0; i < 2 * COUNT_OF(sizes); i++) {
        const int64_t n = sizes[i / 2];
        const bool solve = i % 2;
        const blas_view(element) L = blas_lower(filled(n, n, 1));
        element *const host = all_equal(3 * n, 1);
        host[n - 1] = host[3 * n - 1] = INFINITY;

        describe_case("n = %" PRId64 ", %s", n, solve ? "trsv" : "trmv");
        const blas_view(element) x = placed(host, n, 1), B = placed(host, n, 3),
                                 rows = placed(host, n, 3);
        expect_success(solve ? blas_mat_trsv(gpu, L, x) : blas_mat_trmv(gpu, L, x));
        expect_only_the_last_is_infinite(fetched(x), n, solve);

        describe_case("n = %" PRId64 ", %s", n, solve ? "trsm" : "trmm");
        expect_success(solve ? blas_mat_trsm(gpu, CUBLAS_SIDE_LEFT, 1, L, B)
                             : blas_mat_trmm(gpu, CUBLAS_SIDE_LEFT, 1, L, B));
        expect_only_the_last_is_infinite(fetched(B) + 2 * n, n, solve);
        expect_number(fetched(B)[2 * n - 1], solve ? 0 : n);

        describe_case("n = %" PRId64 ", %s from the right", n, solve ? "trsm" : "trmm");
        const blas_view(element) U = blas_transposed(L), R = blas_transposed(rows);
        expect_success(solve ? blas_mat_trsm(gpu, CUBLAS_SIDE_RIGHT, 1, U, R)
                             : blas_mat_trmm(gpu, CUBLAS_SIDE_RIGHT, 1, U, R));
        expect_only_the_last_is_infinite(fetched(rows), n, solve);
    }
}

/* So many that each team of threads takes several, and the last team fewer. */
TEST(a_small_triangle_takes_many_columns) {
    enum { N = 17, COLUMNS = 4301 };
    const blas_view(element) B = filled(N, COLUMNS, 1);
    expect_success(blas_mat_trmm(gpu, CUBLAS_SIDE_LEFT, 2, blas_lower(filled(N, N, 1)), B));
    const element *const got = fetched(B);
    for (int64_t i = 0; i < (int64_t)N * COLUMNS; i++) expect_number(got[i], 2 * (1 + i % N));
}

TEST(a_triangle_with_no_room_for_scratch_gives_the_same_answers) {
    enum { N = 150 };
    blas_ctx *const ctx =
        blas_create(&(blas_options){.stream = blas_stream(gpu), .memory_limit = 1});
    const blas_view(element) L = blas_lower(filled(N, N, 1));
    element *const host = all_equal(N, 1);
    host[N - 1] = INFINITY;
    const blas_view(element) x = placed(host, N, 1), y = placed(host, N, 1), z = placed(host, N, 1);
    expect_success_on(ctx, blas_mat_trmv(ctx, L, x) |
                               blas_mat_trmm(ctx, CUBLAS_SIDE_LEFT, 1, L, y) |
                               blas_mat_trsm(ctx, CUBLAS_SIDE_LEFT, 1, L, z));
    blas_destroy(ctx);
    expect_only_the_last_is_infinite(fetched(x), N, false);
    expect_only_the_last_is_infinite(fetched(y), N, false);
    expect_only_the_last_is_infinite(fetched(z), N, true);
}

TEST(a_zero_in_an_update_still_multiplies_nan) {
    const element host[] = {0, NAN};
    for (int32_t two = 0; two < 2; two++) {
        const blas_view(element) x = placed(host, 2, 1), A = filled(2, 2, 1);
        expect_success(two ? blas_mat_her2(gpu, 1, x, x, A) : blas_mat_her(gpu, 1, x, A));
        assert_true(isnan(creall(fetched(A)[1])));
    }
}

TEST(iamax_and_iamin_pass_over_a_leading_nan) {
    for (int64_t n = 4095; n <= 4096; n++) {
        element *const host = all_equal(n, 0);
        host[0] = NAN;
        int64_t largest = -2, smallest = -2;
        expect_success(blas_vec_iamax(gpu, placed(host, n, 1), &largest));
        expect_success(blas_vec_iamin(gpu, placed(host, n, 1), &smallest));
        expect_integer(largest, 1);
        expect_integer(smallest, 1);
    }
}

TEST(a_copy_a_fill_and_a_product_keep_the_sign_of_zero) {
    const blas_view(element) x = filled(2, 1, 1), y = filled(2, 1, 1);
    expect_success(blas_vec_fill(gpu, -0.0, x));
    expect_success(blas_vec_copy(gpu, blas_reversed(x), y));
    expect_success(blas_vec_scal(gpu, 2, y));
    assert_true(signbit(creall(*fetched(y))));
}

#ifdef ELEMENT_S
/* In float it is infinite. */
TEST(a_scalar_by_value_is_rounded_to_the_operands_precision_on_every_path) {
    const blas_view(element) x = filled(2, 1, 0x1p-20F), y = filled(2, 1, 0), z = filled(2, 1, 0);
    expect_success(blas_vec_axpy(gpu, 0x1p130, x, y));
    expect_success(
        blas_mat_geam(gpu, 0x1p130, blas_rows(x), filled(2, 1, 1), blas_rows(z), blas_rows(z)));
    expect_number(*fetched(y), INFINITY);
    expect_number(*fetched(z), INFINITY);
}

TEST(a_16_bit_fill_rounds_once) {
    const uint16_t zeros[2] = {0};
    void *const p = place_bytes(zeros, sizeof zeros);
    expect_success(blas_vec_fill(gpu, 1 + 0x1p-11 + 0x1p-30, blas_vector((blas_half *)p, 1, 1)));
    expect_success(blas_vec_fill(gpu, 1 + 0x1p-8 + 0x1p-30, blas_vector((blas_bf16 *)p + 1, 1, 1)));
    const uint16_t *const bits = fetch_bytes(p);
    expect_integer(bits[0], 0x3c01);
    expect_integer(bits[1], 0x3f81);
}
#endif

/* A is the identity, in blocks that start one row down. */
TEST(batched_solves_take_any_alignment_under_tf32) {
    enum { N = 256, LD = N + 4, COUNT = 3, SIZE = LD * N };
    blas_ctx *const ctx =
        blas_create(&(blas_options){.stream = blas_stream(gpu), .precision = BLAS_PRECISION_TF32});
    element *const host = all_equal((int64_t)COUNT * SIZE, 0);
    for (int64_t j = 0; j < (int64_t)COUNT * N; j++) host[1 + j % N + j * LD] = 1;
    const blas_view(element) whole = filled(LD, (int64_t)COUNT * N, 3);
    const blas_view(element) A =
        blas_batch(blas_block(placed(host, LD, (int64_t)COUNT * N), 1, 0, N, N), COUNT, SIZE),
                             B = blas_batch(blas_block(whole, 1, 0, N, N), COUNT, SIZE);
    const blas_view_int pivots = unset_integers((int64_t)COUNT * N), info = unset_integers(COUNT);
    expect_success_on(ctx, blas_mat_trsm(ctx, CUBLAS_SIDE_LEFT, 2, blas_lower(A), B));
    expect_success_on(ctx, blas_mat_lu(ctx, A, pivots, info));
    expect_success_on(ctx, blas_mat_lu_solve(ctx, A, pivots, B));
    expect_success_on(ctx, blas_mat_lstsq(ctx, A, B, info));
    expect_success_on(ctx, blas_check(ctx));
    expect_number(fetched(whole)[COUNT * SIZE - 4], 6);
    expect_success_on(ctx, blas_mat_inverse(ctx, A, B, info));
    expect_number(fetched(whole)[COUNT * SIZE - 4], 1);
    blas_destroy(ctx);
}

TEST(a_pivot_that_names_no_row_fails_and_leaves_all_but_b_alone) {
    const int bad[][2] = {{0, 1}, {3, 2}, {2000000000, 2}, {1, -2000000000}};
    const element identity[] = {1, 0, 0, 1}, around[] = {91, 92, 1, 2, 93, 94};
    for (int64_t i = 0; i < 2 * COUNT_OF(bad); i++) {
        const blas_view(element) whole = placed(around, 6, 1);
        const blas_view_int pivots = blas_vector((int *)place_bytes(bad[i / 2], sizeof *bad), 2, 1);
        const blas_view(element) B = blas_batch(blas_block(whole, 2, 0, 2, 1), 1 + i % 2, 2);
        (void)blas_mat_lu_solve(gpu, placed(identity, 2, 2), pivots, B);
        expect_status(blas_check(gpu), CUBLAS_STATUS_INVALID_VALUE);
        expect_substring(blas_message(gpu), "blas_mat_lu_solve: a pivot names no row");
        expect_success(blas_check(gpu));
        for (int64_t e = 0; e < 6; e++)
            if (e < 2 || e >= 2 + 2 * B.count) expect_number(fetched(whole)[e], around[e]);
    }
}
