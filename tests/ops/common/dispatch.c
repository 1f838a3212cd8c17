/* Which route a call takes, on each side of each threshold in routes.h. The property tests judge
 * the answers. */
#include "support/launches.h"
#include "support/views.h"

typedef struct {
    const char *kernel;
    int64_t launches;
} route;

/* The call launches these kernels so many times, and no other. */
#define EXPECT_ROUTE(ctx, call, ...)                                                               \
    do {                                                                                           \
        route wanted[] = {__VA_ARGS__, {NULL, 0}};                                                 \
        add_launches_so_far(ctx, wanted);                                                          \
        expect_success_on(ctx, call);                                                              \
        expect_launches(HERE, ctx, wanted);                                                        \
    } while (0)
#define EXPECT_CUBLAS(call) EXPECT_ROUTE(gpu, call, {"map", 0})
#define EXPECT_KERNEL(name, call) EXPECT_ROUTE(gpu, call, {name, 1})

/* The last route, which has no name, stands for the total. */
static void add_launches_so_far(const blas_ctx *ctx, route *wanted) {
    int64_t total = 0;
    for (; wanted->kernel; wanted++) {
        total += wanted->launches;
        wanted->launches += launches_of(ctx, wanted->kernel);
    }
    wanted->launches = total + launches_of(ctx, NULL);
}

static void expect_launches(source_line where, blas_ctx *ctx, const route *wanted) {
    if (!tgblas_is_recording(ctx)) expect_success_on_at(where, ctx, blas_check(ctx));
    do {
        const int64_t extra = launches_of(ctx, wanted->kernel) - wanted->launches;
        if (extra)
            fail_at(where, "%+" PRId64 " launch(es) of %s", extra,
                    wanted->kernel ? wanted->kernel : "any kernel");
    } while (wanted++->kernel);
}

static blas_view_float zeros(int64_t rows, int64_t cols, int64_t count) {
    const size_t bytes = (size_t)(rows * cols * count) * sizeof(float);
    float *const p = place_bytes(test_memory(bytes), bytes);
    return blas_batch(blas_col_major(p, rows, cols, 0), count, rows * cols);
}

#define FIRST(x, n) blas_slice(x, 0, n, 1)

TEST(scal_and_copy_take_the_kernel_from_4_mib_and_on_batches) {
    const int64_t n = 1 << 20;
    const blas_view_float x = zeros(n, 1, 1), y = zeros(n, 1, 1);
    EXPECT_CUBLAS(blas_vec_scal(gpu, 2, FIRST(x, n - 1)));
    EXPECT_CUBLAS(blas_vec_copy(gpu, FIRST(x, n - 1), FIRST(y, n - 1)));
    EXPECT_KERNEL("map", blas_vec_scal(gpu, 2, x));
    EXPECT_KERNEL("map", blas_vec_copy(gpu, x, y));
    EXPECT_KERNEL("map", blas_vec_scal(gpu, 2, zeros(3, 1, 2)));
    EXPECT_KERNEL("map", blas_mat_copy(gpu, zeros(2, 2, 1), zeros(2, 2, 1)));
}

TEST(mul_div_and_fill_always_take_the_kernel_and_one_axpy_never) {
    const blas_view_float x = zeros(3, 1, 1), y = zeros(3, 1, 1);
    EXPECT_KERNEL("map", blas_vec_fill(gpu, 2, x));
    EXPECT_KERNEL("map", blas_vec_mul(gpu, x, y, y));
    EXPECT_KERNEL("map", blas_vec_div(gpu, y, x, y));
    EXPECT_CUBLAS(blas_vec_axpy(gpu, 2, x, y));
}

TEST(reductions_take_the_kernel_except_one_dot) {
    const blas_view_float x = zeros(4096, 1, 1);
    const blas_view_int64 on_device = blas_vector((int64_t *)place_bytes(&(int64_t){0}, 8), 1, 1);
    float result = 0;
    int64_t index = 0;
    EXPECT_KERNEL("reduce", blas_vec_sum(gpu, FIRST(x, 3), &result));
    EXPECT_KERNEL("reduce", blas_vec_asum(gpu, FIRST(x, 3), &result));
    EXPECT_KERNEL("reduce", blas_vec_nrm2(gpu, FIRST(x, 3), &result));
    EXPECT_CUBLAS(blas_vec_dot(gpu, x, x, &result));
    EXPECT_KERNEL("reduce", blas_vec_iamax(gpu, FIRST(x, 3), &index));
    EXPECT_KERNEL("reduce", blas_vec_iamin(gpu, FIRST(x, 3), on_device));
}

