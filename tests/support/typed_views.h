/* Views of the element type (see element.h) that are filled from, and read into, host arrays. */
#ifndef TESTS_SUPPORT_TYPED_VIEWS_H
#define TESTS_SUPPORT_TYPED_VIEWS_H

#include <complex.h>
#include <math.h>

#include "support/element.h"
#include "support/views.h"

/* re + im I would turn an infinite part into NaN. A real type drops im. */
static inline element number_of(long double re, long double im) {
    const real parts[] = {(real)re, (real)im};
    element number;
    memcpy(&number, parts, sizeof number);
    return number;
}

static inline element *all_equal(int64_t n, element value) {
    element *const host = test_memory((size_t)n * sizeof *host);
    for (int64_t i = 0; i < n; i++) host[i] = value;
    return host;
}

/* Tight and column-major. */
static inline blas_view(element) placed(const element *host, int64_t rows, int64_t cols) {
    element *const p = place_bytes(host, (size_t)(rows * cols) * sizeof *host);
    return blas_col_major(p, rows, cols, 0);
}

static inline blas_view(element) filled(int64_t rows, int64_t cols, element value) {
    return placed(all_equal(rows * cols, value), rows, cols);
}

static inline const element *fetched(blas_view(element) v) { return fetch_bytes(v.data); }

#define expect_number(got, wanted) expect_number_at(HERE, got, wanted)
static inline void expect_number_at(source_line where, exact got, exact wanted) {
    if (!is_same_number(got, wanted))
        fail_at(where, "got %Lg%+Lgi, wanted %Lg%+Lgi", creall(got), cimagl(got), creall(wanted),
                cimagl(wanted));
}

#endif
