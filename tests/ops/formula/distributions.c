/* uniform() and normal(): their exact values, and their statistics. */
#include "literals.h"
#include "support/random.h"

/* Philox4x32-10 in place, from its paper. */
static void philox(uint32_t x[4], uint64_t seed) {
    uint32_t key[] = {(uint32_t)seed, (uint32_t)(seed >> 32)};
    for (int32_t round = 0; round < 10; round++, key[0] += 0x9E3779B9, key[1] += 0xBB67AE85) {
        const uint64_t p = x[0] * UINT64_C(0xD2511F53), q = x[2] * UINT64_C(0xCD9E8D57);
        x[0] = (uint32_t)(q >> 32) ^ x[1] ^ key[0];
        x[2] = (uint32_t)(p >> 32) ^ x[3] ^ key[1];
        x[1] = (uint32_t)q;
        x[3] = (uint32_t)p;
    }
}

/* The answers are those that the Random123 library publishes. A double starts with a whole word. */
TEST(the_generator_gives_the_known_answers_of_philox) {
    uint32_t zeros[] = {0, 0, 0, 0}, ones[] = {~0U, ~0U, ~0U, ~0U},
             pi[] = {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344};
    const uint32_t answers[3][4] = {{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8},
                                    {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd},
                                    {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}};
    philox(zeros, 0);
    philox(ones, UINT64_MAX);
    philox(pi, 0x299f31d0a4093822);
    assert_memory_equal(zeros, answers[0], sizeof zeros);
    assert_memory_equal(ones, answers[1], sizeof ones);
    assert_memory_equal(pi, answers[2], sizeof pi);

    blas_view(int64_t) words = blank(int64_t, 2, 2);
    expect_success(blas_eval(gpu, "words = uniform(0) * 4294967296", words));
    expect_values(words, answers[0][0], answers[0][1], answers[0][2], answers[0][3]);
}

typedef struct {
    int64_t seed;
    uint32_t call;
    bool is_normal, is_single;
} source;

static long double uniform_in_tile(source s, int64_t i, int64_t j, int64_t k, int64_t word) {
    const uint32_t stream = s.call << 3 | (uint32_t)s.is_normal << 2 | (uint32_t)s.is_single << 1;
    uint32_t high[] = {(uint32_t)(i / 2), (uint32_t)(j / 2), (uint32_t)k, stream},
             low[] = {high[0], high[1], high[2], stream | 1};
    philox(high, (uint64_t)s.seed);
    philox(low, (uint64_t)s.seed);
    if (s.is_single)
        return s.is_normal ? (high[word] + 0.5L) / 0x1p32L : (high[word] >> 8) / 0x1p24L;
    return (high[word] * 0x1p21L + (low[word] >> 11) + (s.is_normal ? 0.5L : 0)) / 0x1p53L;
}

static long double value_at(source s, int64_t i, int64_t j, int64_t k) {
    const int64_t pair = i % 2 * 2;
    if (!s.is_normal) return uniform_in_tile(s, i, j, k, pair + j % 2);
    const long double angle = (uniform_in_tile(s, i, j, k, pair + 1) - 0.5L) * 2 * acosl(-1);
    return sqrtl(-2 * logl(uniform_in_tile(s, i, j, k, pair))) *
           (j % 2 ? sinl(angle) : cosl(angle));
}

/* Runs `text`, which sets x to a random number from s, and compares each element with the
 * reference. A normal number near 0 magnifies the rounding of its uniform one. */
#define DEFINE_EXPECT_FILLED(T)                                                                    \
    static void expect_##T##s(const char *text, source s, const int64_t size[3], bool by_rows,     \
                              int64_t padding) {                                                   \
        const int64_t rows = size[0], cols = size[1], ld = (by_rows ? cols : rows) + padding,      \
                      pitch = ld * (by_rows ? rows : cols), seed = s.seed;                         \
        describe_case("%s, %" PRId64 " of %" PRId64 "x%" PRId64 ", ld %" PRId64 ", by rows %d",    \
                      text, size[2], rows, cols, ld, by_rows);                                     \
        T *const data = blank(T, pitch * size[2], 1).data;                                         \
        const blas_view(T) x = blas_batch(by_rows ? blas_row_major(data, rows, cols, ld)           \
                                                  : blas_col_major(data, rows, cols, ld),          \
                                          size[2], pitch);                                         \
        expect_success(blas_eval(gpu, text, x, seed));                                             \
        const T *const got = fetch_bytes(data);                                                    \
        for (int64_t at = 0; at < pitch * size[2]; at++) {                                         \
            const int64_t inner = at % ld, outer = at % pitch / ld;                                \
            const long double wanted =                                                             \
                inner >= ld - padding                                                              \
                    ? 99                                                                           \
                    : value_at(s, by_rows ? outer : inner, by_rows ? inner : outer, at / pitch);   \
            if (!(fabsl(got[at] - wanted) <= (!s.is_normal ? 0 : s.is_single ? 1e-4L : 1e-12L)))   \
                fail_at(HERE, "element %" PRId64 " is %g, not %Lg", at, (double)got[at], wanted);  \
        }                                                                                          \
    }
