#include "tensor.h"

#include <inttypes.h>
#include <math.h>

/* In elements. In every format that is a multiple of 64 bytes. */
enum { MARGIN = 32 };

static const struct {
    const char *name;
    number_type type;
} traits[FORMATS] = {
    {"half", TYPE_HALF}, {"bf16", TYPE_BF16}, {"float", TYPE_S}, {"double", TYPE_D}};

const pairing pairings[PAIRINGS] = {
    {HALF, HALF}, {BF16, BF16}, {HALF, FLOAT}, {BF16, FLOAT}, {FLOAT, FLOAT}};

const char *name_of(format f) { return traits[f].name; }
double format_epsilon(format f) { return (double)epsilon_of(traits[f].type); }
double decoded(format f, uint16_t bits) { return decode_16_bits(traits[f].type, bits); }
uint16_t encoded(format f, float value) { return encode_16_bits(traits[f].type, value); }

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

/* The matrices of the batch stand side by side in t->host. */
static double *values_in(const tensor *t, const char *image) {
    double *const values = constant_values(t->shape, 0);
    for (int64_t e = 0; e < entries_in(t->shape); e++)
        values[e] = (double)guarded_entry(&t->host, image, e % t->shape.rows, e / t->shape.rows);
    return values;
}

tensor place_tensor(format f, shape s, arrangement how, const double *values) {
    const bool by_rows = how.order == BLAS_ROW_MAJOR;
    tensor t = {.format = f, .shape = s, .order = how.order, .offset = how.offset};
    t.ld = (by_rows ? s.cols : s.rows) + how.padding;
    t.stride = t.ld * (by_rows ? s.rows : s.cols) + how.padding;
    const layout where = as_batch(by_rows ? as_row_major(t.ld) : as_matrix(t.ld), s.cols, t.stride);
    t.host = new_guarded(traits[f].type, where, s.rows, s.cols * s.count, MARGIN + how.offset);
    for (int64_t e = 0; e < entries_in(s); e++)
        set_guarded(&t.host, e % s.rows, e / s.rows, values[e]);
    t.values = values_in(&t, t.host.image);
    t.data = place_guarded(t.host);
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
    return values_in(t, fetch_image_at(where, t->data));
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
