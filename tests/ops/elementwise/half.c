/* axpy, scal and fill on 16-bit vectors. */
#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "ops/common/half_vectors.h"

static const float alpha = 0.7F; /* no 16-bit format holds it */

static blas_view_float device_alpha(void) {
    const float *const placed = place_bytes(&alpha, sizeof alpha);
    return blas_vector(placed, 1, 1);
}

/* `out` is alpha x + beta y, rounded once. */
static void expect_combination(const test_case *t, const tensor *out, double beta) {
    double *const wanted = constant_values(out->shape, 0);
    double *const bounds = constant_values(out->shape, 0);
    for (int64_t i = 0; i < t->n; i++) {
        const double x = alpha * t->x.values[i], y = beta * t->y.values[i];
        wanted[i] = x + y;
        bounds[i] = format_epsilon(t->format) / 2 * fabs(x + y) + 2 * FLT_EPSILON;
    }
    expect_values(out, wanted, bounds);
}

static void check_axpy(const test_case *t) {
#define AXPY(T)                                                                                    \
    (t->way == POINTER_LAYER ? blas_axpy(gpu, t->n, alpha, RAW(T, x), t->x.ld, RAW(T, y), t->y.ld) \
     : t->way == CHECKED_ON_DEVICE ? blas_vec_axpy(gpu, device_alpha(), VIEW(T, x), VIEW(T, y))    \
                                   : blas_vec_axpy(gpu, alpha, VIEW(T, x), VIEW(T, y)))
    expect_success(BY_16_BITS(t->format, AXPY));
    expect_combination(t, &t->y, 1);
}

static void check_scal(const test_case *t) {
#define SCAL(T)                                                                                    \
    (t->way == POINTER_LAYER       ? blas_scal(gpu, t->n, &alpha, RAW(T, x), t->x.ld)              \
     : t->way == CHECKED_ON_DEVICE ? blas_vec_scal(gpu, device_alpha(), VIEW(T, x))                \
                                   : blas_vec_scal(gpu, alpha, VIEW(T, x)))
    expect_success(BY_16_BITS(t->format, SCAL));
    expect_combination(t, &t->x, 0);
}

TEST(axpy_takes_a_float_scalar_and_rounds_once) { for_each_case(check_axpy); }
TEST(scal_takes_a_float_scalar_and_rounds_once) { for_each_case(check_scal); }

TEST(fill_rounds_its_value_and_skips_the_gaps) {
    FOR_EACH_16_BITS(f) {
        for (int64_t inc = 1; inc <= 2; inc++) {
            describe_case("%s, increment %" PRId64, name_of(f), inc);
            const tensor x = random_vector(f, 37, inc);
#define FILL(T) blas_vec_fill(gpu, alpha, T##_view(&x))
            expect_success(BY_16_BITS(f, FILL));
            expect_values(&x, constant_values(x.shape, decoded(f, encoded(f, alpha))), NULL);
        }
    }
}
