/* Leading dimensions past 2^31. */
#include "support/arrays.h"

/* The three 5x5 matrices start SLOT elements apart, and share the leading dimension. */
TEST(a_linear_layer_takes_any_leading_dimension) {
    enum { N = 5, SLOT = 8 };
    float *base = NULL, host[N * N], wanted[N * N], got[N * N];
    expect_cuda(
        cudaMalloc((void **)&base, (size_t)((N - 1) * ((2048 * MIB) + 64) + 64) * sizeof *base));
    for (int32_t i = 0; i < N * N; i++) host[i] = (float)(i % 7 - 3);
    for (int32_t power = 5; power <= 31; power++)
        for (int32_t by_rows = 0; by_rows < 2; by_rows++) {
            const int64_t ld = ((int64_t)1 << power) + 64;
            blas_view_float of[3];
            for (int64_t i = 0; i < 3; i++) {
                of[i] = by_rows ? blas_row_major(base + SLOT * i, N, N, ld)
                                : blas_col_major(base + SLOT * i, N, N, ld);
                expect_success(blas_put(gpu, of[i], blas_col_major(host, N, N, 0)));
            }
            describe_case("ld = 2^%d + 64, by %s", power, by_rows ? "rows" : "columns");
            expect_success(
                blas_mat_linear(gpu, of[0], of[1], blas_col(of[0], 0), BLAS_RELU, of[2]));
            expect_success(
                blas_get(gpu, of[2], blas_col_major(power == 5 ? wanted : got, N, N, 0)));
            if (power > 5) assert_memory_equal(got, wanted, sizeof got);
        }
    expect_cuda(cudaFree(base));
}
