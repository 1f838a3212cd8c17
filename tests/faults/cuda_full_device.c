/* Calls on a GPU whose memory is full. */
#include "support/arrays.h"

enum { MOST_BLOCKS = 4096 };

/* Takes all memory down to the last MiB, and gives the number of blocks. */
static int32_t fill_device(void **blocks) {
    int32_t count = 0;
    for (size_t bytes = (size_t)1 << 36; bytes >= 1 << 20; bytes /= 2)
        while (count < MOST_BLOCKS && cudaMalloc(&blocks[count], bytes) == cudaSuccess) count++;
    (void)cudaGetLastError();
    return count;
}

TEST(a_full_device_fails_calls_cleanly_and_they_work_once_there_is_room) {
    enum { N = 8192 }; /* 256 MiB a matrix, which is more than a pool has to spare */
    blas_ctx *const ctx = blas_create(NULL);
    blas_array(float) x = {0}, A = {0};
    float got[3] = {0}, *const host = test_memory((size_t)N * N * sizeof *host);
    host[1] = 7; /* row 0, column 1: putting rows into columns needs workspace */
    const blas_view_float rows = blas_row_major(host, N, N, 0);
    expect_success_on(ctx, blas_upload(ctx, &x, ((const float[]){1, 2, 3}), 3));
    expect_success_on(ctx, blas_resize(ctx, &A, N, N));
    expect_success_on(ctx, blas_vec_fill(ctx, 5, blas_flat(A)));
    expect_success_on(ctx, blas_trim(ctx));

    /* Nothing is asserted while the device is full, since a failed assertion would leave it full.
     */
    void **const blocks = test_memory(MOST_BLOCKS * sizeof *blocks);
    const int32_t count = fill_device(blocks);
    char messages[2][320];
    const cublasStatus_t resized = blas_resize(ctx, &x, N, N);
    (void)snprintf(messages[0], sizeof messages[0], "%s", blas_message(ctx));
    const cublasStatus_t put = blas_put(ctx, A, rows);
    (void)snprintf(messages[1], sizeof messages[1], "%s", blas_message(ctx));
    const cudaError_t stale = cudaGetLastError();
    const cublasStatus_t downloaded = x.size == 3 ? blas_download(ctx, &x, got) : resized;
    for (int32_t i = 0; i < count; i++) expect_integer(cudaFree(blocks[i]), cudaSuccess);

    expect_status(resized, CUBLAS_STATUS_ALLOC_FAILED);
    expect_substring(messages[0], "blas_resize: cannot allocate 268435456 bytes: out of memory");
    expect_status(put, CUBLAS_STATUS_ALLOC_FAILED);
    expect_substring(messages[1], "blas_put: cannot allocate 268435456 bytes: out of memory");
    expect_integer(stale, cudaSuccess);
    expect_success_on(ctx, downloaded);
    for (int32_t i = 0; i < 3; i++) expect_integer((int64_t)got[i], i + 1);
    expect_status(blas_check(ctx), CUBLAS_STATUS_ALLOC_FAILED);
    expect_entry(ctx, A, 0, 1, 5);

    describe_case("with room again");
    expect_success_on(ctx, blas_resize(ctx, &x, N, N));
    expect_entry(ctx, x, 2, 0, 3);
    expect_success_on(ctx, blas_put(ctx, A, rows));
    expect_entry(ctx, A, 0, 1, 7);
    expect_success_on(ctx, blas_check(ctx));
    blas_destroy(ctx);
}
