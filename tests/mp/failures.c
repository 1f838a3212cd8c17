/* Whichever process is at fault, all get one status and one message, and can go on. */
#include <stdatomic.h>
#include <threads.h>

#include "world.h"

typedef blas_mp_array(double) spread;

static const cublasOperation_t plain = CUBLAS_OP_N;
static const cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;
static double counting[64];

/* Element e, by columns, is e. */
static spread counted(blas_grid *grid, int64_t rows, int64_t cols, int64_t block) {
    for (int32_t e = 0; e < COUNT_OF(counting); e++) counting[e] = e;
    spread A = {.block = block};
    expect_success(blas_mp_resize(grid, &A, rows, cols));
    expect_success(blas_mp_upload(grid, &A, 0, blas_col_major(counting, rows, cols, 0)));
    return A;
}

static void expect_counted(blas_grid *grid, spread A) {
    double got[64] = {0};
    expect_success(blas_mp_download(grid, &A, 0, blas_col_major(got, A.rows, A.cols, 0)));
    if (!rank) assert_memory_equal(got, counting, (size_t)(A.rows * A.cols) * sizeof *got);
}

/* What follows the call's name in a message when only that process has failed. */
static const char *blaming(int process) {
    char *const text = test_memory(32);
    if (processes > 1) (void)snprintf(text, 32, ": on process %d, ", process);
    return text;
}

TEST(no_shape_asks_for_the_squarest_grid) {
    const int64_t rows = processes == 4 || processes == 6 ? 2 : 1;
    const spread A = counted(grids[0], 2, processes / rows * 2, 1);
    expect_integer(A.local.rows, 2 / rows);
    expect_integer(A.local.cols, 2);
}

static void expect_no_grid(blas_ctx *ctx, blas_grid *grid, cublasStatus_t status, const char *why) {
    spread A = {0};
    if (ctx) {
        expect_substring(blas_message(ctx), why);
        expect_status(blas_check(ctx), status);
        expect_failure(ctx, status, blas_mp_resize(grid, &A, 1, 1), "no grid: ", why);
        expect_failure(ctx, status, blas_mp_geadd(grid, plain, 1, A, 1, A), "no grid: ", why);
        expect_status(blas_check(ctx), status);
    }
    expect_integer(blas_mp_row(grid, A, 0), -1);
    expect_status(blas_mp_upload(grid, &A, 0, blas_vector(counting, 0, 1)), status);
    (void)blas_check(gpu);
    blas_grid_destroy(grid);
}

TEST(a_grid_that_cannot_be_made_fails_every_call) {
    const cublasStatus_t invalid = CUBLAS_STATUS_INVALID_VALUE;
    const int64_t shapes[][2] = {
        {processes, 2}, {0, processes}, {processes, 0}, {-1, -processes}, {INT64_MAX, INT64_MAX}};
    for (int32_t i = 0; i < COUNT_OF(shapes); i++)
        expect_no_grid(gpu, blas_grid_create(gpu, MPI_COMM_WORLD, shapes[i][0], shapes[i][1]),
                       invalid, "cannot make a");
    expect_no_grid(gpu, blas_grid_create(gpu, MPI_COMM_NULL, 0, 0), invalid, "MPI_COMM_NULL");
    if (processes == 1) return;
    expect_no_grid(
        gpu, blas_grid_create(gpu, MPI_COMM_WORLD, rank ? 1 : processes, rank ? processes : 1),
        invalid, "the grid's shape must be the same");
    blas_ctx *const ctx = rank == 1 ? NULL : gpu;
    expect_no_grid(ctx, blas_grid_create(ctx, MPI_COMM_WORLD, 0, 0), CUBLAS_STATUS_NOT_INITIALIZED,
                   "on process 1, the context is NULL");
}