DEFINE_EXPECT_FILLED(float)
DEFINE_EXPECT_FILLED(double)

/* They reach each way in which a kernel's threads share their tiles. */
static const int64_t shapes[][3] = {{1, 1, 1},    {5, 3, 2},    {2500, 1, 1}, {17, 16, 1},
                                    {18, 33, 3},  {131, 19, 1}, {3, 2100, 1}, {16, 21, 1},
                                    {600, 20, 2}, {9001, 1, 1}};

TEST(quick_uniform_floats_have_the_same_bits_in_any_shape_and_layout) {
    for (int64_t i = 0; i < 2 * COUNT_OF(shapes); i++)
        expect_floats("x = uniform(seed)", (source){(int64_t)random_bits(), 0, false, true},
                      shapes[i / 2], i % 2, i % 5 == 3);
    for (int32_t trial = 0; trial < 12; trial++) {
        const int64_t rows = between(16, 70), cols = between(16, 70), size[] = {rows, cols, 1};
        expect_floats("x = uniform(seed)", (source){trial, 0, false, true}, size, trial % 2, 0);
    }
}

TEST(doubles_and_normal_numbers_follow_their_definitions) {
    for (int64_t i = 2; i < 5; i++) {
        expect_doubles("x = uniform(seed)", (source){-1, 0, false, false}, shapes[i], i % 2, 0);
        expect_doubles("x = normal(seed)", (source){7, 0, true, false}, shapes[i], i % 2, 0);
        expect_floats("x = normal(seed)", (source){7, 0, true, true}, shapes[i], i % 2, 0);
    }
}

TEST(calls_are_numbered_in_the_order_of_the_text_and_a_let_is_one_call) {
    const source second = {3, 1, false, true}, third = {3, 2, false, true};
    expect_floats("let u = uniform(seed); x = u - u + uniform(seed)", second, shapes[3], true, 0);
    expect_floats("x = normal(1); x = uniform(2); x = uniform(seed)", third, shapes[1], true, 0);
    expect_floats("x = 0 * x; x += 0 * row_sum(x * normal(1)) + uniform(seed - 1 + 1)", second,
                  shapes[4], false, 0);
}

TEST(a_reduction_gives_them_the_shape_of_its_other_operands) {
    const source s = {5, 0, false, true};
    blas_view(float) w = given(float, 1, 3, 0, 0, 1), y = blank(float, 2, 1);
    expect_success(blas_eval(gpu, "y = row_sum(w * uniform(5))", y, w));
    expect_values(y, value_at(s, 0, 2, 0), value_at(s, 1, 2, 0));
    double total = 0;
    expect_success(blas_eval(gpu, "total = sum(w * uniform(5))", &total, w));
    assert_true(total == value_at(s, 0, 2, 0));
}

TEST(a_row_that_is_read_back_as_a_column_keeps_its_values) {
    const source s = {5, 0, false, true};
    blas_view(float) x = blank(float, 1, 9), y = blank(float, 9, 1);
    expect_success(blas_eval(gpu, "x = uniform(5); y = x", x, y));
    const float *const got = fetch_bytes(y.data);
    for (int64_t j = 0; j < 9; j++) assert_true(got[j] == value_at(s, 0, j, 0));
}

typedef struct {
    blas_view(float) x;
    blas_view(int64_t) seed;
} draw;

static cublasStatus_t draw_and_advance(blas_ctx *ctx, void *user) {
    const draw *const d = user;
    return blas_eval(ctx, "x = uniform(seed); seed += 1", d->x, d->seed);
}

TEST(a_graph_advances_a_seed_on_the_device) {
    enum { N = 5000 };
    draw d = {blank(float, N, 1), given(int64_t, 1, 1, 40)};
    blas_graph *graph = NULL;
    expect_success(blas_record(gpu, &graph, draw_and_advance, &d));
    for (int64_t seed = 40; seed < 43; seed++) {
        expect_success(blas_replay(gpu, graph));
        const float *const got = fetch_bytes(d.x.data);
        for (int64_t i = 0; i < N; i++)
            assert_true(got[i] == value_at((source){seed, 0, false, true}, i, 0, 0));
    }
    expect_values(d.seed, 43);
    expect_success(blas_graph_free(gpu, graph));
}

