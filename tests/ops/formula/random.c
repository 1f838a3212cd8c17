/* Random formulas, shapes, layouts and types. To ask for many cases (see seeds.h), pick one test by
 * giving the program 'small*' or 'large*'. */
#include "check.h"
#include "seeds.h"

/* Where there are kernels, each case compiles some. */
#if defined(TGBLAS_EMULATOR)
enum { CASES = 8, LARGE_CASES = 2 };
#elif defined(TGBLAS_HOST)
enum { CASES = 3000, LARGE_CASES = 8 };
#else
enum { CASES = 45, LARGE_CASES = 15 };
#endif

/* A formula that is rightly refused does not count as a case. */
static tally check_until_accepted(bool is_large) {
    for (;;) {
        formula *const f = random_formula(is_large);
        if (stores_shifted_position(f)) continue;
        const tally seen = check_formula(f);
        if (!seen.was_refused) return seen;
    }
}

TEST(small_random_formulas_agree_with_plain_loops) {
    uint64_t cases = 0, vague = 0;
    for (; start_case(cases, CASES); cases++) {
        const tally seen = check_until_accepted(false);
        vague += 2 * seen.unknown > seen.elements;
    }
    describe_case("all cases");
    if (vague > 3 + cases / 10)
        fail_at(HERE, "the reference says little of %" PRIu64 " in %" PRIu64, vague, cases);
}

TEST(large_random_formulas_agree_with_plain_loops) {
    for (uint64_t k = 0; start_case(k, LARGE_CASES); k++) (void)check_until_accepted(true);
}