TEST(one_process_without_a_device_fails_the_grid) {
    blas_ctx *const ctx = blas_create_on(rank == processes - 1 ? 1000 : 0, NULL);
    blas_grid *const grid = blas_grid_create(ctx, MPI_COMM_WORLD, 0, 0);
    spread A = {0};
    expect_failure(ctx, CUBLAS_STATUS_INVALID_VALUE, blas_mp_resize(grid, &A, 1, 1),
                   blaming(processes - 1), "no context on device 1000");
    blas_grid_destroy(grid);
    blas_destroy(ctx);
}

TEST(a_null_grid_is_not_initialized) {
    spread A = {0};
    expect_status(blas_mp_resize(NULL, &A, 1, 1), CUBLAS_STATUS_NOT_INITIALIZED);
    expect_status(blas_mp_gemm(NULL, plain, plain, 1, A, A, 0, A), CUBLAS_STATUS_NOT_INITIALIZED);
    expect_integer(blas_mp_col(NULL, A, 0), -1);
    blas_grid_destroy(NULL);
}

TEST(halves_of_the_world_work_apart) {
    MPI_Comm half;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
    blas_grid *const grid = blas_grid_create(gpu, half, 0, 0);
    MPI_Comm_free(&half);
    const int64_t n = 2 + rank % 2;
    spread A = counted(grid, 1, n, 1), C = counted(grid, 1, 1, 1);
    double sum = 0;
    expect_success(blas_mp_gemm(grid, plain, CUBLAS_OP_T, 1, A, A, 0, C));
    expect_success(blas_mp_download(grid, &C, 0, blas_vector(&sum, 1, 1)));
    assert_true(sum == (rank == 0 ? 1 : rank == 1 ? 5 : 0));
    blas_grid_destroy(grid);
}

TEST(a_wrong_view_at_the_root_fails_all_and_moves_nothing) {
    blas_grid *const grid = grids[0];
    spread A = counted(grid, 5, 7, 2), unsized = {0};
    double other[70] = {0}, *const null = NULL;
    blas_array(double) on_device = {0};
    expect_success(blas_resize(gpu, &on_device, 5, 7));
    const blas_view(double) fits = blas_col_major(other, 5, 7, 0);
    for (int root = 0; root < processes; root++) {
        const char *const who = blaming(root);
        expect_all_refuse(blas_mp_upload(grid, &A, root, blas_transposed(fits)), who,
                          "A is 5x7, but the host view is 7x5");
        expect_all_refuse(blas_mp_upload(grid, &A, root, blas_col_major(null, 5, 7, 0)), who,
                          "NULL");
        expect_all_refuse(blas_mp_upload(grid, &A, root, on_device), who, "must be host memory");
        expect_all_refuse(blas_mp_upload(grid, &A, root, blas_batch(fits, 2, 35)), who,
                          "a batch of 2");
        expect_all_refuse(blas_mp_upload(grid, &A, root, blas_lower(fits)), who, "triangle");
        expect_all_refuse(blas_mp_upload(grid, &unsized, root, fits), who, "blas_mp_resize first");
        expect_all_refuse(blas_mp_download(grid, &A, root, blas_col_major(other, 5, 6, 0)), who,
                          "5x6");
        expect_all_refuse(
            blas_mp_download(grid, &A, root, blas_col_major((const double *)other, 5, 7, 0)), who,
            "read-only");
    }
    expect_all_refuse(blas_mp_upload(grid, &A, processes, fits), ": root is");
    expect_all_refuse(blas_mp_download(grid, &A, -1, fits), ": root is -1");
    for (int32_t e = 0; e < COUNT_OF(other); e++) assert_true(other[e] == 0);
    expect_counted(grid, A);
}

