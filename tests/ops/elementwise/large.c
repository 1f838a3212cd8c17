/* Elementwise calls on vectors that are long enough to reach the kernel. */
#include <complex.h>
#include <inttypes.h>
#include <math.h>

#include "ops/common/large.h"

static void check_elementwise(blas_ctx *ctx, number_type type, int64_t offset) {
    const int64_t n = length_for(type);
    describe_case("type %c, x starts %" PRId64 " elements off alignment", letter_of(type), offset);
    const pattern *u = random_pattern(type, n), *v = random_pattern(type, n),
                  *w = random_pattern(real_type_of(type), n);
    pattern *const wanted = constant_pattern(type, n, 3 - 5 * I);
    void *const x = place_pattern(0, u, offset), *const y = place_pattern(1, v, 0),
                *const weights = place_pattern(2, w, 0);

    TYPED(type, ctx, blas_vec_mul(ctx, ALL(x), ALL(y), ALL(y)))
    TYPED(type, ctx, blas_vec_scal(ctx, (T)wanted->period[0], ALL(y)))
    for (int32_t i = 0; i < PERIOD; i++) wanted->period[i] *= u->period[i] * v->period[i];
    expect_pattern(1, wanted);

    TYPED(type, ctx, blas_vec_copy(ctx, ALL(y), ALL(x)))
    expect_pattern(0, wanted);

    TYPED(type, ctx, blas_vec_div(ctx, ALL(x), ALL_REAL(weights), ALL(x)))
    for (int32_t i = 0; i < PERIOD; i++) wanted->period[i] /= creall(w->period[i]);
    expect_pattern(0, wanted);

    TYPED(type, ctx, blas_vec_mul(ctx, ALL(x), ALL_REAL(weights), ALL(x)))
    TYPED(type, ctx, blas_vec_scal(ctx, -2, ALL(x)))
    for (int32_t i = 0; i < PERIOD; i++) wanted->period[i] *= -2 * w->period[i];
    expect_pattern(0, wanted);

    TYPED(type, ctx, blas_vec_fill(ctx, 7, ALL(x)))
    expect_pattern(0, constant_pattern(type, n, 7));
}

TEST(elementwise_calls_reach_every_element_of_an_odd_or_unaligned_vector) {
    FOR_EACH_TYPE(type) {
        check_elementwise(gpu, type, 0);
        check_elementwise(gpu, type, 1);
    }
}

TEST(scal_by_zero_keeps_nan) {
    FOR_EACH_TYPE(type) {
        const int64_t n = length_for(type);
        describe_case("type %c", letter_of(type));
        pattern *const u = random_pattern(type, n), *const wanted = constant_pattern(type, n, 0);
        u->period[5] = wanted->period[5] = NAN;
        void *const x = place_pattern(0, u, 0);
        TYPED(type, gpu, blas_vec_scal(gpu, 0, ALL(x)))
        expect_pattern(0, wanted);
    }
}

TEST(long_elementwise_calls_work_with_no_room_for_workspace) {
    blas_ctx *const ctx = context_with_limit(1);
    check_elementwise(ctx, TYPE_S, 0);
    blas_destroy(ctx);
}
