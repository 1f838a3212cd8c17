/* Sizes past what an int holds, and batches past what one CUDA grid dimension does. */
#include <limits.h>

#include "support/device.h"

/* Cut to 32 bits, a size with this added is valid again, and the call would succeed. */
static const int64_t wrap = INT64_C(1) << 32;

/* Makes the call once for each of size[0] to size[count - 1], with that one too large. */
#define CHECK_REFUSED(routine, count, ...)                                                         \
    for (int large = 0; large < (count); large++) {                                                \
        int64_t size[] = {1, 1, 1, 1, 1, 1};                                                       \
        size[large] += wrap;                                                                       \
        describe_case(#routine " with size[%d] past INT_MAX", large);                              \
        expect_status(routine(gpu, __VA_ARGS__), CUBLAS_STATUS_INVALID_VALUE);                     \
        expect_substring(blas_message(gpu), #routine);                                             \
        expect_rest_unchanged();                                                                   \
    }

static double *one_number(double value) {
    return place(VECTOR(TYPE_D, value), as_batch(as_matrix(1), 1, 4));
}
static double **one_matrix(double value) { return (double **)item_pointers(one_number(value)); }
static int *one_int(void) { return place_bytes(&(int){1}, sizeof(int)); }

TEST(packing_refuses_sizes_past_int_max) {
    const cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;
    CHECK_REFUSED(blas_tpttr, 2, lower, size[0], one_number(2), one_number(3), size[1])
    CHECK_REFUSED(blas_trttp, 2, lower, size[0], one_number(2), size[1], one_number(3))
}

TEST(batched_lapack_refuses_sizes_past_int_max) {
    const cublasOperation_t op = CUBLAS_OP_N;
    int info = 0;
    CHECK_REFUSED(blas_getrf_batched, 3, size[0], one_matrix(2), size[1], one_int(), one_int(),
                  size[2])
    CHECK_REFUSED(blas_getrs_batched, 5, op, size[0], size[1], one_matrix(2), size[2], one_int(),
                  one_matrix(3), size[3], &info, size[4])
    CHECK_REFUSED(blas_getri_batched, 4, size[0], one_matrix(2), size[1], one_int(), one_matrix(3),
                  size[2], one_int(), size[3])
    CHECK_REFUSED(blas_matinv_batched, 4, size[0], one_matrix(2), size[1], one_matrix(3), size[2],
                  one_int(), size[3])
    CHECK_REFUSED(blas_geqrf_batched, 4, size[0], size[1], one_matrix(2), size[2], one_matrix(3),
                  &info, size[3])
    CHECK_REFUSED(blas_gels_batched, 6, op, size[0], size[1], size[2], one_matrix(2), size[3],
                  one_matrix(3), size[4], &info, one_int(), size[5])
}

TEST(an_int_index_refuses_sizes_past_int_max) {
    int index = -1;
    CHECK_REFUSED(blas_iamax, 2, size[0], one_number(2), size[1], &index)
    CHECK_REFUSED(blas_iamin, 2, size[0], one_number(2), size[1], &index)
    expect_integer(index, -1);
}

#ifdef TGBLAS_HOST
TEST(the_host_back_end_says_why_it_refuses_a_size_past_its_int) {
    const double *const a = one_number(2);
    double *const c = one_number(3);
    expect_status(blas_axpy(gpu, (int64_t)INT_MAX + 1, 1, a, 1, c, 1), CUBLAS_STATUS_NOT_SUPPORTED);
    expect_substring(blas_message(gpu), "blas_axpy");
    expect_substring(blas_message(gpu), "host");
    expect_status(blas_gemm(gpu, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, 1, a, wrap + 1, a, 1, 0, c, 1),
                  CUBLAS_STATUS_NOT_SUPPORTED);
    expect_substring(blas_message(gpu), "blas_gemm");
    expect_rest_unchanged();
}
#else
TEST(iamax_finds_the_last_of_three_billion) {
    const int64_t n = 3000000000;
    blas_array(float) x = {0};
    if (blas_resize(gpu, &x, n) == CUBLAS_STATUS_ALLOC_FAILED) skip(); /* It takes 12 GB. */
    const float *const largest = place(VECTOR(TYPE_S, 7), as_vector(1));
    int64_t index = 0;
    expect_success(blas_zero(gpu, &x));
    expect_success(blas_copy(gpu, 1, largest, 1, x.data + n - 1, 1));
    expect_success(blas_iamax(gpu, n, x.data, 1, &index));
    expect_success(blas_free(gpu, &x));
    expect_success(blas_trim(gpu));
    expect_integer(index, n);
}
#endif

enum { MANY = 65537 };

/* MANY 1×1 matrices that hold 1, 2, 3 and so on. */
static double *many_numbers(void) {
    double *const host = test_memory(MANY * sizeof *host);
    for (int k = 0; k < MANY; k++) host[k] = k + 1;
    return place_bytes(host, MANY * sizeof *host);
}

static double **pointers_to(double *numbers) {
    double **const host = (double **)test_memory(MANY * sizeof *host);
    for (int k = 0; k < MANY; k++) host[k] = numbers + k;
    return (double **)place_bytes((const void *)host, MANY * sizeof *host);
}

static void expect_squares(const double *device) {
    const double *const got = fetch_bytes(device);
    for (int64_t k = 1; k <= MANY; k++) expect_integer((int64_t)got[k - 1], k * k);
}

TEST(gemm_strided_batched_computes_all_of_65537_matrices) {
    const double *const a = many_numbers();
    double *const c = many_numbers();
    expect_success(blas_gemm_strided_batched(gpu, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, 1, a, 1, 1, a,
                                             1, 1, 0, c, 1, 1, MANY));
    expect_squares(c);
}

TEST(gemm_batched_computes_all_of_65537_matrices) {
    double **const a = pointers_to(many_numbers()), *const c = many_numbers();
    expect_success(blas_gemm_batched(gpu, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, 1, a, 1, a, 1, 0,
                                     pointers_to(c), 1, MANY));
    expect_squares(c);
}

TEST(getrf_batched_factors_all_of_65537_matrices) {
    const size_t bytes = MANY * sizeof(int);
    int *const pivots = place_bytes(test_memory(bytes), bytes), *const info = place_bytes(
                                                                    test_memory(bytes), bytes);
    expect_success(blas_getrf_batched(gpu, 1, pointers_to(many_numbers()), 1, pivots, info, MANY));
    const int *const got = fetch_bytes(pivots);
    for (int k = 0; k < MANY; k++) expect_integer(got[k], 1);
}
