/*   TGBLAS_SEED   the seed of the first case, 1 by default; the next has the next number
 *   TGBLAS_CASES  how many cases; the default depends on what one costs
 */
#ifndef TESTS_FORMULAS_SEEDS_H
#define TESTS_FORMULAS_SEEDS_H

#include <inttypes.h>
#include <stdlib.h>

#include "support/harness.h"
#include "support/number.h"

static inline uint64_t setting(const char *variable, uint64_t least, uint64_t otherwise) {
    const char *const text = getenv(variable);
    if (!text) return otherwise;
    char *end = NULL;
    const uint64_t number = strtoull(text, &end, 10);
    if (*text < '0' || *text > '9' || *end || number < least)
        fail_at(HERE, "TGBLAS_SEED must be a whole number, and TGBLAS_CASES a positive one");
    return number;
}

/* Seeds case k, counting from 0, unless there are no more. */
static inline bool start_case(uint64_t k, uint64_t usual_cases) {
    if (k == setting("TGBLAS_CASES", 1, usual_cases)) return false;
    const uint64_t seed = setting("TGBLAS_SEED", 0, 1) + k;
    describe_case("repeat with TGBLAS_SEED=%" PRIu64 " TGBLAS_CASES=1", seed);
    seed_random(seed);
    seed_random(random_bits());
    return true;
}

#endif
