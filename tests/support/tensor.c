#include "tensor.h"

#include <inttypes.h>
#include <math.h>

enum { TAIL = 16, GUARD = 30000 };

static const struct {
    const char *name;
    size_t size;
    int32_t fraction_bits;
} traits[FORMATS] = {{"half", 2, 10}, {"bf16", 2, 7}, {"float", 4, 23}, {"double", 8, 52}};

const pairing pairings[PAIRINGS] = {
    {HALF, HALF}, {BF16, BF16}, {HALF, FLOAT}, {BF16, FLOAT}, {FLOAT, FLOAT}};

const char *name_of(format f) { return traits[f].name; }
double format_epsilon(format f) { return ldexp(1, -traits[f].fraction_bits); }

double decoded(format f, uint16_t bits) {
    const int32_t width = traits[f].fraction_bits, top = 0x7fff >> width, bias = top / 2;
    const int32_t exponent = (bits & 0x7fff) >> width, fraction = bits & ((1 << width) - 1);
    const double sign = bits & 0x8000 ? -1 : 1;
    if (exponent == top) return fraction ? NAN : sign * INFINITY;
    if (exponent == 0) return sign * ldexp(fraction, 1 - bias - width);
    return sign * ldexp(fraction + (1 << width), exponent - bias - width);
}

uint16_t encoded(format f, float value) {
    return f == HALF ? blas_half_from_float(value).bits : blas_bf16_from_float(value).bits;
}

static double load(format f, const void *array, int64_t index) {
    if (f == DOUBLE) return ((const double *)array)[index];
    if (f == FLOAT) return ((const float *)array)[index];
    return decoded(f, ((const uint16_t *)array)[index]);
}

static void store(format f, void *array, int64_t index, double value) {
    if (f == DOUBLE)
        ((double *)array)[index] = value;
    else if (f == FLOAT)
        ((float *)array)[index] = (float)value;
    else
        ((uint16_t *)array)[index] = encoded(f, (float)value);
}

static int64_t position_of(const tensor *t, int64_t index) {
    const shape s = t->shape;
    const int64_t i = index % s.rows, j = index / s.rows % s.cols, item = index / s.rows / s.cols;
    return t->offset + item * t->stride +
           (t->order == BLAS_ROW_MAJOR ? i * t->ld + j : i + j * t->ld);
}

double value_at(const tensor *t, int64_t row, int64_t col, int64_t item) {
    const shape s = t->shape;
    return t->values[row % s.rows + s.rows * (col % s.cols + s.cols * (item % s.count))];
}

double *constant_values(shape s, double value) {
    double *const values = test_memory((size_t)entries_in(s) * sizeof *values);
    for (int64_t e = 0; e < entries_in(s); e++) values[e] = value;
    return values;
}

double *random_values(shape s) {
    double *const values = constant_values(s, 0);
    for (int64_t e = 0; e < entries_in(s); e++) values[e] = (double)random_number(TYPE_D);
    return values;
}

tensor place_tensor(format f, shape s, arrangement how, const double *values) {
    const bool by_rows = how.order == BLAS_ROW_MAJOR;
    tensor t = {.format = f, .shape = s, .order = how.order, .offset = how.offset};
    t.ld = (by_rows ? s.cols : s.rows) + how.padding;
    t.stride = t.ld * (by_rows ? s.rows : s.cols) + how.padding;
    t.length = (t.offset + s.count * t.stride + TAIL) / 2 * 2;

    const size_t bytes = (size_t)t.length * traits[f].size;
    void *const image = test_memory(bytes);
    double *const rounded = constant_values(s, 0);
    for (int64_t e = 0; e < t.length; e++) store(f, image, e, GUARD);
    for (int64_t e = 0; e < entries_in(s); e++) {
        store(f, image, position_of(&t, e), values[e]);
        rounded[e] = load(f, image, position_of(&t, e));
    }
    char *const start = place_bytes(image, bytes);
    t.data = start + (size_t)t.offset * traits[f].size;
    t.values = rounded;
    t.image = image;
    t.start = start;
    return t;
}

tensor random_tensor(format f, shape s, arrangement how) {
    return place_tensor(f, s, how, random_values(s));
}

tensor constant_tensor(format f, shape s, arrangement how, double value) {
    return place_tensor(f, s, how, constant_values(s, value));
}

tensor random_vector(format f, int64_t n, int64_t inc) {
    return random_tensor(f, (shape){n, 1, 1}, (arrangement){BLAS_ROW_MAJOR, 1, inc - 1});
}

const double *fetch_tensor_at(source_line where, const tensor *t) {
    const void *const image = fetch_bytes_at(where, t->start);
    double *const values = constant_values(t->shape, 0);
    bool *const is_entry = test_memory((size_t)t->length * sizeof *is_entry);
    for (int64_t e = 0; e < entries_in(t->shape); e++) {
        values[e] = load(t->format, image, position_of(t, e));
        is_entry[position_of(t, e)] = true;
    }
    for (int64_t e = 0; e < t->length; e++)
        if (!is_entry[e] && load(t->format, image, e) != load(t->format, t->image, e))
            fail_at(where, "padding became %g, %" PRId64 " elements in (ld %" PRId64 ")",
                    load(t->format, image, e), e - t->offset, t->ld);
    return values;
}

void expect_values_at(source_line where, const tensor *t, const double *wanted,
                      const double *bounds) {
    const double *const got = fetch_tensor_at(where, t);
    const shape s = t->shape;
    for (int64_t e = 0; e < entries_in(s); e++) {
        const double bound = bounds ? bounds[e] : 0;
        if (got[e] == wanted[e] || (isnan(got[e]) && isnan(wanted[e]))) continue;
        if (isfinite(bound) && fabs(got[e] - wanted[e]) <= bound) continue;
        fail_at(where,
                "entry (%" PRId64 ", %" PRId64 ") of %s matrix %" PRId64 " (%" PRId64 "x%" PRId64
                ", %s-major, ld %" PRId64 ", offset %" PRId64
                ") is %.10g, wanted %.10g within %.2g; it was %.10g before",
                e % s.rows, e / s.rows % s.cols, name_of(t->format), e / s.rows / s.cols, s.rows,
                s.cols, t->order == BLAS_ROW_MAJOR ? "row" : "column", t->ld, t->offset, got[e],
                wanted[e], bound, t->values[e]);
    }
}

#define DEFINE_VIEW(suffix, T, code)                                                               \
    blas_view_##suffix suffix##_view(const tensor *t) {                                            \
        expect_integer(t->format, code);                                                           \
        T *const p = t->data;                                                                      \
        const shape s = t->shape;                                                                  \
        const blas_view_##suffix first = t->order == BLAS_ROW_MAJOR                                \
                                             ? blas_row_major(p, s.rows, s.cols, t->ld)            \
                                             : blas_col_major(p, s.rows, s.cols, t->ld);           \
        return s.count == 1 ? first : blas_batch(first, s.count, t->stride);                       \
    }
DEFINE_VIEW(half, blas_half, HALF)
DEFINE_VIEW(bf16, blas_bf16, BF16)
DEFINE_VIEW(float, float, FLOAT)
DEFINE_VIEW(double, double, DOUBLE)
