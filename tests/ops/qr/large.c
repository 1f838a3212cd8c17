/* blas_mat_qr at the least size that goes to cuSOLVER, whose kernels change with the size. The
 * reference arithmetic would take minutes here, so the device computes the ratios. */
#include <float.h>

#include "support/launches.h"
#include "support/random.h"
#include "support/typed_views.h"

/* Each is a formula for the m x n matrix A, from a random X. */
static const char *const kinds[] = {
    "A = X",
    "A = 1",
    "A = (1 + floor(row() / 1000)) * (1 + floor(col() / 700))",
    "A = X * exp(-row() / 2.0)",
    "A = X * exp(-abs(row() - col()) * 8.0)",
};

static real norm_of(blas_array(element) * X) {
    real norm = 0;
    expect_success(blas_vec_nrm2(gpu, blas_flat(*X), &norm));
    return norm;
}

/* LAPACK's two ratios, in the Frobenius norm, and divided by only the square root of the size. */
static void expect_decomposed(int64_t m, int64_t n) {
    const int64_t k = smaller(m, n);
    const real unit = (real)((REAL == TYPE_S ? FLT_EPSILON : DBL_EPSILON) * sqrt((double)k));
    blas_array(element) A = {0}, X = {0}, Q = {0}, R = {0}, G = {0};
    (void)blas_resize(gpu, &A, m, n);
    (void)blas_resize(gpu, &X, m, n);
    (void)blas_resize(gpu, &Q, m, k);
    (void)blas_resize(gpu, &R, k, n);
    (void)blas_resize(gpu, &G, k, k);
    (void)blas_eval(gpu, "X = sin(0.37 * row() * col() + row() + 3 * col())", X);
    if (ELEMENT_IS_COMPLEX) (void)blas_vec_scal(gpu, number_of(0.6L, 0.8L), blas_flat(X));
    for (int64_t i = 0; i < COUNT_OF(kinds); i++) {
        describe_case("%" PRId64 "x%" PRId64 ", %s", m, n, kinds[i]);
        expect_success(strchr(kinds[i], 'X') ? blas_eval(gpu, kinds[i], A, X)
                                             : blas_eval(gpu, kinds[i], A));
        const int64_t before = launches_of(gpu, "geqrf guard");
        expect_success(blas_mat_qr(gpu, A, Q, R));
        assert_true(launches_of(gpu, "geqrf guard") > before);

        const real size = norm_of(&A);
        (void)blas_mat_gemm(gpu, -1, Q, R, 1, A);
        (void)blas_vec_fill(gpu, 0, blas_flat(G));
        (void)blas_vec_fill(gpu, 1, blas_diag(G));
        (void)blas_mat_gemm(gpu, -1, blas_adjoint(Q), Q, 1, G);
        const real residual = norm_of(&A) / size / unit,
                   orthogonality = norm_of(&G) / (real)sqrt((double)k) / unit;
        print_message("residual %.2g, orthogonality %.2g\n", (double)residual,
                      (double)orthogonality);
        assert_true(residual < 30 && orthogonality < 30);
    }
    blas_array(element) *const all[] = {&A, &X, &Q, &R, &G};
    for (int64_t i = 0; i < COUNT_OF(all); i++) expect_success(blas_free(gpu, all[i]));
}

static int64_t least_side(void) { return tgblas_cusolver_qr_min_side((tgblas_type)(1 << ELEMENT)); }

TEST(square_matrices_of_any_rank_are_decomposed) { expect_decomposed(least_side(), least_side()); }

TEST(tall_matrices_of_any_rank_are_decomposed) {
    expect_decomposed(4 * least_side() + 1, least_side() / 4 + 1);
}

TEST(wide_matrices_of_any_rank_are_decomposed) {
    expect_decomposed(least_side() + 1, least_side() + 100);
}
