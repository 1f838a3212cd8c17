/* det and slogdet on random views, against Gaussian elimination in long double.
 * ops/common/random_calls/calls.h explains the layout of this file. */
#include <complex.h>
#include <inttypes.h>
#include <math.h>

#include "ops/common/random_calls/calls.h"

/* A host pointer, a vector with an element for each of the batch, or a batch of single elements. */
static const operand *add_result(test_case *t, const char *name, int32_t traits) {
    traits |= VIEW_OUTPUT | IS_UNREAD;
    if (t->count == 1 && one_in(2))
        return add_operand(t, name, 1, 1, 1, traits | IS_ON_HOST | VIEW_TIGHT);
    if (one_in(3)) return add_operand(t, name, 1, 1, t->count, traits);
    return add_operand(t, name, t->count, 1, 1, traits | IS_VECTOR);
}

static exact result_of(const operand *r, int64_t item) {
    return r->traits & IS_VECTOR ? get_entry(r, r->after, item, 0, 0)
                                 : get_entry(r, r->after, 0, 0, item);
}

typedef struct {
    exact sign;
    long double logabs;
} polar;

/* Overwrites the matrix. */
static polar eliminate(const ref_batch *a, int64_t item) {
    polar det = {1, 0};
    for (int64_t k = 0; k < a->rows; k++) {
        int64_t best = k;
        for (int64_t i = k; i < a->rows; i++)
            if (abs1(*cell(a, i, k, item)) > abs1(*cell(a, best, k, item))) best = i;
        const exact pivot = *cell(a, best, k, item);
        det.sign *= (best == k ? pivot : -pivot) / cabsl(pivot);
        det.logabs += logl(cabsl(pivot));
        *cell(a, best, k, item) = *cell(a, k, k, item);
        for (int64_t j = k + 1; j < a->rows; j++) {
            const exact ratio = *cell(a, best, j, item) / pivot;
            *cell(a, best, j, item) = *cell(a, k, j, item);
            for (int64_t i = k + 1; i < a->rows; i++)
                *cell(a, i, j, item) -= *cell(a, i, k, item) * ratio;
        }
    }
    return det;
}

/* Well conditioned, but for powers of two that take some matrices' rows far from 1. */
static const operand *add_a(test_case *t, bool scales) {
    t->numbers = NUMBERS_ORDINARY;
    draw_sizes(t, "mmm");
    const operand *A = add_matrix(t, "A", t->m, t->m, IS_DOMINANT | IS_UNSHARED);
    shuffle_rows(A);
    const int64_t range = ilogbl(largest_of(A->type)) * 3 / 4;
    for (int64_t item = 0; item < A->count && scales && A->along; item++)
        for (int64_t row = one_in(3) ? 0 : t->m; row < t->m; row++) {
            const long double scale =
                ldexpl(1, (int)(row % 2 ? between(range / 2, range) : -between(range / 2, range)));
            for (int64_t col = 0; col < t->m; col++)
                set_entry(A, row, col, item, get_entry(A, A->before, row, col, item) * scale);
        }
    return A;
}

static void expect_within(const test_case *t, const char *what, int64_t item, exact got,
                          exact wanted, long double bound) {
    if (!(cabsl(got - wanted) <= bound))
        fail_case(t, "%s of matrix %" PRId64 " is %.20Lg%+.20Lgi, wanted %.20Lg%+.20Lgi", what,
                  item, creall(got), cimagl(got), creall(wanted), cimagl(wanted));
}

/* The relative error of a determinant. Each pivot of a well-conditioned matrix has a few roundings
 * of its own, and one from the product. */
static long double tolerance_of(const test_case *t) {
    return 8 * (long double)(t->m + 1) * epsilon_of(ELEMENT);
}

static void model_det(test_case *t) {
    const operand *A = add_a(t, false), *det = add_result(t, "det", 0);
    run_call(t);
    const ref_batch a = given(A);
    for (int64_t item = 0; item < t->count; item++) {
        const polar wanted = eliminate(&a, item);
        const long double size = expl(wanted.logabs);
        if (size < largest_of(ELEMENT) / 2)
            expect_within(t, "det", item, result_of(det, item), wanted.sign * size,
                          tolerance_of(t) * size + 2 * smallest_of(ELEMENT));
        else if (size > largest_of(ELEMENT) * 2 && !isinf(cabsl(result_of(det, item))))
            fail_case(t, "det of matrix %" PRId64 " has not overflowed", item);
    }
}

static void model_slogdet(test_case *t) {
    const operand *A = add_a(t, true), *sign = add_result(t, "sign", 0),
                  *logabs = add_result(t, "logabs", IS_REAL);
    run_call(t);
    const ref_batch a = given(A);
    const long double epsilon = epsilon_of(ELEMENT);
    for (int64_t item = 0; item < t->count; item++) {
        const polar wanted = eliminate(&a, item);
        expect_within(t, "sign", item, result_of(sign, item), wanted.sign, tolerance_of(t));
        expect_within(t, "|sign|", item, cabsl(result_of(sign, item)), 1,
                      ELEMENT_IS_COMPLEX ? 4 * epsilon : 0);
        expect_within(t, "logabs", item, result_of(logabs, item), wanted.logabs,
                      tolerance_of(t) + 4 * epsilon * fabsl(wanted.logabs));
    }
}

#define WITH_OUTPUT(T, name, ...)                                                                  \
    CHOOSE(HAS(name, IS_ON_HOST), LET(T *, name, POINTER(T, name), __VA_ARGS__),                   \
           LET_VIEW(T, name, __VA_ARGS__))

PROPERTY(mat_det, model_det, false,
         WITH_OUTPUT(element, det, status = blas_mat_det(gpu, VIEW(A), det)))
PROPERTY(mat_slogdet, model_slogdet, false,
         WITH_OUTPUT(element, sign,
                     WITH_OUTPUT(real, logabs,
                                 status = blas_mat_slogdet(gpu, VIEW(A), sign, logabs))))
