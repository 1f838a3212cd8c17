/* Transfers from host memory that the user has pinned in part, or reuses at once. */
#include <inttypes.h>

#include "support/arrays.h"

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
