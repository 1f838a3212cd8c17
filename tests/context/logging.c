/* .log and .debug */
#include "support/views.h"

static const cublasStatus_t refused = CUBLAS_STATUS_INVALID_VALUE;

/* The log has gained this file, that line and the message, and no more. */
static void expect_logged(blas_ctx *ctx, FILE *log, int line) {
    char wanted[600], got[600] = "";
    (void)snprintf(wanted, sizeof wanted, "%s:%d: %s\n", __FILE__, line, blas_message(ctx));
    const size_t length = (size_t)ftell(log);
    expect_integer(fseek(log, 0, SEEK_SET), 0);
    expect_integer((int64_t)fread(got, 1, length, log), (int64_t)strlen(wanted));
    assert_string_equal(got, wanted);
    expect_integer(fseek(log, 0, SEEK_SET), 0);
}
#define EXPECT_LOGGED(call) (expect_integer(!(call), 0), expect_logged(ctx, log, __LINE__))

static blas_array_float made_on_the_way(blas_ctx *ctx) {
    blas_array_float A = {0};
    expect_success_on(ctx, blas_resize(ctx, &A, 2, 2));
    return A;
}

TEST(every_kind_of_call_logs_its_failure_once_with_its_own_line) {
    FILE *const log = tmpfile();
    blas_ctx *ctx = blas_create(&(blas_options){.log = log});
    blas_array_float x = {0};
    float *const p = made_on_the_way(ctx).data;
    EXPECT_LOGGED(blas_resize(ctx, &x, -1));
    EXPECT_LOGGED(blas_vec_scal(ctx, 2, made_on_the_way(ctx)));
    expect_substring(blas_message(ctx), "blas_flat");
    EXPECT_LOGGED(blas_gemv(ctx, CUBLAS_OP_N, 2, 1, 1, p, 1, p, 1, 0, p + 2, 1));
    EXPECT_LOGGED(blas_replay(ctx, NULL));
    EXPECT_LOGGED(blas_record(ctx, NULL, NULL, NULL));
    EXPECT_LOGGED(blas_pinned_free(ctx, &x));
    expect_status(blas_check(ctx), refused);
    expect_integer(ftell(log), 0);
    blas_destroy(ctx);

    EXPECT_LOGGED(ctx = blas_create_on(-1, &(blas_options){.log = log}));
    blas_destroy(ctx);
    expect_integer(fclose(log), 0);
}

TEST(the_plain_functions_are_still_functions) {
    cublasStatus_t (*const check)(blas_ctx *) = blas_check, (*const trim)(blas_ctx *) = blas_trim;
    cublasStatus_t (*const destroy)(blas_ctx *) = blas_destroy;
    blas_ctx *const ctx = (blas_create)(NULL);
    expect_status((blas_replay)(ctx, NULL), refused);
    expect_success(trim(ctx));
    expect_status(check(ctx), refused);
    expect_success(destroy(ctx));
}

TEST(a_failure_on_the_device_is_logged_with_the_line_that_caused_it) {
    for (int32_t debug = 0; debug < 2; debug++) {
        FILE *const log = tmpfile();
        blas_ctx *const ctx = blas_create(&(blas_options){.log = log, .debug = debug});
        blas_array_float A = {0}, B = {0};
        blas_array_int good = {0}, bad = {0};
        expect_success(blas_upload(ctx, &A, &(float){1}, 1) | blas_upload(ctx, &B, &(float){1}, 1));
        expect_success(blas_upload(ctx, &good, &(int){1}, 1) |
                       blas_upload(ctx, &bad, &(int){2}, 1));
        expect_success(blas_mat_lu_solve(ctx, A, good, B));
        const int line = __LINE__ + 1;
        const cublasStatus_t at_once = blas_mat_lu_solve(ctx, A, bad, B);
        if (debug) expect_status(at_once, refused);
        expect_success(blas_mat_lu_solve(ctx, A, good, B));
        expect_status(blas_check(ctx), refused);
        expect_logged(ctx, log, line);
        blas_destroy(ctx);
        expect_integer(fclose(log), 0);
    }
}

static cublasStatus_t double_it(blas_ctx *ctx, void *x) {
    return blas_vec_scal(ctx, 2, *(blas_array_float *)x);
}

TEST(debug_still_records) {
    blas_ctx *const ctx = blas_create(&(blas_options){.debug = true});
    blas_array_float x = {0};
    blas_graph *graph = NULL;
    float host[] = {1, 2};
    expect_success(blas_upload(ctx, &x, host, 2));
    expect_success(blas_record(ctx, &graph, double_it, &x));
    expect_success(blas_replay(ctx, graph));
    expect_success(blas_download(ctx, &x, host));
    expect_integer((int64_t)host[1], 4);
    blas_destroy(ctx);
}

#ifndef TGBLAS_HOST
TEST(debug_waits) {
    blas_ctx *const ctx = blas_create(&(blas_options){.debug = true});
    blas_array_float A = {0}, C = {0};
    expect_success(blas_resize(ctx, &A, 4096, 4096) | blas_resize(ctx, &C, 4096, 4096));
    expect_success(blas_mat_gemm(ctx, 1, A, A, 0, C));
    expect_integer(cudaStreamQuery(blas_stream(ctx)), cudaSuccess);
    expect_success(blas_axpy(ctx, A.size, 1, A.data, 1, C.data, 1));
    expect_integer(cudaStreamQuery(blas_stream(ctx)), cudaSuccess);
    blas_destroy(ctx);
}
#endif
