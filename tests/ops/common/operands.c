/* What no checked call does yet, tried through the steps that they share: many operands, many
 * outputs and many temporaries. */
#include <tgblas/ops/common/impl.h>

#include "support/launches.h"
#include "support/views.h"

enum { MANY = 20 };

static tgblas_view untyped(blas_view_double v) { return tgblas_view_of(TGBLAS_TO_REF(v)); }

/* Every third input is the number 2; the rest are matrices of 3, in alternate orders. */
TEST(one_launch_multiplies_twenty_operands) {
    const blas_view_double product = real_matrix(BLAS_COL_MAJOR, zero_matrix(TYPE_D, 5, 7));
    const tgblas_view to = untyped(product);
    const tgblas_coefficient two = tgblas_by_value(2);
    tgblas_operand operands[MANY] = {tgblas_operand_of(&to)};
    double wanted = 1;
    for (uint32_t i = 1; i < MANY; i++) {
        const tgblas_view threes =
            untyped(real_matrix(order_in(i, 0), constant_matrix(TYPE_D, 5, 7, 3)));
        operands[i] = i % 3 ? tgblas_operand_of(&threes) : tgblas_scalar_operand(&two, TGBLAS_D);
        wanted *= i % 3 ? 3 : 2;
    }
    const int64_t before = launches_of(gpu, "map");
    tgblas_call call;
    tgblas_start(&call, tgblas_make_caller(gpu, NULL), "product", TGBLAS_D);
    expect_success(tgblas_map(&call, TGBLAS_MAP_MUL, &to, operands, MANY));
    expect_success(tgblas_end(&call));
    expect_integer(launches_of(gpu, "map") - before, 1);
    expect_contents(product.data, constant_matrix(TYPE_D, 5, 7, wanted));
}

TEST(each_of_twenty_row_major_outputs_has_its_own_stand_in) {
    blas_view_double outputs[MANY];
    tgblas_view views[MANY];
    matrix before[MANY];
    for (int32_t i = 0; i < MANY; i++) {
        before[i] = random_matrix(TYPE_D, 3, 4);
        views[i] = untyped(outputs[i] = real_matrix(BLAS_ROW_MAJOR, before[i]));
    }
    tgblas_call call;
    tgblas_start(&call, tgblas_make_caller(gpu, NULL), "scale_all", TGBLAS_D);
    for (int32_t i = 0; i < MANY; i++) tgblas_output(&call, "A", &views[i], TGBLAS_MATRIX);
    for (int32_t i = 0; i < MANY; i++) {
        const tgblas_blas_operand a = tgblas_as_output(&call, &views[i], true);
        tgblas_scal(&call, a.rows * a.cols, tgblas_double_value(2 + i), a.data, 1);
    }
    expect_success(tgblas_end(&call));
    for (int32_t i = 0; i < MANY; i++)
        expect_matrix(outputs[i], BLAS_ROW_MAJOR, scaled(2 + i, before[i]));

    tgblas_start(&call, tgblas_make_caller(gpu, NULL), "scale_all", TGBLAS_D);
    for (int32_t i = 0; i < MANY; i++) tgblas_output(&call, "A", &views[i], TGBLAS_MATRIX);
    tgblas_input(&call, "B", &views[MANY - 1], TGBLAS_MATRIX);
    expect_status(tgblas_end(&call), CUBLAS_STATUS_INVALID_VALUE);
    expect_substring(blas_message(gpu), "overlaps B");
}

#ifndef TGBLAS_HOST
TEST(a_kernel_that_does_not_compile_is_reported_with_the_compilers_log) {
    blas_ctx *const ctx = context_with_limit(0);
    const blas_view_double x = real_vector(random_matrix(TYPE_D, 3, 1));
    ctx->device.arch = 1;
    for (int32_t twice = 0; twice < 2; twice++)
        expect_failure(ctx, CUBLAS_STATUS_NOT_SUPPORTED, blas_vec_fill(ctx, 1, x),
                       "NVRTC_ERROR_INVALID_OPTION", "invalid value for --gpu-architecture");
    blas_destroy(ctx);
}
#endif
