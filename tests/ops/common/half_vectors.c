/* Level 1 on 16-bit vectors in both layers, and moving them about. */
#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "ops/gemm/problem.h"

static const struct {
    int64_t n, incx, incy;
} sizes[] = {{1, 1, 1}, {37, 1, 1}, {37, 2, 3}, {4099, 1, 1}};

typedef enum { POINTER_LAYER, CHECKED, CHECKED_ON_DEVICE, CHECKED_REVERSED, WAYS } way;

typedef struct {
    format format;
    way way;
    int64_t n;
    tensor x, y;
} trial;

static const float alpha = 0.7F; /* no 16-bit format holds it */

static void for_each_trial(void (*check)(const trial *)) {
    static const char *const ways[WAYS] = {"pointer layer", "checked", "checked, on the device",
                                           "checked, reversed"};
    FOR_EACH_16_BITS(f) {
        for (way w = POINTER_LAYER; w < WAYS; w++)
            for (int64_t i = 0; i < COUNT_OF(sizes); i++) {
                const int64_t n = sizes[i].n;
                describe_case("%s, %s, n %" PRId64 ", increments %" PRId64 " and %" PRId64,
                              name_of(f), ways[w], n, sizes[i].incx, sizes[i].incy);
                const tensor x = random_vector(f, n, sizes[i].incx);
                check(&(trial){f, w, n, x, random_vector(f, n, sizes[i].incy)});
            }
    }
    expect_rest_unchanged();
}

/* An operand of the trial `t`, for each layer. */
#define RAW(T, v) ((blas_##T *)t->v.data)
#define VIEW(T, v) blas_slice(T##_view(&t->v), first_of(t), t->n, first_of(t) ? -1 : 1)
static int64_t first_of(const trial *t) { return t->way == CHECKED_REVERSED ? t->n - 1 : 0; }

static blas_view_float device_alpha(void) {
    const float *const placed = place_bytes(&alpha, sizeof alpha);
    return blas_vector(placed, 1, 1);
}

/* `out` is alpha x + beta y, rounded once. */
static void expect_combination(const trial *t, const tensor *out, double beta) {
    double *const wanted = constant_values(out->shape, 0);
    double *const bounds = constant_values(out->shape, 0);
    for (int64_t i = 0; i < t->n; i++) {
        const double x = alpha * t->x.values[i], y = beta * t->y.values[i];
        wanted[i] = x + y;
        bounds[i] = format_epsilon(t->format) / 2 * fabs(x + y) + 2 * FLT_EPSILON;
    }
    expect_values(out, wanted, bounds);
}

static void check_axpy(const trial *t) {
#define AXPY(T)                                                                                    \
    (t->way == POINTER_LAYER ? blas_axpy(gpu, t->n, alpha, RAW(T, x), t->x.ld, RAW(T, y), t->y.ld) \
     : t->way == CHECKED_ON_DEVICE ? blas_vec_axpy(gpu, device_alpha(), VIEW(T, x), VIEW(T, y))    \
                                   : blas_vec_axpy(gpu, alpha, VIEW(T, x), VIEW(T, y)))
    expect_success(BY_16_BITS(t->format, AXPY));
    expect_combination(t, &t->y, 1);
}

static void check_scal(const trial *t) {
#define SCAL(T)                                                                                    \
    (t->way == POINTER_LAYER       ? blas_scal(gpu, t->n, &alpha, RAW(T, x), t->x.ld)              \
     : t->way == CHECKED_ON_DEVICE ? blas_vec_scal(gpu, device_alpha(), VIEW(T, x))                \
                                   : blas_vec_scal(gpu, alpha, VIEW(T, x)))
    expect_success(BY_16_BITS(t->format, SCAL));
    expect_combination(t, &t->x, 0);
}

TEST(axpy_takes_a_float_scalar_and_rounds_once) { for_each_trial(check_axpy); }
TEST(scal_takes_a_float_scalar_and_rounds_once) { for_each_trial(check_scal); }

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

static void expect_result(const trial *t, const result *r, double wanted, double magnitude) {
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

static void check_dot_into(const trial *t, format out) {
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

static void check_nrm2_into(const trial *t, format out) {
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

static void check_dot(const trial *t) {
    check_dot_into(t, t->format);
    if (t->way != POINTER_LAYER) check_dot_into(t, FLOAT);
}

static void check_nrm2(const trial *t) {
    check_nrm2_into(t, t->format);
    if (t->way != POINTER_LAYER) check_nrm2_into(t, FLOAT);
}

TEST(dot_gives_a_16_bit_or_a_float_result) { for_each_trial(check_dot); }
TEST(nrm2_gives_a_16_bit_or_a_float_result) { for_each_trial(check_nrm2); }

/* Each square is past the largest half, and so is the dot product, which only float can take. */
TEST(reductions_accumulate_in_float) {
    const tensor x =
        constant_tensor(HALF, (shape){4099, 1, 1}, (arrangement){BLAS_ROW_MAJOR, 0, 0}, 300);
    describe_case("4099 halves of 300");
    check_nrm2(&(trial){HALF, POINTER_LAYER, x.shape.rows, x, x});
    check_nrm2(&(trial){HALF, CHECKED, x.shape.rows, x, x});
    check_dot_into(&(trial){HALF, CHECKED, x.shape.rows, x, x}, FLOAT);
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

TEST(arrays_and_transfers_move_an_odd_number_of_16_bit_elements) {
    const blas_bf16 host[9] = {{1}, {2}, {3}, {4}, {5}, {6}, {7}, {8}, {9}};
    const blas_bf16 wanted[10] = {{1}, {4}, {7}, {1}, {3}, {5}, {3}, {6}, {9}, {0}};
    blas_bf16 got[10] = {{0}};
    blas_array_bf16 A = {0};
    expect_success(blas_upload(gpu, &A, host, 3, 3));
    expect_success(blas_download(gpu, &A, got));
    assert_memory_equal(got, host, sizeof host);

    expect_success(blas_put(gpu, blas_row(A, 1), blas_vector(host, 3, 2)));
    expect_success(blas_get(gpu, A, blas_row_major(got, 3, 3, 0)));
    assert_memory_equal(got, wanted, sizeof wanted);
    expect_success(blas_free(gpu, &A));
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