TEST(one_process_out_of_memory_fails_all_and_loses_nothing) {
    const int poor = processes - 1;
    char logged[400] = "";
    FILE *const log = tmpfile();
    blas_ctx *const ctx = blas_create(
        &(blas_options){.memory_limit = rank == poor ? 4096 : 0, .log = log, .debug = true});
    blas_grid *const grid = blas_grid_create(ctx, MPI_COMM_WORLD, 0, 0);
    spread A = counted(grid, 6, 6, 2), C = counted(grid, 6, 6, 2);
    expect_all_fail(ctx, CUBLAS_STATUS_ALLOC_FAILED, blas_mp_resize(grid, &A, 100, 100),
                    blaming(poor), "memory limit of 4096");
    expect_integer(A.rows, 6);
    expect_integer((int64_t)ctx->bytes_in_use,
                   2 * A.local.rows * A.local.cols * (int64_t)sizeof(double));
    expect_counted(grid, A);

    rewind(log);
    logged[fread(logged, 1, sizeof logged - 1, log)] = '\0';
    expect_substring(logged, "failures.c:");
    assert_string_equal(strstr(logged, blas_message(ctx)) + strlen(blas_message(ctx)), "\n");

#ifndef TGBLAS_HOST /* PBLAS finds its own workspace */
    expect_all_fail(ctx, CUBLAS_STATUS_ALLOC_FAILED,
                    blas_mp_gemm(grid, plain, plain, 1, A, A, 0, C), "memory limit");
#endif
    expect_counted(grid, C);
    expect_all_fail(ctx, CUBLAS_STATUS_ALLOC_FAILED, blas_mp_resize(grid, &A, INT32_MAX, INT32_MAX),
                    "past any memory");
    blas_grid_destroy(grid);
    blas_destroy(ctx);
    (void)fclose(log);
}

TEST(shapes_blocks_and_flags_are_checked_before_any_work) {
    blas_grid *const grid = grids[0];
    const spread A = counted(grid, 2, 3, 2), B = counted(grid, 3, 3, 2),
                 coarse = counted(grid, 3, 3, 3);
    spread C = counted(grid, 3, 3, 2);
    const cublasSideMode_t left = CUBLAS_SIDE_LEFT;
    const cublasDiagType_t unit = CUBLAS_DIAG_UNIT;
    expect_all_refuse(blas_mp_gemm(grid, plain, plain, 1, A, A, 0, C),
                      ": op(A) is 2x3, so op(B) must be 3x3, but it is 2x3");
    expect_all_refuse(blas_mp_gemm(grid, plain, plain, 1, A, B, 0, C),
                      "C must be 2x3, but it is 3x3");
    expect_all_refuse(blas_mp_gemm(grid, plain, plain, 1, B, coarse, 0, C),
                      "B has .block 3, but C has 2");
    expect_all_refuse(blas_mp_gemm(grid, plain, plain, 1, B, C, 0, C), "the output C is also B");
    expect_all_refuse(blas_mp_gemm(grid, plain, CUBLAS_OP_CONJG, 1, B, B, 0, C), "transb is 3");
    expect_all_refuse(blas_mp_trsm(grid, left, lower, plain, unit, 1, A, C),
                      "B is 3x3, so A must be 3x3");
    expect_all_refuse(blas_mp_trsm(grid, left, lower, plain, unit, 1, C, C),
                      "the output B is also A");
    expect_all_refuse(blas_mp_trsm(grid, (cublasSideMode_t)2, lower, plain, unit, 1, B, C),
                      "side is 2");
    expect_all_refuse(blas_mp_trsm(grid, left, lower, plain, (cublasDiagType_t)-1, 1, B, C),
                      "diag is -1");
    expect_all_refuse(blas_mp_syrk(grid, lower, plain, 1, A, 0, C), "C must be 2x2");
    expect_all_refuse(blas_mp_syrk(grid, CUBLAS_FILL_MODE_FULL, plain, 1, B, 0, C), "uplo is 2");
    expect_all_refuse(blas_mp_geadd(grid, CUBLAS_OP_T, 1, A, 0, C),
                      "op(A) is 3x2, so C must be 3x2");
    expect_all_refuse(blas_mp_resize(grid, &C, -1, 3), "the shape is -1x3");
    expect_all_refuse(blas_mp_resize(grid, &C, 0, INT64_C(1) << 31), "0x2147483648");
    expect_all_refuse(blas_mp_resize(grid, &(spread){.block = -2}, 3, 3), ".block is -2");
    expect_all_refuse(blas_mp_resize(grid, (spread *)NULL, 3, 3), "NULL");
    expect_counted(grid, C);

    blas_mp_array(double _Complex) Z = {0};
    expect_all_fail(gpu, CUBLAS_STATUS_NOT_SUPPORTED,
                    blas_mp_syrk(grid, lower, CUBLAS_OP_C, 1, Z, 0, Z), "herk");
}

