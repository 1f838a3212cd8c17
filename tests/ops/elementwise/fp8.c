/* Conversions to and from FP8: the public functions, copies and formulas. The reference decodes by
 * the formats' definition, and rounds by searching all the values. */
#include <float.h>
#include <math.h>

#include "support/views.h"

enum { CODES = 256, MOST_CASES = 4000 };

static double decode(bool is_e5m2, int32_t code) {
    const int32_t width = is_e5m2 ? 2 : 3, bias = is_e5m2 ? 15 : 7, size = code & 0x7f,
                  exponent = size >> width, fraction = size % (1 << width);
    const double sign = code & 0x80 ? -1 : 1;
    if (is_e5m2 ? size > 0x7c : size == 0x7f) return NAN;
    if (is_e5m2 && size == 0x7c) return sign * INFINITY;
    return sign * (exponent ? ldexp(fraction + (1 << width), exponent - bias - width)
                            : ldexp(fraction, 1 - bias - width));
}

static uint8_t nearest(bool is_e5m2, double value) {
    if (isnan(value)) return 0x7f;
    int32_t code = 0;
    for (; isfinite(decode(is_e5m2, code + 1)); code++) {
        const double midpoint = (decode(is_e5m2, code) + decode(is_e5m2, code + 1)) / 2;
        if (fabs(value) < midpoint || (fabs(value) == midpoint && code % 2 == 0)) break;
    }
    return (uint8_t)(signbit(value) ? code | 0x80 : code);
}

/* Every value and every midpoint, the floats and the doubles on each side, and the extremes. */
static int64_t boundary_cases(bool is_e5m2, double *cases) {
    const double extremes[] = {NAN,   INFINITY, DBL_MAX,  FLT_MAX,  464,      480,
                               61440, 65536,    0x1p-126, 0x1p-149, 0x1p-1074};
    int64_t n = 0;
    for (; n < COUNT_OF(extremes); n++) cases[n] = extremes[n];
    for (int32_t half_steps = 0; isfinite(decode(is_e5m2, (half_steps + 1) / 2)); half_steps++) {
        const double x =
            (decode(is_e5m2, half_steps / 2) + decode(is_e5m2, (half_steps + 1) / 2)) / 2;
        const double around[] = {x, nextafter(x, 0), nextafter(x, INFINITY),
                                 nextafterf((float)x, 0), nextafterf((float)x, INFINITY)};
        for (int64_t i = 0; i < COUNT_OF(around); i++) cases[n++] = around[i];
    }
    for (int64_t i = 0; i < n; i++) cases[n + i] = -cases[i];
    return 2 * n;
}

static void expect_code(double value, uint8_t got, uint8_t wanted) {
    if (got != wanted) fail_at(HERE, "%a became %#x, wanted %#x", value, got, wanted);
}

static void expect_same(double got, double wanted) {
    if (isnan(got) ? !isnan(wanted) : got != wanted || !signbit(got) != !signbit(wanted))
        fail_at(HERE, "got %a, wanted %a", got, wanted);
}

TEST(the_public_functions_convert_every_value_and_boundary) {
    double cases[MOST_CASES];
    for (int32_t is_e5m2 = 0; is_e5m2 < 2; is_e5m2++) {
        for (int32_t code = 0; code < CODES; code++)
            expect_same(is_e5m2 ? blas_fp8_e5m2_to_float((blas_fp8_e5m2){(uint8_t)code})
                                : blas_fp8_e4m3_to_float((blas_fp8_e4m3){(uint8_t)code}),
                        decode(is_e5m2, code));
        for (int64_t i = boundary_cases(is_e5m2, cases); i--;) {
            const float x = (float)cases[i];
            expect_code(
                x, is_e5m2 ? blas_fp8_e5m2_from_float(x).bits : blas_fp8_e4m3_from_float(x).bits,
                nearest(is_e5m2, x));
        }
    }
}

typedef enum { BY_COPY, BY_REVERSED_COPY, BY_FORMULA, WAYS } way;

#define CONVERT(w, x, y)                                                                           \
    expect_success((w) == BY_COPY ? blas_vec_copy(gpu, x, y)                                       \
                   : (w) == BY_FORMULA                                                             \
                       ? blas_eval(gpu, "to = from", blas_as("to", y), blas_as("from", x))         \
                       : blas_vec_copy(gpu, blas_reversed(x), blas_reversed(y)))

