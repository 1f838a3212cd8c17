/* Matrix-vector routines against plain loops, in full, banded and packed storage. */
#include "support/element.h"
#include "variant.h"

enum { BELOW = 2, ABOVE = 1, HALF_BAND = 2 };

/* y = alpha op(A) x + beta y */
typedef struct {
    element alpha, beta;
    const element *a, *x;
    element *y;
    matrix wanted;
} vector_product;

static vector_product prepare_vector_product(variant v, matrix A, layout where) {
    const matrix seen = apply_op(v.op, A);
    const matrix X = random_matrix(ELEMENT, seen.cols, 1), Y = random_matrix(ELEMENT, seen.rows, 1);
    const element alpha = random_element(), beta = random_element();
    return (vector_product){alpha,
                            beta,
                            place(A, where),
                            place(X, as_vector(v.incx)),
                            place(Y, as_vector(v.incy)),
                            combination(alpha, product(seen, X), beta, Y)};
}

TEST(gemv_multiplies_by_a_general_matrix) {
    FOR_EACH_VARIANT(v, OP | INCS) {
        const vector_product p =
            prepare_vector_product(v, random_matrix(ELEMENT, v.m, v.n), as_matrix(LDA));
        expect_success(
            blas_gemv(gpu, v.op, v.m, v.n, p.alpha, p.a, LDA, p.x, v.incx, p.beta, p.y, v.incy));
        expect_contents(p.y, p.wanted);
    }
}

TEST(gbmv_multiplies_by_a_band) {
    FOR_EACH_VARIANT(v, OP | INCS) {
        const matrix A = band_of(random_matrix(ELEMENT, v.m, v.n), BELOW, ABOVE);
        const vector_product p = prepare_vector_product(v, A, as_band(BELOW, ABOVE, LDA));
        expect_success(blas_gbmv(gpu, v.op, v.m, v.n, BELOW, ABOVE, p.alpha, p.a, LDA, p.x, v.incx,
                                 p.beta, p.y, v.incy));
        expect_contents(p.y, p.wanted);
    }
}

/* The last arguments are those that describe A: between n and alpha, a band has its width. */
#define CHECK_HALF_STORED_PRODUCT(routine, A, where, ...)                                          \
    FOR_EACH_VARIANT(v, UPLO | INCS) {                                                             \
        const vector_product p = prepare_vector_product(v, A, where);                              \
        expect_success(routine(gpu, v.uplo, v.n, __VA_ARGS__, p.x, v.incx, p.beta, p.y, v.incy));  \
        expect_contents(p.y, p.wanted);                                                            \
    }

static matrix hermitian_band(int64_t n) {
    return band_of(hermitian_matrix(ELEMENT, n), HALF_BAND, HALF_BAND);
}

TEST(symv_mirrors_one_triangle){CHECK_HALF_STORED_PRODUCT(blas_symv, symmetric_matrix(ELEMENT, v.n),
                                                          as_triangle(v.uplo, LDA), p.alpha, p.a,
                                                          LDA)}

TEST(hemv_mirrors_and_conjugates_one_triangle){
    CHECK_HALF_STORED_PRODUCT(blas_hemv, hermitian_matrix(ELEMENT, v.n), as_triangle(v.uplo, LDA),
                              p.alpha, p.a, LDA)}

TEST(hbmv_mirrors_and_conjugates_half_a_band){
    CHECK_HALF_STORED_PRODUCT(blas_hbmv, hermitian_band(v.n), as_half_band(v.uplo, HALF_BAND, LDA),
                              HALF_BAND, p.alpha, p.a, LDA)}

TEST(hpmv_mirrors_and_conjugates_a_packed_triangle){
    CHECK_HALF_STORED_PRODUCT(blas_hpmv, hermitian_matrix(ELEMENT, v.n), as_packed(v.uplo), p.alpha,
                              p.a)}

#if !ELEMENT_IS_COMPLEX
TEST(sbmv_mirrors_half_a_band){CHECK_HALF_STORED_PRODUCT(blas_sbmv, hermitian_band(v.n),
                                                         as_half_band(v.uplo, HALF_BAND, LDA),
                                                         HALF_BAND, p.alpha, p.a, LDA)}

TEST(spmv_mirrors_a_packed_triangle) {
    CHECK_HALF_STORED_PRODUCT(blas_spmv, symmetric_matrix(ELEMENT, v.n), as_packed(v.uplo), p.alpha,
                              p.a)
}
#endif

static void expect_product(const element *x, matrix A, matrix before) {
    expect_contents(x, product(A, before));
}

static void expect_solution(const element *x, matrix A, matrix before) {
    expect_close(normwise(product(A, fetch(x)), A.rows), before);
}

/* `width` is how many diagonals A has beside the main one. */
#define CHECK_TRIANGULAR(routine, expect_result, width, where, ...)                                \
    FOR_EACH_VARIANT(v, UPLO | OP | DIAG | INCS) {                                                 \
        const matrix A =                                                                           \
            triangle_of(band_of(dominant_matrix(ELEMENT, v.n), width, width), v.uplo, v.diag);     \
        const matrix X = random_matrix(ELEMENT, v.n, 1);                                           \
        const element *const a = place(A, with_diag(where, v.diag));                               \
        element *const x = place(X, as_vector(v.incx));                                            \
        expect_success(routine(gpu, v.uplo, v.op, v.diag, v.n, __VA_ARGS__, x, v.incx));           \
        expect_result(x, apply_op(v.op, A), X);                                                    \
    }

TEST(trmv_multiplies_by_a_triangle){
    CHECK_TRIANGULAR(blas_trmv, expect_product, v.n, as_triangle(v.uplo, LDA), a, LDA)}