TEST(a_matrix_that_was_tampered_with_is_refused) {
    blas_grid *const grid = grids[0];
    spread A = counted(grid, 6, 6, 1), C = counted(grid, 6, 6, 1), odd = A;
    const char *const who = blaming(processes - 1);
    const bool last = rank == processes - 1;
    if (last) odd.block = 2;
    expect_all_refuse(blas_mp_geadd(grid, plain, 1, odd, 0, C), who, "was assigned");
    odd = A;
    if (last) odd.local = C.local;
    expect_all_refuse(blas_mp_geadd(grid, plain, 1, odd, 0, C), who, ".local was assigned");
    if (processes > 1)
        expect_all_refuse(blas_mp_geadd(grids[1], plain, 1, A, 0, C), "sized on another grid");
    odd = A;
    expect_success(blas_mp_free(grid, &A));
    expect_integer(A.rows + A.cols + A.local.rows + A.local.cols, 0);
    expect_integer(A.block, 1);
    expect_all_refuse(blas_mp_geadd(grid, plain, 1, odd, 0, C), "A is stale");
    expect_all_refuse(blas_mp_free(grid, &odd), "A is stale");
    expect_counted(grid, C);
}

TEST(processes_that_make_different_calls_are_told) {
    if (processes == 1) skip();
    blas_grid *const grid = grids[0];
    spread A = counted(grid, 4, 4, 1), C = counted(grid, 4, 4, 1), small = counted(grid, 3, 3, 1);
    const int odd = rank == 1;
    expect_all_refuse(blas_mp_resize(grid, &A, 4, 4 + odd),
                      "cols must be the same on all processes");
    spread uneven = {.block = 1 + odd};
    expect_all_refuse(blas_mp_resize(grid, &uneven, 4, 4), ".block must be");
    expect_all_refuse(blas_mp_upload(grid, &A, odd, blas_col_major(counting, 4, 4, 0)),
                      "root must be");
    expect_all_refuse(blas_mp_free(grid, odd ? (spread *)NULL : &small), "on process 1, ");
    expect_all_refuse(blas_mp_download(grid, odd ? &C : &A, 0, blas_col_major(counting, 4, 4, 0)),
                      ": A must be the same");
    expect_all_refuse(blas_mp_geadd(grid, odd ? plain : CUBLAS_OP_T, 1, A, 0, C), "trans must be");
    expect_all_refuse(blas_mp_gemm(grid, plain, plain, odd, A, A, 0, C), "alpha must be");
    expect_status(odd ? blas_mp_free(grid, &A) : blas_mp_geadd(grid, plain, 1, A, 0, C),
                  CUBLAS_STATUS_INVALID_VALUE);
    expect_substring(blas_message(gpu), "the call must be the same");
    blas_mp_array(float) narrow = {.block = 1};
    expect_status(odd ? blas_mp_resize(grid, &narrow, 4, 4) : blas_mp_resize(grid, &A, 4, 4),
                  CUBLAS_STATUS_INVALID_VALUE);
    expect_substring(blas_message(gpu), "the element type must be the same");
    expect_counted(grid, A);
    expect_counted(grid, C);
}

