/* Square least-squares problems that are too large for a warp, against the roofline: batches up to
 * 256 x 256, and a single matrix of any larger size. */
#include "../common/groups.h"
#include "roofline/sweep.h"

enum { LARGEST_BATCHED = 256 };

void bench_least_squares(void) {
    static const int64_t sizes[] = {48, 64, 65, 81, 97, 128, 129, 200, 256, 2048, 0};
    for (element_type type = FLOAT; type < TYPES; type++)
        for (int32_t row_major = 0; row_major < 2; row_major++)
            for (const int64_t *n = sizes_or(sizes); *n; n++) {
                problem p =
                    largest_problem(operation_named("lstsq"), type, row_major, *n, operand_bytes());
                if (*n > LARGEST_BATCHED) p.count = 1;
                add_point(p);
            }
    run_sweep(NULL);
}
