/* Batched products and triangular solves against plain loops. */
#include "batch.h"
#include "variant.h"

/* C = alpha op(A) op_b(B) + beta C for each item; in gemv, B and C are vectors. */
typedef struct {
    element alpha, beta;
    batch a, b, c;
} batched_product;

static batched_product prepare_batched(variant v, int64_t m, int64_t n, int64_t k, layout b,
                                       layout c) {
    batched_product p;
    p.alpha = random_element();
    p.beta = random_element();
    p.a = random_batch(v.op, m, k, as_matrix(LDA));
    p.b = random_batch(v.op_b, k, n, b);
    p.c = random_batch(CUBLAS_OP_N, m, n, c);
    return p;
}

static batched_product prepare_gemv(variant v) {
    const bool plain = v.op == CUBLAS_OP_N;
    return prepare_batched(v, plain ? v.m : v.n, 1, plain ? v.n : v.m, as_vector(v.incx),
                           as_vector(v.incy));
}

static batched_product prepare_gemm(variant v) {
    return prepare_batched(v, v.m, v.n, v.k, as_matrix(LDB), as_matrix(LDC));
}

static void expect_products(variant v, batched_product p) {
    const matrix got = fetch(p.c.first);
    for (int k = 0; k < BATCH; k++) {
        const matrix AB =
            product(apply_op(v.op, item_of(p.a.all, k)), apply_op(v.op_b, item_of(p.b.all, k)));
        expect_close(item_of(got, k), combination(p.alpha, AB, p.beta, item_of(p.c.all, k)));
    }
}

TEST(gemv_batched_follows_pointer_arrays) {
    FOR_EACH_VARIANT(v, OP | POSITIVE_INCS) {
        const batched_product p = prepare_gemv(v);
        expect_success(blas_gemv_batched(gpu, v.op, v.m, v.n, p.alpha, p.a.inputs, LDA, p.b.inputs,
                                         v.incx, p.beta, p.c.pointers, v.incy, BATCH));
        expect_products(v, p);
    }
}

TEST(gemv_strided_batched_follows_strides) {
    FOR_EACH_VARIANT(v, OP | POSITIVE_INCS) {
        const batched_product p = prepare_gemv(v);
        expect_success(blas_gemv_strided_batched(gpu, v.op, v.m, v.n, p.alpha, p.a.first, LDA,
                                                 p.a.stride, p.b.first, v.incx, p.b.stride, p.beta,
                                                 p.c.first, v.incy, p.c.stride, BATCH));
        expect_products(v, p);
    }
}

#define CHECK_BY_POINTERS(routine, input_array, output_array)                                      \
    FOR_EACH_VARIANT(v, OP | OP_B) {                                                               \
        const batched_product p = prepare_gemm(v);                                                 \
        expect_success(routine(gpu, v.op, v.op_b, v.m, v.n, v.k, p.alpha, (input_array)p.a.inputs, \
                               LDA, (input_array)p.b.inputs, LDB, p.beta,                          \
                               (output_array)p.c.pointers, LDC, BATCH));                           \
        expect_products(v, p);                                                                     \
    }

#define CHECK_BY_STRIDES(routine)                                                                  \
    FOR_EACH_VARIANT(v, OP | OP_B) {                                                               \
        const batched_product p = prepare_gemm(v);                                                 \
        expect_success(routine(gpu, v.op, v.op_b, v.m, v.n, v.k, p.alpha, p.a.first, LDA,          \
                               p.a.stride, p.b.first, LDB, p.b.stride, p.beta, p.c.first, LDC,     \
                               p.c.stride, BATCH));                                                \
        expect_products(v, p);                                                                     \
    }

TEST(gemm_batched_follows_pointer_arrays_however_const){
    CHECK_BY_POINTERS(blas_gemm_batched, const element *const *, element *const *)
        CHECK_BY_POINTERS(blas_gemm_batched, const cuda_element **, element **)
            CHECK_BY_POINTERS(blas_gemm_batched, element *const *, cuda_element **)
                CHECK_BY_POINTERS(blas_gemm_batched, element **, cuda_element *const *)}

TEST(gemm_strided_batched_follows_strides){CHECK_BY_STRIDES(blas_gemm_strided_batched)}

