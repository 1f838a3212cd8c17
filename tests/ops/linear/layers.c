/* blas_mat_linear. */
#include <math.h>

#include "ops/gemm/problem.h"

typedef enum { NO_BIAS, ROW_BIAS, COLUMN_BIAS, BIAS_KINDS } bias_kind;

static const blas_activation activations[] = {BLAS_IDENTITY, BLAS_RELU, BLAS_GELU};
static const dimensions aligned = {16, 24, 32, 1, 0, 0};

static cublasStatus_t linear(blas_ctx *ctx, void *user) {
    const problem *const p = user;
#define LINEAR(T, R)                                                                               \
    (p->bias.data ? blas_mat_linear(ctx, T##_view(&p->A), T##_view(&p->B), R##_view(&p->bias),     \
                                    p->activation, R##_view(&p->C))                                \
                  : blas_mat_linear(ctx, T##_view(&p->A), T##_view(&p->B), (blas_array_##R){0},    \
                                    p->activation, R##_view(&p->C)))
#define FLOAT_BIAS(T)                                                                              \
    blas_mat_linear(ctx, T##_view(&p->A), T##_view(&p->B), float_view(&p->bias), p->activation,    \
                    T##_view(&p->C))
    if (p->A.format == DOUBLE) return LINEAR(double, double);
    if (p->bias.data && p->bias.format != p->C.format) return BY_16_BITS(p->A.format, FLOAT_BIAS);
    return BY_PRODUCT_FORMATS(p->A.format, p->C.format, LINEAR);
}

/* C starts as NaN, which must not be read. The bias is contiguous, and one for each matrix. */
static problem layer(pairing formats, dimensions d, uint32_t mix, bias_kind bias,
                     blas_activation activation) {
    problem p = random_problem(formats, d, mix);
    p.C =
        constant_tensor(formats.out, p.C.shape, (arrangement){p.C.order, d.offset, d.padding}, NAN);
    p.alpha = 1;
    p.beta = 0;
    p.activation = activation;
    const shape s = bias == ROW_BIAS ? (shape){1, d.n, d.count} : (shape){d.m, 1, d.count};
    if (bias != NO_BIAS)
        p.bias = random_tensor(formats.out, s, (arrangement){BLAS_COL_MAJOR, d.offset, 0});
    return p;
}

/* Every format, layout and bias. Each of them is tried with every activation. */
static void check_layers(dimensions d) {
    FOR_EACH_PAIRING(formats) {
        for (uint32_t mix = 0; mix < 8; mix++)
            for (bias_kind bias = NO_BIAS; bias < BIAS_KINDS; bias++) {
                problem p = layer(*formats, d, mix, bias, activations[(mix + bias) % 3]);
                expect_solves(gpu, linear, &p);
            }
    }
    expect_rest_unchanged();
}

TEST(linear_adds_a_row_a_column_or_no_bias_in_every_layout) { check_layers(aligned); }
TEST(linear_takes_odd_sizes_at_odd_addresses) { check_layers((dimensions){7, 5, 9, 1, 1, 2}); }
TEST(linear_with_no_inner_size_activates_the_bias) { check_layers((dimensions){7, 5, 0, 1, 0, 1}); }
TEST(linear_takes_a_batch_with_a_bias_each) { check_layers((dimensions){8, 16, 8, 3, 0, 8}); }

TEST(linear_has_the_accuracy_of_double_with_every_activation) {
    for (uint32_t turn = 0; turn < 8 * BIAS_KINDS * 3; turn++) {
        const dimensions d = turn % 5 ? aligned : (dimensions){7, 5, 9, 2, 1, 2};
        problem p = layer((pairing){DOUBLE, DOUBLE}, d, turn % 8, (bias_kind)(turn / 8 % 3),
                          activations[turn / 24]);
        expect_solves(gpu, linear, &p);
    }
}

TEST(linear_takes_a_float_bias_for_a_16_bit_output) {
    FOR_EACH_16_BITS(f) {
        for (uint32_t turn = 0; turn < 32; turn++) {
            const dimensions d = turn < 16 ? aligned : (dimensions){7, 5, 9, 2, 1, 2};
            problem p = layer((pairing){f, f}, d, turn % 8, turn & 8 ? ROW_BIAS : COLUMN_BIAS,
                              activations[turn % 3]);
            p.bias = random_tensor(FLOAT, p.bias.shape, TIGHT);
            expect_solves(gpu, linear, &p);
        }
    }
}

/* The product cancels all of the bias that 16 bits would keep. */
TEST(linear_does_not_round_a_float_bias_before_adding_it) {
    FOR_EACH_16_BITS(f) {
        for (bias_kind bias = ROW_BIAS; bias < BIAS_KINDS; bias++) {
            problem p = layer((pairing){f, f}, aligned, 0, bias, BLAS_RELU);
            p.A = constant_tensor(f, p.A.shape, TIGHT, -16);
            p.B = constant_tensor(f, p.B.shape, TIGHT, 8);
            p.bias = constant_tensor(FLOAT, p.bias.shape, TIGHT, 4096.5);
            expect_success(linear(gpu, &p));
            expect_values(&p.C, constant_values(p.C.shape, 0.5), NULL);
        }
    }
}

TEST(linear_takes_a_single_row_or_column) {
    check_layers((dimensions){1, 5, 9, 1, 0, 0});
    check_layers((dimensions){5, 1, 9, 1, 0, 1});
}

TEST(linear_shares_weights_and_a_strided_bias_across_a_batch) {
    FOR_EACH_PAIRING(formats) {
        for (uint32_t mix = 0; mix < 8; mix += 7) {
            problem p = layer(*formats, (dimensions){8, 16, 8, 3, 0, 0}, mix, NO_BIAS, BLAS_GELU);
            p.B = random_tensor(formats->in, (shape){8, 16, 1}, TIGHT);
            for (int64_t gap = 0; gap <= 2; gap += 2) {
                p.bias = random_tensor(formats->out, (shape){1, 16, 1},
                                       (arrangement){BLAS_COL_MAJOR, 0, gap});
                expect_solves(gpu, linear, &p);
            }
        }
    }
}

/* The shapes and strides are the same each time, so only the addresses tell the plans apart. */
TEST(linear_does_not_reuse_an_aligned_plan_for_an_unaligned_operand) {
    FOR_EACH_PAIRING(formats) {
        for (int32_t moved = -1; moved < 4; moved++) {
            problem p =
                layer(*formats, (dimensions){64, 64, 32, 1, 0, 0}, 0, COLUMN_BIAS, BLAS_RELU);
            tensor *const operands[] = {&p.A, &p.B, &p.C, &p.bias};
            if (moved >= 0)
                *operands[moved] = random_tensor(operands[moved]->format, operands[moved]->shape,
                                                 (arrangement){BLAS_COL_MAJOR, 1, 0});
            expect_solves(gpu, linear, &p);
        }
    }
}

TEST(linear_plans_again_for_a_shape_that_left_the_cache) {
    enum { SHAPES = 40 };
    for (int64_t turn = 0; turn < SHAPES + 2; turn++) {
        const dimensions d = {8, 1 + turn % SHAPES, 8, 1, 0, 0};
        problem p = layer((pairing){BF16, BF16}, d, 0, COLUMN_BIAS, BLAS_RELU);
        expect_solves(gpu, linear, &p);
    }
}

TEST(linear_can_be_first_used_inside_a_graph) {
    for (bias_kind bias = NO_BIAS; bias < BIAS_KINDS; bias++) {
        blas_ctx *const ctx = context_with_precision(BLAS_PRECISION_DEFAULT);
        problem p = layer(pairings[bias], aligned, 7, bias, BLAS_GELU);
        expect_graph_solves(ctx, linear, &p);
        blas_destroy(ctx);
    }
}

TEST(linear_on_an_empty_output_does_nothing) {
    problem p = layer(pairings[0], (dimensions){0, 8, 8, 1, 0, 1}, 0, ROW_BIAS, BLAS_RELU);
    expect_solves(gpu, linear, &p);
}

TEST(linear_refuses_mistakes_before_any_byte_changes) {
    const problem p =
        layer((pairing){HALF, HALF}, (dimensions){4, 6, 6, 1, 0, 0}, 0, ROW_BIAS, BLAS_RELU);
    const blas_view_half A = half_view(&p.A), B = half_view(&p.B), C = half_view(&p.C);
    const blas_view_half bias = half_view(&p.bias);
    expect_refused(blas_mat_linear(gpu, A, A, bias, BLAS_RELU, C), "4x6");
    expect_refused(blas_mat_linear(gpu, A, B, bias, BLAS_RELU, blas_transposed(C)), "6x4");
    expect_refused(blas_mat_linear(gpu, A, B, blas_transposed(bias), BLAS_RELU, C), "bias", "6x1");
    expect_refused(blas_mat_linear(gpu, A, B, A, BLAS_RELU, C), "bias", "4x6");
    expect_refused(blas_mat_linear(gpu, A, B, blas_batch(bias, 2, 0), BLAS_RELU, C), "bias");
    expect_refused(blas_mat_linear(gpu, A, B, blas_row(C, 0), BLAS_RELU, C), "bias");
    expect_refused(blas_mat_linear(gpu, A, B, bias, BLAS_RELU, A), "A", "C");
    expect_refused(blas_mat_linear(gpu, A, blas_lower(B), bias, BLAS_RELU, C), "B");
    expect_refused(blas_mat_linear(gpu, A, B, bias, BLAS_RELU, blas_readonly(C)), "C");
    expect_refused(blas_mat_linear(gpu, A, B, bias, (blas_activation)99, C), "activation", "99");
    expect_rest_unchanged();
}

TEST(linear_refuses_a_bias_of_one_size_that_fits_a_square_output_either_way) {
    const float identity[] = {1, 0, 0, 1}, counting[] = {10, 20};
    float got[4] = {0};
    blas_array_float A = {0}, C = {0}, bias = {0}, column = {0};
    blas_upload(gpu, &A, identity, 2, 2);
    blas_upload(gpu, &C, identity, 2, 2);
    blas_upload(gpu, &bias, counting, 2);
    blas_upload(gpu, &column, counting, 2, 1);
    expect_refused(blas_mat_linear(gpu, A, A, bias, BLAS_RELU, C), "C is 2x2",
                   "blas_transposed(bias)", "size it 2, 1");
    expect_refused(blas_mat_linear(gpu, A, A, blas_readonly(bias), BLAS_RELU, C),
                   "1-D array of size 2");
    expect_success(blas_download(gpu, &C, got));
    assert_memory_equal(got, identity, sizeof got);

    expect_success(blas_mat_linear(gpu, A, A, blas_transposed(bias), BLAS_RELU, C));
    expect_success(blas_download(gpu, &C, got));
    assert_memory_equal(got, ((const float[]){11, 10, 20, 21}), sizeof got);
    expect_success(blas_mat_linear(gpu, A, A, column, BLAS_RELU, C));
    expect_success(blas_mat_linear(gpu, A, blas_col(A, 1), bias, BLAS_RELU, blas_col(C, 0)));
    expect_success(blas_download(gpu, &C, got));
    assert_memory_equal(got, ((const float[]){10, 21, 10, 21}), sizeof got);
    expect_success(blas_free(gpu, &A) | blas_free(gpu, &C) | blas_free(gpu, &bias) |
                   blas_free(gpu, &column));
}