TEST(calls_fail_while_the_other_processes_destroy_the_grid) {
    if (processes == 1) skip();
    blas_grid *const grid = blas_grid_create(gpu, MPI_COMM_WORLD, 0, 0);
    spread A = counted(grid, 4, 4, 1);
    if (!rank) {
        expect_refused(blas_mp_download(grid, &A, 0, blas_col_major(counting, 4, 4, 0)),
                       "the call must be the same");
        expect_refused(blas_mp_resize(grid, &A, -1, 0), "the call must be the same");
    }
    blas_grid_destroy(grid);
    expect_status(blas_check(gpu), rank ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE);
}

#ifdef TGBLAS_HOST
/* The memory is never touched. */
TEST(a_part_that_would_overflow_pblas_is_refused) {
    if (processes != 4) skip();
    const int64_t length = INT64_C(1) << 23;
    spread A = {.block = 8}, C = counted(grids[2], 1, 1, 8);
    expect_success(blas_mp_resize(grids[2], &A, length, 32));
    expect_success(blas_mp_resize(grids[2], &C, 32, 32));
    expect_all_fail(gpu, CUBLAS_STATUS_NOT_SUPPORTED,
                    blas_mp_syrk(grids[2], lower, CUBLAS_OP_T, 1, A, 0, C), "8388608x32");
    expect_success(blas_mp_free(grids[2], &A));
}
#else
static void dawdle(void *done) {
    (void)thrd_sleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
    *(atomic_bool *)done = true;
}