#ifdef ELEMENT_C
TEST(gemm3m_batched_follows_pointer_arrays){
    CHECK_BY_POINTERS(blas_gemm3m_batched, const element *const *, element *const *)}

TEST(gemm3m_strided_batched_follows_strides){CHECK_BY_STRIDES(blas_gemm3m_strided_batched)}
#endif

TEST(gemm_strided_batched_shares_a_matrix_whose_stride_is_zero) {
    FOR_EACH_VARIANT(v, OP) {
        batched_product p = prepare_gemm(v);
        expect_success(blas_gemm_strided_batched(gpu, v.op, v.op_b, v.m, v.n, v.k, p.alpha,
                                                 p.a.first, LDA, 0, p.b.first, LDB, p.b.stride,
                                                 p.beta, p.c.first, LDC, p.c.stride, BATCH));
        const matrix shared = item_of(p.a.all, 0);
        p.a.all = shared;
        for (int k = 1; k < BATCH; k++) p.a.all = beside(p.a.all, shared);
        expect_products(v, p);
    }
}

#if HAS_GROUPED_GEMM
static element *const *joined_pointers(batch first, batch second) {
    element *pointers[2 * BATCH];
    for (int k = 0; k < BATCH; k++) {
        pointers[k] = first.first + k * first.stride;
        pointers[BATCH + k] = second.first + k * second.stride;
    }
    return (element *const *)place_bytes((const void *)pointers, sizeof pointers);
}

/* The second group has the first one's sizes rotated and its ops exchanged. */
#define CHECK_GROUPS(integer)                                                                      \
    FOR_EACH_VARIANT(v, OP_N_OR_T) {                                                               \
        const variant w = {.m = v.k, .n = v.m, .k = v.n, .op = v.op_b, .op_b = v.op};              \
        const batched_product p = prepare_gemm(v);                                                 \
        const batched_product q =                                                                  \
            prepare_batched(w, w.m, w.n, w.k, as_matrix(LDC), as_matrix(LDB));                     \
        const cublasOperation_t op_a[] = {v.op, w.op}, op_b[] = {v.op_b, w.op_b};                  \
        const integer m[] = {(integer)v.m, (integer)w.m}, n[] = {(integer)v.n, (integer)w.n};      \
        const integer k[] = {(integer)v.k, (integer)w.k}, sizes[] = {BATCH, BATCH};                \
        const integer lda[] = {LDA, LDA}, ldb[] = {LDB, LDC}, ldc[] = {LDC, LDB};                  \
        const element alpha[] = {p.alpha, q.alpha}, beta[] = {p.beta, q.beta};                     \
        expect_success(blas_gemm_grouped_batched(                                                  \
            gpu, op_a, op_b, m, n, k, alpha, joined_pointers(p.a, q.a), lda,                       \
            joined_pointers(p.b, q.b), ldb, beta, joined_pointers(p.c, q.c), ldc, 2, sizes));      \
        expect_products(v, p);                                                                     \
        expect_products(w, q);                                                                     \
    }

TEST(gemm_grouped_batched_takes_int_sizes){
    CHECK_GROUPS(int)} TEST(gemm_grouped_batched_takes_int64_sizes){CHECK_GROUPS(int64_t)}
#endif

TEST(trsm_batched_solves_each_system) {
    FOR_EACH_VARIANT(v, SIDE | UPLO | OP | DIAG) {
        const element alpha = random_element();
        const batch a =
            place_batch(dominant_items(order_of(v)), with_diag(as_triangle(v.uplo, LDA), v.diag));
        const batch b = random_batch(CUBLAS_OP_N, v.m, v.n, as_matrix(LDB));
        expect_success(blas_trsm_batched(gpu, v.side, v.uplo, v.op, v.diag, v.m, v.n, alpha,
                                         a.inputs, LDA, b.pointers, LDB, BATCH));
        const matrix X = fetch(b.first);
        for (int k = 0; k < BATCH; k++) {
            const matrix A = apply_op(v.op, triangle_of(item_of(a.all, k), v.uplo, v.diag));
            expect_close(normwise(product_on(v.side, A, item_of(X, k)), order_of(v)),
                         scaled(alpha, item_of(b.all, k)));
        }
    }
}
