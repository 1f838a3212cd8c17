/* The batched LAPACK routines, checked by multiplying their results back. */
#include <string.h>

#include "batch.h"
#include "variant.h"

/* -1 in each, which no routine leaves there on success. */
static int *unset_ints(int64_t count) {
    const size_t bytes = (size_t)count * sizeof(int);
    return place_bytes(memset(test_memory(bytes), 0xff, bytes), bytes);
}

static void expect_all_regular(const int *device_info) {
    const int *const info = fetch_bytes(device_info);
    for (int k = 0; k < BATCH; k++) expect_integer(info[k], 0);
}

static void swap_rows(matrix a, int64_t first, int64_t second) {
    for (int64_t j = 0; j < a.cols; j++) {
        const exact kept = at(a, first, j);
        set_at(a, first, j, at(a, second, j));
        set_at(a, second, j, kept);
    }
}

/* Well conditioned, with the large entries off the diagonal so that pivoting has work to do. */
static batch shuffled_batch(int64_t n, int64_t ld) {
    matrix all = zero_matrix(ELEMENT, n, 0);
    for (int k = 0; k < BATCH; k++) {
        const matrix A = dominant_matrix(ELEMENT, n);
        for (int64_t i = 1; i < n; i++) swap_rows(A, i, (int64_t)(random_bits() % (uint64_t)i));
        all = beside(all, A);
    }
    return place_batch(all, as_matrix(ld));
}

static void expect_factors(matrix LU, matrix A) {
    const matrix L = triangle_of(LU, CUBLAS_FILL_MODE_LOWER, CUBLAS_DIAG_UNIT);
    const matrix U = triangle_of(LU, CUBLAS_FILL_MODE_UPPER, CUBLAS_DIAG_NON_UNIT);
    expect_close(normwise(product(L, U), 0), A);
}

typedef struct {
    batch a;
    const int *host_pivots, *pivots;
    matrix LU;
} factored_batch;

static factored_batch factor(int64_t n, int64_t ld) {
    const batch a = shuffled_batch(n, ld);
    int *const pivots = unset_ints(n * BATCH), *const info = unset_ints(BATCH);
    expect_success(blas_getrf_batched(gpu, n, a.pointers, ld, pivots, info, BATCH));
    expect_all_regular(info);
    return (factored_batch){a, fetch_bytes(pivots), pivots, fetch(a.first)};
}

static void expect_inverses(batch a, batch inverse) {
    const matrix X = fetch(inverse.first);
    const int64_t n = X.rows;
    for (int k = 0; k < BATCH; k++)
        expect_close(normwise(product(item_of(a.all, k), item_of(X, k)), 2 * n),
                     identity_matrix(ELEMENT, n));
}

TEST(getrf_batched_gives_pa_as_lu) {
    FOR_EACH_VARIANT(v, 0) {
        const factored_batch f = factor(v.n, LDA);
        for (int k = 0; k < BATCH; k++) {
            const matrix PA = item_of(f.a.all, k);
            for (int64_t i = 0; i < v.n; i++) swap_rows(PA, i, f.host_pivots[k * v.n + i] - 1);
            expect_factors(item_of(f.LU, k), PA);
        }
    }
}

TEST(getrf_batched_does_not_pivot_when_pivots_is_null) {
    /* Partial pivoting would exchange these rows. */
    const matrix A = MATRIX(ELEMENT, 2, 2, 1, 2, 4, 3), LU = MATRIX(ELEMENT, 2, 2, 1, 2, 4, -5);
    const batch a = place_batch(beside(A, beside(A, A)), as_matrix(LDA));
    int *const info = unset_ints(BATCH);
    expect_success(blas_getrf_batched(gpu, 2, a.pointers, LDA, NULL, info, BATCH));
    expect_all_regular(info);
    expect_contents(a.first, normwise(beside(LU, beside(LU, LU)), 2));
}

TEST(getrf_batched_reports_a_singular_matrix_in_its_info_alone) {
    const matrix regular = MATRIX(ELEMENT, 2, 2, 2, 0, 0, 2),
                 singular = MATRIX(ELEMENT, 2, 2, 1, 2, 2, 4);
    const batch a = place_batch(beside(regular, beside(singular, regular)), as_matrix(LDA));
    int *const pivots = unset_ints((int64_t)2 * BATCH), *const info = unset_ints(BATCH);
    expect_success(blas_getrf_batched(gpu, 2, a.pointers, LDA, pivots, info, BATCH));
    const int *const got = fetch_bytes(info);
    expect_integer(got[0], 0);
    expect_integer(got[1], 2);
    expect_integer(got[2], 0);
}

TEST(getrs_batched_solves_with_every_op) {
    FOR_EACH_VARIANT(v, OP) {
        const factored_batch f = factor(v.n, LDA);
        const batch b = random_batch(CUBLAS_OP_N, v.n, v.k, as_matrix(LDB));
        int info = -1;
        expect_success(blas_getrs_batched(gpu, v.op, v.n, v.k, f.a.inputs, LDA, f.pivots,
                                          b.pointers, LDB, &info, BATCH));
        expect_integer(info, 0);
        expect_contents(f.a.first, f.LU);
        const matrix X = fetch(b.first);
        for (int k = 0; k < BATCH; k++) {
            const matrix AX = product(apply_op(v.op, item_of(f.a.all, k)), item_of(X, k));
            expect_close(normwise(AX, 2 * v.n), item_of(b.all, k));
        }
    }
}

