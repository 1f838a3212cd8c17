/* Small calls with answers worked out on paper. Those on arrays are what mxlib's users write. */
#include <complex.h>

#include "support/element.h"

static void expect_array(const blas_array(element) * x, matrix wanted) {
    element host[8];
    expect_integer(x->size, wanted.rows);
    expect_success(blas_download(gpu, x, host));
    for (int64_t i = 0; i < wanted.rows; i++)
        expect_close(VECTOR(ELEMENT, host[i]), VECTOR(ELEMENT, at(wanted, i, 0)));
}

static const element counting[] = {0, 1, 2, 3, 4};

TEST(scal_doubles_an_array_that_upload_allocated) {
    blas_array(element) x = {0};
    expect_success(blas_upload(gpu, &x, counting, 5));
    expect_success(blas_scal(gpu, x.size, 2, x.data, 1));
    expect_array(&x, VECTOR(ELEMENT, 0, 2, 4, 6, 8));
    expect_success(blas_free(gpu, &x));
}

TEST(axpy_adds_onto_an_array_uploaded_after_a_resize) {
    blas_array(element) x = {0}, y = {0};
    expect_success(blas_upload(gpu, &x, counting, 5));
    expect_success(blas_resize(gpu, &y, 5));
    expect_success(blas_upload(gpu, &y, ((const element[]){1, 1, 1, 1, 1})));
    expect_success(blas_axpy(gpu, 5, 2, x.data, 1, y.data, 1));
    expect_array(&y, VECTOR(ELEMENT, 1, 3, 5, 7, 9));
    expect_success(blas_free(gpu, &x));
    expect_success(blas_free(gpu, &y));
}

TEST(gemv_reads_an_array_by_columns) {
    blas_array(element) a = {0}, x = {0}, y = {0};
    expect_success(blas_upload(gpu, &a, counting + 1, 2, 2));
    expect_success(blas_upload(gpu, &x, counting + 1, 2));
    expect_success(blas_resize(gpu, &y, 2));
    expect_success(
        blas_gemv(gpu, CUBLAS_OP_N, a.rows, a.cols, 1, a.data, a.rows, x.data, 1, 0, y.data, 1));
    expect_array(&y, VECTOR(ELEMENT, 7, 10));

    expect_success(blas_upload(gpu, &y, counting + 1));
    expect_success(
        blas_gemv(gpu, CUBLAS_OP_N, a.rows, a.cols, 1, a.data, a.rows, x.data, 1, 1, y.data, 1));
    expect_array(&y, VECTOR(ELEMENT, 8, 12));
    expect_success(blas_free(gpu, &a));
    expect_success(blas_free(gpu, &x));
    expect_success(blas_free(gpu, &y));
}

TEST(iamax_ranks_by_size_and_counts_from_one) {
    const element *const x = place(VECTOR(ELEMENT, 1, -7, 3), as_vector(1));
    int index = 0;
    expect_success(blas_iamax(gpu, 3, x, 1, &index));
    expect_integer(index, 2);
}

#if ELEMENT_IS_COMPLEX
TEST(dotc_conjugates_its_first_operand) {
    const element *const x = place(VECTOR(ELEMENT, 1 + 2 * I, 3 - I), as_vector(1));
    const element *const y = place(VECTOR(ELEMENT, 2 - I, 1 + 4 * I), as_vector(1));
    element dot = 0;
    expect_success(blas_dotc(gpu, 2, x, 1, y, 1, &dot));
    expect_close(VECTOR(ELEMENT, dot), VECTOR(ELEMENT, -1 + 8 * I));
}

TEST(asum_adds_parts_and_not_moduli) {
    const element *const x = place(VECTOR(ELEMENT, 3 + 4 * I, 6), as_vector(1));
    real sum = 0;
    expect_success(blas_asum(gpu, 2, x, 1, &sum));
    expect_close(VECTOR(REAL, sum), VECTOR(REAL, 13));
}

TEST(gemm_multiplies_a_matrix_by_its_adjoint) {
    const element *const z =
        place(MATRIX(ELEMENT, 2, 3, 1 + I, 2, 3 * I, 4, 5 - I, 6), as_matrix(2));
    element *const c = place(zero_matrix(ELEMENT, 2, 2), as_matrix(2));
    expect_success(blas_gemm(gpu, CUBLAS_OP_N, CUBLAS_OP_C, 2, 2, 3, 1, z, 2, z, 2, 0, c, 2));
    expect_contents(c, MATRIX(ELEMENT, 2, 2, 15, 14 + 24 * I, 14 - 24 * I, 78));
}
#endif
