/* The level 3 names on a cublasXtHandle_t: operands in host memory that span several tiles. */
#include <complex.h>

#include "support/device.h"

enum { TILE = 8, M = 19, N = 21, K = 17, LD = 24 };

/* A guarded matrix in host memory. The call works on `live`, a copy of the image. */
typedef struct {
    matrix values;
    guarded before;
    char *live;
    void *data;
} operand;

static operand on_host(matrix values, layout where) {
    const guarded before = guarded_matrix(values, where);
    char *const live = memcpy(test_memory(before.bytes), before.image, before.bytes);
    return (operand){values, before, live, live + before.margin};
}

static operand general(matrix values) { return on_host(values, as_matrix(LD)); }

/* Checks the guards. Entries that are not stored are 0. */
static matrix contents_of(operand x) {
    expect_guards_at(HERE, &x.before, x.live);
    return guarded_contents(&x.before, x.live);
}

typedef struct {
    cublasXtHandle_t xt;
    number_type type;
    cublasSideMode_t side;
    cublasFillMode_t uplo;
    cublasDiagType_t diag;
    cublasOperation_t op, op_b;
    exact alpha, beta;
} test_case;

/* Each routine gets every pair of side and uplo, and every op, in every type. */
static void for_each_case(void (*check)(const test_case *)) {
    static const cublasOperation_t ops[] = {CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C};
    test_case t = {0};
    expect_success(blas_xt_create(&t.xt, 0, NULL));
    expect_success(cublasXtSetBlockDim(t.xt, TILE));
    for (t.type = TYPE_S; t.type <= TYPE_Z; t.type++)
        for (int32_t turn = 0; turn < 6; turn++) {
            t.side = turn / 2 % 2 ? CUBLAS_SIDE_RIGHT : CUBLAS_SIDE_LEFT;
            t.uplo = turn % 2 ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER;
            t.diag = turn >= 3 ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
            t.op = ops[turn % 3];
            t.op_b = ops[turn / 2];
            t.alpha = random_number(t.type);
            t.beta = random_number(t.type);
            describe_case("type %c, side %c, uplo %c, diag %c, ops %c and %c", "SDCZ"[t.type],
                          "LR"[t.side], "LU"[t.uplo], "NU"[t.diag], "NTC"[t.op], "NTC"[t.op_b]);
            check(&t);
        }
    expect_success(cublasXtDestroy(t.xt));
}

/* CALL(element type, real type), for the type of the case `t`. */
#define BY_TYPE(CALL)                                                                              \
    (t->type == TYPE_S   ? CALL(float, float)                                                      \
     : t->type == TYPE_D ? CALL(double, double)                                                    \
     : t->type == TYPE_C ? CALL(float _Complex, float)                                             \
                         : CALL(double _Complex, double))

static int64_t order_of(const test_case *t) { return t->side == CUBLAS_SIDE_LEFT ? M : N; }

static void check_gemm(const test_case *t) {
    const matrix A = random_matrix(t->type, M, K), B = random_matrix(t->type, K, N);
    const operand a = general(apply_op(t->op, A)), b = general(apply_op(t->op_b, B));
    const operand c = general(random_matrix(t->type, M, N));
#define GEMM(T, R)                                                                                 \
    blas_gemm(t->xt, t->op, t->op_b, M, N, K, (T)t->alpha, (const T *)a.data, LD,                  \
              (const T *)b.data, LD, (T)t->beta, (T *)c.data, LD)
    expect_success(BY_TYPE(GEMM));
    expect_close(contents_of(c), combination(t->alpha, product(A, B), t->beta, c.values));
}

TEST(xt_gemm_multiplies_across_tiles) { for_each_case(check_gemm); }

typedef enum { SYMM, HEMM, SPMM } half_stored;

