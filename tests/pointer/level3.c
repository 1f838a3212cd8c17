/* Matrix-matrix routines against plain loops. Every operand is at an offset with a padded ld, and
 * the other triangle is all guards, which covers the ways CLBlast's and CUDAfy's users call them.
 */
#include "support/element.h"
#include "variant.h"

#define CHECK_GENERAL_PRODUCT(routine)                                                             \
    FOR_EACH_VARIANT(v, OP | OP_B) {                                                               \
        const matrix A = random_matrix(ELEMENT, v.m, v.k), B = random_matrix(ELEMENT, v.k, v.n);   \
        const matrix C = random_matrix(ELEMENT, v.m, v.n);                                         \
        const element alpha = random_element(), beta = random_element();                           \
        const element *const a = place(stored_for(v.op, A), as_matrix(LDA));                       \
        const element *const b = place(stored_for(v.op_b, B), as_matrix(LDB));                     \
        element *const c = place(C, as_matrix(LDC));                                               \
        expect_success(                                                                            \
            routine(gpu, v.op, v.op_b, v.m, v.n, v.k, alpha, a, LDA, b, LDB, beta, c, LDC));       \
        expect_contents(c, combination(alpha, product(A, B), beta, C));                            \
    }

TEST(gemm_multiplies_with_every_pair_of_ops){CHECK_GENERAL_PRODUCT(blas_gemm)}

#if ELEMENT_IS_COMPLEX
TEST(gemm3m_multiplies_with_every_pair_of_ops){CHECK_GENERAL_PRODUCT(blas_gemm3m)}
#endif

#define CHECK_HALF_STORED_MULTIPLY(routine, make_matrix)                                           \
    FOR_EACH_VARIANT(v, SIDE | UPLO) {                                                             \
        const matrix A = make_matrix(ELEMENT, order_of(v));                                        \
        const matrix B = random_matrix(ELEMENT, v.m, v.n), C = random_matrix(ELEMENT, v.m, v.n);   \
        const element alpha = random_element(), beta = random_element();                           \
        const element *const a = place(A, as_triangle(v.uplo, LDA));                               \
        const element *const b = place(B, as_matrix(LDB));                                         \
        element *const c = place(C, as_matrix(LDC));                                               \
        expect_success(                                                                            \
            routine(gpu, v.side, v.uplo, v.m, v.n, alpha, a, LDA, b, LDB, beta, c, LDC));          \
        expect_contents(c, combination(alpha, product_on(v.side, A, B), beta, C));                 \
    }

TEST(symm_mirrors_one_triangle_on_either_side){
    CHECK_HALF_STORED_MULTIPLY(blas_symm,
                               symmetric_matrix)} TEST(hemm_mirrors_and_conjugates_on_either_side) {
    CHECK_HALF_STORED_MULTIPLY(blas_hemm, hermitian_matrix)
}

/* A and B are n×k as the routine sees them, after its op. */
typedef struct {
    matrix A, B, C;
    const element *a, *b;
    element *c;
} rank_k_update;

static rank_k_update prepare_update(variant v, matrix A, matrix B) {
    const matrix C = hermitian_matrix(ELEMENT, v.n);
    return (rank_k_update){A,
                           B,
                           C,
                           place(stored_for(v.op, A), as_matrix(LDA)),
                           place(stored_for(v.op, B), as_matrix(LDB)),
                           place(C, as_triangle(v.uplo, LDC))};
}

static rank_k_update unrelated_factors(variant v) {
    const matrix A = random_matrix(ELEMENT, v.n, v.k);
    return prepare_update(v, A, random_matrix(ELEMENT, v.n, v.k));
}

/* syrkx and herkx may assume that the product is symmetric: B is A with its columns scaled. */
static rank_k_update related_factors(variant v) {
    const matrix A = random_matrix(ELEMENT, v.n, v.k), scales = zero_matrix(ELEMENT, v.k, 1);
    for (int64_t j = 0; j < v.k; j++) set_at(scales, j, 0, j % 2 ? 2 : -0.5);
    return prepare_update(v, A, product(A, diagonal_matrix(scales)));
}

/* `flip` is `transposed` or `adjoint`; `scalar` is the type of the scalars that herk keeps real. */
#define CHECK_RANK_K(routine, ops, flip, scalar)                                                   \
    FOR_EACH_VARIANT(v, UPLO | ops) {                                                              \
        const rank_k_update p = unrelated_factors(v);                                              \
        const scalar alpha = (scalar)random_element(), beta = (scalar)random_element();            \
        expect_success(routine(gpu, v.uplo, v.op, v.n, v.k, alpha, p.a, LDA, beta, p.c, LDC));     \
        expect_contents(p.c, combination(alpha, product(p.A, flip(p.A)), beta, p.C));              \
    }

