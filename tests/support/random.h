/* Random choices. Draw at most once in an expression, so that a seed gives the same case with
 * every compiler, whatever order it evaluates arguments in. */
#ifndef TESTS_SUPPORT_RANDOM_H
#define TESTS_SUPPORT_RANDOM_H

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "number.h"

/* Both ends included. */
static inline int64_t between(int64_t low, int64_t high) {
    return low + (int64_t)(random_bits() % (uint64_t)(high - low + 1));
}

static inline bool one_in(int64_t n) { return between(1, n) == 1; }
static inline int64_t either_sign(int64_t n) { return one_in(2) ? n : -n; }

/* In [-1, 1). */
static inline double random_uniform(void) { return (double)(int64_t)random_bits() * 0x1p-63; }

static inline exact random_phase(bool complex_type) {
    const long double re = random_uniform(), im = complex_type ? random_uniform() : 0;
    return (re + im * I) / sqrtl(re * re + im * im);
}

static inline int64_t smaller(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t larger(int64_t a, int64_t b) { return a > b ? a : b; }

/* The number in an environment variable such as TGBLAS_SEED. Ends the program if it is none, or is
 * less than `least`. */
static inline uint64_t setting(const char *variable, uint64_t least, uint64_t otherwise) {
    const char *const text = getenv(variable);
    if (!text) return otherwise;
    char *end = NULL;
    const uint64_t number = strtoull(text, &end, 10);
    if (*text >= '0' && *text <= '9' && !*end && number >= least) return number;
    (void)fprintf(stderr, "%s must be a whole number, %" PRIu64 " or more\n", variable, least);
    exit(EXIT_FAILURE);
}

#endif
