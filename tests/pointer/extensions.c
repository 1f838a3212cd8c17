/* geam, dgmm, tpttr and trttp against plain loops. The dgmm cases are those that CuPy offers. */
#include "support/element.h"
#include "variant.h"

typedef struct {
    element alpha, beta;
    matrix A, B; /* as the routine sees them, after its ops */
    element *a, *b, *c;
} matrix_sum;

static matrix_sum prepare_sum(variant v) {
    const matrix A = random_matrix(ELEMENT, v.m, v.n), B = random_matrix(ELEMENT, v.m, v.n);
    const element alpha = random_element(), beta = random_element();
    return (matrix_sum){alpha,
                        beta,
                        A,
                        B,
                        place(stored_for(v.op, A), as_matrix(LDA)),
                        place(stored_for(v.op_b, B), as_matrix(LDB)),
                        place(zero_matrix(ELEMENT, v.m, v.n), as_matrix(LDC))};
}

TEST(geam_adds_with_every_pair_of_ops) {
    FOR_EACH_VARIANT(v, OP | OP_B) {
        const matrix_sum p = prepare_sum(v);
        expect_success(
            blas_geam(gpu, v.op, v.op_b, v.m, v.n, p.alpha, p.a, LDA, p.beta, p.b, LDB, p.c, LDC));
        expect_contents(p.c, combination(p.alpha, p.A, p.beta, p.B));
    }
}

TEST(geam_works_in_place_of_a) {
    FOR_EACH_VARIANT(v, OP_B) {
        const matrix_sum p = prepare_sum(v);
        expect_success(
            blas_geam(gpu, v.op, v.op_b, v.m, v.n, p.alpha, p.a, LDA, p.beta, p.b, LDB, p.a, LDA));
        expect_contents(p.a, combination(p.alpha, p.A, p.beta, p.B));
    }
}

TEST(geam_works_in_place_of_b) {
    FOR_EACH_VARIANT(v, OP) {
        const matrix_sum p = prepare_sum(v);
        expect_success(
            blas_geam(gpu, v.op, v.op_b, v.m, v.n, p.alpha, p.a, LDA, p.beta, p.b, LDB, p.b, LDB));
        expect_contents(p.b, combination(p.alpha, p.A, p.beta, p.B));
    }
}

TEST(geam_takes_null_for_an_operand_whose_scalar_is_zero) {
    FOR_EACH_VARIANT(v, OP | OP_B) {
        const matrix_sum p = prepare_sum(v);
        expect_success(
            blas_geam(gpu, v.op, v.op_b, v.m, v.n, p.alpha, p.a, LDA, 0, NULL, LDB, p.c, LDC));
        expect_contents(p.c, scaled(p.alpha, p.A));
        expect_success(
            blas_geam(gpu, v.op, v.op_b, v.m, v.n, 0, NULL, LDA, p.beta, p.b, LDB, p.c, LDC));
        expect_contents(p.c, scaled(p.beta, p.B));
    }
}

/* D is the diagonal matrix that x and incx stand for. */
static void check_dgmm(variant v, matrix D, const element *x, int64_t incx) {
    const matrix A = random_matrix(ELEMENT, v.m, v.n);
    element *const a = place(A, as_matrix(LDA));
    element *const c = place(zero_matrix(ELEMENT, v.m, v.n), as_matrix(LDC));

    expect_success(blas_dgmm(gpu, v.side, v.m, v.n, a, LDA, x, incx, c, LDC));
    expect_contents(c, product_on(v.side, D, A));
    expect_contents(a, A);

    expect_success(blas_dgmm(gpu, v.side, v.m, v.n, a, LDA, x, incx, a, LDA));
    expect_contents(a, product_on(v.side, D, A));
}

TEST(dgmm_scales_rows_or_columns_forwards_and_backwards) {
    FOR_EACH_VARIANT(v, SIDE | INCS) {
        const matrix X = random_matrix(ELEMENT, order_of(v), 1);
        check_dgmm(v, diagonal_matrix(X), place(X, as_vector(v.incx)), v.incx);
    }
}

TEST(dgmm_repeats_one_element_when_incx_is_zero) {
    FOR_EACH_VARIANT(v, SIDE) {
        const element x = random_element();
        check_dgmm(v, scaled(x, identity_matrix(ELEMENT, order_of(v))),
                   place(VECTOR(ELEMENT, x), as_vector(1)), 0);
    }
}

TEST(dgmm_reads_the_diagonal_of_a_matrix_when_incx_is_ld_plus_one) {
    FOR_EACH_VARIANT(v, SIDE) {
        const matrix X = random_matrix(ELEMENT, order_of(v), order_of(v));
        check_dgmm(v, band_of(X, 0, 0), place(X, as_matrix(LDB)), LDB + 1);
    }
}

TEST(tpttr_unpacks_into_one_triangle) {
    FOR_EACH_VARIANT(v, UPLO) {
        const matrix A = random_matrix(ELEMENT, v.n, v.n);
        const element *const packed = place(A, as_packed(v.uplo));
        element *const a = place(zero_matrix(ELEMENT, v.n, v.n), as_triangle(v.uplo, LDA));
        expect_success(blas_tpttr(gpu, v.uplo, v.n, packed, a, LDA));
        expect_contents(a, A);
    }
}

TEST(trttp_packs_one_triangle) {
    FOR_EACH_VARIANT(v, UPLO) {
        const matrix A = random_matrix(ELEMENT, v.n, v.n);
        const element *const a = place(A, as_triangle(v.uplo, LDA));
        element *const packed = place(zero_matrix(ELEMENT, v.n, v.n), as_packed(v.uplo));
        expect_success(blas_trttp(gpu, v.uplo, v.n, a, LDA, packed));
        expect_contents(packed, A);
    }
}
