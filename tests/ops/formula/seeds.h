/* Seeds the random cases of a formula test.
 *
 *   TGBLAS_SEED   the seed of the first case, 1 by default; the next has the next number
 *   TGBLAS_CASES  how many cases; the default depends on what one costs
 */
#ifndef TESTS_OPS_FORMULA_SEEDS_H
#define TESTS_OPS_FORMULA_SEEDS_H

#include <inttypes.h>

#include "support/harness.h"
#include "support/random.h"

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
