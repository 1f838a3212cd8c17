/* dot and nrm2 on 16-bit vectors. */
#include <float.h>
#include <math.h>

#include "ops/common/half_vectors.h"
#include "ops/gemm/problem.h"

/* Where a reduction may leave its result. */
typedef struct {
    union {
        blas_half as_half;
        blas_bf16 as_bf16;
        float as_float;
        uint16_t bits;
    } host;
    tensor device;
} result;

static result unset_result(format f) {
    return (result){{.as_float = -1}, constant_tensor(f, (shape){1, 1, 1}, TIGHT, -1)};
}

static void expect_result(const test_case *t, const result *r, double wanted, double magnitude) {
    const format f = r->device.format;
    const double got = t->way == CHECKED_ON_DEVICE ? fetch_tensor(&r->device)[0]
                       : f == FLOAT                ? r->host.as_float
                                                   : decoded(f, r->host.bits);
    const double bound =
        (double)(t->n + 4) * FLT_EPSILON * magnitude + format_epsilon(f) * fabs(wanted);
    if (!(fabs(got - wanted) <= bound))
        fail_at(HERE, "the %s result is %.9g, wanted %.9g within %.2g", name_of(f), got, wanted,
                bound);
}

static void check_dot_into(const test_case *t, format out) {
    result r = unset_result(out);
#define DOT(T) blas_dot(gpu, t->n, RAW(T, x), t->x.ld, RAW(T, y), t->y.ld, &r.host.as_##T)
#define VEC_DOT(T, R)                                                                              \
    (t->way == CHECKED_ON_DEVICE ? blas_vec_dotc(gpu, VIEW(T, x), VIEW(T, y), R##_view(&r.device)) \
                                 : blas_vec_dot(gpu, VIEW(T, x), VIEW(T, y), &r.host.as_##R))
    expect_success(t->way == POINTER_LAYER ? BY_16_BITS(t->format, DOT)
                                           : BY_16_BITS_OR_FLOAT(t->format, out, VEC_DOT));
    double sum = 0, magnitude = 0;
    for (int64_t i = 0; i < t->n; i++) {
        sum += t->x.values[i] * t->y.values[i];
        magnitude += fabs(t->x.values[i] * t->y.values[i]);
    }
    expect_result(t, &r, sum, magnitude);
}

static void check_nrm2_into(const test_case *t, format out) {
    result r = unset_result(out);
#define NRM2(T) blas_nrm2(gpu, t->n, RAW(T, x), t->x.ld, &r.host.as_##T)
#define VEC_NRM2(T, R)                                                                             \
    (t->way == CHECKED_ON_DEVICE ? blas_vec_nrm2(gpu, VIEW(T, x), R##_view(&r.device))             \
                                 : blas_vec_nrm2(gpu, VIEW(T, x), &r.host.as_##R))
    expect_success(t->way == POINTER_LAYER ? BY_16_BITS(t->format, NRM2)
                                           : BY_16_BITS_OR_FLOAT(t->format, out, VEC_NRM2));
    double sum = 0;
    for (int64_t i = 0; i < t->n; i++) sum += t->x.values[i] * t->x.values[i];
    expect_result(t, &r, sqrt(sum), sqrt(sum));
}

static void check_dot(const test_case *t) {
    check_dot_into(t, t->format);
    if (t->way != POINTER_LAYER) check_dot_into(t, FLOAT);
}

static void check_nrm2(const test_case *t) {
    check_nrm2_into(t, t->format);
    if (t->way != POINTER_LAYER) check_nrm2_into(t, FLOAT);
}

TEST(dot_gives_a_16_bit_or_a_float_result) { for_each_case(check_dot); }
TEST(nrm2_gives_a_16_bit_or_a_float_result) { for_each_case(check_nrm2); }

/* Each square is past the largest half, and so is the dot product, which only float can take. */
TEST(reductions_accumulate_in_float) {
    const tensor x =
        constant_tensor(HALF, (shape){4099, 1, 1}, (arrangement){BLAS_ROW_MAJOR, 0, 0}, 300);
    describe_case("4099 halves of 300");
    check_nrm2(&(test_case){HALF, POINTER_LAYER, x.shape.rows, x, x});
    check_nrm2(&(test_case){HALF, CHECKED, x.shape.rows, x, x});
    check_dot_into(&(test_case){HALF, CHECKED, x.shape.rows, x, x}, FLOAT);
}

TEST(a_batch_of_dot_products_gives_one_result_each) {
    FOR_EACH_16_BIT_PAIRING(formats) {
        problem p = random_problem(*formats, (dimensions){1, 1, 37, 3, 1, 0}, 0);
        p.alpha = 1;
        p.beta = 0;
        describe_problem(&p);
        tensor results = p.C;
        results.shape = (shape){3, 1, 1};
        results.ld = 3;
#define DOTS(T, R) blas_vec_dot(gpu, T##_view(&p.A), T##_view(&p.B), R##_view(&results))
        expect_success(BY_16_BITS_OR_FLOAT(formats->in, formats->out, DOTS));
        expect_solved(&p);
    }
}

#ifdef __FLT16_MANT_DIG__
TEST(a_float16_pointer_counts_as_half) {
    __extension__ typedef _Float16 native;
    const tensor x = place_tensor(HALF, (shape){2, 1, 1}, TIGHT, (const double[]){3, 4});
    native *const p = x.data;
    native norm;
    expect_success(blas_scal(gpu, 2, 2, p, 1));
    expect_success(blas_vec_nrm2(gpu, blas_vector(p, 2, 1), &norm));
    assert_true((float)norm == 10);
}
#endif
