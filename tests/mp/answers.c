/* Layout, transfers and the four routines, against plain loops. */
#include <complex.h>
#include <math.h>

#include "support/element.h"
#include "world.h"

typedef blas_mp_array(element) spread;

static const cublasOperation_t ops[] = {CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C};
static const cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER, upper = CUBLAS_FILL_MODE_UPPER;

typedef struct {
    int64_t m, n, k, block;
} sizes;

/* No block but 1 divides a size. With a block of 4, and of 0 for the default, processes hold
 * nothing. The first case is larger than PBLAS's panel of 32, and to save time runs only a few
 * variants. */
static const sizes shapes[] = {{37, 34, 35, 8}, {11, 8, 7, 3}, {3, 5, 2, 4},
                               {4, 3, 5, 1},    {3, 2, 4, 0},  {0, 3, 2, 2},
                               {3, 0, 2, 2},    {5, 7, 0, 2},  {0, 0, 0, 2}};

/* Each case uses the next grid, so that over the four types each grid gets each small case. */
static void for_each_case(void (*action)(blas_grid *, const sizes *, int32_t), int32_t variants) {
    for (int32_t which = 0; which < COUNT_OF(shapes); which++)
        for (int32_t v = 0; v < variants; v++) {
            if (!which && (v + processes) % 9 != 2 * ELEMENT) continue;
            blas_grid *const grid = grids[(which + v / 3 + ELEMENT) % grid_count];
            describe_case("type %d, %d rows of processes, shape %d, variant %d", ELEMENT,
                          grid->coords.rows, which, v);
            action(grid, &shapes[which], v);
        }
}
#define TEST_CASES(name, variants)                                                                 \
    static void try_##name(blas_grid *grid, const sizes *t, int32_t v);                            \
    TEST(name) { for_each_case(try_##name, variants); }                                            \
    static void try_##name(blas_grid *grid, const sizes *t, int32_t v)

static blas_view(element) on_host(matrix a) {
    element *const p = test_memory((size_t)(a.rows * a.cols) * sizeof *p);
    for (int64_t e = 0; e < a.rows * a.cols; e++) p[e] = (element)at(a, e % a.rows, e / a.rows);
    return blas_col_major(p, a.rows, a.cols, 0);
}

static matrix matrix_in(blas_view(element) v) {
    const matrix a = zero_matrix(ELEMENT, v.rows, v.cols);
    for (int64_t j = 0; j < v.cols; j++)
        for (int64_t i = 0; i < v.rows; i++)
            set_at(a, i, j, load_number(ELEMENT, v.data, i * v.row_stride + j * v.col_stride));
    return a;
}

static spread scatter(blas_grid *grid, matrix a, int64_t block) {
    spread A = {.block = block};
    expect_success(blas_mp_resize(grid, &A, a.rows, a.cols));
    expect_success(blas_mp_upload(grid, &A, 0, on_host(a)));
    return A;
}

/* Frees A. Only process 0 gets the result, and checks it. */
static matrix gather(blas_grid *grid, spread A) {
    const blas_view(element) host = on_host(zero_matrix(ELEMENT, A.rows, A.cols));
    expect_success(blas_mp_download(grid, &A, 0, host));
    expect_success(blas_mp_free(grid, &A));
    return matrix_in(host);
}

static void expect_gathered(blas_grid *grid, spread A, matrix wanted) {
    const matrix got = gather(grid, A);
    if (!rank) expect_close(got, wanted);
}

static matrix other_triangle(matrix a, cublasFillMode_t uplo) {
    return uplo == lower ? band_of(a, -1, a.cols) : band_of(a, a.rows, -1);
}

/* Lists the indices below n that process `at` of `of` holds. Returns how many there are. */
static int64_t deal(int64_t *indices, int64_t n, int64_t block, int64_t at, int64_t of) {
    int64_t count = 0;
    for (int64_t i = 0; i < n; i++)
        if (i / block % of == at) indices[count++] = i;
    return count;
}

static void expect_own_blocks(blas_grid *grid, spread A, matrix a) {
    int64_t rows[64], cols[64];
    const int64_t across = grid->coords.cols;
    expect_integer(A.local.rows, deal(rows, a.rows, A.block, rank / across, processes / across));
    expect_integer(A.local.cols, deal(cols, a.cols, A.block, rank % across, across));
    for (int64_t i = 0; i < A.local.rows; i++) expect_integer(blas_mp_row(grid, A, i), rows[i]);
    for (int64_t j = 0; j < A.local.cols; j++) expect_integer(blas_mp_col(grid, A, j), cols[j]);
    const matrix wanted = zero_matrix(ELEMENT, A.local.rows, A.local.cols);
    const blas_view(element) got = on_host(wanted);
    for (int64_t j = 0; j < wanted.cols; j++)
        for (int64_t i = 0; i < wanted.rows; i++) set_at(wanted, i, j, at(a, rows[i], cols[j]));
    expect_success(blas_get(gpu, A.local, got));
    expect_close(matrix_in(got), wanted);
}

/* a, stored by rows with gaps, or conjugated. */
static blas_view(element) awkward(matrix a, bool conjugated) {
    if (conjugated) return blas_adjoint(on_host(adjoint(a)));
    const matrix padded = transposed(beside(a, random_matrix(ELEMENT, a.rows, 2)));
    return blas_transposed(blas_block(on_host(padded), 0, 0, a.cols, a.rows));
}

TEST_CASES(any_root_deals_out_blocks_in_turn_and_gets_them_back, processes) {
    const int root = v;
    const matrix a = random_matrix(ELEMENT, t->m, t->n), guards = random_matrix(ELEMENT, 2, t->m);
    const blas_view(element) none = {0}, from = awkward(a, (root + t->m) % 2);
    spread A = {.block = t->block};
    expect_success(blas_mp_resize(grid, &A, t->m, t->n));
    expect_success(blas_mp_upload(grid, &A, root, rank == root ? from : none));
    expect_own_blocks(grid, A, a);

    const int other = (root + 1) % processes;
    const blas_view(element) room = blas_transposed(
        on_host(transposed(beside(nan_matrix(ELEMENT, t->m, t->n), transposed(guards)))));
    expect_success(blas_mp_download(grid, &A, other,
                                    rank == other ? blas_block(room, 0, 0, t->m, t->n) : none));
    if (rank == other) expect_close(matrix_in(room), beside(a, transposed(guards)));
    expect_success(blas_mp_free(grid, &A));
}

/* The variants after the first `usual` have an alpha of 0, a beta of 0, and both. What a 0
 * multiplies is NaN. */
typedef struct {
    element alpha, beta;
} scalars;

static scalars scalars_for(int32_t variant, int32_t usual) {
    const int32_t zeros = variant < usual ? 0 : (variant - usual) % 3 + 1;
    const element alpha = random_element(), beta = random_element();
    return (scalars){zeros & 1 ? 0 : alpha, zeros & 2 ? 0 : beta};
}

static matrix unread_if_zero(element scalar, matrix a) {
    return scalar == 0 ? nan_matrix(ELEMENT, a.rows, a.cols) : a;
}

TEST_CASES(gemm_multiplies, 12) {
    const cublasOperation_t transa = ops[v % 3], transb = ops[v / 3 % 3];
    const scalars by = scalars_for(v, 9);
    const matrix a = random_matrix(ELEMENT, t->m, t->k), b = random_matrix(ELEMENT, t->k, t->n),
                 c = random_matrix(ELEMENT, t->m, t->n);
    spread A = scatter(grid, unread_if_zero(by.alpha, apply_op(transa, a)), t->block),
           B = scatter(grid, apply_op(transb, b), t->block),
           C = scatter(grid, unread_if_zero(by.beta, c), t->block);
    expect_success(blas_mp_gemm(grid, transa, transb, by.alpha, A, B, by.beta, C));
    expect_success(blas_mp_free(grid, &A));
    expect_gathered(grid, B, apply_op(transb, b));
    const matrix got = gather(grid, C);
    if (!rank) expect_close(got, combination(by.alpha, product(a, b), by.beta, c));
}

TEST_CASES(trsm_solves_and_reads_one_triangle, 25) {
    const bool left = v % 2;
    const cublasFillMode_t uplo = v / 2 % 2 ? lower : upper;
    const cublasDiagType_t diag = v / 4 % 2 ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
    const cublasOperation_t trans = ops[v / 8 % 3];
    const element alpha = scalars_for(v, 24).alpha;
    const matrix a = dominant_matrix(ELEMENT, left ? t->m : t->n),
                 b = random_matrix(ELEMENT, t->m, t->n);
    spread A = scatter(grid, unread_if_zero(alpha, a), t->block),
           B = scatter(grid, unread_if_zero(alpha, b), t->block);
    expect_success(blas_mp_trsm(grid, left ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT, uplo, trans,
                                diag, alpha, A, B));
    const matrix x = gather(grid, B), used = apply_op(trans, triangle_of(a, uplo, diag));
    if (!rank) expect_close(left ? product(used, x) : product(x, used), scaled(alpha, b));
    expect_success(blas_mp_free(grid, &A));
}

#ifdef TGBLAS_HOST
enum { HAS_SYRK = 1 };
#else
enum { HAS_SYRK = !ELEMENT_IS_COMPLEX || CUBLASMP_VERSION >= 1000 };
#endif

TEST_CASES(syrk_updates_one_triangle, 12) {
    const cublasFillMode_t uplo = v % 2 ? lower : upper;
    const cublasOperation_t trans = ops[v / 2 % (ELEMENT_IS_COMPLEX ? 2 : 3)];
    const scalars by = scalars_for(v, 6);
    const matrix a = random_matrix(ELEMENT, t->m, t->k), c = random_matrix(ELEMENT, t->m, t->m),
                 given = zero_matrix(ELEMENT, t->m, t->m);
    for (int64_t j = 0; j < t->m; j++)
        for (int64_t i = 0; i < t->m; i++)
            set_at(given, i, j,
                   by.beta == 0 && (uplo == lower ? i >= j : i <= j) ? NAN : at(c, i, j));
    spread A = scatter(grid, unread_if_zero(by.alpha, apply_op(trans, a)), t->block),
           C = scatter(grid, given, t->block);
    const bool lacking = !HAS_SYRK && t->m && t->k && by.alpha != 0;
    if (lacking)
        expect_all_fail(gpu, CUBLAS_STATUS_NOT_SUPPORTED,
                        blas_mp_syrk(grid, uplo, trans, by.alpha, A, by.beta, C), "cuBLASMp 0.10");
    else
        expect_success(blas_mp_syrk(grid, uplo, trans, by.alpha, A, by.beta, C));
    expect_success(blas_mp_free(grid, &A));
    const matrix got = gather(grid, C);
    if (rank || lacking) return;
    const matrix wanted = combination(by.alpha, product(a, transposed(a)), by.beta, c);
    expect_close(triangle_of(got, uplo, CUBLAS_DIAG_NON_UNIT),
                 triangle_of(wanted, uplo, CUBLAS_DIAG_NON_UNIT));
    expect_close(other_triangle(got, uplo), other_triangle(c, uplo));
}

TEST_CASES(geadd_adds, 12) {
    const cublasOperation_t trans = ops[v / 3 ? v / 3 - 1 : v];
    const scalars by = scalars_for(v, 3);
    const matrix a = random_matrix(ELEMENT, t->m, t->n), c = random_matrix(ELEMENT, t->m, t->n);
    spread A = scatter(grid, unread_if_zero(by.alpha, apply_op(trans, a)), t->block),
           C = scatter(grid, unread_if_zero(by.beta, c), t->block);
    expect_success(blas_mp_geadd(grid, trans, by.alpha, A, by.beta, C));
    expect_gathered(grid, C, combination(by.alpha, a, by.beta, c));
    expect_success(blas_mp_free(grid, &A));
}

TEST(scalars_may_be_on_the_device) {
    const matrix a = random_matrix(ELEMENT, 5, 3), c = random_matrix(ELEMENT, 5, 3),
                 by = random_matrix(ELEMENT, 2, 1);
    element *const placed = place(by, as_vector(1));
    spread A = scatter(grids[0], a, 2), C = scatter(grids[0], c, 2);
    expect_success(blas_mp_geadd(grids[0], CUBLAS_OP_N, blas_vector(placed, 1, 1), A,
                                 blas_adjoint(blas_vector(placed + 1, 1, 1)), C));
    expect_gathered(grids[0], C, combination(at(by, 0, 0), a, conjl(at(by, 1, 0)), c));
    expect_success(blas_mp_free(grids[0], &A));
}