TEST(tbmv_multiplies_by_a_triangular_band){CHECK_TRIANGULAR(blas_tbmv, expect_product, HALF_BAND,
                                                            as_half_band(v.uplo, HALF_BAND, LDA),
                                                            HALF_BAND, a, LDA)}

TEST(tpmv_multiplies_by_a_packed_triangle){
    CHECK_TRIANGULAR(blas_tpmv, expect_product, v.n, as_packed(v.uplo), a)}

TEST(trsv_solves_with_a_triangle){
    CHECK_TRIANGULAR(blas_trsv, expect_solution, v.n, as_triangle(v.uplo, LDA), a, LDA)}

TEST(tbsv_solves_with_a_triangular_band){CHECK_TRIANGULAR(blas_tbsv, expect_solution, HALF_BAND,
                                                          as_half_band(v.uplo, HALF_BAND, LDA),
                                                          HALF_BAND, a, LDA)}

TEST(tpsv_solves_with_a_packed_triangle){
    CHECK_TRIANGULAR(blas_tpsv, expect_solution, v.n, as_packed(v.uplo), a)}

/* A += alpha x flip(y), where flip is `transposed` or `adjoint`. */
#define CHECK_GENERAL_UPDATE(routine, flip)                                                        \
    FOR_EACH_VARIANT(v, INCS) {                                                                    \
        const matrix X = random_matrix(ELEMENT, v.m, 1), Y = random_matrix(ELEMENT, v.n, 1);       \
        const matrix A = random_matrix(ELEMENT, v.m, v.n);                                         \
        const element alpha = random_element();                                                    \
        const element *const x = place(X, as_vector(v.incx)), *const y =                           \
                                                                  place(Y, as_vector(v.incy));     \
        element *const a = place(A, as_matrix(LDA));                                               \
        expect_success(routine(gpu, v.m, v.n, alpha, x, v.incx, y, v.incy, a, LDA));               \
        expect_contents(a, combination(alpha, product(X, flip(Y)), 1, A));                         \
    }

TEST(ger_adds_an_outer_product){
    CHECK_GENERAL_UPDATE(blas_ger, transposed)} TEST(geru_leaves_y_unconjugated){
    CHECK_GENERAL_UPDATE(blas_geru, transposed)} TEST(gerc_conjugates_y) {
    CHECK_GENERAL_UPDATE(blas_gerc, adjoint)
}

/* A += alpha x flip(x) */
#define CHECK_RANK_1_UPDATE(routine, flip, scalar, where, ...)                                     \
    FOR_EACH_VARIANT(v, UPLO | INCS) {                                                             \
        const matrix X = random_matrix(ELEMENT, v.n, 1), A = hermitian_matrix(ELEMENT, v.n);       \
        const scalar alpha = (scalar)random_element();                                             \
        const element *const x = place(X, as_vector(v.incx));                                      \
        element *const a = place(A, where);                                                        \
        expect_success(routine(gpu, v.uplo, v.n, alpha, x, v.incx, __VA_ARGS__));                  \
        expect_contents(a, combination(alpha, product(X, flip(X)), 1, A));                         \
    }

/* A += P + flip(P), where P = alpha x flip(y) */
#define CHECK_RANK_2_UPDATE(routine, flip, where, ...)                                             \
    FOR_EACH_VARIANT(v, UPLO | INCS) {                                                             \
        const matrix X = random_matrix(ELEMENT, v.n, 1), Y = random_matrix(ELEMENT, v.n, 1);       \
        const matrix A = hermitian_matrix(ELEMENT, v.n);                                           \
        const element alpha = random_element();                                                    \
        const element *const x = place(X, as_vector(v.incx)), *const y =                           \
                                                                  place(Y, as_vector(v.incy));     \
        element *const a = place(A, where);                                                        \
        expect_success(routine(gpu, v.uplo, v.n, alpha, x, v.incx, y, v.incy, __VA_ARGS__));       \
        const matrix P = scaled(alpha, product(X, flip(Y)));                                       \
        expect_contents(a, combination(1, combination(1, P, 1, flip(P)), 1, A));                   \
    }

TEST(syr_updates_one_triangle){
    CHECK_RANK_1_UPDATE(blas_syr, transposed, element, as_triangle(v.uplo, LDA), a, LDA)}

TEST(her_updates_one_triangle_with_a_real_alpha){
    CHECK_RANK_1_UPDATE(blas_her, adjoint, real, as_triangle(v.uplo, LDA), a, LDA)}

TEST(hpr_updates_a_packed_triangle_with_a_real_alpha){
    CHECK_RANK_1_UPDATE(blas_hpr, adjoint, real, as_packed(v.uplo), a)}

TEST(syr2_updates_one_triangle){
    CHECK_RANK_2_UPDATE(blas_syr2, transposed, as_triangle(v.uplo, LDA), a, LDA)}

TEST(her2_updates_one_triangle){
    CHECK_RANK_2_UPDATE(blas_her2, adjoint, as_triangle(v.uplo, LDA), a, LDA)}

TEST(hpr2_updates_a_packed_triangle){CHECK_RANK_2_UPDATE(blas_hpr2, adjoint, as_packed(v.uplo), a)}

#if !ELEMENT_IS_COMPLEX
TEST(spr_updates_a_packed_triangle){
    CHECK_RANK_1_UPDATE(blas_spr, transposed, real, as_packed(v.uplo), a)}

TEST(spr2_updates_a_packed_triangle) {
    CHECK_RANK_2_UPDATE(blas_spr2, transposed, as_packed(v.uplo), a)
}
#endif
