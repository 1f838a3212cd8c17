/* How much of the GPU a context holds, and which host memory it can move. */
#include "with_cuda.h"

TEST(a_fragmented_pool_gives_way_to_a_large_array) {
    blas_ctx *const ctx = blas_create(NULL);
    const int64_t percent = free_memory() / 100 / (int64_t)sizeof(float);
    blas_array_float x[4] = {{0}};
    for (int32_t i = 0; i < 3; i++) expect_success_on(ctx, blas_resize(ctx, &x[i], 30 * percent));
    for (int32_t i = 0; i < 30; i++) expect_success_on(ctx, blas_zero(ctx, &x[i % 3]));
    expect_success_on(ctx, blas_free(ctx, &x[0]) | blas_free(ctx, &x[2]));
    expect_success_on(ctx, blas_resize(ctx, &x[3], 55 * percent));
    expect_success_on(ctx, blas_zero(ctx, &x[3]) | blas_check(ctx));
    blas_destroy(ctx);
}

/* The pool takes memory from the driver in units of 32 MiB. */
static const int64_t slack = 96 * MIB;

TEST(a_growing_array_holds_no_more_than_the_limit_and_the_block_being_copied) {
    const int64_t limit = 1024 * MIB;
    blas_ctx *const ctx = blas_create(&(blas_options){.memory_limit = (size_t)limit});
    blas_array_float x = array_of(ctx, 4, 1, 7);
    const int64_t before = free_memory();
    for (int64_t bytes = 4 * MIB; bytes <= limit; bytes += 4 * MIB) {
        expect_success_on(ctx, blas_resize(ctx, &x, bytes / (int64_t)sizeof(float)));
        const int64_t held = before - free_memory();
        if (held > limit + bytes + slack)
            fail_at(HERE, "%" PRId64 " MiB held for %" PRId64, held / MIB, bytes / MIB);
    }
    expect_success_on(ctx, blas_resize(ctx, &x, 4));
    expect_ramp(ctx, x, 7, 0);
    blas_destroy(ctx);
}

/* A vector that runs backwards is no matrix for cuBLAS, so this needs 8 MiB of scratch. */
static cublasStatus_t use_scratch(blas_ctx *ctx, void *user) {
    blas_array_float *x = user;
    return blas_mat_geam(ctx, 1, blas_reversed(x[0]), 1, x[1], x[1]);
}

TEST(graphs_that_are_recorded_and_freed_leave_nothing_behind) {
    blas_ctx *const ctx = blas_create(&(blas_options){.memory_limit = (size_t)(64 * MIB)});
    blas_array_float x[] = {array_of(ctx, 2 * MIB, 1, 1), array_of(ctx, 2 * MIB, 1, 0)};
    int64_t before = 0;
    for (int32_t i = 0; i < 400; i++) {
        blas_graph *graph = NULL;
        if (i == 2) before = free_memory();
        expect_success_on(ctx, blas_record(ctx, &graph, use_scratch, x));
        expect_success_on(ctx, blas_replay(ctx, graph));
        expect_success_on(ctx, blas_graph_free(ctx, graph));
    }
    assert_true(before - free_memory() <= slack);
    expect_ramp(ctx, x[1], 400, 0);
    blas_destroy(ctx);
}

enum { PAGE = 4096, EIGHTHS = 8 };

/* Bit i of `which` pins eighth i, on its own. */
static void pin_eighths(float *host, int64_t n, uint32_t which, bool pin) {
    for (uint32_t i = 0; i < EIGHTHS; i++)
        if (which >> i & 1U)
            expect_cuda(pin ? cudaHostRegister(host + n / EIGHTHS * i,
                                               (size_t)n / EIGHTHS * sizeof *host, 0)
                            : cudaHostUnregister(host + n / EIGHTHS * i));
}

