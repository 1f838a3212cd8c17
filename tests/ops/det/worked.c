/* det and slogdet on cases whose answers were worked out on paper, and their arguments. */
#include <complex.h>
#include <inttypes.h>
#include <math.h>

#include "support/views.h"

static blas_view_double doubles(const double *host, int64_t rows, int64_t cols) {
    return blas_col_major((double *)place_bytes(host, (size_t)(rows * cols) * sizeof *host), rows,
                          cols, 0);
}

static blas_view_double zeros(int64_t rows, int64_t cols) {
    return doubles(test_memory((size_t)(rows * cols) * sizeof(double)), rows, cols);
}

/* [1 2; 4 4] takes one row exchange. */
static blas_view_double minus_four(void) { return doubles((const double[]){1, 4, 2, 4}, 2, 2); }

TEST(det_and_slogdet_return_to_host_pointers) {
    const blas_view_double A = minus_four();
    double det = 0, sign = 0, logabs = 0, alone = 0;
    expect_success(blas_mat_det(gpu, A, &det));
    expect_success(blas_mat_slogdet(gpu, A, &sign, &logabs));
    expect_success(blas_mat_slogdet(gpu, A, NULL, &alone));
    assert_true(det == -4 && sign == -1 && alone == logabs);
    assert_true(fabs(logabs - log(4)) <= 0x1p-51);
    expect_rest_unchanged();
}

TEST(one_result_may_be_on_the_host_and_the_other_on_the_device) {
    const blas_view_double A = minus_four(), sign = zeros(1, 1);
    double logabs = 0;
    expect_success(blas_mat_slogdet(gpu, A, sign, &logabs));
    assert_true(*(const double *)fetch_bytes(sign.data) == -1 && fabs(logabs - log(4)) <= 0x1p-51);
}

/* det [2i 1; 0 1 + i] = -2 + 2i */
TEST(the_determinant_of_an_adjoint_is_the_conjugate) {
    const double _Complex a[] = {2 * I, 0, 1, 1 + I};
    const blas_view_cdouble A =
        blas_col_major((cuDoubleComplex *)place_bytes(a, sizeof a), 2, 2, 0);
    double _Complex det = 0, sign = 0;
    double logabs = 0;
    expect_success(blas_mat_det(gpu, A, &det));
    expect_success(blas_mat_slogdet(gpu, blas_adjoint(A), &sign, &logabs));
    assert_true(det == -2 + 2 * I && cabs(sign - (-1 - I) / sqrt(2)) <= 0x1p-51);
    assert_true(fabs(logabs - log(8) / 2) <= 0x1p-51);
}

TEST(the_determinant_of_a_0_by_0_matrix_is_1) {
    const blas_view_double none = blas_block(minus_four(), 0, 0, 0, 0), dets = zeros(3, 1);
    double sign = 0, logabs = 1;
    expect_success(blas_mat_slogdet(gpu, none, &sign, &logabs));
    assert_true(sign == 1 && logabs == 0);
    expect_success(blas_mat_det(gpu, blas_batch(none, 3, 0), dets));
    const double *const got = fetch_bytes(dets.data);
    assert_true(got[0] == 1 && got[1] == 1 && got[2] == 1);
}

/* Matrix k is [0 k; 1 0]. */
TEST(det_takes_all_of_65537_matrices) {
    const int64_t count = 65537;
    double *const a = test_memory((size_t)count * sizeof(double[4]));
    for (int64_t k = 0; k < count; k++) a[4 * k + 1] = 1, a[4 * k + 2] = (double)k;
    const blas_view_double A = blas_batch(blas_block(doubles(a, 2, 2 * count), 0, 0, 2, 2), count,
                                          4),
                           dets = zeros(count, 1);
    expect_success(blas_mat_det(gpu, A, dets));
    const double *const got = fetch_bytes(dets.data);
    for (int64_t k = 0; k < count; k++) assert_true(got[k] == (double)-k);
}

/* 3 times a cyclic shift of an even number of rows, whose determinant is far out of range. Adding
 * the pivots' logarithms one by one in float would be wrong in the fifth digit. */
