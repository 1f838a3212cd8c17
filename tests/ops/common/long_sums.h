/* Operands for sums in single precision of so many terms that one float, taking them in turn, would
 * stall or drift. Every term is the same, so the rounding errors of such a sum all have one sign.
 */
#ifndef TESTS_OPS_COMMON_LONG_SUMS_H
#define TESTS_OPS_COMMON_LONG_SUMS_H

#include <math.h>

#include "support/views.h"

/* Past 2^24, and no multiple of any block. */
enum { LONG = (1 << 24) + (1 << 22) + 3 };
static const float tenth = 0.1F;

static blas_array_float tenths, results;

/* Each real and imaginary part of any view of `tenths` is a tenth. */
static inline void upload_tenths(void) {
    float *const host = malloc(sizeof(float[4][LONG]));
    for (int64_t i = 0; host && i < 4 * (int64_t)LONG; i++) host[i] = tenth;
    blas_upload(gpu, &tenths, host, 4 * (int64_t)LONG);
    blas_resize(gpu, &results, 16);
    free(host);
}

static inline cuComplex *as_complex(blas_array_float x) { return (cuComplex *)(void *)x.data; }

/* Part `at` of the results is `terms` squares of a tenth, and `plus`. */
#define expect_squares(at, terms, plus)                                                            \
    expect_near_at(HERE, result_at(at), (terms) * (double)tenth * tenth + (plus))
#define expect_near(got, wanted) expect_near_at(HERE, got, wanted)
static inline void expect_near_at(source_line where, double got, double wanted) {
    if (!(fabs(got - wanted) <= 1e-4 * fabs(wanted)))
        fail_at(where, "got %.9g, wanted %.9g", got, wanted);
}

static inline double result_at(int64_t i) {
    float host[16];
    expect_success(blas_download(gpu, &results, host));
    return host[i];
}

static inline void set_results(float value) { expect_success(blas_vec_fill(gpu, value, results)); }

#endif
