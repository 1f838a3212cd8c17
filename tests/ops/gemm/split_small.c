/* BLAS_PRECISION_SPLIT at sizes that only TGBLAS_ROUTE_EAGERLY sends to it. */
#include <math.h>

#include <tgblas/ops/gemm/kernel_bf16_split.h>

#include "problem.h"
#include "support/launches.h"

static const pairing floats = {FLOAT, FLOAT};
static const dimensions odd = {37, 21, 43, 1, 1, 2};

static void check_every_layout(dimensions d) {
    blas_ctx *const ctx = context_with_precision(BLAS_PRECISION_SPLIT);
    for (uint32_t mix = 0; mix < 8; mix++) {
        problem by_value = random_problem(floats, d, mix), by_view = random_problem(floats, d, mix);
        move_scalars_to_device(&by_view);
        expect_solves(ctx, multiply, &by_value);
        expect_solves(ctx, multiply, &by_view);
    }
    expect_rest_unchanged();
    blas_destroy(ctx);
}

TEST(split_takes_its_kernels_unless_there_is_no_room_for_workspace) {
    for (size_t limit = 0; limit <= 64; limit += 64) {
        blas_ctx *const ctx = blas_create(&(blas_options){
            .stream = blas_stream(gpu), .memory_limit = limit, .precision = BLAS_PRECISION_SPLIT});
        const int64_t splits = launches_of(ctx, "bf16 split"),
                      epilogues = launches_of(ctx, "bf16 epilogue");
        const bool splits_here = !limit && tgblas_has_fast_bf16(&ctx->device);
        problem p = random_problem(floats, odd, 0);
        expect_solves(ctx, multiply, &p);
        expect_integer(launches_of(ctx, "bf16 split") - splits, splits_here ? 2 : 0);
        expect_integer(launches_of(ctx, "bf16 epilogue") - epilogues, splits_here);
        blas_destroy(ctx);
    }
}

TEST(split_multiplies_odd_shapes_in_every_layout) { check_every_layout(odd); }
TEST(split_multiplies_batches) { check_every_layout((dimensions){19, 17, 18, 3, 0, 1}); }
TEST(split_sums_past_one_tile) { check_every_layout((dimensions){5, 3, 2048 + 37, 1, 1, 0}); }

TEST(split_crosses_tiles_of_rows_and_of_columns) {
    blas_ctx *const ctx = context_with_precision(BLAS_PRECISION_SPLIT);
    problem tall = random_problem(floats, (dimensions){8192 + 5, 3, 7, 1, 0, 1}, 1);
    problem wide = random_problem(floats, (dimensions){3, 8192 + 5, 7, 1, 0, 1}, 2);
    expect_solves(ctx, multiply, &tall);
    expect_solves(ctx, multiply, &wide);
    blas_destroy(ctx);
}

/* The last entry, in the last tile, becomes `value`. */
static tensor with_last_entry(const tensor *t, double value) {
    double *const values = random_values(t->shape);
    values[entries_in(t->shape) - 1] = value;
    return place_tensor(FLOAT, t->shape, (arrangement){t->order, 1, 2}, values);
}

TEST(split_with_beta_0_overwrites_nan) {
    blas_ctx *const ctx = context_with_precision(BLAS_PRECISION_SPLIT);
    for (uint32_t variant = 0; variant < 4; variant++) {
        problem p = random_problem(floats, odd, 0);
        p.C = constant_tensor(FLOAT, p.C.shape, TIGHT, NAN);
        p.beta = 0;
        if (variant & 1) move_scalars_to_device(&p);
        if (variant & 2) p.A = with_last_entry(&p.A, 0x1p-70);
        expect_solves(ctx, multiply, &p);
    }
    blas_destroy(ctx);
}

TEST(split_gives_the_plain_answer_for_inf_nan_and_extreme_exponents) {
    const double spoilers[] = {INFINITY, -INFINITY, NAN, 0x1.234568p120, 0x1p-140};
    const dimensions sizes[] = {odd, {5, 3, 2048 + 37, 2, 0, 0}};
    blas_ctx *const ctx = context_with_precision(BLAS_PRECISION_SPLIT);
    for (int64_t i = 0; i < COUNT_OF(spoilers); i++)
        for (uint32_t mix = 0; mix < 8; mix++) {
            problem p = random_problem(floats, sizes[mix % 3 == 0], mix);
            tensor *const spoiled = mix & 1 ? &p.A : &p.B;
            *spoiled = with_last_entry(spoiled, spoilers[i]);
            expect_solves(ctx, multiply, &p);
        }
    blas_destroy(ctx);
}

static tensor scaled_by_power(const tensor *t, int32_t exponent) {
    double *const values = random_values(t->shape);
    for (int64_t e = 0; e < entries_in(t->shape); e++) values[e] = ldexp(values[e], exponent);
    return place_tensor(FLOAT, t->shape, TIGHT, values);
}

TEST(split_keeps_its_accuracy_at_any_scale) {
    const int32_t exponents[][2] = {{-48, -48}, {49, 49}, {-48, 49}, {-120, 110}, {100, -60}};
    blas_ctx *const ctx = context_with_precision(BLAS_PRECISION_SPLIT);
    for (int64_t i = 0; i < COUNT_OF(exponents); i++) {
        problem p = random_problem(floats, odd, 0);
        p.A = scaled_by_power(&p.A, exponents[i][0]);
        p.B = scaled_by_power(&p.B, exponents[i][1]);
        p.beta = 0;
        expect_solves(ctx, multiply, &p);
    }
    blas_destroy(ctx);
}

TEST(a_graph_of_a_split_product_looks_at_its_inputs_on_each_replay) {
    blas_ctx *const ctx = context_with_precision(BLAS_PRECISION_SPLIT);
    problem p = random_problem(floats, odd, 3);
    p.beta = 0;
    blas_graph *graph = NULL;
    expect_success_on(ctx, blas_record(ctx, &graph, multiply, &p));
    const double last_entries[] = {0.5, INFINITY, -0.75};
    for (int64_t i = 0; i < COUNT_OF(last_entries); i++) {
        describe_case("the last entry of A is %g", last_entries[i]);
        const tensor next = with_last_entry(&p.A, last_entries[i]);
        expect_success(blas_mat_copy(gpu, float_view(&next), float_view(&p.A)));
        p.A.values = next.values;
        expect_success_on(ctx, blas_replay(ctx, graph));
        expect_solved(&p);
    }
    expect_success_on(ctx, blas_graph_free(ctx, graph));
    blas_destroy(ctx);
}