TEST(host_memory_that_is_pinned_in_parts_moves_both_ways) {
    const uint32_t parts[] = {0x01, 0x80, 0x18, 0x81, 0x03, 0xff};
    for (int64_t n = 8192; n <= 16 * MIB; n *= n < MIB / 16 ? 8 : 256) {
        float *const host = aligned_alloc(PAGE, (size_t)n * sizeof *host);
        blas_array_float x = {0};
        for (int64_t p = 0; p < COUNT_OF(parts); p++) {
            describe_case("%" PRId64 " floats, eighths %#x", n, parts[p]);
            for (int64_t i = 0; i < n; i++) host[i] = (float)(i % 1000 + p);
            pin_eighths(host, n, parts[p], true);
            const cublasStatus_t up = blas_upload(gpu, &x, host, n);
            memset(host, 0, (size_t)n * sizeof *host);
            const cublasStatus_t down = blas_download(gpu, &x, host);
            const cublasStatus_t queued = blas_get_async(gpu, x, blas_vector(host, n, 1));
            (void)blas_check(gpu);
            pin_eighths(host, n, parts[p], false);
            expect_success(up | down);
            expect_status(queued,
                          parts[p] == 0xff ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE);
            for (int64_t i = 0; i < n; i++)
                if (host[i] != (float)(i % 1000 + p))
                    fail_at(HERE, "element %" PRId64 " is %g", i, (double)host[i]);
        }
        expect_success(blas_free(gpu, &x));
        free(host);
    }
}

/* The stream is busy, so that the host runs far ahead, and comes round to its buffer again. */
TEST(small_uploads_take_the_values_of_the_moment) {
    enum { N = 3000, UPLOADS = 500 };
    blas_ctx *const ctx = blas_create(NULL);
    blas_array_float A = array_of(ctx, 4096, 4096, 1), C = array_of(ctx, 4096, 4096, 0),
                     sum = array_of(ctx, N, 1, 0);
    blas_array_float x = array_of(ctx, N, 1, 0);
    float host[N];
    for (int32_t i = 1; i <= UPLOADS; i++) {
        if (i % 100 == 1) expect_success_on(ctx, blas_mat_gemm(ctx, 1, A, A, 0, C));
        for (int32_t e = 0; e < N; e++) host[e] = (float)i;
        expect_success_on(ctx, blas_upload(ctx, &x, host) | blas_vec_axpy(ctx, 1, x, sum));
    }
    expect_ramp(ctx, sum, (float)UPLOADS * (UPLOADS + 1) / 2, 0);
    blas_destroy(ctx);
}

/* Each 5x5 block has a lane of its own in columns that are `ld` apart. */
TEST(a_linear_layer_takes_any_leading_dimension) {
    enum { N = 5, LANE = 8 };
    float *far = NULL, host[N * N], wanted[N * N], got[N * N];
    expect_cuda(
        cudaMalloc((void **)&far, (size_t)((N - 1) * ((2048 * MIB) + 64) + 64) * sizeof *far));
    for (int32_t i = 0; i < N * N; i++) host[i] = (float)(i % 7 - 3);
    for (int32_t power = 5; power <= 31; power++)
        for (int32_t by_rows = 0; by_rows < 2; by_rows++) {
            const int64_t ld = ((int64_t)1 << power) + 64;
            blas_view_float of[3];
            for (int64_t i = 0; i < 3; i++) {
                of[i] = by_rows ? blas_row_major(far + LANE * i, N, N, ld)
                                : blas_col_major(far + LANE * i, N, N, ld);
                expect_success(blas_put(gpu, of[i], blas_col_major(host, N, N, 0)));
            }
            describe_case("ld = 2^%d + 64, by %s", power, by_rows ? "rows" : "columns");
            expect_success(
                blas_mat_linear(gpu, of[0], of[1], blas_col(of[0], 0), BLAS_RELU, of[2]));
            expect_success(
                blas_get(gpu, of[2], blas_col_major(power == 5 ? wanted : got, N, N, 0)));
            if (power > 5) assert_memory_equal(got, wanted, sizeof got);
        }
    expect_cuda(cudaFree(far));
}

/* More than one call of cuBLAS is given. A is 2 I, in each of two problems. */
TEST(a_batched_solve_takes_any_number_of_right_hand_sides) {
    enum { N = 33, SIDES = 524288 };
    blas_ctx *const ctx = blas_create(NULL);
    blas_array_float A = array_of(ctx, N, N, 0), B = {0};
    expect_success_on(ctx, blas_vec_fill(ctx, 2, blas_diag(A)));
    for (int32_t left = 0; left < 2; left++) {
        expect_success_on(ctx, blas_resize(ctx, &B, left ? N : SIDES, left ? SIDES : N, 2));
        expect_success_on(ctx, blas_vec_fill(ctx, 6, blas_flat(B)));
        expect_success_on(ctx, blas_mat_trsm(ctx, left ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT, 1,
                                             blas_lower(A), B));
        expect_ramp(ctx, B, 3, 0);
    }
    blas_destroy(ctx);
}