static void check_half_stored(const test_case *t, half_stored routine) {
    const matrix A = (routine == HEMM ? hermitian_matrix : symmetric_matrix)(t->type, order_of(t));
    const operand a = on_host(A, routine == SPMM ? as_packed(t->uplo) : as_triangle(t->uplo, LD));
    const operand b = general(random_matrix(t->type, M, N));
    const operand c = general(random_matrix(t->type, M, N));
#define FULL(name, T)                                                                              \
    name(t->xt, t->side, t->uplo, M, N, (T)t->alpha, (const T *)a.data, LD, (const T *)b.data, LD, \
         (T)t->beta, (T *)c.data, LD)
#define HALF_STORED(T, R)                                                                          \
    (routine == SYMM   ? FULL(blas_symm, T)                                                        \
     : routine == HEMM ? FULL(blas_hemm, T)                                                        \
                       : blas_spmm(t->xt, t->side, t->uplo, M, N, (T)t->alpha, (const T *)a.data,  \
                                   (const T *)b.data, LD, (T)t->beta, (T *)c.data, LD))
    expect_success(BY_TYPE(HALF_STORED));
    expect_close(contents_of(c),
                 combination(t->alpha, product_on(t->side, A, b.values), t->beta, c.values));
}

static void check_symm(const test_case *t) { check_half_stored(t, SYMM); }
static void check_hemm(const test_case *t) { check_half_stored(t, HEMM); }
static void check_spmm(const test_case *t) { check_half_stored(t, SPMM); }

TEST(xt_symm_mirrors_one_triangle) { for_each_case(check_symm); }
TEST(xt_hemm_mirrors_and_conjugates) { for_each_case(check_hemm); }
TEST(xt_spmm_reads_a_packed_triangle) { for_each_case(check_spmm); }

typedef enum { RANK_K, RANK_2K, RANK_K_OF_TWO } update;