TEST(getri_batched_inverts_past_the_limit_of_matinv) {
    const int64_t orders[] = {1, 5, 33};
    for (int64_t i = 0; i < COUNT_OF(orders); i++) {
        const int64_t n = orders[i];
        describe_case("n=%d", (int)n);
        const factored_batch f = factor(n, n + 2);
        const batch c = random_batch(CUBLAS_OP_N, n, n, as_matrix(n + 3));
        int *const info = unset_ints(BATCH);
        expect_success(blas_getri_batched(gpu, n, f.a.inputs, n + 2, f.pivots, c.pointers, n + 3,
                                          info, BATCH));
        expect_all_regular(info);
        expect_inverses(f.a, c);
        expect_contents(f.a.first, f.LU);
    }
}

TEST(matinv_batched_inverts_and_leaves_a) {
    FOR_EACH_VARIANT(v, 0) {
        const batch a = shuffled_batch(v.n, LDA);
        const batch c = random_batch(CUBLAS_OP_N, v.n, v.n, as_matrix(LDC));
        int *const info = unset_ints(BATCH);
        expect_success(blas_matinv_batched(gpu, v.n, a.inputs, LDA, c.pointers, LDC, info, BATCH));
        expect_all_regular(info);
        expect_inverses(a, c);
    }
}

TEST(matinv_batched_refuses_an_order_above_32) {
    const int64_t n = 33;
    const batch a = shuffled_batch(n, n), c = random_batch(CUBLAS_OP_N, n, n, as_matrix(n));
    assert_int_not_equal(
        blas_matinv_batched(gpu, n, a.inputs, n, c.pointers, n, unset_ints(BATCH), BATCH),
        CUBLAS_STATUS_SUCCESS);
    expect_rest_unchanged();
}

/* Q is the product of the reflectors I - tau v vᴴ, each v stored under R's diagonal. */
static matrix multiply_qr(matrix stored, matrix tau) {
    const matrix V = triangle_of(stored, CUBLAS_FILL_MODE_LOWER, CUBLAS_DIAG_UNIT);
    const matrix QR = triangle_of(stored, CUBLAS_FILL_MODE_UPPER, CUBLAS_DIAG_NON_UNIT);
    for (int64_t k = tau.rows - 1; k >= 0; k--) {
        const matrix v = block_of(V, 0, k, V.rows, 1);
        const matrix next = combination(1, QR, -at(tau, k, 0), product(v, product(adjoint(v), QR)));
        /* A reflector keeps norms, so the magnitudes start afresh instead of compounding. */
        for (int64_t j = 0; j < QR.cols; j++)
            for (int64_t i = 0; i < QR.rows; i++) set_at(QR, i, j, at(next, i, j));
    }
    return normwise(QR, stored.rows * stored.cols);
}

TEST(geqrf_batched_gives_reflectors_and_r) {
    FOR_EACH_VARIANT(v, 0) {
        const batch a = random_batch(CUBLAS_OP_N, v.m, v.n, as_matrix(LDA));
        const batch tau = random_batch(CUBLAS_OP_N, v.m < v.n ? v.m : v.n, 1, as_vector(1));
        int info = -1;
        expect_success(
            blas_geqrf_batched(gpu, v.m, v.n, a.pointers, LDA, tau.pointers, &info, BATCH));
        expect_integer(info, 0);
        const matrix stored = fetch(a.first), taus = fetch(tau.first);
        for (int k = 0; k < BATCH; k++)
            expect_close(multiply_qr(item_of(stored, k), item_of(taus, k)), item_of(a.all, k));
    }
}

TEST(gels_batched_satisfies_the_normal_equations) {
    FOR_EACH_VARIANT(v, 0) {
        const int64_t rows = v.n + 3;
        const batch a = random_batch(CUBLAS_OP_N, rows, v.n, as_matrix(LDA));
        const batch b = random_batch(CUBLAS_OP_N, rows, v.k, as_matrix(LDB));
        int info = -1, *const device_info = unset_ints(BATCH);
        expect_success(blas_gels_batched(gpu, CUBLAS_OP_N, rows, v.n, v.k, a.pointers, LDA,
                                         b.pointers, LDB, &info, device_info, BATCH));
        expect_integer(info, 0);
        expect_all_regular(device_info);
        (void)fetch(a.first); /* A is overwritten, but its guards must hold. */
        const matrix solved = fetch(b.first);
        for (int k = 0; k < BATCH; k++) {
            const matrix A = item_of(a.all, k), X = block_of(item_of(solved, k), 0, 0, v.n, v.k);
            expect_close(normwise(product(adjoint(A), product(A, X)), rows * v.n),
                         product(adjoint(A), item_of(b.all, k)));
        }
    }
}
