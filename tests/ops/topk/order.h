/* The order of top-k's results, by plain comparisons of the numbers. */
#ifndef TESTS_OPS_TOPK_ORDER_H
#define TESTS_OPS_TOPK_ORDER_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

static inline bool is_larger(double a, double b) { return isnan(a) ? !isnan(b) : a > b; }

/* Whether row[i] comes before row[j]. */
static inline bool precedes(bool smallest, const double *row, int64_t i, int64_t j) {
    if (is_larger(row[i], row[j])) return !smallest;
    return is_larger(row[j], row[i]) ? smallest : i < j;
}

/* The column that follows `previous`, or the best column if `previous` is -1. */
static inline int64_t next_best(bool smallest, const double *row, int64_t n, int64_t previous) {
    int64_t best = -1;
    for (int64_t j = 0; j < n; j++)
        if ((previous < 0 || precedes(smallest, row, previous, j)) &&
            (best < 0 || precedes(smallest, row, j, best)))
            best = j;
    return best;
}

#endif
