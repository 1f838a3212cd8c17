/* Operands that the worked examples of several operations share. */
#ifndef TESTS_OPS_COMMON_WORKED_H
#define TESTS_OPS_COMMON_WORKED_H

#include <complex.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "support/views.h"

static inline matrix real_2x3(void) { return MATRIX(TYPE_D, 2, 3, 1, 2, 3, 4, 5, 6); }
static inline matrix complex_2x3(void) {
    return MATRIX(TYPE_Z, 2, 3, 1 + I, 2, 3 * I, 4, 5 - I, 6);
}

/* A batch of 2x2 matrices with more members than the 65,535 that a CUDA grid has in y or z. */
enum { MANY = 65537 };

typedef struct {
    double at[2][2];
} square;

/* Matrix k of a batch, from t = k / MANY, so that no two are alike. */
typedef square formula(double t);

static inline square times(square a, square b) {
    square c = {{{0}}};
    for (int32_t i = 0; i < 2; i++)
        for (int32_t j = 0; j < 2; j++)
            c.at[i][j] = a.at[i][0] * b.at[0][j] + a.at[i][1] * b.at[1][j];
    return c;
}

static inline square a_of(double t) { return (square){{{1, 3 + t}, {4 + t, 1}}}; }
static inline square x_of(double t) { return (square){{{1, t}, {2 - t, -1}}}; }
static inline square a_times_x(double t) { return times(a_of(t), x_of(t)); }
static inline square lower_times_x(double t) {
    return times((square){{{1, 0}, {4 + t, 1}}}, x_of(t));
}

/* The rows change places. */
static inline square factors_of_a(double t) {
    return (square){{{4 + t, 1}, {1 / (4 + t), 3 + t - 1 / (4 + t)}}};
}

static inline square inverse_of_a(double t) {
    const double det = 1 - (3 + t) * (4 + t);
    return (square){{{1 / det, -(3 + t) / det}, {-(4 + t) / det, 1 / det}}};
}

static inline double *in_memory(blas_order order, formula *f) {
    double *const host = test_memory(sizeof(square) * MANY);
    for (int64_t k = 0; k < MANY; k++) {
        const square a = f((double)k / MANY);
        for (int64_t e = 0; e < 4; e++)
            host[4 * k + e] = order == BLAS_ROW_MAJOR ? a.at[e / 2][e % 2] : a.at[e % 2][e / 2];
    }
    return host;
}

static inline blas_view_double many(blas_order order, formula *f) {
    double *const p = place_bytes(in_memory(order, f), sizeof(square) * MANY);
    const blas_view_double first =
        order == BLAS_ROW_MAJOR ? blas_row_major(p, 2, 2, 0) : blas_col_major(p, 2, 2, 0);
    return blas_batch(first, MANY, 4);
}

/* At most 16 roundings lie behind an element, on numbers under 8 and a condition number under 3. */
#define expect_many(batch, order, f) expect_many_at(HERE, batch, order, f)
static inline void expect_many_at(source_line where, blas_view_double batch, blas_order order,
                                  formula *f) {
    const double *const got = fetch_bytes_at(where, batch.data), *const wanted =
                                                                     in_memory(order, f);
    for (int64_t i = 0; i < INT64_C(4) * MANY; i++)
        if (!(fabs(got[i] - wanted[i]) <= 16 * 8 * 3 * DBL_EPSILON))
            fail_at(where, "element %" PRId64 " of matrix %" PRId64 " is %.17g, wanted %.17g",
                    i % 4, i / 4, got[i], wanted[i]);
}

#endif