static void check_update(const test_case *t, update kind, bool hermitian) {
    const cublasOperation_t flip = hermitian ? CUBLAS_OP_C : CUBLAS_OP_T;
    const cublasOperation_t op = t->op == CUBLAS_OP_N ? CUBLAS_OP_N : flip;
    const exact alpha = hermitian && kind != RANK_2K ? creall(t->alpha) : t->alpha;
    const exact beta = hermitian ? creall(t->beta) : t->beta;

    /* syrkx and herkx may assume that the product is symmetric. */
    const matrix A = random_matrix(t->type, N, K);
    const matrix B =
        kind == RANK_2K ? random_matrix(t->type, N, K) : scaled(kind == RANK_K ? 1 : -2, A);
    const operand a = general(apply_op(op, A)), b = general(apply_op(op, B));
    const operand c = on_host(hermitian_matrix(t->type, N), as_triangle(t->uplo, LD));
#define OF_ONE(name, T, S)                                                                         \
    name(t->xt, t->uplo, op, N, K, (S)alpha, (const T *)a.data, LD, (S)beta, (T *)c.data, LD)
#define OF_TWO(name, T, S)                                                                         \
    name(t->xt, t->uplo, op, N, K, (T)alpha, (const T *)a.data, LD, (const T *)b.data, LD,         \
         (S)beta, (T *)c.data, LD)
#define UPDATE(prefix, T, S)                                                                       \
    (kind == RANK_K    ? OF_ONE(prefix##rk, T, S)                                                  \
     : kind == RANK_2K ? OF_TWO(prefix##r2k, T, S)                                                 \
                       : OF_TWO(prefix##rkx, T, S))
#define EITHER_UPDATE(T, R) (hermitian ? UPDATE(blas_he, T, R) : UPDATE(blas_sy, T, T))
    expect_success(BY_TYPE(EITHER_UPDATE));

    const matrix P = scaled(alpha, product(A, apply_op(flip, B)));
    const matrix sum = kind == RANK_2K ? combination(1, P, 1, apply_op(flip, P)) : P;
    expect_close(contents_of(c),
                 triangle_of(combination(1, sum, beta, c.values), t->uplo, CUBLAS_DIAG_NON_UNIT));
}

static void check_syrk(const test_case *t) { check_update(t, RANK_K, false); }
static void check_herk(const test_case *t) { check_update(t, RANK_K, true); }
static void check_syr2k(const test_case *t) { check_update(t, RANK_2K, false); }
static void check_her2k(const test_case *t) { check_update(t, RANK_2K, true); }
static void check_syrkx(const test_case *t) { check_update(t, RANK_K_OF_TWO, false); }
static void check_herkx(const test_case *t) { check_update(t, RANK_K_OF_TWO, true); }

TEST(xt_syrk_updates_only_its_triangle) { for_each_case(check_syrk); }
TEST(xt_herk_takes_real_scalars) { for_each_case(check_herk); }
TEST(xt_syr2k_updates_only_its_triangle) { for_each_case(check_syr2k); }
TEST(xt_her2k_takes_a_real_beta) { for_each_case(check_her2k); }
TEST(xt_syrkx_updates_only_its_triangle) { for_each_case(check_syrkx); }
TEST(xt_herkx_takes_a_real_beta) { for_each_case(check_herkx); }

static operand triangular(const test_case *t) {
    return on_host(triangle_of(dominant_matrix(t->type, order_of(t)), t->uplo, t->diag),
                   with_diag(as_triangle(t->uplo, LD), t->diag));
}

static void check_trmm(const test_case *t) {
    const operand a = triangular(t), b = general(random_matrix(t->type, M, N));
    const operand c = general(random_matrix(t->type, M, N));
#define TRMM(T, R)                                                                                 \
    blas_trmm(t->xt, t->side, t->uplo, t->op, t->diag, M, N, (T)t->alpha, (const T *)a.data, LD,   \
              (const T *)b.data, LD, (T *)c.data, LD)
    expect_success(BY_TYPE(TRMM));
    expect_close(contents_of(c),
                 scaled(t->alpha, product_on(t->side, apply_op(t->op, a.values), b.values)));
    expect_close(contents_of(b), b.values);
}

static void check_trsm(const test_case *t) {
    const operand a = triangular(t), b = general(random_matrix(t->type, M, N));
#define TRSM(T, R)                                                                                 \
    blas_trsm(t->xt, t->side, t->uplo, t->op, t->diag, M, N, (T)t->alpha, (const T *)a.data, LD,   \
              (T *)b.data, LD)
    expect_success(BY_TYPE(TRSM));
    const matrix restored = product_on(t->side, apply_op(t->op, a.values), contents_of(b));
    expect_close(normwise(restored, order_of(t)), scaled(t->alpha, b.values));
}

TEST(xt_trmm_writes_c_and_leaves_b) { for_each_case(check_trmm); }
TEST(xt_trsm_solves_on_either_side) { for_each_case(check_trsm); }

TEST(xt_runs_on_a_chosen_device_with_scalars_by_pointer) {
    const int device = 0;
    const double a[] = {1, 2, 3, 4}, alpha = 2, beta = 1;
    double c[] = {1, 1, 1, 1};
    cublasXtHandle_t xt = NULL;
    expect_success(blas_xt_create(&xt, 1, &device));
    expect_success(
        blas_gemm(xt, CUBLAS_OP_N, CUBLAS_OP_T, 2, 2, 2, &alpha, a, 2, a, 2, &beta, c, 2));
    expect_close(MATRIX(TYPE_D, 1, 4, c[0], c[1], c[2], c[3]),
                 MATRIX(TYPE_D, 1, 4, 21, 29, 29, 41));
    expect_success(cublasXtDestroy(xt));
}

/* Xt's sizes are unsigned, so a negative one would reach it as a huge one. */
TEST(xt_refuses_negative_sizes) {
    const float a = 2;
    float c = 5;
    cublasXtHandle_t xt = NULL;
    expect_success(blas_xt_create(&xt, 0, NULL));
    for (int32_t wrong = 0; wrong < 6; wrong++) {
        describe_case("size %d of m, n, k, lda, ldb and ldc is -1", wrong);
        int64_t s[] = {1, 1, 1, 1, 1, 1};
        s[wrong] = -1;
        expect_status(blas_gemm(xt, CUBLAS_OP_N, CUBLAS_OP_N, s[0], s[1], s[2], 1, &a, s[3], &a,
                                s[4], 0, &c, s[5]),
                      CUBLAS_STATUS_INVALID_VALUE);
        assert_true(c == 5);
    }
    expect_success(cublasXtDestroy(xt));
}

TEST(xt_create_refuses_devices_that_do_not_exist) {
    const int missing = 9999;
    cublasXtHandle_t xt = NULL;
    assert_int_not_equal(blas_xt_create(&xt, 1, &missing), CUBLAS_STATUS_SUCCESS);
    expect_status(blas_xt_create(&xt, -1, &missing), CUBLAS_STATUS_INVALID_VALUE);
    expect_status(blas_xt_create(&xt, 1, NULL), CUBLAS_STATUS_INVALID_VALUE);
    expect_status(blas_xt_create(NULL, 0, NULL), CUBLAS_STATUS_INVALID_VALUE);
    assert_null(xt);
}