/* Rounds the cases to Wide, and that to Fp8 in each way. Then widens every code to Wide. */
#define TEST_CONVERSIONS(name, is_e5m2, Fp8, Wide)                                                 \
    TEST(name) {                                                                                   \
        double cases[MOST_CASES], got[CODES];                                                      \
        Fp8 codes[MOST_CASES], all[CODES];                                                         \
        for (int32_t code = 0; code < CODES; code++) all[code].bits = (uint8_t)code;               \
        const int64_t n = boundary_cases(is_e5m2, cases);                                          \
        blas_array(double) doubles = {0};                                                          \
        blas_array(Wide) wide = blas_new(gpu, Wide, BLAS_COL_MAJOR, n);                            \
        blas_array(Fp8) narrow = {0};                                                              \
        blas_upload(gpu, &doubles, cases, n);                                                      \
        blas_vec_copy(gpu, doubles, wide);                                                         \
        blas_vec_copy(gpu, wide, doubles);                                                         \
        expect_success(blas_download(gpu, &doubles, cases));                                       \
        for (way w = BY_COPY; w < WAYS; w++) {                                                     \
            describe_case("to FP8, way %d", w);                                                    \
            blas_upload(gpu, &narrow, (Fp8 *)memset(codes, 1, sizeof codes), n);                   \
            CONVERT(w, wide, narrow);                                                              \
            expect_success(blas_download(gpu, &narrow, codes));                                    \
            for (int64_t i = 0; i < n; i++)                                                        \
                expect_code(cases[i], codes[i].bits, nearest(is_e5m2, cases[i]));                  \
        }                                                                                          \
        blas_upload(gpu, &narrow, all, CODES);                                                     \
        blas_resize(gpu, &doubles, CODES);                                                         \
        blas_resize(gpu, &wide, CODES);                                                            \
        for (way w = BY_COPY; w < WAYS; w++) {                                                     \
            describe_case("from FP8, way %d", w);                                                  \
            blas_vec_fill(gpu, 1, wide);                                                           \
            CONVERT(w, narrow, wide);                                                              \
            blas_vec_copy(gpu, wide, doubles);                                                     \
            expect_success(blas_download(gpu, &doubles, got));                                     \
            for (int32_t code = 0; code < CODES; code++)                                           \
                expect_same(got[code], decode(is_e5m2, code));                                     \
        }                                                                                          \
        expect_success(blas_free(gpu, &doubles) | blas_free(gpu, &wide) |                          \
                       blas_free(gpu, &narrow));                                                   \
    }
TEST_CONVERSIONS(e4m3_converts_with_double, false, blas_fp8_e4m3, double)
TEST_CONVERSIONS(e4m3_converts_with_float, false, blas_fp8_e4m3, float)
TEST_CONVERSIONS(e4m3_converts_with_bf16, false, blas_fp8_e4m3, blas_bf16)
TEST_CONVERSIONS(e5m2_converts_with_double, true, blas_fp8_e5m2, double)
TEST_CONVERSIONS(e5m2_converts_with_float, true, blas_fp8_e5m2, float)
TEST_CONVERSIONS(e5m2_converts_with_half, true, blas_fp8_e5m2, blas_half)

TEST(one_kind_converts_to_the_other_and_a_plain_copy_keeps_the_bits) {
    blas_fp8_e5m2 all[CODES], same[CODES];
    blas_fp8_e4m3 other[CODES];
    for (int32_t code = 0; code < CODES; code++) all[code].bits = (uint8_t)code;
    blas_array(blas_fp8_e5m2) x = {0}, y = blas_new(gpu, blas_fp8_e5m2, BLAS_COL_MAJOR, CODES);
    blas_array(blas_fp8_e4m3) z = blas_new(gpu, blas_fp8_e4m3, BLAS_COL_MAJOR, CODES);
    blas_upload(gpu, &x, all, CODES);
    blas_vec_copy(gpu, x, y);
    blas_vec_copy(gpu, x, z);
    expect_success(blas_download(gpu, &y, same) | blas_download(gpu, &z, other));
    assert_memory_equal(same, all, sizeof all);
    for (int32_t code = 0; code < CODES; code++)
        expect_code(decode(true, code), other[code].bits, nearest(false, decode(true, code)));
    expect_success(blas_free(gpu, &x) | blas_free(gpu, &y) | blas_free(gpu, &z));
}

/* Large enough for a specialised kernel with vectorised loads and stores. */
TEST(a_formula_quantises_with_a_scale_and_later_statements_see_the_rounded_value) {
    enum { ROWS = 257, COLS = 264 };
    blas_array(blas_bf16) x = blas_new(gpu, blas_bf16, BLAS_ROW_MAJOR, ROWS, COLS);
    blas_array(blas_fp8_e4m3) q = blas_new(gpu, blas_fp8_e4m3, BLAS_ROW_MAJOR, ROWS, COLS);
    double sum = 0, wanted = 0;
    expect_success(blas_eval(gpu, "x = row() - col() % 7", x));
    expect_success(blas_eval(gpu, "q = x * 2; total = sum(q)", q, x, blas_as("total", &sum)));
    blas_fp8_e4m3 *const got = test_memory((size_t)ROWS * COLS);
    expect_success(blas_download(gpu, &q, got));
    for (int32_t e = 0; e < ROWS * COLS; e++) {
        const int32_t value = 2 * (e / COLS - e % COLS % 7);
        expect_code(value, got[e].bits, nearest(false, value));
        wanted += decode(false, got[e].bits);
    }
    expect_same(sum, (float)wanted);
    expect_refused(blas_eval(gpu, "k = row_argmax(x)", blas_as("k", blas_col(q, 0)), x), "k");
    expect_success(blas_free(gpu, &x) | blas_free(gpu, &q));
}
