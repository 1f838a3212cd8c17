/* gemm and gemv on 16-bit operands, in both layers. */
#include <math.h>

#include "problem.h"

/* Sizes that suit tensor cores, odd sizes at odd addresses, and batches of both. */
static const dimensions sizes[] = {{32, 24, 40, 1, 0, 0}, {19, 21, 37, 1, 1, 2},
                                   {16, 8, 24, 3, 0, 8},  {5, 3, 7, 3, 3, 1},
                                   {1, 1, 1, 1, 1, 0},    {5, 3, 0, 1, 0, 1}};
#define FOR_EACH_SIZE(d) for (const dimensions *d = sizes; d < sizes + COUNT_OF(sizes); d++)

static dimensions with_one_column(dimensions d) {
    d.n = 1;
    return d;
}

/* To the pointer layer, a row-major operand is a transposed one. */
static cublasOperation_t op_of(const tensor *t) {
    return t->order == BLAS_ROW_MAJOR ? CUBLAS_OP_T : CUBLAS_OP_N;
}

static int64_t inc_of(const tensor *x) { return x->order == BLAS_ROW_MAJOR ? x->ld : 1; }

static void *pointers_to(const tensor *t) {
    const size_t bytes = (size_t)t->shape.count * sizeof(void *);
    void **const pointers = (void **)test_memory(bytes);
    for (int64_t i = 0; i < t->shape.count; i++)
        pointers[i] = (char *)t->data + i * t->stride * (t->format == FLOAT ? 4 : 2);
    return place_bytes((const void *)pointers, bytes);
}

#define OPS_AND_SIZES op_of(&p->A), op_of(&p->B), p->C.shape.rows, p->C.shape.cols, p->A.shape.cols
#define IN(T, X) (const blas_##T *)p->X.data
typedef blas_half half_element;
typedef blas_bf16 bf16_element;
typedef float float_element;
#define OUT(R) (R##_element *)p->C.data
#define BY_FORMATS(CALL) BY_16_BITS_OR_FLOAT(p->A.format, p->C.format, CALL)
#define EXPANDED(routine, ...) routine(__VA_ARGS__)

static cublasStatus_t gemm(blas_ctx *ctx, void *user) {
    const problem *const p = user;
#define GEMM(T, R)                                                                                 \
    EXPANDED(blas_gemm, ctx, OPS_AND_SIZES, p->alpha, IN(T, A), p->A.ld, IN(T, B), p->B.ld,        \
             p->beta, OUT(R), p->C.ld)
    return BY_FORMATS(GEMM);
}

/* On the bare handle, with scalars by pointer. */
static cublasStatus_t gemm_strided_batched(blas_ctx *ctx, void *user) {
    const problem *const p = user;
    const float *const alpha = p->device_alpha.data ? p->device_alpha.data : &p->alpha;
    const float *const beta = p->device_beta.data ? p->device_beta.data : &p->beta;
#define STRIDED(T, R)                                                                              \
    EXPANDED(blas_gemm_strided_batched, blas_cublas(ctx), OPS_AND_SIZES, alpha, IN(T, A), p->A.ld, \
             p->A.stride, IN(T, B), p->B.ld, p->B.stride, beta, OUT(R), p->C.ld, p->C.stride,      \
             p->C.shape.count)
    return BY_FORMATS(STRIDED);
}

