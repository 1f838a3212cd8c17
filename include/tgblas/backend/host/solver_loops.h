/* The back end's share of ../solver_work.h that LAPACK lacks. */
#ifndef TGBLAS_BACKEND_HOST_SOLVER_LOOPS_H
#define TGBLAS_BACKEND_HOST_SOLVER_LOOPS_H

#include "../solver_work.h"
#include "blas/lapack.h"
#include "loops.h"
#include "magnitudes.h"

TGBLAS_HOST_DECLINES(solver, tgblas_solver_desc)

static inline double tgblas_modulus(tgblas_number a) {
    return a.im == 0 ? fabs(a.re) : hypot(a.re, a.im);
}

/* The rank test of solver_work.h, on tight column-major factors whose column j is finite.
 * No multiplier is above 2 in size, so most columns pass on their sum of sizes alone. */
static inline bool tgblas_host_fails_rank_test(const tgblas_solver_desc *w, int64_t j, int64_t k,
                                               double pivot, double tolerance) {
    const void *column = tgblas_element(&w->a, 0, j, k);
    if (tgblas_is_at_most(tgblas_asum_filter(w->a.type, column, j) * 4 * tolerance, pivot))
        return false;
    double sum = 0;
    for (int64_t i = 0; i < j && sum < pivot; i++) {
        const double term =
            tgblas_modulus(tgblas_scaled(tgblas_load(w->a.type, column, i), tolerance));
        if (w->method == TGBLAS_BY_QR)
            sum = hypot(sum, term);
        else if (term > 0)
            sum += term * tgblas_modulus(tgblas_host_read(&w->a, j, i, k));
    }
    return sum >= pivot;
}

/* The first column of matrix k that fails, from 0, or else n. In a small matrix, one sum over all
 * the factors stands in for those of the columns. */
static inline int64_t tgblas_host_first_failure(const tgblas_solver_desc *w, int64_t k) {
    const tgblas_type t = w->a.type;
    const bool wide = tgblas_is_double(t), is_complex = tgblas_is_complex(t),
               tests_rank = tgblas_tests_rank(w);
    const char *a = (const char *)tgblas_element(&w->a, 0, 0, k);
    const int64_t step = (w->a.stride[0] + w->a.stride[1]) * tgblas_size_of(t), span = w->m * w->n;
    const double least = wide ? DBL_MIN : (double)FLT_MIN,
                 tolerance = (wide ? 0x1p-50 : 0x1p-21) *
                             (w->method == TGBLAS_BY_QR ? sqrt((double)tgblas_min(w->m, 1024)) : 1),
                 bound = tests_rank && span <= 1024 ? tgblas_asum_filter(t, a, span) * 4 * tolerance
                                                    : DBL_MAX;
    for (int64_t j = 0; j < w->n; j++) {
        const void *at = a + j * step;
        const tgblas_number pivot = {wide ? *(const double *)at : (double)*(const float *)at,
                                     !is_complex ? 0
                                     : wide      ? ((const double *)at)[1]
                                                 : (double)((const float *)at)[1]};
        if (!tgblas_has_finite_parts(pivot) || fabs(pivot.re) < least - fabs(pivot.im)) return j;
        if (tests_rank && !tgblas_is_at_most(bound, fabs(pivot.re) / 2 + fabs(pivot.im) / 2) &&
            tgblas_host_fails_rank_test(w, j, k, tgblas_modulus(pivot), tolerance))
            return j;
    }
    return w->n;
}

/* Writes NaNs or else zeros over a region of matrix k, along its shorter stride. */
static inline void tgblas_host_fill(const tgblas_operand *l, int64_t k, int64_t rows, int64_t cols,
                                    tgblas_region region, bool nan) {
    tgblas_number value = {0, 0};
    if (nan) tgblas_store_nan(l->type, &value);
    const bool by_rows = cols > 1 && tgblas_abs(l->stride[1]) < tgblas_abs(l->stride[0]);
    const bool from_diagonal = region == (by_rows ? TGBLAS_ON_AND_ABOVE : TGBLAS_ON_AND_BELOW);
    const int64_t size = tgblas_size_of(l->type), step = l->stride[by_rows];
    for (int64_t line = 0; line < (by_rows ? rows : cols); line++) {
        const int64_t first = from_diagonal ? line : 0, count = (region && !from_diagonal ? line + 1
                                                                 : by_rows                ? cols
                                                                                          : rows) -
                                                                first;
        char *to = (char *)tgblas_element(l, by_rows ? line : first, by_rows ? first : line, k);
        if (!nan && step == 1) memset(to, 0, (size_t)(count * size));
        for (int64_t i = 0; i < count && (nan || step != 1); i++)
            memcpy(to + i * step * size, &value, (size_t)size);
    }
}

TGBLAS_NOINLINE cublasStatus_t tgblas_device_check_factors(tgblas_device *device,
                                                           const tgblas_solver_desc *desc) {
    const bool whole = desc->stages & TGBLAS_ZEROS_UPPER;
    const int64_t n = desc->n;
    tgblas_operand above = desc->a; /* its upper triangle is a's, less the diagonal */
    above.data = tgblas_element(&above, 0, 1, 0);
    for (int64_t k = 0; k < desc->count && !device->handle->recording; k++) {
        const int64_t j = tgblas_host_first_failure(desc, k);
        if (desc->info.data) *(int *)tgblas_element(&desc->info, 0, 0, k) = j < n ? (int)j + 1 : 0;
        if (j == n) {
            if (whole) tgblas_host_fill(&above, k, n - 1, n - 1, TGBLAS_ON_AND_ABOVE, false);
            continue;
        }
        if (desc->stages & TGBLAS_FACTORS) tgblas_raise_error_at(desc->error_flag, k, j + 1);
        if (desc->stages & TGBLAS_SOLVES)
            tgblas_host_fill(&desc->b, k, desc->m, desc->sides, TGBLAS_EVERYWHERE, true);
        else if (desc->method == TGBLAS_BY_CHOLESKY)
            tgblas_host_fill(&desc->a, k, n, n, whole ? TGBLAS_EVERYWHERE : TGBLAS_ON_AND_BELOW,
                             true);
    }
    return CUBLAS_STATUS_SUCCESS;
}

/* Here the call itself can fail, so it does. */
static inline cublasStatus_t tgblas_device_pivots(tgblas_device *device,
                                                  const tgblas_pivots_work *desc) {
    const int64_t count = device->handle->recording ? 0 : desc->count;
    const size_t size = (size_t)tgblas_size_of(desc->b.type);
    for (int64_t k = 0; k < count; k++)
        if (tgblas_check_pivots((const int *)tgblas_element(&desc->pivots, 0, 0, k), desc->n, 1))
            return tgblas_device_error(device, CUBLAS_STATUS_INVALID_VALUE, TGBLAS_NO_SUCH_ROW);
    for (int64_t k = 0; k < count; k++) {
        const int *pivots = (const int *)tgblas_element(&desc->pivots, 0, 0, k);
        for (int64_t j = 0; j < desc->columns; j++) {
            if (desc->from_zeros)
                tgblas_store(desc->b.type, tgblas_element(&desc->b, j, j, k), 0,
                             tgblas_number_of(1, 0));
            for (int64_t i = desc->first; i < desc->end; i++) {
                void *a = tgblas_element(&desc->b, i, j, k),
                     *b = tgblas_element(&desc->b, pivots[i] - 1, j, k);
                tgblas_number was;
                memcpy(&was, a, size);
                memmove(a, b, size);
                memcpy(b, &was, size);
            }
        }
    }
    return CUBLAS_STATUS_SUCCESS;
}

#endif