TEST(trmv_takes_the_kernel_and_copies_x_past_128_rows) {
    EXPECT_KERNEL("trmv", blas_mat_trmv(gpu, blas_lower(zeros(128, 128, 2)), zeros(128, 1, 2)));
    EXPECT_ROUTE(gpu, blas_mat_trmv(gpu, blas_lower(zeros(129, 129, 2)), zeros(129, 1, 2)),
                 {"map", 1}, {"trmv", 1});
}

static cublasStatus_t square_products(blas_ctx *ctx, int64_t n, int64_t count) {
    return blas_mat_gemm(ctx, 1, zeros(n, n, count), zeros(n, n, count), 0, zeros(n, n, count));
}

TEST(batches_of_products_take_a_kernel_up_to_16_and_from_256_one_for_their_shape_up_to_32) {
    EXPECT_CUBLAS(square_products(gpu, 16, 1));
    EXPECT_CUBLAS(square_products(gpu, 17, 255));
    EXPECT_CUBLAS(square_products(gpu, 33, 256));
    EXPECT_KERNEL("generic gemm", square_products(gpu, 16, 2));
    EXPECT_KERNEL("generic gemm", square_products(gpu, 16, 255));
    EXPECT_KERNEL("small gemm", square_products(gpu, 32, 256));
}

static cublasStatus_t rank_k(int64_t n, int64_t k, int64_t count) {
    return blas_mat_syrk(gpu, 1, zeros(n, k, count), 0, blas_lower(zeros(n, n, count)));
}

/* The kernel takes the triangle out of gemm's square. */
TEST(syrk_goes_through_gemm_from_1024_columns_or_4_matrices) {
    EXPECT_CUBLAS(rank_k(4, 1023, 1));
    EXPECT_CUBLAS(rank_k(33, 2, 3));
    EXPECT_KERNEL("generic gemm", rank_k(4, 1024, 1));
    EXPECT_KERNEL("generic gemm", rank_k(33, 2, 4));
}

TEST(syrk_takes_a_kernel_up_to_16_for_two_matrices_32_for_more_and_64_for_256) {
    EXPECT_KERNEL("generic gemm", rank_k(16, 2, 2));
    EXPECT_CUBLAS(rank_k(17, 2, 2));
    EXPECT_KERNEL("generic gemm", rank_k(32, 2, 3));
    EXPECT_KERNEL("small gemm", rank_k(64, 2, 256));
    EXPECT_KERNEL("generic gemm", rank_k(65, 2, 256));
}

static cublasStatus_t unmarked_rank_k(int64_t n, int64_t count) {
    return blas_mat_syrk(gpu, 1, zeros(n, 2, count), 0, zeros(n, n, count));
}

TEST(an_unmarked_output_is_mirrored_by_a_copy_after_cublas_or_past_64_rows) {
    EXPECT_KERNEL("generic gemm", unmarked_rank_k(16, 1));
    EXPECT_KERNEL("map", unmarked_rank_k(17, 1));
    EXPECT_KERNEL("small gemm", unmarked_rank_k(4, 256));
    EXPECT_KERNEL("generic gemm", unmarked_rank_k(64, 4));
    EXPECT_ROUTE(gpu, unmarked_rank_k(65, 4), {"generic gemm", 1}, {"map", 1});
}

TEST(a_product_with_two_small_sizes_takes_a_kernel_from_a_length_of_65536) {
    const int64_t n = 65536;
    const blas_view_float A = zeros(n + 1, 2, 1), x = zeros(2, 1, 1), y = zeros(n + 1, 1, 1);
    const blas_view_float shorter = blas_block(A, 0, 0, n - 1, 2), even = blas_block(A, 0, 0, n, 2);
    EXPECT_CUBLAS(blas_mat_gemv(gpu, 1, shorter, x, 0, FIRST(y, n - 1)));
    EXPECT_CUBLAS(blas_mat_gemv(gpu, 1, blas_transposed(shorter), FIRST(y, n - 1), 0, x));
    EXPECT_KERNEL("small gemm", blas_mat_gemv(gpu, 1, even, x, 0, FIRST(y, n)));
    EXPECT_ROUTE(gpu, blas_mat_gemv(gpu, 1, A, x, 0, y), {"small gemm", 1}, {"generic gemm", 1});
    EXPECT_ROUTE(gpu, blas_mat_gemv(gpu, 1, blas_transposed(even), FIRST(y, n), 0, x),
                 {"split-K gemm", 1}, {"reduce", 1}, {"generic gemm", 1});
}