static cublasStatus_t gemm_batched(blas_ctx *ctx, void *user) {
    const problem *const p = user;
    void *const a = pointers_to(&p->A), *const b = pointers_to(&p->B);
    void *const c = pointers_to(&p->C);
#define BATCHED(T, R)                                                                              \
    EXPANDED(blas_gemm_batched, ctx, OPS_AND_SIZES, p->alpha, (const blas_##T **)a, p->A.ld,       \
             (const blas_##T **)b, p->B.ld, p->beta, (R##_element **)c, p->C.ld, p->C.shape.count)
    return BY_FORMATS(BATCHED);
}

static cublasStatus_t gemv(blas_ctx *ctx, void *user) {
    const problem *const p = user;
    const bool flipped = p->A.order == BLAS_ROW_MAJOR;
    const shape s = p->A.shape;
#define GEMV(T, R)                                                                                 \
    blas_gemv(ctx, op_of(&p->A), flipped ? s.cols : s.rows, flipped ? s.rows : s.cols, p->alpha,   \
              IN(T, A), p->A.ld, IN(T, B), inc_of(&p->B), p->beta, OUT(R), inc_of(&p->C))
    return BY_FORMATS(GEMV);
}

static cublasStatus_t gemv_strided_batched(blas_ctx *ctx, void *user) {
    const problem *const p = user;
    const bool flipped = p->A.order == BLAS_ROW_MAJOR;
    const shape s = p->A.shape;
#define GEMV_STRIDED(T, R)                                                                         \
    blas_gemv_strided_batched(ctx, op_of(&p->A), flipped ? s.cols : s.rows,                        \
                              flipped ? s.rows : s.cols, p->alpha, IN(T, A), p->A.ld, p->A.stride, \
                              IN(T, B), inc_of(&p->B), p->B.stride, p->beta, OUT(R),               \
                              inc_of(&p->C), p->C.stride, s.count)
    return BY_FORMATS(GEMV_STRIDED);
}

static cublasStatus_t gemv_batched(blas_ctx *ctx, void *user) {
    const problem *const p = user;
    const bool flipped = p->A.order == BLAS_ROW_MAJOR;
    const shape s = p->A.shape;
    void *const a = pointers_to(&p->A), *const x = pointers_to(&p->B),
                *const y = pointers_to(&p->C);
#define GEMV_BATCHED(T, R)                                                                         \
    blas_gemv_batched(ctx, op_of(&p->A), flipped ? s.cols : s.rows, flipped ? s.rows : s.cols,     \
                      p->alpha, (const blas_##T **)a, p->A.ld, (const blas_##T **)x,               \
                      inc_of(&p->B), p->beta, (R##_element **)y, inc_of(&p->C), s.count)
    return BY_FORMATS(GEMV_BATCHED);
}

/* The first matrix is one group, and the rest another. */
static cublasStatus_t gemm_grouped(blas_ctx *ctx, void *user) {
    const problem *const p = user;
    void *const a = pointers_to(&p->A), *const b = pointers_to(&p->B),
                *const c = pointers_to(&p->C);
#define TWICE(value)                                                                               \
    { value, value }
    const cublasOperation_t op_a[] = TWICE(op_of(&p->A)), op_b[] = TWICE(op_of(&p->B));
    const int64_t m[] = TWICE(p->C.shape.rows), n[] = TWICE(p->C.shape.cols),
                  k[] = TWICE(p->A.shape.cols), lda[] = TWICE(p->A.ld), ldb[] = TWICE(p->B.ld),
                  ldc[] = TWICE(p->C.ld), counts[] = {1, p->C.shape.count - 1};
    const float alpha[] = TWICE(p->alpha), beta[] = TWICE(p->beta);
#define GROUPED(T)                                                                                 \
    blas_gemm_grouped_batched(ctx, op_a, op_b, m, n, k, alpha, (const blas_##T **)a, lda,          \
                              (const blas_##T **)b, ldb, beta, (blas_##T **)c, ldc, 2, counts)
    return BY_16_BITS(p->A.format, GROUPED);
}

static cublasStatus_t mat_gemv(blas_ctx *ctx, void *user) {
    const problem *const p = user;
#define MAT_GEMV(T, R)                                                                             \
    (p->device_alpha.data ? blas_mat_gemv(ctx, p->device_alpha, T##_view(&p->A), T##_view(&p->B),  \
                                          p->device_beta, R##_view(&p->C))                         \
                          : blas_mat_gemv(ctx, p->alpha, T##_view(&p->A), T##_view(&p->B),         \
                                          p->beta, R##_view(&p->C)))
    return BY_FORMATS(MAT_GEMV);
}

static void check_pointer_layer(solver *solve, dimensions d, uint32_t mixes) {
    FOR_EACH_16_BIT_PAIRING(formats) {
        for (uint32_t mix = 0; mix < mixes; mix++) {
            problem p = random_problem(*formats, d, mix);
            expect_solves(gpu, solve, &p);
        }
    }
    expect_rest_unchanged();
}

static void check_every_layout(solver *solve, dimensions d) {
    FOR_EACH_16_BIT_PAIRING(formats) {
        for (uint32_t mix = 0; mix < 8; mix++) {
            problem p = random_problem(*formats, d, mix);
            if (mix % 3 == 0) move_scalars_to_device(&p);
            expect_solves(gpu, solve, &p);
        }
    }
    expect_rest_unchanged();
}

TEST(gemm_multiplies_16_bit_matrices_with_every_pair_of_ops) {
    FOR_EACH_SIZE(d) {
        if (d->count == 1) check_pointer_layer(gemm, *d, 4);
    }
}

TEST(gemm_strided_batched_multiplies_16_bit_matrices) {
    FOR_EACH_SIZE(d) { check_pointer_layer(gemm_strided_batched, *d, 4); }
}

/* cuBLAS asks that the matrices behind a table of pointers be aligned. */
TEST(gemm_batched_multiplies_16_bit_matrices) {
    check_pointer_layer(gemm_batched, (dimensions){16, 8, 24, 3, 0, 8}, 4);
}

TEST(the_batched_gemvs_multiply_16_bit_operands) {
    check_pointer_layer(gemv_batched, (dimensions){16, 1, 24, 3, 0, 8}, 8);
    check_pointer_layer(gemv_strided_batched, (dimensions){5, 1, 7, 3, 3, 1}, 8);
}

TEST(grouped_gemm_multiplies_16_bit_matrices) {
    FOR_EACH_16_BITS(f) {
        problem p = random_problem((pairing){f, f}, (dimensions){16, 8, 24, 3, 0, 8}, 1);
        expect_solves(gpu, gemm_grouped, &p);
    }
}

/* These sums are exact in half. */
TEST(gemm_takes_both_scalars_as_halves) {
    const blas_half alpha = blas_half_from_float(0.5F), beta = blas_half_from_float(-3);
    const shape s = {8, 8, 2};
    const tensor A = constant_tensor(HALF, s, TIGHT, 2), C = constant_tensor(HALF, s, TIGHT, 1);
    const blas_half *const a = A.data;
    blas_half *const c = C.data;
    const cublasOperation_t op = CUBLAS_OP_N;
    expect_success(blas_gemm_strided_batched(gpu, op, op, 8, 8, 8, &alpha, a, 8, 64, a, 8, 64,
                                             &beta, c, 8, 64, 2));
    expect_values(&C, constant_values(s, 13), NULL);
    expect_success(blas_gemm(gpu, op, op, 8, 16, 8, &alpha, a, 8, a, 8, &beta, c, 8));
    expect_values(&C, constant_values(s, -23), NULL);
}

TEST(float_scalars_by_pointer_follow_the_pointer_mode) {
    expect_success(cublasSetPointerMode(blas_cublas(gpu), CUBLAS_POINTER_MODE_DEVICE));
    FOR_EACH_16_BITS(f) {
        problem by_pointer = random_problem((pairing){f, f}, sizes[0], 0);
        problem by_value = random_problem((pairing){f, f}, sizes[0], 0);
        expect_solves(gpu, gemm, &by_value);
        move_scalars_to_device(&by_pointer);
        expect_solves(gpu, gemm_strided_batched, &by_pointer);
    }
}

TEST(gemv_multiplies_16_bit_operands_with_any_positive_increments) {
    FOR_EACH_SIZE(d) {
        if (d->count == 1 && d->k) check_pointer_layer(gemv, with_one_column(*d), 8);
    }
}

TEST(gemv_on_16_bits_does_not_support_negative_increments) {
    const problem p = random_problem(pairings[0], (dimensions){4, 1, 4, 1, 0, 0}, 0);
    const blas_half *const a = p.A.data, *const x = p.B.data;
    blas_half *const y = p.C.data;
    for (int64_t inc = -1; inc <= 1; inc += 2)
        expect_status(blas_gemv(gpu, CUBLAS_OP_N, 4, 4, 1, a, 4, x, inc, 0, y, -inc),
                      CUBLAS_STATUS_NOT_SUPPORTED);
    expect_rest_unchanged();
}

TEST(mat_gemm_takes_16_bits_in_every_layout) {
    FOR_EACH_SIZE(d) { check_every_layout(multiply, *d); }
}

TEST(mat_gemv_takes_16_bits_in_every_layout) {
    FOR_EACH_SIZE(d) { check_every_layout(mat_gemv, with_one_column(*d)); }
}

TEST(mat_gemv_takes_16_bits_with_negative_strides) {
    FOR_EACH_16_BIT_PAIRING(formats) {
        problem p = random_problem(*formats, (dimensions){1, 1, 37, 1, 1, 2}, 0);
        describe_problem(&p);
        tensor column = p.A;
        column.shape = p.B.shape;
        column.order = BLAS_ROW_MAJOR;
#define REVERSED(T, R)                                                                             \
    blas_mat_gemv(gpu, p.alpha, blas_transposed(blas_reversed(T##_view(&column))),                 \
                  blas_reversed(T##_view(&p.B)), p.beta, R##_view(&p.C))
        expect_success(BY_16_BITS_OR_FLOAT(formats->in, formats->out, REVERSED));
        expect_solved(&p);
    }
}

TEST(a_16_bit_batch_shares_an_input_and_beta_0_overwrites_nan) {
    FOR_EACH_16_BIT_PAIRING(formats) {
        problem p = random_problem(*formats, (dimensions){9, 7, 11, 3, 1, 1}, 2);
        p.A = random_tensor(formats->in, (shape){9, 11, 1}, TIGHT);
        p.C = constant_tensor(formats->out, p.C.shape, TIGHT, NAN);
        p.beta = 0;
        expect_solves(gpu, multiply, &p);
    }
}

/* A running sum of ones stops at 2048 in half and at 256 in bfloat16. An alpha of 1 that was read
 * in the wrong type gives zeros. */
TEST(products_accumulate_in_float) {
    enum { K = 4096 };
    solver *const solvers[] = {multiply, mat_gemv, gemm, gemv};
    FOR_EACH_16_BIT_PAIRING(formats) {
        for (int32_t i = 0; i < COUNT_OF(solvers); i++) {
            describe_case("%s to %s, solver %d", name_of(formats->in), name_of(formats->out), i);
            const int64_t n = i % 2 ? 1 : 8;
            problem p = {.A = constant_tensor(formats->in, (shape){8, K, 1}, TIGHT, 1),
                         .B = constant_tensor(formats->in, (shape){K, n, 1}, TIGHT, 1),
                         .C = random_tensor(formats->out, (shape){8, n, 1}, TIGHT),
                         .alpha = 1};
            expect_success(solvers[i](gpu, &p));
            expect_values(&p.C, constant_values(p.C.shape, K), NULL);
        }
    }
}

TEST(a_16_bit_product_replays_in_a_graph) {
    problem p = random_problem((pairing){BF16, FLOAT}, sizes[1], 5);
    move_scalars_to_device(&p);
    expect_graph_solves(gpu, multiply, &p);
}
