/* Guarded batches of real matrices in any floating format, which is a run-time value. They are on
 * the shared context and last until the test ends. Values are doubles, tight and column-major. */
#ifndef TESTS_SUPPORT_TENSOR_H
#define TESTS_SUPPORT_TENSOR_H

#include "support/views.h"

typedef enum { HALF, BF16, FLOAT, DOUBLE, FORMATS } format;

const char *name_of(format f);
double format_epsilon(format f);

/* decode_16_bits and encode_16_bits of number.h, for a format. */
double decoded(format f, uint16_t bits);
uint16_t encoded(format f, float value);

typedef struct {
    int64_t rows, cols, count;
} shape;

typedef struct {
    blas_order order;
    int64_t offset;  /* elements past an address that is a multiple of 64 bytes */
    int64_t padding; /* elements after each column or row, and after each matrix */
} arrangement;

#define TIGHT ((arrangement){BLAS_COL_MAJOR, 0, 0})

typedef struct {
    format format;
    shape shape;
    blas_order order;
    void *data;
    int64_t ld, stride;
    const double *values; /* as they were placed, after rounding */
    int64_t offset;
    guarded host;
} tensor;

static inline int64_t entries_in(shape s) { return s.rows * s.cols * s.count; }

/* A single row, column or matrix repeats, as a bias or a shared operand does. */
double value_at(const tensor *t, int64_t row, int64_t col, int64_t item);

double *random_values(shape s);
double *constant_values(shape s, double value);

tensor place_tensor(format f, shape s, arrangement how, const double *values);
tensor random_tensor(format f, shape s, arrangement how);
tensor constant_tensor(format f, shape s, arrangement how, double value);
/* n x 1, with elements `inc` apart, one element past an aligned address. */
tensor random_vector(format f, int64_t n, int64_t inc);

/* Checks the guards and the padding, and gives what the tensor holds now. */
#define fetch_tensor(t) fetch_tensor_at(HERE, t)
const double *fetch_tensor_at(source_line where, const tensor *t);

/* Each entry equals the wanted one, NaN for NaN, or is within its bound. NULL bounds are zeros. */
#define expect_values(t, wanted, bounds) expect_values_at(HERE, t, wanted, bounds)
void expect_values_at(source_line where, const tensor *t, const double *wanted,
                      const double *bounds);

blas_view_half half_view(const tensor *t);
blas_view_bf16 bf16_view(const tensor *t);
blas_view_float float_view(const tensor *t);
blas_view_double double_view(const tensor *t);

/* CALL(half) or CALL(bf16), and so on: the way from a format to a typed call. */
#define BY_16_BITS(f, CALL) ((f) == HALF ? CALL(half) : CALL(bf16))
#define BY_16_BITS_OR_FLOAT(in, out, CALL)                                                         \
    ((in) == HALF ? ((out) == FLOAT ? CALL(half, float) : CALL(half, half))                        \
                  : ((out) == FLOAT ? CALL(bf16, float) : CALL(bf16, bf16)))
#define BY_PRODUCT_FORMATS(in, out, CALL)                                                          \
    ((in) == FLOAT ? CALL(float, float) : BY_16_BITS_OR_FLOAT(in, out, CALL))

#define FOR_EACH_16_BITS(f) for (format f = HALF; f <= BF16; f++)

/* The formats of a product's inputs and output. All but the last have 16-bit inputs. */
typedef struct {
    format in, out;
} pairing;
enum { PAIRINGS = 5 };
extern const pairing pairings[PAIRINGS];
#define FOR_EACH_PAIRING(p) for (const pairing *p = pairings; p < pairings + PAIRINGS; p++)
#define FOR_EACH_16_BIT_PAIRING(p) for (const pairing *p = pairings; p->in != FLOAT; p++)

#endif
