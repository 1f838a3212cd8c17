/* What the .precision option changes, and what it leaves alone. */
#include "problem.h"

enum { N = 256 };

static const double fine = 1 + 0x1p-20; /* TF32 rounds it to 1 */
static const blas_precision precisions[] = {BLAS_PRECISION_DEFAULT, BLAS_PRECISION_TF32,
                                            BLAS_PRECISION_SPLIT};

static const double *diagonal_of(double value) {
    double *const values = constant_values((shape){N, N, 1}, 0);
    for (int64_t i = 0; i < N; i++) values[i * (N + 1)] = value;
    return values;
}

/* fine times 1, padded to a size at which cuBLAS takes tensor cores if it may. */
#define expect_fine_becomes(ctx, solve, wanted) expect_fine_becomes_at(HERE, ctx, solve, wanted)
static void expect_fine_becomes_at(source_line where, blas_ctx *ctx, solver *solve, double wanted) {
    const shape s = {N, N, 1};
    problem p = {.A = place_tensor(FLOAT, s, TIGHT, diagonal_of(fine)),
                 .B = place_tensor(FLOAT, s, TIGHT, diagonal_of(1)),
                 .C = constant_tensor(FLOAT, s, TIGHT, 7),
                 .alpha = 1};
    expect_success_on_at(where, ctx, solve(ctx, &p));
    expect_values_at(where, &p.C, diagonal_of(wanted), NULL);
}

static cublasStatus_t pointer_gemm(blas_ctx *ctx, void *user) {
    const problem *const p = user;
    return blas_gemm(ctx, CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, 1, (const float *)p->A.data, N,
                     (const float *)p->B.data, N, 0, (float *)p->C.data, N);
}

static cublasStatus_t plain_linear(blas_ctx *ctx, void *user) {
    const problem *const p = user;
    const blas_array_float none = {0};
    return blas_mat_linear(ctx, float_view(&p->A), float_view(&p->B), none, BLAS_IDENTITY,
                           float_view(&p->C));
}

static bool has_tf32(void) {
#ifdef TGBLAS_HOST
    return false;
#else
    int major = 0;
    assert_int_equal(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0), 0);
    return major >= 8;
#endif
}

TEST(the_default_precision_keeps_every_bit_of_a_float) {
    expect_fine_becomes(gpu, multiply, fine);
    expect_fine_becomes(gpu, plain_linear, fine);
}

TEST(tf32_governs_checked_calls_and_not_the_pointer_layer) {
    blas_ctx *const ctx = context_with_precision(BLAS_PRECISION_TF32);
    expect_fine_becomes(ctx, multiply, has_tf32() ? 1 : fine);
    expect_fine_becomes(ctx, plain_linear, has_tf32() ? 1 : fine);
    expect_fine_becomes(ctx, pointer_gemm, fine);
    blas_destroy(ctx);
}

TEST(each_precision_stays_within_its_bound_in_every_layout) {
    for (int64_t i = 0; i < COUNT_OF(precisions); i++) {
        blas_ctx *const ctx = context_with_precision(precisions[i]);
        for (uint32_t mix = 0; mix < 8; mix++) {
            problem p =
                random_problem((pairing){FLOAT, FLOAT}, (dimensions){36, 20, 40, 1, 0, 4}, mix);
            if (precisions[i] == BLAS_PRECISION_TF32) p.input_error = 0x1p-10;
            expect_solves(ctx, multiply, &p);
        }
        blas_destroy(ctx);
    }
}

TEST(an_unknown_precision_fails_the_context) {
    blas_ctx *const ctx = context_with_precision((blas_precision)99);
    expect_status(blas_check(ctx), CUBLAS_STATUS_INVALID_VALUE);
    expect_substring(blas_message(ctx), "precision");
    blas_destroy(ctx);
}

#ifndef TGBLAS_HOST
TEST(a_borrowed_handle_keeps_its_math_mode_and_does_not_impose_it) {
    const cublasMath_t modes[] = {CUBLAS_DEFAULT_MATH, CUBLAS_TF32_TENSOR_OP_MATH};
    cublasHandle_t handle = NULL;
    expect_success(cublasCreate(&handle));
    expect_success(cublasSetStream(handle, blas_stream(gpu)));
    for (int64_t m = 0; m < COUNT_OF(modes); m++)
        for (int64_t i = 0; i < COUNT_OF(precisions); i++) {
            describe_case("math mode %d, precision %d", (int32_t)modes[m], (int32_t)precisions[i]);
            expect_success(cublasSetMathMode(handle, modes[m]));
            blas_ctx *const ctx =
                blas_create(&(blas_options){.handle = handle, .precision = precisions[i]});
            const bool rounds = precisions[i] == BLAS_PRECISION_TF32 && has_tf32();
            expect_fine_becomes(ctx, multiply, rounds ? 1 : fine);
            cublasMath_t mode;
            expect_success(cublasGetMathMode(handle, &mode));
            expect_integer(mode, modes[m]);
            blas_destroy(ctx);
        }
    expect_success(cublasDestroy(handle));
}
#endif
