/* eigh at sizes where cuSOLVER's workspace has more than 2^31 elements, or the matrix has.
 *
 * Such a decomposition takes tens of seconds, so by default the context's memory limit stops it
 * after the workspace query. With TGBLAS_HUGE_EIGH=1 the first size runs to the end. */
#include "support/random.h"
#include "support/views.h"

typedef struct {
    blas_array(float) A, w, V;
} operands;

/* A = diag(n, n - 1, ..., 1) */
static operands operands_of(int64_t n) {
    operands o = {0};
    describe_case("size %" PRId64, n);
    if (blas_resize(gpu, &o.A, n, n) || blas_resize(gpu, &o.V, n, n)) {
        expect_status(blas_check(gpu), CUBLAS_STATUS_ALLOC_FAILED);
        expect_success(blas_free(gpu, &o.A));
        skip();
    }
    float *const values = test_memory((size_t)n * sizeof *values);
    for (int64_t i = 0; i < n; i++) values[i] = (float)(n - i);
    expect_success(blas_upload(gpu, &o.w, values, n));
    expect_success(blas_vec_copy(gpu, o.w, blas_diag(o.A)));
    return o;
}

static void expect_right_answer(const operands *o) {
    const int64_t n = o->w.size;
    float *const values = test_memory((size_t)n * sizeof *values), corner = 0;
    expect_success(blas_download(gpu, &o->w, values));
    for (int64_t i = 0; i < n; i++) expect_integer(llroundf(values[i]), i + 1);
    expect_success(blas_get(gpu, blas_block(o->V, 0, n - 1, 1, 1), blas_vector(&corner, 1, 1)));
    assert_true(fabsf(corner - 1) < 1e-5f);
}

/* A refusal must state a limit, which is some number other than n. */
static bool states_a_limit(const char *message, int64_t n) {
    for (char *end = NULL; (message = strpbrk(message, "123456789")); message = end) {
        const int64_t number = strtoll(message, &end, 10);
        if (number > 1000 && number != n) return true;
    }
    return false;
}

static void try_size(int64_t n, size_t memory_limit) {
    operands o = operands_of(n);
    blas_ctx *const ctx = context_with_limit(memory_limit);
    const cublasStatus_t status =
        blas_mat_eigh(ctx, blas_col_major(o.A.data, n, n, 0), blas_vector(o.w.data, n, 1),
                      blas_col_major(o.V.data, n, n, 0), NULL);
    print_message("size %" PRId64 ": %s\n", n, status ? blas_message(ctx) : "success");
    if (status == CUBLAS_STATUS_NOT_SUPPORTED) {
        assert_true(states_a_limit(blas_message(ctx), n));
    } else if (status == CUBLAS_STATUS_ALLOC_FAILED && memory_limit) {
        expect_substring(blas_message(ctx), "memory limit");
    } else {
        expect_success_on(ctx, blas_check(ctx));
        expect_right_answer(&o);
    }
    blas_destroy(ctx);
    expect_success(blas_free(gpu, &o.A));
    expect_success(blas_free(gpu, &o.w));
    expect_success(blas_free(gpu, &o.V));
}

/* Room for a copy of the matrix, but not for the workspace. */
static size_t limit_for(int64_t n) { return (size_t)(n * n) * sizeof(float) * 5 / 4; }

TEST(a_workspace_past_32_bits_works_or_the_limit_is_stated) {
    try_size(27000, setting("TGBLAS_HUGE_EIGH", 0, 0) ? 0 : limit_for(27000));
}

TEST(a_matrix_past_32_bits_works_or_the_limit_is_stated) { try_size(46400, limit_for(46400)); }