enum { ROWS = 128, COLS = 128, ITEMS = 4, SAMPLES = ROWS * COLS * ITEMS };

/* The two parts of z, as doubles in memory order. */
static const double *sample(const char *text, bool is_single, int64_t seed) {
    double *const values = test_memory(sizeof(double[2][SAMPLES]));
    if (is_single) {
        const blas_view(cuComplex) z =
            in_batch(blank(cuComplex, (int64_t)ITEMS * ROWS, COLS), ITEMS);
        expect_success(blas_eval(gpu, text, z, seed));
        const float *const got = fetch_bytes(z.data);
        for (int64_t i = 0; i < 2 * (int64_t)SAMPLES; i++) values[i % 2 * SAMPLES + i / 2] = got[i];
    } else {
        const blas_view(cuDoubleComplex) z =
            in_batch(blank(cuDoubleComplex, (int64_t)ITEMS * ROWS, COLS), ITEMS);
        expect_success(blas_eval(gpu, text, z, seed));
        const double *const got = fetch_bytes(z.data);
        for (int64_t i = 0; i < 2 * (int64_t)SAMPLES; i++) values[i % 2 * SAMPLES + i / 2] = got[i];
    }
    return values;
}

/* The mean of the terms must be within 4.5 standard errors of `wanted`. */
static void expect_mean(const double *terms, double wanted) {
    double mean = 0, variance = 0;
    for (int64_t i = 0; i < SAMPLES; i++) mean += terms[i] / SAMPLES;
    for (int64_t i = 0; i < SAMPLES; i++) variance += pow(terms[i] - mean, 2) / SAMPLES;
    if (!(fabs(mean - wanted) < 4.5 * sqrt(variance / SAMPLES)))
        fail_at(HERE, "the mean is %g, not %g", mean, wanted);
}

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Kolmogorov and Smirnov's statistic passes 2.2 in one sample of 8000. */
static void expect_distribution(const double *x, bool is_normal) {
    double *const terms = test_memory(sizeof(double[SAMPLES])), largest = 0;
    for (int32_t power = 1; power <= 4; power++) {
        for (int64_t i = 0; i < SAMPLES; i++) terms[i] = pow(x[i], power);
        expect_mean(terms, !is_normal ? 1.0 / (power + 1) : power % 2 ? 0 : power - 1);
    }
    qsort(memcpy(terms, x, sizeof(double[SAMPLES])), SAMPLES, sizeof *terms, compare_doubles);
    assert_true(is_normal || (terms[0] >= 0 && terms[SAMPLES - 1] < 1));
    for (int64_t i = 0; i < SAMPLES; i++) {
        const double below = is_normal ? erfc(-terms[i] / sqrt(2)) / 2 : terms[i];
        largest = fmax(largest, fabs(below - ((double)i + 0.5) / SAMPLES));
    }
    assert_true(largest * sqrt(SAMPLES) < 2.2);
}

/* Neither the values nor their squares may be correlated. y is read `lag` elements on. */
static void expect_independent(const double *x, const double *y, int64_t lag, bool is_normal) {
    double *const terms = test_memory(sizeof(double[SAMPLES]));
    for (int32_t power = 1; power <= 2; power++) {
        const double mean = is_normal ? power - 1 : 1.0 / (power + 1);
        for (int64_t i = 0; i < SAMPLES; i++)
            terms[i] = (pow(x[i], power) - mean) * (pow(y[(i + lag) % SAMPLES], power) - mean);
        expect_mean(terms, 0);
    }
}

TEST(the_samples_have_their_distribution_and_are_independent) {
    for (int32_t i = 0; i < 4; i++) {
        const bool is_normal = i % 2, is_single = i / 2;
        const char *const text = is_normal ? "z = complex(normal(seed), normal(seed))"
                                           : "z = complex(uniform(seed), uniform(seed))";
        describe_case("%s, single precision %d", text, is_single);
        const double *const x = sample(text, is_single, 1);
        expect_distribution(x, is_normal);
        expect_distribution(x + SAMPLES, is_normal);
        expect_independent(x, x + SAMPLES, 0, is_normal);
        expect_independent(x, sample(text, is_single, 2), 0, is_normal);
        expect_independent(x, sample(text, is_single, 1 + (INT64_C(1) << 32)), 0, is_normal);
        const int64_t lags[] = {1, 2, COLS, COLS + 1, 2 * (int64_t)COLS, (int64_t)ROWS * COLS};
        for (int64_t k = 0; k < COUNT_OF(lags); k++) expect_independent(x, x, lags[k], is_normal);
    }
}
