/* Small guarded operands, written out row by row.
 *
 *     blas_view(float) x = given(float, 2, 2, 1, 2, 3, 4);
 *     expect_success(blas_eval(gpu, "x += 1", x));
 *     expect_values(x, 2, 3, 4, 5);
 */
#ifndef TESTS_OPS_FORMULA_LITERALS_H
#define TESTS_OPS_FORMULA_LITERALS_H

#include <complex.h>
#include <math.h>

#include "elements.h"
#include "support/views.h"

/* clang-format off */
#define TYPE_AT(p)                                                                                 \
    _Generic(*(p), int8_t: INT8, uint8_t: UINT8, int16_t: INT16, uint16_t: UINT16, int: INT32,     \
             int64_t: INT64, blas_half: HALF, blas_bf16: BF16, float: FLOAT, double: DOUBLE,       \
             cuComplex: CFLOAT, cuDoubleComplex: CDOUBLE)
/* clang-format on */
#define LIST(...) (const exact[]){__VA_ARGS__}, COUNT_OF(((const exact[]){__VA_ARGS__}))

/* The last value fills the rest. */
#define given(T, rows, cols, ...)                                                                  \
    blas_row_major((T *)placed(TYPE_AT((T *)0), (int64_t)(rows) * (cols), LIST(__VA_ARGS__)),      \
                   rows, cols, 0)
#define blank(T, rows, cols) given(T, rows, cols, 99)

/* The rows of a view from `given`, shared out among `count` matrices. */
#define in_batch(A, count_)                                                                        \
    blas_batch(blas_block(A, 0, 0, (A).rows / (count_), (A).cols), count_,                         \
               (A).rows / (count_) * (A).cols)

static inline void *placed(element_type type, int64_t size, const exact *values, int64_t count) {
    const size_t bytes = (size_t)(size * formats[type].size / 4 + 1) * 4;
    void *const host = test_memory(bytes);
    for (int64_t k = 0; k < size; k++)
        store_element(type, host, k, values[k < count ? k : count - 1]);
    return place_bytes(host, bytes);
}

/* A library function may be `ulps` from the value. */
static inline bool is_near(element_type type, exact got, exact wanted, int32_t ulps) {
    if (isnan(creall(wanted))) return isnan(creall(got));
    return got == nearest(type, wanted) ||
           cabsl(got - wanted) < ulps * formats[type].epsilon * cabsl(wanted);
}

/* For a view from `given`. It checks the guards too. */
#define expect_values(A, ...) expect_near(A, 0, __VA_ARGS__)
#define expect_near(A, ulps, ...)                                                                  \
    expect_near_at(HERE, TYPE_AT((A).data), (A).data, (A).rows *(A).cols, ulps, LIST(__VA_ARGS__))

static inline void expect_near_at(source_line where, element_type type, const void *data,
                                  int64_t size, int32_t ulps, const exact *wanted, int64_t count) {
    expect_integer_at(where, size, count);
    const void *const host = fetch_bytes_at(where, data);
    for (int64_t k = 0; k < count; k++) {
        const exact got = load_element(type, host, k);
        if (!is_near(type, got, wanted[k], ulps))
            fail_at(where, "element %d is %.19Lg%+.19Lgi, wanted %.19Lg%+.19Lgi", (int)k,
                    creall(got), cimagl(got), creall(wanted[k]), cimagl(wanted[k]));
    }
}

/* The last call succeeded, but set the device error flag. blas_check reports that once. */
static inline void expect_device_error(void) {
    expect_status(blas_check(gpu), CUBLAS_STATUS_INVALID_VALUE);
    expect_substring(blas_message(gpu), "blas_eval: ");
    expect_success(blas_check(gpu));
}

#endif
