/* Rounding between formats, on the host and in copies on the device. */
#include <complex.h>
#include <float.h>
#include <math.h>

#include "support/tensor.h"

enum { PATTERNS = 1 << 16 };

static float widened(format f, uint16_t bits) {
    return f == HALF ? blas_half_to_float((blas_half){bits})
                     : blas_bf16_to_float((blas_bf16){bits});
}

static bool is_same(double a, double b) {
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

static void expect_rounding(double from, double got, double wanted) {
    if (!is_same(got, wanted)) fail_at(HERE, "%a became %a, wanted %a", from, got, wanted);
}

#define BY_FORMAT(f, CALL, other)                                                                  \
    ((f) == HALF    ? CALL(half, other)                                                            \
     : (f) == BF16  ? CALL(bf16, other)                                                            \
     : (f) == FLOAT ? CALL(float, other)                                                           \
                    : CALL(double, other))

static cublasStatus_t copy(const tensor *from, const tensor *to) {
#define COPY(out, in)                                                                              \
    (to->shape.cols == 1 ? blas_vec_copy(gpu, in##_view(from), out##_view(to))                     \
                         : blas_mat_copy(gpu, in##_view(from), out##_view(to)))
    switch (from->format) {
    case HALF: return BY_FORMAT(to->format, COPY, half);
    case BF16: return BY_FORMAT(to->format, COPY, bf16);
    case FLOAT: return BY_FORMAT(to->format, COPY, float);
    default: return BY_FORMAT(to->format, COPY, double);
    }
}

static void expect_copy_gives(format from, format to, int64_t n, const double *values,
                              const double *wanted) {
    describe_case("copy from %s to %s", name_of(from), name_of(to));
    const tensor x = place_tensor(from, (shape){n, 1, 1}, TIGHT, values);
    const tensor y = constant_tensor(to, x.shape, TIGHT, 7);
    expect_success(copy(&x, &y));
    const double *const got = fetch_tensor(&y);
    for (int64_t i = 0; i < n; i++) expect_rounding(values[i], got[i], wanted[i]);
}

static double *every_value(format f) {
    double *const values = constant_values((shape){PATTERNS, 1, 1}, 0);
    for (int32_t bits = 0; bits < PATTERNS; bits++) values[bits] = decoded(f, (uint16_t)bits);
    return values;
}

typedef struct {
    int64_t count;
    double *values, *rounded;
} roundings;

static void add_both_signs(roundings *r, double value, double rounded) {
    for (int32_t sign = -1; sign <= 1; sign += 2) {
        r->values[r->count] = sign * value;
        r->rounded[r->count++] = sign * rounded;
    }
}

static double next_in(format f, double x, float toward) {
    return f == DOUBLE ? nextafter(x, toward) : nextafterf((float)x, toward);
}

/* Every tie between neighbours in `to`, from zero through the subnormals to overflow, with the
 * number of `from` on each side of it; and the ends of from's range. */
static roundings hard_roundings(format from, format to) {
    const shape room = {PATTERNS, 3, 1};
    roundings r = {0, constant_values(room, 0), constant_values(room, 0)};
    for (uint16_t bits = 0; isfinite(decoded(to, bits)); bits++) {
        const double low = decoded(to, bits), high = decoded(to, bits + 1);
        const double gap = isfinite(high) ? high - low : low - decoded(to, bits - 1);
        const double tie = low + gap / 2;
        add_both_signs(&r, next_in(from, tie, 0), low);
        add_both_signs(&r, tie, bits % 2 ? high : low);
        add_both_signs(&r, next_in(from, tie, INFINITY), high);
    }
    add_both_signs(&r, next_in(from, 0, 1), 0);
    add_both_signs(&r, next_in(from, INFINITY, 0), INFINITY);
    add_both_signs(&r, INFINITY, INFINITY);
    add_both_signs(&r, NAN, NAN);
    return r;
}

TEST(every_pattern_widens_exactly_and_comes_back) {
    FOR_EACH_16_BITS(f) {
        for (int32_t bits = 0; bits < PATTERNS; bits++) {
            describe_case("%s 0x%04x", name_of(f), (uint32_t)bits);
            const double wanted = decoded(f, (uint16_t)bits);
            const float wide = widened(f, (uint16_t)bits);
            expect_rounding(wanted, wide, wanted);
            expect_rounding(wide, decoded(f, encoded(f, wide)), wanted);
        }
    }
}

TEST(the_host_rounds_to_nearest_even_from_underflow_to_overflow) {
    FOR_EACH_16_BITS(f) {
        describe_case("to %s", name_of(f));
        const roundings r = hard_roundings(FLOAT, f);
        for (int64_t i = 0; i < r.count; i++)
            expect_rounding(r.values[i], decoded(f, encoded(f, (float)r.values[i])), r.rounded[i]);
    }
}

TEST(a_nan_stays_one_whatever_its_payload) {
    const uint32_t patterns[] = {0x7f800001, 0xff800001, 0x7f801000, 0x7fffffff, 0xffffffff};
    FOR_EACH_16_BITS(f) {
        for (int64_t i = 0; i < COUNT_OF(patterns); i++) {
            describe_case("float 0x%08x to %s", patterns[i], name_of(f));
            float value;
            memcpy(&value, &patterns[i], sizeof value);
            expect_rounding(value, decoded(f, encoded(f, value)), NAN);
        }
    }
}

/* A double next to a tie would land on it if it went through float. */
TEST(a_copy_rounds_float_and_double_once_to_nearest_even) {
    FOR_EACH_16_BITS(to) {
        for (format from = FLOAT; from <= DOUBLE; from++) {
            const roundings r = hard_roundings(from, to);
            expect_copy_gives(from, to, r.count, r.values, r.rounded);
        }
    }
}

TEST(a_copy_of_every_pattern_agrees_with_the_host) {
    FOR_EACH_16_BITS(from) {
        const double *const values = every_value(from);
        for (format to = HALF; to < FORMATS; to++) {
            double *const wanted = every_value(from);
            for (int32_t i = 0; to < FLOAT && i < PATTERNS; i++)
                wanted[i] = decoded(to, encoded(to, (float)values[i]));
            expect_copy_gives(from, to, PATTERNS, values, wanted);
        }
    }
}

TEST(a_copy_rounds_double_to_float_as_c_does) {
    const double values[] = {1 + 0x1p-24, 1 + 0x3p-24, 1 + 0x1.1p-24, 0x3p-150, DBL_MAX, -DBL_MIN};
    const double wanted[] = {1, 1 + 0x1p-22, 1 + 0x1p-23, 0x1p-148, INFINITY, -0.0};
    expect_copy_gives(DOUBLE, FLOAT, COUNT_OF(values), values, wanted);
}

TEST(a_copy_converts_batches_between_layouts) {
    const shape s = {37, 19, 2};
    double *const values = constant_values(s, 0);
    for (int64_t e = 0; e < entries_in(s); e++) values[e] = (double)(e % 251 - 125) / 4;
    for (format from = HALF; from < FORMATS; from++)
        for (format to = HALF; to < FORMATS; to++) {
            const uint32_t mix = (from + to) % 4;
            describe_case("%s to %s, orders %u", name_of(from), name_of(to), mix);
            const tensor A = place_tensor(from, s, (arrangement){order_in(mix, 0), 1, 2}, values);
            const tensor B = random_tensor(to, s, (arrangement){order_in(mix, 1), 3, 1});
            expect_success(copy(&A, &B));
            expect_values(&B, values, NULL);
        }
    expect_rest_unchanged();
}

TEST(a_copy_converts_between_the_complex_types) {
    const matrix Z = random_matrix(TYPE_Z, 5, 3), rounded = zero_matrix(TYPE_C, 3, 5);
    for (int64_t j = 0; j < 3; j++)
        for (int64_t i = 0; i < 5; i++) set_at(rounded, j, i, conjl(at(Z, i, j)));
    const blas_view_cdouble wide = complex_matrix(BLAS_ROW_MAJOR, Z);
    cuComplex *const c = place(zero_matrix(TYPE_C, 3, 5), as_matrix(4));
    const blas_view_cfloat narrow = blas_col_major(c, 3, 5, 4);

    expect_success(blas_mat_copy(gpu, blas_adjoint(wide), narrow));
    expect_contents(c, rounded);
    expect_success(blas_mat_copy(gpu, blas_adjoint(narrow), wide));
    expect_matrix(wide, BLAS_ROW_MAJOR, adjoint(rounded));
}

TEST(a_copy_onto_its_own_bytes_in_another_format_is_refused) {
    const tensor x = random_tensor(FLOAT, (shape){8, 1, 1}, TIGHT);
    blas_half *const inside = x.data;
    expect_refused(blas_vec_copy(gpu, float_view(&x), blas_vector(inside, 8, 1)), "");
    expect_refused(blas_vec_copy(gpu, float_view(&x), blas_vector(inside + 15, 8, 1)), "");
    expect_rest_unchanged();
}
