/* blas_mat_gemm and blas_mat_linear on FP8. */
#include "bytes.h"
#include "problem.h"

/* Sizes that cuBLAS takes in place; one odd size, address or stride at a time; several tiles of the
 * packing kernel; batches; single rows and columns; and long columns. */
static const dimensions sizes[] = {
    {32, 16, 48, 1, 0, 0}, {32, 16, 48, 1, 0, 16}, {32, 16, 48, 1, 4, 0},  {32, 16, 48, 1, 0, 4},
    {19, 16, 32, 1, 0, 0}, {19, 21, 37, 1, 1, 2},  {131, 9, 261, 1, 3, 0}, {16, 16, 16, 3, 0, 0},
    {5, 3, 7, 3, 3, 1},    {1, 32, 64, 1, 0, 0},   {33, 1, 70, 1, 0, 0},   {1, 1, 1, 1, 1, 0},
    {5, 3, 0, 1, 0, 1},    {2051, 2, 3, 1, 0, 0}};
#define FOR_EACH_SIZE(d) for (const dimensions *d = sizes; d < sizes + COUNT_OF(sizes); d++)
#define FOR_EACH_OUTPUT(f) for (format f = HALF; f <= FLOAT; f++)

/* The tensors A and B of `p` give only the values. Bit 0 of `kinds` is set if A is E5M2, and bit 1
 * if B is. */
typedef struct {
    problem p;
    byte_matrices A, B;
    uint32_t kinds;
} fp8_problem;

/* Replaces t's values by small ones that both kinds hold. Their sums are then exact even in the
 * short accumulators of FP8 tensor cores. */
static byte_matrices as_fp8(tensor *t, bool is_e5m2, dimensions d) {
    double *const values = constant_values(t->shape, 0);
    uint8_t *const bytes = test_memory((size_t)entries_in(t->shape));
    for (int64_t e = 0; e < entries_in(t->shape); e++) {
        const float value = (float)between(-4, 4) / 2;
        values[e] = value;
        bytes[e] =
            is_e5m2 ? blas_fp8_e5m2_from_float(value).bits : blas_fp8_e4m3_from_float(value).bits;
    }
    t->values = values;
    return place_byte_matrices(t->shape, (arrangement){t->order, d.offset, d.padding}, bytes);
}

static fp8_problem random_fp8_problem(uint32_t kinds, format out, dimensions d, uint32_t mix) {
    fp8_problem f = {.p = random_problem((pairing){HALF, out}, d, mix), .kinds = kinds};
    f.A = as_fp8(&f.p.A, kinds & 1, d);
    f.B = as_fp8(&f.p.B, kinds & 2, d);
    return f;
}

/* C starts as NaN, which must not be read. */
static void overwrite_nans(problem *p, dimensions d) {
    p->C = constant_tensor(p->C.format, p->C.shape, (arrangement){p->C.order, d.offset, d.padding},
                           NAN);
    p->beta = 0;
}

/* CALL(e4m3, e5m2, float), and so on. */
#define BY_OUTPUT(f, CALL, a, b)                                                                   \
    ((f)->p.C.format == FLOAT  ? CALL(a, b, float)                                                 \
     : (f)->p.C.format == HALF ? CALL(a, b, half)                                                  \
                               : CALL(a, b, bf16))
#define BY_KINDS(f, CALL)                                                                          \
    ((f)->kinds == 0   ? BY_OUTPUT(f, CALL, e4m3, e4m3)                                            \
     : (f)->kinds == 1 ? BY_OUTPUT(f, CALL, e5m2, e4m3)                                            \
     : (f)->kinds == 2 ? BY_OUTPUT(f, CALL, e4m3, e5m2)                                            \
                       : BY_OUTPUT(f, CALL, e5m2, e5m2))

