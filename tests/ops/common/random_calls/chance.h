/* Random choices. Draw at most once in an expression, so that a seed gives the same case with
 * every compiler, whatever order it evaluates arguments in. */
#ifndef TESTS_PROPERTY_CHANCE_H
#define TESTS_PROPERTY_CHANCE_H

#include "support/number.h"

/* Both ends included. */
static inline int64_t between(int64_t low, int64_t high) {
    return low + (int64_t)(random_bits() % (uint64_t)(high - low + 1));
}

static inline bool one_in(int64_t n) { return between(1, n) == 1; }
static inline int64_t either_sign(int64_t n) { return one_in(2) ? n : -n; }

static inline int64_t smaller(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t larger(int64_t a, int64_t b) { return a > b ? a : b; }

#endif