/* As in GMRES, which takes one more column at each step. */
TEST(a_tall_product_with_one_more_column_seldom_compiles_again) {
    const int64_t n = 65536;
    const blas_view_float V = zeros(n, 6, 1), h = zeros(6, 1, 1), w = zeros(n, 1, 1);
    int64_t compiled[2] = {0, 0};
    for (int64_t cols = 5; cols <= 6; cols++) {
        const blas_view_float part = blas_block(V, 0, 0, n, cols);
        expect_success(blas_mat_gemv(gpu, 1, blas_transposed(part), w, 0, FIRST(h, cols)));
        expect_success(blas_mat_gemv(gpu, -1, part, FIRST(h, cols), 1, w));
        compiled[cols - 5] = kernels_in(gpu);
    }
    expect_integer(compiled[1], compiled[0]);
}

static blas_view_cdouble tall_zeros(int64_t rows, int64_t cols) {
    return blas_col_major((cuDoubleComplex *)(void *)zeros(4 * rows, cols, 1).data, rows, cols, 0);
}

static cublasStatus_t expect_routes_of_long_sums(blas_ctx *ctx, void *operands) {
    const blas_view_cdouble A = ((blas_view_cdouble *)operands)[0],
                            C = ((blas_view_cdouble *)operands)[1];
    EXPECT_CUBLAS(blas_mat_gemm(ctx, 1, blas_adjoint(A), A, 0, C));
    EXPECT_ROUTE(ctx, blas_mat_gemm(ctx, 1, blas_adjoint(A), A, 0, blas_transposed(C)),
                 {"split-K gemm", 1}, {"reduce", 1}, {"generic gemm", 1});
    return CUBLAS_STATUS_SUCCESS;
}

TEST(long_sums_of_more_than_24_columns_of_z_go_to_cublas_unless_it_needs_a_copy) {
    blas_view_cdouble operands[] = {tall_zeros(65536, 25), tall_zeros(25, 25)};
#ifdef TESTS_ON_CPU_H /* Running them would take seconds. */
    blas_graph *graph = NULL;
    expect_success(blas_record(gpu, &graph, expect_routes_of_long_sums, operands));
    expect_success(blas_graph_free(gpu, graph));
#else
    (void)expect_routes_of_long_sums(gpu, operands);
#endif
}

TEST(a_batch_has_deep_sums_from_1024_terms_and_65536_in_all) {
    EXPECT_CUBLAS(blas_mat_gemm(gpu, 1, zeros(2, 1024, 63), zeros(1024, 2, 1), 0, zeros(2, 2, 63)));
    EXPECT_ROUTE(gpu,
                 blas_mat_gemm(gpu, 1, zeros(2, 1024, 64), zeros(1024, 2, 1), 0, zeros(2, 2, 64)),
                 {"split-K gemm", 1}, {"reduce", 1}, {"generic gemm", 1});
}

TEST(many_float_products_up_to_16_have_deep_sums_from_256_terms_in_one_part) {
    EXPECT_CUBLAS(blas_mat_gemm(gpu, 1, zeros(2, 255, 300), zeros(255, 2, 1), 0, zeros(2, 2, 300)));
    EXPECT_ROUTE(gpu,
                 blas_mat_gemm(gpu, 1, zeros(2, 256, 300), zeros(256, 2, 1), 0, zeros(2, 2, 300)),
                 {"split-K gemm", 1}, {"generic gemm", 1});
}

static cublasStatus_t expect_parts_of_long_sums(blas_ctx *ctx, void *operands) {
    const blas_view_float x = ((blas_view_float *)operands)[0],
                          y = ((blas_view_float *)operands)[1], shorter = FIRST(x, 65536);
    EXPECT_ROUTE(ctx, blas_mat_gemv(ctx, 1, blas_transposed(shorter), shorter, 0, y),
                 {"split-K gemm", 1}, {"generic gemm", 1});
    EXPECT_ROUTE(ctx, blas_mat_gemv(ctx, 1, blas_transposed(x), x, 0, y), {"split-K gemm", 1},
                 {"reduce", 1}, {"generic gemm", 1});
    return CUBLAS_STATUS_SUCCESS;
}