#define CHECK_RANK_2K(routine, ops, flip, scalar)                                                  \
    FOR_EACH_VARIANT(v, UPLO | ops) {                                                              \
        const rank_k_update p = unrelated_factors(v);                                              \
        const element alpha = random_element();                                                    \
        const scalar beta = (scalar)random_element();                                              \
        expect_success(                                                                            \
            routine(gpu, v.uplo, v.op, v.n, v.k, alpha, p.a, LDA, p.b, LDB, beta, p.c, LDC));      \
        const matrix P = scaled(alpha, product(p.A, flip(p.B)));                                   \
        expect_contents(p.c, combination(1, combination(1, P, 1, flip(P)), beta, p.C));            \
    }

#define CHECK_RANK_K_OF_TWO(routine, ops, flip, scalar)                                            \
    FOR_EACH_VARIANT(v, UPLO | ops) {                                                              \
        const rank_k_update p = related_factors(v);                                                \
        const element alpha = (scalar)random_element();                                            \
        const scalar beta = (scalar)random_element();                                              \
        expect_success(                                                                            \
            routine(gpu, v.uplo, v.op, v.n, v.k, alpha, p.a, LDA, p.b, LDB, beta, p.c, LDC));      \
        expect_contents(p.c, combination(alpha, product(p.A, flip(p.B)), beta, p.C));              \
    }

TEST(syrk_updates_only_its_triangle){
    CHECK_RANK_K(blas_syrk, OP_N_OR_T, transposed, element)} TEST(herk_takes_real_scalars){
    CHECK_RANK_K(blas_herk, OP_N_OR_C, adjoint, real)} TEST(syr2k_updates_only_its_triangle){
    CHECK_RANK_2K(blas_syr2k, OP_N_OR_T, transposed, element)} TEST(her2k_takes_a_real_beta){
    CHECK_RANK_2K(blas_her2k, OP_N_OR_C, adjoint, real)} TEST(syrkx_updates_only_its_triangle){
    CHECK_RANK_K_OF_TWO(blas_syrkx, OP_N_OR_T, transposed, element)} TEST(herkx_takes_a_real_beta) {
    CHECK_RANK_K_OF_TWO(blas_herkx, OP_N_OR_C, adjoint, real)
}

typedef struct {
    element alpha;
    matrix A, B; /* A as the routine sees it, after its op */
    const element *a;
    element *b;
} triangular_problem;

static triangular_problem prepare_triangular(variant v) {
    const matrix A = triangle_of(dominant_matrix(ELEMENT, order_of(v)), v.uplo, v.diag);
    const matrix B = random_matrix(ELEMENT, v.m, v.n);
    return (triangular_problem){random_element(), apply_op(v.op, A), B,
                                place(A, with_diag(as_triangle(v.uplo, LDA), v.diag)),
                                place(B, as_matrix(LDB))};
}

TEST(trmm_writes_c_and_leaves_b) {
    FOR_EACH_VARIANT(v, SIDE | UPLO | OP | DIAG) {
        const triangular_problem p = prepare_triangular(v);
        element *const c = place(random_matrix(ELEMENT, v.m, v.n), as_matrix(LDC));
        expect_success(blas_trmm(gpu, v.side, v.uplo, v.op, v.diag, v.m, v.n, p.alpha, p.a, LDA,
                                 p.b, LDB, c, LDC));
        expect_contents(c, scaled(p.alpha, product_on(v.side, p.A, p.B)));
    }
}

TEST(trmm_works_in_place) {
    FOR_EACH_VARIANT(v, SIDE | UPLO | OP | DIAG) {
        const triangular_problem p = prepare_triangular(v);
        expect_success(blas_trmm(gpu, v.side, v.uplo, v.op, v.diag, v.m, v.n, p.alpha, p.a, LDA,
                                 p.b, LDB, p.b, LDB));
        expect_contents(p.b, scaled(p.alpha, product_on(v.side, p.A, p.B)));
    }
}

TEST(trsm_solves_on_either_side) {
    FOR_EACH_VARIANT(v, SIDE | UPLO | OP | DIAG) {
        const triangular_problem p = prepare_triangular(v);
        expect_success(
            blas_trsm(gpu, v.side, v.uplo, v.op, v.diag, v.m, v.n, p.alpha, p.a, LDA, p.b, LDB));
        expect_close(normwise(product_on(v.side, p.A, fetch(p.b)), order_of(v)),
                     scaled(p.alpha, p.B));
    }
}
