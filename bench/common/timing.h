/* Timing. The calls under comparison are interleaved within each round, so that drift in clocks and
 * temperature affects them alike, and a figure is the median over the rounds. */
#ifndef BENCH_TIMING_H
#define BENCH_TIMING_H

#include "device.h"
#include "result.h"

enum { MAX_ROUNDS = 101, MAX_INTERLEAVED = 8 };

typedef void call_function(void *user);

typedef struct {
    call_function *run;
    void *user;
} timed_call;

/* The wall clock, in seconds. */
double now(void);

/* Sorts the values. */
double median(double *values, int32_t count);

/* Wall-clock seconds for each of `repeats` calls in a row, including a final wait for the device.
 */
double time_calls(timed_call call, int64_t repeats);

typedef struct {
    int32_t rounds;
    double sample_seconds; /* about how long a call is repeated for in each round */

    /* The rest are optional, and only for time_against_baseline. */
    int32_t short_call_rounds; /* replaces `rounds` if both calls take under 20 microseconds */
    /* If tgblas is over 5% slower than its baseline, both are timed again with many more rounds,
     * and that result stands whatever it is. These are the seconds that remain for doing so. */
    double *retime_budget;
} schedule;

/* Sets seconds[i] for calls[i], after a warm-up. */
void time_interleaved(const timed_call *calls, int32_t count, schedule how, double *seconds);

/* The same for a single call. */
double time_median(timed_call call, schedule how);

typedef struct {
    blas_ctx *gpu;
    void *to;
    const void *from;
    int64_t bytes;
} device_copy;

/* In bytes a second, read plus written. */
double copy_bandwidth(device_copy copy);

typedef struct {
    timed_call tgblas, baseline;
    timed_call naive;  /* optional: the obvious way, which is slower than the baseline */
    device_copy *copy; /* optional: measures the bandwidth, in the same rounds */
    double bytes;      /* with `copy`, the least memory traffic of the call */
} comparison;

/* Sets the times in *r. */
void time_against_baseline(result *r, comparison c, schedule how);

/* How long a sweep's point took on its first call, which compiles its kernels. */
typedef struct {
    double concurrent; /* while other threads were compiling too, which slows it */
    double alone;      /* in a new context with no other thread at work; 0 if not measured */
} first_call_time;

/* The slowest point that has not been timed alone. It is -1 if there is none, or if the driver's
 * disk cache is on, since a second compilation would then be a cache hit. */
int32_t slowest_first_call(const first_call_time *times, int32_t count);

void add_first_call_details(result *r, first_call_time time);

#endif