/* On the CPU, running them would take seconds, so they are only recorded. */
TEST(a_float_sum_is_split_past_65536_terms_even_in_a_batch_that_fills_the_gpu) {
    blas_view_float operands[] = {zeros(65537, 1, 1), zeros(1, 1, 528)};
    blas_graph *graph = NULL;
    expect_success(blas_record(gpu, &graph, expect_parts_of_long_sums, operands));
    expect_success(blas_graph_free(gpu, graph));
}

static cublasStatus_t symmetric_vectors(int64_t n, int64_t count) {
    return blas_mat_symv(gpu, 1, zeros(n, n, count), zeros(n, 1, count), 0, zeros(n, 1, count));
}

TEST(the_band_kernel_takes_bands_and_batches_of_symv_with_under_32_rows_for_each_matrix) {
    EXPECT_KERNEL("band gemv", blas_mat_gemv(gpu, 1, blas_banded(zeros(3, 5, 1), 5, 1, 1),
                                             zeros(5, 1, 1), 0, zeros(5, 1, 1)));
    EXPECT_KERNEL("band gemv", symmetric_vectors(63, 2));
    EXPECT_CUBLAS(symmetric_vectors(64, 2));
}

TEST(a_batch_of_trsv_takes_the_kernel_with_32_rows_for_each_matrix) {
    EXPECT_KERNEL("triangle",
                  blas_mat_trsv(gpu, blas_unit(blas_lower(zeros(96, 96, 1))), zeros(96, 1, 3)));
    EXPECT_CUBLAS(blas_mat_trsv(gpu, blas_unit(blas_lower(zeros(97, 97, 1))), zeros(97, 1, 3)));
}

static cublasStatus_t solves(int64_t n) {
    return blas_mat_trsm(gpu, CUBLAS_SIDE_LEFT, 1, blas_unit(blas_lower(zeros(n, n, 2))),
                         zeros(n, 3, 2));
}

/* Past that, kernels keep B and write cuBLAS's two tables. */
TEST(a_triangle_up_to_64_takes_one_kernel_and_a_larger_one_is_mended_by_it) {
    EXPECT_KERNEL("triangle", solves(64));
    EXPECT_ROUTE(gpu, solves(65), {"map", 3}, {"triangle", 1});
}

/* With so many columns, the kernel looks over them by rows. */
TEST(a_wide_row_major_trmm_is_mended_in_the_column_that_has_an_infinity) {
    enum { N = 33, COLS = 30001, AT = (N - 1) * COLS + COLS - 2 };
    float *const a = test_memory(sizeof(float[N][N])), *const b =
                                                           test_memory(sizeof(float[N][COLS]));
    b[AT] = INFINITY;
    float *const placed = place_bytes(b, sizeof(float[N][COLS]));
    const blas_view_float A = blas_col_major((float *)place_bytes(a, sizeof(float[N][N])), N, N, 0);
    const blas_view_float each = blas_row_major(placed, N, COLS / 4, COLS);
    expect_success(blas_mat_trmm(gpu, CUBLAS_SIDE_LEFT, 1, blas_unit(blas_lower(A)),
                                 blas_batch(each, 4, COLS / 4)));
    assert_memory_equal(fetch_bytes(placed), b, sizeof(float[N][COLS]));
}

/* Zeros are singular, which changes no route. */
static cublasStatus_t factors(int64_t n, int64_t count) {
    return blas_mat_lu(gpu, zeros(n, n, count), unset_integers(n * count), unset_integers(count));
}

static cublasStatus_t squares(int64_t n, int64_t count) {
    return blas_mat_cholesky(gpu, zeros(n, n, count), unset_integers(count));
}