static cublasStatus_t by_value(blas_ctx *ctx, void *user) {
    const fp8_problem *const f = user;
#define BY_VALUE(a, b, c)                                                                          \
    blas_mat_gemm(ctx, f->p.alpha, a##_view(&f->A), b##_view(&f->B), f->p.beta, c##_view(&f->p.C))
    return BY_KINDS(f, BY_VALUE);
}

static cublasStatus_t alpha_on_device(blas_ctx *ctx, void *user) {
    const fp8_problem *const f = user;
#define ON_DEVICE(a, b, c)                                                                         \
    blas_mat_gemm(ctx, f->p.device_alpha, a##_view(&f->A), b##_view(&f->B), f->p.beta,             \
                  c##_view(&f->p.C))
    return BY_KINDS(f, ON_DEVICE);
}

static cublasStatus_t linear(blas_ctx *ctx, void *user) {
    const fp8_problem *const f = user;
    const problem *const p = &f->p;
#define WITH_BIAS(a, b, c, bias)                                                                   \
    blas_mat_linear(ctx, a##_view(&f->A), b##_view(&f->B), bias, p->activation, c##_view(&p->C))
#define FLOAT_BIAS(a, b, c)                                                                        \
    WITH_BIAS(a, b, c, p->bias.data ? float_view(&p->bias) : blas_vector((float *)NULL, 0, 1))
#define SAME_BIAS(a, b, c) WITH_BIAS(a, b, c, c##_view(&p->bias))
    if (!p->bias.data || p->bias.format == FLOAT) return BY_KINDS(f, FLOAT_BIAS);
    return BY_KINDS(f, SAME_BIAS);
}

TEST(mat_gemm_takes_fp8_in_every_layout_size_and_alignment) {
    uint32_t turn = 0;
    FOR_EACH_SIZE(d) {
        FOR_EACH_OUTPUT(out) {
            for (uint32_t mix = 0; mix < 8; mix++, turn++) {
                fp8_problem f = random_fp8_problem((uint32_t)between(0, 3), out, *d, mix);
                if (one_in(2)) overwrite_nans(&f.p, *d);
                if (turn % 3 == 0) move_scalars_to_device(&f.p);
                expect_solves(gpu, turn % 3 ? by_value : alpha_on_device, &f.p);
            }
        }
    }
    expect_rest_unchanged();
}

/* The layout that cuBLAS prefers, and so no copy. */
TEST(every_pair_of_kinds_gives_every_output) {
    for (uint32_t kinds = 0; kinds < 4; kinds++) FOR_EACH_OUTPUT(out) {
            fp8_problem f = random_fp8_problem(kinds, out, sizes[0], 1);
            expect_solves(gpu, by_value, &f.p);
            f = random_fp8_problem(kinds, out, sizes[0], 1);
            overwrite_nans(&f.p, sizes[0]);
            move_scalars_to_device(&f.p);
            expect_solves(gpu, alpha_on_device, &f.p);
        }
}

/* A column of all 256 values, times a row of them. Each product is exact in float. */
TEST(every_product_of_two_fp8_numbers_is_exact) {
    const shape column = {256, 1, 1}, row = {1, 256, 1}, table = {256, 256, 1};
    uint8_t bytes[256];
    double values[2][256];
    for (int32_t i = 0; i < 256; i++) {
        bytes[i] = (uint8_t)i;
        values[0][i] = blas_fp8_e4m3_to_float((blas_fp8_e4m3){bytes[i]});
        values[1][i] = blas_fp8_e5m2_to_float((blas_fp8_e5m2){bytes[i]});
    }
    for (uint32_t kinds = 0; kinds < 4; kinds++) {
        fp8_problem f = {.p = {.C = constant_tensor(FLOAT, table, TIGHT, 1), .alpha = 1},
                         .A = place_byte_matrices(column, TIGHT, bytes),
                         .B = place_byte_matrices(row, TIGHT, bytes),
                         .kinds = kinds};
        double *const wanted = constant_values(table, 0);
        for (int64_t e = 0; e < entries_in(table); e++)
            wanted[e] = values[kinds & 1][e % 256] * values[kinds >> 1][e / 256];
        expect_success(by_value(gpu, &f));
        expect_values(&f.p.C, wanted, NULL);
    }
}

/* 448 * 448 * 16 overflows a half, and alpha brings it back. */
TEST(alpha_scales_the_sum_before_it_is_rounded_to_half) {
    const shape s = {16, 16, 1};
    uint8_t bytes[16 * 16];
    for (uint32_t kinds = 0; kinds < 4; kinds += 3) {
        memset(bytes,
               kinds ? blas_fp8_e5m2_from_float(448).bits : blas_fp8_e4m3_from_float(448).bits,
               sizeof bytes);
        const byte_matrices A = place_byte_matrices(s, TIGHT, bytes);
        fp8_problem f = {{.C = constant_tensor(HALF, s, TIGHT, 1), .alpha = 0x1p-12F}, A, A, kinds};
        expect_success(by_value(gpu, &f));
        expect_values(&f.p.C, constant_values(s, 784), NULL);
    }
}

TEST(a_batch_shares_a_reversed_input_and_has_a_scale_for_each_matrix) {
    const uint8_t a[] = {0x38, 0x40}, b[] = {0x3c, 0x40, 0x42, 0x44}; /* 1, 2; and 1, 2, 3, 4 */
    const byte_matrices A = place_byte_matrices((shape){2, 1, 1}, TIGHT, a),
                        B = place_byte_matrices((shape){2, 1, 2}, TIGHT, b);
    const tensor scales = place_tensor(FLOAT, (shape){2, 1, 1}, TIGHT, (const double[]){2, -3}),
                 C = constant_tensor(BF16, (shape){1, 1, 2}, TIGHT, 1);
    expect_success(blas_mat_gemm(gpu, float_view(&scales),
                                 blas_transposed(blas_reversed(e4m3_view(&A))), e5m2_view(&B), 5,
                                 bf16_view(&C)));
    expect_values(&C, ((const double[]){13, -25}), NULL);
}

TEST(alpha_0_does_not_read_fp8_nans) {
    const uint8_t nans[] = {0x7f, 0x7f, 0x7f, 0x7f};
    const byte_matrices A = place_byte_matrices((shape){2, 2, 1}, TIGHT, nans);
    const tensor C = constant_tensor(HALF, A.shape, TIGHT, 3);
    expect_success(blas_mat_gemm(gpu, 0, e4m3_view(&A), e4m3_view(&A), 2, half_view(&C)));
    expect_values(&C, constant_values(A.shape, 6), NULL);
}

TEST(linear_takes_fp8_with_any_bias_and_activation) {
    const blas_activation activations[] = {BLAS_IDENTITY, BLAS_RELU, BLAS_GELU};
    FOR_EACH_SIZE(d) {
        FOR_EACH_OUTPUT(out) {
            for (uint32_t mix = 0; mix < 8; mix++) {
                fp8_problem f = random_fp8_problem((uint32_t)between(0, 3), out, *d, mix);
                overwrite_nans(&f.p, *d);
                f.p.alpha = 1;
                f.p.activation = activations[between(0, 2)];
                const shape s = one_in(2) ? (shape){1, d->n, 1} : (shape){d->m, 1, 1};
                if (!one_in(5)) f.p.bias = random_tensor(one_in(2) ? FLOAT : out, s, TIGHT);
                expect_solves(gpu, linear, &f.p);
            }
        }
    }
    expect_rest_unchanged();
}

TEST(an_fp8_product_can_be_first_used_inside_a_graph) {
    for (uint32_t kinds = 0; kinds < 4; kinds++) {
        blas_ctx *const ctx = context_with_precision(BLAS_PRECISION_DEFAULT);
        fp8_problem f = random_fp8_problem(kinds, BF16, sizes[kinds == 0 ? 0 : 5], 1 + kinds);
        move_scalars_to_device(&f.p);
        expect_graph_solves(ctx, alpha_on_device, &f.p);
        blas_destroy(ctx);
    }
}

TEST(an_fp8_product_without_room_for_its_copies_leaves_c_alone) {
    blas_ctx *const ctx = context_with_limit(1);
    fp8_problem f = random_fp8_problem(0, FLOAT, sizes[5], 0);
    const blas_view_fp8_e4m3 row = blas_transposed(blas_reversed(blas_col(e4m3_view(&f.B), 0)));
    expect_failure(ctx, CUBLAS_STATUS_ALLOC_FAILED,
                   blas_mat_gemm(ctx, 1, row, e4m3_view(&f.B), 0, blas_row(float_view(&f.p.C), 0)),
                   "limit");
    blas_destroy(ctx);
    expect_rest_unchanged();
}