/* The second round has nothing to compile or allocate, which would wait. */
TEST(work_keeps_its_place_on_a_new_stream_and_debug_waits_for_it) {
    for (int debug = 0; debug < 2; debug++) {
        blas_ctx *const ctx = blas_create(&(blas_options){.debug = debug});
        blas_grid *const grid = blas_grid_create(ctx, MPI_COMM_WORLD, 0, 0);
        spread A = counted(grid, 5, 5, 2), C = counted(grid, 5, 5, 2),
               given = counted(grid, 5, 5, 2);
        const size_t bytes = (size_t)(A.local.rows * A.local.cols) * sizeof(double);
        cudaStream_t stream;
        assert_false(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
        expect_success(cublasSetStream(blas_cublas(ctx), stream));
        for (int round = 0; round < 2; round++) {
            atomic_bool done = false;
            assert_false(cudaMemsetAsync(A.local.data, 0, bytes, stream));
            assert_false(cudaMemsetAsync(C.local.data, 0, bytes, stream));
            assert_false(cudaLaunchHostFunc(stream, dawdle, &done));
            assert_false(
                cudaMemcpyAsync(A.local.data, given.local.data, bytes, cudaMemcpyDefault, stream));
            expect_success_on(ctx, blas_mp_geadd(grid, plain, 1, A, 0, C));
            assert_true(done || !debug);
            assert_false(cudaMemsetAsync(A.local.data, 0, bytes, stream));
            expect_counted(grid, C);
        }
        blas_grid_destroy(grid);
        blas_destroy(ctx);
        assert_false(cudaStreamDestroy(stream));
    }
}
#endif

TEST(an_index_outside_the_part_fails_on_this_process_alone) {
    const spread A = counted(grids[0], 5, 7, 2);
    if (rank) return;
    expect_integer(blas_mp_col(grids[0], A, -1), -1);
    expect_integer(blas_mp_row(grids[0], A, A.local.rows), -1);
    expect_substring(blas_message(gpu), "but A.local.rows is");
    expect_status(blas_check(gpu), CUBLAS_STATUS_INVALID_VALUE);
}

static cublasStatus_t add_in_place(blas_ctx *ctx, void *user) {
    (void)ctx;
    spread *const pair = user;
    return blas_mp_geadd(grids[0], plain, 1, pair[0], 1, pair[1]);
}

TEST(one_process_that_records_a_graph_fails_all) {
    spread pair[] = {counted(grids[0], 3, 3, 1), counted(grids[0], 3, 3, 1)};
    blas_graph *graph = NULL;
    expect_status(rank ? add_in_place(gpu, pair) : blas_record(gpu, &graph, add_in_place, pair),
                  CUBLAS_STATUS_INVALID_VALUE);
    expect_status(blas_check(gpu), CUBLAS_STATUS_INVALID_VALUE);
    expect_substring(blas_message(gpu), "inside blas_record");
    expect_counted(grids[0], pair[1]);
}

TEST(integers_travel_too) {
    int16_t given[] = {1, -2, 3, -4, 5, -6}, got[6] = {0};
    blas_mp_array(int16_t) samples = {.block = 1};
    expect_success(blas_mp_resize(grids[0], &samples, 2, 3));
    expect_success(blas_mp_upload(grids[0], &samples, 0, blas_row_major(given, 2, 3, 0)));
    expect_success(
        blas_mp_download(grids[0], &samples, processes - 1, blas_col_major(got, 2, 3, 0)));
    if (rank == processes - 1)
        assert_memory_equal(got, ((int16_t[]){1, -4, -2, 5, 3, -6}), sizeof got);
}

TEST(a_resize_keeps_each_element_in_its_place_and_adds_zeros) {
    for (int32_t g = 0; g < grid_count; g++) {
        spread freed = counted(grids[g], 8, 8, 2), A = counted(grids[g], 3, 5, 2);
        expect_success(blas_mp_free(grids[g], &freed));
        double got[64] = {0};
        expect_success(blas_mp_resize(grids[g], &A, 8, 4) | blas_mp_resize(grids[g], &A, 8, 8));
        expect_success(blas_mp_download(grids[g], &A, 0, blas_col_major(got, 8, 8, 0)));
        for (int64_t e = 0; e < 64 && !rank; e++)
            expect_integer((int64_t)got[e], e % 8 < 3 && e / 8 < 4 ? e % 8 + 3 * (e / 8) : 0);
        A.block = 3;
        expect_success(blas_mp_resize(grids[g], &A, 8, 8));
        expect_success(blas_mp_download(grids[g], &A, 0, blas_col_major(got, 8, 8, 0)));
        for (int64_t e = 0; e < 64 && !rank; e++) expect_integer((int64_t)got[e], 0);
    }
}

TEST(a_process_that_owns_no_element_still_has_an_address_for_the_backend) {
    assert_non_null(counted(grids[0], 1, 1, 1).local.data);
}

TEST(a_grid_may_be_destroyed_after_its_context) {
    blas_ctx *const ctx = blas_create(NULL);
    blas_grid *const first = blas_grid_create(ctx, MPI_COMM_WORLD, 0, 0), *const second =
                                                                              blas_grid_create(
                                                                                  ctx,
                                                                                  MPI_COMM_WORLD,
                                                                                  processes, 1);
    blas_grid_destroy(first);
    spread A = counted(second, 2, 2, 1), C = counted(second, 2, 2, 1);
    expect_success(blas_mp_geadd(second, plain, 1, A, 0, C));
    expect_counted(second, C);
    blas_destroy(ctx);
    expect_status(blas_mp_geadd(second, plain, 1, A, 0, C), CUBLAS_STATUS_NOT_INITIALIZED);
    expect_status(blas_mp_free(second, &A), CUBLAS_STATUS_NOT_INITIALIZED);
    blas_grid_destroy(second);
}

TEST(a_download_reports_one_processs_failure_on_the_device_to_all) {
    spread A = counted(grids[0], 1, 1, 1);
    double got = 0;
    blas_array_double x = {0};
    expect_success(blas_upload(gpu, &x, counting, 1));
    if (rank == processes - 1) expect_success(blas_eval(gpu, "x = div(1, k)", x, blas_as("k", 0)));
    expect_all_refuse(blas_mp_download(grids[0], &A, 0, blas_col_major(&got, 1, 1, 0)),
                      "divided by 0");
    expect_success(blas_free(gpu, &x));
}
