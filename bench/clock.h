/* Wall-clock time, for the benchmarks of either back end. */
#ifndef BENCH_CLOCK_H
#define BENCH_CLOCK_H

#include <time.h>

/* In seconds. */
static inline double now(void) {
    struct timespec t;
    (void)timespec_get(&t, TIME_UTC);
    static time_t start; /* a double cannot hold nanoseconds since 1970 */
    if (!start) start = t.tv_sec;
    return (double)(t.tv_sec - start) + 1e-9 * (double)t.tv_nsec;
}

#endif