TEST(slogdet_of_a_2000_by_2000_matrix_is_accurate_in_float) {
    const int64_t n = 2000;
    float *const a = test_memory((size_t)(n * n) * sizeof *a);
    for (int64_t j = 0; j < n; j++) a[j * n + (j + 1) % n] = 3;
    const blas_view_float A =
        blas_col_major((float *)place_bytes(a, (size_t)(n * n) * sizeof *a), n, n, 0);
    float sign = 0, logabs = 0;
    expect_success(blas_mat_slogdet(gpu, A, &sign, &logabs));
    assert_true(sign == -1 && fabs((double)logabs / ((double)n * log(3)) - 1) <= 0x1p-22);
}

TEST(wrong_shapes_and_overlapping_results_are_refused) {
    const blas_view_double A = minus_four(), twice = blas_batch(A, 2, 0), two = zeros(2, 1),
                           one = zeros(1, 1);
    blas_array(double) unsized = {0};
    double host = 0, *const nowhere = NULL;
    expect_refused(blas_mat_det(gpu, two, &host), "A must be square, but it is 2x1");
    expect_refused(blas_mat_det(gpu, blas_lower(A), &host), "A is marked as a triangle");
    expect_refused(blas_mat_det(gpu, unsized, &host), "A has no size");
    expect_refused(blas_mat_det(gpu, A, nowhere), "det is NULL");
    expect_refused(blas_mat_det(gpu, twice, &host), "A is a batch of 2, so det needs", "it has 1");
    expect_refused(blas_mat_det(gpu, A, two), "A is a batch of 1, so det needs", "it has 2");
    expect_refused(blas_mat_det(gpu, A, zeros(2, 2)), "det must be a vector or a batch of 1x1");
    expect_refused(blas_mat_det(gpu, A, blas_block(A, 1, 1, 1, 1)), "overlaps A");
    expect_refused(blas_mat_slogdet(gpu, twice, one, two), "so sign needs");
    expect_refused(blas_mat_slogdet(gpu, A, unsized, one), "sign", "blas_resize");
    expect_refused(blas_mat_slogdet(gpu, A, one, one), "overlaps sign");
    expect_refused(blas_mat_slogdet(gpu, A, &host, &host), "overlaps sign");
    expect_rest_unchanged();
}

typedef struct {
    blas_view_double A, sign, logabs;
} operands;

static cublasStatus_t to_the_device(blas_ctx *ctx, void *user) {
    const operands *o = user;
    return blas_mat_slogdet(ctx, o->A, o->sign, o->logabs);
}

static cublasStatus_t to_the_host(blas_ctx *ctx, void *user) {
    return blas_mat_det(ctx, ((const operands *)user)->A, &(double){0});
}

/* A is zero until after the recording, and then -2 I. */
TEST(a_graph_takes_results_on_the_device_but_not_on_the_host) {
    for (int64_t n = 3; n <= 65; n += 62) {
        describe_case("size %" PRId64, n);
        operands o = {zeros(n, n), zeros(1, 1), zeros(1, 1)};
        blas_graph *graph = NULL;
        expect_success(blas_record(gpu, &graph, to_the_device, &o));
        expect_rest_unchanged();
        expect_success(blas_vec_fill(gpu, -2, blas_diag(o.A)));
        expect_success(blas_replay(gpu, graph));
        assert_true(*(const double *)fetch_bytes(o.sign.data) == -1);
        assert_true(fabs(*(const double *)fetch_bytes(o.logabs.data) / ((double)n * log(2)) - 1) <=
                    0x1p-51);
        assert_true(*(const double *)fetch_bytes(o.A.data) == -2);
        expect_success(blas_graph_free(gpu, graph));
        expect_status(blas_record(gpu, &(blas_graph *){NULL}, to_the_host, &o),
                      CUBLAS_STATUS_INVALID_VALUE);
        expect_status(blas_check(gpu), CUBLAS_STATUS_INVALID_VALUE);
        expect_substring(blas_message(gpu), "waits");
    }
}
