/* Rules that hold across operations: a zero alpha and an empty sum hide NaN and infinity, and TF32
 * puts no demand on alignment. */
#include <inttypes.h>
#include <math.h>

#include "support/typed_views.h"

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
