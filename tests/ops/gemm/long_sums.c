/* A product with an inner size of millions keeps its accuracy. So do syrk and its kin, which then
 * go through gemm. */
#include <math.h>

#include "ops/common/long_sums.h"

void before_all_tests(void) { upload_tenths(); }

/* The outputs start as 1000, and beta is 2. */
TEST(a_product_with_a_long_inner_size_does_not_stall_in_either_layout) {
    const blas_view_float C = blas_col_major(results.data, 2, 2, 4),
                          y = blas_vector(results.data + 2, 2, -2);
    const blas_view_cfloat Z = blas_col_major(as_complex(results), 2, 2, 0);
    for (int32_t by_rows = 0; by_rows < 2; by_rows++) {
        describe_case("%s", by_rows ? "by rows" : "by columns");
        const blas_view_float A = by_rows ? blas_row_major(tenths.data, 2, LONG, 0)
                                          : blas_col_major(tenths.data, 2, LONG, 0);
        const blas_view_cfloat W = by_rows ? blas_row_major(as_complex(tenths), 2, LONG, 0)
                                           : blas_col_major(as_complex(tenths), 2, LONG, 0);
        set_results(1000);
        expect_success(blas_mat_gemv(gpu, 1, A, blas_row(A, 0), 2, y));
        expect_squares(0, LONG, 2000);
        expect_squares(1, 0, 1000);
        set_results(1000);
        expect_success(blas_mat_gemm(gpu, 1, A, blas_transposed(A), 2, C));
        expect_squares(5, LONG, 2000);
        set_results(1000);
        expect_success(blas_mat_syrk(gpu, 1, A, 2, blas_upper(C)));
        expect_squares(4, LONG, 2000);
        expect_squares(1, 0, 1000);
        set_results(1000);
        expect_success(blas_mat_syr2k(gpu, 1, A, A, 2, blas_lower(C)));
        expect_squares(1, 2 * LONG, 2000);
        expect_squares(4, 0, 1000);
        if (by_rows) continue; /* the adjoint of a row-major W would be copied */
        set_results(1000);
        expect_success(blas_mat_herk(gpu, 1, W, 2, Z));
        expect_squares(2, 2 * LONG, 2000);
        set_results(1000);
        expect_success(blas_mat_gemv(gpu, 1, W, blas_row(W, 0), 2, blas_col(Z, 0)));
        expect_squares(3, 2 * LONG, 2000);
    }
}

/* Each matrix of a large batch would otherwise have one block of threads. */
TEST(a_batch_of_long_products_does_not_drift) {
    enum { COUNT = 528 };
    const blas_view_float x = blas_vector(tenths.data, 1 << 22, 1);
#ifdef TGBLAS_HOST
    const int64_t count = 2;
#else
    const int64_t count = COUNT;
#endif
    blas_array_float y = {0};
    float got[COUNT];
    expect_success(blas_resize(gpu, &y, 1, 1, count));
    expect_success(blas_mat_gemm(gpu, 1, blas_transposed(x), x, 0, y));
    expect_success(blas_download(gpu, &y, got));
    expect_success(blas_free(gpu, &y));
    expect_near(got[count - 1], (1 << 22) * (double)tenth * tenth);
}

/* The terms differ, so a block that starts in the wrong place shows. The sums are exact. */
TEST(the_blocks_of_a_long_sum_take_each_term_once) {
    enum { K = 33001, LD = K + 1 };
    float *const host = test_memory(sizeof(float[3][LD]));
    for (int64_t i = 0; i < 3 * (int64_t)LD; i++) host[i] = (float)(random_bits() % 7) - 3;
    const float *const a = place_bytes(host, sizeof(float[3][LD]));
    for (int32_t by_rows = 0; by_rows < 2; by_rows++) {
        const int64_t down = by_rows ? LD : 1, across = by_rows ? 1 : 3;
        const blas_view_float A = by_rows ? blas_row_major(a, 2, K, LD)
                                          : blas_col_major(a, 2, K, 3),
                              B = by_rows ? blas_row_major(a + LD, 2, K, LD)
                                          : blas_col_major(a + 1, 2, K, 3),
                              C = blas_col_major(results.data, 2, 2, 0),
                              back = blas_reversed(blas_row(B, 1));
        float products[3][3] = {{0}}, backwards = 0, dot = 0;
        for (int64_t l = 0; l < K; l++) {
            for (int32_t e = 0; e < 9; e++)
                products[e / 3][e % 3] +=
                    host[e / 3 * down + l * across] * host[e % 3 * down + l * across];
            backwards += host[down + l * across] * host[2 * down + (K - 1 - l) * across];
        }
        expect_success(blas_vec_dot(gpu, blas_row(A, 1), back, &dot));
        expect_near(dot, backwards);
        expect_success(blas_mat_gemv(gpu, 1, A, back, 0, blas_col(C, 0)));
        expect_near(result_at(1), backwards);
        expect_success(blas_mat_gemm(gpu, 1, A, blas_transposed(B), 0, C));
        expect_near(result_at(2), products[0][2]);
        expect_success(blas_mat_syrk(gpu, 1, A, 0, C));
        expect_near(result_at(1), products[1][0]);
        expect_success(blas_mat_syr2k(gpu, 1, A, B, 0, C));
        expect_near(result_at(1), products[1][1] + products[2][0]);
    }
}

/* On a GPU this is one call of cuBLAS. */
#ifdef TGBLAS_HOST
TEST(a_long_16_bit_product_does_not_drift) {
    enum { K = 1 << 22 };
    blas_bf16 *const x = test_memory(K * sizeof *x);
    const blas_bf16 value = blas_bf16_from_float(tenth);
    for (int64_t i = 0; i < K; i++) x[i] = value;
    const double wanted = K * pow(blas_bf16_to_float(value), 2);
    const blas_view_bf16 v = blas_vector(x, K, 1);
    expect_success(
        blas_mat_gemm(gpu, 1, blas_transposed(v), v, 0, blas_vector(results.data, 1, 1)));
    expect_near(result_at(0), wanted);
}
#endif