TEST(small_row_major_systems_take_one_kernel_and_no_scratch) {
    blas_ctx *const ctx = context_with_limit(1);
    const blas_view_float A = blas_transposed(zeros(3, 3, 2)), B = blas_transposed(zeros(3, 3, 2));
    const blas_view_int pivots = unset_integers(6), info = unset_integers(2);
    EXPECT_ROUTE(ctx, blas_mat_lu(ctx, A, pivots, info), {"solver", 1});
    EXPECT_ROUTE(ctx, blas_mat_lu_solve(ctx, A, pivots, B), {"solver", 1});
    EXPECT_ROUTE(ctx, blas_mat_solve(ctx, A, B, info), {"solver", 1});
    EXPECT_ROUTE(ctx, blas_mat_inverse(ctx, A, B, info), {"solver", 1});
    EXPECT_ROUTE(ctx, blas_mat_lstsq(ctx, A, B, info), {"solver", 1});
    EXPECT_ROUTE(ctx, blas_mat_cholesky(ctx, A, info), {"solver", 1});
    EXPECT_ROUTE(ctx, blas_mat_cholesky_solve(ctx, A, B), {"solver", 1});
    blas_destroy(ctx);
}

TEST(a_solver_is_compiled_for_its_shape_from_256_matrices) {
    expect_success(squares(4, 255));
    const int64_t compiled = kernels_in(gpu);
    expect_success(squares(5, 255));
    expect_success(squares(32, 1));
    expect_integer(kernels_in(gpu), compiled);
    expect_success(squares(5, 256));
    expect_integer(kernels_in(gpu), compiled + 1);
}

TEST(lu_takes_one_kernel_up_to_64_and_blocked_steps_past_that) {
    EXPECT_KERNEL("solver", factors(64, 2));
    const int64_t exchanges = launches_of(gpu, "pivots");
    expect_success(factors(65, 2));
    assert_true(launches_of(gpu, "pivots") > exchanges);
}

#if defined(TGBLAS_CUSOLVER) || defined(TESTS_ON_CPU_H)
/* After the library, a kernel looks for failures. Another goes around cuSOLVER. */
TEST(the_library_takes_one_lu_or_three_choleskys_of_under_512_rows) {
    const bool by_cusolver = strcmp(TGBLAS_BACKEND, "cuda") == 0;
    EXPECT_ROUTE(gpu, factors(65, 1), {"check_factors", 1}, {"nans", by_cusolver ? 2 : 0});
    EXPECT_ROUTE(gpu, squares(65, 3), {"check_factors", 1}, {"nans", by_cusolver ? 3 : 0});
    const int64_t parts = launches_of(gpu, "solver");
    expect_success(squares(65, 4));
    assert_true(launches_of(gpu, "solver") > parts);
}

static int64_t solver_launches_to_fit(int64_t m, int64_t n) {
    const int64_t before = launches_of(gpu, "solver");
    expect_success(blas_mat_lstsq(gpu, zeros(m, n, 1), zeros(m, 1, 1), unset_integers(1)));
    return launches_of(gpu, "solver") - before;
}

TEST(the_library_takes_a_fit_from_32768_elements) {
    expect_integer(solver_launches_to_fit(1023, 31), 1);
    expect_integer(solver_launches_to_fit(1024, 31), 0);
}

TEST(the_library_has_no_workspace_beyond_the_memory_limit) {
    blas_ctx *const ctx = context_with_limit(1);
    const int64_t exchanges = launches_of(ctx, "pivots");
    const cublasStatus_t status =
        blas_mat_lu(ctx, zeros(65, 65, 1), unset_integers(65), unset_integers(1));
    if (launches_of(ctx, "pivots") == exchanges) expect_status(status, CUBLAS_STATUS_ALLOC_FAILED);
    blas_destroy(ctx);
}
#endif

static cublasStatus_t substitutions(int64_t n, int64_t sides, int64_t count) {
    return blas_mat_trsm(gpu, CUBLAS_SIDE_LEFT, 1, blas_unit(blas_lower(zeros(n, n, count))),
                         zeros(n, sides, count));
}

TEST(trsm_takes_the_solver_from_256_matrices_and_past_32_rows_in_halves_from_16) {
    EXPECT_KERNEL("triangle", substitutions(2, 2, 255));
    EXPECT_KERNEL("solver", substitutions(2, 2, 256));
    EXPECT_KERNEL("triangle", substitutions(32, 2, 16));
    EXPECT_KERNEL("triangle", substitutions(33, 2, 15));
    EXPECT_ROUTE(gpu, substitutions(33, 2, 16), {"solver", 2});
}
